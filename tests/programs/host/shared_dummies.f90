! flang promises that nothing else reaches a dummy argument, and that no call keeps one. Other threads
! and tasks do, so accesses must stay on their side of each barrier, lock and wait.
! SOURCES: Inputs/later.f90
! OPT: 2
! THREADS: 4
module sharing
  use omp_lib
  implicit none
contains
  integer function across_barriers(x) result(change)
    integer :: x, before
    before = x
    !$omp barrier
    !$omp single
    x = x + 1
    !$omp end single
    change = x - before
  end function

  integer function across_calls(x) result(change)
    integer :: x, before
    before = x
    call wait_for_team()
    if (omp_get_thread_num() == 0) x = before + 1
    call wait_for_team()
    change = x - before
  end function

  subroutine wait_for_team()
    !$omp barrier
  end subroutine

  ! Thread 1 changes the value while thread 0 waits for the flag.
  integer function across_flag(x, flag) result(change)
    integer :: x, flag, before, seen
    before = x
    !$omp barrier
    if (omp_get_thread_num() == 1) then
      x = before + 1
      !$omp atomic write release
      flag = 1
    end if
    seen = 0
    do while (seen == 0)
      !$omp atomic read acquire
      seen = flag
    end do
    change = x - before
  end function

  subroutine in_turn(x)
    integer :: x, i
    !$omp critical
    x = x + 1
    !$omp end critical
    do i = 1, 3
      !$omp barrier
      !$omp critical
      x = x + 1
      !$omp end critical
    end do
  end subroutine
end module

program main
  use sharing
  use later
  implicit none
  integer :: a, b, c, d, flag, changes(3)
  a = 0; b = 0; c = 0; d = 0; flag = 0; changes = 0
  !$omp parallel reduction(+:changes)
  changes = [across_barriers(a), across_calls(b), across_flag(c, flag)]
  call in_turn(d)
  !$omp end parallel
  print '(*(i0,1x))', changes, d ! OUTPUT: 4 4 4 16

  !$omp parallel
  !$omp single
  call across_taskwait()
  !$omp end single
  !$omp end parallel
contains
  subroutine across_taskwait()
    integer :: total, gate
    integer(omp_event_handle_kind) :: event
    !$omp task detach(event) depend(out: gate)
    !$omp end task
    call add_later(total, gate)
    total = 1
    call omp_fulfill_event(event)
    !$omp taskwait
    print '(i0)', total ! OUTPUT: 6
  end subroutine
end program
