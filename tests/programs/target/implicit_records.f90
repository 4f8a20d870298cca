! A record that a combined construct uses without a map arrives whole, with its allocatable parts,
! unless a part of it is there already.
! OFFLOAD: cpu simt
! OUTPUT: dummy 11 12 13 14 7
! OUTPUT: nested 121 122 123 124 8
! OUTPUT: allocated 31 32 33 34 7
! OUTPUT: present 21 22 23 24 7
! OUTPUT: part 2 4 6 8 0
! OUTPUT: allocated part 62 64 66 68 7
program main
  implicit none
  type grid
    integer :: before
    integer, allocatable :: v(:)
    integer :: after
  end type
  type model
    integer :: first
    type(grid) :: inner
  end type
  type(grid) :: g
  type(grid), allocatable :: heap
  type(model) :: m
  integer :: i
  character(*), parameter :: form = '(a, 5(1x, i0))'

  g = grid(10, [1, 2, 3, 4], 0)
  call add(g)
  print form, 'dummy', g%v, g%after

  m = model(100, grid(20, [1, 2, 3, 4], 0))
  !$omp target teams distribute parallel do
  do i = 1, 4
    m%inner%v(i) = m%inner%v(i) + m%inner%before + m%first
    if (i == 1) m%inner%after = 8
  end do
  print form, 'nested', m%inner%v, m%inner%after

  heap = grid(30, [1, 2, 3, 4], 0)
  !$omp target teams distribute parallel do
  do i = 1, 4
    heap%v(i) = heap%v(i) + heap%before
    if (i == 1) heap%after = 7
  end do
  print form, 'allocated', heap%v, heap%after

  g = grid(10, [1, 2, 3, 4], 0)
  !$omp target data map(g)
  call add(g)
  call add(g)
  !$omp end target data
  print form, 'present', g%v, g%after

  g = grid(10, [1, 2, 3, 4], 0)
  !$omp target data map(g%v)
  !$omp target teams distribute parallel do
  do i = 1, 4
    g%v(i) = 2 * g%v(i)
  end do
  !$omp end target data
  print form, 'part', g%v, g%after

  !$omp target enter data map(to: heap%v)
  !$omp target
  heap%v(:) = 2 * heap%v
  !$omp end target
  !$omp target exit data map(from: heap%v)
  print form, 'allocated part', heap%v, heap%after
contains
  subroutine add(given)
    type(grid) :: given
    integer :: j
    !$omp target teams distribute parallel do
    do j = 1, 4
      given%v(j) = given%v(j) + given%before
      if (j == 1) given%after = 7
    end do
  end subroutine
end program
