"""The tutorial quotes the example as it is. install.py builds and runs that example."""

import re

from harness import tools
from harness.script import ScriptTest, main


class Tutorial(ScriptTest):
    def test_quotations_are_in_the_sources(self):
        folder = tools.ROOT / "docs/examples/embed/arrays"
        sources = "".join(path.read_text() for path in folder.iterdir())
        text = (tools.ROOT / "docs/tutorial.md").read_text()
        quotations = re.findall(r"(?ms)^```(?:cpp|text)\n(.*?)^```", text)
        self.assertGreater(len(quotations), 5)
        for quotation in quotations:
            self.assertTrue(quotation in sources, quotation)


if __name__ == "__main__":
    main()
