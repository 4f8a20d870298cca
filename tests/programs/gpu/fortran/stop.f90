! One thread stops the program, while its team waits for it.
! OUTPUT: host
! OUTPUT: device 77
! EXIT: 5
! STDERR: ERROR STOP: code 5
program main
  print '(a)', 'host'
  !$omp target parallel num_threads(8)
  !$omp single
  print '(a, i0)', 'device ', 77
  error stop 5
  !$omp end single
  !$omp end target parallel
  print '(a)', 'not reached'
end program
