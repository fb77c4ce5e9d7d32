"""Corrupt and truncated compressed streams and archives, and the names of archive members."""

import bz2
import gzip
import io
import json
import lzma
import os
import random
import struct
import tarfile
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.any_device

# An edge list has no counts that would reveal lost rows, so only the decoder can detect the loss.
FIRST_ROWS = b"1 2 10\n2 3 20\n"
LAST_ROWS = b"3 4 30\n4 5 40\n"
TOTAL_WEIGHT = 100
# The bundle's graph comes last. If it is lost, the first member passes for the graph.
BUNDLE = {
    "N/N_b.mtx": FIRST_ROWS,
    "N/N.mtx": b"%%MatrixMarket matrix coordinate integer general\n3 3 2\n1 2 40\n2 3 60\n",
}
TAR_BLOCK = 512


def compress_zstd(data):
    """Returns a frame with one raw block and no checksum, since Python has no zstd compressor."""
    block_header = (len(data) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + block_header + data


COMPRESSORS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": compress_zstd,
}


def create_tar(members, tar_format=tarfile.PAX_FORMAT):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tar_format, encoding="utf-8") as archive:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return buffer.getvalue()


class UnseekableBuffer(io.BytesIO):
    """Makes zipfile write data descriptors, as it does to a pipe."""

    def seek(self, *arguments):
        raise OSError


def create_zip(members, method=zipfile.ZIP_DEFLATED, buffer_type=io.BytesIO, force_zip64=False):
    buffer = buffer_type()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            with archive.open(name, "w", force_zip64=force_zip64) as member:
                member.write(data)
    return buffer.getvalue()


def flip_bit(data, offset):
    return data[:offset] + bytes([data[offset] ^ 0x04]) + data[offset + 1 :]


@pytest.fixture(autouse=True)
def require_libarchive(mstool):
    if b"libarchive" in mstool.run("-", input=b"BZh", status=1).stderr:
        pytest.skip("this build has no libarchive")


def solve_files(mstool, contents, status):
    """Solves all in one process. Returns the totals of the accepted files, and the error lines."""
    names = [f"{index}.data" for index in range(len(contents))]
    for name, content in zip(names, contents, strict=True):
        Path(name).write_bytes(content)
    result = mstool.run_on_device("--json", "--quiet", *names, status=status)
    rows = map(json.loads, result.stdout.splitlines())
    totals = [row["total_weight"] for row in rows if "error" not in row]
    return totals, result.stderr.splitlines()


def assert_all_rejected(mstool, contents, format_name):
    totals, errors = solve_files(mstool, contents, status=1)
    assert totals == []
    assert len(errors) == len(contents)
    assert [error for error in errors if f"the {format_name} data is" not in error] == []


@pytest.mark.parametrize("format_name", COMPRESSORS)
class TestLaterStream:
    @pytest.fixture
    def streams(self, format_name):
        return [COMPRESSORS[format_name](rows) for rows in (FIRST_ROWS, LAST_ROWS, b"")]

    def test_valid_streams_are_concatenated(self, mstool, streams):
        first, last, empty = streams
        contents = [first + last, empty + first + empty + last + empty]
        assert solve_files(mstool, contents, status=0) == ([TOTAL_WEIGHT] * 2, [])

    def test_an_empty_stream_is_an_empty_file(self, mstool, streams):
        assert mstool.run_failing("-", input=streams[2]) == mstool.run_failing("-", input=b"")

    def test_truncation_at_any_byte_is_rejected(self, mstool, format_name, streams):
        first, last, _ = streams
        contents = [first + last[:size] for size in range(1, len(last))]
        assert_all_rejected(mstool, [*contents, first[:-1], first[:12]], format_name)

    def test_corruption_at_any_byte_is_rejected_or_harmless(self, mstool, format_name, streams):
        first, last, _ = streams
        checked_size = len(last) - len(LAST_ROWS) if format_name == "zstd" else len(last)
        contents = [first + flip_bit(last, offset) for offset in range(checked_size)]
        totals, errors = solve_files(mstool, contents, status=1)
        assert set(totals) <= {TOTAL_WEIGHT}
        assert [error for error in errors if f"the {format_name} data is" not in error] == []

    def test_trailing_data_is_rejected(self, mstool, format_name, streams):
        trailers = [b"\n", LAST_ROWS, bytes(200_000) + LAST_ROWS]
        assert_all_rejected(mstool, [streams[0] + trailer for trailer in trailers], format_name)


@pytest.mark.parametrize("format_name", ["gzip", "bzip2", "xz"])
def test_zero_padding_is_accepted(mstool, format_name):
    data = COMPRESSORS[format_name](FIRST_ROWS + LAST_ROWS) + bytes(200_000)
    assert mstool.solve("-", input=data)["total_weight"] == TOTAL_WEIGHT


def test_nested_bzip2_is_validated(mstool):
    assert_all_rejected(mstool, [bz2.compress(bz2.compress(FIRST_ROWS) + b"BZx")], "bzip2")


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_tar_with_a_missing_member_is_rejected(mstool, compress):
    data = create_tar(BUNDLE)
    header = 2 * TAR_BLOCK  # of the second member
    contents = [
        data[:header],
        data[: header + 100],
        data[:header] + bytes(TAR_BLOCK) + data[header + TAR_BLOCK :],
        flip_bit(data, header + 3),
        create_tar({"a.txt": FIRST_ROWS}) + data,
    ]
    assert mstool.solve("-", input=compress(data))["total_weight"] == TOTAL_WEIGHT
    assert_all_rejected(mstool, [compress(content) for content in contents], "tar")


def test_a_tar_may_have_stale_data_in_its_last_record(mstool):
    """SuiteSparse's archives do, including copies of earlier headers."""
    data = create_tar(BUNDLE)
    marker_end = 6 * TAR_BLOCK
    data = data[:marker_end] + data[: len(data) - marker_end]
    assert mstool.solve("-", input=data)["total_weight"] == TOTAL_WEIGHT


@pytest.mark.parametrize(
    "options",
    [{}, {"method": zipfile.ZIP_STORED}, {"buffer_type": UnseekableBuffer}, {"force_zip64": True}],
    ids=["deflated", "stored", "streamed", "zip64"],
)
def test_a_zip_with_a_missing_member_is_rejected(mstool, options):
    data = create_zip({"N/": b"", **BUNDLE, "empty/": b""}, **options)
    header = data.index(b"N/N.mtx") - 30
    directory = data.index(b"PK\1\2")
    contents = [flip_bit(data, header), flip_bit(data, header + 2), data[:header], data[:directory]]
    assert mstool.solve("-", input=data)["total_weight"] == TOTAL_WEIGHT
    assert_all_rejected(mstool, contents, "zip")


def test_a_zip_member_is_verified_even_if_it_is_not_selected(mstool):
    members = {"a.txt": b"Not a graph\n" * 100_000, "b.txt": FIRST_ROWS}
    data = create_zip(members, zipfile.ZIP_STORED)
    assert mstool.solve("-", input=data)["total_weight"] == 30
    assert_all_rejected(mstool, [flip_bit(data, 50)], "zip")


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
@pytest.mark.parametrize(
    "create_archive",
    [create_zip, create_tar, lambda members: create_tar(members, tarfile.GNU_FORMAT)],
    ids=["zip", "pax", "gnu"],
)
def test_member_names_may_be_non_ascii(mstool, create_archive, locale):
    environment = os.environ | {"LC_ALL": locale}
    data = create_archive({"größe/道路.gr": b"p sp 2 1\na 1 3 5\n"})
    assert "größe/道路.gr".encode() in mstool.run_failing("-", input=data, env=environment)
    data = create_archive({name.replace("N", "Ñ"): content for name, content in BUNDLE.items()})
    assert mstool.solve("-", input=data, env=environment)["total_weight"] == TOTAL_WEIGHT


class TestParallelGzip:
    """The file is large enough, and the threads are many enough, for parallel inflation."""

    EDGE_COUNT = 60_000
    THREADS = ("--threads", 8)

    @pytest.fixture
    def path_graph(self):
        """Returns the text of a path, whose comments compress poorly, and its total weight."""
        generator = random.Random(1)
        weights = [generator.randrange(10**6) for _ in range(self.EDGE_COUNT)]
        lines = [f"p sp {self.EDGE_COUNT + 1} {self.EDGE_COUNT}\n"]
        for u, weight in enumerate(weights, 1):
            lines.append(f"a {u} {u + 1} {weight}\nc {generator.randbytes(32).hex()}\n")
        return "".join(lines).encode(), sum(weights)

    def test_every_layout_gives_the_same_result(self, mstool, path_graph):
        text, total_weight = path_graph
        members = [gzip.compress(text[i : i + 65280], 1) for i in range(0, len(text), 65280)]
        Path("single.gz").write_bytes(gzip.compress(text, 1))
        Path("members.gz").write_bytes(b"".join(members) + bytes(1000))
        Path("bundle.tar.gz").write_bytes(gzip.compress(create_tar({"a.gr": text}), 1))
        results = mstool.solve_all(*self.THREADS, "single.gz", "members.gz", "bundle.tar.gz")
        results.append(mstool.solve(*self.THREADS, "--memory", "256M", "single.gz"))
        assert [result["total_weight"] for result in results] == [total_weight] * 4

    def test_errors_match_the_serial_decoder(self, mstool, path_graph):
        data = gzip.compress(path_graph[0], 1)
        contents = [flip_bit(data, len(data) + offset) for offset in (-len(data) // 2, -8, -4)]
        contents += [data[:-1], data[: -len(data) // 8], data + b"trailing data"]
        names = [f"{index}.gz" for index in range(len(contents))]
        for name, content in zip(names, contents, strict=True):
            Path(name).write_bytes(content)
        errors = mstool.run_failing(*self.THREADS, *names)
        assert errors.count("the gzip data is") == len(contents)
        assert errors == mstool.run_failing("--threads", 1, *names)
