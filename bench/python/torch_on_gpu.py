"""Sums, scans and layers on the GPU beside PyTorch, on one stream. Usage: bench_torch [SUBSTRING]"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import races
from report import Report, pytorch_title

EXIT_SKIPPED = 77

try:
    import torch
    import torch.nn.functional as F

    import tierfold as tf
    import tierfold.torch as tt
except ModuleNotFoundError as error:
    print(f"CUDA beside PyTorch: skipped: {error}")
    sys.exit(EXIT_SKIPPED)

PEER = pytorch_title(torch.__version__)
ROUNDS = 11
ROUND_SECONDS = 0.01  # by the clock
HEAD_START_CYCLES = 2_000_000  # the GPU idles this long before each call, so that neither's Python code is timed

NEAR = 1 / 1.25  # the aim of every row that has no higher one

# Name, shape, axis, and how many times as fast as PyTorch the scan aims to be.
SHAPES = [
    ("a vector of 2^28 items", (1 << 28,), 0, NEAR),
    ("rows of 16 items", (1 << 24, 16), 1, 50),
    ("rows of 16384 items", (1 << 14, 1 << 14), 1, 1.5),
    ("rows of 2^20 items", (256, 1 << 20), 1, 1.5),
    ("columns of 16 items", (16, 1 << 24), 0, NEAR),
    ("columns of 16384 items", (1 << 14, 1 << 14), 0, 5),
]

LAYER_SHAPES = (8192, 4096), (4096, 50257)
RECURRENCE_SHAPE = 8, 1536, 4096
TYPES = {"f32": torch.float32, "bf16": torch.bfloat16}

# Of the module, the input, a weight, a bias and the targets; and how many of those three floats it uses.
LAYERS: dict[str, tuple[Callable[..., Any], int]] = {
    "rms_norm": (lambda m, x, w, b, t: m.rms_norm(x, w.shape, w), 2),
    "layer_norm": (lambda m, x, w, b, t: m.layer_norm(x, w.shape, w, b), 3),
    "cross_entropy": (lambda m, x, w, b, t: m.cross_entropy(x, t), 1),
}
SMALL_CALLS = {name: function for name, (function, _) in LAYERS.items()} | {
    "sum": lambda m, x, w, b, t: (m if m is tt else torch).sum(x, 1),
    "mean": lambda m, x, w, b, t: (m if m is tt else torch).mean(x, 1),
    "cumsum": lambda m, x, w, b, t: (m if m is tt else torch).cumsum(x, 1),
    "logcumsumexp": lambda m, x, w, b, t: (m if m is tt else torch).logcumsumexp(x, 1),
    "softmax": lambda m, x, w, b, t: m.softmax(x, 1),
    "linear": lambda m, x, w, b, t: m.linear(x, x),
    "linear_recurrence": lambda m, x, w, b, t: tt.linear_recurrence(x, x) if m is tt else x + x,
}
SMALL_CALL_US = 40  # the aim


def race(contenders: list[Callable[[], object]]) -> list[list[float]]:
    return races.on_gpu(torch, *contenders, rounds=ROUNDS, head_start=HEAD_START_CYCLES)


def compare(report: Report, name: str, function: str, source: torch.Tensor, axis: int, faster: float) -> None:
    """Our output must have the CPU's bits, and the peer's must be near."""
    own, peer = getattr(tf, function), getattr(torch, function)
    theirs = peer(source, axis)
    ours = torch.empty_like(theirs)
    peer_times, our_times = race([partial(peer, source, axis, out=theirs), partial(own, source, axis, out=ours)])
    right: bool = torch.equal(ours.view(torch.int32), own(source.cpu(), axis).cuda().view(torch.int32))
    right &= torch.allclose(ours, theirs, rtol=0, atol=0.003 * source.shape[axis] ** 0.5)
    report.row(name, PEER, our_times, peer_times, right=right, faster=faster)


def race_by_the_clock(contenders: list[Callable[[], object]]) -> list[list[float]]:
    """Likewise for calls back to back, whose time is the host's or the GPU's, whichever is longer."""
    return races.on_host(*contenders, rounds=ROUNDS, seconds=ROUND_SECONDS, wait=torch.cuda.synchronize)


def are_near(ours: list[torch.Tensor], theirs: list[torch.Tensor]) -> bool:
    pairs = zip(ours, theirs, strict=True)
    return all((a - b).float().norm() <= (0.03 if a.element_size() == 2 else 1e-4) * b.float().norm() for a, b in pairs)


def layer_arguments(shape: tuple[int, int], dtype: torch.dtype) -> list[torch.Tensor]:
    floats = [torch.randn(each, dtype=dtype, device="cuda", requires_grad=True) for each in (shape, shape[1], shape[1])]
    return [*floats, torch.randint(shape[1], shape[:1], device="cuda")]


def compare_layer(report: Report, name: str, layer: str, shape: tuple[int, int], dtype: torch.dtype) -> None:
    (function, used), arguments = LAYERS[layer], layer_arguments(shape, dtype)
    forwards = [partial(function, module, *arguments) for module in (tt, F)]
    results = [forward() for forward in forwards]
    backward = partial(torch.autograd.grad, inputs=arguments[:used], grad_outputs=torch.randn_like(results[0]))
    ours, theirs = ([y, *backward(y, retain_graph=True)] for y in results)
    row = partial(report.row, right=are_near(ours, theirs), faster=1)
    row(f"{name}, forward", PEER, *race([*forwards]))
    row(f"{name}, backward", PEER, *race([partial(backward, y, retain_graph=True) for y in results]))
    steps: list[Callable[[], object]] = [lambda: backward(forwards[0]()), lambda: backward(forwards[1]())]
    row(f"{name}, both by the clock", PEER, *race_by_the_clock(steps))


def compare_recurrence(report: Report, name: str, dtype: torch.dtype) -> None:
    """The backward pass must read three arrays and write two, as a copy of two and a half does."""
    a, b, gradient = (torch.rand(RECURRENCE_SHAPE, dtype=dtype, device="cuda", requires_grad=True) for _ in range(3))
    backward = partial(torch.autograd.grad, tt.linear_recurrence(a, b), (a, b), gradient, retain_graph=True)
    source = torch.rand(5 * a.numel() // 2, dtype=dtype, device="cuda")
    rows = [x[-1, -4:].detach().cpu().requires_grad_() for x in (a, b, gradient)]
    expected = torch.autograd.grad(tt.linear_recurrence(rows[0], rows[1]), rows[:2], rows[2])
    right = all(torch.equal(x[-1, -4:].cpu(), y) for x, y in zip(backward(), expected, strict=True))
    report.row(name, "moving its bytes", *race([backward, source.clone]), right=right, faster=1 / 1.3)


def compare_small_call(report: Report, name: str, function: Callable[..., Any]) -> None:
    """A forward call that records its gradient. For a recurrence, the peer is one addition."""
    arguments = layer_arguments((8, 64), torch.float32)
    ours, theirs = race_by_the_clock([partial(function, module, *arguments) for module in (tt, F)])
    right = torch.equal(function(tt, *arguments).cpu(), function(tt, *[x.cpu() for x in arguments]))
    report.row(name, PEER, ours, theirs, right=right, faster=sorted(theirs)[ROUNDS // 2] / SMALL_CALL_US)


def main() -> int:
    if not torch.cuda.is_available():
        print("CUDA beside PyTorch: skipped: PyTorch finds no GPU")
        return EXIT_SKIPPED
    torch.manual_seed(0)
    report = Report(tf.describe("cuda"))
    for function in "sum", "cumsum":
        for case, shape, axis, faster in SHAPES:
            name = f"GPU beside PyTorch: {function} of {case}"
            if report.wants(name):
                source = torch.rand(shape, device="cuda") * 2 - 1
                compare(report, name, function, source, axis, faster if function == "cumsum" else NEAR)
    for type_name, dtype in TYPES.items():
        for layer, rows in product(LAYERS, LAYER_SHAPES):
            if report.wants(name := f"GPU layers: {layer} of {rows} {type_name}"):
                compare_layer(report, name, layer, rows, dtype)
        if report.wants(name := f"GPU layers: a recurrence's backward pass, {type_name}"):
            compare_recurrence(report, name, dtype)
    for function, call in SMALL_CALLS.items():
        if report.wants(name := f"GPU layers: a small eager {function}"):
            compare_small_call(report, name, call)
    return int(report.finish())


if __name__ == "__main__":
    sys.exit(main())
