! Stores beside a parallel region get guards, and happen once. A serial loop of stores does not.
! KERNELS: generic-spmd generic-spmd generic
program main
  implicit none
  integer :: a(0:200), i, step

  a = 1
  !$omp target
  a(0) = a(0) + 1
  !$omp parallel do
  do i = 1, 200
    a(i) = a(i) + a(0)
  end do
  a(0) = a(0) + a(200)
  !$omp end target
  print '(i0,1x,i0)', a(0), sum(a(1:)) ! OUTPUT: 5 600

  !$omp target
  do step = 1, 3
    !$omp parallel do num_threads(50)
    do i = 1, 200
      a(i) = a(i) + a(0)
    end do
    a(0) = a(0) + 1
  end do
  !$omp end target
  print '(i0,1x,i0)', a(0), sum(a(1:)) ! OUTPUT: 8 4200

  !$omp target
  do i = 1, 200
    a(i) = a(i - 1) + 1
  end do
  !$omp parallel do
  do i = 1, 200
    a(i) = a(i) - i
  end do
  !$omp end target
  print '(i0)', sum(a(1:)) ! OUTPUT: 1600
end program
