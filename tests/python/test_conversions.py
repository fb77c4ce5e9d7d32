"""solve_graph, the conversions of a forest, and pickling."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import mstool
from reference import generate_edges, generate_named_edges, to_rows


def solve_text(text, name, **options):
    Path(name).write_text(text)
    return mstool.solve_file(name, **options)


FOREST_KINDS = {
    "declared ids": lambda rng, **options: mstool.solve_edges(
        *generate_edges(rng, 40, 45), vertices=42, **options
    ),
    "sparse ids": lambda rng, **options: mstool.solve_edges(
        [9, 70, 5, 9], [70, 3, 5, 3], [0.0, 2.5, 1, 0.1], **options
    ),
    "names": lambda rng, **options: mstool.solve_edges(
        *generate_named_edges(rng, 25)[:3], **options
    ),
    "ids from 1": lambda rng, **options: solve_text(
        "p sp 4 2\na 1 2 5\na 4 2 0\n", "a.gr", **options
    ),
    "no edges": lambda rng, **options: mstool.solve_edges(["a"], ["a"], [0.5], **options),
    "no vertices": lambda rng, **options: mstool.solve_edges([], [], **options),
}


@pytest.fixture(params=FOREST_KINDS)
def forest(request, rng, device):
    return FOREST_KINDS[request.param](rng, device=device)


def describe_forest(forest):
    return to_rows(*forest.edges), forest.ids.tolist(), forest.labels.tolist(), repr(forest.total)


@pytest.mark.parametrize(
    ("module", "method"),
    [("pandas", "to_pandas"), ("polars", "to_polars"), ("pyarrow", "to_arrow")],
)
def test_to_table(forest, module, method):
    pytest.importorskip(module)
    table = getattr(forest, method)()
    assert to_rows(*(table[name].to_numpy() for name in ("u", "v", "weight"))) == to_rows(
        *forest.edges
    )


def test_to_matrix(forest):
    entries = forest.to_matrix().tocoo()
    assert entries.shape == (forest.vertices, forest.vertices)
    actual = to_rows(forest.ids[entries.row], forest.ids[entries.col], entries.data)
    assert sorted(actual) == sorted(to_rows(*forest.edges))


def test_to_networkx(forest):
    nx = pytest.importorskip("networkx")
    expected = nx.empty_graph(forest.ids.tolist())
    expected.add_weighted_edges_from(to_rows(*forest.edges))
    assert nx.utils.graphs_equal(forest.to_networkx(), expected)
    assert describe_forest(mstool.solve_graph(expected))[:3] == describe_forest(forest)[:3]


def test_to_igraph(forest):
    pytest.importorskip("igraph")
    graph = forest.to_igraph()
    actual = [(*forest.ids[list(edge.tuple)].tolist(), edge["weight"]) for edge in graph.es]
    assert actual == to_rows(*forest.edges)
    assert describe_forest(mstool.solve_graph(graph))[:3] == describe_forest(forest)[:3]


def test_pickle(forest):
    restored = pickle.loads(pickle.dumps(forest))
    assert describe_forest(restored) == describe_forest(forest)
    assert np.array_equal(restored.linkage(), forest.linkage())
    assert restored.source == forest.source
    pairs = forest.ids, forest.ids[::-1]
    assert to_rows(*restored.bottlenecks(*pairs)) == to_rows(*forest.bottlenecks(*pairs))
    forest.write("expected.tsv")
    copy.deepcopy(restored).write("actual.tsv")
    assert Path("actual.tsv").read_text() == Path("expected.tsv").read_text()
    with pytest.raises(ValueError, match="every edge .* an unpickled forest"):
        restored.top(1, among="graph")


def test_pickle_keeps_the_order_and_indices_of_a_maximum_forest(rng, device):
    forest = mstool.solve_edges(*generate_edges(rng, 40, 99), maximum=True, device=device)
    restored = pickle.loads(pickle.dumps(forest))
    assert to_rows(*restored.edges, restored.indices) == to_rows(*forest.edges, forest.indices)


def test_pickle_64_bit_ids(device):
    text = f"{2**64 - 1} 5 0.1\n{2**63} 5 2\n7 7 1\n"
    forest = solve_text(text, "hashed.txt", device=device)
    assert describe_forest(pickle.loads(pickle.dumps(forest))) == describe_forest(forest)


@pytest.mark.parametrize(
    "nodes",
    [
        [3, 0, 2, 1, 4],
        [30, 0, 2, 2**62, 4],
        [-1, 0, 2**70, 1, 4],
        [*"edcba"],
        [(0, 1), (1, 0), (), frozenset([1]), 2.5],
        [1, "1", "", "a\0", frozenset(range(20_000))],
    ],
    ids=["permuted", "sparse", "negative", "strings", "tuples", "invalid names"],
)
@pytest.mark.parametrize("type_name", ["Graph", "MultiGraph", "DiGraph", "MultiDiGraph"])
def test_networkx_nodes(device, nodes, type_name):
    graph = getattr(pytest.importorskip("networkx"), type_name)()
    graph.add_nodes_from(nodes)
    rows = [(0, 1, 9), (1, 0, 4), (2, 1, 2), (0, 2, 7), (3, 3, 0)]
    graph.add_weighted_edges_from([(nodes[u], nodes[v], w) for u, v, w in rows], "length")
    forest = mstool.solve_graph(graph, device=device)
    for result in (forest, pickle.loads(pickle.dumps(forest))):
        assert (set(result.ids), result.components, result.total) == (set(nodes), 3, 6)
        input_edges = list(graph.edges(data="length"))
        for u, v, weight, index in to_rows(*result.edges, result.indices):
            assert input_edges[index] in [(u, v, weight), (v, u, weight)]
        assert result.bottlenecks(nodes[0], nodes[1:3]).weight.tolist() == [4, 4]
        assert set(result.to_networkx()) == set(nodes)


def test_weight_attributes(device):
    nx, igraph = pytest.importorskip("networkx"), pytest.importorskip("igraph")
    graph = nx.cycle_graph(3)
    assert mstool.solve_graph(graph, device=device).total == 2
    graph.edges[0, 1].update(km=0.5, cost=-2)
    with pytest.raises(ValueError, match="attribute 'cost' has a missing value in row 1"):
        mstool.solve_graph(graph)
    assert mstool.solve_graph(graph, "cost", device=device).total == -1
    assert mstool.solve_graph(graph, "km", device=device).total == 1.5
    with pytest.raises(ValueError, match="no edge has the attribute 'miles'"):
        mstool.solve_graph(graph, "miles")
    with pytest.raises(ValueError, match="attribute 'km' has a missing value in row 1"):
        mstool.solve_graph(igraph.Graph.from_networkx(graph), "km")
    with pytest.raises(TypeError, match="expected a NetworkX or igraph graph, not list"):
        mstool.solve_graph([(0, 1)])


@pytest.mark.any_device
@pytest.mark.parametrize("library", ["networkx", "igraph"])
def test_inferred_weight_attribute(library):
    nx, igraph = pytest.importorskip("networkx"), pytest.importorskip("igraph")

    def solve(attributes, **options):
        graph = nx.Graph([(0, 1, attributes), (1, 2, attributes)])
        graph = graph if library == "networkx" else igraph.Graph.from_networkx(graph)
        return mstool.solve_graph(graph, **options).total

    for value in (3, 0.5, "3"):
        with pytest.raises(ValueError, match="'km' has numbers; weight='km' .*; unweighted=True"):
            solve({"name": "A1", "km": value})
        assert solve({"km": value}, weight="km") == 2 * float(value)
    with pytest.raises(TypeError, match="attribute 'length' must contain numbers"):
        solve({"length": "3 km"})
    assert solve({"km": 3}, unweighted=True) == 2
    assert solve({"km": 3, "Weight": 4, "length": 5}) == 8
    assert solve({"id": 7, "name": "A1", "oneway": True, "lanes": [2, 3]}) == 2
    assert solve({"weight": 0}, unweighted=True, drop_zeros=True) == 0


@pytest.mark.parametrize("names", [["a", None, "c"], ["a", "a", "c"]])
def test_igraph_names_that_do_not_identify_vertices(device, names):
    graph = pytest.importorskip("igraph").Graph([(0, 2), (1, 2)], vertex_attrs={"name": names})
    with pytest.warns(UserWarning, match="missing or repeated"):
        forest = mstool.solve_graph(graph, device=device)
    assert to_rows(*forest.edges) == [(0, 2, 1), (1, 2, 1)]
