"""A slice of the programs of tests/random gives the results that their generator computes."""

import sys

from harness import script, tools

RUNNER = tools.TESTS / "random/run.py"
sys.path.append(str(RUNNER.parent))

from program import OF_KERNELS  # noqa: E402


class RandomPrograms(script.ScriptTest):
    def check(self, family, count, *options, features=()):
        result = self.command(sys.executable, RUNNER, family, f"1-{count}", *options, timeout=500)
        summary = result.expect_success().stdout.splitlines()[-1]
        self.assertRegex(summary, f"^0 of {count} programs failed")
        for feature in features:
            self.assertRegex(summary, rf"\b{feature} [1-9]\d")
        return summary

    def test_host(self):
        self.check("host", 100, "--only=none-O0")
        self.check("host", 20, "--only=none-O2")

    def test_kernels(self):
        summary = self.check("kernel", 64, "--in-turn", "--batch=8")
        for feature in OF_KERNELS:
            self.assertRegex(summary, rf"\b{feature} [1-9]")

    def test_maps(self):
        self.check("maps", 120, "--in-turn", "--batch=15",
                   features=["gaps", "descriptor", "mapper", "nowait", "depend"])

    def test_events(self):
        self.check("events", 80, "--in-turn", "--batch=40", features=["detach", "cancel"])

    def test_marks(self):
        for family, count in {"host": 32, "events": 32, "kernel": 32, "maps": 64}.items():
            self.check(family, count, "--marks=all", "--in-turn", f"--batch={count // 8}")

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
