"""Puts the figures of a run into the manual, between marks that name each table."""

from collections.abc import Sequence

from . import report
from .bench import Failure
from .results import Table

END = "<!-- end -->\n"
SETTING = ("Measured on {processor} ({cores} cores), with {threads} threads and {rounds} rounds,"
           "\nbeside flang and MLIR {llvm} and gfortran {gfortran}. ")


def replace_block(page: str, name: str, content: str) -> str:
    before, start, rest = page.partition(f"<!-- {name} -->\n")
    old, end, after = rest.partition(END)
    if not end or "<!--" in old:
        raise Failure(f"the page has no place for '{name}'")
    return f"{before}{start}\n{content}\n{end}{after}"


def refresh(page: str, setting: dict[str, str], tables: Sequence[Table]) -> str:
    page = replace_block(page, "Summary", f"{SETTING.format(**setting)}{report.summary(tables)}")
    for table in tables:
        page = replace_block(page, table.title, report.markdown(table))
    return page
