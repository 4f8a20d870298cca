! An array of assumed rank is mapped whole. For one of assumed size, a region takes the part that is
! mapped.
program main
  implicit none
  integer :: grid(3, 4), number, total

  grid = 1
  number = 100
  call send(grid(1:3:2, :))
  call send(number)
  total = add(grid(1:3:2, :))
  print '(i0)', total ! OUTPUT: 108
  call drop(grid(1:3:2, :))
  call drop(number)

  call fill(grid, grid, 3)
  print '(*(i0,1x))', grid ! OUTPUT: 4 5 1 2 5 2 2 2 2 1 3 3
contains
  subroutine send(any)
    integer :: any(..)
    !$omp target enter data map(to: any)
  end subroutine

  subroutine drop(any)
    integer :: any(..)
    !$omp target exit data map(delete: any)
  end subroutine

  integer function add(part) result(sum)
    integer :: part(:, :), i
    sum = 0
    !$omp target map(present, alloc: part, number) map(sum)
    do i = 1, 4
      sum = sum + part(1, i) + part(2, i)
    end do
    sum = sum + number
    !$omp end target
  end function

  subroutine fill(columns, list, rows)
    integer :: rows, columns(rows, *), list(*), i
    !$omp target data map(columns(:, 2:3))
    !$omp target teams distribute parallel do
    do i = 1, rows
      columns(i, 2:3) = 2
    end do
    !$omp end target data

    !$omp target data map(columns(2:2, 1:2))
    !$omp target
    columns(2, 1:2) = 5
    !$omp end target
    !$omp end target data

    !$omp target data map(list(11:12))
    !$omp target
    list(11:12) = 3
    !$omp end target
    !$omp end target data

    ! With nothing mapped, the region gets the first element.
    !$omp target
    list(1) = 4
    !$omp end target
  end subroutine
end
