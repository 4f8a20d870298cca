! Rows passed to procedures that want contiguous arrays, and intrinsics from flang's runtime.
! KERNELS: spmd generic-spmd generic
module rows
  implicit none
contains
  subroutine add(row, n, amount)
    integer :: n, row(n), amount
    row = row + amount
  end subroutine
end module

program main
  use rows
  implicit none
  integer :: a(3, 4), found(7), i, j
  real :: small(3, 2), norms(3)
  real(8) :: big(2), norm
  character(10) :: text

  a = 0
  !$omp target teams distribute parallel do
  do i = 1, 3
    call add(a(i, :), 4, i)
  end do
  !$omp target teams distribute
  do i = 1, 3
    call add(a(i, 2:4:2), 2, 10)
    !$omp parallel do
    do j = 1, 4
      a(i, j) = a(i, j) + 100
    end do
  end do
  print '(*(i0,1x))', a(1, :), a(3, :) ! OUTPUT: 101 111 101 111 103 113 103 113

  small = reshape([3, 0, -5, 4, 0, 12], [3, 2])
  big = [3d200, -4d200]
  text = '  abcabc'
  !$omp target map(text, found, norms, norm)
  do i = 1, 3
    norms(i) = norm2(small(i, :))
  end do
  norm = norm2(big)
  found = [index(text, 'bc'), index(text, 'bc', back=.true.), index(text, 'cb'), scan(text, 'cb'), &
           scan(text, 'ab', back=.true.), verify(text, ' a'), verify(text, ' ', back=.true.)]
  !$omp end target
  print '(3f5.1,es10.2e3)', norms, norm ! OUTPUT: 5.0  0.0 13.0 5.00E+200
  print '(*(i0,1x))', found ! OUTPUT: 4 7 0 4 7 4 8
end program
