! Tasks, their reductions, and atomics, as flang's front end hands them over.
! SOURCES:
! ENV: OMP_CANCELLATION=true
program main
  implicit none
  integer :: i, j, total, last, chain, bins(3), reached
  integer, allocatable :: heap(:)
  complex(8) :: z, seen
  real(10) :: extended
  integer(16) :: huge_count
  logical :: flag
  real :: peak

  total = 0; bins = 0; chain = 0; reached = 0
  allocate (heap(2), source=0)
  !$omp parallel
  !$omp single
  print '(i0)', fibonacci(15) ! OUTPUT: 610
  !$omp taskgroup task_reduction(+:total, bins, heap)
  do i = 1, 6
    !$omp task in_reduction(+:total, bins, heap) priority(i) untied
    total = total + i
    bins(mod(i, 3) + 1) = bins(mod(i, 3) + 1) + i
    heap(2) = heap(2) + 1
    !$omp task in_reduction(+:total, bins) mergeable
    total = total + 100
    bins(1) = bins(1) + 100
    !$omp end task
    !$omp end task
  end do
  !$omp end taskgroup
  print '(*(i0,1x))', total, bins, heap ! OUTPUT: 621 609 5 7 0 6

  total = 0; bins = 0
  !$omp taskloop reduction(+:total, bins) grainsize(2) lastprivate(last)
  do i = 10, 1, -3
    total = total + i
    bins(2) = bins(2) + 1
    last = i
  end do
  !$omp taskloop collapse(2) num_tasks(4) reduction(+:total)
  do j = 1, 3
    do i = 1, 3
      total = total + 100 * i * j
    end do
  end do
  print '(*(i0,1x))', total, bins, last ! OUTPUT: 3622 0 4 0 1

  do i = 1, 5
    !$omp task depend(inout: chain) shared(chain)
    chain = 10 * chain + i
    !$omp end task
  end do
  !$omp taskyield
  !$omp taskwait
  print '(i0)', chain ! OUTPUT: 12345
  !$omp taskgroup
  !$omp task depend(out: chain)
  !$omp cancel taskgroup
  reached = 1
  !$omp end task
  !$omp task depend(in: chain)
  reached = 2
  !$omp end task
  !$omp end taskgroup
  !$omp end single
  !$omp end parallel
  print '(i0)', reached ! OUTPUT: 0

  z = 0; extended = 0; huge_count = 2_16**80; flag = .false.; peak = 0; total = 0
  !$omp parallel do private(seen) reduction(+:total)
  do i = 1, 999
    !$omp atomic capture seq_cst
    z = z + (1, -1)
    seen = z
    !$omp end atomic
    total = total + nint(seen%re + 2 * seen%im)
    !$omp atomic
    extended = extended + 2
    !$omp atomic release
    huge_count = huge_count + i
    !$omp atomic
    flag = flag .neqv. .true.
    !$omp atomic
    peak = max(peak, real(i))
  end do
  print '(5(i0,1x),l1)', nint(z%re), total, int(extended), huge_count - 2_16**80, nint(peak), flag
  ! OUTPUT: 999 -499500 1998 499500 999 T
contains
  recursive integer function fibonacci(n) result(both)
    integer, intent(in) :: n
    integer :: a, b
    both = n
    if (n < 2) return
    !$omp task shared(a) final(n < 8)
    a = fibonacci(n - 1)
    !$omp end task
    !$omp task shared(b) if(n > 5)
    b = fibonacci(n - 2)
    !$omp end task
    !$omp taskwait
    both = a + b
  end function
end program
