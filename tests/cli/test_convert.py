"""A written graph or forest keeps its vertex set, or the command fails and names the option."""

import os
import random
from dataclasses import dataclass
from pathlib import Path

import pytest

FIRST_IDS = {"tsv": 0, "csv": 0, "gr": 1, "mtx": 1, "egr": 0}
EDGE_LIST_FORMATS = ("tsv", "csv")
GAPS = "1 2 5\n2 100 7\n50 100 1\n"


@dataclass
class Graph:
    vertices: list[int]  # ascending
    edges: dict[tuple[int, int], int]  # (u, v) with u < v, to the weight
    is_declared: bool


def create_random_graph(rng):
    """Writes graph.txt, and returns the graph and its input options."""
    kind = rng.choice(["list", "list", "bipartite", "declared", "sparse"])
    first_id = rng.choice([0, 1, 1, 5]) if kind == "list" else 1
    ids = list(range(first_id, first_id + rng.randint(2, 5)))
    if kind == "sparse" or rng.random() < 0.3:
        ids[-1] += 300
    entries = [(*rng.choices(ids, k=2), rng.randint(1, 9)) for _ in range(rng.randint(1, 9))]
    rows = [f"{u} {v} {weight}\n" for u, v, weight in entries]

    is_declared = kind in ("declared", "sparse")
    if is_declared:
        header = f"p sp {ids[-1]} {len(rows)}\n"
        Path("graph.txt").write_text(header + "".join(f"a {row}" for row in rows))
    else:
        Path("graph.txt").write_text("u v weight\n" + "".join(rows))
    if kind == "bipartite":
        offset = max(u for u, _, _ in entries)
        entries = [(u, v + offset, weight) for u, v, weight in entries]

    edges = {}
    for u, v, weight in entries:
        if u != v:
            pair = (min(u, v), max(u, v))
            edges[pair] = min(weight, edges.get(pair, weight))
    vertices = range(1, ids[-1] + 1) if is_declared else {i for entry in entries for i in entry[:2]}
    return Graph(sorted(vertices), edges, is_declared), ["--bipartite"] * (kind == "bipartite")


def compute_forest(graph):
    """Kruskal's algorithm, in mstool's edge order."""
    labels = {vertex: vertex for vertex in graph.vertices}
    forest = {}
    for weight, (u, v) in sorted((weight, pair) for pair, weight in graph.edges.items()):
        if labels[u] != labels[v]:
            forest[u, v] = weight
            labels = {
                key: labels[u] if label == labels[v] else label for key, label in labels.items()
            }
    return Graph(graph.vertices, forest, graph.is_declared)


def predict_output(graph, extension, options, is_forest):
    """Returns the (vertex count, edges) of the output, or the option that the error must name."""
    is_edge_list = extension in EDGE_LIST_FORMATS
    vertices = graph.vertices
    non_isolated = sorted({vertex for pair in graph.edges for vertex in pair})
    if "--drop-isolated" in options:
        vertices = non_isolated
    elif is_edge_list and not is_forest and vertices != non_isolated:
        return "--drop-isolated"

    if is_edge_list and "--renumber" not in options:
        new_ids = {vertex: vertex for vertex in vertices}
    else:
        new_ids = {vertex: index for index, vertex in enumerate(vertices, FIRST_IDS[extension])}
    if not is_edge_list and "--renumber" not in options:
        first_ids = [1] if graph.is_declared else [1, FIRST_IDS[extension]]
        if vertices not in [list(range(first, first + len(vertices))) for first in first_ids]:
            return "--renumber"
    edges = {(new_ids[u], new_ids[v]): weight for (u, v), weight in graph.edges.items()}
    return len(non_isolated if is_edge_list else vertices), edges


@pytest.mark.any_device
@pytest.mark.parametrize("extension", FIRST_IDS)
@pytest.mark.parametrize("is_forest", [False, True], ids=["graph", "forest"])
def test_random_graphs_round_trip_or_are_rejected(mstool, extension, is_forest):
    rng = random.Random(f"{extension} {is_forest}")
    expected_outputs = {}
    for case in range(60):
        graph, options = create_random_graph(rng)
        if rng.random() < 0.3:
            options.append("--renumber")
        if rng.random() < 0.3 and not is_forest:
            options.append("--drop-isolated")
        output = f"{case}.{extension}"
        command = ["graph.txt", "-o", output] if is_forest else ["convert", "graph.txt", output]
        expected = predict_output(
            compute_forest(graph) if is_forest else graph, extension, options, is_forest
        )
        if isinstance(expected, str):
            assert expected in mstool.run_failing(*command, *options), graph
            assert not Path(output).exists()
        else:
            mstool.run_on_device(*command, *options)
            expected_outputs[output] = expected

    summaries = mstool.solve_all("--top", 99, "--among", "graph", *expected_outputs)
    actual_outputs = {
        summary["file"]: (
            summary["vertices"],
            {(edge["u"], edge["v"]): edge["weight"] for edge in summary["top"]},
        )
        for summary in summaries
    }
    assert actual_outputs == expected_outputs


@pytest.mark.parametrize("extension", ["gr", "mtx", "egr"])
def test_gaps_do_not_become_isolated_vertices(mstool, extension):
    message = mstool.run_failing("convert", "-", f"out.{extension}", input=GAPS)
    assert "cannot represent vertex 100; --renumber" in message
    mstool.run_on_device("convert", "--renumber", "-", f"out.{extension}", input=GAPS)
    summary = mstool.solve(f"out.{extension}")
    assert (summary["vertices"], summary["components"], summary["total_weight"]) == (4, 1, 13)


def test_isolated_vertices_are_dropped_only_on_request(mstool):
    graph = "p sp 5 3\na 1 3 7\na 3 5 8\na 4 4 1\n"
    message = mstool.run_failing("convert", "-", "out.csv", input=graph)
    assert "2 isolated vertices" in message
    assert "--drop-isolated" in message
    assert os.listdir() == []
    mstool.run_on_device("convert", "--drop-isolated", "-", "out.csv", input=graph)
    assert Path("out.csv").read_text() == "u,v,weight\n1,3,7\n3,5,8\n"
    mstool.run_on_device("convert", "--drop-isolated", "--renumber", "-", "out.csv", input=graph)
    assert Path("out.csv").read_text() == "u,v,weight\n0,1,7\n1,2,8\n"


def test_dropped_zeros_can_isolate_a_vertex(mstool):
    message = mstool.run_failing("convert", "--drop-zeros", "-", "a.tsv", input="1 2 5\n2 3 0\n")
    assert "1 isolated vertex," in message


def test_a_huge_header_needs_no_memory_per_vertex(mstool):
    graph = "p sp 2000000000 1\na 7 1999999999 4\n"
    options = ["--memory", "64M", "--drop-isolated", "--renumber", "--output-format", "gr"]
    result = mstool.run_on_device("convert", *options, "-", "-", input=graph)
    assert result.stdout == "p sp 2 2\na 1 2 4\na 2 1 4\n"
