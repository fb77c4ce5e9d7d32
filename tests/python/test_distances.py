"""solve_distances, against Kruskal on the complete graph and against SciPy."""

import io

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import mstool
from reference import NAMES, run_kruskal, to_rows

COUNT = len(NAMES)


def run_kruskal_on_matrix(matrix, maximum=False):
    u, v = np.nonzero(matrix == matrix)
    return [row[:3] for row in run_kruskal(u, v, matrix[u, v], maximum)]


@pytest.mark.parametrize("dtype", ["u1", "i4", "i8", "f4", "f8"])
@pytest.mark.parametrize("maximum", [False, True])
def test_layouts(rng, device, dtype, maximum):
    condensed = rng.integers(9, size=COUNT * (COUNT - 1) // 2).astype(dtype)
    square = squareform(condensed)
    expected = run_kruskal_on_matrix(square, maximum)
    for matrix in (condensed, square, square.T, square.tolist(), square.repeat(2, 1)[:, ::2]):
        forest = mstool.solve_distances(matrix, maximum=maximum, device=device)
        assert to_rows(*forest.edges) == expected
    forest = mstool.solve_distances(np.tril(square).T, symmetric=True, maximum=maximum)
    assert to_rows(*forest.edges) == expected


def test_missing_and_asymmetric_values(rng, device):
    matrix = np.ma.array(rng.random((COUNT, COUNT)), mask=rng.random((COUNT, COUNT)) < 0.97)
    expected = run_kruskal_on_matrix(matrix.filled(np.nan))
    for values in (matrix, matrix.filled(np.nan)):
        forest = mstool.solve_distances(values, device=device)
        assert (to_rows(*forest.edges), forest.vertices) == (expected, COUNT)


def test_linkage_equals_scipy(rng, device):
    distances = pdist(rng.random((300, 3)))
    actual = mstool.solve_distances(distances, device=device).linkage()
    assert np.array_equal(actual, hierarchy.linkage(distances, "single"))


@pytest.mark.parametrize("labels", [NAMES, list(range(5, 5 + 7 * COUNT, 7))], ids=["str", "int"])
def test_labels_in_any_order(rng, device, labels):
    pd, pl = pytest.importorskip("pandas"), pytest.importorskip("polars")
    matrix = squareform(rng.integers(9, size=COUNT * (COUNT - 1) // 2))
    expected = [(labels[u], labels[v], weight) for u, v, weight in run_kruskal_on_matrix(matrix)]
    rows, columns = rng.permutation(COUNT), rng.permutation(COUNT)
    frame = pd.DataFrame(matrix, labels, labels).iloc[rows, columns]
    text = frame.to_csv()
    forests = [
        mstool.solve_distances(frame, device=device),
        mstool.solve_distances(pd.read_csv(io.StringIO(text), index_col=0), device=device),
        mstool.solve_distances(
            pl.from_pandas(frame.rename(columns=str).reset_index()), device=device
        ),
        mstool.solve_distances(squareform(matrix[rows][:, rows]), names=frame.index, device=device),
    ]
    for forest in forests:
        assert (to_rows(*forest.edges), forest.ids.tolist()) == (expected, labels)


@pytest.mark.parametrize("order", "CF")
def test_triangle_of_zeros(device, order):
    upper = np.array([[0, 4, 3], [0, 0, 2], [0, 0, 0]], order=order)
    with pytest.raises(ValueError, match="below the diagonal is 0.*symmetric=True.*drop_zeros="):
        mstool.solve_distances(upper)
    for symmetric in (False, True):
        with pytest.raises(ValueError, match="above the diagonal is 0"):
            mstool.solve_distances(upper.T, symmetric=symmetric)
    assert mstool.solve_distances(upper.T, drop_zeros=True, device=device).total == 5
    assert len(mstool.solve_distances([[0, np.nan], [0, 0]], device=device)) == 1


def test_names_of_other_libraries(device):
    pa = pytest.importorskip("pyarrow")
    construction = pytest.importorskip("Bio.Phylo.TreeConstruction")
    matrix = construction.DistanceMatrix([*"cab"], [[0], [4, 0], [3, 2, 0]])
    for forest in (
        mstool.solve_distances(matrix, device=device),
        mstool.solve_distances([4, 3, 2], names=pa.array([*"cab"]), device=device),
    ):
        assert to_rows(*forest.edges) == [("a", "b", 2), ("b", "c", 3)]


def test_small_matrices(device):
    assert mstool.solve_distances(np.empty((0, 0)), device=device).vertices == 0
    assert mstool.solve_distances([], device=device).vertices == 1
    assert mstool.solve_distances([0], device=device).components == 1
    assert mstool.solve_distances([0], drop_zeros=True, device=device).components == 2


@pytest.mark.any_device
def test_errors():
    for shape in [(), (2,), (2, 3), (2, 2, 2)]:
        with pytest.raises(ValueError, match="must be square, or condensed"):
            mstool.solve_distances(np.ones(shape))
    with pytest.raises(ValueError, match="2 distinct names, but has 1 among 2"):
        mstool.solve_distances([1], names=["a", "a"])
    with pytest.raises(ValueError, match="every edge .* the forest of a distance matrix"):
        mstool.solve_distances([1]).top(1, among="graph")
    pd = pytest.importorskip("pandas")
    for frame in (pd.DataFrame(np.eye(2), [*"ab"], [*"ac"]), pd.DataFrame([[0, 1, 2], [1, 0, 3]])):
        with pytest.raises(ValueError, match="must have the same labels"):
            mstool.solve_distances(frame)
