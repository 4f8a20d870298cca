"""A command that is stopped leaves no temporary folder, output or child behind."""

import os
import signal
import subprocess
import time
from pathlib import Path

from harness import script, tools


def children(process):
    return [int(child) for task in Path(f"/proc/{process.pid}/task").iterdir()
            for child in (task / "children").read_text().split()]


class Interruption(script.ScriptTest):
    def start(self, *words):
        process = subprocess.Popen([tools.DAVIT, *words], cwd=self.folder, stdout=subprocess.PIPE,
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

    def test_reader_closes_the_pipe(self):
        process = self.start("print", self.write("a.f90", "print *, 1\nend\n"))
        process.stdout.close()
        self.assertEqual(process.wait(60), 128 + signal.SIGPIPE)


script.main()
