"""Finds the library of an array, without importing any that the program has not."""

import sys
from functools import lru_cache
from typing import Any

import numpy as np

from .base import Library
from .cupy import CuPy
from .host import Foreign, NumPy
from .pytorch import PyTorch

NUMPY = NumPy()


@lru_cache(maxsize=64)
def library_of(kind: Any) -> Library | None:
    """None for an array that is more than its memory shows, such as a masked one."""
    masked, torch, cupy = (sys.modules.get(name) for name in ("numpy.ma", "torch", "cupy"))
    if masked and issubclass(kind, masked.MaskedArray):
        return None
    if torch and issubclass(kind, torch.Tensor):
        return PyTorch(torch) if kind.__torch_dispatch__ is torch.Tensor.__torch_dispatch__ else None
    if cupy and issubclass(kind, cupy.ndarray):
        return CuPy(cupy)
    return Foreign() if hasattr(kind, "__dlpack__") and not issubclass(kind, np.ndarray | np.generic) else NUMPY
