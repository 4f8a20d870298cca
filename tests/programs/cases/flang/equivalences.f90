! The private copy of a variable in an `equivalence` has room for all of it.
! OUTPUT: 1264
! OUTPUT: 240 HHHHHHHHHHHHHHHHHHHH -8 40
program main
  implicit none
  type record
    sequence
    integer :: a(5)
  end type
  type(record) :: u, v
  integer :: c(0:29), k, d(4), total, i
  complex(8) :: z
  character(20) :: s
  character :: letters(20)
  equivalence (c(2), k), (s, letters), (z, d), (u, v)
  c = [(i, i = 1, 30)]
  s = 'abcdefghijklmnopqrst'
  z = (1, 15)
  u%a = 7
  total = 0
  !$omp parallel firstprivate(c, s, z, u) reduction(+: total) num_threads(2)
  total = total + sum(c) + c(0) + ichar(s(20:20)) + int(aimag(z)) + sum(u%a)
  !$omp end parallel
  print '(i0)', total
  !$omp parallel do lastprivate(c, s, z, u)
  do i = 1, 8
    c = i
    s = repeat(achar(64 + i), 20)
    z = cmplx(i, -i, 8)
    u%a = i
  end do
  print '(i0,1x,a,2(1x,i0))', sum(c), s, int(aimag(z)), sum(u%a)
end program
