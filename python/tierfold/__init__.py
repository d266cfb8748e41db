"""Reductions and scans of NumPy, PyTorch and CuPy arrays, with the same bits on every CPU and GPU.

    import tierfold as tf
    tf.sum(x, axis=1); tf.cumsum(x)
    tf.reduce(x, "max", offsets=indptr); tf.scan(x, "logaddexp", reverse=True)

A result is the caller's kind of array, on its device. tierfold.torch has the functions with gradients.
"""

from . import _core
from ._devices import describe, last_route
from ._named import (
    argmax,
    argmin,
    cummax,
    cummin,
    cumprod,
    cumsum,
    linear_recurrence,
    logcumsumexp,
    max,
    mean,
    min,
    prod,
    sum,
)
from ._stream import Stream
from ._verbs import reduce, scan

__version__: str = _core.version

__all__ = [
    "Stream",
    "argmax",
    "argmin",
    "cummax",
    "cummin",
    "cumprod",
    "cumsum",
    "describe",
    "last_route",
    "linear_recurrence",
    "logcumsumexp",
    "max",
    "mean",
    "min",
    "prod",
    "reduce",
    "scan",
    "sum",
]
