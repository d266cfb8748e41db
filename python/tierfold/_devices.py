"""The device handles. Each is opened once with its settings and never changed, so that threads can share it."""

import os
import sys
import threading

from . import _core
from ._arguments import integer
from ._operand import Operand

MOST_THREADS = 1024

# CUDA's and HIP's name for a stream that is a different one in each thread.
PER_THREAD_QUEUE = 2


def _was_forked_before_import() -> bool:
    """The library sees only the forks that follow its loading."""
    multiprocessing = sys.modules.get("multiprocessing")
    return bool(multiprocessing and multiprocessing.parent_process() and multiprocessing.get_start_method() == "fork")


# After a fork, GCC's OpenMP waits for ever for workers that only the parent has. So this process starts none if it may
# have inherited PyTorch's, and ends its own before it forks.
_ONE_THREAD = _was_forked_before_import()


class Device:
    def __init__(self, name: str, threads: int, queue: int) -> None:
        self.handle = _core.open_device(name, 1 if _ONE_THREAD and name == "cpu" else threads, queue)
        # Held from a queued call to the wait that reports its errors, which must not go to another thread.
        self.lock = threading.Lock()


_opened: dict[tuple[str, int, int, int], Device] = {}
os.register_at_fork(before=_core.end_threads, after_in_child=_opened.clear)


def shared(name: str, threads: int, queue: int) -> Device:
    key = name, threads, queue, threading.get_ident() if queue == PER_THREAD_QUEUE else 0
    return _opened.get(key) or _opened.setdefault(key, Device(name, threads, queue))


def _name(device: object) -> str:
    if not isinstance(device, str):
        raise TypeError(f'device must be a name such as "cuda:0", not {type(device).__name__}')
    return device.lower()


def named(device: object, threads: object = None) -> Device:
    name = _name(device)
    count = 0 if threads is None else integer(threads, "threads", 1, MOST_THREADS)
    return shared(name, count if name == "cpu" else 0, 0)


CPU = named("cpu")


def device_for(x: Operand, device: object, threads: object) -> Device:
    if x.gpu is None:
        return CPU if device is None and threads is None else named("cpu" if device is None else device, threads)
    if device is not None and _name(device) not in (x.gpu, x.gpu.partition(":")[0]):
        raise ValueError(f"device is {device!r:.60}, but {x.name} is on {x.gpu}")
    return shared(x.gpu, 0, x.library.queue(x.array))


def describe(device: str = "cpu") -> str:
    """One line on a device's hardware and code path. Raises RuntimeError, with the reason, if it is unavailable."""
    return _core.describe_device(named(device).handle)
