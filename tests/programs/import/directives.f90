! OpenMP that MLIR spells differently from Davit: atomic captures, loop transformations, `linear`,
! `aligned`, the arguments of sections, and recipes that work on values or by reference.
! THREADS: 1 4
! OUTPUT: 40 780 820 5 9
! OUTPUT: 11 12 21 22 13 23 31 32 33
! OUTPUT: 55
! OUTPUT: 23 120 36.0
! OUTPUT: 30 abc 6 6
program directives
  implicit none
  integer :: counter, before, after, seen, x, i, j, n, visits(9), step, total
  integer, allocatable :: sums(:)
  real, allocatable :: a(:)
  real :: dot
  character(3) :: word

  counter = 0
  before = 0
  after = 0
  !$omp parallel do private(seen) reduction(+:before)
  do i = 1, 40
    !$omp atomic capture
    seen = counter
    counter = counter + 1
    !$omp end atomic
    before = before + seen
  end do
  counter = 0
  !$omp parallel do private(seen) reduction(+:after)
  do i = 1, 40
    !$omp atomic capture
    counter = counter + 1
    seen = counter
    !$omp end atomic
    after = after + seen
  end do
  x = 5
  !$omp atomic capture
  seen = x
  x = 9
  !$omp end atomic
  print '(*(i0, :, 1x))', counter, before, after, seen, x

  n = 0
  !$omp tile sizes(2, 2)
  do i = 1, 3
    do j = 1, 3
      n = n + 1
      visits(n) = 10 * i + j
    end do
  end do
  print '(*(i0, :, 1x))', visits
  total = 0
  !$omp unroll
  do i = 10, 1, -1
    total = total + i
  end do
  print '(i0)', total

  step = 3
  total = 0
  !$omp parallel do simd linear(step:2) reduction(+:total)
  do i = 1, 10
    total = total + step
    step = step + 2
  end do
  a = [(real(i), i = 1, 8)]
  dot = 0
  !$omp simd aligned(a:16) reduction(+:dot)
  do i = 1, 8
    dot = dot + a(i)
  end do
  print '(2(i0, 1x), f0.1)', step, total, dot

  total = 0
  !$omp parallel sections reduction(+:total)
  !$omp section
  total = total + 10
  !$omp section
  total = total + 20
  !$omp end parallel sections
  word = 'abc'
  call scribble(word)
  sums = [0, 0]
  !$omp parallel do reduction(+:sums)
  do i = 1, 3
    sums = sums + i
  end do
  print '(i0, 1x, a, 2(1x, i0))', total, word, sums
contains
  subroutine scribble(text)
    character(*) :: text
    !$omp parallel firstprivate(text)
    if (text /= 'abc') error stop 'not copied'
    text = 'xyz'
    !$omp end parallel
  end subroutine
end program
