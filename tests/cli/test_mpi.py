"""mstool-mpi, compared with a single process."""

import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from graph_files import DIMACS, make_matrix, pack_ecl, write_file
from split_graphs import (
    assert_same_results,
    format_dimacs,
    format_rows,
    generate_random_rows,
    read_and_delete,
    write_bipartite_files,
    write_edge_case_files,
)

ALL_EDGES_AS_JSON = ("--json", "--top", 999)
SOURCE_DIRECTORY = Path(__file__).parents[2]

# A CUDA driver in which rank r sees one GPU for each letter of the r-th word of MOCK_GPUS. The
# letter is the GPU's UUID, and a "-" is a rank without a usable driver.
MOCK_DRIVER = r"""
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static const char *gpus;
int cuInit(unsigned flags) {
    int rank;
    fclose(fopen("initialized", "w"));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (gpus = getenv("MOCK_GPUS"); rank > 0; rank--) gpus = strchr(gpus, ' ') + 1;
    return *gpus == '-' ? 100 : 0;
}
int cuDeviceGet(int *device, int index) {
    *device = index;
    return index < (int)strcspn(gpus, " ") ? 0 : 101;
}
int cuDeviceGetUuid_v2(char *uuid, int device) {
    memset(uuid, 0, 16);
    uuid[15] = gpus[device];
    return 0;
}
"""
# Prints each rank's placement under --device auto and --device gpu.
PLACEMENT_PROGRAM = r"""
#include <mpi.h>
#include <stdio.h>
#include "tools/mpi/placement.c"
void *check_allocation(void *pointer) { return pointer; }
int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    mst_context_options automatic = {}, forced = {};
    mst_device device = MST_AUTO;
    assign_host_resources(&automatic, &device);
    assign_host_resources(&forced, &(mst_device){MST_GPU});
    int index = device == MST_AUTO && automatic.has_gpu_index ? (int)automatic.gpu_index : -1;
    printf("%d %d %u %u %u\n", rank, index, forced.gpu_index, forced.gpu_sharers,
           forced.host_sharers);
    return MPI_Finalize();
}
"""


@pytest.fixture
def mpi(mstool, mpirun):
    """A function that runs `rank_count` ranks on the back end under test."""
    binary = Path(mstool.binary).with_name("mstool-mpi")

    def run_ranks(rank_count, *arguments, status=0, **environment):
        command = [mpirun, "-n", rank_count, binary, "--device", mstool.device, *arguments]
        process = subprocess.run(
            list(map(str, command)),
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert process.returncode == status, process.stderr
        return process

    return run_ranks


def write_tiny_files():
    return [
        write_file("three.gr", DIMACS),
        write_file("none.gr", "p sp 4 0\n"),
        write_file("no-newline.csv", "u,v,weight\n5,6,1.5"),
        write_file(
            "comments.mtx", make_matrix("coordinate pattern general", "3 3 1\n1 2\n" + "% x\n" * 99)
        ),
        write_file("counted-twice.col", "p edge 4 4\ne 1 2\nc " + "x" * 9999 + "\ne 3 4\n"),
    ]


def test_one_rank_matches_the_single_process(mstool, mpi):
    arguments = [*ALL_EDGES_AS_JSON, *write_edge_case_files(), *write_tiny_files()]
    actual, expected = mpi(1, *arguments), mstool.run_on_device(*arguments)
    assert (actual.stdout, actual.stderr) == (expected.stdout, expected.stderr)


@pytest.mark.parametrize(
    ("rank_count", "options"),
    [(2, []), (3, []), (5, []), (3, ["--maximum", "--drop-zeros", "--memory", "96K"])],
    ids=str,
)
def test_several_ranks_match_the_single_process(mstool, mpi, rank_count, options):
    arguments = [*ALL_EDGES_AS_JSON, *options, *write_edge_case_files(), *write_tiny_files()]
    assert_same_results(mpi(rank_count, *arguments), mstool.run_on_device(*arguments))


def test_bipartite(mstool, mpi):
    arguments = [*ALL_EDGES_AS_JSON, "--bipartite", *write_bipartite_files()]
    assert_same_results(mpi(3, *arguments), mstool.run_on_device(*arguments))


@pytest.mark.parametrize("rank_count", [1, 2, 3, 5])
def test_forest_file_is_identical(mstool, mpi, rank_count):
    mstool.run("generate", "kron", 5000, "--real", "-o", "a.mtx")
    mstool.run_on_device("a.mtx", "-o", "forest.tsv")
    expected = read_and_delete("forest.tsv")
    mpi(rank_count, "a.mtx", "-o", "forest.tsv")
    assert read_and_delete("forest.tsv") == expected


def test_long_messages_are_split_into_chunks(mstool, mpi):
    arguments = [*ALL_EDGES_AS_JSON, *write_edge_case_files()]
    actual = mpi(3, *arguments, MSTOOL_MESSAGE_BYTES="101")
    assert_same_results(actual, mstool.run_on_device(*arguments))


def test_clusters(mstool, mpi):
    arguments = [
        "clusters",
        write_file("a.gr", format_dimacs(generate_random_rows())),
        "--count",
        9,
    ]
    assert mpi(2, *arguments).stdout == mstool.run_on_device(*arguments).stdout


@pytest.mark.igraph
def test_verify(mpi):
    process = mpi(
        2,
        "--json",
        "--verify",
        write_file("a.gr", format_dimacs([*generate_random_rows(), (1, 2, 0.5)])),
    )
    assert json.loads(process.stdout)["verified"]
    assert process.stderr.count("note:") == 1


@pytest.mark.parametrize("rank_count", [2, 5])
def test_first_error_of_each_file_is_printed_once(mstool, mpi, rank_count):
    rows = generate_random_rows()
    invalid_row = (1, 2, "x")
    files = [
        write_file("last.gr", format_dimacs([*rows, invalid_row])),
        write_file(
            "twice.gr", format_dimacs([*rows[:7000], invalid_row, *rows[7000:], (0, 999, 1)])
        ),
        write_file("first.txt", format_rows([rows[0], invalid_row, *rows, invalid_row])),
        write_file("short.gr", format_dimacs(rows).rsplit("a", 1)[0]),
        write_file("long.gr", format_dimacs(rows) + "a 1 2 3\n"),
        write_file("zero-and-n.gr", format_dimacs([(200, 1, 1), *[(1, 2, 3)] * 999, (0, 1, 1)])),
        write_file("rounded.txt", format_rows([(1, 2, 2**53 + 1), *rows, (1, 2, 0.5)])),
        write_file("mixed.col", "p edge 4 2\ne 1 2\nc " + "x" * 9999 + "\ne 3 4 7\n"),
        write_file("header.gr", "p min 2 1\n"),
        write_file("empty.gr", ""),
        "missing.gr",
    ]
    process = mpi(rank_count, *files, status=1)
    assert (process.stdout, process.stderr) == ("", mstool.run_failing(*files))
    assert len(process.stderr.splitlines()) == len(files)


def test_input_error_leaves_no_output_file(mpi):
    name = write_file("a.gr", format_dimacs([*generate_random_rows(), (1, 201, 5)]))
    process = mpi(3, name, "-o", "forest.tsv", status=1)
    assert (process.stdout, process.stderr) == ("", "a.gr:12003: vertex 201 is outside 1..200\n")
    assert os.listdir() == [name]


@pytest.mark.any_device
def test_unsplittable_input_error_suggests_conversion(mpi):
    os.mkfifo("fifo")
    files = [
        write_file("a.gr.gz", gzip.compress(DIMACS)),
        write_file("a.graph", "2 1\n2\n1\n"),
        write_file("a.egr", pack_ecl(2, 1, 0, 1, 1, 1)),
        write_file("a.mtx", make_matrix("array real general", "1 1\n5\n")),
        write_file("utf-16.gr", DIMACS.decode().encode("utf-16")),
        "fifo",
        "-",
    ]
    process = mpi(2, *files, status=1)
    assert ["convert" in line for line in process.stderr.splitlines()] == [True] * len(files)


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["--nonsense"], "no option --nonsense"),
        (["small.gr", "small.gr", "-o", "a.tsv"], "one file"),
        (["small.gr", "--top", 1, "--among", "graph"], "every edge"),
        (["convert", "small.gr", "a.tsv"], "run this command with mstool"),
    ],
    ids=["option", "output", "among", "convert"],
)
def test_usage_error_is_printed_once(mpi, small_graph, arguments, expected_message):
    assert mpi(2, *arguments, status=2).stderr.count(expected_message) == 1


@pytest.mark.any_device
def test_help_is_printed_once(mstool, mpi):
    assert mpi(2, "--help").stdout == mstool.run("--help").stdout


@pytest.mark.any_device
def test_ranks_are_assigned_gpus_by_uuid(mstool, mpirun):
    if not shutil.which("mpicc"):
        pytest.skip("mpicc is not installed")
    compiler = ["mpicc", "-std=gnu2x", f"-I{SOURCE_DIRECTORY}", f"-I{SOURCE_DIRECTORY}/include"]
    driver, program = (
        write_file("driver.c", MOCK_DRIVER),
        write_file("placement.c", PLACEMENT_PROGRAM),
    )
    subprocess.run([*compiler, "-shared", "-fPIC", driver, "-o", "libcuda.so.1"], check=True)
    subprocess.run([*compiler, program, "-o", "placement", "-ldl"], check=True)
    # For each rank: its device index under `auto` or -1, then its index and sharers under `gpu`.
    expected_placements = {
        "A B C": [(0, 0, 1), (0, 0, 1), (0, 0, 1)],  # ConstrainDevices: every GPU is device 0
        "A B A": [(0, 0, 2), (0, 0, 1), (-1, 0, 2)],
        "AB AB AB": [(0, 0, 2), (1, 1, 1), (-1, 0, 2)],
        "AB BA -": [(0, 0, 1), (0, 0, 1), (-1, 0, 0)],
        "ABC AB A": [(2, 2, 1), (1, 1, 1), (0, 0, 1)],
    }
    library_path = f"{Path.cwd()}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    for gpus, expected in expected_placements.items():
        environment = {
            "MOCK_GPUS": gpus,
            "CUDA_VISIBLE_DEVICES": "0",
            "LD_LIBRARY_PATH": library_path,
        }
        output = subprocess.check_output(
            [mpirun, "-n", "3", "./placement"], env=os.environ | environment, text=True, timeout=120
        )
        actual = sorted(tuple(map(int, line.split())) for line in output.splitlines())
        assert actual == [(rank, *row, 3) for rank, row in enumerate(expected)], gpus


@pytest.mark.any_device
def test_small_input_does_not_initialize_the_cuda_driver(mpi, small_graph):
    if not shutil.which("mpicc"):
        pytest.skip("mpicc is not installed")
    driver = write_file("driver.c", MOCK_DRIVER)
    subprocess.run(["mpicc", "-shared", "-fPIC", driver, "-o", "libcuda.so.1"], check=True)
    environment = {
        "MOCK_GPUS": "- -",
        "LD_LIBRARY_PATH": f"{Path.cwd()}:{os.environ.get('LD_LIBRARY_PATH', '')}",
    }
    mpi(2, "--device", "auto", small_graph, **environment)
    assert not Path("initialized").exists()
    large_graph = write_file("large.gr", DIMACS + (b"c " + b"x" * 1021 + b"\n") * 33 * 1024)
    mpi(2, "--device", "auto", large_graph, **environment)
    assert Path("initialized").exists()
