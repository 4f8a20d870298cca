"""The benchmark suite's arithmetic and reports. Nothing is timed here."""

import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness.script import main

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "bench"))

from suite import chart, docs, report  # noqa: E402
from suite.bench import Failure, interleaved  # noqa: E402
from suite.programs import require_agreement  # noqa: E402
from suite.results import Goal, Ratio, Row, Samples, Table  # noqa: E402

SETTING = dict.fromkeys(["processor", "cores", "threads", "rounds", "llvm", "gfortran"], "?")


def table(title, ratio, goal=Goal("Ratio", least=1, within_noise=True)):
    row = Row("a < b", {"Time": Samples(values=[2e-6]), "Ratio": ratio}, [goal])
    return Table(title, [row], charted="Ratio")


class Benchmarks(unittest.TestCase):
    def test_contenders_take_turns_to_go_first(self):
        self.assertEqual("".join(interleaved("abc", 3)), "abcbcacab")

    def test_drift_cancels_in_a_ratio(self):
        self.assertEqual(Ratio.of(Samples(values=[3, 6, 12]), Samples(values=[1, 2, 4])),
                         Ratio(3, 0))

    def test_noise_excuses_only_a_goal_that_allows_it(self):
        tables = [table("", Ratio(0.98, 0.03)), table("", Ratio(0.9, 0.03)),
                  table("", Ratio(2.49, 0.03), Goal("Ratio", least=2.5))]
        self.assertEqual(report.summary(tables).splitlines(),
                         ["1 of 3 goals are met.",
                          "- a < b: Ratio is 0.90 ±3%, not at least 1",
                          "- a < b: Ratio is 2.49 ±3%, not at least 2.5"])

    def test_checksums_must_agree(self):
        require_agreement("sum", [("a", 0.3), ("b", 0.1 + 0.2)])
        with self.assertRaisesRegex(Failure, "a gives the checksum 1.0, but c 1.001"):
            require_agreement("sum", [("a", 1.0), ("b", 1.0), ("c", 1.001)])

    def test_the_chart_is_xml_and_shows_a_loss(self):
        drawn = ElementTree.fromstring(chart.draw([table("T", Ratio(0.25, 0.1))]))
        self.assertIn("a < b", [part.text for part in drawn])
        self.assertIn(chart.BEHIND, [part.get("stroke") for part in drawn])

    def test_refreshing_the_page_changes_only_its_figures(self):
        page = (ROOT / "docs" / "performance.md").read_text()
        tables = [table("MPI beside C", Ratio(1.5, 0.02))]
        once = docs.refresh(page, SETTING, tables)
        self.assertIn("| a < b | 2.00 µs | 1.50 ±2% |", once)
        self.assertNotIn("ping-pong", once)
        self.assertTrue(once.endswith(page[page.index("## What makes"):]))
        self.assertEqual(docs.refresh(once, SETTING, tables), once)
        with self.assertRaisesRegex(Failure, "no place for 'Other'"):
            docs.refresh(page, SETTING, [table("Other", Ratio(1, 0))])


main()
