"""One long vector that arrives in chunks."""

import math
import threading
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from . import _core, _types
from ._arguments import Array, integer
from ._fold import MOST_ITEMS, Call, reworded
from ._operand import NUMBERS, PLAIN, Operand, number
from ._types import BOOL, I8, Operator, type_of

# Where a saved state has its input's type, and how many bytes its checksum has. docs/arrays.md gives the format.
_IN_TYPE, _CHECKSUM = 11, 4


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
        start = None if position and init is None else plan.start(None if init is None else number(init, "init"))
        try:
            self._handle = _core.stream_create(plan.op, plan.read.code, plan.written.code, position, start, reverse)
        except ValueError as error:
            raise reworded(error, "chunk") from None

    def _choose(self, op: str, dtype: object, out_dtype: object) -> None:
        self._op = op
        self._type = type_of(dtype, "dtype is")
        wanted = None if out_dtype is None else type_of(out_dtype, "out_dtype is")
        plan = _types.plan(op, self._type, wanted, None)
        self._read = plan.read
        # A saved state has its types in it, and has always taken bools as int8.
        self._plan = replace(
            plan, read=I8 if plan.read is BOOL else plan.read, written=I8 if plan.result is BOOL else plan.written
        )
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
            converted = x.converted(self._type)
            if self._type.kind == _types.FLOAT:
                is_whole = np.array_equal(np.isinf(converted.array), np.isinf(x.array))
            else:
                is_whole = converted.array.tolist() == x.array.tolist()
            if is_whole:
                return converted
        raise TypeError(f"chunk has dtype {x.type.name}, but the stream takes {self._type.name}")

    def _factors(self, x: Operand, factors: Any) -> Any:
        """An array of factors is read in the chunks' type, which must not round it more than the accumulator would."""
        if factors is None or isinstance(factors, NUMBERS):
            return factors
        given, read = x.companion(factors, "factors"), self._plan.read
        if given.array.ndim and given.type is not read and read is not self._plan.accumulator:
            kept = given.converted(read).converted(self._plan.accumulator).array
            if ((kept != given.converted(self._plan.accumulator).array) & (kept == kept)).any():
                raise TypeError(
                    f"factors has dtype {given.type.name}, and would be rounded to the chunks' {read.name}. "
                    f"Use a stream and chunks of {self._plan.accumulator.name}"
                )
        return given

    def _call(self, scan: bool, chunk: Any, factors: Any, out: Any) -> Call:
        x = self._operand(chunk)
        call = Call(scan, x.converted(BOOL) if self._read is BOOL else x, out)
        call.longest = items = math.prod(x.array.shape)
        if call.out:
            _types.check_holds(call.out.type, self._plan.result)
            self._plan.check_index(call.out.type, self.position + items - 1)
        call.follow(self._plan, self._factors(x, factors))
        call.options["stream"] = self._handle
        call.shape = (items,) if scan else ()
        return call

    def add(self, chunk: Array, *, factors: Array | None = None) -> None:
        """Takes the next items, in row-major order. `factors` is for the operator "affine"."""
        call = self._call(False, chunk, factors, None)
        with self._lock:
            call.run(None)

    def reduce(self, chunk: Array = (), *, factors: Array | None = None) -> Any:
        """Takes the next items, if any, and gives the result so far."""
        if factors is None and self._op == "affine" and isinstance(chunk, tuple) and not chunk:
            factors = 1
        call = self._call(False, chunk, factors, None)
        with self._lock:
            return call.finish()

    def scan(
        self, chunk: Array, out: Array | None = None, *, exclusive: bool = False, factors: Array | None = None
    ) -> Any:
        """Takes the next items, and gives their part of the whole scan, as a vector."""
        call = self._call(True, chunk, factors, out)
        call.options["exclusive"] = exclusive
        with self._lock:
            return call.finish()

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
        if op == "exact" and saved[_IN_TYPE] != self._plan.read.code:
            # Release 0.1 rounded the chunks to out_dtype. An exact state is the same for every type of input.
            state_now = saved[:_IN_TYPE] + bytes([self._plan.read.code]) + saved[_IN_TYPE + 1 : -_CHECKSUM]
            self._handle = _core.stream_load(state_now + zlib.crc32(state_now).to_bytes(_CHECKSUM, "little"))

    def __repr__(self) -> str:
        return f"<Stream {self._op} of {self._type.name} into {self._plan.result.name}, at position {self.position}>"


# Pickles name the public place.
Stream.__module__ = "tierfold"
