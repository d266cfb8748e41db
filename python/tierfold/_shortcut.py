"""Functions that stay in C for a plain call on an array with items. They give None where the general path is needed."""

import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from . import _core, _devices, _types
from ._libraries import library_of
from ._tracers import is_compiling
from ._types import FLOAT, OPERATORS, Plan, Type, type_of

_REDUCE, _SCAN, _APPLY = range(3)


def _opener(x: Any) -> tuple[object, ...] | None:
    """For an array of CuPy, or a tensor that is not plain: its library, dtype, memory, device and queue."""
    if is_compiling():
        return None
    library = library_of(x.__class__)
    if library.is_numpy or library.readable(x, "x") is not x:
        return None
    gpu = library.gpu(x)
    device, queue = (_devices.opened(gpu), library.queue(x)) if gpu else (_devices.CPU, None)
    return library, x.dtype, library.lend(x), device, queue


def _planner(plan_for: Callable[[Type, Type | None], Plan | None], x: Any, dtype: Any) -> tuple[object, ...] | None:
    """For an input's dtype: its tier_type, and the result's tier_type, Type and dtype.

    For NumPy, also an array of no dimensions, and the address of the 16 bytes under it.
    """
    if is_compiling():
        return None
    item = type_of(x, "x has dtype")
    plan = plan_for(item, None if dtype is None else type_of(dtype, "dtype is"))
    of_numpy = isinstance(x, np.dtype)
    if not plan or plan.read is not item or plan.init is not None or (of_numpy and not x.isnative):
        return None
    types = item.code, plan.written.code, plan.result
    if not of_numpy:
        return *types, getattr(sys.modules["torch"], plan.result.name)
    cell = np.ndarray((), plan.result.name, np.empty(2, np.uint64))
    return *types, cell.dtype, cell, cell.ctypes.data


@cache
def shortcut(
    scan: bool, op: str, exclusive: bool = False, reverse: bool = False, only_plain: bool = False
) -> "_core._Shortcut":
    """With `only_plain`, it takes no tensor that a mode, a tracer or a subclass might want to see."""
    planner = partial(_planner, lambda item, dtype: _types.plan(op, item, dtype, None))
    verb, opener = _SCAN if scan else _REDUCE, None if only_plain else _opener
    return _core.make_shortcut(_devices.CPU, verb, OPERATORS[op], exclusive, reverse, {}, planner, opener)


def row_shortcut(function: int, only_plain: bool = False) -> "_core._Shortcut":
    """Likewise for a tier_function from rows of floats to rows of the same type."""

    def plan_for(item: Type, dtype: Type | None) -> Plan | None:
        return Plan(function, item, item, item, item) if item.kind == FLOAT and dtype in (None, item) else None

    planner, opener = partial(_planner, plan_for), None if only_plain else _opener
    return _core.make_shortcut(_devices.CPU, _APPLY, function, False, False, {}, planner, opener)


REDUCES = {op: shortcut(False, op) for op in OPERATORS}
SCANS = {op: shortcut(True, op) for op in OPERATORS}
