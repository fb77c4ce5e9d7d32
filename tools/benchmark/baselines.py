"""External solvers. Each runs as `PATH FILE`, and prints lines of a keyword and a number."""

import math
import sys
from collections.abc import Collection

from process import Argument, BenchmarkError, Run, run_command


def parse_values(run: Run, keyword: str) -> list[float]:
    lines = (line.split() for line in run.output.splitlines())
    return [float(tokens[1]) for tokens in lines if len(tokens) == 2 and tokens[0] == keyword]


def run_baseline(expected_weight: float, *command: Argument) -> Run:
    """Raises BenchmarkError unless the total is `expected_weight`, up to rounding of the sum."""
    run = run_command(*command)
    weights = parse_values(run, "total_weight")
    tolerance = 1e-15 if isinstance(expected_weight, int) else 1e-9
    matches = [math.isclose(weight, expected_weight, rel_tol=tolerance) for weight in weights]
    if not matches or not all(matches):
        raise BenchmarkError(f"{command[0]}: total_weight is {weights}, expected {expected_weight}")
    return run


def print_warning(message: object) -> None:
    print(f"benchmark: {message}", file=sys.stderr, flush=True)


def describe_absent(documented: Collection[str], present: Collection[str]) -> str:
    """Returns a sentence for a table's caption, or nothing if all baselines are present."""
    absent = [name for name in documented if name not in present]
    return f" Absent baselines: {', '.join(absent)}." if absent else ""
