! An absent array may be firstprivate.
program p
  implicit none
  call work()
contains
  subroutine work(w)
    real, optional :: w(:)
    integer :: i, s
    s = 0
    !$omp parallel do firstprivate(w) reduction(+:s)
    do i = 1, 10
      s = s + i
    end do
    print '(i0)', s
  end subroutine
end program
