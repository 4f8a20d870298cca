! The address of a private variable reaches another thread by way of flang's runtime.
module kernels
  use iso_c_binding
  implicit none
  type reference
    integer, pointer :: to => null()
  end type
contains
  subroutine pass_on(any, shown)
    !$omp declare target
    integer, target :: any(..)
    type(c_ptr) :: shown
    call show(any, shown)
  end subroutine

  subroutine show(any, shown)
    !$omp declare target
    integer, target :: any(..)
    type(c_ptr) :: shown
    shown = c_loc(any)
  end subroutine
end module

program through_the_runtime
  use kernels
  use omp_lib
  implicit none
  integer, target :: x(4), y(4), z(4)
  integer, pointer :: p
  type(reference) :: references(4)
  type(c_ptr) :: addresses(4), shown
  integer :: r(3), i, n

  n = 4 + command_argument_count()
  nullify (p)
  !$omp target map(from: r) map(references, addresses, shown)
  !$omp parallel num_threads(2) private(x, y, z)
  x = 40 + omp_get_thread_num()
  y = 50 + omp_get_thread_num()
  z = 60 + omp_get_thread_num()
  if (omp_get_thread_num() == 1) then
    forall (i=1:n, .not. associated(references(n + 1 - i)%to)) references(i)%to => x(i)
    addresses = [(c_loc(y(i)), i=1, n)]
    call pass_on(z, shown)
  end if
  !$omp barrier
  if (omp_get_thread_num() == 0) then
    r(1) = references(2)%to
    call c_f_pointer(addresses(2), p)
    r(2) = p
    call c_f_pointer(shown, p)
    r(3) = p
  end if
  !$omp barrier
  !$omp end parallel
  !$omp end target
  print '(3(1x,i0))', r  ! OUTPUT: 41 51 61
end program
