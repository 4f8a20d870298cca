! Tells how much memory the program has taken from malloc and not given back.
module heap
  use iso_c_binding
  implicit none
  private
  public :: megabytes_in_use
  type, bind(c) :: usage
    integer(c_size_t) :: arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, &
                         fordblks, keepcost
  end type
  interface
    type(usage) function mallinfo2() bind(c)
      import usage
    end function
  end interface
contains
  integer function megabytes_in_use()
    type(usage) :: now
    now = mallinfo2()
    megabytes_in_use = int((now%uordblks + now%hblkhd) / 2**20)
  end function
end module
