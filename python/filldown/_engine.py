"""Chooses where formulas are computed."""

import functools
from typing import Any, NamedTuple

from filldown import _native


class Report(NamedTuple):
    """What an engine has done so far."""

    engine: str
    device: str
    fallback_reason: str | None
    cpu_cells: int
    module_cells: int


class Device(NamedTuple):
    engine: str
    name: str
    unusable_because: str | None


class Engine:
    """An engine, whose device starts on first use. What is not given comes from the FILLDOWN_ variables.

    It pickles as its options, and a process that unpickles the same options again gets the same engine.
    """

    def __init__(
        self, name: str | None = None, device: str | None = None, strict: bool | None = None, threads: int | None = None
    ) -> None:
        self._options = (name, device, strict, threads)
        self._native = _native.Engine(*self._options)

    def report(self) -> Report:
        done = self._native.report()
        return Report(done.engine, done.device, done.fallback_reason, done.cpu_cells, done.module_cells)

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared, self._options


@functools.cache
def _shared(name: str | None, device: str | None, strict: bool | None, threads: int | None) -> Engine:
    return Engine(name, device, strict, threads)


def as_engine(given: Engine | str | None) -> Engine:
    return given if isinstance(given, Engine) else _shared(given, None, None, None)


def engines() -> list[Device]:
    """Every engine's devices, with the reason for each that cannot be used."""
    return [Device(engine, name, reason or None) for engine, (name, reason) in _native.list_engines()]
