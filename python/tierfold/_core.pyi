"""The C extension. It trusts the types and the devices that it is told, so only this package calls it."""

from collections.abc import Callable
from typing import Any, NewType, TypeAlias

_Device = NewType("_Device", object)
_Stream = NewType("_Stream", object)

# A DLPack capsule or a buffer, and the tier_type of its items.
_Lent: TypeAlias = tuple[object, int]
_Function: TypeAlias = Callable[[Any, Any, Any, Any, Any], Any]
_Hook: TypeAlias = Callable[[Any, Any], tuple[object, ...] | None]

version: str

def run(
    device: _Device,
    scan: bool,
    op: int,
    x: _Lent,
    out: _Lent | None,
    axes: int,
    *,
    exclusive: bool = ...,
    reverse: bool = ...,
    init: bytes | None = ...,
    offsets: _Lent = ...,
    heads: _Lent = ...,
    keys: _Lent = ...,
    segment_length: int = ...,
    factors: _Lent = ...,
    out_keys: _Lent = ...,
    out_count: _Lent = ...,
    stream: _Stream = ...,
    wait: bool = ...,
) -> None:
    """Calls tier_reduce or tier_scan without the GIL, and with `wait` also tier_device_wait."""

def make_shortcut(
    cpu: _Device,
    scan: bool,
    op: int,
    exclusive: bool,
    reverse: bool,
    planned: dict[object, object],
    planner: _Hook,
    opener: _Hook,
    general: _Function,
    /,
) -> _Function:
    """Makes a function that passes to `general` what it cannot do itself.

    _shortcut.py describes the hooks. `planned` starts empty, and keeps the planner's answers for NumPy's dtypes.
    """

def open_device(name: str, threads: int, queue: int, /) -> _Device: ...
def describe_device(device: _Device, /) -> str: ...
def end_threads() -> None:
    """Ends this thread's idle OpenMP workers. The next parallel region starts new ones."""

def stream_create(
    op: int, in_type: int, out_type: int, position: int, init: bytes | None, reverse: bool, /
) -> _Stream: ...
def stream_position(stream: _Stream, /) -> int: ...
def stream_merge(stream: _Stream, other: _Stream, /) -> None: ...
def stream_save(stream: _Stream, /) -> bytes: ...
def stream_load(state: bytes, /) -> _Stream: ...
