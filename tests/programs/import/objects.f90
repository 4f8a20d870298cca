! Derived types, polymorphism, finalization, procedure pointers and internal procedures.
! FLAGS: -g
module shapes
  implicit none
  type, abstract :: shape
    character(8) :: label = 'plain'
  contains
    procedure(measure), deferred :: area
  end type
  abstract interface
    real function measure(self)
      import :: shape
      class(shape), intent(in) :: self
    end function
  end interface
  type, extends(shape) :: square
    real :: side = 2
  contains
    procedure :: area => square_area
  end type
  type, extends(shape) :: polygon
    real, allocatable :: x(:), y(:)
  contains
    procedure :: area => polygon_area
  end type
  type :: holder
    class(shape), allocatable :: it
  end type
  type :: node
    integer :: key = 0
    type(node), pointer :: next => null()
  end type
  type :: guard
    integer :: id = 0
  contains
    final :: release
  end type
  type, bind(c) :: pair
    integer :: a
    real(8) :: b
  end type
  type, bind(c) :: wide
    real(8) :: v(5)
  end type
  interface operator(+)
    module procedure add_pairs
  end interface
  integer :: released = 0
contains
  real function square_area(self)
    class(square), intent(in) :: self
    square_area = self%side**2
  end function

  real function polygon_area(self)
    class(polygon), intent(in) :: self
    polygon_area = abs(sum(self%x * cshift(self%y, 1) - self%y * cshift(self%x, 1))) / 2
  end function

  subroutine release(self)
    type(guard), intent(inout) :: self
    released = released + self%id
  end subroutine

  elemental type(pair) function add_pairs(p, q)
    type(pair), intent(in) :: p, q
    add_pairs = pair(p%a + q%a, p%b + q%b)
  end function

  type(wide) function doubled(w, p) bind(c)
    type(wide), value :: w
    type(pair), value :: p
    doubled%v = w%v * p%a + p%b
  end function

  recursive integer function total(list) result(r)
    type(node), pointer, intent(in) :: list
    r = 0
    if (associated(list)) r = list%key + total(list%next)
  end function

  subroutine describe(thing)
    class(*), intent(in) :: thing
    select type (thing)
    type is (integer)
      print '(a, i3)', 'integer', thing
    type is (square)
      print '(a, f5.1)', 'square', thing%side
    class is (shape)
      print '(2a)', 'shape ', trim(thing%label)
    class default
      print '(a)', 'other'
    end select
  end subroutine

  integer function apply(f, x)
    interface
      integer function f(x)
        integer, intent(in) :: x
      end function
    end interface
    integer, intent(in) :: x
    apply = f(f(x))
  end function
end module

subroutine closures(offset)
  use shapes
  integer, intent(in) :: offset
  print '(i4)', apply(shifted, 1)
contains
  integer function shifted(x)
    integer, intent(in) :: x
    shifted = x + offset
  end function
end subroutine

program objects
  use shapes
  implicit none
  type(holder) :: things(2), copy
  type(node), pointer :: list, fresh
  type(pair) :: pairs(2)
  type(wide) :: w
  procedure(square_area), pointer :: method
  integer :: i

  allocate (things(1)%it, source=square(label='tile', side=3.0))
  allocate (things(2)%it, source=polygon('wedge', [0.0, 4.0, 0.0], [0.0, 0.0, 3.0]))
  do i = 1, 2
    print '(a, f6.1)', things(i)%it%label, things(i)%it%area()
    call describe(things(i)%it)
  end do
  copy = things(2)
  print '(f6.1, 2l2)', copy%it%area(), same_type_as(copy%it, things(1)%it), &
    same_type_as(copy%it, things(2)%it)
  call describe(4)
  call describe('text')
  method => square_area
  print '(f6.1)', method(square())

  list => null()
  do i = 1, 4
    allocate (fresh)
    fresh = node(i, list)
    list => fresh
  end do
  print '(i4)', total(list)

  block
    type(guard) :: g
    g%id = 9
  end block
  print '(i4)', released

  pairs = [pair(1, 0.5d0), pair(2, 1.5d0)] + pair(10, 1d0)
  associate (last => pairs(2))
    w = doubled(wide([1, 2, 3, 4, 5]), last)
  end associate
  print '(2(i4, f5.1), 5f6.1)', pairs, w%v
  call closures(20)
end program
