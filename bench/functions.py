"""Times every function beside LibreOffice, and lists those that come closest to it.

    /usr/bin/python3 bench/functions.py build/bench-functions [--rows N] [NAME]...

It needs the Python that has LibreOffice's `uno` module. Ours is processor time over 100,000 rows. LibreOffice gets
wall time, and only as many rows as it takes to measure a row, from a shorter table; both of those favour it.
The exit status is 1 if any function is slower than there.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import uno

ROWS = (10, 200, 4000)
ENOUGH_SECONDS = 0.01
COLUMNS = {"k": "A", "x": "B", "y": "C", "label": "D", "group": "E"}
LISTED = 10


@contextmanager
def spreadsheet() -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as profile:
        pipe = f"pipe,name={Path(profile).name};urp;"
        office = subprocess.Popen(
            ["soffice", "--headless", "--norestore", f"-env:UserInstallation=file://{profile}", f"--accept={pipe}"]
        )
        local = uno.getComponentContext()
        resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
        while True:
            try:
                remote = resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext")
                break
            except uno.getClass("com.sun.star.connection.NoConnectException"):
                if office.poll() is not None:
                    raise
                time.sleep(0.2)
        desktop = remote.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", remote)
        try:
            yield desktop.loadComponentFromURL("private:factory/scalc", "_blank", 0, ())
        finally:
            desktop.terminate()
            office.wait()


def fill_table(sheet: Any) -> None:
    """The same kind of table as in functions.cpp."""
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


def seconds_to_calculate(book: Any) -> float:
    start = time.perf_counter()
    book.calculateAll()
    return time.perf_counter() - start


def office_nanoseconds(book: Any, formula: str, idle: float) -> float | None:
    """For a row; nothing if LibreOffice lacks the function, or mostly gives errors."""
    sheet = book.Sheets.getByIndex(0)
    sheet.getCellByPosition(7, 1).FormulaLocal = in_office_syntax(formula)
    for rows in ROWS:
        cells = sheet.getCellRangeByPosition(7, 1, 7, rows)
        cells.fillAuto(uno.Enum("com.sun.star.sheet.FillDirection", "TO_BOTTOM"), 1)
        seconds = min(seconds_to_calculate(book) for _ in range(2)) - idle
        fails = all(sheet.getCellByPosition(7, row).getError() for row in (1, 4, 7))
        if fails or seconds > ENOUGH_SECONDS:
            break
    cells.clearContents(0xFF)
    return None if fails else seconds / rows * 1e9


def name_in(formula: str) -> str:
    """Past the INDEX that takes one cell of an array."""
    return re.sub(r"^INDEX\((?=[A-Z.]+\()", "", formula).split("(")[0]


def main() -> int:
    table = subprocess.run([*sys.argv[1:], "--table"], check=True, stdout=subprocess.PIPE, text=True).stdout
    ours = {formula: float(each) for each, formula in (line.split("\t") for line in table.splitlines())}
    with spreadsheet() as book:
        book.enableAutomaticCalculation(False)
        book.lockControllers()
        fill_table(book.Sheets.getByIndex(0))
        idle = min(seconds_to_calculate(book) for _ in range(5))
        theirs = {formula: each for formula in ours if (each := office_nanoseconds(book, formula, idle)) is not None}
    ratios = sorted((theirs[formula] / ours[formula], formula) for formula in theirs)
    slower = sum(ratio < 1 for ratio, _ in ratios)
    print("| formula | filldown, ns a row | LibreOffice, ns a row | ratio |\n| --- | --: | --: | --: |")
    for ratio, formula in ratios[: slower + LISTED]:
        print(f"| `{formula}` | {ours[formula]:.0f} | {theirs[formula]:.0f} | {ratio:.1f}x |")
    print(f"\n{slower} of {len(ratios)} formulas are slower than in LibreOffice.", end=" ")
    print(f"The median ratio is {ratios[len(ratios) // 2][0]:.0f}x.")
    print("It could not compute:", *sorted({name_in(each) for each in ours} - {name_in(each) for each in theirs}))
    return 1 if slower else 0


if __name__ == "__main__":
    sys.exit(main())
