! `use_device_addr` finds an array of which only a section is mapped, with gaps or without.
program main
  implicit none
  integer, target :: list(10)
  integer, allocatable, target :: grid(:, :)

  list = 0
  allocate (grid(4, 4), source=0)
  !$omp target data map(list(5:7), grid(2:3, 2:3))
  !$omp target data use_device_addr(list, grid)
  call mark(list(5:7), grid(2:3, 2:3))
  !$omp end target data
  !$omp end target data
  print '(*(i0,1x))', list(7), grid(3, 3) ! OUTPUT: 1 2
contains
  subroutine mark(row, tile)
    integer :: row(:), tile(:, :)
    !$omp target has_device_addr(row, tile)
    row(3) = 1
    tile(2, 2) = 2
    !$omp end target
  end subroutine
end
