"""Clusters, linkage, bottlenecks and a plot of the road graph's forest."""

import math
import os

from inputs import create_file, generate_road_coordinates, generate_vertex_pairs
from process import Argument
from runner import GRAPHS, Runner
from tables import Table, format_count

PAIR_COUNT = 1_000_000


def measure_queries(runner: Runner) -> Table:
    device = runner.devices[0]
    graph = runner.generate_graph("road", ".egr")
    vertex_count, pair_count = map(runner.scale_count, (GRAPHS["road"][1], PAIR_COUNT))
    pairs, points, image = map(graph.with_suffix, (".pairs.txt", ".coord.mtx", ".png"))
    create_file(pairs, generate_vertex_pairs(vertex_count, pair_count))
    create_file(points, generate_road_coordinates(vertex_count))
    discard = ("-o", os.devnull)
    commands: dict[str, list[Argument]] = {
        "cluster labels": ["clusters", "--count", str(math.ceil(vertex_count / 4)), *discard],
        "linkage": ["clusters", "--linkage", *discard],
        f"{format_count(pair_count)} bottlenecks": ["bottleneck", "--pairs", pairs, *discard],
        "plot": ["plot", "--coordinates", points, "--top", "10", "-o", image],
    }
    caption = f"{format_count(vertex_count)} vertices, solved on the {device.upper()}."
    table = Table(caption, "query", "query time (ms)", "whole process (ms)")
    for name, command in commands.items():
        run = runner.repeat_run(runner.run_mstool, device, graph, *command)
        table.add_row(name, run.get_median_ms("query"), run.wall_ms)
    return table
