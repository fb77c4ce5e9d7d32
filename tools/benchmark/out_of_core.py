"""Out-of-core solving: under a memory limit, from a pipe, and on MPI ranks."""

import shlex
import shutil
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from process import BenchmarkError, Run, run_command
from runner import CORE_COUNT, Runner, UnavailableError
from tables import Table, format_count, format_ratio

PLANTED_VERTEX_COUNT = 1_000_000
PLANTED_DENSITY = 4_300  # gives slightly more than 2^32 entries
PIPE_MEMORY_BYTES = 8 << 30
GPU_MEMORY_MONITOR = (
    "nvidia-smi --id=0 --query-gpu=memory.used --format=csv,noheader,nounits --loop-ms=10"
)


def measure_gpu_memory(start_run: Callable[[], Run]) -> tuple[Run, float]:
    """Returns the run, and the peak increase of GPU 0's used memory in MB. It must be idle."""
    with (
        subprocess.Popen(GPU_MEMORY_MONITOR.split(), stdout=subprocess.PIPE, text=True) as monitor,
        ThreadPoolExecutor() as pool,
    ):
        assert monitor.stdout
        try:
            initial_mib = monitor.stdout.readline()
            if not initial_mib.strip().isdigit():
                raise BenchmarkError(f"nvidia-smi does not report used memory: {initial_mib}")
            samples = pool.submit(monitor.stdout.readlines)
            run = start_run()
        finally:
            monitor.terminate()
        peak_mib = max(map(int, [initial_mib, *samples.result()])) - int(initial_mib)
    return run, peak_mib * 2**20 / 1e6


def measure_memory(runner: Runner, device: str, start_run: Callable[[], Run]) -> tuple[Run, float]:
    """Returns the run and its peak MB on `device`. Like --memory, it omits the CUDA context."""
    if device == "cpu":
        run = start_run()
        return run, run.peak_mb
    tiny_graph = runner.generate_graph("path", ".gr", 2)
    _, context_mb = measure_gpu_memory(partial(runner.run_mstool, device, tiny_graph))
    run, peak_mb = measure_gpu_memory(start_run)
    return run, peak_mb - context_mb


def check_result(run: Run, **expected: float) -> None:
    for actual in ({key: result[key] for key in expected} for result in run.results):
        if actual != expected:
            raise BenchmarkError(f"the result is {actual}, expected {expected}")


def measure_memory_limit(runner: Runner) -> Table:
    """Times and memory come from separate runs, because monitoring the GPU slows a run."""
    graph = runner.generate_graph("kron", ".gr")
    columns = ("in-core peak", "limit", "out-of-core peak", "in-core time", "out-of-core time")
    table = Table("Memory in MB, times in ms.", "device", *columns)
    for device in runner.devices:
        run_in_core = partial(runner.run_mstool, device, graph)
        _, in_core_mb = measure_memory(runner, device, run_in_core)
        limit_mb = in_core_mb / 4
        run_limited = partial(run_in_core, "--memory", str(round(limit_mb * 1e6)))
        _, limited_mb = measure_memory(runner, device, run_limited)
        times = [runner.repeat_run(start_run).wall_ms for start_run in (run_in_core, run_limited)]
        table.add_row(device, in_core_mb, limit_mb, limited_mb, *times)
    return table


def measure_pipe(runner: Runner) -> Table:
    device = runner.devices[0]
    vertex_count = runner.scale_count(PLANTED_VERTEX_COUNT)
    limit_bytes = runner.scale_count(PIPE_MEMORY_BYTES)
    binary = shlex.quote(str(runner.binary))
    pipeline = (
        f"{binary} generate planted {vertex_count} --density {PLANTED_DENSITY} -o - | "
        f"{binary} --json --device {device} --memory {limit_bytes} -"
    )
    table = Table("One run.", "device", "entries", "time (s)", "limit (MB)", "peak (MB)")
    run, peak_mb = measure_memory(runner, device, partial(run_command, "sh", "-c", pipeline))
    check_result(run, components=1, total_weight=sum(1 + i % 4 for i in range(vertex_count - 1)))
    entry_count = format_count(run.results[0]["entries"])
    table.add_row(device, entry_count, run.wall_ms / 1e3, limit_bytes / 1e6, peak_mb)
    return table


def measure_mpi(runner: Runner) -> Table:
    launcher, program = shlex.split(runner.options.mpirun), runner.binary.with_name("mstool-mpi")
    if not shutil.which(launcher[0]) or not program.exists():
        raise UnavailableError(f"{launcher[0]} or {program} is missing")
    graph = runner.generate_graph("dense", ".gr")
    result = runner.run_mstool("cpu", graph).results[0]
    command = [str(program), str(graph), "--json", "--timings", "--device", "cpu", "--threads", "1"]
    columns = ("without MPI startup", "with MPI startup", "speedup without", "speedup with")
    table = Table("Times in ms.", "ranks", *columns)
    times_by_rank_count = {}
    for rank_count in (2**exponent for exponent in range(CORE_COUNT.bit_length())):
        run = runner.repeat_run(run_command, *launcher, "-n", str(rank_count), *command)
        check_result(run, **{key: result[key] for key in ("entries", "components", "total_weight")})
        times = times_by_rank_count[rank_count] = (run.get_median_ms("total"), run.wall_ms)
        table.add_row(str(rank_count), *times, *map(format_ratio, times_by_rank_count[1], times))
    return table
