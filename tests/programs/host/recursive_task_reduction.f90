! Tasks join an array's reduction from a called subroutine, whose frame is gone when they start.
! SOURCES:
module tree
  implicit none
contains
  recursive subroutine count_nodes(by_parity, depth)
    integer :: by_parity(2)
    integer, value :: depth
    if (depth == 0) return
    !$omp task in_reduction(+:by_parity)
    by_parity(mod(depth, 2) + 1) = by_parity(mod(depth, 2) + 1) + 1
    call count_nodes(by_parity, depth - 1)
    call count_nodes(by_parity, depth - 1)
    !$omp end task
  end subroutine
end module

program main
  use tree
  implicit none
  integer :: i, first(2), second(2)
  first = 0; second = 0
  !$omp parallel
  !$omp single
  !$omp taskgroup task_reduction(+:first, second)
  call count_nodes(first, 5)
  call count_nodes(second, 2)
  !$omp end taskgroup
  !$omp taskloop reduction(+:second)
  do i = 1, 10
    call count_nodes(second, 2)
  end do
  !$omp end single
  !$omp end parallel
  print '(*(i0,1x))', first, second ! OUTPUT: 10 21 11 22
end program
