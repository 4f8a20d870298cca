! A task passes a section that its creator has just passed too, and runs after the creator has gone
! on to other sections and returned.
module sections
  implicit none
  integer :: a(8) = 0
contains
  subroutine add(part)
    integer :: part(:)
    part = part + 1
  end subroutine

  subroutine start(gate)
    integer :: gate
    call add(a(1:8:2))
    !$omp task depend(in: gate)
    call add(a(1:8:2))
    !$omp end task
  end subroutine

  subroutine overwrite_stack()
    integer, volatile :: junk(64)
    junk = 0
  end subroutine
end module

program main
  use sections
  use omp_lib
  implicit none
  integer :: gate
  integer(omp_event_handle_kind) :: event
  !$omp parallel
  !$omp single
  !$omp task detach(event) depend(out: gate)
  !$omp end task
  call start(gate)
  call overwrite_stack()
  call omp_fulfill_event(event)
  !$omp end single
  !$omp end parallel
  print '(*(i0,1x))', a ! OUTPUT: 2 0 2 0 2 0 2 0
end program
