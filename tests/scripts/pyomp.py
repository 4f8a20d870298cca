"""The adapter for PyOMP, on IR with the habits of Numba's."""

import itertools
import os
import sys
import unittest
from pathlib import Path

from harness import tools
from harness.script import ScriptTest, main

ADAPTER = os.environ.get("DAVIT_PYOMP", "")
RUNTIME = Path(__file__).parent / "Inputs/NumbaRuntime.cpp"
LIBRARIES = tools.LLVM_TOOLS.parent / "lib"
CALLER = """
import ctypes, sys
adapter, source, output, *start = sys.argv[1:]
data = open(source, "rb").read()
write = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)(
    lambda address, size: open(output, "wb").write(ctypes.string_at(address, size)))
name = "runIntrinsicsOpenMPPass" + ("ToObject" if start else "")
sys.exit(getattr(ctypes.CDLL(adapter), name)(data, ctypes.c_size_t(len(data)),
                                             *map(str.encode, start), write))
"""
# The variable `%a` starts as a reference to the caller's array, and `%b` as zero.
MODULE = """
%array = type {ptr, ptr, i64, i64, ptr, [1 x i64], [1 x i64]}
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)
declare ptr @NRT_allocate(ptr)
declare void @NRT_incref(ptr)
declare void @NRT_decref(ptr)
declare i32 @usleep(i32)
@PyExc_MemoryError = external global i64

define %array @view(ptr %block, ptr %data, i64 %count, i64 %stride) {
  %1 = insertvalue %array {ptr null, ptr null, i64 0, i64 8, ptr null, [1 x i64] zeroinitializer,
                           [1 x i64] zeroinitializer}, ptr %block, 0
  %2 = insertvalue %array %1, i64 %count, 2
  %3 = insertvalue %array %2, ptr %data, 4
  %4 = insertvalue %array %3, i64 %count, 5, 0
  %5 = insertvalue %array %4, i64 %stride, 6, 0
  ret %array %5
}

define %array @copy(%array %from) {
  %old = extractvalue %array %from, 4
  %block = call ptr @NRT_allocate(ptr %old)
  %one = load i64, ptr @PyExc_MemoryError
  %data = getelementptr i64, ptr %block, i64 %one
  %new = call %array @view(ptr %block, ptr %data, i64 6, i64 8)
  ret %array %new
}

define ptr @element(ptr %variable, i64 %index) {
  %value = load %array, ptr %variable
  %data = extractvalue %array %value, 4
  %stride = extractvalue %array %value, 6, 0
  %offset = mul i64 %index, %stride
  %at = getelementptr i8, ptr %data, i64 %offset
  ret ptr %at
}

define i64 @run(ptr %block, ptr %data) {
  %a = alloca %array
  %b = alloca %array
  %sum = alloca i64
  %.1 = alloca i64
  %iv = alloca i64
  %lb = alloca i64
  %ub = alloca i64
  store i64 0, ptr %sum
  store i64 0, ptr %lb
  store i64 2, ptr %ub
  store %array zeroinitializer, ptr %b
  call void @NRT_incref(ptr %block)
  %first = call %array @view(ptr %block, ptr %data, VIEW)
  store %array %first, ptr %a
  BODY
  %result = load i64, ptr %sum
  ret i64 %result
}
"""
COPY = '[4 x i8] c"copy"'
CPU = "DEVICE(i32 1)"
BUILT = ['TARGET.DEV_FUNC([1 x i8] c"f")', 'TARGET.ELF([3 x i8] c"ELF")']
numbers = itertools.count()


def fresh(text):
    """Gives the names that end in `$` a number of their own."""
    return text.replace("$", str(next(numbers)))


def region(directive, clauses, *body):
    bundles = [f"DIR.OMP.{directive}()",
               *(each if each.startswith("OMP") else "QUAL.OMP." + each for each in clauses)]
    listed = ", ".join('"' + bundle.replace("(", '"(', 1) for bundle in bundles)
    return fresh(f"%t$ = call token @llvm.directive.region.entry() [{listed}]\n" + "".join(body) +
                 "call void @llvm.directive.region.exit(token %t$) "
                 f'["DIR.OMP.END.{directive}"()]\n')


def loop(directive, clauses, *body, after=""):
    """Three iterations, numbered by `%i`."""
    bounds = ["NORMALIZED.IV(ptr %iv)", "NORMALIZED.LB(ptr %lb)", "NORMALIZED.UB(ptr %ub)",
              "PRIVATE(ptr %iv)", "FIRSTPRIVATE(ptr %lb)", "FIRSTPRIVATE(ptr %ub)"]
    return region(directive, clauses + bounds, """store i64 0, ptr %iv
        br label %header
      header:
        %i = load i64, ptr %iv
        %last = load i64, ptr %ub
        %more = icmp sle i64 %i, %last
        br i1 %more, label %body, label %after
      body:
        """, *body, """%next = add i64 %i, 1
        store i64 %next, ptr %iv
        br label %header
      after:
        """, after)


def assign(variable, value="zeroinitializer"):
    """As in Numba, this releases the old value."""
    return fresh(f"""%old$ = load %array, ptr {variable}
        %block$ = extractvalue %array %old$, 0
        call void @NRT_decref(ptr %block$)
        store %array {value}, ptr {variable}\n""")


def copy(to, source):
    name = fresh("%new$")
    return fresh(f"%from$ = load %array, ptr {source}\n"
                 f"{name} = call %array @copy(%array %from$)\n") + assign(to, name)


def add(variable, index, amount):
    return fresh(f"%at$ = call ptr @element(ptr {variable}, i64 {index})\n"
                 f"atomicrmw add ptr %at$, i64 {amount} monotonic\n")


def total(variable, index):
    return fresh(f"%at$ = call ptr @element(ptr {variable}, i64 {index})\n"
                 "%v$ = load i64, ptr %at$\natomicrmw add ptr %sum, i64 %v$ monotonic\n")


def mapped(kind, variable, count=6):
    return [f"MAP.{kind}(ptr {variable})",
            f"MAP.{kind}.STRUCT(ptr {variable}, i32 4, i64 0, i64 {count})",
            *(f"MAP.TO.STRUCT(ptr {variable}, i32 {field}, i64 0, i64 1)" for field in (5, 6))]


def sleep():
    return "call i32 @usleep(i32 30000)\n"


def team(*body):
    return region("PARALLEL", ["NUM_THREADS(i32 3)"], region("SINGLE", [], *body))


@unittest.skipUnless(ADAPTER, "a sanitized build has no adapter")
class Adapter(ScriptTest):
    def adapt(self, *body, start=(), view="i64 6, i64 8", env=None):
        self.write("in.ll", MODULE.replace("VIEW", view).replace("BODY", "".join(body)))
        self.command(tools.LLVM_TOOLS / "llvm-as", "in.ll").expect_success()
        return self.call("in.bc", "out.o" if start else "out.bc", *start, env=env)

    def call(self, *words, env=None):
        return self.command(sys.executable, "-c", CALLER, ADAPTER, *words, env=env)

    def expect(self, output, *body, libraries=(), **options):
        self.adapt(*body, **options).expect_success()
        self.command(tools.LLVM_TOOLS / "clang++", "out.o" if "start" in options else "out.bc",
                     RUNTIME, *libraries, f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-lomp",
                     "-lomptarget", "-w", "-no-pie", "-o", "program").expect_success()
        ran = self.command("./program", env={"OMP_TARGET_OFFLOAD": "mandatory",
                                             "OMP_NUM_THREADS": "3"})
        self.assertEqual(ran.expect_success().stdout, output + ", 0 leaked\n")

    def test_private_copies_start_as_zero_and_are_released(self):
        self.expect("6: 1 2 3 4 5 6", copy("%b", "%a"),
                    region("PARALLEL", ["PRIVATE(ptr %b)", "PRIVATE(ptr %b)"],
                           copy("%b", "%a"), total("%b", 1)), assign("%a"), assign("%b"))

    def test_temporaries_are_private(self):
        self.expect("3: 1 2 3 4 5 6",
                    region("PARALLEL", [], "atomicrmw add ptr %.1, i64 1 monotonic\n",
                           region("BARRIER", []), "%own = load i64, ptr %.1\n",
                           "atomicrmw add ptr %sum, i64 %own monotonic\n"), assign("%a"))

    def test_firstprivate_is_copied_or_counted(self):
        for operands, output in (f"ptr %a, {COPY}", "1 2 3"), ("ptr %a", "11 12 13"):
            self.expect(f"36: {output} 4 5 6",
                        loop("PARALLEL.LOOP", [f"FIRSTPRIVATE({operands})"], add("%a", "%i", 10),
                             total("%a", "%i"), after=assign("%a")), assign("%a"))

    def test_a_function_that_counts_no_references(self):
        self.expect("4: 1 2 3 4 5 6", "call void @NRT_decref(ptr %block)\n",
                    region("PARALLEL", [f"FIRSTPRIVATE(ptr %a, {COPY})"], total("%a", 0)),
                    region("TARGET", [CPU, *mapped("TO", "%a"), "MAP.TOFROM(ptr %sum)"],
                           total("%a", 0)))

    def test_a_task_gets_its_copy_at_once(self):
        self.expect("1: 11 2 3 4 5 6", team(
            region("TASK", [f"FIRSTPRIVATE(ptr %a, {COPY})"], sleep(), total("%a", 0),
                   assign("%a")),
            add("%a", 0, 10), assign("%a")))

    def test_lastprivate_array(self):
        self.expect("3: 1 2 3 4 5 6", copy("%b", "%a"),
                    loop("PARALLEL.LOOP", [f"LASTPRIVATE(ptr %b, {COPY})",
                                           "SCHEDULE.DYNAMIC(i32 0)"],
                         copy("%b", "%a"), add("%b", 0, "%i")),
                    total("%b", 0), assign("%a"), assign("%b"))

    def test_an_ordered_loop_without_regions_runs_in_order(self):
        self.expect("12: 1 2 3 4 5 6", loop("PARALLEL.LOOP", ["ORDERED(i32 0)"], """
            %late = mul i64 %i, -20000
            %delay = add i64 %late, 40000
            %short = trunc i64 %delay to i32
            call i32 @usleep(i32 %short)
            %digits = load i64, ptr %sum
            %shifted = mul i64 %digits, 10
            %longer = add i64 %shifted, %i
            store i64 %longer, ptr %sum
            """), assign("%a"))

    def test_kernel_allocates_on_the_device_as_bitcode_and_as_object(self):
        for options in {}, {"start": ["start"]}:
            self.expect("6: 11 12 13 4 5 6", loop(
                "TARGET.TEAMS.DISTRIBUTE.PARALLEL.LOOP",
                [CPU, "NUM_TEAMS(i32 2)", "THREAD_LIMIT(i32 0)", *mapped("TOFROM", "%a"),
                 "MAP.TOFROM(ptr %sum)", "PRIVATE(ptr %b)", *BUILT],
                copy("%b", "%a"), total("%b", "%i"), add("%a", "%i", 10)), assign("%a"), **options)

    def test_an_array_may_die_in_a_kernel(self):
        self.expect("6: 1 2 3 4 5 6", loop(
            "TARGET.TEAMS.DISTRIBUTE",
            [CPU, "NUM_TEAMS(i32 3)", *mapped("TO", "%a"), "MAP.TOFROM(ptr %sum)"],
            total("%a", "%i"), add("%a", "%i", 10), after=assign("%a")))

    def test_firstprivate_array_in_a_kernel(self):
        self.expect("11: 1 2 3 4 5 6", region(
            "TARGET", [CPU, f"FIRSTPRIVATE(ptr %a, {COPY})", "MAP.TOFROM(ptr %sum)"],
            add("%a", 0, 10), total("%a", 0), assign("%a")), assign("%a"))

    def test_a_deferred_kernel_keeps_its_array_alive(self):
        self.expect("2: 1 2 3 4 5 6", copy("%b", "%a"), team(
            region("TASK", ["DEPEND.OUT(ptr %sum)"], sleep()),
            region("TARGET", [CPU, "NOWAIT()", "DEPEND.INOUT(ptr %sum)", *mapped("TO", "%b"),
                              "MAP.TOFROM(ptr %sum)"], total("%b", 1)),
            assign("%b")), assign("%a"))

    def test_a_view_maps_only_its_own_elements(self):
        gap = "%gap = getelementptr i64, ptr %data, i64 1\nstore i64 0, ptr %gap\n"
        self.expect("0: 1 0 13 4 5 6", region(
            "TARGET.DATA", [CPU, *mapped("TOFROM", "%a", 3), "PRIVATE(ptr %iv)"], gap,
            add("%a", 2, 100),
            region("TARGET", [CPU, *mapped("TOFROM", "%a", 3)], add("%a", 1, 10))),
            assign("%a"), view="i64 3, i64 16")

    def test_device_0_is_the_gpu_of_the_environment(self):
        body = loop("TARGET.TEAMS.DISTRIBUTE.PARALLEL.LOOP", mapped("TOFROM", "%a"),
                    add("%a", "%i", 10), after=assign("%a"))
        self.assertFails(self.adapt(body), 3, "@run: error: device 0 is a GPU; set DAVIT_PYOMP_GPU")
        simt = tools.DAVIT.parent.parent / "lib/libDavitSimt.a"
        self.expect("0: 11 12 13 4 5 6", body, env={"DAVIT_PYOMP_GPU": "simt"},
                    libraries=["-Wl,--export-dynamic,--whole-archive", simt,
                               "-Wl,--no-whole-archive", "-l:libboost_context.a"])

    def test_the_copy_for_the_device_is_emptied(self):
        self.adapt(region("TARGET", [CPU, "OMP.DEVICE()"], total("%a", 0))).expect_success()
        text = self.command(tools.LLVM_TOOLS / "llvm-dis", "out.bc", "-o", "-").stdout
        self.assertRegex(text, r"@run\(.*\n\s*call void @llvm.trap")
        self.assertNotIn("__omp_offloading", text)

    def test_refusals(self):
        for message, body in {
            "'device' must be 0 everywhere": region("TARGET", [CPU]) + region("TARGET", []),
            "no copy function 'gone'": region("TASK", ['FIRSTPRIVATE(ptr %a, [4 x i8] c"gone")']),
            "cannot be 'copyprivate'": region("SINGLE", ["COPYPRIVATE(ptr %a)"]),
            "only a loop on the host can": loop("TARGET.TEAMS.DISTRIBUTE",
                                                [CPU, "LASTPRIVATE(ptr %a)"]),
            "only numbers and arrays can": """%s = alloca ptr
                %text = load ptr, ptr %s
                call void @NRT_decref(ptr %text)\n""" + region("TARGET", [CPU, "MAP.TO(ptr %s)"]),
            "loop has an unknown shape": region("LOOP", ["ORDERED(i32 0)"]),
            "is no directive that Davit knows": region("FLUSH", []),
        }.items():
            self.assertFails(self.adapt(body, assign("%a")), 3, message)
            self.assertNotIn("out.bc", self.files())

    def test_bad_input(self):
        self.assertEqual(self.call(self.write("empty", ""), "out.bc").status, 1)
        self.assertFails(self.call(self.write("text", "no bitcode"), "out.bc"), 2, "error: ")

    def test_llvm_is_hidden(self):
        symbols = self.command(tools.LLVM_TOOLS / "llvm-nm", "-DUj", ADAPTER).stdout.split()
        self.assertEqual(symbols, ["runIntrinsicsOpenMPPass", "runIntrinsicsOpenMPPassToObject"])


if __name__ == "__main__":
    main()
