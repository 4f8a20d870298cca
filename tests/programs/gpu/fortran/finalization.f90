! Final subroutines run at the same points and in the same order as on the host.
! OUTPUT: 34 steps
include 'Inputs/traces.inc'
module subject
  use traces
  implicit none
  type base
    type(trace), pointer :: log => null()
    integer :: id = 0
  contains
    final :: end_scalar, end_vector, end_matrix
  end type
  type each
    type(trace), pointer :: log => null()
    integer :: id = 0
  contains
    final :: end_each
  end type
  type, extends(base) :: child
    type(each) :: inner(2)
    class(base), allocatable :: owned
  contains
    final :: end_child
  end type
contains
  subroutine end_scalar(x)
    type(base) :: x
    if (associated(x%log)) call see(x%log, x%id)
  end subroutine

  subroutine end_vector(x)
    type(base) :: x(:)
    if (associated(x(1)%log)) call see(x(1)%log, x%id)
  end subroutine

  subroutine end_matrix(x)
    type(base), contiguous :: x(:, :)
    if (associated(x(1, 1)%log)) call see(x(1, 1)%log, x%id)
  end subroutine

  impure elemental subroutine end_each(x)
    type(each), intent(inout) :: x
    if (associated(x%log)) call see(x%log, -x%id)
  end subroutine

  subroutine end_child(x)
    type(child) :: x(..)
    select rank (x)
    rank (0)
      if (associated(x%log)) call see(x%log, 'child')
    rank (1)
      if (associated(x(1)%log)) call see(x(1)%log, 'children')
    end select
  end subroutine

  subroutine fill(t, x, id)
    type(trace), target :: t
    type(child) :: x
    integer :: id
    x%log => t; x%inner(1)%log => t; x%inner(2)%log => t
    x%id = id; x%inner%id = [id + 1, id + 2]
    allocate (x%owned)
    x%owned%log => t
    x%owned%id = id + 3
  end subroutine

  subroutine reset(x)
    type(base), intent(out) :: x(:, :)
  end subroutine

  function made(t, n) result(x)
    type(trace), target :: t
    integer :: n, i
    type(base) :: x(n)
    do i = 1, n
      x(i)%log => t
      x(i)%id = 50 + i
    end do
  end function

  function made_any(t) result(x)
    type(trace), target :: t
    class(child), allocatable :: x
    allocate (x)
    call fill(t, x, 60)
  end function

  subroutine take(t, x)
    type(trace) :: t
    class(base), value :: x
    call see(t, 100 * x%id)
  end subroutine

  subroutine cases(t, one, two)
    type(trace), target :: t
    integer :: one, two, i
    type(child) :: local, other
    class(base), allocatable :: list(:), moved(:)
    type(base) :: grid(3, 2)
    call fill(t, local, 10)
    call fill(t, other, 20)
    local = other
    call see(t, 'assigned')

    allocate (child :: list(two))
    select type (list)
    type is (child)
      call fill(t, list(1), 30)
      call fill(t, list(2), 40)
    end select
    call move_alloc(list, moved)
    call see(t, 'moved')
    deallocate (moved)

    grid(1, 1)%log => t
    grid%id = reshape([(i, i = one, 6)], [3, 2])
    call reset(grid(::two, :))
    call see(t, grid%id)

    grid(:two, 2) = made(t, two)
    call take(t, made_any(t))
  end subroutine
end module
include 'Inputs/compare.inc'
