! One kernel for each mode. `davit explain` says which, and why.
module rows
  implicit none
contains
  subroutine double(row)
    !$omp declare target
    integer :: row(100), j
    !$omp parallel do
    do j = 1, 100
      row(j) = 2 * row(j)
    end do
  end subroutine
end module

program main
  use rows
  implicit none
  integer :: grid(100, 8), i

  !$omp target teams distribute parallel do
  do i = 1, 8
    grid(:, i) = i
  end do

  !$omp target teams distribute
  do i = 1, 8
    grid(1, i) = 0
    call double(grid(:, i))
  end do

  !$omp target
  do i = 2, 8
    grid(1, i) = grid(1, i - 1) + 1
  end do
  !$omp parallel do
  do i = 1, 8
    grid(2, i) = grid(1, i)
  end do
  !$omp end target

  print '(i0)', sum(grid)
end program
