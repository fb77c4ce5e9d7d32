"""The solve alone, in a warm process, against the baselines."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median

from baselines import describe_absent, parse_values, print_warning, run_baseline
from process import BenchmarkError
from road import generate_road
from runner import GRAPHS, LARGE_GRAPHS, Runner
from tables import Table, format_count, format_ratio

DOCUMENTED_BASELINES = {"gpu": ["ECL-MST", "RAFT"], "cpu": ["FilterKruskal", "Kruskal"]}
WARM_UP_COUNT = 2
TIMER_RESOLUTION_MS = 0.001


def iterate_graphs(runner: Runner, device: str) -> Iterator[tuple[str, Path]]:
    for name in GRAPHS if device == "gpu" else LARGE_GRAPHS:
        yield name, runner.generate_graph(name, ".egr")
    for name in ("road", "kron") if device == "gpu" else ():
        yield f"{name}, float64", runner.generate_graph(name, ".mtx", is_real=True)
    if runner.options.road:
        yield "real road", generate_road(runner, ".egr")
    if runner.options.road and device == "gpu":
        yield "real road, a few weights near 2^63", generate_road(runner, "outliers")


def time_baseline(program: str, graph: Path, expected_weight: float) -> float | None:
    try:
        times = parse_values(run_baseline(expected_weight, program, graph), "solve_ms")
    except BenchmarkError as error:
        print_warning(f"{graph.name}: {error}")
        return None
    return median(times) if times else None


def measure_solve(runner: Runner, device: str) -> Table:
    if device == "gpu":
        runner.require_gpu()
    baselines = dict(getattr(runner.options, f"{device}_baseline"))
    caption = "Times in ms." + describe_absent(DOCUMENTED_BASELINES[device], baselines)
    table = Table(caption, "graph", "vertices", "edges", "mstool", *baselines, "speedup")
    speedups = {}
    for name, graph in iterate_graphs(runner, device):
        run = runner.run_mstool(device, graph, file_count=WARM_UP_COUNT + runner.options.runs)
        result = run.results[0]
        solve_ms = max(run.get_median_ms("solve", WARM_UP_COUNT), TIMER_RESOLUTION_MS)
        times = [time_baseline(path, graph, result["total_weight"]) for path in baselines.values()]
        if any(times):
            speedups[name] = min(filter(None, times)) / solve_ms
        counts = format_count(result["vertices"]), format_count(result["edges"])
        table.add_row(name, *counts, solve_ms, *times, format_ratio(speedups.get(name)))
        if speedups.keys() == LARGE_GRAPHS.keys() and name in LARGE_GRAPHS:
            mean = geometric_mean(speedups.values())
            table.add_row("**geometric mean**", *[""] * (3 + len(baselines)), format_ratio(mean))
    return table
