! Components for which flang makes a descriptor: those whose lower bound is not 1, and those of a
! section of records.
program main
  implicit none
  type inner
    integer :: cells(0:3) = 0
    character(3) :: names(0:1) = 'abc'
  end type
  type outer
    integer :: cells(0:3) = 0, grid(-1:1, 2) = 0
    type(inner) :: one
    type(inner), allocatable :: many(:)
  end type
  type point
    integer :: x, y
  end type
  type(outer) :: record
  type(outer), allocatable :: held
  type(point) :: points(8)

  allocate (held, record%many(2))
  !$omp target map(record%grid(0:1, 2), record%one%names, record%many(2)%cells(1:2), held%cells)
  record%grid(1, 2) = 2
  record%one%names(1)(3:3) = 'X'
  record%many(2)%cells(2) = 3
  held%cells(3) = 4
  !$omp end target
  print '(3(i0,1x),a)', record%grid(1, 2), record%many(2)%cells(2), held%cells(3), record%one%names(1)
  ! OUTPUT: 2 3 4 abX

  !$omp target enter data map(to: record%cells) nowait
  !$omp taskwait
  !$omp target map(alloc: record%cells)
  record%cells(0) = 7
  !$omp end target
  !$omp target update from(record%cells(0:0))
  !$omp target exit data map(delete: record%cells)
  print '(*(i0,1x))', record%cells ! OUTPUT: 7 0 0 0

  points = point(1, 1)
  !$omp target map(points(2:3)%x)
  points(2)%x = 4
  points(3)%x = 5
  !$omp end target
  !$omp target data map(points)
  points%y = 2
  !$omp target update to(points(:)%y)
  !$omp end target data
  print '(*(i0,1x))', sum(points%x), sum(points%y) ! OUTPUT: 15 16
end
