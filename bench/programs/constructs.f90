! The cost of each construct round a body that does almost nothing, in the manner of the EPCC
! microbenchmarks. One repetition is one construct, or for a schedule one loop over `cells`.
module constructs
  use iso_fortran_env, only: real64
  use harness
  implicit none
  real(real64) :: cells(10000)
  integer :: own
  !$omp threadprivate(own)

contains

  real(real64) function time_parallel(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    do r = 1, repetitions
      !$omp parallel
      call work(1)
      !$omp end parallel
    end do
    time_parallel = work_done()
  end function

  real(real64) function time_parallel_do(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i
    do r = 1, repetitions
      !$omp parallel do
      do i = 1, 8
        call work(i)
      end do
    end do
    time_parallel_do = work_done()
  end function

  real(real64) function time_do(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i
    !$omp parallel
    do r = 1, repetitions
      !$omp do
      do i = 1, 8
        call work(i)
      end do
    end do
    !$omp end parallel
    time_do = work_done()
  end function

  real(real64) function time_barrier(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    !$omp parallel
    do r = 1, repetitions
      call work(1)
      !$omp barrier
    end do
    !$omp end parallel
    time_barrier = work_done()
  end function

  real(real64) function time_single(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    !$omp parallel
    do r = 1, repetitions
      !$omp single
      call work(1)
      !$omp end single
    end do
    !$omp end parallel
    time_single = work_done()
  end function

  real(real64) function time_sections(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    !$omp parallel
    do r = 1, repetitions
      !$omp sections
      call work(1)
      !$omp section
      call work(2)
      !$omp end sections
    end do
    !$omp end parallel
    time_sections = work_done()
  end function

  real(real64) function time_critical(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    !$omp parallel
    do r = 1, repetitions
      !$omp critical
      call work(1)
      !$omp end critical
    end do
    !$omp end parallel
    time_critical = work_done()
  end function

  real(real64) function time_atomic(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    real(real64) :: total
    total = 0
    !$omp parallel
    do r = 1, repetitions
      !$omp atomic
      total = total + 1
    end do
    !$omp end parallel
    time_atomic = total
  end function

  real(real64) function time_ordered(repetitions)
    integer, intent(in) :: repetitions
    integer :: i
    !$omp parallel do ordered schedule(static, 1)
    do i = 1, repetitions
      !$omp ordered
      call work(1)
      !$omp end ordered
    end do
    time_ordered = work_done()
  end function

  real(real64) function time_reduction(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i
    real(real64) :: total, x(8)
    x = [(i, i = 1, 8)]
    total = 0
    do r = 1, repetitions
      !$omp parallel do reduction(+: total)
      do i = 1, 8
        total = total + x(i)
      end do
    end do
    time_reduction = total
  end function

  real(real64) function time_inner_reduction(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i
    real(real64) :: total
    total = 0
    !$omp parallel
    do r = 1, repetitions
      !$omp do reduction(+: total)
      do i = 1, 8
        total = total + i
      end do
    end do
    !$omp end parallel
    time_inner_reduction = total
  end function

  real(real64) function time_four_reductions(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i, count
    real(real64) :: total, low, high
    count = 0
    total = 0
    low = 9
    high = 0
    do r = 1, repetitions
      !$omp parallel do reduction(+: total, count) reduction(min: low) reduction(max: high)
      do i = 1, 8
        count = count + 1
        total = total + i
        low = min(low, real(i, real64))
        high = max(high, real(i, real64))
      end do
    end do
    time_four_reductions = count + total + low + high
  end function

  real(real64) function time_array_reduction(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i, bins(64)
    bins = 0
    do r = 1, repetitions
      !$omp parallel do reduction(+: bins)
      do i = 1, 64
        bins(i) = bins(i) + i
      end do
    end do
    time_array_reduction = sum(real(bins, real64))
  end function

  real(real64) function time_firstprivate(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, table(729)
    table = 1
    do r = 1, repetitions
      !$omp parallel firstprivate(table)
      call work(table(mod(r, 729) + 1))
      !$omp end parallel
    end do
    time_firstprivate = work_done()
  end function

  real(real64) function time_lastprivate(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i, last
    do r = 1, repetitions
      !$omp parallel do lastprivate(last)
      do i = 1, 8
        last = i
      end do
      call work(last)
    end do
    time_lastprivate = work_done()
  end function

  real(real64) function time_copyin(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    do r = 1, repetitions
      own = r
      !$omp parallel copyin(own)
      call work(own)
      !$omp end parallel
    end do
    time_copyin = work_done()
  end function

  real(real64) function time_copyprivate(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, token
    !$omp parallel private(token)
    do r = 1, repetitions
      !$omp single
      token = r
      !$omp end single copyprivate(token)
      call work(token)
    end do
    !$omp end parallel
    time_copyprivate = work_done()
  end function

  real(real64) function time_cyclic(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i
    cells = 0
    do r = 1, repetitions
      !$omp parallel do schedule(static, 1)
      do i = 1, size(cells)
        cells(i) = cells(i) + i
      end do
    end do
    time_cyclic = sum(cells)
  end function

  ! Here the threads write to different cache lines, which leaves the cost of the schedule alone.
  real(real64) function time_cyclic_apart(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i
    do r = 1, repetitions
      !$omp parallel do schedule(static, 1)
      do i = 1, size(cells)
        call work(i)
      end do
    end do
    time_cyclic_apart = work_done()
  end function

  real(real64) function time_dynamic(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i
    cells = 0
    do r = 1, repetitions
      !$omp parallel do schedule(dynamic)
      do i = 1, size(cells)
        cells(i) = cells(i) + i
      end do
    end do
    time_dynamic = sum(cells)
  end function

  real(real64) function time_monotonic(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i
    cells = 0
    do r = 1, repetitions
      !$omp parallel do schedule(monotonic: dynamic)
      do i = 1, size(cells)
        cells(i) = cells(i) + i
      end do
    end do
    time_monotonic = sum(cells)
  end function

  real(real64) function time_guided(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i
    cells = 0
    do r = 1, repetitions
      !$omp parallel do schedule(guided)
      do i = 1, size(cells)
        cells(i) = cells(i) + i
      end do
    end do
    time_guided = sum(cells)
  end function

  real(real64) function time_inner_dynamic(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i
    cells = 0
    !$omp parallel
    do r = 1, repetitions
      !$omp do schedule(dynamic)
      do i = 1, size(cells)
        cells(i) = cells(i) + i
      end do
    end do
    !$omp end parallel
    time_inner_dynamic = sum(cells)
  end function

  subroutine orphaned_loop()
    integer :: i
    !$omp do schedule(dynamic)
    do i = 1, size(cells)
      cells(i) = cells(i) + i
    end do
  end subroutine

  real(real64) function time_orphaned_dynamic(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    cells = 0
    !$omp parallel
    do r = 1, repetitions
      call orphaned_loop()
    end do
    !$omp end parallel
    time_orphaned_dynamic = sum(cells)
  end function

  real(real64) function time_task(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    !$omp parallel
    do r = 1, repetitions
      !$omp task firstprivate(r)
      call work(r)
      !$omp end task
    end do
    !$omp end parallel
    time_task = work_done()
  end function

  real(real64) function time_taskwait(repetitions)
    integer, intent(in) :: repetitions
    integer :: r
    !$omp parallel
    do r = 1, repetitions
      !$omp task
      call work(1)
      !$omp end task
      !$omp taskwait
    end do
    !$omp end parallel
    time_taskwait = work_done()
  end function

  real(real64) function time_depend(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i, links(4)
    links = 0
    !$omp parallel
    !$omp single
    do r = 1, repetitions
      do i = 1, 4
        !$omp task depend(inout: links(i)) firstprivate(i) shared(links)
        links(i) = links(i) + 1
        !$omp end task
      end do
      !$omp taskwait
    end do
    !$omp end single
    !$omp end parallel
    time_depend = sum(links)
  end function

  real(real64) function time_taskloop(repetitions)
    integer, intent(in) :: repetitions
    integer :: r, i
    !$omp parallel
    !$omp single
    do r = 1, repetitions
      !$omp taskloop grainsize(4)
      do i = 1, 64
        call work(i)
      end do
    end do
    !$omp end single
    !$omp end parallel
    time_taskloop = work_done()
  end function
end module

program main
  use constructs
  implicit none
  call offer('parallel', time_parallel)
  call offer('parallel do', time_parallel_do)
  call offer('do', time_do)
  call offer('barrier', time_barrier)
  call offer('single', time_single)
  call offer('sections', time_sections)
  call offer('critical', time_critical)
  call offer('atomic', time_atomic)
  call offer('ordered', time_ordered)
  call offer('reduction of 8 elements', time_reduction)
  call offer('reduction in a region', time_inner_reduction)
  call offer('four reductions', time_four_reductions)
  call offer('array reduction', time_array_reduction)
  call offer('firstprivate array', time_firstprivate)
  call offer('lastprivate', time_lastprivate)
  call offer('copyin', time_copyin)
  call offer('copyprivate', time_copyprivate)
  call offer('schedule(static, 1)', time_cyclic_apart)
  call offer('schedule(static, 1), false sharing', time_cyclic)
  call offer('schedule(dynamic)', time_dynamic)
  call offer('schedule(monotonic: dynamic)', time_monotonic)
  call offer('schedule(guided)', time_guided)
  call offer('schedule(dynamic) in a region', time_inner_dynamic)
  call offer('schedule(dynamic), orphaned', time_orphaned_dynamic)
  call offer('task', time_task)
  call offer('taskwait', time_taskwait)
  call offer('task depend', time_depend)
  call offer('taskloop', time_taskloop)
end program
