"""libdavit.so as a foreign-function user sees it, with bitcode from an older clang."""

import ctypes
import os
import re
from ctypes import CFUNCTYPE, c_bool, c_char_p, c_int, c_size_t, c_uint, c_void_p

from harness import sources, tools
from harness.script import ScriptTest, main

LIBRARY = os.environ.get("DAVIT_SHARED", tools.DAVIT.parent.parent / "lib/libdavit.so")
Handler = CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_uint, c_uint, c_char_p)
Writer = CFUNCTYPE(None, c_void_p, c_void_p, c_size_t)
SIGNATURES = {
    "davitCreateContext": (c_void_p, Handler, c_void_p),
    "davitDisposeContext": (None, c_void_p),
    "davitSetOption": (c_bool, c_void_p, c_char_p, c_char_p),
    "davitCreateModule": (c_void_p, c_void_p),
    "davitDisposeModule": (None, c_void_p),
    "davitParse": (c_bool, c_void_p, c_char_p, c_size_t, c_char_p),
    "davitWriteBitcode": (c_bool, c_void_p, c_char_p, c_size_t, Writer, c_void_p),
    "davitWriteObject": (c_bool, c_void_p, c_char_p, c_size_t, Writer, c_void_p),
}

HOST = """
int printf(const char *, ...);
long total(long count);
long square(long x) { return x * x; }
int main(void) { printf("%ld\\n", total(1000)); }
"""
LOOP = """
func @square(i64) -> i64
func @omp_is_initial_device() -> i32
func @total(%count: i64) -> i64 {
  %sum = alloca i64
  store i64 0, %sum
  %map = omp.map.info %sum : i64 type(to, from)
  omp.target map(%map -> %there) values(%count -> %n) {
    %onHost = call @omp_is_initial_device()
    %start = zext %onHost to i64
    store %start, %there
    omp.parallel num_threads(3) {
      omp.wsloop {
        omp.loop_nest %i : i64 = 0 to %n step 1 {
          %term = call @square(%i)
          atomicrmw add %there, %term relaxed
        }
      }
    }
  }
  %result = load i64, %sum
  return %result
}
"""
MARKED = """
#include <davit-c/Marks.h>
int printf(const char *, ...), omp_is_initial_device(void);
long square(long x);
int main(void) {
  long total = 0, i;
  DAVIT_REGION("%m = omp.map.info %0 : i64 type(to, from)  omp.target map(%m)", &total) {
    total = omp_is_initial_device();
    DAVIT_REGION("omp.parallel omp.wsloop reduction(@sum %0) "
                 "omp.loop_nest %1 : i64 = 0 to 1000 step 1", &total, &i) { total += square(i); }
  }
  printf("%ld\\n", total);
}
"""
FOR_MARKS = """
func @square(%x: i64) -> i64 { %y = mul %x, %x  return %y }
omp.declare_reduction @sum : i64 init(%original, %own) { yield i64 0 }
    combiner(%a, %b) { %c = add %a, %b  yield %c }
"""
ON_DEVICE, ON_HOST = "332833500\n", "332833501\n"


class SharedLibrary(ScriptTest):
    def setUp(self):
        super().setUp()
        # As in a host on that LLVM, its symbols come first in every look-up.
        ctypes.CDLL("libLLVM-14.so.1", mode=os.RTLD_GLOBAL)
        self.library = ctypes.CDLL(LIBRARY)
        for name, (result, *parameters) in SIGNATURES.items():
            function = getattr(self.library, name)
            function.restype, function.argtypes = result, parameters

    def compile(self, text, bitcode, options=None, writer="davitWriteObject"):
        """Gives what was written, or None, and the diagnostics."""
        davit, said, written = self.library, [], [None]
        handler = Handler(lambda _, *diagnostic: said.append(diagnostic))
        write = Writer(lambda _, start, size: written.append(ctypes.string_at(start, size)))
        context = davit.davitCreateContext(handler, None)
        for name, value in (options or {}).items():
            self.assertTrue(davit.davitSetOption(context, name.encode(), value.encode()))
        module = davit.davitCreateModule(context)
        succeeded = (davit.davitParse(module, text.encode(), len(text), b"loop.dvt")
                     and getattr(davit, writer)(module, bitcode, len(bitcode), write, None))
        davit.davitDisposeModule(module)
        davit.davitDisposeContext(context)
        self.assertEqual(len(written), 2 if succeeded else 1)
        return written[-1], said

    def old_bitcode(self, *flags, source=HOST):
        self.command("clang-14", "-c", "-emit-llvm", sources.INCLUDE, *flags,
                     self.write("host.c", source), "-o", "host.bc").expect_success()
        return (self.folder / "host.bc").read_bytes()

    def save(self, name, *arguments, **options):
        content, said = self.compile(*arguments, **options)
        self.assertEqual(said, [])
        (self.folder / name).write_bytes(content)
        return name

    def link_and_run(self, *words):
        libraries = tools.LLVM_TOOLS.parent / "lib"
        self.command(*words, f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lomp",
                     "-lomptarget").expect_success()
        return self.command("./a.out").expect_success().stdout

    def test_old_bitcode_and_text_make_one_object(self):
        for flags, options, expected in [
                (["-O0"], {"optimize": "0"}, ON_HOST),
                (["-O2", "-g"], {"debug-info": "on"}, ON_HOST),
                (["-O2"], {"offload": "cpu"}, ON_DEVICE),
                (["-O0", "-g"], {"offload": "cpu", "debug-info": "on"}, ON_DEVICE)]:
            with self.subTest(flags=flags, options=options):
                program = self.save("all.o", LOOP, self.old_bitcode(*flags), options)
                self.assertEqual(self.link_and_run("gcc", program), expected)

    def test_device_code_can_be_left_for_a_later_link(self):
        program = self.save("all.o", LOOP, self.old_bitcode("-O1"),
                            {"offload": "simt", "kernel-mode": "generic", "device-link": "off"})
        self.assertEqual(self.output("run", program), ON_DEVICE)

    def test_bitcode(self):
        program = self.save("all.bc", LOOP, self.old_bitcode(), writer="davitWriteBitcode")
        self.assertEqual(self.link_and_run(tools.LLVM_TOOLS / "clang", program), ON_HOST)

    def test_marks_in_old_bitcode_use_the_module(self):
        for flags, options, expected in [([], {"optimize": "0"}, ON_HOST),
                                         (["-g"], {"offload": "cpu"}, ON_DEVICE)]:
            with self.subTest(flags=flags, options=options):
                bitcode = self.old_bitcode(*flags, source=MARKED)
                program = self.save("all.o", FOR_MARKS, bitcode, options)
                self.assertEqual(self.link_and_run("gcc", program), expected)
        program = self.save("all.bc", FOR_MARKS, bitcode, writer="davitWriteBitcode")
        self.assertEqual(self.link_and_run(tools.LLVM_TOOLS / "clang", program), ON_HOST)
        self.assertEqual(self.compile("", bitcode)[1][0][:3], (0, b"host.c", 9))

    def test_the_module_or_an_option_chooses_the_mpi_of_marks(self):
        bitcode = self.old_bitcode(source=(tools.TESTS / "programs/clang/mpi.c").read_text())
        for text, options, is_open_mpi in [("", {}, False), ("", {"mpi": "openmpi"}, True),
                                           ('module "MPI:Implementation" = "OpenMPI"', {}, True)]:
            content, _ = self.compile(text, bitcode, options)
            self.assertEqual(b"ompi_mpi_comm_world" in content, is_open_mpi)

    def test_errors_come_to_the_handler(self):
        bitcode = self.old_bitcode()
        self.assertEqual(self.compile("func @f() {\n  omp.for\n}", bitcode)[1][0][:4],
                         (0, b"loop.dvt", 2, 3))
        for text, host, options, message in [
                (LOOP, bitcode[:len(bitcode) // 2], {}, b"cannot read the host's bitcode"),
                ("func @square(%x: i64) -> i64 { return %x }", bitcode, {}, b"already defined"),
                (LOOP, bitcode, {"offload": "cpu", "lld": "./absent"}, b"cannot run './absent'")]:
            content, said = self.compile(text, host, options)
            self.assertIsNone(content)
            self.assertIn(message, said[0][4])

    def test_exports_are_the_header_and_nothing_else(self):
        header = (tools.ROOT / "lower/include/davit-c/Davit.h").read_text()
        symbols = self.command(tools.LLVM_TOOLS / "llvm-nm", "-D", "-j", "--defined-only", LIBRARY)
        self.assertEqual(set(symbols.stdout.split()), set(re.findall(r"\b(davit\w+)\(", header)))
        needed = self.command(tools.LLVM_TOOLS / "llvm-readelf", "--needed-libs", LIBRARY)
        self.assertNotIn("LLVM", needed.expect_success().stdout)


if __name__ == "__main__":
    main()
