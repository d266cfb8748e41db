"""NumPy arrays, and what can be seen as one. They are lent as buffers: unlike NumPy's DLPack, those can be read-only
in every version, and hold bfloat16."""

import sys
from typing import Any

import numpy as np

from .._types import BF16, Type
from .base import Library, Shape


class NumPy(Library):
    """Also serves whatever numpy.asarray takes."""

    def readable(self, x: Any, name: str) -> Any:
        if not isinstance(x, np.ndarray):
            try:
                x = np.asarray(x)
            except (TypeError, ValueError, RuntimeError) as error:
                raise TypeError(f"{name} cannot be made an array: {error}") from error
        if x.dtype.isnative and x.flags.aligned:
            return x
        return np.array(x, x.dtype.newbyteorder("="))

    def check_writable(self, out: Any) -> None:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be an array of NumPy, PyTorch or CuPy, not {type(out).__name__}")
        if not out.flags.writeable:
            raise ValueError("out is read-only")

    def lend(self, x: Any) -> object:
        return x

    def empty(self, like: Any, shape: Shape | None, item: Type) -> Any:
        return np.empty_like(like, dtype_of(item), subok=False) if shape is None else np.empty(shape, dtype_of(item))

    def full(self, like: Any, shape: Shape, item: Type, value: float) -> Any:
        return np.full(shape, value, dtype_of(item)) if value or not shape else np.zeros(shape, dtype_of(item))

    def copy(self, x: Any, item: Type) -> Any:
        return np.array(x, dtype_of(item))

    def contiguous(self, x: Any) -> Any:
        return np.ascontiguousarray(x)

    def broadcast(self, x: Any, shape: Shape) -> Any:
        return np.broadcast_to(x, shape)

    def from_host(self, like: Any, values: Any) -> Any:
        return values

    def result(self, given: Any, x: Any) -> Any:
        return x if x.ndim else x[()]


def dtype_of(item: Type) -> Any:
    if item is BF16 and "ml_dtypes" not in sys.modules:
        raise TypeError("dtype is bfloat16, which NumPy lacks until ml_dtypes is imported")
    return item.name


class Foreign(NumPy):
    """Any other array that speaks DLPack, on the host."""

    def readable(self, x: Any, name: str) -> Any:
        try:
            return super().readable(np.from_dlpack(x), name)
        except (BufferError, TypeError, ValueError, RuntimeError) as error:
            raise TypeError(
                f"{name} cannot be read through DLPack: {error} (on a GPU, pass it through torch.from_dlpack or "
                "cupy.from_dlpack)"
            ) from error

    def result(self, given: Any, x: Any) -> Any:
        namespace = getattr(given, "__array_namespace__", None)
        return namespace().from_dlpack(x) if namespace else super().result(given, x)
