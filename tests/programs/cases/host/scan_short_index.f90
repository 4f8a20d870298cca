! The index is narrower than the loop counts, so it is converted before it is stored.
program p
  integer(2) :: i
  integer :: x, a(8), b(8)
  x=0; b=-1; a=[3,1,4,1,5,9,2,6]
  !$omp parallel do reduction(inscan,+:x)
  do i=1,8
    b(i)=x
    !$omp scan exclusive(x)
    x=x+a(i)
  end do
  print '(9i4)', b, x
end
