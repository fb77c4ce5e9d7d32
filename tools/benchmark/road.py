"""The road graph of the suites that read files, in each of its formats."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile

from inputs import create_file, generate_copies, generate_gzip
from process import BenchmarkError, run_command
from runner import CORE_COUNT, GRAPHS, Runner, UnavailableError

# The extension of each style of benchmark-table.
STYLE_EXTENSIONS = {
    **dict.fromkeys(("float17", "outliers", "fortran"), ".mtx"),
    **dict.fromkeys(("savetxt", "hashed"), ".txt"),
    **dict.fromkeys(("wide", "quoted", "osmnx"), ".csv"),
}


def generate_table(program: Path, style: str, graph: Path) -> Iterator[bytes]:
    with ExitStack() as stack:
        parts = [stack.enter_context(TemporaryFile(dir=graph.parent)) for _ in range(CORE_COUNT)]
        writers = [
            subprocess.Popen([program, style, graph, str(index), str(CORE_COUNT)], stdout=part)
            for index, part in enumerate(parts)
        ]
        if any([writer.wait() for writer in writers]):  # noqa: C419 (waits for all of them)
            raise BenchmarkError(f"{program} failed for the style {style}")
        for part in parts:
            part.seek(0)
            while block := part.read(1 << 24):
                yield block


def generate_road_egr(runner: Runner, vertex_count: int) -> Path:
    """Returns bridged copies of the --road file, or else the generated road graph."""
    source: Path | None = runner.options.road
    if not source:
        return runner.generate_graph("road", ".egr", vertex_count)
    name = source.name.removesuffix(".gz").rpartition(".")[0].replace(".", "-")
    original = Path(runner.options.data_directory, f"{name}.egr")
    run_command(runner.binary, "convert", source, original)
    original_count = runner.run_mstool("cpu", original).results[0]["vertices"]
    copy_count = max(1, round(runner.scale_count(vertex_count) / original_count))
    joined = original.with_stem(f"{name}-{copy_count}")
    return create_file(joined, generate_copies(original, copy_count))


def generate_road(runner: Runner, form: str, vertex_count: int = GRAPHS["road"][1]) -> Path:
    """`form` is a key of STYLE_EXTENSIONS, or an extension that mstool writes, or ".gr.gz"."""
    if form == ".gr.gz":  # as one member, unlike mstool's own output
        plain = generate_road(runner, ".gr", vertex_count)
        return create_file(plain.with_suffix(form), generate_gzip(plain))
    graph = generate_road_egr(runner, vertex_count)
    if form in STYLE_EXTENSIONS:
        program = runner.binary.parent / "tools/benchmark/benchmark-table"
        if not shutil.which(program):
            raise UnavailableError(f"{program} is not built")
        path = graph.with_name(f"{graph.stem}-{form}{STYLE_EXTENSIONS[form]}")
        return create_file(path, generate_table(program, form, graph))
    if not graph.with_suffix(form).exists():
        run_command(runner.binary, "convert", graph, graph.with_suffix(form))
    return graph.with_suffix(form)
