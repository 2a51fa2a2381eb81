"""Runs the array kernels' benchmark beside NumPy, or beside CUB, and compares the results."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Each library adds floats in an order of its own.
ORDER_DEPENDENT = {"scan_float64", "sum_float64"}


class Timing(NamedTuple):
    seconds: float
    checksum: int


def run_program(program: str, count: int, engine: str) -> dict[str, Timing]:
    environment = os.environ | {"FILLDOWN_ENGINE": engine}
    output = subprocess.check_output([program, str(count)], env=environment, text=True)
    lines = (line.split() for line in output.splitlines())
    return {job: Timing(float(seconds), int(checksum)) for job, seconds, checksum in lines}


def time_numpy(job: Callable[[], Any]) -> Timing:
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        result = np.atleast_1d(job())
        seconds.append(time.perf_counter() - start)
    bits = result.view(np.uint64) if result.dtype == np.float64 else result.astype(np.uint64)
    return Timing(min(seconds), int((bits * np.arange(1, bits.size + 1, dtype=np.uint64)).sum()))


def scrambled(count: int) -> NDArray[np.uint64]:
    bits = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray((bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB), dtype=np.uint64)


def run_numpy(count: int) -> dict[str, Timing]:
    bits = scrambled(count)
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
    return {name: time_numpy(job) for name, job in jobs.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the built bench/kernels.cpp")
    parser.add_argument("--cub", help="the built bench/kernels_cub.cu; the Vulkan engine then runs, not the CPU's")
    parser.add_argument("--count", type=int, default=1 << 24)
    arguments = parser.parse_args()

    ours = run_program(arguments.program, arguments.count, "vulkan" if arguments.cub else "cpu")
    peer = run_program(arguments.cub, arguments.count, "") if arguments.cub else run_numpy(arguments.count)
    print(f"{'job':<16}{'ms':>10}{'M keys/s':>12}{'CUB ms' if arguments.cub else 'NumPy ms':>12}{'ours/theirs':>13}")
    differing = []
    for job, timing in ours.items():
        line = f"{job:<16}{timing.seconds * 1e3:>10.4f}{arguments.count / timing.seconds / 1e6:>12.0f}"
        if job in peer:
            line += f"{peer[job].seconds * 1e3:>12.4f}{timing.seconds / peer[job].seconds:>13.3f}"
            if timing.checksum != peer[job].checksum and job not in ORDER_DEPENDENT:
                differing.append(job)
        print(line)
    if differing:
        print("results differ:", *differing, file=sys.stderr)
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
