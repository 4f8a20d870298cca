"""Options, exit statuses and messages of the command."""

import re

from harness import script

HELLO = "print '(a)', 'hello'\nend\n"


class BadCommandLine(script.ScriptTest):
    def test_each_exits_with_2(self):
        for words, message in [
            ("", "no command given"),
            ("compile a.dvt", "unknown command 'compile'; 'davit --help' lists the commands"),
            ("run", "no input file"),
            ("run --tme a.dvt", "unknown option '--tme'; did you mean '--time'?"),
            ("run -c a.dvt", "'davit run' does not take '-c'"),
            ("build a.dvt -o", "'-o' needs a value"),
            ("build -O7 a.dvt", "'-O' takes a number from 0 to 3, not '7'"),
            ("check -j0 a.dvt", "'-j' takes a number from 1"),
            ("run --offload=gpu a.dvt",
             "'--offload' takes none, cpu, simt or sm_NN from sm_70 on, not 'gpu'"),
            ("lower --device a.dvt", "'--device' needs '--offload' to name a device"),
            ("link a.o", "'davit link' needs '-o' to name the object that it writes"),
            ("lower --print-after=x a.dvt", "'--print-after' takes verify or finalize-maps"),
            ("run a.txt", "cannot tell what 'a.txt' holds; expected a .dvt, .mlir, .ll, .bc or "
                          "Fortran file, "
                          "an object file or a library"),
            ("lower a.o", "'a.o' can only be linked"),
            ("lower a.dvt b.dvt", "'davit lower' takes one input file"),
            ("build -c a.dvt b.dvt -o a.o", "'-c' with '-o' takes one input file"),
        ]:
            with self.subTest(words):
                result = self.davit(*words.split())
                self.assertFails(result, 2, "davit: error: " + message)
                self.assertEqual(result.stdout, "")

    def test_help_and_version(self):
        overview = self.output("--help")
        for text in ["Build a program and run it", "Link an executable", "objects and archives",
                     "Write the IR as", "Show the constructs", "lists a command's options"]:
            self.assertIn(text, overview)
        self.assertIn("-L FOLDER", self.output("build", "--help"))
        self.assertNotIn("-L FOLDER", self.output("check", "--help"))
        self.assertRegex(self.output("--version"), r"^davit \d+\.\d+\.\d+ \(LLVM 22\.")


class BadFiles(script.ScriptTest):
    def test_missing_input(self):
        for name in "a.dvt", "a.mlir", "a.f90", "a.o":
            self.assertFails(self.davit("run", name), 1, f"cannot read '{name}': No such file")

    def test_folder_as_input(self):
        (self.folder / "a.f90").mkdir()
        self.assertFails(self.davit("check", "a.f90"), 1, "cannot read 'a.f90': Is a directory")

    def test_unwritable_output(self):
        self.write("a.f90", HELLO)
        self.assertFails(self.davit("lower", "a.f90", "-o", "no/a.ll"), 1, "cannot write 'no/a.ll'")
        self.assertFails(self.davit("lower", "a.f90", "-o", "/dev/full"), 1, "No space left")

    def test_output_never_replaces_an_input(self):
        self.write("a.f90", HELLO)
        self.assertFails(self.davit("build", "a.f90", "-o", "./a.f90"), 1, "is also an input")
        self.assertEqual((self.folder / "a.f90").read_text(), HELLO)

    def test_objects_never_replace_each_other(self):
        result = self.davit("build", "-c", self.write("x/a.f90", HELLO), self.write("a.f90", HELLO))
        self.assertFails(result, 1, "would both be written to 'a.o'")

    def test_error_shows_its_source_line(self):
        text = "// first\n\tnonsense here\r\n"
        for result, name in [(self.davit("check", self.write("a.dvt", text)), "a.dvt"),
                             (self.davit("check", "-", stdin=text), "<stdin>")]:
            self.assertEqual(result.status, 1)
            self.assertRegex(result.stderr, rf"^{name}:2:2: error: .*\n\s+nonsense here\n\s+\^\n")


class Outputs(script.ScriptTest):
    def test_run_passes_streams_arguments_and_status(self):
        self.write("a.f90", """
            character(20) :: word
            read *, n
            call get_command_argument(2, word)
            print '(a, 1x, i0)', trim(word), n + 1
            call exit(n)
            end""")
        result = self.davit("run", "a.f90", "--", "--time", "a 'b' $c", stdin="41\n")
        self.assertEqual((result.status, result.stdout, result.stderr), (41, "a 'b' $c 42\n", ""))
        self.assertEqual(self.files(), ["a.f90"])

    def test_run_reports_a_signal(self):
        result = self.davit("run", self.write("a.f90", "call abort\nend\n"))
        self.assertFails(result, 128 + 6, "ended by a signal: Abort")

    def test_executable_needs_no_environment(self):
        self.write("a.f90", "!$omp parallel num_threads(2)\nprint '(a)', 'hi'\n"
                            "!$omp end parallel\nend\n")
        self.output("build", "a.f90")
        self.assertEqual(self.command("env", "-i", "./a.out").stdout, "hi\nhi\n")

    def test_lower_writes_text_or_bitcode(self):
        self.write("a.f90", "integer function f()\ni = 20\nf = i + 22\nend\n")
        self.assertIn("alloca", self.output("lower", "a.f90"))
        self.assertIn("ret i32 42", self.output("lower", "-O2", "a.f90"))
        self.output("lower", "a.f90", "-o", "a.bc")
        self.assertEqual((self.folder / "a.bc").read_bytes()[:4], b"BC\xc0\xde")

    def test_printed_text_runs_from_standard_input(self):
        text = self.output("print", self.write("a.f90", HELLO))
        self.assertEqual(self.output("run", "-", stdin=text), "hello\n")
        self.assertEqual(self.output("check", "-", stdin=text), "")

    def test_time_goes_to_standard_error(self):
        result = self.davit("run", "--time", self.write("a.f90", HELLO)).expect_success()
        self.assertEqual(result.stdout, "hello\n")
        phases = re.findall(r"^ *[\d.]+ ms  (.*)$", result.stderr, re.MULTILINE)
        self.assertEqual(phases, ["flang", "import", "lower", "optimize", "generate code", "link",
                                  "total"])


class Linking(script.ScriptTest):
    MAIN = "integer, external :: twice\nprint '(i0)', twice(21)\nend\n"

    def test_objects_archives_and_shared_libraries(self):
        self.write("main.f90", self.MAIN)
        self.write("twice.f90", "integer function twice(n)\ntwice = 2 * n\nend\n")
        self.output("build", "-c", "main.f90", "twice.f90")
        (self.folder / "a, b").mkdir()
        self.command("ar", "rc", "libtwice.a", "twice.o").expect_success()
        self.command("cc", "-shared", "twice.o", "-o", "a, b/libtwice.so").expect_success()
        for words in [["twice.o"], ["libtwice.a"], ["a, b/libtwice.so"], ["-La, b", "-ltwice"]]:
            with self.subTest(words):
                self.assertEqual(self.output("run", "main.o", *words), "42\n")

    def test_failed_link_keeps_the_old_output(self):
        self.write("program", "old")
        result = self.davit("build", self.write("main.f90", self.MAIN), "-o", "program")
        self.assertFails(result, 1, "undefined symbol: twice_")
        self.assertEqual((self.folder / "program").read_text(), "old")
        self.assertEqual(self.files(), ["main.f90", "program"])


script.main()
