"""The GPU sorts against CUB's: the output of benchmark-sort, with a column for each item count."""

from process import run_command
from runner import Runner, UnavailableError
from tables import Table, format_count, parse_rows


def measure_sorting(runner: Runner) -> Table:
    program = runner.binary.parent / "tools/benchmark/benchmark-sort"
    if not program.exists():
        raise UnavailableError(f"{program} is not built")
    output = run_command(program).output
    cases: dict[str, dict[int, tuple[float, str]]] = {}
    for *name, count, mstool_ms, _, speedup in parse_rows(output)[1:]:
        cases.setdefault(", ".join(name), {})[int(count)] = (float(mstool_ms), speedup)
    counts = sorted({count for case in cases.values() for count in case}, reverse=True)
    caption = output.splitlines()[0]
    table = Table(caption, "case", "ms at its largest count", *map(format_count, counts))
    for case_name, case in cases.items():
        speedups = (case[count][1] if count in case else "" for count in counts)
        table.add_row(case_name, case[max(case)][0], *speedups)
    return table
