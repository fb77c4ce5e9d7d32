"""The NetworkX backend, against NetworkX's implementation and its test suite."""

import math
import os
import random
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest

nx = pytest.importorskip("networkx")

FUNCTION_NAMES = [f"{a}_spanning_{b}" for a in ("minimum", "maximum") for b in ("tree", "edges")]

WEIGHT_CHOICES = {
    "tied": [1, 2, 2.0, 3, -0.0, 0],
    "non-finite": [1.5, math.inf, -math.inf, math.nan],
    "beyond float64": [2**70, 2**70 + 1, 2**53 + 1, float(2**53), math.nan],
    "fractions": [Fraction(1, 3), Fraction(1, 3) + Fraction(1, 10**30), True],
}


class CustomGraph(nx.Graph):
    edge_attr_dict_factory = Counter


def generate_graph(graph_type, weights):
    generator = random.Random(1)
    nodes = [*range(-5, 10), *"abcdefghij", *((i, "x") for i in range(15))]
    generator.shuffle(nodes)
    graph = graph_type(title="roads")
    graph.add_nodes_from(nodes, color="red")
    for index in range(150):
        attributes = {"cost": generator.choice(weights)} if index % 9 else {}
        graph.add_edge(*generator.choices(nodes[2:], k=2), index=index, **attributes)
    return graph


def list_contents(graph):
    rows = [(node, list(neighbors.items())) for node, neighbors in graph._adj.items()]
    return type(graph), graph.graph, list(graph.nodes.items()), rows


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("graph_type", [nx.Graph, nx.MultiGraph, CustomGraph])
@pytest.mark.parametrize("weights", WEIGHT_CHOICES)
@pytest.mark.parametrize("kind", ["minimum", "maximum"])
def test_results_equal_those_of_networkx(device, graph_type, weights, kind):
    complete = generate_graph(graph_type, WEIGHT_CHOICES[weights])
    options = {"weight": "cost", "ignore_nan": True}
    backend = {"backend": "mstool", "device": device}
    find_tree, find_edges = (getattr(nx, f"{kind}_spanning_{name}") for name in ("tree", "edges"))
    for graph in (complete, complete.subgraph(list(complete)[10:])):
        expected = list_contents(find_tree(graph, **options))
        assert list_contents(find_tree(graph, **options, **backend)) == expected
        for keys, data in [(True, True), (True, False), (False, True), (False, False)]:
            expected = list(find_edges(graph, keys=keys, data=data, **options))
            assert list(find_edges(graph, keys=keys, data=data, **options, **backend)) == expected


@pytest.mark.any_device
def test_tree_is_a_copy_and_weights_are_read_again():
    graph = nx.cycle_graph(3)
    tree = nx.minimum_spanning_tree(graph, backend="mstool")
    tree.edges[0, 1]["weight"] = tree.nodes[0]["x"] = 5
    assert (tree.edges[1, 0], graph.edges[0, 1], graph.nodes[0]) == ({"weight": 5}, {}, {})
    graph[0][1]["weight"] = 9
    assert list(nx.minimum_spanning_tree(graph, backend="mstool").edges) == [(0, 2), (1, 2)]


@pytest.mark.any_device
def test_errors_equal_those_of_networkx():
    for graph, error in [
        (nx.DiGraph([(0, 1)]), nx.NetworkXNotImplemented),
        (nx.MultiGraph([(0, 1), (1, 1, {"weight": math.nan})]), ValueError),
        (nx.Graph([(0, 1, {"weight": "5"})]), TypeError),
        (nx.Graph([(0, 1, {"weight": None})]), TypeError),
    ]:
        with pytest.raises(error) as expected:
            nx.minimum_spanning_tree(graph)
        with pytest.raises(error) as actual:
            nx.minimum_spanning_tree(graph, backend="mstool")
        assert str(actual.value) == str(expected.value)


@pytest.mark.any_device
def test_importing_networkx_does_not_import_mstool():
    program = """import networkx, sys
assert "mstool" in networkx.minimum_spanning_tree.backends
assert not {"mstool", "numpy"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", program], check=True)


CALL_LOGGER = """
import logging
logger = logging.getLogger("networkx.utils.backends")
logger.setLevel(logging.DEBUG)
logger.addHandler(logging.FileHandler("calls.log"))
"""


@pytest.mark.any_device
def test_networkx_test_suite():
    """A test that calls a function that the backend lacks would be reported as skipped."""
    Path("call_logger.py").write_text(CALL_LOGGER)
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-p", "call_logger"]
    command += [
        "--junitxml=report.xml",
        Path(nx.__file__).parent / "algorithms/tree/tests/test_mst.py",
    ]
    command += ["-k", "TestKruskal or TestPrim or TestBoruvka or test_unknown_algorithm"]
    subprocess.run(command, env=os.environ | {"NETWORKX_TEST_BACKEND": "mstool"}, check=True)
    summary = ElementTree.parse("report.xml").find("testsuite").attrib
    assert int(summary["tests"]) >= 50
    assert summary["skipped"] == "0"
    log = Path("calls.log").read_text()
    counts = [log.count(f"Using backend 'mstool' for call to '{name}'") for name in FUNCTION_NAMES]
    assert min(counts) >= 5
    assert sum(counts) >= int(summary["tests"])
