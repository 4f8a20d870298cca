! Deferred constructs take their descriptors when they are reached, and do not get in each other's
! way when they map parts of one array. Those behind `gate` run only once the host has moved on.
module m
  use omp_lib
  implicit none
  type field
    integer :: n
    integer, allocatable :: v(:)
  end type
  integer :: gate
  integer, allocatable :: global(:)
contains
  subroutine in_steps(x)
    integer :: x(:)
    !$omp target enter data map(to: x) nowait depend(inout: gate)
    !$omp target nowait depend(inout: gate)
    x = x + 1
    !$omp end target
    !$omp target update from(x) nowait depend(inout: gate)
    !$omp target nowait depend(inout: gate)
    x = x + 1
    !$omp end target
    !$omp target exit data map(from: x) nowait depend(inout: gate)
  end subroutine

  subroutine scribble()
    integer(8), volatile :: mine(512)
    mine = -1
  end subroutine
end module

program main
  use m
  implicit none
  integer, target :: a(3, 10)
  integer, pointer :: p(:)
  integer, allocatable :: heap(:)
  type(field) :: f
  integer(omp_event_handle_kind) :: event
  integer :: j, k, first

  a = 0
  !$omp task detach(event) depend(out: gate)
  !$omp end task
  do j = 1, 3
    p => a(j, j:)
    !$omp target nowait depend(in: gate)
    p = j
    !$omp end target
  end do
  nullify (p)
  !dir$ noinline
  call in_steps(a(1, :))
  !dir$ noinline
  call in_steps(a(:, 10))
  !dir$ noinline
  call scribble()
  call omp_fulfill_event(event)
  !$omp taskwait
  print '(*(i0,1x))', sum(a, 2) ! OUTPUT: 32 20 26

  allocate (heap(2048), global(2048), f%v(2048), source=0)
  !$omp parallel
  !$omp single
  do first = 1, 2048, 128
    !$omp target map(heap(first:first + 127), global(first:first + 127)) nowait
    do k = first, first + 127
      heap(k) = heap(k) + 1
      global(k) = global(k) + 2
    end do
    !$omp end target
    !$omp target map(f%v(first:first + 127)) nowait
    do k = first, first + 127
      f%v(k) = f%v(k) + 3
    end do
    !$omp end target
  end do
  !$omp end single
  !$omp end parallel
  print '(*(i0,1x))', count(heap == 1), count(global == 2), count(f%v == 3) ! OUTPUT: 2048 2048 2048
end program
