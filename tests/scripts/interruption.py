"""A command that is stopped leaves no temporary folder, output or child behind."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import script, tools

CLEANER = r"""
func @signal(i32, ptr) -> ptr
func @write(i32, ptr, i64) -> i64
func @getchar() -> i32
func @pause() -> i32
func @_exit(i32)
global @started : [8 x i8] = "started\n" constant
global @cleaning : [9 x i8] = "cleaning\n" constant
func @clean(%signal: i32) {
  call @write(1, @cleaning, 9)
  call @getchar()
  call @_exit(7)
}
func @main() -> i32 {
  omp.target { }
  call @signal(15, @clean)
  call @write(1, @started, 8)
  call @pause()
  return 1
}
"""


def children(process):
    return [int(child) for task in Path(f"/proc/{process.pid}/task").iterdir()
            for child in (task / "children").read_text().split()]


class Interruption(script.ScriptTest):
    def start(self, *words):
        process = subprocess.Popen([tools.DAVIT, *words], cwd=self.folder, stdout=subprocess.PIPE,
                                   stdin=subprocess.PIPE,
                                   env={**os.environ, "TMPDIR": str(self.temporary)})
        self.enterContext(process)
        self.addCleanup(process.terminate)
        return process

    def stop(self, process, number):
        started = children(process)
        self.assertEqual(len(started), 1)
        process.send_signal(number)
        self.assertEqual(process.wait(60), -number)
        self.assertFalse(Path(f"/proc/{started[0]}").exists())

    def test_while_flang_runs(self):
        # flang waits for ever on an included pipe that nobody writes.
        os.mkfifo(self.folder / "never.inc")
        process = self.start("build", self.write("a.f90", "include 'never.inc'\nend\n"), "-o", "a")
        while process.poll() is None and not children(process):
            time.sleep(0.01)
        self.stop(process, signal.SIGTERM)
        self.assertEqual(self.files(), ["a.f90"])

    def test_while_the_program_runs(self):
        self.write("a.f90", "print '(a)', 'started'\nflush 6\ncall sleep(600)\nend\n")
        process = self.start("run", "a.f90")
        self.assertEqual(process.stdout.readline(), b"started\n")
        self.stop(process, signal.SIGTERM)

    def start_cleaner(self, *options):
        """Runs a program that answers SIGTERM by reading a line, and then exits with 7."""
        self.write("a.dvt", CLEANER)
        process = self.start("run", "-O0", "a.dvt", *options)
        self.assertEqual(process.stdout.readline(), b"started\n")
        return process

    def test_the_program_cleans_up_in_its_own_time(self):
        process = self.start_cleaner()
        process.terminate()
        self.assertEqual(process.stdout.readline(), b"cleaning\n")
        self.assertRaises(subprocess.TimeoutExpired, process.wait, 4)
        process.stdin.write(b"\n")
        process.stdin.flush()
        self.assertEqual(process.wait(60), 7)

    def test_a_later_signal_reaches_the_program_too(self):
        process = self.start_cleaner()
        process.terminate()
        self.assertEqual(process.stdout.readline(), b"cleaning\n")
        self.stop(process, signal.SIGHUP)

    def test_ranks_that_were_stopped_are_no_success(self):
        self.write("a.dvt", CLEANER.replace("call @signal(15, @clean)", ""))
        process = self.start("run", "-O0", "--ranks", "1", "a.dvt")
        self.assertEqual(process.stdout.readline(), b"started\n")
        self.stop(process, signal.SIGTERM)

    def test_a_killed_program_leaves_no_device_image(self):
        process = self.start_cleaner("--offload=cpu")
        program, = children(process)
        images = set(re.findall(r"/tmp/tmpfile_\w+", Path(f"/proc/{program}/maps").read_text()))
        os.kill(program, signal.SIGKILL)
        self.assertEqual(process.wait(60), 128 + signal.SIGKILL)
        self.assertEqual([Path(image).exists() for image in images], [False])

    def test_reader_closes_the_pipe(self):
        process = self.start("print", self.write("a.f90", "print *, 1\nend\n"))
        process.stdout.close()
        self.assertEqual(process.wait(60), 128 + signal.SIGPIPE)


script.main()
