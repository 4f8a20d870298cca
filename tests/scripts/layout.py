"""The source keeps to the layout that docs/architecture.md describes."""

import re
from pathlib import Path

from harness.script import ScriptTest, main

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {path.relative_to(ROOT): path.read_text()
           for top in ("runtime-shims", "ir", "analysis", "lower")
           for path in (ROOT / top).rglob("*") if path.suffix in (".h", ".cpp", ".def")}


def floors():
    """The folders of the manual's table, in its order."""
    table = (ROOT / "docs/architecture.md").read_text().split("| Folder | Holds |")[1]
    rows = table.split("\n\n")[0].splitlines()[2:]
    return [name for row in rows for name in re.findall(r"`([^`]+)/`", row.split("|")[1])]


def floor_of(path):
    """The public headers of a top-level folder are one floor. So are the runtime shims."""
    if "include" in path.parts:
        return f"{path.parts[0]}/include"
    return "runtime-shims" if path.parts[0] == "runtime-shims" else str(path.parent)


def includes(text):
    for name in re.findall(r'(?m)^#include ["<]([^">]+)', text):
        for base in ("", "ir/include", "lower/include"):
            if Path(base, name) in SOURCES:
                yield Path(base, name)


def mentions(pattern):
    return sorted(str(path) for path, text in SOURCES.items() if re.search(pattern, text))


class Layout(ScriptTest):
    def test_a_folder_includes_only_those_before_it(self):
        order = floors()
        self.assertEqual({floor_of(path) for path in SOURCES} - set(order), set())
        self.assertEqual([name for name in order if not (ROOT / name).is_dir()], [])
        edges = [(path, used) for path, text in SOURCES.items() for used in includes(text)]
        self.assertGreater(len(edges), len(SOURCES))
        self.assertEqual([f"{path} includes {used}" for path, used in edges
                          if order.index(floor_of(used)) > order.index(floor_of(path))], [])

    def test_boost_stays_out_of_the_public_headers(self):
        users = mentions("#include <boost/")
        self.assertIn("analysis/ConstructGraph.h", users)
        self.assertEqual([path for path in users if "/include/" in path], [])

    def test_one_file_includes_openmp_ir_builder(self):
        self.assertEqual(mentions(r"#include .*OMPIRBuilder\.h"),
                         ["lower/runtime/OpenMPBuilder.cpp"])

    def test_each_assumption_about_the_builder_has_a_test(self):
        assumed = re.findall(r"//.* \((\d+)\)", SOURCES[Path("lower/runtime/OpenMPBuilder.cpp")])
        tests = (ROOT / "tests/unit/lower/OpenMPBuilder.cpp").read_text()
        self.assertTrue(assumed)
        self.assertCountEqual(assumed, re.findall(r'"(\d+): ', tests))

    def test_openmp_asks_the_platform(self):
        self.assertEqual([path for path in mentions("(?i)isGpu|lower/device/")
                          if path.startswith("lower/openmp/")], [])

    def test_the_loop_in_the_manual_lowers_as_shown(self):
        manual = (ROOT / "docs/architecture.md").read_text()
        source, shown = re.findall(r"(?ms)^```\w+\n(.*?)^```", manual)
        lowered = self.output("lower", self.write("sum.dvt", source))
        for line in shown.splitlines():
            self.assertIn(line.partition(";")[0].strip(), lowered)
        self.assertNotIn("barrier", lowered)


main()
