"""The NetworkX backend "mstool". It returns the edges of NetworkX's Kruskal, in the same order."""

import math
from collections.abc import Hashable, Iterator
from itertools import compress
from typing import Any, Unpack

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .adjacency import FlatGraph, build_adjacency, flatten_graph, pause_garbage_collection
from .backends import to_object_array
from .options import Resources
from .solve import solve_edges


def convert_from_nx(graph: Any, *args: Any, **kwargs: Any) -> Any:
    """Returns `graph`. Each call reads it again, so a modified weight is never stale."""
    return graph


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result


def _validate_call(graph: Any, algorithm: str) -> None:
    # NetworkX has cached the graph as its own conversion, and would warn about that next time.
    (getattr(graph, "__networkx_cache__", None) or {}).get("backends", {}).pop("mstool", None)
    if graph.is_directed():
        raise nx.NetworkXNotImplemented("not implemented for directed type")
    if algorithm not in ("kruskal", "prim", "boruvka", "borůvka"):
        raise ValueError(f"{algorithm} is not a valid choice for an algorithm.")
    if algorithm.startswith("bor") and graph.is_multigraph():
        raise nx.NetworkXNotImplemented("not implemented for multigraph type")


def _convert_weights(values: list[Any]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Returns an array whose elements compare as `values` do, and a mask of its NaNs."""
    if set(map(type, values)) <= {int, float, np.float64, np.float32, np.int64, np.int32}:
        weights = np.array(values, np.float64)
        if not (np.abs(weights[np.isfinite(weights)]) >= 2**53).any():
            return weights, np.isnan(weights)
    return to_object_array(values), np.fromiter(map(math.isnan, values), bool)


def _get_edge_columns(edges: FlatGraph, indices: NDArray[np.int64]) -> list[NDArray[Any]]:
    """Returns the columns u, v, key (for a multigraph) and attributes of the given edges."""
    endpoints = [edges.nodes[edges.sources[indices]], edges.nodes[edges.targets[indices]]]
    keys = [] if edges.keys is None else [edges.keys[indices]]
    return [*endpoints, *keys, to_object_array(edges.attributes)[indices]]


def _find_forest(
    edges: FlatGraph, weight: Hashable, ignore_nan: bool, maximum: bool, resources: Resources
) -> NDArray[np.int64]:
    """Returns the indices of the forest's edges. Solving on ranks breaks ties by that index."""
    weights, is_nan = _convert_weights(edges.get_weights(weight))
    if is_nan.any() and not ignore_nan:
        edge = tuple(column[0] for column in _get_edge_columns(edges, np.flatnonzero(is_nan)[:1]))
        raise ValueError(f"NaN found as an edge weight. Edge {edge}")
    step = -1 if maximum else 1  # equal weights keep ascending indices in either direction
    order = np.flatnonzero(~is_nan)[::step]
    order = order[np.argsort(weights[order], kind="stable")[::step]]
    endpoints = edges.sources[order], edges.targets[order]
    forest = solve_edges(*endpoints, np.arange(len(order)), vertices=len(edges.nodes), **resources)
    indices: NDArray[np.int64] = order[forest.edges.weight]
    return indices


def _build_tree(graph: Any, edges: FlatGraph, indices: NDArray[np.int64]) -> Any:
    tree = graph.__class__()
    tree.graph.update(graph.graph)
    if type(tree) not in (nx.Graph, nx.MultiGraph):  # a subclass may override the storage
        tree.add_nodes_from(graph.nodes.items())
        tree.add_edges_from(zip(*_get_edge_columns(edges, indices), strict=True))
        return tree
    is_selected = np.zeros(len(edges.sources), bool)  # copies in the order of memory
    is_selected[indices] = True
    values = list(map(dict, compress(edges.attributes, is_selected.tobytes())))
    if edges.keys is not None:
        values = [{key: value} for key, value in zip(edges.keys[is_selected], values, strict=True)]
    value_indices = np.cumsum(is_selected)[indices] - 1
    tree._node = dict(zip(graph._node, map(dict, graph._node.values()), strict=True))
    tree._adj = build_adjacency(
        edges.nodes, (edges.sources[indices], edges.targets[indices], value_indices), values
    )
    return tree


def _define_functions(maximum: bool) -> tuple[Any, Any]:
    def spanning_tree(
        G: Any,
        weight: Hashable = "weight",
        algorithm: str = "kruskal",
        ignore_nan: bool = False,
        **resources: Unpack[Resources],
    ) -> Any:
        _validate_call(G, algorithm)
        with pause_garbage_collection():
            edges = flatten_graph(G)
            return _build_tree(
                G, edges, _find_forest(edges, weight, ignore_nan, maximum, resources)
            )

    def spanning_edges(
        G: Any,
        algorithm: str = "kruskal",
        weight: Hashable = "weight",
        keys: bool = True,
        data: bool = True,
        ignore_nan: bool = False,
        **resources: Unpack[Resources],
    ) -> Iterator[tuple[Any, ...]]:
        def generate_edges() -> Iterator[tuple[Any, ...]]:  # NetworkX raises for NaN on iteration
            edges = flatten_graph(G)
            indices = _find_forest(edges, weight, ignore_nan, maximum, resources)
            u, v, *key, attributes = _get_edge_columns(edges, indices)
            yield from zip(u, v, *(key if keys else []), *[attributes] * bool(data), strict=True)

        _validate_call(G, algorithm)
        return generate_edges()

    return spanning_tree, spanning_edges


minimum_spanning_tree, minimum_spanning_edges = _define_functions(maximum=False)
maximum_spanning_tree, maximum_spanning_edges = _define_functions(maximum=True)
