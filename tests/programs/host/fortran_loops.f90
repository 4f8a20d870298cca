! Loop constructs and their clauses, as flang's front end hands them over.
! SOURCES:
program main
  implicit none
  integer, parameter :: n = 12
  integer :: i, j, total, last, cursor, sums(n), grid(4, 3)
  integer(8) :: wide
  integer(2) :: narrow
  character(len=5) :: word
  integer, allocatable :: kept(:)

  total = 0
  !$omp parallel do reduction(inscan, +:total)
  do i = 1, n
    total = total + i
    !$omp scan inclusive(total)
    sums(i) = total
  end do
  call show([total, sums]) ! OUTPUT: 78 1 3 6 10 15 21 28 36 45 55 66 78
  total = 100
  !$omp parallel do simd reduction(inscan, +:total)
  do i = 1, n
    sums(i) = total
    !$omp scan exclusive(total)
    total = total + i
  end do
  call show([total, sums(1:4)]) ! OUTPUT: 178 100 101 103 106

  cursor = 0
  !$omp tile sizes(2, 2)
  do j = 1, 3
    do i = 1, 4
      cursor = cursor + 1
      grid(i, j) = cursor
    end do
  end do
  call show([grid]) ! OUTPUT: 1 2 5 6 3 4 7 8 9 10 11 12
  !$omp unroll
  do i = n, 1, -2
    sums(i) = -i
  end do
  call show(sums(1:4)) ! OUTPUT: 100 -2 103 -4

  !$omp parallel do collapse(2) lastprivate(i, j, last, word) schedule(nonmonotonic: dynamic)
  do j = 3, 1, -1
    do i = 1, 4, 2
      last = 10 * i + j
      write (word, '(i0)') last
    end do
  end do
  call show([i, j, last]) ! OUTPUT: 5 0 31
  print '(a)', word ! OUTPUT: 31

  allocate (kept(3), source=7)
  !$omp parallel do firstprivate(kept) lastprivate(kept) schedule(guided)
  do i = 1, n
    kept(2) = i
  end do
  call show(kept) ! OUTPUT: 7 12 7

  wide = 5
  narrow = 100
  !$omp parallel do linear(wide:3) linear(narrow:-2) schedule(dynamic, 5)
  do i = 1, n
    sums(i) = int(wide) + narrow
    wide = wide + 3
    narrow = narrow - 2_2
  end do
  call show([int(wide), int(narrow), sums(1), sums(n)]) ! OUTPUT: 41 76 105 116

  total = 0
  sums = 0
  !$omp parallel
  !$omp do order(concurrent)
  do i = 1, n
    sums(i) = sums(i) + 1
  end do
  !$omp loop bind(parallel) reduction(+:total)
  do i = 1, n
    total = total + sums(i)
  end do
  !$omp end parallel
  !$omp teams loop num_teams(2) reduction(+:total)
  do i = 1, n
    total = total + 100
  end do
  !$omp teams distribute parallel do simd num_teams(2) dist_schedule(static, 5) reduction(+:total)
  do i = 1, n
    total = total + 10000
  end do
  call show([total]) ! OUTPUT: 121212

  cursor = 0
  !$omp parallel do ordered schedule(dynamic)
  do i = 5, 1, -1
    !$omp ordered
    cursor = 10 * cursor + i
    !$omp end ordered
  end do
  !$omp parallel workshare
  sums = 2 * sums + 1
  !$omp end parallel workshare
  call show([cursor, sum(sums)]) ! OUTPUT: 54321 36
contains
  subroutine show(numbers)
    integer, intent(in) :: numbers(:)
    print '(*(i0,1x))', numbers
  end subroutine
end program
