"""The record parser against Python's csv module, with a chunk boundary at every byte."""

import csv
import io
import os
import random
import subprocess

import pytest

DUMP_RECORDS = os.environ.get("DUMP_RECORDS", "build/tests/fuzz/dump_records")


def parse_with_every_chunk_size(tmp_path, text, separator):
    """Returns the records, and whether the last is incomplete. All chunk sizes must agree."""
    path = tmp_path / "table"
    path.write_bytes(text.encode())
    output = subprocess.check_output([DUMP_RECORDS, path, separator], text=True).splitlines()
    assert len(output) == len(text.encode())
    assert len(set(output)) == 1, text
    *records, suffix = output[0].split(";")
    rows = [[bytes.fromhex(field).decode() for field in row.split(",")[:-1]] for row in records]
    return rows, suffix == "!"


def make_field(generator):
    pieces = ["1", "23", "é", "a b", ",", ";", "\t", '"', '""', "\n", "\r\n", "\n# c", "\n1,2,3\n"]
    return "".join(generator.choices(pieces, k=generator.choice([0, 1, 1, 2, 5])))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("seed", range(10))
def test_records_from_the_csv_writer(tmp_path, separator, seed):
    generator = random.Random(seed)
    stream = io.StringIO(newline="")
    csv.writer(
        stream,
        delimiter=separator,
        quoting=generator.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=generator.choice(["\n", "\r\n"]),
    ).writerows([make_field(generator) for _ in range(3)] for _ in range(seed * 4 + 2))
    text = stream.getvalue()[: -1 if seed % 2 else None]
    # The parser trims each field, and leaves its quotes doubled.
    expected = [
        [field.strip(" \t\r").replace('"', '""') for field in row]
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    ]
    assert parse_with_every_chunk_size(tmp_path, text, separator) == (expected, False)


@pytest.mark.parametrize("seed", range(40))
def test_record_boundaries_with_arbitrary_quotes(tmp_path, seed):
    """A quote within a field is literal, and a quoted field may never be closed."""
    generator = random.Random(seed)
    text = "".join(generator.choices('a,"\n', weights=[3, 3, 3, 2], k=80)) + "\n"
    # A last line is a record of its own unless it continues a quoted field.
    *expected, last = csv.reader(io.StringIO(text + "end\n", newline=""))
    actual, is_incomplete = parse_with_every_chunk_size(tmp_path, text, ",")
    assert is_incomplete == (last != ["end"])
    assert [len(row) for row in actual] == [max(len(row), 1) for row in expected]
