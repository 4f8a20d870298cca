! A barrier waits for a deferred region, though a league and a target region with barriers of their
! own have come between.
! OUTPUT: 1 2
! So does the end of a region of one thread, after another such region and a nested one.
! OUTPUT: 3 4
program main
  implicit none
  integer :: first(1), second(1), i
  first = 0
  second = 0
  call defer(first, 1)
  !$omp teams distribute num_teams(1)
  do i = 1, 1
    call wait
  end do
  !$omp barrier
  i = first(1)
  call defer(second, 2)
  !$omp target if(i < 0)
  call wait
  !$omp end target
  !$omp barrier
  print '(i0,1x,i0)', i, second
  !$omp parallel num_threads(1)
  call defer(first, 3)
  !$omp end parallel
  !$omp parallel num_threads(1)
  !$omp parallel num_threads(1)
  call wait
  !$omp end parallel
  call defer(second, 4)
  !$omp end parallel
  print '(i0,1x,i0)', first, second
contains
  subroutine defer(result, n)
    integer :: result(1)
    integer, value :: n
    integer, volatile :: step
    !$omp target nowait map(from: result)
    do step = 1, 200000
    end do
    result(1) = n
    !$omp end target
  end subroutine
end program

subroutine wait
  !$omp declare target
  !$omp barrier
end subroutine
