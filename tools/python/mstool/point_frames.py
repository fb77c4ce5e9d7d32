"""Tables with a point in each row."""

import csv
import sys
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .backends import to_numpy
from .columns import (
    are_axes_reversed,
    are_default_labels,
    describe_columns,
    is_table,
    open_table,
    read_values,
)
from .options import Metric, Resources
from .solve import solve_file
from .strings import Column, Strings, iterate_values, parse_number

_SAMPLE_ROW_COUNT = 100


def _is_text(column: Column) -> bool:
    """As in a file, a few texts among numbers are errors in a coordinate."""
    if not isinstance(column, Strings):
        return False
    numbers = list(map(parse_number, islice(iterate_values(column), _SAMPLE_ROW_COUNT)))
    return 2 * numbers.count(None) > len(numbers)


def _has_id_column(
    labels: list[Any], first_cell: str | int, metric: Metric, options: Resources
) -> bool:
    """Applies the rules for a file's header, which raise if a column may be no coordinate."""
    import tempfile  # slow to import, and rarely needed

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        rows = [map(str, labels), [first_cell, *[1] * (len(labels) - 1)]]
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
        file.flush()
        try:
            forest = solve_file(file.name, points=True, header=True, metric=metric, **options)
        except ValueError as error:
            if not str(error).startswith(file.name):  # an argument is invalid
                raise
            problem = str(error).partition(": ")[2].partition("; columns=")[0]
            raise ValueError(f"{problem}; pass an array of only the coordinates") from None
    return forest._names is not None


def _read_coordinates(frame: Any, metric: Metric, resources: Resources) -> NDArray[Any]:
    table = open_table(frame, uses_index=False)
    indices, labels = list(range(len(table.labels))), table.labels
    if table.count_rows(sys.maxsize) > 0 and not are_default_labels(labels):
        (column,) = table.read_columns([0], describe_columns(labels, [0]))
        first_cell = "a" if _is_text(column) else 1
        if _has_id_column(labels, first_cell, metric, resources | {"device": "cpu"}):
            del indices[0]
    if metric == "haversine" and len(indices) == 2:
        latitude, longitude = (labels[index] for index in indices)
        if are_axes_reversed(longitude, latitude):
            indices.reverse()
    return read_values(table, indices)


def unpack_points(points: Any, metric: Metric, resources: Resources) -> Any:
    """Converts a table, or a column of vectors, to an array. Returns anything else as it is."""
    if is_table(points):
        return _read_coordinates(points, metric, resources)
    if hasattr(points, "tocoo"):
        raise TypeError("points must be dense; convert a sparse matrix with toarray()")
    if hasattr(points, "to_numpy") or isinstance(points, np.ndarray):
        points = to_numpy(points, "points")
        if points.dtype == object and points.ndim == 1:
            return np.array(points.tolist())
    return points
