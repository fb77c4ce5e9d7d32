"""Progress reports, and interruption by Ctrl-C."""

import os
import signal
import threading
from contextlib import suppress

import numpy as np
import pytest

import mstool

pytestmark = pytest.mark.any_device

MATRIX = np.ones((2000, 2000), np.float32)


def test_callback_is_scoped():
    steps = []
    with mstool.show_progress(lambda *step: steps.append(step)):
        mstool.solve_distances(MATRIX)
    step_count = len(steps)
    assert step_count > 0
    assert all(stage and 0 <= fraction <= 1 for stage, fraction in steps)
    mstool.solve_distances(MATRIX)
    assert len(steps) == step_count


def test_default_output(capsys):
    with mstool.show_progress():
        mstool.solve_distances(MATRIX)
    _, first_line, *_, last_line, _ = capsys.readouterr().err.split("\r")
    assert first_line.endswith("%")
    assert last_line.isspace()


def test_exception_stops_the_call():
    with mstool.show_progress(lambda *step: 1 / 0), pytest.raises(ZeroDivisionError):
        mstool.solve_distances(MATRIX)
    assert mstool.solve_distances(MATRIX).total == 1999


def test_callback_may_free_a_forest_but_not_use_one():
    forests = [mstool.solve_edges([0], [1]) for _ in range(2)]

    def use_forests(stage, fraction):
        forests.pop()
        forests[0].top(1)

    with mstool.show_progress(use_forests), pytest.raises(RuntimeError, match="cannot call mstool"):
        mstool.solve_distances(MATRIX)
    assert forests[0].top(1).v.tolist() == [1]


def test_ctrl_c_stops_a_read():
    """The writer gives up at a length that an interrupted read does not reach."""
    os.mkfifo("pipe")
    block, is_complete = b"1 2 3\n" * 100_000, threading.Event()

    def write_edges():
        with suppress(BrokenPipeError), open("pipe", "wb", buffering=0) as pipe:
            for index in range(1000):
                pipe.write(block)
                if index == 1:
                    os.kill(os.getpid(), signal.SIGINT)
            is_complete.set()

    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=write_edges, daemon=True)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        mstool.solve_file("pipe", device="cpu")
    thread.join()
    signal.signal(signal.SIGINT, previous_handler)
    assert not is_complete.is_set()
