#!/usr/bin/env python3
"""Sums and scans on the GPU beside PyTorch, in one process and on one stream.

The build copies this to bin/bench_torch, from where it finds ../lib/libtierfold.so. Usage: bench_torch [SUBSTRING]
"""

import ctypes
import sys
from collections.abc import Callable
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_int64, c_uint64, c_void_p
from pathlib import Path

from report import Report

EXIT_SKIPPED = 77

try:
    import torch
except ImportError:
    print("CUDA beside PyTorch: skipped: PyTorch is not installed")
    sys.exit(EXIT_SKIPPED)

TIER_SUM = 1
TIER_F32 = 11
ROUNDS = 11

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
for verb in (library.tier_scan, library.tier_reduce):
    verb.argtypes = [c_void_p, c_int, Array, Array, POINTER(Options)]


def must(status: int) -> None:
    if status != 0:
        sys.exit(library.tier_last_error().decode())


def our_call(
    device: c_void_p | None, scan: bool, source: torch.Tensor, result: torch.Tensor, axis: int
) -> Callable[[], None]:
    shape = (c_int64 * source.dim())(*source.shape)
    given = Array(source.data_ptr(), 1, TIER_F32, source.dim(), shape)
    out = Array(result.data_ptr(), result.numel(), TIER_F32)
    if scan:
        out = Array(result.data_ptr(), 1, TIER_F32, source.dim(), shape)
    options = Options(axes=1 << axis)
    verb = library.tier_scan if scan else library.tier_reduce
    return lambda: must(verb(device, TIER_SUM, given, out, byref(options)))


def race(contenders: list[Callable[[], object]]) -> list[list[float]]:
    """The microseconds of each round. They take turns, after two rounds to warm up."""
    samples: list[list[float]] = [[] for _ in contenders]
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(2 + ROUNDS):
        for run, times in zip(contenders, samples, strict=True):
            start.record()
            run()
            end.record()
            end.synchronize()
            times.append(start.elapsed_time(end) * 1e3)
    return [times[2:] for times in samples]


def compare(
    report: Report, device: c_void_p, name: str, scan: bool, source: torch.Tensor, axis: int, faster: float
) -> None:
    """Our output must have the CPU's bits, and the peer's must be near."""
    peer = torch.cumsum if scan else torch.sum
    theirs = peer(source, axis)
    ours = torch.empty_like(theirs)
    peer_times, our_times = race([lambda: peer(source, axis, out=theirs), our_call(device, scan, source, ours, axis)])
    must(library.tier_device_wait(device))

    on_host = source.cpu()
    expected = on_host if scan else ours.cpu().zero_()
    our_call(None, scan, on_host, expected, axis)()
    right: bool = torch.equal(ours.view(torch.int32), expected.cuda().view(torch.int32))
    right &= torch.allclose(ours, theirs, rtol=0, atol=0.003 * source.shape[axis] ** 0.5)
    report.row(name, f"torch.{peer.__name__}", our_times, peer_times, right=right, faster=faster)


def main() -> int:
    if not torch.cuda.is_available():
        print("CUDA beside PyTorch: skipped: PyTorch finds no GPU")
        return EXIT_SKIPPED
    device = c_void_p()
    must(library.tier_device_open(b"cuda", byref(device)))
    must(library.tier_device_set_gpu_stream(device, c_void_p(torch.cuda.current_stream().cuda_stream)))
    torch.manual_seed(0)

    print(f"PyTorch {torch.__version__}")
    report = Report(library.tier_device_description(device).decode())
    for scan in (False, True):
        for case, shape, axis, faster in SHAPES:
            name = f"GPU beside PyTorch: {'scan' if scan else 'sum'} of {case}"
            if report.wants(name):
                source = torch.rand(shape, device="cuda") * 2 - 1
                compare(report, device, name, scan, source, axis, faster if scan else NEAR)
    library.tier_device_close(device)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
