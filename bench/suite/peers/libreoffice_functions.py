"""LibreOffice on one formula after another, each filled down only as far as it takes to measure a row.

As a program: it takes a list of formulas on standard input, and prints the nanoseconds a row for each.
"""

import json
import random
import re
import sys
from typing import Any

import uno

from suite.measure import ms_of
from suite.peers.libreoffice import desktop

ROWS = (10, 200, 4000)
ENOUGH_MS = 10
COLUMNS = {"k": "A", "x": "B", "y": "C", "label": "D", "group": "E"}


def fill_table(sheet: Any) -> None:
    """The same kind of table as in bench/functions.cpp."""
    draw = random.Random(1)
    rows = [
        (row, draw.uniform(1, 100), draw.uniform(1, 100), f"item {row}", draw.randint(1, 100))
        for row in range(1, ROWS[-1] + 1)
    ]
    sheet.getCellRangeByPosition(0, 0, len(COLUMNS) - 1, len(rows)).setDataArray((tuple(COLUMNS), *rows))


def in_office_syntax(formula: str) -> str:
    def whole(column: re.Match[str]) -> str:
        return "${0}$2:${0}${1}".format(COLUMNS[column[1]], ROWS[-1] + 1)

    return "=" + re.sub(rf"\[({'|'.join(COLUMNS)})\]", whole, formula)


def nanoseconds_a_row(book: Any, formula: str, idle: float) -> float | None:
    """Nothing if LibreOffice lacks the function, or mostly gives errors."""
    sheet = book.Sheets.getByIndex(0)
    sheet.getCellByPosition(7, 1).FormulaLocal = in_office_syntax(formula)
    for rows in ROWS:
        cells = sheet.getCellRangeByPosition(7, 1, 7, rows)
        cells.fillAuto(uno.Enum("com.sun.star.sheet.FillDirection", "TO_BOTTOM"), 1)
        ms = min(ms_of(book.calculateAll) for _ in range(2)) - idle
        fails = all(sheet.getCellByPosition(7, row).getError() for row in (1, 4, 7))
        if fails or ms > ENOUGH_MS:
            break
    cells.clearContents(0xFF)
    return None if fails else ms / rows * 1e6


def main() -> None:
    book = desktop().loadComponentFromURL("private:factory/scalc", "_blank", 0, ())
    book.enableAutomaticCalculation(False)
    book.lockControllers()
    fill_table(book.Sheets.getByIndex(0))
    idle = min(ms_of(book.calculateAll) for _ in range(5))
    print(json.dumps({formula: nanoseconds_a_row(book, formula, idle) for formula in json.load(sys.stdin)}))


if __name__ == "__main__":
    main()
