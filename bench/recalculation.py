#!/usr/bin/env python3
"""Time the calculation of a loaded workbook, and one edit in it, beside Formualizer, and compare the results."""

import argparse
import math
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import formualizer
from workbooks import WORKLOADS, write_workbook


class Cell(NamedTuple):
    row: int
    column: int

    def __str__(self) -> str:
        return f"{chr(64 + self.column)}{self.row}"


EDITED_AND_RESULT = {
    "ledger": (Cell(50_001, 1), Cell(100_001, 4)),
    "scattered": (Cell(1, 1), Cell(10_001, 12)),
}


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure_filldown(program: str, path: Path, edited: Cell, result: Cell) -> dict[str, float]:
    lines = subprocess.check_output([program, str(path), str(edited), str(result)], text=True).splitlines()
    return {name: float(figure) for name, figure in map(str.split, lines)}


def measure_formualizer(path: Path, edited: Cell, result: Cell) -> dict[str, float]:
    calculations = []
    for _ in range(2):
        # This mode builds the graph while loading, and is the faster one.
        book = formualizer.Workbook.load_path(str(path), mode=formualizer.WorkbookMode.Ephemeral)
        calculations.append(seconds_of(book.evaluate_all))

    def value() -> float:
        return float(str(book.get_value("Sheet1", *result)))

    def edit(number: float) -> None:
        book.set_value("Sheet1", *edited, number)
        book.evaluate_all()

    figures = {"calculate": min(calculations), "result": value(), "first_edit": seconds_of(partial(edit, 2))}
    figures["edit"] = min(seconds_of(partial(edit, number)) for number in (4, 3, 1))
    return figures | {"edited_result": value()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the built bench/recalculation")
    program = parser.parse_args().program
    with tempfile.TemporaryDirectory() as folder:
        for name, (edited, result) in EDITED_AND_RESULT.items():
            path = Path(folder, f"{name}.xlsx")
            generate, size = WORKLOADS[name]
            write_workbook(path, generate(size, random.Random(1)))
            ours, theirs = measure_filldown(program, path, edited, result), measure_formualizer(path, edited, result)
            for value in ("result", "edited_result"):
                if not math.isclose(ours[value], theirs[value], rel_tol=1e-9):
                    raise SystemExit(f"{name}: {result} is {ours[value]} in filldown, {theirs[value]} in Formualizer")
            for job in ("calculate", "first_edit", "edit"):
                print(
                    f"{name:10} {job:10} filldown {ours[job] * 1e3:8.3f} ms   "
                    f"Formualizer {theirs[job] * 1e3:8.3f} ms   {theirs[job] / ours[job]:6.1f}x"
                )


if __name__ == "__main__":
    main()
