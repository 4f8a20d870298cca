"""The base of script tests, which drive the command in a folder of their own."""

import tempfile
import unittest
from pathlib import Path

from . import tools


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
