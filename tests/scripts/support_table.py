"""The support table in docs/openmp.md lists every host construct and clause, and tests run each."""

import re
from pathlib import Path

from harness.script import ScriptTest, main

ROOT = Path(__file__).resolve().parents[2]
NOT_HOST_CONSTRUCTS = ("omp.private", "omp.declare", "omp.requires", "omp.map", "omp.target")


def table():
    rows, construct = {}, None
    text = (ROOT / "docs/openmp.md").read_text().split("| Construct | Clause |")[1]
    for line in text.splitlines()[2:]:
        name, clause, davit, _ = (cell.strip(" `") for cell in line.strip("|").split("|"))
        construct = name or construct
        rows[construct, clause] = davit
    return rows


def defined():
    reference = (ROOT / "docs/ops.md").read_text()
    for name, clauses in re.findall(r"(?m)^\| `(?:%r = )?(omp\.[\w.]+).*\| (.*) \|$", reference):
        if not name.startswith(NOT_HOST_CONSTRUCTS):
            yield from ((name, clause) for clause in {"", *clauses.split(", ")})


class SupportTable(ScriptTest):
    def used(self):
        for program in (ROOT / "tests/programs/host").glob("*.dvt"):
            self.assertIn("// OUTPUT:", program.read_text())
            for name, rest in re.findall(r"(omp\.[\w.]+)(.*)", self.output("print", program)):
                words = re.findall(r"(?<![%@])\b\w+", re.sub(r"\([^()]*\)", "", rest))
                yield from ((name, word) for word in ["", *words])

    def test_it_lists_what_the_ops_take(self):
        self.assertEqual(set(table()), set(defined()))

    def test_each_row_is_supported_and_run(self):
        self.assertEqual([row for row, davit in table().items() if not davit.startswith("yes")], [])
        self.assertEqual(set(table()) - set(self.used()), set())


main()
