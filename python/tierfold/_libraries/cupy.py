"""CuPy arrays."""

from typing import Any

from .._types import Type
from .base import Library, Shape, gpu_names
from .host import dtype_of


class CuPy(Library):
    def __init__(self, cupy: Any) -> None:
        self.cupy = cupy
        self.gpus = gpu_names("hip" if cupy.cuda.runtime.is_hip else "cuda")
        self.version = {"max_version": (1, 0)} if int(cupy.__version__.partition(".")[0]) >= 14 else {}

    def readable(self, x: Any, name: str) -> Any:
        return x

    def gpu(self, x: Any) -> str | None:
        return self.gpus(x.device.id)

    def queue(self, x: Any) -> int:
        address: int = self.cupy.cuda.get_current_stream(x.device.id).ptr
        return address

    def lend(self, x: Any) -> object:
        return x.__dlpack__(stream=-1, **self.version)

    def empty(self, like: Any, shape: Shape | None, item: Type) -> Any:
        with like.device:
            return (
                self.cupy.empty_like(like, dtype_of(item)) if shape is None else self.cupy.empty(shape, dtype_of(item))
            )

    def full(self, like: Any, shape: Shape, item: Type, value: int) -> Any:
        with like.device:
            return self.cupy.full(shape, value, dtype_of(item))

    def contiguous(self, x: Any) -> Any:
        with x.device:
            return self.cupy.ascontiguousarray(x)

    def broadcast(self, x: Any, shape: Shape) -> Any:
        return self.cupy.broadcast_to(x, shape)

    def from_host(self, like: Any, values: Any) -> Any:
        with like.device:
            return self.cupy.asarray(values)
