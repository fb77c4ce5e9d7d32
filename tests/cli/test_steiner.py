"""`mstool steiner`. tests/unit/test_steiner.c tests the quality of the trees."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest

from reference_forest import UnionFind, parse_table

# The shortest paths between the terminals 1, 2 and 3 are their own edges, but the star at 4 is
# lighter. 6 and 7 are another component, and 8 is isolated.
EDGES = [(1, 2, 5), (2, 3, 5), (1, 3, 5), (1, 4, 3), (2, 4, 3), (3, 4, 3), (4, 5, 0), (6, 7, 2)]
STAR = [(1, 4, 3), (2, 4, 3), (3, 4, 3)]


def write_graph(edges, vertex_count=8):
    arcs = "".join(f"a {u} {v} {weight}\n" for u, v, weight in edges)
    Path("graph.gr").write_text(f"p sp {vertex_count} {len(edges)}\n{arcs}")
    return "graph.gr"


def compute_tree(mstool, graph, terminals, *options):
    """Returns the JSON result and the edges."""
    arguments = ["steiner", graph, "--terminals", "-", "--json", "-o", "-", *options]
    process = mstool.run_on_device(*arguments, input="".join(f"{v}\n" for v in terminals))
    return json.loads(process.stderr.splitlines()[-1]), parse_table(process.stdout, "u v weight")


def test_local_search_finds_the_steiner_vertex(mstool):
    graph = write_graph(EDGES)
    result, edges = compute_tree(mstool, graph, [3, 1, 2, 1])
    assert edges == STAR
    expected = {"terminals": 3, "trees": 1, "iterations": 1, "forest_edges": 3, "total_weight": 9}
    assert result.items() >= expected.items()
    result, edges = compute_tree(mstool, graph, [1, 2, 3], "--iterations", 0)
    assert (edges, result["total_weight"]) == ([(1, 2, 5), (1, 3, 5)], 10)


@pytest.mark.parametrize("vertex_count", [8, 10**9])
def test_each_component_gets_a_tree(mstool, vertex_count):
    graph = write_graph(EDGES, vertex_count)
    Path("terminals.txt").write_text("1\n2\n3\n6\n7\n8\n")
    process = mstool.run_on_device("steiner", graph, "--terminals", "terminals.txt", "-o", "t.tsv")
    assert "trees         3 (the terminals are in different components)" in process.stdout
    assert parse_table(Path("t.tsv").read_text(), "u v weight") == [(6, 7, 2), *STAR]


@pytest.mark.parametrize("terminals", [[4], [4, 4]])
def test_one_terminal_gives_no_edges(mstool, terminals):
    result, edges = compute_tree(mstool, write_graph(EDGES), terminals)
    assert edges == []
    assert result["total_weight"] == 0
    assert result["terminals"] == result["trees"] == 1


def test_total_weight_is_exact(mstool):
    edges = [(u, v, weight * 2**60 + 1) for u, v, weight in EDGES]
    assert compute_tree(mstool, write_graph(edges), [1, 2, 3])[0]["total_weight"] == 9 * 2**60 + 3


def test_path_lengths_may_exceed_the_largest_double(mstool):
    edges = [(1, 2, 1e308), (2, 3, 1e308), (3, 4, 1e308), (1, 5, 1.7e308), (4, 5, 1.7e308)]
    assert compute_tree(mstool, write_graph(edges), [1, 4])[1] == edges[:3]


def test_all_vertices_as_terminals_give_the_spanning_forest(mstool):
    mstool.run("generate", "ties", 500, "-o", "ties.gr")
    forest = parse_table(mstool.run_on_device("ties.gr", "-o", "-").stdout, "u v weight")
    vertices = {vertex for edge in forest for vertex in edge[:2]}
    assert compute_tree(mstool, "ties.gr", vertices)[1] == forest


@pytest.mark.parametrize("family", ["road", "kron", "star"])
def test_more_iterations_give_valid_and_no_heavier_trees(mstool, family):
    mstool.run("generate", family, 1000, "-o", "graph.tsv")
    graph = parse_table(Path("graph.tsv").read_text(), "u v weight")
    terminals = random.Random(family).sample(sorted({v for edge in graph for v in edge[:2]}), 60)
    components = UnionFind()
    for u, v, _ in graph:
        components.union(u, v)
    weights = []
    for iteration_count in (0, 1, 2):
        result, edges = compute_tree(
            mstool, "graph.tsv", terminals, "--iterations", iteration_count
        )
        trees = UnionFind()
        assert set(edges) <= set(graph)
        assert all(trees.union(u, v) for u, v, _ in edges)
        assert len(set(map(trees.find, terminals))) == len(set(map(components.find, terminals)))
        degrees = Counter(vertex for edge in edges for vertex in edge[:2])
        assert {vertex for vertex, degree in degrees.items() if degree == 1} <= set(terminals)
        assert result["total_weight"] == sum(weight for _, _, weight in edges)
        weights.append(result["total_weight"])
    assert weights == sorted(weights, reverse=True)


def test_terminals_may_be_names(mstool):
    names = dict(enumerate(["ash", "beech", "cedar", "hub", "oak", "pine", "yew"], 1))
    rows = "".join(f"{names[u]},{names[v]},{weight}\n" for u, v, weight in EDGES)
    Path("graph.csv").write_text(f"source,target,weight\n{rows}")
    Path("terminals.txt").write_bytes(b"\xef\xbb\xbfcedar\r\nash\r\nbeech\r\n")
    arguments = ["steiner", "graph.csv", "--terminals", "terminals.txt", "-o", "-"]
    lines = mstool.run_on_device(*arguments).stdout.splitlines()
    assert lines[1:] == ["ash\thub\t3", "beech\thub\t3", "cedar\thub\t3"]
    Path("terminals.txt").write_text("ash\nelm\n")
    assert "terminals.txt:2: vertex 'elm'" in mstool.run_failing(*arguments)


def test_terminals_come_from_the_graph_file_unless_given(mstool):
    edges = "".join(f"E {u} {v} {weight}\n" for u, v, weight in EDGES)
    Path("pace.gr").write_text(
        f"SECTION Graph\nNodes 8\nEdges {len(EDGES)}\n{edges}END\n\n"
        "SECTION Terminals\nTerminals 3\nT 1\nT 2\nT 3\nEND\n\nEOF\n"
    )
    assert mstool.solve("steiner", "pace.gr")["total_weight"] == 9
    assert compute_tree(mstool, "pace.gr", [6, 7])[1] == [(6, 7, 2)]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("graph.gr", 2, "lists no terminals; pass --terminals"),
        ("graph.gr graph.gr --terminals terminals.tsv", 2, "one graph file"),
        ("- --terminals -", 2, "cannot both come from standard input"),
        ("graph.gr --terminals - --coordinates - -o tree.graphml", 2, "cannot both come"),
        ("graph.gr --terminals terminals.tsv --maximum", 2, "--maximum does not apply"),
        ("graph.gr --terminals terminals.tsv -o terminals.tsv", 2, "would replace the input"),
        ("graph.gr --terminals unknown.txt", 2, "terminal 9 is not a vertex"),
        ("graph.gr --terminals missing.txt", 1, "missing.txt"),
        ("negative.txt --terminals terminals.tsv", 1, "edge 2 3 has weight -4"),
    ],
)
def test_errors_name_their_cause(mstool, arguments, status, message):
    write_graph(EDGES)
    Path("negative.txt").write_text("1 2 3\n2 3 -4\n")
    Path("terminals.tsv").write_text("1\n2\n")
    Path("unknown.txt").write_text("1\n9\n")
    assert message in mstool.run_failing("steiner", *arguments.split(), status=status)
    assert Path("terminals.tsv").read_text() == "1\n2\n"


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("limit", "task"), [("2M", "storing every edge"), ("24M", "a Steiner tree")]
)
def test_a_graph_that_does_not_fit_is_rejected(mstool, limit, task):
    mstool.run("generate", "road", 100_000, "-o", "road.egr")
    arguments = ["steiner", "road.egr", "--terminals", "-", "--memory", limit]
    message = mstool.run_failing(*arguments, input="1\n500\n9000\n")
    assert f"{task} requires about" in message
    assert "--memory" in message
