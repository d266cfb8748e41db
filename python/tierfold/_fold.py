"""The general path of every call: types, shapes, conversions and the result, around one call of the library."""

import math
import re
from typing import Any

from . import _core, _types
from ._arguments import Axis, axes_of, integer, reduced_shape
from ._devices import Device, device_for
from ._libraries.base import Shape
from ._operand import NUMBERS, Operand, number
from ._types import BOOL, FLOAT, I64, Plan, type_of

MOST_ITEMS = 1 << 61


def reworded(error: ValueError, name: str) -> ValueError:
    """The library's message, with the names that the arguments have in Python."""
    message = str(error).removeprefix("out is given, but ").replace("options.stream", "the stream")
    message = message.replace("options.", "")
    return ValueError(re.sub(r"(^|of |but |overlaps )in\b", rf"\1{name}", message))


class Call:
    """One reduce or scan, which its methods fill in. `options` are the keywords of _core.run."""

    __slots__ = ("axes", "options", "out", "plan", "scan", "shape", "x")

    plan: Plan
    shape: Shape | None  # of the result; None for that of x

    def __init__(self, scan: bool, x: Operand, out: Any) -> None:
        self.scan = scan
        self.x = x
        self.axes = 0
        self.options: dict[str, Any] = {}
        self.out = None if out is None else x.output(out)

    def choose_types(self, op: str, dtype: Any, factors: Any = None) -> None:
        item = self.x.type
        if factors is not None and not isinstance(factors, NUMBERS):
            factors = self.x.companion(factors, "factors")
            item = _types.promoted(item, factors.type)
        wanted = None if dtype is None else type_of(dtype, "dtype is")
        self.follow(_types.plan(op, item, wanted, self.out.type if self.out else None), factors)
        if self.plan.init:
            self.options["init"] = self.plan.init

    def follow(self, plan: Plan, factors: Any) -> None:
        self.plan = plan
        self.x = x = self.x.converted(plan.read)
        if factors is None:
            return
        if isinstance(factors, NUMBERS) and plan.read.kind == FLOAT:
            factors = x.full((), plan.read, float(factors))
        self.options["factors"] = x.companion(factors, "factors").converted(plan.read).broadcast(x.array.shape).lend()

    def start_from(self, init: Any) -> None:
        self.options["init"] = _types.encoded(number(init, "init"), self.plan.result, "init")

    def along(self, axis: Axis, keepdims: bool) -> None:
        shape = self.x.array.shape
        axes = axes_of(axis, len(shape))
        if axes == 0:
            self.options["segment_length"] = 1
        elif axes and len(shape) > 1:
            self.axes = axes
        if self.scan:
            self.shape = (math.prod(shape),) if axes is None else None
        else:
            self.shape = reduced_shape(shape, axes, keepdims)

    def cut(self, name: str, value: Any) -> None:
        """Into segments, by one of the options segment_length, offsets, heads and keys."""
        items = segments = math.prod(self.x.array.shape)
        if name == "segment_length":
            self.options[name] = length = integer(value, name, 1, MOST_ITEMS)
            segments = -(-items // length)
        else:
            marks = self.x.companion(value, name)
            marks = self._integers(marks) if name != "keys" else marks
            if name == "offsets":
                if marks.array.ndim != 1:
                    raise ValueError(f"offsets must be a vector, but has shape {tuple(marks.array.shape)}")
                segments = max(len(marks.array) - 1, 0)
                marks = marks.converted(I64) if marks.type.size < 4 else marks
            elif marks.array.ndim > 1 and marks.array.shape != self.x.array.shape:
                raise ValueError(f"{name} has shape {tuple(marks.array.shape)}, but x has {tuple(self.x.array.shape)}")
            self.options[name] = marks.contiguous().lend()
        self.shape = (items if self.scan else segments,)

    @staticmethod
    def _integers(marks: Operand) -> Operand:
        if marks.type.kind != FLOAT and (marks.type is not BOOL or marks.name == "heads"):
            return marks
        if math.prod(marks.array.shape):
            raise TypeError(f"{marks.name} has dtype {marks.type.name}, but must be integers")
        return marks.converted(I64)  # an empty list

    def run(self, device: Device, into: Operand | None) -> None:
        arguments = device.handle, self.scan, self.plan.op, self.x.lend(), into.lend() if into else None, self.axes
        try:
            # A GPU finds bad offsets only when it comes to the call.
            if self.x.gpu and ("offsets" in self.options or "out_count" in self.options):
                with device.lock:
                    _core.run(*arguments, wait=True, **self.options)
            else:
                _core.run(*arguments, **self.options)
        except ValueError as error:
            raise reworded(error, self.x.name) from None

    def _leaves_gaps(self) -> bool:
        return self.scan and "offsets" in self.options

    def _run_into(self, device: Device, out: Operand) -> None:
        """Goes through a new array, as NumPy does, where `out` has another type or overlaps an input."""
        item = self.plan.result
        if out.type is item and out.array is out.given:
            try:
                self.run(device, out)
                out.library.written(out.array)
                return
            except ValueError as error:
                if not re.match(r"out overlaps (?!itself)", str(error)):
                    raise
        # With its old values, where some of them are to stay.
        keeps = self._leaves_gaps() or "out_count" in self.options
        result = out.copy(item) if keeps else out.empty(None, item)
        self.run(device, result)
        out.given[...] = result.array

    def finish(self, device: Device) -> Any:
        if self.out is not None:
            needed, shape = self.x.array.shape if self.shape is None else self.shape, self.out.array.shape
            if shape != needed:
                raise ValueError(f"out has shape {tuple(shape)}, but the result has {tuple(needed)}")
            self._run_into(device, self.out)
            return self.out.given
        if self.shape and self._leaves_gaps():
            result = self.x.full(self.shape, self.plan.result, 0)
        else:
            result = self.x.empty(self.shape, self.plan.result)
        self.run(device, result)
        return result.result()

    def finish_runs(self, device: Device, keys: Operand | None) -> Any:
        """A reduce by heads or keys, whose number of results is known only afterwards. `keys` asks for each one's."""
        if self.out is not None and self.out.array.ndim != 1:
            raise ValueError(f"out must be a vector, but has shape {tuple(self.out.array.shape)}")
        room = self.out or self.x.empty(self.shape, self.plan.result)
        count = self.x.empty((), I64)
        self.options["out_count"] = count.lend()
        found_keys = keys and keys.empty(room.array.shape, keys.type)
        if found_keys:
            self.options["out_keys"] = found_keys.lend()
        if self.out is None:
            self.run(device, room)
        else:
            self._run_into(device, self.out)
        found = int(count.array)
        results = _first(room, found) if self.out is None else self.out.given[:found]
        return (_first(found_keys, found), results) if found_keys else results


def _first(room: Operand, count: int) -> Any:
    """A copy, since a slice would keep all the room alive."""
    return room.holding(room.array[:count], room.type).copy(room.type).result()


def fold(scan: bool, op: str, x: Any, axis: Axis, dtype: Any, out: Any, keepdims: bool, **options: bool) -> Any:
    """A call with NumPy's arguments, and at most `exclusive` and `reverse` besides."""
    call = Call(scan, x if isinstance(x, Operand) else Operand(x, "x"), out)
    call.options.update(options)
    call.choose_types(op, dtype)
    call.along(axis, keepdims)
    return call.finish(device_for(call.x, None, None))
