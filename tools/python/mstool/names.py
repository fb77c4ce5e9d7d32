"""Vertex names. The id of a named vertex is the rank of its name in byte order."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from .backends import to_object_array
from .missing import is_missing
from .strings import Column, Strings, convert_name, pack_strings


class VertexNames:
    """The library's names and, for a graph object, the node that each stands for."""

    def __init__(self, handle: "_core.Names", count: int) -> None:
        self.handle, self.count = handle, count
        self.nodes: NDArray[Any] | None = None

    def decode_texts(self, ids: NDArray[Any]) -> NDArray[Any]:
        flat_ids = ids.astype(np.int64).ravel()
        texts = _core.decode_names(self.handle, flat_ids, len(flat_ids))
        return to_object_array(texts).reshape(ids.shape)

    @cached_property
    def texts(self) -> NDArray[Any]:
        return self.decode_texts(np.arange(self.count))

    def decode(self, ids: NDArray[Any]) -> NDArray[Any]:
        """Returns the names or nodes of `ids`, as an array of objects."""
        if self.nodes is None and 4 * ids.size < self.count:
            return self.decode_texts(ids)
        vertices: NDArray[Any] = (self.texts if self.nodes is None else self.nodes)[ids]
        return vertices

    @cached_property
    def _node_ids(self) -> dict[Hashable, int]:
        assert self.nodes is not None
        return dict(zip(self.nodes, range(self.count), strict=True))

    def find_texts(self, texts: Iterable[Any]) -> NDArray[np.int64]:
        """Returns the id of each name, or -1 if there is no such name."""
        return np.fromiter(map(partial(_core.find_name, self.handle), texts), np.int64)

    def find_vertices(self, vertices: Iterable[Any]) -> NDArray[np.int64]:
        """Like find_texts, but for the nodes if there are any."""
        if self.nodes is None:
            return self.find_texts(map(convert_name, vertices))
        return np.fromiter((self._node_ids.get(vertex, -1) for vertex in vertices), np.int64)

    def _is_one_vertex(self, value: Any) -> bool:
        if self.nodes is not None:
            with suppress(TypeError):  # it is not hashable
                if value in self._node_ids:
                    return True
        return isinstance(value, str | bytes) or not isinstance(value, Iterable)

    def encode(self, vertices: Any, name: str) -> NDArray[np.int64]:
        """Returns the ids of a vertex, an iterable of vertices, or a NumPy array of any shape."""
        if not isinstance(vertices, np.ndarray):
            vertices = to_object_array([vertices] if self._is_one_vertex(vertices) else vertices)
        ids = self.find_vertices(vertices.flat)
        if (ids < 0).any():
            raise ValueError(f"{name}: the graph has no vertex {vertices.flat[ids.argmin()]!r}")
        return ids.reshape(vertices.shape)


def _convert_to_strings(column: Column, name: str) -> Strings:
    """Integers become their decimal text, as in a file."""
    if isinstance(column, Strings):
        return column
    if column.ndim != 1 or (column.dtype.kind not in "iu" and len(column) > 0):
        raise TypeError(f"{name} must be one dimension of strings or integers")
    return pack_strings(list(map(str, column.tolist())), name)


def _check_not_empty(strings: Strings, name: str) -> None:
    row = 0
    for offsets, _, codes in strings.chunks:
        is_empty = offsets[1:] == offsets[:-1]
        if is_empty.any():
            row += int((is_empty if codes is None else is_empty[codes]).argmax())
            raise ValueError(f"{name} has an empty name in row {row}")
        row += len(is_empty if codes is None else codes)


def rank_columns(
    context: "_core.Context", columns: Sequence[Column], names: Sequence[str]
) -> tuple[VertexNames, list[NDArray[np.uint32]]]:
    """Returns the distinct names of all `columns`, and the ids of each column's rows."""
    strings = list(map(_convert_to_strings, columns, names))
    for column, name in zip(strings, names, strict=True):
        _check_not_empty(column, name)
    chunks = [chunk for column in strings for chunk in column.chunks]
    rows = [
        (len(offsets) - 1, offsets.ctypes.data, data.ctypes.data) for offsets, data, _ in chunks
    ]
    counts = [row[0] for row in rows]
    ids = np.empty(sum(counts), np.uint32)
    result = _core.rank_names(context, np.array(rows, np.uint64), len(rows), ids, len(ids))
    if any(chunk.codes is not None for chunk in chunks):
        parts = zip(np.split(ids, np.cumsum(counts[:-1], dtype=int)), chunks, strict=True)
        ids = np.concatenate(
            [part if codes is None else part[codes] for part, (*_, codes) in parts]
        )
    ends = np.cumsum([column.row_count for column in strings])
    return VertexNames(*result), np.split(ids, ends[:-1])


def rank_nodes(context: "_core.Context", nodes: NDArray[Any]) -> tuple[VertexNames, NDArray[Any]]:
    """Names distinct objects by str() or, if that gives invalid or equal names, by their index."""
    if set(map(type, nodes)) - {str, tuple}:
        for index, node in enumerate(nodes):
            if is_missing(node):
                raise ValueError(
                    f"the vertex at index {index} is the missing value {node}; remove or rename it"
                )

    def rank_texts(texts: Iterable[str]) -> tuple[VertexNames, list[NDArray[np.uint32]]]:
        return rank_columns(context, [pack_strings(list(texts), "nodes")], ["nodes"])

    names = None
    with suppress(ValueError):
        names, (ids,) = rank_texts(map(str, nodes))
    if names is None or names.count < len(nodes):
        names, (ids,) = rank_texts(f"{node!a:.200} #{index}" for index, node in enumerate(nodes))
    names.nodes = np.empty_like(nodes)
    names.nodes[ids] = nodes
    return names, ids


def convert_integer_nodes(nodes: NDArray[Any]) -> NDArray[np.int64] | None:
    """Returns the objects `nodes` as ids if they are distinct integers from 0 to 2**63 - 1."""
    types = set(map(type, nodes))
    if bool in types or not all(issubclass(item, int | np.integer) for item in types):
        return None
    if nodes.min(initial=0) < 0 or nodes.max(initial=0) >= 2**63 or len(set(nodes)) < len(nodes):
        return None
    return nodes.astype(np.int64)
