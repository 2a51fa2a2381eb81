#!/usr/bin/env python3
"""Time the column workloads beside Polars, DuckDB, numexpr and numba, on the same data, and compare the results."""

import argparse
import json
import math
import subprocess
import time
from collections.abc import Callable
from typing import Any

import duckdb
import numba
import numexpr
import numpy as np
import polars as pl
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Peers = dict[str, Callable[[], Any]]


def draw(stream: int, rows: int) -> Numbers:
    """The generator of bench/workloads.hpp."""
    bits = (np.uint64(stream << 40) | np.arange(rows, dtype=np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ bits >> np.uint64(31)) >> np.uint64(11)) * 2.0**-53


def uniform(rows: int, **bounds: tuple[float, float]) -> dict[str, Numbers]:
    return {name: low + draw(i + 1, rows) * (high - low) for i, (name, (low, high)) in enumerate(bounds.items())}


def in_polars(frame: pl.DataFrame, expression: pl.Expr) -> Callable[[], pl.Series]:
    return lambda: frame.lazy().select(expression).collect().to_series()


def in_duckdb(query: str, **frames: pl.DataFrame) -> Callable[[], Any]:
    """Over DuckDB's own tables, and to Arrow, which is its fastest way out."""
    connection = duckdb.connect()
    for name, frame in frames.items():
        connection.register("given", frame.to_arrow())
        connection.execute(f"create table {name} as select * from given")
    return lambda: connection.sql(query).to_arrow_table().column(0)


def arithmetic(rows: int) -> Peers:
    data = uniform(rows, a=(0, 100), b=(0, 10), c=(0, 1), d=(0, 20))
    frame, out = pl.DataFrame(data), np.empty(rows)
    a, b, c, d = map(pl.col, data)
    return {
        "polars": in_polars(frame, a * b * (1 - c) + pl.when(a > 50).then(d).otherwise(0)),
        "duckdb": in_duckdb("select a*b*(1-c) + if(a>50, d, 0) from t", t=frame),
        "numexpr": lambda: numexpr.evaluate("a*b*(1-c) + where(a>50, d, 0)", data, out=out),
    }


@numba.njit(parallel=True, fastmath=True)
def price_calls(spot: Numbers, strike: Numbers, rate: Numbers, vol: Numbers, years: Numbers, out: Numbers) -> Numbers:
    for i in numba.prange(len(out)):
        spread = vol[i] * math.sqrt(years[i])
        d1 = (math.log(spot[i] / strike[i]) + (rate[i] + vol[i] ** 2 / 2) * years[i]) / spread
        held, paid = math.erfc(-d1 / math.sqrt(2)) / 2, math.erfc((spread - d1) / math.sqrt(2)) / 2
        out[i] = spot[i] * held - strike[i] * math.exp(-rate[i] * years[i]) * paid
    return out


def options(rows: int) -> Peers:
    data = uniform(rows, spot=(50, 150), strike=(50, 150), rate=(0.01, 0.08), vol=(0.1, 0.6), years=(0.1, 3))
    out = np.empty(rows)
    return {"numba": lambda: price_calls(**data, out=out)}


def lookup(rows: int, key: pl.Expr = pl.col("key")) -> Peers:
    frame = pl.DataFrame({"key": np.floor(draw(1, rows) * 10000) * 7}).with_columns(key=key)
    prices = pl.DataFrame({"key": np.arange(10000) * 3001 % 10000 * 7.0, "price": draw(50, 10000)}).with_columns(
        key=key
    )
    return {
        "polars": lambda: frame.join(prices, on="key", how="left", maintain_order="left")["price"],
        "duckdb": in_duckdb("select price from t left join p using (key)", t=frame, p=prices),
    }


def lookup_text(rows: int) -> Peers:
    return lookup(rows, pl.format("key{}", pl.col("key").cast(pl.Int64)))


def group(rows: int) -> Peers:
    frame = pl.DataFrame({"key": np.floor(draw(1, rows) * 1000), "b": draw(2, rows) * 100})
    query = "select total from t join (select key, sum(b) total from t group by key) using (key)"
    return {"polars": in_polars(frame, pl.col("b").sum().over("key")), "duckdb": in_duckdb(query, t=frame)}


def over_one_column(expression: pl.Expr, window: str) -> Callable[[int], Peers]:
    def peers(rows: int) -> Peers:
        frame = pl.DataFrame(uniform(rows, a=(0, 100)))
        return {"polars": in_polars(frame, expression), "duckdb": in_duckdb(f"select {window} from t", t=frame)}

    return peers


def text(rows: int) -> Peers:
    words = [f"{chr(97 + int(u * 26))}key{int(u * 10000)}" for u in draw(1, rows)]
    frame = pl.DataFrame({"a": words, "b": draw(2, rows) * 1000})
    digits = pl.col("b").round(2).cast(pl.Decimal(18, 2)).cast(pl.String)
    return {
        "polars": in_polars(frame, pl.concat_str(pl.col("a").str.head(3).str.to_uppercase(), digits, separator="-")),
        "duckdb": in_duckdb("select upper(left(a, 3)) || '-' || b::decimal(18, 2)::text from t", t=frame),
    }


WORKLOADS: dict[str, Callable[[int], Peers]] = {
    "arithmetic": arithmetic,
    "dirty": lambda rows: {},
    "options": options,
    "lookup": lookup,
    "lookup-text": lookup_text,
    "group": group,
    "running": over_one_column(pl.col("a").cum_sum(), "sum(a) over (rows unbounded preceding)"),
    "rolling": over_one_column(pl.col("a").rolling_mean(50, min_samples=1), "avg(a) over (rows 49 preceding)"),
    "rank": over_one_column(pl.col("a").rank("min", descending=True), "rank() over (order by a desc)"),
    "text": text,
    "recurrence": lambda rows: {},
}


def best_milliseconds(work: Callable[[], Any], budget: float = 0.3) -> float:
    times: list[float] = []
    while len(times) < 3 or sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times) * 1e3


def total_of(result: Any) -> float:
    values = pl.Series(result)
    return float((values.str.len_bytes() if values.dtype == pl.String else values).cast(pl.Float64).sum())


def compare(program: str, name: str, rows: int) -> str:
    ours = json.loads(subprocess.run([program, f"--rows={rows}", name], check=True, stdout=subprocess.PIPE).stdout)
    times = {}
    # The peers' windows end at each row and ours start there, so the sums differ at the two ends.
    tolerance = 50 / rows if name == "rolling" else 1e-9
    for peer, work in WORKLOADS[name](rows).items():
        if not math.isclose(total := total_of(work()), ours["sum"], rel_tol=tolerance):
            raise SystemExit(f"{name}: {peer} gives a total of {total}, and filldown {ours['sum']}")
        times[peer] = best_milliseconds(work)
    ratio = f"{min(times.values()) / ours['ms']:.1f}x" if times else ""
    if "loop_ms" in ours:
        times["a hand-written loop"] = ours["loop_ms"]
    peers = ", ".join(f"{peer} {ms:.3g}" for peer, ms in times.items())
    return f"| {name} | {rows:,} | {ours['ms']:.3g} | {peers} | {ratio} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--program", default="build/bench-columns")
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    arguments = parser.parse_args()
    print("| workload | rows | filldown, ms | peers, ms | against the fastest peer |\n| --- | --: | --: | --- | --: |")
    for name in arguments.workloads:
        for rows in arguments.rows:
            print(compare(arguments.program, name, rows), flush=True)


if __name__ == "__main__":
    main()
