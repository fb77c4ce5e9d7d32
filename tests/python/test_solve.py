"""solve_edges, solve_csr and solve_matrix on host arrays."""

import ctypes
import doctest
import math

import numpy as np
import pytest
from scipy import io, sparse

import mstool
from reference import generate_edges, read_manual_examples, run_kruskal, to_rows


@pytest.mark.parametrize(
    ("id_type", "weight_type"),
    [pair.split() for pair in ("i4 f4", "i8 f8", "u4 u4", "u8 i8", "i2 f2", "u2 u1", "q Q")],
)
@pytest.mark.parametrize("byte_order", "=<>")
@pytest.mark.parametrize("maximum", [False, True])
def test_dtypes(rng, device, id_type, weight_type, byte_order, maximum):
    """newbyteorder makes even the native order explicit in the buffer format, as in "<d"."""
    u, v, weights = generate_edges(rng, 300, 400)
    arrays = [
        np.frombuffer(values.astype(dtype).tobytes(), dtype)  # read-only
        for values, code in ((u, id_type), (v, id_type), (weights, weight_type))
        for dtype in [np.dtype(code).newbyteorder(byte_order)]
    ]
    forest = mstool.solve_edges(*arrays, vertices=310, maximum=maximum, device=device)
    expected = run_kruskal(u, v, weights, maximum)
    assert to_rows(*forest.edges, forest.indices) == expected
    assert (len(forest), forest.components) == (len(expected), 310 - len(expected))
    assert (forest.total, forest.device) == (sum(row[2] for row in expected), device)
    assert isinstance(forest.total, float) == (weight_type[0] == "f")
    assert forest.edges.u.dtype == forest.ids.dtype == forest.top(1).v.dtype == np.int64


def test_arrays_from_loadmat_and_ctypes(device):
    matrix = sparse.csc_array(np.diag([2.5, 4], 1))
    io.savemat("graph.mat", {"u": [0, 1], "weights": [2.5, 4], "matrix": matrix})
    loaded = io.loadmat("graph.mat", spmatrix=False)
    arrays = loaded["u"][0], (ctypes.c_long * 2)(1, 2), loaded["weights"][0]
    expected = [(0, 1, 2.5), (1, 2, 4)]
    assert to_rows(*mstool.solve_edges(*arrays, device=device).edges) == expected
    assert to_rows(*mstool.solve_matrix(loaded["matrix"], device=device).edges) == expected
    assert mstool.minimum_spanning_tree(loaded["matrix"], device=device).data.tolist() == [2.5, 4]


def test_strided_and_unaligned_arrays(rng, device):
    u, v, weights = generate_edges(rng, 50, 200)
    pairs = np.stack([u, v], axis=1)[::-1]
    unaligned = np.frombuffer(b"." + weights[::-1].tobytes(), weights.dtype, offset=1)
    forest = mstool.solve_edges(pairs[:, 0], pairs[:, 1], unaligned, device=device)
    assert to_rows(*forest.edges, forest.indices) == run_kruskal(u[::-1], v[::-1], weights[::-1])


def test_vertices_default_to_the_ids_that_occur(device):
    forest = mstool.solve_edges([2**62 + 1, np.uint64(5), 9], [5, 70, 9], device=device)
    assert forest.ids.tolist() == [5, 9, 70, 2**62 + 1]
    assert forest.labels.tolist() == [0, 1, 0, 0]
    assert to_rows(*forest.edges) == [(5, 70, 1), (5, 2**62 + 1, 1)]
    assert forest.source is None


@pytest.mark.parametrize("vertex_count", [0, 3])
def test_no_edges(device, vertex_count):
    forest = mstool.solve_edges([], range(0), vertices=vertex_count, device=device)
    assert (len(forest), forest.total, forest.components) == (0, 0, vertex_count)
    assert forest.labels.tolist() == forest.ids.tolist() == list(range(vertex_count))
    assert to_rows(*forest.edges, forest.indices, *forest.top(5)) == []
    assert forest.linkage().shape == (max(vertex_count - 1, 0), 4)


def test_totals_are_exact(device):
    path = [0, 1, 2], [1, 2, 3]
    assert mstool.solve_edges(*path, [2**63 - 1] * 3, device=device).total == 3 * (2**63 - 1)
    assert mstool.solve_edges(*path, [1e100, 1, -1e100], device=device).total == 1
    assert mstool.solve_edges(*path, [1, math.inf, 1], device=device).total == math.inf


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [(0, 2, -5, 2), (0, 1, 0, 0)]),
        ({"magnitudes": True}, [(0, 1, 0, 0), (1, 2, 3, 1)]),
        ({"drop_zeros": True}, [(0, 2, -5, 2), (1, 2, 3, 1)]),
        ({"unweighted": True}, [(0, 1, 1, 0), (0, 2, 1, 2)]),
    ],
)
def test_weight_options(device, options, expected):
    forest = mstool.solve_csr([0, 1, 2, 3], [1, 2, 0], [0, 3, -5], device=device, **options)
    assert to_rows(*forest.edges, forest.indices) == expected


@pytest.mark.parametrize("matrix_format", ["coo", "csr", "csc", "lil", "dok"])
def test_sparse_matrices(rng, device, matrix_format):
    u, v, weights = generate_edges(rng, 40, 300)
    matrix = sparse.coo_array((weights, (u, v)), shape=(45, 45)).asformat(matrix_format)
    forest = mstool.solve_matrix(matrix, device=device)
    coo = matrix.tocoo()
    assert to_rows(*forest.edges, forest.indices) == run_kruskal(coo.row, coo.col, coo.data)
    assert forest.vertices == 45


@pytest.mark.parametrize(
    ("arrays", "options", "error", "message"),
    [
        (([0, -1], [1, 1]), {}, ValueError, "entry 1: vertex -1 is outside"),
        (([0, 2**63], [1, 1]), {}, ValueError, f"entry 1: vertex {2**63} is outside"),
        (([0], [1], [math.nan]), {}, ValueError, "entry 0: .*NaN"),
        (([0, 1], [1, 2], [1, 2**63 + 1]), {}, ValueError, "entry 1: .*64-bit integer"),
        (([0], [1], np.ma.array([5], mask=[1])), {}, ValueError, "weights has masked"),
        (([0, 1], [1, 2], [np.int64(2**53 + 1), 0.5]), {}, ValueError, "would be rounded"),
        (([0, 1], [1, 2], [2**63 + 1, -1]), {}, ValueError, "in weights would be rounded"),
        (([0.0], [1]), {}, ValueError, "sources must .*integer"),
        (([0, 1], [1]), {}, ValueError, "sources has length 2, expected 1"),
        (([0], [1], [1, 2]), {}, ValueError, "weights has length 2, expected 1"),
        (([[0]], [1]), {}, ValueError, "sources must have one dimension"),
        (([0], [1], [1j]), {}, TypeError, "weights must contain integers or floats"),
        (([0], [1], ["a"]), {}, TypeError, "weights must contain integers or floats"),
        (([0], None), {}, TypeError, "targets must contain integers or floats"),
        (([0], [1]), {"vertices": -1}, ValueError, "vertices must be at least 0, not -1"),
        (([0], [1]), {"threads": -1}, ValueError, "threads must be at least 0, not -1"),
        (([0], [1]), {"memory": -1}, ValueError, "memory must be at least 0, not -1"),
        (([0], [1]), {"device": "cuda"}, ValueError, "'auto', 'cpu' or 'gpu'"),
        (([0], [1]), {"maximun": True}, TypeError, "unexpected keyword argument 'maximun'"),
    ],
)
def test_invalid_edge_arrays(device, arrays, options, error, message):
    with pytest.raises(error, match=message):
        mstool.solve_edges(*arrays, **{"device": device, **options})


def test_lossless_conversions_are_accepted(device):
    sources = np.ma.array([0, 1], mask=False)
    assert mstool.solve_edges(sources, [1, 2], [2**60, 512.0], device=device).total == 2**60 + 512


def test_invalid_matrices(device):
    with pytest.raises(ValueError, match=r"offsets\[2\] is 1"):
        mstool.solve_csr([0, 2, 1, 2], [1, 2], device=device)
    with pytest.raises(ValueError, match="offsets has length 0, expected 1"):
        mstool.solve_csr([], [], device=device)
    with pytest.raises(ValueError, match="must be square"):
        mstool.solve_matrix(sparse.csr_array((2, 3)))
    with pytest.raises(TypeError, match="expected a sparse matrix"):
        mstool.solve_matrix(np.eye(2))


@pytest.mark.parametrize("byte_order", "=<")
def test_indices_detects_modified_arrays(device, byte_order):
    """This also shows that the array is not copied."""
    weights = np.array([4, 5], np.dtype("i8").newbyteorder(byte_order))
    forest = mstool.solve_edges([0, 1], [1, 2], weights, device=device)
    weights += 1
    with pytest.raises(ValueError, match="the arrays have changed"):
        _ = forest.indices


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("page", "module"),
    [("python.md", "scipy"), ("python-data.md", "pandas"), ("python-analytics.md", "sklearn")],
)
def test_manual_examples(page, module):
    pytest.importorskip(module)
    text = "".join(read_manual_examples("pycon", page))
    examples = doctest.DocTestParser().get_doctest(text, {}, page, None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.failed == 0
    assert results.attempted > 10


@pytest.mark.parametrize("matrix_format", ["csr", "csc", "coo"])
@pytest.mark.parametrize("symmetric", [False, True])
def test_symmetric_matrix(rng, device, matrix_format, symmetric):
    upper = sparse.triu(sparse.random_array((400, 400), density=0.01, rng=rng), 1)
    matrix = (upper + upper.T).tocsr().asformat(matrix_format)
    forest = mstool.solve_matrix(matrix, symmetric=symmetric, device=device)
    unsorted_rows = to_rows(*forest.get_unsorted_edges(indices=True))
    entries = matrix.tocoo()
    expected = run_kruskal(entries.row, entries.col, entries.data)
    assert sorted(unsorted_rows) == sorted(expected)
    assert to_rows(*forest.edges, forest.indices) == expected
    assert sorted(to_rows(*forest.get_unsorted_edges())) == sorted(row[:3] for row in expected)


def test_symmetric_ignores_the_lower_triangle(device):
    csr = [0, 1, 3, 5], [1, 0, 2, 0, 1], [5.0, 1, 7, 2, 7]
    assert mstool.solve_csr(*csr, device=device).total == 3
    assert mstool.solve_csr(*csr, symmetric=True, device=device).total == 12
