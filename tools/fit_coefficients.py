#!/usr/bin/env python3
"""Writes src/libengine/lanes/coefficients.hpp, the constants of the float64 maths.

Needs mpmath and clang-format. Each fit's relative error, after rounding to float64, is written beside it.
"""

import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import mpmath as mp

mp.mp.dps = 90
HEADER = Path(__file__).resolve().parent.parent / "src/libengine/lanes/coefficients.hpp"
HALF = mp.mpf(1) / 2

Function = Callable[[mp.mpf], mp.mpf]


def table(name: str, meaning: str, values: Iterable[mp.mpf]) -> str:
    listed = ", ".join(repr(float(value)) for value in values)
    return f"/// {meaning}\ninline constexpr double {name}[] = {{{listed}}};\n"


def pieces(name: str, meaning: str, value: mp.mpf, widths: Sequence[int]) -> str:
    """A constant as a sum of numbers that have these many bits."""
    parts: list[mp.mpf] = []
    for width in widths:
        rest = value - mp.fsum(parts)
        with mp.workprec(width):
            parts.append(+rest)
    return table(name, meaning, parts)


def nodes(low: mp.mpf, high: mp.mpf, count: int = 80) -> list[mp.mpf]:
    """Chebyshev's nodes."""
    return [low + (high - low) * (1 - mp.cospi((index + HALF) / count)) / 2 for index in range(count)]


def evaluate(coefficients: Sequence[mp.mpf], x: mp.mpf) -> mp.mpf:
    return mp.fsum(coefficient * x**power for power, coefficient in enumerate(coefficients))


def least_squares(rows: Sequence[Sequence[mp.mpf]]) -> list[mp.mpf]:
    """Each row ends with its right-hand side."""
    *columns, wanted = zip(*rows, strict=True)
    normal = mp.matrix([[mp.fdot(left, right) for right in columns] for left in columns])
    return list(mp.lu_solve(normal, [mp.fdot(column, wanted) for column in columns]))


def fit(
    name: str,
    meaning: str,
    function: Function,
    points: Sequence[mp.mpf],
    degree: int,
    divisor_degree: int = 0,
    at_zero: mp.mpf | None = None,
) -> str:
    """A polynomial, or a ratio of two, that is close to minimax in relative error, by Lawson's reweighting."""
    values = [function(x) for x in points]
    fixed = [] if at_zero is None else [at_zero]
    weights = [mp.mpf(1)] * len(points)
    top: list[mp.mpf] = []
    bottom = [mp.mpf(1)]

    def errors() -> list[mp.mpf]:
        return [abs(evaluate(top, x) / evaluate(bottom, x) / y - 1) for x, y in zip(points, values, strict=True)]

    for step in range(8):
        rows = []
        for x, y, weight in zip(points, values, weights, strict=True):
            row = [x**power for power in range(len(fixed), degree + 1)]
            row += [-y * x**power for power in range(1, divisor_degree + 1)]
            scale = mp.sqrt(weight) / (y * evaluate(bottom, x))
            rows.append([term * scale for term in [*row, y - mp.fsum(fixed)]])
        solved = fixed + least_squares(rows)
        top, bottom = solved[: degree + 1], [mp.mpf(1), *solved[degree + 1 :]]
        if step >= 2:  # The divisor has settled by then.
            weights = [weight * error for weight, error in zip(weights, errors(), strict=True)]

    top, bottom = [float(term) for term in top], [float(term) for term in bottom]
    meaning = f"{meaning} Error {float(max(errors())):.1e}."
    if divisor_degree == 0:
        return table(name, meaning, top)
    return table(f"{name}_top", meaning, top) + table(f"{name}_bottom", "Its divisor.", bottom)


def of_square(function: Function) -> Function:
    return lambda square: function(mp.sqrt(square))


def decimal() -> Iterator[str]:
    coarse = [mp.mpf(5) ** exponent for exponent in range(-336, 336, 16)]
    yield table("coarse_fives_high", "5^-336, 5^-320 and so on.", coarse)
    yield table("coarse_fives_low", "What rounding took from those.", (power - float(power) for power in coarse))
    yield table("fine_fives", "5^0 to 5^15.", (5**exponent for exponent in range(16)))


def exponential() -> Iterator[str]:
    yield pieces("log_two", "ln 2. The first part times any exponent is exact.", mp.log(2), [42, 53])
    yield pieces("log10_e", "1 / ln 10.", 1 / mp.log(10), [53, 53])
    reduced = nodes(mp.mpf("-0.3467"), mp.mpf("0.3467"))
    yield fit("exp", "(e^r - 1 - r) / r^2.", lambda r: (mp.expm1(r) - r) / r**2, reduced, 9)
    yield fit("exp_precise", "(e^r - 1 - r - r^2/2) / r^3.", lambda r: (mp.expm1(r) - r - r**2 / 2) / r**3, reduced, 10)
    squares = nodes(0, mp.mpf("0.3467") ** 2)
    yield fit("half_tanh", "tanh(r/2) / r, in r^2.", of_square(lambda r: mp.tanh(r / 2) / r), squares, 2, 2, HALF)
    squares = nodes(0, mp.mpf("0.1716") ** 2)
    yield fit("log", "2 (atanh s - s) / s^3, in s^2.", of_square(lambda s: 2 * (mp.atanh(s) - s) / s**3), squares, 6)
    yield fit(
        "log_precise",
        "(atanh s - s - s^3/3) / s^5, in s^2.",
        of_square(lambda s: (mp.atanh(s) - s - s**3 / 3) / s**5),
        squares,
        7,
    )


def trigonometric() -> Iterator[str]:
    yield pieces("half_pi", "pi / 2.", mp.pi / 2, [53, 53])
    with mp.workprec(64):
        quarter_turn = mp.pi / 2
    yield pieces("quarter_turn", "pi / 2 to 64 bits. Each part has exact multiples to 2^27.", quarter_turn, [26] * 3)
    squares = nodes(0, mp.mpf("0.7855") ** 2)
    yield fit("sin", "(sin r - r) / r^3, in r^2.", of_square(lambda r: (mp.sin(r) - r) / r**3), squares, 6)
    yield fit(
        "cos", "(cos r - 1 + r^2/2) / r^4, in r^2.", of_square(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4), squares, 5
    )
    squares = nodes(0, mp.mpf("0.5001") ** 2)
    yield fit("atan", "(atan t - t) / t^3, in t^2.", of_square(lambda t: (mp.atan(t) - t) / t**3), squares, 12)


def tail_quantile(root: mp.mpf) -> mp.mpf:
    """The x whose upper tail is exp(-root^2)."""
    return mp.findroot(lambda x: mp.log(mp.ncdf(-x)) + root**2, root * mp.sqrt(2))


def central_quantile(rest: mp.mpf) -> mp.mpf:
    offset = mp.sqrt(mp.mpf(3) / 16 - rest)
    return mp.sqrt(2) * mp.erfinv(2 * offset) / offset


def normal() -> Iterator[str]:
    crowded_near_zero = [4 * u / (1 - u) for u in nodes(0, mp.mpf(38) / 42)]
    yield fit(
        "normal_tail",
        "The normal distribution's upper tail, times exp(x^2/2), from 0 to 38.",
        lambda x: mp.ncdf(-x) * mp.exp(x**2 / 2),
        crowded_near_zero,
        9,
        10,
        HALF,
    )
    yield fit("erf", "erf(x) / x, in x^2, to 0.75.", of_square(lambda x: mp.erf(x) / x), nodes(0, 0.5625), 10)
    yield fit(
        "central_quantile",
        "The normal quantile of 1/2 + q, over q, in 3/16 - q^2.",
        central_quantile,
        nodes(0, mp.mpf(3) / 16),
        8,
        8,
    )
    for name, low, high in [("near_quantile", 1.625, 5), ("far_quantile", 5, 27)]:
        yield fit(
            name,
            f"The normal quantile whose upper tail is exp(-r^2), in r - {low}, for r to {high}.",
            lambda rest, low=low: tail_quantile(rest + low),  # type: ignore[misc]
            [mp.exp(u) - low for u in nodes(mp.log(low), mp.log(high), 50)],
            8,
            7,
        )


def stirling_rest(x: mp.mpf) -> mp.mpf:
    return mp.loggamma(x) - (x - HALF) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


def gamma() -> Iterator[str]:
    yield pieces("log_root_two_pi", "ln sqrt(2 pi).", mp.log(2 * mp.pi) / 2, [53, 53])
    yield fit("log_gamma", "ln gamma(2 + t) / t.", lambda t: mp.loggamma(2 + t) / t, nodes(-HALF, HALF), 6, 6)
    yield fit(
        "stirling",
        "What Stirling's formula leaves of ln gamma(x), times x, in 1/x^2, from 8.",
        of_square(lambda inverse: stirling_rest(1 / inverse) / inverse),
        nodes(0, mp.mpf(1) / 64),
        6,
    )
    yield table("factorials", "0! to 170!.", (mp.factorial(n) for n in range(171)))


def main() -> None:
    body = "\n".join(text for group in (decimal, exponential, trigonometric, normal, gamma) for text in group())
    HEADER.write_text(
        "// The constants of the float64 maths. Written by tools/fit_coefficients.py: do not edit.\n#pragma once\n\n"
        f"namespace filldown::coefficients {{\n\n{body}\n}}  // namespace filldown::coefficients\n"
    )
    subprocess.run(["clang-format", "-i", HEADER], check=True)


if __name__ == "__main__":
    main()
