"""`--verify` and `mstool verify`."""

import itertools
import json
import math
import os
import random
import re
import resource
import shutil
import signal
import struct
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

pytestmark = pytest.mark.igraph
skip_if_sanitized = pytest.mark.skipif(
    os.environ.get("MSTOOL_SANITIZED") == "1", reason="the sanitizers use additional memory"
)

FOREST = "5 6 0\n1 2 3\n1 3 3\n3 4 8\n4 5 8\n"
SUBOPTIMAL_FOREST = FOREST.replace("4 5 8", "2 5 20")


def write_edges(path, edges):
    Path(path).write_text(
        "u v weight\n" + "".join(f"{u} {v} {weight!r}\n" for u, v, weight in edges)
    )
    return path


def get_failure(mstool, *arguments, **options):
    process = mstool.run("verify", "--json", *arguments, status=3, **options)
    return json.loads(process.stdout)["verification_failure"]


def run_kruskal(edges):
    """Returns the edges, in the given order, that join two components."""
    components = {}
    forest = []
    for u, v, weight in edges:
        if v not in components.get(u, {u}):
            merged = components.get(u, {u}) | components.get(v, {v})
            components.update(dict.fromkeys(merged, merged))
            forest.append((u, v, weight))
    return forest


def test_computed_forest_passes(mstool, small_graph):
    assert "yes, igraph agrees" in mstool.run_on_device("verify", small_graph).stdout
    assert mstool.solve("--verify", "-", input=small_graph.read_text())["verified"] is True


def test_invalid_graph_is_an_input_error(mstool):
    message = mstool.run_failing("--verify", "-", input="p sp 2 2\na 1 2 1\na 1 3 1\n")
    assert message == "(standard input):3: vertex 3 is outside 1..2\n"


@pytest.mark.parametrize(
    ("options", "graph"),
    [
        ("", "p sp 3 2\na 0 1 5\na 1 2 6\n"),
        ("", "p sp 3 2\na 1 2 5\na 2 3 6.5\n"),
        ("", "p sp 2000000000 1\na 1 2000000000 5\n"),
        ("", "%%MatrixMarket matrix coordinate real skew-symmetric\n3 3 2\n2 1 5\n3 1 -2\n"),
        ("--maximum", "%%MatrixMarket matrix array real skew-symmetric\n3 3\n5\n-7\n2\n"),
        ("--bipartite", "% bip\n1 1 4\n1 2 5\n2 2 1\n2 1 3\n"),
        ("--bipartite", "%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 1\n2 3\n"),
    ],
    ids=["zero-based", "late-real", "sparse", "skew", "skew-maximum", "bipartite", "rectangular"],
)
def test_igraph_receives_the_graph_as_read(mstool, options, graph):
    assert mstool.solve("--verify", *options.split(), "-", "-o", "f.tsv", input=graph)["verified"]
    mstool.run("verify", *options.split(), "-", "f.tsv", input=graph)


@pytest.mark.any_device
class TestForestFile:
    @pytest.mark.parametrize("forest", ["tsv", "csv", "gr", "mtx.gz", "egr"])
    @pytest.mark.parametrize("graph", ["gr", "egr", "tsv"])
    def test_each_format_passes_with_its_own_first_id(self, mstool, small_graph, graph, forest):
        mstool.run(
            "convert", small_graph, f"graph.{graph}", *["--drop-isolated"] * (graph == "tsv")
        )
        mstool.run(f"graph.{graph}", "-o", f"forest.{forest}")
        assert "igraph agrees" in mstool.run("verify", f"graph.{graph}", f"forest.{forest}").stdout

    @pytest.mark.parametrize(
        "forest",
        [
            FOREST.replace("1 3 3", "3 2 3"),
            FOREST.replace("\n", ".0\n"),
            FOREST + "2 1 3\n",
            "5 6\n1 2\n1 3\n3 4\n4 5\n",
        ],
        ids=["other-tie", "reals", "both-directions", "no-weights"],
    )
    def test_equivalent_forest_passes(self, mstool, small_graph, forest):
        result = json.loads(mstool.run("verify", "--json", small_graph, "-", input=forest).stdout)
        assert result == {"file": "small.gr", "forest": "-", "verified": True}

    @pytest.mark.parametrize(
        ("replacement", "expected_reason", "expected_edge", "expected_total"),
        [
            (
                "2 5 20",
                "not minimum: edge (2, 5) of weight 20 can be replaced by edge (4, 5) of weight 8",
                (2, 5, 20),
                34,
            ),
            ("", "leaves 3 components, but igraph finds 2; edge (4, 5) is missing", (4, 5, 8), 14),
            ("2 3 3", "edge (2, 3) closes a cycle", (2, 3, 3), 17),
            ("6 6 1", "edge (6, 6) closes a cycle", (6, 6, 1), 15),
            ("4 5 7", "edge (4, 5) has weight 7 in the forest, but 8 in the graph", (4, 5, 7), 21),
            ("4 5 8.5", "but the graph's weights are integers", (4, 5, 8.5), 22.5),
            ("4 5 8\n5 4 9", "edge (4, 5) is listed with two weights", (4, 5, 9), 31),
            ("4 99 8", "edge (4, 99) is not in the graph", (4, 99, 8), 22),
        ],
        ids=["suboptimal", "missing", "cycle", "loop", "weight", "fraction", "conflict", "absent"],
    )
    def test_failure_names_an_edge_and_both_totals(
        self, mstool, small_graph, replacement, expected_reason, expected_edge, expected_total
    ):
        Path("forest.txt").write_text(FOREST.replace("4 5 8", replacement))
        process = mstool.run("verify", "--json", small_graph, "forest.txt", status=3)
        result = json.loads(process.stdout)
        reason = result["verification_failure"].pop("reason")
        assert expected_reason in reason
        assert process.stderr == (
            f"forest.txt: verification failed: {reason} "
            f"(total weight: forest {expected_total}, igraph 22)\n"
        )
        assert result["verified"] is False
        assert result["verification_failure"] == {
            "edge": dict(zip(["u", "v", "weight"], expected_edge, strict=True)),
            "forest_total_weight": expected_total,
            "igraph_total_weight": 22,
        }

    def test_heavier_repeat_is_not_minimum(self, mstool, small_graph):
        failure = get_failure(mstool, small_graph, "-", input=FOREST.replace("3 4 8", "3 4 9"))
        assert "(3, 4) of weight 9 can be replaced by edge (3, 4) of weight 8" in failure["reason"]

    def test_unweighted_forest_with_an_absent_edge_has_no_total(self, mstool, small_graph):
        failure = get_failure(mstool, small_graph, "-", input="1 2\n2 7\n")
        assert failure["edge"] == {"u": 2, "v": 7, "weight": None}
        assert (failure["forest_total_weight"], failure["igraph_total_weight"]) == (None, 22)

    @pytest.mark.parametrize(("options", "expected"), [([], (5, 3)), (["--drop-zeros"], (5, 4))])
    def test_component_counts_of_an_edge_list(self, mstool, options, expected):
        graph = write_edges("graph.txt", [(10, 20, 1), (20, 30, 2), (40, 40, 1), (50, 60, 0)])
        failure = get_failure(mstool, *options, graph, write_edges("forest.txt", [(10, 20, 1)]))
        assert "leaves {} components, but igraph finds {};".format(*expected) in failure["reason"]

    @pytest.mark.parametrize("seed", range(24))
    def test_random_spanning_forest_gets_a_valid_exchange_and_exact_totals(self, mstool, seed):
        generator = random.Random(seed)
        maximum = seed % 2 == 1
        get_weight = [
            lambda: generator.randint(-3, 3),
            lambda: generator.choice([-1, 1]) * (2**63 - generator.randint(1, 9)),
            lambda: math.ldexp(generator.uniform(-1, 1), generator.choice([-1070, 0, 30, 1000])),
        ][seed % 3]
        pairs = generator.sample(list(itertools.combinations(range(5, 80, 5), 2)), 40)
        edges = [(u, v, get_weight()) for u, v in pairs]
        forest = run_kruskal(edges)
        optimum = run_kruskal(sorted(edges, key=lambda edge: edge[2], reverse=maximum))
        paths = write_edges("graph.txt", edges), write_edges("forest.txt", forest)
        failure = get_failure(mstool, *paths, *["--maximum"] * maximum)

        weight_type = type(edges[0][2])
        for key, summed in [("forest_total_weight", forest), ("igraph_total_weight", optimum)]:
            assert weight_type(failure[key]) == weight_type(
                sum(Fraction(edge[2]) for edge in summed)
            )
        removed, added = (
            edges[pairs.index((int(u), int(v)))]
            for u, v in re.findall(r"edge \((\d+), (\d+)\)", failure["reason"])
        )
        assert removed[:2] == (failure["edge"]["u"], failure["edge"]["v"])
        assert added[2] > removed[2] if maximum else added[2] < removed[2]
        forest[forest.index(removed)] = added
        assert run_kruskal(forest) == forest

    @pytest.mark.parametrize(
        ("weights", "expected_totals"),
        [
            ((1e300, 1.5, -1e300), [1e300, 1.5]),
            ((1.7e308, 1.7e308, -1.7e308), ["inf", 1.7e308]),
            ((-math.inf, 0.5, math.inf), ["-inf", "nan"]),
        ],
        ids=["cancellation", "overflow", "infinities"],
    )
    def test_totals_of_extreme_weights(self, mstool, weights, expected_totals):
        edges = [(10 + i, 11 + i, weight) for i, weight in enumerate(weights)]
        paths = write_edges("graph.txt", edges), write_edges("forest.txt", edges[:2])
        failure = get_failure(mstool, *paths)
        assert [failure["forest_total_weight"], failure["igraph_total_weight"]] == expected_totals

    def test_minimum_forest_is_not_maximum(self, mstool, small_graph):
        message = mstool.run_failing(
            "verify", "--maximum", small_graph, "-", input=FOREST, status=3
        )
        assert message.startswith("(standard input): verification failed: the forest is not max")

    def test_integers_above_2_to_the_53_are_compared_exactly(self, mstool):
        edges = [(2, 3, 2**62), (1, 2, 2**62), (1, 3, 2**62 + 1)]
        paths = write_edges("graph.txt", edges), write_edges("forest.txt", edges[1:])
        assert "not minimum" in get_failure(mstool, *paths)["reason"]

    def test_unreadable_forest_is_an_input_error(self, mstool, small_graph):
        assert "absent.tsv: cannot open" in mstool.run_failing("verify", small_graph, "absent.tsv")

    @pytest.mark.parametrize(
        ("forest", "expected_hint"),
        [
            ("u v\n0 1\n", "; one file may have 0-based ids and the other 1-based ids (total"),
            ("1 2 0.10000000149\n", "but 0.1 in the graph; if the forest's weights were rounded"),
            ("1 2 0.2\n", "has weight 0.2 in the forest, but 0.1 in the graph (total"),
        ],
    )
    def test_mismatch_names_its_likely_cause(self, mstool, forest, expected_hint):
        Path("graph.txt").write_text("1 2 0.1\n")
        assert expected_hint in mstool.run_failing(
            "verify", "graph.txt", "-", input=forest, status=3
        )

    @pytest.mark.parametrize(
        ("forest", "option"),
        [
            ("k,a,b,m,n\n9,0,1,2,9\n9,5,6,1250,9\n", "--forest-columns a,b,m"),
            ("0 1 2\n5 6 1250\n", "--forest-no-header"),
            ("u;v;weight\n0;1;2\n5;6;1,250\n", "--forest-decimal point"),
        ],
    )
    def test_hint_names_the_forest_option(self, mstool, forest, option):
        graph = write_edges("graph.txt", [(0, 1, 2), (5, 6, 1250)])
        message = mstool.run_failing("verify", graph, "-", input=forest)
        assert option.split()[0] in message
        assert all(name.startswith("--forest-") for name in re.findall(r"--[a-z-]+", message))
        mstool.run("verify", graph, "-", *option.split(), input=forest)


def generate_banded_edges(generator, vertex_count, get_weight):
    """Returns edges with locality, so that parts have both interior and boundary vertices."""
    edges = []
    for u in range(1, vertex_count):
        for _ in range(generator.choice([0, 1, 2, 3, 4])):
            distance = generator.randrange(40 if generator.random() < 0.05 else 4)
            edges.append((u, min(u + distance, vertex_count), get_weight()))
    return edges


@pytest.mark.any_device
class TestParts:
    @pytest.mark.parametrize("seed", range(24))
    def test_tiny_parts_accept_only_optimal_forests(self, mstool, monkeypatch, seed):
        generator = random.Random(seed)
        monkeypatch.setenv("MSTOOL_VERIFY_PART_EDGES", str(generator.choice([1, 3, 8, 20])))
        maximum = seed % 2 == 1
        get_weight = [
            lambda: generator.randint(-2, 2),
            lambda: generator.choice([-1, 1]) * (2**63 - generator.randint(2, 9)),
            lambda: generator.choice([-0.0, 0.0, generator.uniform(-1, 1)]),
        ][seed % 3]
        scale = 1 if seed % 4 < 2 else 2**40 + 1
        edges = [
            (u * scale, v * scale, w)
            for u, v, w in generate_banded_edges(generator, 200, get_weight)
        ]
        entries = [
            entry
            for u, v, w in edges
            for entry in [(u, v, w), (v, u, w)][: generator.randint(1, 2)]
        ]
        write_edges("graph.txt", entries)
        arguments = ["--threads", 3, *["--maximum"] * maximum, "graph.txt", "forest.txt"]

        def find_optimum(candidates):
            """Breaks ties at random."""
            shuffled = generator.sample(candidates, len(candidates))
            return run_kruskal(sorted(shuffled, key=lambda edge: edge[2], reverse=maximum))

        def sum_weights(forest):
            return sum(Fraction(edge[2]) for edge in forest)

        optimum = find_optimum(edges)
        write_edges("forest.txt", optimum)
        mstool.run("verify", *arguments)

        # The first forest that lacks one optimal edge, spans, and has another total.
        suboptimal = next(
            forest
            for removed in generator.sample(optimum, len(optimum))
            for forest in [find_optimum([edge for edge in edges if edge != removed])]
            if len(forest) == len(optimum) and sum_weights(forest) != sum_weights(optimum)
        )
        (u, v, weight), *others = generator.sample(optimum, len(optimum))
        pairs = {edge[:2] for edge in optimum}
        wrong_forests = {
            "can be replaced by": suboptimal,
            "is missing": others,
            "closes a cycle": [
                *optimum,
                generator.choice([e for e in edges if e[:2] not in pairs]),
            ],
            "is not in the graph": [*others, (u, u + 50 * scale, weight)],
            "in the forest, but": [*others, (u, v, type(weight)(7))],
            "with two weights": [*optimum, (v, u, type(weight)(7))],
        }
        for expected_reason, forest in wrong_forests.items():
            write_edges("forest.txt", forest)
            failure = get_failure(mstool, *arguments)
            assert expected_reason in failure["reason"]
            for key, summed in [("forest_total_weight", forest), ("igraph_total_weight", optimum)]:
                assert type(weight)(failure[key]) == type(weight)(sum_weights(summed))

    @pytest.mark.parametrize("last_weight", [9, 9.5])
    def test_entries_that_exceed_the_memory_limit(self, mstool, monkeypatch, last_weight):
        generator = random.Random(1)
        edges = [
            (*generator.sample(range(1, 500), 2), generator.randint(1, 999)) for _ in range(10**5)
        ]
        edges.append((1, 500, last_weight))
        graph = write_edges("graph.txt", edges)
        optimum = run_kruskal(sorted(edges, key=lambda edge: (edge[2], -edge[0])))
        Path("temp").mkdir()
        monkeypatch.setenv("TMPDIR", "temp")
        assert mstool.solve("--verify", "--memory", "4M", graph)["verified"]
        mstool.run("verify", "--memory", "4M", graph, write_edges("forest.txt", optimum))
        write_edges("forest.txt", run_kruskal(edges))
        failure = get_failure(mstool, "--memory", "4M", graph, "forest.txt")
        assert "not minimum" in failure["reason"]
        assert failure["igraph_total_weight"] == sum(edge[2] for edge in optimum)

        Path("temp").rmdir()  # fails unless it is empty
        message = mstool.run_failing("verify", "--memory", "4M", graph, "forest.txt")
        assert "a temporary file in temp failed: No such file or directory; TMPDIR" in message
        get_failure(mstool, graph, "forest.txt")

    def test_vertices_must_fit(self, mstool):
        mstool.run("generate", "grid", 40_000, "-o", "graph.gr")
        mstool.run("graph.gr", "-o", "forest.tsv")
        message = mstool.run_failing("verify", "--memory", "4M", "graph.gr", "forest.tsv")
        assert "but only 4 MiB of memory" in message
        required_bytes = 40_000 * int(re.search(r"up to (\d+) bytes each", message)[1])
        mstool.run("verify", "--memory", required_bytes, "graph.gr", "forest.tsv")

    @skip_if_sanitized
    def test_peak_rss_stays_within_the_limit(self, mstool):
        """A child's peak RSS starts at its parent's RSS, so a new, small Python is the parent."""
        mstool.run("generate", "random", 100_000, "--density", 10, "-o", "graph.gr")
        script = "import os, sys; child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ); "
        script += "print(os.wait4(child, 0)[2].ru_maxrss)"
        command = [mstool.binary, "--verify", "--json", "--device=cpu", "--memory=48M", "graph.gr"]
        output = subprocess.check_output([sys.executable, "-c", script, *command])
        result, peak_kib = map(json.loads, output.splitlines())
        assert result["verified"]
        assert peak_kib < 1.1 * 48 * 1024

    @skip_if_sanitized
    def test_rlimit_is_detected(self, mstool):
        """igraph needs over 60 MB to solve this graph in one part."""

        def set_limit():
            resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))

        mstool.run("generate", "random", 5000, "--density", 200, "-o", "graph.gr")
        mstool.run("graph.gr", "-o", "forest.tsv")
        mstool.run("verify", "--threads", 1, "graph.gr", "forest.tsv", preexec_fn=set_limit)


@pytest.mark.any_device
class TestVerifierProcess:
    def test_ignored_sigchld_does_not_change_the_result(self, mstool, small_graph):
        def ignore_sigchld():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)

        for forest, status in [(FOREST, 0), (SUBOPTIMAL_FOREST, 3)]:
            mstool.run(
                "verify", small_graph, "-", input=forest, status=status, preexec_fn=ignore_sigchld
            )

    @pytest.mark.parametrize(
        "closed", [(0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2)], ids=str
    )
    def test_closed_descriptors_do_not_change_the_result(self, mstool, small_graph, closed):
        def close_descriptors():
            for descriptor in closed:
                os.close(descriptor)

        # A valid forest has status 1 if the result cannot be printed.
        for forest, status in [(FOREST, int(1 in closed)), (SUBOPTIMAL_FOREST, 3)]:
            Path("forest.txt").write_text(forest)
            mstool.run(
                "verify", small_graph, "forest.txt", status=status, preexec_fn=close_descriptors
            )

    @pytest.mark.parametrize(
        "script",
        [
            "exit 0",
            "cat >/dev/null",
            "kill -KILL $$",
            "exec cat",
            "exec yes",
            '"$VERIFIER" | head -c 100',
            'head -c 100 | "$VERIFIER"',
            '"$VERIFIER"; echo',
            '"$VERIFIER"; kill -KILL $$',
            'cat >/dev/null; "$VERIFIER" <empty_request',
        ],
        ids=[
            *("exits", "silent", "killed", "echoes", "floods", "truncated-reply"),
            *("truncated-input", "trailing-output", "killed-after-reply", "other-input"),
        ],
    )
    def test_success_requires_a_complete_positive_reply(self, mstool, script):
        # The graph exceeds the capacity of a pipe.
        mstool.run("generate", "grid", 10_000, "-o", "graph.gr")
        # The parameters message of an empty graph, which the verifier accepts.
        Path("empty_request").write_bytes(struct.pack("=IIQ", 2, 0, 0) + bytes(256))
        verifier = Path(mstool.binary).with_name("mstool-igraph")
        Path("mstool-igraph").write_text(f"#!/bin/sh\nVERIFIER='{verifier}'\n{script}\n")
        Path("mstool-igraph").chmod(0o755)
        command = [
            shutil.copy(mstool.binary, Path.cwd()),
            "--verify",
            "graph.gr",
            "-o",
            "forest.tsv",
        ]
        process = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert (process.returncode, process.stdout) == (1, "")
        assert "graph.gr: cannot verify: mstool-igraph failed" in process.stderr
        assert not Path("forest.tsv").exists()

    def test_missing_verifier_is_reported(self, mstool, small_graph):
        binary = shutil.copy(mstool.binary, Path.cwd())
        process = subprocess.run([binary, "--verify", small_graph], capture_output=True, text=True)
        assert (process.returncode, process.stdout) == (1, "")
        assert "needs a build with igraph" in process.stderr
