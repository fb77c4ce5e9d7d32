"""Reads a stream of the Arrow PyCapsule interface. It needs no Arrow library."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from itertools import chain
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from .backends import to_numpy
from .missing import raise_missing_value
from .strings import (
    Column,
    StringChunk,
    Strings,
    concatenate_columns,
    decode_dictionary,
    gather_strings,
)

_NUMBER_DTYPES = dict(zip("cCsSiIlLefg", "bBhHiIqQefd", strict=True))
_OFFSET_DTYPES = {"u": "i", "z": "i", "U": "q", "Z": "q"}
_MAX_INLINE_BYTES = 12  # of a string view


class _ArrayReader:
    """One array of a stream. The NumPy arrays that it returns keep the Arrow array alive."""

    def __init__(self, schema: "_core.ArrowSchema", array: "_core.ArrowArray") -> None:
        self.format, _, _, self.dictionary_schema = schema
        self.length, self.offset, self.null_count, self.addresses, self.dictionary, self.owner = (
            array
        )

    def view_buffer(self, index: int, dtype: str, start: int, count: int) -> NDArray[Any]:
        if count == 0:
            return np.empty(0, dtype)
        address = self.addresses[index] + start * np.dtype(dtype).itemsize
        interface = {"data": (address, True), "shape": (count,), "typestr": np.dtype(dtype).str}
        return np.asarray(SimpleNamespace(__array_interface__=interface, owner=self.owner))

    def read_bits(self, index: int) -> NDArray[np.bool_]:
        start, shift = divmod(self.offset, 8)
        packed = self.view_buffer(index, "B", start, (shift + self.length + 7) // 8)
        return np.unpackbits(packed, bitorder="little")[shift : shift + self.length].view(bool)

    def find_nulls(self) -> NDArray[np.bool_] | None:
        """Returns a mask of the rows that are null, or None if there is no such row."""
        if self.format == "n":
            return np.ones(self.length, bool) if self.length else None
        if self.null_count == 0 or not self.addresses or not self.addresses[0]:
            return None
        is_null = ~self.read_bits(0)
        return is_null if is_null.any() else None

    def read_string_views(self) -> StringChunk:
        views = self.view_buffer(1, "i", 4 * self.offset, 4 * self.length).reshape(-1, 4)
        is_null = self.find_nulls()  # only in a dictionary; such a view is undefined
        lengths = views[:, 0] if is_null is None else np.where(is_null, 0, views[:, 0])
        addresses = np.arange(4, 4 + views.nbytes, 16) + views.ctypes.data
        is_long = lengths > _MAX_INLINE_BYTES
        if is_long.any():
            starts = np.array(self.addresses[2:]).take(views[:, 2], mode="clip") + views[:, 3]
            addresses = np.where(is_long, starts, addresses)
        return gather_strings(addresses, lengths)

    def read_decimals(self) -> NDArray[Any]:
        _, scale, bits, *_ = *map(int, self.format[2:].split(",")), 128
        size = bits // 8
        data = self.view_buffer(1, "B", self.offset * size, self.length * size)
        words = data.view("i" if size == 4 else "q").reshape(self.length, -1)
        low = words[:, 0].astype(np.int64)
        is_small = (words[:, 1:] == (low >> 63)[:, None]).all()
        if is_small and scale == 0:
            return low
        if is_small and 0 < scale <= 22 and np.abs(low, dtype=float).max() < 2**53:
            return low / 10.0**scale  # both operands are exact, so it is rounded once
        integers = [int.from_bytes(row.tobytes(), "little", signed=True) for row in words]
        if scale == 0:
            return to_numpy(integers, "a decimal column")
        return np.array([float(Decimal(f"{integer}e{-scale}")) for integer in integers])

    def read_column(self, name: str, first_row: int, fills_missing: bool) -> Column:
        """A null raises, with its row counted from `first_row`, unless it is filled with NaN."""
        if (is_null := self.find_nulls()) is not None:
            if fills_missing and self.dictionary_schema is None:
                values = np.zeros(self.length) if self.format == "n" else self.read_values(name)
                return values if isinstance(values, Strings) else np.where(is_null, np.nan, values)
            raise_missing_value(name, first_row + int(is_null.argmax()))
        column = self.read_values(name)
        if self.dictionary_schema is None or isinstance(column, Strings):
            return column
        dictionary = _ArrayReader(self.dictionary_schema, self.dictionary)
        if (is_null := dictionary.find_nulls()) is not None and is_null[column].any():
            raise_missing_value(name, first_row + int(is_null[column].argmax()))
        return decode_dictionary(dictionary.read_values(name), column)

    def read_values(self, name: str) -> Column:
        if self.format in _NUMBER_DTYPES:
            return self.view_buffer(1, _NUMBER_DTYPES[self.format], self.offset, self.length)
        if self.format in _OFFSET_DTYPES:
            offsets = self.view_buffer(1, _OFFSET_DTYPES[self.format], self.offset, self.length + 1)
            data = self.view_buffer(2, "B", 0, int(offsets[-1]))
            return Strings([StringChunk(offsets.astype(np.int64, copy=False), data)])
        if self.format in ("vu", "vz"):
            return Strings([self.read_string_views()])
        if self.format == "b":
            return self.read_bits(1)
        if self.format.startswith("d:"):
            return self.read_decimals()
        raise TypeError(f"{name} must contain numbers or strings, not Arrow type '{self.format}'")


def _is_numeric(schema: "_core.ArrowSchema") -> bool:
    value_format = (schema[3] or schema)[0]
    return value_format in _NUMBER_DTYPES or value_format.startswith(("d:", "tD"))  # tD: duration


class ArrowStream:
    """A table, or a single column. Only the rows that count_rows has buffered can be read twice."""

    index = None

    def __init__(self, producer: Any) -> None:
        capsule = producer.__arrow_c_stream__()
        schema = _core.get_arrow_schema(capsule)
        self.is_table = schema[0] == "+s"
        self._schemas = schema[2] if self.is_table else (schema,)
        self.labels: list[Any] = [schema[1] for schema in self._schemas]
        self.is_numeric = [_is_numeric(schema) for schema in self._schemas]
        self._buffered_batches: list[Any] = []
        batches = iter(partial(_core.read_arrow_batch, capsule, self.is_table), None)
        self._unread_batches = (batch for batch in batches if batch and batch[0][0] > 0)

    def count_rows(self, limit: int) -> int:
        """Returns the number of rows, or `limit` if that is smaller."""
        row_count = sum(batch[0][0] for batch in self._buffered_batches)
        while row_count < limit and (batch := next(self._unread_batches, None)):
            self._buffered_batches.append(batch)
            row_count += batch[0][0]
        return int(min(row_count, limit))

    def read_columns(
        self, indices: Sequence[int], names: Sequence[str], fills_missing: bool = False
    ) -> list[Column]:
        """`names` describe the columns in errors. `fills_missing` makes NaN of a missing number."""
        parts: list[list[Column]] = [[] for _ in indices]
        row_count = 0
        for batch in chain(self._buffered_batches, self._unread_batches):
            for index, name, chunks in zip(indices, names, parts, strict=True):
                reader = _ArrayReader(self._schemas[index], batch[index])
                chunks.append(reader.read_column(name, row_count, fills_missing))
            row_count += batch[0][0]
        return [concatenate_columns(chunks) for chunks in parts]
