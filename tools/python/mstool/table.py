"""Computes the forest of a table of edges."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from . import _core
from .columns import Table, describe_columns, open_table, require_weights
from .contexts import get_context
from .dense import solve_distances
from .forest import Forest
from .matrix_frames import detect_matrix
from .missing import check_not_nan
from .names import rank_columns
from .options import Options, ignores_weights
from .results import Source
from .solve import solve_entries
from .strings import Column, Strings


def _format_selection(columns: str | Sequence[Any] | None, labels: list[Any]) -> str | None:
    """Returns `columns` as the library takes it. A sequence has exact labels, of any type."""
    if columns is None or isinstance(columns, str):
        return columns
    for label in columns:
        if labels.count(label) != 1:
            raise ValueError(f"the table has {labels.count(label)} columns named {label!r}")
    return ",".join(str(labels.index(label) + 1) for label in columns)


def _convert_ids(column: Column, name: str) -> Column:
    if isinstance(column, Strings) or column.dtype.kind in "iu":
        return column
    if column.dtype.kind != "f":
        raise TypeError(f"{name} must contain integers or strings, not {column.dtype}")
    check_not_nan(column, name)
    is_exact = (np.abs(column) <= 2.0 ** np.finfo(column.dtype).nmant) & (
        column == np.trunc(column)
    )
    if not is_exact.all():
        row = is_exact.argmin()
        raise ValueError(f"{name} has {column[row]} in row {row}, which is not an exact integer")
    return column.astype(np.int64)


def _has_names(column: Column) -> bool:
    return isinstance(column, Strings) or bool(column.min(initial=0) < 0)


def _has_endpoint_labels(context: "_core.Context", table: Table) -> bool:
    """Among more than three columns, the library finds the endpoints only by their names."""
    header = tuple((str(label), False) for label in [*table.labels, "type", "type"])
    try:
        _core.select_columns(context, header, None, True)
    except ValueError:
        return False
    return True


def solve_table(
    table: Any,
    columns: str | Sequence[Any] | None = None,
    *,
    names: bool = False,
    **options: Unpack[Options],
) -> Forest:
    """Solves a table with an edge in each row: a DataFrame, a dict of columns or an Arrow stream.

    The columns are inferred as in a file, unless `columns` lists those of u, v and the weight.
    `names` makes names of integer ids. Forest.indices refers to the rows. Without `columns`, a
    labeled square table is a distance matrix, as in a file.
    """
    table, context = open_table(table), get_context(options)
    if columns is None:
        has_endpoint_labels = _has_endpoint_labels(context, table)
        if matrix := detect_matrix(table, has_endpoint_labels, options.get("drop_zeros", False)):
            cells, vertices = matrix
            return solve_distances(
                cells, names=map(str, vertices) if names else vertices, **options
            )
    is_unweighted = options.get("unweighted", False)
    header = tuple(zip(map(str, table.labels), table.is_numeric, strict=True))
    selection = _format_selection(columns, table.labels)
    *roles, is_negative_closed = _core.select_columns(context, header, selection, is_unweighted)
    role_count = 2 if ignores_weights(options) and not is_negative_closed else 4
    indices = [index for index in roles[:role_count] if index >= 0]
    descriptions = describe_columns(table.labels, indices)
    values = table.read_columns(indices, descriptions)
    endpoints: list[Any] = list(map(_convert_ids, values[:2], descriptions))
    weight_columns = list(map(require_weights, values[2:], descriptions[2:]))
    vertex_names = None
    if names or any(map(_has_names, endpoints)):
        vertex_names, endpoints = rank_columns(context, endpoints, descriptions[:2])
    u, v = endpoints
    weights, rows = weight_columns[0] if weight_columns else None, None
    if is_negative_closed:  # pgRouting: each cost is an entry, unless it is negative
        costs = np.stack(weight_columns, axis=1)
        is_open = ~(costs < 0)
        rows = np.nonzero(is_open)[0]
        u, v, weights = u[rows], v[rows], costs[is_open]
    forest = solve_entries(u, v, weights, 0, False, options, vertex_names)
    u_label, v_label, *weight_labels = (header[index][0] for index in indices)
    forest._input.entry_rows = rows
    forest._input.source = Source(
        "table", None, u_label, v_label, " and ".join(weight_labels) or None
    )
    return forest
