"""String vertices in solve_edges and solve_file, and in every query."""

from pathlib import Path

import numpy as np
import pytest

import mstool
from reference import NAMES, generate_named_edges, to_rows

NULLABLE_STRING = np.dtypes.StringDType(na_object=None)
UNUSED_AND_NAMES = ["unused", *reversed(NAMES)]

# The module that each kind of column needs, and its constructor.
COLUMN_KINDS = {
    "list": ("numpy", lambda np, values: values),
    "U": ("numpy", lambda np, values: np.array(values)),
    "object": ("numpy", lambda np, values: np.array(values, object)),
    "StringDType": ("numpy", lambda np, values: np.array(values, NULLABLE_STRING)),
    "pandas": ("pandas", lambda pd, values: pd.Series(values)),
    "pandas object": ("pandas", lambda pd, values: pd.Series(values, dtype=object)),
    "pandas python": ("pandas", lambda pd, values: pd.Series(values, dtype="string[python]")),
    "pandas index": ("pandas", lambda pd, values: pd.Index(values)),
    "pandas categorical": ("pandas", lambda pd, values: pd.Categorical(values, UNUSED_AND_NAMES)),
    "polars": ("polars", lambda pl, values: pl.Series(values)),
    "polars enum": (
        "polars",
        lambda pl, values: pl.Series(values, dtype=pl.Enum(UNUSED_AND_NAMES)),
    ),
    "polars categorical": ("polars", lambda pl, values: pl.Series(values, dtype=pl.Categorical)),
    "pyarrow": ("pyarrow", lambda pa, values: pa.array(values)),
}


@pytest.fixture(params=COLUMN_KINDS)
def create_column(request):
    module_name, create = COLUMN_KINDS[request.param]
    module = pytest.importorskip(module_name)
    return lambda values: create(module, values)


def test_string_columns(rng, device, create_column):
    u, v, weights, expected = generate_named_edges(rng)
    for targets in (create_column(v), v):
        forest = mstool.solve_edges(create_column(u), targets, weights, device=device)
        assert to_rows(*forest.edges, forest.indices) == expected
        assert forest.ids.tolist() == NAMES
    bottlenecks = forest.bottlenecks(create_column([expected[0][0]]), expected[0][1])
    assert to_rows(*bottlenecks[:3]) == [expected[0][:3]]


@pytest.mark.any_device
def test_missing_name(create_column):
    with pytest.raises(ValueError, match="targets has a missing value in row 1"):
        mstool.solve_edges(["7", "7"], create_column(["ash", None]))


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("arrays", "options", "error", "message"),
    [
        ((["a", 1.5], ["b", "c"]), {}, TypeError, "sources must .* integers, but row 1 is 1.5"),
        (([True, "a"], ["b", "c"]), {}, TypeError, "row 0 is True"),
        ((["a", "b"], ["b", ""]), {}, ValueError, "targets has an empty name in row 1"),
        ((["a\0b"], ["b"]), {}, ValueError, "NUL"),
        ((["a" * 70_000], ["b"]), {}, ValueError, "64 KiB|65536"),
        ((["\ud800"], ["b"]), {}, UnicodeEncodeError, "surrogate"),
        ((["a"], [0.5]), {}, TypeError, "targets must be one dimension of strings or integers"),
        ((["a", "b"], ["c"]), {}, ValueError, "sources has length 2, expected 1"),
        ((["a"], ["b"]), {"vertices": 2}, ValueError, "vertices applies to integer ids"),
    ],
)
def test_invalid_names(arrays, options, error, message):
    with pytest.raises(error, match=message):
        mstool.solve_edges(*arrays, **options)


def test_integers_beside_names_are_names(device):
    forest = mstool.solve_edges([10, 9], ["x", "10"], device=device)
    assert forest.ids.tolist() == ["10", "9", "x"]


@pytest.mark.parametrize(
    "sources", [[7, "é"], [b"7", "é".encode()], np.array([b"7", "é".encode()])], ids=repr
)
def test_integers_and_bytes_in_a_column_are_names(device, sources):
    forest = mstool.solve_edges(sources, ["é", "7"], [2, 1], device=device)
    assert to_rows(*forest.edges) == to_rows(*forest.path(7, "é".encode())) == [("7", "é", 1)]


def test_integer_categoricals_are_ids(device):
    pd = pytest.importorskip("pandas")
    forest = mstool.solve_edges(pd.Categorical([10, 9]), pd.Series([30, 10]), device=device)
    assert to_rows(*forest.edges) == [(9, 10, 1), (10, 30, 1)]


def test_queries_take_and_return_names(device):
    forest = mstool.solve_edges([*"abcx"], [*"bcay"], [1, 2, 5, 3], device=device)
    assert to_rows(*forest.top(1, among="graph")) == [("a", "c", 5)]
    assert sorted(to_rows(*forest.get_unsorted_edges())) == sorted(to_rows(*forest.edges))
    bottlenecks = forest.bottlenecks("a", np.array([["c", "x"], ["a", "b"]]))
    assert bottlenecks.u.tolist() == [["b", None], [None, "a"]]
    for vertex in ("z", 0):
        with pytest.raises(ValueError, match=f"v: the graph has no vertex {vertex!r}"):
            forest.bottlenecks("a", vertex)


def test_named_file(rng, device):
    u, v, weights, expected = generate_named_edges(rng)
    mstool.solve_edges(u, v, weights, device=device).write("forest.csv")
    forest = mstool.solve_file("forest.csv", device=device)
    assert to_rows(*forest.edges) == [row[:3] for row in expected]
    Path("numbers.txt").write_text("10 9 1\n")
    assert mstool.solve_file("numbers.txt", names=True, device=device).ids.tolist() == ["10", "9"]
