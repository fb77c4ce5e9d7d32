"""The results of a forest's queries. In a named graph, an array of vertices contains objects."""

from typing import NamedTuple

from .backends import Array


class Edges(NamedTuple):
    """u[i] < v[i], except in a path. Weights are int64 or float64."""

    u: Array
    v: Array
    weight: Array


class Bottlenecks(NamedTuple):
    """One element per pair. Without an edge, `weight` is 0, and `u` and `v` are 0 or None."""

    u: Array
    v: Array
    weight: Array
    connected: Array
    has_edge: Array


class Replacements(NamedTuple):
    """One element per forest edge. For a bridge, the replacement's fields are 0 or None."""

    u: Array
    v: Array
    weight: Array
    replacement_u: Array
    replacement_v: Array
    replacement_weight: Array
    increase: Array
    is_bridge: Array


class Clustering(NamedTuple):
    """One element per vertex, in the order of Forest.ids. Noise has the label -1."""

    labels: Array
    probabilities: Array


class Distribution(NamedTuple):
    """Each quantile is one of the values, as with NumPy's method "inverted_cdf"."""

    size: int
    mean: float
    min: int | float
    p25: int | float
    median: int | float
    p75: int | float
    p90: int | float
    p99: int | float
    max: int | float


class Statistics(NamedTuple):
    """A distribution is None if it has no values, or needs edges that are not stored."""

    graph_degrees: Distribution | None
    forest_degrees: Distribution | None
    component_sizes: Distribution | None
    graph_weights: Distribution | None
    forest_weights: Distribution | None
    isolated_vertices: int
    forest_leaves: int


class Source(NamedTuple):
    """How a file or table was read. A column is a name or a number from 1; None if it has none."""

    format: str | None
    archive_member: str | None
    u_column: str | None
    v_column: str | None
    weight_column: str | None
