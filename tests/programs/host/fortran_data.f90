! Private, threadprivate and reduction variables of Fortran's types.
! SOURCES:
module shapes
  implicit none
  type :: span
    integer :: low = 1000, high = -1000
  end type
  type :: bag
    integer, allocatable :: items(:)
  end type
  integer :: tally = 5
  !$omp threadprivate(tally)
end module

program main
  use omp_lib
  use shapes
  implicit none
  !$omp declare reduction(largest : integer : omp_out = max(omp_out, omp_in)) initializer(omp_priv = -99)
  !$omp declare reduction(cover : span : omp_out = span(min(omp_out%low, omp_in%low), max(omp_out%high, omp_in%high))) &
  !$omp initializer(omp_priv = span(1000, -1000))
  integer :: i, wrong, peak, bits, factorial, shared_value, table(2, 2)
  integer, allocatable :: counts(:)
  integer, pointer :: pointed
  logical :: every, odd
  complex(8) :: z
  real(10) :: extended
  type(span) :: range
  type(bag) :: sack

  allocate (counts(0:2), source=1)
  allocate (pointed, source=3)
  peak = -50; bits = 0; factorial = 1; table = 1; z = 0; extended = 0
  every = .true.; odd = .false.
  !$omp parallel do reduction(+:counts, table, z, extended, pointed) reduction(largest:peak) &
  !$omp reduction(ior:bits) reduction(*:factorial) reduction(.and.:every) reduction(.neqv.:odd) &
  !$omp reduction(cover:range) schedule(dynamic)
  do i = 1, 9
    counts(mod(i, 3)) = counts(mod(i, 3)) + i
    table(1, 2) = table(1, 2) + 1
    z = z + cmplx(i, -1, 8)
    extended = extended + 0.5_10
    pointed = pointed + 1
    peak = max(peak, -20 - i)
    bits = ior(bits, 2**i)
    factorial = factorial * i
    every = every .and. i < 9
    odd = odd .neqv. .true.
    range = span(min(range%low, i), max(range%high, i))
  end do
  print '(*(i0,1x))', counts, table, nint(z%re), nint(z%im), int(2 * extended), pointed
  ! OUTPUT: 19 13 16 1 1 10 1 45 -9 9 12
  print '(5(i0,1x),2l2)', peak, bits, factorial, range, every, odd ! OUTPUT: -21 1022 362880 1 9  F T

  wrong = 0
  sack%items = [1, 2, 3]
  call automatic(4, 'abcde')
  !$omp parallel firstprivate(sack) private(shared_value) copyin(tally) reduction(+:wrong) &
  !$omp allocate(omp_default_mem_alloc: shared_value)
  sack%items = sack%items + omp_get_thread_num()
  tally = tally + omp_get_thread_num()
  !$omp single
  shared_value = 42
  !$omp end single copyprivate(shared_value)
  if (sum(sack%items) /= 6 + 3 * omp_get_thread_num() .or. shared_value /= 42) wrong = wrong + 1
  !$omp single private(sack)
  sack%items = [0, 0, 0]
  !$omp end single
  !$omp sections private(shared_value)
  !$omp section
  shared_value = 0
  !$omp end sections
  if (sack%items(3) == 0 .or. shared_value /= 42) wrong = wrong + 1
  !$omp end parallel
  !$omp parallel reduction(+:wrong)
  if (tally /= 5 + omp_get_thread_num()) wrong = wrong + 1
  !$omp end parallel
  !$omp teams num_teams(2) firstprivate(sack) private(shared_value) reduction(+:wrong)
  shared_value = sum(sack%items)
  sack%items = 0
  if (shared_value /= 6) wrong = wrong + 1
  !$omp end teams
  print '(*(i0,1x))', wrong, sack%items ! OUTPUT: 0 1 2 3
contains
  subroutine automatic(n, text)
    integer, intent(in) :: n
    character(len=*), intent(in) :: text
    character(len=len(text)) :: letters
    integer :: scratch(n), k
    scratch = 1
    letters = text
    !$omp parallel firstprivate(scratch, letters) reduction(+:wrong)
    scratch = scratch + omp_get_thread_num()
    letters(1:1) = 'X'
    !$omp barrier
    if (sum(scratch) /= n * (1 + omp_get_thread_num()) .or. letters /= 'Xbcde') wrong = wrong + 1
    !$omp taskloop firstprivate(letters) shared(wrong)
    do k = 1, 3
      if (letters /= 'Xbcde') error stop
    end do
    !$omp end parallel
    if (letters /= text) wrong = wrong + 1
  end subroutine
end program
