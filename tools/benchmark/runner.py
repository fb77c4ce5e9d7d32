"""What all suites share: the mstool binary, the generated graphs, and the sampling."""

import os
import re
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import median

from process import Argument, BenchmarkError, Run, run_command

# Each graph's generator family and vertex count.
LARGE_GRAPHS = {
    "road": ("road", 24_000_000),
    "grid": ("grid", 16_000_000),
    "mesh": ("mesh", 16_000_000),
    "kron": ("kron", 4_194_304),
    "random": ("random", 8_000_000),
    "dense": ("dense", 500_000),
}
GRAPHS = LARGE_GRAPHS | {
    "scattered": ("scattered", 24_000_000),
    "ties": ("ties", 4_000_000),
    "path": ("path", 1_000_000),
    "star": ("star", 4_000_000),
    "small road": ("road", 230_000),
}

# A command that takes this long is timed only once.
LONG_RUN_MS = 10_000
CORE_COUNT = len(os.sched_getaffinity(0))


class UnavailableError(Exception):
    """This machine lacks something that a suite requires."""


@dataclass
class Runner:
    binary: Path
    options: Namespace
    # The first forest weight computed for each graph, by its file name without extensions.
    weights: dict[str, float] = field(default_factory=dict)

    def scale_count(self, count: int) -> int:
        return max(2, round(count / float(self.options.scale)))

    def generate_graph(
        self, name: str, extension: str, vertex_count: int = 0, is_real: bool = False
    ) -> Path:
        """Reuses an existing file, which is complete because mstool writes atomically."""
        family, default_count = GRAPHS[name]
        size = str(self.scale_count(vertex_count or default_count))
        path = Path(self.options.data_directory, f"{family}-{size}{'-real' * is_real}{extension}")
        if not path.exists():
            run_command(self.binary, "generate", family, size, *["--real"] * is_real, "-o", path)
        return path

    def run_mstool(
        self, device: str, graph: Path, *arguments: Argument, file_count: int = 1
    ) -> Run:
        """Processes `graph` `file_count` times. The weight must match that of all earlier runs."""
        files = [graph] * file_count
        run = run_command(
            self.binary, *arguments, *files, "--json", "--timings", "--device", device
        )
        for result in run.results:
            self.check_weight(graph, result["total_weight"])
        return run

    def check_weight(self, graph: Path, weight: float) -> None:
        expected = self.weights.setdefault(graph.name.partition(".")[0], weight)
        if weight != expected:
            raise BenchmarkError(f"{graph}: the forest weight is {weight}, expected {expected}")

    def repeat_run(self, start_run: Callable[..., Run], *arguments: Argument) -> Run:
        """Returns the concatenated output of all runs, and their median time and memory."""
        runs = [start_run(*arguments)]
        while len(runs) < self.options.runs and runs[0].wall_ms < LONG_RUN_MS:
            runs.append(start_run(*arguments))
        wall_ms, peak_mb = median(run.wall_ms for run in runs), median(run.peak_mb for run in runs)
        return Run("".join(run.output for run in runs), wall_ms, peak_mb)

    @cached_property
    def devices(self) -> list[str]:
        """The usable devices, the GPU first."""
        tiny_graph = self.generate_graph("path", ".gr", 2)
        try:
            run_command(self.binary, "--device", "gpu", tiny_graph)
        except BenchmarkError:
            return ["cpu"]
        return ["gpu", "cpu"]

    def require_gpu(self) -> None:
        if "gpu" not in self.devices:
            raise UnavailableError("there is no usable GPU")

    @cached_property
    def hardware(self) -> str:
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        cpu = f"{CORE_COUNT} cores of {model[1] if model else os.uname().machine}"
        if "gpu" not in self.devices:
            return cpu
        gpus = run_command("nvidia-smi", "--query-gpu=name", "--format=csv,noheader")
        return f"{gpus.output.splitlines()[0]}, {cpu}"
