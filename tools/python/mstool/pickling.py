"""Saves a forest as its vertices and edges, and restores it by solving those."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from .contexts import get_context
from .graph_arrays import GraphArrays, declare_vertices
from .names import rank_columns
from .options import Options, parse_flags
from .results import Source
from .solution import GraphInput, SolvedGraph
from .strings import pack_strings


class SavedForest(NamedTuple):
    edges: list[NDArray[Any]]
    """u, v and weight, with numeric ids."""
    ids: NDArray[Any] | int
    """The count stands for the ids from 0."""
    maximum: bool
    texts: list[str] | None
    nodes: NDArray[Any] | None
    source: Source | None


def save_forest(forest: SolvedGraph) -> SavedForest:
    names, count = forest._names, forest.vertices
    return SavedForest(
        forest._get_host_edges(unsorted=True),
        count if forest._max_id + 1 == count else forest._get_numeric_ids(),
        forest._input.maximum,
        names.texts.tolist() if names else None,
        names.nodes if names else None,
        forest.source,
    )


def _solve_as_text(columns: tuple[Any, ...], options: Options) -> "_core.Solution":
    """Ids of 2**63 or more are valid only in files."""
    import tempfile  # slow to import, and rarely needed

    read_options = "edgelist", None, False, False, 0, None, None, False, False, 0, 0
    with tempfile.NamedTemporaryFile("w") as file:
        rows = zip(*(column.tolist() for column in columns), strict=True)
        file.writelines(f"{u} {v} {weight!r}\n" for u, v, weight in rows)
        file.flush()
        arguments = read_options, parse_flags(options)
        return _core.solve_file(get_context(options), file.name.encode(), *arguments)


def restore_forest(saved: SavedForest, options: Options) -> tuple["_core.Solution", GraphInput]:
    options = options | {"maximum": saved.maximum}
    context, names = get_context(options), None
    if saved.texts is not None:
        names, _ = rank_columns(context, [pack_strings(saved.texts, "names")], ["names"])
        names.nodes = saved.nodes
    graph_input = GraphInput(
        saved.maximum, names=names, source=saved.source, forest_only_kind="an unpickled forest"
    )
    u, v, weights = saved.edges
    if isinstance(saved.ids, int):
        count = saved.ids
    else:
        u, v, weights, count = declare_vertices(u, v, weights, saved.ids)
        if saved.ids.dtype == np.uint64:
            return _solve_as_text((u, v, weights), options), graph_input
    graph = GraphArrays(u, None, v, weights, count, False, options).get_descriptor()
    return _core.solve_arrays(context, graph, names.handle if names else None), graph_input
