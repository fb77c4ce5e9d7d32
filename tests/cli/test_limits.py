"""Malformed and huge files give their result or a clear error within 1 GiB of address space."""

import gzip
import os
import resource

import pytest

from graph_files import make_matrix, pack_ecl, pack_galois, write_file

GIB = 1 << 30
MIB = 1 << 20
BILLIONS = 2_000_000_000


@pytest.fixture
def limit_options(mstool):
    """Options that limit a run, except under sanitizers and CUDA, which reserve more."""
    if os.environ.get("MSTOOL_SANITIZED") == "1" or mstool.device == "gpu":
        return {}
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (GIB, GIB))}


def make_gzip_bomb(start, filler):
    """Returns a few MB of gzip that expand to `start` and then 2 GiB of `filler`."""
    block = gzip.compress(filler * (MIB // len(filler)))
    return gzip.compress(start) + block * (2 * GIB // MIB)


@pytest.mark.parametrize("vertices", [2**31 - 1, 2**40])
def test_vertices_without_edges_cost_nothing(mstool, limit_options, vertices):
    files = [
        write_file("a.gr", f"p sp {vertices} 1\na 1 {vertices} 5\n"),
        write_file(
            "a.mtx",
            make_matrix("coordinate real general", f"{vertices} {vertices} 1\n{vertices} 1 5"),
        ),
        write_file("a.graph", f"{vertices} 1 1\n2 5\n1 5\n"),
    ]
    results = mstool.solve_all(*files, **limit_options)
    assert [(result["components"], result["total_weight"]) for result in results] == [
        (vertices - 1, 5)
    ] * 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.gr", f"p sp 9 {2**62}\na 1 2 5\n", "but the file has 1;"),
        ("a.mtx", make_matrix("coordinate pattern general", f"9 9 {BILLIONS}\n1 2"), "file has 1;"),
        ("b.mtx", make_matrix("array real general", f"{BILLIONS} {BILLIONS}\n1\n"), "file has 1;"),
        ("a.graph", f"{BILLIONS} {BILLIONS}\n2\n1\n", "but the file has 2;"),
        ("a.egr", pack_ecl(BILLIONS, BILLIONS, 0, 1), "too short"),
        ("b.gr", pack_galois([1, 4, BILLIONS, 2**50, 1]), "too short"),
    ],
    ids=["dimacs", "coordinates", "array", "metis", "ecl", "galois"],
)
def test_a_false_header_is_rejected(mstool, limit_options, name, content, cause):
    assert cause in mstool.run_failing(write_file(name, content), **limit_options)


@pytest.mark.parametrize("start", ["c a long comment", "p sp 2 1\na 1 2 ", "1 2\n2 3\n4"])
def test_a_line_of_2_gb_is_rejected(mstool, limit_options, start):
    os.truncate(write_file("sparse", start + "7" * 20), 2 * GIB)
    line = start.count("\n") + 1
    assert f":{line}: the line is longer than the limit" in mstool.run_failing(
        "sparse", **limit_options
    )


@pytest.mark.parametrize(
    ("name", "start", "filler", "cause"),
    [
        ("zeros.gz", b"", b"\0", "unknown file format"),
        ("zeros.egr.gz", b"", b"\0", "has data after"),
        ("zeros.gr.gz", b"p sp 2 1\na 1 2 3\n", b"\0", ":3: the line is longer"),
        ("whitespace.graph.gz", b"2 1\n", b" ", ":2: the line is longer"),
        ("endless.graph.gz", b"2 1\n", b"2 ", "has millions more"),
    ],
    ids=["zeros", "binary", "after_a_graph", "whitespace", "neighbors"],
)
def test_a_gzip_bomb_is_rejected(mstool, limit_options, name, start, filler, cause):
    assert cause in mstool.run_failing(
        write_file(name, make_gzip_bomb(start, filler)), **limit_options
    )


def test_a_metis_line_may_be_longer_than_any_other(mstool, limit_options):
    leaves = range(2, 700_002)
    hub = " ".join(f"{leaf} {leaf % 10}" for leaf in leaves)
    assert len(hub) > 4 * MIB
    rest = "".join(f"1 {leaf % 10}\n" for leaf in leaves)
    result = mstool.solve(
        write_file("star.graph", f"{leaves[-1]} {len(leaves)} 1\n{hub}\n{rest}"), **limit_options
    )
    assert (result["components"], result["total_weight"]) == (1, sum(leaf % 10 for leaf in leaves))
