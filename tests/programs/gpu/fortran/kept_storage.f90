! Where flang's runtime on the host would free a component that is still needed, a GPU's does not.
module lists
  implicit none
  type field
    integer :: k
    real, allocatable :: v(:)
  end type
  type node
    type(node), allocatable :: left, right
    integer :: value
  end type
end module

program main
  use lists
  implicit none
  type(field) :: a, b
  integer :: found(3)

  ! The component stays in its mapped storage, so the host gets the values.
  a = field(0, [0, 0]); b = field(1, [2, 3])
  !$omp target map(a, b)
  a = b
  !$omp end target
  print '(*(i0, :, 1x))', a%k, int(a%v) ! OUTPUT: 1 2 3

  ! The value is a part of the variable.
  !$omp target map(from: found)
  block
    type(node) :: root
    allocate (root%left, root%right)
    allocate (root%left%left, root%left%right)
    root%left%value = 1; root%left%left%value = 2; root%left%right%value = 3
    root = root%left
    found = [root%value, root%left%value, root%right%value]
  end block
  !$omp end target
  print '(*(i0, :, 1x))', found ! OUTPUT: 1 2 3
end program
