"""IronCalc, through its plain model, which calculates only when told to."""

import ironcalc

from suite.xlsx import ERROR, Place, Value


class Book:
    def __init__(self, path: str) -> None:
        self._model = ironcalc.load_from_xlsx(path, "en", "UTC")
        self._sheets = {sheet["name"]: index for index, sheet in enumerate(self._model.get_worksheets_properties())}

    def calculate(self) -> None:
        self._model.evaluate()

    recalculate = calculate

    def set(self, place: Place, number: float) -> None:
        self._model.update_cell_with_number(self._sheets[place.sheet], place.row, place.column, number)

    def get(self, place: Place) -> Value:
        cell = self._sheets[place.sheet], place.row, place.column
        is_error = self._model.get_cell_type(*cell) == ironcalc.CellType.ErrorValue
        return ERROR if is_error else self._model.get_cell_value(*cell)


def convert(source: str, output: str) -> None:
    model = ironcalc.load_from_xlsx(source, "en", "UTC")
    model.evaluate()
    model.save_to_xlsx(output)
