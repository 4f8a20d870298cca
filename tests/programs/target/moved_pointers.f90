! Pointers and allocatables that the host nullifies, aims elsewhere or moves while they are mapped.
module m
  implicit none
  type holder
    integer :: n = 0
    integer, pointer :: p(:) => null()
    integer, allocatable :: v(:)
  end type
  integer, pointer :: everywhere(:) => null()
  !$omp declare target enter(everywhere)
contains
  integer function total()
    !$omp declare target
    total = -1
    if (associated(everywhere)) total = sum(everywhere)
  end function

  integer function look(h)
    type(holder) :: h
    !$omp target map(from: look) map(h%p)
    look = -1
    if (associated(h%p)) look = sum(h%p)
    !$omp end target
  end function

  integer function look_everywhere()
    !$omp target map(from: look_everywhere) map(everywhere)
    look_everywhere = total()
    !$omp end target
  end function

  subroutine enter_local(a)
    integer, target :: a(:)
    integer, pointer :: local(:)
    local => a
    !$omp target enter data map(to: local)
  end subroutine

  ! Its variable takes the place of the descriptor above.
  integer function over_local()
    integer :: wide(200)
    wide = 1
    !$omp target map(to: wide) map(from: over_local)
    over_local = sum(wide)
    !$omp end target
  end function
end module

program main
  use m
  implicit none
  character(*), parameter :: form = '(*(g0,1x))'
  integer, target :: a(4) = 1, b(6) = 2
  integer, pointer :: p(:)
  integer, allocatable :: w(:)
  type(holder) :: h
  type(holder), allocatable :: many(:)
  integer :: seen(4), i

  p => a
  !$omp target enter data map(to: p, b)
  do i = 1, 4
    if (i == 2) nullify (p)
    if (i == 3) p => a
    if (i == 4) p => b(::2)
    !$omp target map(tofrom: seen)
    seen(i) = -1
    if (associated(p)) seen(i) = sum(p)
    !$omp end target
  end do
  print form, seen ! OUTPUT: 4 -1 4 6

  h%p => a
  !$omp target enter data map(to: h)
  seen(1) = look(h)
  nullify (h%p)
  seen(2) = look(h)
  h%p => a
  seen(3) = look(h)
  h%p => b
  seen(4) = look(h)
  print form, seen ! OUTPUT: 4 -1 4 12

  ! Nothing that comes back undoes what the host has done since.
  h%p => a(2:3)
  !$omp target update from(h%n)
  print form, associated(h%p, a(2:3)) ! OUTPUT: T
  !$omp target update from(h)
  print form, associated(h%p, a(2:3)) ! OUTPUT: T
  nullify (h%p)
  !$omp target exit data map(from: h)
  print form, associated(h%p) ! OUTPUT: F

  h%v = [1, 2]
  !$omp target data map(h, h%v)
  !$omp target
  h%v(:) = h%v + 10
  h%n = 5
  !$omp end target
  call move_alloc(h%v, w)
  !$omp end target data
  print form, allocated(h%v), h%n, w ! OUTPUT: F 5 11 12

  allocate (many(3))
  many(2)%v = [3, 4]
  !$omp target data map(many)
  !$omp target
  many(2)%v(:) = 2 * many(2)%v
  many(3)%n = 1
  !$omp end target
  call move_alloc(many(2)%v, many(1)%v)
  !$omp end target data
  print form, allocated(many(2)%v), many(1)%v, many(3)%n ! OUTPUT: F 6 8 1

  everywhere => a
  seen(1) = look_everywhere()
  nullify (everywhere)
  seen(2) = look_everywhere()
  everywhere => a
  seen(3) = look_everywhere()
  !dir$ noinline
  call enter_local(a)
  !dir$ noinline
  seen(4) = over_local()
  print form, seen ! OUTPUT: 4 -1 4 200
end program
