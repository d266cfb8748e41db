"""The devices. Each is opened once with its settings and never changed, so that threads can share it."""

import os
from functools import cache

from . import _core
from ._arguments import integer

MOST_THREADS = 1024


@cache
def opened(name: str, threads: int = 0) -> "_core._Device":
    return _core.open_device(name, threads)


# Another thread may have been inside a handle.
os.register_at_fork(after_in_child=opened.cache_clear)


def name_of(device: object) -> str:
    if not isinstance(device, str):
        raise TypeError(f'device must be a name such as "cuda:0", not {type(device).__name__}')
    return device.lower()


def named(device: object, threads: object = None) -> "_core._Device":
    name = name_of(device)
    count = 0 if threads is None else integer(threads, "threads", 1, MOST_THREADS)
    return opened(name, count if name == "cpu" else 0)


CPU = named("cpu")


def describe(device: str = "cpu") -> str:
    """One line on a device's hardware and code path. Raises RuntimeError, with the reason, if it is unavailable."""
    return _core.describe_device(named(device))


def last_route() -> str:
    """The name of the route that this thread's last reduce or scan took. Routes differ in speed, never in bits."""
    return _core.last_route()
