"""The Python package beside NumPy and PyTorch on one thread, and eager calls on small tensors and CuPy arrays.

Usage: bench_python [SUBSTRING]
"""

import importlib
import importlib.util
import itertools
import operator
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
import races  # noqa: E402
from report import Report, pytorch_title  # noqa: E402

import tierfold as tf  # noqa: E402

ROUNDS = 21
ROUND_SECONDS = 0.005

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
]

# The sweep takes each function on each type and size, and aims to take at most 1.25 times as long as any peer.
SWEEP_FUNCTIONS = ["sum", "cumsum", "max", "argmax"]
SWEEP_TYPES = ["float32", "float64", "int32", "uint8"]
SWEEP_SIZES = {"256": 256, "4096": 4096, "2^16+3": (1 << 16) + 3, "2^20": 1 << 20, "2^24": 1 << 24}
SWEEP_SPEED = 1 / 1.25
SWEEP_ROUNDS = 5

# On a GPU, eager calls have the sweep's aim. The names are those in tierfold, torch and tierfold.torch.
EAGER_SHAPE = 8, 64
EAGER_CALLS = [
    ("sum", "sum", "sum"),
    ("mean", "mean", "mean"),
    ("max", "amax", "amax"),
    ("argmax", "argmax", None),
    ("var", "var", "var"),
    ("norm", "linalg.vector_norm", "vector_norm"),
    ("cumsum", "cumsum", "cumsum"),
    ("softmax", "softmax", "softmax"),
]


def installed(library: str) -> Any:
    if importlib.util.find_spec(library):
        return importlib.import_module(library)
    print(f"{library}: skipped: it is not installed")
    return None


def race(
    *contenders: Callable[[], object], wait: Callable[[], object] = lambda: None, rounds: int = ROUNDS
) -> list[list[float]]:
    samples: list[list[float]] = races.on_host(*contenders, rounds=rounds, seconds=ROUND_SECONDS, wait=wait)
    return samples


def small_integers(shape: tuple[int, ...], dtype: str) -> Any:
    """Their sums are exact in any order, so all contenders must agree in every bit."""
    return np.random.default_rng(1).integers(-8, 9, shape, np.int8).astype(dtype)


def host_row(report: Report, name: str, shape: tuple[int, ...], axis: int | None, reuse: bool, faster: float) -> None:
    along = "" if axis is None else f", axis {axis}"
    title = f"Python calls: {name} {' x '.join(map(str, shape))}{along}{', out=' * reuse}"
    if not report.wants(title):
        return
    x = small_integers(shape, "float32")
    out = np.empty_like(x) if reuse else None
    ours, peer = getattr(tf, name), getattr(np, name)
    samples = race(lambda: ours(x, axis, out=out), lambda: peer(x, axis, out=out))
    right = np.array_equal(ours(x, axis, out=out), peer(x, axis))
    report.row(title, f"NumPy {np.__version__}", samples[0], samples[1], right=right, faster=faster)


def sweep_row(report: Report, name: str, dtype: str, size: str, torch: Any) -> None:
    title = f"Python {name}: {dtype}, {size}"
    if not report.wants(title):
        return
    x = small_integers((SWEEP_SIZES[size],), dtype)
    ours = partial(getattr(tf, name), x)
    peers = {f"NumPy {np.__version__}": getattr(x, name)}
    if torch:
        method = getattr(torch.from_numpy(x), name)
        peers[pytorch_title(torch.__version__)] = partial(method, 0) if name == "cumsum" else method
    mine, *theirs = race(ours, *peers.values(), rounds=SWEEP_ROUNDS)
    for (peer, call), samples in zip(peers.items(), theirs, strict=True):
        report.row(title, peer, mine, samples, right=np.array_equal(ours(), call()), faster=SWEEP_SPEED)


def eager_rows(report: Report, torch: Any, device: str, wait: Callable[[], object] = lambda: None) -> None:
    """The wall time of calls back to back, on a tensor that needs no gradient."""
    x, tt = (
        torch.tensor(small_integers(EAGER_SHAPE, "float32"), device=device),
        importlib.import_module("tierfold.torch"),
    )
    for (name, peer_name, torch_name), axis in itertools.product(EAGER_CALLS, (None, 1)):
        if axis is None and name in ("cumsum", "softmax"):  # PyTorch's need one
            continue
        dim = {} if axis is None else {"dim": axis}
        peer = partial(operator.attrgetter(peer_name)(torch), x, **dim)
        calls = {f"tf.{name}": partial(getattr(tf, name), x, axis=axis, **({"ddof": 1} if name == "var" else {}))}
        if torch_name:
            calls[f"tt.{torch_name}"] = partial(getattr(tt, torch_name), x, **dim)
        for title, ours in calls.items():
            if report.wants(row := f"Python eager, {device}: {title}{', axis 1' if dim else ''}"):
                mine, theirs = race(ours, peer, wait=wait)
                right = torch.allclose(ours(), peer())
                report.row(
                    row, pytorch_title(torch.__version__), mine, theirs, right=right, faster=SWEEP_SPEED * x.is_cuda
                )


def gpu_row(report: Report, title: str, ours: Any, peer: Any, x: Any, wait: Callable[[], object]) -> None:
    """The wall time of a call whose work is next to nothing. `ours` and `peer` are modules."""
    for name in "sum", "cumsum":
        if report.wants(row := f"Python on a GPU: {name} {len(x)}, {title}"):
            calls = [partial(getattr(each, name), x, 0) for each in (ours, peer)]
            mine, theirs = race(*calls, wait=wait)
            right = calls[0]().tolist() == calls[1]().tolist()
            report.row(row, f"{peer.__name__} {peer.__version__}", mine, theirs, right=right, faster=SWEEP_SPEED)


def gpu_rows() -> int:
    try:
        report = Report(tf.describe("cuda"))
    except RuntimeError as error:
        print(f"Python on a GPU: skipped: {error}")
        return 0
    values = small_integers((1 << 12,), "float32")
    for library in "torch", "cupy":
        if not (module := installed(library)):
            continue
        if not module.cuda.is_available():
            print(f"{library}: skipped: it sees no GPU")
            continue
        if library == "torch":
            x, wait = module.tensor(values, device="cuda"), module.cuda.synchronize
            eager_rows(report, module, "cuda", wait)
            gpu_row(report, "PyTorch", tf, module, x, wait)
            gpu_row(report, "autograd", importlib.import_module("tierfold.torch"), module, x.requires_grad_(), wait)
        else:
            gpu_row(report, "CuPy", tf, module, module.array(values), module.cuda.Device().synchronize)
    return int(report.finish())


def main() -> int:
    report = Report(tf.describe())
    for row in HOST_ROWS:
        host_row(report, *row)
    torch = installed("torch")
    for name, dtype, size in itertools.product(SWEEP_FUNCTIONS, SWEEP_TYPES, SWEEP_SIZES):
        sweep_row(report, name, dtype, size, torch)
    if torch:
        eager_rows(report, torch, "cpu")
    return int(report.finish()) | gpu_rows()


if __name__ == "__main__":
    sys.exit(main())
