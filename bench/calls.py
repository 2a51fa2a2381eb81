"""Microseconds for one call of a compiled formula, from C++ and from each family. Usage: calls.py build/bench-calls"""

import functools
import subprocess
import sys
import timeit

import filldown
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

FAMILIES = {"numpy": dict, "arrow": pa.table, "polars": pl.DataFrame, "pandas": pd.DataFrame}


def main() -> None:
    print(f"{'formula':24}{'rows':>9}" + "".join(f"{name:>9}" for name in ["c++", *FAMILIES]))
    for text, rows in [("[@a]*[@b]", 100), ("[@a]*[@b]", 10**6), ("PMT(1/[@a],360,[@b])", 10**6)]:
        formula = filldown.compile(text)
        columns = {"a": np.arange(1.0, rows + 1), "b": np.arange(1.0, rows + 1)}
        seconds = [float(subprocess.check_output([sys.argv[1], str(rows), text]))]
        for family in FAMILIES.values():
            seconds.append(min(timeit.repeat(functools.partial(formula, family(columns)), number=1, repeat=200)))
        print(f"{text:24}{rows:9}" + "".join(f"{each * 1e6:9.1f}" for each in seconds))


if __name__ == "__main__":
    main()
