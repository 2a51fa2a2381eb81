"""Formualizer."""

from pathlib import Path

import formualizer

from suite.xlsx import ERROR, Place, Value

LIMITS = {"max_part_bytes": 1 << 32, "max_expanded_bytes": 1 << 32}


def _load(path: str) -> formualizer.Workbook:
    """This mode keeps no history of edits, and builds its graph while loading. Span evaluation gains nothing."""
    return formualizer.Workbook.load_path(path, mode=formualizer.WorkbookMode.Ephemeral, load_limits=LIMITS)


class Book:
    def __init__(self, path: str) -> None:
        self._book = _load(path)
        self._book.set_temporal_egress("serial")

    def calculate(self) -> None:
        self._book.evaluate_all()

    recalculate = calculate

    def set(self, place: Place, number: float) -> None:
        self._book.set_value(*place, number)

    def get(self, place: Place) -> Value:
        value = self._book.get_value(*place)
        return value if isinstance(value, float | int | str | None) else ERROR


def convert(source: str, output: str) -> None:
    try:
        formualizer.recalculate_xlsx_file(source, output)
    except Exception:
        # That is its fastest way, but refuses large sheets.
        book = _load(source)
        book.evaluate_all()
        Path(output).write_bytes(book.to_xlsx_bytes())
