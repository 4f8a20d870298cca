! The initial thread passes barriers after a deferred target region and a parallel one.
program p
  implicit none
  integer :: s, k, i, a(10)
  s = 0
  do k = 1, 4
    !$omp target map(s) nowait
    s = s + 1
    !$omp end target
    !$omp barrier
    !$omp parallel do num_threads(2)
    do i = 1, 10
      a(i) = s
    end do
    !$omp barrier
  end do
  print '(i0)', a(10)
end program
