"""Benchmarks an mstool binary. docs/performance.md describes the suites."""

import argparse
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from analytics import (
    measure_hdbscan,
    measure_replacement_baselines,
    measure_replacements,
    measure_stats,
)
from arrays import measure_array_queries, measure_gpu_arrays
from baselines import print_warning
from chart import write_chart
from compare import compare_binaries
from document import find_section, write_table
from embeddings import measure_against_cuhc, measure_embeddings
from end_to_end import measure_device_selection, measure_end_to_end
from file_paths import measure_files, measure_table_styles
from formats import measure_formats
from matrices import measure_linkage, measure_matrix_files
from names import measure_names
from out_of_core import measure_memory_limit, measure_mpi, measure_pipe
from points import measure_cpu_points, measure_gpu_points, measure_tied_points
from process import BenchmarkError
from python_inputs import measure_python_inputs
from python_package import measure_python
from queries import measure_queries
from runner import Runner, UnavailableError
from solve import measure_solve
from sorting import measure_sorting
from steiner import measure_steiner, measure_steiner_quality
from tables import Table

SUITES: dict[str, Callable[[Runner], Table]] = {
    "gpu-solve": partial(measure_solve, device="gpu"),
    "cpu-solve": partial(measure_solve, device="cpu"),
    "end-to-end": measure_end_to_end,
    "files": measure_files,
    "table-styles": measure_table_styles,
    "sort": measure_sorting,
    "device-selection": measure_device_selection,
    "queries": measure_queries,
    "memory-limit": measure_memory_limit,
    "formats": measure_formats,
    "pipe": measure_pipe,
    "mpi": measure_mpi,
    "names": measure_names,
    "matrix-files": measure_matrix_files,
    "stats": measure_stats,
    "replacements": measure_replacements,
    "replacement-baselines": measure_replacement_baselines,
    "steiner": measure_steiner,
    "steiner-quality": measure_steiner_quality,
    # Last, because they raise this process's peak memory, which later commands would inherit.
    "gpu-arrays": measure_gpu_arrays,
    "array-queries": measure_array_queries,
    "python": measure_python,
    "linkage": measure_linkage,
    "python-inputs": measure_python_inputs,
    "gpu-points": measure_gpu_points,
    "cpu-points": measure_cpu_points,
    "tied-points": measure_tied_points,
    "gpu-embeddings": partial(measure_embeddings, device="gpu"),
    "cpu-embeddings": partial(measure_embeddings, device="cpu"),
    "cuhc": measure_against_cuhc,
    "hdbscan": measure_hdbscan,
}
BASELINE_SUITES = {
    "gpu": "gpu-solve",
    "cpu": "cpu-solve",
    "file": "end-to-end",
    "replacement": "replacement-baselines",
}
DEFAULT_DOCUMENT = Path(__file__).resolve().parents[2] / "docs/performance.md"
DEFAULT_DATA_DIRECTORY = Path(tempfile.gettempdir(), "mstool-benchmark")
# Open MPI's options to allow any user and one rank per hardware thread, and to disable pinning.
DEFAULT_MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none"


def write_report(runner: Runner) -> None:
    """Saves each table when it is complete. A suite that fails does not stop the others."""
    options = runner.options
    suites = [name for name in SUITES if name in options.suites]
    for name in suites:
        find_section(options.document, name)  # fails before any time is spent
    failed_suites = []
    for name in suites:
        print(f"\n### {name}", flush=True)
        start = time.monotonic()
        try:
            table = SUITES[name](runner)
        except UnavailableError as error:
            print_warning(f"skipped {name}: {error}")
            continue
        except (BenchmarkError, OSError) as error:
            print_warning(f"{name}: {error}")
            failed_suites.append(name)
            continue
        settings = f"`--scale {options.scale:g} --runs {options.runs}`"
        caption = f"**{options.machine}** ({runner.hardware}; {settings}). {table.caption}"
        lines = [*textwrap.wrap(caption, 100, break_on_hyphens=False), "", *table.lines]
        write_table(options.document, name, options.machine, "\n".join(lines))
        if name.endswith("-solve"):
            write_chart(options.document)
        print(f"\nSaved after {time.monotonic() - start:.0f} s.", flush=True)
    if failed_suites:
        raise BenchmarkError(f"failed suites: {', '.join(failed_suites)}")


def parse_baseline(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if not name or not path:
        raise argparse.ArgumentTypeError(f"expected NAME=PATH, not '{text}'")
    return name, path


def parse_options() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    add = common.add_argument
    add("--mstool", type=Path, default="build/mstool", help="default: %(default)s")
    add("--data-directory", type=Path, default=DEFAULT_DATA_DIRECTORY, help="caches the inputs")
    add("--scale", type=float, default=1, help="divide every input size by this")
    add("--runs", type=int, default=5, help="samples for each median (default: %(default)s)")
    add("--road", type=Path, help="a real road graph, whose bridged copies replace `road` in files")
    parser = argparse.ArgumentParser(prog="python3 tools/benchmark", description=__doc__)
    commands = parser.add_subparsers(required=True)

    report = commands.add_parser("report", parents=[common], help="regenerate one machine's tables")
    report.set_defaults(run=write_report)
    add = report.add_argument
    add("--machine", required=True, help="the name whose tables are replaced or added")
    add("--suites", nargs="+", choices=SUITES, default=SUITES, metavar="SUITE", help="%(choices)s")
    add("--document", type=Path, default=DEFAULT_DOCUMENT, help="speed.svg goes in its directory")
    add_baseline = partial(add, type=parse_baseline, action="append", default=[])
    for kind, suite in BASELINE_SUITES.items():
        add_baseline(f"--{kind}-baseline", metavar="NAME=PATH", help=f"a baseline for {suite}")
    add("--arborx", type=Path, help="the baseline for gpu-points")
    add("--coordinates", type=Path, help="a DIMACS coordinate file, as real points")
    add("--pace", type=Path, help="the directory of the PACE 2018 Steiner instances")
    add("--mpirun", default=DEFAULT_MPIRUN, help="default: %(default)s")

    compare = commands.add_parser("compare", parents=[common], help="time two binaries")
    compare.set_defaults(run=compare_binaries)
    add = compare.add_argument
    add("reference", type=Path, help="the binary to compare --mstool with")
    add("--rows", default="", metavar="REGEX", help="only the rows whose names match")
    add("--seconds", type=float, default=3, help="the minimum time for each row (default: 3)")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    try:
        options.data_directory.mkdir(parents=True, exist_ok=True)
        options.run(Runner(options.mstool.absolute(), options))
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmark: {error}")


main()
