"""`mstool replacements`, compared with removing each forest edge and solving again."""

import json
import random
from pathlib import Path

import pytest

from reference_forest import WEIGHT_GENERATORS, parse_table, run_kruskal, sort_edges

HEADER = "u v weight replacement_u replacement_v replacement_weight increase"


def find_expected_rows(edges, maximum):
    edges = sort_edges(edges, maximum)
    forest = run_kruskal(edges)
    rows = []
    for removed in forest:
        added = set(run_kruskal(edge for edge in edges if edge != removed)) - set(forest)
        if not added:
            rows.append((*removed, None, None, None, None))
            continue
        (replacement,) = added
        increase = 0 if replacement[2] == removed[2] else replacement[2] - removed[2]
        rows.append((*removed, *replacement, increase))
    return rows


def run_replacements(mstool, *arguments, **options):
    return parse_table(mstool.run_on_device("replacements", *arguments, **options).stdout, HEADER)


@pytest.mark.parametrize("maximum", [False, True])
@pytest.mark.parametrize("weights", WEIGHT_GENERATORS)
def test_rows_match_solving_again(mstool, weights, maximum):
    rng = random.Random(weights)
    ids = rng.sample(range(2**40), 90)
    pairs = sorted({tuple(sorted(rng.sample(ids, 2))) for _ in range(115)})
    edges = [(u, v, WEIGHT_GENERATORS[weights](rng)) for u, v in pairs]
    Path("graph.txt").write_text("".join(f"{u} {v} {weight!r}\n" for u, v, weight in edges))
    arguments = ["graph.txt", *["--maximum"] * maximum]
    expected = find_expected_rows(edges, maximum)
    assert run_replacements(mstool, *arguments) == expected

    replaceable = [row for row in reversed(expected) if row[3] is not None]
    assert 20 < len(replaceable) < len(expected)
    expected_top = sorted(replaceable, key=lambda row: -abs(row[6]))[:20]
    assert run_replacements(mstool, *arguments, "--top", 20) == expected_top


@pytest.mark.parametrize("sign", [1, -1])
def test_increase_beyond_int64_is_exact(mstool, sign):
    weight = sign * (2**63 - 1)
    edges = f"1 2 {-weight}\n2 3 {-weight}\n1 3 {weight}\n"
    rows = run_replacements(mstool, "-", *["--maximum"] * (sign < 0), input=edges)
    assert [row[6] for row in rows] == [2 * weight] * 2


def test_long_cycle(mstool):
    count = 100_000
    edges = "".join(f"{u} {(u + 1) % count} {u}\n" for u in range(count))
    rows = run_replacements(mstool, "-", "--top", 2, input=edges)
    assert rows == [(u, u + 1, u, 0, count - 1, count - 1, count - 1 - u) for u in (0, 1)]


def test_parallel_edge_is_not_a_replacement(mstool):
    rows = run_replacements(mstool, "-", input="1 2 5\n2 1 7\n")
    assert rows == [(1, 2, 5, None, None, None, None)]


@pytest.mark.parametrize("graph", ["p sp 0 0\n", "p sp 2000000000 1\na 5 5 1\n"])
def test_graph_without_edges(mstool, graph):
    assert run_replacements(mstool, "-", input=graph) == []


def test_summary_counts_the_bridges(mstool, small_graph):
    process = mstool.run_on_device("replacements", small_graph, "--top", 1)
    assert parse_table(process.stdout, HEADER) == [(4, 5, 8, 2, 5, 20, 12)]
    assert "bridges       1 " in process.stderr and "heaviest" not in process.stderr
    assert not mstool.run_on_device("replacements", small_graph, "--top", 1, "--quiet").stderr
    process = mstool.run_on_device("replacements", small_graph, "-o", "out.json")
    assert "bridges       1 " in process.stdout
    result = mstool.solve("replacements", small_graph)
    assert result["bridges"] == 1
    assert result["replacements"] == json.loads(Path("out.json").read_text())
    bridge = dict.fromkeys(HEADER.split()) | {"u": 5, "v": 6, "weight": 0}
    assert result["replacements"][0] == bridge
    result = mstool.solve("replacements", small_graph, "--top", 0)
    assert (result["bridges"], result["replacements"], "top" in result) == (1, [], False)


@pytest.mark.parametrize("command", ["replacements", "stats"])
def test_graph_that_exceeds_memory_is_rejected(mstool, command):
    mstool.run("generate", "dense", 4000, "-o", "dense.gr")
    assert mstool.solve("dense.gr", "--memory", "8M")["edges"] is None
    assert "storing every edge requires" in mstool.run_failing(
        command, "dense.gr", "--memory", "8M"
    )


@pytest.mark.any_device
def test_result_that_exceeds_memory_is_rejected(mstool):
    mstool.run("generate", "road", 100_000, "-o", "road.gr")
    options = ["road.gr", "--device", "cpu", "--memory", "12M"]
    mstool.run("stats", *options)
    message = mstool.run("replacements", *options, status=1).stderr
    assert "finding replacement edges requires about" in message
