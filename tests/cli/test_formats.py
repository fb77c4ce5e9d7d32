"""The formats other than edge lists: valid, off-spec and invalid files, and the input options."""

import math

import pytest

from graph_files import (
    DIMACS,
    FOREST,
    FOREST_FROM_0,
    UNIT_FOREST,
    check_errors,
    check_forests,
    make_matrix,
    pack_ecl,
    pack_galois,
    solve_forest,
    write_file,
)

EGR = pack_ecl(3, 2, 0, 1, 2, 2, 1, 2)


def make_galois_path(type_code, first, second):
    """Returns the path 0-1-2 with two weights of the `struct` type `type_code`."""
    width = 4 if type_code in "iIf" else 8
    return pack_galois([1, width, 3, 2, 1, 2, 2], f"2i2{type_code}", 1, 2, first, second)


VALID = {
    "sp.gr": (DIMACS, FOREST),
    "dimacs_named.mtx": (DIMACS, FOREST),
    "any_comment": (b"comment\0\xff\nc,x\n" + DIMACS + b"c end", FOREST),
    "long_comments": (b"c remark\n" * 20_000 + DIMACS, FOREST),
    "long_hash_comments": (b"# remark\n" * 20_000 + DIMACS, FOREST),
    "uppercase": ("\ufeff P SP 3 2\r\n\r\n\tA 1\t2 4 \r\nC x\r\nA 2 3 +6", FOREST),
    "padded_ids.gr": ("p sp 3 2\na 001 002 4\na 002 003 6\n", FOREST),
    "flow.max": ("p max 3 2\nn 1 s\nn 3 t\na 1 2 4\na 2 3 6\n", FOREST),
    "edge.col": ("p edge 3 2\ne 1 2\nd 1 1\nv 1 2\nx a b\nf 1 2\ne 3 2\n", UNIT_FOREST),
    "band.col": ("p band 3 2\ne 1 2 4\ne 2 3 6\n", FOREST),
    "pace.gr": ("p tw 3 2\n1 2\n+2 3\n", UNIT_FOREST),
    "treedepth.gr": ("p tdp 3 2\n1 2\n2 3\n", UNIT_FOREST),
    "dominating.gr": ("p ds 3 2\n1 2\n2 3\n", UNIT_FOREST),
    "cr_in_comment.gr": (b"c one\rtwo\n" + DIMACS, FOREST),
    "general.mtx": (
        make_matrix("coordinate integer general", "3 3 3\n1 2 7\n2 1 4\n3 2 6\n"),
        FOREST,
    ),
    "double.mtx": (
        make_matrix("coordinate double symmetric", "3 3 2\n2 1 .4D+01\n3 2 6.\n"),
        FOREST,
    ),
    "pattern.mtx": (make_matrix("coordinate pattern general", "3 3 2\n2 1\n%\n3 2\n"), UNIT_FOREST),
    "skew.mtx": (
        make_matrix("coordinate integer skew-symmetric", "3 3 2\n2 1 4\n3 2 -6\n"),
        [(1, 2, -4), (2, 3, -6)],
    ),
    "array.mtx": (make_matrix("array real general", "3 3\n0\n4\n0\n0\n1\n6\n-0\n0\n0\n"), FOREST),
    "lower.mtx": (make_matrix("array integer symmetric", "3 3\n0\n4\n9\n0\n6\n0\n"), FOREST),
    "strict.mtx": (make_matrix("array real skew-symmetric", "3 3\n0\n4\n0\n"), [(1, 3, -4)]),
    "unweighted.graph": ("% c\n3 2\n2\n% c\n1 3\n2", UNIT_FOREST),
    "blank.graph": ("4 1 1\n\n4 5\n\n2 5\n", [(2, 4, 5)]),
    "weights.graph": ("3 2 11 2\n7 7 2 4\n7 7 1 4 3 6\n7 7 2 6\n", FOREST),
    "ncon_zero.graph": ("3 2 011 0\n7 2 4\n7 1 4 3 6\n7 2 6\n", FOREST),
    "sizes.graph": ("3 2 100\n3 2\n3 1 3\n1 2\n", UNIT_FOREST),
    "multigraph.graph": ("3 4 100\n2 2 1 1\n1 1 3\n2\n", UNIT_FOREST),
    "last_crlf.graph": ("3 2 1\r2 4\r1 4 3 6\r2 6\r\n", FOREST),
    "weighted.egr": (EGR + pack_ecl(4, 6), FOREST_FROM_0),
    "unweighted.egr": (EGR, [(0, 1, 1), (1, 2, 1)]),
    "like_utf16.egr": (pack_ecl(0xFEFF, 1, 0, *[1] * 0xFEFF, 7), [(0, 7, 1)]),
    "galois.gr": (make_galois_path("i", 4, 6), FOREST_FROM_0),
    "large_int32.gr": (make_galois_path("i", 4, 10**9), [(0, 1, 4), (1, 2, 10**9)]),
    "padded.gr": (pack_galois([1, 8, 2, 1, 1, 1], "2iq", 1, 0, -(2**40)), [(0, 1, -(2**40))]),
}

OFF_SPEC = {
    "percent.mtx": (
        make_matrix("coordinate real general", "3 3 2\n1 2 4\n2 3 6")[1:],
        FOREST,
        "one %",
    ),
    "sized.mtx": ("3 3 2\n1 2 4\n2 3 6\n", FOREST, "the first line is read as the size"),
    "list.mtx": ("1 2\n2 3\n", UNIT_FOREST, "no mtx header, and is read as edgelist"),
    "zero.gr": ("p sp 3 2\na 1 2 6\na 0 1 4\n", FOREST_FROM_0, "count from 0, not from 1 (line 3)"),
    "zero.graph": ("3 2 1\n1 4\n0 4 2 6\n1 6\n", FOREST_FROM_0, "count from 0"),
    "real.gr": ("p sp 3 2\na 1 2 4\na 2 3 .5\n", [(1, 2, 4), (2, 3, 0.5)], "line 3 has a real"),
    "twice.col": ("p edge 3 4\ne 1 2\ne 2 3\n", UNIT_FOREST, "counts each edge twice"),
    "twice.graph": ("3 5 100\n2 1\n1 3\n2\n", UNIT_FOREST, "counts each edge twice"),
    "extra.gr": ("p sp 3 2\na 1 2 4\na 2 3 6 x\n", FOREST, "after the weight are ignored (line 3)"),
    "valued.mtx": (
        make_matrix("coordinate pattern general", "3 3 2\n1 2 4\n2 3 6\n"),
        UNIT_FOREST,
        "after the two ids are ignored",
    ),
}

UNKNOWN_TYPE = ": the file does not record the type of its weights, which may be "
INVALID = {
    "more.gr": (DIMACS + b"a 1 2 3\n", ": the header declares 3 entries, but the file has 4"),
    "range.gr": ("c\np sp 3 2\n\na 1 4 1\na 9 1 1\n", ":4: vertex 4 is outside 1..3"),
    "both.gr": ("p sp 3 3\na 1 3 1\na 0 1 1\na 0 2 x\n", ":3: vertex 0 is outside 1..3"),
    "two_errors.gr": (
        f"p sp 3 3\na 1 2 {2**53 + 1}\na 0 3 1\na 1 2 .5\n",
        ":2: this integer weight would be rounded, because the real weight on line 4",
    ),
    "no_problem.gr": ("c x\na 1 2 3\n", ":2: no problem line"),
    "joined.gr": (DIMACS * 2, ":5: a second problem line"),
    "lost_weight.col": ("p edge 3 2\ne 1 2 4\ne 2 3\n", ":3: this edge has no weight", "--unw"),
    "late_weight.col": ("p edge 3 2\ne 1 2\ne 2 3 6\n", ":3: this edge has a weight", "--unw"),
    "sat.cnf": ("p cnf 3 1\n1 2 0\n", ":1: 'p cnf' is not a supported problem type"),
    "roads.co": ("c x\np aux sp co 1\nv 1 5 5\n", ": this is a DIMACS coordinates"),
    "wide.gr": (f"p sp 2 1\na 1 2 {2**63}\n", f":2: weight {2**63} does not fit in a signed 64"),
    "vector.mtx": ("%%MatrixMarket vector array real general\n", ":1: '%%MatrixMarket vector"),
    "unsized.mtx": ("1 2 4\n2 3 6\n", ":1: there is no %%MatrixMarket banner", "--format edgelist"),
    "short.mtx": (make_matrix("array real general", "2 2\n1\n"), ": the header declares 4 entries"),
    "odd.graph": ("2 1 1\n2 5\n1\n", ":3: the last neighbor has no weight"),
    "list.graph": ("1 2\n1\n1 3\n", ":3: more lines than the header's 1", "--format edgelist"),
    "both.graph": ("2 1\n0\n2\n", ":2: vertex 0 is outside 1..2"),
    "edges.graph": ("1 2\n2 3\n", ":2: vertex 2 is outside 1..1, which the METIS header declares"),
    "igraph.lgl": ("# 0\n1 50\n", ": this looks like LGL"),
    "array.npy": (b"\x93NUMPY\1\0", ": the file does not start with NumPy's header"),
    "page.mtx": ("\n<!DOCTYPE html>\n", ": this is an HTML or XML page"),
    "steiner.gr": ("SECTION Graph\nNodes 2\n", ": the graph has no edge list"),
    "paper.pdf": ("%PDF-1.5\n43 0 obj\n", ": this is a PDF document"),
    "no_extension": (EGR, ": unknown file format; the input formats are dimacs,", "--format egr"),
    "truncated.egr": (EGR + pack_ecl(4), ": the file is too short"),
    "long.egr": (EGR + pack_ecl(4, 6, 0), ": the file has data after"),
    "decreasing.egr": (pack_ecl(2, 1, 0, 2, 1, 1), ": the offsets decrease at vertex 1"),
    "range.egr": (pack_ecl(2, 1, 0, 1, 1, 2), ": entry 0: vertex 2 is outside 0..1"),
    "version_2.gr": (pack_galois([2, 0, 0, 0]), ": the file is not in version 1"),
    "float32.gr": (make_galois_path("f", 0, 2.5), UNKNOWN_TYPE + "int32 or float32", "--weight-t"),
    "float64.gr": (make_galois_path("d", 1e-9, 3), UNKNOWN_TYPE + "int64 or float64"),
    "uint32.gr": (make_galois_path("I", 4, 3 * 10**9), UNKNOWN_TYPE + "int32 or uint32"),
    "uint64.gr": (make_galois_path("Q", 4, 2**63 + 5), UNKNOWN_TYPE + "int64 or uint64"),
}


def test_valid_files_give_no_warning(mstool):
    check_forests(mstool, VALID)


def test_off_spec_files_give_one_warning(mstool):
    check_forests(mstool, OFF_SPEC)


def test_errors_give_the_line_and_the_cause(mstool):
    check_errors(mstool, INVALID)


def test_vertices_are_those_declared_or_else_those_that_occur(mstool):
    files = write_file("a.gr", "p sp 9 1\na 3 7 1\n"), write_file("b.txt", "3 7\n5 5\n")
    counts = [(result["vertices"], result["components"]) for result in mstool.solve_all(*files)]
    assert counts == [(9, 8), (3, 2)]


@pytest.mark.parametrize(
    ("name", "type_code", "weights"),
    [
        ("int32", "i", (-4, 6)),
        ("uint32", "I", (4, 3 * 10**9)),
        ("float32", "f", (-0.25, 2.5)),
        ("int64", "q", (-(2**62), 6)),
        ("uint64", "Q", (4, 2**63 - 1)),
        ("float64", "d", (0.1, 1e300)),
    ],
)
def test_galois_weight_types(mstool, name, type_code, weights):
    content = make_galois_path(type_code, *weights)
    for path in write_file("a.gr", content), "-":
        actual = solve_forest(mstool, "--weight-type", name, path, input=content)
        assert actual == [(0, 1, weights[0]), (1, 2, weights[1])]


SIGNED = "1 2 -7\n2 1 5\n2 3 0\n1 3 2\n"
SKEW = OFF_SPEC["percent.mtx"][0].replace("general", "skew-symmetric")


@pytest.mark.parametrize(
    ("options", "content", "expected"),
    [
        ("--maximum", SIGNED, [(1, 2, 5), (1, 3, 2)]),
        ("--maximum", SKEW, FOREST),
        ("--abs", SIGNED, [(1, 3, 2), (2, 3, 0)]),
        ("--drop-zeros", SIGNED, [(1, 2, -7), (1, 3, 2)]),
        ("--unweighted", "1 2 {}\n2 3 {}\n", UNIT_FOREST),
        ("--unweighted", INVALID["lost_weight.col"][0], UNIT_FOREST),
        ("--unweighted", INVALID["late_weight.col"][0], UNIT_FOREST),
        ("--unweighted", INVALID["float32.gr"][0], [(0, 1, 1), (1, 2, 1)]),
        ("--unweighted --drop-zeros", "1 3 0.0\n1 2 .5\n2 3 2\n", UNIT_FOREST),
        ("--bipartite", "% bip\n1 1 4\n2 1 6\n", [(1, 3, 4), (2, 3, 6)]),
        ("--bipartite", make_matrix("coordinate real general", "1 2 1\n1 2 4\n"), [(1, 3, 4)]),
        ("--bipartite", make_matrix("array real general", "2 1\n0\n4\n"), [(2, 3, 4)]),
        ("--format metis", VALID["unweighted.graph"][0], UNIT_FOREST),
        ("--format mtx", OFF_SPEC["sized.mtx"][0], FOREST),
        ("--format egr", EGR + pack_ecl(4, 6), FOREST_FROM_0),
        ("--format edgelist", make_matrix("coordinate real general", "1 2 4\n2 3 6\n"), FOREST),
    ],
)
def test_input_options(mstool, options, content, expected):
    assert solve_forest(mstool, *options.split(), "-", input=content) == expected


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("options", "content", "cause"),
    [
        ("--abs", f"1 2 {-(2**63)}\n", ":1: the magnitude of -9223372036854775808 does not fit"),
        ("--columns 1,2", DIMACS, "does not apply to the format dimacs, only to edgelist"),
        ("--header", DIMACS, "the header setting does not apply"),
        ("--decimal comma", DIMACS, "a decimal mark does not apply"),
        ("--bipartite", DIMACS, "does not apply to the format dimacs, only to mtx, edgelist"),
        ("--bipartite", SKEW, "needs a general matrix"),
        ("--format dimacs", SIGNED, ":1: no problem line"),
        ("--weight-type float32", SIGNED, "a weight type does not apply"),
        ("--weight-type float64", VALID["galois.gr"][0], "4 bytes, so they are not float64"),
        ("--weight-type uint64", INVALID["uint64.gr"][0], "entry 1: the weight does not fit"),
        ("--weight-type float32", make_galois_path("f", math.nan, 1), "is not a number"),
    ],
)
def test_options_that_do_not_fit_the_file(mstool, options, content, cause):
    assert cause in mstool.run_failing(*options.split(), write_file("graph", content))


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--format", "xml", "'xml'; there are dimacs, mtx, metis, edgelist, egr, galois"),
        ("--weight-type", "float", "no weight type is named 'float'"),
        ("--columns", "1", "U,V or U,V,W"),
        ("--columns", "1,2,3,4", "U,V or U,V,W"),
        ("--columns", "1,1,3", "column '1' is selected twice"),
        ("--columns", "1,2,01", "column '01' is selected twice"),
        ("--columns", "u,U", "column 'U' is selected twice"),
        ("--columns", "1,,3", "must be a name, or a number from 1"),
        ("--columns", "1,2,", "must be a name, or a number from 1"),
        ("--columns", "0,1", "must be a name, or a number from 1"),
    ],
)
def test_invalid_options(mstool, option, value, cause):
    assert cause in mstool.run_failing(option, value, write_file("a.txt", SIGNED), status=2)
