"""The input arrays of a graph, validated and converted for the extension."""

from typing import Any

import numpy as np

from . import _core
from .backends import Array, get_backend
from .options import Options, parse_flags


class GraphArrays:
    """Edge arrays or a CSR. A Forest retains it to compute `indices` on first access."""

    def __init__(
        self,
        sources: Any,
        offsets: Any,
        targets: Any,
        weights: Any,
        vertices: int,
        symmetric: bool,
        options: Options,
    ) -> None:
        self.backend = get_backend(targets)
        self.sources = None if sources is None else self._convert_array(sources, "sources")
        self.offsets = None if offsets is None else self._convert_array(offsets, "offsets")
        self.targets = self._convert_array(targets, "targets")
        self.weights = None if weights is None else self._convert_array(weights, "weights")
        self.vertex_count = vertices if self.offsets is None else max(len(self.offsets) - 1, 0)
        self.symmetric = symmetric
        self.flags = parse_flags(options)

    def _convert_array(self, values: Any, name: str) -> Array:
        if get_backend(values) != self.backend:
            raise TypeError(f"{name} and targets must use the same array library and device")
        array = self.backend.convert_input(values, name)
        if array.ndim != 1:
            raise ValueError(f"{name} must have one dimension, not {array.ndim}")
        return array

    def get_descriptor(self) -> "_core.GraphDescriptor":
        arrays = self.sources, self.offsets, self.targets, self.weights
        sources, offsets, targets, weights = map(self.backend.get_buffer, arrays)
        stream = self.backend.get_current_stream()
        counts = len(self.targets), self.vertex_count
        return sources, offsets, targets, weights, *counts, self.symmetric, self.flags, stream


def declare_vertices(u: Any, v: Any, weights: Any, ids: Any) -> tuple[Any, Any, Any, int]:
    """Returns the edge arrays and the `vertices` argument of a graph with the distinct `ids`.

    Unless they count from 0, a self-loop is appended for each, so that it occurs in an entry.
    """
    if len(ids) == 0 or int(ids.max()) + 1 == len(ids):
        return u, v, weights, len(ids)
    if weights is not None:
        weights = np.concatenate([weights, np.ones(len(ids), weights.dtype)])
    return np.concatenate([u, ids]), np.concatenate([v, ids]), weights, 0
