"""The pictures with labels: trees, dendrograms, and the marks and clusters of maps."""

import itertools
import math
import random

import pytest

from graph_files import write_file
from pictures import Svg, find_overlaps, read_pdf_words, require_cairo

CURVE, CRITICAL_MARK, STEINER, MUTED = "3fd6d2", "e3a6ff", "ffb340", "56617a"
CLUSTER_COLORS = ["4aa3ff", "ff9f43", "4cd68a"]


@pytest.fixture(autouse=True)
def skip_without_cairo(mstool):
    require_cairo(mstool)


def write_forest(parents):
    """Vertex i + 1 is joined to parents[i]. Returns the names, which differ in length."""
    names = [f"Zü{'n' * (i % 9)}{i}" for i in range(len(parents) + 1)]
    rows = [f"{names[i]},{names[parent]},{i % 13}\n" for i, parent in enumerate(parents, 1)]
    write_file("forest.csv", "source,target,weight\n" + "".join(rows))
    return names


def draw_pdf(mstool, *arguments):
    mstool.run_on_device(*arguments, "-o", "a.pdf")
    return read_pdf_words("a.pdf")


def get_center(word):
    return (word.left + word.right) / 2, (word.top + word.bottom) / 2


@pytest.mark.parametrize(
    "parents",
    [
        [0],
        [0] * 150,
        list(range(100)),
        [random.Random(i).randrange(i + 1) for i in range(250)],
        [i + 1 if i % 5 == 4 else i for i in range(120)],  # a self-loop starts each component
    ],
    ids=["pair", "star", "path", "random", "components"],
)
def test_a_tree_shows_every_name_without_overlaps(mstool, parents):
    names = write_forest(parents)
    words = draw_pdf(mstool, "plot", "forest.csv", "--top", 3)
    assert sorted(word.text for word in words if word.text.startswith("Zü")) == sorted(names)
    assert not find_overlaps(words)


def test_the_edges_of_a_tree_join_the_right_labels(mstool):
    parents = [random.Random(i).randrange(i + 1) for i in range(40)]
    names = write_forest(parents)
    centers = {word.text: get_center(word) for word in draw_pdf(mstool, "plot", "forest.csv")}
    mstool.run_on_device("plot", "forest.csv", "--threads", 3, "-o", "a.svg")
    edges = {
        frozenset(name for name in names for point in points if math.dist(point, centers[name]) < 2)
        for _, points in Svg("a.svg").strokes
    }
    expected = {frozenset((names[i], names[parent])) for i, parent in enumerate(parents, 1)}
    assert edges - {frozenset()} == expected


def test_a_long_name_loses_its_middle(mstool):
    graph = write_file("g.csv", f"source,target\nfirst{'x' * 60_000}last,b\n")
    words = [word.text for word in draw_pdf(mstool, "plot", graph)]
    assert f"first{'x' * 9}…{'x' * 9}last" in words


def write_wheel():
    """The forest is the rim from 1 to 4. The spokes to 5 make a lighter tree of 1 and 4."""
    write_file("g.txt", "1 2 4\n2 3 3\n3 4 4\n1 5 5\n4 5 5\n2 4 90\n")
    write_file("xy.txt", "1 0 0\n2 0 8\n3 8 8\n4 8 0\n5 4 2\n")
    write_file("terminals.txt", "1\n4\n")


def test_a_map_marks_a_steiner_tree_and_the_critical_edge(mstool):
    write_wheel()
    arguments = ["plot", "g.txt", "--coordinates", "xy.txt", "--terminals", "terminals.txt"]
    mstool.run_on_device(*arguments, "--critical", 1, "-o", "a.svg")
    svg = Svg("a.svg")
    assert svg.get_polylines(STEINER)[1:] == [[(28, 896), (428, 696)], [(828, 896), (428, 696)]]
    assert svg.get_polylines(CRITICAL_MARK)[1:] == [[(28, 96), (828, 96)]]


def test_a_tree_marks_them_too(mstool):
    write_wheel()
    words = draw_pdf(mstool, "plot", "g.txt", "--terminals", "terminals.txt", "--critical", 2)
    text = " ".join(word.text for word in words)
    for expected in ("Steiner tree: 2 edges, weight 10", "2 terminals", "2 most critical", "#1: 3"):
        assert expected in text


@pytest.mark.parametrize(
    ("options", "outlier_color"),
    [
        (["--min-cluster-size", 10], MUTED),
        (["--count", 3], CLUSTER_COLORS[2]),
        (["--threshold", 20], CLUSTER_COLORS[2]),
    ],
)
def test_points_are_colored_by_cluster(mstool, options, outlier_color):
    generator = random.Random(1)
    centers = [(0, 0)] * 15 + [(50, 0)] * 17 + [(25, 100)]
    rows = [f"{x + generator.random()},{y + generator.random()}\n" for x, y in centers]
    write_file("points.csv", "x,y\n" + "".join(rows))
    mstool.run_on_device("plot", "--points", "points.csv", *options, "-o", "a.svg")
    svg = Svg("a.svg")
    dots = sorted(
        (line.points[0], line.color) for line in svg.strokes if len(set(line.points)) == 1
    )
    expected = [CLUSTER_COLORS[1]] * 15 + [outlier_color] + [CLUSTER_COLORS[0]] * 17
    assert [color for _, color in dots] == expected


def test_the_labels_of_a_map_do_not_overlap(mstool):
    generator = random.Random(2)
    rows = [f"town{i},{generator.gauss(0, 1)},{generator.gauss(0, 1)}\n" for i in range(100)]
    write_file("towns.csv", "name,x,y\n" + "".join(rows))
    words = draw_pdf(mstool, "plot", "--points", "towns.csv", "--top", 20)
    assert sum(word.text.startswith("town") for word in words) > 80
    assert not find_overlaps(words)


class TestDendrogram:
    def test_rows_and_heights_are_those_of_the_linkage(self, mstool):
        write_file("g.csv", "source,target,weight\nash,oak,1\noak,Zürich,4\nelm,fir,2\n")
        words = draw_pdf(mstool, "clusters", "g.csv", "--linkage", "--title", "Trees")
        centers = {word.text: get_center(word) for word in words}
        assert {"Trees", "path"} <= centers.keys()  # "no path" is the last tick
        assert not find_overlaps(words)
        mstool.run_on_device("clusters", "g.csv", "--linkage", "-o", "a.svg")
        svg = Svg("a.svg")
        first, second, third = svg.get_polylines(CURVE)
        for merge, height in [(first, "1"), (second, "2"), (third, "4")]:
            assert merge[1][0] == pytest.approx(centers[height][0], abs=1)
        for point, name in [(first[0], "ash"), (first[3], "oak"), (third[0], "Zürich")]:
            assert point[1] == pytest.approx(centers[name][1], abs=1)
        assert third[3] == (first[1][0], (first[1][1] + first[2][1]) / 2)
        assert len(svg.get_polylines(MUTED)) == 1

    def test_a_large_one_groups_its_vertices(self, mstool):
        mstool.run("generate", "path", 5000, "-o", "path.gr")
        words = draw_pdf(mstool, "clusters", "path.gr", "--linkage", "--theme", "light")
        assert ("(4941", "vertices)") in itertools.pairwise(word.text for word in words)
        assert not find_overlaps(words)

    @pytest.mark.parametrize("content", ["p sp 0 0\n", "p sp 1 0\n", "p sp 3 1\na 1 2 inf\n"])
    def test_it_may_have_no_finite_merge(self, mstool, content):
        graph = write_file("g.gr", content)
        for command in (["clusters", "--linkage"], ["plot"]):
            words = {word.text for word in draw_pdf(mstool, *command, graph)}
            assert {str(i + 1) for i in range(int(content[5]))} | {"g.gr"} <= words

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ("--linkage -o a.png.gz", "cannot be written with .gz"),
            ("--linkage -o a.jpg", ".nwk, .png, .svg or .pdf"),
            ("--linkage --theme light -o a.tsv", "need --linkage and a .png"),
            ("--count 3 -o a.png", "must be .tsv"),
        ],
    )
    def test_usage_errors(self, mstool, small_graph, arguments, cause):
        assert cause in mstool.run_failing("clusters", small_graph, *arguments.split(), status=2)
