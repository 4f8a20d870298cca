! Inside a construct, `max` and `min` pass over an absent string, shared or private.
! OUTPUT: [mm    ][b     ][mmb   ][b     ][mm    ][q     ]
! OUTPUT: [mm    ][b     ][mmb   ][b     ][mm    ][q     ]
! OUTPUT: [zzz   ][aaaaa ][zzz   ][aaaaa ][mm    ][z     ]
! OUTPUT: [zzz   ][aaaaa ][zzz   ][aaaaa ][mm    ][z     ]
module optionals
  implicit none
contains
  subroutine ask(a, b, open, fixed, letter)
    character(*) :: a, b
    character(*), optional :: open
    character(5), optional :: fixed
    character, optional :: letter
    character(2) :: two = 'mm'
    character :: one = 'q'
    character(6) :: r(6)
    !$omp parallel num_threads(1)
    r = [character(6) :: max(a, b, open), min(a, b, open, fixed), max(a // b, b, open), &
         min(trim(a), trim(b), fixed), max(two, 'c', fixed), max(one, 'c', letter)]
    print '(*("[",a,"]",:))', r
    !$omp end parallel
    !$omp task firstprivate(fixed, letter)
    r = [character(6) :: max(a, b, open), min(a, b, open, fixed), max(a // b, b, open), &
         min(trim(a), trim(b), fixed), max(two, 'c', fixed), max(one, 'c', letter)]
    print '(*("[",a,"]",:))', r
    !$omp end task
    !$omp taskwait
  end subroutine
end module

program main
  use optionals
  implicit none
  call ask('mm', 'b')
  call ask('mm', 'b', 'zzz', 'aaaaa', 'z')
end program
