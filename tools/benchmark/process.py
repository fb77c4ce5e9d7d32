"""Runs a command, and measures its wall time and peak memory."""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

Argument = str | Path


class BenchmarkError(Exception):
    """A command failed, or its result is wrong."""


@dataclass(frozen=True)
class Run:
    output: str
    wall_ms: float
    peak_mb: float

    @property
    def results(self) -> list[dict[str, Any]]:
        """The objects that `mstool --json` printed, one for each input file."""
        return [json.loads(line) for line in self.output.splitlines()]

    def get_median_ms(self, phase: str, skip_count: int = 0) -> float:
        """Returns the median of one of the `--timings`, over all but the first `skip_count`."""
        return median(float(result["timings_ms"][phase]) for result in self.results[skip_count:])


def run_command(*command: Argument) -> Run:
    """The output goes to files, so that this process is idle while the command is timed."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(child.pid, 0)
        wall_ms = (time.perf_counter() - start) * 1e3
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            stderr.seek(0)
            message = stderr.read().decode(errors="replace").strip()[-500:]
            raise BenchmarkError(f"{command[0]} exited with status {child.returncode}: {message}")
        stdout.seek(0)
        return Run(stdout.read().decode(errors="replace"), wall_ms, usage.ru_maxrss * 1024 / 1e6)
