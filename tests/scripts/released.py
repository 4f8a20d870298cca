"""No release takes away or respells an op, clause, field or enum case that an earlier one had.

Inputs/released.txt holds what has been released. `--record` rewrites it from the op reference: do
that to add what is new, and once a migration keeps an old spelling readable.
"""

import sys
import unittest

from harness import tools

RELEASED = tools.TESTS / "scripts/Inputs/released.txt"
LISTS = ["Fields", "Clauses", "Struct", "Cases"]


def current():
    """Each syntax of the reference, with the names that go with it."""
    names = {}
    for section in (tools.ROOT / "docs/ops.md").read_text().split("\n## ")[1:]:
        header, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]]
                            for line in section.splitlines() if line.startswith("|"))
        for row in rows:
            cells = [cell for title, cell in zip(header, row) if title in LISTS]
            words = " ".join(cells).replace("any of ", "").replace(",", "").split()
            names.setdefault(row[0], []).extend(words)
    return names


class Released(unittest.TestCase):
    def test_nothing_is_taken_away(self):
        now = current()
        for line in RELEASED.read_text().splitlines():
            syntax, names = line.split(" |")
            with self.subTest(syntax):
                self.assertIn(syntax, list(now))
                self.assertEqual(set(names.split()) - set(now[syntax]), set())


if sys.argv[1:] == ["--record"]:
    RELEASED.write_text("".join(" ".join([syntax, "|", *names]) + "\n"
                                for syntax, names in current().items()))
else:
    unittest.main()
