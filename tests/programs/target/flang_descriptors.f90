! What only the host's descriptor knows: the strides of an array with gaps, the length of a string,
! and where the data is now.
program main
  implicit none
  integer, target :: a(10, 6), cube(4, 4, 4)
  integer, pointer :: slab(:, :, :)
  character(:), allocatable :: text
  integer, allocatable :: old(:), new(:), spare(:)
  integer :: i, j

  a = 0
  call fill(a(2:9:3, 1:6:2))
  print '(*(i0,1x))', a(8, 5), a(5, 3), count(a /= 0), sum(a) ! OUTPUT: 6 4 9 36
  a = 0
  call fill(a(1:2, 6:1:-2))
  print '(*(i0,1x))', a(2, 2), a(1, 6), count(a /= 0), sum(a) ! OUTPUT: 5 2 6 21

  cube = 1
  slab => cube(1:2, 2:3, 1:4:3)
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, 2
    do i = 1, 2
      slab(i, j, 2) = slab(i, j, 1) + 10
    end do
  end do
  print '(*(i0,1x))', cube(2, 3, 4), sum(cube) ! OUTPUT: 11 104

  text = 'hello world'
  call shout(text)
  print '(a)', text ! OUTPUT: hello WORLD

  old = [1, 2, 3]
  new = [0, 0, 0]
  !$omp target enter data map(to: old, new)
  do j = 1, 3
    !$omp target
    new(:) = 2 * old
    !$omp end target
    call move_alloc(old, spare)
    call move_alloc(new, old)
    call move_alloc(spare, new)
  end do
  !$omp target exit data map(from: old, new)
  print '(*(i0,1x))', old, new ! OUTPUT: 8 16 24 4 8 12
contains
  subroutine fill(x)
    integer :: x(:, :), i, j
    !$omp target teams distribute parallel do collapse(2) map(tofrom: x)
    do j = 1, size(x, 2)
      do i = 1, size(x, 1)
        x(i, j) = i + j
      end do
    end do
  end subroutine

  subroutine shout(words)
    character(:), allocatable :: words
    !$omp target map(words)
    words(7:11) = 'WORLD'
    !$omp end target
  end subroutine
end program
