! `work` is private, so the region must not touch the original. The region runs only once another
! procedure has taken over the stack frame in which that original was. A second original is at
! an address that cannot be read.
! SEEDS: 1
! THREADS: 4
module m
  use omp_lib
  implicit none
  integer :: gate
contains
  subroutine launch(a)
    integer :: a(4), work(512), i
    !$omp target teams distribute parallel do private(work) nowait depend(in: gate)
    do i = 1, 4
      work = i
      a(i) = sum(work)
    end do
  end subroutine

  subroutine borrow(a, work)
    integer :: a(4), work(512), i
    !$omp target teams distribute parallel do private(work)
    do i = 1, 4
      work = i
      a(i) = a(i) + sum(work)
    end do
  end subroutine

  subroutine bystander(event)
    integer(omp_event_handle_kind) :: event
    integer, volatile :: mine(4096)
    mine = 2
    call omp_fulfill_event(event)
    !$omp taskwait
    print '(a,i0)', 'overwritten: ', count(mine /= 2)
  end subroutine
end module

program p
  use iso_c_binding
  use m
  integer, pointer, contiguous :: nowhere(:)
  integer, save :: a(4)
  integer(omp_event_handle_kind) :: event
  !$omp task detach(event) depend(out: gate)
  !$omp end task
  !dir$ noinline
  call launch(a)
  !dir$ noinline
  call bystander(event)
  print '(i0)', sum(a)
  call c_f_pointer(transfer(4096_8, c_null_ptr), nowhere, [512])
  call borrow(a, nowhere)
  print '(i0)', sum(a)
end
