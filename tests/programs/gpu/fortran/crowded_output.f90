! Many threads write more than the channel to the host holds, to a file that the host then checks.
! OFFLOAD: cpu simt
! THREADS: 4
! OUTPUT: T T
program main
  implicit none
  integer, parameter :: n = 6000
  integer :: unit, i, k, status, row(9), seen(n)
  logical :: whole
  open (newunit=unit, status='scratch')
  !$omp target teams distribute parallel do
  do i = 1, n
    write (unit, '(9i7)') i, -i, [(i + k, k = 1, 7)]
  end do
  rewind (unit)
  seen = 0
  whole = .true.
  do
    read (unit, *, iostat=status) row
    if (status /= 0) exit
    i = row(1)
    seen(i) = seen(i) + 1
    whole = whole .and. all(row == [i, -i, (i + k, k = 1, 7)])
  end do
  print '(l1, 1x, l1)', whole, all(seen == 1)
end program
