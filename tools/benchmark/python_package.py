"""The Python package's minimum_spanning_tree against SciPy's."""

from functools import partial
from statistics import median
from timeit import timeit

from arrays import import_module
from process import BenchmarkError
from runner import Runner
from tables import Table, format_count, format_ratio

# On a small graph, one sample is the mean of enough calls to process this many vertices.
VERTICES_PER_SAMPLE = 100_000


def measure_python(runner: Runner) -> Table:
    mstool, io, sparse, csgraph = (
        import_module(runner, name)
        for name in ("mstool", "scipy.io", "scipy.sparse", "scipy.sparse.csgraph")
    )
    table = Table("Times in ms.", "matrix", "vertices", "SciPy", "mstool", "first call", "speedup")
    small, large = (
        sparse.csr_array(io.mmread(runner.generate_graph("road", ".mtx", count)), dtype=float)
        for count in (round(100 * runner.options.scale), 2_000_000)
    )
    for name, matrix in [
        ("symmetric", small),
        ("symmetric", large),
        ("upper triangle", sparse.triu(large, 0, "csr")),
        ("symmetric, all weights 1", large.astype(bool).astype(float)),
    ]:
        call_scipy = partial(csgraph.minimum_spanning_tree, matrix)
        call_mstool = partial(mstool.minimum_spanning_tree, matrix)
        mstool.release_memory()
        first_ms = timeit(call_mstool, number=1) * 1e3
        if call_mstool().sum() != call_scipy().sum():
            raise BenchmarkError(f"the forest weight differs from SciPy's for '{name}'")
        call_count = VERTICES_PER_SAMPLE // matrix.shape[0] + 1
        samples = [  # interleaved, so that other load on the machine affects both alike
            [timeit(call, number=call_count) for call in (call_scipy, call_mstool)]
            for _ in range(runner.options.runs)
        ]
        times = [median(seconds) / call_count * 1e3 for seconds in zip(*samples, strict=True)]
        table.add_row(name, format_count(matrix.shape[0]), *times, first_ms, format_ratio(*times))
    return table
