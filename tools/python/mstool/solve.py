"""Computes the forest of a file, of arrays or of a sparse matrix."""

import os
from collections.abc import Sequence
from typing import Any, Literal, Unpack

import numpy as np

from . import _core
from .backends import HOST_BACKEND, get_backend
from .columns import convert_column
from .contexts import get_context
from .forest import Forest
from .graph_arrays import GraphArrays
from .missing import check_not_nan
from .names import VertexNames, rank_columns
from .options import (
    FilePath,
    Metric,
    Options,
    check_choice,
    check_integer,
    parse_flags,
    parse_metric,
)
from .results import Source
from .solution import GraphInput
from .strings import Strings


def solve_file(
    path: FilePath,
    *,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    bipartite: bool = False,
    header: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    weight_type: str | None = None,
    weight: str | None = None,
    names: bool = False,
    points: bool = False,
    metric: Metric = "euclidean",
    min_samples: int | None = None,
    **options: Unpack[Options],
) -> Forest:
    """Solves any file that the mstool command reads. The forest has the file's ids or names.

    A graph that exceeds memory is solved in batches, and only its forest edges are stored.
    """
    if not isinstance(header, bool | None):  # in pandas, header=0 means that there is one
        raise TypeError(f"header must be True, False or None, not {header!r}")
    check_choice(decimal, "decimal", (".", ",", None))
    if not isinstance(columns, str | None):
        columns = ",".join(columns)
    sample_count = 0 if min_samples is None else check_integer(min_samples, "min_samples", 1)
    syntax = format, columns, bipartite, header, ord(decimal or "\0"), weight_type, weight, names
    read_options = *syntax, points, parse_metric(metric), sample_count
    flags = parse_flags(options)
    solution = _core.solve_file(get_context(options), os.fsencode(path), read_options, flags)
    fields, is_batched = _core.get_source(solution)
    source = Source(*(field.decode(errors="replace") or None for field in fields))
    graph_input = GraphInput(
        options.get("maximum", False), source=source, is_batched=bool(is_batched)
    )
    if is_batched:
        graph_input.forest_only_kind = (
            "the forest of a file that is solved in batches to fit in memory"
        )
    if graph_names := _core.get_graph_names(solution):
        graph_input.names = VertexNames(*graph_names)
    return Forest(solution, graph_input)


def _solve_arrays(
    arrays: GraphArrays, options: Options, names: VertexNames | None = None
) -> Forest:
    context = get_context(options, arrays.backend.gpu_index)
    solution = _core.solve_arrays(context, arrays.get_descriptor(), names.handle if names else None)
    maximum = options.get("maximum", False)
    return Forest(solution, GraphInput(maximum, arrays.backend, arrays, names=names))


def solve_entries(
    u: Any,
    v: Any,
    weights: Any,
    vertices: int,
    symmetric: bool,
    options: Options,
    names: VertexNames | None,
) -> Forest:
    """Solves arrays of numeric ids. With `names`, there is a vertex for each."""
    arrays = GraphArrays(
        u, None, v, weights, names.count if names else vertices, symmetric, options
    )
    return _solve_arrays(arrays, options, names)


def _convert_endpoints(values: Any, name: str) -> Any:
    if type(values) is np.ndarray and values.dtype.kind in "iu":
        return values
    if get_backend(values) is not HOST_BACKEND:
        return values
    column = convert_column(values, name)
    check_not_nan(column, name)
    return column


def solve_edges(
    sources: Any,
    targets: Any,
    weights: Any = None,
    *,
    vertices: int = 0,
    symmetric: bool = False,
    **options: Unpack[Options],
) -> Forest:
    """Solves the graph whose entry i joins sources[i] and targets[i].

    Those are integers, strings or categoricals. The vertices are those that occur or, for integers,
    0 to `vertices` - 1. For `symmetric`, see solve_csr.
    """
    vertices, names = check_integer(vertices, "vertices"), None
    u, v = _convert_endpoints(sources, "sources"), _convert_endpoints(targets, "targets")
    if isinstance(u, Strings) or isinstance(v, Strings):
        if vertices:
            raise ValueError("vertices applies to integer ids, not to names")
        names, (u, v) = rank_columns(get_context(options), [u, v], ["sources", "targets"])
    return solve_entries(u, v, weights, vertices, symmetric, options, names)


def solve_csr(
    offsets: Any,
    targets: Any,
    weights: Any = None,
    *,
    symmetric: bool = False,
    **options: Unpack[Options],
) -> Forest:
    """Solves the graph in which vertex r has the neighbors targets[offsets[r]:offsets[r + 1]].

    `symmetric` declares that each edge is stored in both directions, with the same weight. That is
    not checked: entries whose target is less than their source are ignored.
    """
    arrays = GraphArrays(None, offsets, targets, weights, 0, symmetric, options)
    return _solve_arrays(arrays, options)


def check_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"the adjacency matrix must be square, not of shape {shape}")


def solve_matrix(matrix: Any, *, symmetric: bool = False, **options: Unpack[Options]) -> Forest:
    """Solves a SciPy or CuPy sparse matrix. Each stored entry is an edge; none are summed.

    Forest.indices refers to `matrix.data` for CSR, CSC and COO, and else to `matrix.tocoo().data`.
    """
    if not hasattr(matrix, "tocoo"):
        raise TypeError(f"expected a sparse matrix, not {type(matrix).__name__}")
    check_square(matrix.shape)
    if matrix.format in ("csr", "csc"):
        return solve_csr(matrix.indptr, matrix.indices, matrix.data, symmetric=symmetric, **options)
    entries = matrix.tocoo()
    return solve_edges(
        entries.row,
        entries.col,
        entries.data,
        vertices=matrix.shape[0],
        symmetric=symmetric,
        **options,
    )
