"""Vertex names and points in the summaries, the JSON and the arguments."""

from pathlib import Path

import pytest

ESCAPE = "\x1b[2J"


@pytest.fixture
def flights(mstool):
    """Its forest is the path Oslo, 007, São Paulo, ESCAPE."""
    edges = f"Oslo,007,1\n007,São Paulo,2\nSão Paulo,{ESCAPE},5\nOslo,São Paulo,4\n"
    Path("flights.csv").write_text(f"source,target,weight\n{edges}")
    return "flights.csv"


def test_top_edges_are_aligned_and_masked(mstool, flights):
    assert mstool.run_on_device(flights, "--top", 3).stdout.endswith("""\
  u     v          weight
  ?[2J  São Paulo       5
  007   São Paulo       2
  007   Oslo            1
""")


def test_json_has_names_as_strings(mstool, flights):
    assert mstool.solve(flights, "--top", 2)["top"] == [
        {"u": ESCAPE, "v": "São Paulo", "weight": 5},
        {"u": "007", "v": "São Paulo", "weight": 2},
    ]
    row = mstool.solve("replacements", flights, "--top", 1)["replacements"][0]
    assert list(row.values()) == ["007", "Oslo", 1, "Oslo", "São Paulo", 4, 3]
    labels = mstool.solve("clusters", flights, "--count", 2)["labels"]
    assert [row["vertex"] for row in labels] == [ESCAPE, "007", "Oslo", "São Paulo"]


def test_long_name_is_complete(mstool):
    name = "é" * 30_000
    edges = f"source,target\n{name},ü\n"
    assert mstool.solve("-", "--top", 1, input=edges)["top"][0]["u"] == name
    assert name in mstool.run_on_device("-", "--top", 1, input=edges).stdout


def test_bottleneck_takes_names(mstool, flights):
    output = mstool.run_on_device("bottleneck", flights, "Oslo", ESCAPE).stdout
    assert output == "from Oslo to ?[2J: the bottleneck is the edge ?[2J São Paulo, of weight 5\n"
    result = mstool.solve("bottleneck", flights, "Oslo", "São Paulo", "--path")
    assert (result["u"], result["bottleneck"]["u"]) == ("Oslo", "007")
    assert [edge["v"] for edge in result["path"]] == ["007", "São Paulo"]
    output = mstool.run_on_device("bottleneck", flights, "--pairs", "-", input="007,Oslo\n").stdout
    assert output.splitlines()[1] == "007\tOslo\t1\t007\tOslo"
    assert "'7'" in mstool.run_failing("bottleneck", flights, "Oslo", 7, status=2)


def test_result_table_keeps_names_as_text(mstool):
    edges = "source,target,weight\n=1+1,a_b,-3\n"
    for table_format, expected in {"csv": ",'=1+1,a_b,-3,", "latex": r" =1+1 & a\_b & -3 "}.items():
        assert expected in mstool.run_on_device("--table", table_format, "-", input=edges).stdout


POINTS = "name,x,y\na,1,1\nb,1,2\nc,2,2\nd,9,1\ne,9,2\nf,10,2\n"


def test_summary_of_points_names_the_metric(mstool):
    output = mstool.run_on_device("-", "--points", "--metric", "cosine", input=POINTS).stdout
    assert "  points        dimension 2, cosine metric, min_samples 1\n" in output
    assert "metric" not in mstool.solve("-", input="1 2 3\n")


@pytest.mark.parametrize(("options", "min_samples"), [([], 3), (["--min-samples", 2], 2)])
def test_min_samples_defaults_to_the_cluster_size(mstool, options, min_samples):
    arguments = ["-", "--points"]
    result = mstool.solve("clusters", *arguments, "--min-cluster-size", 3, *options, input=POINTS)
    expected = mstool.solve(*arguments, "--min-samples", min_samples, input=POINTS)
    assert (result["dimension"], result["metric"]) == (2, "euclidean")
    assert result["min_samples"] == min_samples
    assert result["total_weight"] == expected["total_weight"]
    assert [row["cluster"] for row in result["labels"]] == [0, 0, 0, 1, 1, 1]


def test_points_have_only_a_forest(mstool):
    result = mstool.solve("stats", "-", "--points", input=POINTS)
    assert result["graph_degrees"] is None and result["graph_weights"] is None
    assert result["forest_weights"]["max"] == 7
    message = mstool.run_failing("replacements", "-", "--points", input=POINTS, status=2)
    assert "only its forest is stored" in message
