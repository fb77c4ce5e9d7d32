"""Files as R, pandas, QGIS and spreadsheets save them, whose misreading would go unnoticed."""

import json
from pathlib import Path

import pytest

from forest_tables import solve_to_edges

pytestmark = pytest.mark.any_device


@pytest.mark.parametrize(
    "header",
    ["u,v,osmid", "fid,source,target", "from,to,link_id", "a,b,LinkID", "Unnamed: 0,source,target"],
)
def test_identifier_is_not_inferred_as_weight(mstool, header):
    text = f"{header}\n5,6,7\n6,7,9\n"
    assert "no column is named as a weight" in mstool.run_failing("-", input=text)
    assert mstool.solve("--columns", "1,2,3", "-", input=text)["total_weight"] == 16


@pytest.mark.parametrize("header", ["user_id,item_id,rating", "from,to,paid"])
def test_other_third_column_is_weight(mstool, header):
    assert mstool.solve("-", input=f"{header}\n5,6,7\n6,7,9\n")["total_weight"] == 16


def test_index_that_pandas_saved_twice_is_skipped(mstool):
    _, forest = solve_to_edges(mstool, "-", input="Unnamed: 0,a,b\n0,5,6\n1,6,7\n")
    assert forest == [("5", "6", 1), ("6", "7", 1)]


@pytest.mark.parametrize("row_count", [2, 200])
def test_header_of_concatenated_file_is_rejected(mstool, row_count):
    text = "source,target\r\n" + "".join(f"{i},{i + 1}\r\n" for i in range(row_count))
    Path("edges.csv").write_text(text * 2)
    assert f":{row_count + 2}: the row repeats the header" in mstool.run_failing("edges.csv")


def test_named_edge_may_equal_header(mstool):
    assert mstool.solve("--header", "--names", "-", input="u,v\nu,v\nv,w\n")["edges"] == 2


@pytest.mark.parametrize("header", ["country,2019,2020", "gene,0,30", ",400,410"])
def test_numeric_header_is_not_read_as_point(mstool, header):
    text = f"{header}\nc,0,0\nb,3,4\na,3,10\n"
    assert "--header" in mstool.run_failing("--points", "-", input=text)
    _, forest = solve_to_edges(mstool, "--points", "--header", "-", input=text)
    assert forest == [("b", "c", 5), ("a", "b", 6)]


@pytest.mark.parametrize("row", ["p,,", "p,1 000,2 000"])
def test_first_point_without_numbers_is_not_skipped(mstool, row):
    text = f"name,a,b\n{row}\nq,1,2\nr,3,4\n"
    assert ":2: the coordinate" in mstool.run_failing("--points", "-", input=text)


@pytest.mark.parametrize("name", ["CustomerID", "Sample ID", "osmid"])
def test_identifier_is_not_a_coordinate(mstool, name):
    _, forest = solve_to_edges(mstool, "--points", "-", input=f"{name},a,b\n7,0,0\n9,3,4\n")
    assert forest == [("7", "9", 5)]


@pytest.mark.parametrize(
    ("longitude", "latitude"), [("start_lng", "start_lat"), ("decimalLongitude", "decimalLatitude")]
)
def test_prefixed_names_order_longitude_and_latitude(mstool, longitude, latitude):
    Path("edges.txt").write_text("1 2 5\n")
    for text in (
        f"id,{longitude},{latitude}\n1,0,60\n2,10,60\n",
        f"id,{latitude},{longitude}\n1,60,0\n2,60,10\n",
    ):
        Path("sites.csv").write_text(text)
        result = mstool.solve("--points", "--metric", "haversine", "sites.csv")
        assert result["total_weight"] == pytest.approx(555, abs=1)
        mstool.solve("edges.txt", "--coordinates", "sites.csv", "-o", "forest.geojson")
        (feature,) = json.loads(Path("forest.geojson").read_text())["features"]
        assert feature["geometry"]["coordinates"] == [[0, 60], [10, 60]]


@pytest.fixture
def steiner_arguments():
    Path("path.txt").write_text("0 1 1\n1 2 2\n2 3 4\n3 4 8\n4 5 16\n")
    return ["steiner", "path.txt", "--terminals", "-"]


@pytest.mark.parametrize(
    "text", ['"","x"\n"1",4\n"2",5\n', ",node\n0,4\n1,5\n", "node,demand\n4,1\n5,2\n", "4 a\n5 b\n"]
)
def test_terminals_among_other_columns(mstool, steiner_arguments, text):
    assert mstool.solve(*steiner_arguments, input=text)["total_weight"] == 16


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1 2\n3 4\n5\n", "one vertex on each line"),
        ("3 4 5\n", "one vertex on each line"),
        ('"x"\n"1" 4\n"2" 5\n', "one vertex on each line"),
        (",demand\n4,1\n5,2\n", "the first column has no name"),
    ],
)
def test_ambiguous_terminals_are_rejected(mstool, steiner_arguments, text, cause):
    assert cause in mstool.run_failing(*steiner_arguments, input=text)


@pytest.mark.igraph
def test_graphml_id_keeps_ampersands(mstool):
    _, expected = solve_to_edges(mstool, "-", input="u,v,w\nAT&T,R&D,1\nR&D,a&#38;b,2\n")
    mstool.solve("forest.csv", "-o", "forest.graphml")
    assert solve_to_edges(mstool, "forest.graphml")[1] == expected


def test_matrix_keeps_row_labels_that_r_converted_in_header(mstool):
    text = '"","Bern.1","X2b","c"\n"Bern-1",0,1,4\n"2b",1,0,2\n"c",4,2,0\n'
    _, forest = solve_to_edges(mstool, "-", input=text)
    assert forest == [("2b", "Bern-1", 1), ("2b", "c", 2)]


def test_list_of_hashtags_is_not_an_empty_graph(mstool):
    text = "source,target,weight\n#a,#b,1\n#b,#c,2\n"
    assert ":2: this may be a comment or an edge" in mstool.run_failing("-", input=text)


@pytest.mark.parametrize(
    ("rows", "side"),
    [("A 0 0 0\nB 5 0 0\nC 7 2 0\n", "above"), ("A 0 5 7\nB 0 0 2\nC 0 0 0\n", "below")],
)
def test_triangle_filled_with_zeros_is_ambiguous(mstool, rows, side):
    Path("half.phy").write_text("3\n" + rows)
    assert f"every value {side} the diagonal is 0" in mstool.run("half.phy", status=1).stderr
    output = mstool.run("half.phy", "--json", "--format", "adjacency").stdout
    assert '"total_weight": 7,' in output
