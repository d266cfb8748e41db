"""The steps of a gradient that are no reduce or scan. Each is made of single IEEE operations, so that its bits are the
same on every device, and is an operator of its own, so that no compiler changes them."""

import math
from typing import Any

import torch
from torch import Tensor

from ._differentiable import Differentiable
from ._operand import operand
from ._types import type_of


def keep(ctx: Any, *tensors: Tensor | None) -> None:
    ctx.save_for_backward(*tensors)
    ctx.save_for_forward(*tensors)


class Convert:
    schema = "(Tensor x, ScalarType dtype) -> Tensor"

    @staticmethod
    def forward(x: Tensor, dtype: torch.dtype) -> Any:
        return operand(x, "x").copy(type_of(dtype, "dtype is")).array

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        ctx.given, ctx.dtype = inputs[0].dtype, inputs[1]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return convert(gradient, ctx.given), None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, _: None) -> Any:
        return convert(tangent, ctx.dtype)


_convert = Differentiable("convert", Convert)


def convert(x: Tensor, dtype: torch.dtype) -> Any:
    return x if x.dtype == dtype else _convert(x, dtype)


class Product:
    """a * b, where zero times anything is zero. An infinity here is a finite number that overflowed."""

    schema = "(Tensor a, Tensor b) -> Tensor"

    @staticmethod
    def forward(a: Tensor, b: Tensor) -> Tensor:
        return (a * b).masked_fill_(torch.logical_and(a, b).logical_not_(), 0)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        keep(ctx, *inputs)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        a, b = ctx.saved_tensors
        return product(gradient, b), product(gradient, a)

    @staticmethod
    def jvp(ctx: Any, by_a: Tensor, by_b: Tensor) -> Any:
        a, b = ctx.saved_tensors
        return product(by_a, b) + product(by_b, a)


product = Differentiable("product", Product, elementwise=True)


class Quotient:
    schema = "(Tensor a, Tensor b) -> Tensor"

    @staticmethod
    def forward(a: Tensor, b: Tensor) -> Tensor:
        return a / b

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        keep(ctx, inputs[1], output)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        b, result = ctx.saved_tensors
        by_a = quotient(gradient, b)
        return by_a, -product(by_a, result)

    @staticmethod
    def jvp(ctx: Any, by_a: Tensor, by_b: Tensor) -> Any:
        b, result = ctx.saved_tensors
        return quotient(by_a - product(by_b, result), b)


quotient = Differentiable("quotient", Quotient, elementwise=True)

# For each type: the integers of its size, the bits of its fraction, its exponent's bias, and the degree at which the
# series of exp on [-ln 2 / 2, ln 2 / 2] is within half a unit in the last place.
_FORMATS = {torch.float32: (torch.int32, 23, 127, 7), torch.float64: (torch.int64, 52, 1023, 13)}

# ln 2 in two parts. The first has 9 bits, so that its multiples are exact.
_LN2_HIGH, _LN2_LOW = 355 / 512, -2.1219444005469058277e-4


def _exp(x: Tensor) -> Tensor:
    """exp of numbers up to about 0, with subnormal results as 0. The bits of torch.exp differ between devices."""
    integers, fraction_bits, bias, degree = _FORMATS[x.dtype]
    rest = x.clamp(min=-bias * math.log(2))
    power = (rest * (1 / math.log(2))).round_()
    rest -= power * _LN2_HIGH
    rest -= power * _LN2_LOW
    result = rest * (1 / math.factorial(degree))
    for k in range(degree - 1, 0, -1):
        result.add_(1 / math.factorial(k)).mul_(rest)
    scale = power.to(integers).add_(bias).bitwise_left_shift_(fraction_bits).view(x.dtype)
    return result.add_(1).mul_(scale)


class Share:
    """exp(part - top), for a constant top that is no less. A part of -inf has no share, and one of +inf has all."""

    schema = "(Tensor part, Tensor top) -> Tensor"

    @staticmethod
    def forward(part: Tensor, top: Tensor) -> Tensor:
        return _exp((part - top).masked_fill_(part == top, 0).masked_fill_(part == -math.inf, -math.inf))

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        keep(ctx, output)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return product(gradient, ctx.saved_tensors[0]), None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, _: Tensor) -> Any:
        return product(tangent, ctx.saved_tensors[0])


share = Differentiable("share", Share, elementwise=True)
