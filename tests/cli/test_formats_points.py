"""Tables and .npy files of points."""

import gzip
import random
from pathlib import Path

import pytest

from forest_tables import solve_to_edges

NUMBERED = [("0", "1", 5), ("1", "2", 6)]
NAMED = [("b", "c", 5), ("a", "b", 6)]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("0,0\n3,4\n3,10\n", [], NUMBERED),
        ("0\n5\n11", [], NUMBERED),
        ("Survey 2020\n\nx,y,z\r\n0,0,1,\r\n3,4,1,\r\n,,\r\n3,10,1,\r\n", [], NUMBERED),
        ("# x y\n  0.0e+00  0\n3 4.\n# remark\n3 +10\n", [], NUMBERED),
        (",0,1\n0,0.0,0.0\n1,3.0,4.0\n2,3.0,10.0\n", [], NUMBERED),  # pandas
        ("a;b\n0,5;0\n3,5;4\n3,5;10\n", [], NUMBERED),
        ("a,b,kind\n0,0,p\n3,4,q\n3,10,p\n", [], NUMBERED),
        ("city,x,y\np,0,0\nq,3,4\np,3,10\n", [], NUMBERED),  # a repeated name
        ("9,0,0\n7,3,4\n1,3,10\n", ["--columns", "2-3"], NUMBERED),
        ("0,1\n0.0,0.0\n3.0,4.0\n3.0,10.0\n", ["--header"], NUMBERED),
        ("c\t0\t0\nb\t3\t4\na\t3\t10\n", [], NAMED),
        ('"x" "y"\n"c" 0 0\n"b" 3 4\n"a" 3 10\n', [], NAMED),  # R's write.table
        ('id,n,x,y\nc,"1\n2",0,0\nb,9,3,4\na,1,3,10\n', ["--columns", "Y,x"], NAMED),
        ("id,x,y\n7,0,0\n8,3,4\n9,3,10\n", [], [("7", "8", 5), ("8", "9", 6)]),
    ],
)
def test_tables(mstool, text, options, expected):
    assert solve_to_edges(mstool, "--points", *options, "-", input=text)[1] == expected


def test_names_order_latitude_and_longitude(mstool):
    options = ["--points", "--metric", "haversine", "-"]
    expected = mstool.solve(*options, input="60,0\n60,10\n")["total_weight"]
    assert expected == pytest.approx(555, abs=1)
    assert mstool.solve(*options, input="lon,lat\n0,60\n10,60\n")["total_weight"] == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,0\n3,4\nnan,1\n", ":3: the coordinate 'nan' in column 1"),
        ("NA,NA\n3,4\n5,1\n", ":1: the coordinate 'NA'"),
        ("x,y\n3,4\n5,-inf\n", ":3: the coordinate '-inf' in column 2"),
        ("0,0\n3,\n5,1\n", ":2: the coordinate ''"),
        ("0,0\n3x,4\n5,1\n", ":2: the coordinate '3x'"),
        ("0,0\n3,4\n5.25\n", ":3: the row has 1 field,"),
        ("0,0\n3,4\n5,1,2\n", ":3: the row has more than"),
        ("0,1\n0.5,0.5\n3.5,4.5\n", "--header"),
        ("x,y,population\n0,0,9\n3,4,7\n", "('population') may or may not be a coordinate"),
        ("a,1,0\nb,3,4\nTotal,4,4\n", "the last row, 'Total', is the sum"),
        ("a,0,0\n#1,3,4\nb,1,1\n", ":2: this may be a comment or a point"),
    ],
)
def test_errors(mstool, text, cause):
    assert cause in mstool.run_failing("--points", "-", input=text)


def test_large_table_keeps_names_with_their_rows(mstool):
    positions = random.Random(1).sample(range(60_000), 60_000)
    text = "".join(f'"p{x}",{x * (x + 1) // 2},0\n' for x in positions)
    Path("points.csv").write_text(text)
    _, forest = solve_to_edges(mstool, "--points", "--threads", 3, "points.csv")
    assert forest == [(*sorted([f"p{x - 1}", f"p{x}"]), x) for x in range(1, 60_000)]


@pytest.mark.parametrize("dtype", ["<f8", "<f4", ">f8", "<f2", "<i4", "u1"])
@pytest.mark.parametrize("order", "CF")
def test_npy(mstool, dtype, order):
    np = pytest.importorskip("numpy")
    np.save("points.npy", np.array([[0, 0], [3, 4], [3, 10]], dtype, order=order))
    assert solve_to_edges(mstool, "points.npy")[1] == NUMBERED
    data = gzip.compress(Path("points.npy").read_bytes())
    assert mstool.solve("--points", "--columns", 2, "-", input=data)["total_weight"] == 10


def test_npy_errors(mstool):
    np = pytest.importorskip("numpy")
    for array, cause in [
        (np.array([[0, 0], [1, 1], [np.nan, 2]]), "row 2"),
        (np.zeros((2, 2, 2)), "one or two dimensions"),
        (np.array([["a"]]), "type must be"),
    ]:
        np.save("points.npy", array)
        assert cause in mstool.run_failing("points.npy")
