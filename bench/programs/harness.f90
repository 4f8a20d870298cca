! Times the case that the command line names, and prints its seconds per repetition and a checksum.
! This file is compiled on its own, so no compiler can see into `work`.
module harness
  use iso_fortran_env, only: int64, real64
  use omp_lib, only: omp_get_thread_num
  implicit none
  private
  public :: offer, work, work_done

  integer, parameter :: most_threads = 1024
  ! A column for each thread, far enough apart that prefetching joins no two of them.
  integer(int64) :: calls(64, 0:most_threads - 1) = 0

  abstract interface
    ! Repeats the measured code, and returns a sum that depends on all that it computed.
    function benchmark(repetitions) result(checksum)
      import :: real64
      integer, intent(in) :: repetitions
      real(real64) :: checksum
    end function
  end interface

contains

  ! The least that a construct's body can do without being optimized away.
  subroutine work(amount)
    integer, value :: amount
    integer :: me
    me = omp_get_thread_num()
    calls(1, me) = calls(1, me) + amount
  end subroutine

  ! The sum of the amounts since the last call.
  real(real64) function work_done()
    work_done = real(sum(calls(1, :)), real64)
    calls(1, :) = 0
  end function

  ! With no argument on the command line, lists the case. With its name, runs it.
  subroutine offer(name, run)
    character(*), intent(in) :: name
    procedure(benchmark) :: run
    character(80) :: wanted
    call get_command_argument(1, wanted)
    if (wanted == '') print '(a)', name
    if (wanted == name) call measure(run)
  end subroutine

  subroutine measure(run)
    procedure(benchmark) :: run
    ! Long beside the clock and a case's set-up; short beside the time between interruptions.
    real(real64), parameter :: batch_seconds = 0.004_real64
    integer, parameter :: batches = 5
    real(real64) :: checksum, times(batches)
    integer :: repetitions, i

    checksum = run(3)
    repetitions = 1
    do while (min(seconds(run, repetitions), seconds(run, repetitions)) < batch_seconds / 4)
      repetitions = 2 * repetitions
    end do
    repetitions = 4 * repetitions
    do i = 1, batches
      times(i) = seconds(run, repetitions) / repetitions
    end do
    do i = 1, batches / 2 ! leaves the median as the least
      times(minloc(times)) = huge(times)
    end do
    print '(2es25.16)', minval(times), checksum
  end subroutine

  real(real64) function seconds(run, repetitions)
    procedure(benchmark) :: run
    integer, intent(in) :: repetitions
    integer(int64) :: start, finish, rate
    real(real64), volatile :: checksum
    call system_clock(start, rate)
    checksum = run(repetitions)
    call system_clock(finish)
    seconds = real(finish - start, real64) / rate
  end function
end module
