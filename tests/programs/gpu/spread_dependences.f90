! In `simd`, a statement sees what an earlier statement has stored in an earlier iteration. A loop
! that runs again sees what it has left in an array of its team.
! KERNELS: generic generic spmd generic generic-spmd generic
! SEEDS: 1
program main
  implicit none
  integer, parameter :: n = 512
  integer :: a(0:n), b(n), kept(64), i, k, round
  integer, target :: both(0:n)
  integer, pointer :: ahead(:), behind(:)

  a = 0
  !$omp target teams distribute simd num_teams(1)
  do i = 1, n
    a(i) = i
    b(i) = a(i - 1)
  end do
  print '(i0)', sum(b) ! OUTPUT: 130816

  !$omp target teams distribute simd dist_schedule(static, 256)
  do i = 1, n
    if (mod(i, 256) /= 0) a(i) = a(i + 1)
  end do
  print '(i0)', sum(a) ! OUTPUT: 131838

  !$omp target teams distribute simd num_teams(1)
  do i = 1, n
    b(i) = b(i) + a(i) - a(i - 1)
  end do
  print '(i0)', sum(b) ! OUTPUT: 131328

  !$omp target teams num_teams(1) private(kept)
  do round = 1, 3
    !$omp distribute simd order(concurrent)
    do i = 1, 64
      if (round == 1) kept(i) = i
      kept(i) = 2 * kept(i)
      b(i) = kept(i)
    end do
  end do
  !$omp end target teams
  print '(i0)', sum(b(:64)) ! OUTPUT: 16640

  ! An inner index keeps nothing, so this loop has all the threads.
  !$omp target teams num_teams(1)
  do round = 1, 3
    !$omp distribute simd
    do i = 1, 64
      do k = 1, 2
        b(i) = b(i) + k * round
      end do
    end do
  end do
  !$omp end target teams
  print '(i0)', sum(b(:64)) ! OUTPUT: 17792

  ! Two pointers lead to one array.
  both = 0
  ahead => both(1:)
  behind => both(:n - 1)
  !$omp target data map(both)
  !$omp target teams distribute simd num_teams(1)
  do i = 1, n
    ahead(i) = i
    b(i) = behind(i)
  end do
  !$omp end target data
  print '(i0)', sum(b) ! OUTPUT: 130816
end program
