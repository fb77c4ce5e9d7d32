"""Times two mstool binaries on the same inputs, with interleaved runs."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from statistics import median

from end_to_end import iterate_cases
from process import BenchmarkError, Run
from runner import GRAPHS, LARGE_GRAPHS, Runner
from solve import WARM_UP_COUNT
from tables import Table

TOLERANCE = 0.03
SOLVES_PER_PROCESS = 3


def run_solves(runner: Runner, device: str, graph_name: str) -> Run:
    graph = runner.generate_graph(graph_name, ".egr")
    return runner.run_mstool(device, graph, file_count=WARM_UP_COUNT + SOLVES_PER_PROCESS)


def iterate_comparisons(runner: Runner) -> Iterator[tuple[str, Callable[[], Run]]]:
    for device in runner.devices:
        for name in GRAPHS if device == "gpu" else LARGE_GRAPHS:
            yield f"solve, {device}, {name}", partial(run_solves, runner, device, name)
    for name, start_run in iterate_cases(runner):
        yield f"end to end, {name}", start_run


def compare_binaries(runner: Runner) -> None:
    options = runner.options
    reference = replace(runner, binary=options.reference.absolute())  # shares the expected weights
    if reference.devices != runner.devices:
        raise BenchmarkError(f"the binaries can use {reference.devices} and {runner.devices}")
    columns = ("row", "runs", "reference", "mstool", "change of median", "change of minimum")
    table = Table(f"{runner.hardware}. Times in ms.", *columns, f"both above {TOLERANCE:+.0%}")
    rows = zip(iterate_comparisons(reference), iterate_comparisons(runner), strict=True)
    for (name, run_reference), (_, run_candidate) in rows:
        if not re.search(options.rows, name):
            continue
        old: list[float] = []
        new: list[float] = []
        order = [(run_reference, old), (run_candidate, new)]
        deadline = time.monotonic() + options.seconds
        while len(new) < options.runs or time.monotonic() < deadline:
            for start_run, times in order:
                run = start_run()
                is_solve = name.startswith("solve")
                times.append(run.get_median_ms("solve", WARM_UP_COUNT) if is_solve else run.wall_ms)
            order.reverse()  # so that neither binary always runs first
        changes = [statistic(new) / statistic(old) - 1 for statistic in (median, min)]
        table.add_row(
            *(name, str(len(new)), median(old), median(new)),
            *(f"{change:+.1%}" for change in changes),
            "slower" if min(changes) > TOLERANCE else "",
        )
