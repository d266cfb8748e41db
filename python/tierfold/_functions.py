"""softmax and log_softmax, and the way to all the functions of tier_apply. docs/functions.md defines their results."""

import itertools
from typing import Any

from . import _core, _devices
from ._arguments import Array, Axis, axes_of
from ._dispatch import dispatched
from ._libraries import library_of
from ._operand import operand
from ._shortcut import row_shortcut
from ._tracers import traceable
from ._types import F64, FLOAT

# Each tier_function, by the name that tier_function_name gives it.
CODES: dict[str, int] = {
    str(_core.function_name(code)): code for code in itertools.takewhile(_core.function_name, itertools.count(1))
}

# An array with more may have too many that do not merge.
MOST_STRIDED_DIMENSIONS = 7


def apply(
    function: str,
    inputs: tuple[Any, ...],
    outputs: tuple[Any, ...],
    axes: int = 0,
    epsilon: float = 0.0,
    ignore_index: int | None = None,
) -> None:
    """Calls tier_apply on tensors of PyTorch, on their device and its current stream, by the shortest way.

    function                    inputs                          outputs
    softmax, log_softmax        x                               y
      _backward                 dy, y                           dx
    rms_norm                    x, [weight]                     y, [rstd]
      _backward                 dy, x, rstd, [weight]           [dx], [dweight]
    layer_norm                  x, [weight], [bias]             y, [mean], [rstd]
      _backward                 dy, x, mean, rstd, [weight]     [dx], [dweight], [dbias]
    cross_entropy               x, target                       loss, [max], [log_sum]
      _backward                 dloss, x, target, max, log_sum  dx
    gelu, gelu_tanh, silu       x                               y
      _backward                 dy, x                           dx
    exp, log, tanh, sigmoid,
    erf, rsqrt, sin, cos        x                               y
    pow                         x, exponent                     y
    absorbing_product           x, factor                       y

    An array in brackets may be None, or left off the end. `axes` has a bit for each axis of a row, and 0 is the last.
    The caller allocates the outputs, with any strides; y or dx may be an input. Inputs broadcast to y or dx.

    mean, rstd, target, loss, dloss, max and log_sum have the shape of x with the row's axes dropped or of size 1, and
    dweight and dbias that of a row. A target is int64. The floats are all float64, or any mix of the three narrower
    types: keep mean, rstd, max and log_sum in float32 beside 16-bit arrays. A bad target raises on the CPU, and on a
    GPU makes its row NaN.

    Shapes, types, devices and overlaps are checked, and raise ValueError or TypeError. The rest is the caller's: the
    tensors must be plain and dense, with memory of their own and no pending negation, and neither autograd nor a tracer
    sees this call.
    """
    first = inputs[0]
    library = library_of(first.__class__)
    gpu = library.gpu(first)
    device, queue = (_devices.opened(gpu), library.queue(first)) if gpu else (_devices.CPU, None)
    if library.lend(first) is not first:  # this PyTorch lacks DLPack's C exchange
        inputs, outputs = _lent(first, inputs), _lent(first, outputs)
    _core.apply(device, queue, CODES[function], inputs, outputs, axes, epsilon, ignore_index)


def _lent(first: Any, tensors: tuple[Any, ...]) -> tuple[Any, ...]:
    home = operand(first.detach(), "x")
    return tuple(None if each is None else home.companion(each.detach(), "a tensor").lend() for each in tensors)


@traceable
def normalise(x: Any, function: str, axis: Axis, out: None = None) -> Any:
    """softmax or log_softmax. A recorded call has `out` among its arguments."""
    source = operand(x, "x")
    rank = source.array.ndim
    axes = axes_of(axis, rank)
    if source.type.kind != FLOAT:
        source = source.converted(F64)
    if rank > MOST_STRIDED_DIMENSIONS:
        source = source.contiguous()
    result = source.empty(None, source.type)
    if source.library.has_memory:
        rows, results = source, result
        if axes == 0:  # each item is a row
            rows, results = source.part((..., None)), result.part((..., None))
        mask = (1 << rank) - 1 if axes is None else axes
        _core.apply(rows.device, rows.queue, CODES[function], (rows.lend(),), (results.lend(),), mask, 0.0, None)
    return result.result()


_general = dispatched(normalise, "normalise")
_SHORTCUTS = {name: row_shortcut(CODES[name]) for name in ("softmax", "log_softmax")}


def _normalise(x: Any, function: str, axis: Axis, dim: Any) -> Any:
    if dim is None and (result := _SHORTCUTS[function](x, axis, None, None, False)) is not None:
        return result
    return _general(x, function, axis, None, labels={"dim": dim})


def softmax(x: Array, axis: Axis = -1, *, dim: Any = None) -> Any:
    """exp(x) over its sum along `axis`: one axis, a tuple of them, or None for all. Integers become float64.

    Trailing items of -inf change no bit of the others. A row with a NaN, with +inf, or with only -inf becomes NaN.
    """
    return _normalise(x, "softmax", axis, dim)


def log_softmax(x: Array, axis: Axis = -1, *, dim: Any = None) -> Any:
    """The logarithm of softmax(x, axis), which stays accurate where that underflows."""
    return _normalise(x, "log_softmax", axis, dim)
