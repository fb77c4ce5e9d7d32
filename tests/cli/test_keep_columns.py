"""--keep-columns: the input table's own rows, as a table or as attributes."""

import csv
import gzip
import json
import os
import random
import subprocess
from pathlib import Path

import pytest

from graph_files import write_file

HEADER = '"road",to,from,length\n'
ROWS = [
    "heavier parallel,ash,elm,5\n",
    '"first, of ""two""\nlines",elm,ash, 2.50\n',
    "second,ash,elm,2.5\n",
    "loop,oak,oak,0\n",
    "=cycle,ash,oak,-9\n",
    "Züri,oak,elm,1\n",
]
ROADS = HEADER + "".join(ROWS)


def keep_columns(mstool, *arguments, **options):
    return mstool.run_on_device(*arguments, "--keep-columns", **options)


def read_text(path):
    return Path(path).read_bytes().decode()


@pytest.mark.parametrize(
    ("options", "indices"),
    [([], [4, 5]), (["--abs"], [5, 1]), (["--maximum"], [0, 5]), (["--unweighted"], [0, 4])],
)
def test_each_edge_has_its_first_row_verbatim(mstool, options, indices):
    keep_columns(mstool, write_file("roads.csv", ROADS), *options, "-o", "forest.csv")
    assert read_text("forest.csv") == HEADER + "".join(ROWS[i] for i in indices)


@pytest.mark.parametrize("source", ["gzip", "utf-16", "pipe", "descriptor", "redirection"])
def test_every_kind_of_input_can_be_read_twice(mstool, source):
    arguments = ["--abs", "-o", "forest.csv"]
    compressed = gzip.compress(ROADS.encode())
    if source == "pipe":
        keep_columns(mstool, "-", *arguments, input=compressed)
    elif source == "descriptor":
        reader, writer = os.pipe()
        os.write(writer, compressed)
        os.close(writer)
        keep_columns(mstool, f"/dev/fd/{reader}", *arguments, pass_fds=[reader])
        os.close(reader)
    elif source == "redirection":
        with open(write_file("roads", ROADS)) as file:
            subprocess.run(
                [mstool.binary, "-", "--keep-columns", *arguments], stdin=file, check=True
            )
    else:
        content = compressed if source == "gzip" else ROADS.encode("utf-16")
        keep_columns(mstool, write_file("roads", content), *arguments)
    assert read_text("forest.csv") == HEADER + ROWS[5] + ROWS[1]


@pytest.mark.parametrize(
    ("content", "path", "expected"),
    [
        ("1  2 7\r\n2 3 4\r\n", "f.tsv", "2\t3\t4\n1\t2\t7\n"),
        ("# FromNodeId\tToNodeId\n1\t2\n", "f.csv", "FromNodeId,ToNodeId\n1,2\n"),
        ('"from" "to" "weight"\n"1" 5 6 2\n', "f.csv", ",from,to,weight\n1,5,6,2\n"),
        ("u;v;weight;note\n1;2;-1,5;=A1\n", "f.csv", 'u,v,weight,note\n1,2,"-1,5",\'=A1\n'),
        (
            'u,v,weight,note\n\'=a,b,1,"x\t""y"""\n',
            "f.tsv",
            'u\tv\tweight\tnote\n=a\tb\t1\t"x\t""y"""\n',
        ),
        ("u;v;weight;a;b\n1;2;3;-E1;-1E1\n", "f.csv", "u,v,weight,a,b\n1,2,3,'-E1,-1E1\n"),
        ("id,source,target,cost,reverse_cost\n9,1,2,-1,3\n", "f.csv", None),
        ("u,v,weight,note\n1,1,1,loop\n", "f.csv", "u,v,weight,note\n"),
    ],
    ids=[
        "no header",
        "comment",
        "R",
        "semicolons",
        "to TSV",
        "cell reference",
        "pgRouting",
        "no edge",
    ],
)
def test_other_dialects_are_converted(mstool, content, path, expected):
    keep_columns(mstool, write_file("table", content), "-o", path)
    assert read_text(path) == (expected or content)


@pytest.mark.parametrize("options", [[], ["--bipartite"], ["--names"], ["--memory", "24M"]])
def test_rows_match_the_forest_across_chunks(mstool, options):
    """Only the last weight is a real, so the earlier chunks are parsed as integers."""
    generator = random.Random(1)
    rows = [[generator.randrange(20_000) for _ in "uv"] + [i % 7, i] for i in range(60_000)]
    rows.append([0, 20_000, 0.5, len(rows)])
    write_file("g.csv", "u,v,weight,row\n" + "".join("{},{},{},{}\n".format(*row) for row in rows))
    expected = mstool.solve("g.csv", *options)
    keep_columns(mstool, "g.csv", *options, "--threads", 3, "-o", "f.csv")
    kept = [json.loads(f"[{line}]") for line in read_text("f.csv").splitlines()[1:]]
    assert len(kept) == expected["forest_edges"]
    assert all(row == rows[row[3]] for row in kept)
    actual = mstool.solve("f.csv", *options)
    assert actual["forest_edges"] == len(kept)
    assert actual["total_weight"] == expected["total_weight"]


def test_a_steiner_tree_keeps_only_its_rows(mstool):
    write_file("terminals", "ash\nelm\n")
    write_file("roads.csv", ROADS)
    arguments = ["steiner", "roads.csv", "--abs", "--terminals", "terminals"]
    keep_columns(mstool, *arguments, "-o", "tree.csv")
    assert read_text("tree.csv") == HEADER + ROWS[1]
    mstool.run_on_device(*arguments, "--drop-isolated", "-o", "tree.graphml")
    assert "ash" in read_text("tree.graphml") and "oak" not in read_text("tree.graphml")


def write_typed_table(geometry):
    with open("roads.csv", "w", newline="", encoding="latin-1") as file:
        csv.writer(file).writerows(
            [
                ["", "u", "v", "length", "weight", "zip", "ref", "ref", "geometry"],
                [0, 9, 7, 1, 7.5, "01234", 5, 'A "Zürich" <1>', geometry],
                [1, 9, 8, 2, 40, "98765", "", 6, ""],
            ]
        )
    write_file("nodes.csv", "osmid,y,x\n9,1,2\n8,3,4\n")
    return ["roads.csv", "--columns", "u,v,length", "--coordinates", "nodes.csv"]


@pytest.mark.parametrize(
    ("wkt", "kind", "coordinates"),
    [
        ("LINESTRING (2 1, 2.5 -1e1, 5 6)", "LineString", [[2, 1], [2.5, -10], [5, 6]]),
        ("SRID=4326;LineString Z(0 1 2,3 4 5)", "LineString", [[0, 1, 2], [3, 4, 5]]),
        ("LINESTRING M (0 1 2,3 4 5)", "LineString", [[0, 1], [3, 4]]),
        (
            "MULTILINESTRING((0 1,2 3),(4 5,6 7))",
            "MultiLineString",
            [[[0, 1], [2, 3]], [[4, 5], [6, 7]]],
        ),
    ],
)
def test_geojson_has_typed_properties_and_the_shapes(mstool, wkt, kind, coordinates):
    keep_columns(mstool, *write_typed_table(wkt), "-o", "f.geojson")
    features = json.loads(read_text("f.geojson"))["features"]
    assert [feature["geometry"] for feature in features] == [
        {"type": kind, "coordinates": coordinates},
        {"type": "LineString", "coordinates": [[2, 1], [4, 3]]},
    ]
    keys = ["u", "v", "weight", "column_1", "length", "weight_5", "zip", "ref", "ref_8"]
    assert [feature["properties"] for feature in features] == [
        dict(zip(keys, [9, 7, 1, 0, 1, 7.5, "01234", 5, 'A "Zürich" <1>'], strict=True)),
        dict(zip(keys, [9, 8, 2, 1, 2, 40, "98765", None, "6"], strict=True)),
    ]


def test_graphml_has_typed_attributes(mstool):
    networkx = pytest.importorskip("networkx")
    keep_columns(mstool, *write_typed_table("POINT (0 0)"), "-o", "f.graphml")
    graph = networkx.read_graphml("f.graphml", node_type=int)
    keys = ["weight", "column_1", "length", "weight_5", "zip", "ref_8"]
    assert graph[9][8] == dict(zip(keys, [2, 1, 2, 40, "98765", "6"], strict=True))
    assert graph[9][7]["ref_8"] == 'A "Zürich" <1>'
    assert graph[9][7]["geometry"] == "POINT (0 0)"


@pytest.mark.parametrize(
    ("wkt", "cause"),
    [
        ("LINESTRING (0 0)", "not valid WKT"),
        ("LINESTRING (0 0, 1 nan)", "not valid WKT"),
        ("LINESTRING (0 0, 1 1", "not valid WKT"),
        ("LINESTRING (0 0, 1 1) x", "not valid WKT"),
        ("LINESTRING EMPTY", "no coordinates for vertex 7"),
    ],
)
def test_an_edge_without_a_shape_is_an_error(mstool, wkt, cause):
    assert cause in mstool.run_failing(*write_typed_table(wkt), "--keep-columns", "-o", "f.geojson")
    assert not Path("f.geojson").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("small.gr -o f.tsv", 2, "only an edge list has columns"),
        ("roads.csv -o f.gr", 2, ".gr cannot store the columns"),
        ("roads.csv --renumber -o f.csv", 2, "cannot be renumbered"),
        ("roads.csv", 2, "need -o"),
        ("networkx.txt -o f.csv", 1, "no columns to keep"),
    ],
)
def test_what_cannot_be_kept_is_an_error(mstool, small_graph, arguments, status, cause):
    write_file("roads.csv", ROADS)
    write_file("networkx.txt", "a b {'weight': 4}\n")
    assert cause in mstool.run_failing(*arguments.split(), "--keep-columns", status=status)


def test_a_named_pipe_is_rejected_instead_of_opened_again(mstool):
    os.mkfifo("fifo")
    with subprocess.Popen(["cp", write_file("roads.csv", ROADS), "fifo"]):
        message = mstool.run_failing("fifo", "--keep-columns", "-o", "f.csv", status=2)
    assert "needs a regular file" in message
