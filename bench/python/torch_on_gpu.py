"""Sums and scans on the GPU beside PyTorch, in one process and on one stream. Usage: bench_torch [SUBSTRING]"""

import sys
from collections.abc import Callable
from functools import partial

from report import Report

EXIT_SKIPPED = 77

try:
    import torch

    import tierfold as tf
except ModuleNotFoundError as error:
    print(f"CUDA beside PyTorch: skipped: {error}")
    sys.exit(EXIT_SKIPPED)

ROUNDS = 11
HEAD_START_CYCLES = 400_000  # the GPU idles this long before each call, so that neither's Python code is timed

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


def race(contenders: list[Callable[[], object]]) -> list[list[float]]:
    """The microseconds of each round. They take turns, after two rounds to warm up."""
    samples: list[list[float]] = [[] for _ in contenders]
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(2 + ROUNDS):
        for run, times in zip(contenders, samples, strict=True):
            torch.cuda._sleep(HEAD_START_CYCLES)
            start.record()
            run()
            end.record()
            end.synchronize()
            times.append(start.elapsed_time(end) * 1e3)
    return [times[2:] for times in samples]


def compare(report: Report, name: str, function: str, source: torch.Tensor, axis: int, faster: float) -> None:
    """Our output must have the CPU's bits, and the peer's must be near."""
    own, peer = getattr(tf, function), getattr(torch, function)
    theirs = peer(source, axis)
    ours = torch.empty_like(theirs)
    peer_times, our_times = race([partial(peer, source, axis, out=theirs), partial(own, source, axis, out=ours)])
    right: bool = torch.equal(ours.view(torch.int32), own(source.cpu(), axis).cuda().view(torch.int32))
    right &= torch.allclose(ours, theirs, rtol=0, atol=0.003 * source.shape[axis] ** 0.5)
    report.row(
        name, f"PyTorch {torch.__version__.partition('+')[0]}", our_times, peer_times, right=right, faster=faster
    )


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
    return int(report.finish())


if __name__ == "__main__":
    sys.exit(main())
