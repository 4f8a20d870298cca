! Reductions over threads and over teams, of values and of arrays.
! KERNELS: spmd spmd generic-spmd generic spmd spmd
program main
  implicit none
  integer, parameter :: n = 1000
  integer :: i, j, total, least, bits, row, rows(6), bins(4)
  integer(1) :: tiny
  integer(8) :: big
  real(8) :: half, product
  real :: most
  complex(8) :: turn
  logical :: every, some

  ! OUTPUT: values 500507 250250 1 1000 1000 32 500500000000000 -1000 100 F T
  total = 7
  half = 0
  least = huge(0)
  most = -1
  bits = 0
  product = 1
  big = 0
  turn = 0
  tiny = 0
  every = .true.
  some = .false.
  !$omp target teams distribute parallel do reduction(+: total, half, big, turn, tiny) &
  !$omp reduction(min: least) reduction(max: most) reduction(ieor: bits) reduction(*: product) &
  !$omp reduction(.and.: every) reduction(.or.: some)
  do i = 1, n
    total = total + i
    half = half + i / 2d0
    least = min(least, i)
    most = max(most, real(i))
    bits = ieor(bits, i)
    if (mod(i, 200) == 0) product = product * 2
    if (mod(i, 10) == 0) tiny = tiny + 1_1
    big = big + i * 1000000000_8
    turn = turn + (0, -1)
    every = every .and. i /= 777
    some = some .or. i == 778
  end do
  print '(a,9(1x,i0),2(1x,l1))', 'values', total, nint(half), least, nint(most), bits, &
    nint(product), big, nint(aimag(turn)), tiny, every, some

  ! The last warp has five threads.
  ! OUTPUT: partial 37
  total = 0
  !$omp target parallel num_threads(37) reduction(+: total) map(tofrom: total)
  total = total + 1
  !$omp end target parallel
  print '(a,*(1x,i0))', 'partial', total

  ! OUTPUT: rows 5050 10100 15150 20200 25250 30300 106050
  total = 0
  !$omp target teams distribute private(row) reduction(+: total) map(from: rows)
  do i = 1, 6
    row = 0
    !$omp parallel do reduction(+: row)
    do j = 1, 100
      row = row + i * j
    end do
    rows(i) = row
    total = total + row
  end do
  print '(a,*(1x,i0))', 'rows', rows, total

  ! OUTPUT: teams 500500 250 250 250 250
  total = 0
  bins = 0
  !$omp target teams distribute reduction(+: total, bins)
  do i = 1, n
    total = total + i
    bins(mod(i, 4) + 1) = bins(mod(i, 4) + 1) + 1
  end do
  print '(a,*(1x,i0))', 'teams', total, bins

  ! OUTPUT: array 125750 125000 125250 125500
  !$omp target teams distribute parallel do reduction(+: bins)
  do i = 1, n
    bins(mod(i, 4) + 1) = bins(mod(i, 4) + 1) + i
  end do
  print '(a,*(1x,i0))', 'array', bins

  ! OUTPUT: loop 500500
  total = 0
  !$omp target teams loop reduction(+: total)
  do i = 1, n
    total = total + i
  end do
  print '(a,*(1x,i0))', 'loop', total
end program
