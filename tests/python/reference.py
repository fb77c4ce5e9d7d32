"""Test inputs, and a Kruskal implementation that shares no code with the library."""

import re
from pathlib import Path

import numpy as np

DOCS_DIRECTORY = Path(__file__).resolve().parents[2] / "docs"


def read_manual_examples(language, page="python.md"):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS_DIRECTORY / page).read_text(), re.DOTALL)


def generate_edges(rng, vertex_count, entry_count):
    """Returns sources, targets and weights, with ties, self-loops and duplicates."""
    sources, targets = rng.integers(vertex_count, size=(2, entry_count))
    return sources, targets, rng.integers(1, 9, size=entry_count)


def run_kruskal(sources, targets, weights, maximum=False):
    """Returns a row (u, v, weight, input index) for each forest edge, in edge order."""
    endpoints = np.minimum(sources, targets).tolist(), np.maximum(sources, targets).tolist()
    rows = zip(*endpoints, weights.tolist(), range(len(weights)), strict=True)
    components = {}
    forest = []
    for row in sorted(rows, key=lambda row: (-row[2] if maximum else row[2], *row[:2], row[3])):
        pair = (components.setdefault(vertex, {vertex}) for vertex in row[:2])
        smaller, larger = sorted(pair, key=len)
        if smaller is not larger:
            larger |= smaller
            components.update(dict.fromkeys(smaller, larger))
            forest.append(row)
    return forest


def to_rows(*columns):
    return list(zip(*(column.tolist() for column in columns), strict=True))


# In byte order, with every character that an output format must escape.
NAMES = sorted(
    [
        "007",
        "7",
        "2E1",
        "ash",
        "Ash",
        "Zürich",
        "東京",
        "𝄞",
        "a,b",
        'say "hi"',
        "(x):1;",
        "<&>",
        "=1+1",
    ]
    + ["it's", "two words"]
    + [f"a name that does not fit in a string view {index}" for index in range(15)],
    key=str.encode,
)


def generate_named_edges(rng, entry_count=200):
    """Returns sources, targets, weights, and the forest's rows (u, v, weight, input index)."""
    u, v, weights = generate_edges(rng, len(NAMES), entry_count)
    expected = [(NAMES[a], NAMES[b], *rest) for a, b, *rest in run_kruskal(u, v, weights)]
    return [NAMES[i] for i in u], [NAMES[i] for i in v], weights, expected
