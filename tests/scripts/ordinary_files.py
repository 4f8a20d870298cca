"""Files and paths as people make them give the command's usual result."""

import json
from xml.etree import ElementTree

from harness import script

AWKWARD = "größe 'a' \"b\" $c; 100% #1,\\n"
# Each prints a word that is not ASCII, from a kernel whose name is not either.
PROGRAMS = {".dvt": r'''// «a comment»
global @"wört" : [6 x i8] = "süß\00" constant
func @puts(ptr) -> i32
func @"größe"() {
  omp.target { }
  call @puts(@"wört")
}
func @main() -> i32 {
  call @"größe"()
  return 0
}
''', ".mlir": r'''// «a comment»
!text = !llvm.array<6 x i8>
"llvm.mlir.global"() <{constant, global_type = !text, sym_name = "wört", value = "süß\00"}> ({
}) : () -> ()
"llvm.func"() <{function_type = !llvm.func<i32 (ptr)>, sym_name = "puts"}> ({}) : () -> ()
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "größe"}> ({
  "omp.target"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    "omp.terminator"() : () -> ()
  }) : () -> ()
  %0 = "llvm.mlir.addressof"() <{global_name = @"w\C3\B6rt"}> : () -> !llvm.ptr
  %1 = "llvm.call"(%0) <{callee = @puts}> : (!llvm.ptr) -> i32
  "llvm.return"() : () -> ()
}) : () -> ()
"llvm.func"() <{function_type = !llvm.func<i32 ()>, sym_name = "main"}> ({
  "llvm.call"() <{callee = @"größe"}> : () -> ()
  %0 = "llvm.mlir.constant"() <{value = 0 : i32}> : () -> i32
  "llvm.return"(%0) : (i32) -> ()
}) : () -> ()
'''}


def as_saved_elsewhere(text):
    return "\ufeff" + text.replace("  ", "\t").rstrip().replace("\n", "\r\n")


class OrdinaryFiles(script.ScriptTest):
    def test_marks_line_ends_and_tabs(self):
        for suffix, text in PROGRAMS.items():
            with self.subTest(suffix):
                self.assertEqual(
                    self.output("lower", self.write("a" + suffix, text)),
                    self.output("lower", self.write("a" + suffix, as_saved_elsewhere(text))))

    def test_a_mark_does_not_shift_a_message(self):
        for name in "a.dvt", "a.mlir":
            with self.subTest(name):
                clean = self.davit("check", self.write(name, " ?\n"))
                self.assertFails(clean, 1, f"{name}:1:2: error: ")
                self.assertEqual(self.davit("check", self.write(name, "\ufeff ?\r\n")).stderr,
                                 clean.stderr)

    def test_paths_of_inputs_outputs_and_temporary_files(self):
        temporary = self.folder / (AWKWARD + "%%")
        temporary.mkdir()
        for (suffix, text), device in zip(PROGRAMS.items(), ["cpu", "simt"]):
            with self.subTest(suffix):
                stem = f"{AWKWARD}/{AWKWARD}"
                source = self.write(stem + suffix, as_saved_elsewhere(text))
                options, env = ["-O0", "-g", f"--offload={device}"], {"TMPDIR": str(temporary)}
                self.output("build", "-c", source, "-o", stem + ".o", *options, env=env)
                self.output("build", stem + ".o", "-o", stem, *options, env=env)
                ran = self.command("./" + stem, env={"OMP_TARGET_OFFLOAD": "mandatory"})
                self.assertEqual(ran.expect_success().stdout, "süß\n")
                self.assertEqual(list(temporary.iterdir()), [])

    def test_a_name_is_never_an_option_or_a_response_file(self):
        self.write("a.dvt", "--nonsense")
        for name in "@a.dvt", "./-a.dvt":
            with self.subTest(name):
                self.assertEqual(self.output("run", "-O0", self.write(name, PROGRAMS[".dvt"])),
                                 "süß\n")

    def test_names_stay_text_in_json_and_dot(self):
        name = self.write(AWKWARD + ".dvt", r'func @"</font>&\"\\N\n\FF"() { omp.target { } }')
        kernel, = json.loads(self.output("explain", "--json", name))["kernels"]
        self.assertEqual(kernel["location"], name + ":1:32")
        line = next(line for line in self.output("explain", "--dot", name).split("\n")
                    if "func" in line)
        label = ElementTree.fromstring(f"<a>{line[line.index('<') + 1:line.rindex('>')]}</a>")
        # Graphviz reads a doubled backslash as one.
        self.assertEqual(label.text, 'func @</font>&"\\\\N \ufffd')


script.main()
