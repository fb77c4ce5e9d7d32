"""Helpers that create graph files, and extract forests from the command's results."""

import json
import struct
from pathlib import Path

import pytest

# A triangle, and the forest that most of the reader tests expect.
DIMACS = b"p sp 3 3\na 1 2 4\na 2 3 6\na 3 1 9\n"
FOREST = [(1, 2, 4), (2, 3, 6)]
FOREST_FROM_0 = [(0, 1, 4), (1, 2, 6)]
UNIT_FOREST = [(1, 2, 1), (2, 3, 1)]


def write_file(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def make_matrix(kind, body):
    return f"%%MatrixMarket matrix {kind}\n{body}"


def pack_ecl(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


def pack_galois(header, body_layout="", *body):
    """`header` has the 64-bit words, including the row ends."""
    return struct.pack(f"<{len(header)}Q{body_layout}", *header, *body)


def get_top_edges(result):
    return sorted((edge["u"], edge["v"], edge["weight"]) for edge in result["top"])


def solve_forest(mstool, *arguments, **options):
    return get_top_edges(mstool.solve("--top", 99, *arguments, **options))


def check_forests(mstool, cases):
    """Reads `cases`, {name: (content, forest[, warning])}, in one run. Checks every warning too."""
    names = [write_file(name, case[0]) for name, case in cases.items()]
    process = mstool.run_on_device("--json", "--top", 99, *names)
    results = map(json.loads, process.stdout.splitlines())
    actual = {result["file"]: get_top_edges(result) for result in results}
    assert actual == {name: case[1] for name, case in cases.items()}
    expected_warnings = [(name, case[2]) for name, case in cases.items() if len(case) > 2]
    for (name, expected), line in zip(expected_warnings, process.stderr.splitlines(), strict=True):
        assert name in line and expected in line


def check_errors(mstool, cases):
    """Reads `cases`, {name: (content, *parts of the message)}. The first part follows the name."""
    names = [write_file(name, case[0]) for name, case in cases.items()]
    messages = mstool.run_failing(*names).splitlines()
    for (name, (_, cause, *parts)), message in zip(cases.items(), messages, strict=True):
        assert name + cause in message and all(part in message for part in parts), message


def require_libarchive(mstool):
    if b"libarchive (Debian" in mstool.run("-", input=b"BZh", status=1).stderr:
        pytest.skip("this build has no libarchive")
