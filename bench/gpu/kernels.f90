! The OpenMP side of the GPU benchmark. kernels.cu has the same kernels and prints the same lines:
! a name, the best time of a launch and its wait in microseconds, and a checksum.
module kernels
  implicit none
  integer, parameter :: side = 8192, n = side * side, width = 1024, rows = n / width
contains
  subroutine triad(a, b, c)
    real(8) :: a(n), b(n), c(n)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, n
      a(i) = b(i) + 3 * c(i)
    end do
  end subroutine

  real(8) function dot(a, b) result(total)
    real(8) :: a(n), b(n)
    integer :: i
    total = 0
    !$omp target teams distribute parallel do reduction(+: total)
    do i = 1, n
      total = total + a(i) * b(i)
    end do
  end function

  subroutine stencil(a, b)
    real(8) :: a(side, side), b(side, side)
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2)
    do j = 2, side - 1
      do i = 2, side - 1
        a(i, j) = b(i - 1, j) + b(i + 1, j) + b(i, j - 1) + b(i, j + 1) - 3 * b(i, j)
      end do
    end do
  end subroutine

  ! Generic-SPMD: a reduction, a team-level store, and a second loop over each row.
  subroutine normalize(a, b, norms)
    real(8) :: a(width, rows), b(width, rows), norms(rows), total, factor
    integer :: i, j
    !$omp target teams distribute private(total, factor)
    do j = 1, rows
      total = 0
      !$omp parallel do reduction(+: total)
      do i = 1, width
        total = total + b(i, j)
      end do
      norms(j) = total
      factor = 1 / total
      !$omp parallel do
      do i = 1, width
        a(i, j) = b(i, j) * factor
      end do
    end do
  end subroutine
end module

program main
  use omp_lib
  use kernels
  implicit none
  character(9), parameter :: names(4) = [character(9) :: 'triad', 'dot', 'stencil', 'normalize']
  real(8), allocatable :: a(:), b(:), c(:)
  real(8) :: start, best, unused
  integer :: i, kernel

  allocate (a(n), b(n), c(n))
  a = 0
  do i = 1, n
    b(i) = mod(i - 1, 7) + 1
    c(i) = mod(i - 1, 5)
  end do
  !$omp target data map(to: a, b, c)
  do kernel = 1, 4
    best = huge(best)
    do i = 1, 50
      start = omp_get_wtime()
      if (kernel == 1) call triad(a, b, c)
      if (kernel == 2) unused = dot(a, b)
      if (kernel == 3) call stencil(a, b)
      if (kernel == 4) call normalize(a, b, c)
      best = min(best, omp_get_wtime() - start)
    end do
    print '(a,f10.1,f16.0)', names(kernel), best * 1d6, dot(a, b)
  end do
  !$omp end target data
end program
