! A call into another file may open a parallel region, over the caller's variables and its own.
! SOURCES: Inputs/scale_row.f90
! KERNELS: generic spmd
! OUTPUT: 1275 2550 3825 40
! OUTPUT: 1275 2550 3825 1
program main
  implicit none
  interface
    subroutine scale_row(row, factor, threads)
      !$omp declare target
      integer :: row(50), factor, threads
    end subroutine
  end interface
  integer :: i, row(50), sums(3), threads(3)

  !$omp target teams distribute thread_limit(40) private(row) map(from: sums, threads)
  do i = 1, 3
    call scale_row(row, i, threads(i))
    sums(i) = sum(row)
  end do
  print '(*(i0,1x))', sums, threads(3)

  !$omp target teams distribute parallel do private(row) map(from: sums, threads)
  do i = 1, 3
    call scale_row(row, i, threads(i))
    sums(i) = sum(row)
  end do
  print '(*(i0,1x))', sums, threads(3)
end program
