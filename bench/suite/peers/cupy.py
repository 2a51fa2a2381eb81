"""CuPy, with a fused kernel wherever one does the job. It has no strings.

As a program, so that its first call is cold: it takes a workload and the folder of its data, and prints its times.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy as cp
import numpy as np

from suite.measure import best_ms, ms_of
from suite.workloads import WINDOW, check_column, load_columns

arithmetic = cp.ElementwiseKernel(
    "float64 a, float64 b, float64 c, float64 d", "float64 out", "out = a * b * (1 - c) + (a > 50 ? d : 0)", "total"
)
options = cp.ElementwiseKernel(
    "float64 spot, float64 strike, float64 rate, float64 vol, float64 years",
    "float64 out",
    """const double spread = vol * sqrt(years), d1 = (log(spot / strike) + (rate + vol * vol / 2) * years) / spread;
    out = spot * normcdf(d1) - strike * exp(-rate * years) * normcdf(d1 - spread)""",
    "price",
)
find = cp.ElementwiseKernel(
    "float64 key, raw float64 keys, raw float64 prices",
    "float64 out",
    """int low = 0, high = keys.size() - 1;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (keys[middle] < key) low = middle + 1; else high = middle;
    }
    out = keys[low] == key ? prices[low] : nan("")""",
    "find_price",
)
window_mean = cp.ElementwiseKernel(
    "raw float64 a",
    "float64 out",
    f"""double total = 0;
    for (int step = 0; step < {WINDOW}; ++step) total += a[i + step];
    out = total / {WINDOW}""",
    "window_mean",
)


def lookup(key: Any, keys: Any, prices: Any) -> Any:
    order = cp.argsort(keys)
    return find(key, keys[order], prices[order])


def group(key: Any, values: Any) -> Any:
    """It makes use of the keys being small whole numbers, which filldown is not told."""
    bins = key.astype(cp.int32)
    return cp.bincount(bins, weights=values)[bins]


def rank(values: Any) -> Any:
    order = cp.argsort(values)
    rising, ranks = values[order], cp.empty_like(values)
    ranks[order] = len(values) + 1.0 - cp.searchsorted(rising, rising, side="right")
    return ranks


JOBS: dict[str, Callable[..., Any]] = {
    "arithmetic": arithmetic,
    "options": options,
    "lookup": lookup,
    "group": group,
    "running": cp.cumsum,
    "rolling": lambda a: window_mean(a, cp.empty(len(a) - WINDOW + 1)),
    "rank": rank,
}


def main(name: str, folder: str) -> None:
    job, columns = JOBS[name], load_columns(Path(folder))
    arrays = [each for table in (columns.input, *columns.tables.values()) for each in table.values()]
    out = np.ones(len(columns.result))

    def host_to_host() -> Any:
        """From and to ordinary memory, as filldown's."""
        result = job(*map(cp.asarray, arrays))
        return result.get(out=out[: len(result)])

    cold = ms_of(host_to_host)
    check_column("CuPy", host_to_host(), columns.result)
    on_device = list(map(cp.asarray, arrays))
    resident = best_ms(lambda: (job(*on_device), cp.cuda.runtime.deviceSynchronize()), budget_ms=100)
    print(json.dumps({"cold": cold, "host": best_ms(host_to_host, budget_ms=100), "resident": resident}))


if __name__ == "__main__":
    main(*sys.argv[1:])
