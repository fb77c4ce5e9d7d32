"""Computes the forest of a complete graph: of a distance matrix, or of points."""

import math
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from .backends import (
    HOST_BACKEND,
    convert_objects,
    get_backend,
    is_instance,
    to_numpy,
    to_object_array,
)
from .columns import is_table
from .contexts import get_context
from .forest import Forest
from .matrix_frames import unpack_matrix
from .names import convert_integer_nodes, rank_nodes
from .options import (
    Metric,
    Options,
    Resources,
    check_integer,
    check_keywords,
    parse_device,
    parse_flags,
    parse_metric,
)
from .pickling import restore_forest, save_forest
from .point_frames import unpack_points
from .solution import GraphInput

_MATRIX_KIND = "the forest of a distance matrix"


def _has_zero_triangle(values: NDArray[Any]) -> bool:
    """Returns whether every value below the diagonal is 0, but not every distance above it."""
    if any(values[row, :row].any() for row in reversed(range(len(values)))):
        return False
    return any(np.nan_to_num(values[row, row + 1 :]).any() for row in range(len(values)))


def _check_triangles(values: NDArray[Any], symmetric: bool) -> None:
    """Zeros that fill an unused triangle would replace the distances of the other."""
    if _has_zero_triangle(values.T):
        side, remedy = "above", "the transpose with symmetric=True reads the other triangle"
    elif not symmetric and _has_zero_triangle(values):
        side, remedy = "below", "symmetric=True reads the other triangle"
    else:
        return
    raise ValueError(
        f"every value {side} the diagonal is 0, which may be a distance, or fill an unused "
        f"triangle; {remedy}; drop_zeros=True reads each 0 as no edge"
    )


def _get_vertex_count(shape: tuple[int, ...]) -> int:
    count = (1 + math.isqrt(1 + 8 * shape[0])) // 2 if len(shape) == 1 else shape[0] if shape else 0
    if shape not in ((count, count), (count * (count - 1) // 2,)):
        raise ValueError(
            f"matrix must be square, or condensed with n * (n - 1) / 2 values, not of shape {shape}"
        )
    return count


def _convert_labels(labels: Any, count: int) -> NDArray[Any]:
    nodes = to_object_array(labels.tolist() if isinstance(labels, np.ndarray) else labels)
    if len(nodes) != count or len(set(nodes)) != count:
        raise ValueError(
            f"the matrix needs {count} distinct names, but has {len(set(nodes))} among {len(nodes)}"
        )
    return nodes


def solve_distances(
    matrix: Any, *, names: Any = None, symmetric: bool = False, **options: Unpack[Options]
) -> Forest:
    """Solves a square matrix, or a condensed one as from scipy.spatial.distance.pdist.

    A missing or masked value is no edge. `names` has a vertex for each row; by default, the labels
    of a DataFrame. `symmetric` declares that the values below the diagonal can be ignored.
    """
    *flags, is_unweighted = parse_flags(options)
    if is_unweighted:
        raise ValueError("unweighted does not apply to a distance matrix")
    if hasattr(matrix, "tocoo"):
        raise TypeError("solve_distances requires a dense matrix; solve_matrix takes a sparse one")
    if is_table(matrix):
        matrix, labels = unpack_matrix(matrix)
        names = labels if names is None else names
    elif names is None and is_instance(matrix, "Bio.Phylo.TreeConstruction", "DistanceMatrix"):
        names = matrix.names
    if np.ma.is_masked(matrix):
        matrix = matrix.astype(np.float64).filled(np.nan)
    values = convert_objects(to_numpy(matrix, "matrix"), "matrix", fills_missing=True)
    count = _get_vertex_count(values.shape)
    if values.ndim == 2 and not options.get("drop_zeros"):
        _check_triangles(values, symmetric)
    if values.flags.f_contiguous and not symmetric:
        values = values.T  # the same graph, and no copy
    values = HOST_BACKEND.convert_input(values, "matrix")
    context, graph_input = (
        get_context(options),
        GraphInput(bool(flags[1]), is_batched=True, forest_only_kind=_MATRIX_KIND),
    )
    ranks = ids = None
    if names is not None:
        nodes = _convert_labels(names, count)
        if (ids := convert_integer_nodes(nodes)) is None:
            graph_input.names, ranks = rank_nodes(context, nodes)
        else:
            ids, ranks = np.unique(ids, return_inverse=True)
        ranks = ranks.astype(np.uint32)
    handle = graph_input.names.handle if graph_input.names else None
    arguments = values, count, values.ndim == 1, symmetric, ranks, handle, tuple(flags)
    forest = Forest(_core.solve_distances(context, *arguments), graph_input)
    if ids is None or count == 0 or ids[-1] < count:
        return forest
    saved = save_forest(forest)
    u, v, weights = saved.edges
    saved = saved._replace(edges=[ids[u], ids[v], weights], ids=ids)
    return Forest(restore_forest(saved, options | {"drop_zeros": False})[0], graph_input)


def solve_points(
    points: Any,
    *,
    metric: Metric = "euclidean",
    min_samples: int = 1,
    **resources: Unpack[Resources],
) -> Forest:
    """Solves the complete graph of the rows of `points`, exactly, on the device that stores them.

    Row i is vertex i. For "haversine", a row is a latitude and a longitude in degrees, and weights
    are kilometers; a DataFrame's labels may give the other order. `min_samples` above 1 selects the
    mutual-reachability distance. As in a file, a table's first column may identify the points.
    """
    check_keywords(resources, Resources)
    points = unpack_points(points, metric, resources)
    backend = get_backend(points)
    array = backend.convert_floats(points, "points")
    if array.ndim != 2:
        raise ValueError(f"points must have two dimensions, not {array.ndim}")
    solution = _core.solve_points(
        get_context(resources, backend.gpu_index),
        backend.get_buffer(array),
        array.shape[0],
        array.shape[1],
        parse_metric(metric),
        check_integer(min_samples, "min_samples", minimum=1),
        parse_device(resources),
        backend.get_current_stream(),
    )
    return Forest(solution, GraphInput(backend=backend, forest_only_kind="the forest of points"))
