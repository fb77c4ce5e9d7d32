"""A thread-local cache of library contexts, which reuse their threads and memory between calls."""

import os
import threading

from . import _core
from .options import Resources, check_integer


class _ContextCache(threading.local):
    def __init__(self) -> None:
        self.by_gpu: dict[int | None, tuple[tuple[int, int], _core.Context]] = {}


_cache = _ContextCache()


def get_context(resources: Resources, gpu_index: int | None = None) -> "_core.Context":
    """Returns the context for arrays on the GPU `gpu_index` or, for None, for input on the host.

    Different settings replace it, so that each `memory` value does not retain a thread pool.
    """
    contexts = _cache.by_gpu
    threads, memory = settings = resources.get("threads", 0), resources.get("memory", 0)
    if gpu_index not in contexts or contexts[gpu_index][0] != settings:
        limits = check_integer(threads, "threads"), check_integer(memory, "memory")
        context = _core.create_context(*limits, -1 if gpu_index is None else gpu_index)
        contexts[gpu_index] = settings, context
    return contexts[gpu_index][1]


def get_any_context() -> "_core.Context":
    """Returns a context for input on the host, without replacing the cached one."""
    return _cache.by_gpu[None][1] if None in _cache.by_gpu else get_context({})


def release_memory() -> None:
    """Frees this thread's cached host and GPU memory, once no forest refers to it."""
    _cache.by_gpu.clear()


os.register_at_fork(after_in_child=release_memory)
