"""NumPy, on the data of bench/kernel_data.hpp."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suite.measure import ms_of


class Timing(NamedTuple):
    ms: float
    checksum: int


def _timing(job: Callable[[], Any]) -> Timing:
    """The best of three, but of one for a sort, which takes seconds."""
    results: list[Any] = []
    first = ms_of(lambda: results.append(job()))
    result = np.atleast_1d(results[0])
    bits = result.view(np.uint64) if result.dtype == np.float64 else result.astype(np.uint64)
    checksum = int((bits * np.arange(1, bits.size + 1, dtype=np.uint64)).sum())
    return Timing(first if first > 1000 else min(first, ms_of(job), ms_of(job)), checksum)


def _scrambled(count: int) -> NDArray[np.uint64]:
    bits = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray((bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB), dtype=np.uint64)


def time_kernels(count: int) -> dict[str, Timing]:
    bits = _scrambled(count)
    words = (bits >> np.uint64(32)).astype(np.uint32)
    reals = (bits.view(np.int64) >> 11) * 2.0**-52
    few, indices = words % 1000, words % count
    new_words, new_reals = np.zeros_like(words), np.zeros_like(reals)

    def exclusive_scan() -> NDArray[np.uint32]:
        np.cumsum(words[:-1], dtype=np.uint32, out=new_words[1:])
        return new_words

    jobs: dict[str, Callable[[], Any]] = {
        "scan_uint32": exclusive_scan,
        "scan_float64": lambda: np.cumsum(reals, out=new_reals),
        "sum_uint32": lambda: words.sum(dtype=np.uint32),
        "sum_float64": reals.sum,
        "max_float64": reals.max,
        "sort_uint32": lambda: np.argsort(words, kind="stable"),
        "sort_few": lambda: np.argsort(few, kind="stable"),
        "sort_float64": lambda: np.argsort(reals, kind="stable"),
        "gather_float64": lambda: np.take(reals, indices),
    }
    return {name: _timing(job) for name, job in jobs.items()}
