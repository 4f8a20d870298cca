! private and firstprivate on target itself, and on the constructs combined with it.
program main
  implicit none
  type pair
    integer :: left, right
  end type
  type(pair) :: both
  integer, allocatable :: sized(:)
  integer :: scalar, fixed(4), seen, results(6), i

  scalar = 1
  fixed = 2
  both = pair(3, 4)
  sized = [5, 6, 7]
  !$omp target firstprivate(scalar, fixed, both, sized) map(from: seen)
  seen = scalar + sum(fixed) + both%right + sum(sized)
  scalar = 0
  fixed = 0
  both%right = 0
  sized(:) = 0
  !$omp end target
  print '(*(i0,1x))', seen, scalar, fixed(4), both%right, sized ! OUTPUT: 31 1 2 4 5 6 7

  !$omp target private(scalar, fixed, sized) map(from: seen)
  scalar = 10
  fixed = 20
  sized(:) = 30
  seen = scalar + fixed(1) + sum(sized)
  !$omp end target
  print '(*(i0,1x))', seen, scalar, fixed(4), sized ! OUTPUT: 120 1 2 5 6 7

  !$omp target teams distribute parallel do firstprivate(fixed, sized) private(scalar) map(results)
  do i = 1, 6
    scalar = i * fixed(2)
    results(i) = scalar + sized(3)
  end do
  print '(*(i0,1x))', results, scalar ! OUTPUT: 9 11 13 15 17 19 1
end program
