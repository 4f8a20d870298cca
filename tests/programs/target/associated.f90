! A kernel can ask whether a pointer has a certain target.
! OUTPUT: T F F F T F T F
program main
  implicit none
  integer, target :: a(6), x
  logical :: answers(8)

  !$omp target map(from: answers) map(to: a, x)
  block
    integer, pointer :: p(:), q
    p => a(1:5:2)
    answers(1) = associated(p, a(1:6:2))
    answers(2) = associated(p, a(1:3))
    answers(3) = associated(p, a(1:3:2))
    answers(4) = associated(p, a(2:6:2))
    p => a(2:2)
    answers(5) = associated(p, a(2:3:4))
    p => a(2:1)
    answers(6) = associated(p, a(2:1))
    q => x
    answers(7) = associated(q, x)
    q => null()
    answers(8) = associated(q, x)
  end block
  !$omp end target
  print '(*(l2))', answers
end program
