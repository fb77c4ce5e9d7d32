"""tools/benchmark on tiny graphs. Mock programs supply the times, so no test depends on a clock."""

import gzip
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

pytestmark = pytest.mark.any_device

SOURCE = Path(__file__).parents[2]
BENCHMARK = SOURCE / "tools/benchmark"
DOCUMENT = Path("performance.md")
TEST_TABLE = "<!-- machine test -->\n(.*?)(?=<!--)"


def write_script(path, *lines):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["#!/bin/sh", *lines, ""]))
    path.chmod(0o755)
    return path


def wrap_mstool(mstool, name="mock", **fields):
    """Returns a program that runs mstool on the CPU, and overwrites `fields` in its JSON."""
    edits = "".join(f's/"{key}": [0-9.]+/"{key}": {value}/;' for key, value in fields.items())
    command = f"""'{mstool.binary}' $(echo "$@" | sed s/gpu/cpu/) | sed -E '{edits}'"""
    return write_script(name, command)


@pytest.fixture
def mock_gpu(mstool, monkeypatch):
    """An nvidia-smi whose used memory rises by 50 MiB, and by 1,050 MiB on every second call."""
    write_script(
        "bin/nvidia-smi",
        'case "$*" in *=name*) echo Mock GPU; exit;; esac',
        "if rm flag 2>/dev/null; then peak=1150; else touch flag; peak=150; fi",
        r"printf '100\n%d\n120\n' $peak; exec sleep 60",
    )
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:{os.environ['PATH']}")


def run_benchmark(binary, *arguments, status=0):
    options = ["--mstool", binary, "--data-directory", "data", "--scale", "5000", "--runs", "1"]
    process = subprocess.run(
        [sys.executable, BENCHMARK, *arguments, *options], capture_output=True, text=True
    )
    assert process.returncode == status, process.stderr
    return process


def run_report(binary, *arguments, status=0):
    if not DOCUMENT.exists():
        shutil.copy(SOURCE / "docs/performance.md", DOCUMENT)
    options = ["--machine", "test", "--document", DOCUMENT, "--suites", *arguments]
    return run_benchmark(binary, "report", *options, status=status)


def parse_table(markdown):
    """Returns the cells of each row, by its first cell."""
    rows = [line[2:-2].split(" | ") for line in markdown.splitlines() if line.startswith("| ")]
    return {row[0]: row[1:] for row in rows}


def read_saved_tables():
    return re.findall(TEST_TABLE, DOCUMENT.read_text(), re.DOTALL)


def measure_suite(binary, *arguments):
    run_report(binary, *arguments)
    (table,) = read_saved_tables()
    return parse_table(table)


def make_baseline(mstool, option, name, *solve_times):
    weight = f"""'{mstool.binary}' --json "$1" | sed -E 's/.*(total_weight)": ([^,]*).*/\\1 \\2/'"""
    program = write_script(name, *(f"echo solve_ms {time}" for time in solve_times), weight)
    return f"--{option}-baseline={name}={program}"


def test_speedup_is_over_the_fastest_correct_baseline(mstool, mock_gpu):
    wrong = write_script("wrong", "echo solve_ms 1", "echo total_weight 23")
    failing = write_script("failing", "exit 1")
    baselines = [
        make_baseline(mstool, "cpu", "Kruskal", 900),
        make_baseline(mstool, "cpu", "fast", 100, 300, 800),
        f"--cpu-baseline=wrong={wrong}",
        f"--cpu-baseline=failing={failing}",
    ]
    DOCUMENT.write_text(
        "".join(
            f"<!-- begin {name} -->\n<!-- end {name} -->\n" for name in ("gpu-solve", "cpu-solve")
        )
    )
    rows = measure_suite(wrap_mstool(mstool, solve=40), "cpu-solve", *baselines)
    assert rows["road"][0] == "4.80k"
    assert rows["road"][2:] == ["40.0", "900", "300", "-", "-", "7.50x"]
    assert rows["**geometric mean**"][-1] == "7.50x"
    text = " ".join(DOCUMENT.read_text().split())
    assert "**test** (Mock GPU, " in text and "Absent baselines: FilterKruskal." in text
    labels = list(ElementTree.parse("speed.svg").getroot().itertext())
    assert labels[labels.index("road") + 1] == "7.5x"


def test_report_replaces_only_its_own_tables(mstool, mock_gpu):
    for solve_ms in (40, 50):
        rows = measure_suite(wrap_mstool(mstool, solve=solve_ms), "gpu-solve")
        assert rows["kron, float64"][2:] == [f"{solve_ms}.0", "-"]
    other_text = re.sub(TEST_TABLE, "", DOCUMENT.read_text(), flags=re.DOTALL)
    assert other_text == (SOURCE / "docs/performance.md").read_text()


def test_wrong_result_fails_only_its_suite(mstool, mock_gpu):
    mock = wrap_mstool(mstool, total_weight=23, query=7)
    process = run_report(mock, "queries", "pipe", "sort", status=1)
    assert "expected {'components': 1, 'total_weight': 496}" in process.stderr
    assert "skipped sort" in process.stderr and "failed suites: pipe\n" in process.stderr
    (table,) = read_saved_tables()
    assert parse_table(table)["200 bottlenecks"][0] == "7.00"


def test_gpu_memory_excludes_the_cuda_context(mstool, mock_gpu):
    rows = measure_suite(wrap_mstool(mstool), "memory-limit")
    assert rows["gpu"][:3] == ["1,049", "262", "1,049"]


def test_end_to_end_suites(mstool, mock_gpu):
    wrong = write_script("wrong", "echo total_weight 23")
    baselines = [make_baseline(mstool, "file", "correct"), f"--file-baseline=wrong={wrong}"]
    run_report(wrap_mstool(mstool, total=12), "end-to-end", "device-selection", *baselines)
    end_to_end, device_selection = map(parse_table, read_saved_tables())
    assert end_to_end["gpu, each additional file"][0] == "12.0"
    assert end_to_end["wrong"] == ["-", "-"] and "-" not in end_to_end["correct"]
    assert {row[-1] for row in device_selection.values()} == {"selected", "cpu"}


def test_format_costs_are_per_byte_and_per_entry(mstool, mock_gpu):
    rows = measure_suite(wrap_mstool(mstool, read=1000), "formats")
    dimacs, metis = mstool.solve_all("data/road-200.gr", "data/road-200.graph")
    assert (metis["format"], metis["total_weight"]) == ("metis", dimacs["total_weight"])
    counts = (Path("data/road-200.gr").stat().st_size, dimacs["entries"])
    assert rows["DIMACS"][:2] == [f"{1e9 / count:,.0f}" for count in counts]


def test_sort_table_has_a_column_for_each_count(mstool, mock_gpu):
    write_script(
        "tools/benchmark/benchmark-sort",
        "echo 'Mock GPU, CUB 3.2.'",
        "echo '| job | items | keys | count | mstool (ms) | CUB (ms) | speed-up |'",
        "echo '| merge | u32 | Zipf | 1000 | 0.0100 | 0.0300 | 3.00x |'",
        "echo '| top 5 | f32 | sorted | 1000 | 0.0200 | 0.0100 | 0.50x |'",
        "echo '| merge | u32 | Zipf | 1000000 | 2.0000 | 3.0000 | 1.50x |'",
    )
    assert measure_suite(wrap_mstool(mstool), "sort") == {
        "case": ["ms at its largest count", "1.00M", "1.00k"],
        "merge, u32, Zipf": ["2.00", "1.50x", "3.00x"],
        "top 5, f32, sorted": ["0.020", "", "0.50x"],
    }


def test_mpi_speedup_is_over_one_rank(mstool, mock_gpu):
    mock = wrap_mstool(mstool)
    wrap_mstool(mstool, "mstool-mpi", total="RANKS00")
    launcher = write_script("launcher", 'ranks=$2; shift 2; "$@" | sed s/RANKS/$ranks/')
    rows = measure_suite(mock, "mpi", f"--mpirun={launcher}")
    del rows["ranks"]
    speedups = {int(ranks): float(row[2][:-1]) for ranks, row in rows.items()}
    assert speedups == pytest.approx({1: 1} | {ranks: 1 / ranks for ranks in speedups}, abs=0.01)


def test_compare_marks_a_slower_binary(mstool, mock_gpu):
    reference = wrap_mstool(mstool, "reference", solve=100)
    arguments = ["compare", reference, "--rows", "solve, cpu, road", "--seconds", "0"]
    for solve_ms, change, mark in ((104, "+4.0%", "slower"), (102, "+2.0%", "")):
        rows = parse_table(run_benchmark(wrap_mstool(mstool, solve=solve_ms), *arguments).stdout)
        assert rows["solve, cpu, road"] == ["1", "100", str(solve_ms), change, change, mark]
    wrong = wrap_mstool(mstool, total_weight=23)
    process = run_benchmark(wrong, *arguments, status=1)
    assert "the forest weight is 23, expected" in process.stderr


@pytest.fixture
def inputs(mstool, monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARK)
    return importlib.import_module("inputs")


def test_copies_are_joined_by_bridges(mstool, small_graph):
    rows = measure_suite(mstool.binary, "cpu-solve", "--road", small_graph)
    original, copies = mstool.solve_all(small_graph, "data/small-686.egr")
    assert rows["real road"][0] == "4.80k"
    assert copies["edges"] == (original["edges"] + 1) * 686 - 1
    assert copies["total_weight"] == (original["total_weight"] + 1) * 686 - 1


@pytest.mark.igraph
def test_table_styles_contain_the_same_graph(mstool):
    rows = measure_suite(mstool.binary, "table-styles")
    assert rows["`.gr`"][1] == "1.00x" and len(rows) == 9
    plain, *tables = mstool.solve_all("data/road-300.gr", *sorted(Path("data").glob("road-300-*")))
    assert [table["edges"] for table in tables] == [plain["edges"]] * 5
    integer_totals = [table["total_weight"] for table in tables if "fortran" not in table["file"]]
    assert integer_totals == [plain["total_weight"]] * 4


def test_each_kind_of_file_contains_the_same_graph(mstool):
    measure_suite(mstool.binary, "files")
    results = mstool.solve_all(*Path("data").glob("road-4800*"))
    assert len(results) == 5 and len({result["edges"] for result in results}) == 1


def test_gzip_of_several_blocks_round_trips(inputs):
    data = bytes(range(251)) * 100_000
    Path("data").write_bytes(data)
    assert gzip.decompress(b"".join(inputs.generate_gzip(Path("data")))) == data


def test_coordinates_match_the_road_generator(mstool, inputs):
    """Otherwise the plot's edges would be long, and its time unlike that of a real map."""
    vertex_count = 40_123
    lines = "".join(inputs.generate_road_coordinates(vertex_count)).splitlines()
    points = np.array(lines[2:], int).reshape(2, vertex_count)
    mstool.run("generate", "road", vertex_count, "-o", "road.tsv")
    u, v, _ = np.loadtxt("road.tsv", int, skiprows=1, unpack=True)
    distances = abs(points[:, u - 1] - points[:, v - 1]).sum(axis=0)
    assert set(distances) == {inputs.COORDINATE_SPACING}
