! A data directive does nothing for an absent argument, whatever an earlier call left on the stack.
! OFFLOAD: cpu simt
module routines
  implicit none
  type cell
    integer :: value
  end type
contains
  subroutine visit(deletes, list, one)
    logical :: deletes
    integer, optional :: list(:)
    class(cell), optional :: one
    !$omp target data map(list, one)
    !$omp target update from(list, one)
    !$omp end target data
    !$omp target exit data map(delete: list, one) if(deletes)
  end subroutine
end module

program main
  use routines
  implicit none
  integer :: list(2)
  type(cell) :: one

  list = 1
  one%value = 1
  !$omp target enter data map(to: list, one)
  call visit(.false., list, one)
  list = 2
  one%value = 2
  call visit(.true.)
  print '(*(i0,1x))', list, one ! OUTPUT: 2 2 2
  !$omp target exit data map(from: list, one)
  print '(*(i0,1x))', list, one ! OUTPUT: 1 1 1
end
