"""A slice of the programs of tests/random gives the results that their generator computes."""

import sys

from harness import script, tools

RUNNER = tools.TESTS / "random/run.py"


class RandomPrograms(script.ScriptTest):
    def check(self, *words):
        return self.command(sys.executable, RUNNER, *words, timeout=500).expect_success().stdout

    def test_host(self):
        self.assertIn("0 of 150 programs failed", self.check("host", "1-150", "--only=none-O0"))
        self.assertIn("0 of 30 programs failed", self.check("host", "1-30", "--only=none-O2"))

    def test_kernels(self):
        self.assertIn("0 of 10 programs failed", self.check("kernel", "1-10"))
        self.assertIn("0 of 40 programs failed",
                      self.check("kernel", "11-50", "--only=simt-O0", "--only=generic-O0"))

    def test_wrong_result_is_reported(self):
        """A compiler that turns each `xor` of the programs into `or` does not get past."""
        self.write("faulty", f'''#!{sys.executable}
import os, pathlib, sys
source = pathlib.Path(sys.argv[-3])
driver, table, programs = source.read_text().partition("global @programs")
source.write_text(driver + table + programs.replace("= xor ", "= or "))
os.execv({str(tools.DAVIT)!r}, ["davit", *sys.argv[1:]])
''')
        (self.folder / "faulty").chmod(0o755)
        result = self.command(sys.executable, RUNNER, "host", "1-5", "--only=none-O0",
                              env={"DAVIT": str(self.folder / "faulty")})
        self.assertEqual(result.status, 1, result.stderr)
        self.assertRegex(result.stdout,
                         r"FAILED host (\d) .* wrong: .*\n\$ .*run.py host \1 --only")


script.main()
