"""The calls of the C library that an operator's forward makes. On a tracer's fake tensors they compute nothing."""

from typing import Any

import torch
from torch import Tensor
from torch._subclasses.fake_tensor import FakeTensor

from .. import _core, _devices, _fold, _functions
from .._arguments import reduced_shape
from .._libraries import library_of
from .._recorded import shape_only
from .._shortcut import shortcut
from .._types import OPERATORS, TYPES
from .errors import BadValue

ITEMS = {getattr(torch, name): item for name, item in TYPES.items()}

_PYTORCH = library_of(Tensor)


def has_memory(x: Tensor) -> bool:
    return not (isinstance(x, FakeTensor) or x.is_meta)


def argument(x: Tensor | None) -> Any:
    """For a function of tierfold, which finds only the shape and the type of its result if x is fake."""
    return x if x is None or has_memory(x) else shape_only(x, "x")


def mask_of(axes: list[int]) -> int:
    mask = 0
    for axis in axes:
        mask |= 1 << axis
    return mask


def _home(first: Tensor, *others: Tensor | None) -> tuple[Any, int | None]:
    """The device of a call's tensors, and its current stream."""
    index = first.get_device()
    for each in others:
        if each is not None and each.get_device() != index:
            raise BadValue(f"the tensors must be on one device, but are on {first.device} and {each.device}")
    if gpu := _PYTORCH.gpu(first):
        return _devices.opened(gpu), _PYTORCH.queue(first)
    return _devices.CPU, None


def _lent(x: Tensor | None) -> Any:
    return None if x is None else (_PYTORCH.lend(x), ITEMS[x.dtype].code)


def apply(
    function: str,
    inputs: tuple[Tensor | None, ...],
    outputs: tuple[Tensor | None, ...],
    axes: list[int],
    epsilon: float = 0.0,
    ignore_index: int | None = None,
) -> None:
    """One of the functions that _functions.apply lists."""
    if has_memory(inputs[0]):
        _functions.apply(function, inputs, outputs, mask_of(axes), epsilon, ignore_index)


def fold(
    scan: bool, op: str, x: Tensor, axes: list[int], dtype: Any, keepdim: bool = False, reverse: bool = False
) -> Any:
    """A reduce or a scan, with NumPy's types."""
    arguments = argument(x), tuple(axes), dtype, None, keepdim
    result = shortcut(scan, op, False, reverse)(*arguments)
    return _fold.fold(*arguments, scan=scan, op=op, reverse=reverse) if result is None else result


def reduce(op: str, x: Tensor, axes: list[int], keepdim: bool = False, ddof: float = 0, **arrays: Tensor) -> Tensor:
    """With options, and into the type of x. `arrays` are `factors` or `where`, in its shape."""
    mask = mask_of(axes)
    out = x.new_empty(size=reduced_shape(x.shape, mask, keepdim))
    if has_memory(x):
        device, queue = _home(x, *arrays.values())
        options = {name: _lent(each) for name, each in arrays.items()}
        _core.run(device, queue, False, OPERATORS[op], _lent(x), _lent(out), mask, ddof=ddof, **options)
    return out


def affine(a: Tensor, b: Tensor, init: Tensor | None, out: Tensor, axis: int, reverse: bool) -> None:
    """A recurrence with no heads. `a` has the shape of `b` or no dimensions, and `init` one item along the axis."""
    if has_memory(b):
        device, queue = _home(b, a, init)
        op = OPERATORS["affine"]
        _core.run(
            device, queue, True, op, _lent(b), _lent(out), 1 << axis, _lent(a), reverse=reverse, inits=_lent(init)
        )


def adjoint(arrays: tuple[Tensor, ...], axis: int, reverse: bool) -> bool:
    """A recurrence's backward pass, if one kernel can do it. The arrays are those of _core.adjoint."""
    if not (arrays[0].is_cuda and has_memory(arrays[0])):
        return False
    return _core.adjoint(*_home(*arrays), tuple(map(_lent, arrays)), axis, reverse)


def matmul(a: Tensor, b: Tensor, bias: Tensor | None, out: Tensor) -> None:
    """All have one type."""
    if has_memory(a):
        device, queue = _home(a, b, bias)
        lend, code = _PYTORCH.lend, ITEMS[a.dtype].code
        _core.matmul(device, queue, lend(a), lend(b), lend(out), None if bias is None else lend(bias), code, code)
