"""TSPLIB and SteinLib instances."""

import itertools
import math
import random

import pytest

from forest_tables import compute_forest, solve_to_edges


def compute_geographic_distance(first, second):
    (lat1, lon1), (lat2, lon2) = (
        [3.141592 * (int(x) + 5 * (x - int(x)) / 3) / 180 for x in point]
        for point in (first, second)
    )
    q1, q2, q3 = math.cos(lon1 - lon2), math.cos(lat1 - lat2), math.cos(lat1 + lat2)
    return int(6378.388 * math.acos(0.5 * ((1 + q1) * q2 - (1 - q1) * q3)) + 1)


METRICS = {
    "EUC_2D": lambda p, q: int(math.dist(p, q) + 0.5),
    "EUC_3D": lambda p, q: int(math.dist(p, q) + 0.5),
    "CEIL_2D": lambda p, q: math.ceil(math.dist(p, q)),
    "ATT": lambda p, q: math.ceil(math.dist(p, q) / math.sqrt(10)),
    "MAN_2D": lambda p, q: int(sum(abs(x - y) for x, y in zip(p, q, strict=True)) + 0.5),
    "MAX_3D": lambda p, q: int(max(abs(x - y) for x, y in zip(p, q, strict=True)) + 0.5),
    "GEO": compute_geographic_distance,
}
STEINLIB_TEXT = """33D32945 STP File, STP Format Version 1.0

SECTION Comment
Name "Edges 9"
END

Section Graph
Nodes 5
Edges 3
E 1 2 4
e 2 3 1
E 1 3 9
End

SECTION Terminals
Terminals 2
T 3
T 1
END

SECTION Coordinates
DD 1 80 50
END

EOF
"""


@pytest.mark.parametrize("metric", METRICS)
def test_tsplib_coordinates(mstool, metric):
    rng = random.Random(metric)
    size = 750 if metric == "EUC_2D" else 40  # the first is large enough to be sparsified
    dimension = 3 if metric.endswith("3D") else 2
    points = [[rng.randint(-8000, 8000) / 128 for _ in range(dimension)] for _ in range(size)]
    text = f"NAME: t\nTYPE : TSP\nDIMENSION:{size}\nEDGE_WEIGHT_TYPE : {metric}\n"
    text += "FIXED_EDGES_SECTION\n1 2\n-1\nNODE_COORD_SECTION\n"
    text += "".join(f"{i} {' '.join(map(str, point))}\n" for i, point in enumerate(points, 1))
    pairs = itertools.combinations(enumerate(points, 1), 2)
    edges = ((u, v, METRICS[metric](p, q)) for (u, p), (v, q) in pairs)
    expected = compute_forest(edge for edge in edges if size < 100 or edge[2] < 12)
    assert len(expected) == size - 1
    assert solve_to_edges(mstool, "-", input=text + "EOF\n")[1] == expected


@pytest.mark.parametrize("part", ["UPPER", "LOWER", "UPPER_DIAG", "LOWER_DIAG", "FULL"])
@pytest.mark.parametrize("order", ["ROW", "COL"])
def test_tsplib_explicit_layouts(mstool, part, order):
    rng = random.Random(part)
    cells = list(itertools.product(range(1, 8), repeat=2))
    if order == "COL":
        cells = [(row, column) for column, row in cells]
    entries = [
        (row, column, rng.randint(0, 30))
        for row, column in cells
        if part == "FULL"
        or ("DIAG" in part if row == column else (row < column) == ("UPPER" in part))
    ]
    layout = "FULL_MATRIX" if part == "FULL" else f"{part}_{order}"
    header = "NAME: t\nDIMENSION: 7\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
    header += f"EDGE_WEIGHT_FORMAT: {layout} \nEDGE_WEIGHT_SECTION\n"
    values = "".join(f"{weight}" + rng.choice("  \n") for _, _, weight in entries)
    footer = "\nDISPLAY_DATA_SECTION\n1 2.5 3\nEOF\n"
    assert solve_to_edges(mstool, "-", input=header + values + footer)[1] == compute_forest(entries)
    assert "more than" in mstool.run_failing("-", input=header + values + "5" + footer)
    assert "fewer than" in mstool.run_failing("-", input=header + "5" + footer)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("EDGE_WEIGHT_TYPE: XRAY1", ":3: the edge weight type 'XRAY1'"),
        ("TYPE: TOUR", "no distance matrix"),
        ("EDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 0 0", "1 vertices have coordinates"),
        ("EDGE_WEIGHT_TYPE: ATT\nNODE_COORD_SECTION\n1 0 0\n2 nan 0", ":6: expected a vertex"),
        ("EDGE_WEIGHT_TYPE: ATT\nNODE_COORD_SECTION\n1 0 0\n1 1 0", "expected vertex 2"),
    ],
)
def test_tsplib_errors(mstool, lines, cause):
    assert cause in mstool.run_failing("-", input=f"NAME: t\nDIMENSION: 2\n{lines}\n")


def test_steinlib(mstool):
    result, forest = solve_to_edges(mstool, "-", input=STEINLIB_TEXT)
    assert (result["vertices"], forest) == (5, [("2", "3", 1), ("1", "2", 4)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (STEINLIB_TEXT.replace("E 1 3 9\n", ""), "declares 3 entries, but the file has 2"),
        (STEINLIB_TEXT.replace("T 3", "T 6"), ":17: vertex 6 is outside 1..5"),
        (STEINLIB_TEXT.partition("T 1")[0], "declares 2 terminals, but lists 1"),
        (STEINLIB_TEXT.partition("End")[0], "no END"),
        (STEINLIB_TEXT * 2, "a second graph section"),
    ],
)
def test_steinlib_errors(mstool, text, cause):
    assert cause in mstool.run_failing("-", input=text)
