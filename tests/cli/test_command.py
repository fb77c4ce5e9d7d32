"""Argument parsing, help, the summary, and the standard streams."""

import json
import os
import re
import subprocess
import zipfile
from functools import partial
from pathlib import Path

import pytest

COMPLETION_SCRIPT = Path(__file__).parents[2] / "packaging/completion.bash"
COMMANDS = ["", "verify", "clusters", "bottleneck", "plot", "convert", "generate", "datasets"]
COMMANDS += ["stats", "replacements"]


def get_top_edges(result):
    return [(edge["u"], edge["v"], edge["weight"]) for edge in result["top"]]


def test_summary(mstool, small_graph):
    process = mstool.run_on_device(small_graph, "--top", 2)
    assert process.stdout.splitlines() == [
        f"small.gr (dimacs, on the {mstool.device.upper()})",
        "  vertices      7",
        "  edges         7 (from 9 entries)",
        "  loops         1 (ignored)",
        "  repeats       1 (edges with several weights; the lightest counts)",
        "  zero weights  1 (kept as edges; --drop-zeros omits them)",
        "  components    2 (the graph is disconnected)",
        "  forest edges  5",
        "  total weight  22",
        "",
        "  heaviest edges of the forest",
        "  u  v  weight",
        "  4  5       8",
        "  3  4       8",
    ]
    assert not process.stderr


def test_summary_names_the_columns(mstool):
    Path("pairs.txt").write_text("1 2\n")
    Path("trips.csv").write_text("from,to,year,cost\n1,2,1999,5\n")
    pairs, trips = mstool.run_on_device("pairs.txt", "trips.csv").stdout.split("\n\n")
    assert "unweighted" in pairs
    assert "  endpoints     columns 1 and 2\n" in pairs
    assert "  endpoints     columns from and to\n  weights       column cost\n" in trips


def test_summary_names_the_archive_member_and_columns(mstool):
    with zipfile.ZipFile("trips.zip", "w") as archive:
        archive.writestr("data/trips.csv", "km,b,a\n5,1,2\n6,2,3\n")
    arguments = ["trips.zip", "--columns", "a,b,km"]
    assert "  member        data/trips.csv\n" in mstool.run_on_device(*arguments).stdout
    result = mstool.solve(*arguments)
    keys = ["format", "archive_member", "u_column", "v_column", "weight_column"]
    assert [result[key] for key in keys] == ["edgelist", "data/trips.csv", "a", "b", "km"]


def test_linkage_summary_gives_the_disconnected_height(mstool, small_graph):
    result = mstool.solve("clusters", small_graph, "--linkage")
    assert result["disconnected_height"] == result["linkage"][-1]["height"] == 16
    arguments = ["clusters", "--linkage", "-o", "tree.tsv"]
    assert "disconnected_height 16.0\n" in mstool.run_on_device(*arguments, small_graph).stdout
    assert mstool.solve(*arguments, "-", input="1 2 5\n")["disconnected_height"] is None
    assert "disconnected" not in mstool.run_on_device(*arguments, "-", input="1 2 5\n").stdout


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("table", "option", "expected_total"),
    [
        ("0 1 2\n5 6 10\n6 7 20\n", "--header", 30),
        ("0 1 2\n5 6 10\n6 7 20\n", "--no-header", 32),
        ("u;v;weight\n1;2;1,250\n2;3;2,500\n", "--decimal comma", 3.75),
        ("u;v;weight\n1;2;1,250\n2;3;2,500\n", "--decimal point", 3750),
    ],
)
def test_ambiguous_table_error_names_the_option_that_resolves_it(
    mstool, table, option, expected_total
):
    assert f"; {option.split()[0]} " in mstool.run_failing("-", input=table)
    assert mstool.solve("-", *option.split(), input=table)["total_weight"] == expected_total


@pytest.mark.any_device
def test_hint_for_a_pairs_file_names_no_graph_option(mstool, small_graph):
    pairs = "1 2 3 4 5\n2 3 4 5 6\n"
    assert "--columns" in mstool.run_failing("-", input=pairs)
    assert "--" not in mstool.run_failing(
        "bottleneck", small_graph, "--pairs", "-", input="a,b,c,d\n1,2,3,4\n"
    )


def test_json(mstool, small_graph):
    assert mstool.solve(small_graph) == {
        "file": "small.gr",
        "format": "dimacs",
        "device": mstool.device,
        "vertices": 7,
        "entries": 9,
        "edges": 7,
        "components": 2,
        "forest_edges": 5,
        "total_weight": 22,
        "weighted": True,
        "loops": 1,
        "zero_edges": 1,
        "conflicting_repeats": 1,
    }


def test_timings(mstool, small_graph):
    timings = mstool.solve(small_graph, "--timings")["timings_ms"]
    assert list(timings) == ["startup", "read", "build", "solve", "total"]
    assert all(0 <= stage_ms <= timings["total"] for stage_ms in timings.values())


def test_totals_print_exactly(mstool):
    totals = {
        (2**63 - 1, 2**63 - 1, 2**63 - 1): "27670116110564327421",
        (-(2**63), -(2**63)): "-18446744073709551616",
        (0.1, 0.2): "0.30000000000000004",
        (1e300, 1.0, -1e300): "1.0",
        (1.7e308, 1.7e308): '"inf"',
        ("-inf", 1): '"-inf"',
        ("-inf", "inf"): '"nan"',
    }
    paths = [Path(f"{number}.txt") for number in range(len(totals))]
    for path, weights in zip(paths, totals, strict=True):
        path.write_text("".join(f"{i} {i + 1} {weight}\n" for i, weight in enumerate(weights)))
    output = mstool.run_on_device("--json", *paths).stdout
    assert re.findall(r'"total_weight": (.*?),', output) == list(totals.values())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--top 0", []),
        ("--top 3", [(4, 5, 8), (3, 4, 8), (1, 3, 3)]),
        ("--top 1e9", [(4, 5, 8), (3, 4, 8), (1, 3, 3), (1, 2, 3), (5, 6, 0)]),
        ("--top 4 --among graph", [(2, 5, 20), (4, 5, 8), (3, 4, 8), (2, 3, 3)]),
        ("--top 4 --maximum", [(2, 5, 20), (3, 4, 9), (4, 5, 8), (1, 2, 3)]),
        ("--top 4 --maximum --among graph", [(2, 5, 20), (3, 4, 9), (4, 5, 8), (2, 3, 3)]),
    ],
)
def test_top(mstool, small_graph, options, expected):
    assert get_top_edges(mstool.solve(small_graph, *options.split())) == expected


def test_invalid_file_does_not_stop_later_files(mstool, small_graph):
    Path("bad.gr").write_text("p sp 2 1\na 1 3 1\n")
    process = mstool.run_on_device(
        "--json", "bad.gr", small_graph, "absent.gr", small_graph, status=1
    )
    rows = [json.loads(line) for line in process.stdout.splitlines()]
    assert [row["total_weight"] for row in rows[1::2]] == [22, 22]
    assert mstool.run_failing("--json", "bad.gr")
    assert rows[::2] == [
        {"file": line.partition(":")[0], "error": line} for line in process.stderr.splitlines()
    ]
    assert process.stderr.splitlines() == [
        "bad.gr:2: vertex 3 is outside 1..2",
        "absent.gr: cannot open: No such file or directory",
    ]


def test_standard_input_is_a_pipe_or_a_file(mstool, small_graph):
    with small_graph.open() as file:
        assert mstool.solve("-", stdin=file)["total_weight"] == 22
    assert mstool.solve("-", input=small_graph.read_text())["total_weight"] == 22
    assert mstool.run_failing("-", input="p sp 2 1\na 1 x 1\n").startswith("(standard input):2: ")


@pytest.mark.any_device
def test_auto_selects_the_cpu_for_a_small_file(mstool, small_graph):
    process = mstool.run("--json", "--timings", small_graph)
    result = json.loads(process.stdout)
    assert (result["device"], result["timings_ms"]["startup"], process.stderr) == ("cpu", 0, "")


@pytest.mark.any_device
def test_device_gpu_fails_without_a_gpu(mstool, small_graph):
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    process = mstool.run("--device", "gpu", small_graph, status=1, env=environment)
    assert "no usable GPU" in process.stderr
    assert not process.stdout


@pytest.mark.any_device
def test_quiet_suppresses_notes(mstool):
    zero_based_dimacs = "p sp 2 1\na 0 1 5\n"
    assert mstool.run("-", input=zero_based_dimacs).stderr.startswith("note: ")
    assert not mstool.run("--quiet", "-", input=zero_based_dimacs).stderr


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("", "name a graph file"),
        ("small.gr --fast", "no option --fast"),
        ("small.gr -x", "no option -x"),
        ("small.gr --top", "--top needs a value"),
        ("small.gr --top -1", "whole number"),
        ("small.gr --top 1.5", "whole number"),
        ("small.gr --top 1e30", "whole number"),
        ("small.gr --among graph", "needs --top"),
        ("small.gr --top 1 --among tree", "forest|graph"),
        ("small.gr --device tpu", "auto|cpu|gpu"),
        ("small.gr --threads 0", "from 1 to 1024"),
        ("small.gr small.gr --format xml", "'xml'"),
        ("small.gr --header --no-header", "mutually exclusive"),
        ("small.gr --decimal dot", "point|comma"),
        ("small.gr --weight-type int8", "'int8'"),
        ("small.gr --drop-isolated", "need -o"),
        ("verify small.gr --forest-columns 1,2", "need a FOREST"),
        ("verify - -", "cannot both"),
        ("small.gr --columns 1", "U,V,W"),
        ("small.gr --seed 1", "does not apply"),
        ("small.gr --renumber", "need -o"),
        ("small.gr small.gr -o forest.tsv", "one file"),
        ("small.gr --table csv --json", "mutually exclusive"),
        ("small.gr --table html", "csv|tsv|markdown|latex"),
        ("small.gr --table csv --top 101", "at most 100"),
        ("small.gr --json --format xml", "'xml'"),
        ("stats small.gr small.gr", "one graph"),
        ("replacements", "one graph"),
        ("verify", "takes a graph"),
        ("verify small.gr a b", "takes a graph"),
        ("convert small.gr", "an input and an output"),
        ("convert small.gr out.gr --top 1", "does not apply"),
        ("generate road 10", "-o OUT"),
        ("generate road many -o out.gr", "number of vertices"),
        ("generate road 0 -o out.gr", "1 to"),
        ("generate maze 10 -o out.gr", "'maze'"),
        ("datasets", "'list' or 'get NAME'"),
    ],
)
def test_usage_error(mstool, small_graph, arguments, expected_message):
    process = mstool.run(*arguments.split(), status=2)
    assert process.stderr.count(expected_message) == 1
    assert not process.stdout
    assert os.listdir() == ["small.gr"]


@pytest.mark.any_device
@pytest.mark.parametrize("command", COMMANDS)
def test_help_lists_only_options_that_apply(mstool, command):
    help_text = mstool.run(*command.split(), "--help").stdout
    assert f"Usage: mstool {command}" in help_text
    assert max(map(len, help_text.splitlines())) <= 100
    for option, value in re.findall(r"^  (?:-\w, )?(--[a-z-]+)( [A-Z])?", help_text, re.MULTILINE):
        process = mstool.run(*command.split(), option, *["1"] * bool(value), "--version")
        assert re.fullmatch(r"mstool \d+\.\d+\.\d+\n", process.stdout)


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("name", "expected_name"),
    [
        ('a "b" \\c.gr', 'a "b" \\c.gr'),
        ("$(touch x); %s%n.gr", "$(touch x); %s%n.gr"),
        ("größe 道路.gr", "größe 道路.gr"),
        ("-dash.gr", "-dash.gr"),
        ("two\nlines\x1b[31m\x7f.gr", "two?lines?[31m?.gr"),
        ("c1\x9b.gr", "c1??.gr"),
        ("latin\udce9.gr", "latin?.gr"),
    ],
    ids=["quotes", "shell", "unicode", "dash", "controls", "c1", "not-utf8"],
)
def test_file_names_are_escaped(mstool, small_graph, name, expected_name):
    assert (
        mstool.run_failing("--", name)
        == f"{expected_name}: cannot open: No such file or directory\n"
    )
    small_graph.rename(name)
    assert mstool.solve("--", name)["file"] == name.replace("\udce9", "\ufffd")
    assert mstool.run("--", name).stdout.startswith(f"{expected_name} (dimacs")
    assert os.listdir() == [name]


@pytest.mark.any_device
def test_control_characters_in_errors_are_masked(mstool):
    message = mstool.run_failing("-", input="p sp 2 1\na 1 2 \x1b[2J\n")
    assert message.removesuffix("\n").isprintable()


@pytest.mark.any_device
def test_directory_is_rejected(mstool):
    assert "directory" in mstool.run_failing(".")


@pytest.mark.any_device
def test_unreadable_file_is_rejected(mstool, small_graph, drop_privileges):
    small_graph.chmod(0)
    message = mstool.run_failing(small_graph, preexec_fn=drop_privileges)
    assert message == "small.gr: cannot open: Permission denied\n"


@pytest.mark.any_device
@pytest.mark.parametrize(
    "arguments",
    [
        "absent.gr -o out.xlsx",
        "convert absent.gr out.xlsx",
        "generate road 10 -o out.xlsx",
        "clusters absent.gr --count 2 -o out.xlsx",
        "bottleneck absent.gr --pairs absent.txt -o out.xlsx",
        "plot absent.gr -o out.xlsx",
    ],
)
def test_unsupported_extension_is_rejected_before_reading(mstool, arguments):
    assert mstool.run(*arguments.split(), status=2).stderr.startswith("out.xlsx: ")
    assert not os.listdir()


@pytest.mark.any_device
@pytest.mark.parametrize(
    "arguments",
    [
        "--help",
        "small.gr absent.gr",
        "small.gr --json",
        "small.gr -o -",
        "small.gr -o /dev/stdout --output-format gr.gz",
        "convert small.gr - --output-format mtx",
        "generate grid 1e9 -o -",
        "clusters small.gr --count 3",
        "clusters small.gr --linkage --json",
        "bottleneck small.gr 1 2",
        "bottleneck small.gr --pairs - --timings",
        "plot small.gr -o -",
        "datasets list",
        pytest.param("verify small.gr", marks=pytest.mark.igraph),
    ],
)
def test_broken_pipe_prints_nothing(mstool, small_graph, arguments):
    read_end, write_end = os.pipe()
    os.close(read_end)
    with open(write_end, "w") as pipe:
        process = mstool.run(*arguments.split(), input="1 2\n", stdout=pipe, status=1)
    if "Cairo" in process.stderr:
        pytest.skip("Cairo is not available")
    assert (process.stderr, os.listdir()) == ("", ["small.gr"])


@pytest.mark.any_device
@pytest.mark.parametrize("path", ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
def test_summary_moves_to_stderr_if_the_forest_uses_stdout(mstool, path):
    process = mstool.run("-", "-o", path, input="1 2 5\n")
    assert process.stdout == "u\tv\tweight\n1\t2\t5\n"
    assert "total weight  5" in process.stderr


@pytest.mark.any_device
def test_closed_standard_descriptor_is_an_error(mstool, small_graph):
    for arguments, descriptor in [(["-"], 0), ([small_graph], 1), ([small_graph, "-o", "-"], 1)]:
        message = mstool.run_failing(*arguments, preexec_fn=partial(os.close, descriptor))
        assert "Bad file descriptor" in message


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--format m", {"mtx", "metis"}),
        ("--output-format c", {"csv", "csv.gz"}),
        ("--output-format e", {"egr", "egr.gz"}),
        ("--weight-type f", {"float32", "float64"}),
        ("--decimal c", {"comma"}),
        ("a.gr --no", {"--no-header"}),
        ("a.gr --out", {"--output", "--output-format"}),
        ("convert --drop", {"--drop-isolated", "--drop-zeros"}),
        ("verify --forest-c", {"--forest-columns"}),
        ("a.gr --forest", set()),
    ],
)
def test_completion_follows_the_option_table(mstool, line, expected):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _mstool "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    command = ["bash", "-c", script, COMPLETION_SCRIPT, mstool.binary, *line.split()]
    assert set(subprocess.check_output(command, text=True).split()) == expected
