// What mlir-opt-22 makes of the functions below, with the passes
// --convert-shard-to-mpi --convert-linalg-to-loops --lower-affine --canonicalize
// --cse --convert-scf-to-cf --canonicalize
//
//   shard.grid @square(shape = 2x2)
//   shard.grid @line(shape = 4)
//   func.func @across(%a: memref<2x?xi64, strided<[?, ?], offset: ?>>) {
//     %r = shard.update_halo %a on @line split_axes = [[], [0]] halo_sizes = [2, 1] : memref<2x?xi64, strided<[?, ?], offset: ?>>
//     return
//   }
//   func.func @round(%a: memref<3x4xi64>) {
//     %r = shard.update_halo %a on @square split_axes = [[0], [1]] halo_sizes = [1, 1, 1, 1] : memref<3x4xi64>
//     return
//   }
//   func.func @sum(%a: memref<?x4xi64>) -> memref<?x4xi64> {
//     %r = shard.all_reduce %a on @square grid_axes = [0] : memref<?x4xi64> -> memref<?x4xi64>
//     return %r : memref<?x4xi64>
//   }

"builtin.module"() ({
  "shard.grid"() <{shape = array<i64: 2, 2>, sym_name = "square"}> : () -> ()
  "shard.grid"() <{shape = array<i64: 4>, sym_name = "line"}> : () -> ()
  "func.func"() <{function_type = (memref<2x?xi64, strided<[?, ?], offset: ?>>) -> (), sym_name = "across"}> ({
  ^bb0(%arg2: memref<2x?xi64, strided<[?, ?], offset: ?>>):
    %78 = "arith.constant"() <{value = 3 : index}> : () -> index
    %79 = "arith.constant"() <{value = 0 : index}> : () -> index
    %80 = "arith.constant"() <{value = -1 : index}> : () -> index
    %81 = "arith.constant"() <{value = 4 : index}> : () -> index
    %82 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    %83 = "arith.constant"() <{value = 91 : i32}> : () -> i32
    %84 = "arith.constant"() <{value = 1 : index}> : () -> index
    %85 = "arith.constant"() <{value = -9223372036854775808 : index}> : () -> index
    %86 = "memref.dim"(%arg2, %85) : (memref<2x?xi64, strided<[?, ?], offset: ?>>, index) -> index
    %87 = "mpi.comm_world"() : () -> !mpi.comm
    %88:2 = "mpi.comm_rank"(%87) : (!mpi.comm) -> (!mpi.retval, i32)
    %89 = "arith.index_cast"(%88#1) : (i32) -> index
    %90 = "arith.remsi"(%89, %81) : (index, index) -> index
    %91 = "arith.cmpi"(%90, %79) <{predicate = 3 : i64}> : (index, index) -> i1
    "cf.cond_br"(%91, %80)[^bb2, ^bb1] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, index) -> ()
  ^bb1:
    %92 = "arith.subi"(%90, %84) : (index, index) -> index
    "cf.br"(%92)[^bb2] : (index) -> ()
  ^bb2(%93: index):
    %94 = "arith.cmpi"(%90, %78) <{predicate = 5 : i64}> : (index, index) -> i1
    "cf.cond_br"(%94, %80)[^bb4, ^bb3] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, index) -> ()
  ^bb3:
    %95 = "arith.addi"(%90, %84) : (index, index) -> index
    "cf.br"(%95)[^bb4] : (index) -> ()
  ^bb4(%96: index):
    %97 = "arith.index_cast"(%93) : (index) -> i32
    %98 = "arith.index_cast"(%96) : (index) -> i32
    %99 = "arith.subi"(%86, %84) : (index, index) -> index
    %100 = "arith.subi"(%86, %78) : (index, index) -> index
    %101 = "arith.cmpi"(%97, %82) <{predicate = 5 : i64}> : (i32, i32) -> i1
    %102 = "arith.cmpi"(%98, %82) <{predicate = 5 : i64}> : (i32, i32) -> i1
    %103 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<2x2xi64>
    "cf.cond_br"(%102)[^bb5, ^bb6] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb5:
    %104 = "memref.subview"(%arg2, %100) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: 0, -9223372036854775808>, static_sizes = array<i64: 2, 2>, static_strides = array<i64: 1, 1>}> : (memref<2x?xi64, strided<[?, ?], offset: ?>>, index) -> memref<2x2xi64, strided<[?, ?], offset: ?>>
    "memref.copy"(%104, %103) : (memref<2x2xi64, strided<[?, ?], offset: ?>>, memref<2x2xi64>) -> ()
    "mpi.send"(%103, %83, %98, %87) : (memref<2x2xi64>, i32, i32, !mpi.comm) -> ()
    "cf.br"()[^bb6] : () -> ()
  ^bb6:
    "cf.cond_br"(%101)[^bb7, ^bb8] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb7:
    "mpi.recv"(%103, %83, %97, %87) : (memref<2x2xi64>, i32, i32, !mpi.comm) -> ()
    %105 = "memref.subview"(%arg2) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 0>, static_sizes = array<i64: 2, 2>, static_strides = array<i64: 1, 1>}> : (memref<2x?xi64, strided<[?, ?], offset: ?>>) -> memref<2x2xi64, strided<[?, ?], offset: ?>>
    "memref.copy"(%103, %105) : (memref<2x2xi64>, memref<2x2xi64, strided<[?, ?], offset: ?>>) -> ()
    "cf.br"()[^bb8] : () -> ()
  ^bb8:
    "memref.dealloc"(%103) : (memref<2x2xi64>) -> ()
    %106 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<2x1xi64>
    "cf.cond_br"(%101)[^bb9, ^bb10] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb9:
    %107 = "memref.subview"(%arg2) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 2>, static_sizes = array<i64: 2, 1>, static_strides = array<i64: 1, 1>}> : (memref<2x?xi64, strided<[?, ?], offset: ?>>) -> memref<2x1xi64, strided<[?, ?], offset: ?>>
    "memref.copy"(%107, %106) : (memref<2x1xi64, strided<[?, ?], offset: ?>>, memref<2x1xi64>) -> ()
    "mpi.send"(%106, %83, %97, %87) : (memref<2x1xi64>, i32, i32, !mpi.comm) -> ()
    "cf.br"()[^bb10] : () -> ()
  ^bb10:
    "cf.cond_br"(%102)[^bb11, ^bb12] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb11:
    "mpi.recv"(%106, %83, %98, %87) : (memref<2x1xi64>, i32, i32, !mpi.comm) -> ()
    %108 = "memref.subview"(%arg2, %99) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: 0, -9223372036854775808>, static_sizes = array<i64: 2, 1>, static_strides = array<i64: 1, 1>}> : (memref<2x?xi64, strided<[?, ?], offset: ?>>, index) -> memref<2x1xi64, strided<[?, ?], offset: ?>>
    "memref.copy"(%106, %108) : (memref<2x1xi64>, memref<2x1xi64, strided<[?, ?], offset: ?>>) -> ()
    "cf.br"()[^bb12] : () -> ()
  ^bb12:
    "memref.dealloc"(%106) : (memref<2x1xi64>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<3x4xi64>) -> (), sym_name = "round"}> ({
  ^bb0(%arg1: memref<3x4xi64>):
    %26 = "arith.constant"() <{value = 0 : index}> : () -> index
    %27 = "arith.constant"() <{value = -1 : index}> : () -> index
    %28 = "arith.constant"() <{value = 2 : index}> : () -> index
    %29 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    %30 = "arith.constant"() <{value = 91 : i32}> : () -> i32
    %31 = "arith.constant"() <{value = 1 : index}> : () -> index
    %32 = "mpi.comm_world"() : () -> !mpi.comm
    %33:2 = "mpi.comm_rank"(%32) : (!mpi.comm) -> (!mpi.retval, i32)
    %34 = "arith.index_cast"(%33#1) : (i32) -> index
    %35 = "arith.remsi"(%34, %28) : (index, index) -> index
    %36 = "arith.divsi"(%34, %28) : (index, index) -> index
    %37 = "arith.remsi"(%36, %28) : (index, index) -> index
    %38 = "arith.cmpi"(%35, %26) <{predicate = 3 : i64}> : (index, index) -> i1
    "cf.cond_br"(%38, %27)[^bb2, ^bb1] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, index) -> ()
  ^bb1:
    %39 = "arith.subi"(%35, %31) : (index, index) -> index
    %40 = "arith.muli"(%37, %28) : (index, index) -> index
    %41 = "arith.addi"(%39, %40) : (index, index) -> index
    "cf.br"(%41)[^bb2] : (index) -> ()
  ^bb2(%42: index):
    %43 = "arith.cmpi"(%35, %31) <{predicate = 5 : i64}> : (index, index) -> i1
    "cf.cond_br"(%43, %27)[^bb4, ^bb3] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, index) -> ()
  ^bb3:
    %44 = "arith.addi"(%35, %31) : (index, index) -> index
    %45 = "arith.muli"(%37, %28) : (index, index) -> index
    %46 = "arith.addi"(%44, %45) : (index, index) -> index
    "cf.br"(%46)[^bb4] : (index) -> ()
  ^bb4(%47: index):
    %48 = "arith.index_cast"(%42) : (index) -> i32
    %49 = "arith.index_cast"(%47) : (index) -> i32
    %50 = "arith.cmpi"(%48, %29) <{predicate = 5 : i64}> : (i32, i32) -> i1
    %51 = "arith.cmpi"(%49, %29) <{predicate = 5 : i64}> : (i32, i32) -> i1
    %52 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<1x1xi64>
    "cf.cond_br"(%51)[^bb5, ^bb6] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb5:
    %53 = "memref.subview"(%arg1) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1, 2>, static_sizes = array<i64: 1, 1>, static_strides = array<i64: 1, 1>}> : (memref<3x4xi64>) -> memref<1x1xi64, strided<[4, 1], offset: 6>>
    "memref.copy"(%53, %52) : (memref<1x1xi64, strided<[4, 1], offset: 6>>, memref<1x1xi64>) -> ()
    "mpi.send"(%52, %30, %49, %32) : (memref<1x1xi64>, i32, i32, !mpi.comm) -> ()
    "cf.br"()[^bb6] : () -> ()
  ^bb6:
    "cf.cond_br"(%50)[^bb7, ^bb8] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb7:
    "mpi.recv"(%52, %30, %48, %32) : (memref<1x1xi64>, i32, i32, !mpi.comm) -> ()
    %54 = "memref.subview"(%arg1) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1, 0>, static_sizes = array<i64: 1, 1>, static_strides = array<i64: 1, 1>}> : (memref<3x4xi64>) -> memref<1x1xi64, strided<[4, 1], offset: 4>>
    "memref.copy"(%52, %54) : (memref<1x1xi64>, memref<1x1xi64, strided<[4, 1], offset: 4>>) -> ()
    "cf.br"()[^bb8] : () -> ()
  ^bb8:
    "memref.dealloc"(%52) : (memref<1x1xi64>) -> ()
    %55 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<1x1xi64>
    "cf.cond_br"(%50)[^bb9, ^bb10] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb9:
    %56 = "memref.subview"(%arg1) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1, 1>, static_sizes = array<i64: 1, 1>, static_strides = array<i64: 1, 1>}> : (memref<3x4xi64>) -> memref<1x1xi64, strided<[4, 1], offset: 5>>
    "memref.copy"(%56, %55) : (memref<1x1xi64, strided<[4, 1], offset: 5>>, memref<1x1xi64>) -> ()
    "mpi.send"(%55, %30, %48, %32) : (memref<1x1xi64>, i32, i32, !mpi.comm) -> ()
    "cf.br"()[^bb10] : () -> ()
  ^bb10:
    "cf.cond_br"(%51)[^bb11, ^bb12] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb11:
    "mpi.recv"(%55, %30, %49, %32) : (memref<1x1xi64>, i32, i32, !mpi.comm) -> ()
    %57 = "memref.subview"(%arg1) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1, 3>, static_sizes = array<i64: 1, 1>, static_strides = array<i64: 1, 1>}> : (memref<3x4xi64>) -> memref<1x1xi64, strided<[4, 1], offset: 7>>
    "memref.copy"(%55, %57) : (memref<1x1xi64>, memref<1x1xi64, strided<[4, 1], offset: 7>>) -> ()
    "cf.br"()[^bb12] : () -> ()
  ^bb12:
    "memref.dealloc"(%55) : (memref<1x1xi64>) -> ()
    %58 = "arith.cmpi"(%37, %26) <{predicate = 3 : i64}> : (index, index) -> i1
    "cf.cond_br"(%58, %27)[^bb14, ^bb13] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, index) -> ()
  ^bb13:
    %59 = "arith.subi"(%37, %31) : (index, index) -> index
    %60 = "arith.muli"(%59, %28) : (index, index) -> index
    %61 = "arith.addi"(%35, %60) : (index, index) -> index
    "cf.br"(%61)[^bb14] : (index) -> ()
  ^bb14(%62: index):
    %63 = "arith.cmpi"(%37, %31) <{predicate = 5 : i64}> : (index, index) -> i1
    "cf.cond_br"(%63, %27)[^bb16, ^bb15] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, index) -> ()
  ^bb15:
    %64 = "arith.addi"(%37, %31) : (index, index) -> index
    %65 = "arith.muli"(%64, %28) : (index, index) -> index
    %66 = "arith.addi"(%35, %65) : (index, index) -> index
    "cf.br"(%66)[^bb16] : (index) -> ()
  ^bb16(%67: index):
    %68 = "arith.index_cast"(%62) : (index) -> i32
    %69 = "arith.index_cast"(%67) : (index) -> i32
    %70 = "arith.cmpi"(%68, %29) <{predicate = 5 : i64}> : (i32, i32) -> i1
    %71 = "arith.cmpi"(%69, %29) <{predicate = 5 : i64}> : (i32, i32) -> i1
    %72 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<1x4xi64>
    "cf.cond_br"(%71)[^bb17, ^bb18] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb17:
    %73 = "memref.subview"(%arg1) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1, 0>, static_sizes = array<i64: 1, 4>, static_strides = array<i64: 1, 1>}> : (memref<3x4xi64>) -> memref<1x4xi64, strided<[4, 1], offset: 4>>
    "memref.copy"(%73, %72) : (memref<1x4xi64, strided<[4, 1], offset: 4>>, memref<1x4xi64>) -> ()
    "mpi.send"(%72, %30, %69, %32) : (memref<1x4xi64>, i32, i32, !mpi.comm) -> ()
    "cf.br"()[^bb18] : () -> ()
  ^bb18:
    "cf.cond_br"(%70)[^bb19, ^bb20] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb19:
    "mpi.recv"(%72, %30, %68, %32) : (memref<1x4xi64>, i32, i32, !mpi.comm) -> ()
    %74 = "memref.subview"(%arg1) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 0>, static_sizes = array<i64: 1, 4>, static_strides = array<i64: 1, 1>}> : (memref<3x4xi64>) -> memref<1x4xi64, strided<[4, 1]>>
    "memref.copy"(%72, %74) : (memref<1x4xi64>, memref<1x4xi64, strided<[4, 1]>>) -> ()
    "cf.br"()[^bb20] : () -> ()
  ^bb20:
    "memref.dealloc"(%72) : (memref<1x4xi64>) -> ()
    %75 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<1x4xi64>
    "cf.cond_br"(%70)[^bb21, ^bb22] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb21:
    %76 = "memref.subview"(%arg1) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1, 0>, static_sizes = array<i64: 1, 4>, static_strides = array<i64: 1, 1>}> : (memref<3x4xi64>) -> memref<1x4xi64, strided<[4, 1], offset: 4>>
    "memref.copy"(%76, %75) : (memref<1x4xi64, strided<[4, 1], offset: 4>>, memref<1x4xi64>) -> ()
    "mpi.send"(%75, %30, %68, %32) : (memref<1x4xi64>, i32, i32, !mpi.comm) -> ()
    "cf.br"()[^bb22] : () -> ()
  ^bb22:
    "cf.cond_br"(%71)[^bb23, ^bb24] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb23:
    "mpi.recv"(%75, %30, %69, %32) : (memref<1x4xi64>, i32, i32, !mpi.comm) -> ()
    %77 = "memref.subview"(%arg1) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 2, 0>, static_sizes = array<i64: 1, 4>, static_strides = array<i64: 1, 1>}> : (memref<3x4xi64>) -> memref<1x4xi64, strided<[4, 1], offset: 8>>
    "memref.copy"(%75, %77) : (memref<1x4xi64>, memref<1x4xi64, strided<[4, 1], offset: 8>>) -> ()
    "cf.br"()[^bb24] : () -> ()
  ^bb24:
    "memref.dealloc"(%75) : (memref<1x4xi64>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?x4xi64>) -> memref<?x4xi64>, sym_name = "sum"}> ({
  ^bb0(%arg0: memref<?x4xi64>):
    %0 = "arith.constant"() <{value = 4 : index}> : () -> index
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index
    %2 = "arith.constant"() <{value = 0 : index}> : () -> index
    %3 = "arith.constant"() <{value = 2 : index}> : () -> index
    %4 = "arith.constant"() <{value = -9223372036854775808 : index}> : () -> index
    %5 = "memref.dim"(%arg0, %4) : (memref<?x4xi64>, index) -> index
    %6 = "memref.alloc"(%5) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?x4xi64>
    %7 = "memref.dim"(%arg0, %2) : (memref<?x4xi64>, index) -> index
    "cf.br"(%2)[^bb1] : (index) -> ()
  ^bb1(%8: index):
    %9 = "arith.cmpi"(%8, %7) <{predicate = 2 : i64}> : (index, index) -> i1
    "cf.cond_br"(%9, %2)[^bb2, ^bb5] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, index) -> ()
  ^bb2(%10: index):
    %11 = "arith.cmpi"(%10, %0) <{predicate = 2 : i64}> : (index, index) -> i1
    "cf.cond_br"(%11)[^bb3, ^bb4] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb3:
    %12 = "memref.load"(%arg0, %8, %10) <{nontemporal = false}> : (memref<?x4xi64>, index, index) -> i64
    "memref.store"(%12, %6, %8, %10) <{nontemporal = false}> : (i64, memref<?x4xi64>, index, index) -> ()
    %13 = "arith.addi"(%10, %1) : (index, index) -> index
    "cf.br"(%13)[^bb2] : (index) -> ()
  ^bb4:
    %14 = "arith.addi"(%8, %1) : (index, index) -> index
    "cf.br"(%14)[^bb1] : (index) -> ()
  ^bb5:
    %15 = "mpi.comm_world"() : () -> !mpi.comm
    %16:2 = "mpi.comm_rank"(%15) : (!mpi.comm) -> (!mpi.retval, i32)
    %17 = "arith.index_cast"(%16#1) : (i32) -> index
    %18 = "arith.remsi"(%17, %3) : (index, index) -> index
    %19 = "arith.divsi"(%17, %3) : (index, index) -> index
    %20 = "arith.remsi"(%19, %3) : (index, index) -> index
    %21 = "arith.index_cast"(%18) : (index) -> i32
    %22 = "arith.muli"(%20, %3) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
    %23 = "arith.index_cast"(%22) : (index) -> i32
    %24 = "mpi.comm_split"(%15, %21, %23) : (!mpi.comm, i32, i32) -> !mpi.comm
    %25 = "memref.collapse_shape"(%6) <{reassociation = [[0, 1]]}> : (memref<?x4xi64>) -> memref<?xi64>
    "mpi.allreduce"(%25, %25, %24) <{op = 3 : i32}> : (memref<?xi64>, memref<?xi64>, !mpi.comm) -> ()
    "func.return"(%6) : (memref<?x4xi64>) -> ()
  }) : () -> ()
}) : () -> ()
