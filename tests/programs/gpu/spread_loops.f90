! `loop` and `distribute simd` use all the threads of their teams, with temporaries for each.
! KERNELS: spmd spmd generic-spmd spmd spmd
module work
  implicit none
contains
  subroutine add(total, term)
    !$omp declare target
    integer :: total, term
    total = total + term
  end subroutine
end module

program main
  use omp_lib
  use work
  implicit none
  integer, parameter :: n = 1000
  integer :: a(8, n), i, j, part, total, last

  a = 0
  !$omp target teams loop
  do j = 1, n
    do i = 1, 8
      a(i, j) = a(i, j) + i
    end do
  end do
  print '(i0)', sum(a) ! OUTPUT: 36000

  total = 0
  !$omp target teams loop private(part) reduction(+: total)
  do j = 1, n
    part = 0
    do i = 1, 8
      call add(part, a(i, j) + j)
    end do
    total = total + part
  end do
  print '(i0)', total ! OUTPUT: 4040000

  !$omp target teams loop
  do j = 1, 10
    !$omp loop bind(parallel)
    do i = 1, 8
      call add(a(i, j), i * j)
    end do
  end do
  print '(i0)', sum(a) ! OUTPUT: 37980

  total = 0
  !$omp target teams distribute simd private(part) reduction(+: total) lastprivate(last)
  do j = 1, n
    part = 0
    do i = 1, 8
      call add(part, i + j)
    end do
    total = total + part
    last = part
  end do
  print '(i0,1x,i0)', total, last ! OUTPUT: 4040000 8036

  ! The lanes of `simd` are no threads to the program.
  !$omp target teams distribute simd collapse(2)
  do j = 1, n
    do i = 1, 8
      a(i, j) = omp_get_num_threads() + 10 * (omp_get_thread_num() + omp_get_level())
    end do
  end do
  print '(i0)', sum(a) ! OUTPUT: 8000
end program
