"""Makes an operator of PyTorch's from one set of rules, for eager calls, tracers and the transforms of torch.func."""

# PyTorch may be absent, and leaves Function.apply without types.
# mypy: allow-untyped-calls, allow-untyped-decorators

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function, forward_ad

from ._libraries import library_of
from ._recorded import shape_only

_is_traced = library_of(Tensor).is_traced


def nestable(jvp: Callable[..., Any]) -> Callable[..., Any]:
    """PyTorch runs a jvp with forward mode off, so that jacfwd of jacfwd would be wrong, in silence. This turns it on,
    and takes the tangents of the jvp's own level off the saved tensors."""

    def run(ctx: Any, *tangents: Any) -> Any:
        with forward_ad._set_fwd_grad_enabled(True):
            primals = [x if x is None else forward_ad.unpack_dual(x, level=0).primal for x in ctx.saved_tensors]
            return jvp(SimpleNamespace(**vars(ctx), saved_tensors=primals), *tangents)

    return run


_TRANSFORMED: dict[str, Any] = {}


@torch.compiler.allow_in_graph
def _transformed(name: str, *arguments: Any) -> Any:
    """torch.compile cannot read a Function with rules for transforms, but can run one."""
    return _TRANSFORMED[name].apply(*arguments)


class Differentiable:
    """The operator tierfold::NAME.

    `rules` has the static methods forward, setup_context, backward and jvp of an autograd.Function, and a `schema`.
    Its tensors have one rank and broadcast together, and a list among its arguments holds axes that count from 0. If
    `elementwise`, its forward is PyTorch's own operations, which a compiler must neither fuse nor approximate.
    """

    def __init__(self, name: str, rules: Any, elementwise: bool = False) -> None:
        def shapes(*arguments: Any) -> Any:
            return rules.forward(*(each if elementwise else shape_only(each, "x") for each in arguments))

        def batched(info: Any, dims: Any, *arguments: Any) -> tuple[Tensor, int]:
            return self(*map(_batch_first, arguments, dims)), 0

        def forward_and_setup(ctx: Any, *arguments: Any) -> Any:
            result = rules.forward(*arguments)
            rules.setup_context(ctx, arguments, result)
            return result

        def function(**methods: Any) -> Any:
            return type(rules.__name__, (Function,), {key: staticmethod(method) for key, method in methods.items()})

        op = torch.library.custom_op(f"tierfold::{name}", rules.forward, mutates_args=(), schema=rules.schema)
        op.register_fake(shapes)
        op.register_vmap(batched)
        op.register_autograd(rules.backward, setup_context=rules.setup_context)
        self.recorded = getattr(torch.ops.tierfold, name).default
        # A registered gradient serves neither forward mode nor torch.func, which need a Function with setup_context.
        _TRANSFORMED[name] = function(
            forward=lambda *arguments: op(*arguments),
            setup_context=rules.setup_context,
            backward=rules.backward,
            jvp=nestable(rules.jvp),
            vmap=batched,
        )
        # Either of those takes several times as long to call as the work on a small tensor. What Function.apply adds
        # to that of its base is for torch.func alone.
        base: Any = super(Function, function(forward=forward_and_setup, backward=rules.backward))
        self.eager = base.apply
        self.name, self.forward = name, rules.forward

    def __call__(self, *arguments: Any) -> Any:
        if torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0:
            return _transformed(self.name, *arguments)
        if torch.compiler.is_compiling() or _is_traced():
            return self.recorded(*arguments)
        tracked = False
        for each in arguments:
            if isinstance(each, Tensor):
                if not torch._C._has_storage(each):  # as in a vectorised torch.autograd.functional.jacobian
                    return self.recorded(*arguments)
                tracked |= each.requires_grad
        return (self.eager if tracked and torch.is_grad_enabled() else self.forward)(*arguments)


def _batch_first(argument: Any, dim: Any) -> Any:
    if isinstance(argument, Tensor):
        return argument[None] if dim is None else argument.movedim(dim, 0)
    return [axis + 1 for axis in argument] if isinstance(argument, list) else argument
