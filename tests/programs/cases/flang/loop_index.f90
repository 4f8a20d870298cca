! The index of a loop construct is lastprivate.
program p
  implicit none
  integer :: i, a(10)
  i = -1
  !$omp loop bind(thread)
  do i = 1, 10
    a(i) = i
  end do
  print '(i0,1x,i0)', i, sum(a)
end program
