"""Runs one of the C++ programs on each engine, from a cold start."""

from typing import Any

from suite.measure import Command, Failed, json_of, repeat
from suite.report import AUTO, Figure
from suite.settings import Settings

Figures = dict[str, Any]

TIME_LIMIT = 40
AUTO_HEADINGS = ["CPU engine", "Vulkan", "`auto`", "against the better"]
AUTO_NOTE = "Milliseconds for the first call of a process, with a device's start and no cached kernels."


def without_caches(settings: Settings) -> dict[str, str]:
    """Variables that hide our compiled kernels, CuPy's, and those of NVIDIA's and Mesa's drivers."""
    folder = str(settings.empty_folder("cache"))
    drivers = {"__GL_SHADER_DISK_CACHE": "0", "CUDA_CACHE_DISABLE": "1", "MESA_SHADER_CACHE_DISABLE": "true"}
    return drivers | {"XDG_CACHE_HOME": folder, "CUPY_CACHE_DIR": folder}


def run_on(settings: Settings, engine: str, command: Command) -> Figures:
    figures = json_of(command, environment=without_caches(settings) | {"FILLDOWN_ENGINE": engine}, limit=TIME_LIMIT)
    return figures | {"cold_ms": figures["start_ms"] + figures["first_ms"]}


def check_bits(cpu: Figures, *others: Figures) -> None:
    if any(each["digest"] != cpu["digest"] for each in others):
        raise Failed("the engines' results differ")


def first_calls(settings: Settings, command: Command, cpu: Figures, vulkan: Figures) -> list[object]:
    """The cells under AUTO_HEADINGS. A first call is noisy, so `auto` and the better engine take turns for a while."""
    times = {"cpu": [cpu["cold_ms"]], "vulkan": [vulkan["cold_ms"]], "auto": []}
    better = min(("cpu", "vulkan"), key=times.__getitem__)

    def call(*engines: str) -> None:
        for engine in engines:
            times[engine].append(run_on(settings, engine, [*command, "--once"])["cold_ms"])

    call("auto")
    repeat(lambda: call(better, "auto"), budget_ms=1000, most=6)
    best = {engine: min(each) for engine, each in times.items()}
    return [*best.values(), Figure(best["auto"] / best[better], AUTO)]
