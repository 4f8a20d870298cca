! Static loops of the same length give each thread the same iterations, `ordered` or not.
program main
  use omp_lib
  implicit none
  integer :: plain(10), ordered(10), chosen(10), sequence, i, n

  do n = 3, 10, 7
    sequence = 0
    !$omp target map(plain, ordered, chosen, sequence)
    call omp_set_schedule(omp_sched_static, 0)
    !$omp parallel num_threads(4)
    !$omp do schedule(static) ordered
    do i = 1, n
      ordered(i) = omp_get_thread_num()
      !$omp ordered
      sequence = 2 * sequence + i
      !$omp end ordered
    end do
    !$omp end do nowait
    !$omp do schedule(static)
    do i = 1, n
      plain(i) = omp_get_thread_num()
    end do
    !$omp do schedule(runtime)
    do i = 1, n
      chosen(i) = omp_get_thread_num()
    end do
    !$omp end parallel
    !$omp end target
    print '(*(i0,1x))', plain(:n), count(ordered(:n) /= plain(:n) .or. chosen(:n) /= plain(:n)), sequence
  end do
end program
! OUTPUT: 0 1 2 0 11
! OUTPUT: 0 0 0 1 1 1 2 2 3 3 0 2036
