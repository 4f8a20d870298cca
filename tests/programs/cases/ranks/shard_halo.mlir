// A halo exchange as MLIR's conversion from 'shard' to 'mpi' writes it, with columns as subviews.
// OUTPUT: 101
// OUTPUT: 107
// OUTPUT: 113
// OUTPUT: 119
"builtin.module"() ({
  "func.func"() <{function_type = () -> i32, sym_name = "main"}> ({
    %2 = "arith.constant"() <{value = -1 : index}> : () -> index
    %3 = "arith.constant"() <{value = 2 : index}> : () -> index
    %4 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    %5 = "arith.constant"() <{value = 91 : i32}> : () -> i32
    %6 = "arith.constant"() <{value = 0 : index}> : () -> index
    %7 = "arith.constant"() <{value = 1 : index}> : () -> index
    %8 = "arith.constant"() <{value = 4 : index}> : () -> index
    %9 = "arith.constant"() <{value = 5 : index}> : () -> index
    %10 = "arith.constant"() <{value = 6 : index}> : () -> index
    %11 = "arith.constant"() <{value = 100 : index}> : () -> index
    "mpi.init"() : () -> ()
    %12 = "mpi.comm_world"() : () -> !mpi.comm
    %13:2 = "mpi.comm_rank"(%12) : (!mpi.comm) -> (!mpi.retval, i32)
    %14 = "arith.index_cast"(%13#1) : (i32) -> index
    %15 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<4x6xi64>
    "omp.parallel"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0>}> ({
      "omp.wsloop"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0>}> ({
        "omp.loop_nest"(%6, %6, %8, %10, %7, %7) <{collapse_num_loops = 2 : i64}> ({
        ^bb0(%arg1: index, %arg2: index):
          %44 = "arith.muli"(%14, %11) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
          %45 = "arith.muli"(%arg1, %10) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
          %46 = "arith.addi"(%44, %45) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
          %47 = "arith.addi"(%46, %arg2) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
          %48 = "arith.index_cast"(%47) : (index) -> i64
          "memref.store"(%48, %15, %arg1, %arg2) : (i64, memref<4x6xi64>, index, index) -> ()
          "omp.yield"() : () -> ()
        }) : (index, index, index, index, index, index) -> ()
      }) : () -> ()
      "omp.terminator"() : () -> ()
    }) : () -> ()
    %16 = "mpi.comm_world"() : () -> !mpi.comm
    %17:2 = "mpi.comm_rank"(%16) : (!mpi.comm) -> (!mpi.retval, i32)
    %18 = "arith.index_cast"(%17#1) : (i32) -> index
    %19 = "arith.remsi"(%18, %3) : (index, index) -> index
    %20 = "arith.cmpi"(%19, %6) <{predicate = 3 : i64}> : (index, index) -> i1
    "cf.cond_br"(%20)[^bb1, ^bb2] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb1:  // pred: ^bb0
    "cf.br"(%2)[^bb3] : (index) -> ()
  ^bb2:  // pred: ^bb0
    %21 = "arith.subi"(%19, %7) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    "cf.br"(%21)[^bb3] : (index) -> ()
  ^bb3(%22: index):  // 2 preds: ^bb1, ^bb2
    "cf.br"()[^bb4] : () -> ()
  ^bb4:  // pred: ^bb3
    %23 = "arith.cmpi"(%19, %7) <{predicate = 5 : i64}> : (index, index) -> i1
    "cf.cond_br"(%23)[^bb5, ^bb6] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb5:  // pred: ^bb4
    "cf.br"(%2)[^bb7] : (index) -> ()
  ^bb6:  // pred: ^bb4
    %24 = "arith.addi"(%19, %7) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    "cf.br"(%24)[^bb7] : (index) -> ()
  ^bb7(%25: index):  // 2 preds: ^bb5, ^bb6
    "cf.br"()[^bb8] : () -> ()
  ^bb8:  // pred: ^bb7
    %26 = "arith.index_cast"(%22) : (index) -> i32
    %27 = "arith.index_cast"(%25) : (index) -> i32
    %28 = "mpi.comm_world"() : () -> !mpi.comm
    %29 = "arith.cmpi"(%26, %4) <{predicate = 5 : i64}> : (i32, i32) -> i1
    %30 = "arith.cmpi"(%27, %4) <{predicate = 5 : i64}> : (i32, i32) -> i1
    %31 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<4x1xi64>
    "cf.cond_br"(%30)[^bb9, ^bb10] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb9:  // pred: ^bb8
    %32 = "memref.subview"(%15) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 4>, static_sizes = array<i64: 4, 1>, static_strides = array<i64: 1, 1>}> : (memref<4x6xi64>) -> memref<4x1xi64, strided<[6, 1], offset: 4>>
    "memref.copy"(%32, %31) : (memref<4x1xi64, strided<[6, 1], offset: 4>>, memref<4x1xi64>) -> ()
    "mpi.send"(%31, %5, %27, %28) : (memref<4x1xi64>, i32, i32, !mpi.comm) -> ()
    "cf.br"()[^bb10] : () -> ()
  ^bb10:  // 2 preds: ^bb8, ^bb9
    "cf.cond_br"(%29)[^bb11, ^bb12] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb11:  // pred: ^bb10
    "mpi.recv"(%31, %5, %26, %28) : (memref<4x1xi64>, i32, i32, !mpi.comm) -> ()
    %33 = "memref.subview"(%15) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 0>, static_sizes = array<i64: 4, 1>, static_strides = array<i64: 1, 1>}> : (memref<4x6xi64>) -> memref<4x1xi64, strided<[6, 1]>>
    "memref.copy"(%31, %33) : (memref<4x1xi64>, memref<4x1xi64, strided<[6, 1]>>) -> ()
    "cf.br"()[^bb12] : () -> ()
  ^bb12:  // 2 preds: ^bb10, ^bb11
    "memref.dealloc"(%31) : (memref<4x1xi64>) -> ()
    %34 = "arith.cmpi"(%27, %4) <{predicate = 5 : i64}> : (i32, i32) -> i1
    %35 = "arith.cmpi"(%26, %4) <{predicate = 5 : i64}> : (i32, i32) -> i1
    %36 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<4x1xi64>
    "cf.cond_br"(%35)[^bb13, ^bb14] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb13:  // pred: ^bb12
    %37 = "memref.subview"(%15) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 1>, static_sizes = array<i64: 4, 1>, static_strides = array<i64: 1, 1>}> : (memref<4x6xi64>) -> memref<4x1xi64, strided<[6, 1], offset: 1>>
    "memref.copy"(%37, %36) : (memref<4x1xi64, strided<[6, 1], offset: 1>>, memref<4x1xi64>) -> ()
    "mpi.send"(%36, %5, %26, %28) : (memref<4x1xi64>, i32, i32, !mpi.comm) -> ()
    "cf.br"()[^bb14] : () -> ()
  ^bb14:  // 2 preds: ^bb12, ^bb13
    "cf.cond_br"(%34)[^bb15, ^bb16] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb15:  // pred: ^bb14
    "mpi.recv"(%36, %5, %27, %28) : (memref<4x1xi64>, i32, i32, !mpi.comm) -> ()
    %38 = "memref.subview"(%15) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 5>, static_sizes = array<i64: 4, 1>, static_strides = array<i64: 1, 1>}> : (memref<4x6xi64>) -> memref<4x1xi64, strided<[6, 1], offset: 5>>
    "memref.copy"(%36, %38) : (memref<4x1xi64>, memref<4x1xi64, strided<[6, 1], offset: 5>>) -> ()
    "cf.br"()[^bb16] : () -> ()
  ^bb16:  // 2 preds: ^bb14, ^bb15
    "memref.dealloc"(%36) : (memref<4x1xi64>) -> ()
    %39 = "arith.cmpi"(%14, %6) <{predicate = 0 : i64}> : (index, index) -> i1
    "cf.cond_br"(%39)[^bb17, ^bb21] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb17:  // pred: ^bb16
    "cf.br"(%6)[^bb18] : (index) -> ()
  ^bb18(%40: index):  // 2 preds: ^bb17, ^bb19
    %41 = "arith.cmpi"(%40, %8) <{predicate = 2 : i64}> : (index, index) -> i1
    "cf.cond_br"(%41)[^bb19, ^bb20] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb19:  // pred: ^bb18
    %42 = "memref.load"(%15, %40, %9) : (memref<4x6xi64>, index, index) -> i64
    "func.call"(%42) <{callee = @show}> : (i64) -> ()
    %43 = "arith.addi"(%40, %7) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    "cf.br"(%43)[^bb18] : (index) -> ()
  ^bb20:  // pred: ^bb18
    "cf.br"()[^bb21] : () -> ()
  ^bb21:  // 2 preds: ^bb16, ^bb20
    "mpi.finalize"() : () -> ()
    "func.return"(%4) : (i32) -> ()
  }) : () -> ()
  "llvm.mlir.global"() <{addr_space = 0 : i32, constant, global_type = !llvm.array<5 x i8>, linkage = #llvm.linkage<internal>, sym_name = "fmt", unnamed_addr = 0 : i64, value = "%ld\0A\00", visibility_ = 0 : i64}> ({
  }) : () -> ()
  "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<i32 (ptr, ...)>, linkage = #llvm.linkage<external>, sym_name = "printf", unnamed_addr = 0 : i64, visibility_ = 0 : i64}> ({
  }) : () -> ()
  "func.func"() <{function_type = (i64) -> (), sym_name = "show"}> ({
  ^bb0(%arg0: i64):
    %0 = "llvm.mlir.addressof"() <{global_name = @fmt}> : () -> !llvm.ptr
    %1 = "llvm.call"(%0, %arg0) <{CConv = #llvm.cconv<ccc>, TailCallKind = #llvm.tailcallkind<none>, callee = @printf, fastmathFlags = #llvm.fastmath<none>, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 2, 0>, var_callee_type = !llvm.func<i32 (ptr, ...)>}> : (!llvm.ptr, i64) -> i32
    "func.return"() : () -> ()
  }) : () -> ()
}) {dlti.map = #dlti.map<"MPI:Implementation" = "MPICH">} : () -> ()
