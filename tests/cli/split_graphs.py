"""Inputs and assertions for graphs that are split into batches or among ranks."""

import json
import random
from pathlib import Path

from graph_files import make_matrix, write_file

VERTEX_COUNT = 200
ENTRY_COUNT = 12_000
IN_CORE_KEYS = ("edges", "zero_edges", "conflicting_repeats")


def generate_random_rows():
    rng = random.Random(7)
    ids = range(1, VERTEX_COUNT + 1)
    return [(rng.choice(ids), rng.choice(ids), rng.randint(-2, 400)) for _ in range(ENTRY_COUNT)]


def format_rows(rows, prefix=""):
    return "".join(f"{prefix}{u} {v} {weight}\n" for u, v, weight in rows)


def format_dimacs(rows, vertex_count=VERTEX_COUNT):
    return f"c a comment\np sp {vertex_count} {len(rows)}\n" + format_rows(rows, "a ")


def format_matrix_market(qualifiers, rows):
    size_line = f"{VERTEX_COUNT} {VERTEX_COUNT} {len(rows)}\n"
    return make_matrix(f"coordinate {qualifiers}", size_line + format_rows(rows))


def write_edge_case_files():
    """Writes files in which a late entry changes how earlier ones are read; returns the names."""
    rows = generate_random_rows()
    middle = len(rows) // 2
    isolated = [(900, 900, 1), (901, 902, 0), (903, 903, 0)]
    return [
        write_file("plain.gr", format_dimacs(rows)),
        write_file("last-id-is-zero.gr", format_dimacs([*rows, (0, 5, -9)], VERTEX_COUNT + 1)),
        write_file(
            "mostly-isolated.gr", format_dimacs([(u << 30, v << 30, w) for u, v, w in rows], 2**40)
        ),
        write_file(
            "middle-weight-is-real.gr",
            format_dimacs([*rows[:middle], (1, 2, -2.5), *rows[middle:]]),
        ),
        write_file("last-weight-is-real.txt", format_rows([*rows, (1, 2, 0.25)])),
        write_file("wide-weights.txt", format_rows((u, v, w * 2**53 + u) for u, v, w in rows)),
        write_file(
            "isolated-vertices.txt", format_rows([*isolated, *rows, (904, 904, 3), (900, 900, 2)])
        ),
        write_file(
            "middle-id-is-64-bit.txt",
            format_rows([*rows[:middle], (2**64 - 1, 7, 1), *rows[middle:]]),
        ),
        write_file("ties.txt", "".join(f"{u} {v}\n" for u, v, _ in rows)),
        write_file("skew.mtx", format_matrix_market("real skew-symmetric", rows)),
    ]


def write_bipartite_files():
    rows = generate_random_rows()
    return [
        write_file("bipartite.txt", "% bip\n" + format_rows([*rows, (VERTEX_COUNT + 50, 0, 1)])),
        write_file("bipartite.mtx", format_matrix_market("integer general", rows)),
    ]


def remove_in_core_keys(result):
    return {key: value for key, value in result.items() if key not in IN_CORE_KEYS}


def assert_same_results(split_run, in_core_run):
    """Compares the output of two completed processes that ran with --json."""
    actual = [json.loads(line) for line in split_run.stdout.splitlines()]
    expected = [json.loads(line) for line in in_core_run.stdout.splitlines()]
    assert expected
    assert list(map(remove_in_core_keys, actual)) == list(map(remove_in_core_keys, expected))
    assert all(result[key] is None for result in actual for key in IN_CORE_KEYS)
    assert split_run.stderr == in_core_run.stderr


def read_and_delete(name):
    """Returns the bytes of the file `name`, and deletes it."""
    content = Path(name).read_bytes()
    Path(name).unlink()
    return content
