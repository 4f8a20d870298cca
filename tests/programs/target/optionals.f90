! An absent argument is absent in a construct too, however the construct gets it.
! OFFLOAD: none cpu simt
! OUTPUT: none 0 0 0 0 0 0 0 0
! OUTPUT: all 2 3 4 5 6 7 2 2
! OUTPUT: some 0 3 0 5 0 7 0 0
! OUTPUT: loop 1 1 1 1 1 1 1 1
! OUTPUT: loop 2 2 2 2 2 2 2 2
! OUTPUT: loop 5 5 5 5 5 5 5 5
! OUTPUT: task 0 0 0 0 0 0 0 0
! OUTPUT: task 4 4 4 0 0 0 0 0
! OUTPUT: pointer 1 0 0 0 0 0 0 0
module kernels
  implicit none
contains
  integer function value_of(n)
    !$omp declare target
    integer, optional :: n
    value_of = 0
    if (present(n)) value_of = n
  end function

  subroutine look(seen, n, shaped, fixed, heap, z, text)
    integer :: seen(8)
    integer, optional :: n, shaped(:), fixed(2)
    integer, optional, allocatable :: heap(:)
    complex(8), optional :: z
    character(*), optional :: text
    !$omp target
    seen = 0
    if (present(n)) seen(1) = n
    if (present(shaped)) seen(2) = shaped(2)
    if (present(fixed)) seen(3) = fixed(2)
    if (present(heap)) seen(4) = heap(2)
    if (present(z)) seen(5) = int(aimag(z))
    if (present(text)) seen(6) = iachar(text(2:2)) - iachar('0')
    seen(7) = value_of(n)
    !$omp end target
    call hosted()
  contains
    subroutine hosted()
      !$omp target
      if (present(n)) seen(8) = n
      !$omp end target
    end subroutine
  end subroutine

  subroutine scale(a, factor, shift)
    integer :: a(:), i
    integer, optional :: factor, shift(:)
    !$omp target data map(to: shift)
    !$omp target teams distribute parallel do map(to: shift)
    do i = 1, size(a)
      if (present(factor)) a(i) = a(i) * factor
      if (present(shift)) a(i) = a(i) + shift(i)
    end do
    !$omp end target data
  end subroutine

  subroutine copied(seen, n)
    integer :: seen(8)
    integer, optional :: n
    seen = 0
    !$omp task shared(seen)
    if (present(n)) seen(1) = n
    !$omp end task
    !$omp taskwait
    !$omp parallel firstprivate(n) num_threads(1)
    seen(2) = value_of(n)
    !$omp task
    if (present(n)) seen(3) = max(n, 1)
    !$omp end task
    !$omp end parallel
  end subroutine

  ! A variable of the program stays mapped, though it is set only if an argument is present.
  subroutine aim(seen, given)
    integer :: seen(8)
    integer, optional, pointer :: given
    integer, pointer :: own
    nullify (own)
    if (present(given)) own => given
    !$omp target
    seen = 0
    if (.not. associated(own)) seen(1) = 1
    !$omp end target
  end subroutine
end module

program main
  use kernels
  implicit none
  integer :: seen(8), threes(8) = 3
  integer, allocatable :: heap(:)
  character(*), parameter :: form = '(a, 8(1x, i0))'

  heap = [0, 5]
  call look(seen)
  print form, 'none', seen
  call look(seen, 2, threes, [0, 4], heap, (0d0, 6d0), '07')
  print form, 'all', seen
  call look(seen, shaped=threes, heap=heap, text='07')
  print form, 'some', seen

  seen = 1
  call scale(seen)
  print form, 'loop', seen
  call scale(seen, 2)
  print form, 'loop', seen
  call scale(seen, shift=threes)
  print form, 'loop', seen

  call copied(seen)
  print form, 'task', seen
  call copied(seen, 4)
  print form, 'task', seen

  call aim(seen)
  print form, 'pointer', seen
end program
