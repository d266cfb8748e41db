"""PyTorch tensors."""

from typing import Any

from .._types import Type
from .base import Library, Shape


class PyTorch(Library):
    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.platform = "hip" if torch.version.hip else "cuda"
        self.to_dlpack = torch.utils.dlpack.to_dlpack
        # It is private, but the public way takes about 4 us.
        self.raw_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None)
        self.unpack_dual = torch.autograd.forward_ad.unpack_dual

    def readable(self, x: Any, name: str) -> Any:
        if not (x.is_cuda or x.is_cpu):
            raise ValueError(f"{name} is on the device {x.device}, but tierfold runs on a CPU, CUDA or HIP")
        if x.layout is not self.torch.strided or x.is_nested:
            raise TypeError(f"{name} is a sparse or nested tensor, but must be a dense one")
        if (x.requires_grad and self.torch.is_grad_enabled()) or self.unpack_dual(x).tangent is not None:
            raise ValueError(f"{name} needs gradients, which this call would lose: use tierfold.torch, or detach it")
        return x.resolve_neg() if x.is_neg() else x

    def gpu(self, x: Any) -> str | None:
        return f"{self.platform}:{x.get_device()}" if x.is_cuda else None

    def queue(self, x: Any) -> int:
        gpu = x.get_device()
        address: int = self.raw_stream(gpu) if self.raw_stream else self.torch.cuda.current_stream(gpu).cuda_stream
        return address

    def lend(self, x: Any) -> object:
        # Tensor.__dlpack__ takes several times as long, and refuses a GPU that is not the current one.
        return self.to_dlpack(x)

    def empty(self, like: Any, shape: Shape | None, item: Type) -> Any:
        dtype = getattr(self.torch, item.name)
        return self.torch.empty_like(like, dtype=dtype) if shape is None else like.new_empty(shape, dtype=dtype)

    def full(self, like: Any, shape: Shape, item: Type, value: float) -> Any:
        return like.new_full(shape, value, dtype=getattr(self.torch, item.name))

    def copy(self, x: Any, item: Type) -> Any:
        return x.to(getattr(self.torch, item.name), copy=True)

    def contiguous(self, x: Any) -> Any:
        return x.contiguous()

    def broadcast(self, x: Any, shape: Shape) -> Any:
        return x.expand(shape)

    def from_host(self, like: Any, values: Any) -> Any:
        return self.torch.tensor(values, device=like.device)

    def written(self, x: Any) -> None:
        if not x.is_inference():
            self.torch.autograd.graph.increment_version(x)
