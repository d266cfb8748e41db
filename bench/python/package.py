"""The Python package beside NumPy on one thread, and on a GPU beside the C call. Usage: bench_python [SUBSTRING]"""

import importlib
import importlib.util
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from report import Report  # noqa: E402

import tierfold as tf  # noqa: E402
from tierfold import _core, _devices, _operand  # noqa: E402

ROUNDS = 21
ROUND_SECONDS = 0.005
MOST_GPU_OVERHEAD_US = 15

# The function, the shape, the axis, whether `out` is given, and how many times as fast as NumPy it aims to be.
HOST_ROWS: list[tuple[str, tuple[int, ...], int | None, bool, float]] = [
    ("sum", (10,), None, False, 1),
    ("cumsum", (10,), None, False, 1),
    ("sum", (1 << 12,), None, False, 2),
    ("sum", (1 << 16,), None, False, 2),
    ("sum", (1 << 26,), None, False, 1),
    ("cumsum", (1 << 12,), None, False, 5),
    ("cumsum", (1 << 16,), None, False, 5),
    ("cumsum", (1 << 26,), None, False, 2),
    ("cumsum", (1 << 26,), None, True, 2),
    ("sum", (1 << 18, 16), 1, False, 0),
    ("sum", (2048, 2048), 0, False, 0),
    ("cumsum", (2048, 2048), 0, False, 0),
    ("max", (1 << 16,), None, False, 0),
    ("argmax", (1 << 16,), None, False, 0),
]


def race(*contenders: Callable[[], object], wait: Callable[[], object] = lambda: None) -> list[list[float]]:
    """Microseconds for one call of each, in each round. They take turns."""

    def timed(call: Callable[[], object], repeats: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        wait()
        return (time.perf_counter() - start) / repeats

    repeats = [1 + int(ROUND_SECONDS / min(timed(call, 1), timed(call, 1))) for call in contenders]
    samples: list[list[float]] = [[] for _ in contenders]
    for _ in range(ROUNDS):
        for call, count, times in zip(contenders, repeats, samples, strict=True):
            times.append(1e6 * timed(call, count))
    return samples


def host_row(report: Report, name: str, shape: tuple[int, ...], axis: int | None, reuse: bool, faster: float) -> None:
    title = f"python {name} {' x '.join(map(str, shape))}{'' if axis is None else f', axis {axis}'}{', out=' * reuse}"
    if not report.wants(title):
        return
    # Sums of these are exact in any order, so the two must agree in every bit.
    x = np.random.default_rng(1).integers(-8, 9, shape, np.int8).astype(np.float32)
    out = np.empty_like(x) if reuse else None
    ours, peer = getattr(tf, name), getattr(np, name)
    samples = race(lambda: ours(x, axis, out=out), lambda: peer(x, axis, out=out))
    right = np.array_equal(ours(x, axis, out=out), peer(x, axis))
    report.row(title, f"NumPy {np.__version__}", samples[0], samples[1], right=right, faster=faster)


def gpu_row(report: Report, library: str, name: str, x: Any, wait: Callable[[], object]) -> None:
    """The peer is the extension's bare call of the C library, with its arrays lent and allocated beforehand."""
    title = f"python {name} {len(x)}, {library} on the GPU"
    if not report.wants(title):
        return
    ours = getattr(tf, name)
    source, out = _operand.Operand(x, "x"), _operand.Operand(ours(x) * 0, "out")
    arguments = _devices.device_for(source, None, None).handle, name == "cumsum", 1, source.lend(), out.lend(), 0
    run = _core.run
    mine, bare = race(lambda: ours(x), lambda: run(*arguments), wait=wait)
    expected = ours(np.array(x.tolist(), np.float32)).tolist()
    allowed = statistics.median(bare) / (statistics.median(bare) + MOST_GPU_OVERHEAD_US)
    report.row(
        title, "the C call", mine, bare, right=ours(x).tolist() == out.array.tolist() == expected, faster=allowed
    )


def gpu_rows() -> int:
    try:
        report = Report(tf.describe("cuda"))
    except RuntimeError as error:
        print(f"Python on a GPU: skipped: {error}")
        return 0
    values = np.random.default_rng(1).standard_normal(1 << 12, np.float32)
    for library in "torch", "cupy":
        if not importlib.util.find_spec(library):
            print(f"{library}: skipped: it is not installed")
            continue
        module = importlib.import_module(library)
        if library == "torch":
            x, wait = module.tensor(values, device="cuda"), module.cuda.synchronize
        else:
            x, wait = module.array(values), module.cuda.Device().synchronize
        for name in "sum", "cumsum":
            gpu_row(report, library, name, x, wait)
    return int(report.finish())


def main() -> int:
    report = Report(tf.describe())
    for row in HOST_ROWS:
        host_row(report, *row)
    return int(report.finish()) | gpu_rows()


if __name__ == "__main__":
    sys.exit(main())
