! Runs `cases` of the module `subject` on the host, in team-level code and in several threads, and
! prints the differences. Its arguments 1 and 2 hide those numbers from flang.
program main
  use subject
  implicit none
  type(trace) :: host, device(5)
  integer :: i, j, one, two
  one = 1; two = 2
  host%count = 0; host%step = 0; device%count = 0; device%step = 0
  call cases(host, one, two)
  !$omp target teams distribute num_teams(1) map(device)
  do i = 1, 1
    call cases(device(5), one, two)
    !$omp parallel do num_threads(4)
    do j = 1, 4
      call cases(device(j), one, two)
    end do
  end do
  do i = 1, 5
    call compare(host, device(i))
  end do
  print '(i0, a)', host%step, ' steps'
end program
