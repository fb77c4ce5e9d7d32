"""GraphML, GeoJSON, Newick and pictures, each opened by an independent reader."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import mstool
from reference import NAMES, generate_named_edges, to_rows

POSITIONS = {"c": (3.0, 30.0), "unused": (0.0, 0.0), "a": (1.0, 10.0), "b": (2.0, 25.0)}


@pytest.fixture
def forest(device):
    return mstool.solve_edges([*"abc"], [*"bca"], [1, 2, 5], device=device)


def read_lines(path):
    features = json.loads(Path(path).read_text())["features"]
    return [feature["geometry"]["coordinates"] for feature in features]


def test_graphml(rng, device):
    nx = pytest.importorskip("networkx")
    forest = mstool.solve_edges(*generate_named_edges(rng)[:3], device=device)
    forest.write("forest.graphml")
    assert nx.utils.edges_equal(
        nx.read_graphml("forest.graphml").edges(data="weight"), to_rows(*forest.edges)
    )


def test_newick(forest):
    phylo = pytest.importorskip("Bio.Phylo")
    forest.write_linkage("tree.nwk")
    tree = phylo.read("tree.nwk", "newick")
    assert sorted(leaf.name for leaf in tree.get_terminals()) == [*"abc"]
    assert tree.distance("a", "c") == 2 * tree.distance("a", "b") > 0


@pytest.mark.parametrize("kind", ["dict", "array", "file", "pandas", "pandas index", "polars"])
def test_coordinates(forest, kind):
    pd, pl = pytest.importorskip("pandas"), pytest.importorskip("polars")
    frame = pd.DataFrame(POSITIONS, ["lon", "lat"]).T[["lat", "lon"]]
    frame.rename_axis("name").to_csv("nodes.csv")
    coordinates = {
        "dict": POSITIONS,
        "array": [POSITIONS[name] for name in forest.ids],
        "file": Path("nodes.csv"),
        "pandas": pd.read_csv("nodes.csv"),
        "pandas index": frame,
        "polars": pl.read_csv("nodes.csv"),
    }[kind]
    forest.write("forest.geojson", coordinates=coordinates)
    assert read_lines("forest.geojson") == [[[1, 10], [2, 25]], [[2, 25], [3, 30]]]


def test_coordinates_of_numeric_ids(device):
    forest = mstool.solve_edges([70], [9], device=device)
    forest.write("forest.geojson", coordinates={70: (1, 2), 8: (0, 0), 99: (0, 0), 9: (3, 4)})
    assert read_lines("forest.geojson") == [[[3, 4], [1, 2]]]


@pytest.mark.parametrize(
    ("coordinates", "message"),
    [
        (None, "; coordinates= gives"),
        ({"a": (0, 0), "c": (0, 0)}, "0 positions for vertex 'b'"),
        (np.zeros((3, 3)), r"the shape \(3, 2\), not \(3, 3\)"),
    ],
)
def test_invalid_coordinates(forest, coordinates, message):
    with pytest.raises(ValueError, match=message):
        forest.write("forest.geojson", coordinates=coordinates)


def test_keep_columns(forest, device):
    lines = ["road,from,to,weight", "A1,x,y,1", "B2,y,z,9", "C3,z,x,2"]
    Path("roads.csv").write_text("\n".join(lines) + "\n")
    mstool.solve_file("roads.csv", device=device).write("forest.csv", keep_columns=True)
    assert Path("forest.csv").read_text().splitlines() == [*lines[:2], lines[3]]
    with pytest.raises(ValueError, match="file|edge list"):
        forest.write("forest.csv", keep_columns=True)


@pytest.mark.any_device
def test_every_plot_option_changes_the_picture(forest, require_cairo):
    variants = [
        {},
        {"theme": "light"},
        {"title": "Zürich"},
        {"top": 1},
        {"critical": 1},
        {"labels": [0, -1, 1]},
        {"steiner": forest.steiner_tree(["a", "b"])},
        {"geographic": True},
        {"coordinates": None},
    ]
    pictures = set()
    for options in variants:
        forest.plot("picture", **{"coordinates": POSITIONS, "format": "png", **options})
        pictures.add(Path("picture").read_bytes())
    assert len(pictures) == len(variants)
    with pytest.raises(ValueError, match="labels must be 3 integers"):
        forest.plot("picture.png", labels=[0])


@pytest.mark.any_device
def test_dendrogram(rng, require_cairo):
    forest = mstool.solve_distances(rng.random((len(NAMES),) * 2), names=NAMES)
    forest.plot_dendrogram("dark.svg")
    forest.plot_dendrogram("light.svg", theme="light")
    forest.plot_dendrogram("paper", format="pdf")
    assert ElementTree.parse("dark.svg").getroot().tag.endswith("svg")
    assert Path("dark.svg").read_bytes() != Path("light.svg").read_bytes()
    assert Path("paper").read_bytes().startswith(b"%PDF")
