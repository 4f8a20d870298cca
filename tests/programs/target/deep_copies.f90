! A region that uses records unasked maps their allocatable components, also in an array of records
! and for a procedure that it calls.
module cells
  implicit none
  type leaf
    integer, allocatable :: values(:)
    character(:), allocatable :: name
  end type
  type tree
    integer :: count = 0
    integer, pointer :: other => null()
    integer, allocatable :: grid(:, :), unused(:), one
    type(leaf) :: pair(2)
    type(tree), allocatable :: child
  end type
contains
  subroutine mark(it)
    !$omp declare target
    type(tree) :: it
    it%pair(2)%values(2) = it%grid(2, 2) + it%one
    it%pair(1)%name(3:3) = 'X'
    it%child%grid(1, 1) = 9
    it%count = 1
  end subroutine

  subroutine number(some)
    type(leaf) :: some(:)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(some)
      some(i)%values(2) = some(i)%values(1) + i
    end do
  end subroutine
end module

program main
  use cells
  implicit none
  type(leaf) :: leaves(3)
  type(tree) :: root
  integer :: i

  do i = 1, 3
    leaves(i)%values = [10 * i, 0]
  end do
  !$omp target
  leaves(2)%values(2) = leaves(3)%values(1)
  !$omp end target
  call number(leaves(1:3:2))
  print '(*(i0,1x))', (leaves(i)%values(2), i = 1, 3) ! OUTPUT: 11 30 32

  allocate (root%child)
  root%grid = reshape([1, 2, 3, 4], [2, 2])
  root%child%grid = root%grid
  root%one = 1
  root%pair(1)%name = 'abc'
  root%pair(2)%values = [0, 0]
  !$omp target
  call mark(root)
  root%grid(1, 1) = 7
  !$omp end target
  print '(4(i0,1x),a)', root%count, root%grid(1, 1), root%pair(2)%values(2), root%child%grid(1, 1), &
    root%pair(1)%name
  ! OUTPUT: 1 7 5 9 abX
end
