"""Time and peak memory at ten times the size, from a size that no longer fits in a cache."""

import json

from suite.measure import Cost, run_with_cost
from suite.report import growth
from suite.sections.xlsx import our_cost
from suite.settings import Settings
from suite.workloads import STANDARD, WORKBOOKS, columns_command, workbook


def cost_of(settings: Settings, name: str, size: int) -> Cost:
    if name in WORKBOOKS:
        return our_cost(settings, workbook(settings, name, size))[0]
    printed, cost = run_with_cost(columns_command(settings, name, size))
    return Cost(json.loads(printed)["ms"], cost.megabytes)


def run(settings: Settings) -> None:
    settings.report.table(
        "Growth",
        "Columns are timed in memory, and workbooks from xlsx to xlsx. Memory is the whole process's.",
        *["workload", "rows", "at that size", "at ten times", "time", "memory"],
    )
    for name in settings.chosen([*STANDARD, *WORKBOOKS]):
        size = settings.rows(10_000 if name == "ledger" else 100_000 if name in WORKBOOKS else 1_000_000)
        with settings.report.attempt(name, size):
            small, large = cost_of(settings, name, size), cost_of(settings, name, 10 * size)
            settings.report.row(name, size, small, large, *growth(small, large))
