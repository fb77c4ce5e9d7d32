"""Converts a forest to the types of other libraries, which are imported on demand."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .adjacency import build_adjacency, pause_garbage_collection
from .backends import to_numpy
from .solution import SolvedGraph


class Conversions(SolvedGraph):
    """The methods of Forest that return a table, a sparse matrix or a graph object."""

    @property
    def _has_sparse_ids(self) -> bool:
        return self._max_id >= self.vertices

    def _get_table_columns(self, *, as_text: bool) -> dict[str, NDArray[Any]]:
        """Returns the columns u, v and weight, with a row for each of `edges`."""
        u, v, weight = self._get_host_edges(unsorted=False)
        if self._names:
            u, v = (
                self._names.texts[ids] if as_text else self._names.decode(ids) for ids in (u, v)
            )
        return {"u": u, "v": v, "weight": weight}

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self._get_table_columns(as_text=False), copy=False)

    def to_polars(self) -> Any:
        import polars

        schema = {"u": polars.String, "v": polars.String} if self._names else None
        return polars.DataFrame(self._get_table_columns(as_text=True), schema_overrides=schema)

    def to_arrow(self) -> Any:
        import pyarrow

        u, v, weight = self._get_host_edges(unsorted=False)
        if self._names:
            texts = pyarrow.array(self._names.texts, pyarrow.large_string())
            u, v = texts.take(u), texts.take(v)
        return pyarrow.table({"u": u, "v": v, "weight": weight})

    def _get_indexed_edges(self, *, unsorted: bool) -> list[NDArray[Any]]:
        """Returns u and v as indices into `ids`, and the weights."""
        u, v, weight = self._get_host_edges(unsorted=unsorted)
        if self._has_sparse_ids:
            u, v = np.searchsorted(self._get_numeric_ids(), [u, v])
        return [u, v, weight]

    def to_matrix(self) -> Any:
        """Returns an upper triangular SciPy CSR array, with a row for each of `ids`."""
        import scipy.sparse

        u, v, weight = self._get_indexed_edges(unsorted=True)
        return scipy.sparse.csr_array((weight, (u, v)), shape=(self.vertices, self.vertices))

    def to_networkx(self) -> Any:
        """Returns a Graph with every vertex, and the edge attribute "weight"."""
        import networkx

        u, v, weights = self._get_indexed_edges(unsorted=False)
        nodes = to_numpy(self.ids, "ids").astype(object)
        graph = networkx.Graph()
        with pause_garbage_collection():
            attributes = [{"weight": weight} for weight in weights.tolist()]
            graph._node = {node: {} for node in nodes}
            graph._adj = build_adjacency(nodes, (u, v, np.arange(len(u))), attributes)
        return graph

    def to_igraph(self) -> Any:
        """Returns a Graph whose vertex i is ids[i]. Unless that is i, it is the vertex's "name"."""
        import igraph

        u, v, weights = self._get_indexed_edges(unsorted=False)
        graph = igraph.Graph(self.vertices, zip(u.tolist(), v.tolist(), strict=True))
        graph.es["weight"] = weights.tolist()
        if self._names or self._has_sparse_ids:
            graph.vs["name"] = self.ids.tolist()
        return graph
