! Strings of each kind of character, wherever their length is kept, are mapped whole and no further.
program main
  implicit none
  character(len=:, kind=4), allocatable :: wide, table(:, :)
  character(len=:, kind=2), pointer :: half
  character(len=3, kind=4) :: fixed, list(3)
  character(2), target :: pairs(5)
  character(:), pointer :: odd(:)
  character(20) :: long

  wide = 4_'abc'
  allocate (half, source=2_'abc')
  allocate (character(len=3, kind=4) :: table(2, 2))
  table(:, :) = 4_'abc'
  fixed = 4_'abc'
  list = 4_'abc'
  !$omp target map(wide, half, table, fixed, list(2:3))
  wide(3:3) = 4_'X'
  half(3:3) = 2_'X'
  table(2, 2)(3:3) = 4_'X'
  fixed(3:3) = 4_'X'
  list(3)(3:3) = 4_'X'
  !$omp end target
  print '(*(a,1x))', wide, half, table, fixed, list ! OUTPUT: abX abX abc abc abc abX abX abc abc abX

  call mark(fixed, list)
  print '(*(a,1x))', fixed, list ! OUTPUT: abY abc abc abY
  call mark_shaped(list(1:3:2))
  print '(*(a,1x))', list ! OUTPUT: abc abc abZ

  pairs = 'ab'
  odd => pairs(1:3:2)
  !$omp target data map(odd)
  pairs(4) = 'no' ! lies past the section, so it is not copied back
  !$omp target
  odd(2)(2:2) = 'X'
  !$omp end target
  !$omp end target data
  print '(*(a,1x))', pairs ! OUTPUT: ab ab aX no ab

  long = 'a'
  !$omp target
  long(2:2) = 'X'
  !$omp end target
  print '(a)', long ! OUTPUT: aX
contains
  subroutine mark(one, three)
    character(len=*, kind=4) :: one, three(3)
    !$omp target map(one, three)
    one(3:3) = 4_'Y'
    three(3)(3:3) = 4_'Y'
    !$omp end target
  end subroutine

  subroutine mark_shaped(some)
    character(len=*, kind=4) :: some(:)
    !$omp target map(some)
    some(2)(3:3) = 4_'Z'
    !$omp end target
  end subroutine
end program
