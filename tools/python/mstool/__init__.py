"""Exact minimum spanning forests, on the GPU or the CPU."""

from typing import TYPE_CHECKING

from ._core import VERSION as __version__
from .contexts import release_memory
from .csgraph import minimum_spanning_tree
from .dense import solve_distances, solve_points
from .file_summaries import summarize_files
from .forest import Forest
from .graph_objects import solve_graph
from .options import Options, Resources
from .progress import show_progress
from .results import Bottlenecks, Clustering, Distribution, Edges, Replacements, Source, Statistics
from .solve import solve_csr, solve_edges, solve_file, solve_matrix
from .table import solve_table

# HDBSCAN is not listed, so that `import *` does not need scikit-learn.
__all__ = [
    "Bottlenecks",
    "Clustering",
    "Distribution",
    "Edges",
    "Forest",
    "Options",
    "Replacements",
    "Resources",
    "Source",
    "Statistics",
    "__version__",
    "minimum_spanning_tree",
    "release_memory",
    "show_progress",
    "solve_csr",
    "solve_distances",
    "solve_edges",
    "solve_file",
    "solve_graph",
    "solve_matrix",
    "solve_points",
    "solve_table",
    "summarize_files",
]

if TYPE_CHECKING:
    from .estimator import HDBSCAN as HDBSCAN
else:

    def __getattr__(name: str) -> object:
        if name != "HDBSCAN":
            raise AttributeError(f"module 'mstool' has no attribute '{name}'")
        from .estimator import HDBSCAN

        return HDBSCAN
