"""The array kernels on the CPU engine, beside NumPy."""

from collections.abc import Mapping

from suite.measure import Command, Failed, output_of
from suite.peers.numpy import Timing, time_kernels
from suite.report import Figure, Target
from suite.settings import Settings

COUNT = 1 << 24
# Each library adds floats in an order of its own.
ORDER_DEPENDENT = {"scan_float64", "sum_float64"}


def timings_of(command: Command, engine: str = "cpu") -> dict[str, Timing]:
    lines = output_of(command, environment={"FILLDOWN_ENGINE": engine}).stdout.splitlines()
    return {job: Timing(float(seconds) * 1e3, int(checksum)) for job, seconds, checksum in map(str.split, lines)}


def compare(
    settings: Settings, engine: str, peer: str, theirs: Mapping[str, Timing], targets: Mapping[str, Target]
) -> None:
    count = settings.rows(COUNT)
    settings.report.table(
        f"Array kernels beside {peer}",
        f"Milliseconds on the {engine} engine, over arrays that are already there. A device's are by its timestamps.",
        *["job", "keys", "filldown", "million keys a second", peer, "our time over theirs"],
    )
    for job, ours in timings_of([settings.program("bench-kernels"), count], engine).items():
        with settings.report.attempt(job):
            other = theirs.get(job)
            if other and other.checksum != ours.checksum and job not in ORDER_DEPENDENT:
                raise Failed(f"{peer} gives another result")
            against = [other.ms, Figure(ours.ms / other.ms, targets.get(job))] if other else [None, None]
            settings.report.row(job, count, ours.ms, count / ours.ms / 1e3, *against)


def run(settings: Settings) -> None:
    compare(settings, "cpu", "NumPy", time_kernels(settings.rows(COUNT)), {})
