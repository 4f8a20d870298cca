! The child of a `fork` has the results of the deferred regions that were running, and can start more.
! OFFLOAD: cpu simt
! EMULATOR-ONLY: CUDA does not work in the child of a fork
! OUTPUT: 80 0
program main
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function fork() bind(c)
      import
    end function
    integer(c_int) function wait_for_child(status) bind(c, name='wait')
      import
      integer(c_int) :: status
    end function
    subroutine leave(status) bind(c, name='_exit')
      import
      integer(c_int), value :: status
    end subroutine
  end interface
  integer :: x(1), round, k, status, failures
  x = 0
  failures = 0
  do round = 1, 20
    do k = 1, 4
      call increment()
    end do
    if (fork() == 0) then
      call increment()
      !$omp taskwait
      call leave(merge(0, 1, x(1) == 4 * round + 1))
    end if
    k = wait_for_child(status)
    if (status /= 0) failures = failures + 1
    !$omp taskwait
  end do
  print '(i0, 1x, i0)', x(1), failures
contains
  subroutine increment()
    !$omp target map(tofrom: x) nowait depend(inout: x)
    x(1) = x(1) + 1
    !$omp end target
  end subroutine
end program
