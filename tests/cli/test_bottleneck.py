"""`mstool bottleneck`, compared with a breadth-first search of the forest."""

from collections import defaultdict
from pathlib import Path

import pytest

from reference_forest import (
    ID_SCHEMES,
    WEIGHT_GENERATORS,
    RandomGraph,
    generate_forest,
    parse_table,
)


def find_bottlenecks(forest, source):
    """Maps each other vertex in the tree of `source` to its bottleneck edge, as (weight, u, v)."""
    neighbors = defaultdict(list)
    for rank, (u, v, _) in enumerate(forest):
        neighbors[u].append((v, rank))
        neighbors[v].append((u, rank))
    max_ranks = {source: -1}
    queue = [source]
    for vertex in queue:
        for neighbor, rank in neighbors[vertex]:
            if neighbor not in max_ranks:
                max_ranks[neighbor] = max(max_ranks[vertex], rank)
                queue.append(neighbor)
    del max_ranks[source]
    return {vertex: (forest[rank][2], *forest[rank][:2]) for vertex, rank in max_ranks.items()}


def check_pairs(mstool, forest, sources, targets, *arguments):
    bottlenecks = {u: find_bottlenecks(forest, u) for u in sources}
    expected = [(u, v, *bottlenecks[u].get(v, [None] * 3)) for u in sources for v in targets]
    pairs = "".join(f"{u} {v}\n" for u, v, *_ in expected)
    output = mstool.run_on_device("bottleneck", *arguments, "--pairs", "-", input=pairs).stdout
    assert parse_table(output, "u v weight edge_u edge_v") == expected


@pytest.mark.parametrize("maximum", [False, True])
@pytest.mark.parametrize("weights", WEIGHT_GENERATORS)
@pytest.mark.parametrize("id_scheme", ID_SCHEMES)
def test_pairs_match_the_search(mstool, id_scheme, weights, maximum):
    graph = RandomGraph(id_scheme, weights, maximum)
    targets = graph.endpoint_ids + graph.rng.sample(graph.vertices, 10)
    check_pairs(mstool, graph.forest, targets[::5], targets, graph.path, *graph.options)


@pytest.mark.parametrize("family", ["scattered", "path"])
def test_many_pairs_on_many_threads(mstool, family):
    forest = generate_forest(mstool, family, 30_000)
    check_pairs(mstool, forest, [12_345], range(1, 30_001), "large.gr", "--threads", 7)


@pytest.mark.parametrize(
    ("u", "v", "expected_text", "connected", "edge"),
    [
        (6, 2, "the edge 4 5, of weight 8", True, {"u": 4, "v": 5, "weight": 8}),
        (1, 7, "there is no path", False, None),
        (3, 3, "the path is empty", True, None),
    ],
)
def test_one_pair(mstool, small_graph, u, v, expected_text, connected, edge):
    assert expected_text in mstool.run_on_device("bottleneck", small_graph, u, v).stdout
    result = mstool.solve("bottleneck", small_graph, u, v)
    assert [result[key] for key in ("u", "v", "connected", "bottleneck")] == [u, v, connected, edge]


@pytest.mark.parametrize("pairs", [[(0, 1), (2, 3)], [(0, 1), (1, 0)], [(3, 2), (1, 2), (2, 3)]])
def test_pairs_are_never_read_as_a_header_or_a_matrix(mstool, pairs):
    Path("path.csv").write_text("u,v,weight\n0,1,5\n1,2,5\n2,3,5\n")
    text = "".join(f"{u},{v}\n" for u, v in pairs)
    rows = mstool.solve("bottleneck", "path.csv", "--pairs", "-", input=text)["bottlenecks"]
    assert [(row["u"], row["v"]) for row in rows] == pairs


def test_extra_columns_of_pairs_are_ignored(mstool, small_graph):
    def query(text):
        return mstool.run_on_device("bottleneck", small_graph, "--pairs", "-", input=text).stdout

    expected = query("6 2\n1 7\n")
    assert query("6 2 first\n1 7 second\n") == expected
    rows = "6 2 0.5 3\n1 7 1.5 4\n"
    Path("wide.txt").write_text(rows)
    message = mstool.run_failing("bottleneck", small_graph, "--pairs", "wide.txt")
    assert message.rstrip().endswith("; a header row can name the columns 'u' and 'v'")
    assert query("u v a b\n" + rows) == expected


def test_a_huge_declared_vertex_count_is_accepted(mstool):
    Path("huge_header.gr").write_text("p sp 2000000000 1\na 1 2000000000 inf\n")
    Path("pairs.csv").write_text("from,to\n2000000000,1\n5,1\n")
    assert mstool.solve("bottleneck", "huge_header.gr", "--pairs", "pairs.csv")["bottlenecks"] == [
        {"u": 2_000_000_000, "v": 1, "weight": "inf", "edge_u": 1, "edge_v": 2_000_000_000},
        {"u": 5, "v": 1, "weight": None, "edge_u": None, "edge_v": None},
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "expected_message"),
    [
        ("small.gr 1 8", 1, "no vertex 8"),
        ("small.gr 0 9", 1, "no vertex 0"),
        ("pairs.txt 1 3", 1, "no vertex 3"),
        ("empty.gr 1 1", 1, "no vertex 1"),
        ("small.gr --pairs malformed.txt", 1, "malformed.txt:2: "),
        ("small.gr --pairs pairs.txt -o pairs.txt", 2, "would replace the input"),
        ("small.gr 1 x", 2, "not a number"),
        ("small.gr 1 8 --path", 1, "no vertex 8"),
        ("small.gr --pairs pairs.txt --path", 2, "not --pairs"),
        ("small.gr 1", 2, "two vertices"),
        ("small.gr 1 2 -o out.tsv", 2, "needs --pairs"),
        ("- --pairs -", 2, "both"),
    ],
)
def test_errors(mstool, small_graph, arguments, status, expected_message):
    Path("pairs.txt").write_text("1 2\n4 5\n")
    Path("malformed.txt").write_text("1 2\n4 x\n")
    Path("empty.gr").write_text("p sp 0 0\n")
    assert expected_message in mstool.run_failing("bottleneck", *arguments.split(), status=status)


def test_path_is_listed_in_order(mstool, small_graph):
    assert (
        mstool.run_on_device("bottleneck", small_graph, 5, 2, "--path").stdout
        == """\
from 5 to 2: the bottleneck is the edge 4 5, of weight 8

  the path, of 4 edges
  u  v  weight
  5  4       8
  4  3       8
  3  1       3
  1  2       3
"""
    )


@pytest.mark.parametrize(
    ("u", "v", "expected"),
    [
        (6, 4, [{"u": 6, "v": 5, "weight": 0}, {"u": 5, "v": 4, "weight": 8}]),
        (3, 3, []),
        (3, 7, None),
    ],
)
def test_path_in_json(mstool, small_graph, u, v, expected):
    assert mstool.solve("bottleneck", small_graph, u, v, "--path")["path"] == expected
