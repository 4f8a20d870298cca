! Records with allocatable components: defaults, assignment, allocation and dynamic types.
! OUTPUT: 85 steps
include 'Inputs/traces.inc'
module subject
  use traces
  implicit none
  type leaf
    integer :: k = 7
    real, allocatable :: v(:)
    character(3) :: tags(2) = 'ab'
  end type
  type, extends(leaf) :: twig
    complex(8) :: z = (1, 2)
  end type
  type branch
    type(leaf) :: first
    type(leaf), allocatable :: rest(:)
    character(:), allocatable :: name
    class(leaf), allocatable :: any
    integer, pointer :: p(:) => null()
    procedure(twice), pointer, nopass :: f => null()
  end type
  type node
    type(node), allocatable :: left, right
    integer :: value = 0
  end type
  type counted
    integer :: copies = 0
  contains
    procedure :: count_copy
    generic :: assignment(=) => count_copy
  end type
  type holder
    type(counted) :: one, several(2)
    type(counted), allocatable :: dynamic
  end type
contains
  integer function twice(x)
    integer :: x
    twice = 2 * x
  end function

  elemental subroutine count_copy(to, from)
    class(counted), intent(inout) :: to
    type(counted), intent(in) :: from
    to%copies = 10 * to%copies + from%copies + 1
  end subroutine

  subroutine see_leaf(t, x)
    type(trace) :: t
    class(leaf) :: x
    call see(t, x%tags)
    if (allocated(x%v)) then
      call see(t, [real(x%k), real(lbound(x%v)), x%v])
    else
      call see(t, x%k)
    end if
    select type (x)
    class is (twig)
      call see(t, x%z)
    end select
  end subroutine

  subroutine see_branch(t, x)
    type(trace) :: t
    type(branch) :: x
    integer :: i
    call see(t, [allocated(x%rest), allocated(x%name), associated(x%p), associated(x%f)])
    call see_leaf(t, x%first)
    if (allocated(x%name)) call see(t, x%name)
    if (allocated(x%any)) call see_leaf(t, x%any)
    if (.not. allocated(x%rest)) return
    do i = 1, size(x%rest)
      call see_leaf(t, x%rest(i))
    end do
  end subroutine

  subroutine reset(x)
    type(branch), intent(out) :: x
  end subroutine

  subroutine cases(t, one, two)
    type(trace) :: t
    integer :: one, two
    call assign_records(t, one, two)
    call assign_trees(t, 20 * one)
    call assign_by_definition(t)
    call allocate_variables(t, one, two)
    call change_types(t, two)
  end subroutine

  subroutine assign_records(t, one, two)
    type(trace) :: t
    integer :: one, two, i
    integer, target :: cells(3)
    type(branch) :: a, b, both(2)
    type(leaf), allocatable :: list(:)
    call see_branch(t, a)
    allocate (a%first%v(-1:one), source=1.5)
    a%rest = [(leaf(i, [real :: i, two]), i = 1, 3)]
    a%name = 'alpha'
    a%any = twig(v=[9.0], z=(3, 4))
    a%p => cells
    a%f => twice
    b = a
    a%first%v = 0; a%rest(2)%v = [5.0]; a%name = 'z'; a%any = leaf()
    call see_branch(t, b)
    b = a
    call see_branch(t, b)
    b%rest(two:) = b%rest(:two)
    b = b
    both = b
    call reset(b)
    call see_branch(t, b)
    call see_branch(t, both(2))
    both(1) = b
    call see_branch(t, both(1))

    list = a%rest
    list = [list(3:1:-two), leaf(), pack(list, list%k == 2), cshift(list, one)]
    list = list(two:)
    do i = 1, size(list)
      call see_leaf(t, list(i))
    end do
  end subroutine

  subroutine assign_trees(t, depth)
    type(trace) :: t
    integer :: depth, i
    type(node), target :: root, copy
    type(node), pointer :: at
    at => root
    do i = 1, depth
      allocate (at%left, at%right)
      at%right%value = -i
      at => at%left
      at%value = i
    end do
    copy = root
    deallocate (root%left)
    at => copy
    do while (allocated(at%left))
      at%value = at%left%value * at%right%value
      i = i + at%value
      at => at%left
    end do
    call see(t, i)
  end subroutine

  subroutine assign_by_definition(t)
    type(trace) :: t
    type(holder) :: a, b
    allocate (a%dynamic)
    a%several(2)%copies = 3
    b = a
    b = a
    call see(t, [b%one%copies, b%several%copies, b%dynamic%copies])
  end subroutine

  subroutine allocate_variables(t, one, two)
    type(trace) :: t
    integer :: one, two, status(8)
    real, allocatable :: a(:, :), b(:, :)
    real(8), pointer :: p(:), q(:, :)
    type(leaf), pointer :: leaves(:)
    character(:), allocatable :: s
    character(:), pointer :: text
    character(60) :: message
    message = ''
    allocate (a(0:one, two:4), stat=status(1), errmsg=message)
    call see(t, message == '')
    allocate (a(5, 5), stat=status(2), errmsg=message)
    call see(t, message == '')
    a = reshape([1, 2, 3, 4, 5, 6], [2, 3])
    allocate (b, source=a)
    call see(t, [real(lbound(b)), b])
    deallocate (b, stat=status(3))
    deallocate (b, stat=status(4))
    allocate (b, mold=a(:, 3:))
    call see(t, ubound(b))
    call move_alloc(a, b, status(5))
    call see(t, [allocated(a), allocated(b)])
    call see(t, b)
    b = b(:, 3:)
    call see(t, b)
    allocate (a(2_8**30, 2_8**30 * one), stat=status(6))

    allocate (p(-two:one), source=2d0)
    q(1:2, 0:1) => p
    q(2, 1) = 8
    call see(t, p)
    deallocate (p, stat=status(7))
    deallocate (p, stat=status(8))
    call see(t, status)
    allocate (leaves(two))
    leaves(1)%v = [1.0]
    call see_leaf(t, leaves(2))
    deallocate (leaves)
    allocate (character(3 * one) :: s, text)
    s(:) = 'a'; text = 'bcde'
    call see(t, s // text)
    deallocate (text)
  end subroutine

  subroutine change_types(t, two)
    type(trace) :: t
    integer :: two
    class(leaf), allocatable :: a, b, many(:)
    class(*), allocatable :: u, v(:)
    class(*), pointer :: p
    type(twig), target :: sample
    allocate (twig :: a)
    call see_leaf(t, a)
    allocate (b, mold=a)
    allocate (many(two), source=a)
    call see_leaf(t, many(2))
    call see(t, [same_type_as(a, b), extends_type_of(a, leaf()), extends_type_of(leaf(), a)])
    call move_alloc(a, b)
    call see(t, [same_type_as(a, b), same_type_as(a, leaf()), same_type_as(u, u)])
    deallocate (b)
    call see(t, same_type_as(b, sample))
    u = 'text'
    call see(t, u)
    u = sample
    p => sample
    call see(t, [same_type_as(u, p), extends_type_of(p, b)])
    u = 2.5d0
    allocate (v(two), source=u)
    call see(t, v)
    deallocate (u)
    allocate (logical(1) :: u)
    allocate (integer(2) :: p)
    call see(t, [storage_size(u), storage_size(p)])
    deallocate (p)
  end subroutine
end module
include 'Inputs/compare.inc'
