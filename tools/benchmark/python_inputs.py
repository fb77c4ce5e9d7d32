"""Graph objects, tables, matrices and points in Python, each against the usual library."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import eq
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

from arrays import import_module
from process import BenchmarkError, run_command
from runner import Runner, UnavailableError
from tables import Table, format_count, format_ratio

MIN_SAMPLE_SECONDS = 0.01
MAX_CASE_SECONDS = 2  # no further sample of a row starts after this


class Case(NamedTuple):
    name: str
    baseline_name: str
    call_baseline: Callable[[], Any]
    call_mstool: Callable[[], Any]
    are_equal: Callable[[Any, Any], bool]


def generate_networkx_cases(runner: Runner) -> Iterator[Case]:
    mstool, nx = import_module(runner, "mstool"), import_module(runner, "networkx")
    path = runner.generate_graph("small road", ".tsv")
    if runner.options.road:
        path = path.with_name("real-road.tsv")
        run_command(runner.binary, "convert", runner.options.road, path)
    graph = nx.Graph()
    rows = (line.split() for line in path.read_text().splitlines() if line[:1].isdigit())
    graph.add_weighted_edges_from(tuple(map(int, row)) for row in rows)
    size = f"{format_count(len(graph))} nodes"
    find_tree = partial(nx.minimum_spanning_tree, graph)
    call_backend = partial(find_tree, backend="mstool")
    yield Case(f"backend, tree, {size}", "NetworkX", find_tree, call_backend, nx.utils.graphs_equal)
    yield Case(
        f"backend, edges, {size}",
        "NetworkX",
        lambda: list(nx.minimum_spanning_edges(graph)),
        lambda: list(nx.minimum_spanning_edges(graph, backend="mstool")),
        eq,
    )
    yield Case(
        f"`solve_graph`, {size}",
        "NetworkX",
        find_tree,
        partial(mstool.solve_graph, graph),
        lambda tree, forest: tree.size("weight") == forest.total,
    )


def create_table_case(runner: Runner, row_count: int) -> Case:
    mstool, np, pl, sparse, csgraph = (
        import_module(runner, name)
        for name in ("mstool", "numpy", "polars", "scipy.sparse", "scipy.sparse.csgraph")
    )
    rng, name_count = np.random.default_rng(1), row_count // 2 + 1
    names = "gene-" + pl.Series(rng.permutation(name_count)).cast(pl.String)
    u, v = np.divmod(np.unique(rng.integers(name_count**2, size=row_count)), name_count)
    table = pl.DataFrame({"u": names[u], "v": names[v], "weight": rng.integers(1, 10**6, len(u))})

    def call_baseline() -> Any:
        codes = pl.concat([table["u"], table["v"]]).cast(pl.Categorical(pl.Categories.random()))
        endpoints = codes.to_physical().to_numpy().reshape(2, -1)
        shape = name_count, name_count
        matrix = sparse.csr_array((table["weight"].to_numpy(), endpoints), shape, float)
        return csgraph.minimum_spanning_tree(matrix)

    return Case(
        f"`solve_table`, {format_count(row_count)} named rows",
        "Polars and SciPy",
        call_baseline,
        partial(mstool.solve_table, table),
        lambda tree, forest: tree.sum() == forest.total,
    )


def generate_table_cases(runner: Runner) -> Iterator[Case]:
    for row_count in (1000, runner.scale_count(4_000_000)):
        yield create_table_case(runner, row_count)


def create_matrix_case(runner: Runner, count: int) -> Case:
    mstool, np, hierarchy, distance = (
        import_module(runner, name)
        for name in ("mstool", "numpy", "scipy.cluster.hierarchy", "scipy.spatial.distance")
    )
    matrix = distance.pdist(np.random.default_rng(1).random((count, 3)))
    return Case(
        f"linkage, condensed matrix of {format_count(count)}",
        "SciPy",
        partial(hierarchy.linkage, matrix, "single"),
        lambda: mstool.solve_distances(matrix).linkage(),
        np.array_equal,
    )


def generate_matrix_cases(runner: Runner) -> Iterator[Case]:
    for count in (100, 1000, runner.scale_count(20_000)):
        yield create_matrix_case(runner, count)


def generate_point_cases(runner: Runner) -> Iterator[Case]:
    mstool, np, distance = (
        import_module(runner, name) for name in ("mstool", "numpy", "scipy.spatial.distance")
    )
    cluster, datasets, metrics = (
        import_module(runner, f"sklearn.{name}") for name in ("cluster", "datasets", "metrics")
    )
    blobs = {
        dimension: datasets.make_blobs(1000, dimension, centers=5, random_state=1)[0]
        for dimension in (2, 8, 384)
    }
    inputs = [(f"1k x {dimension}", points, "euclidean") for dimension, points in blobs.items()]
    inputs += [
        ("100 x 2", blobs[2][:100], "euclidean"),
        ("digits", datasets.load_digits().data, "euclidean"),
        ("1k x 384", blobs[384], "cosine"),
        ("1k x 2", np.radians(blobs[2]), "haversine"),
        ("1k x 1k", distance.squareform(distance.pdist(blobs[8])), "precomputed"),
    ]
    for name, data, metric in inputs:
        call_baseline, call_mstool = (
            partial(module.HDBSCAN(20, metric=metric, copy=True).fit_predict, data)
            for module in (cluster, mstool)
        )
        yield Case(
            f"`HDBSCAN`, {name}, {metric}",
            "scikit-learn",
            call_baseline,
            call_mstool,
            # Mutual-reachability distances tie, and scikit-learn breaks ties by row order.
            lambda expected, actual: metrics.adjusted_rand_score(expected, actual) > 0.95,
        )


def time_sample(call: Callable[[], Any]) -> tuple[float, Any]:
    """Returns the mean ms of enough calls, and the last result."""
    results: list[Any] = []
    start_seconds = perf_counter()
    while (seconds := perf_counter() - start_seconds) < MIN_SAMPLE_SECONDS or not results:
        results.append(call())
    return seconds / len(results) * 1e3, results[-1]


def measure_case(runner: Runner, case: Case, table: Table) -> None:
    samples: list[tuple[float, float]] = []
    deadline = perf_counter() + MAX_CASE_SECONDS
    while len(samples) < runner.options.runs and perf_counter() < deadline:
        # Interleaved, so that other load on the machine affects both alike.
        times, results = zip(*map(time_sample, (case.call_baseline, case.call_mstool)), strict=True)
        if not case.are_equal(*results):
            raise BenchmarkError(f"the result differs from {case.baseline_name}'s: {case.name}")
        samples.append(times)
        del results
    baseline_ms, mstool_ms = map(median, zip(*samples, strict=True))
    ratio = format_ratio(baseline_ms, mstool_ms)
    table.add_row(case.name, case.baseline_name, baseline_ms, mstool_ms, ratio)


def measure_python_inputs(runner: Runner) -> Table:
    table = Table(
        f"Times in ms. Sampling of a row stops after {MAX_CASE_SECONDS} s.",
        "call",
        "baseline",
        "its time",
        "mstool",
        "speedup",
    )
    generators = {
        "points": generate_point_cases,
        "matrices": generate_matrix_cases,
        "tables": generate_table_cases,
        "graph objects": generate_networkx_cases,
    }
    for name, generate_cases in generators.items():
        try:
            for case in generate_cases(runner):
                measure_case(runner, case, table)
        except UnavailableError as error:
            table.add_row(name, f"unavailable: {error}", None, None, None)
    return table
