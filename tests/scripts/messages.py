"""Every message has a test.

A message is any sentence in the string literals of the library and the command. A test meets it by
quoting three words in a row that no other message has, or one whole literal of it.
"""

import re
from collections import Counter
from dataclasses import dataclass

from harness import diagnostics, script, tools

WORDS = 3
TOKEN = re.compile(r"""//.*|/\*[\s\S]*?\*/|R"(\w*)\([\s\S]*?\)\1"|"(?:\\.|[^"\\\n])*"|"""
                   r"""'(?:\\.|[^'\\\n])'|::|\w+|\S""")
# What follows these is never shown for bad input.
SILENT = {"assert", "static_assert", "llvm_unreachable"}
SEARCHES = {"starts_with", "contains", "consume_front"}

# These tell a sentence from a list of names.
SMALL_WORDS = set("a an the this that its is are was be has have of in to for by with at no not "
                  "cannot must may needs takes expected unexpected unknown unsupported".split())
EXEMPT = [
    # These need a broken installation, a broken tool, a full memory or a fault in Davit.
    "Debian, install libflang-22-dev",
    "or name another installation",
    "install conda-forge's package",
    "flang failed on",
    "the linker left the table of imports out",
    "LLVM cannot write this kind of file",
    "cannot allocate",
    "a fault in Davit made invalid LLVM IR",
    # The verifier or the nesting rules refuse these before the lowering looks.
    "have no representation",
    "a loop with an 'inscan' reduction needs an 'omp.scan' in its body",
    "a loop has one 'omp.scan', directly in its body",
    "must stand directly in the construct it cancels",
    # These name buffers.
    "the device runtime",
    "flang's MLIR for",
]


def words(text):
    return tuple(re.findall(r"[\w-]+", re.sub(r"\\[nt]", " ", text)))


def runs(sequence, length):
    return {sequence[i:i + length] for i in range(len(sequence) - length + 1)}


@dataclass
class Message:
    place: str
    literals: list

    def parts(self):
        pieces = re.split(r"\0|\{\d\}|%l*[dus]", "\0".join(self.literals))
        return tuple(filter(None, map(words, pieces)))

    def phrases(self):
        return set().union(*(runs(part, WORDS) for part in self.parts()))


def messages_in(text, name):
    """The literals that one expression joins are one message."""
    found, silent, previous = [], False, ("", "")
    open_messages = [None]  # one for each open bracket
    for match in TOKEN.finditer(text):
        token = match[0]
        if token.startswith(("//", "/*")):
            continue
        if token[0] == '"' and not silent and previous[0] not in SEARCHES:
            if previous[1][:1] == '"' and open_messages[-1]:
                open_messages[-1].literals[-1] += token[1:-1]
            elif open_messages[-1]:
                open_messages[-1].literals.append(token[1:-1])
            else:
                line = text.count("\n", 0, match.start()) + 1
                found.append(Message(f"{name}:{line}", [token[1:-1]]))
                open_messages[-1] = found[-1]
        elif token in "([{":
            open_messages.append(None)
        elif token in ")]}":
            open_messages.pop()
        elif token in ",;?:":
            open_messages[-1] = None
        silent = token in SILENT or (silent and token != ";")
        previous = previous[1], token
    return [message for message in found if any(map(is_sentence, message.literals))]


def is_sentence(literal):
    plain = re.findall(r"(?<!\S)([A-Za-z']+)[,;:]?(?!\S)", literal)
    return len(plain) >= 2 and not SMALL_WORDS.isdisjoint(plain)


def product_messages():
    return [message for folder in ("ir", "analysis", "lower")
            for path in sorted((tools.ROOT / folder).rglob("*"))
            if path.suffix in (".cpp", ".h") and path.parent.name != "gen"
            for message in messages_in(path.read_text(), path.relative_to(tools.ROOT))]


def quotations():
    """What the tests expect: the marked comments of test files, and the strings of test code."""
    for path in tools.TESTS.rglob("*"):
        if not path.is_file() or path.samefile(__file__) or "fuzz" == path.parent.name:
            continue
        text = path.read_text(errors="replace")
        is_input = path.relative_to(tools.TESTS).parts[0] in ("programs", "diagnostics")
        if path.suffix in (".cpp", ".c", ".py") and not is_input:
            text = re.sub(r'"""[\s\S]*?"""|^\s*(#|//).*', "", text, flags=re.MULTILINE)
            yield from re.findall(r'"((?:\\.|[^"\\\n])*)"', re.sub(r'"\n\s*f?"', "", text))
        else:
            for line in text.split("\n"):
                yield from (expected[2] for expected in diagnostics.EXPECTATION.findall(line))
                yield from re.findall(r"(?:STDERR|OUTPUT|CHECK\S*): (.*)", line)


def untested(messages, quoted):
    quoted = "\n".join(f" {' '.join(words(text))} " for text in quoted)
    distinct = {message.parts(): message for message in messages}.values()
    uses = Counter(phrase for message in distinct for phrase in message.phrases())

    def is_met(message):
        own = [phrase for phrase in message.phrases() if uses[phrase] == 1]
        return any(f" {' '.join(phrase)} " in quoted
                   for phrase in own + [max(message.parts(), key=len)])

    return [f"{message.place}: {'...'.join(message.literals)}"
            for message in messages if not is_met(message)]


class Messages(script.ScriptTest):
    def test_every_message_has_a_test(self):
        messages = product_messages()
        self.assertGreater(len(messages), 300)
        missing = untested(messages, [*quotations(), *EXEMPT])
        self.assertFalse(len(missing), "no test expects these:\n" + "\n".join(missing))

    def test_a_like_message_does_not_stand_in(self):
        messages = messages_in('''
            error("the loop has no " "end"); // "this is no message"
            error(late ? "the loop has no " + name(1, "x") + " at all" : "x");
            assert(late && "nor is this one");''', "a.cpp")
        self.assertEqual(untested(messages, ["the loop has"]),
                         ["a.cpp:2: the loop has no end", "a.cpp:3: the loop has no ... at all"])
        self.assertEqual(untested(messages[:1], ["has no end"]), [])


script.main()
