"""The array kernels on the Vulkan engine, beside CUB."""

from suite.measure import output_of
from suite.report import GPU_SCAN, GPU_SORT
from suite.sections.kernels import COUNT, compare, timings_of
from suite.settings import ROOT, Settings


def run(settings: Settings) -> None:
    program, cub = settings.scratch / "kernels-cub", {}
    with settings.report.attempt("CUB"):
        output_of(["nvcc", "-O2", "-std=c++17", "-arch=native", ROOT / "bench/kernels_cub.cu", "-o", program])
        cub = timings_of([program, settings.rows(COUNT)])
    compare(settings, "vulkan", "CUB", cub, {"scan_uint32": GPU_SCAN, "sort_uint32": GPU_SORT})
