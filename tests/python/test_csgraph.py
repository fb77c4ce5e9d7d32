"""minimum_spanning_tree: agreement with SciPy, and the documented differences."""

import math
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree as scipy_mst

import mstool


@pytest.fixture
def mst(device):
    return partial(mstool.minimum_spanning_tree, device=device)


def assert_same_matrix(actual, expected):
    assert (type(actual), actual.dtype, actual.shape) == (
        type(expected),
        expected.dtype,
        expected.shape,
    )
    actual.check_format(full_check=True)
    assert actual.indices.dtype == expected.indices.dtype
    assert actual.indptr.dtype == expected.indptr.dtype
    assert actual.nnz == expected.nnz
    assert np.array_equal(actual.toarray(), expected.toarray())


def create_csr(*entries):
    rows, columns, weights = zip(*entries, strict=True)
    return sparse.csr_array((np.array(weights), np.array([rows, columns], np.int32)), shape=(4, 4))


def test_scipy_documentation_example(mst):
    graph = create_csr((0, 1, 8), (0, 3, 3), (1, 2, 2), (1, 3, 5), (2, 3, 6))
    assert_same_matrix(mst(graph), create_csr((0, 3, 3.0), (1, 2, 2.0), (1, 3, 5.0)))


def test_lighter_direction_is_selected_with_its_row_and_column(mst):
    graph = create_csr((0, 1, 7), (1, 0, 2), (3, 2, 4), (1, 1, 1))
    assert_same_matrix(mst(graph), create_csr((1, 0, 2.0), (3, 2, 4.0)))


@pytest.mark.parametrize(
    "matrix_type",
    [
        *(sparse.csr_array, sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix),
        *(sparse.lil_array, sparse.dok_array, np.asarray, np.ndarray.tolist),
        lambda dense: np.ma.masked_array(dense, dense == 0),
    ],
)
@pytest.mark.parametrize("structure", ["general", "symmetric", "lower"])
def test_matrix_types_match_scipy(rng, mst, matrix_type, structure):
    for size, density in ((1, 1), (2, 0), (30, 0.04), (30, 1), (200, 0.02)):
        dense = rng.normal(size=(size, size)) * (rng.random((size, size)) < density)
        dense = {"general": dense, "symmetric": dense + dense.T, "lower": np.tril(dense)}[structure]
        assert_same_matrix(mst(matrix_type(dense)), scipy_mst(matrix_type(dense)))


@pytest.mark.parametrize("matrix_type", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "float32", "float64"])
def test_duplicates_match_scipy_and_remain_in_the_input(mst, matrix_type, dtype):
    weights = np.array([100, 90, 5, 1]).astype(dtype)
    graph = matrix_type((weights.copy(), [1, 1, 2, 3], [0, 4, 4, 4, 4]), shape=(4, 4))
    actual = mst(graph)
    assert np.array_equal(graph.data, weights)
    assert_same_matrix(actual, scipy_mst(graph))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float32"])
def test_result_is_float64(mst, dtype):
    dense = np.diag([3, 1, 2], 1).astype(dtype)
    for graph in (dense, sparse.csr_array(dense)):
        assert_same_matrix(mst(graph), scipy_mst(graph))


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_numpy_matrix_returns_csr_matrix(mst):
    assert type(mst(np.matrix([[0, 1], [0, 0]]))) is sparse.csr_matrix


def test_special_entries_match_scipy(mst):
    dense = np.diag([math.inf, math.nan, -math.inf, -2, 0], 1)
    duplicates = sparse.coo_matrix(([1, 2], ([0, 0], [1, 1])), shape=(2, 2))
    unsorted = sparse.csr_matrix(([5.0, 1, 3, 2], [2, 1, 2, 2], [0, 3, 4, 4]), shape=(3, 3))
    for graph in (
        dense,
        duplicates,
        unsorted,
        create_csr((0, 1, math.inf)),
        sparse.csr_array((0, 0)),
    ):
        assert_same_matrix(mst(graph), scipy_mst(graph))


@pytest.mark.parametrize("graph", [np.ones((2, 3)), np.ones(3), sparse.csr_array((3, 2))])
def test_non_square_matrix_raises(mst, graph):
    with pytest.raises(ValueError, match="must be square"):
        mst(graph)


def test_overwrite_does_not_modify_the_input(rng, mst):
    dense = rng.random((9, 9))
    graph = sparse.csr_array(dense)
    assert_same_matrix(mst(graph, True), mst(graph, overwrite=False))
    assert np.array_equal(graph.toarray(), dense)


def test_ties_are_broken_by_vertex_id(mst):
    assert [ids.tolist() for ids in mst(np.ones((4, 4))).nonzero()] == [[0, 0, 0], [1, 2, 3]]


def test_explicit_zero_is_preserved(mst):
    graph = create_csr((0, 1, 0), (0, 2, 5), (1, 2, 1))
    assert mst(graph).data.tolist() == [0, 1]
    assert np.array_equal(mst(graph).toarray(), scipy_mst(graph).toarray())


def test_weights_are_compared_before_rounding(mst):
    assert mst([[0, 1e-12], [0, 0]]).data.tolist() == [1e-12]
    graph = create_csr((0, 1, 2**60 + 1), (0, 2, 2**60), (1, 2, 1))
    assert mst(graph).indices.tolist() == [2, 2]


def test_int64_indices_return_int32(mst):
    graph = create_csr((0, 1, 2.0))
    graph.indices, graph.indptr = graph.indices.astype(np.int64), graph.indptr.astype(np.int64)
    assert_same_matrix(mst(graph), create_csr((0, 1, 2.0)))


def test_nan_and_unsupported_dtypes_raise(mst):
    with pytest.raises(ValueError, match="NaN"):
        mst(create_csr((0, 1, math.nan)))
    with pytest.raises(TypeError, match="not complex128"):
        mst(create_csr((0, 1, 1j)))
    with pytest.raises(TypeError, match="at most 64 bits"):
        mst(create_csr((0, 1, np.longdouble(1))))
