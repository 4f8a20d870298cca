"""A GPU bundle passes on the emulator, and reports whatever goes wrong. None here packs LLVM."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from harness import mock_cuda, script, tools

PACK = tools.TESTS / "bundle/pack.py"
sys.path.append(str(PACK.parent))

import archive  # noqa: E402
import libraries  # noqa: E402

MODE_TEST = "modes/four_kernels.dvt-O2-auto"
REFUSAL_TEST = "tests/target/absent.dvt-O2-auto"  # It expects a failure, and a message.


def pack(gpu, output, *names, **options):
    return tools.run(PACK, gpu, "-o", output, "--without-libraries", "--random=2", "--set=OPT: 2",
                     *(f"--only={name}" for name in names), **options)


class BundleTest(script.ScriptTest):
    def unpack(self, path):
        self.command("tar", "xf", path).expect_success()
        self.bundle = self.folder / archive.TOP

    def run_bundle(self, *arguments, **options):
        return self.command(self.bundle / "run.sh", "--logs", "logs", *arguments, **options)

    def assertRow(self, result, *cells):
        self.assertIn([str(cell) for cell in cells], map(str.split, result.stdout.splitlines()),
                      result.stdout)

    def assertFailure(self, result, name, problem):
        self.assertEqual(result.status, 1, result.stderr)
        self.assertIn(f"FAILED {name}: {problem}", result.stdout)
        self.assertRegex(result.stdout.splitlines()[-1], r"^FAILED in \d+ s")


class OnTheEmulator(BundleTest):
    @classmethod
    def setUpClass(cls):
        cls.archive = Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "simt.tar.xz")
        pack("simt", cls.archive, "modes/four_kernels.dvt", "random/", REFUSAL_TEST,
             "nowait_fork").expect_success()

    def setUp(self):
        super().setUp()
        self.unpack(self.archive)

    def replace(self, name, commands):
        (self.bundle / name / "program").write_text(f"#!/bin/sh\n{commands}\n")

    def test_all_pass(self):
        result = self.run_bundle().expect_success()
        for part, count in {"device": 1, "modes": 4, "random": 2, "tests": 2}.items():
            self.assertRow(result, part, count, 0, 0)
        self.assertIn("1 ok\n2 ok\n", (self.folder / "logs/random.log").read_text())
        self.assertIn("PASSED in", (self.folder / "logs/summary.txt").read_text())
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_output_need_not_end_in_a_newline(self):
        real = (self.bundle / MODE_TEST / "program").rename(self.folder / "real")
        self.replace(MODE_TEST, f'printf %s "$({real})"')
        (self.bundle / MODE_TEST / "program").chmod(0o755)
        self.assertRow(self.run_bundle(MODE_TEST).expect_success(), "modes", 1, 0, 0)

    def test_choice_of_cases(self):
        self.assertEqual(self.run_bundle("--list", "absent", MODE_TEST).stdout.split(),
                         ["device/on_device.dvt-O2-auto", MODE_TEST, REFUSAL_TEST])
        self.assertRow(self.run_bundle("O2-generic").expect_success(), "modes", 1, 0, 0)
        self.assertFails(self.run_bundle("nothing"), 2, "no case has 'nothing' in its name")
        self.assertFails(self.run_bundle("--jobs", "0"), 2, "--jobs needs a positive number")
        self.assertFails(pack("simt", self.folder / "a", "nothing"), 1, "no case has such a name")
        self.assertFails(pack("cpu", self.folder / "a"), 2, "expected sm_NN or simt, not 'cpu'")

    def test_each_expectation_is_checked(self):
        for name, commands, problem in [
                (MODE_TEST, "echo 7", "wrong output\n    < 1 1 1 1 1 1"),
                (MODE_TEST, "echo a >&2; exit 3", "exit status 3, expected 0; wrong output\n    a"),
                (REFUSAL_TEST, "true", "exit status 0, expected nonzero"),
                (REFUSAL_TEST, "false", "standard error lacks 'device mapping required by")]:
            with self.subTest(problem):
                self.replace(name, commands)
                self.assertFailure(self.run_bundle(name), name, problem)

    def test_hangs(self):
        """A case that is killed has not failed in the way that it should."""
        self.replace(REFUSAL_TEST, "exec sleep 600")
        result = self.run_bundle("--each", 1, REFUSAL_TEST)
        self.assertFailure(result, REFUSAL_TEST, "still running after 1 s")
        self.replace("modes/four_kernels.dvt-O0-auto", "exec sleep 600")
        result = self.run_bundle("--jobs", 1, "--seconds", 15, "modes/", "random/")
        self.assertRow(result, "modes", 0, 1, 3)
        self.assertRow(result, "random", 2, 0, 0)

    def test_the_host_never_passes(self):
        for name in "device/on_device.dvt-O2-auto", MODE_TEST:
            source = tools.TESTS / "programs/gpu" / Path(name).name.removesuffix("-O2-auto")
            self.output("build", "--offload=none", source, "-o", self.bundle / name / "program")
        self.assertFailure(self.run_bundle(MODE_TEST), MODE_TEST, "does not count")

    def test_program_that_does_not_build(self):
        faulty = self.folder / self.write("faulty", "#!/bin/sh\ncase $* in *absent*) exit 9; esac\n"
                                                    f'exec "{tools.DAVIT}" "$@"\n')
        faulty.chmod(0o755)
        self.assertFails(pack("simt", self.folder / "a", REFUSAL_TEST, env={"DAVIT": str(faulty)}),
                         1, "1 of its programs did not build")
        self.unpack("a")
        self.assertFailure(self.run_bundle(), REFUSAL_TEST, "does not build: exit status 9")

    def run_benchmark(self, **outputs):
        """Makes a benchmark whose builds print these lines."""
        names = ["device/on_device.dvt-O2-auto"]
        for build, output in outputs.items():
            names.append(name := f"bench/made_up/{build}")
            self.write(f"{archive.TOP}/{name}/case.sh", "status=0\n")
            self.replace(name, f"echo '{output}'")
            (self.bundle / name / "program").chmod(0o755)
        (self.bundle / "cases.txt").write_text("\n".join([*names, ""]))
        return self.run_bundle()

    def test_timings(self):
        cuda = "triad 100.0 500.\ndot 40.0 80000000000."
        result = self.run_benchmark(cuda=cuda, auto="triad 105.0 500.\ndot 20.0 80000000001.")
        self.assertRow(result.expect_success(), "triad", "100.0", "105.0", "1.05", "agree")
        self.assertRow(result, "dot", "40.0", "20.0", "0.50", "agree")
        for output, shown in {"dot 1.0 7.": "auto=7.", "dot 1.0 NaN": "auto=NaN",
                              "": "auto=none"}.items():
            result = self.run_benchmark(cuda=cuda, auto=f"triad 1.0 500.\n{output}")
            self.assertEqual(result.status, 1)
            self.assertIn(f"DIFFER from 80000000000.: {shown}\n", result.stdout)


@script.needs_cuda
class ForHardware(BundleTest):
    def test_mock_driver(self):
        """It has only the name libcuda.so.1. It takes launches, and runs no kernel."""
        pack("sm_90", self.folder / "a", MODE_TEST, "nowait_fork", "bench/overheads/auto",
             "bench/overheads/cuda").expect_success()
        self.unpack("a")
        self.assertNotIn("nowait_fork", self.run_bundle("--list").stdout)  # EMULATOR-ONLY
        (self.folder / "driver").mkdir()
        driver = shutil.copy(mock_cuda.FOLDER / "libcuda.so.1", self.folder / "driver")
        log = self.folder / "mock.log"
        result = self.run_bundle(env=mock_cuda.environment(log) | {"LD_LIBRARY_PATH": "driver"})
        self.assertIn(f"driver: {os.path.realpath(driver)}", result.stdout)
        self.assertFailure(result, MODE_TEST, "wrong output")
        self.assertRow(result, "device", 0, 1, 0)
        self.assertRow(result, "bench", 0, 1 + bool(shutil.which("nvcc")), 0)
        self.assertGreater(len(mock_cuda.events(log, "launch")), 1000)


class Archive(script.ScriptTest):
    def test_libraries_suffice(self):
        source = tools.TESTS / "programs/gpu/on_device.dvt"
        self.output("build", "--offload=simt", source, "-o", "a")
        common, others = libraries.gather([self.folder / "a"], self.folder)
        self.assertLessEqual({"lib/libomptarget.so.22.1", "lib/libomp.so.5"}, common.keys())
        self.assertNotIn("lib/libc.so.6", common | others)
        # The folder now has those that are only names, and they are found first.
        result = self.command("./a", env={"LD_LIBRARY_PATH": str(self.folder), "LD_BIND_NOW": "1"})
        self.assertEqual((result.stdout, result.stderr), ("omp_is_initial_device: 0\n", ""))

    def test_libraries_are_compressed_once(self):
        self.write("a", "a program")
        cache, streams = self.folder / "cache", []
        for text in "first", None, "the second":
            if text:
                library = self.folder / self.write("library", text)
            archive.write(self.folder / "b", {"a": self.folder / "a"}, {"lib/x": library}, cache)
            self.command("tar", "xf", "b").expect_success()
            self.assertEqual((self.folder / archive.TOP / "lib/x").read_text(), library.read_text())
            (stream,) = cache.iterdir()
            streams.append((stream.name, stream.stat().st_mtime_ns))
        self.assertEqual(streams[0], streams[1])
        self.assertNotEqual(streams[1], streams[2])


script.main()
