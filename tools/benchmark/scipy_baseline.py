"""The end-to-end baseline: prints the forest weight of a Matrix Market file, using SciPy."""

import sys

from scipy.io import mmread
from scipy.sparse.csgraph import minimum_spanning_tree

print("total_weight", minimum_spanning_tree(mmread(sys.argv[1])).sum())
