      integer steps, cells(2), extra, x, y, z
      common /clock/ steps /grid/ cells
      common /work/ x, y
      common /work/ z
c$omp threadprivate(/clock/, /grid/)
