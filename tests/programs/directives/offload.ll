; Target constructs in the spelling of `llvm.directive.region`.
; OFFLOAD: cpu simt
; THREADS: 4
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
declare i32 @printf(ptr, ...)
@format = private constant [5 x i8] c"%ld\0A\00"

define void @show(ptr %variable) {
  %value = load i64, ptr %variable
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define void @add(ptr %variable, i64 %more) {
  %old = load i64, ptr %variable
  %new = add i64 %old, %more
  store i64 %new, ptr %variable
  ret void
}
declare i32 @omp_get_num_teams()
%list = type {i64, ptr}

define void @combined(ptr %record) {
  %sum = alloca i64
  %final = alloca i64
  %step = alloca i64
  %teams = alloca i32
  store i64 0, ptr %sum
  store i64 10, ptr %step
  store i32 2, ptr %teams
  %iv = alloca i64
  %lb = alloca i64
  %ub = alloca i64
  store i64 0, ptr %lb
  store i64 3, ptr %ub
  %loop1 = call token @llvm.directive.region.entry() [
      "DIR.OMP.TARGET.TEAMS.DISTRIBUTE.PARALLEL.LOOP"(), "QUAL.OMP.NUM_TEAMS"(ptr %teams),
      "QUAL.OMP.THREAD_LIMIT"(i32 0), "QUAL.OMP.DEVICE"(i32 0),
      "QUAL.OMP.MAP.TOFROM"(ptr %record, %list poison),
      "QUAL.OMP.MAP.TOFROM.STRUCT"(ptr %record, %list poison, i64 poison, i32 1, i64 0, i64 4),
      "QUAL.OMP.FIRSTPRIVATE"(ptr %step), "QUAL.OMP.FIRSTPRIVATE"(ptr %lb),
      "QUAL.OMP.FIRSTPRIVATE"(ptr %ub), "QUAL.OMP.REDUCTION.ADD"(ptr %sum),
      "QUAL.OMP.LASTPRIVATE"(ptr %final), "QUAL.OMP.NORMALIZED.IV"(ptr %iv),
      "QUAL.OMP.NORMALIZED.LB"(ptr %lb), "QUAL.OMP.NORMALIZED.UB"(ptr %ub)]
  br label %header
header:
  %i = load i64, ptr %iv
  %last = load i64, ptr %ub
  %more = icmp sle i64 %i, %last
  br i1 %more, label %body, label %after
body:
  %field = getelementptr %list, ptr %record, i32 0, i32 1
  %data = load ptr, ptr %field
  %at = getelementptr i64, ptr %data, i64 %i
  %old = load i64, ptr %at
  call void @add(ptr %sum, i64 %old)
  %by = load i64, ptr %step
  call void @add(ptr %at, i64 %by)
  store i64 %old, ptr %final
  %next = add i64 %i, 1
  store i64 %next, ptr %iv
  br label %header
after:
  call void @llvm.directive.region.exit(token %loop1) ["DIR.OMP.END.TARGET.TEAMS.DISTRIBUTE.PARALLEL.LOOP"()]
  call void @show(ptr %sum)   ; OUTPUT: 10
  call void @show(ptr %final) ; OUTPUT: 4
  ret void
}

; The target gives the size of the league.
define void @nested() {
  %sum = alloca i64
  store i64 0, ptr %sum
  %iv = alloca i64
  %lb = alloca i64
  %ub = alloca i64
  store i64 1, ptr %lb
  store i64 4, ptr %ub
  %target1 = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET"(),
      "QUAL.OMP.NUM_TEAMS"(i32 2), "QUAL.OMP.THREAD_LIMIT"(i32 32), "QUAL.OMP.MAP.TOFROM"(ptr %sum)]
  %teams2 = call token @llvm.directive.region.entry() ["DIR.OMP.TEAMS"(),
      "QUAL.OMP.NUM_TEAMS"(i32 0), "QUAL.OMP.REDUCTION.ADD"(ptr %sum)]
  %distribute3 = call token @llvm.directive.region.entry() ["DIR.OMP.DISTRIBUTE"(),
      "QUAL.OMP.NORMALIZED.IV"(ptr %iv), "QUAL.OMP.NORMALIZED.LB"(ptr %lb),
      "QUAL.OMP.NORMALIZED.UB"(ptr %ub)]
  br label %header
header:
  %i = load i64, ptr %iv
  %last = load i64, ptr %ub
  %more = icmp sle i64 %i, %last
  br i1 %more, label %body, label %after
body:
  %count = call i32 @omp_get_num_teams()
  %wide = zext i32 %count to i64
  %term = mul i64 %wide, %i
  call void @add(ptr %sum, i64 %term)
  %next = add i64 %i, 1
  store i64 %next, ptr %iv
  br label %header
after:
  call void @llvm.directive.region.exit(token %distribute3) ["DIR.OMP.END.DISTRIBUTE"()]
  call void @llvm.directive.region.exit(token %teams2) ["DIR.OMP.END.TEAMS"()]
  call void @llvm.directive.region.exit(token %target1) ["DIR.OMP.END.TARGET"()]
  call void @show(ptr %sum) ; OUTPUT: 20
  ret void
}

define void @data() {
  %x = alloca i64
  store i64 1, ptr %x
  %data1 = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET.ENTER.DATA"(),
      "QUAL.OMP.MAP.TO"(ptr %x)]
  call void @llvm.directive.region.exit(token %data1) ["DIR.OMP.END.TARGET.ENTER.DATA"()]
  %data2 = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET.DATA"(),
      "QUAL.OMP.MAP.ALLOC"(ptr %x)]
  %target3 = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET"(),
      "QUAL.OMP.NUM_TEAMS"(i32 1), "QUAL.OMP.MAP.TOFROM"(ptr %x), "QUAL.OMP.NOWAIT"(),
      "QUAL.OMP.DEPEND.OUT"(ptr %x)]
  call void @add(ptr %x, i64 1)
  call void @llvm.directive.region.exit(token %target3) ["DIR.OMP.END.TARGET"()]
  %taskwait4 = call token @llvm.directive.region.entry() ["DIR.OMP.TASKWAIT"()]
  call void @llvm.directive.region.exit(token %taskwait4) ["DIR.OMP.END.TASKWAIT"()]
  call void @llvm.directive.region.exit(token %data2) ["DIR.OMP.END.TARGET.DATA"()]
  call void @show(ptr %x) ; OUTPUT: 1
  %update5 = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET.UPDATE"(),
      "QUAL.OMP.MAP.FROM"(ptr %x)]
  call void @llvm.directive.region.exit(token %update5) ["DIR.OMP.END.TARGET.UPDATE"()]
  call void @show(ptr %x) ; OUTPUT: 2
  store i64 7, ptr %x
  %data6 = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET.EXIT.DATA"(),
      "QUAL.OMP.MAP.DELETE"(ptr %x)]
  call void @llvm.directive.region.exit(token %data6) ["DIR.OMP.END.TARGET.EXIT.DATA"()]
  %target7 = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET"(),
      "QUAL.OMP.MAP.TOFROM"(ptr %x)]
  call void @add(ptr %x, i64 1)
  call void @llvm.directive.region.exit(token %target7) ["DIR.OMP.END.TARGET"()]
  call void @show(ptr %x) ; OUTPUT: 8
  ret void
}

; Only every other element comes back.
define void @strided(ptr %data) {
  %record = alloca %list
  %field = getelementptr %list, ptr %record, i32 0, i32 1
  store ptr %data, ptr %field
  %third = getelementptr i64, ptr %data, i64 2
  %second = getelementptr i64, ptr %data, i64 1
  %data1 = call token @llvm.directive.region.entry() ["DIR.OMP.TARGET.DATA"(),
      "QUAL.OMP.MAP.TOFROM.STRUCT"(ptr %record, i64 poison, i32 1, i64 0, i64 2, i64 16)]
  store i64 0, ptr %second
  store i64 0, ptr %third
  call void @llvm.directive.region.exit(token %data1) ["DIR.OMP.END.TARGET.DATA"()]
  call void @show(ptr %second) ; OUTPUT: 0
  call void @show(ptr %third)  ; OUTPUT: 13
  ret void
}

define i32 @main() {
  %data = alloca [4 x i64]
  %record = alloca %list
  store [4 x i64] [i64 1, i64 2, i64 3, i64 4], ptr %data
  %value = insertvalue %list {i64 4, ptr null}, ptr %data, 1
  store %list %value, ptr %record
  call void @combined(ptr %record)
  call void @nested()
  call void @data()
  call void @strided(ptr %data)
  ret i32 0
}
