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
def library_of(kind: Any) -> Library:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and issubclass(kind, torch.Tensor):
        return PyTorch(torch, kind)
    if cupy and issubclass(kind, cupy.ndarray):
        return CuPy(cupy)
    return Foreign() if hasattr(kind, "__dlpack__") and not issubclass(kind, np.ndarray | np.generic) else NUMPY
