"""Sweeps on the CPU engine, beside each peer's loop of setting the inputs and recalculating."""

import statistics
from pathlib import Path

from suite.measure import Failed, json_of
from suite.models import Model, models
from suite.report import SWEEP, Figure
from suite.settings import Settings
from suite.spreadsheets import PEERS, Job, agrees, run_job
from suite.workloads import load_table
from suite.xlsx import Place

PEER_SCENARIOS = 20


def first_rows(folder: Path) -> list[tuple[float, ...]]:
    return list(zip(*(each[:PEER_SCENARIOS].tolist() for each in load_table(folder).values()), strict=True))


def compare(settings: Settings, name: str, model: Model, scenarios: int) -> None:
    folder, times = settings.empty_folder("sweep"), {}
    ours = json_of([*model.command(settings, scenarios), f"--save={folder}"])["ms"] * 1e3 / scenarios
    outputs, inputs = (list(map(Place.parse, cells)) for cells in (model.outputs, model.inputs))
    job = Job(str(model.book), outputs, inputs, first_rows(folder / "Input"))
    for peer in PEERS:
        with settings.report.attempt(f"{name} in {peer}"):
            outcome = run_job(peer, job)
            for expected, given in zip(first_rows(folder / "Result"), outcome.scenario_values, strict=True):
                if not all(map(agrees, expected, given)):
                    raise Failed(f"it gives {given}, and filldown {expected}")
            times[peer] = statistics.median(outcome.scenario_ms) * 1e3
    ratio = Figure(min(times.values()) / ours, SWEEP) if times else None
    settings.report.row(name, scenarios, ours, *map(times.get, PEERS), ratio)


def run(settings: Settings) -> None:
    note = f"Microseconds a scenario. A peer's is the median of the first {PEER_SCENARIOS}."
    settings.report.table("Sweeps", note, "model", "scenarios", "filldown", *PEERS, "against the fastest peer")
    for name, model in models(settings).items():
        with settings.report.attempt(name):
            compare(settings, name, model, settings.rows(100_000))
