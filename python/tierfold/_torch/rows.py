"""softmax, log_softmax, rms_norm and layer_norm.

Each has a fused backward pass. One that is to be differentiated or batched takes the same steps singly, and so has the
same bits.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from .._functions import CODES
from .._shortcut import row_shortcut
from . import kernels
from .arguments import autocast_up, axis_of, check, check_floats, checked_dtype, into, plain_first
from .arithmetic import (
    accumulator,
    add,
    broadcast,
    constant,
    convert,
    exp,
    mean_along,
    multiply,
    rsqrt,
    subtract,
    sum_along,
    sum_to,
    widened,
)
from .errors import BadType, BadValue
from .operators import Differentiable, Operator, is_last_derivative, keep


def dense_like(x: Tensor, dtype: torch.dtype) -> Tensor:
    return torch.empty_like(x, dtype=dtype, memory_format=torch.contiguous_format)


def _per_row(x: Tensor, axes: list[int]) -> Tensor:
    """Room for a statistic of each row."""
    shape = list(x.shape)
    for axis in axes:
        shape[axis] = 1
    return x.new_empty(size=shape, dtype=accumulator(x.dtype))


class SoftmaxBackward:
    schema = "(Tensor gradient, Tensor y, int[] axes, bool is_log, ScalarType dtype) -> Tensor"

    @staticmethod
    def forward(gradient: Tensor, y: Tensor, axes: list[int], is_log: bool, dtype: torch.dtype) -> Tensor:
        by_x = dense_like(y, dtype)
        kernels.apply("log_softmax_backward" if is_log else "softmax_backward", (gradient, y), (by_x,), axes)
        return by_x


_softmax_backward = Operator("softmax_backward", SoftmaxBackward)


class Softmax:
    """`dtype` is that of x, or its accumulator's."""

    schema = "(Tensor x, int[] axes, bool is_log, ScalarType dtype) -> Tensor"

    @staticmethod
    def forward(x: Tensor, axes: list[int], is_log: bool, dtype: torch.dtype) -> Tensor:
        y = dense_like(x, dtype)
        kernels.apply("log_softmax" if is_log else "softmax", (x,), (y,), axes)
        return y

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, ctx.axes, ctx.is_log, _ = inputs
        ctx.given = x.dtype
        keep(ctx, output)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        (y,) = ctx.saved_tensors
        if is_last_derivative():
            return _softmax_backward(gradient, y, ctx.axes, ctx.is_log, ctx.given), None, None, None
        v, y = widened(gradient), widened(y)
        by_x = subtract(v, multiply(exp(y), sum_along(v, ctx.axes))) if ctx.is_log else _softmax_slope(v, y, ctx.axes)
        return convert(by_x, ctx.given), None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Any:
        v, y = widened(tangent), widened(ctx.saved_tensors[0])
        by_y = subtract(v, sum_along(multiply(v, exp(y)), ctx.axes)) if ctx.is_log else _softmax_slope(v, y, ctx.axes)
        return convert(by_y, ctx.saved_tensors[0].dtype)


def _softmax_slope(v: Tensor, y: Tensor, axes: list[int]) -> Any:
    return multiply(y, subtract(v, sum_along(multiply(v, y), axes)))


normalised = Differentiable("softmax", Softmax)

_SHORTCUTS = [row_shortcut(CODES[name], only_plain=True) for name in ("softmax", "log_softmax")]


def _softmax(x: Tensor, dim: int, dtype: torch.dtype | None, is_log: bool, out: Tensor | None) -> Tensor:
    check(x, "input")
    dtype = dtype or (autocast_up(x) if out is None else None)
    may_be_plain = type(dim) is int and not is_dynamo_compiling()
    if may_be_plain and (plain := _SHORTCUTS[is_log](x, dim, dtype, None, False)) is not None:
        return into(out, plain)
    axes, dtype = [axis_of(dim, x.ndim)], dtype or x.dtype
    if not checked_dtype(dtype).is_floating_point:
        raise BadType(f"a softmax needs real floats, but the dtype is {dtype}")
    if dtype != accumulator(x.dtype):
        x = convert(x, dtype)
    return into(out, normalised(x, axes, is_log, dtype) if x.ndim else normalised(x[None], axes, is_log, dtype)[0])


@plain_first(_SHORTCUTS[0], needs_dim=True)
def softmax(input: Tensor, dim: int, dtype: torch.dtype | None = None, *, out: Tensor | None = None) -> Tensor:
    """exp(input) over its sum along `dim`. Trailing items of -inf change no bit of the others."""
    return _softmax(input, dim, dtype, False, out)


@plain_first(_SHORTCUTS[1], needs_dim=True)
def log_softmax(input: Tensor, dim: int, dtype: torch.dtype | None = None, *, out: Tensor | None = None) -> Tensor:
    """The logarithm of softmax, which stays accurate where that underflows."""
    return _softmax(input, dim, dtype, True, out)


class NormBackward:
    """The gradients of x, the weight and the bias. One that is not wanted is left empty. rms_norm has no `mean`."""

    schema = (
        "(Tensor gradient, Tensor x, Tensor? mean, Tensor rstd, Tensor? weight, Tensor? bias, int[] axes,"
        " bool wants_x, bool wants_weight) -> (Tensor, Tensor, Tensor)"
    )

    @staticmethod
    def forward(
        gradient: Tensor,
        x: Tensor,
        mean: Tensor | None,
        rstd: Tensor,
        weight: Tensor | None,
        bias: Tensor | None,
        axes: list[int],
        wants_x: bool,
        wants_weight: bool,
    ) -> Any:
        likes = x if wants_x else None, weight if wants_weight else None, bias
        outputs = tuple([None if like is None else dense_like(like, like.dtype) for like in likes])
        if mean is None:
            kernels.apply("rms_norm_backward", (gradient, x, rstd, weight), outputs[:2], axes)
        else:
            kernels.apply("layer_norm_backward", (gradient, x, mean, rstd, weight), outputs, axes)
        return tuple([x.new_empty(0) if each is None else each for each in outputs])


_norm_backward = Operator("normalise_backward", NormBackward)


class Norm:
    """layer_norm if `is_centred`, and else rms_norm, which has no bias and an empty mean. `axes` are the last."""

    schema = (
        "(Tensor x, Tensor? weight, Tensor? bias, int[] axes, float eps, bool is_centred, ScalarType dtype)"
        " -> (Tensor, Tensor, Tensor)"
    )
    statistics = 2

    @staticmethod
    def forward(x: Tensor, weight: Any, bias: Any, axes: list[int], eps: float, is_centred: bool, dtype: Any) -> Any:
        if _is_batched(weight, axes) or _is_batched(bias, axes):
            x = broadcast(x, weight, bias)[0]
        y, rstd = dense_like(x, dtype), _per_row(x, axes)
        if not is_centred:
            kernels.apply("rms_norm", (x, weight), (y, rstd), axes, eps)
            return y, rstd.new_empty([*rstd.shape[:-1], 0]), rstd
        mean = torch.empty_like(rstd)
        kernels.apply("layer_norm", (x, weight, bias), (y, mean, rstd), axes, eps)
        return y, mean, rstd

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        x, weight, bias, ctx.axes, ctx.eps, ctx.is_centred, ctx.dtype = inputs
        keep(ctx, x, weight, bias, output[1] if ctx.is_centred else None, output[2])

    @staticmethod
    def parts(ctx: Any) -> tuple[Tensor, Tensor]:
        """x, normalised, and the factor that made it so."""
        x = widened(ctx.saved_tensors[0])
        centred = subtract(x, mean_along(x, ctx.axes)) if ctx.is_centred else x
        rstd = rsqrt(add(mean_along(multiply(centred, centred), ctx.axes), constant(ctx.eps, x)))
        return multiply(centred, rstd), rstd

    @staticmethod
    def times_slope(ctx: Any, v: Tensor, h: Tensor, rstd: Tensor) -> Any:
        """By the derivative of h by x, which is symmetric."""
        centred = subtract(v, mean_along(v, ctx.axes)) if ctx.is_centred else v
        return multiply(subtract(centred, multiply(h, mean_along(multiply(v, h), ctx.axes))), rstd)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        x, weight, bias, mean, rstd = ctx.saved_tensors
        wants_x, wants_weight, wants_bias = wants = ctx.needs_input_grad[:3]
        if is_last_derivative() and not (_is_batched(weight, ctx.axes) or _is_batched(bias, ctx.axes)):
            bias = bias if wants_bias else None
            found = _norm_backward(gradient, x, mean, rstd, weight, bias, ctx.axes, wants_x, wants_weight)
            return *[each if wanted else None for each, wanted in zip(found, wants, strict=True)], *[None] * 4
        v, (h, rstd) = widened(gradient), Norm.parts(ctx)
        by_x = by_weight = by_bias = None
        if wants_x:
            scaled = v if weight is None else multiply(v, widened(weight))
            by_x = convert(sum_to(Norm.times_slope(ctx, scaled, h, rstd), x.shape), x.dtype)
        if wants_weight:
            by_weight = convert(sum_to(multiply(v, h), weight.shape), weight.dtype)
        if wants_bias:
            by_bias = convert(sum_to(v, bias.shape), bias.dtype)
        return by_x, by_weight, by_bias, *[None] * 4

    @staticmethod
    def jvp(ctx: Any, by_x: Tensor, by_weight: Tensor, by_bias: Tensor, *_: None) -> Any:
        weight, bias = ctx.saved_tensors[1:3]
        h, rstd = Norm.parts(ctx)
        by_y = Norm.times_slope(ctx, widened(by_x), h, rstd)
        if weight is not None:
            by_y = add(multiply(by_y, widened(weight)), multiply(h, widened(by_weight)))
        return convert(by_y if bias is None else add(by_y, widened(by_bias)), ctx.dtype)


def _is_batched(parameter: Tensor | None, axes: list[int]) -> bool:
    """Whether vmap has given a weight or a bias more than one row."""
    return parameter is not None and parameter.ndim > len(axes) and parameter.shape[: -len(axes)].numel() != 1


_norm = Differentiable("normalise", Norm)


def _row_axes(x: Tensor, row: Any, weight: Tensor | None, bias: Tensor | None) -> list[int]:
    check_floats(x, "input")
    shape = tuple(row) if isinstance(row, tuple | list) else (row,)
    checks_sizes = not torch.jit.is_tracing()  # which would warn of each comparison, and keep none
    if not shape or (checks_sizes and x.shape[-len(shape) :] != shape):
        raise BadValue(f"normalized_shape is {list(shape)}, which is not the end of the input's shape {list(x.shape)}")
    for name, each in ("weight", weight), ("bias", bias):
        if each is not None:
            check_floats(each, name)
            if checks_sizes and each.shape != shape:
                raise BadValue(f"{name} has shape {list(each.shape)}, but normalized_shape is {list(shape)}")
    return list(range(x.ndim - len(shape), x.ndim))


def rms_norm(
    input: Tensor, normalized_shape: Sequence[int], weight: Tensor | None = None, eps: float | None = None
) -> Tensor:
    """input / sqrt(mean(input ** 2) + eps) * weight, over the last dimensions. `eps` defaults to the accumulator's."""
    axes = _row_axes(input, normalized_shape, weight, None)
    wide = accumulator(input.dtype)
    if weight is not None and accumulator(weight.dtype) != wide:
        weight = convert(weight, wide)
    y: Tensor = _norm(input, weight, None, axes, torch.finfo(wide).eps if eps is None else eps, False, input.dtype)
    return y


def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """(input - mean) / sqrt(variance + eps) * weight + bias, over the last dimensions."""
    axes = _row_axes(input, normalized_shape, weight, bias)
    y: Tensor = _norm(input, weight, bias, axes, eps, True, autocast_up(input) or input.dtype)
    return y
