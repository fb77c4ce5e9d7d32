"""Steiner trees: the time on road graphs beside rustworkx, and the quality on PACE 2018."""

import csv
import math
import random
import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from statistics import mean

from baselines import describe_absent
from process import Argument, BenchmarkError, Run, run_command
from road import generate_road
from runner import GRAPHS, Runner, UnavailableError
from tables import Table, format_count, format_ratio

SMALL_TERMINAL_COUNT = 1000
LARGE_TERMINAL_COUNT = 3000
# Divided by an instance's vertices plus edges, this gives iterations for about 10 s on 2 cores.
LONG_SEARCH_WORK = 3_000_000

Edge = tuple[int, int, float]


def iterate_edges(path: Path) -> Iterator[Edge]:
    with path.open() as lines:
        next(lines)
        yield from ((int(u), int(v), float(weight)) for u, v, weight in map(str.split, lines))


def check_tree(edges: list[Edge], terminals: set[int], weight: float) -> None:
    """Checks that `edges` form one tree that contains `terminals` and weighs `weight`."""
    neighbors: dict[int, list[int]] = {terminal: [] for terminal in terminals}
    for u, v, _ in edges:
        neighbors.setdefault(u, []).append(v)
        neighbors.setdefault(v, []).append(u)
    unreached = set(neighbors)
    queue = [unreached.pop()]
    for vertex in queue:
        queue += unreached.intersection(neighbors[vertex])
        unreached.difference_update(neighbors[vertex])
    if unreached or len(edges) != len(neighbors) - 1:
        raise BenchmarkError("the Steiner tree is not a tree of all terminals")
    if math.fsum(edge[2] for edge in edges) != weight:
        raise BenchmarkError(f"the Steiner tree's edges do not sum to {weight}")


def run_steiner(
    runner: Runner, terminals: set[int], graph_edges: set[Edge] | None, *arguments: Argument
) -> Run:
    """Runs the command and checks its tree, also against `graph_edges` if they are given."""
    output = Path(runner.options.data_directory, "steiner-tree.tsv")
    run = run_command(runner.binary, "steiner", *arguments, "--json", "--timings", "-o", output)
    edges = list(iterate_edges(output))
    check_tree(edges, terminals, run.results[0]["total_weight"])
    if graph_edges is not None and not graph_edges.issuperset(edges):
        raise BenchmarkError("the Steiner tree has an edge that the graph lacks")
    return run


def sample_terminals(runner: Runner, graph: Path, vertex_count: int, count: int) -> set[int]:
    """Samples the largest component, in which a random pair that is connected nearly always is."""
    ids = random.Random(1).sample(range(1, vertex_count), min(4 * count, vertex_count - 1))
    pairs = Path(runner.options.data_directory, "steiner-pairs.txt")
    pairs.write_text("".join(f"{u} {v}\n" for u, v in pairwise(ids)))
    lines = run_command(runner.binary, "bottleneck", graph, "--pairs", pairs).output.splitlines()
    connected_ids = [int(line.split()[0]) for line in lines[1:] if "NA" not in line]
    return set(connected_ids[:count])


def add_road_rows(runner: Runner, table: Table, graph: Path, is_small: bool) -> None:
    vertex_count = runner.run_mstool("cpu", graph).results[0]["vertices"]
    count = runner.scale_count(SMALL_TERMINAL_COUNT if is_small else LARGE_TERMINAL_COUNT)
    terminals = sample_terminals(runner, graph, vertex_count, count)
    terminals_path = Path(runner.options.data_directory, "steiner-terminals.txt")
    terminals_path.write_text("".join(f"{vertex}\n" for vertex in terminals))
    runs = {}
    graph_edges = None
    if is_small:
        edge_list = terminals_path.with_name("steiner-graph.tsv")
        run_command(runner.binary, "convert", "--drop-isolated", graph, edge_list)
        graph_edges = set(iterate_edges(edge_list))
        if find_spec("rustworkx"):
            script = Path(__file__).with_name("rustworkx_baseline.py")
            command = (sys.executable, script, edge_list, terminals_path)
            runs["rustworkx"] = runner.repeat_run(run_command, *command)
    start_run = partial(run_steiner, runner, terminals, graph_edges, graph)
    for name, options in {"`--iterations 0`": ["--iterations", "0"], "default": []}.items():
        arguments: list[Argument] = ["--terminals", terminals_path, *options]
        runs[name] = runner.repeat_run(start_run, *arguments) if is_small else start_run(*arguments)
    baseline_ms = runs["rustworkx"].get_median_ms("solve") if "rustworkx" in runs else None
    for name, run in runs.items():
        solve_ms = run.get_median_ms("solve")
        size = f"{format_count(vertex_count)}, {len(terminals):,}"
        weight = f"{run.results[0]['total_weight']:,.0f}"
        table.add_row(size, name, solve_ms, format_ratio(baseline_ms, solve_ms), weight)


def measure_steiner(runner: Runner) -> Table:
    caption = (
        "Random terminals in road graphs. The times exclude reading; the larger graph runs once."
    )
    caption += describe_absent(["rustworkx"], ["rustworkx"] if find_spec("rustworkx") else [])
    table = Table(caption, "vertices, terminals", "method", "time (ms)", "speedup", "weight")
    small_graph = runner.options.road or generate_road(runner, ".egr", GRAPHS["small road"][1])
    add_road_rows(runner, table, small_graph, is_small=True)
    add_road_rows(runner, table, generate_road(runner, ".egr"), is_small=False)
    return table


def read_pace_instance(path: Path) -> tuple[int, set[Edge], set[int]]:
    """Returns the vertex count, the edges and the terminals."""
    rows = [row for row in map(str.split, path.read_text().splitlines()) if row]
    vertex_count = next(int(row[1]) for row in rows if row[0] == "Nodes")
    entries = [list(map(int, row[1:])) for row in rows if row[0] == "E"]
    edges = {(min(u, v), max(u, v), float(weight)) for u, v, weight in entries}
    return vertex_count, edges, {int(row[1]) for row in rows if row[0] == "T"}


def measure_steiner_quality(runner: Runner) -> Table:
    directory: Path | None = runner.options.pace
    if not directory:
        raise UnavailableError("--pace does not name the PACE 2018 instances")
    with (directory / "track3.csv").open() as lines:
        best_weights = {row["paceName"].strip(): int(row["upper"]) for row in csv.DictReader(lines)}
    paths = sorted(directory.glob("Track3/*.gr"))
    samples: dict[str, list[tuple[float, float]]] = {}
    for path in paths:
        vertex_count, edges, terminals = read_pace_instance(path)
        long_count = runner.scale_count(LONG_SEARCH_WORK) // (vertex_count + len(edges))
        methods = {"`--iterations 0`": 0, "default": None, "long search": max(1, long_count)}
        for name, count in methods.items():
            options = [] if count is None else ["--iterations", str(count)]
            run = run_steiner(runner, terminals, edges, path, *options)
            excess = 100 * (run.results[0]["total_weight"] / best_weights[path.name] - 1)
            samples.setdefault(name, []).append((excess, run.wall_ms))
    caption = f"The excess over the best known weight on {len(paths)} instances of Track 3."
    table = Table(caption, "method", "mean (%)", "maximum (%)", "mean process time (ms)")
    for name, results in samples.items():
        excesses, times = zip(*results, strict=True)
        table.add_row(name, mean(excesses), max(excesses), mean(times))
    return table
