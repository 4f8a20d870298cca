! Tasks, taskloops and teams use the threadprivate copies of the thread that runs them, of any kind.
! An associate name stays with the creator's copy.
! The other thread must not sleep, since libomp need not wake it for a task.
! ENV: OMP_WAIT_POLICY=active KMP_BLOCKTIME=infinite
! THREADS: 4
module own
  use omp_lib
  implicit none
  integer :: scalar, array(4), shifted(0:2), first, second, wrong = 0, ran = 0
  integer, allocatable :: heap(:)
  common /pair/ first, second
  !$omp threadprivate(scalar, array, shifted, heap, /pair/)
contains
  subroutine check(values)
    integer :: values(:)
    if (any(values /= scalar)) then
      !$omp atomic
      wrong = wrong + 1
    end if
  end subroutine

  subroutine arrive()
    !$omp atomic
    ran = ran + 1
  end subroutine

  ! Waits without a scheduling point, so that another thread must run the tasks.
  subroutine await(count)
    integer :: count, seen
    do
      !$omp atomic read
      seen = ran
      if (seen == count) exit
    end do
  end subroutine

  subroutine make_tasks()
    integer :: i
    call check([array(2), second])
    call check(array)
    !$omp task
    call check([scalar, array(2), heap(1), second])
    call check(array)
    call check(heap)
    !$omp parallel num_threads(1) copyin(second)
    call check([scalar, second])
    !$omp end parallel
    !$omp task
    call check([scalar, first])
    call arrive()
    !$omp end task
    !$omp end task
    call await(1)
    !$omp taskloop nogroup num_tasks(2)
    do i = 1, 4
      call check([scalar, array(i), second])
      call arrive()
    end do
    call await(5)
  end subroutine

  subroutine name_copies()
    associate (a => scalar, b => array(2), c => array(1:3:2), d => shifted, e => second, f => heap)
      !$omp task
      call check([a, b, c, d, e, f] + 1)
      call check([scalar, array, shifted, second, heap])
      call arrive()
      !$omp end task
      call await(6)
    end associate
  end subroutine
end module

program main
  use own
  implicit none
  integer :: i
  !$omp parallel num_threads(2)
  scalar = 10 + omp_get_thread_num()
  array = scalar
  heap = array
  shifted = scalar
  first = scalar
  second = scalar
  !$omp barrier
  !$omp masked
  call make_tasks()
  call name_copies()
  !$omp end masked
  !$omp end parallel
  print '(i0,1x,i0)', ran, wrong ! OUTPUT: 6 0

  !$omp teams distribute num_teams(2)
  do i = 1, 2
    scalar = 20 + i
    call check([20 + i])
  end do
  print '(i0,1x,i0)', scalar, wrong ! OUTPUT: 21 0
end program
