"""A program for sm_NN runs on every GPU that it can, and says why if there is none."""

import ctypes
import shutil
import unittest

from harness import mock_cuda, script, sources, tools

LIBRARIES = tools.LLVM_TOOLS.parent / "lib"
RUNTIME = [f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-lomptarget", "-lomp"]
WARNING = "davit: warning: target regions run on the host, because "

# The mock runs no kernels, so the count is that of the regions that have run on the host.
COUNT = """
func @omp_get_initial_device() -> i32
func @omp_get_num_devices() -> i32
func @omp_get_default_device() -> i32
func @omp_set_default_device(i32)
func @NAME() -> i32 {
  %count = alloca i32
  store 0, %count
  %map = omp.map.info %count : i32 type(to, from)
  BEFORE
  omp.target_data map(%map) CLAUSES {
    omp.target map(%map -> %p) CLAUSES { atomicrmw add %p, i32 1 relaxed }
  }
  omp.target map(%map -> %p) nowait CLAUSES { atomicrmw add %p, i32 1 relaxed }
  omp.taskwait
  %result = load i32, %count
  return %result
}"""
LOADER = """
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **names) {
  for (int i = 1; i < count; ++i)
    printf("%d ", ((int (*)(void))dlsym(dlopen(names[i], RTLD_NOW), "count"))());
}"""
MARKED = """
#include <davit-c/Marks.h>
int main(void) {
  int count = 0;
  DAVIT_REGION("%m = omp.map.info %0 : i32 type(to, from)  omp.target map(%m)", &count) {
    ++count;
  }
  return count;
}"""


def is_installed(library):
    try:
        return bool(ctypes.CDLL(library))
    except OSError:
        return False


needs_no_driver = unittest.skipIf(is_installed("libcuda.so") or is_installed("libcuda.so.1"),
                                  "this machine has a driver")


class FallBack(script.ScriptTest):
    def source(self, name, clauses="", before=""):
        return self.write("count.dvt", COUNT.replace("NAME", name).replace("CLAUSES", clauses)
                          .replace("BEFORE", before))

    def assembler(self):
        return [] if shutil.which("ptxas") else self.stand_in()

    def stand_in(self):
        (self.folder / self.write("copy-ptx", script.KEEP_PTX)).chmod(0o755)
        return ["--ptxas", self.folder / "copy-ptx"]

    def build(self, gpu="sm_90", *options, **parts):
        self.output("build", f"--offload={gpu}", *self.assembler(), *options,
                    self.source("main", **parts), "-o", "a.out")

    def build_library(self, gpu, name):
        self.output("build", "-c", f"--offload={gpu}", self.source("count"), "-o", "count.o")
        self.output("link", *self.assembler(), "count.o", "-o", "image.o")
        self.command("cc", "-shared", "count.o", "image.o", *RUNTIME, "-o", name).expect_success()

    def start(self, *arguments, env=None, **settings):
        self.log = self.folder / "log"
        self.log.unlink(missing_ok=True)
        return self.command("./a.out", *arguments,
                            env={**mock_cuda.environment(self.log, **settings), **(env or {})})

    def events(self, kind):
        return [(event["gpu"], event.get("architecture"))
                for event in mock_cuda.events(self.log, kind)]

    def folder_with(self, name, target):
        """The environment for a library path of one link."""
        (self.folder / "lib").mkdir(exist_ok=True)
        (self.folder / "lib" / name).symlink_to(target)
        return {"LD_LIBRARY_PATH": str(self.folder / "lib")}

    def assertWarns(self, result, cause):
        self.assertEqual((result.status, result.stderr), (2, WARNING + cause + "\n"))

    def assertQuietOnHost(self, result):
        self.assertEqual((result.status, result.stderr), (2, ""))

    def assertOnGpu(self, result, loaded, compiled=()):
        self.assertEqual((result.status, result.stderr), (0, ""))
        self.assertEqual(self.events("load"), loaded)
        self.assertEqual(self.events("compile"), list(compiled))
        self.assertTrue(self.events("launch"))

    @needs_no_driver
    def test_no_driver(self):
        self.build()
        self.assertWarns(self.command("./a.out"), "no NVIDIA driver is installed: neither "
                         "'libcuda.so' nor 'libcuda.so.1' was found")
        self.assertWarns(self.start(fail="cuInit=34"), "'libcuda.so' is the CUDA toolkit's stub, "
                         "and no NVIDIA driver was found")

    def test_a_driver_that_is_of_no_use(self):
        self.build()
        self.assertWarns(self.start(version=12020), "the NVIDIA driver is too old: it is for CUDA "
                         "12.2, and libomptarget needs CUDA 12.4 or later")
        self.assertWarns(self.start(fail="cuInit=803"),
                         "the NVIDIA driver does not start: mock error 803")
        self.assertWarns(self.start(gpus="", env={"CUDA_VISIBLE_DEVICES": "7"}),
                         "the NVIDIA driver finds no GPU under CUDA_VISIBLE_DEVICES='7'")
        self.assertWarns(self.start(gpus="sm_75,sm_80,sm_75"), "the program was built for sm_90, "
                         "but this machine has sm_75 and sm_80; build it with --offload=sm_80")
        self.assertWarns(self.start(gpus="sm_100", fail="cuLinkAddData=222"),
                         "the program was built for sm_90, but this machine has sm_100, and the "
                         "driver of CUDA 13.0 cannot compile the program's PTX: mock error 222")

    @needs_no_driver
    def test_only_the_versioned_name(self):
        self.build()
        path = self.folder_with("libcuda.so.1", mock_cuda.FOLDER / "libcuda.so.1")
        self.assertWarns(self.start(env=path), "libomptarget loads the NVIDIA driver only as "
                         "'libcuda.so', which is missing; make that name a link to "
                         f"'{self.folder}/lib/libcuda.so.1', in a folder at the start of "
                         "LD_LIBRARY_PATH")
        if shutil.which("ptxas"):
            self.folder_with("libcuda.so", "libcuda.so.1")
            self.assertOnGpu(self.start(env=path), [(0, "sm_90")])

    @script.needs_cuda
    def test_a_gpu_that_is_taken(self):
        self.build()
        result = self.start(fail="cuDevicePrimaryCtxRetain=46")
        self.assertFails(result, 2, WARNING + "the GPU cannot be used: mock error 46")

    def test_an_image_that_libomptarget_refuses(self):
        self.build("sm_90", *self.stand_in())
        self.assertFails(self.start(), 2, WARNING + "libomptarget does not accept the GPU or the")

    def test_policies(self):
        self.build()
        self.assertQuietOnHost(self.start(gpus="", env={"OMP_TARGET_OFFLOAD": "DISABLED"}))
        self.assertFalse(self.log.exists())
        self.assertFails(self.start(gpus="", env={"OMP_TARGET_OFFLOAD": "mandatory"}), -6,
                         "count.dvt:11:3: error: offloading is mandatory, but the NVIDIA driver "
                         "finds no GPU")

    def test_asking_for_the_host(self):
        initial = "%host = call @omp_get_initial_device()"
        for clauses, before in [("if(false)", ""), ("device(-1)", ""), ("device(%host)", initial),
                                ("device(%host)", "%host = call @omp_get_num_devices()"),
                                ("", initial + " call @omp_set_default_device(%host)")]:
            with self.subTest(clauses=clauses, before=before):
                self.build(clauses=clauses, before=before)
                self.assertQuietOnHost(self.start(gpus=""))

    def test_asking_for_the_first_gpu(self):
        count = "%n = call @omp_get_num_devices()"
        for clauses, before in [("device(0)", count), ("device(1)", count),
                                ("", count + " call @omp_set_default_device(0)"),
                                ("device(%d)", "%d = call @omp_get_default_device()")]:
            with self.subTest(clauses=clauses, before=before):
                self.build(clauses=clauses, before=before)
                self.assertFails(self.start(gpus=""), 2, WARNING + "the NVIDIA driver finds no")

    @script.needs_cuda
    def test_ptx_where_the_cubin_does_not_fit(self):
        self.build("sm_80")
        self.assertOnGpu(self.start(gpus="sm_86"), [(0, "sm_80")])
        self.assertEqual(len(self.events("context")), 1)
        self.assertOnGpu(self.start(gpus="sm_90"), [(0, "sm_90")], [(0, "sm_90")])
        self.assertOnGpu(self.start(gpus="sm_75,sm_90,sm_90"), [(1, "sm_90")], [(1, "sm_90")])

    @script.needs_cuda
    def test_ptx_where_the_cubin_is_too_new_for_the_driver(self):
        if "release 12" in self.command("ptxas", "--version").stdout:
            self.skipTest("every driver that libomptarget accepts loads this CUDA's cubins")
        self.build()
        self.assertOnGpu(self.start(version=12040), [(0, "sm_90")], [(0, "sm_90")])

    @script.needs_cuda
    def test_each_gpu_gets_its_own_cubin(self):
        self.build("sm_80", clauses="device(%last)",
                   before="%n = call @omp_get_num_devices()  %last = sub %n, 1")
        self.assertOnGpu(self.start(gpus="sm_90,sm_80"), [(1, "sm_80")], [(0, "sm_90")])
        self.assertOnGpu(self.start(gpus="sm_80,sm_90"), [(1, "sm_90")], [(1, "sm_90")])

    @script.needs_cuda
    def test_code_for_one_architecture(self):
        self.build("sm_90a")
        self.assertOnGpu(self.start(), [(0, "sm_90")])
        self.assertWarns(self.start(gpus="sm_100"), "the program was built for sm_90a, but this "
                         "machine has sm_100; build it with --offload=sm_100")

    def build_loader(self):
        self.command("cc", self.write("loader.c", LOADER), "-o", "a.out").expect_success()

    def test_several_images_warn_once(self):
        self.build_loader()
        self.build_library("sm_90", "a.so")
        shutil.copy(self.folder / "a.so", self.folder / "b.so")
        result = self.start("./a.so", "./b.so", "./a.so", gpus="sm_80")
        self.assertEqual((result.stdout, result.stderr.count(WARNING)), ("2 2 2 ", 1))

    @script.needs_cuda
    def test_images_of_which_one_fits(self):
        self.build_loader()
        self.build_library("sm_80", "old.so")
        self.build_library("sm_90", "new.so")
        result = self.start("./new.so", "./old.so", gpus="sm_80")
        self.assertEqual((result.stdout, result.stderr.count(WARNING)), ("2 0 ", 1))
        self.assertFails(self.start("./old.so", "./new.so", gpus="sm_80"), -6,
                         "error: this target construct cannot run on the device that others use: "
                         "the program was built for sm_90, but this machine has sm_80")

    @script.needs_cuda
    @unittest.skipUnless(tools.PLUGIN.exists(), "the plugin is not built")
    def test_an_image_in_the_hosts_own_module(self):
        marked = self.folder / self.write("marked.c", MARKED)
        linked = sources.prepare(marked, self.folder, "plugin -O1",
                                 ["--offload=sm_80", "--device-link=on"])
        self.command("cc", linked, *RUNTIME, "-o", "a.out").expect_success()
        self.assertOnGpu(self.start(), [(0, "sm_90")], [(0, "sm_90")])
        self.assertFails(self.start(gpus="sm_75"), 1, WARNING + "the program was built for sm_80")


script.main()
