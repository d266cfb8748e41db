"""An array argument, checked, with its library, its type and its device."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core, _devices
from ._libraries import library_of
from ._libraries.base import Library, Shape
from ._types import C128, COMPLEX, F64, FLOAT, TYPES, Type, encoded, part_of, type_of

MOST_DIMENSIONS = 32

# These have no library and no device of their own.
NUMBERS = (bool, int, float, complex)
PLAIN = (*NUMBERS, list, tuple, range, np.generic)


class Operand:
    __slots__ = ("array", "device", "given", "gpu", "library", "name", "queue", "type")

    def __init__(self, x: Any, name: str, library: Library | None = None) -> None:
        self.library = library = library or library_of(x.__class__)
        self.name = name
        self.given = x
        self.array = array = library.readable(x, name)
        self.type = type_of(array.dtype, f"{name} has dtype")
        self.gpu = library.gpu(array)
        self.device, self.queue = _devices.CPU, None
        if self.gpu and library.has_memory:
            self.device, self.queue = _devices.opened(self.gpu), library.queue(array)
        if array.ndim > MOST_DIMENSIONS:
            raise ValueError(f"{name} has {array.ndim} dimensions, but at most {MOST_DIMENSIONS} are allowed")

    def holding(self, array: Any, item: Type) -> "Operand":
        """Another array of the same library and device, which needs no checks. Its memory is read as `item`."""
        other = object.__new__(Operand)
        other.library, other.name, other.given = self.library, self.name, self.given
        other.gpu, other.device, other.queue = self.gpu, self.device, self.queue
        other.array, other.type = array, item
        return other

    def companion(self, x: Any, name: str) -> "Operand":
        """Another input of the same call. A list or a number is brought to this one's library and device."""
        other = operand(x, name)
        if not isinstance(x, PLAIN):
            return self._beside(other)
        other = self.holding(self.library.from_host(self.array, other.array), other.type)
        other.name = name
        return other

    def output(self, out: Any) -> "Operand":
        other = self._beside(operand(out, "out"))
        other.library.check_writable(other.given)
        return other

    def _beside(self, other: "Operand") -> "Operand":
        if other.gpu != self.gpu:
            raise ValueError(f"{other.name} is on {other.gpu or 'cpu'}, but {self.name} is on {self.gpu or 'cpu'}")
        if self.gpu and type(other.library) is not type(self.library):
            raise TypeError(f"{other.name} and {self.name} are from different libraries, each with its own GPU stream")
        other.device = self.device
        return other

    def empty(self, shape: Shape | None, item: Type) -> "Operand":
        return self.holding(self.library.empty(self.array, shape, item), item)

    def zeros(self, shape: Shape, item: Type) -> "Operand":
        return self.holding(self.library.full(self.array, shape, item, 0), item)

    def constant(self, value: complex, item: Type, name: str) -> "Operand":
        """A number, rounded once. Its bits travel as an integer, which no array library rounds or flushes."""
        if item.kind == COMPLEX:
            whole = self.empty((), item)
            for part, given in zip(whole.parts(), (value.real, value.imag), strict=True):
                part.fill_from(self.constant(given, part.type, name))
            whole.name = name
            return whole
        bits = int.from_bytes(encoded(value, item, name), sys.byteorder, signed=True)
        other = self.holding(self.library.full(self.array, (), TYPES[f"int{8 * item.size}"], bits), item)
        other.name = name
        return other

    def parts(self) -> tuple["Operand", "Operand"]:
        """The real and the imaginary ones."""
        item = part_of(self.type)
        if self.type.kind == COMPLEX:
            return self.holding(self.array.real, item), self.holding(self.array.imag, item)
        return self, self.zeros((), item).broadcast(self.array.shape)

    def fill_from(self, source: "Operand") -> None:
        if self.type.kind == COMPLEX:
            for own, given in zip(self.parts(), source.parts(), strict=True):
                own.fill_from(given)
        elif source.type.kind == COMPLEX:
            raise TypeError(f"{source.name} has dtype {source.type.name}, which {self.type.name} cannot hold")
        elif self.library.has_memory:
            _core.convert(self.device, self.queue, source.lend(), self.lend())

    def try_writing(self, run: Callable[["Operand"], None], item: Type) -> bool:
        """Runs a call straight into the caller's `out`, unless that has another type or overlaps an input.

        The call must then go through a new array and write_from(), as in NumPy.
        """
        if self.type is not item or self.array is not self.given:
            return False
        try:
            run(self)
        except _core.OverlapError:
            return False
        self.library.written(self.array)
        return True

    def write_from(self, result: "Operand", place: Any = ...) -> None:
        """Fills a part of the caller's `out`."""
        self.part(place).fill_from(result.part(place))
        if self.array is self.given:
            self.library.written(self.array)
        else:
            self.given[place] = self.array[place]

    def copy(self, item: Type) -> "Operand":
        other = self.empty(None, item)
        other.fill_from(self)
        return other

    def converted(self, item: Type) -> "Operand":
        return self if item is self.type else self.copy(item)

    def part(self, place: Any) -> "Operand":
        return self.holding(self.array[place], self.type)

    def broadcast(self, shape: Shape) -> "Operand":
        if self.array.shape == shape:
            return self
        try:
            return self.holding(self.library.broadcast(self.array, shape), self.type)
        except (ValueError, RuntimeError):
            own = tuple(self.array.shape)
            raise ValueError(f"{self.name} has shape {own}, which does not broadcast to {tuple(shape)}") from None

    def swapped(self, first: int, second: int) -> "Operand":
        return self.holding(self.array.swapaxes(first, second), self.type)

    def contiguous(self) -> "Operand":
        return self.holding(self.library.contiguous(self.array), self.type)

    def lend(self) -> tuple[object, int]:
        try:
            return self.library.lend(self.array), self.type.code
        except (BufferError, RuntimeError) as error:
            raise TypeError(f"{self.name} cannot be read through DLPack: {error}") from error

    def result(self) -> Any:
        return self.library.result(self.given, self.array)


def operand(x: Any, name: str) -> Operand:
    return x if isinstance(x, Operand) else Operand(x, name)


def operands(a: Any, b: Any) -> tuple[Operand, Operand]:
    """The two factors of a product, on one device: that of a, or of b if only that is an array."""
    if isinstance(a, PLAIN) and not isinstance(b, PLAIN):
        second = operand(b, "b")
        return second.companion(a, "a"), second
    first = operand(a, "a")
    return first, first.companion(b, "b")


def number(value: Any, name: str) -> complex:
    """A Python number, from that or from an array of no dimensions."""
    if isinstance(value, NUMBERS):
        return value
    found = operand(value, name)
    if found.array.ndim:
        raise ValueError(f"{name} must be one number, but has shape {tuple(found.array.shape)}")
    if not found.library.has_memory:
        return 0
    item: complex = found.converted({FLOAT: F64, COMPLEX: C128}.get(found.type.kind, found.type)).array.item()
    return item
