! Rewriting a directive changes nothing else: backslashes stay single, and macros expand only once.
! OUTPUT: 9 3
! OUTPUT: a\n\\b\ 7
! OUTPUT: 121 80 h\n
#undef _OPENMP
#undef __flang__
module texts
  character(*), parameter :: path = 'a\n\\b\'
end module

program main
  use texts
  integer :: x, z, total, i, __flang__
  character(:), allocatable :: long
  common /a/ x /b/ z
  !$omp threadprivate(/a/, /b/)
  x = 1
  z = 2
  total = 0
  __flang__ = 3
  !$omp parallel copyin(/a/, /b/) num_threads(3) reduction(+: total)
  total = total + x + z
  !$omp end parallel
  print '(i0,1x,i0)', total, __flang__
  print '(a,1x,i0)', path, len(path)
  long = '\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n&
         &\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\nnnnnnnnnnnnnnnnnnnnx'
  print 10, len(long), count([(long(i:i) == achar(92), i = 1, len(long))])
10 format(i0, 1x, i0, 1x, 3hh\n)
end program
