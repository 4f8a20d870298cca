! What remains of Fortran's input and output, and of its intrinsics, that a GPU cannot run.
! COMMAND: lower --offload=simt
program main
  !$omp target
  read *, i ! error: Fortran input and output other than formatted output to a unit ('_FortranAioBeginExternalListInput') cannot run on a GPU
  !$omp end target
end program
! -----
program main
  character(8) :: text
  !$omp target
  write (text, *) 1 ! error: ('_FortranAioBeginInternalListOutput') cannot run on a GPU
  write (6) 1 ! error: ('_FortranAioBeginUnformattedOutput') cannot run on a GPU
  !$omp end target
end program
! -----
program main
  !$omp target
  write (*, *, iostat=i) 1 ! error: a statement with 'iostat', 'iomsg' or 'err' cannot run on a GPU
  !$omp end target
end program
! -----
program main
  namelist /group/ i
  !$omp target map(i)
  write (*, nml=group) ! error: ('_FortranAioOutputNamelist') cannot run on a GPU
  !$omp end target
end program
! -----
module types
  type bound
    integer :: k
  contains
    procedure :: show
    generic :: write(formatted) => show
  end type
  type holder
    type(bound) :: part
  end type
contains
  subroutine show(x, unit, form, list, status, message)
    class(bound), intent(in) :: x
    integer, intent(in) :: unit, list(:)
    character(*), intent(in) :: form
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    status = 0
  end subroutine
  subroutine talk(x)
    type(holder) :: x
    !$omp target
    print *, x ! error: defined output cannot run on a GPU; print the record's components
    !$omp end target
  end subroutine
end module
! -----
subroutine search(a, b, dim, at)
  real(10) :: a(2, 2), b(2)
  integer :: dim, at(2)
  !$omp target
  b = sum(a, dim) ! error: on a GPU, this form of the intrinsic takes real and complex arguments only of the kinds 4 and 8
  at = findloc(a, b(1)) ! error: only of the kinds 4 and 8
  !$omp end target
end subroutine
