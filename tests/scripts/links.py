"""Every relative link in the README and the manual leads to a file, and to the heading it names.

The README's table lists every page.
"""

import re
import unittest

from harness import tools

README = tools.ROOT / "README.md"
PAGES = sorted((tools.ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose(page))]


def links(page):
    """The file and the anchor of each link that is not a URL."""
    text = re.sub(r"(?m)^    .*|`[^`\n]*`", "", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor)
            for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", text)]


class Links(unittest.TestCase):
    def test_links_resolve(self):
        for page in [README, *PAGES]:
            for target, anchor in links(page):
                with self.subTest(page=page.name, target=target.name, anchor=anchor):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        linked = {target for target, _ in links(README)}
        self.assertEqual([page.name for page in PAGES if page.resolve() not in linked], [])


if __name__ == "__main__":
    unittest.main()
