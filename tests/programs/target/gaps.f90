! A section with gaps moves its own elements and no others, wherever it lies on the device.
module m
  use iso_c_binding
  use omp_lib
  implicit none
  type pair
    integer :: key
    integer, allocatable :: v(:)
  end type
contains
  subroutine show(what, values)
    character(*), intent(in) :: what
    integer, intent(in) :: values(:)
    print '(a,*(1x,i0))', what, values
  end subroutine

  subroutine add(x, amount)
    integer :: x(:), amount, i
    !$omp target teams distribute parallel do
    do i = 1, size(x)
      x(i) = x(i) + amount
    end do
  end subroutine

  subroutine enter(x)
    integer :: x(:)
    !$omp target enter data map(to: x)
  end subroutine

  subroutine leave(x)
    integer :: x(:)
    !$omp target exit data map(from: x)
  end subroutine

  subroutine bump(scalar)
    integer :: scalar
    !$omp target map(tofrom: scalar)
    scalar = scalar + 100
    !$omp end target
  end subroutine

  subroutine nested(x, y, z)
    integer :: x(:), y(:), z(:)
    !$omp target data map(tofrom: y)
    !$omp target data map(from: x)
    !$omp target
    x = y + 1
    y = 7
    !$omp end target
    z = 9
    !$omp end target data
    !$omp end target data
  end subroutine

  integer function dot(x, y)
    integer :: x(:), y(:), i
    dot = 0
    !$omp target teams distribute parallel do reduction(+: dot)
    do i = 1, size(x)
      dot = dot + x(i) * y(i)
    end do
  end function

  subroutine difference(left, right, gaps)
    integer :: left(5), right(5), gaps(5)
    !$omp target
    gaps = right - left
    !$omp end target
  end subroutine

  subroutine through_both(part, whole)
    integer, pointer :: part(:), whole(:)
    !$omp target map(from: part) map(to: whole)
    part = whole(1) + whole(6)
    !$omp end target
  end subroutine

  subroutine deep(x)
    integer(1) :: x(:, :, :, :, :)
    !$omp target
    x = x + 1_1
    !$omp end target
  end subroutine

  subroutine records(p)
    type(pair) :: p(:)
    integer :: i
    !$omp target map(tofrom: p)
    do i = 1, size(p)
      p(i)%key = p(i)%key + 10
    end do
    !$omp end target
  end subroutine

  subroutine refresh(x)
    integer :: x(:)
    !$omp target map(always, tofrom: x)
    x = 2 * x
    !$omp end target
  end subroutine
end module

program main
  use m
  implicit none
  integer, target :: a(3, 8), square(6, 6), line(6), steps(5), i
  integer, pointer :: part(:), whole(:)
  integer(1) :: bytes(3, 3, 3, 3, 3)
  type(pair) :: pairs(12)

  a = 1
  call nested(a(1, :), a(2, :), a(3, :))
  call show('nested', sum(a, 2)) ! OUTPUT: nested 16 56 72

  ! Each row comes and goes alone, in any order and in either direction.
  a = 0
  call enter(a(2, :))
  call enter(a(1, 8:1:-1))
  call add(a(1, :), 1)
  call add(a(2, 3:6), 2)
  call add(a(3, :), 3)
  call bump(a(2, 5))
  call bump(a(3, 5))
  call leave(a(2, :))
  a(2, 1) = 50
  call leave(a(1, :))
  call show('apart', sum(a, 2)) ! OUTPUT: apart 8 158 124

  ! A row of an array that is present lies in that array, and may be the last to hold it.
  a = 0
  !$omp target enter data map(to: a)
  call add(a(1, :), 1)
  call add(a(2, :), 2)
  !$omp target update from(a(1:1, :))
  a(3, :) = 5
  call refresh(a(3, :))
  !$omp target update from(a(1:1, 1:4))
  call leave(a(2, :))
  call show('within', sum(a, 2)) ! OUTPUT: within 8 16 80

  ! One construct names two rows of one variable, and an element between them.
  a = 1
  !$omp target map(to: a(1:1, 1:6)) map(from: a(3:3, 2:8)) map(tofrom: a(2, 4))
  a(3, 2:8) = a(1, 6) + a(2, 4)
  a(2, 4) = 0
  !$omp end target
  call show('rows', sum(a, 2)) ! OUTPUT: rows 8 7 15

  ! A row and a column cross, at their first elements too.
  square = reshape([(i, i = 1, 36)], shape(square))
  call show('crossing', [dot(square(1, :), square(:, 1)), dot(square(:, 3), square(4, :))])
  ! OUTPUT: crossing 441 1872

  ! Contiguous arguments overlap in part, or one lies in another with other directions.
  line = [1, 4, 9, 16, 25, 36]
  call difference(line(1:5), line(2:6), steps)
  call show('overlapping', steps) ! OUTPUT: overlapping 3 5 7 9 11
  part => line(3:4)
  whole => line
  call through_both(part, whole)
  call show('inside', line) ! OUTPUT: inside 1 4 37 37 25 36

  bytes = 0
  call deep(bytes(::2, ::2, 3:1:-2, ::2, ::2))
  call show('deep', [count(bytes == 1), int(bytes(3, 1, 3, 1, 3)), count(bytes(2, :, :, :, :) /= 0)])
  ! OUTPUT: deep 32 1 0

  do i = 1, 12
    pairs(i) = pair(i, [i])
  end do
  call records(pairs(::2))
  call show('records', [sum(pairs%key), pairs(3)%v, pairs(4)%v]) ! OUTPUT: records 138 3 4
end program
