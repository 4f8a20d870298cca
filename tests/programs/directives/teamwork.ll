; Tasks and synchronization in the spelling of `llvm.directive.region`.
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
declare i32 @usleep(i32)
@own = thread_local global i64 0

define void @tasks() {
  %x = alloca i64
  %y = alloca i64
  store i64 1, ptr %x
  store i64 5, ptr %y
  %parallel1 = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL"()]
  %single2 = call token @llvm.directive.region.entry() ["DIR.OMP.SINGLE"(), "QUAL.OMP.NOWAIT"()]
  %task3 = call token @llvm.directive.region.entry() ["DIR.OMP.TASK"(),
      "QUAL.OMP.DEPEND.OUT"(ptr %x), "QUAL.OMP.FIRSTPRIVATE"(ptr %y)]
  call i32 @usleep(i32 20000)
  %first = load i64, ptr %y
  store i64 %first, ptr %x
  call void @llvm.directive.region.exit(token %task3) ["DIR.OMP.END.TASK"()]
  store i64 9, ptr %y
  %task4 = call token @llvm.directive.region.entry() ["DIR.OMP.TASK"(),
      "QUAL.OMP.DEPEND.INOUT"(ptr %x), "QUAL.OMP.PRIVATE"(ptr %y)]
  store i64 0, ptr %y
  call void @add(ptr %x, i64 10)
  call void @llvm.directive.region.exit(token %task4) ["DIR.OMP.END.TASK"()]
  %task5 = call token @llvm.directive.region.entry() ["DIR.OMP.TASK"(),
      "QUAL.OMP.DEPEND.IN"(ptr %x), "QUAL.OMP.IF"(i32 0)]
  call void @show(ptr %x) ; OUTPUT: 15
  call void @llvm.directive.region.exit(token %task5) ["DIR.OMP.END.TASK"()]
  %taskwait6 = call token @llvm.directive.region.entry() ["DIR.OMP.TASKWAIT"()]
  call void @show(ptr %y) ; OUTPUT: 9
  call void @llvm.directive.region.exit(token %taskwait6) ["DIR.OMP.END.TASKWAIT"()]
  call void @llvm.directive.region.exit(token %single2) ["DIR.OMP.END.SINGLE"()]
  call void @llvm.directive.region.exit(token %parallel1) ["DIR.OMP.END.PARALLEL"()]
  ret void
}

define void @team() {
  %count = alloca i64
  %sum = alloca i64
  %news = alloca i64
  store i64 0, ptr %count
  store i64 0, ptr %sum
  store i64 1000, ptr @own
  %parallel1 = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL"(),
      "QUAL.OMP.NUM_THREADS"(i32 3), "QUAL.OMP.PRIVATE"(ptr %news),
      "QUAL.OMP.REDUCTION.ADD"(ptr %sum), "QUAL.OMP.COPYIN"(ptr @own)]
  store i64 0, ptr %news
  %critical2 = call token @llvm.directive.region.entry() ["DIR.OMP.CRITICAL"()]
  call void @add(ptr %count, i64 1)
  call void @llvm.directive.region.exit(token %critical2) ["DIR.OMP.END.CRITICAL"()]
  %barrier3 = call token @llvm.directive.region.entry() ["DIR.OMP.BARRIER"()]
  call void @llvm.directive.region.exit(token %barrier3) ["DIR.OMP.END.BARRIER"()]
  %all = load i64, ptr %count
  call void @add(ptr %sum, i64 %all)
  %single4 = call token @llvm.directive.region.entry() ["DIR.OMP.SINGLE"(),
      "QUAL.OMP.COPYPRIVATE"(ptr %news)]
  store i64 100, ptr %news
  call void @llvm.directive.region.exit(token %single4) ["DIR.OMP.END.SINGLE"()]
  %heard = load i64, ptr %news
  call void @add(ptr %sum, i64 %heard)
  %copied = load i64, ptr @own
  call void @add(ptr %sum, i64 %copied)
  call void @llvm.directive.region.exit(token %parallel1) ["DIR.OMP.END.PARALLEL"()]
  call void @show(ptr %sum) ; OUTPUT: 3309
  ret void
unreached:
  %barrier5 = call token @llvm.directive.region.entry() ["DIR.OMP.BARRIER"()]
  call void @llvm.directive.region.exit(token %barrier5) ["DIR.OMP.END.BARRIER"()]
  ret void
}

define i32 @main() {
  call void @tasks()
  call void @team()
  ret i32 0
}
