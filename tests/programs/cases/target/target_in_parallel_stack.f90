! A target region inside a parallel one has the stack that OMP_STACKSIZE asks for.
! OFFLOAD: none cpu
! ENV: OMP_STACKSIZE=64M
! OUTPUT: 4000000 8000000
program p
  integer :: r(2),i
  !$omp parallel do num_threads(2)
  do i=1,2
    !$omp target map(tofrom:r(i:i))
    call work(i,r(i))
    !$omp end target
  end do
  print '(i0,1x,i0)',r
contains
  recursive subroutine work(i,r)
    !$omp declare target
    integer :: i,r,j
    integer,volatile :: w(4000000)
    do j=1,size(w); w(j)=i; end do
    r=sum(w)
  end
end
