"""The common reductions and scans by name. Those that NumPy has take its arguments, and follow it on empty input."""

import math
import warnings
from functools import partial
from typing import Any

import numpy as np

from ._arguments import Array, Axis, axes_of
from ._devices import device_for
from ._fold import Call, fold
from ._operand import NUMBERS, PLAIN, Operand
from ._shortcut import REDUCES, SCANS, shortcut
from ._types import F64, FLOAT


def _reduce_items(op: str, x: Any, axis: Axis, dtype: Any, out: Any, keepdims: bool) -> Any:
    """A reduce that has no answer for no items."""
    source = Operand(x, "x")
    shape = source.array.shape
    if not math.prod(shape):
        axes = axes_of(axis, len(shape))
        if axes is None or any(axes >> d & 1 and not extent for d, extent in enumerate(shape)):
            if op != "mean":
                raise ValueError(f"x is empty along the axes to reduce, and a zero-size array has no {op}")
            warnings.warn("Mean of empty slice", RuntimeWarning, stacklevel=3)
    return fold(False, op, source, axis, dtype, out, keepdims)


_MIN, _MAX, _ARGMIN, _ARGMAX, _MEAN = (
    shortcut(False, op, general=partial(_reduce_items, op)) for op in ("min", "max", "argmin", "argmax", "mean")
)


def sum(x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None, keepdims: bool = False) -> Any:
    """As numpy.sum, with the same bits along any axis and on any device."""
    return REDUCES["sum"](x, axis, dtype, out, keepdims)


def prod(x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None, keepdims: bool = False) -> Any:
    """As numpy.prod, with the same bits along any axis and on any device."""
    return REDUCES["prod"](x, axis, dtype, out, keepdims)


def mean(x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None, keepdims: bool = False) -> Any:
    """As numpy.mean: the sum over the count. `dtype` must be a float."""
    return _MEAN(x, axis, dtype, out, keepdims)


def min(x: Array, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Any:
    """As numpy.min. NaN wins, and -0 is less than +0."""
    return _MIN(x, axis, None, out, keepdims)


def max(x: Array, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Any:
    """As numpy.max. NaN wins, and +0 is greater than -0."""
    return _MAX(x, axis, None, out, keepdims)


def argmin(x: Array, axis: Axis = None, out: Array | None = None, *, keepdims: bool = False) -> Any:
    """As numpy.argmin: the first NaN, or else the first of the least. Several axes count in row-major order."""
    return _ARGMIN(x, axis, None, out, keepdims)


def argmax(x: Array, axis: Axis = None, out: Array | None = None, *, keepdims: bool = False) -> Any:
    """As numpy.argmax: the first NaN, or else the first of the greatest. Several axes count in row-major order."""
    return _ARGMAX(x, axis, None, out, keepdims)


def cumsum(x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None) -> Any:
    """As numpy.cumsum. Each result has the bits of the sum of the items up to it."""
    return SCANS["sum"](x, axis, dtype, out, False)


def cumprod(x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None) -> Any:
    """As numpy.cumprod. Each result has the bits of the product of the items up to it."""
    return SCANS["prod"](x, axis, dtype, out, False)


def cummin(x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None) -> Any:
    """The least item so far. `scan(x, "argmin")` gives its index."""
    return SCANS["min"](x, axis, dtype, out, False)


def cummax(x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None) -> Any:
    """The greatest item so far. `scan(x, "argmax")` gives its index."""
    return SCANS["max"](x, axis, dtype, out, False)


def logcumsumexp(x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None) -> Any:
    """log(cumsum(exp(x))), with no overflow on the way."""
    return SCANS["logaddexp"](x, axis, dtype, out, False)


def recurrence_operands(a: Any, b: Any) -> tuple[Operand, Operand]:
    """Both in the library of whichever is an array. A Python number takes the other's type, if that is a float."""
    b_leads = not isinstance(b, PLAIN) or (isinstance(a, PLAIN) and not isinstance(b, NUMBERS))
    lead, other, name = (Operand(b, "b"), a, "a") if b_leads else (Operand(a, "a"), b, "b")
    if isinstance(other, NUMBERS):
        follower = lead.full((), lead.type if lead.type.kind == FLOAT else F64, float(other))
    else:
        follower = lead.companion(other, name)
    return (follower, lead) if b_leads else (lead, follower)


def common_shape(a: Operand, b: Operand) -> tuple[int, ...]:
    first, second = tuple(a.array.shape), tuple(b.array.shape)
    try:
        return first if first == second else np.broadcast_shapes(first, second)
    except ValueError:
        raise ValueError(f"a has shape {first} and b has {second}, which do not broadcast together") from None


def linear_recurrence(
    a: Array,
    b: Array,
    axis: Axis = -1,
    dtype: object = None,
    out: Array | None = None,
    *,
    init: Array | None = None,
    reverse: bool = False,
) -> Any:
    """Solves h[i] = a[i] * h[i - 1] + b[i] along an axis, or with `reverse`, h[i] = a[i] * h[i + 1] + b[i].

    `a` and `b` broadcast together. `init` is the number before the first h; without it, the first h is its b.
    """
    factors, terms = recurrence_operands(a, b)
    call = Call(True, terms.broadcast(common_shape(factors, terms)), out)
    call.options["reverse"] = reverse
    call.choose_types("affine", dtype, factors)
    if init is not None:
        call.start_from(init)
    call.along(axis, False)
    return call.finish(device_for(call.x, None, None))
