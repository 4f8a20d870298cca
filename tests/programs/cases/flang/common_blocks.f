! Common blocks in clauses, in fixed form and from an included file.
! OUTPUT: 0 4 8 3
      program main
      implicit none
      include 'Inputs/blocks.inc'
      integer bad, i
      save extra
c$omp threadprivate(extra)
      steps = 1
      cells = 2
      extra = 3
      bad = 0
c$omp parallel copyin(/clock/, extra,
c$omp+                /grid/) reduction(+:bad)
      if (steps + cells(2) + extra .ne. 6) bad = bad + 1
c$omp barrier
c$omp single
      steps = 10
      cells = 20
      extra = 30
c$omp end single copyprivate(/clock/, /grid/, extra)
      if (steps + cells(2) + extra .ne. 60) bad = bad + 10
c$omp end parallel
      z = 3
c$omp parallel do firstprivate(/work/) lastprivate(/work/)
      do 10 i = 1, 4
        x = i
        y = 2 * i
   10 continue
c$omp parallel private(/work/)
      x = 0
c$omp end parallel
      print '(*(i0,1x))', bad, x, y, z
      end
