"""`mstool generate`."""

from pathlib import Path

import pytest

VERTEX_COUNT = 10_000
EDGES_PER_VERTEX = {
    "road": 1.21,
    "grid": 1.98,
    "mesh": 2.96,
    "kron": 10.5,
    "random": 4,
    "dense": 126,
    "scattered": 1.21,
    "ties": 1.98,
    "path": 1,
    "star": 1,
    "planted": 16,
}


def generate_tsv(mstool, *arguments):
    return mstool.run("generate", *arguments, "-o", "-").stdout


def generate_edges(mstool, *arguments):
    rows = generate_tsv(mstool, *arguments).splitlines()[1:]
    return [tuple(map(int, row.split())) for row in rows]


@pytest.mark.parametrize("family", EDGES_PER_VERTEX)
def test_every_format_contains_the_same_graph(mstool, family):
    names = ["graph.gr", "graph.mtx", "graph.egr"]
    for name in names:
        mstool.run("generate", family, VERTEX_COUNT, "-o", name)
    summaries = mstool.solve_all(*names)
    keys = ("vertices", "edges", "components", "total_weight")
    assert len({tuple(summary[key] for key in keys) for summary in summaries}) == 1
    assert summaries[0]["vertices"] == VERTEX_COUNT
    assert summaries[0]["edges"] / VERTEX_COUNT == pytest.approx(EDGES_PER_VERTEX[family], rel=0.05)


@pytest.mark.igraph
def test_igraph_agrees_on_every_family(mstool):
    for family in EDGES_PER_VERTEX:
        for vertex_count in (1, 2, 1000):
            mstool.run("generate", family, vertex_count, "-o", f"{family}-{vertex_count}.gr")
        mstool.run("generate", family, 1000, "--real", "-o", f"{family}.mtx")
    summaries = mstool.solve_all("--verify", *Path().iterdir())
    assert [summary["verified"] for summary in summaries] == [True] * 4 * len(EDGES_PER_VERTEX)


@pytest.mark.any_device
class TestFamilies:
    @pytest.mark.parametrize("family", EDGES_PER_VERTEX)
    def test_output_depends_only_on_the_seed(self, mstool, family):
        vertex_count = round(50_000 / EDGES_PER_VERTEX[family])
        first = generate_tsv(mstool, family, vertex_count, "--seed", 7, "--threads", 1)
        # Compared outside `assert`, whose diff of long strings takes minutes.
        is_reproducible = first == generate_tsv(
            mstool, family, vertex_count, "--seed", 7, "--threads", 5
        )
        depends_on_seed = first != generate_tsv(mstool, family, vertex_count, "--seed", 8)
        assert is_reproducible
        assert depends_on_seed == (family not in ("ties", "path"))

    def test_path_and_star(self, mstool):
        assert generate_edges(mstool, "path", 4) == [(1, 2, 3), (2, 3, 2), (3, 4, 1)]
        assert [edge[:2] for edge in generate_edges(mstool, "star", 4)] == [(1, 4), (2, 4), (3, 4)]

    def test_scattered_is_road_with_permuted_ids(self, mstool):
        road, scattered = (
            generate_edges(mstool, "road", "2e4"),
            generate_edges(mstool, "scattered", "2e4"),
        )
        assert road != scattered
        assert [edge[2] for edge in road] == [edge[2] for edge in scattered]

    def test_planted_tree_weights_cycle_from_1_to_4(self, mstool):
        edges = generate_tsv(mstool, "planted", 1003, "--density", 200)
        summary = mstool.solve("-", input=edges)
        assert summary["entries"] == pytest.approx(1003 * 200, rel=0.01)
        assert (summary["components"], summary["total_weight"]) == (1, 250 * 10 + 1 + 2)

    def test_a_lattice_rejects_a_density(self, mstool):
        result = mstool.run("generate", "grid", 9, "--density", 3, "-o", "-", status=2)
        assert "take a density" in result.stderr

    def test_integers_of_every_length_are_formatted_correctly(self, mstool):
        numbers = sorted({n for k in range(19) for n in (10**k - 1, 10**k, 987654321 % 10**k)})
        rows = "".join(f"{n}\t{n + 1}\t{-n}\n" for n in reversed(numbers))
        assert mstool.run("-", "-o", "-", input=rows).stdout == "u\tv\tweight\n" + rows

    def test_an_unknown_family_lists_the_families(self, mstool):
        message = mstool.run("generate", "torus", 9, "-o", "-", status=2).stderr
        assert [family for family in EDGES_PER_VERTEX if family not in message] == []

    def test_real_weights(self, mstool):
        mstool.run("generate", "grid", 100, "--real", "-o", "grid.mtx")
        assert "coordinate real symmetric" in Path("grid.mtx").read_text()
        result = mstool.run("generate", "grid", 100, "--real", "-o", "grid.egr", status=1)
        assert "32-bit" in result.stderr
