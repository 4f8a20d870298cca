! In workshare, all threads see the result of a transformational function.
program p
  integer :: i, a(100), b(100)
  a = [(i, i = 1, 100)]
  !$omp parallel workshare num_threads(2)
  b = cshift(a, 1) + a
  !$omp end parallel workshare
  print '(i0)', count(b /= cshift(a, 1) + a)
end
