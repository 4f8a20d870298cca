// What the optimizer and the debugger need survives the import.
// FILECHECK: print -g

#root = #llvm.tbaa_root<id = "root">
#real = #llvm.tbaa_type_desc<id = "real", members = {<#root, 0>}>
#record = #llvm.tbaa_type_desc<id = "record", members = {<#real, 0>, <#real, 4>}>
#tag = #llvm.tbaa_tag<base_type = #record, access_type = #real, offset = 4>
#whole = #llvm.tbaa_tag<base_type = #record, access_type = #record, offset = 0>
#unroll = #llvm.loop_unroll<disable = false, count = 4 : i64>
#hints = #llvm.loop_annotation<vectorize = <disable = true>, unroll = #unroll>
!pair = !llvm.struct<(i8, array<2 x i16>)>

"builtin.module"() ({
  // CHECK: global @folded : {i8, [2 x i16]} = [3, [undef, 6]] {{.*}}comdat(largest, "key") align(8)
  "llvm.mlir.global"() <{alignment = 8 : i64, comdat = @all::@key, global_type = !pair, linkage = #llvm.linkage<linkonce_odr>, sym_name = "folded"}> ({
    %0 = "llvm.mlir.undef"() : () -> !pair
    %1 = "llvm.mlir.constant"() <{value = 3 : i16}> : () -> i16
    %2 = "llvm.insertvalue"(%0, %1) <{position = array<i64: 1, 1>}> : (!pair, i16) -> !pair
    %3 = "llvm.trunc"(%1) : (i16) -> i8
    %4 = "llvm.insertvalue"(%2, %3) <{position = array<i64: 0>}> : (!pair, i8) -> !pair
    %5 = "llvm.add"(%1, %1) : (i16, i16) -> i16
    %6 = "llvm.insertvalue"(%4, %5) <{position = array<i64: 1, 1>}> : (!pair, i16) -> !pair
    "llvm.return"(%6) : (!pair) -> ()
  }) : () -> ()
  "llvm.comdat"() <{sym_name = "all"}> ({
    "llvm.comdat_selector"() <{comdat = 2 : i64, sym_name = "key"}> : () -> ()
  }) : () -> ()
  // CHECK: global @hex : [2 x f32] = [1.0, -2.0]
  "llvm.mlir.global"() <{global_type = !llvm.array<2 x f32>, linkage = #llvm.linkage<external>, sym_name = "hex", value = dense<"0x0000803F000000C0"> : tensor<2xf32>}> ({}) : () -> ()

  // CHECK: func @f({{%.*}}: ptr [align(16), noalias, captures(0)], {{%.*}}: i8 [signext])
  // CHECK-SAME: attributes [noinline, {{"?}}target-cpu{{"?}}("haswell")]
  "llvm.func"() <{arg_attrs = [{fir.name = "a", llvm.align = 16 : i64, llvm.noalias, llvm.nocapture}, {llvm.signext}], function_type = !llvm.func<void (ptr, i8)>, no_inline, sym_name = "f", target_cpu = "haswell"}> ({
  ^bb0(%a: !llvm.ptr, %n: i8):
    "llvm.br"()[^loop] : () -> () loc(unknown)
  ^loop:
    // CHECK: load f32, {{.*}} align(16) volatile alias([[REAL:@tbaa.[0-9]+]]) loc("naïve.f90":3:5)
    %x = "llvm.load"(%a) <{alignment = 16 : i64, tbaa = [#tag], volatile_}> : (!llvm.ptr) -> f32 loc(#named)
    // CHECK: fmul {{.*}} fastmath(nnan, contract) loc("inner.f90":7:9)
    %y = "llvm.fmul"(%x, %x) <{fastmathFlags = #llvm.fastmath<nnan, contract>}> : (f32, f32) -> f32 loc(callsite("inner.f90":7:9 to :20 at #place))
    // CHECK: add {{.*}} wrap(nsw, nuw) loc("naïve.f90":3:5)
    %m = "llvm.add"(%n, %n) <{overflowFlags = 3 : i32}> : (i8, i8) -> i8 loc(fused<"note">[unknown, #place])
    // CHECK: store {{%[0-9]+}}, {{%[0-9]+}} loc("{{.*}}facts.mlir":[[@LINE+1]]:5)
    "llvm.store"(%y, %a) <{tbaa = [#whole]}> : (f32, !llvm.ptr) -> ()
    // CHECK: omp.critical "lock" hint(2)
    "omp.critical"() <{name = @lock}> ({
      "omp.terminator"() : () -> ()
    }) : () -> ()
    // CHECK: loop [{{"?}}vectorize.enable{{"?}}(0), {{"?}}unroll.enable{{"?}}, {{"?}}unroll.count{{"?}}(4)]
    "llvm.br"()[^loop] <{loop_annotation = #hints}> : () -> ()
  }) : () -> ()
  // CHECK: alias_type [[ROOT:@tbaa.[0-9]+]] "root"
  // CHECK: alias_type [[REAL]] "real" within [[ROOT]]
  "omp.critical.declare"() <{hint = 2 : i64, sym_name = "lock"}> : () -> ()

  // CHECK: func @sweep
  "llvm.func"() <{function_type = !llvm.func<void (i32, i32)>, sym_name = "sweep"}> ({
  ^bb0(%one: i32, %n: i32):
    // CHECK: omp.wsloop ordered(1)
    "omp.wsloop"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0>, ordered = 1 : i64}> ({
      "omp.loop_nest"(%one, %n, %one) ({
      ^bb0(%i: i32):
        // CHECK-COUNT-2: omp.doacross sink({{%[0-9]+}})
        "omp.ordered"(%one, %n) <{doacross_depend_type = #omp<clause_depend(dependsink)>, doacross_num_loops = 1 : i64}> : (i32, i32) -> ()
        // CHECK: omp.doacross source
        "omp.ordered"(%i) <{doacross_depend_type = #omp<clause_depend(dependsource)>, doacross_num_loops = 1 : i64}> : (i32) -> ()
        "omp.yield"() : () -> ()
      }) : (i32, i32, i32) -> ()
    }) : () -> ()
    "llvm.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

#place = loc("na\C3\AFve.f90":3:5)
#named = loc("x"(#place))
