"""Writes a program twice, in step: as .dvt, and as sequential Python that computes its result.

A name is the same in both texts but for its sigil, and is never used twice. So the twin needs no
scopes, and a function or kernel takes the values that it uses under their own names.
"""

import re
from contextlib import contextmanager

FORMULAS = {"add": "{} + {}", "sub": "{} - {}", "mul": "{} * {}", "xor": "{} ^ {}",
            "or": "{} | {}", "and": "{} & {}", "urem": "{} % {}", "lshr": "{} >> {}"}
COMPARISONS = {"eq": "==", "ne": "!=", "ult": "<"}


class Listing:
    def __init__(self, prefix, omitted):
        self.prefix, self.omitted = prefix, omitted
        self.lines, self.twin_lines = [], []
        self.depth = self.twin_depth = 0
        self.types = {}
        self.symbols = {}  # the top-level ops that the program may need
        self.statements = 0
        self.kept = []

    def name(self, type_, stem="v"):
        name = f"%{stem}{len(self.types)}"
        self.types[name] = type_
        return name

    def symbol(self, stem):
        return f"@{self.prefix}_{self.name(None, stem)[1:]}"

    def label(self):
        return "^" + self.name(None, "b")[1:]

    def op(self, text):
        self.lines.append("  " * (self.depth - text.startswith("^")) + text)

    def twin(self, text):
        self.twin_lines.append(" " * self.twin_depth + re.sub(r"[%@](?=\w)", "", text))

    def feature(self, name):
        """Counts the program among those with the feature, if it ever gets here."""
        self.twin(f"features.add('{name}')")

    def define(self, type_, text, formula=None, stem="v"):
        """Adds an op with a result. Without a formula, the twin has no use for it."""
        name = self.name(type_, stem)
        self.op(f"{name} = {text}")
        if formula:
            self.twin(f"{name} = {formula}")
        return name

    def compute(self, operator, a, b):
        formula = FORMULAS[operator].format(a, b)
        return self.define("i64", f"{operator} {a}, {b}", f"({formula}) & MASK")

    def compare(self, predicate, a, b):
        return self.define("i1", f"icmp {predicate} {a}, {b}", f"{a} {COMPARISONS[predicate]} {b}")

    @contextmanager
    def region(self, head):
        self.op(f"{head} {{")
        self.depth += 1
        yield
        self.depth -= 1
        self.op("}")

    @contextmanager
    def suite(self, head):
        """The twin's `if` or `for`."""
        self.twin(f"{head}:")
        self.twin_depth += 1
        self.twin("pass")
        yield
        self.twin_depth -= 1

    @contextmanager
    def isolated(self):
        """Yields a list that in the end holds the outer names that the enclosed ops use."""
        outer, start, used = set(self.types), len(self.lines), []
        yield used
        names = re.findall(r"%\w+", "\n".join(self.lines[start:]))
        used.extend(name for name in dict.fromkeys(names) if name in outer)

    @contextmanager
    def set_aside(self):
        """Yields a list that in the end holds the enclosed ops. The twin keeps them in place."""
        start, lines = len(self.lines), []
        yield lines
        lines += self.lines[start:]
        del self.lines[start:]

    @contextmanager
    def top_level(self):
        """As `set_aside`, for the body of a top-level op."""
        depth, self.depth = self.depth, 1
        with self.set_aside() as lines:
            yield lines
        self.depth = depth

    @contextmanager
    def optional(self):
        """Encloses what the reducer may leave out, and yields whether it stays."""
        number, ops, twins = self.statements, len(self.lines), len(self.twin_lines)
        place = len(self.kept)
        self.statements += 1
        self.kept.append(number)
        yield number not in self.omitted
        if number in self.omitted:
            del self.lines[ops:], self.twin_lines[twins:], self.kept[place:]


class Construct:
    """The head of a construct, whose clauses are collected one by one."""

    def __init__(self, kind, *clauses):
        self.kind, self.clauses, self.lists = kind, list(clauses), {}

    def add(self, clause):
        self.clauses.append(clause)

    def list(self, clause, item):
        self.lists.setdefault(clause, []).append(item)

    def __str__(self):
        lists = [f"{clause}({', '.join(items)})" for clause, items in self.lists.items()]
        return " ".join([f"omp.{self.kind}", *self.clauses, *lists])
