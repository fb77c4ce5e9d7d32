"""Distance and adjacency matrices: as text, in Matrix Market and in .npy."""

import gzip
import itertools
import random
from pathlib import Path

import pytest

from forest_tables import compute_forest, solve_to_edges

COLUMN_RANGES = {
    "square": lambda row, size: range(size),
    "lower": lambda row, size: range(row),
    "lower with diagonal": lambda row, size: range(row + 1),
    "upper": lambda row, size: range(row + 1, size),
    "upper with diagonal": lambda row, size: range(row, size),
}
# Enough entries that even a triangle is sparsified.
LARGE_SIZE = 800


def make_matrix(size, min_value=0, max_value=9):
    """Returns symmetric rows with many ties, and labels that are not in byte order."""
    rng = random.Random(size)
    lower = [rng.choices(range(min_value, max_value + 1), k=row) for row in range(size)]
    columns = [*itertools.zip_longest(*lower), ()]
    rows = [[*lower[row], 0, *columns[row][row + 1 :]] for row in range(size)]
    return rows, [f"s{number}" for number in rng.sample(range(10 * size), size)]


def list_edges(rows, labels):
    """The edges up to 1 span a large matrix, so the others are omitted."""
    limit = 1 if len(rows) >= LARGE_SIZE else float("inf")
    return [
        (labels[u], labels[v], value)
        for u, row in enumerate(rows)
        for v, value in enumerate(row)
        if u != v and value <= limit
    ]


def format_rows(rows, labels, shape, separator):
    lines = []
    for index, row in enumerate(rows):
        columns = COLUMN_RANGES[shape](index, len(rows))
        cells = list(map(str, row[columns.start : columns.stop]))
        lines.append(separator.join([labels[index], *cells] if labels else cells) + "\n")
    return "".join(lines)


@pytest.mark.parametrize("shape", COLUMN_RANGES)
@pytest.mark.parametrize("separator", [",", "\t", " ", ";"])
def test_shapes_and_labels(mstool, shape, separator):
    rows, labels = make_matrix(9)
    rows[1][0] = rows[0][1] = 5
    header = separator.join(labels) + "\n"
    body = format_rows(rows, labels, shape, separator)
    for text in (body, header + body, f"id{separator}{header}{body}", f"9\n{body}"):
        _, forest = solve_to_edges(mstool, "--format", "distance", "-", input=text)
        assert forest == compute_forest(list_edges(rows, labels)), text
    body = format_rows(rows, None, shape, separator)
    for text in (body, f"9\n{body}"):
        _, forest = solve_to_edges(mstool, "--format", "distance", "-", input=text)
        assert forest == compute_forest(list_edges(rows, range(9))), text


@pytest.mark.parametrize(
    ("text", "first_edge"),
    [
        ('"","a b","c""d","e"\n"a b",0,1,4\n"c""d",1,0,2\n"e",4,2,0\n', ("a b", 'c"d')),
        ('"x" "y" "z"\n"x" 0 1 4\n"y" 1 0 2\n"z" 4 2 0\n', ("x", "y")),  # R's write.table
        (",X1.a,X2,X3\n1-a,0,1,4\n2,1,0,2\n3,4,2,0\n", ("1-a", "2")),  # R's check.names
        (",B,A,C\nbee,0,1,4\nant,1,0,2\ncat,4,2,0\n", ("ant", "bee")),
        (",V1,V2,V3\nb,0,1,4\na,1,0,2\nc,4,2,0\n", ("a", "b")),
        (",0,1,2\n0,0.0,1.0,4.0\n1,1.0,0.0,2.0\n2,4.0,2.0,0.0\n", ("0", "1")),  # pandas
        ("#query\tx\ty\tz\nx\t0\t1\t4\ny\t1\t0\t2\nz\t4\t2\t0\n", ("x", "y")),  # Mash
        ("\t3\ng/x 1.fa\ng/y.fa\t1\ng/z.fa\t4\t2\n", ("g/x 1.fa", "g/y.fa")),  # Mash triangle
        ("3\nx         \t\ny         \t1.0\t\nz         \t4.0\t2.0\t\n", ("x", "y")),  # mothur
        ("3\nHomo sapiens 0 1\n 4\nPan 1\n0 2\nPongo 4 2 0\n", ("Homo sapiens", "Pan")),
        ("  3\nStrain 1  \nStrain 2  1.0\nLong_name14.0 2.0\n", ("Strain 1", "Strain 2")),
        ("Title\n\n,x,y,z\r\nx,,,\r\ny,1,,\r\nz,NA,2,\r\n,,,\r\n", ("x", "y")),
        (";x;y;z\nx;0;1,0;4,5\ny;1,0;0;2,0\nz;4,5;2,0;0\n", ("x", "y")),
        ("w,x,y,z\n0,1,4,NaN\n1,0,2,-\n4,2,0,\n,,,0\n", ("w", "x")),
    ],
)
def test_files_of_other_programs_need_no_option(mstool, text, first_edge):
    result, forest = solve_to_edges(mstool, "-", input=text)
    assert (result["format"], result["total_weight"]) == ("distance", 3)
    assert forest[0] == (*first_edge, 1)


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,0,4\nb,0,0,2\nc,4,2,0\n",
        "0 0 4\n0 0 2\n4 2 0\n",
        "0,1,2\n0,0,4\n0,0,2\n4,2,0\n",
        "%%MatrixMarket matrix array real symmetric\n3 3\n0\n0\n4\n0\n2\nnan\n",
    ],
)
def test_format_decides_whether_zero_is_an_edge(mstool, text):
    assert mstool.solve("--format", "distance", "-", input=text)["total_weight"] == 2
    assert mstool.solve("--format", "adjacency", "-", input=text)["total_weight"] == 6
    if not text.startswith("%"):
        message = mstool.run_failing("-", input=text)
        assert "--format distance" in message and "--format adjacency" in message


@pytest.mark.parametrize(
    ("text", "vertex_count"),
    [("1\n2 3\n", 3), ("1\n2 1\n3 2 1\n", 4), ("0\n2 0\n", 2), ("1\n.5 1\n.2 .3 1\n", 3)],
)
def test_values_tell_whether_a_triangle_has_a_diagonal(mstool, text, vertex_count):
    assert mstool.solve("--format", "distance", "-", input=text)["vertices"] == vertex_count


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",a,b,c\na,0,1,4\nb,1,0,2\nc,4,2\n", ":4: row 3 of the matrix has fewer than the 3"),
        (",a,b,c\na,0,1,4\nb,1,0,2\nc,4,2,0,7\n", ":4: row 3 of the matrix has more than the 3"),
        (",a,b,c\na,0,1,4\nb,1,0,2\nc,4,x,0\n", ":4: weight 'x' is not a number"),
        (",a,b,c\na,0,1,4\nb,1,0,2\n", "needs 3 rows, but has only 2"),
        (",a,b,c,d\na,0,1,4,1\nb,1,0,2,1\nd,1,1,1,0\nc,4,2,0,1\n", "row 3 is labeled 'd'"),
        ("3\na\nb 1\nc 4 2\n3\na\nb 1\nc 4 2\n", ":5: this line follows the last"),
        (",a,b,c\na,0,#REF!,4\nb,1,0,2\nc,4,2,0\n", ":2: weight '#REF!' is not a number"),
        (",c,b,a\na,4,1,0\nb,2,0,1\nc,0,2,4\n", ":2: row 1 is labeled 'a', but that column 'c'"),
        (",a,b\na,0,5\nb,5,0\nc,7,2\n", ":4: this line follows the last"),
        (",a,b,All\na,0,2,2\nb,2,0,2\nAll,2,2,4\n", "the last column, 'All', has the sum"),
        (',a,"b\nx",c\na,0,1,2\n"b\nx",1,0,3\nc,2,3,0\n', "a label contains a line break"),
        ("3\na\nb 1\na 4 2\n", "the label 'a' is repeated"),
        ("3\na\nb 1\nc -1.0000 2\n", ":4: -1 may be a distance, or mark"),
        (",a,b,c\na,-1,7,-1\nb,7,-1,9\nc,-1,9,-1\n", ":2: -1 may be a distance, or mark"),
        ("4\na 0 1 4 5\nb 1 0 2 5\nc 4 2\nd 5 5 5 0\n", ":5: row 3 of the matrix has fewer"),
    ],
)
def test_errors(mstool, text, cause):
    assert cause in mstool.run_failing("-", input=text)


@pytest.mark.parametrize(
    "text", ["1 4\n1 3\n", "a b\na 3\n", "id,u,v,w\na,0,1,2\nb,1,0,3\nc,2,3,0\n"]
)
def test_small_edge_lists_are_not_matrices(mstool, text):
    assert mstool.solve("-", input=text)["format"] == "edgelist"


@pytest.mark.parametrize("shape", ["square", "lower", "upper"])
def test_large_phylip_breaks_ties_by_late_labels(mstool, shape):
    rows, labels = make_matrix(LARGE_SIZE, max_value=99)
    text = f"{LARGE_SIZE}\n" + format_rows(rows, labels, shape, " ").replace(" 7 ", "\n 7 ")
    expected = compute_forest(list_edges(rows, labels))
    assert len(expected) == LARGE_SIZE - 1
    Path("matrix.phy.gz").write_bytes(gzip.compress(text.encode(), 1))
    result, forest = solve_to_edges(mstool, "matrix.phy.gz")
    assert result["edges"] is None and forest == expected
    assert solve_to_edges(mstool, "-", input=text)[1] == expected


def test_large_asymmetric_matrix(mstool):
    rows, labels = make_matrix(LARGE_SIZE, min_value=1, max_value=60)
    rows[LARGE_SIZE - 9][LARGE_SIZE - 2] = 0.5  # only above the diagonal, and the first real
    expected = compute_forest(list_edges(rows, labels))
    body = format_rows(rows, labels, "square", "\t")
    Path("matrix.phy").write_text(f"{LARGE_SIZE}\n{body}")
    assert solve_to_edges(mstool, "matrix.phy")[1] == expected
    assert solve_to_edges(mstool, "-", input="\t".join(["", *labels]) + "\n" + body)[1] == expected
    assert "save it to a file" in mstool.run_failing("-", input=f"{LARGE_SIZE}\n{body}")


@pytest.mark.igraph
def test_large_matrix_is_verified_and_converted(mstool):
    rows, labels = make_matrix(LARGE_SIZE)
    Path("matrix.phy").write_text(f"{LARGE_SIZE}\n" + format_rows(rows, labels, "lower", " "))
    assert mstool.solve("--verify", "matrix.phy")["verified"]
    mstool.run_on_device("convert", "matrix.phy", "edges.tsv")
    assert Path("edges.tsv").read_text().count("\n") == LARGE_SIZE * (LARGE_SIZE - 1) // 2 + 1


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('"","V1","V2","V3"\n"1",0,2,4\n"2",2,0,3\n"3",4,3,0\n', "123"),
        (",a,b,c\n1,0,2,4\nb,2,0,3\nc,4,3,0\n", "1bc"),
        (",a,b,c\n0,0,2,4\n1,2,0,3\n2,4,3,0\n", "abc"),
        ('"a" "b" "c"\n"1" 0 2 4\n"2" 2 0 3\n"3" 4 3 0\n', "abc"),
    ],
)
def test_default_row_index(mstool, text, names):
    a, b, c = names
    assert solve_to_edges(mstool, "-", input=text)[1] == [(a, b, 2), (b, c, 3)]


def test_labels_that_count_from_a_zero_corner(mstool):
    def format_matrix(compute_cell):
        return "".join(" ".join(str(compute_cell(i, j)) for j in range(8)) + "\n" for i in range(8))

    labeled = format_matrix(lambda i, j: i + j if i * j == 0 else 20 * (i != j))
    arguments = ("--format", "distance", "-")
    assert "may be labels or values" in mstool.run_failing(*arguments, input=labeled)
    assert mstool.solve("--header", *arguments, input=labeled)["total_weight"] == 6 * 20
    assert mstool.solve("--no-header", *arguments, input=labeled)["total_weight"] == sum(range(8))
    assert mstool.solve(*arguments, input=format_matrix(lambda i, j: abs(i - j)))["vertices"] == 8


def test_a_vertex_may_be_named_total(mstool):
    text = ",BP,Eni,Total\nBP,0,2,7\nEni,2,0,3\nTotal,7,3,0\n"
    assert mstool.solve("-", input=text)["total_weight"] == 5


def test_npy_correlations_are_not_read_as_points(mstool):
    np = pytest.importorskip("numpy")
    np.save("correlations.npy", np.corrcoef(np.random.default_rng(1).random((5, 20))))
    assert "may be points, or a square matrix" in mstool.run_failing("correlations.npy")


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "<f2", "i1", ">i2", "<u4", "<i8"])
def test_npy_matrices(mstool, dtype):
    np = pytest.importorskip("numpy")
    size = LARGE_SIZE if dtype == ">f4" else 12
    rows, _ = make_matrix(size, 0 if "u" in dtype else -1, 99 if size == LARGE_SIZE else 9)
    edges = list_edges(rows, range(size))
    matrix = np.array(rows, dtype, order="F")
    np.save("square.npy", matrix)
    np.save("condensed.npy", matrix[np.triu_indices(size, 1)])
    for path in ("square.npy", "condensed.npy"):
        assert "--format distance" in mstool.run_failing(path)
        assert solve_to_edges(mstool, "--format", "distance", path)[1] == compute_forest(edges)
    data = Path("square.npy").read_bytes()
    _, forest = solve_to_edges(mstool, "--format", "adjacency", "-", input=data)
    assert forest == compute_forest(edge for edge in edges if edge[2])
    assert b"truncated" in mstool.run_failing("--format", "distance", "-", input=data[:-1])
