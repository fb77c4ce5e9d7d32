"""Statistics, paths, replacement edges and Steiner trees, against direct computations."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import mstool
from reference import generate_edges, run_kruskal, to_rows

# Two triangles that share c, the bridge e-f, and the separate edge x-y.
NAMED_GRAPH = [*"abacdcex"], [*"bccdeefy"], [1, 2, 9, 3, 4, 6, 5, 7]


def describe_values(values):
    quantiles = np.percentile(values, [0, 25, 50, 75, 90, 99, 100], method="inverted_cdf")
    return len(values), pytest.approx(np.mean(values)), *quantiles.tolist()


@pytest.mark.parametrize("scale", [1, 0.25])
def test_statistics(rng, device, scale):
    u, v = np.unique(np.sort(rng.integers(200, size=(150, 2))), axis=0).T
    u, v = u[u < v], v[u < v]
    weights = rng.integers(-5, 50, len(u)) * scale
    forest = mstool.solve_edges(u, v, weights, vertices=200, device=device)
    graph_degrees = np.bincount([*u, *v], minlength=200)
    forest_degrees = np.bincount([*forest.edges.u, *forest.edges.v], minlength=200)
    values = graph_degrees, forest_degrees, np.bincount(forest.labels), weights, forest.edges.weight
    counts = (graph_degrees == 0).sum(), (forest_degrees == 1).sum()
    statistics = forest.statistics()
    assert statistics == (*map(describe_values, values), *counts)
    expected = statistics._replace(graph_degrees=None, graph_weights=None)
    assert pickle.loads(pickle.dumps(forest)).statistics() == expected


def test_statistics_of_a_distance_matrix(device):
    statistics = mstool.solve_distances([1, 2, 3], device=device).statistics()
    assert (statistics.graph_weights, statistics.forest_weights.max) == (None, 2)


def test_path(device):
    forest = mstool.solve_edges(*NAMED_GRAPH, device=device)
    assert to_rows(*forest.path("d", "a")) == [("d", "c", 3), ("c", "b", 2), ("b", "a", 1)]
    assert to_rows(*forest.path("a", "a")) == to_rows(*forest.path("a", "x")) == []
    with pytest.raises(ValueError, match="one vertex each"):
        forest.path("a", ["b", "c"])
    with pytest.raises(ValueError, match="no vertex 5"):
        mstool.solve_edges([0], [1], device=device).path(0, 5)


@pytest.mark.parametrize("maximum", [False, True])
def test_replacements_equal_solving_again(rng, device, maximum):
    u, v, weights = generate_edges(rng, 40, 55)
    forest = mstool.solve_edges(u, v, weights, maximum=maximum, device=device)
    edges, expected = to_rows(*forest.edges), []
    for edge in edges:
        is_kept = (np.minimum(u, v) != edge[0]) | (np.maximum(u, v) != edge[1])
        rows = run_kruskal(u[is_kept], v[is_kept], weights[is_kept], maximum)
        other = next((row[:3] for row in rows if row[:3] not in edges), None)
        expected.append(
            (*edge, *other, other[2] - edge[2], False) if other else (*edge, 0, 0, 0, 0, True)
        )
    assert to_rows(*forest.replacements()) == expected
    assert {row[-1] for row in expected} == {False, True}


def test_top_replacements(device):
    forest = mstool.solve_edges(*NAMED_GRAPH, device=device)
    assert to_rows(*forest.replacements(top=1)) == [("a", "b", 1, "a", "c", 9, 8, False)]
    assert forest.replacements(top=99).increase.tolist() == [8, 7, 3, 2]
    assert to_rows(*forest.replacements(top=0)) == []
    assert to_rows(*forest.replacements())[-1] == ("x", "y", 7, None, None, 0, 0, True)


def test_steiner_tree(device):
    tree = mstool.solve_edges(*NAMED_GRAPH, device=device).steiner_tree({"b", "e", "x", "y"})
    mstool.release_memory()  # the tree is now the only owner of the graph and of its context
    for result in (tree, pickle.loads(pickle.dumps(tree))):
        assert to_rows(*result.edges, result.indices) == [
            ("b", "c", 2, 1),
            ("c", "e", 6, 5),
            ("x", "y", 7, 7),
        ]
        assert (result.total, result.terminals.tolist()) == (15, [*"bexy"])
    Path("terminals.txt").write_text("a\nc\n")
    assert tree.steiner_tree(Path("terminals.txt")).total == 3


def test_iterations(device):
    """Mehlhorn's tree joins the terminals directly, and misses the lighter star around vertex 3."""
    forest = mstool.solve_edges([0, 1, 0, 1, 2], [1, 2, 3, 3, 3], [5, 5, 3, 3, 3], device=device)
    totals = [forest.steiner_tree({0, 1, 2}, iterations=count).total for count in (0, None, 3)]
    assert (totals, forest.terminals) == ([10, 9, 9], None)


def test_terminals_of_a_file(device):
    graph = "SECTION Graph\nNodes 3\nEdges 2\nE 1 2 4\nE 2 3 5\nEND\n\n"
    Path("pace.gr").write_text(graph + "SECTION Terminals\nTerminals 2\nT 2\nT 3\nEND\n\nEOF\n")
    tree = mstool.solve_file("pace.gr", device=device).steiner_tree()
    assert (tree.total, tree.terminals.tolist()) == (5, [2, 3])
    with pytest.raises(ValueError, match="terminals"):
        mstool.solve_edges([0], [1], device=device).steiner_tree()


def test_queries_that_need_every_edge(rng, device):
    rows = np.stack(generate_edges(rng, 1000, 400_000), 1)
    Path("graph.txt").write_text("%d %d %d\n" * len(rows) % tuple(rows.flat))
    for forest, message in [
        (mstool.solve_file("graph.txt", memory=8 << 20, device=device), "memory"),
        (mstool.solve_distances([1, 2, 3], device=device), "every edge .* a distance matrix"),
    ]:
        with pytest.raises(ValueError, match=message):
            forest.replacements()
        with pytest.raises(ValueError, match=message):
            forest.steiner_tree([0, 1])
