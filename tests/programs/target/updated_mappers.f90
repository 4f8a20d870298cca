! `target update` uses the default mapper that the program has declared, and so do the directives
! that map an array of assumed shape.
! OFFLOAD: cpu simt
module fields
  implicit none
  type field
    integer :: count
    integer, allocatable :: new(:), old(:)
  end type
  !$omp declare mapper(field :: it) map(it%count, it%new, it%old)
end module

program main
  use fields
  implicit none
  type local
    integer :: moved, kept
  end type
  !$omp declare mapper(local :: it) map(it%moved)
  type(field) :: one, many(2)
  type(field), allocatable :: held
  type(local) :: pair

  one = field(0, [1, 1], [1])
  many = one
  held = one
  pair = local(1, 1)
  !$omp target enter data map(to: one, many, held, pair%moved, pair%kept)
  !$omp target map(alloc: pair%moved, pair%kept)
  one%new(1) = 2
  many(1)%new(2) = 3
  many(2)%new(2) = 4
  held%new(1) = 5
  held%old(1) = 6
  pair%moved = 7
  pair%kept = 8
  !$omp end target
  !$omp target update from(one, many(2:2), held%new, pair)
  print '(*(i0,1x))', one%new(1), many(1)%new(2), many(2)%new(2), held%new(1), held%old, pair
  ! OUTPUT: 2 1 4 5 1 7 1
  !$omp target update from(held)
  print '(i0)', held%old ! OUTPUT: 6

  call send(many)
  many(1)%old(1) = 0
  !$omp target exit data map(from: many)
  print '(i0)', many(1)%old ! OUTPUT: 9

  call visit(many)
  print '(*(i0,1x))', many(2)%new(1), many(2)%old ! OUTPUT: 9 2
contains
  subroutine visit(some)
    type(field) :: some(0:)
    !$omp target enter data map(to: some)
    some(0)%old(1) = 0
    !$omp target
    some(1)%old(1) = some(0)%old(1) - 7
    some(1)%new(1) = some(0)%old(1)
    !$omp end target
    !$omp target exit data map(from: some(0:1))
  end subroutine

  subroutine send(some)
    type(field) :: some(:)
    some(1)%old(1) = 9
    !$omp target update to(some)
  end subroutine
end
