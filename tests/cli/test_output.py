"""Output formats, output paths, and atomic replacement of files."""

import ctypes
import gzip
import os
import resource
import signal
import stat
import struct
import subprocess
from pathlib import Path

import pytest

TSV = "u\tv\tweight\n5\t6\t0\n1\t2\t3\n1\t3\t3\n3\t4\t8\n4\t5\t8\n"
FOREST_FILES = {
    "tsv": TSV.encode(),
    "csv": TSV.replace("\t", ",").encode(),
    "gr": b"p sp 7 10\na 5 6 0\na 6 5 0\na 1 2 3\na 2 1 3\na 1 3 3\na 3 1 3\n"
    b"a 3 4 8\na 4 3 8\na 4 5 8\na 5 4 8\n",
    "mtx": b"%%MatrixMarket matrix coordinate integer symmetric\n7 7 5\n"
    b"6 5 0\n2 1 3\n3 1 3\n4 3 8\n5 4 8\n",
    "egr": struct.pack(
        "<30i",
        *(7, 10),
        *(0, 2, 3, 5, 7, 9, 10, 10),
        *(1, 2, 0, 0, 3, 2, 4, 3, 5, 4),
        *(3, 3, 3, 3, 8, 8, 8, 8, 0, 0),
    ),
}
TEXT_FORMAT_COUNT = ["tsv", "csv", "gr", "mtx"]
FOREIGN_UID, FOREIGN_GID = 1234, 5678
PR_CAPBSET_DROP, CAP_CHOWN = 24, 0


def create_other_users_file(path, mode):
    Path(path).touch()
    os.chmod(path, mode)
    try:
        os.chown(path, FOREIGN_UID, FOREIGN_GID)
    except OSError:
        pytest.skip("this user cannot change a file's owner")


def get_permissions(path):
    status = os.stat(path)
    return status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)


def get_forest_tsv(mstool, *arguments, **options):
    return mstool.run_on_device(*arguments, "-o", "-", **options).stdout


@pytest.fixture
def road_graph(mstool):
    """A disconnected graph whose forest spans several output blocks."""
    mstool.run("generate", "road", 60_000, "-o", "roads.gr")
    return Path("roads.gr")


@pytest.mark.parametrize("extension", FOREST_FILES)
def test_forest_file(mstool, small_graph, extension):
    assert mstool.solve(small_graph, "-o", f"forest.{extension}")["total_weight"] == 22
    assert Path(f"forest.{extension}").read_bytes() == FOREST_FILES[extension]


@pytest.mark.any_device
@pytest.mark.parametrize("extension", FOREST_FILES)
def test_gzip_output_decompresses_to_the_plain_output(mstool, road_graph, extension):
    mstool.run(road_graph, "-o", f"forest.{extension}", "--threads", 1)
    mstool.run(road_graph, "-o", f"forest.{extension}.gz", "--threads", 5)
    compressed = Path(f"forest.{extension}.gz").read_bytes()
    assert gzip.decompress(compressed) == Path(f"forest.{extension}").read_bytes()


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1"])
def test_output_to_stdout_moves_the_summary_to_stderr(mstool, small_graph, name):
    result = mstool.run_on_device(small_graph, "-o", name)
    assert result.stdout == TSV
    assert "total weight  22" in result.stderr


@pytest.mark.any_device
def test_an_inherited_descriptor_is_appended_to(mstool, small_graph):
    Path("log").write_text("before\n")
    with open("log", "a") as log:
        mstool.run(small_graph, "-o", "/dev/stderr", stderr=log)
        mstool.run(small_graph, "-o", f"/dev/fd/{log.fileno()}", pass_fds=[log.fileno()])
    assert Path("log").read_text() == "before\n" + TSV + TSV


@pytest.mark.any_device
def test_output_format_overrides_the_extension(mstool, small_graph):
    mstool.run(small_graph, "--output-format", "mtx", "-o", "forest.tsv")
    assert Path("forest.tsv").read_bytes() == FOREST_FILES["mtx"]


def test_a_maximum_forest_is_written_heaviest_first(mstool, small_graph):
    rows = get_forest_tsv(mstool, small_graph, "--maximum").splitlines()[1:]
    assert rows == ["2\t5\t20", "3\t4\t9", "4\t5\t8", "1\t2\t3", "5\t6\t0"]


@pytest.mark.parametrize("extension", [*TEXT_FORMAT_COUNT, "gr.gz"])
def test_conversion_preserves_the_forest(mstool, road_graph, extension):
    options = ["--drop-isolated"] if extension in ("tsv", "csv") else []
    mstool.run_on_device("convert", *options, road_graph, f"copy.{extension}")
    assert get_forest_tsv(mstool, f"copy.{extension}") == get_forest_tsv(mstool, road_graph)


@pytest.mark.any_device
@pytest.mark.parametrize("extension", TEXT_FORMAT_COUNT)
@pytest.mark.parametrize(
    "weights",
    [
        [-(2**63), -1, 0, 2**53 + 1, 2**63 - 1],
        ["-inf", -1.7976931348623157e308, 0.0, 5e-324, 1e-05, 0.1, 2.0, 1e16, "inf"],
    ],
    ids=["integers", "reals"],
)
def test_extreme_weights_survive_a_round_trip(mstool, extension, weights):
    rows = "u\tv\tweight\n" + "".join(f"{i}\t{i + 1}\t{w}\n" for i, w in enumerate(weights, 1))
    mstool.run("convert", "-", f"copy.{extension}", input=rows)
    assert get_forest_tsv(mstool, f"copy.{extension}") == rows


@pytest.mark.any_device
@pytest.mark.parametrize("extension", FOREST_FILES)
def test_an_empty_graph_survives_a_round_trip(mstool, extension):
    mstool.run("convert", "-", f"empty.{extension}", input="u,v,weight\n")
    assert mstool.solve(f"empty.{extension}")["vertices"] == 0


def test_convert_writes_each_edge_once(mstool, small_graph):
    options = ["--drop-isolated", "--output-format", "csv"]
    output = mstool.run_on_device("convert", *options, small_graph, "-").stdout
    edges = ["1,2,3", "1,3,3", "2,3,3", "2,5,20", "3,4,8", "4,5,8", "5,6,0"]
    assert output.split() == ["u,v,weight", *edges]


@pytest.mark.any_device
@pytest.mark.parametrize("extension", ["mtx", "egr"])
def test_an_unweighted_graph_stays_unweighted(mstool, extension):
    mstool.run("convert", "-", f"pairs.{extension}", input="1 2\n2 3\n")
    summary = mstool.solve(f"pairs.{extension}")
    assert (summary["weighted"], summary["total_weight"]) == (False, 2)


@pytest.mark.any_device
def test_ids_shift_between_the_bases_of_formats(mstool, small_graph):
    mstool.run("convert", small_graph, "small_graph.egr")
    assert get_forest_tsv(mstool, "small_graph.egr").splitlines()[1] == "4\t5\t0"
    mstool.run("small_graph.egr", "-o", "forest.gr")
    assert Path("forest.gr").read_bytes() == FOREST_FILES["gr"]


@pytest.mark.parametrize(
    ("extension", "vertex", "first_id"), [("gr", 0, 1), ("mtx", 0, 1), ("egr", 2**31, 0)]
)
def test_ids_that_do_not_fit_need_renumbering(mstool, extension, vertex, first_id):
    Path("gaps.txt").write_text(f"{vertex} 70 1\n70 500 2\n")
    message = mstool.run_failing("gaps.txt", "-o", f"forest.{extension}")
    assert f"cannot represent vertex {vertex}; --renumber" in message
    assert os.listdir() == ["gaps.txt"]

    mstool.run_on_device("gaps.txt", "--renumber", "-o", f"forest.{extension}")
    new_ids = {old_id: new_id for new_id, old_id in enumerate(sorted([vertex, 70, 500]), first_id)}
    u, v = sorted([new_ids[vertex], new_ids[70]])
    assert get_forest_tsv(mstool, f"forest.{extension}").splitlines()[1:] == [
        f"{u}\t{v}\t1",
        f"{new_ids[70]}\t{new_ids[500]}\t2",
    ]


@pytest.mark.any_device
@pytest.mark.parametrize("weight", [2**31, -(2**31) - 1, 0.5, "inf"])
def test_egr_rejects_weights_outside_int32(mstool, weight):
    assert "32-bit" in mstool.run_failing("-", "-o", "forest.egr", input=f"1 2 {weight}\n")
    assert not os.listdir()


@pytest.mark.any_device
class TestExtension:
    @pytest.mark.parametrize("name", ["c.xlsx", "c.gr", "c.tsv.bz2", "c.xlsx.gz"])
    def test_a_table_rejects_other_formats(self, mstool, small_graph, name):
        message = mstool.run_failing("clusters", small_graph, "--count", 2, "-o", name, status=2)
        assert "must be .tsv, .csv, .json or .txt, with or without .gz" in message
        assert os.listdir() == [small_graph.name]

    @pytest.mark.parametrize("name", ["c.TSV", "c.txt", "labels", "csv", "run.1/labels"])
    def test_a_table_defaults_to_tsv(self, mstool, small_graph, name):
        os.mkdir("run.1")
        mstool.run("clusters", small_graph, "--count", 2, "-o", name)
        assert Path(name).read_text().startswith("vertex\tcluster\n1\t0\n")

    @pytest.mark.parametrize("name", ["f.xlsx", "f.json", "forest", "gr", "run.gr/forest"])
    def test_a_forest_rejects_other_formats(self, mstool, small_graph, name):
        message = mstool.run_failing(small_graph, "-o", name, status=2)
        assert "must be .tsv, .csv, .gr, .mtx, .egr, .graphml or .geojson, with or" in message

    def test_a_fifo_may_have_any_extension(self, mstool, small_graph):
        os.mkfifo("table.pipe")
        with open(os.open("table.pipe", os.O_RDONLY | os.O_NONBLOCK)) as fifo:
            mstool.run("clusters", small_graph, "--count", 2, "-o", "table.pipe")
            assert fifo.readline() == "vertex\tcluster\n"


@pytest.mark.any_device
class TestDestination:
    def test_a_replaced_file_keeps_its_link_and_permissions(self, mstool, small_graph):
        Path("old.tsv").touch(mode=0o640)
        Path("link.tsv").symlink_to("old.tsv")
        permissions = Path("old.tsv").stat().st_mode
        mstool.run(small_graph, "-o", "link.tsv")
        assert Path("link.tsv").is_symlink()
        assert (Path("old.tsv").read_text(), Path("old.tsv").stat().st_mode) == (TSV, permissions)

    def test_a_dangling_symlink_is_followed(self, mstool, small_graph):
        os.mkdir("directory")
        os.symlink("directory/second.tsv", "first.tsv")
        os.symlink("target.tsv", "directory/second.tsv")
        mstool.run(small_graph, "-o", "first.tsv")
        assert os.readlink("first.tsv") == "directory/second.tsv"
        assert sorted(os.listdir("directory")) == ["second.tsv", "target.tsv"]
        assert Path("directory/target.tsv").read_text() == TSV

    @pytest.mark.parametrize(
        ("target", "cause"), [("link.tsv", "Too many levels"), ("absent/a.tsv", "No such file")]
    )
    def test_an_unresolvable_symlink_is_not_replaced(self, mstool, small_graph, target, cause):
        os.symlink(target, "link.tsv")
        assert cause in mstool.run_failing(small_graph, "-o", "link.tsv")
        assert os.readlink("link.tsv") == target

    def test_a_replaced_file_keeps_its_owner_and_group(self, mstool, small_graph):
        create_other_users_file("old.tsv", 0o640)
        mstool.run(small_graph, "-o", "old.tsv")
        assert get_permissions("old.tsv") == (FOREIGN_UID, FOREIGN_GID, 0o640)
        assert Path("old.tsv").read_text() == TSV

    def test_another_group_gains_no_access(self, mstool, small_graph):
        def drop_chown_capability():
            ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_CHOWN, 0, 0, 0)

        create_other_users_file("old.tsv", 0o662)
        mstool.run(small_graph, "-o", "old.tsv", preexec_fn=drop_chown_capability)
        assert get_permissions("old.tsv") == (os.geteuid(), os.getegid(), 0o622)

    def test_a_replaced_file_keeps_its_acl(self, mstool, small_graph):
        # The (tag, permissions, id) of user::rw-, user:1234:rw-, group::---, mask::rw-, other::---
        entries = [(1, 6, -1), (2, 6, 1234), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
        Path("old.tsv").touch()
        try:
            os.setxattr("old.tsv", "system.posix_acl_access", acl)
        except OSError:
            pytest.skip("this file system has no ACLs")
        mstool.run(small_graph, "-o", "old.tsv")
        assert os.getxattr("old.tsv", "system.posix_acl_access") == acl

    def test_a_read_only_file_is_not_replaced(self, mstool, small_graph, drop_privileges):
        Path("old.tsv").touch(mode=0o444)
        assert "Permission denied" in mstool.run_failing(
            small_graph, "-o", "old.tsv", preexec_fn=drop_privileges
        )
        assert not Path("old.tsv").read_text()

    @pytest.mark.parametrize(
        "arguments",
        [
            "small.gr -o ./small.gr",
            "small.gr -o symlink.gr",
            "convert hardlink.gr small.gr",
            "- -o small.gr",
        ],
    )
    def test_the_input_is_never_replaced(self, mstool, small_graph, arguments):
        before = small_graph.read_text()
        os.symlink(small_graph, "symlink.gr")
        os.link(small_graph, "hardlink.gr")
        with small_graph.open() as file:
            assert "replace the input" in mstool.run_failing(
                *arguments.split(), status=2, stdin=file
            )
        assert small_graph.read_text() == before

    def test_a_fifo_is_written_directly(self, mstool, small_graph):
        os.mkfifo("fifo")
        with open(os.open("fifo", os.O_RDONLY | os.O_NONBLOCK)) as fifo:
            mstool.run(small_graph, "-o", "fifo")
            assert fifo.read() == TSV
        assert Path("fifo").is_fifo()

    @pytest.mark.parametrize(
        ("name", "cause"),
        [
            ("absent/forest.tsv", "No such file or directory"),
            (".", "Is a directory"),
            ("/dev/full", "No space left on device"),
        ],
    )
    def test_a_write_error_names_the_path(self, mstool, small_graph, name, cause):
        assert mstool.run_failing(small_graph, "-o", name) == f"{name}: cannot write: {cause}\n"


@pytest.mark.any_device
class TestInterruption:
    @pytest.mark.parametrize("extension", ["tsv", "egr", "gr.gz"])
    def test_a_full_disk_keeps_the_old_file(self, mstool, road_graph, extension):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

        old_file = Path(f"forest.{extension}")
        old_file.write_text("old")
        message = mstool.run_failing(road_graph, "-o", old_file, preexec_fn=limit_file_size)
        assert message == f"{old_file}: cannot write: File too large\n"
        assert old_file.read_text() == "old"
        assert sorted(os.listdir()) == [old_file.name, road_graph.name]

    @pytest.mark.parametrize("arguments", ["--help", "roads.gr roads.gr", "roads.gr --top 9999"])
    def test_a_full_standard_output_is_reported_once(self, mstool, road_graph, arguments):
        with open("/dev/full", "w") as full:
            message = mstool.run_failing(*arguments.split(), stdout=full)
        assert message == "(standard output): cannot write: No space left on device\n"

    @pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
    def test_a_signal_during_the_write_keeps_the_old_file(self, mstool, signal_number):
        def restore_default_handler():  # a background job inherits SIG_IGN
            signal.signal(signal_number, signal.SIG_DFL)

        old_file = Path("grid.tsv.gz")
        old_file.write_text("old")
        command = [mstool.binary, "generate", "grid", "1e8", "--threads", "2", "-o", old_file]
        with subprocess.Popen(command, preexec_fn=restore_default_handler) as process:
            while process.poll() is None and not any(
                temp_file.stat().st_size for temp_file in Path().glob(".mstool-*")
            ):
                os.sched_yield()
            process.send_signal(signal_number)
        assert process.returncode == -signal_number
        assert (os.listdir(), old_file.read_text()) == ([old_file.name], "old")
