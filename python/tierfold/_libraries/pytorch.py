"""PyTorch tensors."""

import os
from contextlib import suppress
from functools import cache
from typing import Any

from .. import _core
from .._types import TYPES, Type
from .base import Library, Shape, gpu_names


class PyTorch(Library):
    def __init__(self, torch: Any, kind: Any) -> None:
        self.torch = torch
        self.gpus = gpu_names("hip" if torch.version.hip else "cuda")
        self.dtypes = {item: getattr(torch, name, None) for name, item in TYPES.items()}
        # Such a subclass may be masked, quantised or spread over many devices.
        self.is_wrapper = kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
        self.has_exchange = hasattr(kind, "__dlpack_c_exchange_api__")
        self.forward_ad = torch.autograd.forward_ad
        self.inside = torch._C
        self.pre_dispatch = torch._C.DispatchKey.PreDispatch
        if self.has_exchange:
            with suppress(AttributeError):  # the parts are private, and tensors are only slower without them
                self._introduce()

    def _introduce(self) -> None:
        """Gives operand.c what it needs to take plain tensors. On its usual way it calls only functions in C."""
        from .._devices import opened  # which imports this package

        torch, inside = self.torch, self.inside
        open_gpu = cache(lambda number: opened(self.gpus(number)))
        os.register_at_fork(after_in_child=open_gpu.cache_clear)
        interceptors = (
            inside._len_torch_dispatch_stack,
            inside._len_torch_function_stack,
            inside._is_tracing,
            inside._are_functorch_transforms_active,
        )
        _core.introduce_pytorch(
            torch.Tensor,
            torch.nn.Parameter,
            torch.bool,
            interceptors,
            self.forward_ad,
            torch.is_grad_enabled,
            inside._increment_version,
            # Compiled code allocates with these, which take a third of the time of torch.empty.
            inside._dynamo.guards._empty_strided_cpu,
            inside._dynamo.guards._empty_strided_cuda,
            inside._cuda_getDevice if torch.backends.cuda.is_built() else None,
            open_gpu,
        )

    def is_traced(self) -> bool:
        # PyTorch has no public way to ask. In turn: make_fx and fake tensors, jit.trace, torch.func, and export.
        inside = self.inside
        return bool(
            inside._len_torch_dispatch_stack()
            or inside._is_tracing()
            or inside._are_functorch_transforms_active()
            or (inside._len_torch_function_stack() and inside._dispatch_tls_is_dispatch_key_included(self.pre_dispatch))
        )

    def check_untracked(self, x: Any, name: str) -> None:
        has_tangent = self.forward_ad._current_level >= 0 and self.forward_ad.unpack_dual(x).tangent is not None
        if has_tangent or (x.requires_grad and self.torch.is_grad_enabled()):
            raise ValueError(f"{name} needs gradients, which this call would lose: use tierfold.torch, or detach it")

    def readable(self, x: Any, name: str) -> Any:
        if self.is_traced():
            raise TypeError(
                f"{name} is a tensor under a tracer or a transform, which would miss this call. Those see no Stream, "
                "and a function only if the array that it reduces or scans is a tensor"
            )
        if self.is_wrapper:
            raise TypeError(f"{name} is a {type(x).__name__}, and its memory alone would give a wrong result")
        if not (x.is_cuda or x.is_cpu):
            raise ValueError(f"{name} is on the device {x.device}, but tierfold runs on a CPU, CUDA or HIP")
        if x.layout is not self.torch.strided or x.is_nested:
            raise TypeError(f"{name} is a sparse or nested tensor, but must be a dense one")
        self.check_untracked(x, name)
        return x.resolve_neg() if x.is_neg() else x.resolve_conj() if x.is_conj() else x

    def gpu(self, x: Any) -> str | None:
        return self.gpus(x.get_device()) if x.is_cuda else None

    def queue(self, x: Any) -> int:
        # It is private, but the public way takes about 4 us.
        address: int = self.inside._cuda_getCurrentRawStream(x.get_device())
        return address

    def lend(self, x: Any) -> object:
        # Tensor.__dlpack__ takes several times as long, and refuses a GPU that is not the current one.
        return x if self.has_exchange else self.torch.utils.dlpack.to_dlpack(x)

    def empty(self, like: Any, shape: Shape | None, item: Type) -> Any:
        dtype = self.dtypes[item]
        # PyTorch parses a size sooner by its keyword.
        return self.torch.empty_like(like, dtype=dtype) if shape is None else like.new_empty(size=shape, dtype=dtype)

    def full(self, like: Any, shape: Shape, item: Type, value: int) -> Any:
        return like.new_full(size=shape, fill_value=value, dtype=self.dtypes[item])

    def contiguous(self, x: Any) -> Any:
        return x.contiguous()

    def broadcast(self, x: Any, shape: Shape) -> Any:
        return x.expand(shape)

    def from_host(self, like: Any, values: Any) -> Any:
        return self.torch.tensor(values, device=like.device)

    def written(self, x: Any) -> None:
        if not x.is_inference():
            self.torch.autograd.graph.increment_version(x)


class FakeTensors(PyTorch):
    """What a tracer gives to an operator, to learn the shape of its result."""

    has_memory = False

    def readable(self, x: Any, name: str) -> Any:
        return x

    def count(self, x: Any) -> int:
        unknown: int = self.torch.library.get_ctx().new_dynamic_size()
        return unknown
