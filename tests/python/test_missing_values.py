"""Each kind of missing value, in each entry point."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import mstool

nx = pytest.importorskip("networkx")
pd = pytest.importorskip("pandas")

pytestmark = pytest.mark.any_device

MISSING_VALUES = [None, math.nan, pd.NA, pd.NaT, Decimal("NaN")]
CALLS = {
    "id": lambda value: mstool.solve_edges([1, value], [2, 3]),
    "name": lambda value: mstool.solve_edges(["a", "b"], ["b", value]),
    "weight": lambda value: mstool.solve_edges([1, 2], [2, 3], [1, value]),
    "CSR weight": lambda value: mstool.solve_csr([0, 1, 2], [1, 0], [1, value]),
    "table id": lambda value: mstool.solve_table({"u": [1, value], "v": [2, 3]}),
    "table name": lambda value: mstool.solve_table(pd.DataFrame({"u": ["a", value], "v": "b"})),
    "table weight": lambda value: mstool.solve_table({"u": [1, 2], "v": [2, 3], "w": [1, value]}),
    "attribute": lambda value: mstool.solve_graph(
        nx.Graph([(0, 1, {"weight": 1}), (1, 2, {"weight": value})])
    ),
    "matrix name": lambda value: mstool.solve_distances([5], names=["a", value]),
    "coordinate": lambda value: mstool.solve_points([[0, 1], [2, value]]),
}


@pytest.mark.parametrize("call", CALLS)
def test_missing_value_raises_with_its_row(call):
    for value in MISSING_VALUES:
        with pytest.raises(ValueError, match=r"(?=.*\b(row|entry|index) 1\b).*(missing|NaN)"):
            CALLS[call](value)


def test_missing_endpoint_of_a_networkx_graph():
    edges = pd.DataFrame({"source": ["a", "b"], "target": [None, None]}, dtype="string")
    with pytest.raises(ValueError, match="index 1 is the missing value <NA>"):
        mstool.solve_graph(nx.from_pandas_edgelist(edges))


def test_missing_distance_is_no_edge():
    for value in MISSING_VALUES:
        rows = [[0, value, 3], [value, 0, 2], [3, 2, 0]]
        for matrix in (rows, pd.DataFrame(rows, dtype=object), [value, 3, 2]):
            assert mstool.solve_distances(matrix).edges.weight.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ([Decimal(2**53 + 1), 2], 2**53 + 3),
        ([Decimal("0.25"), Fraction(1, 2)], 0.75),
        (np.array([np.int8(1), True], object), 2),
    ],
)
def test_objects_that_are_not_missing(weights, expected):
    assert repr(mstool.solve_edges([1, 2], [2, 3], weights).total) == repr(expected)
