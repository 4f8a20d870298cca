! The index of a sequential loop is private in `teams`, however the loop ends and the index is mapped.
! OFFLOAD: none simt
! THREADS: 4
! SEEDS: 1
program main
  implicit none
  integer, parameter :: n = 320
  integer :: a(8, n), i, k, left, steps

  a = 0
  !$omp target teams loop
  do i = 1, n
    do k = 1, 8
      if (k > mod(i, 8)) exit
      a(k, i) = a(k, i) + k
    end do
  end do
  print '(i0)', sum(a) ! OUTPUT: 3360

  a = 0
  k = -1
  !$omp target teams loop defaultmap(tofrom: scalar)
  do i = 1, n
    do k = 1, 8
      a(k, i) = a(k, i) + k
    end do
  end do
  print '(i0,1x,i0,1x,i0)', sum(a), i, k ! OUTPUT: 11520 321 -1

  a = 0
  !$omp target teams distribute simd map(k)
  do i = 1, n
    do k = 1, 8
      if (k == 3) cycle
      a(k, i) = a(k, i) + k
    end do
  end do
  print '(i0,1x,i0)', sum(a), k ! OUTPUT: 10560 -1

  a = 0
  !$omp target teams loop
  do i = 1, 4
    !$omp loop bind(parallel)
    do left = 1, n
      do k = 1, 8
        if (k > mod(left, 8)) exit
        if (k == i) a(k, left) = k
      end do
    end do
  end do
  print '(i0)', sum(a) ! OUTPUT: 2000

  !$omp target teams loop map(k)
  do i = 1, 2
    print '(3i2)', (2 * k, k = 1, 3)
  end do
  ! OUTPUT: 2 4 6
  ! OUTPUT: 2 4 6
  print '(i0)', k ! OUTPUT: -1

  ! These only look like a loop's count and index.
  steps = 0
  !$omp target teams num_teams(1) map(steps) private(left)
  left = 5
  do while (left > 0)
    left = left - 1; steps = steps + 1
  end do
  !$omp end target teams
  print '(i0)', steps ! OUTPUT: 5
end program
