! Inside a construct an absent argument stays absent when a call has to copy or describe it.
! OUTPUT: 0 0
! OUTPUT: 7 7
module optionals
  implicit none
  type record
    integer :: a = 1
  end type
contains
  integer function given(by_value, packed, open, any_record, text, whole)
    integer, optional, value :: by_value
    integer, optional :: packed(2), open(:), whole(:, :)
    class(record), optional :: any_record
    character(*), optional :: text(:)
    given = 0
    if (present(by_value)) given = given + by_value
    if (present(packed)) given = given + packed(2)
    if (present(open)) given = given + open(3)
    if (present(any_record)) given = given + any_record%a
    if (present(text)) given = given + len(text)
    if (present(whole)) given = given + whole(1, 1)
  end function

  elemental integer function plus(x, y)
    integer, intent(in) :: x
    integer, intent(in), optional :: y
    plus = x
    if (present(y)) plus = x + y
  end function

  subroutine pass(v, strided, fixed, r, text, shifted)
    integer, optional :: v, strided(:), fixed(3), shifted(2:, 0:)
    type(record), optional :: r
    character, optional :: text(2)
    integer :: when_shared, when_private
    !$omp parallel
    !$omp single
    when_shared = given(v, strided, fixed, r, text, shifted) + maxval(plus([0, 0], strided))
    !$omp end single
    !$omp end parallel
    call copy(v, strided, fixed, r, text, shifted, when_private)
    print '(i0,1x,i0)', when_shared, when_private
  end subroutine

  subroutine copy(v, strided, fixed, r, text, shifted, count)
    integer, optional :: v, strided(:), fixed(3), shifted(2:, 0:)
    type(record), optional :: r
    character, optional :: text(2)
    integer :: count
    !$omp task shared(count)
    count = given(v, strided, fixed, r, text, shifted) + maxval(plus([0, 0], strided))
    !$omp end task
    !$omp taskwait
  end subroutine
end module

program main
  use optionals
  implicit none
  integer :: ones(4) = 1, square(1, 1) = 1
  call pass()
  call pass(1, ones(::2), ones, record(), ['a', 'b'], square)
end program
