"""The base of Forest: the library's solution, its vertices and its edges."""

import math
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from .backends import HOST_BACKEND, Array, ArrayBackend, convert_objects, get_backend, to_numpy
from .graph_arrays import GraphArrays
from .names import VertexNames
from .options import check_integer
from .results import Edges, Source


@dataclass
class GraphInput:
    """What a forest retains of its input, beyond the library's graph."""

    maximum: bool = False
    backend: ArrayBackend = HOST_BACKEND
    arrays: GraphArrays | None = None
    entry_rows: NDArray[Any] | None = None
    """The table row of each entry of `arrays`, if they differ."""
    names: VertexNames | None = None
    source: Source | None = None
    is_batched: bool = False
    """As in mst_graph_info."""
    forest_only_kind: str | None = None
    """If only the forest's edges are stored: the kind of input, for error messages."""


class SolvedGraph:
    vertices: int
    components: int
    device: Literal["cpu", "gpu"]
    total: int | float
    """The exact sum of the weights: an int, or a float that is rounded once."""

    def __init__(self, solution: "_core.Solution", graph_input: GraphInput) -> None:
        self._solution, self._input = solution, graph_input
        self._backend, self._names = graph_input.backend, graph_input.names
        summary = _core.get_summary(solution)
        self._edge_count, self.vertices, self._graph_edge_count, self._max_id = summary[:4]
        self.components, self.device, self.total = summary[4:]
        self._weight_dtype = "float64" if isinstance(self.total, float) else "int64"
        # All results have the same id dtype, since NumPy promotes int64 with uint64 to float64.
        self._id_dtype = "int64" if self._max_id < 2**63 else "uint64"
        self._edge_dtypes = self._id_dtype, self._id_dtype, self._weight_dtype  # of mst_edge

    def __len__(self) -> int:
        """Returns the number of edges."""
        return self._edge_count

    @property
    def source(self) -> Source | None:
        """The format, archive member and columns of the input file or table; else None."""
        return self._input.source

    def _get_columns(self, *, edges: bool, indices: bool, unsorted: bool) -> list[Array]:
        """Returns u, v (as ids), weight and indices, with None for those not requested."""
        backend, graph = self._backend, None
        columns = [
            backend.allocate_array(len(self), dtype) if edges else None
            for dtype in self._edge_dtypes
        ]
        if indices:
            if not self._input.arrays:
                raise ValueError(
                    "indices requires a forest of arrays, a sparse matrix, a table or a graph"
                )
            graph = self._input.arrays.get_descriptor()
        columns.append(backend.allocate_array(len(self), "int64") if indices else None)
        u, v, weight, index = map(backend.get_buffer, columns)
        stream = backend.get_current_stream()
        _core.fill_columns(self._solution, graph, u, v, weight, index, unsorted, stream)
        if indices and self._input.entry_rows is not None:
            columns[3] = self._input.entry_rows[columns[3]]
        return columns

    def _get_host_edges(self, *, unsorted: bool) -> list[NDArray[Any]]:
        """Returns u, v (as ids) and weight as NumPy arrays."""
        columns = self._get_columns(edges=True, indices=False, unsorted=unsorted)
        return [to_numpy(column, "edges") for column in columns[:3]]

    @cached_property
    def edges(self) -> Edges:
        """Sorted by (weight, u, v); in a maximum forest, by (-weight, u, v)."""
        columns = self._get_columns(edges=True, indices=False, unsorted=False)
        return self._decode_edges(columns[:3])

    @cached_property
    def indices(self) -> Array:
        """The index of each of `edges` in the input; among equal duplicates, the first.

        The first access reads the input arrays again, so they must not change before it.
        """
        return self._get_columns(edges=False, indices=True, unsorted=False)[3]

    def get_unsorted_edges(self, *, indices: bool = False) -> tuple[Array, ...]:
        """Returns (u, v, weight), or (u, v, weight, indices), in an unspecified order.

        It is much faster than `edges`, which sorts the forest.
        """
        columns = self._get_columns(edges=True, indices=indices, unsorted=True)
        return (*self._decode_edges(columns[:3]), *columns[3 : 3 + indices])

    def _get_numeric_ids(self, backend: ArrayBackend = HOST_BACKEND) -> Array:
        ids = backend.allocate_array(self.vertices, self._id_dtype)
        _core.fill_ids(self._solution, backend.get_buffer(ids), backend.get_current_stream())
        return ids

    @cached_property
    def ids(self) -> Array:
        """The vertices in ascending order, which is that of labels and of the linkage's leaves.

        The dtype is int64; uint64 if the graph has an id of 2**63 or more; or object for names.
        """
        return self._decode_vertices(self._get_numeric_ids(self._backend))

    def _decode_vertices(self, ids: Array) -> Array:
        return self._names.decode(ids) if self._names else ids

    def _decode_edges(self, columns: Sequence[Array], is_present: Array = None) -> Edges:
        """Replaces the ids of u and v by their names, or by None outside the mask `is_present`."""
        u, v = map(self._decode_vertices, columns[:2])
        if self._names and is_present is not None:
            u[~is_present] = v[~is_present] = None
        return Edges(u, v, columns[2])

    def _encode_vertices(self, vertices: Any, name: str, backend: ArrayBackend) -> Array:
        """Returns `vertices` as an integer array of `backend` with at least one dimension."""
        ids = self._names.encode(vertices, name) if self._names else vertices
        is_on_gpu = backend is not HOST_BACKEND and get_backend(ids) == backend
        dtype = str(ids.dtype).removeprefix("torch.") if is_on_gpu else ""
        if dtype.startswith(("int", "uint")):
            array = ids.reshape(ids.shape or 1)
            if dtype.startswith("int") and 0 not in array.shape:
                check_integer(int(array.min()), f"each id in {name}")
            return array
        if isinstance(ids, Set | Iterator):
            ids = list(ids)
        array = convert_objects(np.atleast_1d(to_numpy(ids, name)), name)
        if array.size > 0:
            if array.dtype.kind not in "iu":
                raise TypeError(
                    f"{name} must contain integers of at most 64 bits, not {array.dtype}"
                )
            check_integer(array.min(), f"each id in {name}")
        return backend.copy_from_host(array.astype(np.int64, copy=False))

    def _convert_edge_rows(self, rows: Any) -> Edges:
        """`rows` is a host buffer of mst_edge."""
        words = np.frombuffer(rows, np.int64).reshape(-1, 3)
        columns = (words[:, index].view(dtype) for index, dtype in enumerate(self._edge_dtypes))
        return self._decode_edges(list(map(self._backend.copy_from_host, columns)))

    def _split_rows(
        self, rows: Array, shape: tuple[int, ...], offset: int, dtypes: Sequence[str]
    ) -> list[Array]:
        """Copies consecutive fields, from the byte `offset` on, out of an array of C structs."""
        count, columns = math.prod(shape), []
        for dtype in dtypes:
            column = self._backend.allocate_array(count, dtype)
            if count > 0:
                column[:] = rows.view(column.dtype).reshape(count, -1)[:, offset // column.itemsize]
            columns.append(column.reshape(shape))
            offset += column.itemsize
        return columns

    def _require_all_edges(self, operation: str) -> None:
        if self._input.forest_only_kind:
            raise ValueError(
                f"{operation} requires every edge of the graph, but {self._input.forest_only_kind} "
                "does not store them"
            )
