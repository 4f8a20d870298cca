"""The memory plan of a GPU kernel: what `davit explain` says, and what the launch asks of CUDA."""

import json
import re

from harness import mock_cuda, script, sources, tools

MEMORY = tools.TESTS / "programs/gpu/memory"
H100 = 80 << 30

# @use keeps the optimizer from removing a variable, and keeps no address.
PROGRAM = """
func @malloc(i64) -> ptr
func @free(ptr)
func @elsewhere(ptr)
global @shown : ptr = null declare_target(enter)
func @use(%at: ptr, %n: i64) { %cell = gep i8, %at[%n]  store i8 1, %cell volatile }
func @again(%n: i64) {
  %own = alloca [8 x i8]
  %go = icmp ugt %n, 0
  cond_br %go, ^more, ^end
^more:
  %less = sub %n, 1
  call @again(%less)
  call @use(%own, %less)
  return
^end:
  return
}
func @main(%count: i32) -> i32 {
  %size = sext %count to i64
  KERNELS
  return 0
}"""


def program(*bodies):
    return PROGRAM.replace("KERNELS", "\n".join(
        "omp.target values(%size -> %n) { omp.teams { omp.parallel { " + body + " } } }"
        for body in bodies))


def slot(size):
    return f"%own = alloca [{size} x i8]  call @use(%own, %n) "


def block(size):
    return f"%own = call @malloc({size})  call @use(%own, %n)  call @free(%own)"


class Memory(script.ScriptTest):
    def plans(self, source, *options):
        kernels = json.loads(self.output("explain", "--json", *options, source))["kernels"]
        return [kernel["memory"] for kernel in kernels]

    def plan(self, body):
        return self.plans(self.write("a.dvt", program(body)))[0]

    def assertNoHeap(self, plan):
        self.assertEqual((plan["heapForThread"], plan["heapForTeam"], plan["sizedAtRunTime"]),
                         (0, 0, False), plan)

    def test_where_variables_go(self):
        self.assertEqual(self.plan("yield")["description"], "registers only")
        for body in slot(8000), block(8000):
            plan = self.plan(body)
            self.assertNoHeap(plan)
            self.assertEqual(plan["description"], "8000 bytes of stack for each thread")
        for body, least in ((slot(720000), 720000), (block(720000), 720000),
                            (slot(4) + "store %own, @shown", 4)):
            plan = self.plan(body)
            self.assertLess(plan["stack"], 200)
            self.assertTrue(least <= plan["heapForThread"] < least + 256, plan)
            self.assertFalse(plan["sizedAtRunTime"])
        for body in block("%n"), "%own = alloca i8, %n  call @use(%own, %n)":
            self.assertIn("heap by sizes that the run decides", self.plan(body)["description"])

    def test_descriptions(self):
        self.assertEqual(self.plan(slot(1))["description"], "1 byte of stack for each thread")
        self.assertIn("720128 bytes of heap for each thread",
                      self.plan(slot(720000))["description"])
        self.assertRegex(self.plans(MEMORY / "heap.dvt")[0]["description"],
                         r"shared memory for each team, 5000\d+ bytes of heap for each team")

    def test_fortran_arrays_of_known_size_need_no_heap(self):
        small, large, _, _, of_team, _ = self.plans(MEMORY / "private_arrays.f90")
        self.assertNoHeap(small)
        self.assertEqual((large["heapForThread"] // 1000, large["sizedAtRunTime"]), (32, False))
        self.assertNoHeap(of_team)
        self.assertGreaterEqual(of_team["shared"], 64 * 4)

    def test_copyprivate_and_arguments_use_team_memory(self):
        body = ("%own = alloca [8 x f64]  omp.single copyprivate(@copy %own) { "
                "call @use(%own, %n) }  call @use(%own, %n)")
        copy = ("func @copy(%to: ptr, %from: ptr) { "
                '  intrinsic "llvm.memcpy"(%to, %from, i64 64, false) }')
        source = self.write("a.dvt", copy + program(body))
        for mode in "auto", "generic":
            self.assertNoHeap(self.plans(source, f"--kernel-mode={mode}")[0])

    def test_an_array_sum_takes_no_lock(self):
        self.write("sum.f90", """
            subroutine count(counts, keys, n)
              integer :: n, counts(32), keys(n), i
              !$omp target teams distribute parallel do reduction(+: counts)
              do i = 1, n
                counts(keys(i)) = counts(keys(i)) + 1
              end do
            end""")
        code = self.output("lower", "--offload=sm_90", "--device", "sum.f90")
        self.assertIn("atomicrmw add", code)
        self.assertNotIn("__kmpc_critical", code)
        self.assertNoHeap(self.plans("sum.f90")[0])

    def test_marks_have_plans_too(self):
        marked = sources.prepare(tools.TESTS / "programs/clang/offload.c", self.folder, "clang -O2")
        self.assertNoHeap(self.plans(marked)[0])

    def test_what_one_file_cannot_tell(self):
        self.assertIn("whatever its callees in other files need",
                      self.plan(slot(8) + "call @elsewhere(%own)")["description"])
        self.assertIn("| memory: not known ('cpu' is no GPU)",
                      self.output("explain", "--offload=cpu", "a.dvt"))
        plan = self.plan("%own = alloca f128  %x = load f128, %own  fneg %x")
        self.assertRegex(plan["description"], r"not known \(a.dvt:\d+:\d+: error: floating-point")

    def test_arguments_that_no_stack_holds(self):
        self.write("a.dvt", """
            func @take(%big: ptr [byval([600000 x i8])]) { store i8 1, %big volatile }
            func @f(%p: ptr) {
              omp.target is_device_ptr(%p -> %q) { call @take(%q) }
            }""")
        self.output("build", "-c", "-O0", "--offload=simt", "a.dvt", "-o", "a.o")
        self.assertFails(self.davit("link", "-O0", "a.o", "-o", "b.o"), 1,
                         "a.dvt:4:15: error: this kernel needs 600048 bytes of stack for each "
                         "thread, which is more than a GPU can give")

    def test_ptx_has_only_fixed_frames_and_none_of_cudas_heap(self):
        (self.folder / self.write("keep-ptx", script.KEEP_PTX)).chmod(0o755)
        for source in sorted(MEMORY.glob("*.*")):
            self.output("build", "-c", "--offload=sm_90", source, "-o", "a.o")
            self.output("link", "a.o", "--ptxas", "./keep-ptx", "-o", "b.o")
            ptx = (self.folder / "kept.ptx").read_text()
            self.assertNotRegex(ptx, r"\balloca\.|\bmalloc\b|stacksave")
            frames = re.findall(r"__local_depot\d+\[(\d+)\]", ptx)
            self.assertLessEqual(max(map(int, frames), default=0), 16 * 1024)

    def launch(self, *bodies, env=None, **mock):
        """The large allocations and the stack of each launch, as the mock driver has seen them."""
        self.output("build", "--offload=sm_90", self.write("a.dvt", program(*bodies)), "-o", "a")
        log = self.folder / "log"
        log.unlink(missing_ok=True)
        self.command("./a", env={"OMP_TARGET_OFFLOAD": "mandatory", **(env or {}),
                                 **mock_cuda.environment(log, **mock)}).expect_success()
        sizes = [event["bytes"] for event in mock_cuda.events(log, "allocate")]
        return ([size for size in sizes if size > 100000],
                [event["stack"] for event in mock_cuda.events(log, "launch")])

    @script.needs_cuda
    def test_what_a_launch_provides(self):
        def assertHeap(sizes, *expected):
            self.assertEqual([round(size / want, 1) for size, want in zip(sizes, expected)],
                             [1] * len(sizes), sizes)
            self.assertEqual(len(sizes), len(expected))

        self.assertEqual(self.launch(slot(64)), ([], [1024]))
        assertHeap(self.launch(block("%n"), block("%n"))[0], H100 / 32)
        assertHeap(self.launch(block("%n"), memory=4 << 30)[0], 128 << 20)
        setting = {"LIBOMPTARGET_HEAP_SIZE": str(6 << 30)}
        assertHeap(self.launch(block("%n"), env=setting)[0], 6 << 30)
        # One team of 128 threads needs more than the usual heap.
        assertHeap(self.launch(block("%n"), slot(20 << 20))[0], H100 / 32, 4 * 128 * 20 << 20)
        # Such a heap is not kept, so the next kernel makes one of the usual size.
        assertHeap(self.launch(slot(20 << 20), block("%n"))[0], 4 * 128 * 20 << 20, H100 / 32)
        sizes, stacks = self.launch(slot(64), "call @again(%n)")
        self.assertEqual((sizes, stacks[0]), ([], 1024))
        self.assertGreater(stacks[1], 16 * 1024)


script.main()
