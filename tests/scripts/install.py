"""Installs Davit, moves the installation, and uses it from outside the checkout."""

import os
import shlex
import shutil
import tempfile
from pathlib import Path

from harness import tools
from harness.script import ScriptTest, main

BUILD = tools.DAVIT.parent.parent
EXAMPLES = tools.ROOT / "docs/examples"
CLANG = tools.LLVM_TOOLS / "clang"
PRIMES = "9592 primes below 100000\n"


class Installed(ScriptTest):
    @classmethod
    def setUpClass(cls):
        root = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="davit-install-")))
        tools.run("cmake", "--install", BUILD, "--prefix", root / "first").expect_success()
        cls.prefix = (root / "first").rename(root / "moved")
        cls.libdir = next(cls.prefix.rglob("libDavitIR.a")).parent

    def succeed(self, *words, **options):
        return self.command(*words, **options).expect_success().stdout

    def configure(self, source, *settings):
        return self.command("cmake", "-S", source, "-B", "build", "-G", "Ninja",
                            f"-DCMAKE_PREFIX_PATH={self.prefix}", *settings)

    def project(self, text, languages="C CXX"):
        self.write("host/CMakeLists.txt",
                   f"cmake_minimum_required(VERSION 3.25)\nproject(Host {languages})\n{text}\n")
        return "host"

    def old_llvm(self):
        self.write("old/LLVMConfig.cmake", "set(LLVM_VERSION_MAJOR 17)\nset(LLVM_VERSION_MINOR 0)\n"
                                           "set(LLVM_PACKAGE_VERSION 17.0.6)\n")
        return f"-DLLVM_DIR={self.folder / 'old'}"

    def needed(self, program):
        return self.succeed(tools.LLVM_TOOLS / "llvm-readelf", "--needed-libs", program)

    def check_examples(self, c, cxx):
        shutil.copytree(EXAMPLES / "embed", self.folder / "embed")
        self.configure("embed", f"-DCMAKE_C_COMPILER={c}", f"-DCMAKE_CXX_COMPILER={cxx}",
                       "-DCMAKE_C_FLAGS=-std=c99 -pedantic -Wall -Wextra -Werror",
                       "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror").expect_success()
        self.succeed("cmake", "--build", "build", "-j", os.cpu_count(), timeout=500)
        self.succeed("ctest", "--test-dir", "build", "--output-on-failure", "--no-tests=error")

        self.succeed("strip", "build/minimal")
        self.assertLessEqual((self.folder / "build/minimal").stat().st_size, 7_000_000)
        self.assertNotIn("libLLVM", self.needed("build/minimal"))
        self.assertIn("libLLVM", self.needed("build/arrays"))
        link = self.succeed("ninja", "-C", "build", "-t", "commands", "-s", "minimal")
        self.assertIn("libDavitLower.a", link)
        self.assertNotRegex(link, "Davit(Import|Codegen|Link|Simt)|X86|NVPTX")

        self.write("sum.ll", self.succeed("build/minimal"))
        self.write("main.c", "long sumOfSquares(long);\n"
                             "int main(void) { return sumOfSquares(1000) != 332833500; }\n")
        self.succeed(CLANG, "-fopenmp", "sum.ll", "main.c", "-o", "sum")
        self.succeed("./sum", env={"OMP_NUM_THREADS": "3"})

    def test_examples_with_gcc(self):
        self.check_examples("gcc", "g++")

    def test_examples_with_clang(self):
        self.check_examples(CLANG, f"{CLANG}++")

    def test_nothing_names_where_it_came_from(self):
        for path in [*self.libdir.glob("cmake/Davit/*"), self.libdir / "pkgconfig/davit.pc"]:
            for folder in tools.ROOT, BUILD, self.prefix.parent:
                self.assertNotIn(f"{folder}/", path.read_text(), path)

    def test_command_uses_the_installed_emulator(self):
        self.write("a.dvt", "func @main() -> i32 {\n%x = alloca i32\n"
                            "%map = omp.map.info %x : i32 type(from)\n"
                            "omp.target map(%map -> %y) { store 7, %y }\n"
                            "%status = load i32, %x\nreturn %status\n}")
        words = self.prefix / "bin/davit", "run", "--offload=simt", "a.dvt"
        self.assertFails(self.command(*words, env={"OMP_TARGET_OFFLOAD": "mandatory"}), 7, "")
        emulator = self.libdir / "libDavitSimt.a"
        self.addCleanup(emulator.rename(self.prefix / "aside").rename, emulator)
        self.assertFails(self.command(*words), 1, f"'{emulator}', which is installed with Davit")

    def test_pkg_config_with_shared_and_static_llvm(self):
        def ask(*words):
            return shlex.split(self.succeed("pkg-config", *words, "davit",
                                            env={"PKG_CONFIG_PATH": f"{self.libdir}/pkgconfig"}))
        static = self.succeed(tools.LLVM_TOOLS / "llvm-config", "--link-static", "--ldflags",
                              "--libs", "--system-libs", "orcjit",
                              *ask("--variable=llvm_components"))
        for choice in [], ["--define-variable=llvm_libs=" + " ".join(static.split())]:
            self.succeed(CLANG, "-fuse-ld=lld", EXAMPLES / "embed/primes.c", "-o", "primes",
                         *ask("--cflags", "--libs", *choice), "-fopenmp")
            self.assertEqual(self.succeed("./primes"), PRIMES)
            self.assertEqual("libLLVM" in self.needed("primes"), not choice)

    def test_wrong_llvm_is_named(self):
        for source in tools.ROOT, self.project("find_package(Davit REQUIRED)"):
            result = self.configure(source, "--fresh", self.old_llvm())
            self.assertEqual(result.status, 1)
            self.assertIn("Davit needs LLVM 22.1, but this project has LLVM 17.0.6",
                          " ".join(result.stderr.split()))

    def test_shared_library_needs_no_llvm(self):
        self.write("host/main.c", "#include <davit-c/Davit.h>\nint main(void) {\n"
                                  "  return !davitVerify(davitCreateModule("
                                  "davitCreateContext(0, 0)));\n}\n")
        source = self.project("find_package(Davit REQUIRED COMPONENTS Shared Command)\n"
                              "add_executable(main main.c)\n"
                              "target_link_libraries(main Davit::Shared)", languages="C")
        self.configure(source, self.old_llvm()).expect_success()
        self.succeed("cmake", "--build", "build")
        self.succeed("build/main")

    def test_clang_finds_the_plugin_and_the_header(self):
        self.write("host/main.c", "#include <davit-c/Marks.h>\nint main(void) {\n  int n = 0;\n"
                                  '  DAVIT_REGION("omp.parallel num_threads(3) omp.single") ++n;\n'
                                  "  return n != 1;\n}\n")
        source = self.project(
            "find_package(Davit REQUIRED COMPONENTS Plugin)\nadd_executable(main main.c)\n"
            "target_compile_options(main PRIVATE -fpass-plugin=$<TARGET_FILE:Davit::Plugin>)\n"
            "target_include_directories(main PRIVATE\n"
            "  $<TARGET_PROPERTY:Davit::Plugin,INTERFACE_INCLUDE_DIRECTORIES>)\n"
            "target_link_options(main PRIVATE -fopenmp)", languages="C")
        self.configure(source, f"-DCMAKE_C_COMPILER={CLANG}").expect_success()
        self.succeed("cmake", "--build", "build")
        self.succeed("build/main")

    def test_subdirectory_builds_only_what_is_linked(self):
        source = self.project(f"enable_testing()\nadd_subdirectory({tools.ROOT} davit)\n"
                              f"add_executable(minimal {EXAMPLES}/embed/minimal.cpp)\n"
                              "target_link_libraries(minimal Davit::Lower)")
        for device_link in "OFF", "ON":
            self.configure(source, f"-DDAVIT_BUILD_DEVICE_LINK={device_link}",
                           "-DDAVIT_LINK_LLVM_DYLIB=ON").expect_success()
            commands = self.succeed("ninja", "-C", "build", "-t", "commands")
            self.assertIn("libDavitLower.a", commands)
            self.assertIn("libLLVM.so", commands)
            self.assertNotRegex(commands, r"Davit(Import|Codegen|Link|Simt|C)\.|/cli/")
            self.assertIn("Total Tests: 0", self.succeed("ctest", "--test-dir", "build", "-N"))
            self.assertNotRegex((self.folder / "build/CMakeCache.txt").read_text(),
                                "(?i)flang|mpich|doctest")


if __name__ == "__main__":
    main()
