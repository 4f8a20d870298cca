! Target tasks keep the order of their dependences, and take their scalars when they are made.
! OUTPUT: 13 14 15
! OUTPUT: 1 2 3 4 5 6 7 8
! OUTPUT: 7
program main
  implicit none
  integer :: a(3), each(8), k, x

  call chain()
  !$omp parallel
  !$omp single
  each = 0
  do k = 1, 8
    !$omp target map(each(k:k)) nowait
    each(k) = k
    !$omp end target
  end do
  !$omp taskwait
  print '(*(i0,1x))', each

  !$omp task depend(out: x) shared(x)
  call sleep_briefly()
  x = 6
  !$omp end task
  !$omp target depend(inout: x) map(x)
  x = x + 1
  !$omp end target
  print '(i0)', x
  !$omp end single
  !$omp end parallel
contains
  subroutine chain()
    a = 1
    !$omp target enter data map(to: a) depend(out: a) nowait
    !$omp target teams distribute parallel do depend(inout: a) nowait
    do k = 1, 3
      a(k) = a(k) + 1
    end do
    !$omp target update from(a) depend(inout: a) nowait
    !$omp task depend(inout: a) shared(a)
    a = a * 5
    !$omp end task
    !$omp target update to(a) depend(inout: a)
    !$omp target depend(inout: a) nowait
    a = a + 2
    !$omp end target
    !$omp target exit data map(from: a) depend(inout: a) nowait
    !$omp target teams distribute if(target: command_argument_count() > 0) depend(inout: a) nowait
    do k = 1, 3
      a(k) = a(k) + k
    end do
    !$omp taskwait
    print '(*(i0,1x))', a
  end subroutine
  subroutine sleep_briefly()
    use omp_lib
    real(8) :: start
    start = omp_get_wtime()
    do while (omp_get_wtime() - start < 0.02d0)
    end do
  end subroutine
end program
