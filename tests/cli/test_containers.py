"""Compressed files and archives: detection, nesting and the choice of a member."""

import bz2
import gzip
import io
import lzma
import random
import struct
import tarfile
import zipfile
from pathlib import Path

import pytest

from graph_files import (
    DIMACS,
    FOREST,
    FOREST_FROM_0,
    make_matrix,
    pack_ecl,
    require_libarchive,
    solve_forest,
    write_file,
)

pytestmark = pytest.mark.any_device

MATRIX = make_matrix("coordinate integer general", "3 3 2\n1 2 4\n2 3 6\n").encode()
COORDINATES = make_matrix("array real general", "3 2\n1\n2\n3\n4\n5\n6\n").encode()
OTHER = b"7 8 9\n"


def make_zstd(data):
    """A frame of stored blocks, since Python has no compressor for it."""
    starts = range(0, len(data), 1 << 16)
    frame = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data))
    for start in starts:
        block = data[start : start + (1 << 16)]
        frame += (len(block) << 3 | (start == starts[-1])).to_bytes(3, "little") + block
    return frame


def make_tar(members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return stream.getvalue()


def make_zip(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return stream.getvalue()


COMPRESSORS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": make_zstd,
}
CONTAINERS = COMPRESSORS | {
    "tar": lambda data: make_tar({"graph": data}),
    "zip": lambda data: make_zip({"graph": data}),
}


def wrap_in_containers(mstool, data, containers):
    """`containers` is space-separated, with the innermost first."""
    for container in containers.split():
        if container != "gzip":
            require_libarchive(mstool)
        data = CONTAINERS[container](data)
    return data


@pytest.fixture(scope="module")
def long_list():
    """An edge list of several chunks. It declares no count that would reveal lost rows."""
    generator = random.Random(1)
    return "".join(f"{i} {i + 1} {generator.getrandbits(30)}\n" for i in range(60_000)).encode()


@pytest.mark.parametrize(
    "containers", [*CONTAINERS, "tar gzip", "tar bzip2", "xz tar zstd", "zip zip"]
)
def test_the_container_is_detected_by_content(mstool, containers):
    data = wrap_in_containers(mstool, DIMACS, containers)
    assert solve_forest(mstool, write_file("download", data)) == FOREST
    assert solve_forest(mstool, "-", input=data) == FOREST


@pytest.mark.parametrize("container", COMPRESSORS)
def test_every_member_of_a_stream_is_read(mstool, container, long_list):
    data = wrap_in_containers(mstool, long_list[:-1003], container) + wrap_in_containers(
        mstool, long_list[-1003:], container
    )
    expected = sum(map(int, long_list.split()[2::3]))
    assert mstool.solve(write_file("two", data))["total_weight"] == expected


def test_zeros_may_pad_gzip(mstool):
    assert solve_forest(mstool, "-", input=gzip.compress(DIMACS) + bytes(512)) == FOREST


def test_the_extension_is_found_before_a_compression_suffix(mstool):
    binary = pack_ecl(3, 2, 0, 1, 2, 2, 1, 2, 4, 6)
    from_zero = b"3 2 1\n1 4\n0 4 2 6\n1 6\n"
    assert solve_forest(mstool, write_file("a.egr.gz", gzip.compress(binary))) == FOREST_FROM_0
    assert solve_forest(mstool, write_file("a.graph.gz", gzip.compress(from_zero))) == FOREST_FROM_0
    like_utf16 = gzip.compress(pack_ecl(0xFEFF, 0, 0, *[0] * 0xFEFF))
    assert mstool.solve(write_file("b.egr.gz", like_utf16))["vertices"] == 0xFEFF


@pytest.mark.parametrize("containers", ["gzip", "bzip2", "xz", "zip", "tar gzip"])
def test_corruption_takes_precedence_over_a_parse_error(mstool, containers, long_list):
    data = bytearray(wrap_in_containers(mstool, b"1 x\n" + long_list[:200_000], containers))
    data[len(data) // 2] ^= 0x10
    assert "is corrupt" in mstool.run_failing(write_file("download", data))


def test_containers_nest_at_most_three_deep(mstool):
    assert (
        solve_forest(mstool, "-", input=wrap_in_containers(mstool, DIMACS, "gzip " * 3)) == FOREST
    )
    assert "more than 3 deep" in mstool.run_failing(
        write_file("deep", wrap_in_containers(mstool, DIMACS, "gzip " * 4))
    )


@pytest.mark.parametrize("archive", [make_tar, make_zip])
@pytest.mark.parametrize(
    "members",
    [
        {"N/N_coord.mtx": COORDINATES, "N/N_b.mtx": OTHER, "N/N.mtx": MATRIX, "N/N_x.mtx": OTHER},
        {"k/ent.k": OTHER, "k/meta.k": b"name: K\n", "k/out.k": b"% sym\n1 2 4\n2 3 6\n"},
        {"README": OTHER, "__MACOSX/._g.gr": OTHER, "about.txt": b"A road map\n", "g.gr": DIMACS},
        {"g.co": b"p aux sp co 1\nv 1 2 3\n", "g.gr.gz": gzip.compress(DIMACS)},
        {"g.csv": b"u,v,w\n\n# in km\n1,2,4\n2,3,6\n"},
        {"out.log": b"Finished\n", "g.tsv": b"Title\nMore\na\tb\tc\n1\t2\t4\n2\t3\t6\n"},
        {"g.graph": b"3 2 1\n2 4\n1 4 3 6\n2 6\n"},
    ],
    ids=["suitesparse", "konect", "prose", "coordinates", "csv", "title", "metis"],
)
def test_the_graph_is_selected(mstool, archive, members):
    require_libarchive(mstool)
    assert solve_forest(mstool, "-", input=archive(members)) == FOREST


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"a.gr": DIMACS, "b.txt": OTHER}, "several graphs (a.gr, b.txt)"),
        ({"e.csv": b"source,target\na,b\n", "n.csv": b"id,x\n0,4\n"}, "graphs (e.csv, n.csv)"),
        ({"a.gr": DIMACS, "out.tsv": b"vertex\tcluster\n1\t0\n"}, "graphs (a.gr, out.tsv)"),
        ({"A/A.mtx": MATRIX, "B/B.mtx": MATRIX}, "several graphs (A/A.mtx, B/B.mtx)"),
        ({"N/N.rb": OTHER, "notes": b"No graph here\n"}, "contains no graph"),
        ({"N/N_b.mtx": MATRIX, "N/N.mtx": COORDINATES}, ":2: the matrix is 3 x 2"),
        ({"g.gr": DIMACS + b"a 1 9 1\n"}, ":5: vertex 9 is outside 1..3 (in g.gr)"),
    ],
)
def test_an_archive_without_exactly_one_valid_graph_is_rejected(mstool, members, cause):
    require_libarchive(mstool)
    assert cause in mstool.run_failing(write_file("all.tar", make_tar(members)))


def test_an_edge_list_among_other_files_is_named(mstool):
    require_libarchive(mstool)
    members = {"about.txt": b"Roads from here to there\n", "g.txt": b"1 2 4\n"}
    process = mstool.run_on_device(write_file("all.tar", make_tar(members)))
    assert "of the archive's files, g.txt is read" in process.stderr
    assert "g.txt" in process.stdout


@pytest.mark.parametrize("threads", [2, 5])
def test_a_long_stream_with_and_without_read_ahead(mstool, threads):
    """With three or more threads, one inflates into a 4 MiB ring buffer, which this text wraps."""
    mstool.run("generate", "road", "2e5", "-o", "long.gr")
    text = Path("long.gr").read_bytes()
    compressed = gzip.compress(text, 1)
    options = ("--threads", threads)
    result = mstool.solve(*options, write_file("whole.gz", compressed))
    assert len(text) > 8 << 20
    assert result["total_weight"] == mstool.solve("long.gr")["total_weight"]
    assert "is truncated" in mstool.run_failing(*options, write_file("cut.gz", compressed[:-9999]))
    early_error = gzip.compress(text.replace(b"\na ", b"\na x", 1), 1)
    assert "is not a number" in mstool.run_failing(*options, write_file("bad.gz", early_error))
