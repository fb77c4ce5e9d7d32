"""Spanning trees of points in low dimensions, through the Python package."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from arrays import import_module
from baselines import parse_values, print_warning
from embeddings import time_solver
from process import BenchmarkError, run_command
from runner import CORE_COUNT, Runner, UnavailableError
from tables import Table, format_count, format_ratio

MIN_SAMPLES = (1, 10)
CLUSTER_COUNT = 1000
TOLERANCE = 1e-5  # the baselines compute in float32
MANY_CORES = 8


def generate_points(runner: Runner, distribution: str, count: int, dimension: int) -> Any:
    """`clustered` has Gaussian clusters whose widths span a factor of 20."""
    numpy = import_module(runner, "numpy")
    random = numpy.random.default_rng(1)
    shape = (max(runner.scale_count(count), 2 * max(MIN_SAMPLES)), dimension)
    if distribution == "uniform":
        return random.random(shape, "float32")
    if distribution == "identical":
        return numpy.ones(shape, "float32")
    if distribution == "lattice":
        side = math.ceil(shape[0] ** (1 / dimension))
        sites = numpy.unravel_index(random.permutation(shape[0]), (side,) * dimension)
        return numpy.stack(sites, axis=1).astype("float32")
    labels = random.integers(CLUSTER_COUNT, size=shape[0])
    widths = 0.001 * 20 ** random.random((CLUSTER_COUNT, 1), "float32")
    centers = random.random((CLUSTER_COUNT, dimension), "float32")
    return centers[labels] + widths[labels] * random.standard_normal(shape, "float32")


def load_coordinates(runner: Runner, path: Path) -> Any:
    """Returns the points of a DIMACS coordinate file, centered so that float32 represents them."""
    numpy = import_module(runner, "numpy")
    points = numpy.loadtxt(path, "int64", comments=("c", "p"), usecols=(2, 3))
    return (points - points.mean(axis=0).round()).astype("float32")


def iterate_inputs(runner: Runner, count: int, dimensions: list[int]) -> Iterator[tuple[str, Any]]:
    for dimension in dimensions:
        for distribution in ("uniform", "clustered"):
            yield distribution, generate_points(runner, distribution, count, dimension)
    if runner.options.coordinates:
        yield runner.options.coordinates.name, load_coordinates(runner, runner.options.coordinates)


def describe_points(name: str, points: Any) -> str:
    return f"{name}, {format_count(len(points))} x {points.shape[1]}"


def check_weight(baseline: str, actual: float, expected: float) -> None:
    if not math.isclose(actual, expected, rel_tol=TOLERANCE):
        raise BenchmarkError(f"{baseline}: the tree's weight is {actual}, expected {expected}")


def time_mstool(runner: Runner, points: Any, min_samples: int, device: str) -> tuple[float, float]:
    """Returns the time in ms and the weight of the tree."""
    solve = partial(import_module(runner, "mstool").solve_points, min_samples=min_samples)
    return time_solver(runner, lambda: solve(points, device=device).total)


def time_arborx(runner: Runner, points: Any, min_samples: int, expected: float) -> float:
    path = Path(runner.options.data_directory, "points.f32")
    points.tofile(path)
    arguments = map(str, (points.shape[1], min_samples, runner.options.runs))
    run = run_command(runner.options.arborx, path, *arguments)
    path.unlink()
    check_weight("ArborX", parse_values(run, "total_weight")[0], expected)
    return median(parse_values(run, "solve_ms"))


def measure_gpu_points(runner: Runner) -> Table:
    runner.require_gpu()
    cupy = import_module(runner, "cupy")
    caption = "From a float32 array on the GPU to the tree. Times in ms."
    if not runner.options.arborx:
        caption += " ArborX is unavailable."
    table = Table(caption, "points", "`min_samples`", "mstool", "ArborX", "speedup")
    speedups = []
    for name, points in iterate_inputs(runner, 10_000_000, [2, 3]):
        for min_samples in MIN_SAMPLES:
            mstool_ms, weight = time_mstool(runner, cupy.asarray(points), min_samples, "gpu")
            arborx_ms = None
            if runner.options.arborx:
                arborx_ms = time_arborx(runner, points, min_samples, weight)
                speedups.append(arborx_ms / mstool_ms)
            cells = (mstool_ms, arborx_ms, format_ratio(arborx_ms, mstool_ms))
            table.add_row(describe_points(name, points), str(min_samples), *cells)
    if speedups:
        table.add_row("**geometric mean**", "", "", "", format_ratio(geometric_mean(speedups)))
    return table


def load_cpu_baselines(runner: Runner) -> dict[str, Callable[[Any, int], Any]]:
    """Each function returns the weights of the tree. Neither library counts the point itself."""

    def run_quitefastmst(module: Any, points: Any, min_samples: int) -> Any:
        return module.mst_euclid(points, min_samples - 1)[0]

    def run_fast_hdbscan(module: Any, points: Any, min_samples: int) -> Any:
        solve = module.hdbscan.compute_minimum_spanning_tree
        return solve(points, max(min_samples - 1, 1), algorithm="boruvka_sesqui")[0][:, 2]

    baselines: dict[str, Callable[[Any, int], Any]] = {}
    for name, run in {"quitefastmst": run_quitefastmst, "fast_hdbscan": run_fast_hdbscan}.items():
        try:
            baselines[name] = partial(run, import_module(runner, name))
        except UnavailableError as error:
            print_warning(f"{name} is unavailable: {error}")
    return baselines


def measure_cpu_points(runner: Runner) -> Table:
    baselines = load_cpu_baselines(runner)
    caption = (
        "From a float32 array to the tree. Times in ms; the speedup is over the faster baseline."
    )
    table = Table(caption, "points", "`min_samples`", "mstool", *baselines, "speedup")
    sizes = (10_000_000, [2, 3]) if CORE_COUNT >= MANY_CORES else (1_000_000, [2, 3, 5, 8])
    for name, points in iterate_inputs(runner, *sizes):
        for min_samples in MIN_SAMPLES:
            mstool_ms, weight = time_mstool(runner, points, min_samples, "cpu")
            times = []
            for baseline, solve in baselines.items():
                solve(points[:2000], min_samples)  # so that no compilation is timed
                baseline_ms, weights = time_solver(runner, partial(solve, points, min_samples))
                check_weight(baseline, float(weights.sum(dtype="float64")), weight)
                times.append(baseline_ms)
            speedup = format_ratio(min(times, default=None), mstool_ms)
            cells: list[str | float] = [mstool_ms, *times, speedup]
            table.add_row(describe_points(name, points), str(min_samples), *cells)
    return table


def measure_tied_points(runner: Runner) -> Table:
    caption = "Times in ms, with the ratio to uniform points. The lattice's rows are shuffled."
    distributions = ("uniform", "identical", "lattice")
    table = Table(caption, "points", "`min_samples`", *distributions)
    for device in runner.devices:
        for dimension in (2, 3):
            inputs = [generate_points(runner, name, 1_000_000, dimension) for name in distributions]
            for min_samples in MIN_SAMPLES:
                times, weights = zip(
                    *(time_mstool(runner, points, min_samples, device) for points in inputs),
                    strict=True,
                )
                check_weight("identical points", weights[1], 0)
                if min_samples == 1:
                    check_weight("the lattice", weights[2], len(inputs[2]) - 1)
                cells = (f"{ms:.1f} ({format_ratio(ms, times[0])})" for ms in times)
                table.add_row(describe_points(device, inputs[0]), str(min_samples), *cells)
    return table
