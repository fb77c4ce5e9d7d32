"""A frame must be read as the same table is read from a CSV file."""

import numpy as np
import pytest

import mstool
from reference import to_rows

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

pytestmark = pytest.mark.any_device


def create_square(rng, size, kind):
    values = rng.integers(1, 9, (size, size))
    if kind != "asymmetric":
        values = np.triu(values, 1) + np.triu(values, 1).T
    if kind == "zero distance":
        values[0, 1] = values[1, 0] = 0
    return values


def describe_result(solve, source):
    try:
        forest = solve(source)
    except ValueError as error:
        return "asks about zeros" if "may be a distance" in str(error) else "rejected"
    return to_rows(*forest.edges)


@pytest.mark.parametrize("size", [2, 3, 4, 7])
@pytest.mark.parametrize("kind", ["distances", "zero distance", "asymmetric"])
@pytest.mark.parametrize("has_row_labels", [False, True])
@pytest.mark.parametrize("names", ["gfedcba", "uvwabcd"])
def test_square_table_equals_file(rng, size, kind, has_row_labels, names):
    labels = [*names[:size]]
    frame = pd.DataFrame(create_square(rng, size, kind), labels if has_row_labels else None, labels)
    frame.to_csv("table.csv", index=has_row_labels)
    expected = describe_result(lambda path: mstool.solve_file(path, header=True), "table.csv")
    tables = [frame, pd.read_csv("table.csv"), pl.read_csv("table.csv"), pa.table(frame)]
    if has_row_labels:
        tables += [frame.rename_axis("sample"), frame[labels[::-1]]]
    for table in tables:
        assert describe_result(mstool.solve_table, table) == expected


def test_square_table_with_default_labels():
    frame = pd.DataFrame([[0, 4, 3], [4, 0, 2], [3, 2, 0]])
    with pytest.raises(ValueError, match="square matrix.*; solve_distances.*; columns="):
        mstool.solve_table(frame)
    assert mstool.solve_table(frame, "1,2,3").ids.tolist() == [0, 2, 3, 4]
    edges = pd.DataFrame([[1, 2, 5], [2, 3, 6], [1, 3, 7]])
    for table in (edges, edges[::-1], edges[:2]):
        assert mstool.solve_table(table).total == 11


def test_square_stream_of_single_rows():
    table = pa.table({"": [*"abc"], "a": [0, None, 3], "b": [None, 0, 2], "c": [3, 2, 0]})
    for solve in (mstool.solve_table, mstool.solve_distances):
        reader = pa.RecordBatchReader.from_batches(table.schema, table.to_batches(1))
        assert to_rows(*solve(reader).edges) == [("b", "c", 2), ("a", "c", 3)]


@pytest.mark.parametrize("solve", [mstool.solve_table, mstool.solve_distances])
@pytest.mark.parametrize("label", ["All", "Grand Total"])
def test_margins_are_not_a_vertex(solve, label):
    labels = ["a", "b", label]
    with pytest.raises(ValueError, match=f"the last column, '{label}', is the sum of the others"):
        solve(pd.DataFrame([[1, 4, 5], [4, 2, 6], [5, 6, 11]], labels, labels))
    assert solve(pd.DataFrame([[0, 4, 3], [4, 0, 2], [3, 2, 0]], labels, labels)).total == 5


def test_stacked_matrix():
    frame = pd.DataFrame([[0, 4, 3], [4, 0, 2], [3, 2, 0]], [*"abc"], [*"abc"])
    forest = mstool.solve_table(frame.stack().to_frame("snps"))
    assert to_rows(*forest.edges) == [("b", "c", 2), ("a", "c", 3)]


@pytest.mark.parametrize("header", ["x,y,z", "lon,lat", "a,b,time", "a,b,year", "a,b,km", "id,a,b"])
def test_edge_header_equals_file(header):
    labels = header.split(",")
    frame = pd.DataFrame(np.arange(5 * len(labels)).reshape(5, -1), columns=labels)
    frame.to_csv("table.csv", index=False)
    expected = describe_result(mstool.solve_file, "table.csv")
    assert (expected == "rejected") == (header != "a,b,km")
    assert describe_result(mstool.solve_table, frame) == expected


@pytest.mark.parametrize(
    "values",
    [[None, 4], pd.Categorical([3, 4]), np.array([3, 4], object), pd.to_timedelta([3, 4])],
    ids=["list", "categorical", "object", "duration"],
)
def test_numbers_of_any_dtype_are_not_ignored(values):
    with pytest.raises(ValueError, match=r"\('km'\) has numbers"):
        mstool.solve_table({"u": [1, 2], "v": [2, 3], "road": ["A", "B"], "km": values})


def test_zeros_are_dropped_before_weights_are_ignored():
    columns = {"u": [1, 2], "v": [2, 3], "weight": [0, 5]}
    forest = mstool.solve_table(columns, unweighted=True, drop_zeros=True)
    assert to_rows(*forest.edges) == [(2, 3, 1)]


POINTS = {"pc1": [0, 3, 3], "pc2": [0.0, 4.0, 5.0]}


@pytest.mark.parametrize(
    "create_table",
    [pd.DataFrame, pl.DataFrame, pa.table, lambda columns: pd.DataFrame(columns).convert_dtypes()],
)
def test_tables_of_points(create_table):
    for first_column in ({}, {"cell": [*"cba"]}, {"id": [*"012"]}, {"sample_id": [90, 10, 50]}):
        forest = mstool.solve_points(create_table(first_column | POINTS))
        assert to_rows(*forest.edges) == [(1, 2, 1), (0, 1, 5)]
    with pytest.raises(ValueError, match=r"^column 3 \('cluster'\) may or may not be a coordinate"):
        mstool.solve_points(create_table(POINTS | {"cluster": [0, 1, 1]}))
    with pytest.raises(ValueError, match="^metric must be"):
        mstool.solve_points(create_table(POINTS), metric="l1")
    with pytest.raises(TypeError, match="column 'pc0' must contain numbers"):
        mstool.solve_points(create_table({"pc0": ["?", "1", "2"]} | POINTS))


@pytest.mark.parametrize("create_column", [pd.Series, pl.Series, pa.array])
def test_column_of_vectors(create_column):
    assert mstool.solve_points(create_column([[0, 0], [3, 4], [3, 5]])).total == 6
