! A task passes its copy of an array on to tasks that outlive it, also in a procedure.
! THREADS: 1 4
module work
  use omp_lib
  implicit none
contains
  recursive subroutine spread(a, b, depth)
    integer, allocatable :: a(:)
    integer :: b, depth
    if (depth == 0) return
    call add(a, b, depth)
    call add(a, b, depth)
  end subroutine

  recursive subroutine add(a, b, depth)
    integer, allocatable :: a(:)
    integer :: b, depth, left
    left = depth - 1
    !$omp task in_reduction(+: a, b) firstprivate(left)
    a = a + [1, 2]
    b = b + 1
    call spread(a, b, left)
    !$omp end task
  end subroutine
end module

program main
  use work
  implicit none
  integer :: a(2), c(3), i, order
  integer(omp_event_handle_kind) :: event
  a = 0
  c = 0
  !$omp parallel
  !$omp single
  !$omp taskgroup task_reduction(+: a, c)
  !$omp task in_reduction(+: a, c) shared(event) depend(out: order)
  !$omp task in_reduction(+: c) detach(event)
  c = c + 1
  !$omp end task
  do i = 1, 20
    !$omp task in_reduction(+: a)
    a = a + 1
    !$omp task in_reduction(+: a)
    a(2) = a(2) + 100
    !$omp end task
    !$omp end task
  end do
  !$omp end task
  !$omp task shared(event) depend(in: order)
  call omp_fulfill_event(event)
  !$omp end task
  !$omp end taskgroup
  !$omp end single
  !$omp end parallel
  print '(*(i0,1x))', a, c ! OUTPUT: 20 2020 1 1 1

  block
    integer, allocatable :: heap(:)
    integer :: tasks
    heap = [0, 0]
    tasks = 0
    !$omp parallel
    !$omp single
    !$omp taskgroup task_reduction(+: heap, tasks)
    call spread(heap, tasks, 5)
    !$omp end taskgroup
    !$omp end single
    !$omp end parallel
    print '(*(i0,1x))', heap, tasks ! OUTPUT: 62 124 62
  end block
end program
