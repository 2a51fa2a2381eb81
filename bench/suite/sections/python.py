"""A compiled formula called from Python, on each family of tables, beside the same call in C++."""

import functools
from collections.abc import Callable
from typing import Any

import filldown
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

from suite.measure import best_ms, json_of
from suite.peers import polars
from suite.report import PYTHON_CALL, PYTHON_OVERHEAD, Figure
from suite.settings import Settings
from suite.workloads import Columns, Table, check_column, columns_command, run_columns, sizes_of

OF_NUMBERS = ["product", "arithmetic", "options"]
OF_TEXT = ["lookup-text", "text", "phrases"]


def in_numpy(table: Table) -> Table:
    return {name: np.array(each, object) if isinstance(each, list) else each for name, each in table.items()}


FAMILIES: dict[str, Callable[[Table], Any]] = {
    "NumPy": in_numpy,
    "Arrow": pa.table,
    "Polars": pl.DataFrame,
    "pandas": pd.DataFrame,
}


def time_families(columns: Columns) -> dict[str, float]:
    formula, times = filldown.compile(columns.formula, tables=columns.tables), {}
    for family, make in FAMILIES.items():
        call = functools.partial(formula, make(columns.input))
        check_column(family, call(), columns.result)
        times[family] = best_ms(call, budget_ms=100)
    return times


def compare_numbers(settings: Settings, name: str, rows: int) -> None:
    figures, columns = run_columns(settings, name, rows)
    native, times = figures["ms"], time_families(columns)
    # A machine's speed drifts by more than the target allows, so the two sides take turns.
    for _ in range(2 if rows == settings.rows(1_000_000) else 0):
        native = min(native, json_of(columns_command(settings, name, rows))["ms"])
        times = {family: min(ms, times[family]) for family, ms in time_families(columns).items()}
    if rows == 100 and name == "product":
        cells: list[object] = [Figure(ms * 1e3, PYTHON_CALL) for ms in times.values()]
    elif rows == settings.rows(1_000_000):
        cells = [Figure(ms / native, PYTHON_OVERHEAD) for ms in times.values()]
    else:
        cells = [ms * 1e3 for ms in times.values()]
    settings.report.row(name, rows, native * 1e3, *cells)


def compare_text(settings: Settings, name: str, rows: int) -> None:
    figures, columns = run_columns(settings, name, rows)
    times, work = time_families(columns), polars.job(name, columns)
    assert work
    alone = best_ms(work)
    settings.report.row(name, rows, figures["ms"], *times.values(), alone, Figure(alone / times["Polars"]))


def run(settings: Settings) -> None:
    report = settings.report
    note = "Microseconds for one call of a compiled formula. At the largest size, its time over that of C++."
    report.table("Python", note, "workload", "rows", "C++", *FAMILIES)
    for name in settings.chosen(OF_NUMBERS):
        for rows in sorted({100, *sizes_of(settings, name)}):
            with report.attempt(name, rows):
                compare_numbers(settings, name, rows)

    note = "Milliseconds. Python's calls convert each text on its way in and out, and C++ has them converted already."
    report.table("Text in Python", note, "workload", "rows", "C++", *FAMILIES, "Polars alone", "against it")
    for name in settings.chosen(OF_TEXT):
        for rows in sizes_of(settings, name):
            with report.attempt(name, rows):
                compare_text(settings, name, rows)
