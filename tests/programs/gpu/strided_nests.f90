! A thread steps through a collapsed nest by carrying from index to index. That must hold for inner
! loops shorter and longer than the step, for any direction and width, and at the types' limits.
program main
  implicit none
  integer :: runs(700, 5, 3), i, j, k, inner, last
  integer(1) :: small
  integer(8) :: wide, total

  do inner = 1, 700, 233
    runs = 0
    !$omp target teams distribute parallel do collapse(3) num_teams(3) num_threads(37)
    do k = 3, 1, -1
      do j = 1, 5, 2
        do i = 1, inner
          runs(i, j, k) = runs(i, j, k) + 1
        end do
      end do
    end do
    print '(i0,1x,i0)', count(runs(:inner, ::2, :) /= 1), sum(runs)
  end do
  ! OUTPUT: 0 9
  ! OUTPUT: 0 2106
  ! OUTPUT: 0 4203
  ! OUTPUT: 0 6300

  total = 0
  !$omp target teams distribute parallel do collapse(2) reduction(+: total)
  do i = -huge(i), huge(i), 2**24
    do j = huge(j) - 9, huge(j)
      total = total + i + (huge(j) - j)
    end do
  end do
  print '(i0)', total ! OUTPUT: -21474822400

  total = 0
  !$omp target teams distribute parallel do collapse(2) reduction(+: total) dist_schedule(static, 300)
  do wide = 2_8**40, 2_8**40 + 9
    do small = -127, 127
      total = total + (wide - 2_8**40) * abs(small)
    end do
  end do
  print '(i0)', total ! OUTPUT: 731520

  !$omp target parallel do collapse(2) lastprivate(last) map(from: last)
  do j = 1, 30
    do i = 1, 11
      last = 100 * j + i
    end do
  end do
  print '(i0)', last ! OUTPUT: 3011
end program
