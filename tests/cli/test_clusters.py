"""`mstool clusters`, compared with a union-find in Python and with SciPy."""

import gzip
import io
import json
import math
import sys
from pathlib import Path

import pytest

from reference_forest import (
    ID_SCHEMES,
    WEIGHT_GENERATORS,
    RandomGraph,
    generate_forest,
    label_components,
    parse_table,
    renumber_labels,
)


@pytest.fixture
def hierarchy():
    return pytest.importorskip("scipy.cluster.hierarchy")


def run_clusters(mstool, *arguments, **options):
    """Returns the rows (vertex, cluster)."""
    output = mstool.run_on_device("clusters", *arguments, **options).stdout
    return parse_table(output, "vertex cluster")


def run_linkage(mstool, *arguments, **options):
    numpy = pytest.importorskip("numpy")
    output = mstool.run_on_device("clusters", "--linkage", *arguments, **options).stdout
    return numpy.loadtxt(io.StringIO(output), ndmin=2)


@pytest.mark.parametrize("maximum", [False, True])
@pytest.mark.parametrize("weights", WEIGHT_GENERATORS)
@pytest.mark.parametrize("id_scheme", ID_SCHEMES)
def test_clusters_match_kruskal(mstool, id_scheme, weights, maximum):
    graph = RandomGraph(id_scheme, weights, maximum)
    forest, vertices = graph.forest, graph.vertices
    for edge_count in 0, len(forest) // 2, len(forest):
        cluster_count = len(vertices) - edge_count
        actual = run_clusters(mstool, graph.path, *graph.options, "--count", cluster_count)
        assert actual == label_components(vertices, forest[:edge_count])
    for threshold in forest[len(forest) // 2][2], -0.5, math.inf:
        remaining_edges = [
            edge for edge in forest if graph.sign * edge[2] <= graph.sign * threshold
        ]
        actual = run_clusters(mstool, graph.path, *graph.options, "--threshold", threshold)
        assert actual == label_components(vertices, remaining_edges)


@pytest.mark.parametrize("family", ["scattered", "ties", "star"])
def test_multithreaded_clusters_match_kruskal(mstool, family):
    forest = generate_forest(mstool, family, 40_000)
    actual = run_clusters(mstool, "large.gr", "--threads", 7, "--count", 10_000)
    assert actual == label_components(range(1, 40_001), forest[:30_000])


def test_complete_graph_matches_scipy(mstool, hierarchy):
    numpy = pytest.importorskip("numpy")
    size = 150
    distances = numpy.random.default_rng(1).random(size * (size - 1) // 2)
    edges = zip(*numpy.triu_indices(size, 1), distances.tolist(), strict=True)
    path = Path("complete.txt")
    path.write_text("".join(f"{7 * u} {7 * v} {weight!r}\n" for u, v, weight in edges))
    expected = hierarchy.linkage(distances, "single")
    assert numpy.array_equal(run_linkage(mstool, path), expected)
    for option, value, criterion in [
        ("--count", 12, "maxclust"),
        ("--threshold", float(expected[100, 2]), "distance"),
    ]:
        actual = [label for _, label in run_clusters(mstool, path, option, value)]
        assert actual == renumber_labels(hierarchy.fcluster(expected, value, criterion))


def test_linkage_of_several_batches_matches_the_flat_clusters(mstool, hierarchy):
    mstool.run("generate", "road", 600_000, "-o", "large.egr")
    matrix = run_linkage(mstool, "large.egr", "--threads", 5)
    heights = matrix[:, 2]
    assert matrix[-1, 2:].tolist() == [2 * heights[heights < heights[-1]].max(), 600_000]
    assert len(set(matrix[:, :2].ravel().tolist())) == 2 * len(matrix)
    threshold = heights[560_000]
    actual = [label for _, label in run_clusters(mstool, "large.egr", "--threshold", threshold)]
    assert actual == renumber_labels(hierarchy.fcluster(matrix, threshold, "distance").tolist())


def test_isolated_vertices_merge_at_the_disconnected_height(mstool, hierarchy):
    matrix = run_linkage(mstool, "-", input="p sp 3000 2\na 3000 9 5\na 9 7 2\n")
    assert hierarchy.is_valid_linkage(matrix)
    assert matrix[:2].tolist() == [[6, 8, 2, 2], [2999, 3000, 5, 3]]
    assert matrix[2:, 2].tolist() == [10] * 2997
    assert matrix[-1, 3] == 3000


@pytest.mark.parametrize(
    ("weights", "expected_heights"),
    [
        ([3, 8], [3, 8, 16, 16]),
        ([], [1, 1, 1, 1]),
        ([0, 0], [0, 0, 1, 1]),
        ([5e-324], [5e-324, 1e-323, 1e-323, 1e-323]),
        ([2**63 - 1], [2.0**63, 2.0**64, 2.0**64, 2.0**64]),
        ([1e308], [1e308, *[sys.float_info.max] * 3]),
        ([0.5, math.inf], [0.5, 1, 1, 1]),
        ([math.inf] * 4, [1, 1, 1, 1]),
    ],
)
def test_scipy_accepts_a_disconnected_linkage(mstool, hierarchy, weights, expected_heights):
    """The graph has 5 vertices, and `weights` are those of a path from vertex 1."""
    arcs = "".join(f"a {u} {u + 1} {weight!r}\n" for u, weight in enumerate(weights, 1))
    matrix = run_linkage(mstool, "-", input=f"p sp 5 {len(weights)}\n{arcs}")
    assert matrix[:, 2].tolist() == expected_heights
    assert hierarchy.is_valid_linkage(matrix)
    dendrogram = hierarchy.dendrogram(matrix, no_plot=True)
    assert sorted(dendrogram["leaves"]) == [0, 1, 2, 3, 4]
    assert max(map(max, dendrogram["dcoord"])) == expected_heights[-1]
    labels = hierarchy.fcluster(matrix, math.nextafter(expected_heights[-1], 0), "distance")
    assert len(set(labels)) == 5 - sum(map(math.isfinite, weights))


def test_json_contains_the_table(mstool, small_graph):
    result = mstool.solve("clusters", small_graph, "--count", 3, "--timings")
    assert result["clusters"] == 3
    assert [row["cluster"] for row in result["labels"]] == [0, 0, 0, 0, 1, 1, 2]
    assert "query" in result["timings_ms"]
    last_row = mstool.solve("clusters", small_graph, "--linkage")["linkage"][-1]
    assert last_row == {"left": 6, "right": 11, "height": 16, "size": 7}


def test_summary_shows_the_largest_sizes(mstool):
    sizes = [3, 12, 2, 9, 4, 9, 11, 5, 2, 7, 6, 8]
    edges = [f"{100 * i} {100 * i + k} 1\n" for i, n in enumerate(sizes) for k in range(1, n)]
    Path("stars.txt").write_text("".join(edges))
    arguments = ["clusters", "stars.txt", "--threshold", 1, "-o", "out.tsv"]
    assert mstool.solve(*arguments)["largest_sizes"] == sorted(sizes, reverse=True)[:10]
    summary = mstool.run_on_device(*arguments).stdout
    assert "largest sizes 12, 11, 9, 9, 8, 7, 6, 5, 4, 3, ...\n" in summary


def test_the_extension_selects_the_format(mstool, small_graph):
    summary = mstool.run_on_device("clusters", small_graph, "--count", 7, "-o", "out.csv.gz").stdout
    assert "clusters      7" in summary
    assert gzip.decompress(Path("out.csv.gz").read_bytes()).startswith(b"vertex,cluster\n1,0\n")
    assert "labels" not in mstool.solve("clusters", small_graph, "--count", 7, "-o", "out.json")
    assert json.loads(Path("out.json").read_text())[-1] == {"vertex": 7, "cluster": 6}


def test_bipartite_ids_of_the_second_side_follow_the_first(mstool):
    edges = "1 1 1\n2 1 4\n2 2 1\n"
    actual = run_clusters(mstool, "-", "--bipartite", "--threshold", 1, input=edges)
    assert actual == [(1, 0), (2, 1), (3, 0), (4, 1)]


@pytest.mark.parametrize("vertex_count", [0, 1])
def test_graphs_without_edges(mstool, vertex_count):
    graph = f"p sp {vertex_count} 0\n"
    assert run_clusters(mstool, "-", "--threshold", 1, input=graph) == [(1, 0)] * vertex_count
    assert mstool.solve("clusters", "-", "--linkage", input=graph)["linkage"] == []


@pytest.mark.parametrize(
    ("arguments", "status", "expected_message"),
    [
        ("small.gr --count 1", 1, "has 2 components"),
        ("small.gr --count 8", 1, "has 7 vertices"),
        ("negative.txt --linkage", 1, "negative weights"),
        ("huge_header.gr --threshold 1", 1, "only 2 occur in an entry"),
        ("huge_header.gr --linkage", 1, "only 2 occur in an entry"),
        ("negative.txt --count 2 -o negative.txt", 2, "would replace the input"),
        ("small.gr --count 0", 2, "above 0"),
        ("small.gr --min-cluster-size 1", 2, "above 1, not '1'"),
        ("small.gr --threshold nan", 2, "needs a number"),
        ("small.gr --threshold 3x", 2, "needs a number"),
        ("small.gr --linkage --maximum", 2, "--maximum"),
        ("small.gr --count 2 --linkage", 2, "one of"),
        ("small.gr --count 2 --min-cluster-size 2", 2, "one of"),
        ("small.gr --min-cluster-size 2 --maximum", 2, "--maximum"),
        ("negative.txt --min-cluster-size 2", 1, "negative weights"),
        ("huge_header.gr --min-cluster-size 2", 1, "only 2 occur in an entry"),
        ("small.gr", 2, "one of"),
    ],
)
def test_errors(mstool, small_graph, arguments, status, expected_message):
    Path("negative.txt").write_text("1 2 -1\n")
    Path("huge_header.gr").write_text("p sp 2000000000 1\na 1 2 3\n")
    assert expected_message in mstool.run_failing("clusters", *arguments.split(), status=status)
