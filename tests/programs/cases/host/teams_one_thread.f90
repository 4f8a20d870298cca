! A team keeps its threads though it makes a call through a pointer.
module m
contains
  subroutine inner(n)
    use omp_lib
    integer :: n
    !$omp parallel num_threads(2)
    !$omp master
    n = omp_get_num_threads()
    !$omp end master
    !$omp end parallel
  end subroutine
end module
program p
  use m
  implicit none
  integer :: i, n(1)
  procedure(inner), pointer :: f
  f => inner
  !$omp teams num_teams(1) thread_limit(2)
  !$omp distribute
  do i = 1, 1
    call f(n(i))
  end do
  !$omp end teams
  print '(i0)', n
end program
