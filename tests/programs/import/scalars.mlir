// What flang does not emit here: constructors, blocks out of order, atomics, vectors, quad reals.
// OUTPUT: 7
// OUTPUT: 45
// OUTPUT: 333333333333333333

"builtin.module"() ({
  "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<i32 (ptr, ...)>, linkage = #llvm.linkage<external>, sym_name = "printf", unnamed_addr = 0 : i64, visibility_ = 0 : i64}> ({
  }) : () -> ()
  "llvm.mlir.global"() <{addr_space = 0 : i32, constant, global_type = !llvm.array<6 x i8>, linkage = #llvm.linkage<private>, sym_name = "format", unnamed_addr = 0 : i64, value = "%lld\0A\00", visibility_ = 0 : i64}> ({
  }) : () -> ()
  "llvm.mlir.global"() <{addr_space = 0 : i32, global_type = i64, linkage = #llvm.linkage<internal>, sym_name = "started", unnamed_addr = 0 : i64, value = 0 : i64, visibility_ = 0 : i64}> ({
  }) : () -> ()
  "llvm.mlir.global"() <{addr_space = 0 : i32, global_type = !llvm.array<2 x f128>, linkage = #llvm.linkage<internal>, sym_name = "thirds", unnamed_addr = 0 : i64, value = dense<[0.3333333333333333333333333333333333, 3.000000e+00]> : tensor<2xf128>, visibility_ = 0 : i64}> ({
  }) : () -> ()
  "llvm.mlir.global_ctors"() <{ctors = [@start], data = [#llvm.zero], priorities = [200 : i32]}> : () -> ()
  "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<void ()>, linkage = #llvm.linkage<internal>, sym_name = "start", unnamed_addr = 0 : i64, visibility_ = 0 : i64}> ({
    %18 = "llvm.mlir.addressof"() <{global_name = @started}> : () -> !llvm.ptr
    %19 = "llvm.mlir.constant"() <{value = 7 : i64}> : () -> i64
    "llvm.store"(%19, %18) <{ordering = 0 : i64}> : (i64, !llvm.ptr) -> ()
    "llvm.return"() : () -> ()
  }) : () -> ()
  "llvm.func"() <{CConv = #llvm.cconv<fastcc>, function_type = !llvm.func<void (i64)>, linkage = #llvm.linkage<internal>, sym_name = "show", unnamed_addr = 0 : i64, visibility_ = 0 : i64}> ({
  ^bb0(%arg0: i64):
    %16 = "llvm.mlir.addressof"() <{global_name = @format}> : () -> !llvm.ptr
    %17 = "llvm.call"(%16, %arg0) <{CConv = #llvm.cconv<ccc>, TailCallKind = #llvm.tailcallkind<none>, callee = @printf, fastmathFlags = #llvm.fastmath<none>, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 2, 0>, var_callee_type = !llvm.func<i32 (ptr, ...)>}> : (!llvm.ptr, i64) -> i32
    "llvm.return"() : () -> ()
  }) : () -> ()
  "llvm.func"() <{CConv = #llvm.cconv<ccc>, function_type = !llvm.func<i32 ()>, linkage = #llvm.linkage<external>, sym_name = "main", unnamed_addr = 0 : i64, visibility_ = 0 : i64}> ({
    "llvm.br"()[^bb2] : () -> ()
  ^bb1:  // pred: ^bb2
    "llvm.call"(%4) <{CConv = #llvm.cconv<fastcc>, TailCallKind = #llvm.tailcallkind<none>, callee = @show, fastmathFlags = #llvm.fastmath<none>, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 1, 0>}> : (i64) -> ()
    %0 = "llvm.cmpxchg"(%2, %3, %4) <{failure_ordering = 2 : i64, success_ordering = 6 : i64}> : (!llvm.ptr, i64, i64) -> !llvm.struct<(i64, i1)>
    %1 = "llvm.extractvalue"(%0) <{position = array<i64: 0>}> : (!llvm.struct<(i64, i1)>) -> i64
    "llvm.switch"(%1, %3, %4)[^bb4, ^bb4, ^bb3] <{case_operand_segments = array<i32: 1, 0>, case_values = dense<[0, 5]> : vector<2xi64>, operandSegmentSizes = array<i32: 1, 1, 1>}> : (i64, i64, i64) -> ()
  ^bb2:  // pred: ^bb0
    %2 = "llvm.mlir.addressof"() <{global_name = @started}> : () -> !llvm.ptr
    %3 = "llvm.mlir.constant"() <{value = 2 : i64}> : () -> i64
    %4 = "llvm.atomicrmw"(%2, %3) <{bin_op = 2 : i64, ordering = 7 : i64}> : (!llvm.ptr, i64) -> i64
    "llvm.fence"() <{ordering = 4 : i64}> : () -> ()
    "llvm.br"()[^bb1] : () -> ()
  ^bb3:  // pred: ^bb1
    %5 = "llvm.mlir.constant"() <{value = dense<[10, 20, 30]> : vector<3xi64>}> : () -> vector<3xi64>
    %6 = "llvm.insertelement"(%5, %1, %3) : (vector<3xi64>, i64, i64) -> vector<3xi64>
    %7 = "llvm.shufflevector"(%6, %5) <{mask = array<i32: 2, 0, 5>}> : (vector<3xi64>, vector<3xi64>) -> vector<3xi64>
    %8 = "llvm.intr.vector.reduce.add"(%7) : (vector<3xi64>) -> i64
    "llvm.call"(%8) <{CConv = #llvm.cconv<fastcc>, TailCallKind = #llvm.tailcallkind<none>, callee = @show, fastmathFlags = #llvm.fastmath<none>, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 1, 0>}> : (i64) -> ()
    %9 = "llvm.mlir.addressof"() <{global_name = @thirds}> : () -> !llvm.ptr
    %10 = "llvm.load"(%9) <{ordering = 0 : i64}> : (!llvm.ptr) -> f128
    %11 = "llvm.mlir.constant"() <{value = 1.000000e+18 : f128}> : () -> f128
    %12 = "llvm.fmul"(%10, %11) <{fastmathFlags = #llvm.fastmath<none>}> : (f128, f128) -> f128
    %13 = "llvm.fptosi"(%12) : (f128) -> i64
    "llvm.br"(%13)[^bb4] : (i64) -> ()
  ^bb4(%14: i64):  // 3 preds: ^bb1, ^bb1, ^bb3
    "llvm.call"(%14) <{CConv = #llvm.cconv<fastcc>, TailCallKind = #llvm.tailcallkind<none>, callee = @show, fastmathFlags = #llvm.fastmath<none>, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 1, 0>}> : (i64) -> ()
    %15 = "llvm.mlir.constant"() <{value = 0 : i32}> : () -> i32
    "llvm.return"(%15) : (i32) -> ()
  }) : () -> ()
}) : () -> ()
