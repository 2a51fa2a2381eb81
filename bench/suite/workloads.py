"""The workloads. Those of columns come from the C++ programs, which save their data; the workbooks are made here."""

import json
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from suite.measure import Failed, json_of
from suite.settings import Settings
from suite.xlsx import Row, Sheets, write_workbook

Table = dict[str, Any]
"""By name, an array for each column of numbers, and a list for any other."""

STANDARD = "arithmetic dirty options lookup lookup-text group running rolling rank text recurrence".split()
UNTUNED = ["wide", "phrases", "long"]
"""Shapes that the engine was not tuned to: a hundred columns, mostly text, and a formula of sixty terms."""
WINDOW = 50
TIERS = range(1, 61)


class Columns(NamedTuple):
    formula: str
    input: Table
    tables: dict[str, Table]
    result: Any


def load_table(folder: Path) -> Table:
    return {
        path.stem.partition("-")[2]: np.fromfile(path) if path.suffix == ".f64" else json.loads(path.read_bytes())
        for path in sorted(folder.iterdir())
    }


def load_columns(folder: Path, formula: str = "") -> Columns:
    tables = {each.name: load_table(each) for each in folder.iterdir()}
    return Columns(formula, tables.pop("Input"), tables, tables.pop("Result")["result"])


def sizes_of(settings: Settings, name: str) -> list[int]:
    return settings.sizes(1000, 100_000) if name == "wide" else settings.sizes(1000, 100_000, 1_000_000)


def columns_command(settings: Settings, name: str, rows: int, *options: str) -> list[object]:
    return [settings.program("bench-columns"), f"--rows={rows}", *options, name]


def run_columns(settings: Settings, name: str, rows: int) -> tuple[dict[str, Any], Columns]:
    """The figures of the C++ API, and the data that it had."""
    folder = settings.empty_folder("columns")
    figures = json_of(columns_command(settings, name, rows, f"--save={folder}"))
    return figures, load_columns(folder, figures["formula"])


def check_column(peer: str, theirs: Any, ours: Any, is_ordered: bool = True) -> None:
    """A peer may leave out the last rows of `rolling`, whose windows are not full."""
    theirs, ours = np.asarray(theirs), np.asarray(ours)
    if len(theirs) not in (len(ours), len(ours) - WINDOW + 1):
        raise Failed(f"{peer} gives {len(theirs)} rows, not {len(ours)}")
    ours = ours[: len(theirs)]
    if not is_ordered:
        theirs, ours = np.sort(theirs), np.sort(ours)
    same = np.isclose(theirs, ours, rtol=1e-9, atol=1e-9) if ours.dtype.kind == "f" else theirs == ours
    if not same.all():
        row = same.argmin()
        raise Failed(f"{peer} gives {theirs[row]} at index {row}, and filldown {ours[row]}")


def _rows_of(table: Table) -> Iterator[Row]:
    yield list(table)
    yield from map(
        list, zip(*(each if isinstance(each, list) else each.tolist() for each in table.values()), strict=True)
    )


def filled_down(columns: Columns) -> Sheets:
    """The table with its formula in a further column."""
    parts = re.split(r"(?<=[A-Z])(\d+)", columns.formula.replace("NORM.S.DIST", "_xlfn.NORM.S.DIST"))
    template = "=" + "{}".join(parts[::2])
    offsets = [int(row) - 2 for row in parts[1::2]]
    rows = (
        [*row, template.format(*(number + offset for offset in offsets)) if number > 1 else "result"]
        for number, row in enumerate(_rows_of(columns.input), 1)
    )
    return {"Sheet1": rows} | {name: _rows_of(table) for name, table in columns.tables.items()}


def _ledger_rows(rows: int, draw: random.Random) -> Iterator[Row]:
    yield ["quantity", "price", "amount", "balance", "kind", "tax", "year", "peak", "fall", "unit", "net", "due", 1.07]
    for r in range(2, rows + 2):
        yield [
            draw.randint(-9, 10),
            round(draw.uniform(1, 100), 2),
            f"=A{r}*B{r}",
            f"=C{r}+D{r - 1}" if r > 2 else "=C2",
            f"=IF(C{r}>0,C{r},0)",
            f"=ROUND(C{r}*0.2,2)",
            f"=SUM(C{max(2, r - 11)}:C{r})",
            f"=MAX(C{r},G{r})",
            f"=H{r}-C{r}",
            f"=IFERROR(C{r}/A{r},0)",
            f"=C{r}*$M$1",
            f"=AND(C{r}>0,D{r}>0)",
        ]


def ledger(rows: int) -> Sheets:
    return {"Sheet1": _ledger_rows(rows, random.Random(1))}


def scattered(formulas: int) -> Sheets:
    """Ten formulas a row, each of a random shape over random cells of the inputs and the rows above."""
    shapes = ["={}*0.5+{}/3", "=({}-{})/2", "=MAX({},{})", "=IF({}>0.5,{},0.25)", "=ROUND({},3)+ABS({})/4"]
    draw = random.Random(1)

    def earlier_cell(row: int) -> str:
        above = draw.randint(max(1, row - 500), row)
        return f"{draw.choice('AB' if above in (1, row) else 'ABCDEFGHIJKL')}{above}"

    def row(r: int) -> Row:
        formulas = (draw.choice(shapes).format(earlier_cell(r), earlier_cell(r)) for _ in range(10 if r > 1 else 0))
        return [draw.random(), draw.random(), *formulas]

    return {"Sheet1": map(row, range(1, formulas // 10 + 2))}


def small_sheets(formulas: int) -> Sheets:
    """Ledgers of twenty rows, each of which carries forward the balance of the one before."""
    draw = random.Random(1)

    def sheet(number: int) -> Iterator[Row]:
        yield from _ledger_rows(20, draw)
        yield [f"=D21+Sheet{number - 1}!A22" if number > 1 else "=D21"]

    return {f"Sheet{number}": sheet(number) for number in range(1, max(formulas // 200, 1) + 1)}


WORKBOOKS: dict[str, Callable[[int], Sheets]] = {"ledger": ledger, "scattered": scattered, "sheets": small_sheets}


def workbook(settings: Settings, name: str, size: int) -> Path:
    """The file of any workload, which is written on first use."""
    path = settings.scratch / f"{name}-{size}.xlsx"
    if not path.exists():
        write_workbook(
            path, WORKBOOKS[name](size) if name in WORKBOOKS else filled_down(run_columns(settings, name, size)[1])
        )
    return path
