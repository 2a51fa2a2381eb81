#!/usr/bin/env python3
"""Time xlsx to xlsx, with peak memory, beside Formualizer and LibreOffice, and compare the results."""

import argparse
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

Row = list[float | str | None]
"""From column A. A string is a formula, or a heading if it does not begin with "="."""

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
LINKS = f"{SCHEMAS}/officeDocument/2006/relationships"
SHEET = "xl/worksheets/sheet1.xml"


def arithmetic(rows: int, draw: random.Random) -> Iterator[Row]:
    yield ["price", "quantity", "discount", "fee", "total"]
    for r in range(2, rows + 2):
        inputs: Row = [draw.uniform(1, 100), draw.uniform(1, 20), draw.uniform(0, 0.3), draw.uniform(0, 10)]
        yield [*inputs, f"=A{r}*B{r}*(1-C{r})+IF(A{r}>50,D{r},0)"]


def ledger(rows: int, draw: random.Random) -> Iterator[Row]:
    yield ["quantity", "price", "amount", "balance", "kind", "tax", "year", "peak", "fall", "unit", "net", "due", 1.07]
    for r in range(2, rows + 2):
        yield [
            draw.randint(-9, 10),
            round(draw.uniform(1, 100), 2),
            f"=A{r}*B{r}",
            f"=C{r}+D{r - 1}" if r > 2 else "=C2",
            f"=IF(C{r}>0,C{r},0)",
            f"=ROUND(C{r}*0.2,2)",
            f"=SUM(C{max(2, r - 11)}:C{r})",
            f"=MAX(C{r},G{r})",
            f"=H{r}-C{r}",
            f"=IFERROR(C{r}/A{r},0)",
            f"=C{r}*$M$1",
            f"=AND(C{r}>0,D{r}>0)",
        ]


def scattered(formulas: int, draw: random.Random) -> Iterator[Row]:
    """Ten formulas a row, each of a random shape over random cells of the inputs and the rows above."""
    shapes = ["={}*0.5+{}/3", "=({}-{})/2", "=MAX({},{})", "=IF({}>0.5,{},0.25)", "=ROUND({},3)+ABS({})/4"]

    def earlier_cell(row: int) -> str:
        above = draw.randint(max(1, row - 500), row)
        return f"{draw.choice('AB' if above in (1, row) else 'ABCDEFGHIJKL')}{above}"

    yield [draw.random(), draw.random()]
    for r in range(2, formulas // 10 + 2):
        yield [
            draw.random(),
            draw.random(),
            *(draw.choice(shapes).format(earlier_cell(r), earlier_cell(r)) for _ in range(10)),
        ]


WORKLOADS: dict[str, tuple[Callable[[int, random.Random], Iterator[Row]], int]] = {
    "ledger": (ledger, 100_000),
    "scattered": (scattered, 100_000),
    "arithmetic": (arithmetic, 1_000_000),
}


def cell_xml(address: str, content: float | str | None) -> str:
    if content is None:
        return ""
    if not isinstance(content, str):
        return f'<c r="{address}"><v>{content}</v></c>'
    if content.startswith("="):
        return f'<c r="{address}"><f>{escape(content[1:])}</f></c>'
    return f'<c r="{address}" t="inlineStr"><is><t>{escape(content)}</t></is></c>'


def write_workbook(path: Path, rows: Iterator[Row]) -> None:
    """Without stored values or shared formulas, as a script writes one, so that every program has to calculate."""
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    link = (
        f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{LINKS}/{{}}" Target="{{}}"/></Relationships>'
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/xl/workbook.xml" ContentType="{kind}.sheet.main+xml"/>'
            f'<Override PartName="/{SHEET}" ContentType="{kind}.worksheet+xml"/></Types>',
        )
        archive.writestr("_rels/.rels", link.format("officeDocument", "xl/workbook.xml"))
        archive.writestr("xl/_rels/workbook.xml.rels", link.format("worksheet", "worksheets/sheet1.xml"))
        sheets = '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets>'
        archive.writestr("xl/workbook.xml", f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}">{sheets}</workbook>')
        with archive.open(SHEET, "w") as sheet:
            sheet.write(f'<worksheet xmlns="{MAIN}"><sheetData>'.encode())
            for number, row in enumerate(rows, 1):
                cells = "".join(cell_xml(f"{chr(65 + i)}{number}", content) for i, content in enumerate(row))
                sheet.write(f'<row r="{number}">{cells}</row>'.encode())
            sheet.write(b"</sheetData></worksheet>")


def last_results(path: Path) -> dict[bytes, float]:
    """The values of the formulas in the last few hundred rows."""
    end = b""
    with zipfile.ZipFile(path) as archive, archive.open(SHEET) as sheet:
        while block := sheet.read(1 << 18):
            end = end[-(1 << 18) :] + block
    return {
        cell: float(value) for cell, value in re.findall(rb'<c r="(\w+)"[^>]*><f[^>]*>[^<]*</f><v>([^<]+)</v>', end)
    }


def agreement(ours: dict[bytes, float], theirs: dict[bytes, float]) -> str:
    both = ours.keys() & theirs.keys()
    same = sum(math.isclose(ours[cell], theirs[cell], rel_tol=1e-9, abs_tol=1e-9) for cell in both)
    return f"{same} of the last {len(both)} cells agree"


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s ({self.processor_seconds:6.2f} s of CPU) {self.peak_megabytes:6.0f} MB"


def measure(command: list[str]) -> Cost:
    """Raises if the command fails."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command[0])
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def peer_commands(source: Path, output: Path) -> dict[str, list[str]]:
    """Formualizer has three ways to do the job. The first is its fastest, but refuses large sheets."""

    def formualizer(script: str) -> list[str]:
        return [
            sys.executable,
            "-c",
            f"import formualizer as f, sys; _, i, o = sys.argv; {script}",
            str(source),
            str(output),
        ]

    profile = f"-env:UserInstallation={(source.parent / 'profile').as_uri()}"
    return {
        "formualizer": formualizer("f.recalculate_xlsx_file(i, o)"),
        "formualizer-load": formualizer(
            "b = f.load_workbook(i, load_limits={'max_part_bytes': 1 << 32, 'max_expanded_bytes': 1 << 32}); "
            "b.evaluate_all(); open(o, 'wb').write(b.to_xlsx_bytes())"
        ),
        "formualizer-umya": formualizer("f.recalculate_file(i, o)"),
        "libreoffice": [
            "soffice",
            profile,
            "--headless",
            "--convert-to",
            "xlsx",
            "--outdir",
            str(output.parent),
            str(source),
        ],
    }


def run_workload(name: str, folder: Path, options: argparse.Namespace) -> None:
    generate, size = WORKLOADS[name]
    size = options.size or size
    source, report = folder / f"{name}-{size}.xlsx", folder / "report.json"
    output = folder / "out" / source.name
    output.parent.mkdir(exist_ok=True)
    if not source.exists():
        write_workbook(source, generate(size, random.Random(1)))

    command = [options.filldown, "recalc", str(source), "-o", str(output), "--report", str(report)]
    runs = [(measure(command), json.loads(report.read_text())["seconds"]) for _ in range(options.repeat)]
    ours, phases = min(runs, key=lambda run: run[0])
    parts = ", ".join(f"{phase} {spent:.3f}" for phase, spent in phases.items())
    print(f"{source.stem:20}{'filldown':17}{ours}   {parts}", flush=True)

    results = last_results(output)
    for peer in options.peers:
        output.unlink(missing_ok=True)
        try:
            theirs = measure(peer_commands(source, output)[peer])
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"{source.stem:20}{peer:17}failed: {error}", flush=True)
            continue
        slower, larger = theirs.seconds / ours.seconds, theirs.peak_megabytes / ours.peak_megabytes
        verdict = f"{slower:.1f}x the time, {larger:.1f}x the memory; {agreement(results, last_results(output))}"
        print(f"{source.stem:20}{peer:17}{theirs}   {verdict}", flush=True)


def main() -> None:
    peers = list(peer_commands(Path.cwd(), Path.cwd()))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filldown", default="./filldown", help="the program")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers, help="each runs once")
    parser.add_argument("--size", type=int, help="rows, or formulas for scattered")
    parser.add_argument("--repeat", type=int, default=3, help="how often filldown runs; the best counts")
    parser.add_argument("--keep", type=Path, help="a folder in which the workbooks stay for the next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.workloads:
            run_workload(name, folder, options)


if __name__ == "__main__":
    main()
