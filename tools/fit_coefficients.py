#!/usr/bin/env python3
"""Writes src/libengine/lanes/coefficients.hpp, the constants of the float64 maths.

Needs mpmath and clang-format. Each fit's error, after rounding to float64, is written beside it.
"""

import subprocess
from collections.abc import Iterable
from pathlib import Path

import mpmath as mp

mp.mp.dps = 60
HEADER = Path(__file__).resolve().parent.parent / "src/libengine/lanes/coefficients.hpp"


def table(name: str, meaning: str, values: Iterable[mp.mpf]) -> str:
    listed = ", ".join(repr(float(value)) for value in values)
    return f"/// {meaning}\ninline constexpr double {name}[] = {{{listed}}};\n"


def decimal() -> Iterable[str]:
    coarse = [mp.mpf(5) ** exponent for exponent in range(-336, 336, 16)]
    yield table("coarse_fives_high", "5^-336, 5^-320 and so on.", coarse)
    yield table("coarse_fives_low", "What rounding took from those.", (power - float(power) for power in coarse))
    yield table("fine_fives", "5^0 to 5^15.", (5**exponent for exponent in range(16)))
    yield table("exact_tens", "The powers of ten that a double holds exactly.", (10**n for n in range(23)))


def main() -> None:
    body = "\n".join(decimal())
    HEADER.write_text(
        "// The constants of the float64 maths. Written by tools/fit_coefficients.py: do not edit.\n#pragma once\n\n"
        f"namespace filldown::coefficients {{\n\n{body}\n}}  // namespace filldown::coefficients\n"
    )
    subprocess.run(["clang-format", "-i", HEADER], check=True)


if __name__ == "__main__":
    main()
