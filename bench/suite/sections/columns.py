"""The column workloads through the C++ API, beside Polars, DuckDB, numexpr and numba."""

from suite.measure import best_ms
from suite.peers import duckdb, numba, numexpr, polars
from suite.report import COLUMNS, DIRTY, LOOP, Figure
from suite.settings import Settings
from suite.workloads import STANDARD, UNTUNED, Columns, check_column, run_columns, sizes_of

PEERS = {"Polars": polars.job, "DuckDB": duckdb.job, "numexpr": numexpr.job, "numba": numba.job}


def time_peers(name: str, columns: Columns) -> dict[str, float]:
    times = {}
    for peer, job in PEERS.items():
        if work := job(name, columns):
            check_column(peer, work(), columns.result, is_ordered=peer != "DuckDB")
            times[peer] = best_ms(work, budget_ms=200)
    return times


def compare(settings: Settings, name: str, rows: int, has_target: bool) -> None:
    ours, columns = run_columns(settings, name, rows)
    if name == "dirty":
        clean = run_columns(settings, "arithmetic", rows)[0]["ms"]
        ratio = Figure(ours["ms"] / clean, DIRTY if has_target else None)
        return settings.report.row(name, rows, ours["ms"], {"clean data": clean}, None, ratio)

    peers = time_peers(name, columns)
    speed, beside = Figure(min(peers.values()) / ours["ms"], COLUMNS if has_target else None), None
    if "loop_ms" in ours:
        peers["a hand-written loop"] = ours["loop_ms"]
        beside = Figure(ours["ms"] / ours["loop_ms"], LOOP if has_target else None)
        # Either of the two targets will do, so the nearer one counts.
        if COLUMNS.shortfall(speed.value) <= LOOP.shortfall(beside.value):
            beside = Figure(beside.value)
        else:
            speed = Figure(speed.value)
    settings.report.row(name, rows, ours["ms"], peers, speed, beside)


def run(settings: Settings) -> None:
    settings.report.table(
        "Columns in memory",
        "Milliseconds, through the C++ API. Every call builds its own index or sort.",
        *["workload", "rows", "filldown", "peers", "against the fastest peer", "time over the loop's, or clean data's"],
    )
    for name in settings.chosen(STANDARD + UNTUNED):
        sizes = sizes_of(settings, name)
        for rows in sizes:
            with settings.report.attempt(name, rows):
                compare(settings, name, rows, has_target=rows == sizes[-1] and name != "recurrence")
