"""Polars.

As a program, so that its memory is its own: it takes a workload, a way and two CSV files, and prints its time.
"""

import functools
import operator
import sys
from collections.abc import Callable
from pathlib import Path

import polars as pl

from suite.measure import ms_of, repeat
from suite.workloads import TIERS, WINDOW, Columns

a, b, c, d, e = map(pl.col, "abcde")
TIERS_OF_TARIFF = [pl.when(a > tier).then(b * tier).otherwise(c / tier) for tier in TIERS]
DIGITS = b.round(2).cast(pl.Decimal(18, 2)).cast(pl.String)
EXPRESSIONS = {
    "arithmetic": a * b * (1 - c) + pl.when(a > 50).then(d).otherwise(0),
    "group": b.sum().over("key"),
    "running": a.cum_sum(),
    "rolling": a.rolling_mean(WINDOW).slice(WINDOW - 1),
    "rank": a.rank("min", descending=True),
    "text": pl.concat_str(a.str.head(3).str.to_uppercase(), DIGITS, separator="-"),
    "recurrence": a.cum_sum(),
    "product": a * b,
    "wide": pl.sum_horizontal(pl.all()) / pl.max_horizontal(pl.all()),
    "phrases": pl.when(b != "north", c.str.len_chars() > 6)
    .then(pl.concat_str("id", d, separator="/"))
    .otherwise(e.str.head(4)),
    "long": functools.reduce(operator.add, TIERS_OF_TARIFF, d),
}
CSV_WAYS = ["eager", "streaming"]


def job(name: str, columns: Columns) -> Callable[[], pl.Series] | None:
    frame = pl.DataFrame(columns.input, strict=False)
    if name.startswith("lookup"):
        prices = pl.DataFrame(columns.tables["T"])
        return lambda: frame.join(prices, on="key", how="left", maintain_order="left")["price"]
    if name not in EXPRESSIONS:
        return None
    query = frame.lazy().select(EXPRESSIONS[name])
    return lambda: query.collect().to_series()


def time_csv(name: str, way: str, source: str, output: str) -> float:
    result = EXPRESSIONS[name].alias("result")

    def once() -> float:
        Path(output).unlink(missing_ok=True)
        if way == "streaming":
            return ms_of(lambda: pl.scan_csv(source).with_columns(result).sink_csv(output))
        return ms_of(lambda: pl.read_csv(source).lazy().with_columns(result).collect().write_csv(output))

    return min(repeat(once, budget_ms=700, least=2, most=5))


if __name__ == "__main__":
    print(time_csv(*sys.argv[1:]))
