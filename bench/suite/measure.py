"""Times calls and processes. Every time in the suite is in milliseconds, and every size in megabytes."""

import contextlib
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Command = Sequence[object]
Result = TypeVar("Result")

TIME_LIMIT = 120
SOMETHING_TO_LOOK_AT = 3
"""filldown's exit status when it is done, but some cells could not be computed."""


class Failed(Exception):
    """A program failed, ran out of time, or gave other results."""


class Cost(NamedTuple):
    ms: float
    megabytes: float


def ms_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1e3


def repeat(work: Callable[[], Result], budget_ms: float, least: int = 1, most: float = math.inf) -> list[Result]:
    """What it gives, from as many calls as begin within the budget."""
    results: list[Result] = []
    end = time.perf_counter() + budget_ms / 1e3
    while len(results) < least or (len(results) < most and time.perf_counter() < end):
        results.append(work())
    return results


def best_ms(work: Callable[[], object], budget_ms: float = 300) -> float:
    """By the rule of bench/timing.hpp, which times our side."""
    return min(repeat(lambda: ms_of(work), budget_ms, least=3))


def output_of(
    command: Command, given: str = "", environment: Mapping[str, str] | None = None, limit: float = TIME_LIMIT
) -> subprocess.CompletedProcess[str]:
    """Runs it in a process group of its own, so that the limit ends its children too."""
    words, pipe = list(map(str, command)), subprocess.PIPE
    variables = {**os.environ, **(environment or {})}
    with subprocess.Popen(
        words, stdin=pipe, stdout=pipe, stderr=pipe, env=variables, text=True, errors="replace", process_group=0
    ) as process:
        try:
            output, errors = process.communicate(given, limit)
        except subprocess.TimeoutExpired:
            raise Failed(f"over {limit:g} s") from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    if process.returncode not in (0, SOMETHING_TO_LOOK_AT):
        raise Failed((errors.strip() or f"exit status {process.returncode}").splitlines()[-1][:200])
    return subprocess.CompletedProcess(words, process.returncode, output, errors)


def json_of(command: Command, **how: Any) -> Any:
    """What it prints last."""
    return json.loads(output_of(command, **how).stdout.splitlines()[-1])


def run_with_cost(command: Command, **how: Any) -> tuple[str, Cost]:
    """Through GNU time, since the peak memory of our own child would start at ours."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        done = output_of(["time", "--quiet", "--format=%M", f"--output={peak.name}", *command], **how)
        return done.stdout, Cost((time.perf_counter() - start) * 1e3, int(peak.read()) / 1024)


def best_cost(command: Command, output: Path, **how: Any) -> Cost:
    """The fastest of up to five runs, each of which writes `output` anew."""

    def once() -> Cost:
        output.unlink(missing_ok=True)
        return run_with_cost(command, **how)[1]

    return min(repeat(once, budget_ms=1500, most=5))


def module_command(name: str, *arguments: object, python: str = sys.executable) -> Command:
    """For a part of the suite that needs a process of its own."""
    return [python, "-m", f"suite.{name}", *arguments]
