"""Seeded random calls, beside PyTorch on a GPU, and beside the faster of NumPy and PyTorch on one core.

Usage: bench_random [SUBSTRING]. TIERFOLD_BENCH_SEED draws other calls, and TIERFOLD_BENCH_CALLS more or fewer.
"""

import math
import os
import random
import statistics
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
import races  # noqa: E402
import torch  # noqa: E402
from report import Report  # noqa: E402

import tierfold as tf  # noqa: E402

Function = Callable[[Any, Any], Any]

_partners: dict[type, tuple[Any, Any]] = {}


def partner(x: Any) -> Any:
    """A second array with the values of x, made once for each library."""
    if type(x) not in _partners or _partners[type(x)][0] is not x:
        _partners[type(x)] = x, x.copy("K") if isinstance(x, np.ndarray) else x.clone()
    return _partners[type(x)][1]


# Ours, PyTorch's and NumPy's, each of an array and its axes.
FUNCTIONS: dict[str, tuple[Function, Function, Function]] = {
    "sum": (tf.sum, torch.sum, np.sum),
    "mean": (tf.mean, torch.mean, np.mean),
    "max": (tf.max, torch.amax, np.max),
    "argmax": (tf.argmax, torch.argmax, np.argmax),
    "cumsum": (tf.cumsum, torch.cumsum, np.cumsum),
    "var": (tf.var, lambda x, axis: torch.var(x, axis, correction=0), np.var),
    "norm": (
        lambda x, axis: tf.norm(x, 2, axis),
        lambda x, axis: torch.linalg.vector_norm(x, 2, axis),
        lambda x, axis: np.linalg.vector_norm(x, axis=axis),
    ),
    "nansum": (tf.nansum, torch.nansum, np.nansum),
    "any": (tf.any, torch.any, np.any),
    "logsumexp": (tf.logsumexp, torch.logsumexp, np.logaddexp.reduce),
    "vecdot": (
        lambda x, axis: tf.vecdot(x, partner(x), axis),
        lambda x, axis: torch.linalg.vecdot(x, partner(x), dim=axis),
        lambda x, axis: np.vecdot(x, partner(x), axis=axis),  # type: ignore[call-overload]  # its stub lacks axis
    ),
}
OLDEST = ["sum", "mean", "max", "argmax", "cumsum"]  # which are drawn twice as often
ON_INTEGERS = ("sum", "max", "argmax", "cumsum", "any")
ALONG_ONE_AXIS = ("argmax", "cumsum", "vecdot")
TYPES = ["float32", "float64", "bfloat16", "int32"]
MEDIAN_AIM = 1.25


@dataclass
class Case:
    function: str
    x: torch.Tensor
    axis: Any
    layout: str

    def __str__(self) -> str:
        dtype = str(self.x.dtype).removeprefix("torch.")
        return f"{self.function} {dtype} {tuple(self.x.shape)} {self.layout} {self.x.stride()} axis {self.axis}"


def draw_shape(rng: random.Random, level: float) -> list[int]:
    """About 2^level items. Half of the extents are powers of two."""
    cuts = sorted(rng.uniform(0, level) for _ in range(rng.randrange(4)))
    levels = [b - a for a, b in zip([0, *cuts], [*cuts, level], strict=True)]
    return [max(2, 2 ** round(each) if rng.random() < 0.5 else round(2**each)) for each in levels]


def draw(rng: random.Random, levels: tuple[int, int], device: str) -> Case:
    function = rng.choice([*FUNCTIONS, *OLDEST])
    dtype = getattr(torch, rng.choice(TYPES if function in ON_INTEGERS else TYPES[:-1]))
    shape = draw_shape(rng, rng.uniform(*levels))
    while not 2 ** levels[0] <= math.prod(shape) <= 2 ** levels[1]:
        shape = draw_shape(rng, rng.uniform(*levels))
    layout = rng.choice(["dense", "dense", "permuted", "sliced"])
    whole, places = list(shape), [slice(None)] * len(shape)
    if layout == "sliced":
        d, steps = rng.randrange(len(shape)), rng.random() < 0.3
        whole[d], places[d] = (2 * shape[d], slice(None, None, 2)) if steps else (shape[d] + 2, slice(1, -1))
    x = (torch.rand(whole, device=device) * (200 if dtype is torch.int32 else 2) - 1).to(dtype)[tuple(places)]
    if layout == "permuted":
        x = x.permute(rng.sample(range(x.ndim), x.ndim))
    if function in ALONG_ONE_AXIS:
        return Case(
            function, x, None if function == "argmax" and rng.random() < 0.25 else rng.randrange(x.ndim), layout
        )
    return Case(function, x, tuple(sorted(rng.sample(range(x.ndim), rng.randint(1, x.ndim)))), layout)


def is_right(case: Case, ours: Any) -> bool:
    """The order does not depend on the layout, so a dense copy on the same device must give the same bits."""
    return bool(torch.equal(torch.as_tensor(ours), FUNCTIONS[case.function][0](case.x.contiguous(), case.axis)))


def measure(case: Case) -> tuple[list[float], list[float], str]:
    """Our times, the faster peer's, and its name."""
    own, of_torch, of_numpy = FUNCTIONS[case.function]
    ours, peers = partial(own, case.x, case.axis), {"PyTorch": partial(of_torch, case.x, case.axis)}
    if case.x.is_cuda:
        our_times, *times = races.on_gpu(torch, ours, *peers.values(), rounds=5)
    else:
        if case.x.dtype is not torch.bfloat16:
            array = case.x.numpy()
            ours = partial(own, array, case.axis)
            if case.function != "logsumexp":  # NumPy's is never the faster, and takes long to lose
                peers["NumPy"] = partial(of_numpy, array, case.axis)
        our_times, *times = races.on_host(ours, *peers.values(), rounds=7, seconds=0.0005)
    best, name = min(zip(times, peers, strict=True), key=lambda each: statistics.median(each[0]))
    return our_times, best, name


def run(name: str, device: str, levels: tuple[int, int]) -> int:
    rng = random.Random(int(os.environ.get("TIERFOLD_BENCH_SEED", 0)))
    torch.manual_seed(0)
    report = Report(tf.describe(device))
    speeds = []
    for _ in range(int(os.environ.get("TIERFOLD_BENCH_CALLS", 300))):
        case = draw(rng, levels, device)
        result = FUNCTIONS[case.function][0](case.x, case.axis)
        route = tf.last_route()
        ours, theirs, peer = measure(case)
        report.row(f"{name}: {case} by {route}", peer, ours, theirs, right=is_right(case, result))
        speeds.append(statistics.median(theirs) / statistics.median(ours))
    slow = sum(speed < 0.8 for speed in speeds) / len(speeds)
    print(
        f"{name}: median {statistics.median(speeds):.2f}x (aim {MEDIAN_AIM}), {slow:.1%} under 0.8x (aim 3%),", end=" "
    )
    print(f"worst {min(speeds):.2f}x (aim 0.5)")
    return int(report.finish())


def main() -> int:
    warnings.simplefilter("ignore")
    wrong = 0
    if Report.wants("CPU random calls"):
        wrong += run("CPU random calls", "cpu", (15, 22))
    if Report.wants("GPU random calls") and torch.cuda.is_available():
        wrong += run("GPU random calls", "cuda", (21, 26))
    elif Report.wants("GPU random calls"):
        print("GPU random calls: skipped: PyTorch finds no GPU")
    return min(wrong, 1)


if __name__ == "__main__":
    sys.exit(main())
