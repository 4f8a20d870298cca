! A data-sharing clause does nothing for an absent argument, and the copy is absent too.
! OUTPUT: absent
! OUTPUT: 4 last 4 4 4 4
! OUTPUT: 45 44 44 9
module optionals
  implicit none
  type record
    integer, allocatable :: v(:)
  end type
  logical :: given
contains
  subroutine check(open, fixed, sized, text, texts, link, held, rec, number)
    integer, optional :: open(:), fixed(3), sized(*), number
    character(*), optional :: text, texts(:)
    integer, optional, pointer :: link(:)
    integer, optional, allocatable :: held(:)
    type(record), optional :: rec
    if (any([present(open), present(fixed), present(sized), present(text), present(texts), &
             present(link), present(held), present(rec), present(number)] .neqv. given)) error stop 1
  end subroutine

  subroutine copies(n, a, b, c, s, ss, p, h, r, x)
    integer :: n, i
    integer, optional :: a(:), b(3), c(0:n), x
    character(*), optional :: s, ss(:)
    integer, optional, pointer :: p(:)
    integer, optional, allocatable :: h(:)
    type(record), optional :: r
    !$omp parallel private(a, b, c, s, ss, p, h, r, x)
    call check(a, b, c, s, ss, p, h, r, x)
    !$omp end parallel
    !$omp parallel firstprivate(a, b, c, s, ss, p, h, r, x)
    if (any([present(a), present(b), present(c), present(s), present(ss), present(p), present(h), &
             present(r), present(x)] .neqv. given)) error stop 2
    if (given) then
      if (a(1) + b(1) + c(n) + p(1) + h(1) + r%v(1) + x /= 7 .or. s /= ss(2)) error stop 3
    end if
    !$omp task
    call check(a, b, c, s, ss, p, h, r, x)
    !$omp end task
    !$omp end parallel

    !$omp parallel
    !$omp single firstprivate(a, b, c, s, ss, p, h, r, x)
    call check(a, b, c, s, ss, p, h, r, x)
    !$omp end single
    !$omp single
    !$omp taskloop firstprivate(a, c, s, p, r) private(b, ss, h, x)
    do i = 1, 4
      call check(a, b, c, s, ss, p, h, r, x)
    end do
    !$omp end single
    !$omp sections lastprivate(a, b, c, s, ss, p, h, r, x) firstprivate(p)
    call check(a, b, c, s, ss, p, h, r, x)
    !$omp end sections
    !$omp do lastprivate(a, b, c, s, ss, p, h, r, x) firstprivate(p)
    do i = 1, 4
      call check(a, b, c, s, ss, p, h, r, x)
      if (present(a)) then
        a = i; b = i; h = i; r%v = i; x = i; s = 'last'
      end if
    end do
    !$omp end parallel
    !$omp teams num_teams(2) private(a, s, r) firstprivate(b, h, x)
    call check(a, b, c, s, ss, p, h, r, x)
    !$omp end teams
    call check(a, b, c, s, ss, p, h, r, x)
    call inner
  contains
    subroutine inner
      !$omp parallel firstprivate(a, b, s, p, r, x)
      call check(a, b, c, s, ss, p, h, r, x)
      !$omp end parallel
    end subroutine
  end subroutine

  subroutine sums(a, h, x, k, mask)
    integer, optional :: a(:), x, k
    integer, optional, allocatable :: h(:)
    logical, optional :: mask(:)
    integer :: i, pair(2)
    pair = [1, 2]
    !$omp parallel do reduction(+:a, h, x) firstprivate(mask)
    do i = 1, 4
      if (sum(pair, mask=mask) /= merge(2, 3, given)) error stop 4
      if (present(a)) a = a + 4 * i
      if (present(h)) h = h + 4 * i
      if (present(x)) x = x + 3 * i
    end do
    !$omp parallel
    !$omp single
    !$omp taskgroup task_reduction(+:x, a)
    !$omp task in_reduction(+:x)
    if (present(x)) x = x + 4
    !$omp end task
    call add(x, a)
    !$omp end taskgroup
    !$omp end single
    !$omp end parallel
    !$omp simd linear(k:2)
    do i = 1, 4
      if (present(k)) k = k + 2
    end do
    !$omp parallel private(a)
    !$omp single
    if (present(a)) a = 3
    !$omp end single copyprivate(a)
    if (present(a)) then
      if (any(a /= 3)) error stop 5
    end if
    !$omp end parallel
  end subroutine

  subroutine add(x, a)
    integer, optional :: x, a(:)
    !$omp task in_reduction(+:x, a)
    if (present(a)) a = a + 1
    if (present(x)) x = x + 6
    !$omp end task
  end subroutine
end module

program main
  use optionals
  implicit none
  integer :: a(2) = 1, b(3) = 1, c(3) = 1, x = 1, k = 1
  character(4) :: s = 'text', ss(2) = 'text'
  integer, pointer :: p(:)
  integer, allocatable :: h(:)
  type(record) :: r
  given = .false.
  call copies(2)
  call sums()
  print '(a)', 'absent'

  given = .true.
  allocate (p(1), h(1), r%v(1), source=1)
  call copies(2, a, b, c, s, ss, p, h, r, x)
  print '(i0,1x,a,4i2)', a(2), s, b(3), h, r%v, x
  call sums(a, h, x, k, [.false., .true.])
  print '(*(i0,1x))', a(2), h, x, k
end program
