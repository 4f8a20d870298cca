! An absent argument stays absent in `private`, `firstprivate`, `use_device_addr`, `has_device_addr`
! and `present`, on a target construct and on the constructs in it.
module routines
  implicit none
contains
  integer function total(number, list)
    !$omp declare target
    integer, optional :: number, list(:)
    total = 0
    if (present(number)) total = number
    if (present(list)) total = total + list(2)
  end function

  subroutine copy(number, fixed, shaped, held, text)
    integer, optional :: number, fixed(3), shaped(:)
    integer, optional, allocatable :: held(:)
    character(*), optional :: text
    integer :: seen(6), i

    seen = 0
    !$omp target firstprivate(number, fixed, shaped, held, text) nowait
    seen(1) = total(number, fixed) + total(list=shaped)
    if (present(held)) seen(2) = held(1)
    if (present(text)) seen(2) = seen(2) + ichar(text(2:2))
    !$omp end target
    !$omp taskwait

    !$omp target private(number, fixed, shaped, held)
    seen(3) = count([present(number), present(fixed), present(shaped), present(held)])
    !$omp end target

    !$omp target teams distribute parallel do firstprivate(number, fixed, held)
    do i = 4, 5
      seen(i) = total(number, fixed) + total(list=shaped)
      if (present(held)) seen(i) = seen(i) + held(1)
    end do

    !$omp target data map(to: fixed)
    !$omp target map(present, alloc: fixed)
    if (present(fixed)) seen(6) = fixed(3)
    !$omp end target
    !$omp end target data
    print '(*(i0,1x))', seen
  end subroutine

  subroutine translate(list, extra)
    integer, target :: list(:)
    integer, optional, target :: extra(:)
    !$omp target data map(list, extra)
    !$omp target data use_device_addr(list, extra)
    call fill(list, extra)
    !$omp target has_device_addr(list, extra)
    list(2) = total(list=extra)
    !$omp end target
    !$omp end target data
    !$omp end target data
  end subroutine

  subroutine fill(list, extra)
    integer :: list(:)
    integer, optional :: extra(:)
    !$omp target has_device_addr(list, extra)
    list(1) = 7
    if (present(extra)) list(1) = extra(1)
    !$omp end target
  end subroutine
end module

program main
  use routines
  implicit none
  integer, allocatable :: held(:), empty(:)
  integer, target :: list(4)

  held = [100]
  call copy() ! OUTPUT: 0 0 0 0 0 0
  call copy(1, [1, 2, 3], [4, 5], held, 'AB') ! OUTPUT: 8 166 4 108 108 3

  list = [1, 2, 3, 4]
  call translate(list(1:3:2))
  print '(*(i0,1x))', list ! OUTPUT: 7 2 0 4
  call translate(list(1:3:2), list(4:2:-2))
  print '(*(i0,1x))', list ! OUTPUT: 4 2 2 4

  allocate (empty(0))
  !$omp target map(present, alloc: empty)
  list(1) = size(empty)
  !$omp end target
  print '(i0)', list(1) ! OUTPUT: 0
end
