"""Output for other tools. Each format is opened with a reader that shares no code with mstool."""

import csv
import gzip
import io
import itertools
import json
import os
import random
from pathlib import Path

import pytest

from graph_files import solve_forest, write_file

NAMES = [
    'say "hi"',
    '"quoted"',
    "O'Brien",
    "'s-Hertogenbosch'",
    "a,b",
    "f(x):[1];",
    "<b>&amp;",
    "=1+1",
    "'=1+1",
    "-x",
    "@home",
    "#7",
    " padded ",
    "under_score",
    "back\\slash",
    "tab\tbed",
    "Zürich",
    "東京🗼",
    "007",
]
LINE_BREAKS = ["two\nlines", "carriage\rreturn"]


def write_path(names, path="path.csv"):
    """Writes a path whose edge i has weight i + 1, and returns its edges as mstool orders them."""
    edges = [(*pair, i) for i, pair in enumerate(itertools.pairwise(names), 1)]
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["source", "target", "weight"])
        writer.writerows((guard_formula(u), guard_formula(v), w) for u, v, w in edges)
    return [(*sorted((u, v), key=str.encode), weight) for u, v, weight in edges]


def guard_formula(name):
    return "'" + name if name.lstrip("'").startswith(tuple("=+-@\t\r")) else name


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="," if path.endswith(".csv") else "\t", strict=True))


def read_json(path):
    return json.loads(Path(path).read_bytes(), parse_constant=pytest.fail)


class TestTables:
    @pytest.mark.parametrize(("path", "convert"), [("f.tsv", str), ("f.csv", guard_formula)])
    def test_a_forest_keeps_every_name(self, mstool, path, convert):
        edges = write_path(NAMES + LINE_BREAKS)
        mstool.run_on_device("path.csv", "-o", path)
        assert read_rows(path)[1:] == [[convert(u), convert(v), str(w)] for u, v, w in edges]
        assert solve_forest(mstool, path) == sorted(edges)

    def test_tsv_is_verbatim_where_it_can_be(self, mstool):
        edges = write_path(['say "hi"', "=1+1", "a,b", "O'Brien", "New York"])
        lines = mstool.run_on_device("path.csv", "-o", "-").stdout.splitlines()
        assert lines[1:] == [f"{u}\t{v}\t{weight}" for u, v, weight in edges]

    def test_a_query_table_shows_names(self, mstool):
        names = [*NAMES, *LINE_BREAKS, "bell\a\x7f\x85"]
        write_path(names)
        expected = sorted(names, key=str.encode)
        for path in ("t.json", "t.tsv", "t.csv"):
            mstool.run_on_device("clusters", "path.csv", "--count", 1, "-o", path)
        assert read_json("t.json") == [{"vertex": name, "cluster": 0} for name in expected]
        assert read_rows("t.tsv")[1:] == [[name, "0"] for name in expected]
        assert read_rows("t.csv")[1:] == [[guard_formula(name), "0"] for name in expected]

    def test_names_of_the_maximum_length_span_blocks(self, mstool):
        hub = '"' * 65535 + "h"
        leaves = [f"v{i:05}" for i in range(17_000)]
        rows = [f"{leaves[0]},{leaf},0\n" for leaf in leaves[1:]]
        rows[:70] = ['"' + hub.replace('"', '""') + f'",{leaf},0\n' for leaf in leaves[:70]]
        write_file("star.csv", "u,v,weight\n" + "".join(rows))
        mstool.run_on_device(
            "star.csv", "--format", "edgelist", "--threads", 3, "-o", "forest.csv.gz"
        )
        write_file("forest.csv", gzip.decompress(Path("forest.csv.gz").read_bytes()))
        written = read_rows("forest.csv")[1:]
        assert written == sorted(written)
        assert [v for u, v, _ in written if u == hub] == leaves[:70]
        assert len(written) == len(leaves) - 1

    @pytest.mark.parametrize("extension", ["gr", "mtx", "egr"])
    def test_a_numeric_format_drops_names_only_on_request(self, mstool, extension):
        write_path(["oak", "ash", "elm"])
        message = mstool.run_failing("convert", "path.csv", f"g.{extension}")
        assert "stores only numbers" in message and "--renumber" in message
        assert os.listdir() == ["path.csv"]
        mstool.run_on_device("convert", "--renumber", "path.csv", f"g.{extension}")
        first = extension != "egr"
        expected = [(first, first + 1, 2), (first, first + 2, 1)]
        assert solve_forest(mstool, f"g.{extension}") == expected


class TestGraphml:
    def test_networkx_and_igraph_read_the_names(self, mstool):
        networkx = pytest.importorskip("networkx")
        igraph = pytest.importorskip("igraph")
        edges = write_path(NAMES + LINE_BREAKS)
        mstool.run_on_device("path.csv", "-o", "f.graphml")
        graph = networkx.read_graphml("f.graphml")
        assert not graph.is_directed() and graph.number_of_edges() == len(edges)
        assert all(graph[u][v] == {"weight": weight} for u, v, weight in edges)
        graph = igraph.Graph.Read_GraphML("f.graphml")
        names = graph.vs["name"]
        assert [(names[e.source], names[e.target], e["weight"]) for e in graph.es] == edges

    @pytest.mark.parametrize(
        ("options", "expected"),
        [
            ([], {"1": None, "2": 2, "3": None, "4": 4, "5": None}),
            (["--drop-isolated"], {"2": 2, "4": 4, "5": None}),
            (["--drop-isolated", "--renumber"], {"0": 2, "1": 4, "2": None}),
        ],
    )
    def test_nodes_have_their_own_positions(self, mstool, options, expected):
        networkx = pytest.importorskip("networkx")
        write_file("g.gr", "p sp 5 2\na 2 4 0.5\na 4 5 inf\n")
        write_file("xy.csv", "id,x,y\n4,4,-1\n2,2,-1\n")
        mstool.run_on_device("convert", "g.gr", "g.graphml", "--coordinates", "xy.csv", *options)
        graph = networkx.read_graphml("g.graphml")
        assert dict(graph.nodes(data="x")) == expected
        assert [weight for _, _, weight in graph.edges(data="weight")] == [0.5, float("inf")]

    def test_a_generated_graph_is_the_same_as_in_dimacs(self, mstool):
        networkx = pytest.importorskip("networkx")
        for path in ("g.gr", "g.graphml"):
            mstool.run("generate", "path", 5, "-o", path)
        graph = networkx.read_graphml("g.graphml", node_type=int)
        assert sorted(graph.edges(data="weight")) == solve_forest(mstool, "g.gr")

    def test_a_control_character_is_an_error(self, mstool):
        write_path(["a", "bell\a"])
        assert "XML cannot represent" in mstool.run_failing("path.csv", "-o", "f.graphml")
        assert os.listdir() == ["path.csv"]


class TestGeojson:
    def test_lines_have_the_longitude_first(self, mstool):
        names = NAMES + LINE_BREAKS
        edges = write_path(names)
        positions = {name: [100.25 + i, -i / 8] for i, name in enumerate(names)}
        with open("nodes.csv", "w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerows([["city", "lat", "lon"], ["unused", 0, 0]])
            writer.writerows([guard_formula(name), y, x] for name, (x, y) in positions.items())
        process = mstool.run_on_device("path.csv", "--coordinates", "nodes.csv", "-o", "f.geojson")
        assert "longitudes" not in process.stderr
        features = [
            {
                "type": "Feature",
                "properties": {"u": u, "v": v, "weight": weight},
                "geometry": {"type": "LineString", "coordinates": [positions[u], positions[v]]},
            }
            for u, v, weight in edges
        ]
        assert read_json("f.geojson") == {"type": "FeatureCollection", "features": features}

    def test_dimacs_coordinates_become_degrees(self, mstool):
        write_file("g.gr", "p sp 2 1\na 1 2 inf\n")
        write_file("g.co", "p aux sp co 2\nv 1 -73530767 41085396\nv 2 -73530538 41086098\n")
        mstool.run_on_device("g.gr", "--coordinates", "g.co", "-o", "f.geojson")
        [feature] = read_json("f.geojson")["features"]
        expected = [[-73.530767, 41.085396], [-73.530538, 41.086098]]
        assert feature["geometry"]["coordinates"] == expected
        assert feature["properties"] == {"u": 1, "v": 2, "weight": "inf"}

    @pytest.mark.parametrize("size", [1, 20_000])
    def test_any_number_of_blocks_is_one_collection(self, mstool, size):
        mstool.run("generate", "path", size, "-o", "g.gr")
        write_file("xy.tsv", "".join(f"{i}\t{i}\t0\n" for i in range(1, size + 1)))
        process = mstool.run_on_device("g.gr", "--coordinates", "xy.tsv", "-o", "f.geojson")
        assert len(read_json("f.geojson")["features"]) == size - 1
        assert ("not longitudes and latitudes" in process.stderr) == (size > 180)

    @pytest.mark.parametrize(
        ("options", "header"), [([], "name,x,y"), (["--metric", "haversine"], "name,lon,lat")]
    )
    def test_points_are_their_own_coordinates(self, mstool, options, header):
        write_file("cities.csv", f"{header}\nZürich,8.5,47.25\nBern,7.5,47\n")
        mstool.run_on_device("--points", "cities.csv", *options, "-o", "f.geojson")
        [feature] = read_json("f.geojson")["features"]
        assert feature["properties"]["u"] == "Bern"
        assert feature["geometry"]["coordinates"] == [[7.5, 47], [8.5, 47.25]]

    @pytest.mark.parametrize(
        ("arguments", "status", "cause"),
        [
            ("-o f.geojson", 2, "needs the vertices' coordinates; --coordinates"),
            ("--coordinates xy.csv -o f.geojson", 1, "no coordinates for vertex 'elm'"),
            ("--coordinates xy.co -o f.geojson", 1, "xy.co: these coordinates are by number"),
            ("--coordinates xy.csv -o f.tsv", 2, ".tsv cannot store coordinates"),
            ("--coordinates xy.csv --output-format graphml -o xy.csv", 2, "replace the input"),
            ("--coordinates xy.csv", 2, "need -o"),
        ],
    )
    def test_errors_leave_no_output(self, mstool, arguments, status, cause):
        write_path(["ash", "elm"])
        write_file("xy.csv", "id,x,y\nash,0,0\n")
        write_file("xy.co", "p aux sp co 2\nv 1 0 0\nv 2 1 1\n")
        assert cause in mstool.run_failing("path.csv", *arguments.split(), status=status)
        assert sorted(os.listdir()) == ["path.csv", "xy.co", "xy.csv"]


class TestNewick:
    def write_tree(self, mstool, graph):
        mstool.run_on_device("clusters", graph, "--linkage", "-o", "tree.nwk")
        return Path("tree.nwk").read_text(encoding="utf-8")

    def test_the_distance_of_two_leaves_is_their_bottleneck(self, mstool):
        phylo = pytest.importorskip("Bio.Phylo")
        names = [name for name in NAMES if name[0] != "'"]  # Biopython drops a leading apostrophe
        random.Random(1).shuffle(names)
        write_path(names)
        tree = phylo.read(io.StringIO(self.write_tree(mstool, "path.csv")), "newick")
        leaves = {leaf.name: leaf for leaf in tree.get_terminals()}
        assert sorted(leaves) == sorted(names)
        for (_, u), (index, v) in itertools.combinations(enumerate(names), 2):
            assert tree.distance(leaves[u], leaves[v]) == index

    @pytest.mark.parametrize(
        ("content", "expected"),
        [
            ("p sp 0 0\n", ";\n"),
            ("p sp 1 0\n", "1;\n"),
            ("10 30 1\n30 70 4\n", "(70:2.0,(10:0.5,30:0.5):1.5);\n"),
            ("source,target,weight\n's,c,2\n", "('''s':1.0,c:1.0);\n"),
            ("source,target,weight\na_b,c.1,3\n", "('a_b':1.5,c.1:1.5);\n"),
        ],
    )
    def test_small_trees(self, mstool, content, expected):
        assert self.write_tree(mstool, write_file("graph", content)) == expected

    def test_a_path_is_as_deep_as_it_is_long(self, mstool):
        size = 300_000
        mstool.run("generate", "path", size, "-o", "path.egr")
        text = self.write_tree(mstool, "path.egr")
        assert text.count("(") == text.count(",") == size - 1
        assert text.endswith(":0.5)" * (size - 1) + ";\n")

    def test_a_line_break_is_an_error(self, mstool):
        graph = write_file("g.csv", 'source,target,weight\n"a\nb",c,1\n')
        assert "line break" in mstool.run_failing("clusters", graph, "--linkage", "-o", "tree.nwk")
        assert os.listdir() == [graph]

    def test_only_a_linkage_is_a_tree(self, mstool, small_graph):
        message = mstool.run_failing("clusters", small_graph, "--count", 3, "-o", "a.nwk", status=2)
        assert "must be .tsv" in message
