"""`mstool plot` with coordinates, and its chart. Most tests check the strokes of an SVG."""

import gzip
import os
import re
import tarfile
from pathlib import Path

import pytest

from graph_files import make_matrix, require_libarchive, write_file
from pictures import Png, Svg, read_pdf_words, require_cairo

BACKGROUND, GRID, CURVE, TOP_MARK, MUTED = "0b0f1a", "2c354a", "3fd6d2", "ff4f7b", "56617a"
FIRST_CLUSTER, SECOND_CLUSTER = "4aa3ff", "ff9f43"
LEFT, TOP, SIDE = 28, 96, 800  # of a square map, in points
CORNERS = [(0, 0), (10, 0), (10, 10), (0, 10)]
SQUARE = "p sp 4 4\na 1 2 1\na 2 3 2\na 3 4 7\na 4 1 9\n"  # its forest omits the left side
SIDES = {
    "bottom": {(LEFT, TOP + SIDE), (LEFT + SIDE, TOP + SIDE)},
    "right": {(LEFT + SIDE, TOP + SIDE), (LEFT + SIDE, TOP)},
    "top": {(LEFT + SIDE, TOP), (LEFT, TOP)},
    "left": {(LEFT, TOP), (LEFT, TOP + SIDE)},
}


@pytest.fixture(autouse=True)
def skip_without_cairo(mstool):
    require_cairo(mstool)


def run_plot(mstool, *arguments):
    mstool.run_on_device("plot", *arguments, "-o", "plot.svg")
    return Svg("plot.svg")


def get_side_colors(svg):
    """Returns the color that is on top, for each side of a square map that is drawn."""
    return {
        name: stroke.color
        for stroke in svg.strokes
        for name, endpoints in SIDES.items()
        if set(stroke.points) == endpoints
    }


def format_dimacs(points):
    lines = [f"v {i} {x} {y}\n" for i, (x, y) in enumerate(points, 1)]
    return f"c points\np aux sp co {len(points)}\nc below\n" + "".join(reversed(lines))


def format_array(points):
    numbers = [f"{point[axis]}\n" for axis in range(len(points[0])) for point in points]
    return make_matrix(
        "array real general", f"%\n{len(points)} {len(points[0])}\n" + "".join(numbers)
    )


@pytest.fixture
def square(mstool):
    """The arguments for a map of SQUARE."""
    coordinates_file = write_file("square.co", format_dimacs(CORNERS))
    return [write_file("square.gr", SQUARE), "--coordinates", coordinates_file]


def test_a_map_shows_the_forest_and_marks_its_heaviest_edge(mstool, square):
    colors = get_side_colors(run_plot(mstool, *square, "--top", 1))
    assert colors.keys() == {"bottom", "right", "top"}
    assert colors["top"] == TOP_MARK
    assert len(set(colors.values())) == 3
    assert get_side_colors(run_plot(mstool, *square, "--maximum")).keys() == {
        "right",
        "top",
        "left",
    }


def test_clusters_color_their_edges_by_descending_size(mstool, square):
    svg = run_plot(mstool, *square, "--threshold", 2)
    assert get_side_colors(svg) == {"bottom": FIRST_CLUSTER, "right": FIRST_CLUSTER, "top": MUTED}
    assert svg.get_polylines(SECOND_CLUSTER) == [[(LEFT, TOP)] * 2]  # the dot of vertex 4


@pytest.mark.parametrize(("theme", "background"), [("dark", BACKGROUND), ("light", "ffffff")])
def test_a_png_has_the_colors_of_its_theme(mstool, square, theme, background):
    process = mstool.run_on_device("plot", *square, "--theme", theme, "-o", "-", text=False)
    image = Png(write_file("plot.png", process.stdout))
    colors = get_side_colors(run_plot(mstool, *square, "--theme", theme))
    assert image.get_color(0, 0) == image.get_color(2 * LEFT, 2 * TOP + SIDE) == background
    assert image.get_color(2 * LEFT + SIDE, 2 * TOP) == colors["top"]


def test_a_pdf_has_real_text(mstool, square):
    title = "Zürich <Ω> \x07 \ufffe ".encode() + b"\xff"
    mstool.run_on_device("plot", *square, "--title", os.fsdecode(title), "--top", 2, "-o", "a.pdf")
    text = " ".join(word.text for word in read_pdf_words("a.pdf"))
    assert "Zürich <Ω> ? ? ?" in text
    assert "3 edges, 1 component, total weight 10" in text
    assert "the 2 heaviest edges" in text


def test_every_coordinate_format_gives_the_same_image(mstool):
    require_libarchive(mstool)
    os.mkdir("Square")
    write_file("Square/Square.mtx", make_matrix("coordinate pattern symmetric", "4 4 1\n2 1\n"))
    write_file("Square/Square_coord.mtx", format_array(CORNERS))
    with tarfile.open("Square.tar.gz", "w:gz") as bundle:
        bundle.add("Square")

    def format_table(header, row):
        rows = [row.format(id=i, x=x, y=y) for i, (x, y) in enumerate([*CORNERS, (5, 5)], 1)]
        return header + "".join(reversed(rows))

    files = [
        write_file(
            "square.co.gz", gzip.compress(format_dimacs(CORNERS).replace("\n", "\r\n").encode())
        ),
        write_file("solid.mtx", format_array([(x * 1e307, y * 1e307, 5) for x, y in CORNERS])),
        "Square.tar.gz",
        write_file("bare.txt", format_table("", "{id} {x} {y}\n")),
        write_file("other.csv", format_table("city,east,north\n", "{id},{x},{y}\n")),
        write_file("pandas.csv", format_table(",id,y,x\n", "7,{id},{y},{x}\n")),
        write_file(
            "excel.csv", format_table("X;Y;Node\r\n", "{x},5;{y},5;{id}\r\n").encode("utf-16")
        ),
    ]
    graph = write_file("square.gr", SQUARE)
    for file in files:
        sides = get_side_colors(run_plot(mstool, graph, "--coordinates", file))
        assert sides.keys() == {"bottom", "right", "top"}, file


@pytest.mark.parametrize(("edge", "side"), [("1 4", "left"), ("0 3", "left"), ("2 3", "right")])
def test_edge_list_ids_index_the_coordinates(mstool, square, edge, side):
    first = 0 if edge.startswith("0") else 1
    graph = write_file("list.txt", f"{edge}\n{first} {first + 2}\n")
    assert get_side_colors(run_plot(mstool, graph, "--format", "edgelist", *square[1:])).keys() == {
        side
    }


@pytest.mark.parametrize(
    ("content", "width_factor"),
    [
        (format_dimacs([(0, 59_500_000), (3_000_000, 60_500_000)]), 0.5),  # cos 60°
        ("id,lat,lon\n1,59.5,0\n2,60.5,3\n", 0.5),
        ("osmid,y,x\n1,59.5,0\n2,60.5,3\n", 0.5),
        ("id,y,x\n1,59.5,0\n2,60.5,3\n", 1),
    ],
    ids=["dimacs", "lon-lat", "osmnx", "planar"],
)
def test_longitudes_shrink_with_latitude(mstool, content, width_factor):
    graph = write_file("pair.txt", "1 2\n")
    svg = run_plot(mstool, graph, "--coordinates", write_file("pair", content), "--top", 1)
    (x0, y0), (x1, y1) = svg.get_polylines(TOP_MARK)[-1]
    assert (x1 - x0) / (y0 - y1) == pytest.approx(3 * width_factor, rel=0.01)


def test_a_dense_map_is_an_image_and_independent_of_the_thread_count(mstool):
    size = 50_000
    mstool.run("generate", "path", size, "-o", "path.egr")
    coordinates_file = write_file("path.mtx", format_array([(i, i // 8) for i in range(size)]))
    arguments = ["path.egr", "--coordinates", coordinates_file]
    for thread_count in (1, 7):
        mstool.run_on_device(
            "plot", *arguments, "--threads", thread_count, "-o", f"{thread_count}.png"
        )
    assert Path("1.png").read_bytes() == Path("7.png").read_bytes()
    image = Png("1.png")
    colors = [
        image.get_color(2 * (LEFT + x * SIDE), 2 * (TOP + (1 - y) * SIDE / 8))
        for x, y in [(0.0525, 0.0525), (0.9525, 0.9525), (0.2, 0.8)]
    ]
    assert colors[0][:2] > colors[1][:2] > BACKGROUND[:2]  # the weights decrease, and so does red
    assert colors[2] == BACKGROUND
    assert run_plot(mstool, *arguments).image_count > 0
    assert os.path.getsize("plot.svg") < 200_000


def test_a_map_may_have_more_edges_than_pixels(mstool):
    size = 50_000
    mstool.run("generate", "path", size, "-o", "path.egr")
    coordinates_file = write_file("path.mtx", format_array([(i, 0) for i in range(size)]))
    mstool.run_on_device("plot", "path.egr", "--coordinates", coordinates_file, "-o", "path.png")
    image = Png("path.png")
    assert BACKGROUND not in {image.get_color(2 * LEFT + x, 2 * TOP) for x in range(2 * SIDE)}


@pytest.mark.parametrize("size", [0, 1, 2])
def test_a_map_may_have_no_extent(mstool, size):
    graph = write_file("dot.gr", f"p sp {size} {size // 2}\n" + "a 1 2 5\n" * (size // 2))
    coordinates_file = write_file("dot.co", format_dimacs([(3, 3)] * size))
    svg = run_plot(mstool, graph, "--coordinates", coordinates_file, "--top", 5)
    assert (TOP_MARK in svg.colors) == (size == 2)


def write_chart_graph(weights):
    """The graph has too many vertices for a tree."""
    arcs = [f"a 1 {vertex} {weight}\n" for vertex, weight in enumerate(weights.split(), 2)]
    return write_file("huge_header.gr", f"p sp 2000000000 {len(arcs)}\n" + "".join(arcs))


def get_curve_heights(svg, count):
    """Returns the heights of a chart's `count` steps, as fractions of the axis."""
    xs, ys = zip(*(point for line in svg.get_polylines(GRID) for point in line), strict=True)
    curve = [point for line in svg.get_polylines(CURVE) for point in line]
    columns = [min(xs) + (max(xs) - min(xs)) * (i + 0.5) / count for i in range(count)]
    heights = [next(y for x, y in curve if x >= column) for column in columns]
    return [(max(ys) - y) / (max(ys) - min(ys)) for y in heights]


@pytest.mark.parametrize(
    ("weights", "expected_heights"),
    [
        ("", []),
        ("0", [1 / 2]),  # the axis runs from -1 to 1
        ("4 4 4", [1 / 2] * 3),
        ("10 20 30", [0, 1 / 2, 1]),
        ("1 10 1000", [0, 1 / 3, 1]),  # logarithmic
        ("-inf inf", [0, 1]),
        ("-inf 1 100 inf", [0, 1 / 4, 3 / 4, 1]),  # each infinity adds an interval
        ("-1.7e308 1.7e308", [0.075, 0.925]),  # from -2e308 to 2e308
        ("5e-324 1e308", [76.7 / 800, 708 / 800]),  # from 1e-400 to 1e400
        ("1.0 1.0000000000000002", [0, 2.22 / 2.5]),
        (f"{2**63 - 2} {2**63 - 1}", [0, 1]),
        (f"{-(2**63)} {2**63 - 1}", [0.039, 0.961]),  # from -1e19 to 1e19
    ],
)
def test_a_chart_scales_its_axis_to_the_weights(mstool, weights, expected_heights):
    svg = run_plot(mstool, write_chart_graph(weights), "--title", "größe" * 50, "--top", 2)
    heights = get_curve_heights(svg, len(expected_heights))
    assert heights == pytest.approx(expected_heights, abs=0.005)
    assert (TOP_MARK in svg.colors) == bool(weights)


@pytest.mark.parametrize("options", [[], ["--maximum"]])
def test_a_chart_is_in_ascending_order(mstool, options):
    svg = run_plot(mstool, write_chart_graph("30 10 20"), *options)
    assert get_curve_heights(svg, 3) == pytest.approx([0, 0.5, 1], abs=0.005)


def test_a_chart_cannot_show_clusters(mstool):
    mstool.run("generate", "path", 3001, "-o", "path.gr")
    message = mstool.run_failing("plot", "path.gr", "--count", 2, "-o", "a.png")
    assert "at most 3000 vertices" in message and "--coordinates" in message
    assert os.listdir() == ["path.gr"]


def test_the_summary_lists_the_marked_edges(mstool, small_graph):
    summary = mstool.solve("plot", small_graph, "-o", "small_graph.svg", "--top", 1, "--timings")
    assert summary["top"] == [{"u": 4, "v": 5, "weight": 8}]
    assert "query" in summary["timings_ms"]
    assert TOP_MARK in Svg("small_graph.svg").colors


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            format_dimacs(CORNERS[:3]),
            ": these are the coordinates of 3 vertices, but the graph has 4",
        ),
        (format_dimacs(CORNERS).replace("v 2", "v 1"), ": there are no coordinates for vertex 2"),
        (format_dimacs(CORNERS).replace("v 3 10", "v 3 inf"), ":5: coordinate 'inf'"),
        (format_dimacs(CORNERS).replace("v 4", "v 5"), ":4: vertex 5 is outside"),
        (format_dimacs(CORNERS).replace("v 4 0", "v 4"), ":4: a line must read"),
        ("p aux sp co 2000000000\nv 1 0 0\n", ": the header declares 2000000000 entries"),
        (format_array(CORNERS) + "1\n", ": the header declares 8 entries"),
        (format_array(CORNERS).replace("10", "x", 1), ":5: coordinate 'x'"),
        (format_array([(1,)] * 4), ":3: the array needs"),
        (SQUARE, ": coordinates must be"),
        ("", ": coordinates must be"),
        ("id,x,y\n1,0,0\n2,0,1\n3,1,1\n4,NA,\n", ": there are no coordinates for vertex 4"),
        ("id,x,y\n1,0,0\n2,0,north\n", ":3: coordinate 'north'"),
        ("id,x,y\n1,0,0\n1,0,1\n", ":3: an earlier row gives this vertex other"),
        ("id,x,y\n1,0,0\n2,0,5,1,5\n", ":3: the row has 5 fields"),
        ("id,x,y\n1,0,0\nash,0,1\n", ":3: vertex 'ash'"),
        ("id,lat,height\n1,0,0\n", ":1: the header must name"),
        ("x,y\n0,0\n", ":1: the table needs a first column"),
        ("0 0\n1 0\n", ":1: a row needs a vertex, an x and a y"),
    ],
    ids=lambda value: re.sub(r"\W+", " ", value)[:24],
)
def test_invalid_coordinates_leave_no_output(mstool, content, cause):
    graph, coordinates_file = (
        write_file("square.gr", SQUARE),
        write_file("coordinates_file", content),
    )
    assert "coordinates_file" + cause in mstool.run_failing(
        "plot", graph, "--coordinates", coordinates_file, "-o", "a.png"
    )
    assert sorted(os.listdir()) == ["coordinates_file", "square.gr"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("small.gr", "-o OUT.png"),
        ("small.gr -o small_graph.jpg", ".png, .svg or .pdf"),
        ("small.gr -o small_graph.png.gz", ".png"),
        ("small.gr --coordinates coordinates_file -o coordinates_file", "would replace the input"),
        ("coordinates_file -o coordinates_file", "would replace the input"),
        ("small.gr --count 2 --threshold 1 -o a.png", "mutually exclusive"),
        ("small.gr --terminals coordinates_file -o coordinates_file", "would replace the input"),
        ("- --coordinates - -o small_graph.png", "both"),
    ],
)
def test_usage_errors(mstool, small_graph, arguments, cause):
    write_file("coordinates_file", "1 2\n")
    assert cause in mstool.run_failing("plot", *arguments.split(), status=2)
