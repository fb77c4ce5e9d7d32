"""The queries and writers of Forest, compared with SciPy and with fixed expected values."""

import errno
import math
from pathlib import Path

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import mstool
from reference import to_rows


@pytest.fixture
def forest(device):
    """The edges are 4-5 (0), 0-1 (3), 0-2 (3), 2-3 (8) and 3-4 (8); vertex 6 is isolated."""
    arrays = [1, 0, 1, 2, 3, 1, 4], [0, 2, 2, 3, 4, 4, 5], [3, 3, 3, 8, 8, 20, 0]
    return mstool.solve_edges(*arrays, vertices=7, device=device)


def test_top(forest):
    assert to_rows(*forest.top(2)) == [(3, 4, 8), (2, 3, 8)]
    assert to_rows(*forest.top(1, among="graph")) == [(1, 4, 20)]
    assert (len(forest.top(10**30).u), len(forest.top(99, among="graph").u)) == (5, 7)
    with pytest.raises(ValueError, match="k must be at least 0"):
        forest.top(-1)
    with pytest.raises(ValueError, match="among must be"):
        forest.top(1, among="tree")


def test_clusters(forest):
    assert forest.clusters(count=3).tolist() == [0, 0, 0, 0, 1, 1, 2]
    assert forest.clusters(threshold=np.int8(3)).tolist() == [0, 0, 0, 1, 2, 2, 3]
    assert forest.clusters(threshold=2.5).tolist() == [0, 1, 2, 3, 4, 4, 5]
    assert forest.clusters(threshold=10**30).tolist() == forest.labels.tolist()
    with pytest.raises(ValueError, match="has 2 components"):
        forest.clusters(count=1)
    with pytest.raises(ValueError, match="count must be at least 1"):
        forest.clusters(count=0)
    with pytest.raises(ValueError, match="threshold"):
        forest.clusters(threshold=math.nan)
    for arguments in ({}, {"count": 3, "threshold": 1}):
        with pytest.raises(TypeError, match="exactly one of count and threshold"):
            forest.clusters(**arguments)


def test_integer_threshold_is_not_rounded(device):
    forest = mstool.solve_edges([0, 1], [1, 2], [2**60 + 1, 2**60 + 2], device=device)
    assert forest.clusters(threshold=2**60 + 1).tolist() == [0, 0, 1]


def test_linkage_matches_scipy(rng, device):
    distances = pdist(rng.random((60, 2)))
    forest = mstool.solve_edges(*np.triu_indices(60, 1), distances, device=device)
    assert forest.disconnected_height is None
    assert np.array_equal(forest.linkage(), hierarchy.linkage(distances, "single"))


def test_linkage_of_a_disconnected_graph(forest):
    assert forest.disconnected_height == 16
    linkage = forest.linkage()
    assert linkage[:, 2].tolist() == [0, 3, 3, 8, 8, 16]
    assert forest.disconnected_height == 16
    assert hierarchy.is_valid_linkage(linkage)
    dendrogram = hierarchy.dendrogram(linkage, no_plot=True)
    assert sorted(dendrogram["leaves"]) == list(range(7))
    assert np.max(dendrogram["dcoord"]) == 16


def test_linkage_errors(device):
    with pytest.raises(ValueError, match="maximum forest"):
        mstool.solve_edges([0], [1], maximum=True, device=device).linkage()
    with pytest.raises(ValueError, match="negative weights; magnitudes=True "):
        mstool.solve_edges([0], [1], [-1], device=device).linkage()


def test_bottlenecks(forest):
    assert to_rows(*forest.bottlenecks([1, 5, 2, 0], [2, 0, 2, 6])) == [
        (0, 2, 3, True, True),
        (3, 4, 8, True, True),
        (0, 0, 0, True, False),
        (0, 0, 0, False, False),
    ]
    assert forest.bottlenecks([[0], [4]], [1, 5]).weight.tolist() == [[3, 8], [8, 0]]
    assert forest.bottlenecks(0, 1).weight.tolist() == [3]
    assert forest.bottlenecks([], []).weight.tolist() == []
    for missing_id in (7, 2**63):
        with pytest.raises(ValueError, match=f"the graph has no vertex {missing_id}"):
            forest.bottlenecks(0, missing_id)
    with pytest.raises(ValueError, match="each id in v must be at least 0, not -1"):
        forest.bottlenecks(0, -1)
    for invalid_id in (1.5, 2**64):
        with pytest.raises(TypeError, match="u must contain integers of at most 64 bits"):
            forest.bottlenecks(invalid_id, 0)


def test_write(forest):
    forest.write(Path("forest.tsv"))
    assert Path("forest.tsv").read_text().splitlines()[:2] == ["u\tv\tweight", "4\t5\t0"]
    forest.write("compressed", format="mtx.gz")
    reloaded = mstool.solve_file("compressed")
    assert (reloaded.total, reloaded.vertices) == (22, 7)
    forest.write("connected.gr", drop_isolated=True)
    assert mstool.solve_file("connected.gr").vertices == 6


def test_write_renumbers_on_request(device):
    forest = mstool.solve_edges([10], [2**40], [5], device=device)
    with pytest.raises(ValueError, match="; renumber=True "):
        forest.write("forest.egr")
    forest.write("forest.egr", renumber=True)
    assert to_rows(*mstool.solve_file("forest.egr").edges) == [(0, 1, 5)]


def test_write_errors(forest):
    with pytest.raises(FileNotFoundError, match="missing/forest.tsv"):
        forest.write("missing/forest.tsv")
    with pytest.raises(OSError, match="No space left") as raised:
        forest.write("/dev/full")
    assert raised.value.errno == errno.ENOSPC


@pytest.mark.parametrize(
    ("method", "path"), [("write", "x.xlsx"), ("write", "x.png"), ("plot", "x.jpg")]
)
def test_unsupported_extension_raises(forest, method, path):
    with pytest.raises(ValueError, match=f"^{path}: "):
        getattr(forest, method)(path)
    assert not list(Path().iterdir())


def test_plot(forest, require_cairo):
    forest.plot("chart.png")
    points = "".join(f"v {i} {i} {i * i}\n" for i in range(1, 8))
    Path("points.co").write_text("p aux sp co 7\n" + points)
    forest.plot("marked.png", top=2)
    forest.plot("titled.png", title="Roads")
    forest.plot("map.png", coordinates=Path("points.co"))
    images = {path.read_bytes() for path in Path().glob("*.png")}
    assert [image[:4] for image in images] == [b"\x89PNG"] * 4
