! The constructs of a parallel region, in teams whose size is no multiple of a warp.
! KERNELS: spmd spmd spmd spmd spmd spmd spmd generic-spmd
program main
  use omp_lib
  implicit none
  integer, parameter :: n = 100
  integer :: i, j, k, last, cursor, secret(3), wrong, hits(n), owner(n), trail(n), cube(5, 6, 7)
  integer :: total, singles, masked, parts(3), seen(0:69)
  integer(omp_lock_kind) :: lock
  complex(8) :: wide

  ! OUTPUT: schedules 700 7 7 300
  ! OUTPUT: owners 0 0 0 1 1 1 2 4 0
  hits = 0
  !$omp target parallel num_threads(5) map(tofrom: hits, last) map(from: owner)
  !$omp do
  do i = 1, n
    hits(i) = hits(i) + 1
  end do
  !$omp do schedule(static)
  do i = n, 1, -1
    hits(i) = hits(i) + 1
  end do
  !$omp do schedule(static, 3)
  do i = 1, n
    hits(i) = hits(i) + 1
    owner(i) = omp_get_thread_num()
  end do
  !$omp do schedule(dynamic, 7)
  do i = 1, n
    hits(i) = hits(i) + 1
  end do
  !$omp do schedule(guided)
  do i = 1, n
    !$omp atomic
    hits(i) = hits(i) + 1
  end do
  !$omp end do nowait
  !$omp do schedule(runtime)
  do i = 1, n
    !$omp atomic
    hits(i) = hits(i) + 1
  end do
  !$omp do schedule(dynamic)
  do i = 1, 0
    hits(1) = -1
  end do
  !$omp do schedule(auto) lastprivate(last)
  do i = 1, n
    hits(i) = hits(i) + 1
    last = 3 * i
  end do
  !$omp end target parallel
  print '(a,*(1x,i0))', 'schedules', sum(hits), minval(hits), maxval(hits), last
  print '(a,*(1x,i0))', 'owners', owner(1:7), owner(15:16)

  ! OUTPUT: barriers 70 2415 1 33 0 1 2 3
  total = 0
  singles = 0
  wrong = 0
  !$omp target parallel num_threads(70) private(secret) &
  !$omp map(tofrom: total, singles, wrong, k) map(from: seen, masked, parts)
  seen(omp_get_thread_num()) = omp_get_thread_num()
  !$omp barrier
  !$omp critical
  total = total + seen(69 - omp_get_thread_num())
  !$omp end critical
  !$omp single
  singles = singles + 1
  k = omp_get_num_threads()
  secret = [4, 5, 6]
  !$omp end single copyprivate(secret)
  if (secret(1) + secret(2) * secret(3) /= 34) then
    !$omp atomic
    wrong = wrong + 1
  end if
  !$omp masked filter(33)
  masked = omp_get_thread_num()
  !$omp end masked
  !$omp sections
  parts(1) = 1
  !$omp section
  parts(2) = 2
  !$omp section
  parts(3) = 3
  !$omp end sections
  !$omp end target parallel
  print '(a,*(1x,i0))', 'barriers', k, total, singles, masked, wrong, parts

  ! OUTPUT: ordered 0
  cursor = 0
  !$omp target parallel num_threads(37) map(tofrom: cursor) map(from: trail)
  !$omp do ordered schedule(static, 2)
  do i = 1, 60
    !$omp ordered
    cursor = cursor + 1
    trail(cursor) = i
    !$omp end ordered
  end do
  !$omp do ordered schedule(guided)
  do i = 1, 80
    if (mod(i, 2) == 0) then
      !$omp ordered
      cursor = cursor + 1
      trail(cursor) = 60 + i / 2
      !$omp end ordered
    end if
  end do
  !$omp end target parallel
  print '(a,*(1x,i0))', 'ordered', count(trail /= [(i, i = 1, n)])

  ! OUTPUT: collapse 71190 567
  !$omp target teams distribute parallel do collapse(3) map(from: cube)
  do k = 1, 7
    do j = 6, 1, -1
      do i = 1, 5
        cube(i, j, k) = 100 * i + 10 * j + k
      end do
    end do
  end do
  print '(a,*(1x,i0))', 'collapse', sum(cube), cube(5, 6, 7)

  ! OUTPUT: chunks 100 0 0 1 2 0
  hits = 0
  !$omp target teams distribute parallel do num_teams(3) thread_limit(8) dist_schedule(static, 20) &
  !$omp map(tofrom: hits) map(from: owner)
  do i = 1, n
    hits(i) = hits(i) + 1
    owner(i) = omp_get_team_num()
  end do
  print '(a,*(1x,i0))', 'chunks', count(hits == 1), owner(1), owner(20), owner(21), owner(60:61)

  ! A nested region has one thread. Its atomic is on that thread's stack.
  ! OUTPUT: nested 100
  !$omp target parallel do private(total, j) map(from: hits)
  do i = 1, n
    total = 0
    !$omp parallel do schedule(dynamic)
    do j = 1, i
      !$omp atomic
      total = total + j
    end do
    hits(i) = total
  end do
  print '(a,*(1x,i0))', 'nested', count(hits == [(i * (i + 1) / 2, i = 1, n)])

  ! OUTPUT: atomics 300 45150 -300 300
  total = 0
  wide = 0
  last = 0
  !$omp target teams distribute parallel do simd map(tofrom: total, wide, last)
  do i = 1, 3 * n
    !$omp atomic seq_cst
    total = total + 1
    !$omp atomic
    wide = wide + cmplx(i, -1, 8)
    !$omp atomic
    last = max(last, i)
  end do
  print '(a,*(1x,i0))', 'atomics', total, nint(real(wide)), nint(aimag(wide)), last

  ! OUTPUT: locks 45 45 1 1
  hits = 0
  !$omp target teams distribute private(lock) map(tofrom: hits)
  do i = 1, 4
    call omp_init_lock(lock)
    !$omp parallel num_threads(45) if(i <= 2)
    call omp_set_lock(lock)
    hits(i) = hits(i) + 1
    call omp_unset_lock(lock)
    !$omp end parallel
    call omp_destroy_lock(lock)
  end do
  print '(a,*(1x,i0))', 'locks', hits(1:4)
end program
