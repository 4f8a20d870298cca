! The composites under `target teams`, with reductions of scalars and of arrays.
! OUTPUT: 0 0 1 1 2 2 0 0
! OUTPUT: 36 40320 16 20
! OUTPUT: 36 8
! OUTPUT: 1296 204
program main
  use omp_lib
  implicit none
  integer :: team(8), total, product, halves(2), last, i, j, squares(8)

  !$omp target teams distribute num_teams(3) dist_schedule(static, 2) map(from: team)
  do i = 1, 8
    team(i) = omp_get_team_num()
  end do
  print '(*(i0,1x))', team

  total = 0
  product = 1
  halves = 0
  !$omp target teams distribute parallel do simd num_teams(3) reduction(+: total, halves) &
  !$omp reduction(*: product)
  do i = 1, 8
    total = total + i
    product = product * i
    halves(2 - mod(i, 2)) = halves(2 - mod(i, 2)) + i
  end do
  print '(*(i0,1x))', total, product, halves

  total = 0
  !$omp target teams distribute simd num_teams(3) reduction(+: total)
  do i = 1, 8
    total = total + i
  end do
  !$omp target parallel do lastprivate(last) map(from: last)
  do i = 1, 8
    last = i
  end do
  print '(*(i0,1x))', total, last

  total = 0
  !$omp target teams distribute parallel do collapse(2) num_teams(3) reduction(+: total)
  do i = 1, 8
    do j = 1, 8
      total = total + i * j
    end do
  end do
  !$omp target teams loop map(from: squares)
  do i = 1, 8
    squares(i) = i * i
  end do
  print '(*(i0,1x))', total, sum(squares)
end program
