"""Reductions and scans of a Dask array along time, beside Dask's own, on its threaded scheduler.

Usage: bench_chunked [SUBSTRING]
"""

import importlib.util
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import races
from report import Report

import tierfold as tf

if not importlib.util.find_spec("dask"):
    print("Dask: skipped: it is not installed")
    sys.exit()

import dask.array as da

ROUNDS = 7
THREADS = 2

# The shape of a chunk, and how many there are along time, the first axis.
FIELDS = {"years": ((365, 90, 180), 16), "months": ((30, 180, 360), 48), "vector": ((1 << 22,), 16)}


def field(chunk: Any, count: int, is_loaded: bool) -> Any:
    """With `is_loaded`, each chunk is a new copy, as if it came from a file."""
    return da.concatenate([da.from_array(chunk, -1, name=False)] * count).map_blocks(
        np.copy if is_loaded else np.asarray
    )


def compute(function: Callable[..., Any], x: Any) -> Any:
    """Every block is made, but of a scan only the last step of each is kept."""
    result = function(x, axis=0)
    if result.ndim and result.numblocks[0] > 1:
        result = result.map_blocks(lambda block: block[-1:].copy(), chunks=(1, *result.chunks[1:]), meta=result._meta)
    return result.compute(scheduler="threads", num_workers=THREADS)


def peak_mebibytes(function: Callable[..., Any], x: Any) -> int:
    """Of NumPy's arrays. The streams' own memory is not among those."""
    tracemalloc.start()
    compute(function, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak >> 20


def main() -> int:
    report = Report(tf.describe("cpu"))
    for kind, (shape, count) in FIELDS.items():
        for name in "mean", "var", "cumsum":
            if not report.wants(title := f"Dask {name}: {count} {kind} of {' x '.join(map(str, shape))}"):
                continue
            chunk = np.random.default_rng(1).integers(-1, 2, shape, np.int8).astype(np.float32)
            x, ours, peer = field(chunk, count, False), getattr(tf, name), getattr(da, name)
            right = np.allclose(compute(ours, x), compute(peer, x), 1e-3, 1e-6)
            mine, theirs = races.on_host(partial(compute, ours, x), partial(compute, peer, x), rounds=ROUNDS)
            report.row(title, "Dask", mine, theirs, right=right, faster=1)
            if kind == "years":
                peaks = [peak_mebibytes(ours, field(chunk, n, True)) for n in (count, 4 * count)]
                print(f"  peak memory: {peaks[0]} MiB, and {peaks[1]} MiB for an axis four times as long")
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
