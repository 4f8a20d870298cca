"""Outputs behind links, on devices and in pipes, and writes that fail."""

import os
import re
import stat

from harness import script, tools

PROGRAM = "func @main() -> i32 { omp.target { } return 5 }"
# Each of these writes at least 1 KiB, the unit of `ulimit -f`.
FILLER = "".join(f"func @filler{n}() {{ omp.parallel {{ }} }}\n" for n in range(60))
WRITERS = ["build a.dvt", "build -c a.dvt", "lower a.dvt", "print a.dvt", "explain a.dvt",
           "link a.o"]


class Outputs(script.ScriptTest):
    def setUp(self):
        super().setUp()
        self.write("a.dvt", FILLER + PROGRAM)
        self.output("build", "-c", "-O0", "--offload=cpu", "a.dvt")

    def shell(self, line, *words):
        """Runs a line of bash in which `"$@"` is davit with these words."""
        return self.command("bash", "-c", line, "bash", tools.DAVIT, *words)

    def limited(self, blocks, *words):
        return self.shell(f'ulimit -f {blocks}; exec "$@"', *words)

    def link(self, name, target):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).symlink_to(target)
        return name

    def test_a_failed_write_keeps_the_file_behind_a_link(self):
        self.write("real/out", "old")
        self.link("out", "real/out")
        for words in WRITERS:
            with self.subTest(words):
                result = self.limited(1, *words.split(), "-o", "out")
                self.assertFails(result, 1, "': File too large")
                self.assertRegex(result.stderr, r"cannot write '(out|.*\.o)'")
                self.assertEqual((self.folder / "real/out").read_text(), "old")
                self.assertEqual(self.files(), ["a.dvt", "a.o", "out", "real/out"])

    def test_links_stay_and_lead_to_an_executable(self):
        self.write("real/old", "old")
        self.link("links/next", "../real/old")
        for name in self.link("chain", "links/next"), self.link("dangling", "real/new"):
            with self.subTest(name):
                self.output("build", "a.o", "-o", name)
                self.assertTrue((self.folder / name).is_symlink())
                self.assertEqual(self.command("./" + name).status, 5)
        self.assertEqual(sorted(os.listdir(self.folder / "real")), ["new", "old"])

    def test_links_that_lead_nowhere(self):
        for name, reason in [(self.link("loop", "loop"), "Too many levels"),
                             (self.link("lost", "no/file"), "No such file")]:
            self.assertFails(self.davit("print", "a.dvt", "-o", name), 1,
                             f"cannot write '{name}': {reason}")

    def test_devices(self):
        self.link("null", "/dev/null")
        for words in WRITERS:
            with self.subTest(words):
                self.output(*words.split(), "-o", "null")
                self.assertFails(self.davit(*words.split(), "-o", "/dev/full"), 1,
                                 "cannot write '/dev/full': No space left")
        self.assertTrue(stat.S_ISCHR((self.folder / "null").stat().st_mode))

    def test_a_pipe(self):
        os.mkfifo(self.folder / "pipe")
        result = self.shell('cat pipe & "$@"; wait', "print", "a.dvt", "-o", "pipe")
        self.assertEqual(result.stdout, self.output("print", "a.dvt"))

    def test_standard_output_stays_the_file_that_the_shell_opened(self):
        result = self.shell('touch out; ln out same; "$@" > out; ./same',
                            "build", "a.o", "-o", "/dev/stdout")
        self.assertEqual(result.status, 5, result.stderr)

    def test_each_file_on_the_way_is_named(self):
        self.write("a.f90", "print *, 1\nend\n")
        for blocks, words, name in [(0, "run a.dvt", r"a\.o'"), (0, "run a.o", r"code\.o'"),
                                    (0, "check a.f90", r".*' or a file beside it for flang"),
                                    (100, "run a.f90", "a'")]:
            with self.subTest(words):
                result = self.limited(blocks, *words.split())
                self.assertFails(result, 1, ": File too large")
                self.assertRegex(result.stderr, f"^davit: error: cannot write "
                                                f"'{re.escape(str(self.temporary))}/.*/{name}")

    def test_messages_of_tools_need_no_room(self):
        self.assertFails(self.limited(0, "check", self.write("a.f90", "nonsense\nend\n")), 1,
                         "a.f90:1:")


script.main()
