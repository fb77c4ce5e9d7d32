"""The cost of parsing each text format on one core, and how the whole process scales."""

from functools import partial
from pathlib import Path

from inputs import create_file, generate_dense_matrix, generate_metis
from runner import Runner
from tables import Table, format_count, format_ratio

VERTEX_COUNT = 1_000_000


def generate_files(runner: Runner, vertex_count: int) -> dict[str, Path]:
    generate = partial(runner.generate_graph, "road", vertex_count=vertex_count)
    dimacs = generate(".gr")
    dense_matrix = dimacs.with_name(f"{dimacs.stem}-array.mtx")
    return {
        "DIMACS": dimacs,
        "Matrix Market, integers": generate(".mtx"),
        "Matrix Market, 17-digit reals": generate(".mtx", is_real=True),
        "Matrix Market, array": create_file(dense_matrix, generate_dense_matrix(dimacs)),
        "TSV": generate(".tsv"),
        "CSV": generate(".csv"),
        "METIS": create_file(dimacs.with_suffix(".graph"), generate_metis(dimacs)),
    }


def measure_formats(runner: Runner) -> Table:
    caption = f"A road graph of {format_count(runner.scale_count(VERTEX_COUNT))} vertices."
    table = Table(caption, "format", "ns per byte", "ns per entry", "time growth", "memory growth")
    small_files = generate_files(runner, VERTEX_COUNT // 10)
    for name, path in generate_files(runner, VERTEX_COUNT).items():
        run = runner.run_mstool("cpu", path, "--threads", "1", file_count=1 + runner.options.runs)
        read_ns = run.get_median_ms("read", 1) * 1e6
        small = runner.repeat_run(runner.run_mstool, "cpu", small_files[name])
        large = runner.repeat_run(runner.run_mstool, "cpu", path)
        table.add_row(
            *(name, read_ns / path.stat().st_size, read_ns / run.results[0]["entries"]),
            *(
                format_ratio(large.wall_ms, small.wall_ms),
                format_ratio(large.peak_mb, small.peak_mb),
            ),
        )
    return table
