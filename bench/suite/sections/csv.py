"""The command line: from CSV to CSV beside Polars, a large file, and the cost of starting."""

import shutil
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

from suite.measure import Command, Cost, Failed, best_cost, best_ms, module_command, output_of, run_with_cost
from suite.peers.polars import CSV_WAYS
from suite.report import CSV, START, STREAMING, Figure, growth
from suite.settings import Settings
from suite.workloads import UNTUNED, run_columns, sizes_of


def prepare(settings: Settings, name: str, rows: int) -> tuple[Path, Path, Command]:
    """The input, our output, and the command that makes it."""
    columns, folder = run_columns(settings, name, rows)[1], settings.empty_folder("csv")
    source, output = folder / "in.csv", folder / "filldown.csv"
    pl.DataFrame(columns.input).write_csv(source)
    return (
        source,
        output,
        [settings.program("filldown"), "eval", source, "-f", f"result={columns.formula}", "-o", output],
    )


def time_polars(name: str, way: str, source: Path, ours: Path) -> Cost:
    theirs = source.with_name("polars.csv")
    printed, cost = run_with_cost(module_command("peers.polars", name, way, source, theirs))
    expected = pl.read_csv(theirs)
    assert_frame_equal(pl.read_csv(ours, schema=expected.schema), expected, rel_tol=1e-12, abs_tol=1e-12)
    return Cost(float(printed), cost.megabytes)


def compare(settings: Settings, name: str, rows: int, has_target: bool) -> None:
    source, output, command = prepare(settings, name, rows)
    ours = best_cost(command, output)
    theirs = min(time_polars(name, way, source, output) for way in CSV_WAYS)
    ratio = Figure(theirs.ms / ours.ms, CSV if has_target else None)
    settings.report.row(name, rows, source.stat().st_size / 1e6, ours, theirs, ratio)


def stream(settings: Settings, rows: int) -> None:
    """The same rows ten times over."""
    source, output, command = prepare(settings, "arithmetic", rows)
    small = best_cost(command, output)
    body, results = (path.read_bytes().partition(b"\n")[2] for path in (source, output))
    with source.open("ab") as file:
        file.writelines([body] * 9)
    large = best_cost(command, output)
    with output.open("rb") as file:
        file.readline()
        if any(file.read(len(results)) != results for _ in range(10)) or file.read(1):
            raise Failed("the large file's results are not the small one's, ten times over")
    megabytes = source.stat().st_size / 1e6
    settings.report.row(
        "arithmetic", 10 * rows, megabytes, large.ms, Figure(large.megabytes, STREAMING), *growth(small, large)
    )
    settings.empty_folder("csv")


def start(settings: Settings) -> None:
    """On the default engine, as a user would run it."""
    calc, default = [settings.program("filldown"), "calc", "1+1"], {"FILLDOWN_ENGINE": "auto"}
    if output_of(calc).stdout != "2\n":
        raise Failed("1+1 is not 2")
    ours = best_ms(lambda: output_of(calc, environment=default), budget_ms=1000)
    idle = best_ms(lambda: output_of([shutil.which("true")], environment=default))
    settings.report.row("`calc '1+1'`", None, ours, idle, Figure(ours - idle, START))


def run(settings: Settings) -> None:
    report = settings.report
    report.table(
        "CSV to CSV",
        "filldown's time is the whole process. Polars' leaves out its start, and is that of its faster engine.",
        *["workload", "rows", "file, MB", "filldown", "Polars", "against Polars"],
    )
    for name in settings.chosen(["arithmetic", *UNTUNED]):
        sizes = sizes_of(settings, name)
        for rows in sizes if name == "arithmetic" else sizes[-1:]:
            with report.attempt(name, rows):
                compare(settings, name, rows, has_target=rows == sizes[-1])

    headings = ["workload", "rows", "file, MB", "ms", "peak memory", "time over a tenth's", "memory over a tenth's"]
    report.table("A large CSV", "A formula that reads only its own row streams.", *headings)
    with report.attempt("arithmetic"):
        stream(settings, settings.rows(1_000_000))

    report.table(
        "Starting", "Milliseconds for the whole process.", "command", "", "filldown", "`true`", "the difference"
    )
    with report.attempt("calc"):
        start(settings)
