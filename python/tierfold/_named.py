"""The common reductions and scans by name. Those that NumPy has take its arguments, and follow it on empty input.

`where` is a mask that broadcasts to x. An item that it leaves out keeps its place in the order, and adds nothing.
`labels` are the keywords for the objects of xarray: `dim`, `skipna`, `weights` and `groups`.
"""

import math
from collections.abc import Hashable
from typing import Any, Unpack

from ._arguments import Array, Axis, integer
from ._cuts import MOST_GROUPS, group_count
from ._dispatch import Labels, dispatched
from ._fold import fold
from ._operand import operand
from ._products import dot, weighted
from ._recurrence import recurrence
from ._shortcut import REDUCES, SCANS
from ._tracers import traceable
from ._types import F64, I64, SPREADS

_NEED_ITEMS = ("min", "max", "nanmin", "nanmax", "argmin", "argmax", "mean", "nanmean", *SPREADS)
_NORMS = {1: "norm1", 2: "norm2", None: "norm2", "fro": "norm2", math.inf: "norm_max"}

_fold = dispatched(fold, "fold")
_dot = dispatched(dot, "dot")
_weighted = dispatched(weighted, "weighted")
_recurrence = dispatched(recurrence, "recurrence")


def _reduce(
    op: str,
    x: Any,
    axis: Axis,
    dtype: object,
    out: Any,
    keepdims: bool,
    where: Any,
    labels: Labels,
    init: Any = None,
    ddof: float = 0,
) -> Any:
    is_plain = init is None and not labels
    if is_plain and (result := REDUCES[op](x, axis, dtype, out, keepdims, ddof, where)) is not None:
        return result
    options: dict[str, Any] = {"where": where, "init": init, "ddof": ddof, "needs_items": op in _NEED_ITEMS}
    return _fold(x, axis, dtype, out, keepdims, scan=False, op=op, labels=labels, **options)


def _scan(op: str, x: Any, axis: Axis, dtype: object, out: Any, labels: Labels) -> Any:
    if not labels and (result := SCANS[op](x, axis, dtype, out, False)) is not None:
        return result
    return _fold(x, axis, dtype, out, scan=True, op=op, labels=labels)


def sum(
    x: Array,
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Array | None = None,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.sum, with the same bits along any axis and on any device."""
    return _reduce("sum", x, axis, dtype, out, keepdims, where, labels, initial)


def prod(
    x: Array,
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Array | None = None,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.prod, with the same bits along any axis and on any device."""
    return _reduce("prod", x, axis, dtype, out, keepdims, where, labels, initial)


def nansum(
    x: Array,
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Array | None = None,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.nansum: the sum, with each NaN as 0."""
    return _reduce("nansum", x, axis, dtype, out, keepdims, where, labels, initial)


def mean(
    x: Array,
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.mean: the sum over the count. `dtype` must be a float."""
    return _reduce("mean", x, axis, dtype, out, keepdims, where, labels)


def nanmean(
    x: Array,
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.nanmean: the nansum over the count of items that are not NaN."""
    return _reduce("nanmean", x, axis, dtype, out, keepdims, where, labels)


def var(
    x: Array,
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.var, in one pass that loses no digits to a large mean."""
    return _reduce("var", x, axis, dtype, out, keepdims, where, labels, None, ddof)


def std(
    x: Array,
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.std: the root of var."""
    return _reduce("std", x, axis, dtype, out, keepdims, where, labels, None, ddof)


def nanvar(
    x: Array,
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.nanvar: var, without the NaNs."""
    return _reduce("nanvar", x, axis, dtype, out, keepdims, where, labels, None, ddof)


def nanstd(
    x: Array,
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.nanstd: the root of nanvar."""
    return _reduce("nanstd", x, axis, dtype, out, keepdims, where, labels, None, ddof)


def min(
    x: Array,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Array | None = None,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.min. NaN wins, and -0 is less than +0."""
    return _reduce("min", x, axis, None, out, keepdims, where, labels, initial)


def max(
    x: Array,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Array | None = None,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.max. NaN wins, and +0 is greater than -0."""
    return _reduce("max", x, axis, None, out, keepdims, where, labels, initial)


def nanmin(
    x: Array,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Array | None = None,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.nanmin: NaN only if every item is."""
    return _reduce("nanmin", x, axis, None, out, keepdims, where, labels, initial)


def nanmax(
    x: Array,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Array | None = None,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.nanmax: NaN only if every item is."""
    return _reduce("nanmax", x, axis, None, out, keepdims, where, labels, initial)


def argmin(
    x: Array,
    axis: Axis = None,
    out: Array | None = None,
    *,
    keepdims: bool = False,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.argmin: the first NaN, or else the first of the least. Several axes count in row-major order."""
    return _reduce("argmin", x, axis, None, out, keepdims, where, labels)


def argmax(
    x: Array,
    axis: Axis = None,
    out: Array | None = None,
    *,
    keepdims: bool = False,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.argmax: the first NaN, or else the first of the greatest. Several axes count in row-major order."""
    return _reduce("argmax", x, axis, None, out, keepdims, where, labels)


def any(
    x: Array,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.any: whether some item is not zero."""
    return _reduce("any", x, axis, None, out, keepdims, where, labels)


def all(
    x: Array,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.all: whether no item is zero."""
    return _reduce("all", x, axis, None, out, keepdims, where, labels)


def count_nonzero(
    x: Array,
    axis: Axis = None,
    out: Array | None = None,
    *,
    keepdims: bool = False,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.count_nonzero, in int64."""
    return _reduce("count_nonzero", x, axis, None, out, keepdims, where, labels)


def logsumexp(
    x: Array,
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """log(sum(exp(x))), with no overflow on the way. It is the last of logcumsumexp."""
    return _reduce("logaddexp", x, axis, dtype, out, keepdims, where, labels)


def norm(
    x: Array,
    ord: float | str | None = 2,
    axis: Axis = None,
    keepdims: bool = False,
    *,
    dtype: object = None,
    out: Array | None = None,
    where: Array | None = None,
    **labels: Unpack[Labels],
) -> Any:
    """As numpy.linalg.vector_norm, for an `ord` of 1, 2 or inf. Several axes are one vector, and not a matrix."""
    if not isinstance(ord, Hashable) or ord not in _NORMS:
        raise ValueError(f"ord is {ord!r:.60}, but must be 1, 2 or inf")
    return _reduce(_NORMS[ord], x, axis, dtype, out, keepdims, where, labels)


def vecdot(
    a: Array,
    b: Array,
    axis: int = -1,
    *,
    dtype: object = None,
    out: Array | None = None,
    keepdims: bool = False,
    where: Array | None = None,
    dim: Any = None,
) -> Any:
    """As numpy.vecdot, with the bits of sum(a * b) in the accumulator's type. A complex `a` is conjugated."""
    is_plain = where is dim is None and type(axis) is int
    if is_plain and (result := REDUCES["dot"](a, axis, dtype, out, keepdims, 0, None, b)) is not None:
        return result
    return _dot(a, b, axis, dtype, out, keepdims, where, labels={"dim": dim})


def average(
    x: Array,
    axis: Axis = None,
    weights: Array | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
    where: Array | None = None,
    dim: Any = None,
    skipna: bool | None = None,
    groups: Any = None,
) -> Any:
    """As numpy.average: sum(x * weights) / sum(weights). Weights with the dimensions of x may also broadcast to it."""
    labels: Labels = {} if dim is skipna is groups is None else {"dim": dim, "skipna": skipna, "groups": groups}
    if weights is None and not returned:
        return mean(x, axis, keepdims=keepdims, where=where, **labels)
    return _weighted(x, weights, axis, keepdims, where, returned, labels=labels)


@traceable
def _bincount(x: Any, weights: Any, minlength: int) -> Any:
    groups = operand(x, "x")
    if groups.array.ndim != 1:
        raise ValueError(f"x must be a vector, but has shape {tuple(groups.array.shape)}")
    size = group_count(groups, None, integer(minlength, "minlength", 0, MOST_GROUPS))
    if weights is None:
        return fold(
            groups.constant(1, I64, "x").broadcast(groups.array.shape), scan=False, op="sum", groups=groups, size=size
        )
    terms = groups.companion(weights, "weights")
    if terms.array.shape != groups.array.shape:
        raise ValueError(f"weights has shape {tuple(terms.array.shape)}, but x has {tuple(groups.array.shape)}")
    return fold(terms, None, F64.name, scan=False, op="sum", groups=groups, size=size)


_count = dispatched(_bincount, "bincount")


def bincount(x: Array, weights: Array | None = None, minlength: int = 0) -> Any:
    """As numpy.bincount: for each value of x, how often it occurs, or in float64 the sum of its weights."""
    return _count(x, weights, minlength)


def cumsum(
    x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None, **labels: Unpack[Labels]
) -> Any:
    """As numpy.cumsum. Each result has the bits of the sum of the items up to it."""
    return _scan("sum", x, axis, dtype, out, labels)


def cumprod(
    x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None, **labels: Unpack[Labels]
) -> Any:
    """As numpy.cumprod. Each result has the bits of the product of the items up to it."""
    return _scan("prod", x, axis, dtype, out, labels)


def cummin(
    x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None, **labels: Unpack[Labels]
) -> Any:
    """The least item so far. `scan(x, "argmin")` gives its index."""
    return _scan("min", x, axis, dtype, out, labels)


def cummax(
    x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None, **labels: Unpack[Labels]
) -> Any:
    """The greatest item so far. `scan(x, "argmax")` gives its index."""
    return _scan("max", x, axis, dtype, out, labels)


def logcumsumexp(
    x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None, **labels: Unpack[Labels]
) -> Any:
    """log(cumsum(exp(x))), with no overflow on the way."""
    return _scan("logaddexp", x, axis, dtype, out, labels)


def nancumsum(
    x: Array, axis: Axis = None, dtype: object = None, out: Array | None = None, **labels: Unpack[Labels]
) -> Any:
    """As numpy.nancumsum: the cumsum, with each NaN as 0."""
    return _scan("nansum", x, axis, dtype, out, labels)


def linear_recurrence(
    a: Array,
    b: Array,
    axis: Axis = -1,
    dtype: object = None,
    out: Array | None = None,
    *,
    init: Array | None = None,
    heads: Array | None = None,
    reverse: bool = False,
    dim: Any = None,
) -> Any:
    """Solves h[i] = a[i] * h[i - 1] + b[i] along an axis, or with `reverse`, h[i] = a[i] * h[i + 1] + b[i].

    `a` and `b` broadcast together. `init` is the h before the first, a number or an array without the axis; with
    none, the first h is its b. Each true flag in `heads` starts the recurrence afresh, from `init` again.
    """
    is_plain = init is heads is dim is None and reverse is False
    if is_plain and (result := SCANS["affine"](b, axis, dtype, out, False, 0, None, a)) is not None:
        return result
    return _recurrence(a, b, axis, dtype, out, init, reverse, heads, labels={"dim": dim})
