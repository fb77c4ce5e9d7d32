"""solve_table: Arrow streams, DataFrames, and the selection of columns."""

import gc
from decimal import Decimal

import numpy as np
import pytest

import mstool
from reference import NAMES, generate_edges, generate_named_edges, run_kruskal, to_rows

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

STRING_TYPES = [pa.string(), pa.large_string(), pa.string_view(), pa.binary()]


@pytest.mark.parametrize("string_type", STRING_TYPES, ids=str)
@pytest.mark.parametrize("is_dictionary", [False, True])
def test_sliced_chunks_of_strings(rng, device, string_type, is_dictionary):
    u, v, weights, expected = generate_named_edges(rng)

    def create_column(values, chunk_length):
        """Each chunk is a slice of an array that also has a null and an unused name."""
        chunks = []
        for start in range(0, len(values), chunk_length):
            padded = ["unused", None, "unused", *values[start : start + chunk_length], "unused"]
            array = pa.array(padded, string_type)
            if is_dictionary:
                array = pa.DictionaryArray.from_arrays(np.arange(len(padded), dtype="i2"), array)
            chunks += [array[3:-1], array[:0]]
        return pa.chunked_array(chunks)

    table = pa.table({"km": weights, "to": create_column(v, 70), "from": create_column(u, 45)})
    forest = mstool.solve_table(table, device=device)
    assert to_rows(*forest.edges, forest.indices) == expected
    assert forest.ids.tolist() == NAMES
    assert forest.source == ("table", None, "from", "to", "km")


def read_parquet(columns):
    parquet = pytest.importorskip("pyarrow.parquet")
    parquet.write_table(pa.table(columns), "edges.parquet")
    file = parquet.ParquetFile("edges.parquet")
    return pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches(batch_size=64))


@pytest.mark.parametrize("create_table", [dict, pd.DataFrame, pl.DataFrame, pa.table, read_parquet])
def test_libraries(rng, device, create_table):
    u, v, weights, expected = generate_named_edges(rng)
    columns = {"note": [None, "x"] * 100, "source": u, "target": v, "weight": weights}
    forest = mstool.solve_table(create_table(columns), device=device)
    assert to_rows(*forest.edges, forest.indices) == expected

    graph = generate_edges(rng, 50, 200)
    columns = dict(zip("abc", graph, strict=True))
    forest = mstool.solve_table(create_table(columns), maximum=True, device=device)
    assert to_rows(*forest.edges, forest.indices) == run_kruskal(*graph, maximum=True)


@pytest.mark.any_device
def test_forest_keeps_the_arrow_memory_alive():
    bytes_before = pa.total_allocated_bytes()
    columns = {"u": range(1000), "v": range(1, 1001), "w": range(1000, 0, -1), "id": range(1000)}
    forest = mstool.solve_table(pa.table({name: list(ids) for name, ids in columns.items()}))
    gc.collect()
    assert 24_000 <= pa.total_allocated_bytes() - bytes_before < 32_000  # without the column id
    assert forest.indices.tolist() == list(range(999, -1, -1))
    del forest
    assert pa.total_allocated_bytes() == bytes_before


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        (pa.array([True, True, False]), [0, 1]),
        (pa.array([0, -3, 2], pa.int8()), [-3, 2]),
        (pa.array(np.array([0, 0.5, 2], "e")), [0.5, 2]),
        (pa.array([0, Decimal("-0.1"), Decimal("2.3")], pa.decimal128(5, 1)), [-0.1, 2.3]),
        (pa.array([0, 2**53 + 1, -4], pa.decimal256(30, 0)), [-4, 2**53 + 1]),
        (pa.array([0, Decimal("0.1"), Decimal("1e3")], pa.decimal128(38, 25)), [0.1, 1000]),
        (pa.array([9, 5, 4]).dictionary_encode(), [4, 5]),
    ],
)
def test_weight_types(weights, expected):
    table = pa.table({"u": [0, 0, 1], "v": [0, 1, 2], "weight": weights})[1:]
    assert mstool.solve_table(table).edges.weight.tolist() == expected


@pytest.mark.any_device
@pytest.mark.parametrize("column", ["u", "v", "weight"])
@pytest.mark.parametrize(
    "convert",
    [lambda table: table, pl.from_arrow, lambda table: table.to_pandas().convert_dtypes()],
)
def test_nulls(column, convert):
    columns = {"u": [*"abcdefghijklmn"], "v": list(range(14)), "weight": [0.5] * 14}
    columns[column][12] = None
    table = pa.Table.from_batches(pa.table(columns)[1:].to_batches(max_chunksize=5))
    with pytest.raises(ValueError, match=f"column '{column}' has a missing value in row 11"):
        mstool.solve_table(convert(table))


@pytest.mark.any_device
def test_column_selection():
    frame = pd.DataFrame({"u": [1, 2], "v": [2, 3], "lanes": [2, 4], "a,b": [5, 6]})
    with pytest.raises(ValueError, match="'lanes'.*; columns=.*; unweighted=True"):
        mstool.solve_table(frame)
    assert mstool.solve_table(frame, unweighted=True).total == 2
    assert mstool.solve_table(frame, "U,V,3").total == 6
    assert mstool.solve_table(frame, ["u", "v", "a,b"]).total == 11
    assert mstool.solve_table(pd.DataFrame([[7, 1, 2]]), [1, 2, 0]).total == 7
    with pytest.raises(ValueError, match="0 columns named 'km'"):
        mstool.solve_table(frame, ["u", "v", "km"])


def test_pandas_index_and_unconvertible_columns(device):
    """OSMnx indexes its edges by u, v and key, and mixes lists and strings in a column."""
    frame = pd.DataFrame(
        {
            "u": [5, 6, 7],
            "v": [6, 7, 5],
            "key": 0,
            "name": [["a", "b"], "c", 1],
            "length": [3, 1, 2],
        }
    ).set_index(["u", "v", "key"])
    forest = mstool.solve_table(frame, device=device)
    assert frame.iloc[forest.indices]["name"].tolist() == ["c", 1]


def test_pgrouting(device):
    columns = {"source": [1, 2, 3], "target": [2, 3, 1], "cost": [5, -1, -1]}
    forest = mstool.solve_table(columns | {"reverse_cost": [4, 2, -1]}, device=device)
    assert to_rows(*forest.edges, forest.indices) == [(2, 3, 2, 1), (1, 2, 4, 0)]


@pytest.mark.any_device
def test_id_types():
    assert mstool.solve_table({"u": [10.0], "v": [9.0]}).ids.tolist() == [9, 10]
    assert mstool.solve_table({"u": [10], "v": [9]}, names=True).ids.tolist() == ["10", "9"]
    assert mstool.solve_table({"u": [-1], "v": [9]}).ids.tolist() == ["-1", "9"]
    with pytest.raises(ValueError, match="column 'v' has 1.5 in row 0"):
        mstool.solve_table({"u": [1], "v": [1.5]})
    with pytest.raises(TypeError, match="column 'v' must contain integers or strings, not bool"):
        mstool.solve_table({"u": [1], "v": [True]})


@pytest.mark.any_device
def test_empty_and_invalid_tables():
    for create_table in (pd.DataFrame, pl.DataFrame, pa.table):
        assert mstool.solve_table(create_table({"u": [], "v": [], "weight": []})).vertices == 0
    for table in (np.eye(3), pl.Series([1])):
        with pytest.raises(TypeError, match="expected a DataFrame"):
            mstool.solve_table(table)
    with pytest.raises(TypeError, match="column 'weight' must contain numbers"):
        mstool.solve_table({"u": [1], "v": [2], "weight": ["3"]})
    with pytest.raises(TypeError, match=r"column 'u' must .* not Arrow type '\+l'"):
        mstool.solve_table(pa.table({"u": [[1]], "v": [2]}))


@pytest.mark.any_device
def test_failing_stream():
    batch = pa.record_batch({"u": [1], "v": [2]})

    def generate_batches():
        yield batch
        raise RuntimeError("connection lost")

    with pytest.raises(OSError, match="connection lost"):
        mstool.solve_table(pa.RecordBatchReader.from_batches(batch.schema, generate_batches()))
