! A firstprivate record gives back the memory of its allocatable component.
module m
  type t
    real, allocatable :: v(:)
  end type
contains
  subroutine w(x, r)
    real :: x(:)
    type(t) :: r
    integer :: i
    !$omp parallel firstprivate(r) num_threads(1)
    x(1) = r%v(1)
    !$omp end parallel
  end subroutine
  integer function pages()
    integer :: u, total
    open(newunit=u, file='/proc/self/statm', action='read'); read(u,*) total, pages; close(u)
  end function
end module
program p
  use m
  real :: x(1000)
  type(t) :: r
  integer :: k, before
  allocate(r%v(1000)); r%v = 0; x = 0; before = pages()
  do k = 1, 50000
    call w(x, r)
  end do
  print '(a,i0)', 'leaked 20 MB units: ', (pages() - before) / 5120
end program
