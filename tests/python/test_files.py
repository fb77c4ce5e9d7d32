"""solve_file: vertex ids, read options, batches, errors and warnings."""

import errno
import os
import struct
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import mstool
from reference import generate_edges, to_rows


@pytest.fixture
def solve_text(device):
    def write_and_solve(text, name="graph.txt", **options):
        Path(name).write_text(text)
        return mstool.solve_file(Path(name), device=device, **options)

    return write_and_solve


def test_columns_and_source(device):
    with ZipFile("roads.zip", "w") as archive:
        archive.writestr("roads.csv", "year,from,to,km\n2001,7,3,2.5\n1999,3,9,1\n1950,9,7,4\n")
    forest = mstool.solve_file("roads.zip", columns="from,to,year", device=device)
    assert to_rows(*forest.edges) == [(7, 9, 1950), (3, 9, 1999)]
    assert forest.ids.tolist() == [3, 7, 9]
    assert forest.source == ("edgelist", "roads.csv", "from", "to", "year")
    with pytest.raises(ValueError, match="indices requires a forest of arrays"):
        _ = forest.indices


@pytest.mark.parametrize("max_id", [2**63 - 1, 2**63, 2**64 - 1])
@pytest.mark.parametrize("are_consecutive", [False, True])
def test_64_bit_ids(solve_text, max_id, are_consecutive):
    ids = low, middle, high = [max_id - 2 if are_consecutive else 5, max_id - 1, max_id]
    forest = solve_text(f"{high} {low} 3\n{middle} {high} 4\n{low} {middle} 9\n")
    assert forest.ids.tolist() == ids
    assert to_rows(*forest.edges) == [(low, high, 3), (middle, high, 4)]
    assert to_rows(*forest.top(1)) == [(middle, high, 4)]
    assert to_rows(*forest.top(1, among="graph")) == [(low, middle, 9)]
    assert forest.clusters(count=2).tolist() == [0, 1, 0]
    for u in (ids, forest.ids, [forest.ids[0], middle, high]):
        bottlenecks = forest.bottlenecks(u, high)
        assert to_rows(*bottlenecks[:3]) == [(low, high, 3), (middle, high, 4), (0, 0, 0)]
    id_arrays = forest.ids, *forest.edges[:2], *forest.top(1)[:2], *bottlenecks[:2]
    assert {array.dtype.name for array in id_arrays} == {"int64" if max_id < 2**63 else "uint64"}


def test_id_dtype_depends_on_isolated_vertices_too(solve_text):
    forest = solve_text(f"1 2 3\n{2**63} {2**63} 4\n")
    assert forest.edges.u.dtype == forest.ids.dtype == np.uint64


def test_declared_ids_are_not_enumerated_for_edges(solve_text):
    forest = solve_text(f"p sp {2**63 - 1} 1\na 1 {2**63 - 1} 5\n", "sparse.gr")
    assert (to_rows(*forest.edges), forest.edges.v.dtype) == ([(1, 2**63 - 1, 5)], np.int64)
    assert forest.source == ("dimacs", None, None, None, None)


def test_header(solve_text):
    text = "0,1,2\n5,6,10\n6,7,20\n"
    with pytest.raises(ValueError, match="; header=True .*; header=False "):
        solve_text(text)
    assert solve_text(text, header=True).total == 30
    assert solve_text(text, header=False).total == 32
    with pytest.raises(TypeError, match="header must be True, False or None, not 0"):
        solve_text(text, header=0)


def test_decimal(solve_text):
    text = "u;v;weight\n1;2;1,500\n2;3;2,250\n"
    with pytest.raises(ValueError, match="; decimal='.' or decimal=','"):
        solve_text(text)
    assert solve_text(text, decimal=",").total == 3.75
    assert solve_text(text, decimal=".").total == 3750
    with pytest.raises(ValueError, match="decimal must be"):
        solve_text(text, decimal="comma")


def test_weight_type(device):
    """A Galois file with 2 vertices and the arcs 0->1 and 1->0."""
    Path("galois.gr").write_bytes(struct.pack("<6Q2I2f", 1, 4, 2, 2, 1, 2, 1, 0, 2.5, 2.5))
    with pytest.raises(ValueError, match="; weight_type="):
        mstool.solve_file("galois.gr", device=device)
    assert mstool.solve_file("galois.gr", weight_type="float32", device=device).total == 2.5
    assert mstool.solve_file("galois.gr", weight_type="int32", device=device).total == 0x40200000
    with pytest.raises(ValueError, match="float16"):
        mstool.solve_file("galois.gr", weight_type="float16", device=device)


def test_bipartite(solve_text):
    text = "%%MatrixMarket matrix coordinate integer general\n1 2 2\n1 1 4\n1 2 5\n"
    with pytest.raises(ValueError, match="; bipartite=True "):
        solve_text(text, "wide.mtx")
    assert to_rows(*solve_text(text, "wide.mtx", bipartite=True).edges) == [(1, 2, 4), (1, 3, 5)]


def test_files_that_exceed_memory_are_batched_and_arrays_rejected(rng, device, solve_text):
    graph = generate_edges(rng, 1000, 400_000)
    in_core = solve_text("%d %d %d\n" * 400_000 % tuple(np.stack(graph, 1).flat))
    batched = mstool.solve_file("graph.txt", device=device, memory=8 << 20)
    assert to_rows(*batched.edges) == to_rows(*in_core.edges)
    assert len(in_core.top(1, among="graph").u) == 1
    with pytest.raises(ValueError, match="forest"):
        batched.top(1, among="graph")
    with pytest.raises(RuntimeError if device == "gpu" else MemoryError, match="8 MiB.*; memory="):
        mstool.solve_edges(*graph, device=device, memory=8 << 20)


def test_warnings(solve_text):
    with pytest.warns(UserWarning, match="^zero.gr: .*from 0"):
        assert solve_text("p sp 3 1\na 0 1 5\n", "zero.gr").ids.tolist() == [0, 1, 2]
    with pytest.warns(UserWarning, match="; columns='U,V"):
        assert solve_text("source,target,name,lanes\n1,2,main,\n").total == 1


def test_parse_error_names_the_line(solve_text):
    with pytest.raises(ValueError, match=r"^bad.gr:2: vertex 4 is outside 1\.\.3$"):
        solve_text("p sp 3 1\na 1 4 5\n", "bad.gr")


@pytest.mark.parametrize(
    ("path", "error", "expected_errno"),
    [
        (b"missing.gr", FileNotFoundError, errno.ENOENT),
        (b"file/graph.gr", NotADirectoryError, errno.ENOTDIR),
        (b"loop", OSError, errno.ELOOP),
    ],
)
def test_system_errors(device, path, error, expected_errno):
    Path("file").touch()
    Path("loop").symlink_to("loop")
    with pytest.raises(error, match=f"{path.decode()}: ") as raised:
        mstool.solve_file(path, device=device)
    assert raised.value.errno == expected_errno


def test_summarize_files(device):
    Path("a.txt").write_text("1 2 -5\n2 3 4\n3 1 7\n8 9 1\n")
    Path("empty.gr").write_text("p sp 2 0\n")
    Path("bad.gr").write_text("p sp 3 1\na 1 4 5\n")
    rows = mstool.summarize_files(
        ["a.txt", Path("bad.gr"), "empty.gr"], magnitudes=True, device=device
    )
    assert [row.pop("total_ms") is None for row in rows] == [False, True, False]
    assert [tuple(row.values()) for row in rows] == [
        ("a.txt", 5, 4, 2, 3, 10, 1, 2, 5, device, None),
        ("bad.gr", *[None] * 9, "bad.gr:2: vertex 4 is outside 1..3"),
        ("empty.gr", 2, 0, 2, 0, 0, None, None, None, device, None),
    ]


def test_weight_attribute(solve_text, monkeypatch):
    directory = Path(os.environ["MSTOOL"]).parent
    if not (directory / "mstool-igraph").exists():
        pytest.skip("requires mstool-igraph")
    monkeypatch.setenv("PATH", str(directory))
    text = "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 weight 3 km 4 ] ]"
    assert [solve_text(text, "a.gml", weight=name).total for name in (None, "km")] == [3, 4]


def test_matrix_format(solve_text):
    text = "0,0,5\n0,0,7\n5,7,0\n"
    with pytest.raises(ValueError, match="; format='distance' .*; format='adjacency' "):
        solve_text(text)
    assert [solve_text(text, format=name).total for name in ("distance", "adjacency")] == [5, 12]
