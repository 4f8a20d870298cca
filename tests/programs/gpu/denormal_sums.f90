! Atomic sums and reductions of single precision keep denormals, also where most terms are zero.
! OUTPUT: 1000 1010 7 -2147483648
program denormal_sums
  implicit none
  real :: least, atomic, reduced, held, negative
  integer :: i
  least = transfer(1, least)
  atomic = 0
  reduced = 10 * least
  held = 7 * least
  negative = -0.0
  !$omp target teams distribute parallel do map(tofrom: atomic, held, negative) reduction(+: reduced)
  do i = 1, 1000
    !$omp atomic
    atomic = atomic + least
    reduced = reduced + least
    !$omp atomic
    held = held + (least - least)
    !$omp atomic
    negative = negative + sign(least - least, -1.0)
  end do
  print '(*(i0, 1x))', transfer(atomic, i), transfer(reduced, i), transfer(held, i), transfer(negative, i)
end
