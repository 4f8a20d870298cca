! A clause takes the declaration of its identifier that is nearest, and has the variable's type.
! OUTPUT: 10 24.0 4
! OUTPUT: 24 24.0
! OUTPUT: 4 10.0
! OUTPUT: 10 10.0
module folds
  implicit none
  type pair
    integer :: a
  contains
    procedure, nopass :: plain
  end type
  !$omp declare reduction(fold : integer : omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  !$omp declare reduction(FOLD : real : omp_out = omp_out * omp_in) initializer(omp_priv = 1.0)
  !$omp declare reduction(fold : pair : omp_out = pair(max(omp_out%a, omp_in%a))) &
  !$omp   initializer(omp_priv = pair(0))
  interface
    subroutine elsewhere
    end subroutine
  end interface
contains
  subroutine hides
    !$omp declare reduction(fold : integer : omp_out = omp_out * omp_in) initializer(omp_priv = 1)
    integer :: k, n
    real :: x
    n = 1; x = 1
    !$omp parallel do reduction(fold : n, x)
    do k = 1, 4
      n = n * k; x = x * k
    end do
    print '(i0,f5.1)', n, x
    call inner
  contains
    subroutine inner
      !$omp declare reduction(fold : real : omp_out = omp_out + omp_in) initializer(omp_priv = 0.0)
      n = 0; x = 0
      block
        !$omp declare reduction(fold : integer : omp_out = max(omp_out, omp_in)) &
        !$omp   initializer(omp_priv = 0)
        !$omp parallel do reduction(fold : n, x)
        do k = 1, 4
          n = max(n, k); x = x + k
        end do
      end block
      print '(i0,f5.1)', n, x
    end subroutine
  end subroutine

  subroutine plain
    integer :: k, n
    real :: x
    type(pair) :: p
    n = 0; x = 1; p%a = 0
    !$omp parallel do reduction(fold : x, n) reduction(fold : p)
    do k = 1, 4
      n = n + k; x = x * k; p%a = max(p%a, k)
    end do
    print '(i0,f5.1,i2)', n, x, p%a
  end subroutine
end module

subroutine lists
  !$omp declare reduction(add : integer, real : omp_out = omp_out + omp_in) &
  !$omp   initializer(omp_priv = 0 * omp_orig)
  n = 0; x = 0
  !$omp parallel do reduction(add : n, x)
  do k = 1, 4
    n = n + k; x = x + k
  end do
  print '(i0,f5.1)', n, x
end subroutine

program main
  use folds
  call plain
  call hides
  call lists
end program
