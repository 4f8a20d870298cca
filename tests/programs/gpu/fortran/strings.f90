! Assignment and comparison of strings, and their intrinsics.
! OUTPUT: 22 steps
include 'Inputs/traces.inc'
module subject
  use traces
  implicit none
contains
  subroutine cases(t, one, two)
    type(trace) :: t
    integer :: one, two
    character(6) :: long(3), s
    character(2) :: short(3)
    character(:), allocatable :: free, list(:)
    character(4), allocatable :: fixed(:)
    character(3, kind=4) :: wide(2)
    character(5, kind=4) :: wider(2)
    s = '  ab'
    short = ['x ', 'yz', ' w']
    long = short
    call see(t, long)
    long = s
    long(2:) = long(:2)(3:) // 'tail'
    short = long
    call see(t, short)
    long(:)(2:) = long(3:1:-1)(:4)
    call see(t, long)

    free = s
    free = trim(free) // '!'
    free = free(two:)
    call see(t, free)
    list = short
    list = [character(3) :: list, 'more']
    call see(t, list)
    list = 'q'
    call see(t, list)
    fixed = short(:two)
    call see(t, fixed)
    fixed = long
    call see(t, fixed)

    call see(t, trim(s(:two)))
    call see(t, adjustl(s))
    call see(t, adjustr(s))
    call see(t, adjustr(short))
    call see(t, repeat(s(3:5), two) // repeat(s, one - 1))
    call see(t, len_trim(long))
    call see(t, max(s, free, 'A') // min(s, free))
    call see(t, [s == s(:4), s < free, lge(s(3:), 'ab' // achar(9)), s(:two) > char(200)])
    call see(t, short > 'b')
    call see(t, [index(free, 'b'), index(s, ' ', .true.), scan(s, 'ba'), verify(s, ' a', one == 1)])

    wide = [4_'a' // char(1000 * one, 4) // 4_' ', 4_'  b']
    wider = wide
    call see(t, transfer(wider, [0]))
    call see(t, transfer(adjustl(wider(2)) // trim(wider(1)), [0]))
    call see(t, [wider(1) == wide(1), wider(1) > 4_'az'])
    call see(t, [index(wider(1), char(1000, 4)), scan(wider(2), 4_'b'), verify(wider(2), 4_' ')])
  end subroutine
end module
include 'Inputs/compare.inc'
