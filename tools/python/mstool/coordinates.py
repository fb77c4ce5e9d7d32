"""Converts the `coordinates` argument of Forest.write and Forest.plot."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .backends import is_instance, to_numpy
from .columns import are_axes_reversed, convert_column, describe_columns, open_table
from .contexts import get_any_context
from .names import rank_columns
from .solution import SolvedGraph
from .strings import Column, Strings

# The names of the x and y columns, and whether they are geographic.
_AXIS_NAMES = [
    (("lon", "lng", "long", "longitude"), ("lat", "latitude"), True),
    (("x", "easting"), ("y", "northing"), False),
]


def _find_rows(forest: SolvedGraph, vertices: Column) -> NDArray[Any]:
    """Returns the index of each of `vertices` in Forest.ids, or -1 if it is not there."""
    if forest._names:
        names, (ranks,) = rank_columns(get_any_context(), [vertices], ["coordinates"])
        return forest._names.find_texts(names.texts)[ranks]
    if isinstance(vertices, Strings) or (vertices.dtype.kind not in "iu" and len(vertices) > 0):
        raise TypeError("the vertices of coordinates must be integers, like those of the graph")
    ids = forest._get_numeric_ids()
    vertices = vertices.astype(ids.dtype)
    return np.where(np.isin(vertices, ids), np.searchsorted(ids, vertices), -1)


def _arrange_positions(forest: SolvedGraph, rows: NDArray[Any], positions: NDArray[Any]) -> Any:
    rows, positions = rows[rows >= 0], positions[rows >= 0]
    counts = np.bincount(rows, minlength=forest.vertices)
    if (counts != 1).any():
        row = int((counts != 1).argmax())
        (vertex,) = forest.ids[row : row + 1].tolist()
        raise ValueError(
            f"coordinates has {counts[row]} positions for vertex {vertex!r}, expected 1"
        )
    result = np.empty_like(positions)
    result[rows] = positions
    return result


def _read_table(forest: SolvedGraph, coordinates: Any) -> tuple[Any, bool]:
    table = open_table(coordinates)
    labels = [str(label).lower() for label in table.labels]
    axes, is_geographic = [1, 2] if len(labels) == 3 else [], False
    if axes and are_axes_reversed(*table.labels[1:]):
        axes.reverse()
    for x_names, y_names, are_degrees in reversed(_AXIS_NAMES):
        x, y = (
            [i for i, label in enumerate(labels) if label in names] for names in (x_names, y_names)
        )
        if x and y:
            axes, is_geographic = [x[0], y[0]], are_degrees
    uses_index = 0 in axes and is_instance(coordinates, "pandas", "DataFrame")
    if not axes or (0 in axes and not uses_index):
        raise ValueError("coordinates must have a column of vertices, then x and y or lon and lat")
    indices = axes if uses_index else [*axes, 0]
    columns = table.read_columns(indices, describe_columns(table.labels, indices))
    vertices = convert_column(coordinates.index, "the index") if uses_index else columns[2]
    if any(isinstance(column, Strings) for column in columns[:2]):
        raise TypeError("the x and y columns of coordinates must contain numbers")
    positions = np.array(columns[:2]).T
    return _arrange_positions(forest, _find_rows(forest, vertices), positions), is_geographic


def convert_coordinates(forest: SolvedGraph, coordinates: Any) -> tuple[Any, bool]:
    """Returns a _core.Coordinates, and whether the names of its columns say it is geographic."""
    if coordinates is None:
        return None, False
    if isinstance(coordinates, str | bytes | os.PathLike):
        return os.fsencode(coordinates), False
    is_geographic = False
    if isinstance(coordinates, Mapping):
        rows = (
            forest._names.find_vertices(coordinates)
            if forest._names
            else _find_rows(forest, convert_column(list(coordinates), "coordinates"))
        )
        positions = _arrange_positions(forest, rows, np.array(list(coordinates.values())))
    elif hasattr(coordinates, "__arrow_c_stream__"):
        positions, is_geographic = _read_table(forest, coordinates)
    else:
        positions = to_numpy(coordinates, "coordinates")
    if positions.shape != (forest.vertices, 2):
        raise ValueError(
            f"coordinates must have the shape ({forest.vertices}, 2), not {positions.shape}"
        )
    return np.array(positions, np.float64, order="C"), is_geographic
