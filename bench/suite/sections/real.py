"""The largest of a folder of real workbooks: calculation beside the peers, and agreement with what Excel stored."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from suite.measure import Failed
from suite.report import IRREGULAR_CALCULATION, Figure, shown
from suite.sections.calculation import CELLS_COMPARED, our_figures, our_results
from suite.sections.xlsx import our_cost
from suite.settings import Settings
from suite.spreadsheets import PEERS, Job, differences, run_job
from suite.xlsx import Place, Value, copy_without_results, stored_results

MOST_BOOKS = 20
TIME_LIMIT = 25
ENOUGH_RIGHT = 0.9
"""Of the cells that filldown gets right. A peer with fewer has not done the job, and its time does not count."""


def largest_books(folder: Path) -> Iterator[tuple[Path, dict[Place, Value]]]:
    """Those that have formulas, with a sample of their results."""
    for path in sorted(folder.rglob("*.xls[xm]"), key=lambda path: -path.stat().st_size):
        if stored := stored_results(path, CELLS_COMPARED):
            yield path, stored


def compare(settings: Settings, path: Path, stored: dict[Place, Value]) -> None:
    def share_right(values: Sequence[Value]) -> float:
        return 1 - len(differences(stored, values)) / len(stored)

    book = settings.scratch / f"real{path.suffix}"
    copy_without_results(path, book)
    ours, results = our_figures(settings, book)["calculate"] * 1e3, our_results(settings, book)
    our_share, counted, cells = share_right([results.get(place) for place in stored]), [], []
    for peer in PEERS:
        try:
            outcome = run_job(peer, Job(str(book), list(stored)), TIME_LIMIT)
        except Failed as cause:
            cells.append(str(cause) if str(cause).startswith("over") else "fails")
            continue
        share = share_right(outcome.values)
        cells.append(f"{shown(outcome.calculation_ms)} ({share:.0%})")
        if share >= ENOUGH_RIGHT * our_share:
            counted.append(outcome.calculation_ms)
    ratio = Figure(min(counted) / ours, IRREGULAR_CALCULATION) if counted else None
    whole = our_cost(settings, book)[0]
    settings.report.row(path.stem, len(results), f"{shown(ours)} ({our_share:.0%})", *cells, ratio, whole)


def run(settings: Settings) -> None:
    if settings.workbooks is None:
        return
    settings.report.table(
        "Real workbooks",
        "Milliseconds to calculate, with the stored results removed, and the share of a sample of them that came back. "
        f"RAND and NOW cannot. A peer counts if it has {ENOUGH_RIGHT:.0%} of filldown's share.",
        *["workbook", "formulas", "filldown", *PEERS, "against the fastest peer", "filldown, xlsx to xlsx"],
    )
    for path, stored in itertools.islice(largest_books(settings.workbooks), MOST_BOOKS):
        if settings.chosen([path.stem]):
            with settings.report.attempt(path.stem):
                compare(settings, path, stored)
