"""The heat example prints what gfortran's build of it prints."""

from harness import script, tools

HEAT = tools.ROOT / "docs/examples/heat.f90"


class Heat(script.ScriptTest):
    def test_matches_gfortran(self):
        self.command("gfortran", "-O2", "-fopenmp", HEAT, "-o", "peer").expect_success()
        expected = self.command("./peer", env={"OMP_NUM_THREADS": "1"}).expect_success().stdout
        self.assertIn("settled after", expected)
        for level in "-O0", "-O2":
            self.output("build", level, HEAT, "-o", "heat")
            for threads in "1", "2", "7":
                with self.subTest(level=level, threads=threads):
                    result = self.command("./heat", env={"OMP_NUM_THREADS": threads})
                    self.assertEqual(result.expect_success().stdout, expected)


script.main()
