"""Tables as users hold them, whose misreading would go unnoticed."""

import json

import pytest

import mstool

pd = pytest.importorskip("pandas")


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
@pytest.mark.parametrize(
    ("longitude", "latitude"), [("lon", "lat"), ("decimalLongitude", "decimalLatitude")]
)
def test_labels_order_longitude_and_latitude(library, longitude, latitude, tmp_path):
    module = pytest.importorskip(library)
    make_frame = module.table if library == "pyarrow" else module.DataFrame
    axes = [(longitude, [0.0, 10.0]), (latitude, [60.0, 60.0])]
    path = tmp_path / "forest.geojson"
    for columns in (dict(axes), dict(reversed(axes))):
        forest = mstool.solve_points(make_frame(columns), metric="haversine")
        assert forest.total == pytest.approx(555, abs=1)
        forest.write(path, coordinates=make_frame({"id": [0, 1], **columns}))
        (feature,) = json.loads(path.read_text())["features"]
        assert feature["geometry"]["coordinates"] == [[0, 60], [10, 60]]


def test_stored_pandas_index_is_not_the_weight():
    pa = pytest.importorskip("pyarrow")
    frame = pd.DataFrame({"source": [5, 6, 8], "target": [6, 7, 9]}, index=[10, 20, 40])
    with pytest.raises(ValueError, match="__index_level_0__"):
        mstool.solve_table(pa.table(frame))
    assert mstool.solve_table(pa.table(frame), ["source", "target"]).total == 3
