"""cumsum, cumprod and logcumsumexp."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from .._shortcut import shortcut
from . import kernels
from .arguments import axis_of, check, into, plain_first, result_type
from .arithmetic import convert, exp, gradient_as, multiply, quotient, signed, subtract, widened
from .operators import Differentiable, Operator, keep
from .recurrence import adjoint, previous, recurrence


def _scanned(op: str, x: Tensor, axes: list[int], reverse: bool, dtype: torch.dtype | None = None) -> Any:
    return kernels.fold(True, op, x, axes, dtype, False, reverse)


class Cumsum:
    schema = "(Tensor x, int[] axes, bool reverse, ScalarType? dtype) -> Tensor"

    @staticmethod
    def forward(x: Tensor, axes: list[int], reverse: bool, dtype: torch.dtype | None) -> Any:
        return signed("sum", _scanned("sum", x, axes, reverse, dtype), dtype)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, ctx.axes, ctx.reverse, ctx.dtype = inputs
        ctx.given = x.dtype

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return gradient_as(_cumsum(gradient, ctx.axes, not ctx.reverse, None), ctx.given), None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Any:
        return _cumsum(tangent, ctx.axes, ctx.reverse, ctx.dtype)


_cumsum = Differentiable("cumsum", Cumsum)


class Cumprod:
    """The recurrence y[i] = x[i] * y[i - 1], whose derivatives divide by nothing, and so hold at zeros."""

    schema = Cumsum.schema

    @staticmethod
    def forward(x: Tensor, axes: list[int], reverse: bool, dtype: torch.dtype | None) -> Any:
        return signed("prod", _scanned("prod", x, axes, reverse, dtype), dtype)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, ctx.axes, ctx.reverse, _ = inputs
        ctx.dtype = output.dtype
        keep(ctx, x)

    @staticmethod
    def parts(ctx: Any) -> tuple[Tensor, Tensor]:
        """x[i] and y[i - 1], in the accumulator's type."""
        x = widened(convert(ctx.saved_tensors[0], ctx.dtype))
        return x, product_before(x, ctx.axes[0], ctx.reverse)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        x, before = Cumprod.parts(ctx)
        later = adjoint(widened(gradient), x, None, ctx.axes[0], ctx.reverse)
        return convert(multiply(before, later, absorbs=True), ctx.saved_tensors[0].dtype), None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Any:
        x, before = Cumprod.parts(ctx)
        terms = multiply(before, convert(tangent, x.dtype), absorbs=True)
        return convert(recurrence(x, terms, None, None, ctx.axes, ctx.reverse), ctx.dtype)


_cumprod = Differentiable("cumprod", Cumprod)


def product_before(x: Tensor, axis: int, reverse: bool) -> Tensor:
    return previous(_cumprod(x, [axis], reverse, None), axis, reverse, 1)


class Cummax:
    """For a detached tensor."""

    schema = "(Tensor x, int[] axes, bool reverse) -> Tensor"

    @staticmethod
    def forward(x: Tensor, axes: list[int], reverse: bool) -> Any:
        return _scanned("max", x, axes, reverse)


_cummax = Operator("cummax", Cummax)


def share(part: Tensor, top: Tensor) -> Any:
    """exp(part - top), for a constant top that is no less. A part of -inf has no share, and one of +inf has all."""
    difference = subtract(part, top).masked_fill(part == math.inf, 0)
    return exp(difference.masked_fill(part == -math.inf, -math.inf))


class Logcumsumexp:
    """The derivative of y[i] by x[j] is exp(x[j] - y[i]), but a y far from 0 has lost the digits that this needs. So it
    is taken as exp(x[j] - top[i]) / total[i], where top is the running maximum, and total the sum of those numerators.
    No factor then exceeds 1, and the result does not depend on top, which counts as a constant."""

    schema = Cummax.schema

    @staticmethod
    def forward(x: Tensor, axes: list[int], reverse: bool) -> Any:
        return _scanned("logaddexp", x, axes, reverse)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, ctx.axes, ctx.reverse = inputs
        keep(ctx, x)

    @staticmethod
    def parts(ctx: Any) -> tuple[Tensor, Tensor, Tensor]:
        """exp(x[i] - top[i]), exp(top[i - 1] - top[i]), and total."""
        x, (axis,) = widened(ctx.saved_tensors[0]), ctx.axes
        top = _cummax(x.detach(), ctx.axes, ctx.reverse)
        own, decay = share(x, top), share(previous(top, axis, ctx.reverse, -math.inf), top)
        total = recurrence(decay, own, None, None, ctx.axes, ctx.reverse)
        return own, decay, total.masked_fill(total == 0, 1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        own, decay, total = Logcumsumexp.parts(ctx)
        later = adjoint(quotient(widened(gradient), total), decay, None, ctx.axes[0], ctx.reverse)
        return convert(multiply(own, later, absorbs=True), gradient.dtype), None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Any:
        own, decay, total = Logcumsumexp.parts(ctx)
        earlier = recurrence(decay, multiply(own, widened(tangent), absorbs=True), None, None, ctx.axes, ctx.reverse)
        return convert(quotient(earlier, total), tangent.dtype)


_logcumsumexp = Differentiable("logcumsumexp", Logcumsumexp)

_OPERATORS = {"sum": _cumsum, "prod": _cumprod, "logaddexp": _logcumsumexp}
_SHORTCUTS = {
    (op, back): shortcut(True, op, reverse=back, only_plain=True) for op in _OPERATORS for back in (False, True)
}


def _scan(op: str, x: Tensor, dim: Any, reverse: bool, dtype: torch.dtype | None = None) -> Tensor:
    """A call that nothing in PyTorch needs to see takes no operator."""
    may_be_plain = type(dim) is not tuple and not is_dynamo_compiling()
    if may_be_plain and (plain := _SHORTCUTS[op, reverse](x, dim, dtype, None, False)) is not None:
        return signed(op, plain, dtype)
    operator, options = _OPERATORS[op], (reverse,) if op == "logaddexp" else (reverse, dtype)
    if dim is not None and x.ndim:
        result: Tensor = operator(x, [axis_of(dim, x.ndim)], *options)
        return result
    result = operator(x.reshape(-1), [0 if dim is None else axis_of(dim, 0)], *options)
    return result if dim is None else result.reshape(())


@plain_first(_SHORTCUTS["sum", False])
def cumsum(
    input: Tensor,
    dim: int | None = None,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    reverse: bool = False,
) -> Tensor:
    """The running sum along a dimension, or without one, of the flattened tensor."""
    check(input, "input")
    return into(out, _scan("sum", input, dim, bool(reverse), result_type(input, dtype, out)))


@plain_first(_SHORTCUTS["prod", False])
def cumprod(
    input: Tensor,
    dim: int | None = None,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    reverse: bool = False,
) -> Tensor:
    """The running product along a dimension, or without one, of the flattened tensor."""
    check(input, "input")
    return into(out, _scan("prod", input, dim, bool(reverse), result_type(input, dtype, out)))


@plain_first(_SHORTCUTS["logaddexp", False])
def logcumsumexp(input: Tensor, dim: int | None = None, *, out: Tensor | None = None, reverse: bool = False) -> Tensor:
    """log(cumsum(exp(input))). An item of -inf has a gradient of 0."""
    check(input, "input")
    return into(out, _scan("logaddexp", input, dim, bool(reverse)))
