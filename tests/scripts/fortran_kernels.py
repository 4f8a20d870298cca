"""Fortran kernels that print a lot, stop the program, or break one of the language's rules."""

from harness import mock_cuda
from harness.script import ScriptTest, main, needs_cuda

ON_DEVICE = {"OMP_TARGET_OFFLOAD": "mandatory"}

CROWD = """
integer :: i, j, wide(40000)
wide = [(i, i = 1, size(wide))]
print '(a)', 'before'
do j = 1, 2
  !$omp target teams distribute parallel do num_teams(16) thread_limit(128) nowait
  do i = 1, 3000
    print '(*(i0, :, 1x))', i, -i, [(i + k, k = 1, mod(i, 20))]
  end do
end do
!$omp taskwait
!$omp target
print '(*(i0, :, 1x))', wide
!$omp end target
print '(a)', 'after'
end
"""

STOPS = """
character(8) :: word
call get_command_argument(1, word)
print '(a)', 'host'
!$omp target teams distribute parallel do num_teams(2)
do i = 1, 256
  if (i /= 200) cycle
  print '(a)', 'device'
  write (*, '(a)', advance='no') 'unfinished'
  if (word == 'plain') stop
  if (word == 'code') stop 3
  if (word == 'quiet') error stop 4, quiet=.true.
  if (word == 'text') error stop 'bad ' // trim(word)
  print '(i0)', word
end do
end
"""

LIBRARY = """
subroutine NAME
  type row
    integer :: k(SIZE) = SIZE
  end type
  type(row), allocatable :: a(:)
  allocate (a(1))
  !$omp target
  print *, 'NAME ', a
  !$omp end target
end subroutine
"""

FAULTS = {
    "a = b(:two)": "the two sides of an array assignment differ in shape",
    "free = leaf()": "a scalar is assigned to an array that is not allocated",
    "allocate (free(1)); allocate (free(1))": "the variable of 'allocate' is allocated already",
    "allocate (free(two), source=b)": "the source of 'allocate' has another shape",
    "deallocate (free)": "the variable of 'deallocate' is not allocated",
    "allocate (p(3)); p => p(::2); deallocate (p)": "does not point to a whole allocation",
    "m(1, :) = sum(m, two + 1)": "'dim' of an intrinsic is not a dimension of its array",
    "m(1, :) = pack(m, m > 0, m(1, :))": "the shapes of an array intrinsic's arguments do not fit",
    "m = reshape(m, [2, 2], order=[two, two])": "the order of 'reshape' is not a permutation",
    "m = len(repeat('a', -two))": "'repeat' is asked for a negative number of copies",
    "write (two * 2_8**40, *) 1": "the number of a unit is out of range",
}
FAULTY = """
type leaf
  integer, allocatable :: v(:)
end type
character(8) :: word
integer :: number, two
call get_command_argument(1, word)
read (word, *) number
two = 2
!$omp target
block
  type(leaf) :: a(3), b(3)
  type(leaf), allocatable :: free(:)
  integer, pointer :: p(:)
  integer :: m(2, 2)
  m = 1
  print '(a)', 'so far'
  select case (number)
  {}
  end select
end block
!$omp end target
end
"""


class FortranKernels(ScriptTest):
    def build(self, text, *options):
        self.output("build", self.write("a.f90", text), *options, "-o", "a")

    def run_program(self, *words):
        return self.command("./a", *words, env=ON_DEVICE)

    def test_nothing_is_lost_or_torn(self):
        rows = [" ".join(map(str, [i, -i, *range(i + 1, i + 1 + i % 20)])) for i in range(1, 3001)]
        for mode in ("auto", "generic"):
            self.build(CROWD, "-O2", "--offload=simt", f"--kernel-mode={mode}")
            first, *middle, wide, last = self.run_program().expect_success().stdout.splitlines()
            self.assertEqual((first, last), ("before", "after"))
            self.assertEqual(sorted(middle), sorted(2 * rows))
            self.assertEqual(wide.split(), [str(i) for i in range(1, 40001)])

    def test_stop_ends_the_program_as_on_the_host(self):
        endings = {"plain": (0, ""), "code": (3, "STOP: code 3"), "quiet": (4, ""),
                   "text": (1, "ERROR STOP: bad text")}
        for options in (["--offload=cpu"], ["--offload=simt", "-O2"],
                        ["--offload=simt", "--kernel-mode=generic"]):
            self.build(STOPS, *options)
            for word, (status, message) in endings.items():
                with self.subTest(options=options, word=word):
                    result = self.run_program(word)
                    self.assertFails(result, status, message)
                    self.assertEqual(result.stdout.split(), ["host", "device", "unfinished"])
            result = self.run_program("format")
            self.assertNotEqual(result.status, 0)
            self.assertIn("a.f90:14", result.stderr)

    def test_a_broken_rule_stops_the_kernel(self):
        cases = [f"case ({number})\n{statement}" for number, statement in enumerate(FAULTS)]
        self.build(FAULTY.format("\n".join(cases)), "--offload=simt")
        for number, message in enumerate(FAULTS.values()):
            with self.subTest(message):
                result = self.run_program(str(number))
                self.assertNotEqual(result.status, 0)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "so far\n")

    def test_each_shared_library_has_its_own_types_and_output(self):
        for name, size in ("first", 1), ("other", 2):
            self.output("build", "-c", "--offload=simt", "-o", f"{name}.o", self.write(
                f"{name}.f90", LIBRARY.replace("NAME", name).replace("SIZE", str(size))))
        self.output("link", "other.o", "-o", "image.o")
        self.command("cc", "-shared", "other.o", "image.o", "-o", "other.so").expect_success()
        self.build("call first; call other; call first\nend\n", "--offload=simt", "first.o",
                   self.folder / "other.so")
        self.assertEqual(self.run_program().expect_success().stdout.split(),
                         ["first", "1", "other", "2", "2", "first", "1"])

    @needs_cuda
    def test_a_gpu_gets_the_same_runtime(self):
        self.build(STOPS, "--offload=sm_90", "-O2")
        log = self.folder / "log"
        result = self.command("./a", env={**ON_DEVICE, **mock_cuda.environment(log)})
        self.assertEqual(result.expect_success().stdout, "host\n")  # The mock runs no kernel.
        self.assertEqual(len(mock_cuda.events(log, "launch")), 1)
        sizes = {kind: [event["bytes"] for event in mock_cuda.events(log, kind)]
                 for kind in ("allocate", "free")}
        [ring] = [size for size in sizes["allocate"] if size // 1024 == 256]
        self.assertIn(ring, sizes["free"])


if __name__ == "__main__":
    main()
