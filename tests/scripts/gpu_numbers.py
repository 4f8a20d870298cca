"""An NVIDIA GPU gets the host's layouts, the host's initial bytes, and exact instructions."""

import random
import re

from harness import elf, script, sources, tools
from harness.directives import Directives

PROGRAMS = tools.TESTS / "programs"
# These stand in for ptxas, whose last three arguments are `IN -o OUT`.
KEEP_PTX = '#!/bin/sh\nshift $(($# - 3))\ncp "$1" kept && cp "$1" "$3"\n'
KEEP_CUBIN = '#!/bin/sh\nptxas "$@" && shift $(($# - 1)) && cp "$1" kept\n'
TAG = re.compile(r"_[0-9a-f]{8}_[0-9a-f]{8}$")


def identifier(name):
    """The name that a variable has in an image."""
    return re.sub(r"^\d|[^A-Za-z0-9_]", lambda match: f"_{ord(match[0]):02X}", name)


class Generator:
    """Draws types, each with a function that draws a constant of it."""

    INTEGERS = [1, 4, 8, 16, 24, 32, 33, 64, 65, 96, 128, 129, 256, 300]
    FLOATS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64, "f80": 80, "f128": 128}

    def __init__(self, seed):
        self.random = random.Random(seed)

    def scalar(self):
        bits = self.random.getrandbits
        name = self.random.choice([*self.INTEGERS, *self.FLOATS, *self.FLOATS, "ptr", "ptr"])
        if name == "ptr":
            return name, lambda: self.random.choice(["null", "@anchor"])
        if name == "f80":  # Its integer bit is explicit.
            return name, lambda: f"bits({bits(80) | 1 << 63 | 1 << 64:#x})"
        if name in self.FLOATS:
            return name, lambda: f"bits({bits(self.FLOATS[name]):#x})"
        return f"i{name}", lambda: hex(bits(name))

    def type(self, depth=3):
        kind = self.random.choice(["scalar", "vector", "array", "struct", "struct", "packed"]
                                  [:6 if depth else 2])
        if kind == "scalar":
            return self.scalar()
        count = self.random.choice([1, 2, 3, 3, 4, 5])
        if kind in ("vector", "array"):
            parts = [self.scalar() if kind == "vector" else self.type(depth - 1)] * count
            name = ("<{} x {}>" if kind == "vector" else "[{} x {}]").format(count, parts[0][0])
        else:
            parts = [self.type(depth - 1) for _ in range(count)]
            name = "{" + ", ".join(part for part, _ in parts) + "}"
            name = f"<{name}>" if kind == "packed" else name
        return name, lambda: ("zero" if self.random.random() < 0.1 else
                              "[" + ", ".join(draw() for _, draw in parts) + "]")


class Numbers(script.ScriptTest):
    def link(self, inputs, assembler, *options):
        """What the assembler has kept. The inputs' objects are 0.o, 1.o and so on."""
        (self.folder / self.write("keep", assembler)).chmod(0o755)
        objects = [f"{index}.o" for index in range(len(inputs))]
        for source, name in zip(inputs, objects):
            self.output("build", "-c", "--offload=sm_90", *options, source, "-o", name)
        self.output("link", *objects, *options, "--ptxas", self.folder / "keep", "-o", "image.o")
        return (self.folder / "kept").read_bytes()

    def assertSameVariable(self, device, host, name):
        """A cubin may relocate an address byte by byte, and has a number for a function's."""
        covered = {at + byte for at in host.addresses for byte in range(8)}
        self.assertEqual(*(bytes(0 if at in covered else byte for at, byte in enumerate(data)).hex()
                           for data in (device.bytes, host.bytes)), name)
        self.assertLessEqual(set(device.addresses), covered, name)
        for at in host.addresses:
            self.assertTrue(at in device.addresses or any(device.bytes[at:at + 8]), name)

    def compare_globals(self, inputs, *options):
        """Compares the variables that both sides have, and returns those of the cubin."""
        device = {TAG.sub("", name): variable for name, variable
                  in elf.variables(self.link(inputs, KEEP_CUBIN, *options)).items()}
        compared = {}
        for index in range(len(inputs)):
            for name, host in elf.variables((self.folder / f"{index}.o").read_bytes()).items():
                found = device.get(identifier(name))
                # The runtime fills a reference, and the host's points to the host's variable.
                if found and not name.endswith("_decl_tgt_ref_ptr"):
                    self.assertSameVariable(found, host, name)
                    compared[name] = found
        return compared

    @script.needs_cuda
    def test_globals_of_the_test_programs(self):
        total = 0
        for program in sorted(path for folder in ("gpu", "target", "cases/target")
                              for suffix in ("dvt", "f90")
                              for path in (PROGRAMS / folder).glob(f"*.{suffix}")):
            directives = Directives.of_file(program)
            if ("simt" in directives.words("OFFLOAD") and "FLAGS" not in directives
                    and re.search(r"global .*declare_target|declare target ?(\(|to|enter)",
                                  program.read_text())):
                with self.subTest(program=program.name):
                    others = [program.parent / name for name in directives.words("SOURCES")]
                    total += len(self.compare_globals([*others, program]))
        self.assertGreater(total, 20)

    @script.needs_cuda
    def test_generated_globals(self):
        generator = Generator(1)
        types = [generator.type() for _ in range(400)]
        program = self.write("globals.dvt", "\n".join([
            "global @anchor : i8 = 1 declare_target(enter)",
            "global @gap : {f16, [5000 x f16], ptr} = [1.0, zero, @anchor] declare_target(enter)",
            *(f"global @g{index} : {name} = {draw()} declare_target(enter)"
              for index, (name, draw) in enumerate(types)),
            "func @f() { omp.target { } }"]))
        compared = self.compare_globals([program])
        self.assertEqual(len(compared), len(types) + 2)
        for index, alignment in enumerate(self.layouts(types)[::2]):
            self.assertEqual(compared[f"g{index}"].alignment % alignment, 0, types[index][0])

    def layouts(self, types, *options):
        """The alignment and the size of each type, as the optimizer folds them."""
        stores = "\n".join(f"%end{index}_{at} = gep {{i8, {name}, [0 x i8]}}, null[0, {at}]\n"
                           f"%n{index}_{at} = ptrtoint %end{index}_{at} to i64\n"
                           f"store %n{index}_{at}, %out volatile"
                           for index, (name, _) in enumerate(types) for at in (1, 2))
        program = self.write("sizes.dvt", f"func @f(%out: ptr) declare_target(enter) {{{stores}}}")
        text = self.output("lower", "-O1", "--offload=sm_90", *options, program)
        return [int(number) for number in re.findall(r"store volatile i64 (\d+)", text)]

    def test_generated_layouts(self):
        generator = Generator(2)
        types = [generator.type() for _ in range(300)]
        host = self.layouts(types)
        self.assertEqual(len(host), 2 * len(types))
        self.assertEqual(self.layouts(types, "--device"), host)

    def test_layout_and_bytes_in_ptx(self):
        program = self.write("a.dvt", """
            global @half : f16 = 1.5 declare_target(enter)
            global @rows : [2 x <3 x i8>] = [[1, 2, 3], [4, 5, 6]] declare_target(enter)
            func @f(%p: ptr) {
              omp.target is_device_ptr(%p -> %q) {
                %wide = gep {i8, i256}, %q[0, 1]
                store i8 7, %wide
                %real = gep f80, %q[4]
                %x = load f80, @rows volatile
                store %x, %real
              }
            }""")
        for level in ("-O0", "-O2"):
            ptx = self.link([program], KEEP_PTX, level).decode()
            self.assertIn("half[2] = {0, 62}", ptx)
            self.assertIn("rows[8] = {1, 2, 3, 0, 4, 5, 6", ptx)
            for size, offset in [(8, 16), (64, 64), (16, 72)]:
                self.assertRegex(ptx, rf"st(\.global)?\.b{size}\s+\[%rd\d+\+{offset}\]")

    def test_x87_arithmetic_in_a_library(self):
        self.write("twice.ll", """
            define void @twice(ptr %p) {
              %x = load x86_fp80, ptr %p
              %y = fadd x86_fp80 %x, %x
              store x86_fp80 %y, ptr %p
              ret void
            }""")
        self.command(tools.LLVM_TOOLS / "llvm-as", "twice.ll").expect_success()
        program = self.write("a.dvt", """
            func @twice(ptr)
            func @f(%p: ptr) { omp.target is_device_ptr(%p -> %q) { call @twice(%q) } }""")
        with self.assertRaisesRegex(tools.Failure, "computes with an 80-bit float, which a GPU"):
            self.link([program], KEEP_PTX, "--device-library=twice.bc")

    @script.needs_cuda
    def test_exact_operations_have_exact_instructions(self):
        program = PROGRAMS / "gpu/exact_arithmetic.cpp"
        marked = sources.prepare(program, self.folder, *Directives.of_file(program).lines("CLANG"))
        for level in ("-O0", "-O2"):
            self.link([marked], KEEP_CUBIN, level)
            ptx = (self.folder / "image.o").read_bytes().decode(errors="replace")
            used = set(re.findall(r"(?m)^\s*([a-z]+(?:\.\w+)*\.b?f\d\d\w*)\s", ptx))
            self.assertLessEqual({"sqrt.rn.f32", "div.rn.f32", "mul.rn.f16", "add.rn.bf16"}, used)
            # ptxas may fuse a product and a sum that name no rounding. The two that remain are
            # libdevice's first guesses in `fmodf` and `remainderf`, which it then corrects.
            self.assertLessEqual(set(filter(re.compile(r"approx|full|ftz|^(add|sub|mul)\.b?f")
                                            .search, used)),
                                 {"div.approx.f32", "rcp.approx.ftz.f32"})

    def test_only_flags_allow_less(self):
        program = """
            func @f(%p: ptr) {
              omp.target is_device_ptr(%p -> %q) {
                %x = load f32, %q
                %product = fmul %x, %x FLAGS
                %sum = fadd %product, %x FLAGS
                %quotient = fdiv %sum, %x FLAGS
                store %quotient, %q
              }
            }"""
        for flags, expected in [("", "mul.rn add.rn div.rn"),
                                ("fastmath(contract, afn)", "fma.rn div.approx")]:
            ptx = self.link([self.write("a.dvt", program.replace("FLAGS", flags))], KEEP_PTX)
            self.assertEqual(re.findall(r"(\w+\.\w+)\.f32", ptx.decode()), expected.split())


script.main()
