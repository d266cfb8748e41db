"""The reductions and scans of tierfold.torch, with their derivatives.

Each derivative is made of these same operators and of those of _elementwise.py. So gradients of any order have the
same bits on every device.
"""

# PyTorch may be absent, and leaves Function.apply without types.
# mypy: allow-subclassing-any, allow-untyped-calls

import math
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from . import _named, _verbs
from ._differentiable import Differentiable, nestable
from ._elementwise import convert, keep, product, quotient, share


def _signed(total: Tensor, dtype: torch.dtype | None) -> Tensor:
    """PyTorch sums unsigned integers into int64, which has the bits of NumPy's uint64."""
    return total.view(torch.int64) if dtype is None and total.dtype is torch.uint64 else total


class Sum:
    schema = "(Tensor x, int[] axes, bool keepdim, ScalarType? dtype) -> Tensor"

    @staticmethod
    def forward(x: Tensor, axes: list[int], keepdim: bool, dtype: torch.dtype | None) -> Any:
        return _signed(_named.sum(x, tuple(axes), dtype, None, keepdim), dtype)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, ctx.axes, ctx.keepdim, ctx.dtype = inputs
        ctx.shape, ctx.given = x.shape, x.dtype

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        kept = convert(gradient, ctx.given)
        for axis in () if ctx.keepdim else ctx.axes:
            kept = kept.unsqueeze(axis)
        return Expand.apply(kept, ctx.shape) if torch.is_grad_enabled() else kept.expand(ctx.shape), None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Any:
        return sum(tangent, ctx.axes, ctx.keepdim, ctx.dtype)


sum = Differentiable("sum", Sum)


def _sum_to(x: Tensor, shape: tuple[int, ...]) -> Any:
    axes = [d for d, extent in enumerate(shape) if x.shape[d] != extent]
    return sum(x, axes, True, None) if axes else x


class Expand(Function):
    """Tensor.expand, whose own backward pass would sum in PyTorch's order. No operator can be a view."""

    @staticmethod
    def forward(x: Tensor, shape: tuple[int, ...]) -> Tensor:
        return x.expand(shape)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        ctx.given, ctx.shape = inputs[0].shape, inputs[1]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return _sum_to(gradient, ctx.given), None

    @staticmethod
    @nestable
    def jvp(ctx: Any, tangent: Tensor, _: None) -> Tensor:
        return tangent.expand(ctx.shape)

    @staticmethod
    def vmap(info: Any, dims: Any, x: Tensor, shape: tuple[int, ...]) -> Any:
        return Expand.apply(x.movedim(dims[0], 0), (info.batch_size, *shape)), 0


class Cumsum:
    schema = "(Tensor x, int[] axes, bool reverse, ScalarType? dtype) -> Tensor"

    @staticmethod
    def forward(x: Tensor, axes: list[int], reverse: bool, dtype: torch.dtype | None) -> Any:
        return _signed(_verbs.scan(x, "sum", axes[0], dtype, reverse=reverse), dtype)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, ctx.axes, ctx.reverse, ctx.dtype = inputs
        ctx.given = x.dtype

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return convert(cumsum(gradient, ctx.axes, not ctx.reverse, None), ctx.given), None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Any:
        return cumsum(tangent, ctx.axes, ctx.reverse, ctx.dtype)


cumsum = Differentiable("cumsum", Cumsum)


def _previous(x: Tensor, axis: int, reverse: bool, first: float) -> Tensor:
    """At each place, the item that a scan in this direction has just passed."""
    length = x.shape[axis]
    if length == 0:
        return x
    edge = torch.full_like(x.narrow(axis, 0, 1), first)
    rest = x.narrow(axis, int(reverse), length - 1)
    return torch.cat((rest, edge) if reverse else (edge, rest), axis)


def _widened(x: Tensor) -> Any:
    """In the type that accumulates it."""
    return convert(x, torch.promote_types(x.dtype, torch.float32))


class Recurrence:
    """`a` has the type of `b`. Without it, every factor is `constant`."""

    schema = "(Tensor? a, float constant, Tensor b, int[] axes, float? init, bool reverse) -> Tensor"

    @staticmethod
    def forward(a: Tensor | None, constant: float, b: Tensor, axes: list[int], init: Any, reverse: bool) -> Any:
        return _named.linear_recurrence(constant if a is None else a, b, axes[0], init=init, reverse=reverse)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        a, ctx.constant, b, ctx.axes, ctx.init, ctx.reverse = inputs
        ctx.shape = b.shape
        ctx.save_for_backward(a, output if ctx.needs_input_grad[0] else None)
        ctx.save_for_forward(a, output)

    @staticmethod
    def times_previous(ctx: Any, x: Tensor, h: Tensor) -> Any:
        """x[i] * h[i - 1], where init keeps its value as in the forward pass."""
        (axis,), reverse = ctx.axes, ctx.reverse
        if ctx.init is None:
            return product(x, _previous(h, axis, reverse, 0))
        return convert(product(_widened(x), _previous(_widened(h), axis, reverse, ctx.init)), h.dtype)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        # by_b[i] = gradient[i] + a[i + 1] * by_b[i + 1], and by_a[i] = by_b[i] * h[i - 1].
        a, h = ctx.saved_tensors
        (axis,), back = ctx.axes, not ctx.reverse
        following = a if a is None or a.shape[axis] == 1 else _previous(a, axis, back, 0)
        by_b = recurrence(following, ctx.constant, gradient, ctx.axes, None, back)
        by_a = None if h is None else _sum_to(Recurrence.times_previous(ctx, by_b, h), a.shape)
        return by_a, None, _sum_to(by_b, ctx.shape), None, None, None

    @staticmethod
    def jvp(ctx: Any, by_a: Tensor, _: None, by_b: Tensor, *__: None) -> Any:
        a, h = ctx.saved_tensors
        terms = by_b if a is None else by_b + Recurrence.times_previous(ctx, by_a, h)
        return recurrence(a, ctx.constant, terms, ctx.axes, None, ctx.reverse)


recurrence = Differentiable("linear_recurrence", Recurrence)


class Logcumsumexp:
    """The derivative of y[i] by x[j] is exp(x[j] - y[i]), but a y far from 0 has lost the digits that this needs. So it
    is taken as exp(x[j] - top[i]) / total[i], where top is the running maximum, and total the sum of those numerators.
    No factor then exceeds 1, and the result does not depend on top, which counts as a constant."""

    schema = "(Tensor x, int[] axes, bool reverse) -> Tensor"

    @staticmethod
    def forward(x: Tensor, axes: list[int], reverse: bool) -> Any:
        return _verbs.scan(x, "logaddexp", axes[0], reverse=reverse)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, ctx.axes, ctx.reverse = inputs
        keep(ctx, x)

    @staticmethod
    def parts(ctx: Any) -> tuple[Tensor, Tensor, Tensor]:
        """exp(x[i] - top[i]), exp(top[i - 1] - top[i]), and total."""
        x, (axis,) = _widened(ctx.saved_tensors[0]), ctx.axes
        top = _cummax(x.detach(), ctx.axes, ctx.reverse)
        own, decay = share(x, top), share(_previous(top, axis, ctx.reverse, -math.inf), top)
        total = recurrence(decay, 0.0, own, ctx.axes, None, ctx.reverse)
        return own, decay, total.masked_fill(total == 0, 1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        own, decay, total = Logcumsumexp.parts(ctx)
        (axis,), back = ctx.axes, not ctx.reverse
        terms = quotient(_widened(gradient), total)
        later = recurrence(_previous(decay, axis, back, 0), 0.0, terms, ctx.axes, None, back)
        return convert(product(own, later), gradient.dtype), None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Any:
        own, decay, total = Logcumsumexp.parts(ctx)
        earlier = recurrence(decay, 0.0, product(own, _widened(tangent)), ctx.axes, None, ctx.reverse)
        return convert(quotient(earlier, total), tangent.dtype)


logcumsumexp = Differentiable("logcumsumexp", Logcumsumexp)


class Cummax:
    """Of a detached tensor, so a constant."""

    schema = Logcumsumexp.schema

    @staticmethod
    def forward(x: Tensor, axes: list[int], reverse: bool) -> Any:
        return _verbs.scan(x, "max", axes[0], reverse=reverse)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        ctx.mark_non_differentiable(output)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return None, None, None

    @staticmethod
    def jvp(ctx: Any, *_: Any) -> None:
        return None


_cummax = Differentiable("cummax", Cummax)
