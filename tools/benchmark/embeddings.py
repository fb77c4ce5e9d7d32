"""Spanning trees of points in high dimensions, through the Python package."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

from arrays import import_module
from baselines import print_warning
from process import BenchmarkError
from runner import LONG_RUN_MS, Runner, UnavailableError
from tables import Table, format_count, format_ratio

POINTS_PER_CLUSTER = 1000
TOLERANCE = 1e-4  # the baselines compute in float32
CHECKED_POINT_COUNT = 8
BLOCK_ROW_COUNT = 1 << 14
SINGLE_RUN_MS = 1000


@dataclass(frozen=True)
class Case:
    distribution: str  # "gaussian", "clustered", "topics" or "digits"
    count: int
    dimension: int
    min_samples: int = 1
    baseline: str = ""


GPU_CASES = [
    Case("gaussian", 1_000_000, 384),
    Case("clustered", 1_000_000, 384),
    Case("topics", 1_000_000, 384, 10),
]
CUHC_CASES = [Case("gaussian", 1_000_000, 32, 1, "cuhc")]
CPU_CASES = [
    Case("gaussian", 20_000, 96, 1, "quitefastmst"),
    Case("clustered", 20_000, 96, 1, "quitefastmst"),
    Case("topics", 20_000, 96, 10, "quitefastmst"),
    Case("digits", 1797, 64, 1, "quitefastmst"),
    Case("digits", 1797, 64, 5, "scikit-learn"),
    Case("gaussian", 1000, 32, 5, "scikit-learn"),
]


def generate_points(runner: Runner, case: Case) -> Any:
    """`clustered` has equal, separated clusters. `topics` resembles text embeddings: two levels of
    clusters of many sizes and widths, a decaying spectrum, and a common offset."""
    numpy = import_module(runner, "numpy")
    if case.distribution == "digits":
        return import_module(runner, "sklearn.datasets").load_digits().data.astype("float32")
    random = numpy.random.default_rng(1)
    count = max(runner.scale_count(case.count), case.min_samples + 1)

    cluster_count = (count // POINTS_PER_CLUSTER + 1) * (5 if case.distribution == "topics" else 1)
    centers = random.standard_normal((cluster_count, case.dimension), "float32")
    parents = random.standard_normal((30, case.dimension), "float32")
    widths = random.lognormal(-1, 0.5, cluster_count)
    points = numpy.empty((count, case.dimension), "float32")

    def fill_block(begin: int) -> None:
        block = points[begin : begin + BLOCK_ROW_COUNT]
        block_random = numpy.random.default_rng([2, begin])
        block_random.standard_normal(out=block, dtype="float32")
        if case.distribution == "clustered":
            block += 5 * centers[block_random.integers(cluster_count, size=len(block))]
        if case.distribution == "topics":
            labels = (cluster_count ** block_random.random(len(block))).astype(int) - 1
            block *= widths[labels, None]
            block += centers[labels] + parents[labels % len(parents)]
            block /= numpy.sqrt(1 + numpy.arange(case.dimension) / 8)
            block += 1

    with ThreadPoolExecutor() as executor:
        list(executor.map(fill_block, range(0, count, BLOCK_ROW_COUNT)))
    return points


def time_solver(
    runner: Runner, solve: Callable[[], Any], long_ms: float = LONG_RUN_MS
) -> tuple[float, Any]:
    """Returns the median in ms and the result. A first call is a warm-up, unless it is long."""
    times: list[float] = []
    while not times or (len(times) <= runner.options.runs and times[0] < long_ms):
        start = time.perf_counter()
        result = solve()
        times.append((time.perf_counter() - start) * 1e3)
    return median(times[1:] or times), result


def solve_with_baseline(runner: Runner, case: Case, points: Any) -> float:
    """Returns the weight of the tree."""
    if case.baseline == "cuhc":
        return float(import_module(runner, "cuhc").linkage(points)[:, 2].sum())
    if case.baseline == "quitefastmst":
        module = import_module(runner, "quitefastmst")
        return float(module.mst_euclid(points, case.min_samples - 1)[0].sum(dtype="float64"))
    estimator = import_module(runner, "sklearn.cluster").HDBSCAN(case.min_samples, copy=True)
    return float(estimator.fit(points)._single_linkage_tree_["value"].sum())


def check_lightest_edges(runner: Runner, case: Case, points: Any, forest: Any) -> None:
    """At a few points, the lightest tree edge must have the distance of the nearest neighbor. With
    `min_samples` above 1, it must not be below the core distance."""
    numpy = import_module(runner, "numpy")
    u, v, weights = forest.get_unsorted_edges()
    squared_norms = numpy.einsum("ij,ij->i", points, points)
    for point in range(0, len(points), len(points) // CHECKED_POINT_COUNT + 1):
        nearest = (squared_norms - 2 * (points @ points[point])).argsort()[: case.min_samples + 8]
        distances = numpy.linalg.norm(points[nearest].astype(float) - points[point], axis=1)
        expected = numpy.sort(distances)[max(case.min_samples - 1, 1)]
        actual = weights[(u == point) | (v == point)].min()
        if not math.isclose(actual, expected) and (case.min_samples == 1 or actual < expected):
            raise BenchmarkError(f"{case}: point {point} has the edge {actual}, not {expected}")


def measure_cases(runner: Runner, device: str, cases: list[Case]) -> Table:
    if device == "gpu":
        runner.require_gpu()
    mstool = import_module(runner, "mstool")
    columns = ("points", "`min_samples`", "mstool", "baseline", "its time", "speedup")
    table = Table("From a float32 array on the host to the tree. Times in ms.", *columns)
    for case in cases:
        points = generate_points(runner, case)
        mstool.solve_points(
            points[: BLOCK_ROW_COUNT // 8], device=device
        )  # starts CUDA or OpenBLAS
        solve = partial(mstool.solve_points, points, min_samples=case.min_samples, device=device)
        mstool_ms, forest = time_solver(runner, solve, SINGLE_RUN_MS)
        check_lightest_edges(runner, case, points, forest)
        baseline_ms = None
        try:
            if case.baseline:
                baseline_ms, weight = time_solver(
                    runner, partial(solve_with_baseline, runner, case, points), SINGLE_RUN_MS
                )
                if not math.isclose(forest.total, weight, rel_tol=TOLERANCE):
                    raise BenchmarkError(f"{case}: the weight is {forest.total}, not {weight}")
        except UnavailableError as error:
            print_warning(f"{case.baseline} is unavailable: {error}")
        table.add_row(
            f"{case.distribution}, {format_count(len(points))} x {case.dimension}",
            str(case.min_samples),
            mstool_ms,
            case.baseline or "-",
            baseline_ms,
            format_ratio(baseline_ms, mstool_ms),
        )
    return table


def measure_embeddings(runner: Runner, device: str) -> Table:
    return measure_cases(runner, device, GPU_CASES if device == "gpu" else CPU_CASES)


def measure_against_cuhc(runner: Runner) -> Table:
    return measure_cases(runner, "gpu", CUHC_CASES)
