"""From the caller's arrays to the forest, and queries on it, through the Python package."""

import importlib
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from timeit import repeat
from typing import Any

from road import generate_road
from runner import LARGE_GRAPHS, Runner, UnavailableError
from solve import WARM_UP_COUNT, time_baseline
from tables import Table, format_count, format_ratio

PAIR_COUNT = 1_000_000


def import_module(runner: Runner, name: str) -> Any:
    """Imports on use, because the other suites need none of these modules."""
    sys.path.insert(0, str(runner.binary.with_name("python")))
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise UnavailableError(error) from error


def time_call(runner: Runner, call: Callable[[], object]) -> float:
    """Returns the median in ms. mstool's calls return only when their GPU work is complete."""
    seconds = repeat(call, number=1, repeat=WARM_UP_COUNT + runner.options.runs)
    return median(seconds[WARM_UP_COUNT:]) * 1e3


def load_csr(runner: Runner, graph: Path, array_module: Any) -> list[Any]:
    """Returns the int32 offsets, targets and weights of an .egr file, which is symmetric."""
    numpy = import_module(runner, "numpy")
    words = numpy.fromfile(graph, numpy.int32)
    sections = numpy.split(words[2:], [words[0] + 1, words[0] + 1 + words[1]])
    return [array_module.asarray(section) for section in sections]


def time_arrays(runner: Runner, graph: Path) -> list[float]:
    """Returns the times for the columns of measure_gpu_arrays."""
    cupy, mstool = import_module(runner, "cupy"), import_module(runner, "mstool")
    offsets, targets, weights = load_csr(runner, graph, cupy)
    sources = cupy.searchsorted(offsets, cupy.arange(len(targets)), "right").astype("int32") - 1
    order = cupy.random.RandomState(1).permutation(len(targets))
    order = order[sources[order] < targets[order]]
    solve_csr = partial(mstool.solve_csr, offsets, targets, weights)
    solve_edges = partial(mstool.solve_edges, vertices=len(offsets) - 1)
    solvers = [
        partial(solve_csr, symmetric=True),
        solve_csr,
        partial(solve_edges, sources, targets, weights),
        partial(solve_edges, sources[order], targets[order], weights[order]),
    ]
    for solve in solvers:
        runner.check_weight(graph, int(solve().get_unsorted_edges()[2].sum()))

    def get_edges(solve: Callable[[], Any], indices: bool = False) -> object:
        return solve().get_unsorted_edges(indices=indices)

    calls: list[Callable[[], object]] = [partial(get_edges, solve) for solve in solvers]
    calls += [partial(get_edges, solvers[0], indices=True), lambda: solvers[0]().edges]
    return [time_call(runner, call) for call in calls]


def measure_gpu_arrays(runner: Runner) -> Table:
    runner.require_gpu()
    graphs = {name: runner.generate_graph(name, ".egr") for name in LARGE_GRAPHS}
    if runner.options.road:
        graphs["real road"] = generate_road(runner, ".egr")
    raft = dict(runner.options.gpu_baseline).get("RAFT")
    columns = ["declared symmetric", "CSR", "edge arrays", "shuffled edges"]
    columns += ["declared, indices", "declared, sorted"]
    table = Table("Times in ms, with the speedup over RAFT.", "graph", "RAFT", *columns)
    speedups = []
    for name, graph in graphs.items():
        weight = runner.run_mstool("gpu", graph).results[0]["total_weight"]
        raft_ms = time_baseline(raft, graph, weight) if raft else None
        times = time_arrays(runner, graph)
        table.add_row(name, raft_ms, *(f"{ms:.2f} ({format_ratio(raft_ms, ms)})" for ms in times))
        if raft_ms and name in LARGE_GRAPHS:
            speedups.append([raft_ms / ms for ms in times])
        if len(speedups) == len(LARGE_GRAPHS) and name in LARGE_GRAPHS:
            means = map(geometric_mean, zip(*speedups, strict=True))
            table.add_row("**geometric mean**", "", *map(format_ratio, means))
    return table


def time_queries(runner: Runner, graph: Path, device: str, module_name: str) -> dict[str, float]:
    """Each query is timed on a new forest, so that it finds nothing cached."""
    array_module, mstool = import_module(runner, module_name), import_module(runner, "mstool")
    arrays = load_csr(runner, graph, array_module)
    solve = partial(mstool.solve_csr, *arrays, device=device)
    runner.check_weight(graph, solve().total)
    vertex_count = len(arrays[0]) - 1
    random = import_module(runner, "numpy").random.default_rng(1)
    pairs = array_module.asarray(
        random.integers(vertex_count, size=(2, runner.scale_count(PAIR_COUNT)))
    )
    queries: dict[str, Callable[[Any], object]] = {
        "`.edges`": lambda forest: forest.edges,
        "`.indices`": lambda forest: forest.indices,
        "`.clusters`": lambda forest: forest.clusters(count=vertex_count // 2),
        "`.linkage`": lambda forest: forest.linkage(to_host=False),
        f"`.bottlenecks` of {format_count(pairs.shape[1])} pairs": lambda forest: (
            forest.bottlenecks(*pairs)
        ),
    }
    run = runner.run_mstool(device, graph, file_count=WARM_UP_COUNT + runner.options.runs)
    times = {"the solve alone": run.get_median_ms("solve", WARM_UP_COUNT)}
    times["`solve_csr`"] = time_call(runner, solve)
    for name, query in queries.items():
        seconds = [
            repeat(partial(query, solve()), number=1, repeat=1)[0]
            for _ in range(1 + runner.options.runs)
        ]
        times[name] = median(seconds[1:]) * 1e3
    return times


def measure_array_queries(runner: Runner) -> Table:
    graph = generate_road(runner, ".egr")
    cases = {"cpu": ("cpu", "numpy")}
    if "gpu" in runner.devices:
        cases |= {"gpu": ("gpu", "cupy"), "gpu, from host arrays": ("gpu", "numpy")}
    columns = [time_queries(runner, graph, *case) for case in cases.values()]
    table = Table(f"`{graph.name}`. Times in ms.", "call", *cases)
    for name in columns[0]:
        table.add_row(name, *(column[name] for column in columns))
    return table
