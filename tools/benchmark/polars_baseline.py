"""The baseline for named vertices: prints the forest weight of a TSV file, by Polars and SciPy."""

import sys

import polars
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

table = polars.read_csv(
    sys.argv[1], separator="\t", schema_overrides={"u": polars.String, "v": polars.String}
)
ids = polars.concat([table["u"], table["v"]]).cast(polars.Categorical).to_physical().to_numpy()
vertex_count = int(ids.max()) + 1
matrix = coo_array(
    (table["weight"].to_numpy(), (ids[: len(table)], ids[len(table) :])),
    shape=(vertex_count, vertex_count),
)
print("total_weight", minimum_spanning_tree(matrix).sum())
