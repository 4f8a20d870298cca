! A GPU has no runtime to finalize a private record with, but still runs the loop.
! KERNEL-MODE: auto
! SEEDS: 1
! OUTPUT: 36
module records
  implicit none
  type counter
    integer :: k
  contains
    final :: clear
  end type
contains
  subroutine clear(own)
    type(counter) :: own
    own%k = 0
  end subroutine
end module

program main
  use records
  implicit none
  type(counter) :: own
  integer :: r(8), i
  !$omp target teams distribute parallel do private(own) map(from: r)
  do i = 1, 8
    own%k = i
    r(i) = own%k
  end do
  print '(i0)', sum(r)
end program
