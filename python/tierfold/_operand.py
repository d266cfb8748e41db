"""An array argument, checked, with its library, its type and its device."""

from typing import Any

import numpy as np

from ._libraries import library_of
from ._libraries.base import Library, Shape
from ._types import Type, type_of

MOST_DIMENSIONS = 32

# These have no library and no device of their own.
NUMBERS = (bool, int, float)
PLAIN = (*NUMBERS, list, tuple, range, np.generic)


class Operand:
    __slots__ = ("array", "given", "gpu", "library", "name", "type")

    def __init__(self, x: Any, name: str) -> None:
        library = library_of(x.__class__)
        if library is None:
            raise TypeError(f"{name} is a {type(x).__name__}, and its memory alone would give a wrong result")
        self.library: Library = library
        self.name = name
        self.given = x
        self.array = array = library.readable(x, name)
        self.type = type_of(array.dtype, f"{name} has dtype")
        self.gpu = library.gpu(array)
        if array.ndim > MOST_DIMENSIONS:
            raise ValueError(f"{name} has {array.ndim} dimensions, but at most {MOST_DIMENSIONS} are allowed")

    def holding(self, array: Any, item: Type) -> "Operand":
        """Another array of the same library and device, which needs no checks."""
        other = object.__new__(Operand)
        other.library, other.name, other.given, other.gpu = self.library, self.name, self.given, self.gpu
        other.array, other.type = array, item
        return other

    def companion(self, x: Any, name: str) -> "Operand":
        """Another input of the same call. A list or a number is brought to this one's library and device."""
        other = x if isinstance(x, Operand) else Operand(x, name)
        if not isinstance(x, PLAIN):
            return self._beside(other)
        other = self.holding(self.library.from_host(self.array, other.array), other.type)
        other.name = name
        return other

    def output(self, out: Any) -> "Operand":
        other = self._beside(Operand(out, "out"))
        other.library.check_writable(out)
        return other

    def _beside(self, other: "Operand") -> "Operand":
        if other.gpu != self.gpu:
            raise ValueError(f"{other.name} is on {other.gpu or 'cpu'}, but {self.name} is on {self.gpu or 'cpu'}")
        if self.gpu and type(other.library) is not type(self.library):
            raise TypeError(f"{other.name} and {self.name} are from different libraries, each with its own GPU stream")
        return other

    def empty(self, shape: Shape | None, item: Type) -> "Operand":
        return self.holding(self.library.empty(self.array, shape, item), item)

    def full(self, shape: Shape, item: Type, value: float) -> "Operand":
        return self.holding(self.library.full(self.array, shape, item, value), item)

    def copy(self, item: Type) -> "Operand":
        return self.holding(self.library.copy(self.array, item), item)

    def converted(self, item: Type) -> "Operand":
        return self if item is self.type else self.copy(item)

    def broadcast(self, shape: Shape) -> "Operand":
        if self.array.shape == shape:
            return self
        try:
            return self.holding(self.library.broadcast(self.array, shape), self.type)
        except (ValueError, RuntimeError):
            own = tuple(self.array.shape)
            raise ValueError(f"{self.name} has shape {own}, which does not broadcast to {tuple(shape)}") from None

    def contiguous(self) -> "Operand":
        return self.holding(self.library.contiguous(self.array), self.type)

    def lend(self) -> tuple[object, int]:
        try:
            return self.library.lend(self.array), self.type.code
        except (BufferError, RuntimeError) as error:
            raise TypeError(f"{self.name} cannot be read through DLPack: {error}") from error

    def result(self) -> Any:
        return self.library.result(self.given, self.array)


def number(value: Any, name: str) -> float:
    """A Python number, from that or from an array of no dimensions."""
    if isinstance(value, NUMBERS):
        return value
    array = Operand(value, name).array
    if array.ndim:
        raise ValueError(f"{name} must be one number, but has shape {tuple(array.shape)}")
    item: float = array.item()
    return item
