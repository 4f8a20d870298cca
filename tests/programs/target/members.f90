! Descriptors, members and attached pointers. This device could follow a pointer into the host's
! memory, so each kernel also reports whether its data lies elsewhere.
! OFFLOAD: cpu simt
! OUTPUT: allocatable T 2 4 6
! OUTPUT: again T T 1 2 3 4 6 8
! OUTPUT: retargeted T 1 2 3 9 9
! OUTPUT: nested T T 3 3 7 7 1
! OUTPUT: elements T T 11 22
! OUTPUT: whole T 6 6 5
! OUTPUT: mapper T 2 2 1 1
! OUTPUT: mappers T 3 4 4
! OUTPUT: kept T 0 5
! OUTPUT: global T 8 8 8
module records
  implicit none
  type :: vector
    integer :: n
    integer, allocatable :: v(:)
  end type
  type :: tree
    integer :: unmapped
    type(vector), allocatable :: left
    type(vector) :: right(2)
  end type
  !$omp declare mapper(used: vector :: x) map(x%n, x%v(1:x%n))
  integer, allocatable :: table(:)
  !$omp declare target enter(table)
contains
  subroutine scale_table(where)
    !$omp declare target
    integer(8), intent(out) :: where
    table(:) = 2 * table
    where = loc(table)
  end subroutine
end module

program main
  use records
  implicit none
  integer, allocatable, target :: a(:), b(:)
  integer, pointer :: p(:)
  type(tree) :: t
  type(vector) :: x, xs(2)
  integer(8) :: at(2)
  integer :: k, before(3)

  a = [1, 2, 3]
  !$omp target map(from: at)
  a(:) = 2 * a
  at = loc(a)
  !$omp end target
  call show('allocatable', [at(1) /= loc(a)], a)

  ! The descriptor is sent for each kernel, and must stay attached.
  !$omp target enter data map(to: a)
  a = [1, 2, 3]
  do k = 1, 2
    !$omp target map(tofrom: at)
    a(:) = a + 1
    at(k) = loc(a)
    !$omp end target
  end do
  before = a
  !$omp target exit data map(from: a)
  call show('again', at /= loc(a), [before, a])

  a = [1, 2, 3]
  b = [4, 5]
  p => a
  !$omp target data map(p) map(a, b)
  p => b
  !$omp target map(from: at)
  p = 9
  at = loc(p)
  !$omp end target
  p => a
  !$omp end target data
  call show('retargeted', [at(1) /= loc(b)], [a, b])

  t%unmapped = 1
  allocate (t%left)
  t%left%v = [1, 1]
  t%right(2)%v = [4, 4]
  !$omp target map(t%left%v, t%right(2)%v) map(from: at)
  t%left%v(:) = t%left%v + 2
  t%right(2)%v(:) = t%right(2)%v + t%left%v
  at = [loc(t%left%v), loc(t%right(2)%v)]
  !$omp end target
  call show('nested', at /= [loc(t%left%v), loc(t%right(2)%v)], [t%left%v, t%right(2)%v, t%unmapped])

  t%right(1)%v = [1]
  t%right(2)%v = [2]
  !$omp target map(t%right(1)%v, t%right(2)%v) map(from: at)
  do k = 1, 2
    t%right(k)%v(1) = 11 * t%right(k)%v(1)
    at(k) = loc(t%right(k)%v)
  end do
  !$omp end target
  call show('elements', at /= [loc(t%right(1)%v), loc(t%right(2)%v)], [t%right(1)%v, t%right(2)%v])

  x%n = 4
  x%v = [2, 2]
  !$omp target map(x, x%v) map(from: at)
  x%v(:) = x%v + x%n
  x%n = 5
  at = loc(x%v)
  !$omp end target
  call show('whole', [at(1) /= loc(x%v)], [x%v, x%n])

  x%n = 2
  x%v = [1, 1, 1, 1]
  !$omp target map(mapper(used), tofrom: x) map(from: at)
  x%v(1:x%n) = x%v(1:x%n) + 1
  at = loc(x%v)
  !$omp end target
  call show('mapper', [at(1) /= loc(x%v)], x%v)

  xs(1) = vector(1, [2])
  xs(2) = vector(2, [2, 2])
  !$omp target map(mapper(used), tofrom: xs) map(from: at)
  do k = 1, 2
    xs(k)%v(:) = xs(k)%v + xs(k)%n
  end do
  at = loc(xs(2)%v)
  !$omp end target
  call show('mappers', [at(1) /= loc(xs(2)%v)], [xs(1)%v, xs(2)%v])

  ! Through a mapper too, data comes back only when the last map ends.
  x = vector(1, [0])
  !$omp target enter data map(mapper(used), to: x)
  !$omp target map(mapper(used), tofrom: x) map(from: at)
  x%v(1) = 5
  at = loc(x%v)
  !$omp end target
  k = x%v(1)
  !$omp target exit data map(mapper(used), from: x)
  call show('kept', [at(1) /= loc(x%v)], [k, x%v])

  table = [4, 4, 4]
  !$omp target enter data map(to: table)
  !$omp target map(from: at)
  call scale_table(at(1))
  !$omp end target
  !$omp target exit data map(from: table)
  call show('global', [at(1) /= loc(table)], table)
contains
  subroutine show(what, apart, values)
    character(*), intent(in) :: what
    logical, intent(in) :: apart(:)
    integer, intent(in) :: values(:)
    write (*, '(a,*(l2))', advance='no') what, apart
    print '(*(1x,i0))', values
  end subroutine
end program
