"""A result table for many files."""

import os
import time
from collections.abc import Iterable
from typing import Any

from .options import FilePath
from .solve import solve_file

_COLUMNS = "vertices", "edges", "components", "forest_edges", "total_weight"
_COLUMNS_OF_HEAVIEST_EDGE = "heaviest_u", "heaviest_v", "heaviest_weight"


def _summarize_file(path: FilePath, options: dict[str, Any]) -> dict[str, Any]:
    columns = *_COLUMNS, *_COLUMNS_OF_HEAVIEST_EDGE, "device", "total_ms", "error"
    row: dict[str, Any] = {"file": os.fsdecode(path)} | dict.fromkeys(columns)
    start_seconds = time.perf_counter()
    try:
        forest = solve_file(path, **options)
    except (ValueError, OSError, MemoryError, RuntimeError) as error:
        return row | {"error": str(error)}
    values = (
        forest.vertices,
        None if forest._input.is_batched else forest._graph_edge_count,
        forest.components,
        len(forest),
        forest.total,
    )
    row.update(zip(_COLUMNS, values, strict=True))
    if len(forest) > 0:
        heaviest = (column.tolist()[0] for column in forest.top(1))
        row.update(zip(_COLUMNS_OF_HEAVIEST_EDGE, heaviest, strict=True))
    return row | {"device": forest.device, "total_ms": (time.perf_counter() - start_seconds) * 1e3}


def summarize_files(paths: Iterable[FilePath], **options: Any) -> list[dict[str, Any]]:
    """Returns a row for each file, with the command's --table columns. `options` are solve_file's.

    The row of a file that failed has its `error`, and None for each result.
    """
    if isinstance(paths, str | bytes):
        raise TypeError("paths must be an iterable of paths, not one path")
    return [_summarize_file(path, options) for path in paths]
