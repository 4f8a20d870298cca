! Parallel loops under a distributed loop: in one branch, in both, and with team-level stores between.
! KERNELS: generic-spmd generic-spmd generic-spmd generic-spmd
! OUTPUT: 1 1 1 1 1 1
! OUTPUT: 2 2 2 2 2 2
! OUTPUT: 1 1 1 1 1 1
! OUTPUT: 2 2 2 2 2 2
! OUTPUT: 3 3 2 2 2 2
! OUTPUT: 3 3 2 2 2 2
program main
  implicit none
  logical :: yes
  yes = command_argument_count() == 0
  call one_branch(yes)
  call one_branch(.not. yes)
  call both_branches(yes)
  call both_branches(.not. yes)
  call then_serial()
  call then_parallel()
contains
  subroutine one_branch(condition)
    logical :: condition
    integer :: v(2, 3), i, j
    v = 0
    !$omp target teams distribute map(tofrom: v)
    do i = 1, 2
      if (condition) then
        !$omp parallel do
        do j = 1, 3
          v(i, j) = v(i, j) + 1
        end do
      else
        do j = 1, 3
          v(i, j) = v(i, j) + 2
        end do
      end if
    end do
    print '(*(i0,1x))', v
  end subroutine

  subroutine both_branches(condition)
    logical :: condition
    integer :: v(2, 3), i, j
    v = 0
    !$omp target teams distribute map(tofrom: v)
    do i = 1, 2
      if (condition) then
        !$omp parallel do
        do j = 1, 3
          v(i, j) = v(i, j) + 1
        end do
      else
        !$omp parallel do
        do j = 1, 3
          v(i, j) = v(i, j) + 2
        end do
      end if
    end do
    print '(*(i0,1x))', v
  end subroutine

  subroutine then_serial()
    integer :: v(2, 3), i, j
    v = 0
    !$omp target teams distribute map(tofrom: v)
    do i = 1, 2
      !$omp parallel do
      do j = 1, 3
        v(i, j) = v(i, j) + 1
      end do
      v(i, 1) = v(i, 1) + 1
      do j = 1, 3
        v(i, j) = v(i, j) + 1
      end do
    end do
    print '(*(i0,1x))', v
  end subroutine

  subroutine then_parallel()
    integer :: v(2, 3), i, j
    v = 0
    !$omp target teams distribute map(tofrom: v)
    do i = 1, 2
      !$omp parallel do
      do j = 1, 3
        v(i, j) = v(i, j) + 1
      end do
      v(i, 1) = v(i, 1) + 1
      !$omp parallel do
      do j = 1, 3
        v(i, j) = v(i, j) + 1
      end do
    end do
    print '(*(i0,1x))', v
  end subroutine
end program
