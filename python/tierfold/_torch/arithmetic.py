"""The steps that derivatives are made of: conversions, sums over what was broadcast, and functions of single items.

Each rounds as a single IEEE operation does, or is the library's own, so that its bits are the same on every device.
"""

# PyTorch may be absent, and leaves Function.apply without types.
# mypy: allow-subclassing-any, allow-untyped-calls

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from .._operand import operand
from . import kernels
from .arguments import NARROW
from .errors import BadValue
from .operators import Differentiable, keep, nestable


class Convert:
    schema = "(Tensor x, ScalarType dtype) -> Tensor"

    @staticmethod
    def forward(x: Tensor, dtype: torch.dtype) -> Any:
        return operand(kernels.argument(x), "x").copy(kernels.ITEMS[dtype]).array

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        ctx.given, ctx.dtype = inputs[0].dtype, inputs[1]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return gradient_as(gradient, ctx.given), None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, _: None) -> Any:
        return convert(tangent, ctx.dtype)


_convert = Differentiable("convert", Convert)


def convert(x: Tensor, dtype: torch.dtype | None) -> Any:
    return x if dtype is None or x.dtype == dtype else _convert(x, dtype)


def gradient_as(gradient: Tensor, dtype: torch.dtype) -> Any:
    """That of a real input is the real part."""
    return convert(gradient.real if gradient.is_complex() and not dtype.is_complex else gradient, dtype)


def accumulator(dtype: torch.dtype) -> torch.dtype:
    return torch.float32 if dtype in NARROW else dtype


def widened(x: Tensor) -> Any:
    return convert(x, accumulator(x.dtype))


def conjugate(x: Tensor) -> Tensor:
    return torch.complex(x.real, -x.imag) if x.is_complex() else x


def constant(value: Any, like: Tensor) -> Tensor:
    """In the accumulator's type, and on the device: CUDA would divide by a number as a product with its reciprocal."""
    return torch.full((), value, dtype=accumulator(like.dtype), device=like.device)


def broadcast(*tensors: Tensor | None) -> Any:
    """For a forward alone, since the gradient of these views would be summed in PyTorch's order."""
    given = [x for x in tensors if x is not None]
    try:
        views = iter(torch.broadcast_tensors(*given))
    except RuntimeError:
        shapes = " and ".join(str(tuple(x.shape)) for x in given)
        raise BadValue(f"the shapes {shapes} do not broadcast together") from None
    return [None if x is None else next(views) for x in tensors]


def signed(op: str, total: Tensor, dtype: torch.dtype | None) -> Tensor:
    """PyTorch sums and multiplies unsigned integers in int64, which has the bits of NumPy's uint64."""
    is_widened = total.dtype is torch.uint64 and dtype is None and op not in ("min", "max")
    return total.view(torch.int64) if is_widened else total


def with_axes(x: Tensor, axes: list[int], keepdim: bool) -> Tensor:
    """A reduction's result, as it is with keepdim."""
    for axis in () if keepdim else axes:
        x = x.unsqueeze(axis)
    return x


class Sum:
    schema = "(Tensor x, int[] axes, bool keepdim, ScalarType? dtype) -> Tensor"

    @staticmethod
    def forward(x: Tensor, axes: list[int], keepdim: bool, dtype: torch.dtype | None) -> Any:
        return signed("sum", kernels.fold(False, "sum", x, axes, dtype, keepdim), dtype)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, ctx.axes, ctx.keepdim, ctx.dtype = inputs
        ctx.shape, ctx.given = x.shape, x.dtype

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return expand(with_axes(gradient_as(gradient, ctx.given), ctx.axes, ctx.keepdim), ctx.shape), None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Any:
        return total(tangent, ctx.axes, ctx.keepdim, ctx.dtype)


total = Differentiable("sum", Sum)


def sum_along(x: Tensor, axes: list[int]) -> Any:
    return total(x, axes, True, None)


def sum_to(x: Tensor, shape: Sequence[int]) -> Any:
    """Undoes a broadcast."""
    extra = x.ndim - len(shape)
    axes = [d for d in range(x.ndim) if d < extra or x.shape[d] != shape[d - extra]]
    if not axes:
        return x
    return sum_along(x, axes).reshape(shape) if extra else sum_along(x, axes)


def count_along(x: Tensor, axes: list[int]) -> int:
    return math.prod([x.shape[axis] for axis in axes])


def mean_along(x: Tensor, axes: list[int]) -> Any:
    return quotient(sum_along(x, axes), constant(count_along(x, axes), x))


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
        return sum_to(gradient, ctx.given), None

    @staticmethod
    @nestable
    def jvp(ctx: Any, tangent: Tensor, _: None) -> Tensor:
        return tangent.expand(ctx.shape)

    @staticmethod
    def vmap(info: Any, dims: Any, x: Tensor, shape: tuple[int, ...]) -> Any:
        return Expand.apply(x.movedim(dims[0], 0), (info.batch_size, *shape)), 0


def expand(x: Tensor, shape: tuple[int, ...]) -> Any:
    """To a shape of the same rank."""
    return Expand.apply(x, shape) if torch.is_grad_enabled() else x.expand(shape)


class Add:
    schema = "(Tensor a, Tensor b) -> Tensor"

    @staticmethod
    def forward(a: Tensor, b: Tensor) -> Tensor:
        return torch.complex(a.real + b.real, a.imag + b.imag) if a.is_complex() else a + b

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        ctx.shapes = [x.shape for x in inputs]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        pairs = zip(ctx.shapes, ctx.needs_input_grad, strict=True)
        return tuple([sum_to(gradient, shape) if is_needed else None for shape, is_needed in pairs])

    @staticmethod
    def jvp(ctx: Any, by_a: Tensor, by_b: Tensor) -> Any:
        return add(by_a, by_b)


add = Differentiable("add", Add)


def subtract(a: Tensor, b: Tensor) -> Any:
    return add(a, -b)


def multiplied(a: Tensor, b: Tensor, absorbs: bool, out: Tensor | None = None) -> Tensor:
    """For a forward. PyTorch's own complex product is fused on some devices, so this one goes by parts."""
    if a.is_complex():
        out = torch.complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real, out=out)
    elif absorbs and out is not None:
        kernels.apply("absorbing_product", (a, b), (out,), [])
        return out
    else:
        out = torch.mul(a, b, out=out)
    return out.masked_fill_(torch.logical_and(a, b).logical_not_(), 0) if absorbs else out


class Multiply:
    """With `absorbs`, zero times anything is zero: an infinity there is a finite number that overflowed."""

    schema = "(Tensor a, Tensor b, bool absorbs) -> Tensor"

    forward = staticmethod(multiplied)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        a, b, ctx.absorbs = inputs
        keep(ctx, a, b)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        a, b = ctx.saved_tensors
        by_a = sum_to(multiply(gradient, conjugate(b), ctx.absorbs), a.shape) if ctx.needs_input_grad[0] else None
        by_b = sum_to(multiply(gradient, conjugate(a), ctx.absorbs), b.shape) if ctx.needs_input_grad[1] else None
        return by_a, by_b, None

    @staticmethod
    def jvp(ctx: Any, by_a: Tensor, by_b: Tensor, _: None) -> Any:
        a, b = ctx.saved_tensors
        return add(multiply(by_a, b, ctx.absorbs), multiply(by_b, a, ctx.absorbs))


_multiply = Differentiable("multiply", Multiply)


def multiply(a: Tensor, b: Tensor, absorbs: bool = False) -> Any:
    return _multiply(a, b, absorbs)


class Quotient:
    """The divisor is real, though it has the type of `a`."""

    schema = "(Tensor a, Tensor b) -> Tensor"

    @staticmethod
    def forward(a: Tensor, b: Tensor) -> Tensor:
        return torch.complex(a.real / b.real, a.imag / b.real) if a.is_complex() else a / b

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        ctx.shape = inputs[0].shape
        keep(ctx, inputs[1], output)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        b, result = ctx.saved_tensors
        by_a = quotient(gradient, b)
        by_b = -sum_to(multiply(by_a, result, absorbs=True), b.shape) if ctx.needs_input_grad[1] else None
        return sum_to(by_a, ctx.shape), by_b

    @staticmethod
    def jvp(ctx: Any, by_a: Tensor, by_b: Tensor) -> Any:
        b, result = ctx.saved_tensors
        return quotient(subtract(by_a, multiply(by_b, result, absorbs=True)), b)


quotient = Differentiable("quotient", Quotient)


class Elementary:
    """The library's exp, log, rsqrt or pow, which alone has an exponent."""

    schema = "(Tensor x, str function, float exponent) -> Tensor"

    @staticmethod
    def forward(x: Tensor, function: str, exponent: float) -> Tensor:
        y = torch.empty_like(x)
        kernels.apply(function, (x, constant(exponent, x)) if function == "pow" else (x,), (y,), [])
        return y

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, ctx.function, ctx.exponent = inputs
        keep(ctx, output if ctx.function in ("exp", "rsqrt") else x)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return Elementary.jvp(ctx, gradient), None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Any:
        (kept,) = ctx.saved_tensors
        if ctx.function == "exp":
            return multiply(tangent, kept, absorbs=True)
        if ctx.function == "log":
            return quotient(tangent, kept)
        if ctx.function == "rsqrt":
            return multiply(multiply(tangent, multiply(kept, constant(-0.5, kept))), multiply(kept, kept))
        return multiply(tangent, multiply(power(kept, ctx.exponent - 1), constant(ctx.exponent, kept), absorbs=True))


_elementary = Differentiable("elementary", Elementary)


def exp(x: Tensor) -> Any:
    return _elementary(x, "exp", 0.0)


def log(x: Tensor) -> Any:
    return _elementary(x, "log", 0.0)


def rsqrt(x: Tensor) -> Any:
    return _elementary(x, "rsqrt", 0.0)


def power(x: Tensor, exponent: float) -> Any:
    return _elementary(x, "pow", exponent)
