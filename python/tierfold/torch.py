"""sum, cumsum, logcumsumexp and linear_recurrence for PyTorch, with gradients that have the same bits on every device.

They take PyTorch's arguments and give its types, and their values are those of the functions of the same names in
tierfold. As in PyTorch, `input` is also called `x`, `dim` also `axis`, and `keepdim` also `keepdims`.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any, SupportsIndex, TypeAlias

import torch
from torch import Tensor

from . import _gradients, _types
from ._arguments import axes_of
from ._elementwise import convert
from ._operand import number

__all__ = ["cumsum", "linear_recurrence", "logcumsumexp", "sum"]

Dims: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None

_NARROW = (torch.float16, torch.bfloat16)

# These are tables because torch.compile cannot trace NumPy's rules.
_TYPES = {getattr(torch, name): item for name, item in _types.TYPES.items()}
_RECURRENCE_TYPES = {
    (a, b): getattr(torch, _types.plan("affine", _types.promoted(_TYPES[a], _TYPES[b]), None, None).result.name)
    for a, b in product(_TYPES, repeat=2)
}


def _check(x: object, name: str) -> None:
    if not isinstance(x, Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(x).__name__}")
    if x.dtype not in _TYPES:
        _types.type_of(x.dtype, f"{name} has dtype")


def _either(first: Any, second: Any, names: str = "dim and axis") -> Any:
    if first is not None and second is not None:
        raise TypeError(f"{names} are the same argument, so give only one")
    return second if first is None else first


def _input(x: Tensor | None, other_name: Tensor | None) -> Tensor:
    found: Tensor = _either(x, other_name, "x and input")
    _check(found, "x")
    return found


def _into(out: Tensor | None, result: Tensor) -> Tensor:
    if out is None:
        return result
    if result.requires_grad or (out.requires_grad and torch.is_grad_enabled()):
        raise ValueError("out is given, but a call with out has no gradients")
    if (out.dtype, out.device) != (result.dtype, result.device):
        raise TypeError(f"out is {out.dtype} on {out.device}, but the result is {result.dtype} on {result.device}")
    if out.shape != result.shape and out.numel():
        raise ValueError(f"out has shape {tuple(out.shape)}, but the result has {tuple(result.shape)}")
    return (out if out.numel() else out.resize_(result.shape)).copy_(result)


def _axis(dim: Any, rank: int) -> int:
    """The one axis of a scan, counted from 0. A tensor of no dimensions counts as a vector."""
    if isinstance(dim, tuple | list):
        raise TypeError(f"dim must be an integer, not {type(dim).__name__}")
    return (axes_of(dim, rank) or 1).bit_length() - 1


def _scan(operator: Any, x: Tensor, dim: Any, *options: Any) -> Tensor:
    flat = dim is None or not x.ndim
    result: Tensor = operator(x.reshape(-1) if flat else x, [_axis(dim, x.ndim)], *options)
    return result if x.ndim or dim is None else result.reshape(())


def _sum_type(x: Tensor, dtype: torch.dtype | None, out: Tensor | None) -> torch.dtype | None:
    """As in PyTorch: that of `out`, or float32 under autocast on a GPU."""
    if dtype is not None:
        return dtype
    if out is not None:
        return out.dtype
    return torch.float32 if x.dtype in _NARROW and x.is_cuda and torch.is_autocast_enabled() else None


def sum(
    x: Tensor | None = None,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    input: Tensor | None = None,
    axis: Dims = None,
    keepdims: bool = False,
) -> Tensor:
    """The sum along one axis, or several. With none, or with an empty list of them, along all."""
    x, dims = _input(x, input), _either(dim, axis)
    mask = axes_of(tuple(dims) if isinstance(dims, list) else dims, max(x.ndim, 1))
    axes = [d for d in range(x.ndim) if not mask or mask >> d & 1]
    return _into(out, _gradients.sum(x, axes, bool(keepdim or keepdims), _sum_type(x, dtype, out)))


def cumsum(
    x: Tensor | None = None,
    dim: int | None = None,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    reverse: bool = False,
    input: Tensor | None = None,
    axis: int | None = None,
) -> Tensor:
    """The running sum along an axis, or without one, of the flattened tensor."""
    x = _input(x, input)
    return _into(out, _scan(_gradients.cumsum, x, _either(dim, axis), bool(reverse), _sum_type(x, dtype, out)))


def logcumsumexp(
    x: Tensor | None = None,
    dim: int | None = None,
    *,
    out: Tensor | None = None,
    reverse: bool = False,
    input: Tensor | None = None,
    axis: int | None = None,
) -> Tensor:
    """log(cumsum(exp(x))). An item of -inf has a gradient of 0."""
    return _into(out, _scan(_gradients.logcumsumexp, _input(x, input), _either(dim, axis), bool(reverse)))


def _as_rank(x: Tensor, rank: int) -> Tensor:
    return x if x.ndim == rank else x[(None,) * (rank - x.ndim)]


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
    if isinstance(a, int | float):
        rank, dtype = b.ndim, _RECURRENCE_TYPES[b.dtype, b.dtype]
        factors, constant = None, float(a)
    else:
        _check(a, "a")
        rank, dtype = max(a.ndim, b.ndim), _RECURRENCE_TYPES[a.dtype, b.dtype]
        factors, constant = _as_rank(convert(a, dtype), max(rank, 1)), 0.0
    terms = _as_rank(convert(b, dtype), max(rank, 1))
    along = _either(dim, axis)
    axes = [_axis(-1 if along is None else along, rank)]
    start = None if init is None else float(number(init, "init"))
    h: Tensor = _gradients.recurrence(factors, constant, terms, axes, start, bool(reverse))
    return h if rank else h.reshape(())
