! A kernel prints the same text as the host, in order with the host's own output.
! OFFLOAD: none cpu simt
! THREADS: 2
module subject
  use iso_fortran_env
  implicit none
  type inner
    logical :: flag
    character(2) :: tags(2)
  end type
  type outer
    integer(2) :: k
    type(inner) :: parts(2)
    complex :: z
  end type
contains
  subroutine talk(n, unit)
    integer :: n, i, m(2, 3)
    integer(8) :: unit
    character(8) :: pieces(2)
    type(outer) :: x(2)
    m = reshape([(i * n, i = 1, 6)], [2, 3])
    x = outer(n, [inner(.true., 'ab'), inner(.false., ['c', 'd'])], (1.5, -2))
    pieces = ['(a, t10,', 'i3.3)   ']
    print *, n, 1.5 * n, 1d-300 * n, 'two', 'words', n > 0
    print *, int(n, 1), int(n, 2), int(n, 8), int(n, 16) * 10_16**30
    print *, cmplx(n, 1), cmplx(0.25, n, 8)
    print *, m(:, 3:1:-2), m(:, 2:1), (m(1, i), i = 1, n)
    print *, [(i * 1000, i = 1, 10 * n)]
    print *, x(2)
    print '((i2, 2(l2, 2a3), 2f5.1))', x
    write (*, '(a, es12.3e3, z4, 2x, g0)') 'formats:', 12345.678d0 * n, 255 * n, 0.5 * n
    write (6, 10) m
10  format ('row', 2i3)
    write (output_unit, pieces) 'array', n
    write (unit, '(a)', advance='no') 'one'
    write (unit, '(1x, a)', advance='no') 'line'
    flush (unit)
    write (unit, '(a)') repeat('.', 20 * n)
    write (*, '(2f6.1)', decimal='comma', sign='plus', round='down') 0.99 * n, -1.0
    write (*, *, delim='quote') 'it''s', ''
    write (error_unit, '(a, i0)') 'complaint ', n ! STDERR: complaint 3
  end subroutine
end module

program main
  use subject
  implicit none
  integer :: n, i, j
  n = 3
  write (*, '(a)', advance='no') 'the host begins, '
  !$omp target
  print '(a, i0)', 'the device has ', n
  call talk(n, 6_8)
  write (*, '(a)', advance='no') 'the device begins, '
  !$omp end target
  print '(a)', 'the host ends'

  !$omp target teams distribute num_teams(1)
  do i = 1, 2
    print '(a, i0)', 'team-level ', i
    !$omp parallel do ordered num_threads(2)
    do j = 1, 3
      !$omp ordered
      print '(2i2)', i, j
      !$omp end ordered
    end do
  end do
  print '(a)', 'done'
end program
