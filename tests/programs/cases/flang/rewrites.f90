! What docs/fortran.md says to write for the constructs that flang refuses.
! OUTPUT: 72 8 3 3
! OUTPUT: 7 5 12 10
! OUTPUT: 36 36 36 36
module records
  implicit none
  type pair
    integer :: k
    real(8) :: r
  end type
contains
  subroutine add(into, from)
    type(pair) :: into, from
    into%k = into%k + from%k
  end subroutine
end module

program main
  implicit none
  call loops
  call tasks
  call reductions
contains
  subroutine loops
    integer :: a(8), i, last, latest, chosen, carried
    !$omp parallel
    !$omp loop
    do i = 1, 8
      a(i) = i
    end do
    !$omp end parallel
    !$omp unroll
    do i = 1, 8
      a(i) = 2 * a(i)
    end do
    !$omp teams distribute num_teams(2)
    do i = 1, 8
      if (i == 8) last = i
    end do
    latest = 0
    !$omp parallel do reduction(max: latest)
    do i = 1, 8
      if (a(i) < 7) latest = max(latest, i)
    end do
    if (latest > 0) chosen = latest
    carried = 0
    !$omp parallel do ordered
    do i = 1, 8
      !$omp ordered
      carried = mod(3 * carried + i, 7)
      !$omp end ordered
    end do
    print '(*(i0,1x))', sum(a), last, chosen, carried + 1
  end subroutine

  subroutine tasks
    use records
    class(pair), allocatable :: any
    integer :: x, seen, copied, count, total, i
    allocate (any, source=pair(3, 0))
    count = 0
    total = 0
    !$omp parallel num_threads(3)
    block
      class(pair), allocatable :: own
      own = any
      own%k = own%k + 1
      !$omp critical
      count = count + own%k
      !$omp end critical
      !$omp barrier
    end block
    !$omp end parallel
    !$omp parallel
    !$omp single
    !$omp task depend(out: x)
    x = 7
    !$omp end task
    !$omp task if(.false.) depend(in: x)
    !$omp end task
    seen = x
    !$omp task shared(any)
    copied = any%k + 2
    !$omp end task
    !$omp taskgroup task_reduction(+: total)
    do i = 1, 4
      !$omp task in_reduction(+: total)
      !$omp target map(tofrom: total)
      total = total + i
      !$omp end target
      !$omp end task
    end do
    !$omp end taskgroup
    !$omp end single
    !$omp end parallel
    print '(*(i0,1x))', seen, copied, count, total
  end subroutine

  subroutine reductions
    use records
    type row
      integer :: k(2)
    end type
    type(pair) :: built, called
    type(row) :: whole
    integer :: part(2), i
    real(8) :: r
    !$omp declare reduction(build : pair : omp_out = pair(omp_out%k + omp_in%k, 0)) &
    !$omp   initializer(omp_priv = pair(0, 0))
    !$omp declare reduction(call : pair : add(omp_out, omp_in)) initializer(omp_priv = pair(0, 0))
    !$omp declare reduction(plus : real(8) : omp_out = omp_out + omp_in) initializer(omp_priv = 0d0)
    built = pair(0, 0)
    called = built
    part = 0
    r = 0
    !$omp parallel do reduction(build: built) reduction(call: called) reduction(plus: r) &
    !$omp   reduction(+: part)
    do i = 1, 8
      built%k = built%k + i
      called%k = called%k + i
      r = r + i
      part = part + i
    end do
    whole%k = part
    print '(*(i0,1x))', built%k, called%k, int(r), whole%k(2)
  end subroutine
end program
