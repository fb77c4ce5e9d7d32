"""A drop-in replacement for scipy.sparse.csgraph.minimum_spanning_tree."""

from typing import Any

import numpy as np

from . import _core
from .backends import HOST_BACKEND, to_numpy
from .contexts import get_context
from .options import Device, parse_flags
from .solve import check_square


def _convert_dense_matrix(sparse: Any, csgraph: Any) -> Any:
    """Omits what SciPy omits: the masked entries or, without a mask, 0, NaN and infinity."""
    is_masked = isinstance(csgraph, np.ma.MaskedArray)
    dense = to_numpy(csgraph.data if is_masked else csgraph, "csgraph")
    check_square(dense.shape)
    dense = HOST_BACKEND.convert_input(dense, "csgraph")
    is_edge = ~np.ma.getmaskarray(csgraph) if is_masked else np.isfinite(dense) & (dense != 0)
    matrix_type = sparse.csr_matrix if isinstance(csgraph, np.matrix) else sparse.csr_array
    return matrix_type((dense[is_edge], np.nonzero(is_edge)), shape=dense.shape)


def _sum_duplicates(matrix: Any) -> Any:
    """Sums as SciPy's conversion to float64 does. Without duplicates, integers stay exact."""
    summed = matrix.astype(np.float64)
    summed.sum_duplicates()
    return summed if summed.nnz < matrix.nnz else matrix


def minimum_spanning_tree(
    csgraph: Any, overwrite: bool = False, *, device: Device = "auto", threads: int = 0
) -> Any:
    """Returns the minimum spanning forest of an N x N matrix, as a CSR matrix of float64.

    Each edge has its row and column in `csgraph`, which is not modified even with `overwrite`.
    """
    import scipy.sparse as sparse  # SciPy is optional for the rest of the package

    matrix = csgraph if sparse.issparse(csgraph) else _convert_dense_matrix(sparse, csgraph)
    shape = matrix.shape
    check_square(shape)
    matrix = matrix.tocsr()
    if matrix.dtype.char not in "dgFDG" and not matrix.has_canonical_format:
        matrix = _sum_duplicates(matrix)
    offsets = HOST_BACKEND.convert_input(matrix.indptr, "indptr")
    targets = HOST_BACKEND.convert_input(matrix.indices, "indices")
    weights = HOST_BACKEND.convert_input(matrix.data, "csgraph")
    # GraphArrays and Forest are bypassed, since their overhead is significant for small graphs.
    flags = parse_flags({"device": device})
    graph = None, offsets, targets, weights, len(targets), shape[0], False, flags, None
    solution = _core.solve_arrays(get_context({"threads": threads}), graph)
    edge_count = _core.get_summary(solution)[0]
    offsets = np.empty_like(offsets)
    targets = np.empty(edge_count, targets.dtype)
    weights = np.empty(edge_count, weights.dtype)
    _core.extract_csr(solution, graph, offsets, targets, weights)
    if shape[0] < 2**31:  # SciPy returns int32 indices for any input
        offsets, targets = (
            offsets.astype(np.int32, copy=False),
            targets.astype(np.int32, copy=False),
        )
    matrix_type = sparse.csr_array if isinstance(matrix, sparse.sparray) else sparse.csr_matrix
    return matrix_type((weights.astype(np.float64, copy=False), targets, offsets), shape=shape)
