"""The C extension. It trusts the types and the devices that it is told, so only this package calls it."""

from collections.abc import Callable
from typing import Any, NewType, Protocol, TypeAlias

_Device = NewType("_Device", object)
_Stream = NewType("_Stream", object)

# What Library.lend gives, and the tier_type of its items.
_Lent: TypeAlias = tuple[object, int]
_Init: TypeAlias = tuple[bytes, int] | None

class _Shortcut(Protocol):
    def __call__(
        self,
        x: Any,
        axis: object,
        dtype: object,
        out: Any,
        keepdims: bool,
        ddof: float = 0,
        where: Any = None,
        factors: Any = None,
        /,
    ) -> Any:
        """The result, or None if the call needs the general path. Nothing was written then."""

version: str

class OverlapError(ValueError):
    """An output overlaps another array, and nothing was written."""

def run(
    device: _Device,
    queue: int | None,
    scan: bool,
    op: int,
    x: _Lent,
    out: _Lent | None,
    axes: int,
    factors: _Lent | None = ...,
    stream: _Stream = ...,
    step: bool = ...,
    *,
    exclusive: bool = ...,
    reverse: bool = ...,
    init: _Init = ...,
    wait: bool = ...,
    offsets: _Lent = ...,
    heads: _Lent = ...,
    keys: _Lent = ...,
    segment_length: int = ...,
    groups: _Lent = ...,
    size: int = ...,
    order: _Lent = ...,
    where: _Lent = ...,
    inits: _Lent = ...,
    ddof: float = ...,
    out_keys: _Lent = ...,
    out_count: _Lent = ...,
) -> None:
    """Calls tier_reduce or tier_scan without the GIL, and with `wait` also tier_device_wait, except in a capture.

    `queue` is the address of a GPU stream, or None for host arrays. `factors` of no dimensions is a constant. With
    `step`, the arrays of the shape of x get a last axis of one item.
    """

def partition(device: _Device, queue: int | None, groups: _Lent, offsets: _Lent, order: _Lent, /) -> None: ...
def adjoint(device: _Device, queue: int | None, arrays: tuple[_Lent, ...], axis: int, reverse: bool, /) -> bool:
    """Calls tier_private_adjoint on the gradient, its last items, a, h, by_b and by_a. Says if it has done the work."""

def matmul(
    device: _Device, queue: int | None, a: object, b: object, out: object, bias: object, in_type: int, out_type: int, /
) -> None: ...
def apply(
    device: _Device,
    queue: int | None,
    function: int,
    inputs: tuple[object, ...],
    outputs: tuple[object, ...],
    axes: int,
    epsilon: float,
    ignore_index: int | None,
    /,
) -> None:
    """Calls tier_apply. _functions.py says what the arrays may be."""

def function_name(function: int, /) -> str | None: ...
def convert(device: _Device, queue: int | None, source: _Lent, target: _Lent, /) -> None: ...
def encode(value: float, item: int, /) -> bytes:
    """A Python number as one item of a tier_type, through tier_convert."""

def last_route() -> str: ...
def make_shortcut(
    cpu: _Device,
    verb: int,
    op: int,
    exclusive: bool,
    reverse: bool,
    planned: dict[object, object],
    planner: Callable[[Any, Any], tuple[object, ...] | None],
    opener: Callable[[Any], tuple[object, ...] | None] | None,
    /,
) -> _Shortcut:
    """_shortcut.py describes the planner and the opener. `planned` starts empty, and keeps the planner's answers."""

def introduce_pytorch(*parts: object) -> None:
    """Lets the shortcuts take plain tensors with no opener. operand.c lists the parts."""

def open_device(name: str, threads: int, /) -> _Device: ...
def describe_device(device: _Device, /) -> str: ...
def stream_create(
    op: int,
    in_type: int,
    out_type: int,
    position: int,
    init: _Init,
    reverse: bool,
    width: int = ...,
    inits: _Lent | None = ...,
    /,
) -> _Stream: ...
def stream_position(stream: _Stream, /) -> int: ...
def stream_merge(stream: _Stream, other: _Stream, /) -> None: ...
def stream_save(stream: _Stream, /) -> bytes: ...
def stream_load(state: bytes, /) -> _Stream: ...
