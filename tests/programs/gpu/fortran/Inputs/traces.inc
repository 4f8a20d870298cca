! A trace records values and shapes, so that what a kernel computes can be compared with the host's.
module traces
  implicit none
  type trace
    integer :: count, step
    real(8) :: values(2500)
    integer(2) :: steps(2500)
  end type
contains
  subroutine add(t, value)
    type(trace) :: t
    real(8), value :: value
    t%count = t%count + 1
    t%values(t%count) = value
    t%steps(t%count) = t%step
  end subroutine

  subroutine add_any(t, x)
    type(trace) :: t
    class(*) :: x
    integer :: i
    select type (x)
    type is (integer(1)); call add(t, dble(x))
    type is (integer(2)); call add(t, dble(x))
    type is (integer(4)); call add(t, dble(x))
    type is (integer(8)); call add(t, dble(x))
    type is (integer(16)); call add(t, dble(x))
    type is (real(4)); call add(t, dble(x))
    type is (real(8)); call add(t, x)
    type is (complex(4)); call add(t, dble(x%re)); call add(t, dble(x%im))
    type is (complex(8)); call add(t, x%re); call add(t, x%im)
    type is (logical(1)); call add(t, merge(1d0, 0d0, x))
    type is (logical(4)); call add(t, merge(1d0, 0d0, x))
    type is (character(*))
      call add(t, dble(len(x)))
      do i = 1, len(x)
        call add(t, dble(ichar(x(i:i))))
      end do
    class default
      t%count = -huge(1)
    end select
  end subroutine

  ! Each call is one step.
  recursive subroutine see(t, x)
    type(trace) :: t
    class(*) :: x(..)
    integer :: i, j, k
    t%step = t%step + 1
    do i = 1, rank(x)
      call add(t, dble(size(x, i)))
    end do
    select rank (x)
    rank (0)
      call add_any(t, x)
    rank (1)
      do i = 1, size(x)
        call add_any(t, x(i))
      end do
    rank (2)
      do j = 1, size(x, 2); do i = 1, size(x, 1)
        call add_any(t, x(i, j))
      end do; end do
    rank (3)
      do k = 1, size(x, 3); do j = 1, size(x, 2); do i = 1, size(x, 1)
        call add_any(t, x(i, j, k))
      end do; end do; end do
    end select
  end subroutine

  subroutine compare(host, device)
    type(trace) :: host, device
    integer :: i
    do i = 1, min(host%count, device%count)
      associate (a => host%values(i), b => device%values(i))
        if (a == b .or. (a /= a .and. b /= b) .or. abs(a - b) < 1d-6 * abs(a)) cycle
        print *, 'step', host%steps(i), 'gives', b, 'and on the host', a
        if (host%count /= device%count) exit
      end associate
    end do
    if (host%count /= device%count) print *, device%count, 'values, and on the host', host%count
  end subroutine
end module
