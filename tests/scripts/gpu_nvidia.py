"""Every test kernel compiles to PTX, and where CUDA is installed, to a cubin in an executable."""

import unittest
from pathlib import Path

from harness import script, tools
from harness.directives import Directives

GPU = tools.TESTS / "programs/gpu"
PROGRAMS = sorted([*GPU.glob("*.dvt"), *GPU.glob("*.f90"),
                   *tools.TESTS.glob("programs/cases/target/*.f90")])
MODES = ["--kernel-mode=auto", "--kernel-mode=generic"]
USUAL_FOLDERS = ["/usr/local/cuda", "/usr/lib/cuda"]
SINE = """
    func @sin(f64) -> f64
    func @f(%p: ptr) {
      omp.target is_device_ptr(%p -> %q) {
        %x = load f64, %q
        %y = call @sin(%x)
        store %y, %q
      }
    }"""
LIBDEVICE = """
    target triple = "nvptx64-nvidia-gpulibs"
    define double @__nv_sin(double) { ret double bitcast (i64 %d to double) }"""


class Nvidia(script.ScriptTest):
    def link_to_ptx(self, program, mode, *options, gpu="sm_90", env=None):
        assembler = self.folder / self.write("bin/keep-ptx", script.KEEP_PTX)
        assembler.chmod(0o755)
        self.output("build", "-c", f"--offload={gpu}", mode, program, "-o", "a.o")
        return self.davit("link", "a.o", "--ptxas", assembler, *options, "-o", "b.o", env=env)

    def link_sine(self, **env):
        program = self.write("sine.dvt", SINE)
        return self.link_to_ptx(program, MODES[0], env={"CUDA_HOME": "", "CUDA_PATH": "", **env})

    def install_libdevice(self, folder, sine):
        """Makes a libdevice whose sine is always `sine`."""
        text = self.write(f"{folder}/nvvm/libdevice/libdevice.10.ll", LIBDEVICE % sine)
        self.command(tools.LLVM_TOOLS / "llvm-as", text).expect_success()

    def assertSine(self, result, sine):
        result.expect_success()
        self.assertIn(str(sine), (self.folder / "kept.ptx").read_text())

    def test_ptx_needs_no_cuda(self):
        for mode in MODES:
            self.link_to_ptx(GPU / "four_kernels.dvt", mode).expect_success()
            ptx = (self.folder / "kept.ptx").read_text()
            self.assertIn(".target sm_90", ptx)
            self.assertEqual(ptx.count(".entry __omp_offloading_"), 4 + 1)  # the map runtime's
            self.assertNotRegex(ptx, r"\.func.*(__kmpc_target|__davit_enter|omp_get)")  # inlined

    def test_forms_that_llvm_cannot_write(self):
        self.link_to_ptx(GPU / "ptx_forms.dvt", MODES[0], gpu="sm_80").expect_success()
        ptx = (self.folder / "kept.ptx").read_text()
        self.assertIn(".version 7.3", ptx)
        self.assertRegex(ptx, r"(?s)\.extern (\.global .align 8 .u64 first\[2\]);.*\.visible \1 = ")
        odd = [1, 0, 0, 0, 2, 1, 0, 0, 255, 255, 255, *[0] * 12, 128, 255, 63, *[0] * 21, 192, 13]
        self.assertIn(f"odd[64] = {{{', '.join(map(str, odd))}", ptx)
        self.assertNotRegex(ptx, "function_name|inlined_at|stack_chk")

    def test_x87_arguments(self):
        program = self.write("x87.dvt", """
            func @keep(%x: f80) -> f80 { return %x }
            func @f() { omp.target { call @keep(1.0) } }""")
        self.assertFails(self.link_to_ptx(program, "-O0", "-O0"), 1,
                         "'keep' takes or returns an 80-bit float, which PTX cannot pass")

    def test_unknown_gpus(self):
        result = self.link_to_ptx(GPU / "four_kernels.dvt", MODES[0], gpu="sm_99")
        self.assertFails(result, 1, "LLVM knows no processor named 'sm_99'")
        result = self.davit("build", "--offload=sm_60", GPU / "four_kernels.dvt", "-o", "a.out")
        self.assertFails(result, 2, "from sm_70 on, not 'sm_60'")

    def test_math_needs_libdevice(self):
        result = self.link_to_ptx(GPU / "c_library.dvt", MODES[0], "--libdevice=absent.bc")
        self.assertFails(result, 1, "math needs CUDA's libdevice, but 'absent.bc' cannot be read")

    def test_libdevice_is_looked_for_in_order(self):
        self.install_libdevice("path", 1111111)
        self.install_libdevice("home", 2222222)
        self.assertSine(self.link_sine(CUDA_PATH="path"), 1111111)
        self.assertSine(self.link_sine(CUDA_PATH="path", CUDA_HOME="home"), 2222222)
        self.assertFails(self.link_sine(CUDA_HOME="absent"), 1,
                         "there is no 'nvvm/libdevice/libdevice.10.bc' under "
                         f"'{self.folder.resolve()}' or 'absent'; set CUDA_HOME or give its path")
        self.install_libdevice(".", 3333333)  # beside the assembler's folder
        self.assertSine(self.link_sine(CUDA_HOME="home"), 3333333)

    @unittest.skipUnless(any(Path(folder, "nvvm").exists() for folder in USUAL_FOLDERS),
                         "CUDA is not in its usual place")
    def test_libdevice_in_its_usual_place(self):
        self.link_sine().expect_success()
        self.assertIn("fma.rn.f64", (self.folder / "kept.ptx").read_text())

    @script.needs_cuda
    def test_ptxas_accepts_every_kernel(self):
        for program in PROGRAMS:
            if program.name == "code_shape.dvt":  # It has no main.
                continue
            inputs = [program.parent / name
                      for name in Directives.of_file(program).words("SOURCES")]
            for mode in MODES:
                with self.subTest(program=program.name, mode=mode):
                    self.output("build", "--offload=sm_90", mode, program, *inputs, "-o", "a.out")


script.main()
