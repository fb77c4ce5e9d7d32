"""Computes the forest of a NetworkX or igraph graph."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from .adjacency import flatten_graph
from .backends import is_instance, to_object_array
from .columns import convert_column, is_number, require_weights
from .contexts import get_context
from .forest import Forest
from .graph_arrays import declare_vertices
from .missing import find_first_present
from .names import convert_integer_nodes, rank_nodes
from .options import Options, ignores_weights
from .solve import solve_entries
from .strings import parse_number

_WEIGHT_ATTRIBUTES = "weight", "length", "distance", "cost", "value"
_ID_ATTRIBUTES = "id", "key", "_igraph_index", "_nx_multiedge_key"


class _NetworkXGraph:
    def __init__(self, graph: Any) -> None:
        self._flat = flatten_graph(graph)
        self.nodes, self.sources, self.targets = self._flat[:3]

    def iterate_attribute_names(self) -> Iterable[Hashable]:
        return chain.from_iterable(self._flat.attributes)

    def get_values(self, name: Hashable, default: Any = None) -> Sequence[Any]:
        return self._flat.get_weights(name, default)


class _IgraphGraph:
    def __init__(self, graph: Any) -> None:
        self._edges, self.nodes = graph.es, self._get_nodes(graph)
        endpoints = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64)
        self.sources, self.targets = endpoints.reshape(-1, 2).T

    @staticmethod
    def _get_nodes(graph: Any) -> NDArray[Any]:
        if "name" in graph.vertex_attributes():
            names = graph.vs["name"]
            if len(set(names) - {None}) == len(names):
                return to_object_array(names)
            message = "a vertex name is missing or repeated, so the vertices are numbered from 0"
            warnings.warn(message, stacklevel=4)
        return to_object_array(range(graph.vcount()))

    def iterate_attribute_names(self) -> Iterable[Hashable]:
        return list(self._edges.attributes())

    def get_values(self, name: Hashable, default: Any = None) -> Sequence[Any]:
        """igraph stores an attribute for every edge, so `default` is not needed."""
        return list(self._edges[name])


def _parse_weight(value: Any) -> Any:
    """Graph files, such as OSMnx's, often store numbers as strings."""
    number = parse_number(value) if isinstance(value, str) else None
    return value if number is None else number


def _has_numbers(values: Iterable[Any]) -> bool:
    return is_number(_parse_weight(find_first_present(values)))


def _infer_weight(graph: _NetworkXGraph | _IgraphGraph) -> Hashable:
    """Returns None only if no attribute could be the weight."""
    if "weight" in graph.iterate_attribute_names():
        return "weight"
    names = dict.fromkeys(graph.iterate_attribute_names())
    by_lowercase = {str(name).lower(): name for name in names}
    for standard_name in _WEIGHT_ATTRIBUTES:
        if standard_name in by_lowercase:
            return standard_name if standard_name in names else by_lowercase[standard_name]
    for name in names:
        if str(name).lower() not in _ID_ATTRIBUTES and _has_numbers(graph.get_values(name)):
            raise ValueError(
                f"no edge attribute is named as a weight, but {name!r} has numbers; "
                f"weight={name!r} selects it; unweighted=True ignores the weights"
            )
    return None


def _read_weights(graph: _NetworkXGraph | _IgraphGraph, weight: Hashable) -> NDArray[Any] | None:
    name = _infer_weight(graph) if weight is None else weight
    if name is None:
        return None
    if name not in graph.iterate_attribute_names():
        raise ValueError(f"no edge has the attribute {name!r}")
    values = graph.get_values(name, 1 if weight is not None or name == "weight" else None)
    if str in set(map(type, values)):
        values = list(map(_parse_weight, values))
    description = f"attribute {name!r}"
    return require_weights(convert_column(values, description), description)


def solve_graph(graph: Any, weight: Hashable = None, **options: Unpack[Options]) -> Forest:
    """Solves a NetworkX or igraph graph. Forest.indices refers to `graph.edges` or `graph.es`.

    `weight` is an edge attribute; by default, the first of weight, length, distance, cost and value
    that exists. In NetworkX, an edge without "weight", or without the given attribute, weighs 1.
    """
    source: _NetworkXGraph | _IgraphGraph
    if is_instance(graph, "networkx", "Graph"):
        source = _NetworkXGraph(graph)
    elif is_instance(graph, "igraph", "Graph"):
        source = _IgraphGraph(graph)
    else:
        raise TypeError(f"expected a NetworkX or igraph graph, not {type(graph).__name__}")
    is_weighted = len(source.sources) > 0 and not ignores_weights(options)
    weights = _read_weights(source, weight) if is_weighted else None
    names, ids = None, convert_integer_nodes(source.nodes)
    if ids is None:
        names, ids = rank_nodes(get_context(options), source.nodes)
    arrays = declare_vertices(ids[source.sources], ids[source.targets], weights, ids)
    return solve_entries(*arrays, False, options, names)
