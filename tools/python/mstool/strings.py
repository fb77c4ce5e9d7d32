"""Columns of strings, in the layout that the library ranks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from .missing import is_missing, raise_missing_value


class StringChunk(NamedTuple):
    """String i is the UTF-8 text data[offsets[i]:offsets[i + 1]]. Offsets have 64 bits."""

    offsets: NDArray[Any]
    data: NDArray[np.uint8]
    codes: NDArray[Any] | None = None
    """For a dictionary, the index of each row's string; every string is used by a row."""


class Strings(NamedTuple):
    chunks: list[StringChunk]

    @property
    def row_count(self) -> int:
        return sum(
            len(offsets) - 1 if codes is None else len(codes) for offsets, _, codes in self.chunks
        )


Column: TypeAlias = NDArray[Any] | Strings


def convert_name(item: Any) -> str | None:
    """Returns the text of a string, UTF-8 bytes or an integer, and None for any other object."""
    if isinstance(item, str):
        return item
    if isinstance(item, bytes):
        return item.decode()
    return str(item) if type(item) is int or isinstance(item, np.integer) else None


def parse_number(text: str) -> int | float | None:
    for number_type in (int, float):
        with suppress(ValueError):
            return number_type(text)
    return None


def gather_strings(addresses: NDArray[Any], lengths: NDArray[Any]) -> StringChunk:
    """Copies the strings at `addresses`, whose memory the caller keeps alive."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    data = np.empty(offsets[-1], np.uint8)
    _core.gather_strings(len(lengths), addresses, offsets, data)
    return StringChunk(offsets, data)


def pack_strings(items: Sequence[Any], name: str) -> Strings:
    items = list(items)  # a private copy keeps the strings alive
    addresses, lengths = np.empty((2, len(items)), np.int64)
    if _core.locate_strings(items, addresses, lengths) == len(items):
        return Strings([gather_strings(addresses, lengths)])
    texts = list(map(convert_name, items))
    if None not in texts:
        return pack_strings(texts, name)
    row = texts.index(None)
    if is_missing(items[row]):
        raise_missing_value(name, row)
    raise TypeError(f"{name} must contain strings or integers, but row {row} is {items[row]!r}")


def iterate_values(column: Column) -> Iterator[Any]:
    if not isinstance(column, Strings):
        yield from column.tolist()
        return
    for offsets, data, codes in column.chunks:
        for index in range(len(offsets) - 1) if codes is None else map(int, codes):
            yield data[offsets[index] : offsets[index + 1]].tobytes().decode()


def decode_dictionary(dictionary: Column, codes: NDArray[Any]) -> Column:
    """Returns dictionary[codes]. Unused strings are dropped, so that they are not vertices."""
    if not isinstance(dictionary, Strings):
        numbers: NDArray[Any] = dictionary[codes]
        return numbers
    (chunk,) = dictionary.chunks
    is_used = np.zeros(len(chunk.offsets) - 1, bool)
    is_used[codes] = True
    if not is_used.all():
        starts, lengths = chunk.offsets[:-1][is_used], np.diff(chunk.offsets)[is_used]
        chunk = gather_strings(starts + chunk.data.ctypes.data, lengths)
        codes = (np.cumsum(is_used) - 1)[codes]
    return Strings([chunk._replace(codes=codes)])


def concatenate_columns(parts: list[Any]) -> Column:
    """`parts` are all arrays or all Strings."""
    if len(parts) == 1:
        column: Column = parts[0]
        return column
    if parts and isinstance(parts[0], Strings):
        return Strings([chunk for part in parts for chunk in part.chunks])
    return np.concatenate(parts) if parts else np.empty(0, np.int64)
