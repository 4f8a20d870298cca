! The program ends without waiting for its deferred regions.
! OUTPUT: started
program main
  implicit none
  integer, save :: a(1000), i
  do i = 1, 20
    !$omp target nowait map(tofrom: a) depend(inout: a)
    a(1) = a(1) + 1
    !$omp end target
  end do
  print '(a)', 'started'
end program
