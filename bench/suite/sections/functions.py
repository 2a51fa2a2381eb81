"""Every function filled down a table, beside LibreOffice. Only their times are compared; the tests hold the values."""

import json
import re
import statistics

from suite.measure import json_of, module_command, output_of
from suite.report import FUNCTION, Figure, shown
from suite.settings import Settings
from suite.spreadsheets import SYSTEM_PYTHON

TIME_LIMIT = 600
LISTED = 10


def function_in(formula: str) -> str:
    """Past the INDEX that takes one cell of an array."""
    return re.sub(r"^INDEX\((?=[A-Z.]+\()", "", formula).split("(")[0]


def run(settings: Settings) -> None:
    rows = settings.rows(100_000)
    command = [settings.program("bench-functions"), "--table", "--rows", rows, *settings.only]
    lines = output_of(command, limit=TIME_LIMIT).stdout.splitlines()
    ours = {formula: float(each) for each, formula in (line.split("\t") for line in lines)}
    if not ours:
        return
    office = module_command("peers.libreoffice_functions", python=SYSTEM_PYTHON)
    theirs = json_of(office, given=json.dumps(list(ours)), limit=TIME_LIMIT)
    ratios = {formula: each / ours[formula] for formula, each in theirs.items() if each is not None}
    lacking = sorted(set(map(function_in, ours)).difference(map(function_in, ratios)))

    settings.report.table(
        "Functions",
        f"Nanoseconds a row, for those of {len(ratios)} formulas that come closest to LibreOffice; the median is "
        f"{shown(statistics.median(ratios.values()))}x. Ours is processor time. LibreOffice gets wall time and a "
        f"shorter table. Functions that it could not compute: {', '.join(lacking) or 'none'}.",
        *["formula", "rows", "filldown", "LibreOffice", "against it"],
    )
    for place, formula in enumerate(sorted(ratios, key=ratios.__getitem__)):
        if place < LISTED or FUNCTION.shortfall(ratios[formula]) > 1:
            settings.report.row(f"`{formula}`", rows, ours[formula], theirs[formula], Figure(ratios[formula], FUNCTION))
