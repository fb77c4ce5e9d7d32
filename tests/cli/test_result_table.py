"""`mstool --table`."""

import csv
import io
import shutil
from pathlib import Path

import pytest

COUNTS = ["vertices", "edges", "components", "forest_edges", "total_weight"]
HEAVIEST = ["heaviest_u", "heaviest_v", "heaviest_weight"]
OPEN_ERROR = "absent.gr: cannot open: No such file or directory"


def read_table(mstool, table_format, *arguments, **options):
    output = mstool.run_on_device("--table", table_format, *arguments, **options).stdout
    delimiter = {"csv": ",", "tsv": "\t"}[table_format]
    return list(csv.reader(io.StringIO(output), delimiter=delimiter, strict=True))


@pytest.mark.parametrize("table_format", ["csv", "tsv"])
def test_every_file_has_a_row(mstool, small_graph, table_format):
    weight = 2**63 - 1
    Path("wide.txt").write_text(f"1 2 {weight}\n2 3 {weight}\n")
    Path("empty.gr").write_text("p sp 2 0\n")
    files = ["absent.gr", small_graph, "wide.txt", "empty.gr"]
    assert read_table(mstool, table_format, *files, status=1) == [
        ["file", *COUNTS, *HEAVIEST, "error"],
        ["absent.gr", *["NA"] * 8, OPEN_ERROR],
        ["small.gr", "7", "7", "2", "5", "22", "4", "5", "8", ""],
        ["wide.txt", *f"3 2 1 2 {2 * weight} 2 3 {weight}".split(), ""],
        ["empty.gr", "2", "0", "2", "0", "0", "NA", "NA", "NA", ""],
    ]


@pytest.mark.igraph
def test_options_add_columns(mstool, small_graph):
    options = ["--verify", "--timings", "--top", 2, "--among", "graph"]
    header, row = read_table(mstool, "csv", small_graph, *options)
    assert header[6:12] == [*HEAVIEST, *(f"{name}_2" for name in HEAVIEST)]
    assert ",".join(header[12:]) == "verified,device,read_ms,build_ms,solve_ms,total_ms,error"
    assert ",".join(row[6:14]) == f"2,5,20,4,5,8,yes,{mstool.device}"
    assert 0 < float(row[14]) < float(row[17])
    assert read_table(mstool, "csv", small_graph, "--top", 0)[0] == ["file", *COUNTS, "error"]


def test_markdown(mstool, small_graph):
    process = mstool.run_on_device(
        "--table", "markdown", "--top", 0, small_graph, "absent.gr", status=1
    )
    assert process.stdout.splitlines() == [
        "| file | vertices | edges | components | forest edges | total weight | error |",
        "| :-- | --: | --: | --: | --: | --: | :-- |",
        "| small.gr | 7 | 7 | 2 | 5 | 22 |  |",
        f"| absent.gr |  |  |  |  |  | {OPEN_ERROR} |",
    ]


def test_latex(mstool, small_graph):
    output = mstool.run_on_device("--table", "latex", "--top", 0, small_graph).stdout
    assert output.splitlines() == [
        r"\begin{tabular}{lrrrrrl}",
        r"\hline",
        r"file & vertices & edges & components & forest edges & total weight & error \\",
        r"\hline",
        r"small.gr & 7 & 7 & 2 & 5 & 22 &  \\",
        r"\hline",
        r"\end{tabular}",
    ]


@pytest.mark.parametrize("table_format", ["csv", "tsv"])
def test_file_names_survive_a_csv_reader(mstool, small_graph, table_format):
    names = ['"a",b', "c\td\ne", 'f"g', "=1+1", "'@h", "'i"]
    for name in names:
        shutil.copy(small_graph, name)
    expected = [*names[:3], "'=1+1", "''@h", "'i"] if table_format == "csv" else names
    assert [row[0] for row in read_table(mstool, table_format, *names)[1:]] == expected


@pytest.mark.parametrize(
    ("table_format", "name", "expected"),
    [
        ("markdown", "a|b_*c*<i>[d]`\\&$\n", r"a\|b\_\*c\*\<i\>\[d\]\`\\\&\$?"),
        ("latex", "[a]_&%#${}--\n", r"{[}a]\_\&\%\#\$\{\}{-}-?"),
        ("latex", "\\x~^", r"\textbackslash{}x\textasciitilde{}\textasciicircum{}"),
    ],
)
def test_markup_in_file_names_is_escaped(mstool, small_graph, table_format, name, expected):
    shutil.copy(small_graph, name)
    assert f"{expected} " in mstool.run_on_device("--table", table_format, name).stdout
