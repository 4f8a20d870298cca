! Inside a construct, an intrinsic takes its default for an absent argument, shared or private.
! OUTPUT: 2 1 1 1 0 -2147483647 4 2 1 1 2
! OUTPUT: 2 1 1 1 0 -2147483647 4 2 1 1 2
! OUTPUT: 3 -4 3 3 -4 5 2 1 3 3 9
! OUTPUT: 3 -4 3 3 -4 5 2 1 3 3 9
module optionals
  implicit none
contains
  subroutine ask(n, x, back, d, row, rate)
    integer, optional :: n, d, row(:), rate
    real, optional :: x
    logical, optional :: back
    integer :: two = 2, m(2, 2)
    character(3) :: text = 'aba'
    !$omp parallel num_threads(1)
    include 'Inputs/intrinsics.inc'
    !$omp end parallel
    !$omp task
    include 'Inputs/intrinsics.inc'
    !$omp end task
    !$omp taskwait
  end subroutine
end module

program main
  use optionals
  implicit none
  integer :: ticks
  call ask()
  call ask(3, -4.0, .true., 2, [9, 9], ticks)
end program
