"""Distance matrices: single linkage against SciPy's, and the time and memory of reading files."""

import math
import random
from collections.abc import Iterator
from functools import partial
from time import perf_counter
from typing import Any

from arrays import import_module, time_call
from inputs import create_file
from process import BenchmarkError
from runner import Runner
from tables import Table, format_count, format_ratio

LINKAGE_POINT_COUNT = 20_000
FILE_ROW_COUNT = 10_000


def scale_side(runner: Runner, count: int) -> int:
    """--scale divides the number of cells."""
    return max(16, round(count / math.sqrt(runner.options.scale)))


def generate_point_sets(numpy: Any, count: int) -> Iterator[tuple[str, Any, str]]:
    """Yields a name, the points and SciPy's metric."""
    rng = numpy.random.default_rng(1)
    yield "uniform", rng.random((count, 3)), "euclidean"
    centers = numpy.sort(rng.integers(0, 4, count))[:, None] * 100
    yield "4 clusters, in order", rng.normal(size=(count, 3)) + centers, "euclidean"
    yield "a line, in order", numpy.sort(rng.random((count, 1)), axis=0), "euclidean"
    yield "13 distinct distances", rng.integers(0, 2, (count, 12)), "cityblock"


def measure_linkage(runner: Runner) -> Table:
    mstool, numpy, distance, hierarchy = (
        import_module(runner, name)
        for name in ("mstool", "numpy", "scipy.spatial.distance", "scipy.cluster.hierarchy")
    )
    count = scale_side(runner, LINKAGE_POINT_COUNT)
    caption = f"Single linkage of {count:,} points' condensed matrix, in ms. SciPy runs once."
    table = Table(caption, "points", "SciPy", "mstool", "speedup")

    def link_with_mstool(matrix: Any) -> Any:
        return mstool.solve_distances(matrix).linkage()

    for name, points, metric in generate_point_sets(numpy, count):
        matrix = distance.pdist(points, metric)
        start = perf_counter()
        expected = hierarchy.linkage(matrix, "single")
        scipy_ms = (perf_counter() - start) * 1e3
        if not numpy.array_equal(link_with_mstool(matrix)[:, 2], expected[:, 2]):
            raise BenchmarkError(f"the merge heights differ from SciPy's for '{name}'")
        mstool_ms = time_call(runner, partial(link_with_mstool, matrix))
        table.add_row(name, scipy_ms, mstool_ms, format_ratio(scipy_ms, mstool_ms))
        del matrix
    return table


def generate_matrix(style: str, row_count: int) -> Iterator[str]:
    """The cell in row u and column v depends on u + v, so that each row is a slice of one list."""
    rng = random.Random(1)
    cells = [f"{rng.random():.6f}" for _ in range(2 * row_count)]
    labels = [f"sample{number}" for number in rng.sample(range(row_count), row_count)]
    yield ",".join(["", *labels]) + "\n" if style == "csv" else f"{row_count}\n"
    for row, label in enumerate(labels):
        fields = [label, *cells[row : 2 * row]]
        if style != "lower":
            fields += ["0", *cells[2 * row + 1 : row + row_count]]
        yield ("," if style == "csv" else " ").join(fields) + "\n"


def measure_matrix_files(runner: Runner) -> Table:
    row_count = scale_side(runner, FILE_ROW_COUNT)
    caption = f"A labeled matrix of {row_count:,} rows, end to end on the CPU."
    table = Table(caption, "file", "size", "time (ms)", "peak memory (MB)")
    styles = {"csv": "square CSV", "square": "square PHYLIP", "lower": "lower PHYLIP"}
    for style, name in styles.items():
        path = runner.options.data_directory / f"matrix-{row_count}.{style}"
        create_file(path, generate_matrix(style, row_count))
        run = runner.repeat_run(runner.run_mstool, "cpu", path, "--format", "distance")
        table.add_row(name, format_count(path.stat().st_size, "B"), run.wall_ms, run.peak_mb)
    return table
