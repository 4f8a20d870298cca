"""The pass plugin in `opt` and `clang`. The tests in programs/clang use it too."""

from harness import script, sources, tools

PROGRAM = """\
#include <davit-c/Marks.h>
int omp_is_initial_device(void);
int main(void) {
  int total = 0;
  DAVIT_REGION("omp.parallel num_threads(3) reduction(@add %0)", &total) { total += 2; }
  DAVIT_REGION("%m = omp.map.info %0 : i32 type(to, from)  omp.target map(%m)", &total) {
    total += omp_is_initial_device() ? 10 : 20;
  }
  return total;
}
"""
ON_HOST, ON_DEVICE = 16, 26
BADLY_NESTED = """\
#include <davit-c/Marks.h>
void f(void) {
  DAVIT_REGION("omp.critical") {
    DAVIT_MARK("omp.barrier");
  }
}
"""


class Plugin(script.ScriptTest):
    def clang(self, *words):
        return self.command(tools.LLVM_TOOLS / "clang", sources.INCLUDE, *words)

    def with_plugin(self, *words):
        return self.clang(f"-fpass-plugin={tools.PLUGIN}", *words)

    def opt(self, text, *words):
        self.clang("-g", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm",
                   self.write("a.c", text)).expect_success()
        return self.command(tools.LLVM_TOOLS / "opt", "-load-pass-plugin", tools.PLUGIN, "-S",
                            "a.ll", *words)

    def test_opt(self):
        for words, status in [(["-passes=davit"], ON_HOST),
                              (["-passes=default<O0>"], ON_HOST),
                              (["-passes=default<O2>", "-davit=offload=cpu"], ON_DEVICE),
                              (["-passes=davit<offload=simt;kernel-mode=generic>,default<O2>",
                                "-davit=offload=none"], ON_DEVICE)]:
            with self.subTest(words):
                lowered = self.opt(PROGRAM, *words).expect_success()
                self.assertEqual(lowered.stderr, "")
                self.assertNotIn("__davit_v1", lowered.stdout)
                self.assertFails(self.davit("run", self.write("b.ll", lowered.stdout)), status, "")

    def test_clang_alone_makes_a_program(self):
        libraries = tools.LLVM_TOOLS.parent / "lib"
        device = ["-mllvm", "-davit=offload=cpu", "-mllvm", "-davit=device-link=on",
                  "-mllvm", f"-davit=lld={tools.LLVM_TOOLS}/ld.lld", "-lomptarget"]
        for words, status in [(["-O0"], ON_HOST), (["-O2", "-flto=thin", "-fuse-ld=lld"], ON_HOST),
                              (["-O0", *device], ON_DEVICE), (["-O2", *device], ON_DEVICE)]:
            with self.subTest(words):
                self.with_plugin(self.write("a.c", PROGRAM), *words, "-lomp", f"-L{libraries}",
                                 f"-Wl,-rpath,{libraries}").expect_success()
                self.assertFails(self.command("./a.out"), status, "")

    def test_the_manual_s_program(self):
        manual = (tools.ROOT / "docs/marked-ir.md").read_text()
        self.write("sum.c", manual.split("```c\n")[1].split("```")[0])
        self.with_plugin("-O2", "sum.c", "-fopenmp").expect_success()
        self.assertEqual(self.command("./a.out").stdout, "332833500\n")
        self.clang("-c", "-emit-llvm", "-Wall", "-Wextra", "-pedantic", "-Werror",
                   "sum.c").expect_success()
        self.assertEqual(self.output("run", "sum.bc"), "332833500\n")

    def test_a_module_without_marks_is_left_alone(self):
        self.write("a.c", "int omp_get_level(void);\nint f(void) { return omp_get_level(); }\n")
        for level in "-O0", "-O2":
            words = level, "-S", "-emit-llvm", "a.c", "-o", "-"
            self.assertEqual(
                self.with_plugin("-mllvm", "-davit=offload=cpu", *words).expect_success().stdout,
                self.clang(*words).stdout)

    def test_errors_are_the_tool_s_own(self):
        for result in (self.opt(BADLY_NESTED, "-passes=davit"),
                       self.with_plugin("-c", "-gline-tables-only", "a.c")):
            self.assertFails(result, 1, "error: a.c:4:5: ")
            self.assertIn("a.c:3:3: note: ", result.stderr)
        self.assertNotIn("a.o", self.files())

    def test_bad_options(self):
        self.assertFails(self.opt(PROGRAM, "-passes=davit<speed=9>"), 1, "no option 'speed'")
        self.assertFails(self.with_plugin("-c", "a.c", "-mllvm", "-davit=mpi=lam"), 1,
                         "'mpi' takes mpich, openmpi or abi, not 'lam'")

    def test_it_has_no_llvm_of_its_own(self):
        needed = self.command(tools.LLVM_TOOLS / "llvm-readelf", "--needed-libs", tools.PLUGIN)
        self.assertNotIn("LLVM", needed.expect_success().stdout)
        undefined = self.command(tools.LLVM_TOOLS / "llvm-nm", "-D", "-u", "-C", tools.PLUGIN)
        self.assertIn("llvm::verifyFunction", undefined.stdout)
        self.assertNotIn("davit::", undefined.stdout)


script.main()
