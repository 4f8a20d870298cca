! Private variables that other threads read, through a pointer or by `copyprivate`.
module kernels
  use omp_lib
  implicit none
contains
  subroutine aim(p, at)
    !$omp declare target
    integer, pointer :: p(:)
    integer, target :: at(:)
    p => at
  end subroutine

  subroutine automatic(n, shown, r)
    !$omp declare target
    integer :: n, r
    integer, pointer :: shown(:)
    integer, target :: own(n)
    own = 50 + omp_get_thread_num()
    if (omp_get_thread_num() == 1) call aim(shown, own)
    !$omp barrier
    if (omp_get_thread_num() == 0) r = shown(n)
    !$omp barrier
  end subroutine
end module

program shown_to_others
  use kernels
  implicit none
  integer, target :: x, y(3)
  integer, pointer :: q, row(:)
  integer :: r(3), c(8), big(3000), a(128, 40), i, j

  nullify (q, row)
  !$omp target map(from: r)
  !$omp parallel num_threads(2) private(x, y)
  x = 40 + omp_get_thread_num()
  y = 2 * x
  if (omp_get_thread_num() == 1) q => x
  if (omp_get_thread_num() == 1) call aim(row, y)
  !$omp barrier
  if (omp_get_thread_num() == 0) r(1:2) = [q, row(3)]
  !$omp barrier
  call automatic(x / 40 + 4, row, r(3))
  !$omp end parallel
  !$omp end target
  print '(a,3(1x,i0))', 'pointers', r  ! OUTPUT: pointers 41 82 51

  !$omp target teams distribute map(from: a)
  do j = 1, 40
    !$omp parallel private(c)
    !$omp single
    c = j
    !$omp end single copyprivate(c)
    !$omp do
    do i = 1, 128
      a(i, j) = c(mod(i, 8) + 1)
    end do
    !$omp end parallel
  end do
  print '(a,i0)', 'small ', sum(a)  ! OUTPUT: small 104960

  !$omp target teams distribute map(from: a) thread_limit(4)
  do j = 1, 40
    !$omp parallel private(big)
    !$omp single
    big = 2 * j
    !$omp end single copyprivate(big)
    !$omp do
    do i = 1, 128
      a(i, j) = big(20 * i)
    end do
    !$omp end parallel
  end do
  print '(a,i0)', 'large ', sum(a)  ! OUTPUT: large 209920
end program
