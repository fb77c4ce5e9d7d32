"""Thread safety, fork safety, and the lifetime of cached memory."""

import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import mstool
from reference import generate_edges

TIMEOUT_SECONDS = 60


def test_concurrent_calls(rng, device):
    graphs = [generate_edges(rng, 9000, 40000) for _ in range(4)]
    shared_forests = [mstool.solve_edges(*graph, device="cpu") for graph in graphs]

    def run_task(index):
        expected = shared_forests[index % 4]  # created by another thread, and used by several
        actual = mstool.solve_edges(*graphs[index % 4], device=device)
        assert np.array_equal(actual.top(50), expected.top(50))
        with pytest.raises(ValueError, match=rf"no vertex {10000 + index}\b"):
            expected.bottlenecks(10000 + index, 10000 + index)
        return actual

    with ThreadPoolExecutor(3) as pool:
        forests = list(pool.map(run_task, range(24)))
    assert np.array_equal(forests[5].indices, shared_forests[1].indices)  # its thread has exited


def is_true_in_forked_child(predicate):
    child = multiprocessing.get_context("fork").Process(target=lambda: os._exit(not predicate()))
    child.start()
    child.join(TIMEOUT_SECONDS)
    child.kill()
    return child.exitcode == 0


def raises_fork_error(forest):
    with pytest.raises(RuntimeError, match="after a fork"):
        forest.top(1)
    return True


@pytest.mark.filterwarnings("ignore:.*fork")
def test_calls_after_fork(rng, device):
    graph = generate_edges(rng, 50000, 200000)
    forest = mstool.solve_edges(*graph, device=device, threads=3)
    labels = forest.clusters(count=5000)
    assert is_true_in_forked_child(
        lambda: mstool.solve_edges(*graph, threads=3).total == forest.total
    )
    if device == "cpu":
        assert is_true_in_forked_child(lambda: np.array_equal(forest.clusters(count=5000), labels))
    else:
        assert is_true_in_forked_child(lambda: raises_fork_error(forest))


@pytest.mark.any_device
@pytest.mark.filterwarnings("ignore:.*fork")
def test_fork_during_a_call():
    """The call reads a FIFO that this thread writes, so it returns only if it releases the GIL."""
    os.mkfifo("pipe")
    forests = []

    def solve_twice():
        forests.append(mstool.solve_edges([0], [1]))
        forests.append(mstool.solve_file("pipe"))

    thread = threading.Thread(target=solve_twice, daemon=True)
    thread.start()
    with open("pipe", "w") as pipe:
        assert is_true_in_forked_child(
            lambda: raises_fork_error(forests.pop()) and mstool.solve_edges([0], [1]).total
        )
        pipe.write("1 2 5\n")
    thread.join(TIMEOUT_SECONDS)
    assert [forest.total for forest in forests] == [1, 5]


def get_resident_megabytes():
    page_count = int(Path("/proc/self/statm").read_text().split()[1])
    return page_count * os.sysconf("SC_PAGESIZE") >> 20


@pytest.mark.any_device
@pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="AddressSanitizer quarantines freed memory")
def test_memory_is_released_with_the_last_forest():
    mstool.release_memory()  # forests of earlier tests may still refer to the cached context
    ids = np.arange(2_000_001)
    forest = mstool.solve_edges(ids[:-1], ids[1:], device="cpu")
    mstool.release_memory()
    assert forest.top(1).v.tolist() == [2_000_000]
    megabytes_before = get_resident_megabytes()
    del forest
    assert megabytes_before - get_resident_megabytes() > 30


@pytest.mark.any_device
def test_replaced_contexts_do_not_leak_threads():
    ids = np.arange(200_001)
    thread_counts = []
    for memory in range(2**30, 2**30 + 6):
        mstool.solve_edges(ids[:-1], ids[1:], device="cpu", threads=4, memory=memory)
        thread_counts.append(len(os.listdir("/proc/self/task")))
    assert thread_counts[-1] < thread_counts[0] + 5
