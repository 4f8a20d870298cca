! Private copies of records are initialized, finalized and freed on a device as on the host.
! OFFLOAD: none cpu simt
! THREADS: 4
module records
  implicit none
  integer :: ended = 0
  !$omp declare target(ended)
  type cell
    integer :: k = 5
    integer, allocatable :: v(:)
  end type
  type counted
    type(cell) :: cells(2)
  contains
    final :: count_end
  end type
contains
  subroutine count_end(x)
    !$omp declare target
    type(counted) :: x
    !$omp atomic
    ended = ended + x%cells(2)%k
  end subroutine
end module

program main
  use records
  implicit none
  type(cell) :: original, blank, pair(2)
  type(cell), allocatable :: list(:), nothing
  type(counted) :: own
  type(counted), allocatable :: dynamic
  integer :: r(32), i
  original = cell(7, [1, 2, 3])
  blank = original
  !$omp target teams distribute parallel do firstprivate(original) private(blank) map(from: r)
  do i = 1, 32
    blank%v = original%v * i
    r(i) = sum(blank%v) + 1000 * blank%k + original%k
  end do
  print '(l1)', all(r == [(5007 + 6 * i, i = 1, 32)]) ! OUTPUT: T

  ! The copies start from the host's values, whatever the device has.
  list = [original, cell(8, [4])]
  pair = original
  !$omp target enter data map(to: original, list)
  original%v = 10; list(2)%v = 100
  !$omp target firstprivate(original, list, pair, nothing) map(from: i)
  original%v(1) = 0
  i = sum(original%v) + list(2)%v(1) + pair(2)%v(3) + merge(1000, 0, allocated(nothing))
  !$omp end target
  !$omp target exit data map(delete: original, list)
  print '(i0, 1x, i0)', i, original%v(1) ! OUTPUT: 123 10

  allocate (dynamic)
  !$omp target map(to: dynamic) map(from: i)
  !$omp parallel num_threads(2) private(own, dynamic)
  own%cells(2)%v = [1]
  dynamic%cells(2)%k = 100
  !$omp end parallel
  i = ended
  !$omp end target
  print '(i0)', i ! OUTPUT: 210
end program
