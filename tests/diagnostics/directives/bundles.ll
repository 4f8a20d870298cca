; Faults in the spelling of `llvm.directive.region`.
; error@any: the first bundle, 'DIR.OMP.SECTIONS', is no directive that Davit knows
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.SECTIONS"()]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.SECTIONS"()]
  ret void
}
; -----
; error@any: the region's exit must have just the bundle 'DIR.OMP.END.TASK'
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.TASK"()]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.SINGLE"()]
  ret void
}
; -----
; error@any: each region's entry must be a call whose token goes to exactly one call of the exit
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.TASK"()]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.TASK"()]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.TASK"()]
  ret void
}
; -----
; error@any: the bundle 'QUAL.OMP.TARGET.ELF' is not a clause that Davit knows
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET"(),
      "QUAL.OMP.TARGET.ELF"([3 x i8] c"ELF")]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.TARGET"()]
  ret void
}
; -----
; error@any: 'QUAL.OMP.NOWAIT' is not allowed on the directive 'DIR.OMP.PARALLEL'
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL"(),
      "QUAL.OMP.NOWAIT"()]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.PARALLEL"()]
  ret void
}
; -----
; error@any: the bundle 'QUAL.OMP.FIRSTPRIVATE' has the wrong operands
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL"(),
      "QUAL.OMP.FIRSTPRIVATE"(ptr %x, [4 x i8] c"copy")]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.PARALLEL"()]
  ret void
}
; -----
; error@any: needs the type of its variable; add a 'poison' of it after the address
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL"(),
      "QUAL.OMP.PRIVATE"(ptr %p)]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.PARALLEL"()]
  ret void
}
; -----
; error@any: 'QUAL.OMP.NORMALIZED.IV' must name an integer variable
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.LOOP"(),
      "QUAL.OMP.NORMALIZED.IV"(ptr %p, double poison)]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.LOOP"()]
  ret void
}
; -----
; error@any: must name a record's field that is a pointer
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET"(),
      "QUAL.OMP.MAP.TO.STRUCT"(ptr %x, i8 poison, i32 0, i64 0, i64 1)]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.TARGET"()]
  ret void
}
; -----
; error@any: needs the type of its elements; add a 'poison' of it before the field
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca {ptr}
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET"(),
      "QUAL.OMP.MAP.TO.STRUCT"(ptr %x, i32 0, i64 0, i64 1)]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.TARGET"()]
  ret void
}
; -----
; error@any: the clause 'QUAL.OMP.IF' repeats an earlier bundle
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.TASK"(),
      "QUAL.OMP.IF"(i32 0),
      "QUAL.OMP.IF"(i32 1)]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.TASK"()]
  ret void
}
; -----
; error@any: one variable cannot be in the bundles 'QUAL.OMP.FIRSTPRIVATE' and 'QUAL.OMP.REDUCTION.ADD'
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL"(),
      "QUAL.OMP.REDUCTION.ADD"(ptr %x),
      "QUAL.OMP.FIRSTPRIVATE"(ptr %x)]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.PARALLEL"()]
  ret void
}
; -----
; error@any: a loop needs the bundles 'NORMALIZED.IV', '.LB' and '.UB'
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.LOOP"()]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.LOOP"()]
  ret void
}
; -----
; error@any: the directive's block must lead straight to a loop header
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.LOOP"(),
      "QUAL.OMP.NORMALIZED.IV"(ptr %x),
      "QUAL.OMP.NORMALIZED.LB"(ptr %p, i64 poison),
      "QUAL.OMP.NORMALIZED.UB"(ptr %p, i64 poison)]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.LOOP"()]
  ret void
}
; -----
; error@any: a directive's loop cannot carry values in a 'phi'
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
entry:
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.LOOP"(),
      "QUAL.OMP.NORMALIZED.IV"(ptr %x),
      "QUAL.OMP.NORMALIZED.LB"(ptr %p, i64 poison),
      "QUAL.OMP.NORMALIZED.UB"(ptr %p, i64 poison)]
  br label %header
header:
  %first = phi i1 [true, %entry], [false, %body]
  br i1 %first, label %body, label %after
body:
  br label %header
after:
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.LOOP"()]
  ret void
}
; -----
; error@any: 'NUM_TEAMS' asks for more than one team, but the target region holds no 'TEAMS'
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
define void @f(ptr %p) {
  %x = alloca i64
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET"(),
      "QUAL.OMP.NUM_TEAMS"(i32 2)]
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.TARGET"()]
  ret void
}
