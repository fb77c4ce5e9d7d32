"""Edge lists: records, separators, headers, columns, decimal marks and ambiguous tables."""

import json
import subprocess

import pytest

from graph_files import (
    FOREST,
    UNIT_FOREST,
    check_errors,
    check_forests,
    get_top_edges,
    solve_forest,
    write_file,
)

MAX_ID = 2**64 - 1
CLIQUE = "".join(f"{u} {v} 1\n" for v in range(1, 8) for u in range(1, v))
PATH = [(u, u + 1, 7) for u in range(1, 41)]
HALVES = [(1, 2, 4.5), (2, 3, 6)]
NO_WEIGHT = "no column is named as a weight"
PGROUTING = "id,source,target,length,cost,reverse_cost\n1,1,2,9,-1,4\n2,2,3,9,6,7\n3,1,3,9,-1,-1\n"

SYNTAX = {
    "snap.txt": (f"# From\tTo\n0\t{MAX_ID}\n{MAX_ID}\t70\n", [(0, MAX_ID, 1), (70, MAX_ID, 1)]),
    "comments.csv": ('#u,v,w\n#Note! 2 rows\n1,2,4\n#1,"3,1\n#Done?\n2,3,6\n', FOREST),
    "remarks.txt": ("1 2 4\n#N/A means unknown\n#Note! 2 rows\n2 3 6\n", FOREST),
    "numpy.txt": ("1.000000e+00 2.000000e+00 4.0\n2.0 3.0 6.0\n", FOREST),
    "r.csv": ("1e+05,2,4\n", [(2, 100000, 4)]),
    "quoted.csv": ('"from","to","cost"\n"1","2","4"\n,,\n"2", "3", "6"\n', FOREST),
    "line_break.csv": ('u,v,name,w\n1,2,"A\n""B"", C",4\n2,3,"D\r\n\r\n# E",6', FOREST),
    "quoted_row.csv": ('u,v,w,note\n1,2,4,"see\n7,8,9,10"\n2,3,6,x\n', FOREST),
    "broken_name.csv": ('u,v,"road\nname",w\n1,2,a,4\n2,3,b,6\n', FOREST),
    "inches.csv": ('u,v,pipe,w\n1,2,5" steel,4\n2,3,7" lead,6\n', FOREST),
    "geometry.csv": ('u,v,w,shape\n1,2,4,"L (1 2, 3 4 5)"\n2,3,6,"L (1 2, 3 4 5)"\n', FOREST),
    "spaced.csv": ("1 , 2 , 4\n2 , 3 , 6\n", FOREST),
    "pipes.txt": ("1|2|4\n||\n2|3|6\n", FOREST),
    "trailing.csv": ("1,2,\n2,3,\n", UNIT_FOREST),
    "trailing_in_rows.csv": ("u,v,w\n1,2,4,\n2,3,6,\n", FOREST),
    "trailing_in_header.csv": ("a,b,c,\n1,2,4\n2,3,6\n", FOREST),
    "excel.csv": ("sep=;\r\nu;v;w\r\n1;2;4\r\n2;3;6\r\n", FOREST),
    "cr.csv": ("u,v,w\r1,2,4\r2,3,6\r", FOREST),
    "last_lf.txt": ("1 2 4\r2 3 6\n", FOREST),
    "cr_utf16.txt": ("1 2 4\r2 3 6\r".encode("utf-16"), FOREST),
    "doubled_cr.csv": ("u,v,w\r\r\n1,2,4\r\r\n2,3,6\r\r\n", FOREST),
    "cr_in_comment.txt": ("# x\r7 8 1\r# y\n1 2 4\n2 3 6\n", FOREST),
    "quoted_color.csv": ('name:ID,u,v,w\n# a remark\n"#f00",1,2,4\nred,2,3,6\n', FOREST),
    "utf16.tsv": ("u\tv\tw\r\n1\t2\t4\r\n2\t3\t6\r\n".encode("utf-16"), FOREST),
    "aligned.tsv": ("\tu\tv\t\tw\t\n\t1\t2\t\t4\t\n2 3 6\n", FOREST),
    "spaces.tsv": ("u\tv\troad\tw\n1\t2\tRing\t4\n2\t3\tRoute 66\t6\t\n", FOREST),
    "empty_cells.tsv": ("u\tv\tnote\tw\n1\t2\t\t4\n2\t3\t\t6\n", FOREST),
    "long_rows.csv": ("u,v,w,x\n" + f"1,2,4,{'a' * 70_000}\n2,3,6,{'b' * 70_000}\n", FOREST),
    "out.konect": ("% sym positive\n% 2 3 3\n1 2 4 170\n2 3 6 171\n", FOREST, "after the third"),
}

HEADERS = {
    "reordered.csv": ('Weight,note,Target,Source\n4,"a, b",2,1\n6,,3,2\n', FOREST),
    "two_names.csv": ("left,right\n1,2\n2,3\n", UNIT_FOREST),
    "three_names.csv": ("a,b,c\n1,2,4\n2,3,6\n", FOREST),
    "weight_first.csv": ("weight,a,b\n4,1,2\n6,2,3\n", FOREST),
    "unit_first.csv": ("length_m,a,b\n4,1,2\n6,2,3\n", FOREST),
    "other_weight.csv": ("km,dst,src\n4,1,2\n6,2,3\n", FOREST),
    "nodes.csv": ("id,node1,node2,length\n7,1,2,4\n8,2,3,6\n", FOREST),
    "suffixes.csv": ("edge,from_node,to_node,cost\n7,1,2,4\n8,2,3,6\n", FOREST),
    "both_forms.csv": ("source_id,target_id,source,target,w\n7,8,1,2,4\n7,8,2,3,6\n", FOREST),
    "like_dimacs.tsv": ("c\tsource\ttarget\tweight\n9\t1\t2\t4\n9\t2\t3\t6\n", FOREST),
    "like_problem.txt": ("p q weight\n1 2 4\n2 3 6\n", FOREST),
    "years.csv": ("u,v,w,2019,2020\n1,2,4,0,0\n2,3,6,0,0\n", FOREST),
    "only_header.csv": ("u,v,weight\n", []),
    "title.tsv": ("Roads from 2019 to 2020\n\nu\tv\tw\n1\t2\t4\n2\t3\t6\n", FOREST),
    "titles.csv": ("Survey,,\nExported,2024\n,,\na,b,km\n1,2,4\n2,3,6\n", FOREST),
    "savetxt.txt": ("# target source weight\n1 2 4\n2 3 6\n", FOREST),
    "savetxt.csv": ("# weight u v\n4,1,2\n6,2,3\n", FOREST),
    "percent.txt": ("% Columns: weight source target\n4 1 2\n6 2 3\n", FOREST),
    "snap.tsv": ("# Nodes: 3\n# Id\tFromNodeId\tToNodeId\tCost\n7\t1\t2\t4\n8\t2\t3\t6\n", FOREST),
    "arrow.txt": ("# u -> v\n1 2 4\n2 3 6\n", FOREST),
    "remark.csv": ("# weight, in km, rounded\n1,2,4\n2,3,6\n", FOREST),
    "remark.txt": ("# length in km\n1 2 4\n2 3 6\n", FOREST),
    "pandas.tsv": ("\tsource\ttarget\tweight\n0\t1\t2\t4\n5\t2\t3\t6\n", FOREST),
    "pandas.csv": (",0,1,2\n0,1,2,4\n1,2,3,6\n", FOREST),
    "pandas_unweighted.csv": (",u,v\n0,1,2\n1,2,3\n", UNIT_FOREST),
    "r_table.txt": ('"from" "to" "weight"\n"1" 1 2 4\n"5" 2 3 6\n', FOREST),
    "r_default.txt": ('"V1" "V2"\n"1" 1 2\n"2" 2 3\n', UNIT_FOREST),
    "r_unquoted.txt": ("from to weight\n1 1 2 4\n2 2 3 6\n", FOREST, "read as row names"),
    "pgrouting.csv": (PGROUTING, FOREST),
    "negative_cost.csv": ("source,target,cost\n1,2,-1\n", [(1, 2, -1)]),
    "gephi.csv": ("Source,Target,Id\n1,2,0\n2,3,1\n", UNIT_FOREST, NO_WEIGHT),
    "typed.csv": ("u,v,type\n1,2,a\n2,3,b\n", UNIT_FOREST, NO_WEIGHT),
    "timestamp.csv": ("#source,target,timestamp\n1,2,160\n2,3,161\n", UNIT_FOREST, NO_WEIGHT),
    "not_counts.txt": ("2 3\n1 2\n2 3\n", UNIT_FOREST),
    "reversed.txt": ("".join(f"{v} {u} {w}\n" for u, v, w in PATH[::-1]), PATH),
    "first_edge.txt": ("0 1 2\n1 2 6\n", [(0, 1, 2), (1, 2, 6)]),
    "first_edge.csv": ("0,1,2\n1,2,6\n", [(0, 1, 2), (1, 2, 6)], "may be pandas' header"),
    "not_symmetric.txt": ("0 4 9\n4 0 2\n9 3 0\n", [(0, 4, 2), (3, 9, 0)]),
}

DECIMAL_MARKS = {
    "german.csv": ("u;v;length\n1;2;4,5\n2;3;6\n", HALVES),
    "german.tsv": ("1\t2\t4,5\n2\t3\t6\n", HALVES),
    "points.csv": ("1;2;4.5\n2;3;1.234\n", [(1, 2, 4.5), (2, 3, 1.234)]),
    "resolved.csv": ("1;2;1,200\n2;3;0,125\n", [(1, 2, 1.2), (2, 3, 0.125)]),
    "three_places.tsv": ("1\t2\t1.234\n", [(1, 2, 1.234)]),
    "late_comma.tsv": ("2\t3\t6\n" * 30_000 + "1\t2\t4,5\n", HALVES),
    "late_point.tsv": ("2\t3\t6\n" * 30_000 + "1\t2\t4.500\n", HALVES),
}

NOT_A_HEADER = "is neither an edge nor a header"
UNKNOWN_ENDPOINTS = "does not identify the endpoints"
COUNTS = "this row may be an edge, or the counts"
MATRIX = ":1: this table is a square matrix"
INVALID = {
    "comments.txt": ("# nothing\n\n", ": the file has only comments"),
    "huge.txt": ("1 2 1e999\n", ":1: weight 1e999 is too large for a double"),
    "nan.txt": ("1 2 3\n1 3 NaN\n", ":2: weight 'NaN' is not a number", "--unweighted"),
    "ragged.txt": ("1 2 3\n2 3\n", ":2: the row has 2 fields, but the first has 3"),
    "ragged.csv": ("u,v,w\n1,2\n", ":2: the row has 2 fields, but the first has 3"),
    "mixed.txt": ("1 2 3\n1 3 3\n2,3,4\n", ":3: the row has 1 field, but the first has 3"),
    "lost_weight.tsv": ("u\tv\tname\tw\n1\t2\tA\t4\n2\t3\tRoute 66\n", ":3: the row has 3 fields"),
    "late_weight.csv": ("1,2,\n" * 200 + "2,3,6\n", ":201: the row has a weight, but the first"),
    "late_number.csv": ("u,v,\n" + "1,2,\n" * 200 + "2,3,6\n", ":202: the row has a weight"),
    "two_endings.txt": ("#\n#\n1 2 4\r2 3 6\n", ":3: some lines end in CR and others in LF"),
    "after_break.csv": ('u,v,w,x\n1,2,4,"a\nb"\n2,3,?,c\n', ":4: weight '?' is not a number"),
    "unclosed.csv": ('u,v,w,x\n1,2,4,a\n2,3,6,"b\n3,4,5,c\n', ":3: a quoted field is not closed"),
    "stray.csv": ('u,v,w,x\n1,2,4,"a\n2,3,6,"b"\n', ":2: a quoted field is not closed"),
    "stray_name.csv": ('u,v,"x\n1,2,"b"\n2,3,c\n', ":1: a quoted field is not closed"),
    "endless.csv": ('u,v,w\n1,2,"' + "1,2,3\n" * 10**6, ":2: a quoted field is not closed within"),
    "colors.csv": ("color,u,v\n#f00,1,2\n", ":2: this may be a comment or an edge"),
    # Ids
    "grouped_id.csv": ("u;v\n1.000;1\n", ":2: vertex 1.000 may have a thousands separator"),
    "lookup.txt": ("1 2 4\n#N/A 3 5\n", ":2: vertex '#N/A' is not a number"),
    "references.txt": ("1 2 4\n#REF! #REF! 5\n", ":2: vertex '#REF!' is not a number"),
    "padded_lookup.csv": ("1,2,4\n#N/A ,3,5\n", ":2: vertex '#N/A' is not a number"),
    "lookup.csv": ("u,v,w\n1,2,4\n#N/A,3,6\n", ":3: vertex '#N/A' is not a number"),
    "error.tsv": ("u\tv\n#DIV/0!\t2\n2\t3\n", ":2: vertex '#DIV/0!' is not a number"),
    "first_error.csv": ("#BEZUG!;2;4\n2;3;6\n", ":1: vertex '#BEZUG!' is not a number"),
    "two_errors.csv": ("#NAME?,#NAME?\n2,3\n", ":1: vertex '#NAME?' is not a number"),
    "missing.csv": ("u,v\n1,2\nNA,3\n", ":3: vertex 'NA' is not a number, and may", "--names"),
    "shortened.csv": ("1,2\n1.23457E+11,2\n", ":2: vertex 1.23457E+11 has lost digits"),
    # Headers and columns
    "title.txt": ("Road survey\n1 2 4\n2 3 6\n", ":1: 'Road survey' " + NOT_A_HEADER, "--header"),
    "units.csv": ("w,u,v\nkm,id,id\n4,1,2\n", ":2: weight 'km' is not a number"),
    "short_header.csv": ("u,v\n5,2,4\n2,3,6\n", ":1: the header has one field fewer"),
    "points.csv": ("x,y\n0,0\n3,4\n", ":1: the header 'x,y' names coordinates"),
    "savetxt_points.txt": ("# lon lat\n0 0\n3 4\n", ":2: the header 'lon lat' names coordinates"),
    "events.csv": ("time,a,b\n9,1,2\n", ":1: the header 'time,a,b' " + UNKNOWN_ENDPOINTS),
    "contacts.csv": ("a,b,timestamp\n1,2,9\n", ":1: the header", UNKNOWN_ENDPOINTS),
    "row_ids.csv": ("id,a,b\n1,5,6\n", ":1: the header", UNKNOWN_ENDPOINTS),
    "four_names.csv": ("a,b,c,d\n1,2,3,4\n", ":1: the header", UNKNOWN_ENDPOINTS, "--columns"),
    "choice.csv": ("u,v,cost,length\n1,2,3,4\n", ":1: several columns could be the weight"),
    "time.csv": ("u,v,time\n1,2,4\n", f":1: {NO_WEIGHT}, but column 3 ('time')", "--unweighted"),
    "meters.csv": ("to,from,x1,m\n1,2,a,\n2,3,b,4\n", f":1: {NO_WEIGHT}, but column 4 ('m')"),
    "unnamed.csv": ("source,target,\n1,2,4\n", f":1: {NO_WEIGHT}, but column 3"),
    "unnamed_first.csv": (",u,v\n50,1,2\n70,2,3\n", f":1: {NO_WEIGHT}, but column 1"),
    "wide.csv": ("0,1,2,50\n1,2,3,70\n", ":1: the table has 4 columns and no header", "--columns"),
    "wide_square.txt": (("1.5 " * 300 + "\n") * 300, ":1: the table has 300 columns"),
    # The first row
    "counts.txt": ("#\n7 21 5\n" + CLIQUE, ":2: " + COUNTS, "--header", "--no-header"),
    "arc_counts.txt": ("7 21 5\n" + CLIQUE * 2, ":1: " + COUNTS),
    "tree_counts.txt": ("3 2\n1 2\n2 3\n", ":1: " + COUNTS),
    "sparse_counts.txt": ("3 2\n10 20\n20 30\n", ":1: " + COUNTS),
    "size_line.txt": ("3 3 2\n1 2 4\n2 3 6\n", ":1: " + COUNTS),
    "short_counts.txt": ("3 2\n1 2 4\n", ":2: the row has 3 fields", "--header", "--format metis"),
    "count.txt": ("3\n2\n1 2 4\n", ":1: a row needs two vertices"),
    "default_names.tsv": ("0\t1\t2\n10\t20\t1\n", ":1: this row may be an edge, or pandas'"),
    "float_ids.csv": ("0,1\n0.0,1.0\n", ":1: this row may be an edge, or pandas'"),
    # Matrices
    "2x2.txt": ("0 5\n5 0\n", MATRIX),
    "3x3.txt": ("0 4 9\n4 0 2\n9 2 0.0\n", MATRIX),
    "named_3x3.csv": ("A,B,C\n0,4,9\n4,0,2\n9,2,0\n", MATRIX),
    "pandas_3x3.csv": ("0,1,2\n0,4,9\n4,0,2\n9,2,0\n", MATRIX),
    "4x4.csv": ("0,2,0,6\n2,0,3,8\n0,3,0,0\n6,8,0,0\n", MATRIX),
    # Decimal marks
    "comma.csv": ("1;2;900\n2;3;1,200\n", ":2: the comma in this number may be", "--decimal"),
    "point.csv": ("1;2;1.234\n", ":1: the point in this number may be"),
    "point_and_comma.tsv": ("1\t2\t1.234\n2\t3\t4,5\n", ":1: the point in this number may be"),
    "comma_and_point.tsv": ("1\t2\t4.5\n2\t3\t1,234\n", ":2: the comma in this number may be"),
    "both_marks.csv": ("1;2;1.234,5\n", ":1: the number '1.234,5' has an unexpected", "--decimal"),
    "quoted_comma.csv": ('1,2,"1,234"\n', ":1: the number '1,234' has an unexpected", "--decimal"),
    # KONECT
    "out.bip": ("% bip unweighted\n1 1\n", ": the graph's two sides are both", "--bipartite"),
    "out.dynamic": ("% sym dynamic\n1 2 +1 10\n1 2 -1 12\n", ":1: the rows of a dynamic"),
    "out.truncated": ("% sym positive\n% 4 5 5\n1 2 3\n", ": the header declares 4 entries"),
}


@pytest.mark.parametrize(
    "cases", [SYNTAX, HEADERS, DECIMAL_MARKS], ids=["syntax", "header", "mark"]
)
def test_valid_tables(mstool, cases):
    check_forests(mstool, cases)


def test_errors_give_the_line_and_the_cause(mstool):
    check_errors(mstool, INVALID)


TABLE = "a,b,km,min\n1,2,9,4\n2,3,8,6\n"


@pytest.mark.parametrize(
    ("options", "content", "expected"),
    [
        ("--columns b,A,min", TABLE, FOREST),
        ("--columns 1,2", TABLE, UNIT_FOREST),
        ("--columns 3,2,1", "4 2 1\n6 3 2\n", FOREST),
        ("--columns 2,3,4", "x y z\n1 1 2 4\n2 2 3 6\n".replace(" ", "\t"), FOREST),
        ("--columns 1,2,3", "0 4 9\n4 0 2\n9 2 0\n", [(0, 4, 2), (2, 9, 0)]),
        ("--columns source,target,cost", PGROUTING, [(2, 3, 6)]),
        ("--unweighted", PGROUTING, UNIT_FOREST),
        ("--unweighted", "u,v,time\n1,2,4\n2,3,6\n", UNIT_FOREST),
        ("--unweighted", "a,b,timestamp\n1,2,4\n2,3,6\n", UNIT_FOREST),
        ("--unweighted --drop-zeros", "1;2;1,200\n2;3;5\n1;3;0,0\n", UNIT_FOREST),
        ("--header", "3 2\n1 2 4\n2 3 6\n", FOREST),
        ("--header", "3 2 1\n1 2 4\n2 3 6\n", FOREST),
        ("--header", "Road survey\n1 2 4\n2 3 6\n", FOREST),
        ("--header", "Survey,,\n1,2,4\n2,3,6\n", FOREST),
        ("--header", "Title\nw,u,v\n4,1,2\n6,2,3\n", FOREST),
        ("--header --columns 2,3,4", "0,1,2,3\n9,1,2,4\n9,2,3,6\n", FOREST),
        ("--no-header", "3 2\n1 2\n2 3\n", UNIT_FOREST),
        ("--no-header", "0,1\n2,3\n", [(0, 1, 1), (2, 3, 1)]),
        ("--no-header", "# weight u v\n1 2 4\n2 3 6\n", FOREST),
        ("--format edgelist", "2 17\n" + "1 2\n" * 17, [(1, 2, 1), (2, 17, 1)]),
        ("--decimal comma", "1;2;1,200\n2;3;1.234,5\n", [(1, 2, 1.2), (2, 3, 1234.5)]),
        ("--decimal comma", "1 2 4,5\n2 3 1.200\n", [(1, 2, 4.5), (2, 3, 1200)]),
        ("--decimal point", "1;2;1,200\n2;3;1.234\n", [(1, 2, 1200), (2, 3, 1.234)]),
        ("--decimal point", '1,2,"1,234,567.5"\n', [(1, 2, 1234567.5)]),
    ],
)
def test_table_options(mstool, options, content, expected):
    assert solve_forest(mstool, *options.split(), "-", input=content) == expected


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("options", "content", "cause"),
    [
        ("--columns a,b,hours", TABLE, "'hours' is not one of the table's 4 columns"),
        ("--columns 1,5", TABLE, "'5' is not one of the table's 4 columns"),
        ("--columns a,1", TABLE, "column '1' is selected twice"),
        ("--columns a,b", "a,b,a\n1,2,3\n", "several columns are named 'a'"),
        ("--columns 2,3,4", "0,1,2,3\n9,1,2,4\n", "may be an edge, or pandas' default header"),
        ("--no-header", "u,v,w\n1,2,3\n", ":1: weight 'w' is not a number"),
        ("--decimal comma", "1;2;4.5\n", "the number '4.5' has an unexpected point or comma"),
        ("--decimal point", "1;2;4,5\n", "the number '4,5' has an unexpected point or comma"),
    ],
)
def test_options_that_do_not_fit_the_table(mstool, options, content, cause):
    assert cause in mstool.run_failing(*options.split(), "-", input=content)


@pytest.mark.any_device
def test_the_summary_names_the_columns(mstool):
    output = mstool.run(write_file("a.csv", "km,dst,src\n4,1,2\n")).stdout
    assert all(name in output for name in ("src", "dst", "km"))


@pytest.mark.any_device
def test_partitions_agree_with_one_reader_or_are_rejected(mstool, mpirun):
    padding = "".join(f"{u};{u + 1};6;x\n" for u in range(2, 300))
    multiline_row = '7;9;1;"' + "1;400;1;x\n" * 3 + '"\n'
    accepted = [
        write_file("inside.csv", "u;v;w;note\n" + multiline_row + padding + multiline_row),
        write_file("decimal.csv", "u;v;w;note\n1;2;1,200;x\n" + padding + "1;3;0,5;x\n"),
        write_file("first_edge.txt", "0 1\n" + "5 6\n" * 300 + "1 5\n"),
    ]
    rejected = [
        write_file("ambiguous.csv", "u;v;w;note\n" + padding + "1;3;1,200;x\n"),
        write_file("pandas.txt", "0 1\n" + "5 6\n" * 300),
    ]
    split = write_file("split.csv", 'u;v;w;note\n1;2;4;"\n' + padding + '"\n')
    arguments = ["--json", "--top", "999", *accepted, *rejected]
    expected = mstool.run(*arguments, status=1)
    command = [mpirun, "-n", "3", f"{mstool.binary}-mpi", *arguments, split]
    actual = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    actual_forests, expected_forests = (
        [get_top_edges(row) for row in map(json.loads, process.stdout.splitlines()) if "top" in row]
        for process in (actual, expected)
    )
    assert len(expected_forests) == len(accepted) and actual_forests == expected_forests
    *errors, split_error = actual.stderr.splitlines()
    assert errors == expected.stderr.splitlines()
    assert split_error.startswith("split.csv:2: a quoted field is not closed before the next rank")
