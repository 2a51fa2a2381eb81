"""Times `filldown eval` from CSV to CSV beside Polars, with peak memory, and compares the results.

filldown is timed as a whole process. Polars is timed without Python's start or its import, by the faster of its
eager and streaming engines; its memory is the whole process's.
"""

import argparse
import multiprocessing
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

FORMULA = "A2*B2*(1-C2)+IF(A2>50,D2,0)"
WORDS = ["north", "south", "Zürich", "São Paulo", "on hold, unpaid", 'the "large" one', "delivered", "returned"]


class Measure(NamedTuple):
    seconds: float
    megabytes: float


def in_new_process(job: Callable[..., Any], *arguments: Any) -> Any:
    """Keeps this process small, since a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def best_time(job: Callable[[], object], repeats: int, output: Path | None = None) -> float:
    seconds = []
    for _ in range(repeats):
        if output is not None:
            output.unlink(missing_ok=True)
        start = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def write_table(path: Path, shape: str, rows: int) -> None:
    import numpy as np
    import polars as pl

    random = np.random.default_rng(1)
    columns: dict[str, Any] = {
        "a": random.uniform(0, 100, rows).round(2),
        "b": random.integers(1, 1000, rows),
        "c": random.uniform(0, 0.5, rows).round(4),
        "d": random.uniform(-50, 50, rows),
    }
    if shape == "wide":
        columns |= {f"n{index}": random.uniform(-1000, 1000, rows).round(2) for index in range(96)}
    if shape == "text":
        columns |= {f"t{index}": pl.Series(WORDS).gather(random.integers(0, len(WORDS), rows)) for index in range(8)}
    pl.DataFrame(columns).write_csv(path)


def time_polars(source: Path, output: Path, streaming: bool, repeats: int) -> Measure:
    import polars as pl

    a, b, c, d = (pl.col(name) for name in "abcd")
    result = (a * b * (1 - c) + pl.when(a > 50).then(d).otherwise(0)).alias("x")

    def job() -> None:
        if streaming:
            pl.scan_csv(source).with_columns(result).sink_csv(output)
        else:
            pl.read_csv(source).with_columns(result).write_csv(output)

    return Measure(best_time(job, repeats, output), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def time_command(command: list[str], repeats: int, output: Path | None = None) -> Measure:
    seconds = best_time(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), repeats, output)
    return Measure(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)


def check_same(ours: Path, theirs: Path) -> None:
    import polars as pl
    from polars.testing import assert_frame_equal

    left, right = (pl.read_csv(path, schema_overrides={"x": pl.Float64}) for path in (ours, theirs))
    assert_frame_equal(left, right, rel_tol=1e-14, abs_tol=1e-12)


def compare(program: str, folder: Path, shape: str, rows: int, repeats: int) -> None:
    source, ours, theirs = folder / "in.csv", folder / "filldown.csv", folder / "polars.csv"
    in_new_process(write_table, source, shape, rows)
    command = [program, "eval", str(source), "-f", f"x={FORMULA}", "-o", str(ours)]
    own = in_new_process(time_command, command, repeats, ours)
    peer = min(in_new_process(time_polars, source, theirs, streaming, repeats) for streaming in (False, True))
    in_new_process(check_same, ours, theirs)
    print(
        f"{shape:<10} {rows:>9} {source.stat().st_size / 1e6:>8.1f} {own.seconds * 1e3:>11.1f} {own.megabytes:>5.0f}"
        f" {peer.seconds * 1e3:>9.1f} {peer.megabytes:>5.0f} {peer.seconds / own.seconds:>6.2f}x",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of filldown")
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()

    idle, calc = (time_command(command, 30).seconds for command in (["true"], [given.program, "calc", "1+1"]))
    print(f"calc '1+1': {(calc - idle) * 1e3:.1f} ms more than a program that does nothing")
    print("table           rows  file MB filldown ms    MB Polars ms    MB   ratio")
    largest = max(given.rows)
    tables = [*(("arithmetic", rows) for rows in given.rows), ("wide", largest // 10), ("text", largest)]
    with tempfile.TemporaryDirectory() as folder:
        for shape, rows in tables:
            compare(given.program, Path(folder), shape, rows, given.repeats)


if __name__ == "__main__":
    main()
