// Memrefs and MPI ops that cannot be read.

"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: a new memref cannot have gaps
  %a = "memref.alloca"() : () -> memref<2x3xi32, strided<[4, 1]>>
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: a memref can have a 'strided' layout, but not
  %a = "memref.alloca"() : () -> memref<3xi32, affine_map<(d0) -> (d0 * 2)>>
}) : () -> ()
// -----
// error@+1: a function that is defined elsewhere cannot take or return a memref
"func.func"() <{function_type = (memref<3xi32>) -> (), sym_name = "f"}> ({}) : () -> ()
// -----
// error@+1: a global needs a fixed size
"memref.global"() <{sym_name = "g", type = memref<?xi32>}> : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: expected one operand for each size, stride or offset that is left open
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
  %two = "arith.constant"() <{value = 2 : index}> : () -> index
  // error@+1: the memref has no dimension of this number
  %a = "memref.dim"(%m, %two) : (memref<2x3xi32>, index) -> index
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>):
  // error@+1: the result must have 2 dimensions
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
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<?x?xi32>)>, sym_name = "f"}> ({
^bb0(%m: memref<?x?xi32>):
  %open = "arith.constant"() <{value = -9223372036854775808 : index}> : () -> index
  // error@+1: MLIR's 'convert-shard-to-mpi' has lost which dimension is meant
  %a = "memref.dim"(%m, %open) : (memref<?x?xi32>, index) -> index
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>):
  // error@+1: expected as many strides as dimensions
  %a = "memref.cast"(%m) : (memref<2x3xi32>) -> memref<2x3xi32, strided<[1]>>
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>):
  // error@+1: the groups must list all dimensions in order
  %a = "memref.collapse_shape"(%m) <{reassociation = [[1, 0]]}> : (memref<2x3xi32>) -> memref<6xi32>
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>):
  // error@+1: expected one group for each dimension of the operand
  %a = "memref.expand_shape"(%m) <{reassociation = [[0, 1]], static_output_shape = array<i64: 3, 2>}> : (memref<2x3xi32>) -> memref<3x2xi32>
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>):
  // error@+1: expected a single offset
  %a = "memref.reinterpret_cast"(%m) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64>, static_sizes = array<i64: 6>, static_strides = array<i64: 1>}> : (memref<2x3xi32>) -> memref<6xi32>
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<3xi32, strided<[2], offset: ?>>)>, sym_name = "f"}> ({
^bb0(%m: memref<3xi32, strided<[2], offset: ?>>):
  // error@+1: the buffer behind a memref with a dynamic offset is not known
  %a:4 = "memref.extract_strided_metadata"(%m) : (memref<3xi32, strided<[2], offset: ?>>) -> (memref<i32>, index, index, index)
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (memref<2x3xi32>)>, sym_name = "f"}> ({
^bb0(%m: memref<2x3xi32>):
  %a = "memref.alloca"() : () -> memref<6xi32>
  // error@+1: a copy needs two memrefs of one shape and element type
  "memref.copy"(%m, %a) : (memref<2x3xi32>, memref<6xi32>) -> ()
}) : () -> ()
