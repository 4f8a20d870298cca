! `modulo` has the sign of its divisor, even where it is zero.
! SEEDS: 1
program main
  implicit none
  real :: a(4), up(4), down(4)
  a = [0.0, 4.0, -4.0, 0.5]
  !$omp target map(up, down)
  up = modulo(a, 2.0)
  down = modulo(a, -2.0)
  !$omp end target
  print '(4f5.1)', up ! OUTPUT: 0.0  0.0  0.0  0.5
  print '(4f5.1)', down ! OUTPUT: -0.0 -0.0 -0.0 -1.5
end program
