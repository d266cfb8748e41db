#!/usr/bin/env python3
"""Scans along an axis on the GPU beside torch.cumsum, in one process and on one stream.

The build copies this to bin/bench_torch, from where it finds ../lib/libtierfold.so. Usage: bench_torch [SUBSTRING]
"""

import ctypes
import statistics
import sys
from collections.abc import Callable
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_int64, c_uint64, c_void_p
from pathlib import Path

EXIT_SKIPPED = 77

try:
    import torch
except ImportError:
    print("CUDA beside PyTorch: skipped: PyTorch is not installed")
    sys.exit(EXIT_SKIPPED)

TIER_SUM = 1
TIER_F32 = 11
ROUNDS = 11

# Name, shape, axis, and how many times as fast as PyTorch the scan aims to be.
ROWS = [
    ("gpu scan of rows, 2^24 x 16", (1 << 24, 16), 1, 50),
    ("gpu scan of columns, 16384 x 16384", (1 << 14, 1 << 14), 0, 5),
    ("gpu scan of rows, 16384 x 16384", (1 << 14, 1 << 14), 1, 1.5),
    ("gpu scan of rows, 256 x 2^20", (256, 1 << 20), 1, 1.5),
]


class Array(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("length", c_int64),
        ("type", c_int),
        ("rank", c_int),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("reserved", c_uint64),
    ]


class Options(ctypes.Structure):
    _fields_ = [
        ("exclusive", c_bool),
        ("reverse", c_bool),
        ("init", c_void_p),
        ("axes", c_uint64),
        ("segment_length", c_int64),
        ("unused_arrays", Array * 6),
        ("custom", c_void_p),
        ("stream", c_void_p),
        ("reserved", c_uint64 * 8),
    ]


library = ctypes.CDLL(str(Path(__file__).resolve().parent.parent / "lib" / "libtierfold.so"))
library.tier_last_error.restype = library.tier_device_description.restype = c_char_p
library.tier_scan.argtypes = [c_void_p, c_int, Array, Array, POINTER(Options)]


def must(status: int) -> None:
    if status != 0:
        sys.exit(library.tier_last_error().decode())


def our_scan(device: c_void_p | None, source: torch.Tensor, result: torch.Tensor, axis: int) -> Callable[[], None]:
    shape = (c_int64 * source.dim())(*source.shape)
    arrays = [Array(tensor.data_ptr(), 1, TIER_F32, tensor.dim(), shape) for tensor in (source, result)]
    options = Options(axes=1 << axis)
    return lambda: must(library.tier_scan(device, TIER_SUM, *arrays, byref(options)))


def race(contenders: list[Callable[[], object]]) -> list[float]:
    """The median microseconds of each. They take turns, after two rounds to warm up."""
    samples: list[list[float]] = [[] for _ in contenders]
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(2 + ROUNDS):
        for run, times in zip(contenders, samples, strict=True):
            start.record()
            run()
            end.record()
            end.synchronize()
            times.append(start.elapsed_time(end) * 1e3)
    return [statistics.median(times[2:]) for times in samples]


def compare(device: c_void_p, name: str, shape: tuple[int, int], axis: int, target: float) -> bool:
    """Prints one row, and tells whether the outputs are right: ours has the CPU's bits, and the peer's is near."""
    source = torch.rand(shape, device="cuda") * 2 - 1
    ours, theirs = torch.empty_like(source), torch.empty_like(source)
    peer_time, copy_time, our_time = race(
        [
            lambda: torch.cumsum(source, axis, out=theirs),
            lambda: ours.copy_(source),
            our_scan(device, source, ours, axis),
        ]
    )
    must(library.tier_device_wait(device))

    expected = source.cpu()
    our_scan(None, expected, expected, axis)()
    right: bool = torch.equal(ours.view(torch.int32), expected.cuda().view(torch.int32))
    right &= torch.allclose(ours, theirs, rtol=0, atol=0.003 * shape[axis] ** 0.5)
    ratio = peer_time / our_time
    print(
        f"{name:44} {'torch.cumsum':16} {our_time:10.0f} {peer_time:10.0f} {copy_time:10.0f}  {ratio:6.2f}x speed "
        f" >= {target:<4} {'met' if ratio >= target else 'MISSED'}{'' if right else '  THE OUTPUTS DIFFER'}"
    )
    return right


def main() -> int:
    selection = sys.argv[1] if len(sys.argv) > 1 else ""
    if not torch.cuda.is_available():
        print("CUDA beside PyTorch: skipped: PyTorch finds no GPU")
        return EXIT_SKIPPED
    device = c_void_p()
    must(library.tier_device_open(b"cuda", byref(device)))
    must(library.tier_device_set_gpu_stream(device, c_void_p(torch.cuda.current_stream().cuda_stream)))
    torch.manual_seed(0)

    print(f"PyTorch {torch.__version__} on {library.tier_device_description(device).decode()}")
    print(f"{'median times in us':44} {'peer':16} {'ours':>10} {'peer':>10} {'copy':>10}  {'ratio':14} target")
    outcomes = [compare(device, *row) for row in ROWS if selection in row[0]]
    library.tier_device_close(device)
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
