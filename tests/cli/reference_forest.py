"""Random graphs, and their forests by Kruskal's algorithm. An edge is a tuple (u, v, weight)."""

import math
import random
from pathlib import Path

WEIGHT_GENERATORS = {
    "ties": lambda rng: rng.randint(-2, 2),
    "int64": lambda rng: 2**62 + rng.randint(0, 40),
    "reals": lambda rng: rng.choice([rng.uniform(-1, 1), rng.uniform(-1, 1), math.inf, -math.inf]),
}
# "sparse" declares many vertices that occur in no entry, and "gaps" is an edge list of large ids.
ID_SCHEMES = ["dense", "sparse", "gaps"]


class RandomGraph:
    """A graph with `size` edges among `size` ids, which is saved at `path`."""

    def __init__(self, id_scheme, weights, maximum=False, size=120):
        self.rng = rng = random.Random(f"{id_scheme} {weights}")
        self.options = ["--maximum"] * maximum
        self.sign = -1 if maximum else 1
        max_id = {"dense": size, "sparse": 20 * size, "gaps": 2**62}[id_scheme]
        self.endpoint_ids = rng.sample(range(1, max_id + 1), size)
        edges = [
            (*sorted(rng.sample(self.endpoint_ids, 2)), WEIGHT_GENERATORS[weights](rng))
            for _ in range(size)
        ]
        rows = [f"{u} {v} {weight!r}\n" for u, v, weight in edges]
        if id_scheme == "gaps":
            self.endpoint_ids = self.vertices = sorted({x for u, v, _ in edges for x in (u, v)})
            self.path, text = "graph.txt", "".join(rows)
        else:
            self.vertices = list(range(1, max_id + 1))
            self.path, text = "graph.gr", "a ".join([f"p sp {max_id} {size}\n", *rows])
        Path(self.path).write_text(text)
        self.forest = run_kruskal(sort_edges(edges, maximum))


class UnionFind:
    def __init__(self):
        self.parents = {}

    def find(self, vertex):
        while self.parents.setdefault(vertex, vertex) != vertex:
            self.parents[vertex] = self.parents[self.parents[vertex]]
            vertex = self.parents[vertex]
        return vertex

    def union(self, u, v):
        """Returns whether `u` and `v` were in different sets."""
        u, v = self.find(u), self.find(v)
        self.parents[u] = v
        return u != v


def sort_edges(edges, maximum=False):
    """Returns `edges` in mstool's edge order."""
    return sorted(edges, key=lambda edge: (-edge[2] if maximum else edge[2], edge[0], edge[1]))


def run_kruskal(sorted_edges):
    components = UnionFind()
    return [(u, v, weight) for u, v, weight in sorted_edges if components.union(u, v)]


def renumber_labels(labels):
    """Returns `labels` numbered from 0 in the order of their first occurrence."""
    indices = {}
    return [indices.setdefault(label, len(indices)) for label in labels]


def label_components(vertices, edges):
    """Returns (vertex, component) for each of `vertices`."""
    components = UnionFind()
    for u, v, _ in edges:
        components.union(u, v)
    return list(zip(vertices, renumber_labels(map(components.find, vertices)), strict=True))


def parse_number(text):
    if text == "NA":
        return None
    return int(text) if text.lstrip("-").isdigit() else float(text)


def parse_table(text, expected_header):
    header, *lines = text.splitlines()
    assert header.split("\t") == expected_header.split()
    return [tuple(map(parse_number, line.split("\t"))) for line in lines]


def generate_forest(mstool, family, vertex_count):
    """Generates large.gr, and returns its forest in edge order."""
    mstool.run("generate", family, vertex_count, "-o", "large.gr")
    return parse_table(mstool.run_on_device("large.gr", "-o", "-").stdout, "u v weight")
