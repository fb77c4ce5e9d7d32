"""CuPy arrays and PyTorch tensors. These tests run only if the device under test is "gpu"."""

import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

import mstool
from reference import generate_edges, read_manual_examples, run_kruskal, to_rows


def import_gpu_library(name, device):
    if device != "gpu":
        pytest.skip("requires a GPU")
    return pytest.importorskip(name)


@pytest.fixture
def cupy(device):
    return import_gpu_library("cupy", device)


@pytest.fixture
def torch(device):
    torch = import_gpu_library("torch", device)
    if not torch.cuda.is_available():
        pytest.skip("PyTorch was built without CUDA")
    return torch


@pytest.fixture(params=["cupy", "torch"])
def gpu(request):
    """A common interface to the two libraries."""
    library = request.getfixturevalue(request.param)
    if request.param == "cupy":
        return SimpleNamespace(
            upload=library.asarray,
            is_gpu_array=lambda array: isinstance(array, library.ndarray),
            use_new_stream=lambda: library.cuda.Stream(non_blocking=True),
        )
    return SimpleNamespace(
        upload=lambda array: library.from_numpy(np.array(array)).cuda(),
        is_gpu_array=lambda array: isinstance(array, library.Tensor) and array.is_cuda,
        use_new_stream=lambda: library.cuda.stream(library.cuda.Stream()),
    )


@pytest.mark.parametrize(("id_type", "weight_type"), [("i4", "f4"), ("i8", "f8"), ("i2", "f2")])
def test_results_are_gpu_arrays(rng, gpu, id_type, weight_type):
    u, v, weights = generate_edges(rng, 3000, 9000)
    pairs = gpu.upload(np.stack([u, v], axis=1).astype(id_type))
    forest = mstool.solve_edges(pairs[:, 0], pairs[:, 1], gpu.upload(weights.astype(weight_type)))
    assert forest.device == "gpu"
    assert all(map(gpu.is_gpu_array, [*forest.edges, forest.indices]))
    assert to_rows(*forest.edges, forest.indices) == run_kruskal(u, v, weights)


@pytest.mark.parametrize("tensor_device", ["cpu", "cuda"])
def test_bfloat16_weights_that_require_gradients(torch, tensor_device):
    u, v = torch.tensor([[0, 1, 2], [1, 2, 0]], dtype=torch.uint8, device=tensor_device)
    weights = torch.tensor([0.5, 3, 2], dtype=torch.bfloat16, device=tensor_device)
    assert mstool.solve_edges(u, v, weights.requires_grad_()).total == 2.5


def test_queries_match_the_cpu(rng, gpu):
    u, v, weights = generate_edges(rng, 500, 600)
    matrix = sparse.csr_array((weights, (u, v)), shape=(500, 500))
    cpu_forest = mstool.solve_matrix(matrix, device="cpu")
    gpu_forest = mstool.solve_csr(*map(gpu.upload, (matrix.indptr, matrix.indices, matrix.data)))

    def run_queries(forest, pairs):
        arrays = forest.indices, forest.ids, forest.labels, forest.clusters(count=200)
        arrays += forest.clusters(threshold=1), forest.linkage(to_host=False)
        return [*arrays, *forest.top(9), *forest.top(1), *forest.bottlenecks(*pairs)]

    actual = run_queries(gpu_forest, (gpu.upload(u), gpu.upload(v[::-1])))
    expected = run_queries(cpu_forest, (u, v[::-1]))
    assert all(map(gpu.is_gpu_array, actual))
    assert [array.tolist() for array in actual] == [array.tolist() for array in expected]
    assert gpu_forest.total == cpu_forest.total
    assert np.array_equal(gpu_forest.linkage(), cpu_forest.linkage())


def test_analytics_match_the_cpu(rng, gpu):
    graph = generate_edges(rng, 500, 900)
    cpu_forest = mstool.solve_edges(*graph, vertices=500, device="cpu")
    gpu_forest = mstool.solve_edges(*map(gpu.upload, graph), vertices=500)

    def run_queries(forest):
        tree = forest.steiner_tree(forest.ids[::50])
        arrays = *forest.replacements(), *forest.replacements(top=5), *forest.path(0, 9)
        return [*arrays, *forest.hdbscan(), *tree.edges, tree.indices, tree.terminals]

    actual, expected = run_queries(gpu_forest), run_queries(cpu_forest)
    assert all(map(gpu.is_gpu_array, actual))
    assert [array.tolist() for array in actual] == [array.tolist() for array in expected]
    assert gpu_forest.statistics() == cpu_forest.statistics()
    assert (gpu_forest.to_matrix() != cpu_forest.to_matrix()).nnz == 0
    restored = pickle.loads(pickle.dumps(gpu_forest))
    assert to_rows(*restored.edges, restored.indices) == run_kruskal(*graph)


@pytest.mark.parametrize(("dtype", "dimension"), [("f4", 3), ("f8", 40), ("f2", 2), ("i4", 2)])
def test_points_match_the_cpu(rng, gpu, dtype, dimension):
    points = rng.normal(0, 99, (dimension, 2000)).astype(dtype)
    expected = mstool.solve_points(points.T, min_samples=4, device="cpu")
    actual = mstool.solve_points(gpu.upload(points).T, min_samples=4)
    assert all(map(gpu.is_gpu_array, actual.edges))
    assert to_rows(*actual.edges) == to_rows(*expected.edges)


def test_estimator(rng, gpu):
    pytest.importorskip("sklearn")
    points = rng.normal(size=(500, 2))
    expected, actual = (mstool.HDBSCAN().fit(data) for data in (points, gpu.upload(points)))
    assert gpu.is_gpu_array(actual.labels_)
    assert to_rows(actual.labels_, actual.probabilities_) == to_rows(
        expected.labels_, expected.probabilities_
    )


def test_bottleneck_pairs(gpu):
    forest = mstool.solve_edges(*gpu.upload(np.array([[0, 1, 3], [1, 2, 4], [5, 7, 9]])))
    for dtype in ("i2", "i8", "u1", "u4", "u8"):
        result = forest.bottlenecks(gpu.upload(np.array([[0], [4]], dtype)), [1, 2, 3])
        assert result.weight.tolist() == [[5, 7, 0], [0, 0, 9]]
        assert result.connected.tolist() == [[True, True, False], [False, False, True]]
    ids = gpu.upload(np.array([2, -1, 5]))
    assert forest.bottlenecks(ids[0], 0).u.tolist() == [1]
    assert forest.bottlenecks(ids[:0], ids[:0]).has_edge.tolist() == []
    with pytest.raises(ValueError, match="each id in v must be at least 0, not -1"):
        forest.bottlenecks(0, ids)
    for missing_id, value in ((5, ids[2:]), (2**63, 2**63)):
        with pytest.raises(ValueError, match=f"the graph has no vertex {missing_id}"):
            forest.bottlenecks(0, value)
    with pytest.raises(TypeError, match="u must contain integers"):
        forest.bottlenecks(ids / 2, 0)


def test_no_edges(gpu):
    empty = gpu.upload(np.zeros(0, np.int64))
    forest = mstool.solve_edges(empty, empty, vertices=2)
    assert (to_rows(*forest.edges, forest.indices), forest.labels.tolist()) == ([], [0, 1])
    assert forest.linkage(to_host=False).tolist() == [[0, 1, 1, 2]]


def test_solve_waits_for_the_current_stream(gpu):
    """The first iteration loads the kernels, which synchronizes implicitly."""
    with gpu.use_new_stream():
        u, v = gpu.upload(np.array([[0], [1]]))
        counters = gpu.upload(np.zeros(1 << 24, np.int64))
        for iteration in (1, 2, 3):
            for _ in range(200):
                counters += 1
            assert mstool.solve_edges(u, v, counters[-1:]).total == 200 * iteration


def test_second_gpu(torch):
    if torch.cuda.device_count() < 2:
        pytest.skip("requires two GPUs")
    forest = mstool.solve_edges(*torch.tensor([[0, 1, 2], [1, 2, 0], [2, 4, 1]], device="cuda:1"))
    assert to_rows(*forest.edges, forest.indices) == [(0, 2, 1, 2), (0, 1, 2, 0)]
    assert {array.device.index for array in (*forest.edges, forest.labels)} == {1}
    assert torch.cuda.current_device() == 0


def test_errors(gpu):
    u, v = gpu.upload(np.array([[0, 1], [1, -3]]))
    with pytest.raises(ValueError, match="entry 1: vertex -3 is outside"):
        mstool.solve_edges(u, v)
    with pytest.raises(ValueError, match="cannot be solved on the CPU"):
        mstool.solve_edges(u, u, device="cpu")
    with pytest.raises(TypeError, match="weights and targets must use the same array library"):
        mstool.solve_edges(u, u, np.ones(2))


def test_cupy_sparse_matrix(rng, cupy):
    matrix = sparse.csr_matrix(rng.random((40, 40)))
    forest = mstool.solve_matrix(pytest.importorskip("cupyx.scipy.sparse").csr_matrix(matrix))
    assert forest.indices.tolist() == mstool.solve_matrix(matrix).indices.tolist()


def test_manual_example(torch):
    (example,) = read_manual_examples("python")
    namespace = {}
    exec(example, namespace)
    assert namespace["forest"].total == 3
