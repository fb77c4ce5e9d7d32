"""Statistics, replacement edges and HDBSCAN."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from arrays import import_module, time_call
from inputs import create_file
from process import BenchmarkError, Run, run_command
from road import generate_road
from runner import Runner
from tables import Table, format_count, format_ratio

# Of the generated graphs beside the road graph, and of the inputs of the serial baselines.
VERTEX_COUNT = 1_000_000
POINT_COUNTS = {"gpu": 10_000_000, "cpu": 1_000_000}
REFERENCE_POINT_COUNT = 1_000


def check_equal(description: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise BenchmarkError(f"{description} is {actual}, expected {expected}")


def measure_stats(runner: Runner) -> Table:
    graphs = {
        "road": generate_road(runner, ".gr"),
        **{
            name: runner.generate_graph(name, ".gr", VERTEX_COUNT) for name in ("scattered", "kron")
        },
    }
    caption = "Whole processes on DIMACS files. Times in ms."
    table = Table(caption, "graph", "device", "solve", "`stats`", "its query", "added")
    for name, graph in graphs.items():
        for device in runner.devices:
            heaviest = runner.run_mstool(device, graph, "--top", "1").results[0]["top"][0]
            plain = runner.repeat_run(runner.run_mstool, device, graph)
            run = runner.repeat_run(runner.run_mstool, device, graph, "stats")
            result = run.results[0]
            check_equal("the heaviest weight", result["forest_weights"]["max"], heaviest["weight"])
            check_equal("the size count", result["component_sizes"]["count"], result["components"])
            added = f"{run.wall_ms / plain.wall_ms - 1:.0%}"
            query_ms = run.get_median_ms("query")
            table.add_row(name, device, plain.wall_ms, run.wall_ms, query_ms, added)
    return table


def generate_cycle(vertex_count: int) -> Iterator[str]:
    return (f"{u} {(u + 1) % vertex_count} {u}\n" for u in range(vertex_count))


def run_replacements(runner: Runner, device: str, graph: Path) -> Run:
    return runner.repeat_run(runner.run_mstool, device, graph, "replacements", "-o", os.devnull)


def measure_replacements(runner: Runner) -> Table:
    cycle_size = max(3, runner.scale_count(VERTEX_COUNT))
    cycle = Path(runner.options.data_directory, f"cycle-{cycle_size}.txt")
    graphs = {
        "road": generate_road(runner, ".egr"),
        **{name: runner.generate_graph(name, ".egr", VERTEX_COUNT) for name in ("random", "path")},
        "cycle": create_file(cycle, generate_cycle(cycle_size)),
    }
    caption = "From the solved forest to the table in host memory, in ms."
    table = Table(caption, "graph", "vertices", "bridges", *runner.devices)
    for name, graph in graphs.items():
        runs = [run_replacements(runner, device, graph) for device in runner.devices]
        first = runs[0].results[0]
        expected = {"path": first["forest_edges"], "cycle": 0}.get(name, first["bridges"])
        for run in runs:
            check_equal(f"the bridge count of {name}", run.results[0]["bridges"], expected)
        counts = map(format_count, (first["vertices"], expected))
        table.add_row(name, *counts, *(run.get_median_ms("query") for run in runs))
    return table


def generate_plain_edges(runner: Runner, graph: Path) -> Iterator[str]:
    yield run_command(runner.binary, "convert", graph, "-").output.partition("\n")[2]


def measure_replacement_baselines(runner: Runner) -> Table:
    """A baseline is a program of MST-ReplacementEdges, which needs a connected graph."""
    baselines = dict(runner.options.replacement_baseline)
    graphs = {"grid": runner.generate_graph("grid", ".egr", VERTEX_COUNT)}
    if runner.options.road:
        graphs["real road"] = generate_road(runner, ".egr", VERTEX_COUNT)
    caption = "Whole processes on the CPU, from an edge list to text. Times in ms."
    caption += "" if baselines else " The baselines are unavailable."
    table = Table(caption, "graph", "mstool", *baselines)
    for name, graph in graphs.items():
        edges = create_file(graph.with_suffix(".plain.txt"), generate_plain_edges(runner, graph))
        run = run_replacements(runner, "cpu", edges)
        expected_count = run.results[0]["forest_edges"] - run.results[0]["bridges"]
        cells = []
        for path in baselines.values():
            # Its depth-first search is recursive.
            other = run_command("prlimit", "--stack=unlimited", path, "-f", edges)
            check_equal(f"the row count of {path}", other.output.count("Replace"), expected_count)
            cells.append(f"{other.wall_ms:,.0f} ({format_ratio(other.wall_ms, run.wall_ms)})")
        table.add_row(name, run.wall_ms, *cells)
    return table


def generate_points(runner: Runner, count: int, is_clustered: bool) -> Any:
    """Returns three-dimensional points: uniform, or in 1,000 Gaussians of mixed widths."""
    random = import_module(runner, "numpy").random.default_rng(1)
    if not is_clustered:
        return random.random((count, 3), "float32")
    centers, widths = random.random((1000, 3)), 10 ** random.uniform(-3, -2, (1000, 1))
    labels = random.integers(1000, size=count)
    return (centers[labels] + widths[labels] * random.normal(size=(count, 3))).astype("float32")


def time_tree_and_labels(runner: Runner, points: Any, min_size: int) -> tuple[float, float, int]:
    """Returns the two medians in ms, and the cluster count. Each forest is new, with no cache."""
    mstool = import_module(runner, "mstool")
    device = "cpu" if type(points).__module__ == "numpy" else "gpu"
    tree_ms, labels_ms = [], []
    for _ in range(1 + runner.options.runs):
        start = perf_counter()
        forest = mstool.solve_points(points, min_samples=min(min_size, len(points)), device=device)
        middle = perf_counter()
        labels = forest.hdbscan(min_size).labels
        tree_ms.append((middle - start) * 1e3)
        labels_ms.append((perf_counter() - middle) * 1e3)
    return median(tree_ms[1:]), median(labels_ms[1:]), int(labels.max()) + 1


def compare_with_scikit_learn(runner: Runner) -> str:
    """With `min_samples` 1 no heights tie, so the probabilities must be the same."""
    points = generate_points(runner, REFERENCE_POINT_COUNT, False).astype(float)
    estimators = [
        import_module(runner, name).HDBSCAN(min_samples=1, copy=True)
        for name in ("mstool", "sklearn.cluster")
    ]
    times = [time_call(runner, partial(estimator.fit, points)) for estimator in estimators]
    if abs(estimators[0].probabilities_ - estimators[1].probabilities_).max() > 1e-12:
        raise BenchmarkError("the probabilities differ from scikit-learn's")
    return f"On 1,000 points, `fit` takes {times[0]:.1f} ms, and scikit-learn's {times[1]:.1f} ms."


def measure_hdbscan(runner: Runner) -> Table:
    caption = "Points in 3 dimensions, with `min_samples` = M. Times in ms. "
    columns = ("points", "device", "M", "clusters", "tree", "labels", "added")
    table = Table(caption + compare_with_scikit_learn(runner), *columns)
    for device in runner.devices:
        array_module = import_module(runner, "cupy" if device == "gpu" else "numpy")
        count = runner.scale_count(POINT_COUNTS[device])
        for name in ("uniform", "clustered"):
            points = array_module.asarray(generate_points(runner, count, name == "clustered"))
            for min_size in (5, 10):
                tree_ms, labels_ms, cluster_count = time_tree_and_labels(runner, points, min_size)
                cells = (f"{format_count(count)} {name}", device, str(min_size), str(cluster_count))
                table.add_row(*cells, tree_ms, labels_ms, f"{labels_ms / tree_ms:.0%}")
    return table
