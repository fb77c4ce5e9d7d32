"""The Forest class and its queries."""

import math
import os
from contextlib import suppress
from functools import cached_property
from numbers import Integral
from typing import Any, Literal

import numpy as np

from . import _core
from .backends import HOST_BACKEND, Array, to_numpy
from .conversions import Conversions
from .coordinates import convert_coordinates
from .options import FilePath, Theme, check_choice, check_integer, parse_theme
from .pickling import SavedForest, restore_forest, save_forest
from .results import Bottlenecks, Clustering, Distribution, Edges, Replacements, Statistics

# The sizes of mst_bottleneck and mst_replacement, and the offset of the former's edge.
_BOTTLENECK_BYTES = 48
_REPLACEMENT_BYTES = 64
_BOTTLENECK_EDGE_OFFSET = 16


class Forest(Conversions):
    """The result of the solve functions. Its arrays are on the device of the input arrays."""

    def __repr__(self) -> str:
        return (
            f"Forest(vertices={self.vertices}, edges={len(self)}, "
            f"components={self.components}, total={self.total}, device='{self.device}')"
        )

    def __getstate__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        attributes = {"_terminal_ids": self._terminal_ids}
        with suppress(ValueError):  # the input has no indices, or has been modified
            attributes["indices"] = to_numpy(self.indices, "indices")
        return tuple(save_forest(self)), attributes

    def __setstate__(self, state: tuple[tuple[Any, ...], dict[str, Any]]) -> None:
        super().__init__(*restore_forest(SavedForest(*state[0]), {}))
        vars(self).update(state[1])

    # ---- Clusters ----

    @cached_property
    def labels(self) -> Array:
        """The component of each vertex. Components count from 0, by their smallest vertex."""
        return self._compute_labels(0, None)

    def clusters(self, *, count: int | None = None, threshold: float | None = None) -> Array:
        """Returns single-linkage labels, numbered like `labels`.

        `count` removes edges from the end of `edges` until there are that many clusters.
        `threshold` removes the edges above that weight or, in a maximum forest, below it.
        """
        if threshold is None and count is not None:
            return self._compute_labels(check_integer(count, "count", minimum=1), None)
        if count is not None or threshold is None:
            raise TypeError("clusters() requires exactly one of count and threshold")
        is_int64 = isinstance(threshold, Integral) and -(2**63) <= int(threshold) < 2**63
        return self._compute_labels(0, int(threshold) if is_int64 else float(threshold))

    def _compute_labels(self, count: int, threshold: float | None) -> Array:
        labels = self._backend.allocate_array(self.vertices, "int32")
        output, stream = self._backend.get_buffer(labels), self._backend.get_current_stream()
        _core.fill_labels(self._solution, count, threshold, output, stream)
        return labels

    def linkage(self, *, to_host: bool = True) -> Array:
        """Returns the linkage matrix for scipy.cluster.hierarchy, as a NumPy array.

        With `to_host=False`, it is an array of the input's library and device instead.
        Components merge at `disconnected_height`. Rejects a maximum forest and negative weights.
        """
        backend = HOST_BACKEND if to_host else self._backend
        row_count = max(self.vertices - 1, 0)
        merges = backend.allocate_array(4 * row_count, "float64")
        output, stream = backend.get_buffer(merges), backend.get_current_stream()
        self.disconnected_height = _core.fill_linkage(self._solution, output, stream) or None
        return merges.reshape(row_count, 4)

    @cached_property
    def disconnected_height(self) -> float | None:
        """The height at which `linkage` merges separate components; None if it merges none."""
        self.linkage(to_host=False)  # assigns the attribute
        return self.disconnected_height

    def hdbscan(
        self,
        min_cluster_size: int = 5,
        *,
        max_cluster_size: int | None = None,
        cluster_selection_method: Literal["eom", "leaf"] = "eom",
        cluster_selection_epsilon: float = 0.0,
        allow_single_cluster: bool = False,
    ) -> Clustering:
        """Returns HDBSCAN's labels and probabilities. The parameters are scikit-learn's.

        The weights are the merge heights, so solve points with `min_samples`.
        """
        if max_cluster_size is not None:
            check_integer(max_cluster_size, "max_cluster_size", minimum=1)
        options = (
            check_integer(min_cluster_size, "min_cluster_size", minimum=2),
            int(max_cluster_size or 0),
            cluster_selection_epsilon,
            check_choice(cluster_selection_method, "cluster_selection_method", ("eom", "leaf")),
            allow_single_cluster,
        )
        backend = self._backend
        result = [backend.allocate_array(self.vertices, dtype) for dtype in ("int32", "float64")]
        labels, probabilities = map(backend.get_buffer, result)
        _core.fill_hdbscan(
            self._solution, options, labels, probabilities, backend.get_current_stream()
        )
        return Clustering(*result)

    # ---- Edges and paths ----

    def top(self, k: int, *, among: Literal["forest", "graph"] = "forest") -> Edges:
        """Returns the k heaviest edges, or all if there are fewer, by descending (weight, u, v)."""
        if check_choice(among, "among", ("forest", "graph")):
            self._require_all_edges("among='graph'")
        k = min(check_integer(k, "k"), self._graph_edge_count if among == "graph" else len(self))
        rows = np.empty(3 * k, np.int64)
        _core.fill_top_edges(self._solution, among == "graph", k, rows)
        return self._convert_edge_rows(rows)

    def bottlenecks(self, u: Any, v: Any) -> Bottlenecks:
        """Returns the heaviest edge on each path from u to v; in a maximum forest, the lightest.

        `u` and `v` broadcast. The first call builds an index of the whole forest.
        """
        backend = self._backend
        with backend.select_device():
            u, v = self._encode_vertices(u, "u", backend), self._encode_vertices(v, "v", backend)
            shape = np.broadcast_shapes(u.shape, v.shape)
            count = math.prod(shape)
            pairs = backend.allocate_array(2 * count, "int64")
            endpoints = pairs.reshape(*shape, 2)
            endpoints[..., 0], endpoints[..., 1] = u, v
            rows = backend.allocate_array(_BOTTLENECK_BYTES * count, "uint8")
            buffers = backend.get_buffer(pairs), backend.get_buffer(rows)
            _core.fill_bottlenecks(self._solution, count, *buffers, backend.get_current_stream())
            dtypes = *self._edge_dtypes, "bool", "bool"
            *edges, connected, has_edge = self._split_rows(
                rows, shape, _BOTTLENECK_EDGE_OFFSET, dtypes
            )
        return Bottlenecks(*self._decode_edges(edges, has_edge), connected, has_edge)

    def path(self, u: Any, v: Any) -> Edges:
        """Returns the edges of the forest path, in order and directed from u to v.

        It is empty if the vertices are equal or not connected.
        """
        ids = [self._encode_vertices(*item, HOST_BACKEND) for item in ((u, "u"), (v, "v"))]
        if ids[0].size != 1 or ids[1].size != 1:
            raise ValueError("u and v must be one vertex each")
        return self._convert_edge_rows(
            _core.find_path(self._solution, ids[0].item(), ids[1].item())
        )

    def _find_replacements(self, top: int | None) -> list[Array]:
        """Returns the columns of Replacements, with numeric ids."""
        self._require_all_edges("finding replacements")
        backend = self._backend
        count = len(self) if top is None else min(check_integer(top, "top"), len(self))
        with backend.select_device():
            rows = backend.allocate_array(_REPLACEMENT_BYTES * count, "uint8")
            output, stream = backend.get_buffer(rows), backend.get_current_stream()
            bridge_count = _core.fill_replacements(
                self._solution, top is not None, count, output, stream
            )
            if top is not None:
                count = min(count, len(self) - bridge_count)
            dtypes = *self._edge_dtypes, *self._edge_dtypes, "float64", "bool"
            return self._split_rows(rows[: _REPLACEMENT_BYTES * count], (count,), 0, dtypes)

    def replacements(self, *, top: int | None = None) -> Replacements:
        """Returns, for each of `edges`, the best other edge that reconnects its two sides.

        `top` selects that many edges whose removal costs most, bridges aside, in descending order.
        """
        *columns, increase, is_bridge = self._find_replacements(top)
        replacements = self._decode_edges(columns[3:], ~is_bridge if self._names else None)
        return Replacements(*self._decode_edges(columns[:3]), *replacements, increase, is_bridge)

    def statistics(self) -> Statistics:
        """Returns the distributions of degrees, component sizes and weights."""
        solution = self._solution
        if self._input.is_batched:  # the library rejects it, but not a graph of its forest
            solution, _ = restore_forest(save_forest(self), {"device": "cpu"})
        distributions, isolated_count, leaf_count = _core.compute_statistics(solution)
        dtypes = "int64", "int64", "int64", self._weight_dtype, self._weight_dtype
        fields: list[Any] = [
            Distribution(size, mean, *np.frombuffer(quantiles, dtype).tolist()) if size else None
            for (size, mean, quantiles), dtype in zip(distributions, dtypes, strict=True)
        ]
        result = Statistics._make([*fields, isolated_count, leaf_count])
        if self._input.forest_only_kind:
            return result._replace(graph_degrees=None, graph_weights=None)
        return result

    # ---- Steiner trees ----

    def steiner_tree(self, terminals: Any = None, *, iterations: int | None = None) -> "Forest":
        """Returns a light subtree of the graph that connects `terminals`, one for each component.

        `terminals` may also be the Path of a file with one on each line. By default they are those
        of a SteinLib or PACE graph. `iterations` counts the local searches: 0 gives Mehlhorn's
        tree, and more never give a heavier one.
        """
        self._require_all_edges("a Steiner tree")
        if isinstance(terminals, os.PathLike):
            terminals = os.fsencode(terminals)
        elif terminals is not None:
            terminals = self._encode_vertices(terminals, "terminals", HOST_BACKEND).ravel()
        options = iterations is not None, check_integer(iterations or 0, "iterations")
        return Forest(_core.solve_steiner(self._solution, terminals, *options), self._input)

    @cached_property
    def _terminal_ids(self) -> Array:
        ids = _core.get_terminals(self._solution)
        return None if ids is None else np.frombuffer(ids, self._id_dtype)

    @property
    def terminals(self) -> Array:
        """The distinct terminals of a Steiner tree, in ascending order; None for another forest."""
        if self._terminal_ids is None:
            return None
        return self._decode_vertices(self._backend.copy_from_host(self._terminal_ids.copy()))

    # ---- Files ----

    def write(
        self,
        path: FilePath,
        *,
        format: str | None = None,
        renumber: bool = False,
        drop_isolated: bool = False,
        coordinates: Any = None,
        keep_columns: bool = False,
    ) -> None:
        """Writes the edges. `format`, such as "csv" or "mtx.gz", overrides the file extension.

        `coordinates` is as in `plot`. `keep_columns` writes the input file's own rows.
        """
        positions, _ = convert_coordinates(self, coordinates)
        options = format, renumber, drop_isolated, positions, keep_columns
        _core.write_forest(self._solution, os.fsencode(path), *options)

    def write_linkage(self, path: FilePath, *, format: str | None = None) -> None:
        """Writes the single-linkage dendrogram, as Newick ("nwk") or as a table."""
        _core.write_linkage(self._solution, os.fsencode(path), format)

    def plot(
        self,
        path: FilePath,
        *,
        coordinates: Any = None,
        geographic: bool | None = None,
        labels: Any = None,
        top: int = 0,
        critical: int = 0,
        steiner: "Forest | None" = None,
        title: str | None = None,
        theme: Theme = "dark",
        format: Literal["png", "svg", "pdf"] | None = None,
    ) -> None:
        """Draws a map or, without coordinates, a labelled tree or a chart of the weights.

        `coordinates` is a path, a table, a dict from vertex to (x, y), or an array with a row for
        each of `ids`; `geographic` says that they are longitudes and latitudes. `labels` colors the
        vertices. It marks the `top` heaviest edges, the `critical` edges whose removal costs most,
        and the Steiner tree `steiner`.
        """
        positions, has_degrees = convert_coordinates(self, coordinates)
        if labels is not None:
            labels = to_numpy(labels, "labels")
            if labels.shape != (self.vertices,) or labels.dtype.kind not in "iub":
                raise ValueError(f"labels must be {self.vertices} integers, one for each vertex")
            labels = np.maximum(labels.astype(np.int32), -1)
        _core.plot_forest(
            self._solution,
            os.fsencode(path),
            (format, title, parse_theme(theme)),
            positions,
            has_degrees if geographic is None else geographic,
            check_integer(top, "top"),
            labels,
            _pack_edges(self._find_replacements(critical)[:3]) if critical else None,
            None if steiner is None else _pack_edges(steiner._get_host_edges(unsorted=True)),
            (self if steiner is None else steiner)._terminal_ids,
        )

    def plot_dendrogram(
        self,
        path: FilePath,
        *,
        title: str | None = None,
        theme: Theme = "dark",
        format: Literal["png", "svg", "pdf"] | None = None,
    ) -> None:
        """Draws the single-linkage dendrogram."""
        _core.plot_linkage(self._solution, os.fsencode(path), (format, title, parse_theme(theme)))


def _pack_edges(columns: list[Array]) -> Array:
    """Returns u, v and weight as a host array of mst_edge."""
    return np.stack([to_numpy(column, "edges").view(np.int64) for column in columns], axis=1)
