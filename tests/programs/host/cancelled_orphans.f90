! Any one thread cancels a team whose other threads go on to barriers and loops in a procedure.
! Nothing hangs, and the loops of later teams are whole.
! ENV: OMP_CANCELLATION=true
! THREADS: 1 3
module steps
  use omp_lib
  implicit none
  integer :: runs = 0
contains
  subroutine count()
    !$omp atomic
    runs = runs + 1
  end subroutine

  subroutine loops()
    integer :: round, i
    do round = 1, 10
      !$omp do schedule(dynamic)
      do i = 1, 4
        call count()
      end do
      !$omp end do nowait
      !$omp do ordered
      do i = 1, 6
        !$omp ordered
        call count()
        !$omp end ordered
      end do
      !$omp end do nowait
    end do
  end subroutine

  subroutine barriers()
    integer :: copied
    !$omp barrier
    !$omp single
    copied = 1
    !$omp end single copyprivate(copied)
    !$omp parallel num_threads(1) ! whose loops have nothing to do with the outer team
    call loops()
    !$omp end parallel
    !$omp barrier
    !$omp barrier
  end subroutine

  subroutine team(canceller)
    integer :: canceller
    runs = 0
    !$omp parallel
    !$omp cancel parallel if(omp_get_thread_num() == canceller)
    call loops()
    call barriers()
    !$omp barrier
    !$omp masked
    runs = runs + 1000 - 100 * omp_get_num_threads()
    !$omp end masked
    !$omp end parallel
  end subroutine
end module

program main
  use steps
  implicit none
  integer :: round, finished, whole
  finished = 0
  whole = 0
  do round = 1, 6
    call team(mod(round, omp_get_max_threads()))
    if (runs >= 1000) finished = finished + 1
    call team(-1)
    if (runs == 1100) whole = whole + 1
  end do
  print '(i0,1x,i0)', finished, whole ! OUTPUT: 0 6
end program
