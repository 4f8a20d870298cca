! Private and reduced arrays of every size, in more threads than the heap could serve at once.
program private_arrays
  implicit none
  integer :: n

  n = 4000 + command_argument_count()
  call small()     ! OUTPUT: small 50000
  call large()     ! OUTPUT: large 1024
  call sized(n)    ! OUTPUT: sized 1024
  call reduced(n)  ! OUTPUT: reduced 2000 0 1
  call of_team()   ! OUTPUT: team 1228800
  call several()   ! OUTPUT: several 500 999 -998 2 T F
contains
  subroutine small()
    real(8) :: w(16), s(50000)
    integer :: i, j
    !$omp target teams distribute parallel do private(w) map(from: s)
    do j = 1, size(s)
      do i = 1, 16
        w(i) = mod(i + j, 2)
      end do
      s(j) = w(mod(j, 16) + 1)
    end do
    print '(a,i0)', 'small ', nint(sum(s))
  end subroutine

  subroutine large()
    real(8) :: w(4000), s(1024)
    integer :: i, j
    !$omp target teams distribute parallel do private(w) map(from: s) num_threads(128)
    do j = 1, size(s)
      do i = j, j + 1
        w(i) = mod(i + j, 2)
      end do
      w(4000) = 0
      s(j) = w(j) + w(j + 1) + w(4000)
    end do
    print '(a,i0)', 'large ', nint(sum(s))
  end subroutine

  subroutine sized(n)
    integer :: n, j
    real(8) :: w(n), s(1024)
    !$omp target teams distribute parallel do private(w) map(from: s)
    do j = 1, size(s)
      w(j) = j
      w(n) = 1 - j
      s(j) = w(j) + w(n)
    end do
    print '(a,i0)', 'sized ', nint(sum(s))
  end subroutine

  subroutine reduced(n)
    integer :: n, j
    integer, allocatable :: h(:)
    allocate (h(n), source=0)
    !$omp target teams distribute parallel do reduction(+: h) map(h) thread_limit(24)
    do j = 1, n / 2
      h(2 * j) = h(2 * j) + 1
    end do
    print '(a,3(1x,i0))', 'reduced', sum(h), h(1), h(n)
  end subroutine

  subroutine of_team()
    integer :: row(64), s(600), i, j
    !$omp target teams distribute private(row) map(from: s)
    do j = 1, size(s)
      !$omp parallel do
      do i = 1, 64
        row(i) = i
      end do
      s(j) = sum(row) - row(32)
    end do
    print '(a,i0)', 'team ', sum(s)
  end subroutine

  subroutine several()
    real(8) :: sums(2)
    real :: highest(2, 2)
    integer(8) :: lowest(3)
    integer :: products(2), j
    logical :: seen(2)
    sums = 0; highest = -1; lowest = 0; products = 1; seen = .false.
    !$omp target teams distribute parallel do reduction(+: sums) reduction(max: highest) &
    !$omp   reduction(min: lowest) reduction(*: products) reduction(.or.: seen)
    do j = 0, 999
      sums(mod(j, 2) + 1) = sums(mod(j, 2) + 1) + 1
      highest(mod(j, 2) + 1, 2) = max(highest(mod(j, 2) + 1, 2), real(j))
      lowest(mod(j, 3) + 1) = min(lowest(mod(j, 3) + 1), int(-j, 8))
      if (j == 700) products(2) = products(2) * 2
      seen(1) = seen(1) .or. j == 800
    end do
    print '(a,4(1x,i0),2l2)', 'several', nint(sums(2)), nint(highest(2, 2)), lowest(3), &
      products(2), seen
  end subroutine
end program
