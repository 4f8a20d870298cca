! Statements of every kind give the same result in workshare as they do on one thread.
! OUTPUT: bad rounds 0
! FILECHECK: print -O2
program main
  implicit none
  integer, parameter :: n = 12
  real :: a(n), b(n), m(n, n), s, out(n, 11), want(n, 11)
  real, allocatable :: grown(:)
  character(4) :: words(n)
  integer :: i, round, bad
  call reset
  include 'Inputs/statements.inc'
  want = out
  bad = 0
  do round = 1, 20
    call reset
    !$omp parallel
    call share
    !$omp barrier
    !$omp end parallel
    if (any(out /= want)) bad = bad + 1
  end do
  print '(a,i0)', 'bad rounds ', bad
contains
  subroutine reset
    b = [(i, i = 1, n)]
    m = reshape([(mod(i, 7), i = 1, n * n)], shape(m))
    words = [(repeat(achar(64 + i), 4), i = 1, n)]
    s = 2; out = 0
    if (allocated(grown)) deallocate (grown)
  end subroutine

  elemental real function scaled(x, factor)
    real, intent(in) :: x, factor
    scaled = x * factor
  end function

  ! Plain statements are still shared out, before and after those that are not.
  ! CHECK: func {{.*}}share
  ! CHECK: omp.wsloop
  ! CHECK: call {{.*}}scaled
  ! CHECK: omp.wsloop
  subroutine share
    !$omp workshare
    include 'Inputs/statements.inc'
    !$omp end workshare nowait
  end subroutine
end program
