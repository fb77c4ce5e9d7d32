"""`mstool stats`. tests/unit/test_analytics.c compares the values with a reference."""

from pathlib import Path

import pytest

QUANTILES = ["min", "p25", "median", "p75", "p90", "p99", "max"]


def get_quantiles(distribution):
    return [distribution[name] for name in QUANTILES]


def test_summary(mstool, small_graph):
    assert mstool.run_on_device("stats", small_graph).stdout.endswith("""\
  total weight  22
  isolated      1
  forest leaves 2

                      mean  min  p25  median  p75  p90  p99  max
  graph degree           2    0    1       2    3    3    3    3
  forest degree   1.428571    0    1       2    2    2    2    2
  component size       3.5    1    1       1    6    6    6    6
  graph weight    6.428571    0    3       3    8   20   20   20
  forest weight        4.4    0    3       3    8    8    8    8
""")


@pytest.mark.parametrize("options", [[], ["--maximum"]])
def test_quantiles_match_numpy(mstool, options):
    numpy = pytest.importorskip("numpy")
    mstool.run("generate", "road", 40_000, "--real", "-o", "road.tsv")
    mstool.run_on_device("road.tsv", "-o", "forest.tsv", *options)
    result = mstool.solve("stats", "road.tsv", *options)
    for name, path in {"graph": "road.tsv", "forest": "forest.tsv"}.items():
        edges = numpy.loadtxt(path, skiprows=1)
        degrees = numpy.unique(edges[:, :2], return_counts=True)[1]
        for key, values in {"degrees": degrees, "weights": edges[:, 2]}.items():
            actual = result[f"{name}_{key}"]
            expected = numpy.percentile(values, [0, 25, 50, 75, 90, 99, 100], method="inverted_cdf")
            assert get_quantiles(actual) == expected.tolist()
            assert actual["count"] == len(values)
            assert actual["mean"] == pytest.approx(values.mean(), rel=1e-12)


def test_extreme_weights_are_exact(mstool):
    weights = [-(2**63), 2**53 + 1, 2**63 - 2, 2**63 - 1]
    Path("path.txt").write_text("".join(f"{u} {u + 1} {w}\n" for u, w in enumerate(weights)))
    actual = get_quantiles(mstool.solve("stats", "path.txt")["forest_weights"])
    assert actual == [weights[i] for i in (0, 0, 1, 2, 3, 3, 3)]


def test_declared_vertices_without_entries_are_counted(mstool):
    result = mstool.solve("stats", "-", input="p sp 2000000000 1\na 1 2 3\n")
    assert result["isolated_vertices"] == 1_999_999_998
    assert get_quantiles(result["graph_degrees"]) == [0, 0, 0, 0, 0, 0, 1]
    assert get_quantiles(result["component_sizes"]) == [1, 1, 1, 1, 1, 1, 2]


def test_empty_distributions_are_null(mstool):
    result = mstool.solve("stats", "-", input="p sp 0 0\n")
    keys = ["graph_degrees", "forest_degrees", "component_sizes", "graph_weights", "forest_weights"]
    assert [result[key] for key in keys] == [None] * 5
