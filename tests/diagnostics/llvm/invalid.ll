; LLVM IR that is invalid whatever its marks say.

define i32 @wrong_type() {
  ret i64 1 ; error: value doesn't match function result type
}
; -----
define void @undefined() {
  call void @absent() ; error: use of undefined value '@absent'
  ret void
}
; -----
define void @valid() {
  ret void
}

define i32 @too_early() {
  %x = add i32 %y, 1
  %y = add i32 1, 1 ; error: the LLVM IR is invalid: Instruction does not dominate all uses
  ret i32 %x
}
; -----
define void @loop() { ; error: Entry block to function must not have predecessors
entry:
  br label %entry
}
; -----
@shared = common global i32 1 ; error@any: 'common' global must have a zero initializer
; -----
; LLVM's own reader aborts on an invalid module that has this flag.
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}

define i32 @own_operand() {
  %x = add i32 %x, 1 ; error: Only PHI nodes may reference their own value
  ret i32 %x
}
; -----
; A message about a mark has the line of that mark.
@text = private constant [? x i8] c"omp.nonsense"
declare void @__davit_v1_mark(ptr, ...)

define void @marked() {
  call void (ptr, ...) @__davit_v1_mark(ptr @text) ; error: omp.nonsense
  ret void
}
