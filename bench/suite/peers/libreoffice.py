"""LibreOffice, through UNO, which only the system's Python has. It calculates runs of formulas on all cores."""

import atexit
import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import uno

from suite.spreadsheets import soffice_command
from suite.xlsx import ERROR, Place, Value

TEXT_RESULT = 2


@functools.cache
def desktop() -> Any:
    """Of an office that is this process's own, and ends with it."""
    pipe = f"pipe,name=filldown-bench-{os.getpid()};urp;"
    office = subprocess.Popen(soffice_command(f"--accept={pipe}"), stdout=subprocess.DEVNULL)
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    while office.poll() is None:
        with contextlib.suppress(uno.getClass("com.sun.star.connection.NoConnectException")):
            remote = resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext")
            started = remote.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", remote)
            atexit.register(office.wait)
            atexit.register(started.terminate)
            return started
        time.sleep(0.05)
    raise RuntimeError("soffice did not start")


class Book:
    def __init__(self, path: str) -> None:
        for earlier in list(desktop().Components):
            earlier.close(True)
        # It leaves a lock file beside what it opens.
        copy = Path(shutil.copy(path, tempfile.mkdtemp()))
        hidden = uno.createUnoStruct("com.sun.star.beans.PropertyValue", Name="Hidden", Value=True)
        self._document = desktop().loadComponentFromURL(copy.as_uri(), "_blank", 0, (hidden,))
        # Or it would lay out the rows again after each change.
        self._document.IsAdjustHeightEnabled = False
        self._document.lockControllers()
        self._document.enableAutomaticCalculation(True)
        self._sheets = {sheet.Name: sheet for sheet in self._document.Sheets}
        self._cells: dict[Place, Any] = {}

    def calculate(self) -> None:
        self._document.calculateAll()

    def recalculate(self) -> None:
        """A cell is brought up to date when it is read."""

    def set(self, place: Place, number: float) -> None:
        self._cell(place).setValue(number)

    def get(self, place: Place) -> Value:
        cell = self._cell(place)
        if number := cell.getValue():
            return number
        return ERROR if cell.getError() else cell.getString() if cell.FormulaResultType2 == TEXT_RESULT else 0

    def _cell(self, place: Place) -> Any:
        if place not in self._cells:
            self._cells[place] = self._sheets[place.sheet].getCellByPosition(place.column - 1, place.row - 1)
        return self._cells[place]
