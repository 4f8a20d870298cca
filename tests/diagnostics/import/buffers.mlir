// Memrefs and MPI ops that cannot be read.

"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: only contiguous memrefs are supported
  %a = "memref.alloca"() : () -> memref<2x3xi32, strided<[4, 1]>>
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: only contiguous memrefs are supported
  %a = "memref.alloca"() : () -> memref<3xi32, strided<[?]>>
}) : () -> ()
// -----
// error@+1: a function that is defined elsewhere cannot take or return a memref
"func.func"() <{function_type = (memref<3xi32>) -> (), sym_name = "f"}> ({}) : () -> ()
// -----
// error@+1: a global needs a fixed size
"memref.global"() <{sym_name = "g", type = memref<?xi32>}> : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: expected one size for each '?' in the type
  %a = "memref.get_global"() <{name = @g}> : () -> memref<?xi32>
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>, index)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>, %x: index):
  // error@+1: expected one index for each dimension
  %a = "memref.load"(%m, %x) : (memref<2x3xi32>, index) -> i32
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>, index)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>, %x: index):
  // error@+1: the value is not of the memref's element type
  "memref.store"(%x, %m, %x, %x) : (index, memref<2x3xi32>, index, index) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>, index)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>, %x: index):
  // error@+1: expected the constant number of a dimension
  %a = "memref.dim"(%m, %x) : (memref<2x3xi32>, index) -> index
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>):
  // error@+1: a cast must keep the number of dimensions
  %a = "memref.cast"(%m) : (memref<2x3xi32>) -> memref<6xi32>
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (index)>, sym_name = "f"}> ({
^bb0(%x: index):
  // error@+1: the operand is not of this type
  "memref.dealloc"(%x) : (memref<2x3xi32>) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>, !mpi.comm)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>, %c: !mpi.comm):
  // error@+1: 'MPI_OP_NULL' and 'MPI_REPLACE' are not reductions
  "mpi.allreduce"(%m, %m, %c) <{op = 13 : i32}> : (memref<2x3xi32>, memref<2x3xi32>, !mpi.comm) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>, memref<6xf32>, !mpi.comm)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>, %k: memref<6xf32>, %c: !mpi.comm):
  // error@+1: both buffers must have the same element type
  "mpi.allreduce"(%m, %k, %c) <{op = 3 : i32}> : (memref<2x3xi32>, memref<6xf32>, !mpi.comm) -> ()
}) : () -> ()
