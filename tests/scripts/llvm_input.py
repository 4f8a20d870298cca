"""The command on `.ll` and `.bc` files."""

import json
import re

from harness import script, sources, tools

# Prints the number of threads, and then whether its kernel ran on the host.
PROGRAM = sources.with_lengths(r"""
@parallel = private constant [? x i8] c"omp.parallel num_threads(3)
                                        reduction(@add %0)"
@target = private constant [? x i8] c"%m = omp.map.info %0 : i32 type(from) omp.target map(%m)"
@format = private constant [? x i8] c"%d %d\0A\00"
declare void @__davit_v1_begin(i32, ptr, ...)
declare void @__davit_v1_end(i32)
declare i32 @printf(ptr, ...)
declare i32 @omp_is_initial_device()

define i32 @main() {
  %threads = alloca i32
  %onHost = alloca i32
  %first = alloca i32
  %second = alloca i32
  store i32 0, ptr %threads
  %team = load i32, ptr %first
  call void (i32, ptr, ...) @__davit_v1_begin(i32 %team, ptr @parallel, ptr %threads)
  store i32 1, ptr %threads
  call void @__davit_v1_end(i32 %team)
  %kernel = load i32, ptr %second
  call void (i32, ptr, ...) @__davit_v1_begin(i32 %kernel, ptr @target, ptr %onHost)
  %answer = call i32 @omp_is_initial_device()
  store i32 %answer, ptr %onHost
  call void @__davit_v1_end(i32 %kernel)
  %a = load i32, ptr %threads
  %b = load i32, ptr %onHost
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b)
  ret i32 0
}
""")
SHARED_VARIABLE = """\
#include <davit-c/Marks.h>
int main(void) {
  int total = 0;
  DAVIT_REGION("omp.parallel num_threads(3)") {
    DAVIT_REGION("omp.critical") { total += 2; }
  }
  return total;
}
"""


def line_of(text):
    return PROGRAM[:PROGRAM.index(text)].count("\n") + 1


class LlvmInput(script.ScriptTest):
    def setUp(self):
        super().setUp()
        self.write("a.ll", PROGRAM)

    def clang(self, *words, compiler=tools.LLVM_TOOLS / "clang"):
        self.command(compiler, sources.INCLUDE, "-emit-llvm", *words).expect_success()

    def test_text_and_bitcode_run(self):
        self.command(tools.LLVM_TOOLS / "llvm-as", "a.ll").expect_success()
        self.assertEqual(self.output("run", "-O0", "a.ll"), "3 1\n")
        self.assertEqual(self.output("run", "--offload=cpu", "a.bc"), "3 0\n")

    def test_check_print_and_explain(self):
        self.assertEqual(self.output("check", "a.ll"), "")
        self.assertRegex(self.output("print", "a.ll"), r"omp\.parallel num_threads\(.*3\)")
        kernel, = json.loads(self.output("explain", "--json", "a.ll"))["kernels"]
        self.assertEqual(kernel["location"], f"a.ll:{line_of('ptr @target')}:3")

    def test_lowered_ir_is_an_input_too(self):
        self.assertIn("ptx_kernel", self.output("lower", "--offload=sm_90", "--device", "a.ll"))
        self.output("lower", "--offload=cpu", "a.ll", "-o", "lowered.ll")
        self.assertNotIn("__davit_v1", (self.folder / "lowered.ll").read_text())
        self.assertEqual(self.output("run", "lowered.ll"), "3 0\n")
        self.output("link", "lowered.ll", "-o", "image.o")
        libraries = tools.LLVM_TOOLS.parent / "lib"
        self.command(tools.LLVM_TOOLS / "clang", "lowered.ll", "image.o", f"-L{libraries}",
                     f"-Wl,-rpath,{libraries}", "-lomptarget", "-lomp").expect_success()
        self.assertEqual(self.command("./a.out").stdout, "3 0\n")
        self.assertFails(self.davit("link", "a.ll", "-o", "image.o"), 1, "'a.ll' still has marks")

    def test_a_module_without_marks_is_only_compiled(self):
        self.clang("-c", self.write("plain.cpp", """
            extern "C" int twice(int);
            int main() { try { throw twice(21); } catch (int thrown) { return thrown; } }"""))
        self.write("twice.dvt", "func @twice(%x: i32) -> i32 { %y = add %x, %x  return %y }")
        self.assertFails(self.davit("run", "plain.bc", "twice.dvt"), 42, "")
        self.output("build", "-c", "plain.bc", "twice.dvt")
        self.assertFails(self.davit("run", "plain.o", "twice.o"), 42, "")
        self.assertFails(self.davit("lower", "--offload=cpu", "--device", "plain.bc"), 1,
                         "'plain.bc' has no code for a device")

    def test_text_with_typed_pointers(self):
        self.clang("-S", "-g", self.write("old.c", SHARED_VARIABLE), compiler="clang-14")
        self.assertIn("i32*", (self.folder / "old.ll").read_text())
        self.assertFails(self.davit("run", "old.ll"), 6, "")

    def test_ranks_choose_mpi(self):
        self.clang("-c", tools.TESTS / "programs/clang/mpi.c")
        self.assertEqual(self.output("run", "--ranks", "2", "mpi.bc", env={"OMP_NUM_THREADS": "2"}),
                         "6\n")

    def test_a_file_saved_elsewhere_reads_the_same(self):
        clean = self.output("lower", "-g", "a.ll")
        self.write("a.ll", "\ufeff" + PROGRAM.rstrip().replace("\n", "\r\n"))
        self.assertEqual(self.output("lower", "-g", "a.ll"), clean)
        self.assertFails(self.davit("check", self.write("b.ll", "\ufeff ?\r\n")), 1, "b.ll:1:2: ")

    def test_line_tables_point_into_the_text(self):
        body = re.search(r"(?ms)^define internal void @main.parallel.*?^}",
                         lowered := self.output("lower", "-g", "a.ll"))[0]
        place = re.search(r"store i32 1, .*!dbg (!\d+)", body)[1]
        self.assertIn(f"{place} = !DILocation(line: {line_of('store i32 1')}, column: 3", lowered)
        self.assertEqual(self.output("run", "-g", "--offload=simt", "a.ll"), "3 0\n")

    def test_optimized_marks_are_refused(self):
        self.clang("-c", "-g", "-O2", "-Xclang", "-disable-llvm-passes",
                   self.write("b.c", SHARED_VARIABLE))
        self.assertFails(self.davit("run", "b.bc"), 6, "")
        for passes in "mem2reg", "sroa", "default<O2>":
            with self.subTest(passes):
                self.command(tools.LLVM_TOOLS / "opt", f"-passes={passes}", "b.bc",
                             "-o", "optimized.bc").expect_success()
                result = self.davit("run", "optimized.bc")
                self.assertFails(result, 1, "b.c:4:3: error: ")
                self.assertIn("optimiz", result.stderr.split("error: ")[1])

    def test_bad_bitcode(self):
        self.write("invalid.ll", "define i32 @f() {\n %x = add i32 %x, 1\n ret i32 %x\n}")
        self.command(tools.LLVM_TOOLS / "llvm-as", "-disable-verify", "invalid.ll").expect_success()
        whole = (self.folder / "invalid.bc").read_bytes()
        for content in whole, whole[:100], b"", b"text":
            (self.folder / "bad.bc").write_bytes(content)
            self.assertFails(self.davit("check", "bad.bc"), 1,
                             "bad.bc: error: cannot read this bitcode: ")

    def test_what_llvm_cannot_compile(self):
        for text, message in [
                ('target triple = "riscv64"', "'b.ll': cannot generate code for 'riscv64'"),
                ('target datalayout = "E"', "'b.ll': the data layout is not that of"),
                ('define void @f() gc "absent" { ret void }', "LLVM cannot compile this: ")]:
            self.assertFails(self.davit("build", "-c", self.write("b.ll", text)), 1, message)


script.main()
