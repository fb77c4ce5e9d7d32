"""Array operations for NumPy on the host, and for CuPy and PyTorch on a GPU.

CuPy and PyTorch are looked up in sys.modules, never imported: their arrays imply their import.
"""

import math
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from numbers import Integral, Number
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .missing import is_missing, raise_missing_value

Array: TypeAlias = Any  # the three libraries have no common array type

_SUPPORTED_DTYPES = {np.dtype(code) for code in "iIlLqQfd"}


def _get_supported_dtype(dtype: np.dtype[Any], name: str) -> np.dtype[Any]:
    """Returns a 32- or 64-bit dtype in native byte order that represents every value of `dtype`."""
    if dtype.kind not in "biuf" or dtype.itemsize > 8:
        raise TypeError(f"{name} must contain integers or floats of at most 64 bits, not {dtype}")
    return np.dtype(f"{'i' if dtype.kind == 'b' else dtype.kind}{max(dtype.itemsize, 4)}")


def is_instance(value: Any, module_name: str, class_name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module_name), class_name, ()))


def _normalize_tensor(tensor: Any, name: str) -> Any:
    """Returns `tensor` without autograd state or lazy negation, in a dtype of at least 32 bits."""
    if tensor.is_complex():
        raise TypeError(f"{name} must contain integers or floats, not {tensor.dtype}")
    tensor = tensor.detach().resolve_neg()
    if tensor.element_size() >= 4:
        return tensor
    return tensor.float() if tensor.is_floating_point() else tensor.int()


def _check_inferred_floats(values: Any, array: NDArray[Any], name: str) -> NDArray[Any]:
    """Returns `values` as integers if all are, and otherwise as `array`, their float64 form.

    NumPy infers float64 for an empty list, and for integers of both signed and unsigned types.
    """
    is_large = np.abs(array) >= 2**53
    if not is_large.any() and (array != np.trunc(array)).any():
        return array
    objects = np.asarray(values, object)
    if all(isinstance(value, Integral) for value in objects.flat):
        if objects.max(initial=0) < 2**63:
            return objects.astype(np.int64)
        if objects.min() >= 0:
            return objects.astype(np.uint64)
    if any(isinstance(item, Integral) and int(item) != float(item) for item in objects[is_large]):
        raise ValueError(f"an integer in {name} would be rounded by conversion to float64")
    return array


def to_numpy(values: Any, name: str) -> NDArray[Any]:
    """Like np.asarray, but copies from a GPU, and never drops a mask or rounds an integer."""
    if type(values) is np.ndarray:
        return values
    if is_instance(values, "torch", "Tensor"):
        values = _normalize_tensor(values, name).cpu().numpy()
    elif is_instance(values, "cupy", "ndarray"):
        values = values.get()
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked or missing values; remove those entries")
    array = np.asarray(values)
    if hasattr(values, "dtype") or hasattr(values, "dtypes") or array.dtype != np.float64:
        return array
    return _check_inferred_floats(values, array, name)


def _convert_number(item: Any) -> Any:
    """As in Arrow, a Decimal is an integer if it has no fractional digits."""
    if is_instance(item, "decimal", "Decimal"):
        return int(item) if item.as_tuple().exponent == 0 else float(item)
    return float(item) if is_instance(item, "fractions", "Fraction") else item


def convert_objects(array: NDArray[Any], name: str, *, fills_missing: bool = False) -> NDArray[Any]:
    """Converts an array of Python numbers to a numeric dtype. Returns other dtypes unchanged.

    A missing value is an error or, with `fills_missing`, becomes NaN.
    """
    if array.dtype != object or array.ndim == 0:
        return array
    items = array.ravel().tolist()
    if not set(map(type, items)) <= {int, float}:
        for index, item in enumerate(items):
            row = index * len(array) // len(items)
            if is_missing(item):
                items[index] = math.nan if fills_missing else raise_missing_value(name, row)
            elif isinstance(item, Number | np.bool_):
                items[index] = _convert_number(item)
            else:
                raise TypeError(
                    f"{name} has {item!r} in row {row}; expected a number or, for a name, a string"
                )
    return to_numpy(items, name).reshape(array.shape)


def to_object_array(items: Iterable[Any]) -> NDArray[np.object_]:
    """Unlike np.array, it makes one element of an item that is a sequence."""
    if hasattr(items, "to_pylist"):  # PyArrow iterates over its own scalars
        items = items.to_pylist()
    return np.fromiter(items, object)


@dataclass(frozen=True)
class ArrayBackend:
    """NumPy on the host. An instance of a subclass is one library on the GPU `gpu_index`."""

    gpu_index: int | None = None

    def select_device(self) -> Any:
        """Returns the context manager that operations on this backend's arrays require."""
        return nullcontext()

    def convert_input(self, values: Any, name: str) -> Array:
        """Returns `values`, copied unless it is contiguous, aligned and of a supported dtype."""
        array = to_numpy(values, name)
        flags = array.flags
        if flags.c_contiguous and flags.aligned and array.dtype in _SUPPORTED_DTYPES:
            return array
        array = convert_objects(array, name)
        return np.array(array, _get_supported_dtype(array.dtype, name), order="C")

    def convert_floats(self, values: Any, name: str) -> Array:
        """Like convert_input, but integers become float64."""
        array = self.convert_input(values, name)
        if "float" in str(array.dtype):
            return array
        with self.select_device():
            return array.double() if hasattr(array, "double") else array.astype(np.float64)

    def allocate_array(self, length: int, dtype: str) -> Array:
        return np.empty(length, dtype)

    def copy_from_host(self, array: NDArray[Any]) -> Array:
        return np.ascontiguousarray(array)

    def get_current_stream(self) -> int | None:
        return None

    def get_buffer(self, array: Array) -> Any:
        """Returns `array` as a _core.Buffer."""
        if self.gpu_index is None or array is None:
            return array
        interface = array.__cuda_array_interface__
        dtype, size = np.dtype(interface["typestr"]), math.prod(array.shape)
        return interface["data"][0], size * dtype.itemsize, dtype.itemsize, dtype.char


class CuPyBackend(ArrayBackend):
    def select_device(self) -> Any:
        return sys.modules["cupy"].cuda.Device(self.gpu_index)

    def convert_input(self, values: Any, name: str) -> Array:
        with self.select_device():
            return values.astype(_get_supported_dtype(values.dtype, name), order="C", copy=False)

    def allocate_array(self, length: int, dtype: str) -> Array:
        with self.select_device():
            return sys.modules["cupy"].empty(length, dtype)

    def copy_from_host(self, array: NDArray[Any]) -> Array:
        with self.select_device():
            return sys.modules["cupy"].asarray(np.ascontiguousarray(array))

    def get_current_stream(self) -> int:
        with self.select_device():
            return int(sys.modules["cupy"].cuda.get_current_stream().ptr)


class TorchBackend(ArrayBackend):
    def convert_input(self, values: Any, name: str) -> Array:
        return _normalize_tensor(values, name).contiguous()

    def allocate_array(self, length: int, dtype: str) -> Array:
        torch = sys.modules["torch"]
        return torch.empty(length, dtype=getattr(torch, dtype), device=f"cuda:{self.gpu_index}")

    def copy_from_host(self, array: NDArray[Any]) -> Array:
        return sys.modules["torch"].from_numpy(array.copy()).to(f"cuda:{self.gpu_index}")

    def get_current_stream(self) -> int:
        return int(sys.modules["torch"].cuda.current_stream(self.gpu_index).cuda_stream)


HOST_BACKEND = ArrayBackend()


def get_backend(values: Any) -> ArrayBackend:
    if is_instance(values, "torch", "Tensor") and values.is_cuda:
        return TorchBackend(values.device.index)
    if is_instance(values, "cupy", "ndarray"):
        return CuPyBackend(values.device.id)
    return HOST_BACKEND
