"""The base of script tests, which drive the command in a folder of their own."""

import shutil
import tempfile
import unittest
from pathlib import Path

from . import tools

# Stands in for ptxas, and keeps what it is given. Its last three arguments are `IN -o OUT`.
KEEP_PTX = '#!/bin/sh\nshift $(($# - 3))\ncp "$1" kept.ptx && cp "$1" "$3"\n'
needs_cuda = unittest.skipUnless(shutil.which("ptxas"), "CUDA is not installed")


class ScriptTest(unittest.TestCase):
    """Each test runs in the empty `self.folder`, and must leave its TMPDIR empty."""

    def setUp(self):
        root = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="davit-test-")))
        self.folder, self.temporary = root / "work", root / "tmp"
        self.folder.mkdir()
        self.temporary.mkdir()

    def tearDown(self):
        self.assertEqual(list(self.temporary.glob("davit*")), [])

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return name

    def files(self):
        return sorted(str(path.relative_to(self.folder))
                      for path in self.folder.rglob("*") if path.is_file())

    def command(self, *words, env=None, **options):
        env = {"TMPDIR": str(self.temporary), **(env or {})}
        return tools.run(*words, cwd=self.folder, env=env, **options)

    def davit(self, *words, **options):
        return self.command(tools.DAVIT, *words, **options)

    def output(self, *words, **options):
        """The standard output of a davit command that must succeed."""
        return self.davit(*words, **options).expect_success().stdout

    def assertFails(self, result, status, message):
        self.assertEqual(result.status, status, result.stderr)
        self.assertIn(message, result.stderr)


main = unittest.main
