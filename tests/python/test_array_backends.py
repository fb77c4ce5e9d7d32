"""GPU selection and tensor conversion, with fake CuPy and PyTorch modules that use host memory."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

import mstool
from mstool import _core
from reference import to_rows

FIRST_STREAM = 100  # the current stream of GPU i is FIRST_STREAM + i


class FakeArray:
    def __init__(self, values, gpu_index=None, requires_grad=False):
        self.values, self.requires_grad = np.asarray(values), requires_grad
        self.dtype, self.ndim = self.values.dtype, self.values.ndim
        self.shape, self.itemsize = self.values.shape, self.values.itemsize
        self.device = SimpleNamespace(id=gpu_index, index=gpu_index)
        self.is_cuda = gpu_index is not None
        self.__cuda_array_interface__ = self.values.__array_interface__

    def __len__(self):
        return len(self.values)

    def _wrap(self, values):
        return type(self)(values, self.device.index)

    def __getitem__(self, key):
        return self._wrap(self.values[key])

    def __setitem__(self, key, other):
        assert other.device == self.device
        self.values[key] = other.values

    def reshape(self, *shape):
        return self._wrap(self.values.reshape(*shape))

    def view(self, dtype):
        return self._wrap(self.values.view(dtype))

    def min(self):
        return self.values.min()

    def __array__(self, dtype=None, copy=None):
        if self.is_cuda or self.requires_grad:
            raise RuntimeError("cannot convert an array that is on a GPU or requires gradients")
        return self.values


class FakeTensor(FakeArray):
    numpy = FakeArray.__array__

    def detach(self):
        return FakeTensor(self.values, self.device.index)

    resolve_neg = contiguous = lambda self: self

    def is_complex(self):
        return False

    def element_size(self):
        return self.dtype.itemsize

    def cpu(self):
        return FakeTensor(self.values, None, self.requires_grad)

    def to(self, device):
        return FakeTensor(self.values, int(device.removeprefix("cuda:")))


class FakeCuPyArray(FakeArray):
    def astype(self, dtype, **options):
        return sys.modules["cupy"].asarray(self.values.astype(dtype))

    def get(self):
        return self.values


@pytest.fixture(autouse=True)
def install_fake_modules(monkeypatch):
    device_stack = [0]

    @contextmanager
    def select_device(gpu_index):
        device_stack.append(gpu_index)
        yield
        device_stack.pop()

    cupy = SimpleNamespace(
        ndarray=FakeCuPyArray,
        asarray=lambda values: FakeCuPyArray(values, device_stack[-1]),
        empty=lambda length, dtype: FakeCuPyArray(np.empty(length, dtype), device_stack[-1]),
        cuda=SimpleNamespace(
            Device=select_device,
            get_current_stream=lambda: SimpleNamespace(ptr=FIRST_STREAM + device_stack[-1]),
        ),
    )
    torch = SimpleNamespace(
        Tensor=FakeTensor,
        **{name: np.dtype(name) for name in ("bool", "uint8", "int32", "int64", "float64")},
        from_numpy=FakeTensor,
        empty=lambda length, dtype, device: FakeTensor(np.empty(length, dtype)).to(device),
        cuda=SimpleNamespace(
            current_stream=lambda device=0: SimpleNamespace(cuda_stream=FIRST_STREAM + device)
        ),
    )
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setitem(sys.modules, "torch", torch)
    mstool.release_memory()
    yield
    mstool.release_memory()


@pytest.fixture
def calls(monkeypatch):
    """Records the extension's GPU arguments, and clears each stream so that it runs on the CPU."""
    calls = SimpleNamespace(context_gpus=[], streams=set())
    original = SimpleNamespace(**vars(_core))

    def create_context(threads, memory, gpu_index):
        calls.context_gpus.append(gpu_index)
        return original.create_context(threads, memory, gpu_index)

    def clear_stream(arguments):
        calls.streams.add(arguments[-1])
        return (*arguments[:-1], None)

    def solve_arrays(context, graph, names):
        return original.solve_arrays(context, clear_stream(graph), names)

    def fill_columns(solution, graph, *arguments):
        original.fill_columns(solution, graph and clear_stream(graph), *clear_stream(arguments))

    for function in (create_context, solve_arrays, fill_columns):
        monkeypatch.setattr(_core, function.__name__, function)
    for name in ("fill_ids", "fill_labels", "fill_linkage", "fill_bottlenecks"):
        query = getattr(original, name)
        monkeypatch.setattr(_core, name, lambda *args, query=query: query(*clear_stream(args)))
    return calls


def create_triangle(array_type, gpu_index):
    return [array_type(values, gpu_index) for values in ([0, 1, 2], [1, 2, 0], [2.0, 4, 1])]


@pytest.mark.any_device
@pytest.mark.parametrize("array_type", [FakeCuPyArray, FakeTensor])
def test_context_stream_and_results_use_the_gpu_of_the_arrays(calls, array_type):
    u, v, weights = create_triangle(array_type, 1)
    forest = mstool.solve_edges(u, v, weights, device="cpu")
    columns = *forest.edges, forest.indices
    assert to_rows(*(column.values for column in columns)) == [(0, 2, 1, 2), (0, 1, 2, 0)]
    assert forest.bottlenecks(u, v).weight.values.tolist() == [2, 2, 1]
    results = *columns, forest.ids, forest.labels, *forest.top(1), *forest.bottlenecks(0, 1)
    results += (forest.linkage(to_host=False),)
    assert {(type(result), result.device.id) for result in results} == {(array_type, 1)}
    assert (calls.context_gpus, calls.streams) == ([1], {FIRST_STREAM + 1})


@pytest.mark.any_device
def test_contexts_are_cached_by_gpu(calls):
    for array_type in (FakeCuPyArray, FakeTensor):
        for gpu_index in (1, 0, 1):
            mstool.solve_edges(*create_triangle(array_type, gpu_index), device="cpu")
        mstool.solve_edges([0], [1], device="cpu")
    assert calls.context_gpus == [1, 0, -1]


def test_nonexistent_gpu_raises():
    with pytest.raises(RuntimeError, match="no usable GPU"):
        mstool.solve_edges(*create_triangle(FakeTensor, 999))


@pytest.mark.parametrize("sources", [FakeTensor([0], 0), FakeCuPyArray([0], 1), FakeTensor([0])])
def test_mixed_backends_raise(sources):
    with pytest.raises(TypeError, match="sources and targets must use the same array library"):
        mstool.solve_edges(sources, FakeTensor([1], 1))


def test_cpu_tensors_that_require_gradients(device):
    weights = FakeTensor([2.0, 4, 1], requires_grad=True)
    forest = mstool.solve_edges(FakeTensor([0, 1, 2]), [1, 2, 0], weights, device=device)
    assert forest.indices.tolist() == [2, 0]
    matrix = FakeTensor([[0, 2.5], [0, 0]], requires_grad=True)
    assert mstool.minimum_spanning_tree(matrix, device=device).data.tolist() == [2.5]
