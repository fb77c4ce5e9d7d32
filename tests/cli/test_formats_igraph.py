"""GraphML, GML and Pajek, which mstool-igraph reads."""

import gzip
import shutil
import subprocess
from pathlib import Path

import pytest

from forest_tables import compute_forest, solve_to_edges

pytestmark = pytest.mark.igraph


def make_graphml(ids, edges, keys='<key id="w" for="edge" attr.name="length" attr.type="string"/>'):
    nodes = "".join(f'<node id="{vertex}"/>' for vertex in ids)
    links = "".join(
        f'<edge source="{u}" target="{v}"><data key="w">{weight}</data></edge>\n'
        for u, v, weight in edges
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}\n'
        f'<graph edgedefault="directed">{nodes}{links}</graph></graphml>\n'
    )


@pytest.mark.parametrize("writer", ["write_graphml", "write_gml", "write_pajek"])
def test_files_of_networkx(mstool, writer):
    nx = pytest.importorskip("networkx")
    edges = [("zeta", "ä b", 2.5), ("ä b", "m", 2.5), ("m", "zeta", 2.5), ("m", "007", 0.125)]
    graph = nx.Graph()
    graph.add_weighted_edges_from(edges)
    graph.add_node("isolated")
    getattr(nx, writer)(graph, "graph")
    result, forest = solve_to_edges(mstool, "-", input=gzip.compress(Path("graph").read_bytes()))
    assert (result["vertices"], result["components"]) == (5, 2)
    assert forest == compute_forest(edges)


@pytest.mark.parametrize("writer", ["write_graphml", "write_gml", "write_pajek"])
def test_files_of_igraph(mstool, writer):
    igraph = pytest.importorskip("igraph")
    edges = [("z", "y", 3), ("y", "x", 3), ("x", "z", 3)]
    graph = igraph.Graph.TupleList(edges, weights=True)
    if writer == "write_pajek":
        graph.vs["id"] = graph.vs["name"]
    getattr(graph, writer)("graph")
    assert solve_to_edges(mstool, "graph")[1] == compute_forest(edges)


def test_numeric_ids_and_weights_in_strings(mstool):
    edges = [(10, 9, 2**60 + 1), (9, 5000000000, 7), (10, 5000000000, 2**60)]
    text = make_graphml([9, 10, 77, 5000000000], edges)
    result = mstool.solve("--top", 1, "--verify", "-", input=text)
    assert (result["vertices"], result["components"], result["total_weight"]) == (4, 2, 2**60 + 7)
    assert result["top"] == [{"u": 10, "v": 5000000000, "weight": 2**60}]


def test_utf16_and_escaped_names(mstool):
    text = make_graphml(["Zürich", "&lt;b&gt;"], [("Zürich", "&lt;b&gt;", 1.5)])
    data = text.replace("UTF-8", "UTF-16").encode("utf-16")
    assert solve_to_edges(mstool, "-", input=data)[1] == [("<b>", "Zürich", 1.5)]


def test_weight_attribute(mstool):
    text = "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 cost 4 km 9 ] ]"
    assert mstool.solve("-", input=text)["total_weight"] == 4
    assert mstool.solve("--weight", "km", "-", input=text)["total_weight"] == 9
    assert mstool.solve("--unweighted", "-", input=text)["total_weight"] == 1
    assert "they have cost, km" in mstool.run_failing("--weight", "miles", "-", input=text)
    assert "'km' is ignored" in mstool.run_on_device("-", input=text.replace("cost 4", "")).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (make_graphml("ab", [("a", "b", "[1, 2]")]), "'length' of edge 1 ('a', 'b') is missing"),
        (make_graphml("ab", [("a", "b", 1)])[:-20], "igraph cannot read the file"),
        (make_graphml("a", []).replace("</graph>", "</graph><graph></graph>"), "2 graphs"),
        ("*Vertices 2\n*Edges\n1 3 1\n", "igraph cannot read the file"),
    ],
)
def test_errors(mstool, text, cause):
    assert cause in mstool.run_failing("-", input=text)


@pytest.mark.any_device
def test_program_is_sought_on_path(mstool):
    command = [Path(shutil.copy(mstool.binary, ".")).resolve(), "-"]
    options = {"input": "*Vertices 2\n*Edges\n1 2 5\n", "capture_output": True, "text": True}
    missing = subprocess.run(command, env={"PATH": "/nonexistent"}, **options)
    assert missing.returncode == 1 and "cannot start mstool-igraph" in missing.stderr
    found = subprocess.run(command, env={"PATH": str(Path(mstool.binary).parent)}, **options)
    assert found.returncode == 0, found.stderr
