"""The whole process, with its input in the page cache."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from baselines import describe_absent, print_warning, run_baseline
from file_paths import write_forest
from inputs import create_file, generate_gzip
from process import BenchmarkError, Run
from runner import CORE_COUNT, Runner
from tables import Table, format_count

# The road graph's vertex count, the thread count and the file count, on both sides of each
# break-even point of the two devices.
DEVICE_SELECTION_CASES = [
    (30, CORE_COUNT, 1),
    (2_000_000, 2, 1),
    (2_000_000, 2, 4),
    (2_000_000, CORE_COUNT, 1),
    (8_000_000, 2, 1),
    (8_000_000, CORE_COUNT, 4),
    (24_000_000, CORE_COUNT, 1),
]


def compress_graph(graph: Path) -> Path:
    return create_file(graph.with_name(f"{graph.name}.gz"), generate_gzip(graph))


def iterate_cases(runner: Runner) -> Iterator[tuple[str, Callable[[], Run]]]:
    """Yields the name of each case, and a function that runs it and checks the result."""
    graph = runner.generate_graph("road", ".gr")
    matrix = runner.generate_graph("road", ".mtx")
    solve = runner.run_mstool

    for device in runner.devices:
        yield device, partial(solve, device, graph)
        if device == "gpu":
            yield "gpu, `--threads 4`", partial(solve, device, graph, "--threads", "4")
        yield f"{device}, `--top 1000`", partial(solve, device, graph, "--top", "1000")
        yield (
            f"{device}, `-o forest.tsv`",
            partial(write_forest, runner, device, graph, "forest.tsv"),
        )
        yield f"{device}, from `.mtx`", partial(solve, device, matrix)
    yield "auto, from `.gr.gz`", partial(solve, "auto", compress_graph(graph))


def measure_end_to_end(runner: Runner) -> Table:
    graph = runner.generate_graph("road", ".gr")
    run_checked = partial(run_baseline, runner.run_mstool("cpu", graph).results[0]["total_weight"])
    baselines = {
        name: partial(run_checked, path, graph) for name, path in runner.options.file_baseline
    }
    if find_spec("scipy"):
        script = Path(__file__).with_name("scipy_baseline.py")
        matrix = runner.generate_graph("road", ".mtx")
        baselines["SciPy"] = partial(run_checked, sys.executable, script, matrix)
    caption = f"The `.gr` file has {format_count(graph.stat().st_size, 'B')}."
    caption += describe_absent(["SciPy", "igraph"], baselines)
    table = Table(caption, "run", "time (ms)", "peak host memory (MB)")
    for name, start_run in iterate_cases(runner):
        run = runner.repeat_run(start_run)
        table.add_row(name, run.wall_ms, run.peak_mb)
    for device in runner.devices:
        run = runner.run_mstool(device, graph, file_count=1 + runner.options.runs)
        table.add_row(f"{device}, each additional file", run.get_median_ms("total", 1), run.peak_mb)
    for name, start_run in baselines.items():
        try:
            run = runner.repeat_run(start_run)
            table.add_row(name, run.wall_ms, run.peak_mb)
        except BenchmarkError as error:
            print_warning(error)
            table.add_row(name, None, None)
    return table


def measure_device_selection(runner: Runner) -> Table:
    runner.require_gpu()
    devices = ("cpu", "gpu", "auto")
    table = Table("Times in ms.", "file size", "threads", "files", *devices, "selected")
    for vertex_count, thread_count, file_count in DEVICE_SELECTION_CASES:
        graph = runner.generate_graph("road", ".gr", vertex_count)
        solve = partial(runner.run_mstool, file_count=file_count)
        runs = [
            runner.repeat_run(solve, device, graph, "--threads", str(thread_count))
            for device in devices
        ]
        table.add_row(
            *(format_count(graph.stat().st_size, "B"), str(thread_count), str(file_count)),
            *(run.wall_ms for run in runs),
            "+".join(sorted({result["device"] for result in runs[-1].results})),
        )
    return table
