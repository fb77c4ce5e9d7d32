"""Converts the columns and tables of NumPy, pandas and Arrow to arrays and Strings."""

import re
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .arrow import ArrowStream
from .backends import convert_objects, is_instance, to_numpy, to_object_array
from .missing import check_not_nan, find_first_present, raise_missing_value
from .strings import Column, Strings, decode_dictionary, pack_strings


def _convert_pandas_array(values: Any, name: str, fills_missing: bool) -> Column:
    if getattr(values.dtype, "storage", None) == "pyarrow":
        return convert_column(values.__arrow_array__(), name, fills_missing)
    if is_instance(values, "pandas", "Categorical"):
        if (is_null := values.codes < 0).any():
            raise_missing_value(name, int(is_null.argmax()))
        dictionary = convert_column(values.categories.to_numpy(), name)
        return decode_dictionary(dictionary, values.codes)
    return convert_column(np.asarray(values), name, fills_missing)


def convert_column(values: Any, name: str, fills_missing: bool = False) -> Column:
    """Returns Strings if `values` has strings, and otherwise a NumPy array, which may have NaN.

    Any other missing value is an error or, among numbers with `fills_missing`, becomes NaN.
    """
    if is_instance(values, "pandas", "Series") or is_instance(values, "pandas", "Index"):
        values = values.array
    if is_instance(values, "pandas.api.extensions", "ExtensionArray"):
        return _convert_pandas_array(values, name, fills_missing)
    if is_instance(values, "pyarrow", "Array"):
        values = sys.modules["pyarrow"].chunked_array([values])
    if hasattr(values, "__arrow_c_stream__"):
        stream = ArrowStream(values)
        if stream.is_table:
            raise ValueError(f"{name} must be one column, not a table")
        return stream.read_columns([0], [name], fills_missing)[0]
    is_list = isinstance(values, list | tuple)
    if is_list and values and isinstance(values[0], str | bytes):
        return pack_strings(values, name)
    array = to_numpy(values, name)
    if array.dtype.kind not in "OSUT" or array.ndim != 1:
        return array
    items = values if is_list else array.tolist()
    if any(isinstance(item, str | bytes) for item in items):
        return pack_strings(items, name)
    return convert_objects(to_object_array(items), name, fills_missing=fills_missing)


def require_numbers(column: Column, name: str) -> NDArray[Any]:
    if isinstance(column, Strings):
        raise TypeError(f"{name} must contain numbers, not strings")
    if column.dtype.kind not in "biuf":
        raise TypeError(f"{name} must contain numbers of at most 64 bits, not {column.dtype}")
    return column


def require_weights(column: Column, name: str) -> NDArray[Any]:
    check_not_nan(column, name)
    return require_numbers(column, name)


def is_number(value: Any) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def _has_numbers(column: Any) -> bool:
    """Without a numeric dtype, the first value that is not missing decides."""
    if (kind := getattr(getattr(column, "dtype", None), "kind", "O")) != "O":
        return kind in "iufm"
    if hasattr(column, "to_pylist"):  # PyArrow iterates over its own scalars
        column = (scalar.as_py() for scalar in column)
    return is_number(find_first_present(column))


class _ColumnList:
    """A table whose columns are Python objects. It has the interface of ArrowStream."""

    def __init__(self, items: Sequence[tuple[Any, Any]], index: Any = None) -> None:
        self.labels = [label for label, _ in items]
        self.index = index
        """A pandas index that is not among the columns."""
        self._columns = [column for _, column in items]
        for label, column in items:
            if len(column) != len(items[0][1]):
                raise ValueError(
                    f"column {label!r} has length {len(column)}, expected {len(items[0][1])}"
                )

    @cached_property
    def is_numeric(self) -> list[bool]:
        return list(map(_has_numbers, self._columns))

    def count_rows(self, limit: int) -> int:
        return min(len(self._columns[0]), limit) if self._columns else 0

    def read_columns(
        self, indices: Sequence[int], names: Sequence[str], fills_missing: bool = False
    ) -> list[Column]:
        pairs = zip(indices, names, strict=True)
        return [convert_column(self._columns[index], name, fills_missing) for index, name in pairs]


Table: TypeAlias = ArrowStream | _ColumnList


def _get_index_levels(frame: Any) -> list[tuple[Any, Any]]:
    """Returns the levels that are named, or are part of a MultiIndex, as reset_index would."""
    index = frame.index
    return [
        (f"level_{level}" if name is None else name, index.get_level_values(level))
        for level, name in enumerate(index.names)
        if (index.nlevels > 1 if name is None else name not in frame.columns)
    ]


def is_table(value: Any) -> bool:
    return hasattr(value, "__arrow_c_stream__") and (
        hasattr(value, "columns") or hasattr(value, "schema")
    )


def open_table(table: Any, *, uses_index: bool = True) -> Table:
    """A DataFrame is read directly, since its stream needs PyArrow and converts every column."""
    if is_instance(table, "pandas", "DataFrame"):
        levels = _get_index_levels(table) if uses_index else []
        return _ColumnList([*levels, *table.items()], None if levels else table.index)
    if isinstance(table, Mapping):
        return _ColumnList(list(table.items()))
    if isinstance(table, np.ndarray) and table.dtype.names:
        return _ColumnList([(name, table[name]) for name in table.dtype.names])
    if hasattr(table, "__arrow_c_stream__") and (stream := ArrowStream(table)).is_table:
        return stream
    raise TypeError(
        "expected a DataFrame, a dict of columns or an Arrow stream of records, "
        f"not {type(table).__name__}"
    )


def read_values(table: Table, indices: Sequence[int]) -> NDArray[Any]:
    """Returns numeric columns as one array of rows, with NaN for a missing value."""
    names = describe_columns(table.labels, indices)
    columns = list(map(require_numbers, table.read_columns(indices, names, True), names))
    return np.array(columns).T if columns else np.empty((0, 0))


def are_default_labels(labels: Sequence[Any]) -> bool:
    """Recognizes those that pandas and Polars generate."""
    return all(str(label).removeprefix("column_") == str(i) for i, label in enumerate(labels))


def _classify_axis(label: Any) -> int:
    """Returns 1 for the label of a latitude, -1 for that of a longitude, and otherwise 0."""
    prefixes = {word[:3].lower() for word in re.findall(r"[A-Z]+[a-z]*|[a-z]+", str(label))}
    return ("lat" in prefixes) - bool(prefixes & {"lon", "lng"})


def are_axes_reversed(longitude: Any, latitude: Any) -> bool:
    """Returns whether the labels of two columns contradict these roles, as in a file's header."""
    return _classify_axis(longitude) > _classify_axis(latitude)


def describe_columns(labels: Sequence[Any], indices: Sequence[int]) -> list[str]:
    return [f"column {labels[index]!r}" for index in indices]
