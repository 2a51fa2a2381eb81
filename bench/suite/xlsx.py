"""Writes workbooks, and reads their stored results, without filldown's help. A library would take minutes."""

import html
import re
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from string import ascii_uppercase
from typing import IO, NamedTuple
from xml.etree import ElementTree

Row = list[float | str | None]
"""From column A. A string is a formula if it begins with "=", an error if with "#", and otherwise a text."""
Sheets = Mapping[str, Iterable[Row]]
Value = float | str | None
"""A boolean is 1 or 0, and an error is ERROR, since peers name errors in their own ways."""
ERROR = "#error"

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
LINKS = f"{SCHEMAS}/officeDocument/2006/relationships"
KIND = "application/vnd.openxmlformats-officedocument.spreadsheetml"
LETTERS = [first + second for first in ["", *ascii_uppercase] for second in ascii_uppercase]
STYLES = (
    "<fonts><font/></fonts><fills><fill><patternFill/></fill></fills><borders><border/></borders>"
    '<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf xfId="0"/></cellXfs>'
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
)
FORMULA_CELL = re.compile(rb"<c ([^>]*)>(<f\b[^>]*(?:/>|>[^<]*</f>))<v\b[^>]*>([^<]*)</v>")


class Place(NamedTuple):
    sheet: str
    row: int
    column: int

    @classmethod
    def parse(cls, address: str) -> "Place":
        """From "Sheet1!B2"."""
        sheet, _, cell = address.rpartition("!")
        letters = cell.rstrip("0123456789")
        column = sum(26**power * (ord(letter) - 64) for power, letter in enumerate(reversed(letters)))
        return cls(sheet, int(cell.removeprefix(letters)), column)


def _write_sheet(part: IO[bytes], rows: Iterable[Row], texts: dict[str, int]) -> None:
    def cell(address: str, content: float | str | None) -> str:
        if not isinstance(content, str):
            return "" if content is None else f'<c r="{address}"><v>{content}</v></c>'
        if content.startswith("="):
            return f'<c r="{address}"><f>{html.escape(content[1:], quote=False)}</f></c>'
        if content.startswith("#"):
            return f'<c r="{address}" t="e"><v>{content}</v></c>'
        return f'<c r="{address}" t="s"><v>{texts.setdefault(content, len(texts))}</v></c>'

    part.write(f'<worksheet xmlns="{MAIN}"><sheetData>'.encode())
    for number, row in enumerate(rows, 1):
        cells = "".join([cell(f"{letter}{number}", content) for letter, content in zip(LETTERS, row, strict=False)])
        part.write(f'<row r="{number}">{cells}</row>'.encode())
    part.write(b"</sheetData></worksheet>")


def _links(targets: Mapping[str, str]) -> str:
    links = (
        f'<Relationship Id="rId{number}" Type="{LINKS}/{kind}" Target="{target}"/>'
        for number, (target, kind) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'


def write_workbook(path: Path, sheets: Sheets) -> None:
    """Without stored values or shared formulas, as a script writes one, so that every program has to calculate."""
    sheet_parts = {f"worksheets/sheet{number + 1}.xml": "worksheet" for number in range(len(sheets))}
    parts = sheet_parts | {"styles.xml": "styles", "sharedStrings.xml": "sharedStrings"}
    types = "".join(
        f'<Override PartName="/xl/{part}" ContentType="{KIND}.{kind}+xml"/>'
        for part, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    names = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="rId{n}"/>' for n, name in enumerate(sheets, 1))
    texts: dict[str, int] = {}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        )
        archive.writestr("_rels/.rels", _links({"xl/workbook.xml": "officeDocument"}))
        archive.writestr("xl/_rels/workbook.xml.rels", _links(parts))
        archive.writestr(
            "xl/workbook.xml", f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}"><sheets>{names}</sheets></workbook>'
        )
        archive.writestr("xl/styles.xml", f'<styleSheet xmlns="{MAIN}">{STYLES}</styleSheet>')
        for name, rows in zip(sheet_parts, sheets.values(), strict=True):
            with archive.open(f"xl/{name}", "w") as part:
                _write_sheet(part, rows, texts)
        items = "".join(f"<si><t>{html.escape(text)}</t></si>" for text in texts)
        archive.writestr("xl/sharedStrings.xml", f'<sst xmlns="{MAIN}">{items}</sst>')


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each sheet's name, by the name of its part."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): str(PurePosixPath("/xl", link.attrib["Target"]))[1:] for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iter(f"{{{MAIN}}}sheet")
    return {parts[link]: each.attrib["name"] for each in sheets if (link := each.get(f"{{{LINKS}}}id"))}


def stored_results(path: Path, most: int | None = None) -> dict[Place, Value]:
    """The values of its formulas: all, or about `most` that are evenly spread."""
    with zipfile.ZipFile(path) as archive:
        parts = _sheet_parts(archive).items()
        cells = [(sheet, found) for part, sheet in parts for found in FORMULA_CELL.findall(archive.read(part))]
    results: dict[Place, Value] = {}
    # A step that shared a factor with the number of columns would miss some of them.
    step = 1 if most is None else len(cells) // most // 10 * 10 + 1
    for sheet, (attributes, _, stored) in cells[::step]:
        given, text = dict(re.findall(r'(\w+)="([^"]*)"', attributes.decode())), html.unescape(stored.decode())
        kind = given.get("t", "n")
        results[Place.parse(f"{sheet}!{given['r']}")] = (
            ERROR if kind == "e" else text if kind == "str" else float(text or 0)
        )
    return results


def copy_without_results(source: Path, copy: Path) -> None:
    """So that no program can pass off a stored value as its own."""

    def emptied(cell: re.Match[bytes]) -> bytes:
        return b"<c " + re.sub(rb' (t|vm)="\w+"', b"", cell[1]) + b">" + cell[2]

    with zipfile.ZipFile(source) as old, zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        sheets = _sheet_parts(old)
        for name in old.namelist():
            new.writestr(name, FORMULA_CELL.sub(emptied, old.read(name)) if name in sheets else old.read(name))
