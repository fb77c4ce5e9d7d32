"""`mstool clusters --min-cluster-size`, compared with the definition and with scikit-learn."""

import math
import random
from collections import defaultdict
from fractions import Fraction
from pathlib import Path

import pytest

from reference_forest import label_components, parse_table

NOISE = -1


def get_density(height):
    return math.inf if height == 0 else 0 if height == math.inf else 1 / Fraction(height)


def split_component(vertices, edges, height):
    """Returns (vertices, edges) for each part that the edges below `height` connect."""
    edges = [edge for edge in edges if edge[2] < height]
    labels = dict(label_components(vertices, edges))
    parts = defaultdict(lambda: ([], []))
    for vertex in vertices:
        parts[labels[vertex]][0].append(vertex)
    for edge in edges:
        parts[labels[edge[0]]][1].append(edge)
    return list(parts.values())


def select_clusters(vertices, edges, birth_height, min_size, selection, is_root=False):
    """Follows a cluster down from its birth, in exact arithmetic.

    Returns the best total stability, and the selected clusters as {vertex: probability}.
    """
    exits, height = {}, birth_height
    children = split_component(vertices, edges, height)
    while True:
        children = [part for part in children if len(part[0]) >= min_size]
        exits |= dict.fromkeys(vertices, get_density(height))
        if len(children) != 1:
            break
        vertices, edges = children[0]
        height = max(edge[2] for edge in edges)
        children = split_component(vertices, edges, height)
    results = [select_clusters(*child, height, min_size, selection) for child in children]
    stability = sum(density - get_density(birth_height) for density in exits.values())
    child_stability = sum(result[0] for result in results)
    if is_root or (children if selection == "leaf" else child_stability > stability):
        return child_stability, [cluster for result in results for cluster in result[1]]
    death = get_density(height)
    return stability, [{v: 1 if x == death else float(x / death) for v, x in exits.items()}]


def renumber_clusters(labels):
    indices = {NOISE: NOISE}
    return [indices.setdefault(label, len(indices) - 1) for label in labels]


def run_hdbscan(mstool, vertex_count, edges, *options):
    """Returns the labels and the probabilities of the vertices 0 to `vertex_count` - 1."""
    arcs = "".join(f"a {u + 1} {v + 1} {weight!r}\n" for u, v, weight in edges)
    graph = f"p sp {vertex_count} {len(edges)}\n{arcs}"
    output = mstool.run_on_device("clusters", "-", *options, input=graph).stdout
    rows = parse_table(output, "vertex cluster probability")
    assert [row[0] for row in rows] == list(range(1, vertex_count + 1))
    return [row[1] for row in rows], [row[2] for row in rows]


HEIGHT_GENERATORS = {
    "ties": lambda rng: 2 ** rng.randint(0, 5),
    "zeros and infinities": lambda rng: rng.choice([0.0, math.inf, *[rng.random()] * 6]),
    "many magnitudes": lambda rng: 10 ** rng.uniform(-250, 250),
}


@pytest.mark.parametrize("selection", ["eom", "leaf"])
@pytest.mark.parametrize("heights", HEIGHT_GENERATORS)
def test_disconnected_forest_matches_the_definition(mstool, heights, selection):
    rng = random.Random(heights)
    count, min_size = 400, 3
    edges = [
        (rng.randrange(max(v - 4, 0), v), v, HEIGHT_GENERATORS[heights](rng))
        for v in range(1, count)
        if rng.random() < 0.97
    ]
    _, clusters = select_clusters(range(count), edges, math.inf, min_size, selection, is_root=True)
    expected = [(NOISE, 0)] * count
    for label, cluster in enumerate(sorted(clusters, key=min)):
        for vertex, probability in cluster.items():
            expected[vertex] = (label, pytest.approx(probability, rel=1e-14, abs=1e-300))
    options = ["--min-cluster-size", min_size, "--selection", selection]
    assert len(clusters) > 10
    assert list(zip(*run_hdbscan(mstool, count, edges, *options), strict=True)) == expected


@pytest.mark.parametrize(("min_size", "selection"), [(2, "eom"), (12, "eom"), (6, "leaf")])
def test_distinct_heights_match_scikit_learn(mstool, min_size, selection):
    cluster = pytest.importorskip("sklearn.cluster")
    csgraph = pytest.importorskip("scipy.sparse.csgraph")
    distance = pytest.importorskip("scipy.spatial.distance")
    rng = random.Random(1)
    points = [(rng.gauss(i % 7, 0.1 + i % 7 / 20), rng.gauss(0, 0.3)) for i in range(700)]
    distances = distance.cdist(points, points)
    tree = csgraph.minimum_spanning_tree(distances).tocoo()
    edges = list(zip(tree.row.tolist(), tree.col.tolist(), tree.data.tolist(), strict=True))
    expected = cluster.HDBSCAN(
        min_size, 1, metric="precomputed", cluster_selection_method=selection, copy=True
    ).fit(distances)
    options = ["--min-cluster-size", min_size, "--selection", selection]
    labels, probabilities = run_hdbscan(mstool, len(points), edges, *options)
    assert labels == renumber_clusters(expected.labels_.tolist())
    assert probabilities == expected.probabilities_.tolist()


@pytest.mark.parametrize("vertex_count", [0, 1, 3])
def test_graph_without_edges_is_noise(mstool, vertex_count):
    actual = run_hdbscan(mstool, vertex_count, [], "--min-cluster-size", 2)
    assert actual == ([NOISE] * vertex_count, [0] * vertex_count)


def test_summary(mstool):
    Path("graph.txt").write_text("1 2 1\n2 3 2\n3 4 9\n4 5 1\n5 6 50\n")
    arguments = ["clusters", "graph.txt", "--min-cluster-size", 2]
    summary = mstool.run_on_device(*arguments, "-o", "out.csv").stdout
    assert summary.endswith("  clusters      2\n  largest sizes 3, 2\n  noise         1\n")
    result = mstool.solve(*arguments)
    assert (result["clusters"], result["largest_sizes"], result["noise"]) == (2, [3, 2], 1)
    assert result["labels"][2] == {"vertex": 3, "cluster": 0, "probability": 0.5}
    assert result["labels"][5] == {"vertex": 6, "cluster": NOISE, "probability": 0}
