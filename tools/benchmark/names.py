"""The road graph with named vertices, beside the same graph with numbers, and Polars with SciPy."""

import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from inputs import create_file
from process import run_command
from road import generate_road
from runner import CORE_COUNT, Runner
from tables import Table, format_count, format_ratio

# For each kind of name: its format, and whether the ids are hashed first. Hashing removes the
# locality of the ids, for the numbers as for the names.
NAME_STYLES = {"v1234567": ("v%d", False), "n9e3779b97f4a": ("n%012x", True)}
HASH_MULTIPLIER, HASH_MASK = 0x9E3779B97F4B, 2**48 - 1
BLOCK_BYTES = 1 << 22


def format_block(source: Path, id_format: str, is_hashed: bool, offset: int) -> bytes:
    """Rewrites the rows whose preceding newline is in the block at `offset`."""
    with source.open("rb") as file:
        file.seek(offset)
        block = file.read(BLOCK_BYTES) + file.readline()
    values = list(map(int, block.partition(b"\n")[2].split()))
    for column in range(2 if is_hashed else 0):
        values[column::3] = [x * HASH_MULTIPLIER & HASH_MASK for x in values[column::3]]
    return f"{id_format}\t{id_format}\t%d\n".encode() * (len(values) // 3) % tuple(values)


def generate_rows(source: Path, id_format: str, is_hashed: bool) -> Iterator[bytes]:
    """Rewrites the ids of `source`, which is a weighted TSV file with a header."""
    yield b"u\tv\tweight\n"
    offsets = range(0, source.stat().st_size, BLOCK_BYTES)
    with ProcessPoolExecutor(CORE_COUNT) as pool:
        yield from pool.map(partial(format_block, source, id_format, is_hashed), offsets)


def time_polars(runner: Runner, graph: Path) -> float | None:
    if not find_spec("polars") or not find_spec("scipy"):
        return None
    script = Path(__file__).with_name("polars_baseline.py")
    run = runner.repeat_run(run_command, sys.executable, script, graph)
    for line in run.output.splitlines():
        runner.check_weight(graph, float(line.split()[1]))
    return run.wall_ms


def measure_names(runner: Runner) -> Table:
    graph = generate_road(runner, ".egr")
    source = graph.with_suffix(".tsv")
    if not source.exists():
        run_command(runner.binary, "convert", "--drop-isolated", graph, source)
    result = runner.run_mstool("cpu", source).results[0]
    caption = (
        f"{format_count(result['edges'])} edges over {format_count(result['vertices'])} names. "
        "End to end, in ms. A dash means that Polars or SciPy is unavailable."
    )
    columns = ("device", "names", "numbers", "ratio", "Polars and SciPy", "speedup", "peak MB")
    table = Table(caption, "name", *columns)
    hashed = create_file(source.with_suffix(".hashed.tsv"), generate_rows(source, "%d", True))
    for index, (example, (id_format, is_hashed)) in enumerate(NAME_STYLES.items()):
        rows = generate_rows(source, id_format, is_hashed)
        named = create_file(source.with_suffix(f".names{index}.tsv"), rows)
        polars_ms = time_polars(runner, named)
        for device in runner.devices[:1] if is_hashed else runner.devices:
            names = runner.repeat_run(runner.run_mstool, device, named)
            numbers = runner.repeat_run(runner.run_mstool, device, hashed if is_hashed else source)
            table.add_row(
                f"`{example}`",
                device,
                names.wall_ms,
                numbers.wall_ms,
                format_ratio(names.wall_ms, numbers.wall_ms),
                polars_ms,
                format_ratio(polars_ms, names.wall_ms),
                names.peak_mb,
            )
    return table
