"""The files in tests/cases, against their expected results and errors."""

import csv
from pathlib import Path

import pytest

from graph_files import require_libarchive

CASES = Path(__file__).resolve().parents[1] / "cases"


def load_expectations(name):
    with (CASES / name).open() as lines:
        return {row.pop("file"): row for row in csv.DictReader(lines, delimiter="\t")}


def parse_number(value):
    """Returns an int for an integer, and a float for a real or JSON's string for one."""
    return int(value) if str(value).lstrip("-").isdigit() else float(value)


def test_every_case_has_an_expectation():
    files = {path.name for path in CASES.glob("[!.]*") if path.suffix != ".tsv"}
    assert files == load_expectations("results.tsv").keys() | load_expectations("errors.tsv").keys()


@pytest.mark.parametrize("archives", [False, True])
def test_results(mstool, archives):
    rows = {
        name: row
        for name, row in load_expectations("results.tsv").items()
        if (".tar" in name) == archives
    }
    if archives:
        require_libarchive(mstool)
    results = mstool.solve_all("--top", 5, *rows, cwd=CASES)
    for (name, row), result in zip(rows.items(), results, strict=True):
        top = [
            parse_number(weight) for weight in row.pop("top_weights").split(",") if weight != "-"
        ]
        assert [parse_number(edge["weight"]) for edge in result["top"]] == top, name
        for key, value in row.items():
            assert parse_number(result[key]) == parse_number(value), name


def test_errors(mstool):
    rows = load_expectations("errors.tsv")
    messages = mstool.run_failing(*rows, cwd=CASES).splitlines()
    for (name, row), message in zip(rows.items(), messages, strict=True):
        assert f"{name}:" in message and row["cause"] in message
