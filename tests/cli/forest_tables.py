"""Compares the forest that the command writes with Kruskal's, edge for edge."""

import csv
from pathlib import Path

from reference_forest import UnionFind


def compute_forest(edges, maximum=False):
    """Vertices are all numbers or all names; names in UTF-8 order as their code points do."""
    ordered = sorted((-w if maximum else w, min(u, v), max(u, v)) for u, v, w in edges)
    components = UnionFind()
    forest = []
    for weight, u, v in ordered:
        if components.find(u) != components.find(v):
            components.union(u, v)
            forest.append((str(u), str(v), -weight if maximum else weight))
    return forest


def solve_to_edges(mstool, *arguments, **options):
    """Returns the JSON result, and the forest as `compute_forest` does."""
    result = mstool.solve(*arguments, "-o", "forest.csv", **options)
    with Path("forest.csv").open(newline="", encoding="utf-8") as lines:
        rows = list(csv.reader(lines))[1:]
    return result, [(u, v, float(weight[0] if weight else 1)) for u, v, *weight in rows]
