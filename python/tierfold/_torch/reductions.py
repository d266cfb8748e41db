"""Reductions along dimensions: sums, means, products, extremes, variances, norms and logsumexp."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from .._shortcut import shortcut
from . import kernels
from .arguments import (
    Dims,
    autocast_up,
    axes_in,
    axis_of,
    check,
    check_floats,
    checked_dtype,
    into,
    numpy_names,
    plain_first,
    result_type,
)
from .arithmetic import (
    accumulator,
    constant,
    convert,
    count_along,
    expand,
    gradient_as,
    mean_along,
    multiply,
    power,
    quotient,
    signed,
    subtract,
    sum_along,
    total,
    widened,
    with_axes,
)
from .errors import BadIndex, BadType, BadValue
from .operators import Differentiable, keep
from .scans import product_before, share

# The slopes. Each multiplies v, which broadcasts to x, by the derivative of the result y by each item of x.


def _among(v: Tensor, chosen: Tensor, axes: list[int]) -> Any:
    """Equal shares for the chosen items."""
    count = convert(sum_along(chosen, axes), v.dtype)
    return multiply(quotient(v, count.masked_fill(count == 0, 1)), chosen.to(v.dtype), absorbs=True)


def _nansum(v: Tensor, x: Tensor, y: Tensor, ctx: Any) -> Any:
    return multiply(v, (x == x).to(v.dtype), absorbs=True)


def _nanmean(v: Tensor, x: Tensor, y: Tensor, ctx: Any) -> Any:
    return _among(v, x == x, ctx.axes)


def _extreme(v: Tensor, x: Tensor, y: Tensor, ctx: Any) -> Any:
    return _among(v, (x == y) | (x != x), ctx.axes)


def _prod(v: Tensor, x: Tensor, y: Tensor, ctx: Any) -> Any:
    (axis,) = ctx.axes
    return multiply(v, multiply(product_before(x, axis, False), product_before(x, axis, True), absorbs=True))


def _deviation(v: Tensor, x: Tensor, ctx: Any) -> Any:
    freedom = count_along(x, ctx.axes) - ctx.correction
    return multiply(quotient(v, constant(freedom, v).clamp(min=0)), subtract(x, mean_along(x, ctx.axes)))


def _var(v: Tensor, x: Tensor, y: Tensor, ctx: Any) -> Any:
    return _deviation(multiply(v, constant(2, v)), x, ctx)


def _over(v: Tensor, y: Tensor) -> Any:
    """A root has a slope of 0 at 0, as in PyTorch."""
    return quotient(v, y.masked_fill(y == 0, math.inf))


def _std(v: Tensor, x: Tensor, y: Tensor, ctx: Any) -> Any:
    return _deviation(_over(v, y), x, ctx)


def _norm1(v: Tensor, x: Tensor, y: Tensor, ctx: Any) -> Any:
    return multiply(v, x.detach().sign())


def _norm2(v: Tensor, x: Tensor, y: Tensor, ctx: Any) -> Any:
    return multiply(v, _over(x, y))


def _norm_max(v: Tensor, x: Tensor, y: Tensor, ctx: Any) -> Any:
    return _norm1(_extreme(v, x.abs(), y, ctx), x, y, ctx)


def _logsumexp(v: Tensor, x: Tensor, y: Tensor, ctx: Any) -> Any:
    """It leaves y aside, for the reason that Logcumsumexp gives."""
    own = share(x, largest(x, ctx.axes))
    return multiply(_over(v, sum_along(own, ctx.axes)), own, absorbs=True)


_SLOPES: dict[str, Callable[[Tensor, Tensor, Tensor, Any], Any]] = {
    "nansum": _nansum,
    "nanmean": _nanmean,
    "min": _extreme,
    "max": _extreme,
    "prod": _prod,
    "var": _var,
    "std": _std,
    "norm1": _norm1,
    "norm2": _norm2,
    "norm_max": _norm_max,
    "logaddexp": _logsumexp,
}


class Reduce:
    """By "mean" or an operator that has a slope."""

    schema = "(Tensor x, int[] axes, bool keepdim, ScalarType? dtype, str op, float correction) -> Tensor"

    @staticmethod
    def forward(x: Tensor, axes: list[int], keepdim: bool, dtype: Any, op: Any, correction: float) -> Any:
        if op not in ("var", "std"):
            return signed(op, kernels.fold(False, op, x, axes, dtype, keepdim), dtype)
        if kernels.has_memory(x) and count_along(x, axes) <= correction:
            warnings.warn(f"{op}(): degrees of freedom is <= 0, as correction is not below the count", stacklevel=2)
        return kernels.reduce(op, x, axes, keepdim, correction)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, ctx.axes, ctx.keepdim, _, ctx.op, ctx.correction = inputs
        ctx.shape, ctx.given, ctx.dtype = x.shape, x.dtype, output.dtype
        if ctx.op != "mean":
            keep(ctx, x, output if ctx.op in ("min", "max", "std", "norm2", "norm_max") else None)

    @staticmethod
    def times_slope(ctx: Any, v: Tensor) -> Any:
        v = convert(v, accumulator(ctx.dtype))
        if ctx.op == "mean":
            return quotient(v, constant(math.prod([ctx.shape[axis] for axis in ctx.axes]), v))
        x, y = ctx.saved_tensors
        kept = y if y is None else widened(with_axes(y, ctx.axes, ctx.keepdim))
        return _SLOPES[ctx.op](v, widened(convert(x, ctx.dtype)), kept, ctx)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        by_x = gradient_as(Reduce.times_slope(ctx, with_axes(gradient, ctx.axes, ctx.keepdim)), ctx.given)
        return expand(by_x, ctx.shape) if ctx.op == "mean" else by_x, None, None, None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Any:
        return convert(total(Reduce.times_slope(ctx, tangent), ctx.axes, ctx.keepdim, None), ctx.dtype)


_reduce = Differentiable("reduce", Reduce)


def largest(x: Tensor, axes: list[int]) -> Any:
    """As a constant."""
    return _reduce(x.detach(), axes, True, None, "max", 0.0)


def _check_items(x: Tensor, dims: Any, name: str) -> None:
    """jit.trace would warn of each comparison of sizes, and keep none."""
    if x.ndim and not torch.jit.is_tracing() and count_along(x, axes_in(dims, x.ndim)) == 0:
        raise BadIndex(f"input is empty along the dimensions to reduce, so it has no {name}")


_NEED_ITEMS = {"min": "minimum", "max": "maximum", "norm_max": "norm of order inf"}
_SHORTCUTS = {op: shortcut(False, op, only_plain=True) for op in ("sum", "mean", *_SLOPES)}


def _reduced(
    op: str, x: Tensor, dims: Any, keepdim: bool, dtype: torch.dtype | None = None, correction: float = 0.0
) -> Tensor:
    """A call that nothing in PyTorch needs to see takes no operator."""
    if not is_dynamo_compiling():
        axis = (tuple(dims) or None) if type(dims) in (tuple, list) else dims
        if (plain := _SHORTCUTS[op](x, axis, dtype, None, keepdim, correction)) is not None:
            return signed(op, plain, dtype)
    if op in _NEED_ITEMS:
        _check_items(x, dims, _NEED_ITEMS[op])
    axes = axes_in(dims, x.ndim)
    x, keepdim = (x, bool(keepdim)) if x.ndim else (x[None], False)
    result: Tensor = total(x, axes, keepdim, dtype) if op == "sum" else _reduce(x, axes, keepdim, dtype, op, correction)
    return result


@plain_first(_SHORTCUTS["sum"])
def sum(
    input: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The sum along one dimension, or several. With none, or with an empty list of them, along all."""
    check(input, "input")
    return into(out, _reduced("sum", input, dim, keepdim, result_type(input, dtype, out)))


@plain_first(_SHORTCUTS["nansum"])
def nansum(
    input: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The sum, with each NaN as 0."""
    check(input, "input")
    return into(out, _reduced("nansum", input, dim, keepdim, dtype if dtype or out is None else out.dtype))


def _mean(op: str, x: Tensor, dims: Any, keepdim: bool, dtype: torch.dtype | None, out: Tensor | None) -> Tensor:
    check(x, "input")
    found = checked_dtype(dtype or x.dtype)
    if not (found.is_floating_point or found.is_complex):
        raise BadType(f"{op} needs floats, but the dtype is {found}. Pass dtype=torch.float32, or convert the input")
    return into(out, _reduced(op, x, dims, keepdim, dtype if dtype or out is None else out.dtype))


@plain_first(_SHORTCUTS["mean"])
def mean(
    input: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The sum over the count."""
    return _mean("mean", input, dim, keepdim, dtype, out)


@plain_first(_SHORTCUTS["nanmean"])
def nanmean(
    input: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The mean of the items that are not NaN."""
    return _mean("nanmean", input, dim, keepdim, dtype, out)


@numpy_names
def prod(
    input: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The product along one dimension, or without one, of all items."""
    check(input, "input")
    dtype = result_type(input, dtype, out, on_cpu=True)
    if dim is not None:
        return into(out, _reduced("prod", input, axis_of(dim, input.ndim), keepdim, dtype))
    whole = _reduced("prod", input.reshape(-1), 0, False, dtype)
    return into(out, whole.reshape([1] * input.ndim) if keepdim else whole)


@plain_first(_SHORTCUTS["max"])
def amax(input: Tensor, dim: Dims = (), keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The greatest item. Equal ones share its gradient."""
    check(input, "input")
    return into(out, _reduced("max", input, dim, keepdim))


@plain_first(_SHORTCUTS["min"])
def amin(input: Tensor, dim: Dims = (), keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The least item. Equal ones share its gradient."""
    check(input, "input")
    return into(out, _reduced("min", input, dim, keepdim))


def _spread(op: str, x: Tensor, dims: Any, unbiased: bool | None, keepdim: bool, correction: float | None) -> Tensor:
    check_floats(x, "input")
    if isinstance(dims, bool):
        dims, unbiased = None, dims
    if unbiased is not None and correction is not None:
        raise TypeError("unbiased and correction say the same, so give only one")
    found = correction if correction is not None else 1 if unbiased is None else unbiased
    return _reduced(op, x, dims, keepdim, None, float(found))


@plain_first(_SHORTCUTS["var"], correction=1)
def var(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The sum of squared deviations from the mean, over the count less `correction`, which is 1 by default."""
    return into(out, _spread("var", input, dim, unbiased, keepdim, correction))


@plain_first(_SHORTCUTS["std"], correction=1)
def std(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The root of var."""
    return into(out, _spread("std", input, dim, unbiased, keepdim, correction))


@plain_first(_SHORTCUTS["logaddexp"])
def logsumexp(input: Tensor, dim: Dims = None, keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """log(sum(exp(input))). An item of -inf has a gradient of 0."""
    check(input, "input")
    is_integer = not (input.dtype.is_floating_point or input.dtype.is_complex)
    dtype = torch.get_default_dtype() if is_integer else autocast_up(input) if out is None else None
    return into(out, _reduced("logaddexp", input, dim, keepdim, dtype))


def _norm_by_powers(x: Tensor, order: float, dims: Any, keepdim: bool) -> Any:
    """Zeros are kept away from the powers, whose slopes may be infinite there."""

    def raised(base: Tensor, exponent: float) -> Tensor:
        is_zero = base == 0
        return power(base.masked_fill(is_zero, 1), exponent).masked_fill(is_zero, 0 if exponent > 0 else math.inf)

    return raised(_reduced("sum", raised(widened(x).abs(), order), dims, keepdim), 1 / order)


@plain_first(_SHORTCUTS["norm2"])
def vector_norm(
    input: Tensor,
    ord: float = 2,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """As torch.linalg.vector_norm. Several dimensions are one vector."""
    check(input, "input")
    if not (input.dtype.is_floating_point or input.dtype.is_complex):
        raise BadType(f"input has dtype {input.dtype}, but a norm needs floats or complex numbers")
    if not isinstance(ord, int | float):
        raise TypeError(f"ord must be a number, not {type(ord).__name__}")
    if dtype and (torch.promote_types(input.dtype, dtype) != dtype or dtype.is_complex != input.dtype.is_complex):
        raise BadType(f"dtype is {dtype}, but must be of the kind of the input's {input.dtype}, and no narrower")
    if ord < 0:
        _check_items(input, dim, f"norm of order {ord}")
    x, dtype = input, dtype or (autocast_up(input) if out is None else None)
    if x.is_complex():
        parts = torch.view_as_real(convert(x, dtype).resolve_conj())
        if ord == 2 and x.ndim:
            whole = _reduced("norm2", parts, [*axes_in(dim, x.ndim), x.ndim], keepdim)
            return into(out, whole.squeeze(-1) if keepdim else whole)
        x, dtype = _reduced("norm2", parts, -1, False), None
    if ord in (1, 2, math.inf):
        result = _reduced("norm1" if ord == 1 else "norm2" if ord == 2 else "norm_max", x, dim, keepdim, dtype)
    elif ord == -math.inf:
        result = _reduced("min", convert(x, dtype).abs(), dim, keepdim)
    elif ord == 0:
        result = convert(_reduced("sum", x != 0, dim, keepdim), dtype or x.dtype)
    else:
        result = convert(_norm_by_powers(convert(x, dtype), float(ord), dim, keepdim), dtype or x.dtype)
    return into(out, result)


def norm(
    input: Tensor,
    p: float | str | None = "fro",
    dim: Dims = None,
    keepdim: bool = False,
    out: Tensor | None = None,
    dtype: torch.dtype | None = None,
) -> Tensor:
    """As torch.norm, but for the nuclear norm, which is no reduction."""
    if isinstance(p, str) and p != "fro":
        raise BadValue(f"p is {p!r}, but must be a number or 'fro'")
    return vector_norm(input, 2 if p is None or isinstance(p, str) else p, dim, keepdim, dtype=dtype, out=out)
