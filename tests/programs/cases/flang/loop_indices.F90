! The indices of a loop construct are lastprivate however it is bound, unless a clause says otherwise.
! OFFLOAD: none cpu simt
! OUTPUT: 11 -2 11
! OUTPUT: 3 6 11 -1 -1
! OUTPUT: 11 11 11
#define SHARE loop
program main
  implicit none
  integer :: i, j, k, a(10), after
  integer(1) :: short
  integer(8) :: long
  !$omp loop bind(thread)
  do short = 1, 10
    a(short) = 0
  end do
  !$omp parallel
  !$omp SHARE
  do long = 10, 1, -3
    a(long) = 0
  end do
  !$omp end parallel
  !$omp teams loop
  do i = 1, 10
    a(i) = 0
  end do
  print '(*(i0,1x))', short, long, i

  k = -1; after = -1
  !$omp parallel
  !$omp loop collapse(2)
  do i = 1, 2
    do j = 1, 5
      a(5 * i - 5 + j) = 0
    end do
  end do
  !$omp loop private(k)
  do k = 1, 10
    a(k) = 0
  end do
  !$omp do
  do after = 1, 10
    a(after) = 0
  end do
  call orphan(long)
  !$omp end parallel
  print '(*(i0,1x))', i, j, long, k, after

  !$omp target map(from: after)
  !$omp loop
  do i = 1, 10
    a(i) = i
  end do
  after = i
  !$omp end target
  !$omp target teams loop map(tofrom: j)
  do j = 1, 10
    a(j) = j
  end do
  !$omp target map(tofrom: k)
  !$omp parallel
  !$omp loop
  do k = 1, 10
    a(k) = k
  end do
  !$omp end parallel
  !$omp end target
  print '(*(i0,1x))', after, j, k
contains
  subroutine orphan(index)
    integer(8) :: index
    !$omp loop bind(parallel)
    do index = 1, 10
      a(index) = 0
    end do
  end subroutine
end program
