! Small numerical kernels whose data fits in the cache, so that the code decides their speed and not
! the memory. Their sizes arrive at run time, as they do in a library.
module kernels
  use iso_fortran_env, only: real64
  implicit none

contains

  subroutine triad(n, a, b, c, scale)
    integer, intent(in) :: n
    real(real64), intent(out) :: a(n)
    real(real64), intent(in) :: b(n), c(n), scale
    integer :: i
    !$omp parallel do
    do i = 1, n
      a(i) = b(i) + scale * c(i)
    end do
  end subroutine

  real(real64) function dot(n, x, y) result(total)
    integer, intent(in) :: n
    real(real64), intent(in) :: x(n), y(n)
    integer :: i
    total = 0
    !$omp parallel do reduction(+: total)
    do i = 1, n
      total = total + x(i) * y(i)
    end do
  end function

  real(real64) function dot_simd(n, x, y) result(total)
    integer, intent(in) :: n
    real(real64), intent(in) :: x(n), y(n)
    integer :: i
    total = 0
    !$omp parallel do simd reduction(+: total)
    do i = 1, n
      total = total + x(i) * y(i)
    end do
  end function

  subroutine five_point_collapsed(n, old, new)
    integer, intent(in) :: n
    real(real64), intent(in) :: old(n, n)
    real(real64), intent(inout) :: new(n, n)
    integer :: i, j
    !$omp parallel do collapse(2)
    do j = 2, n - 1
      do i = 2, n - 1
        new(i, j) = 0.2_real64 * (old(i, j) + old(i - 1, j) + old(i + 1, j) &
                                  + old(i, j - 1) + old(i, j + 1))
      end do
    end do
  end subroutine

  subroutine five_point_rows(n, old, new)
    integer, intent(in) :: n
    real(real64), intent(in) :: old(n, n)
    real(real64), intent(inout) :: new(n, n)
    integer :: i, j
    !$omp parallel do
    do j = 2, n - 1
      do i = 2, n - 1
        new(i, j) = 0.2_real64 * (old(i, j) + old(i - 1, j) + old(i + 1, j) &
                                  + old(i, j - 1) + old(i, j + 1))
      end do
    end do
  end subroutine

  subroutine seven_point(old, new)
    real(real64), intent(in) :: old(:, :, :)
    real(real64), intent(inout) :: new(:, :, :)
    integer :: i, j, k
    !$omp parallel do collapse(3)
    do k = 2, size(old, 3) - 1
      do j = 2, size(old, 2) - 1
        do i = 2, size(old, 1) - 1
          new(i, j, k) = 0.125_real64 * (2 * old(i, j, k) + old(i - 1, j, k) + old(i + 1, j, k) &
                         + old(i, j - 1, k) + old(i, j + 1, k) + old(i, j, k - 1) + old(i, j, k + 1))
        end do
      end do
    end do
  end subroutine

  ! The matrix is in compressed rows.
  subroutine multiply_sparse(n, starts, columns, values, x, y)
    integer, intent(in) :: n, starts(n + 1), columns(*)
    real(real64), intent(in) :: values(*), x(n)
    real(real64), intent(out) :: y(n)
    real(real64) :: total
    integer :: row, k
    !$omp parallel do private(total)
    do row = 1, n
      total = 0
      do k = starts(row), starts(row + 1) - 1
        total = total + values(k) * x(columns(k))
      end do
      y(row) = total
    end do
  end subroutine

  ! The rows of the upper triangle get shorter, so equal shares of them are unequal work.
  subroutine multiply_triangle(n, transposed, x, y)
    integer, intent(in) :: n
    real(real64), intent(in) :: transposed(n, n), x(n)
    real(real64), intent(out) :: y(n)
    integer :: row
    !$omp parallel do schedule(dynamic, 4)
    do row = 1, n
      y(row) = sum(transposed(row:, row) * x(row:))
    end do
  end subroutine

  recursive integer function fibonacci(n) result(total)
    integer, value :: n
    integer :: left, right
    total = n
    if (n < 2) return
    !$omp task shared(left)
    left = fibonacci(n - 1)
    !$omp end task
    !$omp task shared(right)
    right = fibonacci(n - 2)
    !$omp end task
    !$omp taskwait
    total = left + right
  end function
end module

module cases
  use harness
  use kernels
  implicit none
  ! Volatile, so that no compiler specializes a kernel for its size.
  integer, volatile :: length = 20000, side = 160, edge = 32, rows = 4000, depth = 16
  real(real64), allocatable :: a(:), b(:), c(:), plane(:, :, :), cube(:, :, :, :), values(:)
  integer, allocatable :: starts(:), columns(:)

contains

  subroutine set_up()
    integer :: i, k
    a = [(0, i = 1, length)]
    b = [(mod(i, 7), i = 1, length)]
    c = [(mod(i, 5), i = 1, length)]
    plane = reshape([(mod(i, 11), i = 1, 2 * side**2)], [side, side, 2])
    cube = reshape([(mod(i, 11), i = 1, 2 * edge**3)], [edge, edge, edge, 2])
    allocate (starts(rows + 1))
    starts(1) = 1
    do i = 1, rows
      starts(i + 1) = starts(i) + 3 + mod(i, 9)
    end do
    columns = [(1 + mod(k * 7919, rows), k = 1, starts(rows + 1) - 1)]
    values = [(mod(k, 3) + 1, k = 1, size(columns))]
  end subroutine

  real(real64) function time_triad(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    do r = 1, repetitions
      call triad(length, a, b, c, real(r, real64))
    end do
    time_triad = sum(a)
  end function

  real(real64) function time_dot(repetitions) result(total)
    integer, intent(in) :: repetitions
    integer :: r
    total = 0
    do r = 1, repetitions
      total = total + dot(length, b, c)
    end do
  end function

  real(real64) function time_dot_simd(repetitions) result(total)
    integer, intent(in) :: repetitions
    integer :: r
    total = 0
    do r = 1, repetitions
      total = total + dot_simd(length, b, c)
    end do
  end function

  real(real64) function time_collapsed(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    do r = 1, repetitions
      call five_point_collapsed(side, plane(:, :, 1 + mod(r, 2)), plane(:, :, 2 - mod(r, 2)))
    end do
    time_collapsed = sum(plane**2)
  end function

  real(real64) function time_rows(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    do r = 1, repetitions
      call five_point_rows(side, plane(:, :, 1 + mod(r, 2)), plane(:, :, 2 - mod(r, 2)))
    end do
    time_rows = sum(plane**2)
  end function

  real(real64) function time_seven_point(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    do r = 1, repetitions
      call seven_point(cube(:, :, :, 1 + mod(r, 2)), cube(:, :, :, 2 - mod(r, 2)))
    end do
    time_seven_point = sum(cube**2)
  end function

  real(real64) function time_sparse(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    do r = 1, repetitions
      call multiply_sparse(rows, starts, columns, values, b, a)
    end do
    time_sparse = sum(a)
  end function

  real(real64) function time_triangle(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    do r = 1, repetitions
      call multiply_triangle(side, plane(:, :, 1), b, a)
    end do
    time_triangle = sum(a)
  end function

  real(real64) function time_task_tree(repetitions) result(total)
    integer, intent(in) :: repetitions
    integer :: r
    total = 0
    !$omp parallel
    !$omp single
    do r = 1, repetitions
      total = total + fibonacci(depth)
    end do
    !$omp end single
    !$omp end parallel
  end function
end module

program main
  use cases
  implicit none
  call set_up()
  call offer('triad', time_triad)
  call offer('dot product', time_dot)
  call offer('dot product, simd', time_dot_simd)
  call offer('five-point stencil, collapse(2)', time_collapsed)
  call offer('five-point stencil, by rows', time_rows)
  call offer('seven-point stencil, collapse(3)', time_seven_point)
  call offer('sparse matrix-vector', time_sparse)
  call offer('triangular matrix-vector, dynamic', time_triangle)
  call offer('task tree', time_task_tree)
end program
