! A frame beyond any GPU's stack, and recursion that needs more than the default 1 KB.
module kernels
  implicit none
contains
  subroutine huge_frame(k, r)
    !$omp declare target
    real(8) :: w(300, 300)
    integer :: k, r, i, j
    do j = k, k + 1
      do i = 1, 300
        w(i, j) = i * j + k
      end do
    end do
    w(300, 300) = 0
    r = nint(w(k, k + 1) + w(300, 300))
  end subroutine

  recursive integer function depth(n) result(d)
    !$omp declare target
    integer, value :: n
    integer, volatile :: own(400)
    own(n + 1) = 1
    d = 0
    if (n > 0) d = depth(n - 1) + own(n + 1)
  end function
end module

program large_frames
  use kernels
  implicit none
  integer :: r, s(64), k, j

  k = 3 + command_argument_count()
  !$omp target map(from: r)
  call huge_frame(k, r)
  !$omp end target
  print '(a,i0)', 'alone ', r  ! OUTPUT: alone 15

  !$omp target teams distribute parallel do map(from: s) thread_limit(8)
  do j = 1, 64
    call huge_frame(k, s(j))
  end do
  print '(a,i0)', 'together ', sum(s)  ! OUTPUT: together 960

  !$omp target teams distribute parallel do map(from: s)
  do j = 1, 64
    s(j) = depth(j)
  end do
  print '(a,i0)', 'recursion ', sum(s)  ! OUTPUT: recursion 2080
end program
