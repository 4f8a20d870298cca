! Triad, dot product and a stencil as in bench/gpu, with sizes that only the run knows: given as
! arguments (_n), and in arrays of assumed shape (_s).
module sized
  implicit none
contains
  subroutine triad_n(a, b, c, n)
    integer :: n, i
    real(8) :: a(n), b(n), c(n)
    !$omp target teams distribute parallel do
    do i = 1, n
      a(i) = b(i) + 3 * c(i)
    end do
  end subroutine

  subroutine triad_s(a, b, c)
    integer :: i
    real(8) :: a(:), b(:), c(:)
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      a(i) = b(i) + 3 * c(i)
    end do
  end subroutine

  real(8) function dot_n(a, b, n) result(total)
    integer :: i, n
    real(8) :: a(n), b(n)
    total = 0
    !$omp target teams distribute parallel do reduction(+: total)
    do i = 1, n
      total = total + a(i) * b(i)
    end do
  end function

  real(8) function dot_s(a, b) result(total)
    integer :: i
    real(8) :: a(:), b(:)
    total = 0
    !$omp target teams distribute parallel do reduction(+: total)
    do i = 1, size(a)
      total = total + a(i) * b(i)
    end do
  end function

  subroutine stencil_n(a, b, n, m)
    integer :: i, j, n, m
    real(8) :: a(n, m), b(n, m)
    !$omp target teams distribute parallel do collapse(2)
    do j = 2, m - 1
      do i = 2, n - 1
        a(i, j) = b(i - 1, j) + b(i + 1, j) + b(i, j - 1) + b(i, j + 1) - 3 * b(i, j)
      end do
    end do
  end subroutine

  subroutine stencil_s(a, b)
    integer :: i, j
    real(8) :: a(:, :), b(:, :)
    !$omp target teams distribute parallel do collapse(2)
    do j = 2, size(a, 2) - 1
      do i = 2, size(a, 1) - 1
        a(i, j) = b(i - 1, j) + b(i + 1, j) + b(i, j - 1) + b(i, j + 1) - 3 * b(i, j)
      end do
    end do
  end subroutine
end module
