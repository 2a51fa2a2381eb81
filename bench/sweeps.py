#!/usr/bin/env python3
"""Time a sweep beside the set-and-recalculate loops of Formualizer and IronCalc, and compare the results."""

import argparse
import json
import math
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import formualizer
import ironcalc
import numpy as np
from columns import draw

LOAN = Path(__file__).parents[1] / "examples/loan.xlsx"
LOAN_CELLS = [
    "Sheet1!B1=50000:900000:1000",
    "Sheet1!B2=0.01:0.09:0.0005",
    "Sheet1!B3=10:30:5",
    "Sheet1!B7",
    "Sheet1!B8",
]


class Cell(NamedTuple):
    sheet: str
    row: int
    column: int


# Takes a scenario's inputs, and gives its outputs.
Loop = Callable[[Sequence[float]], list[float]]


def cell_at(place: str) -> Cell:
    found = re.fullmatch(r"(.+)!([A-Z])(\d+)", place)
    if found is None:
        raise SystemExit(f"{place} is not a cell in columns A to Z of a named sheet")
    return Cell(found[1], int(found[3]), ord(found[2]) - 64)


def in_formualizer(path: str, inputs: list[Cell], outputs: list[Cell]) -> Loop:
    book = formualizer.Workbook.load_path(path, mode=formualizer.WorkbookMode.Ephemeral)
    book.evaluate_all()

    def loop(values: Sequence[float]) -> list[float]:
        for cell, value in zip(inputs, values, strict=True):
            book.set_value(*cell, value)
        book.evaluate_all()
        return [float(book.get_value(*cell)) for cell in outputs]

    return loop


def in_ironcalc(path: str, inputs: list[Cell], outputs: list[Cell]) -> Loop:
    model = ironcalc.load_from_xlsx(path, "en", "UTC")
    sheets = [sheet["name"] for sheet in model.get_worksheets_properties()]

    def loop(values: Sequence[float]) -> list[float]:
        for cell, value in zip(inputs, values, strict=True):
            model.update_cell_with_number(sheets.index(cell.sheet), cell.row, cell.column, value)
        model.evaluate()
        return [float(model.get_cell_value(sheets.index(cell.sheet), cell.row, cell.column)) for cell in outputs]

    return loop


def values_of(stream: int, bounds: str, count: int) -> list[float]:
    """As bench/sweeps.cpp draws them."""
    least, greatest, step = map(float, bounds.split(":"))
    return (least + step * np.floor(draw(stream, count) * ((greatest - least) / step + 1))).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the built bench/sweeps.cpp")
    parser.add_argument("book", nargs="?", default=str(LOAN))
    parser.add_argument("cells", nargs="*", default=LOAN_CELLS, help="INPUT=LEAST:GREATEST:STEP, or OUTPUT")
    parser.add_argument("--scenarios", type=int, default=100_000)
    parser.add_argument("--peer-scenarios", type=int, default=20)
    given = parser.parse_args()

    def ours(count: int) -> dict[str, float]:
        return json.loads(subprocess.check_output([given.program, given.book, str(count), *given.cells]))

    inputs = dict(cell.split("=") for cell in given.cells if "=" in cell)
    outputs = [cell_at(cell) for cell in given.cells if "=" not in cell]
    columns = [values_of(i + 1, bounds, given.peer_scenarios) for i, bounds in enumerate(inputs.values())]
    each, expected = ours(given.scenarios)["ms"] / given.scenarios, ours(given.peer_scenarios)["sum"]
    print(f"filldown     {each * 1e3:10.2f} microseconds a scenario, over {given.scenarios:,}")
    for name, make in {"Formualizer": in_formualizer, "IronCalc": in_ironcalc}.items():
        loop = make(given.book, list(map(cell_at, inputs)), outputs)
        start = time.perf_counter()
        total = sum(loop(values)[0] for values in zip(*columns, strict=True))
        theirs = (time.perf_counter() - start) * 1e3 / given.peer_scenarios
        verdict = "the results agree" if math.isclose(total, expected, rel_tol=1e-6) else f"{total} is not {expected}"
        print(f"{name:12} {theirs * 1e3:10.2f} microseconds a scenario: {theirs / each:,.0f}x; {verdict}")


if __name__ == "__main__":
    main()
