"""The few things that tierfold asks of an array library."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any

from .._types import Type

Shape = tuple[int, ...]


def gpu_names(platform: str) -> Callable[[int], str]:
    return cache(lambda index: f"{platform}:{index}")


class Library(ABC):
    """Arrays are made on the device of `like`. No method changes an item's type: tierfold does that itself."""

    is_numpy = False  # whether its arrays are read as NumPy's
    has_memory = True  # or else a call only finds the shape and the type of its result

    def is_traced(self) -> bool:
        """Whether this thread's operations are being recorded or transformed, so that a call must be one of them."""
        return False

    @abstractmethod
    def readable(self, x: Any, name: str) -> Any:
        """`x` itself, or a copy if its memory cannot be read as it lies. It refuses what would give a wrong result."""

    def check_writable(self, out: Any) -> None:
        return

    def gpu(self, x: Any) -> str | None:
        """The name of its device, for tier_device_open; None for the host."""
        return None

    def queue(self, x: Any) -> int:
        """The address of the current stream on its GPU."""
        return 0

    @abstractmethod
    def lend(self, x: Any) -> object:
        """A buffer, a DLPack capsule or an array with DLPack's C exchange, with no copy and no synchronisation."""

    @abstractmethod
    def empty(self, like: Any, shape: Shape | None, item: Type) -> Any:
        """With no shape, it has the shape of `like`, and its order of axes in memory."""

    @abstractmethod
    def full(self, like: Any, shape: Shape, item: Type, value: int) -> Any: ...

    @abstractmethod
    def contiguous(self, x: Any) -> Any: ...

    @abstractmethod
    def broadcast(self, x: Any, shape: Shape) -> Any: ...

    @abstractmethod
    def from_host(self, like: Any, values: Any) -> Any: ...

    def count(self, x: Any) -> int:
        """The integer in an array of no dimensions, as a length."""
        return int(x)

    def written(self, x: Any) -> None:
        """Tells the library that the array was changed behind its back."""
        return

    def result(self, given: Any, x: Any) -> Any:
        """`x` as the caller gets it, where `given` is the input as the caller gave it."""
        return x
