! `private` and `firstprivate` on `target`, for each kind of variable. A copy starts from the host's
! value when the construct is reached, and nothing reaches the original.
module m
  use omp_lib
  implicit none
  character(*), parameter :: form = '(*(g0,1x))'
  type point
    integer :: x, y(3)
  end type
  integer :: gate, shared_count = 5
contains
  subroutine deferred(x, text, n, results)
    integer :: x(:), n, results(6), fixed(3), automatic(n), scalar
    character(*) :: text
    integer, allocatable :: heap(:)
    type(point) :: at
    fixed = 1; automatic = 2; heap = [3, 3]; scalar = 4; at = point(1, 2)
    !$omp target firstprivate(x, text, fixed, automatic, heap, scalar, at) map(from: results) &
    !$omp   nowait depend(in: gate)
    results = [sum(x), ichar(text(2:2)), sum(fixed), sum(automatic), sum(heap), scalar + sum(at%y)]
    x = 0; text = ''
    !$omp end target
    fixed = 0; automatic = 0; heap = 0; scalar = 0; at%y = 0
  end subroutine

  subroutine scratch(n, x, maybe)
    integer :: n, x(:), automatic(n), total
    integer, optional :: maybe
    integer, allocatable :: heap(:), none(:)
    allocate (heap(2:4), source=-1)
    automatic = -1
    !$omp target private(automatic, heap, none, x) firstprivate(maybe) map(from: total)
    automatic = 1; heap(:) = 2; x = 3
    total = sum(automatic) + sum(heap) + sum(x) + 100 * lbound(heap, 1)
    if (allocated(none)) total = 0
    if (present(maybe)) total = total + maybe
    !$omp end target
    print form, total, sum(automatic), sum(heap), sum(x)
  end subroutine
end module

program main
  use m
  implicit none
  integer, target :: a(8), results(6)
  integer, pointer :: p(:)
  integer, allocatable :: heap(:)
  complex(8) :: z
  character(3) :: word, other
  integer(omp_event_handle_kind) :: event
  integer :: i, j, total, rows(4)

  a = 1; word = 'ABC'
  !$omp task detach(event) depend(out: gate)
  !$omp end task
  call deferred(a(::2), word, 5, results)
  a = 7; word = 'xyz'
  call omp_fulfill_event(event)
  !$omp taskwait
  print form, results, sum(a), word ! OUTPUT: 4 66 3 10 6 10 56 xyz

  call scratch(3, a(::4))       ! OUTPUT: 215 -3 -3 14
  call scratch(3, a(::4), 1000) ! OUTPUT: 1215 -3 -3 14

  ! Older values are present on the device.
  a = 1; z = 1; heap = [1, 1]
  !$omp target data map(to: a, z, heap)
  a = 2; z = 2; heap(:) = 2
  !$omp target firstprivate(a, z, heap) map(from: total)
  total = sum(a) + int(real(z)) + sum(heap)
  a = 0; z = 0
  deallocate (heap)
  !$omp end target
  !$omp end target data
  print form, total, sum(a), sum(heap) ! OUTPUT: 22 16 4

  p => a(3:4)
  !$omp target firstprivate(p)
  p = 10
  nullify (p)
  !$omp end target
  print form, sum(a), associated(p) ! OUTPUT: 32 T

  ! In this file too, a string is mapped, a scalar is copied, and each team has its own `j`.
  other = 'old'; total = 1; rows = 0
  !$omp target firstprivate(word)
  other = word; total = 2; word = ''; shared_count = 6
  !$omp end target
  print form, other, word, total, shared_count ! OUTPUT: xyz xyz 1 5
  !$omp target teams distribute num_teams(4) firstprivate(a)
  do i = 1, 4
    do j = 1, 8
      rows(i) = rows(i) + a(j)
    end do
  end do
  print form, rows ! OUTPUT: 32 32 32 32

  ! Each thread maps a variable that is private to it.
  rows = 0
  !$omp parallel do private(j)
  do i = 1, 4
    j = 10 * i
    !$omp target map(to: j) map(from: rows(i:i)) private(total)
    total = j + 1
    rows(i) = total
    !$omp end target
  end do
  print form, rows ! OUTPUT: 11 21 31 41

  ! The teams share the region's one copy.
  total = 0
  !$omp target teams distribute num_teams(4)
  do i = 1, 4
    !$omp atomic capture
    total = total + 1
    rows(i) = total
    !$omp end atomic
  end do
  print form, sum(rows), total ! OUTPUT: 10 0
end program
