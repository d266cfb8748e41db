"""The few things that tierfold asks of an array library."""

from abc import ABC, abstractmethod
from typing import Any

from .._types import Type

Shape = tuple[int, ...]


class Library(ABC):
    """Arrays are made on the device of `like`."""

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
        """A buffer or a DLPack capsule, with no copy and no synchronisation."""

    @abstractmethod
    def empty(self, like: Any, shape: Shape | None, item: Type) -> Any:
        """With no shape, it has the shape of `like`, and its order of axes in memory."""

    @abstractmethod
    def full(self, like: Any, shape: Shape, item: Type, value: float) -> Any: ...

    @abstractmethod
    def copy(self, x: Any, item: Type) -> Any: ...

    @abstractmethod
    def contiguous(self, x: Any) -> Any: ...

    @abstractmethod
    def broadcast(self, x: Any, shape: Shape) -> Any: ...

    @abstractmethod
    def from_host(self, like: Any, values: Any) -> Any: ...

    def written(self, x: Any) -> None:
        """Tells the library that the array was changed behind its back."""
        return

    def result(self, given: Any, x: Any) -> Any:
        """`x` as the caller gets it, where `given` is the input as the caller gave it."""
        return x
