// All 15 ops of MLIR's `mpi` dialect, with the buffers that `memref` makes. Rank 0 prints the highest
// rank and the number of even ranks.
// RANKS: 4
// OUTPUT: 32

"builtin.module"() ({
  "memref.global"() <{constant, initial_value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>, sym_name = "grid", sym_visibility = "private", type = memref<2x3xi32>}> : () -> ()
  "func.func"() <{function_type = (i32) -> i32, sym_name = "putchar", sym_visibility = "private"}> ({
  }) : () -> ()
  "func.func"() <{function_type = (memref<?x3xi32>) -> i32, sym_name = "last", sym_visibility = "private"}> ({
  ^bb0(%arg0: memref<?x3xi32>):
    %42 = "arith.constant"() <{value = 0 : index}> : () -> index
    %43 = "arith.constant"() <{value = 1 : index}> : () -> index
    %44 = "arith.constant"() <{value = 2 : index}> : () -> index
    %45 = "memref.dim"(%arg0, %42) : (memref<?x3xi32>, index) -> index
    %46 = "arith.subi"(%45, %43) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %47 = "memref.load"(%arg0, %46, %44) : (memref<?x3xi32>, index, index) -> i32
    "func.return"(%47) : (i32) -> ()
  }) : () -> ()
  "func.func"() <{function_type = () -> (), sym_name = "main"}> ({
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index
    %2 = "arith.constant"() <{value = 2 : index}> : () -> index
    %3 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    %4 = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %5 = "arith.constant"() <{value = 6 : i32}> : () -> i32
    %6 = "mpi.init"() : () -> !mpi.retval
    %7 = "mpi.retval_check"(%6) <{errclass = #mpi.errclass<MPI_SUCCESS>}> : (!mpi.retval) -> i1
    "cf.assert"(%7) <{msg = "init"}> : (i1) -> ()
    %8 = "mpi.comm_world"() : () -> !mpi.comm
    %9:2 = "mpi.comm_rank"(%8) : (!mpi.comm) -> (!mpi.retval, i32)
    %10 = "mpi.error_class"(%9#0) : (!mpi.retval) -> !mpi.retval
    %11 = "mpi.retval_check"(%10) <{errclass = #mpi.errclass<MPI_SUCCESS>}> : (!mpi.retval) -> i1
    "cf.assert"(%11) <{msg = "error_class"}> : (i1) -> ()
    %12 = "mpi.comm_size"(%8) : (!mpi.comm) -> i32
    %13 = "arith.addi"(%9#1, %4) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    %14 = "arith.remsi"(%13, %12) : (i32, i32) -> i32
    %15 = "arith.addi"(%9#1, %12) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    %16 = "arith.subi"(%15, %4) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    %17 = "arith.remsi"(%16, %12) : (i32, i32) -> i32
    %18 = "memref.get_global"() <{name = @grid}> : () -> memref<2x3xi32>
    %19 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<2x3xi32>
    "memref.copy"(%18, %19) : (memref<2x3xi32>, memref<2x3xi32>) -> ()
    "memref.store"(%9#1, %19, %1, %2) : (i32, memref<2x3xi32>, index, index) -> ()
    %20 = "memref.alloc"(%2) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?x3xi32>
    %21 = "mpi.irecv"(%20, %5, %17, %8) : (memref<?x3xi32>, i32, i32, !mpi.comm) -> !mpi.request
    "mpi.send"(%19, %5, %14, %8) : (memref<2x3xi32>, i32, i32, !mpi.comm) -> ()
    "mpi.wait"(%21) : (!mpi.request) -> ()
    %22 = "func.call"(%20) <{callee = @last}> : (memref<?x3xi32>) -> i32
    %23 = "arith.cmpi"(%22, %17) <{predicate = 0 : i64}> : (i32, i32) -> i1
    "cf.assert"(%23) <{msg = "every dimension is counted"}> : (i1) -> ()
    %24 = "memref.subview"(%18) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1, 0>, static_sizes = array<i64: 1, 3>, static_strides = array<i64: 1, 1>}> : (memref<2x3xi32>) -> memref<3xi32, strided<[1], offset: 3>>
    %25:2 = "mpi.isend"(%24, %4, %14, %8) : (memref<3xi32, strided<[1], offset: 3>>, i32, i32, !mpi.comm) -> (!mpi.retval, !mpi.request)
    "mpi.recv"(%20, %4, %17, %8) : (memref<?x3xi32>, i32, i32, !mpi.comm) -> ()
    "mpi.wait"(%25#1) : (!mpi.request) -> ()
    %26 = "memref.load"(%20, %0, %2) : (memref<?x3xi32>, index, index) -> i32
    %27 = "arith.cmpi"(%26, %5) <{predicate = 0 : i64}> : (i32, i32) -> i1
    "cf.assert"(%27) <{msg = "a slice starts at its offset"}> : (i1) -> ()
    "memref.dealloc"(%20) : (memref<?x3xi32>) -> ()
    %28 = "arith.andi"(%9#1, %4) : (i32, i32) -> i32
    %29 = "mpi.comm_split"(%8, %28, %9#1) : (!mpi.comm, i32, i32) -> !mpi.comm
    %30 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<2x3xi32>
    "mpi.allreduce"(%19, %30, %29) <{op = 3 : i32}> : (memref<2x3xi32>, memref<2x3xi32>, !mpi.comm) -> ()
    "mpi.allreduce"(%19, %19, %8) <{op = 1 : i32}> : (memref<2x3xi32>, memref<2x3xi32>, !mpi.comm) -> ()
    "mpi.barrier"(%8) : (!mpi.comm) -> ()
    "mpi.finalize"() : () -> ()
    %31 = "arith.cmpi"(%9#1, %3) <{predicate = 0 : i64}> : (i32, i32) -> i1
    "cf.cond_br"(%31)[^bb1, ^bb2] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb1:  // pred: ^bb0
    %32 = "memref.cast"(%19) : (memref<2x3xi32>) -> memref<?x3xi32>
    %33 = "func.call"(%32) <{callee = @last}> : (memref<?x3xi32>) -> i32
    %34 = "memref.load"(%30, %0, %0) : (memref<2x3xi32>, index, index) -> i32
    %35 = "arith.constant"() <{value = 48 : i32}> : () -> i32
    %36 = "arith.constant"() <{value = 10 : i32}> : () -> i32
    %37 = "arith.addi"(%33, %35) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    %38 = "arith.addi"(%34, %35) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    %39 = "func.call"(%37) <{callee = @putchar}> : (i32) -> i32
    %40 = "func.call"(%38) <{callee = @putchar}> : (i32) -> i32
    %41 = "func.call"(%36) <{callee = @putchar}> : (i32) -> i32
    "cf.br"()[^bb2] : () -> ()
  ^bb2:  // 2 preds: ^bb0, ^bb1
    "func.return"() : () -> ()
  }) : () -> ()
}) {dlti.map = #dlti.map<"MPI:Implementation" = "MPICH">} : () -> ()
