"""PyTorch's conventions for arguments: their other names, dimensions, `out` and autocast."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeAlias, TypeVar, cast

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from .._arguments import axes_of
from .errors import BadIndex, BadType, BadValue
from .kernels import ITEMS

Dims: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
Public = TypeVar("Public", bound=Callable[..., Any])

NARROW = (torch.float16, torch.bfloat16)
_WIDE = (torch.float32, torch.float64)

_OTHER_NAMES = {"x": "input", "axis": "dim", "keepdims": "keepdim"}


def _renamed(given: dict[str, Any]) -> dict[str, Any]:
    keywords = dict(given)
    for other, own in _OTHER_NAMES.items():
        if (value := keywords.pop(other, None)) is not None:
            if keywords.get(own) is not None:
                raise TypeError(f"{own} and {other} are the same argument, so give only one")
            keywords[own] = value
    return keywords


def numpy_names(function: Public) -> Public:
    """As in PyTorch, `input` is also called `x`, `dim` also `axis`, and `keepdim` also `keepdims`."""

    @functools.wraps(function)
    def entry(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords:
            if name in _OTHER_NAMES:
                return function(*arguments, **_renamed(keywords))
        return function(*arguments, **keywords)

    return cast(Public, entry)


def plain_first(
    shortcut: Callable[..., Any], *, needs_dim: bool = False, correction: float = 0
) -> Callable[[Public], Public]:
    """As numpy_names, but a call with only floats and perhaps one `dim` first tries a shortcut, with no other step."""

    def decorate(function: Public) -> Public:
        general = numpy_names(function)
        with_dim = 2 if function.__code__.co_varnames[1] == "dim" else -1

        @functools.wraps(function)
        def entry(*arguments: Any, **keywords: Any) -> Any:
            if is_dynamo_compiling() or not arguments:
                return general(*arguments, **keywords)
            x, dim = arguments[0], arguments[1] if len(arguments) == with_dim else keywords.get("dim")
            given = len(arguments) + len(keywords)
            if (
                (given == 2 if type(dim) is int else given == 1 and not needs_dim)
                and isinstance(x, Tensor)
                and (x.dtype in _WIDE or (x.dtype in NARROW and autocast_up(x, on_cpu=True) is None))
                and (result := shortcut(x, dim, None, None, False, correction)) is not None
            ):
                return result
            return general(*arguments, **keywords)

        return cast(Public, entry)

    return decorate


def check(x: object, name: str) -> None:
    if not isinstance(x, Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(x).__name__}")
    if x.dtype not in ITEMS:
        raise BadType(f"{name} has dtype {x.dtype}, but must have bool, integers, floats of 16 to 64 bits, or complex")
    if x.layout is not torch.strided or x.is_nested:
        raise BadType(f"{name} is a sparse or nested tensor, but must be a dense one")
    if not (x.is_cuda or x.is_cpu or x.is_meta):
        raise BadValue(f"{name} is on the device {x.device}, but tierfold runs on a CPU, CUDA or HIP")


def checked_dtype(dtype: object) -> torch.dtype:
    if not isinstance(dtype, torch.dtype):
        raise TypeError(f"dtype must be a torch.dtype, not {type(dtype).__name__}")
    return dtype


def check_floats(x: Any, name: str) -> None:
    check(x, name)
    if not x.dtype.is_floating_point:
        raise BadType(f"{name} has dtype {x.dtype}, but must have real floats")


def check_same_type(x: Tensor, other: Tensor, names: str) -> None:
    if x.dtype != other.dtype:
        raise BadType(f"{names} must have the same dtype, but have {x.dtype} and {other.dtype}")


def axis_of(dim: Any, rank: int) -> int:
    """Counted from 0. A tensor of no dimensions counts as a vector."""
    rank = rank or 1
    if type(dim) is int and -rank <= dim < rank:
        return dim % rank
    if dim is None or isinstance(dim, tuple | list):
        raise TypeError(f"dim must be an integer, not {type(dim).__name__}")
    return (axes_of(dim, rank) or 1).bit_length() - 1


def axes_in(dims: Any, rank: int) -> list[int]:
    """Rising. None, or an empty list, names them all."""
    if dims is not None and not isinstance(dims, tuple | list):
        return [axis_of(dims, rank)]
    if not dims:
        return list(range(rank or 1))
    axes = sorted([axis_of(dim, rank) for dim in dims])
    if len(set(axes)) < len(axes):
        raise BadIndex(f"dim is {tuple(dims)}, which names a dimension twice")
    return axes


def as_rank(x: Tensor, rank: int) -> Tensor:
    return x if x.ndim == rank else x[(None,) * (rank - x.ndim)]


def along(vector: Tensor, axis: int, rank: int) -> Tensor:
    """A view of a vector, laid along one axis of `rank`."""
    return vector[(None,) * axis + (slice(None),) + (None,) * (rank - axis - 1)]


def into(out: Tensor | None, result: Tensor) -> Tensor:
    if out is None:
        return result
    if result.requires_grad or (out.requires_grad and torch.is_grad_enabled()):
        raise BadValue("out is given, but a call with out has no gradients")
    if (out.dtype, out.device) != (result.dtype, result.device):
        raise BadType(f"out is {out.dtype} on {out.device}, but the result is {result.dtype} on {result.device}")
    if out.shape != result.shape and out.numel():
        raise BadValue(f"out has shape {tuple(out.shape)}, but the result has {tuple(result.shape)}")
    return (out if out.numel() else out.resize_(result.shape)).copy_(result)


def autocast_up(x: Tensor, on_cpu: bool = False) -> torch.dtype | None:
    """float32, if autocast asks for it. Most of its rules of this kind hold only on a GPU."""
    applies = x.dtype in NARROW and (x.is_cuda or on_cpu) and torch.is_autocast_enabled("cuda" if x.is_cuda else "cpu")
    return torch.float32 if applies else None


def autocast_down(x: Tensor) -> torch.dtype:
    """The type in which x enters a matrix product."""
    device = "cuda" if x.is_cuda else "cpu"
    applies = torch.is_autocast_enabled(device) and (x.dtype in NARROW or x.dtype is torch.float32)
    return torch.get_autocast_dtype(device) if applies else x.dtype


def result_type(x: Tensor, dtype: torch.dtype | None, out: Tensor | None, on_cpu: bool = False) -> torch.dtype | None:
    """Of a sum or a product: `dtype`, that of `out`, or autocast's."""
    return dtype if dtype is not None else out.dtype if out is not None else autocast_up(x, on_cpu)
