"""Tables that are square matrices, with or without labels."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .backends import convert_objects, is_instance
from .columns import Table, are_default_labels, describe_columns, open_table, read_values
from .strings import iterate_values

_TOTAL_LABEL = re.compile("(grand )?(totals?|all|sum)", re.IGNORECASE)
_LABEL_MISMATCH = "the rows and the columns of a square matrix must have the same labels"


class MatrixLabels(NamedTuple):
    rows: list[Any] | None
    columns: list[Any]
    column_indices: list[int]
    """The indices of `columns` in the table."""

    @property
    def are_matching(self) -> bool:
        """Compares them as text, since a CSV header or an Arrow schema has no numbers."""
        return sorted(map(str, self.rows or ())) == sorted(map(str, self.columns))


def _find_labels(table: Table) -> MatrixLabels | None:
    """Returns None if the table is not square, apart from a column with the labels of the rows."""
    indices = list(range(len(table.labels)))
    row_count = table.count_rows(len(indices) + 1)
    if row_count == len(indices):
        rows = None if table.index is None else list(table.index)
        return MatrixLabels(rows, table.labels, indices)
    if row_count != len(indices) - 1:
        return None
    for index in (0, row_count):  # Arrow and Parquet store a pandas index as the last column
        others = indices[:index] + indices[index + 1 :]
        with suppress(TypeError, ValueError):  # the column has neither names nor numbers
            (column,) = table.read_columns([index], describe_columns(table.labels, [index]))
            rows = list(iterate_values(column))
            labels = MatrixLabels(rows, [table.labels[i] for i in others], others)
            if labels.are_matching:
                return labels
    return None


def _check_total_column(values: NDArray[Any], labels: MatrixLabels) -> None:
    """The margins of a pivot table would pass for a vertex."""
    if len(values) < 2 or not _TOTAL_LABEL.fullmatch(str(labels.columns[-1])):
        return
    row = convert_objects(values[:1], "matrix", fills_missing=True)[0]
    if np.isclose(row[-1], np.nansum(row[:-1]), rtol=0.01, atol=0):
        raise ValueError(
            f"the last column, {labels.columns[-1]!r}, is the sum of the others; delete it and its "
            "row, or rename them if they are a vertex"
        )


def _align_labels(values: NDArray[Any], labels: MatrixLabels) -> tuple[NDArray[Any], list[Any]]:
    """Returns the values, with their columns in the order of their rows, and the vertices."""
    _check_total_column(values, labels)
    rows, columns, _ = labels
    if rows is None or rows == columns:
        return values, columns
    if labels.are_matching:
        indices = {str(label): index for index, label in enumerate(columns)}
        order = [indices[str(label)] for label in rows]
        return values if order == sorted(order) else values[:, order], rows
    if are_default_labels(rows):
        return values, columns
    if are_default_labels(columns):
        return values, rows
    raise ValueError(_LABEL_MISMATCH)


def unpack_matrix(frame: Any) -> tuple[NDArray[Any], list[Any]]:
    """Returns the values of a square table, with NaN for a missing one, and the vertices."""
    if is_instance(frame, "pandas", "DataFrame") and len(frame) == len(frame.columns):
        labels = MatrixLabels(list(frame.index), list(frame.columns), [])
        return _align_labels(frame.to_numpy(), labels)  # usually without a copy
    table = open_table(frame, uses_index=False)
    if (table_labels := _find_labels(table)) is None:
        raise ValueError(
            f"the table of {len(table.labels)} columns is not a matrix: {_LABEL_MISMATCH}; "
            "solve_table reads each row as an edge"
        )
    return _align_labels(read_values(table, table_labels.column_indices), table_labels)


def _is_symmetric_with_zero_diagonal(values: NDArray[Any]) -> bool:
    """NaN counts as any value."""
    return not (values < values.T).any() and not (np.abs(values.diagonal()) > 0).any()


def detect_matrix(
    table: Table, has_endpoint_labels: bool, drop_zeros: bool
) -> tuple[NDArray[Any], list[Any]] | None:
    """Like unpack_matrix, but returns None for a table that would be an edge list in a file.

    Raises if a file with this table would need a format.
    """
    labels = _find_labels(table)
    if labels is None or len(labels.columns) < 2:
        return None
    has_header = not any(map(are_default_labels, (table.labels, labels.columns)))
    is_labeled = has_header and labels.are_matching
    is_numeric = all(table.is_numeric[index] for index in labels.column_indices)
    if not is_labeled and (has_endpoint_labels or not is_numeric):
        return None
    values = read_values(table, labels.column_indices)
    if not is_labeled and not _is_symmetric_with_zero_diagonal(values):
        return None
    if is_labeled or (has_header and len(values) > 3):
        values, vertices = _align_labels(values, labels)
        if drop_zeros or (values == 0).sum() == (values.diagonal() == 0).sum():
            return values, vertices
    raise ValueError(
        "this table is a square matrix, in which 0 may be a distance, or mean no edge; "
        "solve_distances(table) reads 0 as an edge, and with drop_zeros=True as no edge; "
        "columns='U,V[,W]' reads each row as an edge"
    )
