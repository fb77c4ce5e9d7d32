"""Seeded random graphs, compared with Kruskal's algorithm in Python and with igraph."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

import pytest

from reference_forest import parse_table, run_kruskal, sort_edges

WEIGHT_GENERATORS = {
    "ties": lambda rng: rng.randint(-2, 2),
    "int32": lambda rng: rng.randrange(-(2**31), 2**31),
    "int64": lambda rng: rng.randrange(-(2**63) + 1, 2**63),
    "near INT64_MAX": lambda rng: 2**63 - 1 - rng.randrange(50),
    "fractions": lambda rng: rng.random(),
    "all exponents": lambda rng: math.ldexp(rng.uniform(-1, 1), rng.randint(-1074, 1000)),
    "special reals": lambda rng: rng.choice([-math.inf, -1.5, -0.0, 0.0, 5e-324, 1.5, math.inf]),
}
# (vertex count, entry count): empty, only loops, duplicates, mostly isolated, disconnected, dense.
SIZES = [(0, 0), (3, 0), (1, 2), (4, 30), (300, 20), (500, 450), (40, 900), (700, 2500)]
OPTIONS = [
    "",
    "--maximum",
    "--abs",
    "--drop-zeros",
    "--unweighted",
    "--maximum --abs --drop-zeros",
    "--maximum --unweighted",
]


@dataclass
class GraphFile:
    path: Path
    vertex_count: int
    entries: list


def write_graph(rng, stem, vertex_count, entry_count, generate_weight):
    ids = range(1, vertex_count + 1)
    extension = rng.choice(["gr", "mtx", "csv"])
    if extension == "csv":
        ids = [rng.getrandbits(rng.choice([10, 33, 63])) for _ in ids]
    entries = [(rng.choice(ids), rng.choice(ids), generate_weight(rng)) for _ in range(entry_count)]
    field = "real" if isinstance(generate_weight(rng), float) else "integer"
    banner = f"%%MatrixMarket matrix coordinate {field} general"
    header, row_format = {
        "gr": (f"p sp {vertex_count} {entry_count}", "a {} {} {}"),
        "mtx": (f"{banner}\n{vertex_count} {vertex_count} {entry_count}", "{} {} {}"),
        "csv": ("u,v,weight", "{},{},{}"),
    }[extension]
    path = Path(f"{stem}.{extension}")
    path.write_text("\n".join([header, *(row_format.format(*entry) for entry in entries), ""]))
    if extension == "csv":
        vertex_count = len({vertex for u, v, _ in entries for vertex in (u, v)})
    return GraphFile(path, vertex_count, entries)


def solve_graphs(mstool, options, *arguments):
    """Writes a graph of each weight distribution and size, and pairs it with mstool's result."""
    rng = random.Random(f"{options} {arguments}")
    graphs = [
        write_graph(rng, f"{name}-{vertex_count}", vertex_count, entry_count, generate_weight)
        for name, generate_weight in WEIGHT_GENERATORS.items()
        for vertex_count, entry_count in SIZES
    ]
    results = mstool.solve_all(*options.split(), *arguments, *(graph.path for graph in graphs))
    return zip(graphs, results, strict=True)


def build_edges(entries, options):
    """Applies `options`, and returns the edges in edge order, without loops and duplicates."""
    edges = []
    for u, v, stored in entries:
        weight = 1 if "--unweighted" in options else abs(stored) if "--abs" in options else stored
        if u != v and not (weight == 0 and "--drop-zeros" in options):
            edges.append((min(u, v), max(u, v), weight))
    first_weights = {}
    for u, v, weight in sort_edges(edges, "--maximum" in options):
        first_weights.setdefault((u, v), weight)
    return [(u, v, weight) for (u, v), weight in first_weights.items()]


def compute_exact_total(weights):
    """Returns the sum as mstool's JSON represents it."""
    if all(isinstance(weight, int) for weight in weights):
        return sum(weights)
    if math.inf in weights and -math.inf in weights:
        return "nan"
    total = math.fsum(weights)
    return total if math.isfinite(total) else str(total)


def get_top_edges(result):
    """JSON represents an infinite weight as a string."""
    edges = [(edge["u"], edge["v"], edge["weight"]) for edge in result["top"]]
    return [(u, v, float(weight) if isinstance(weight, str) else weight) for u, v, weight in edges]


@pytest.mark.parametrize("thread_count", [1, 3])
@pytest.mark.parametrize("options", OPTIONS)
def test_the_forest_matches_kruskal(mstool, options, thread_count):
    for graph, result in solve_graphs(mstool, options, "--threads", thread_count, "--top", "1e9"):
        edges = build_edges(graph.entries, options)
        forest = run_kruskal(edges)
        expected = {
            "vertices": graph.vertex_count,
            "entries": len(graph.entries),
            "edges": len(edges),
            "components": graph.vertex_count - len(forest),
            "forest_edges": len(forest),
            "total_weight": compute_exact_total([weight for _, _, weight in forest]),
        }
        assert {key: result[key] for key in expected} == expected, graph.path
        assert get_top_edges(result) == sort_edges(forest)[::-1], graph.path


@pytest.mark.parametrize("options", OPTIONS)
def test_the_top_edges_of_the_graph_match_a_sort(mstool, options):
    for graph, result in solve_graphs(mstool, options, "--top", 25, "--among", "graph"):
        expected = sort_edges(build_edges(graph.entries, options))[::-1][:25]
        assert get_top_edges(result) == expected, graph.path


@pytest.mark.parametrize("options", ["", "--maximum"])
@pytest.mark.parametrize("weights", ["ties", "int64", "all exponents"])
def test_the_forest_file_is_in_edge_order(mstool, weights, options):
    rng = random.Random(weights + options)
    graph = write_graph(rng, "graph", 20_000, 50_000, WEIGHT_GENERATORS[weights])
    output = mstool.run_on_device(graph.path, *options.split(), "-o", "-").stdout
    assert parse_table(output, "u v weight") == run_kruskal(build_edges(graph.entries, options))


@pytest.mark.igraph
@pytest.mark.parametrize("options", OPTIONS)
def test_igraph_agrees(mstool, options):
    for graph, result in solve_graphs(mstool, options, "--verify"):
        assert result["verified"] is True, graph.path
