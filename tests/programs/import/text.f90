! Characters, input and output, and the statements that branch.
program text
  implicit none
  character(12) :: word
  character(:), allocatable :: grown
  character(80) :: line
  character(kind=4, len=3) :: wide = 4_'abc'
  integer :: i, n, unit, status, back(3)
  real :: x
  logical :: open_now
  namelist /settings/ n, x

  word = 'quote"\back'
  print '(a, 2i3)', word, len_trim(word), index(word, '"')
  print '(a)', 'naïve ✓'
  grown = ''
  do i = 1, 3
    grown = grown // repeat(achar(96 + i), i)
  end do
  print '(a, i3, 2l2)', grown, len(grown), grown < 'abc', lge(grown, 'abd')
  print '(3a, 2i3)', '[', adjustr(grown // '  '), ']', scan(grown, 'c'), verify(grown, 'ab', back=.true.)
  print '(a, i4)', reversed(grown), ichar(wide(2:2))
  wide = 4_'xyz'
  print '(i4, l2)', ichar(wide(3:3)), wide == 4_'xyz'

  write (line, '(i0, 1x, f0.2)') 42, 2.5
  read (line, *) n, x
  print '(i4, f6.2)', n, x
  line = '&settings n = 7, x = 1.25 /'
  read (line, nml=settings)
  print '(i4, f6.2)', n, x
  line = 'oops'
  read (line, *, iostat=status) n
  print '(l2)', status /= 0

  open (newunit=unit, status='scratch', form='unformatted')
  write (unit) [3, 1, 4]
  rewind (unit)
  read (unit) back
  read (unit, end=10) back
  print '(a)', 'not reached'
10 inquire (unit, opened=open_now)
  close (unit)
  print '(3i2, l2)', back, open_now

  do i = -1, 4
    select case (i)
    case (:-1)
      word = 'negative'
    case (0, 2)
      word = 'even'
    case (3:)
      word = 'large'
    case default
      word = 'one'
    end select
    select case (word)
    case ('even')
      write (*, '(a)', advance='no') 'E'
    case ('l':'m')
      write (*, '(a)', advance='no') 'L'
    case default
      write (*, '(a)', advance='no') word(1:1)
    end select
    go to (20, 30, 20) i
    write (*, '(a)', advance='no') '-'
    cycle
20  write (*, '(a)', advance='no') '+'
30  continue
  end do
  print '(a)', '.'
  n = 0
  outer: do while (.true.)
    do i = 1, 10
      n = n + i
      if (n > 100) exit outer
    end do
  end do outer
  print 40, n
40 format ('n =', i4)
  if (n < 0) error stop 'negative'
contains
  function reversed(s)
    character(*), intent(in) :: s
    character(len(s)) :: reversed
    integer :: k
    do k = 1, len(s)
      reversed(k:k) = s(len(s) - k + 1:len(s) - k + 1)
    end do
  end function
end program
