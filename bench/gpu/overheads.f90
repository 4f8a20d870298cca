! What a launch costs, and the memory of a kernel's threads. overheads.cu has the same kernels and
! prints the same lines: a name, the best time of a launch in microseconds, and a checksum.
module overheads
  implicit none
  integer, parameter :: n = 4 * 1024 * 1024, terms = 16, bins = 32
contains
  subroutine launch(a)
    real(8) :: a(n)
    !$omp target
    a(1) = a(1) + 1
    !$omp end target
  end subroutine

  ! The order in which the array is read depends on the data, so it cannot live in registers.
  subroutine private_array(a, keys)
    real(8) :: a(n), work(terms), total
    integer :: keys(n), i, k
    !$omp target teams distribute parallel do private(work, total, k)
    do i = 1, n
      do k = 1, terms
        work(k) = keys(i) + k
      end do
      total = 0
      do k = 1, terms
        total = total + k * work(iand(keys(i) + 5 * k, terms - 1) + 1)
      end do
      a(i) = total
    end do
  end subroutine

  real(8) function weigh(key, length) result(total)
    !$omp declare target
    integer, value :: key, length
    real(8) :: work(length)
    integer :: k
    do k = 1, length
      work(k) = key + k
    end do
    total = 0
    do k = 1, length
      total = total + k * work(mod(key + 5 * k, length) + 1)
    end do
  end function

  subroutine automatic_array(a, keys)
    real(8) :: a(n)
    integer :: keys(n), i
    !$omp target teams distribute parallel do
    do i = 1, n
      a(i) = weigh(keys(i), terms - mod(keys(i), 4))
    end do
  end subroutine

  subroutine array_reduction(counts, keys)
    integer :: counts(bins), keys(n), i, bin
    counts = 0
    !$omp target teams distribute parallel do reduction(+: counts) private(bin)
    do i = 1, n
      bin = mod(keys(i), bins) + 1
      counts(bin) = counts(bin) + 1
    end do
  end subroutine
end module

program main
  use omp_lib
  use overheads
  implicit none
  character(15), parameter :: names(4) = &
    [character(15) :: 'launch', 'private_array', 'automatic_array', 'array_reduction']
  real(8), allocatable :: a(:)
  integer, allocatable :: keys(:)
  real(8) :: start, best, checksum
  integer :: counts(bins), i, kernel

  allocate (a(n), keys(n))
  a = 0
  do i = 1, n
    keys(i) = mod(i - 1, 1009)
  end do
  !$omp target data map(to: a, keys)
  do kernel = 1, 4
    best = huge(best)
    do i = 1, merge(1000, 10, kernel == 1)
      start = omp_get_wtime()
      if (kernel == 1) call launch(a)
      if (kernel == 2) call private_array(a, keys)
      if (kernel == 3) call automatic_array(a, keys)
      if (kernel == 4) call array_reduction(counts, keys)
      best = min(best, omp_get_wtime() - start)
    end do
    !$omp target update from(a)
    checksum = sum(a)
    if (kernel == 4) checksum = sum(counts * [(dble(i), i = 1, bins)])
    print '(a,f12.1,f18.0)', names(kernel), best * 1d6, checksum
    flush (6)
  end do
  !$omp end target data
end program
