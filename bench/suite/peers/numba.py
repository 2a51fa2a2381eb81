"""numba, on all cores and with fast maths, for the one workload that the others have no functions for."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from suite.workloads import Columns

Numbers = NDArray[np.float64]


@numba.njit(parallel=True, fastmath=True)
def price_calls(spot: Numbers, strike: Numbers, rate: Numbers, vol: Numbers, years: Numbers, out: Numbers) -> Numbers:
    for i in numba.prange(len(out)):
        spread = vol[i] * math.sqrt(years[i])
        d1 = (math.log(spot[i] / strike[i]) + (rate[i] + vol[i] ** 2 / 2) * years[i]) / spread
        held, paid = math.erfc(-d1 / math.sqrt(2)) / 2, math.erfc((spread - d1) / math.sqrt(2)) / 2
        out[i] = spot[i] * held - strike[i] * math.exp(-rate[i] * years[i]) * paid
    return out


def job(name: str, columns: Columns) -> Callable[[], Any] | None:
    if name != "options":
        return None
    arrays = [*columns.input.values(), np.empty(len(columns.result))]
    return lambda: price_calls(*arrays)
