"""Progress reports of long calls."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from . import _core


@contextmanager
def show_progress(callback: Callable[[str, float], object] | None = None) -> Iterator[None]:
    """Reports the progress of this thread's calls, by default on one line of standard error.

    `callback` receives the stage and a fraction from 0 to 1, which is negative if it is unknown. An
    exception that it raises stops the call.
    """
    width = 0

    def print_progress(stage: str, fraction: float) -> None:
        nonlocal width
        line = f"{stage}: {fraction:.0%}" if fraction >= 0 else stage
        width = max(width, len(line))
        print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)

    previous = _core.set_progress_callback(callback or print_progress)
    try:
        yield
    finally:
        _core.set_progress_callback(previous)
        if width > 0:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
