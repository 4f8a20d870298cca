"""How the command chooses, links and launches an MPI implementation."""

from pathlib import Path

from harness import mpi
from harness.script import ScriptTest, main

ROOT = Path(__file__).resolve().parents[2]
PI = ROOT / "docs/examples/hybrid_pi.dvt"
DIGITS = "pi = 3.1415926536\n"
DIALECT = (ROOT / "tests/programs/mpi/dialect.mlir").read_text()


class Mpi(ScriptTest):
    def libraries(self, executable):
        return self.command("ldd", executable).stdout

    def test_run_starts_more_ranks_than_cores(self):
        for implementation in filter(mpi.is_installed, mpi.LAUNCHERS):
            with self.subTest(implementation):
                self.assertEqual(self.output("run", f"--mpi={implementation}", "--ranks", "5", PI),
                                 DIGITS)

    def test_run_without_ranks_is_one_rank(self):
        for implementation in filter(mpi.is_installed, mpi.LAUNCHERS):
            with self.subTest(implementation):
                self.assertEqual(self.output("run", f"--mpi={implementation}", PI), DIGITS)

    def test_one_mlir_program_follows_its_dlti_map(self):
        for name, library in ("MPICH", "libmpich.so"), ("OpenMPI", "libmpi.so.40"):
            with self.subTest(name):
                source = self.write("ring.mlir", DIALECT.replace('= "MPICH"', f'= "{name}"'))
                self.assertEqual(self.output("run", "--ranks", "3", source), "22\n")
                self.output("build", source, "-o", "ring")
                self.assertIn(library, self.libraries("ring"))

    def test_object_files_remember_their_abi(self):
        self.output("build", "-c", "--mpi=openmpi", PI, "-o", "pi.o")
        self.assertEqual(self.output("run", "--ranks", "2", "pi.o"), DIGITS)
        self.assertFails(self.davit("run", "--mpi=mpich", "pi.o"), 1,
                         "'pi.o' was lowered for Open MPI, but '--mpi' asks for MPICH")
        other = self.write("other.dvt", "func @stop() { mpi.finalize }")
        self.assertFails(self.davit("run", "pi.o", other), 1,
                         "'other.o' was lowered for MPICH, but 'pi.o' for Open MPI")

    def test_a_program_without_mpi_does_not_link_it(self):
        self.output("build", self.write("plain.dvt", "func @main() -> i32 { return 0 }"))
        self.assertNotIn("mpi", self.libraries("a.out"))

    def test_another_installation(self):
        if not mpi.is_installed("abi"):
            self.skipTest("needs conda-forge's mpich")
        options = ["--mpi=mpich", f"--mpi-prefix={mpi.STANDARD_PREFIX}"]
        self.assertEqual(self.output("run", *options, "--ranks", "2", PI), DIGITS)
        self.output("build", *options, PI)
        self.assertIn("mpi-abi/lib/libmpi.so", self.libraries("a.out"))

    def test_what_is_missing_is_named(self):
        self.assertFails(self.davit("run", "--mpi=openmpi", "--ranks", "2", PI, env={"PATH": ""}),
                         1, "cannot find 'mpiexec.openmpi'; on Debian, install openmpi-bin")
        self.assertFails(self.davit("build", "--mpi=abi", "--mpi-prefix=.", PI), 1,
                         "cannot find 'libmpi_abi.so' under '.'")

    def test_a_launcher_that_cannot_start(self):
        (self.folder / self.write("mpiexec.mpich", "#!/absent\n")).chmod(0o755)
        self.assertFails(self.davit("run", "--ranks", "2", PI, env={"PATH": str(self.folder)}), 1,
                         f"cannot start '{self.folder}/mpiexec.mpich': No such file")

    def test_bad_options(self):
        self.assertFails(self.davit("run", "--mpi=lam", PI), 2,
                         "'--mpi' takes mpich, openmpi or abi, not 'lam'")
        self.assertFails(self.davit("run", "--ranks", "0", PI), 2, "'--ranks' takes a number")


if __name__ == "__main__":
    main()
