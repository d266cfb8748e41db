"""One long vector that arrives in chunks."""

import math
import threading
from typing import Any

import numpy as np

from . import _core, _types
from ._arguments import Array, integer
from ._devices import device_for
from ._fold import MOST_ITEMS, Call, reworded
from ._operand import PLAIN, Operand, number
from ._types import Operator, type_of


class Stream:
    """Gives the bits of a single call, however the items are cut into chunks and whatever device holds each.

    `dtype` is that of the chunks, and `out_dtype` that of the results, by default as in reduce. A `reverse` stream is
    scanned from the last chunk to the first. One whose first item has a `position` after 0 has no results until it is
    merged into one that starts at 0. A stream can be pickled and copied, and threads may share it.
    """

    def __init__(
        self,
        op: Operator = "sum",
        dtype: object = "float64",
        out_dtype: object = None,
        *,
        init: Array | None = None,
        reverse: bool = False,
        position: int = 0,
    ) -> None:
        _types.check_operator(op)
        self._choose(op, dtype, out_dtype)
        plan = self._plan
        position = integer(position, "position", 0, MOST_ITEMS)
        start = None if position else plan.init
        if init is not None:
            start = _types.encoded(number(init, "init"), plan.result, "init")
        try:
            self._handle = _core.stream_create(plan.op, plan.read.code, plan.result.code, position, start, reverse)
        except ValueError as error:
            raise reworded(error, "chunk") from None

    def _choose(self, op: str, dtype: object, out_dtype: object) -> None:
        self._op = op
        self._type = type_of(dtype, "dtype is")
        wanted = None if out_dtype is None else type_of(out_dtype, "out_dtype is")
        self._plan = _types.plan(op, self._type, wanted, None)
        self._lock = threading.Lock()

    @property
    def position(self) -> int:
        """The index of the next item."""
        with self._lock:
            return _core.stream_position(self._handle)

    def _operand(self, chunk: Any) -> Operand:
        """An array must have the stream's type. A list is converted, if none of it is lost but by rounding."""
        x = Operand(chunk, "chunk")
        if x.type is self._type:
            return x
        if isinstance(chunk, PLAIN):
            with np.errstate(invalid="ignore"):
                converted = x.converted(self._type)
            if self._type.kind == _types.FLOAT or np.array_equal(converted.array, x.array):
                return converted
        raise TypeError(f"chunk has dtype {x.type.name}, but the stream takes {self._type.name}")

    def _call(self, scan: bool, chunk: Any, factors: Any, out: Any) -> Call:
        call = Call(scan, self._operand(chunk), out)
        if call.out:
            _types.check_holds(call.out.type, self._plan.result)
        call.follow(self._plan, factors)
        call.options["stream"] = self._handle
        call.shape = (math.prod(call.x.array.shape),) if scan else ()
        return call

    def add(self, chunk: Array, *, factors: Array | None = None) -> None:
        """Takes the next items, in row-major order. `factors` is for the operator "affine"."""
        call = self._call(False, chunk, factors, None)
        with self._lock:
            call.run(device_for(call.x, None, None), None)

    def reduce(self, chunk: Array = (), *, factors: Array | None = None) -> Any:
        """Takes the next items, if any, and gives the result so far."""
        if factors is None and self._op == "affine" and isinstance(chunk, tuple) and not chunk:
            factors = 1
        call = self._call(False, chunk, factors, None)
        with self._lock:
            return call.finish(device_for(call.x, None, None))

    def scan(
        self, chunk: Array, out: Array | None = None, *, exclusive: bool = False, factors: Array | None = None
    ) -> Any:
        """Takes the next items, and gives their part of the whole scan, as a vector."""
        call = self._call(True, chunk, factors, out)
        call.options["exclusive"] = exclusive
        with self._lock:
            return call.finish(device_for(call.x, None, None))

    def merge(self, other: "Stream") -> None:
        """Adds what `other` has seen. One must start where the other ends, except with the operator "exact"."""
        if not isinstance(other, Stream):
            raise TypeError(f"other must be a Stream, not {type(other).__name__}")
        if other is self:
            raise ValueError("other is this very stream")
        if (other._op, other._type, other._plan) != (self._op, self._type, self._plan):
            raise ValueError(f"other is {other!r}, which cannot join {self!r}")
        # A copy spares holding both locks.
        copy = _core.stream_load(other._saved())
        with self._lock:
            _core.stream_merge(self._handle, copy)

    def _saved(self) -> bytes:
        with self._lock:
            return _core.stream_save(self._handle)

    # Every later release must load this state.
    def __getstate__(self) -> tuple[str, str, str, bytes]:
        return self._op, self._type.name, self._plan.result.name, self._saved()

    def __setstate__(self, state: tuple[str, str, str, bytes]) -> None:
        op, dtype, out_dtype, saved = state
        self._choose(op, dtype, out_dtype)
        self._handle = _core.stream_load(saved)

    def __repr__(self) -> str:
        return f"<Stream {self._op} of {self._type.name} into {self._plan.result.name}, at position {self.position}>"


# Pickles name the public place.
Stream.__module__ = "tierfold"
