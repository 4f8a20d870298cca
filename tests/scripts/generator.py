"""The TableGen backend: what attribute kinds inherit, its refusals, and the op reference."""

from pathlib import Path

from harness import tools
from harness.script import ScriptTest, main

ROOT = Path(__file__).resolve().parents[2]
OPS = ROOT / "ir" / "ops"


def op_with(fields, format=""):
    return f'''def DemoOp : Op<"demo", ""> {{
                 let members = (fields {fields});
                 let format = "{format}";
               }}'''


class Generator(ScriptTest):
    def generate(self, action, file):
        return self.command(Path(tools.DAVIT).with_name("davit-tblgen"), "-I", OPS, action, file)

    def declare(self, text):
        return self.generate("--gen-decls", self.write("Demo.td", 'include "Base.td"\n' + text))

    def test_derived_kind_inherits_the_element_type(self):
        kinds = 'class Sizes : ArrayOf<Scalar<"uint16_t", "Integer">>;\ndef TileSizes : Sizes;\n'
        result = self.declare(kinds + op_with("TileSizes:$sizes", "{$sizes}")).expect_success()
        self.assertIn("llvm::SmallVector<uint16_t, 2> sizes{};", result.stdout)
        self.assertIn("List<uint16_t> sizes() const", result.stdout)

    def test_kind_without_a_type_is_named(self):
        result = self.declare("def Vague : Kind;\n" + op_with("Vague:$size", "$size"))
        self.assertFails(result, 1, "attribute kind 'Vague' of field 'size' states no C++ type")

    def test_bad_definitions(self):
        many = ", ".join(f"Flag:$f{i}" for i in range(33))
        for text, message in [
                (op_with("4:$size"), "field 'size' has no attribute kind"),
                (op_with("Flag:$a, Flag:$a"), "two fields are named 'a'"),
                (op_with(many), "an op has at most 32 fields"),
                (op_with("", "$size"), "bad format: no field for 'size'"),
                (op_with("IntegerAttr:$a", "{$a}"), "'a' must stand in { } if and only if"),
                (op_with("IntegerAttr:$a", "<$a"), "bad format: unmatched '<'"),
                ('def Demo : Op<"demo", "">;', "the name of this record must end in 'Op'")]:
            with self.subTest(message):
                self.assertFails(self.declare(text), 1, message)

    def test_reference_is_up_to_date(self):
        reference = self.generate("--gen-reference", OPS / "Ops.td").expect_success().stdout
        self.assertEqual(reference, (ROOT / "docs" / "ops.md").read_text(),
                         "build the target davit-reference")


if __name__ == "__main__":
    main()
