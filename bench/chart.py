#!/usr/bin/env python3
"""Draw the table that `bench/run columns` prints, from standard input, as an SVG of the ratios at a million rows."""

import re
import sys

LABEL_WIDTH, PLOT_WIDTH, BAR_PITCH, TOP = 100, 440, 24, 40


def ratios_in(output: str) -> dict[str, float]:
    """Of the workloads that have peers and a target."""
    table = output.partition("## Columns in memory")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| (\S+) \| 1,000,000 \|[^|]*\|[^|]*\| ([\d.]+)x.*(?:met|missed)", table, re.MULTILINE)
    if not rows:
        raise SystemExit("the input has no table of columns at a million rows")
    return {name: float(ratio) for name, ratio in rows}


def chart(ratios: dict[str, float]) -> str:
    scale, bottom = PLOT_WIDTH / max(ratios.values()), TOP + BAR_PITCH * len(ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="600" height="{bottom + 26}" font-family="sans-serif" '
        'font-size="13"><rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="22" font-weight="bold">Times as fast as the fastest peer: CPU engine, a million rows</text>',
    ]
    for index, (name, ratio) in enumerate(ratios.items()):
        top, end = TOP + index * BAR_PITCH, LABEL_WIDTH + ratio * scale
        parts += [
            f'<text x="{LABEL_WIDTH - 8}" y="{top + 13}" text-anchor="end">{name}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{top}" width="{ratio * scale:.0f}" height="17" fill="#3572a5"/>',
            f'<text x="{end + 6:.0f}" y="{top + 13}">{ratio:.1f}x</text>',
        ]
    level = f"{LABEL_WIDTH + scale:.0f}"
    parts += [
        f'<path d="M{level} {TOP - 4}V{bottom}" stroke="#333" stroke-dasharray="3"/>',
        f'<text x="{level}" y="{bottom + 16}" text-anchor="middle">the peer</text></svg>',
    ]
    return "\n".join(parts)


if __name__ == "__main__":
    print(chart(ratios_in(sys.stdin.read())))
