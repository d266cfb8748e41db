"""The common reductions and scans by name. Those that NumPy has take its arguments, and follow it on empty input."""

from typing import Any

from ._arguments import Array, Axis
from ._recurrence import recurrence
from ._shortcut import REDUCES, SCANS, shortcut

_MIN, _MAX, _ARGMIN, _ARGMAX, _MEAN = (
    shortcut(False, op, needs_items=True) for op in ("min", "max", "argmin", "argmax", "mean")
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
    return recurrence(a, b, axis, dtype, out, init, reverse)
