"""Files with target constructs link only if they were built for one device."""

from harness import script, tools

LIBRARIES = tools.LLVM_TOOLS.parent / "lib"
RUNTIME = [f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-lomptarget", "-lomp"]
# With `bump` on the host and the data on a device, the end of the region would undo its work.
MAIN = """
func @bump(ptr)
func @main() -> i32 {
  %x = alloca i32
  store 1, %x
  %map = omp.map.info %x : i32 type(to, from)
  omp.target_data map(%map) { call @bump(%x) }
  %result = load i32, %x
  return %result
}"""
PART = """
func @bump(%x: ptr) {
  %map = omp.map.info %x : i32 type(to, from)
  omp.target map(%map -> %p) { atomicrmw add %p, 1 relaxed }
}"""
SPARE = PART.replace("bump", "spare")
FORWARD = "func @spare(ptr) func @bump(%x: ptr) { call @spare(%x) }"


class MixedOffload(script.ScriptTest):
    def compile(self, name, text, device):
        self.output("build", "-c", "-O0", f"--offload={device}", self.write(f"{name}.dvt", text))
        return f"{name}.o"

    def archive(self, *members):
        self.command("ar", "rcs", "libparts.a", *members).expect_success()
        return "libparts.a"

    def assertMixed(self, words, second, first):
        self.assertFails(self.davit(*words), 1,
                         f"{second[0]}: error: it was built with '--offload={second[1]}', but "
                         f"'{first[0]}' with '--offload={first[1]}'; all files with target "
                         "constructs must be built for one device")

    def test_fortran(self):
        self.output("build", "-c", self.write("part.f90", """
            subroutine bump(a)
              integer :: a(4), i
              !$omp target teams distribute parallel do
              do i = 1, 4
                a(i) = a(i) + 1
              end do
            end"""))
        self.write("main.f90", """
            integer :: a(4)
            a = 1
            !$omp target data map(tofrom: a)
            call bump(a)
            !$omp end target data
            print '(i0)', sum(a)
            end""")
        self.assertMixed(["run", "--offload=cpu", "main.f90", "part.o"],
                         ("part.o", "none"), ("main.f90", "cpu"))
        self.assertEqual(self.output("run", "main.f90", "part.o"), "8\n")

    def test_objects(self):
        for first, second in ("cpu", "none"), ("none", "cpu"), ("simt", "cpu"), ("sm_80", "sm_90"):
            files = self.compile("main", MAIN, first), self.compile("part", PART, second)
            for command in "build", "link":
                self.assertMixed([command, *files, "-o", "out"],
                                 ("part.o", second), ("main.o", first))

    def test_a_file_without_target_constructs_fits_any_device(self):
        for device, other in ("cpu", "simt"), ("cpu", "none"), ("none", "simt"):
            files = [self.compile("forward", FORWARD, other), self.compile("main", MAIN, device),
                     self.compile("spare", SPARE, device)]
            self.assertEqual(self.davit("run", *files).status, 2)

    def test_so_does_one_that_only_declares_things_for_a_device(self):
        helper = self.compile("helper", "func @helper() declare_target(enter) { }", "simt")
        count = self.compile("count", "global @count : i32 = 0 declare_target(enter)", "simt")
        for device, others in ("cpu", [helper]), ("none", [helper, count]):
            files = self.compile("main", MAIN, device), self.compile("part", PART, device)
            self.assertEqual(self.davit("run", *others, *files).status, 2)
        user = self.compile("user", "func @helper() func @f() { omp.target { call @helper() } }",
                            "cpu")
        self.assertFails(self.davit("link", helper, user, "-o", "out"), 1,
                         "uses 'helper', but 'helper.o' has it for another device, 'simt'")

    def test_only_the_members_that_are_used_count(self):
        main = self.compile("main", MAIN, "cpu")
        self.archive(self.compile("simt", SPARE, "simt"), self.compile("part", PART, "cpu"),
                     self.compile("none", PART.replace("bump", "other"), "none"))
        self.assertEqual(self.davit("run", main, "-L.", "-lparts").status, 2)
        self.assertMixed(["run", main, self.compile("forward", FORWARD, "cpu"), "-L.", "-lparts"],
                         ("./libparts.a(simt.o)", "simt"), (main, "cpu"))

    def test_a_member_that_another_member_uses(self):
        archive = self.archive(self.compile("spare", SPARE, "none"),
                               self.compile("forward", FORWARD, "none"),
                               self.compile("main", MAIN, "cpu"))
        self.assertMixed(["build", self.compile("empty", "", "none"), archive],
                         ("libparts.a(main.o)", "cpu"), ("libparts.a(spare.o)", "none"))

    def test_shared_libraries(self):
        for device, other in ("cpu", "none"), ("none", "cpu"):
            self.output("link", self.compile("part", PART, other), "-o", "image.o")
            self.command("cc", "-shared", "part.o", "image.o", *RUNTIME, "-o", "libpart.so"
                         ).expect_success()
            main = self.compile("main", MAIN, device)
            self.assertMixed(["build", main, "-L.", "-lpart"],
                             ("./libpart.so", other), (main, device))
            self.assertMixed(["link", main, "libpart.so", "-o", "out"],
                             ("libpart.so", other), (main, device))
            unused = self.davit("run", main, self.compile("own", PART, device), "libpart.so")
            self.assertEqual(unused.status, 2, unused.stderr)

    def test_another_linker_refuses_what_the_device_link_did_not_see(self):
        self.output("link", self.compile("main", MAIN, "cpu"), "-o", "image.o")
        self.compile("part", PART, "none")
        for linker in "bfd", "lld":
            for files in ["image.o", "part.o"], ["part.o", "image.o"]:
                result = self.command("cc", f"-fuse-ld={linker}", f"-B{tools.LLVM_TOOLS}", "main.o",
                                      *files, *RUNTIME)
                self.assertFails(result, 1, "__davit_built_for_no_device")
                self.assertIn("part.o", result.stderr)


script.main()
