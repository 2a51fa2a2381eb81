"""What a run was asked for, and where its programs and its files are."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from suite.report import Report

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Settings:
    build: Path
    scratch: Path
    workbooks: Path | None
    only: list[str]
    shrink: int
    report: Report

    def program(self, name: str) -> Path:
        """libtool keeps a program apart from its wrapper only if it links to the library."""
        return next(
            (path for path in (self.build / name, self.build.parent / name) if path.exists()), self.build / name
        )

    def chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.only or name in self.only]

    def rows(self, count: int) -> int:
        return max(count // self.shrink, 100)

    def sizes(self, *counts: int) -> list[int]:
        return sorted(set(map(self.rows, counts)))

    def empty_folder(self, name: str) -> Path:
        folder = self.scratch / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder
