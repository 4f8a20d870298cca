! A task that uses a dummy argument after its subroutine has returned.
module later
  implicit none
contains
  subroutine add_later(total, gate)
    integer :: total, gate
    !$omp task shared(total) depend(in: gate)
    total = total + 5
    !$omp end task
  end subroutine
end module
