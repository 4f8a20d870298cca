! A scalar that a region uses unasked is firstprivate, however wide it is.
program main
  implicit none
  complex(8) :: z
  integer(16) :: wide
  integer :: seen

  z = (1, 2)
  wide = 2_16**70
  !$omp target enter data map(to: z)
  z = (3, 4)
  !$omp target map(from: seen)
  seen = int(aimag(z)) + int(ishft(wide, -65))
  z = 0
  wide = 0
  !$omp end target
  !$omp target exit data map(release: z)
  print '(*(i0,1x))', seen, int(z%re), ishft(wide, -70) ! OUTPUT: 36 3 1
end program
