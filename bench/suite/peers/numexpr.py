"""numexpr, which does arithmetic alone, into an array that is already there."""

from collections.abc import Callable
from typing import Any

import numexpr
import numpy as np

from suite.workloads import TIERS, Columns

EXPRESSIONS = {
    "arithmetic": "a*b*(1-c) + where(a>50, d, 0)",
    "long": "d" + "".join(f"+where(a>{tier}, b*{tier}, c/{tier})" for tier in TIERS),
}


def job(name: str, columns: Columns) -> Callable[[], Any] | None:
    if name not in EXPRESSIONS:
        return None
    out = np.empty(len(columns.result))
    return lambda: numexpr.evaluate(EXPRESSIONS[name], columns.input, out=out)
