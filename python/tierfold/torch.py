"""sum, cumsum, logcumsumexp and linear_recurrence for PyTorch, with gradients that have the same bits on every device.

The values are those of the functions of the same names in tierfold. As in PyTorch, `axis` is another name for `dim`,
and `keepdims` for `keepdim`.
"""

# PyTorch may be absent, and leaves Function.apply without types.
# mypy: allow-untyped-calls

import torch
from torch import Tensor

from . import _gradients, _named, _types
from ._arguments import Axis, axes_of, reduced_shape
from ._operand import number

__all__ = ["cumsum", "linear_recurrence", "logcumsumexp", "sum"]


def _check(x: object, name: str) -> None:
    if not isinstance(x, Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(x).__name__}")


def _either(dim: Axis, axis: Axis) -> Axis:
    if dim is not None and axis is not None:
        raise TypeError("dim and axis are the same argument, so give only one")
    return axis if dim is None else dim


def _along(x: Tensor, dim: Axis) -> tuple[Tensor, int]:
    """The tensor to scan and its one axis, counted from 0."""
    if isinstance(dim, tuple):
        raise TypeError("dim must be an integer, not tuple")
    axes = axes_of(dim, x.ndim)
    return (x.reshape(-1), 0) if axes is None else (x, axes.bit_length() - 1)


def _shaped(result: Tensor, x: Tensor, dim: Axis) -> Tensor:
    return result.reshape(()) if dim is not None and not x.ndim else result


def sum(
    x: Tensor,
    dim: Axis = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
    axis: Axis = None,
    keepdims: bool = False,
) -> Tensor:
    """The sum along one axis, several, or all."""
    _check(x, "x")
    axes = axes_of(_either(dim, axis), x.ndim)
    kept: Tensor = _gradients.Sum.apply(x, tuple(d for d in range(x.ndim) if axes is None or axes >> d & 1), dtype)
    return kept if keepdim or keepdims else kept.reshape(reduced_shape(x.shape, axes, False))


def cumsum(
    x: Tensor,
    dim: int | None = None,
    *,
    dtype: torch.dtype | None = None,
    reverse: bool = False,
    axis: int | None = None,
) -> Tensor:
    """The running sum along an axis, or without one, of the flattened tensor."""
    _check(x, "x")
    along = _either(dim, axis)
    return _shaped(_gradients.Cumsum.apply(*_along(x, along), dtype, reverse), x, along)


def logcumsumexp(x: Tensor, dim: int | None = None, *, reverse: bool = False, axis: int | None = None) -> Tensor:
    """log(cumsum(exp(x))). An item of -inf has a gradient of 0."""
    _check(x, "x")
    along = _either(dim, axis)
    # Narrow floats accumulate in f32 anyway, and the gradient needs the results before they are rounded.
    narrow = x.dtype in (torch.float16, torch.bfloat16)
    y: Tensor = _gradients.Logcumsumexp.apply(*_along(x.float() if narrow else x, along), reverse)
    return _shaped(y.to(x.dtype) if narrow else y, x, along)


def linear_recurrence(
    a: Tensor | float,
    b: Tensor,
    dim: int | None = None,
    *,
    init: float | None = None,
    reverse: bool = False,
    axis: int | None = None,
) -> Tensor:
    """Solves h[i] = a[i] * h[i - 1] + b[i] along an axis, by default the last. `a` and `b` broadcast together.

    `init` is the number before the first h, and has no gradient.
    """
    _check(b, "b")
    if not isinstance(a, int | float):
        _check(a, "a")
    with torch.no_grad():
        operands = _named.recurrence_operands(a, b)
    shape = _named.common_shape(*operands)
    item = _types.plan("affine", _types.promoted(*(each.type for each in operands)), None, None).result
    factors = a if isinstance(a, Tensor) else operands[0].array
    factors, terms = (_gradients.expand(each.to(getattr(torch, item.name)), shape) for each in (factors, b))

    along = _either(dim, axis)
    factors, index = _along(factors, -1 if along is None else along)
    start = None if init is None else number(init, "init")
    return _shaped(_gradients.Recurrence.apply(factors, terms.reshape(factors.shape), index, start, reverse), terms, -1)
