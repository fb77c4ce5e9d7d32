"""Converts between arrays and NetworkX's adjacency dictionaries."""

import gc
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from .backends import to_object_array


class FlatGraph(NamedTuple):
    """The edges in the order of `graph.edges`. `sources` and `targets` index `nodes`."""

    nodes: NDArray[Any]
    sources: NDArray[np.int64]
    targets: NDArray[np.int64]
    keys: NDArray[Any] | None
    """None unless the graph is a multigraph."""
    attributes: list[Any]

    def get_weights(self, name: Hashable, default: Any = 1) -> list[Any]:
        return [attributes.get(name, default) for attributes in self.attributes]


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Allocating a dictionary for each node would otherwise start many futile collections."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def flatten_graph(graph: Any) -> FlatGraph:
    nodes, rows = to_object_array(graph._adj), list(graph._adj.values())
    if set(map(type, rows)) - {dict}:  # a view, or custom storage
        rows = list(map(dict, rows))
    indices = dict(zip(nodes, range(len(nodes)), strict=True))
    endpoints = np.empty((sum(map(len, rows)), 2), np.int64)
    values = _core.flatten_rows(rows, indices, graph.is_directed(), endpoints, len(endpoints))
    sources, targets = endpoints[: len(values)].T
    if not graph.is_multigraph():
        return FlatGraph(nodes, sources, targets, None, values)
    counts = np.fromiter(map(len, values), np.int64)
    keys = to_object_array(chain.from_iterable(values))
    attributes = [attributes for by_key in values for attributes in by_key.values()]
    return FlatGraph(nodes, sources.repeat(counts), targets.repeat(counts), keys, attributes)


def build_adjacency(
    nodes: NDArray[Any], edges: Sequence[NDArray[Any]], values: list[Any]
) -> dict[Hashable, dict[Hashable, Any]]:
    """Returns the `_adj` that adding each edge in turn would give.

    `edges` has the indices of u and v into `nodes`, and that of the value into `values`.
    """
    u, v, value_indices = edges
    entries = np.stack([u, v, value_indices, v, u, value_indices], axis=1).reshape(-1, 3)
    count = len(entries)
    order = np.sort(entries[:, 0] * count + np.arange(count)) % max(count, 1)  # stable, by row
    rows: list[dict[Hashable, Any]] = [{} for _ in range(len(nodes))]
    _core.fill_rows(rows, nodes.tolist(), values, entries.take(order, axis=0), count)
    return dict(zip(nodes, rows, strict=True))
