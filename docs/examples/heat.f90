! The steady temperature of a square plate, by Jacobi iteration on the 2-D heat equation.
! The top edge is held at 100 degrees, the other edges at 0, and a round heater sits inside.
program heat
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  integer, parameter :: n = 64, max_steps = 20000
  real(dp), parameter :: tolerance = 5.0d-3
  real(dp), allocatable :: old(:, :), new(:, :), source(:, :)
  real(dp) :: power, distance, value, change, total
  integer :: i, j, step

  allocate (old(0:n + 1, 0:n + 1), new(0:n + 1, 0:n + 1), source(n, n))
  old = 0
  old(:, n + 1) = 100
  new = old

  ! Each thread converts its own copy of the heater's power to one grid cell's share.
  power = 4000
  !$omp parallel firstprivate(power) private(distance)
  power = power / (n + 1)**2
  !$omp do collapse(2)
  do j = 1, n
    do i = 1, n
      distance = hypot(i - 0.3_dp * n, j - 0.3_dp * n)
      source(i, j) = merge(power, 0.0_dp, distance < 0.1_dp * n)
    end do
  end do
  !$omp end parallel

  do step = 1, max_steps
    change = 0
    !$omp parallel private(value)
    !$omp do reduction(max: change)
    do j = 1, n
      do i = 1, n
        value = (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1) + source(i, j)) / 4
        change = max(change, abs(value - old(i, j)))
        new(i, j) = value
      end do
    end do
    !$omp do
    do j = 1, n
      old(1:n, j) = new(1:n, j)
    end do
    !$omp end parallel
    if (mod(step, 500) == 0) print '(a, i5, a, f9.6)', 'step ', step, ': largest change ', change
    if (change < tolerance) exit
  end do

  total = 0
  !$omp parallel do reduction(+: total)
  do j = 1, n
    do i = 1, n
      total = total + old(i, j)
    end do
  end do

  print '(a, i0, a)', 'settled after ', step, ' steps'
  print '(a, f8.4)', 'mean temperature: ', total / n**2
  print '(a, f8.4)', 'at the heater:    ', old(nint(0.3_dp * n), nint(0.3_dp * n))
  print '(a, f8.4)', 'at the centre:    ', old(n / 2, n / 2)
end program
