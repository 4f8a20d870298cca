! The device has memory of its own: each map type and modifier moves what it says and no more.
! OFFLOAD: cpu simt
! EMULATOR-ONLY: it needs three devices
! OUTPUT: to 1
! OUTPUT: from 5
! OUTPUT: tofrom 11
! OUTPUT: twice 12
! OUTPUT: present 1 2
! OUTPUT: always 7 8
! OUTPUT: update 9 8
! OUTPUT: counted 0 4
! OUTPUT: deleted 6
! OUTPUT: scalar 3
! OUTPUT: devices F 2 T
! OUTPUT: minus one T T
! OUTPUT: if T 2
program main
  use omp_lib
  implicit none
  integer :: a(1), seen(1), n, device
  logical :: host, again

  a = 1
  !$omp target map(to: a)
  a = 2
  !$omp end target
  call show('to', a)
  !$omp target map(from: a)
  a = 5
  !$omp end target
  call show('from', a)
  !$omp target map(tofrom: a)
  a = 2 * a + 1
  !$omp end target
  call show('tofrom', a)
  !$omp target map(to: a) map(from: a)
  a = a + 1
  !$omp end target
  call show('twice', a)

  a = 2
  !$omp target data map(to: a)
  a = 1
  !$omp target map(present, tofrom: a) map(from: seen)
  seen = a
  !$omp end target
  call show('present', [a, seen])
  a = 7
  !$omp target map(always, tofrom: a) map(from: seen)
  seen = a
  a = 8
  !$omp end target
  call show('always', [seen, a])
  a = 9
  !$omp target update to(a) if(n_is(0))
  !$omp target update to(a) if(n_is(1)) device(1)
  seen = a
  !$omp target update from(a)
  call show('update', [seen, a])
  !$omp end target data

  a = 4
  !$omp target enter data map(to: a)
  !$omp target enter data map(alloc: a)
  a = 0
  !$omp target exit data map(from: a)
  seen = a
  !$omp target exit data map(from: a)
  call show('counted', [seen, a])

  !$omp target enter data map(to: a)
  !$omp target enter data map(to: a)
  !$omp target exit data map(delete: a)
  a = 6
  !$omp target map(from: seen)
  seen = a
  !$omp end target
  call show('deleted', seen)

  n = 3
  !$omp target
  n = n + 1
  !$omp end target
  call show('scalar', [n])

  !$omp target device(2) map(from: host, device)
  host = omp_is_initial_device()
  device = omp_get_device_num()
  !$omp end target
  !$omp target device(omp_get_initial_device()) map(from: again)
  again = omp_is_initial_device()
  !$omp end target
  print '(a,l2,i2,l2)', 'devices', host, device, again

  device = -1 ! omp_initial_device
  !$omp target device(device) map(from: host)
  host = omp_is_initial_device()
  !$omp end target
  call omp_set_default_device(device)
  !$omp target nowait map(from: again)
  again = omp_is_initial_device()
  !$omp end target
  !$omp taskwait
  call omp_set_default_device(0)
  print '(a,2l2)', 'minus one', host, again

  a = 1
  !$omp target if(n_is(0)) map(to: a) map(from: host)
  host = omp_is_initial_device()
  a = 2
  !$omp end target
  print '(a,l2,i2)', 'if', host, a
contains
  subroutine show(what, values)
    character(*), intent(in) :: what
    integer, intent(in) :: values(:)
    print '(a,*(1x,i0))', what, values
  end subroutine
  logical function n_is(k)
    integer, intent(in) :: k
    n_is = command_argument_count() + 1 == k
  end function
end program
