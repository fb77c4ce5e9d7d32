"""The whole process on each kind of file, relative to plain DIMACS."""

import shutil
from functools import partial
from pathlib import Path

from process import Argument, Run, run_command
from road import generate_road
from runner import Runner
from tables import Table, format_count, format_ratio

LARGE_FILES = {
    "`.gr`": ".gr",
    "`.gr.gz`": ".gr.gz",
    "`.egr`": ".egr",
    "`.mtx`, 17-digit floats": "float17",
    "CSV like OSMnx's": "osmnx",
}
TABLE_STYLES = {
    "`.mtx` with Fortran's `D` exponents": "fortran",
    "NumPy's `savetxt`": "savetxt",
    "CSV with 20 more columns": "wide",
    "CSV with every field quoted": "quoted",
    "hashed 63-bit ids": "hashed",
}
TABLE_VERTEX_COUNT = 1_500_000


def write_forest(runner: Runner, device: str, graph: Path, name: str, *arguments: Argument) -> Run:
    """Deletes the output, so that no run pays for replacing an earlier one."""
    run = runner.run_mstool(device, graph, "-o", graph.with_name(name), *arguments)
    graph.with_name(name).unlink()
    return run


def measure_files(runner: Runner) -> Table:
    plain = generate_road(runner, ".gr")
    columns: dict[str, tuple[str, ...]] = {device: (device,) for device in runner.devices}
    if "gpu" in runner.devices:
        columns |= {"gpu, 4 threads": ("gpu", "--threads", "4"), "auto": ("auto",)}
    caption = f"`{plain.name}` has {format_count(plain.stat().st_size, 'B')}. Times in ms."
    table = Table(caption, "run", *columns)
    for name, form in LARGE_FILES.items():
        graph = generate_road(runner, form)
        runs = [
            runner.repeat_run(runner.run_mstool, device, graph, *options)
            for device, *options in columns.values()
        ]
        table.add_row(name, *(run.wall_ms for run in runs))
    padding = [""] * (len(columns) - len(runner.devices))
    write = partial(write_forest, runner)
    runs = [runner.repeat_run(write, device, plain, "forest.tsv") for device in runner.devices]
    table.add_row("`.gr`, `-o forest.tsv`", *(run.wall_ms for run in runs), *padding)

    def add_cpu_row(name: str, run: Run) -> None:
        table.add_row(name, *(run.wall_ms if column == "cpu" else "" for column in columns))

    if runner.binary.with_name("mstool-igraph").exists():
        add_cpu_row(
            "`.gr`, `--verify`", runner.repeat_run(runner.run_mstool, "cpu", plain, "--verify")
        )
    for program, *options in (("igzip", "-t"), ("rapidgzip", "-d", "-f", "-o", "/dev/null")):
        if shutil.which(program):
            run = runner.repeat_run(run_command, program, *options, generate_road(runner, ".gr.gz"))
            add_cpu_row(f"`{program}` only inflating the `.gr.gz`", run)
    return table


def measure_table_styles(runner: Runner) -> Table:
    generate = partial(generate_road, runner, vertex_count=TABLE_VERTEX_COUNT)
    solve = partial(runner.repeat_run, runner.run_mstool, "cpu")
    threads = ("--threads", "2")
    plain = generate(".gr")
    runs = {"`.gr`": solve(plain, *threads)}
    runs |= {name: solve(generate(style), *threads) for name, style in TABLE_STYLES.items()}
    write = partial(write_forest, runner)
    runs["`.gr`, `-o forest.tsv.gz`"] = runner.repeat_run(
        write, "cpu", plain, "forest.tsv.gz", *threads
    )
    if runner.binary.with_name("mstool-igraph").exists():
        runs["`.gr`, `--verify`"] = solve(plain, "--verify", *threads)
    vertex_count = format_count(runs["`.gr`"].results[0]["vertices"])
    table = Table(
        f"{vertex_count} vertices, on 2 threads.", "run", "time (ms)", "relative to `.gr`"
    )
    for name, run in runs.items():
        table.add_row(name, run.wall_ms, format_ratio(run.wall_ms, runs["`.gr`"].wall_ms))
    return table
