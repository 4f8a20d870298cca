! A private variable is firstprivate in a task, even if only an inner task or target region uses it.
! Each task waits for `gate`, which opens once the variables have changed.
! OUTPUT: 1 5 3 2 8 4 7
! OUTPUT: 11 11 6
! OUTPUT: 0 3 9
module cases
  implicit none
  integer :: far
contains
  subroutine orphaned(r, dummy, rest, text)
    use omp_lib
    integer :: r(7), dummy, rest(*), local, gate, listed
    character(*) :: text
    integer, save :: saved
    integer, allocatable :: grown(:)
    integer(omp_event_handle_kind) :: event
    namelist /group/ listed
    local = 1
    listed = 7
    grown = [3]
    !$omp task depend(out: gate) detach(event)
    !$omp end task
    associate (more => local + 1)
      !$omp task shared(r) depend(in: gate)
      !$omp task shared(r)
      r = [local, dummy, grown(1), len_trim(text), rest(1) + more, 0, listed]
      saved = 4
      !$omp end task
      !$omp taskwait
      !$omp end task
      local = 0
      dummy = 0
      grown = 0
      text = ''
      call omp_fulfill_event(event)
      !$omp taskwait
    end associate
    r(6) = saved
  end subroutine

  subroutine mapped(r)
    integer :: r(3), own, i
    own = 0
    !$omp task shared(r)
    !$omp target map(tofrom: own, r)
    own = 1
    r(2) = 3
    !$omp end target
    !$omp end task
    !$omp taskwait
    r(1) = own
    !$omp taskloop
    do i = 1, 2
      !$omp target map(to: own)
      if (own /= 0) stop 1
      !$omp end target
    end do
    !$omp parallel shared(r) num_threads(1)
    !$omp target map(tofrom: r)
    r(3) = 9
    !$omp end target
    !$omp end parallel
  end subroutine
end module

program main
  use omp_lib
  use cases, only: orphaned, mapped, near => far
  implicit none
  integer :: r(7), five = 5, six(1) = 6, k, pair(2), gate
  integer(omp_event_handle_kind) :: event
  character(3) :: text = 'ab'
  !$omp parallel num_threads(2)
  !$omp masked
  call orphaned(r, five, six, text)
  !$omp end masked
  !$omp end parallel
  print '(*(i0,1x))', r

  r = 0
  !$omp parallel private(k, pair, event, near) num_threads(2)
  k = 1
  near = 0
  !$omp single
  k = 5
  pair = 6
  !$omp task depend(out: gate) detach(event)
  !$omp end task
  !$omp task depend(in: gate)
  !$omp task
  r(1) = k + pair(2) + near
  !$omp end task
  !$omp end task
  !$omp task depend(in: gate)
  !$omp target map(from: r(2:2))
  r(2) = k + pair(2)
  !$omp end target
  !$omp end task
  pair = 0
  call omp_fulfill_event(event)
  !$omp end single
  !$omp atomic
  r(3) = r(3) + k
  !$omp end parallel
  print '(*(i0,1x))', r(:3)

  call mapped(r)
  print '(*(i0,1x))', r(:3)
end program
