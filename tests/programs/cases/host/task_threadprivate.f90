! A task uses the threadprivate copy of the thread that runs it.
! That thread must not sleep, since libomp need not wake it for a task.
! ENV: OMP_WAIT_POLICY=active KMP_BLOCKTIME=infinite
module m
  integer :: calls = 0
  !$omp threadprivate(calls)
end
program p
  use m
  use omp_lib
  integer :: seen
  !$omp parallel num_threads(2)
  calls = 10 + omp_get_thread_num()
  !$omp barrier
  if (omp_get_thread_num() == 0) then
    seen = 0
    !$omp task shared(seen)
    !$omp atomic write
    seen = calls        ! thread 1 runs this, since thread 0 is waiting below
    !$omp end task
    block
      integer :: s
      do
        !$omp atomic read
        s = seen
        if (s /= 0) exit
      end do
    end block
  end if
  !$omp end parallel
  print '(i0)', seen
end
