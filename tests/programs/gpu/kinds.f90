! Module variables of every kind start with the host's values, and a kernel copies them whole.
! KERNEL-MODE: auto
! SEEDS: 1
! OUTPUT: T T T T T T
! OUTPUT: T T T
module data
  implicit none
  type :: mixed
    integer(1) :: small
    real(2) :: half
    real(10) :: extended
    real(3) :: brain(3)
    integer(16) :: wide
    complex(2) :: pair
  end type
  type(mixed) :: record = mixed(-3, 0.1_2, 0.1_10, [1.5_3, 2.5_3, -3.5_3], -2_16**100, (1, 2))
  real(2) :: halves(3) = [1.5_2, 2.5_2, 3.5_2]
  real(10) :: third = 1 / 3.0_10
  real :: two = 2
  !$omp declare target(record, halves, third, two)
end module

program kinds
  use data
  implicit none
  type(mixed) :: copy
  real(2) :: total
  real(10) :: same
  real :: root
  !$omp target map(from: copy, total, same, root)
  copy%small = record%small
  copy%half = record%half
  copy%extended = record%extended
  copy%brain = record%brain
  copy%wide = record%wide
  copy%pair = record%pair
  total = halves(1) + halves(2) / halves(3)
  same = third
  root = sqrt(two)
  !$omp end target
  print '(*(l2))', copy%small == -3, copy%half == record%half, copy%extended == record%extended, &
    all(copy%brain == record%brain), copy%wide == record%wide, copy%pair == record%pair
  print '(*(l2))', total == halves(1) + halves(2) / halves(3), same == third, root == sqrt(two)
end
