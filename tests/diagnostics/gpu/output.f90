! COMMAND: lower --offload=simt
program main
  !$omp target
  print *, 1 ! error: Fortran input and output ('_FortranAioBeginExternalListOutput') cannot run on a GPU
  !$omp end target
end program
