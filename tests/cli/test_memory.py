"""Graphs that exceed --memory, or a system limit that mstool must detect."""

import gzip
import io
import json
import os
import pty
import re
import resource
import select
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pytest

from graph_files import require_libarchive, write_file
from split_graphs import (
    assert_same_results,
    format_dimacs,
    format_matrix_market,
    format_rows,
    generate_random_rows,
    read_and_delete,
    remove_in_core_keys,
    write_bipartite_files,
    write_edge_case_files,
)

LOW_MEMORY = ("--memory", "96K")
LIST_ALL_EDGES = ("--json", "--top", 999)
MIB = 1 << 20

skip_if_sanitized = pytest.mark.skipif(
    os.environ.get("MSTOOL_SANITIZED") == "1", reason="the sanitizers use additional memory"
)


def assert_batches_match_in_core(mstool, *arguments, **options):
    in_core = mstool.run_on_device(*LIST_ALL_EDGES, *arguments, **options)
    assert_same_results(
        mstool.run_on_device(*LIST_ALL_EDGES, *LOW_MEMORY, *arguments, **options), in_core
    )


def parse_required_size(message):
    amount, unit = re.search(r"about ([\d.]+) ([KMG])iB of (?:host|GPU) memory", message).groups()
    return amount + unit


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--maximum", "--threads", 1],
        ["--drop-zeros", "--abs"],
        ["--unweighted", "--drop-zeros"],
    ],
    ids=lambda options: " ".join(map(str, options)),
)
def test_batches_give_the_in_core_result(mstool, options):
    assert_batches_match_in_core(mstool, *options, *write_edge_case_files())


def test_bipartite_graphs_in_batches(mstool):
    assert_batches_match_in_core(mstool, "--bipartite", *write_bipartite_files())


def test_streams_in_batches(mstool):
    text = format_dimacs(generate_random_rows()).encode()
    assert_batches_match_in_core(mstool, write_file("a.gz", gzip.compress(text)), "-", input=text)


def test_binary_stream_buffer_counts_against_the_limit(mstool):
    """It must be buffered, since all targets precede the first weight."""
    mstool.run("generate", "dense", 400, "-o", "a.egr.gz")
    message = mstool.run_failing("a.egr.gz", *LOW_MEMORY)
    assert "unpacking it to a file" in message
    required_bytes = int(parse_required_size(message).removesuffix("K")) << 10
    assert required_bytes > len(gzip.decompress(Path("a.egr.gz").read_bytes()))
    batched = mstool.run_on_device(*LIST_ALL_EDGES, "a.egr.gz", "--memory", "1200K")
    assert_same_results(batched, mstool.run_on_device(*LIST_ALL_EDGES, "a.egr.gz"))


def test_metis_reader_restarts_in_batches(mstool):
    """Only its last line shows that its ids are zero-based."""
    rows = [[v for v in range(1, 120) if v != u] if u else [119] for u in range(120)]
    rows[119].append(0)
    body = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    assert_batches_match_in_core(
        mstool, write_file("a.graph", f"120 {sum(map(len, rows)) // 2}\n{body}")
    )


def test_archive_graph_replaces_an_earlier_member(mstool):
    require_libarchive(mstool)
    rows = generate_random_rows()
    members = {
        "A/other.gr": format_dimacs([(u, v, weight - 999) for u, v, weight in rows]),
        "A/A.mtx": format_matrix_market("integer general", rows),
    }
    with tarfile.open("a.tar", "w") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    assert_batches_match_in_core(mstool, "a.tar")


def test_parse_error_after_a_batch_has_its_line_number(mstool):
    name = write_file("a.gr", format_dimacs([*generate_random_rows(), (1, 201, 5)]))
    assert mstool.run_failing(name, *LOW_MEMORY) == "a.gr:12003: vertex 201 is outside 1..200\n"


@pytest.mark.parametrize(
    "command",
    [["FILE"], ["clusters", "FILE", "--count", 9], ["bottleneck", "FILE", "--pairs", "pairs"]],
    ids=["forest", "clusters", "bottleneck"],
)
def test_batches_give_the_in_core_output_file(mstool, command):
    write_file("FILE", format_rows([(900, 900, 1), *generate_random_rows()]))
    write_file("pairs", "1 2\n3 900\n")
    mstool.run_on_device(*command, "-o", "out.tsv")
    in_core = read_and_delete("out.tsv")
    assert "solved in parts" in mstool.run_on_device(*command, "-o", "out.tsv", *LOW_MEMORY).stdout
    assert read_and_delete("out.tsv") == in_core


def test_batches_give_the_in_core_plot(mstool):
    command = [
        mstool.binary,
        "plot",
        write_file("a.gr", format_dimacs(generate_random_rows())),
        "-o",
        "-",
    ]
    command += ["--device", mstool.device]
    in_core = subprocess.run(command, capture_output=True)
    if b"Cairo" in in_core.stderr:
        pytest.skip("this build has no Cairo")
    batched = subprocess.run([*command, *LOW_MEMORY], capture_output=True, check=True)
    assert batched.stdout == in_core.stdout


@pytest.mark.igraph
def test_igraph_verifies_a_batched_forest(mstool):
    results = mstool.solve_all("--verify", *LOW_MEMORY, *write_edge_case_files())
    assert {(result["edges"], result["verified"]) for result in results} == {(None, True)}


@pytest.mark.parametrize(
    "command", [["--top", 1, "--among", "graph", "-"], ["convert", "-", "out.tsv"]], ids=str
)
def test_storing_every_edge_reports_the_required_memory(mstool, command):
    text = format_dimacs(generate_random_rows())
    message = mstool.run_failing(*command, *LOW_MEMORY, input=text)
    assert "storing every edge requires" in message
    assert "but the limit allows 96 KiB; --memory" in message
    assert not Path("out.tsv").exists()
    mstool.run_on_device(*command, "--memory", parse_required_size(message), input=text)


def test_too_many_vertices_report_the_required_memory(mstool):
    mstool.run("generate", "random", 20_000, "-o", "a.gr")
    message = mstool.run_failing("a.gr", *LOW_MEMORY)
    assert "the forest of 20000 vertices requires" in message
    batched = mstool.solve("a.gr", "--memory", parse_required_size(message))
    assert batched["edges"] is None
    assert remove_in_core_keys(batched) == remove_in_core_keys(mstool.solve("a.gr"))


@pytest.mark.parametrize("layout", ["list", "sparse list", "sparse header"])
def test_undeclared_vertex_count_is_estimated(mstool, layout):
    """Vertices after the overflow are counted too, so the reported size suffices for a rerun."""
    id_step = 1 if layout == "list" else 2**33
    late_rows = [
        (id_step * (i + 1), id_step * (i // 2 + 1), i % 7) for i in range(30_000) for _ in range(9)
    ]
    rows = [
        (id_step * u, id_step * v, weight) for u, v, weight in generate_random_rows()
    ] + late_rows
    name = write_file(
        "graph", format_dimacs(rows, 2**50) if layout == "sparse header" else format_rows(rows)
    )
    message = mstool.run_failing(name, *LOW_MEMORY)
    estimate = int(re.search(r"an estimated (\d+) vertices requires", message)[1])
    assert estimate == pytest.approx(30_000, rel=0.03)
    batched = mstool.solve(name, "--memory", parse_required_size(message))
    assert (batched["edges"], batched["forest_edges"]) == (None, 29_999)


@pytest.mark.any_device
class TestHostMemory:
    @pytest.mark.parametrize("size", ["", "0", "-1G", "8X", "G", "1GG", "nan", "1e30"])
    def test_invalid_size_is_a_usage_error(self, mstool, small_graph, size):
        assert "needs a size" in mstool.run_failing(small_graph, "--memory", size, status=2)

    @pytest.mark.parametrize("size", ["65536", "64k", "1.5M", "2GiB", "1TB"])
    def test_graph_that_fits_is_solved_in_core(self, mstool, small_graph, size):
        assert mstool.solve(small_graph, "--memory", size)["edges"] == 7

    @pytest.fixture
    def large_graph(self, mstool):
        """Requires 250 MB in core."""
        mstool.run("generate", "planted", 200_001, "--density", 40, "-o", "large.tsv")
        return "large.tsv"

    @skip_if_sanitized
    def test_peak_rss_stays_within_the_limit(self, mstool, large_graph):
        """A child's peak RSS starts at its parent's RSS, so a new, small Python is the parent."""
        script = "import os, sys; child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ); "
        script += "print(os.wait4(child, 0)[2].ru_maxrss)"
        command = [mstool.binary, "--json", "--device", "cpu", "--memory", "96M", large_graph]
        output = subprocess.check_output([sys.executable, "-c", script, *command])
        result, peak_kib = map(json.loads, output.splitlines())
        assert (result["edges"], result["total_weight"]) == (None, 500_000)
        assert peak_kib < 1.1 * 96 * 1024

    @skip_if_sanitized
    @pytest.mark.parametrize(
        "rlimit", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["as", "data"]
    )
    def test_rlimit_is_detected(self, mstool, large_graph, rlimit):
        def set_limit():
            resource.setrlimit(rlimit, (160 * MIB, 160 * MIB))

        with open(large_graph) as text:
            for source in (large_graph, "-"):
                result = mstool.solve(source, "--threads", 4, stdin=text, preexec_fn=set_limit)
                assert (result["edges"], result["total_weight"]) == (None, 500_000)

    @pytest.mark.parametrize(
        ("directory", "limit_file", "usage_file", "cache_key"),
        [
            (".", "memory.max", "memory.current", "inactive_file"),
            (".", "memory.high", "memory.current", "active_file"),
            ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ],
        ids=["max", "high", "version 1"],
    )
    def test_cgroup_limit_is_detected(self, mstool, directory, limit_file, usage_file, cache_key):
        """The cgroup's files are mocked, in a mount namespace that only this run sees."""
        mock = Path("cgroup", directory)
        mock.mkdir(parents=True)
        (mock / limit_file).write_text(f"{1000 * MIB}\n")
        (mock / usage_file).write_text(f"{990 * MIB}\n")
        (mock / "memory.stat").write_text(f"anon 1\n{cache_key} {10 * MIB}\n")
        launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        launcher += ['mount --bind cgroup /sys/fs/cgroup && exec "$@"', "sh"]
        if not shutil.which("unshare") or subprocess.run([*launcher, "true"]).returncode != 0:
            pytest.skip("mount namespaces are not available")
        mstool.run("generate", "planted", 1001, "--density", 1500, "-o", "a.mtx")
        command = [*launcher, mstool.binary, "--device", "cpu", "a.mtx"]
        result = json.loads(subprocess.check_output([*command, "--json"]))
        assert (result["edges"], result["total_weight"]) == (None, 2500)
        failed = subprocess.run([*command, "--top", "1", "--among", "graph"], capture_output=True)
        # The mocked usage is constant, so the buffered entries are added to its 20 MiB.
        assert 18 <= float(re.search(rb"only (.*) MiB is available\n", failed.stderr)[1]) < 40

    def test_terminal_progress_is_shown_and_erased(self, mstool):
        master_fd, slave_fd = pty.openpty()
        block = b"a 1 2 3\n" * (MIB // 4)
        block_count = 40
        command = [mstool.binary, "--json", "--device", "cpu", "-"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": slave_fd}
        with subprocess.Popen(command, **pipes) as child:
            child.stdin.write(b"p sp 2 %d\n" % (block_count * MIB // 4))
            for _ in range(block_count):
                child.stdin.write(block)
                if not select.select([master_fd], [], [], 0)[0]:
                    time.sleep(0.1)
            assert json.loads(child.communicate()[0])["total_weight"] == 3
        terminal_output = os.read(master_fd, 1 << 16).decode()
        os.close(master_fd)
        os.close(slave_fd)
        assert re.match(r"\r\d+%, [\d.]+ million entries, about \d+ (s|min) left", terminal_output)
        assert re.search(r"\r +\r$", terminal_output)
