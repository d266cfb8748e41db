"""The autograd functions of tierfold.torch.

Each backward pass is made of these same functions and of single IEEE operations. So gradients of any order have the
same bits on every device. Axes here count from 0.
"""

# PyTorch may be absent, and leaves Function.apply without types.
# mypy: allow-subclassing-any, allow-untyped-calls

import math
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from . import _named, _verbs


class Sum(Function):
    """Keeps the axes, with size 1."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, axes: tuple[int, ...], dtype: torch.dtype | None) -> Any:
        ctx.shape = x.shape
        return _named.sum(x, axes, dtype, keepdims=True)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        return expand(gradient, ctx.shape), None, None


class Expand(Function):
    """Tensor.expand, whose own backward pass would sum in PyTorch's order."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, shape: tuple[int, ...]) -> Tensor:
        ctx.axes = tuple(d for d, extent in enumerate(shape) if x.shape[d] != extent)
        return x.expand(shape)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        return Sum.apply(gradient, ctx.axes, None), None


def expand(x: Tensor, shape: tuple[int, ...]) -> Any:
    return x if x.shape == shape else Expand.apply(x[(None,) * (len(shape) - x.ndim)], shape)


class Cumsum(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, axis: int, dtype: torch.dtype | None, reverse: bool) -> Any:
        ctx.axis, ctx.reverse = axis, reverse
        return _verbs.scan(x, "sum", axis, dtype, reverse=reverse)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        return Cumsum.apply(gradient, ctx.axis, None, not ctx.reverse), None, None, None


def _previous(x: Tensor, axis: int, reverse: bool, first: float) -> Tensor:
    """At each place, the item that a scan in this direction has just passed."""
    length = x.shape[axis]
    if not length:
        return x
    edge = torch.full_like(x.narrow(axis, 0, 1), first)
    rest = x.narrow(axis, int(reverse), length - 1)
    return torch.cat((rest, edge) if reverse else (edge, rest), axis)


class Recurrence(Function):
    """`a` and `b` have one shape and one type."""

    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, axis: int, init: float | None, reverse: bool) -> Any:
        h = _named.linear_recurrence(a, b, axis, init=init, reverse=reverse)
        ctx.axis, ctx.init, ctx.reverse = axis, init, reverse
        ctx.save_for_backward(a, h if ctx.needs_input_grad[0] else None)
        return h

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        # by_b[i] = gradient[i] + a[i + 1] * by_b[i + 1], and by_a[i] = by_b[i] * h[i - 1].
        a, h = ctx.saved_tensors
        axis, back = ctx.axis, not ctx.reverse
        by_b = Recurrence.apply(_previous(a, axis, back, 0), gradient, axis, None, back)
        by_a = None if h is None else by_b * _previous(h, axis, ctx.reverse, ctx.init or 0)
        return by_a, by_b, None, None, None


# For each type: the integers of its size, the bits of its fraction, its exponent's bias, and the degree at which the
# series of exp on [-ln 2 / 2, ln 2 / 2] is within half a unit in the last place.
_FORMATS = {torch.float32: (torch.int32, 23, 127, 7), torch.float64: (torch.int64, 52, 1023, 13)}

# ln 2 in two parts. The first has 9 bits, so that its multiples are exact.
_LN2_HIGH, _LN2_LOW = 355 / 512, -2.1219444005469058277e-4


class Exp(Function):
    """exp of numbers up to about 0, with subnormal results as 0. The bits of torch.exp differ between devices."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        integers, fraction_bits, bias, degree = _FORMATS[x.dtype]
        rest = x.clamp(min=-bias * math.log(2))
        power = (rest * (1 / math.log(2))).round_()
        rest -= power * _LN2_HIGH
        rest -= power * _LN2_LOW
        result = rest * (1 / math.factorial(degree))
        for k in range(degree - 1, 0, -1):
            result.add_(1 / math.factorial(k)).mul_(rest)
        scale = power.to(integers).add_(bias).bitwise_left_shift_(fraction_bits).view(x.dtype)
        ctx.save_for_backward(result.add_(1).mul_(scale))
        return result

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return gradient * ctx.saved_tensors[0]


def _share(part: Tensor, whole: Tensor) -> Any:
    """exp(part - whole), where nothing is no share of anything."""
    return Exp.apply((part - whole).masked_fill_(part == -math.inf, -math.inf))


class Logcumsumexp(Function):
    """Of f32 or f64."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, axis: int, reverse: bool) -> Any:
        y = _verbs.scan(x, "logaddexp", axis, reverse=reverse)
        ctx.axis, ctx.reverse = axis, reverse
        ctx.save_for_backward(x, y)
        return y

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        # The sum over i >= j of gradient[i] * exp(x[j] - y[i]) is exp(x[j] - y[j]) * r[j], where
        # r[j] = gradient[j] + exp(y[j] - y[j + 1]) * r[j + 1]. No factor exceeds 1, and signs need no care.
        x, y = ctx.saved_tensors
        axis, back = ctx.axis, not ctx.reverse
        r = Recurrence.apply(_share(y, _previous(y, axis, back, math.inf)), gradient, axis, None, back)
        return _share(x, y) * r, None, None
