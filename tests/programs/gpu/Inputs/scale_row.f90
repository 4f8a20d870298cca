subroutine scale_row(row, factor, threads)
  use omp_lib
  implicit none
  !$omp declare target
  integer :: row(50), factor, threads, own, j
  own = factor
  !$omp parallel do
  do j = 1, 50
    row(j) = own * j
    if (j == 50) threads = omp_get_num_threads()
  end do
end subroutine
