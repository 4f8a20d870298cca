! Each construct prepares its copies of records, to any depth, and destroys them.
! OUTPUT: leaked F
! OUTPUT: finalized 5
! FILECHECK: print
include 'Inputs/heap.f90'

module records
  implicit none
  integer, parameter :: n = 2**20
  type box
    integer, allocatable :: v(:)
  end type
  type shelf
    type(box) :: boxes(2)
  end type
  type handle
    integer :: id = 0
  contains
    final :: release
  end type
  integer :: finalized = 0
contains
  subroutine release(h)
    type(handle) :: h
    !$omp atomic
    finalized = finalized + h%id
  end subroutine

  ! A private copy is allocated as the original is, and a firstprivate one has its values too.
  impure elemental subroutine check(s, first)
    type(shelf), intent(inout) :: s
    logical, intent(in) :: first
    if (allocated(s%boxes(1)%v) .or. .not. allocated(s%boxes(2)%v)) error stop 1
    if (size(s%boxes(2)%v) /= n) error stop 2
    if (first .and. s%boxes(2)%v(n) /= 7) error stop 3
    s%boxes(2)%v(n) = 8
  end subroutine

  subroutine constructs(one, row, open, held)
    type(shelf) :: one, row(2), open(:)
    type(shelf), allocatable :: held(:), none
    type(box) :: flat
    integer :: i
    flat = one%boxes(2)
    !$omp parallel num_threads(2) private(one, row, open, held, none, flat)
    call check(one, .false.); call check(row, .false.); call check(open, .false.)
    call check(held, .false.)
    if (allocated(none) .or. size(flat%v) /= n) error stop 4
    !$omp end parallel
    !$omp parallel num_threads(2) firstprivate(one, row, open, held, none, flat)
    call check(one, .true.); call check(row, .true.); call check(open, .true.)
    call check(held, .true.)
    !$omp end parallel

    !$omp parallel num_threads(2)
    !$omp single private(one, open, held, none) firstprivate(row, flat)
    call check(one, .false.); call check(open, .false.); call check(held, .false.)
    call check(row, .true.)
    !$omp end single
    !$omp sections private(row) firstprivate(one, held)
    call check(one, .true.); call check(held, .true.); call check(row, .false.)
    !$omp end sections
    !$omp sections lastprivate(one, flat)
    call check(one, .false.)
    one%boxes(2)%v(n) = 7
    flat%v(1) = 5
    !$omp end sections
    ! The last iteration must not assign to the original while another thread clones it.
    ! CHECK: omp.wsloop {{.*}}private(barrier: {{.*}}one_private
    !$omp do lastprivate(one)
    do i = 1, 2
      call check(one, .false.)
      one%boxes(2)%v(n) = 5 + i
    end do
    !$omp single
    !$omp task firstprivate(one) private(row)
    call check(one, .true.); call check(row, .false.)
    !$omp end task
    !$omp taskloop firstprivate(row) num_tasks(2)
    do i = 1, 2
      call check(row, .true.)
    end do
    !$omp end single
    !$omp end parallel

    !$omp teams num_teams(2) firstprivate(one) private(row)
    call check(one, .true.); call check(row, .false.)
    !$omp end teams
    if (flat%v(1) /= 5) error stop 5
  end subroutine
end module

program main
  use heap
  use records
  implicit none
  type(shelf) :: one, row(2), open(1)
  type(shelf), allocatable :: held(:)
  type(handle) :: h
  integer :: before
  allocate (one%boxes(2)%v(n), source=7)
  row = one; open = one; held = [one]
  call constructs(one, row, open, held)
  before = megabytes_in_use()
  call constructs(one, row, open, held)
  ! Each component has 4 megabytes.
  print '(a,l2)', 'leaked', megabytes_in_use() - before > 2

  !$omp parallel num_threads(2) private(h)
  h%id = 2
  !$omp end parallel
  !$omp single private(h)
  h%id = 1
  !$omp end single
  print '(a,i2)', 'finalized', finalized
end program
