"""Sweeps on the Vulkan engine beside the CPU engine; and what `auto` makes of them."""

from suite.engines import AUTO_HEADINGS, AUTO_NOTE, check_bits, first_calls, run_on
from suite.models import models
from suite.report import GPU_SWEEP, Figure
from suite.settings import Settings

LARGEST = 1_000_000


def run(settings: Settings) -> None:
    report = settings.report
    report.table(
        "Sweeps on the GPU",
        "Milliseconds, from host to host. Cold includes the device's start, tracing the model and compiling.",
        *["model", "scenarios", "compiling", "cold", "again", "CPU engine", "against it"],
    )
    cold_runs = []
    for name, model in models(settings).items():
        for scenarios in settings.sizes(100_000, LARGEST):
            with report.attempt(name, scenarios):
                command = model.command(settings, scenarios)
                cpu, gpu = run_on(settings, "cpu", command), run_on(settings, "vulkan", command)
                check_bits(cpu, gpu)
                ratio = Figure(cpu["ms"] / gpu["ms"], GPU_SWEEP if scenarios == settings.rows(LARGEST) else None)
                report.row(name, scenarios, gpu["compile_ms"], gpu["cold_ms"], gpu["ms"], cpu["ms"], ratio)
                cold_runs.append((name, scenarios, command, cpu, gpu))

    report.table("`auto` on sweeps", AUTO_NOTE, "model", "scenarios", *AUTO_HEADINGS)
    for name, scenarios, command, cpu, gpu in cold_runs:
        with report.attempt(name, scenarios):
            report.row(name, scenarios, *first_calls(settings, command, cpu, gpu))
