! A map of a component leaves the rest of a polymorphic or allocatable record alone.
module grids
  implicit none
  type grid
    integer :: step = 0
    integer, allocatable :: cells(:)
  end type
contains
  subroutine advance(this)
    class(grid) :: this
    integer :: i

    this%step = 1
    !$omp target teams distribute parallel do map(from: this%cells)
    do i = 1, 2
      this%cells(i) = i
    end do
    call show(this)

    !$omp target enter data map(to: this%cells)
    !$omp target
    this%cells(1) = 3
    !$omp end target
    this%step = 2
    !$omp target update from(this%cells)
    call show(this)
    this%step = 3
    !$omp target exit data map(from: this%cells)
    call show(this)

    !$omp target data map(this%cells)
    this%step = 4
    !$omp end target data
    call show(this)
  end subroutine

  subroutine show(this)
    class(grid) :: this
    print '(*(i0,1x))', this%step, this%cells
  end subroutine
end module

program main
  use grids
  implicit none
  type(grid), allocatable :: one, many(:)

  one = grid(0, [0, 0])
  call advance(one)
  ! OUTPUT: 1 1 2
  ! OUTPUT: 2 3 2
  ! OUTPUT: 3 3 2
  ! OUTPUT: 4 3 2

  ! The record moves if it is listed too.
  !$omp target enter data map(to: one, one%cells)
  !$omp target
  one%step = 5
  !$omp end target
  !$omp target update to(one%cells)
  !$omp target exit data map(from: one, one%cells)
  call show(one) ! OUTPUT: 5 3 2

  many = [one, one, one]
  !$omp target map(many(3)%cells, many(1)%cells, many(2)%step)
  many(3)%cells(2) = many(1)%cells(1) + many(2)%step
  !$omp end target
  call show(many(3)) ! OUTPUT: 5 3 8
end
