; Worksharing loops in the spelling of `llvm.directive.region`.
; ENV: OMP_SCHEDULE=guided,3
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
declare i32 @omp_get_thread_num()

; An orphan. The code after its loop still sees the private copies.
define void @orphan(ptr %sum, ptr %weight, ptr %product) {
  %iv = alloca i64
  %lb = alloca i64
  %ub = alloca i64
  store i64 1, ptr %lb
  store i64 10, ptr %ub
  %loop1 = call token @llvm.directive.region.entry() ["DIR.OMP.LOOP"(),
      "QUAL.OMP.SCHEDULE.DYNAMIC"(i32 2), "QUAL.OMP.NOWAIT"(),
      "QUAL.OMP.REDUCTION.ADD"(ptr %sum, i64 poison),
      "QUAL.OMP.REDUCTION.MUL"(ptr %product, i64 poison),
      "QUAL.OMP.FIRSTPRIVATE"(ptr %weight, i64 poison), "QUAL.OMP.PRIVATE"(ptr %iv),
      "QUAL.OMP.NORMALIZED.IV"(ptr %iv), "QUAL.OMP.NORMALIZED.LB"(ptr %lb),
      "QUAL.OMP.NORMALIZED.UB"(ptr %ub)]
  br label %header
header:
  %i = load i64, ptr %iv
  %last = load i64, ptr %ub
  %more = icmp sle i64 %i, %last
  br i1 %more, label %body, label %after
body:
  %w = load i64, ptr %weight
  %term = mul i64 %w, %i
  call void @add(ptr %sum, i64 %term)
  %old = load i64, ptr %product
  %new = mul i64 %old, %i
  store i64 %new, ptr %product
  %next = add i64 %i, 1
  store i64 %next, ptr %iv
  br label %header
after:
  store i64 0, ptr %weight
  call void @llvm.directive.region.exit(token %loop1) ["DIR.OMP.END.LOOP"()]
  ret void
}

define void @orphans() {
  %sum = alloca i64
  %weight = alloca i64
  %product = alloca i64
  store i64 1000, ptr %sum
  store i64 2, ptr %weight
  store i64 1, ptr %product
  %parallel1 = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL"(),
      "QUAL.OMP.SHARED"(ptr %sum)]
  call void @orphan(ptr %sum, ptr %weight, ptr %product)
  call void @llvm.directive.region.exit(token %parallel1) ["DIR.OMP.END.PARALLEL"()]
  call void @show(ptr %sum)     ; OUTPUT: 1110
  call void @show(ptr %weight)  ; OUTPUT: 2
  call void @show(ptr %product) ; OUTPUT: 3628800
  ret void
}

; Each iteration appends a digit.
define void @ordered() {
  %digits = alloca i64
  store i64 0, ptr %digits
  %iv = alloca i64
  %lb = alloca i64
  %ub = alloca i64
  store i64 1, ptr %lb
  store i64 9, ptr %ub
  %loop1 = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL.LOOP"(),
      "QUAL.OMP.SCHEDULE.RUNTIME"(i32 0), "QUAL.OMP.ORDERED"(i32 0),
      "QUAL.OMP.NORMALIZED.IV"(ptr %iv), "QUAL.OMP.NORMALIZED.LB"(ptr %lb),
      "QUAL.OMP.NORMALIZED.UB"(ptr %ub)]
  br label %header
header:
  %i = load i64, ptr %iv
  %last = load i64, ptr %ub
  %more = icmp sle i64 %i, %last
  br i1 %more, label %body, label %after
body:
  %ordered2 = call token @llvm.directive.region.entry() ["DIR.OMP.ORDERED"()]
  %old = load i64, ptr %digits
  %shifted = mul i64 %old, 10
  %new = add i64 %shifted, %i
  store i64 %new, ptr %digits
  call void @llvm.directive.region.exit(token %ordered2) ["DIR.OMP.END.ORDERED"()]
  %next = add i64 %i, 1
  store i64 %next, ptr %iv
  br label %header
after:
  call void @llvm.directive.region.exit(token %loop1) ["DIR.OMP.END.PARALLEL.LOOP"()]
  call void @show(ptr %digits) ; OUTPUT: 123456789
  ret void
}

define void @results(i64 %upper) {
  %final = alloca i64
  %kept = alloca i64
  %position = alloca i64
  %sum = alloca i64
  store i64 -1, ptr %final
  store i64 7, ptr %kept
  store i64 100, ptr %position
  store i64 0, ptr %sum
  %iv = alloca i64
  %lb = alloca i64
  %ub = alloca i64
  store i64 0, ptr %lb
  store i64 %upper, ptr %ub
  %loop1 = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL.LOOP"(),
      "QUAL.OMP.SCHEDULE.GUIDED"(i64 %upper), "QUAL.OMP.PRIVATE"(ptr %final),
      "QUAL.OMP.LASTPRIVATE"(ptr %final), "QUAL.OMP.FIRSTPRIVATE"(ptr %kept),
      "QUAL.OMP.LASTPRIVATE"(ptr %kept), "QUAL.OMP.LINEAR"(ptr %position, i32 3),
      "QUAL.OMP.REDUCTION.SUB"(ptr %sum), "QUAL.OMP.NORMALIZED.IV"(ptr %iv),
      "QUAL.OMP.NORMALIZED.LB"(ptr %lb), "QUAL.OMP.NORMALIZED.UB"(ptr %ub)]
  br label %header
header:
  %i = load i64, ptr %iv
  %last = load i64, ptr %ub
  %more = icmp sle i64 %i, %last
  br i1 %more, label %body, label %after
body:
  store i64 %i, ptr %final
  %k = load i64, ptr %kept
  %at = load i64, ptr %position
  %term = sub i64 %k, %at
  call void @add(ptr %sum, i64 %term)
  %next = add i64 %i, 1
  store i64 %next, ptr %iv
  br label %header
after:
  call void @llvm.directive.region.exit(token %loop1) ["DIR.OMP.END.PARALLEL.LOOP"()]
  call void @show(ptr %final)
  call void @show(ptr %sum)
  ret void
}

; Two threads take chunks of two in turn, unless the condition leaves one thread.
define void @chunks(i64 %condition) {
  %sum = alloca i64
  store i64 0, ptr %sum
  %iv = alloca i64
  %lb = alloca i64
  %ub = alloca i64
  store i64 0, ptr %lb
  store i64 7, ptr %ub
  %loop1 = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL.LOOP"(),
      "QUAL.OMP.SCHEDULE.STATIC"(i32 2), "QUAL.OMP.NUM_THREADS"(i32 2),
      "QUAL.OMP.IF"(i64 %condition), "QUAL.OMP.REDUCTION.ADD"(ptr %sum),
      "QUAL.OMP.NORMALIZED.IV"(ptr %iv), "QUAL.OMP.NORMALIZED.LB"(ptr %lb),
      "QUAL.OMP.NORMALIZED.UB"(ptr %ub)]
  br label %header
header:
  %i = load i64, ptr %iv
  %last = load i64, ptr %ub
  %more = icmp sle i64 %i, %last
  br i1 %more, label %body, label %after
body:
  %thread = call i32 @omp_get_thread_num()
  %wide = zext i32 %thread to i64
  %bit = shl i64 %wide, %i
  call void @add(ptr %sum, i64 %bit)
  %next = add i64 %i, 1
  store i64 %next, ptr %iv
  br label %header
after:
  call void @llvm.directive.region.exit(token %loop1) ["DIR.OMP.END.PARALLEL.LOOP"()]
  call void @show(ptr %sum)
  ret void
}

; The second thread's iteration ends only once the first thread has left the loop.
define void @nowait() {
  %left = alloca i64
  store i64 0, ptr %left
  %iv = alloca i64
  %lb = alloca i64
  %ub = alloca i64
  store i64 0, ptr %lb
  store i64 1, ptr %ub
  %parallel1 = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL"(),
      "QUAL.OMP.NUM_THREADS"(i32 2)]
  %loop2 = call token @llvm.directive.region.entry() ["DIR.OMP.LOOP"(),
      "QUAL.OMP.SCHEDULE.STATIC"(i32 1), "QUAL.OMP.NOWAIT"(), "QUAL.OMP.NORMALIZED.IV"(ptr %iv),
      "QUAL.OMP.NORMALIZED.LB"(ptr %lb), "QUAL.OMP.NORMALIZED.UB"(ptr %ub)]
  br label %header
header:
  %i = load i64, ptr %iv
  %last = load i64, ptr %ub
  %more = icmp sle i64 %i, %last
  br i1 %more, label %body, label %after
body:
  br label %wait
wait:
  %seen = load atomic i64, ptr %left acquire, align 8
  %early = icmp slt i64 %seen, %i
  br i1 %early, label %wait, label %latch
latch:
  %next = add i64 %i, 1
  store i64 %next, ptr %iv
  br label %header
after:
  call void @llvm.directive.region.exit(token %loop2) ["DIR.OMP.END.LOOP"()]
  atomicrmw add ptr %left, i64 1 release
  call void @llvm.directive.region.exit(token %parallel1) ["DIR.OMP.END.PARALLEL"()]
  call void @show(ptr %left)
  ret void
}

define i32 @main() {
  call void @orphans()
  call void @ordered()
  call void @results(i64 9)  ; OUTPUT: 9
                             ; OUTPUT: -1065
  call void @results(i64 -1) ; OUTPUT: -1
                             ; OUTPUT: 0
  call void @chunks(i64 2)   ; OUTPUT: 204
  call void @chunks(i64 0)   ; OUTPUT: 0
  call void @nowait()        ; OUTPUT: 2
  ret i32 0
}
