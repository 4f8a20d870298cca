"""Offloading across files and steps: the device link, kernel names, threads and the map pass."""

import re

from harness import script, tools

TARGET = tools.TESTS / "programs/target"
MANDATORY = {"OMP_TARGET_OFFLOAD": "mandatory"}
LIBRARIES = tools.LLVM_TOOLS.parent / "lib"
RUNTIME = [f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-lomptarget", "-lomp"]
ENTRY_BYTES = 56

# Both files have a local function `step` with a kernel on the same line, and a local `calls`.
STEP = """
global @calls : i32 = 0 linkage(internal)
func @step(%x: ptr) linkage(internal) {
  %map = omp.map.info %x : i32 type(to, from)
  omp.target map(%map -> %p) {
    %calls = load i32, @calls
    %more = add %calls, AMOUNT
    store %more, @calls
    call @add(%p, %more)
  }
}
"""
MAIN = STEP.replace("AMOUNT", "1") + r"""
func @add(ptr, i32)
func @library(ptr)
func @printf(ptr, ...) -> i32
global @total : i32 declare_target(enter)
global @format : [10 x i8] = "%d %d %d\n\00" constant
func @main() -> i32 {
  %x = alloca i32
  store 0, %x
  call @step(%x)
  call @library(%x)
  call @step(%x)
  %before = load i32, @total
  %back = omp.map.info @total : i32 type(from)
  omp.target_update map(%back)
  %after = load i32, @total
  %sum = load i32, %x
  call @printf(@format, %sum, %before, %after)
  return 0
}
"""
LIBRARY = STEP.replace("AMOUNT", "10") + """
global @total : i32 = 100 declare_target(enter)
func @add(%p: ptr, %amount: i32) declare_target(enter) {
  atomicrmw add %p, %amount relaxed
  atomicrmw add @total, %amount relaxed
}
func @library(%x: ptr) { call @step(%x) }
"""
ANSWER = """
func @answer() -> i32
func @main() -> i32 {
  %x = alloca i32
  %map = omp.map.info %x : i32 type(from)
  omp.target map(%map -> %p) {
    %value = call @answer()
    store %value, %p
  }
  %result = load i32, %x
  return %result
}
"""


def many_kernels(functions, each):
    """Each kernel adds its number to a sum."""
    text = 'func @printf(ptr, ...) -> i32\nglobal @format : [3 x i8] = "%d\\00" constant\n'
    for function in range(functions):
        text += f"func @f{function}(%x: ptr) {{\n"
        text += "%map = omp.map.info %x : {ptr} type(to, from) descriptor([0] : i32)\n"
        for number in range(function * each, (function + 1) * each):
            text += ("omp.target map(%map -> %d) { %p = load ptr, %d %old = load i32, %p "
                     f"%new = add %old, {number} store %new, %p }} ")
        text += "}\n"
    calls = "".join(f"call @f{function}(%x)\n" for function in range(functions))
    return text + ("func @main() -> i32 { %sum = alloca i32 %x = alloca ptr store 0, %sum\n"
                   f"store %sum, %x {calls} %all = load i32, %sum\n"
                   "call @printf(@format, %all) return 0 }")


class Offload(script.ScriptTest):
    def compile(self, name, text, device="cpu"):
        self.output("build", "-c", f"--offload={device}", self.write(f"{name}.dvt", text))
        return f"{name}.o"

    def archive(self, name, *members):
        self.command("ar", "rcs", name, *members).expect_success()
        return name

    def bitcode(self, name, text):
        source = self.write(f"{name}.ll", text)
        self.command(tools.LLVM_TOOLS / "llvm-as", source).expect_success()
        return f"{name}.bc"

    def run_program(self):
        return self.command("./a.out", env=MANDATORY)


class SeparateFiles(Offload):
    def test_plain_cc_links_an_object_an_archive_and_the_registration(self):
        unused = self.compile("unused", "func @unused() { omp.target { } }")
        inputs = [self.compile("main", MAIN),
                  self.archive("library.a", self.compile("library", LIBRARY), unused)]
        self.output("link", *inputs, "-o", "image.o")
        self.command("cc", *inputs, "image.o", *RUNTIME).expect_success()
        self.assertEqual(self.run_program().expect_success().stdout, "13 100 113\n")

    def test_the_command_does_the_step_itself(self):
        self.archive("libparts.a", self.compile("library", LIBRARY, "simt"))
        self.output("build", self.compile("main", MAIN, "simt"), "-L.", "-lparts")
        self.assertEqual(self.run_program().expect_success().stdout, "13 100 113\n")

    def test_a_link_variable_is_mapped_in_one_file_and_used_in_another(self):
        self.compile("host", """
            global @far : i32 = 3 declare_target(link)
            func @answer() -> i32 declare_target(enter) { %x = load i32, @far return %x }""")
        self.compile("main", "global @far : i32 declare_target(link)" + ANSWER.replace(
            "omp.target map(", "%far = omp.map.info @far : i32 type(to) store 4, @far\n"
                               "omp.target map(%far -> %unused, "))
        self.output("build", "main.o", "host.o")
        self.assertEqual(self.run_program().status, 4)

    def test_a_shared_library_registers_its_own_image(self):
        library = self.compile("library", LIBRARY)
        self.output("link", library, "-o", "image.o")
        self.command("cc", "-shared", library, "image.o", *RUNTIME, "-o", "libparts.so"
                     ).expect_success()
        main = self.write("main.dvt", """
            func @library(ptr)
            func @main() -> i32 {
              %x = alloca i32
              %map = omp.map.info %x : i32 type(from)
              omp.target map(%map -> %p) { store 5, %p }
              call @library(%x)
              %result = load i32, %x
              return %result
            }""")
        self.output("build", "--offload=cpu", main, "libparts.so")
        self.assertEqual(self.run_program().status, 15)

    def test_files_may_differ_in_what_they_require_of_allocators(self):
        other = self.compile("other", "omp.requires dynamic_allocators")
        self.assertEqual(self.output("run", "--offload=cpu", TARGET / "unified_memory.dvt", other,
                                     env=MANDATORY), "2 1 8\n")

    def test_a_device_library_gives_the_device_its_own_definition(self):
        device = self.archive("device.a", self.bitcode("one", "define i32 @answer() { ret i32 1 }"))
        host = self.compile("host", "func @answer() -> i32 { return 2 }", "none")
        self.output("build", self.compile("main", ANSWER), host, "--device-library", device)
        self.assertEqual(self.run_program().status, 1)
        self.assertEqual(self.command("./a.out", env={"OMP_TARGET_OFFLOAD": "disabled"}).status, 2)


class LinkErrors(Offload):
    def assertRefused(self, message, *words, **options):
        self.assertFails(self.davit("link", *words, "-o", "image.o", **options), 1, message)
        self.assertNotIn("image.o", self.files())

    def test_inputs(self):
        main = self.compile("main", MAIN)
        self.assertRefused("main.dvt: error: not an object file or an archive", "main.dvt")
        library = self.compile("library", LIBRARY, "simt")
        self.command(tools.LLVM_TOOLS / "llvm-objcopy", "-N__davit_built_for_device_simt", library)
        self.assertRefused("its device code is for 'simt', but that of 'main.o' is for 'cpu'",
                           main, library)
        self.assertRefused("multiply defined", main, main)
        foreign = (self.folder / main).read_bytes().replace(b"davit-device", b"other-device")
        (self.folder / "foreign.o").write_bytes(foreign)
        self.assertRefused("its device code was not made by Davit", "foreign.o")

    def test_what_the_device_lacks(self):
        self.assertRefused("main.dvt:7:5: error: device code uses 'answer', but 'host.o' defines "
                           "it for the host only; mark it 'declare target'",
                           self.compile("main", ANSWER),
                           self.compile("host", "func @answer() -> i32 { return 2 }"))
        user = "global @far : i32\nfunc @f() { omp.target { store 1, @far } }"
        self.assertRefused("user.dvt:2:26: error: device code uses 'far', but no input defines it "
                           "for the device", self.compile("user", user))

    def test_device_libraries(self):
        main = self.compile("main", ANSWER)
        self.assertRefused("a device library must be LLVM bitcode", main, "--device-library", main)
        other = self.bitcode("other", 'target triple = "nvptx64-nvidia-cuda"')
        self.assertRefused("the library is for nvptx64-nvidia-cuda, not ",
                           main, "--device-library", other)

    def test_tools(self):
        main = self.compile("main", ANSWER)
        self.assertRefused("cannot run './absent'", main, "--lld=./absent")
        self.assertRefused("'/bin/false' failed: ", main, "--lld=/bin/false")
        self.assertRefused("'/bin/true' wrote no image", main, "--lld=/bin/true")
        self.assertRefused("cannot find 'ptxas', which links the device code; put it on PATH",
                           self.compile("gpu", "func @f() { omp.target { } }", "sm_90"),
                           env={"PATH": str(self.folder)})


class Kernels(Offload):
    def names(self, file, *options):
        text = self.output("lower", "--offload=cpu", *options, file)
        return re.findall(r'c"(__omp_offloading_\w+)\\00"', text)

    def test_a_thousand_kernels_have_a_thousand_entries(self):
        self.output("build", "-O0", "--offload=cpu", self.write("a.dvt", many_kernels(10, 100)))
        self.assertEqual(self.run_program().expect_success().stdout, str(sum(range(1000))))
        sections = self.command(tools.LLVM_TOOLS / "llvm-size", "-A", "a.out").stdout
        self.assertRegex(sections, rf"llvm_offload_entries +{1000 * ENTRY_BYTES} ")

    def test_names_repeat_and_differ_between_files(self):
        main = self.names(self.write("a.dvt", MAIN))
        self.assertRegex(" ".join(main), r"^__omp_offloading_\w{8}_\w{8}_step_l5$")
        self.assertEqual(self.names(self.write("elsewhere/b.dvt", MAIN), "-O2"), main)
        self.assertNotEqual(self.names(self.write("a.dvt", LIBRARY)), main)


class Present(Offload):
    def test_each_construct_stops_without_the_data_and_names_the_map(self):
        for construct in ("target map(%map -> %p) { }", "target_data map(%map) { }",
                          "target_exit_data map(%map)", "target_update map(%map)"):
            file = self.write("a.dvt", f"""func @main() -> i32 {{
                %x = alloca i32
                %map = omp.map.info %x : i32 type(from, present) name("missing")
                omp.{construct}
                return 0 }}""")
            result = self.davit("run", "-O0", "--offload=cpu", file, env={"LIBOMPTARGET_INFO": "1"})
            self.assertNotEqual(result.status, 0)
            self.assertRegex(result.stderr, r"(?s)from\(missing\).*required by 'present'")


class Passes(Offload):
    def test_output_is_the_same_on_any_number_of_threads(self):
        file = self.write("a.dvt", many_kernels(40, 2))
        one, eight = (self.davit("lower", "--offload=cpu", "--print-after=finalize-maps", "-j", n,
                                 file).expect_success() for n in (1, 8))
        self.assertEqual((one.stdout, one.stderr), (eight.stdout, eight.stderr))
        self.assertEqual(one.stderr.count("pointee("), 40)
        self.assertNotIn("descriptor(", one.stderr)
        before = self.davit("lower", "--print-after=verify", file).expect_success()
        self.assertEqual(before.stderr.count("descriptor("), 40)

    def test_so_are_the_errors(self):
        file = self.write("a.dvt", many_kernels(40, 1).replace("[0] : i32", "[1] : i32"))
        one, eight = (self.davit("check", "-j", n, file) for n in (1, 8))
        self.assertFails(one, 1, "must lead to a pointer")
        self.assertEqual(one.stderr, eight.stderr)

    def test_flangs_maps_are_left_alone(self):
        before, after = (self.davit("lower", f"--print-after={name}", TARGET / "members.f90"
                                    ).expect_success().stderr.partition("davit 1")[2]
                         for name in ("verify", "finalize-maps"))
        self.assertIn("pointee(", before)
        self.assertEqual(before, after)

    def test_descriptors_that_are_not_expanded_show_the_hosts_pointer(self):
        text = (TARGET / "descriptors.dvt").read_text()
        file = self.write("a.dvt", re.sub(r"descriptor\(.*?\)( bounds\(.*?\))?", "", text))
        lines = self.output("run", "--offload=cpu", file, env=MANDATORY).splitlines()
        self.assertEqual([line.split()[1] for line in lines], ["0:"] * 9)
        self.assertIn("in memory that is not mapped",
                      self.davit("run", "--offload=simt", file, env=MANDATORY).stderr)


script.main()
