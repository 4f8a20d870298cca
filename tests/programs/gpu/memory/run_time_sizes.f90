! Automatic arrays and temporaries, both below and above what a buffer on the stack holds.
module kernels
  implicit none
contains
  subroutine column(n, j, r)
    !$omp declare target
    integer :: n, j, i, r
    real(8) :: w(n)
    do i = 1, n
      w(i) = i + j
    end do
    r = nint(w(mod(j, n) + 1)) - j
  end subroutine

  ! Together, the arrays of a few teams exceed the share of the heap that they have on a full GPU.
  subroutine of_team(n, r)
    !$omp declare target
    integer :: n, i, r
    real(8) :: u(n), v(n)
    !$omp parallel do
    do i = 1, n, 997
      u(i) = 1
      v(n + 1 - i) = 2
    end do
    r = nint(u(1) + v(n))
  end subroutine

  subroutine reverse(a, n, k)
    integer :: n, k, j
    integer :: a(n, k)
    !$omp target teams distribute parallel do map(a)
    do j = 1, k
      a(:, j) = a(n:1:-1, j)
    end do
  end subroutine

  subroutine allocates(n, r)
    !$omp declare target
    integer :: n, r
    integer, allocatable :: w(:)
    allocate (w(n))
    w(n) = n
    r = w(size(w))
  end subroutine
end module

program run_time_sizes
  use kernels
  implicit none
  integer, allocatable :: a(:, :)
  integer :: s(600), j, n

  ! OUTPUT: automatic 60300
  ! OUTPUT: automatic 180900
  do n = 200, 1200, 1000
    !$omp target teams distribute parallel do map(from: s)
    do j = 1, 600
      call column(n, j, s(j))
    end do
    print '(a,i0)', 'automatic ', sum(s)
  end do

  n = 200000
  !$omp target teams distribute map(from: s(1:8))
  do j = 1, 8
    call of_team(n, s(j))
  end do
  print '(a,i0)', 'team ', sum(s(1:8))  ! OUTPUT: team 24

  ! OUTPUT: reversed 16 1 T
  ! OUTPUT: reversed 300 1 T
  do n = 16, 300, 284
    a = spread([(j, j=1, n)], 2, 300)
    call reverse(a, n, 300)
    print '(a,2(1x,i0),l2)', 'reversed', a(1, 1), a(n, 300), all(a(2, :) == n - 1)
  end do

  !$omp target teams distribute parallel do map(from: s)
  do j = 1, 600
    call allocates(10 * j, s(j))
  end do
  print '(a,i0)', 'allocated ', sum(s)  ! OUTPUT: allocated 1803000
end program
