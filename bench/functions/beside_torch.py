"""The functions of tier_apply, and logsumexp, beside PyTorch's. Usage: DEVICE=cpu|cuda beside_torch.py [SUBSTRING]

Both sides allocate their results. A CPU gets one thread.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from report import Report, pytorch_title

EXIT_SKIPPED = 77
os.environ["OMP_NUM_THREADS"] = "1"

try:
    import torch

    import tierfold as tf
    from tierfold._functions import apply
except ModuleNotFoundError as error:
    print(f"functions beside PyTorch: skipped: {error}")
    sys.exit(EXIT_SKIPPED)

DEVICE = os.environ.get("DEVICE", "cpu")
ROUNDS = 15
HEAD_START_CYCLES = 400_000  # the GPU idles this long before each call, so that neither's Python code is timed
EPSILON = 1e-5
F32, F64, BF16 = torch.float32, torch.float64, torch.bfloat16
NAMES = {F32: "f32", F64: "f64", BF16: "bf16"}
aten, functional = torch.ops.aten, torch.nn.functional

Call = Callable[[], Any]
Pairs = Iterator[tuple[str, Call, Call]]  # a function's name, our call and the peer's


def ours(function: str, inputs: tuple[Any, ...], likes: tuple[Any, ...], **options: Any) -> Call:
    def call() -> Any:
        outputs = tuple(map(torch.empty_like, likes))
        apply(function, inputs, outputs, **options)
        return outputs

    return call


def gradients(y: Any, inputs: tuple[Any, ...], dy: Any) -> Call:
    return partial(torch.autograd.grad, y, inputs, dy, retain_graph=True)


def softmaxes(x: Any, axis: int) -> Pairs:
    yield "softmax", ours("softmax", (x,), (x,), axes=1 << axis), partial(torch.softmax, x, axis)


def softmax_family(x: Any, axis: int) -> Pairs:
    yield from softmaxes(x, axis)
    yield "log_softmax", ours("log_softmax", (x,), (x,), axes=1 << axis), partial(torch.log_softmax, x, axis)
    y, dy = x.softmax(axis), torch.randn_like(x)
    peer = partial(aten._softmax_backward_data, dy, y, axis, x.dtype)
    yield "softmax_backward", ours("softmax_backward", (dy, y), (x,), axes=1 << axis), peer
    yield "logsumexp", partial(tf.reduce, x, "logaddexp", axis=axis), partial(torch.logsumexp, x, axis)


def norms_and_loss(x: Any, axis: int) -> Pairs:
    dy, weight, bias = torch.randn_like(x), torch.randn_like(x[0]), torch.randn_like(x[0])
    stat = x.new_empty(len(x), dtype=torch.promote_types(x.dtype, F32))
    for name, parameters in ("rms_norm", (weight,)), ("layer_norm", (weight, bias)):
        forward = ours(name, (x, *parameters), (x, *[stat] * len(parameters)), epsilon=EPSILON)
        peer = getattr(functional, name)
        yield name, forward, partial(peer, x, weight.shape, *parameters, eps=EPSILON)
        leaves = tuple(each.detach().requires_grad_() for each in (x, *parameters))
        backward = ours(f"{name}_backward", (dy, x, *forward()[1:], weight), leaves)
        yield f"{name}_backward", backward, gradients(peer(leaves[0], weight.shape, *leaves[1:], EPSILON), leaves, dy)

    target, dloss = torch.randint(x.shape[axis], stat.shape, device=DEVICE), dy[:, 0].contiguous()
    forward = ours("cross_entropy", (x, target), (dloss, stat, stat))
    loss = partial(functional.cross_entropy, target=target, reduction="none")
    yield "cross_entropy", forward, partial(loss, x)
    backward = ours("cross_entropy_backward", (dloss, x, target, *forward()[1:]), (x,))
    yield "cross_entropy_backward", backward, gradients(loss(leaves[0]), leaves[:1], dloss)


def single_items(x: Any, axis: int) -> Pairs:
    size = x.abs() + 0.01
    for name in "exp", "log", "tanh", "sigmoid", "erf", "rsqrt", "sin", "gelu", "silu":
        source = size if name in ("log", "rsqrt") else x
        yield name, ours(name, (source,), (x,)), partial(getattr(aten, name), source)
    yield "gelu_tanh", ours("gelu_tanh", (x,), (x,)), partial(aten.gelu, x, approximate="tanh")
    yield "pow", ours("pow", (size, x), (x,)), partial(torch.pow, size, x)


# The functions, the shape, the type, the axis, and how many times as fast as PyTorch some of them aim to be.
Case = tuple[Callable[[Any, int], Pairs], tuple[int, ...], Any, int, dict[str, float]]
EVEN = {f"{name}{way}": 1.0 for name in ("rms_norm", "layer_norm", "cross_entropy") for way in ("", "_backward")}
ON_GPU: list[Case] = [
    (softmax_family, (8192, 4096), BF16, 1, {"softmax": 1.5, "logsumexp": 2.5}),
    (softmax_family, (64, 128256), F32, 1, {"softmax": 1.5, "logsumexp": 2.5}),
    (softmax_family, (4096, 50257), BF16, 1, {"softmax": 1.2, "logsumexp": 2.5}),
    *[(norms_and_loss, shape, item, 1, EVEN) for shape in [(8192, 4096), (4096, 50257)] for item in (BF16, F32)],
    *[(softmaxes, ((1 << 25) // n, n), F32, 1, {}) for n in (8, 100, 197, 1024, 4096, 50257, 1 << 25)],
    (softmaxes, (4096, 4096), F64, 1, {}),
    (softmaxes, (16, 21, 65536), F32, 1, {}),
    (softmaxes, (4096, 4096), F32, 0, {}),
    (single_items, (1 << 25,), F32, 0, {}),
]
ON_CPU: list[Case] = [
    (softmax_family, (32, 4096), F32, 1, {"softmax": 1 / 1.3}),
    (softmax_family, (8192, 4096), F32, 1, {"softmax": 1}),
    (softmaxes, (256, 128256), F32, 1, {"softmax": 1}),
    *[(softmaxes, (32, 4096), item, 1, {"softmax": 1 / 1.3}) for item in (BF16, F64)],
    *[(softmaxes, ((1 << 17) // n, n), F32, 1, {"softmax": 1 / 1.3}) for n in (8, 64, 128, 197, 1000)],
    (softmaxes, (2, 21, 4096), F32, 1, {}),
    (softmaxes, (2048, 2048), F32, 0, {}),
    (norms_and_loss, (32, 4096), F32, 1, {}),
    (norms_and_loss, (2048, 1024), F32, 1, {}),
    (single_items, (1 << 17,), F32, 0, {}),
]


def microseconds(call: Call) -> float:
    if DEVICE == "cpu":
        began = time.perf_counter()
        call()
        return (time.perf_counter() - began) * 1e6
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.cuda._sleep(HEAD_START_CYCLES)
    start.record()
    call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end) * 1e3)


def are_near(own: Any, theirs: Any) -> bool:
    """The tests hold the bits. A forward pass has statistics that the peer does not return."""
    pairs = zip(*(each if isinstance(each, tuple) else (each,) for each in (own, theirs)), strict=False)
    return all((a.float() - b).norm() <= b.float().norm() * (0.05 if b.dtype is BF16 else 1e-4) for a, b in pairs)


def main() -> int:
    if DEVICE == "cuda" and not torch.cuda.is_available():
        print("functions beside PyTorch: skipped: PyTorch finds no GPU")
        return EXIT_SKIPPED
    torch.manual_seed(0)
    report, peer_name = Report(tf.describe(DEVICE)), pytorch_title(torch.__version__)
    for family, shape, item, axis, aims in ON_CPU if DEVICE == "cpu" else ON_GPU:
        x = 3 * torch.randn(shape, dtype=item, device=DEVICE)
        for function, own, peer in family(x, axis):
            name = f"{DEVICE} {function} {shape} {NAMES[item]}{'' if axis == len(shape) - 1 else f' axis {axis}'}"
            if not report.wants(name):
                continue
            right = are_near(own(), peer())
            rounds = [[microseconds(call) for call in (x.clone, own, peer)] for _ in range(2 + ROUNDS)]
            copies, our_times, peer_times = zip(*rounds[2:], strict=True)
            aim = aims.get(function, 0)
            report.row(name, peer_name, our_times, peer_times, right=right, copy=min(copies), faster=aim)
    return int(report.finish())


if __name__ == "__main__":
    sys.exit(main())
