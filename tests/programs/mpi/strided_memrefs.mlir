// Views with gaps of a grid whose element [i, j] is 10 (i + 1) + j. Checks 1 to 5 read views, 6 a
// copy, and the rest what messages and reductions leave in and between the elements of one.
// SOURCES: Inputs/check.dvt
// RANKS: 2
// OUTPUT: done

"builtin.module"() ({
  "func.func"() <{function_type = (i32, i64, i64) -> (), sym_name = "expect", sym_visibility = "private"}> ({
  }) : () -> ()
  "func.func"() <{function_type = () -> (), sym_name = "finish", sym_visibility = "private"}> ({
  }) : () -> ()
  "func.func"() <{function_type = (memref<?x?xi64, strided<[?, ?], offset: ?>>) -> i64, sym_name = "digits"}> ({
  ^bb0(%arg6: memref<?x?xi64, strided<[?, ?], offset: ?>>):
    %53 = "arith.constant"() <{value = 0 : index}> : () -> index
    %54 = "arith.constant"() <{value = 1 : index}> : () -> index
    %55 = "arith.constant"() <{value = 0 : i64}> : () -> i64
    %56 = "arith.constant"() <{value = 100 : i64}> : () -> i64
    %57 = "func.call"(%arg6, %53) <{callee = @size}> : (memref<?x?xi64, strided<[?, ?], offset: ?>>, index) -> index
    %58 = "func.call"(%arg6, %54) <{callee = @size}> : (memref<?x?xi64, strided<[?, ?], offset: ?>>, index) -> index
    "cf.br"(%53, %55)[^bb1] : (index, i64) -> ()
  ^bb1(%59: index, %60: i64):
    %61 = "arith.cmpi"(%59, %57) <{predicate = 2 : i64}> : (index, index) -> i1
    "cf.cond_br"(%61)[^bb2, ^bb6] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb2:
    "cf.br"(%53, %60)[^bb3] : (index, i64) -> ()
  ^bb3(%62: index, %63: i64):
    %64 = "arith.cmpi"(%62, %58) <{predicate = 2 : i64}> : (index, index) -> i1
    "cf.cond_br"(%64)[^bb4, ^bb5] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb4:
    %65 = "memref.load"(%arg6, %59, %62) : (memref<?x?xi64, strided<[?, ?], offset: ?>>, index, index) -> i64
    %66 = "arith.muli"(%63, %56) : (i64, i64) -> i64
    %67 = "arith.addi"(%66, %65) : (i64, i64) -> i64
    %68 = "arith.addi"(%62, %54) : (index, index) -> index
    "cf.br"(%68, %67)[^bb3] : (index, i64) -> ()
  ^bb5:
    %69 = "arith.addi"(%59, %54) : (index, index) -> index
    "cf.br"(%69, %63)[^bb1] : (index, i64) -> ()
  ^bb6:
    "func.return"(%60) : (i64) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?x?xi64, strided<[?, ?], offset: ?>>, index) -> index, sym_name = "size"}> ({
  ^bb0(%arg4: memref<?x?xi64, strided<[?, ?], offset: ?>>, %arg5: index):
    %52 = "memref.dim"(%arg4, %arg5) : (memref<?x?xi64, strided<[?, ?], offset: ?>>, index) -> index
    "func.return"(%52) : (index) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (i32, memref<?x?xi64, strided<[?, ?], offset: ?>>, i64) -> (), sym_name = "check"}> ({
  ^bb0(%arg1: i32, %arg2: memref<?x?xi64, strided<[?, ?], offset: ?>>, %arg3: i64):
    %51 = "func.call"(%arg2) <{callee = @digits}> : (memref<?x?xi64, strided<[?, ?], offset: ?>>) -> i64
    "func.call"(%arg1, %51, %arg3) <{callee = @expect}> : (i32, i64, i64) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "memref.global"() <{initial_value = dense<[[10, 11, 12, 13, 14, 15], [20, 21, 22, 23, 24, 25], [30, 31, 32, 33, 34, 35], [40, 41, 42, 43, 44, 45]]> : tensor<4x6xi64>, sym_name = "grid", sym_visibility = "private", type = memref<4x6xi64>}> : () -> ()
  "func.func"() <{function_type = () -> i32, sym_name = "main"}> ({
    "mpi.init"() : () -> ()
    %0 = "mpi.comm_world"() : () -> !mpi.comm
    %1 = "mpi.comm_rank"(%0) : (!mpi.comm) -> i32
    %2 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    %3 = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %4 = "arith.subi"(%3, %1) : (i32, i32) -> i32
    %5 = "arith.constant"() <{value = 1 : index}> : () -> index
    %6 = "arith.constant"() <{value = 2 : index}> : () -> index
    %7 = "arith.constant"() <{value = 3 : index}> : () -> index
    %8 = "arith.constant"() <{value = -2 : index}> : () -> index
    %9 = "memref.get_global"() <{name = @grid}> : () -> memref<4x6xi64>
    %10 = "memref.subview"(%9) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1, 1>, static_sizes = array<i64: 2, 2>, static_strides = array<i64: 2, 3>}> : (memref<4x6xi64>) -> memref<2x2xi64, strided<[12, 3], offset: 7>>
    %11 = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %12 = "arith.constant"() <{value = 21244144 : i64}> : () -> i64
    %13 = "memref.cast"(%10) : (memref<2x2xi64, strided<[12, 3], offset: 7>>) -> memref<?x?xi64, strided<[?, ?], offset: ?>>
    "func.call"(%11, %13, %12) <{callee = @check}> : (i32, memref<?x?xi64, strided<[?, ?], offset: ?>>, i64) -> ()
    %14 = "memref.subview"(%9, %7, %5, %6, %7, %8, %6) <{operandSegmentSizes = array<i32: 1, 2, 2, 2>, static_offsets = array<i64: -9223372036854775808, -9223372036854775808>, static_sizes = array<i64: -9223372036854775808, -9223372036854775808>, static_strides = array<i64: -9223372036854775808, -9223372036854775808>}> : (memref<4x6xi64>, index, index, index, index, index, index) -> memref<?x?xi64, strided<[?, ?], offset: ?>>
    %15 = "arith.constant"() <{value = 2 : i32}> : () -> i32
    %16 = "arith.constant"() <{value = 414345212325 : i64}> : () -> i64
    "func.call"(%15, %14, %16) <{callee = @check}> : (i32, memref<?x?xi64, strided<[?, ?], offset: ?>>, i64) -> ()
    %17 = "memref.subview"(%14) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 2>, static_sizes = array<i64: 2, 1>, static_strides = array<i64: 1, 1>}> : (memref<?x?xi64, strided<[?, ?], offset: ?>>) -> memref<2xi64, strided<[?], offset: ?>>
    %18 = "memref.expand_shape"(%17) <{reassociation = [[0, 1]], static_output_shape = array<i64: 1, 2>}> : (memref<2xi64, strided<[?], offset: ?>>) -> memref<1x2xi64, strided<[?, ?], offset: ?>>
    %19 = "arith.constant"() <{value = 3 : i32}> : () -> i32
    %20 = "arith.constant"() <{value = 4525 : i64}> : () -> i64
    %21 = "memref.cast"(%18) : (memref<1x2xi64, strided<[?, ?], offset: ?>>) -> memref<?x?xi64, strided<[?, ?], offset: ?>>
    "func.call"(%19, %21, %20) <{callee = @check}> : (i32, memref<?x?xi64, strided<[?, ?], offset: ?>>, i64) -> ()
    %22 = "memref.subview"(%9) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 0>, static_sizes = array<i64: 2, 3>, static_strides = array<i64: 1, 2>}> : (memref<4x6xi64>) -> memref<2x3xi64, strided<[6, 2]>>
    %23 = "memref.collapse_shape"(%22) <{reassociation = [[0, 1]]}> : (memref<2x3xi64, strided<[6, 2]>>) -> memref<6xi64, strided<[2]>>
    %24 = "memref.expand_shape"(%23) <{reassociation = [[0, 1]], static_output_shape = array<i64: 3, 2>}> : (memref<6xi64, strided<[2]>>) -> memref<3x2xi64, strided<[4, 2]>>
    %25 = "arith.constant"() <{value = 4 : i32}> : () -> i32
    %26 = "arith.constant"() <{value = 101214202224 : i64}> : () -> i64
    %27 = "memref.cast"(%24) : (memref<3x2xi64, strided<[4, 2]>>) -> memref<?x?xi64, strided<[?, ?], offset: ?>>
    "func.call"(%25, %27, %26) <{callee = @check}> : (i32, memref<?x?xi64, strided<[?, ?], offset: ?>>, i64) -> ()
    %28:6 = "memref.extract_strided_metadata"(%10) : (memref<2x2xi64, strided<[12, 3], offset: 7>>) -> (memref<i64>, index, index, index, index, index)
    %29 = "memref.reinterpret_cast"(%28#0, %28#1, %28#3, %28#2, %28#5, %28#4) <{operandSegmentSizes = array<i32: 1, 1, 2, 2>, static_offsets = array<i64: -9223372036854775808>, static_sizes = array<i64: -9223372036854775808, -9223372036854775808>, static_strides = array<i64: -9223372036854775808, -9223372036854775808>}> : (memref<i64>, index, index, index, index, index) -> memref<?x?xi64, strided<[?, ?], offset: ?>>
    %30 = "arith.constant"() <{value = 5 : i32}> : () -> i32
    %31 = "arith.constant"() <{value = 21412444 : i64}> : () -> i64
    "func.call"(%30, %29, %31) <{callee = @check}> : (i32, memref<?x?xi64, strided<[?, ?], offset: ?>>, i64) -> ()
    %32 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<2x4xi64>
    %33 = "memref.subview"(%9) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 0>, static_sizes = array<i64: 2, 4>, static_strides = array<i64: 1, 1>}> : (memref<4x6xi64>) -> memref<2x4xi64, strided<[6, 1]>>
    "memref.copy"(%33, %32) : (memref<2x4xi64, strided<[6, 1]>>, memref<2x4xi64>) -> ()
    %34 = "arith.constant"() <{value = 6 : i32}> : () -> i32
    %35 = "arith.constant"() <{value = 1011121320212223 : i64}> : () -> i64
    %36 = "memref.cast"(%32) : (memref<2x4xi64>) -> memref<?x?xi64, strided<[?, ?], offset: ?>>
    "func.call"(%34, %36, %35) <{callee = @check}> : (i32, memref<?x?xi64, strided<[?, ?], offset: ?>>, i64) -> ()
    %37 = "memref.subview"(%32) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 1>, static_sizes = array<i64: 2, 2>, static_strides = array<i64: 1, 2>}> : (memref<2x4xi64>) -> memref<2x2xi64, strided<[4, 2], offset: 1>>
    %38 = "mpi.irecv"(%37, %2, %4, %0) : (memref<2x2xi64, strided<[4, 2], offset: 1>>, i32, i32, !mpi.comm) -> !mpi.request
    "mpi.send"(%29, %2, %4, %0) : (memref<?x?xi64, strided<[?, ?], offset: ?>>, i32, i32, !mpi.comm) -> ()
    "func.call"(%38) <{callee = @wait}> : (!mpi.request) -> ()
    %39 = "arith.constant"() <{value = 7 : i32}> : () -> i32
    %40 = "arith.constant"() <{value = 1021124120242244 : i64}> : () -> i64
    %41 = "memref.cast"(%32) : (memref<2x4xi64>) -> memref<?x?xi64, strided<[?, ?], offset: ?>>
    "func.call"(%39, %41, %40) <{callee = @check}> : (i32, memref<?x?xi64, strided<[?, ?], offset: ?>>, i64) -> ()
    %42 = "mpi.isend"(%17, %2, %4, %0) : (memref<2xi64, strided<[?], offset: ?>>, i32, i32, !mpi.comm) -> !mpi.request
    "mpi.recv"(%37, %2, %4, %0) : (memref<2x2xi64, strided<[4, 2], offset: 1>>, i32, i32, !mpi.comm) -> ()
    "mpi.wait"(%42) : (!mpi.request) -> ()
    %43 = "arith.constant"() <{value = 8 : i32}> : () -> i32
    %44 = "arith.constant"() <{value = 1045122520242244 : i64}> : () -> i64
    %45 = "memref.cast"(%32) : (memref<2x4xi64>) -> memref<?x?xi64, strided<[?, ?], offset: ?>>
    "func.call"(%43, %45, %44) <{callee = @check}> : (i32, memref<?x?xi64, strided<[?, ?], offset: ?>>, i64) -> ()
    "mpi.allreduce"(%10, %37, %0) <{op = 3 : i32}> : (memref<2x2xi64, strided<[12, 3], offset: 7>>, memref<2x2xi64, strided<[4, 2], offset: 1>>, !mpi.comm) -> ()
    %46 = "arith.constant"() <{value = 9 : i32}> : () -> i32
    %47 = "arith.constant"() <{value = 1042124820822288 : i64}> : () -> i64
    %48 = "memref.cast"(%32) : (memref<2x4xi64>) -> memref<?x?xi64, strided<[?, ?], offset: ?>>
    "func.call"(%46, %48, %47) <{callee = @check}> : (i32, memref<?x?xi64, strided<[?, ?], offset: ?>>, i64) -> ()
    "mpi.allreduce"(%10, %10, %0) <{op = 3 : i32}> : (memref<2x2xi64, strided<[12, 3], offset: 7>>, memref<2x2xi64, strided<[12, 3], offset: 7>>, !mpi.comm) -> ()
    %49 = "arith.constant"() <{value = 10 : i32}> : () -> i32
    %50 = "arith.constant"() <{value = 824345422325 : i64}> : () -> i64
    "func.call"(%49, %14, %50) <{callee = @check}> : (i32, memref<?x?xi64, strided<[?, ?], offset: ?>>, i64) -> ()
    "func.call"() <{callee = @finish}> : () -> ()
    "func.return"(%2) : (i32) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (!mpi.request) -> (), sym_name = "wait"}> ({
  ^bb0(%arg0: !mpi.request):
    "mpi.wait"(%arg0) : (!mpi.request) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
