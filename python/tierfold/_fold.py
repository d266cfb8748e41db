"""The general path of every call: types, shapes, conversions and the result, around one call of the library."""

import math
import re
import warnings
from typing import Any

from . import _core, _devices, _types
from ._arguments import Axis, axes_of, integer, reduced_shape
from ._libraries.base import Shape
from ._operand import NUMBERS, Operand, number, operand
from ._tracers import traceable
from ._types import BOOL, FLOAT, I64, OPERATORS, U8, Plan, type_of

MOST_ITEMS = 1 << 61

# Every integer up to this is a float64.
MOST_EXACT = 1 << 53


def reworded(error: ValueError, name: str) -> ValueError:
    """The library's error, with the names that the arguments have in Python."""
    message = str(error).removeprefix("out is given, but ").replace("options.stream", "the stream")
    message = message.replace("options.", "")
    return type(error)(re.sub(r"(^|of |but |overlaps )in\b", rf"\1{name}", message))


class Call:
    """One reduce or scan, which its methods fill in. `options` are the keywords of _core.run."""

    __slots__ = ("axes", "device", "longest", "offsets", "options", "out", "plan", "scan", "shape", "x")

    plan: Plan
    shape: Shape | None  # of the result; None for that of x
    longest: int  # no segment has more items

    def __init__(self, scan: bool, x: Operand, out: Any, device: object = None, threads: object = None) -> None:
        self.scan = scan
        self.x = x
        self.axes = 0
        self.offsets: Operand | None = None
        self.options: dict[str, Any] = {}
        self.device = x.device if device is threads is None else self._device(device, threads)
        self.out = None if out is None else x.output(out)

    def _device(self, device: object, threads: object) -> "_core._Device":
        x = self.x
        if x.gpu is None:
            x.device = _devices.named("cpu", threads)  # for conversions
            return x.device if device is None else _devices.named(device, threads)
        if device is not None and _devices.name_of(device) not in (x.gpu, x.gpu.partition(":")[0]):
            raise ValueError(f"device is {device!r:.60}, but {x.name} is on {x.gpu}")
        return x.device

    def choose_types(self, op: str, dtype: Any, factors: Any = None, init: Any = None) -> None:
        item = self.x.type
        if factors is not None and not isinstance(factors, NUMBERS):
            factors = self.x.companion(factors, "factors")
            item = _types.promoted(item, factors.type)
        wanted = None if dtype is None else type_of(dtype, "dtype is")
        self.follow(_types.plan(op, item, wanted, self.out.type if self.out else None), factors)
        self.options["init"] = self.plan.start(None if init is None else number(init, "init"))

    def follow(self, plan: Plan, factors: Any) -> None:
        if plan.op == OPERATORS["exact"] and self.x.type.kind != FLOAT and self.x.type.size == 8:
            _check_exact(self.x)
        self.plan = plan
        self.x = x = self.x.converted(plan.read)
        if factors is None:
            return
        if plan.op != OPERATORS["affine"]:
            raise ValueError("factors is only for op affine")
        if isinstance(factors, NUMBERS):
            self.options["factors"] = x.constant(factors, plan.accumulator, "factors")
        elif (factors := x.companion(factors, "factors")).array.ndim:
            self.options["factors"] = factors.converted(plan.read).broadcast(x.array.shape)
        else:
            self.options["factors"] = factors.converted(plan.accumulator)

    def along(self, axis: Axis, keepdims: bool) -> None:
        shape = self.x.array.shape
        axes = axes_of(axis, len(shape))
        self.longest = math.prod(shape if axes is None else [n for d, n in enumerate(shape) if axes >> d & 1])
        if axes == 0:
            self.options["segment_length"] = 1
        elif axes and len(shape) > 1:
            self.axes = axes
        if self.scan:
            self.shape = (self.longest,) if axes is None else None
        else:
            self.shape = reduced_shape(shape, axes, keepdims)

    def cut(self, name: str, value: Any) -> None:
        """Into segments, by one of the options segment_length, offsets, heads and keys."""
        self.longest = items = segments = math.prod(self.x.array.shape)
        if name == "segment_length":
            self.options[name] = self.longest = integer(value, name, 1, MOST_ITEMS)
            segments = -(-items // self.longest)
        else:
            marks = value if name == "keys" else self._integers(value)
            if name == "offsets":
                if marks.array.ndim != 1:
                    raise ValueError(f"offsets must be a vector, but has shape {tuple(marks.array.shape)}")
                segments = max(marks.array.shape[0] - 1, 0)
                self.offsets = marks = marks.converted(I64) if marks.type.size < 4 else marks
            elif marks.array.ndim > 1 and marks.array.shape != self.x.array.shape:
                raise ValueError(f"{name} has shape {tuple(marks.array.shape)}, but x has {tuple(self.x.array.shape)}")
            if marks.type is BOOL:
                # Any byte but 0 is true. That suits heads as they are, but keys must be equal.
                marks = marks.converted(U8) if name == "keys" else marks.holding(marks.array, U8)
            self.options[name] = marks.contiguous()
        self.shape = (items if self.scan else segments,)

    @staticmethod
    def _integers(marks: Operand) -> Operand:
        if marks.type.kind != FLOAT and (marks.type is not BOOL or marks.name == "heads"):
            return marks
        if math.prod(marks.array.shape):
            raise TypeError(f"{marks.name} has dtype {marks.type.name}, but must be integers")
        return marks.converted(I64)  # an empty list

    def run(self, into: Operand | None) -> None:
        x = self.x
        if not x.library.has_memory:
            return
        options: dict[str, Any] = {k: v.lend() if type(v) is Operand else v for k, v in self.options.items()}
        # A GPU finds bad offsets only when it comes to the call.
        wait = x.gpu is not None and ("offsets" in options or "out_count" in options)
        out = (into.lend()[0], self.plan.written.code) if into else None
        try:
            _core.run(self.device, x.queue, self.scan, self.plan.op, x.lend(), out, self.axes, wait=wait, **options)
        except ValueError as error:
            raise reworded(error, x.name) from None

    def _written(self) -> Any:
        """The part of the output that the call has written."""
        if "out_count" in self.options:
            return slice(int(self.options["out_count"].array))
        if self.scan and self.offsets:
            return slice(int(self.offsets.array[0].item()), int(self.offsets.array[-1].item()))
        return ...

    def _run_into(self, out: Operand) -> None:
        """Goes through a new array, as NumPy does, where `out` has another type or overlaps an input."""
        if not out.library.has_memory:
            return
        if out.type is self.plan.result and out.array is out.given:
            try:
                self.run(out)
                out.library.written(out.array)
                return
            except _core.OverlapError:
                pass
        result = out.empty(None, self.plan.result)
        self.run(result)
        place = self._written()
        if not self.plan.can_index(out.type, self.longest - 1):
            self.plan.check_index(out.type, _extreme(result.part(place), "max"))
        out.part(place).fill_from(result.part(place))
        if out.array is out.given:
            out.library.written(out.array)
        else:
            out.given[place] = out.array[place]

    def filled(self) -> Operand:
        """Runs the call, into `out` or a new array."""
        if self.out is not None:
            needed, shape = self.x.array.shape if self.shape is None else self.shape, self.out.array.shape
            if shape != needed:
                raise ValueError(f"out has shape {tuple(shape)}, but the result has {tuple(needed)}")
            self._run_into(self.out)
            return self.out
        if self.shape and self.scan and self.offsets:
            result = self.x.zeros(self.shape, self.plan.result)
        else:
            result = self.x.empty(self.shape, self.plan.result)
        self.run(result)
        return result

    def finish(self) -> Any:
        result = self.filled()
        return result.given if result is self.out else result.result()

    def finish_runs(self, keys: Operand | None) -> Any:
        """A reduce by heads or keys, whose number of results is known only afterwards. `keys` asks for each one's."""
        if self.out is not None and self.out.array.ndim != 1:
            raise ValueError(f"out must be a vector, but has shape {tuple(self.out.array.shape)}")
        room = self.out or self.x.empty(self.shape, self.plan.result)
        self.options["out_count"] = count = self.x.empty((), I64)
        found_keys = keys and keys.empty(room.array.shape, keys.type)
        if found_keys:
            self.options["out_keys"] = found_keys.holding(found_keys.array, self.options["keys"].type)
        if self.out is None:
            self.run(room)
        else:
            self._run_into(self.out)
        found = count.library.count(count.array)
        results = _first(room, found) if self.out is None else self.out.given[:found]
        return (_first(found_keys, found), results) if found_keys else results


def _first(room: Operand, count: int) -> Any:
    """A copy, since a slice would keep all the room alive."""
    result = room.empty((count,), room.type)
    if room.library.has_memory:
        result.fill_from(room.part(slice(count)))
    return result.result()


def _extreme(x: Operand, op: str) -> int:
    """The least or the greatest of some integers and 0."""
    call = Call(False, x, None)
    call.choose_types(op, None, init=0)
    call.along(None, False)
    return int(call.filled().array.item())


def _check_exact(x: Operand) -> None:
    """The library's exact sum is of floats, so 64-bit integers must survive becoming those."""
    for op in ("min", "max") if x.library.has_memory else ():
        if abs(extreme := _extreme(x, op)) > MOST_EXACT:
            raise ValueError(
                f"{x.name} has the integer {extreme}, but op exact takes those up to 2^53. Op sum adds integers exactly"
            )


@traceable
def fold(
    x: Any,
    axis: Axis = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    scan: bool,
    op: str,
    exclusive: bool = False,
    reverse: bool = False,
    needs_items: bool = False,
    init: Any = None,
    factors: Any = None,
    return_keys: bool = False,
    device: object = None,
    threads: object = None,
    **cuts: Any,
) -> Any:
    """Any reduce or scan. With `needs_items`, a reduce of none is an error or a warning, as in NumPy."""
    call = Call(scan, operand(x, "x"), out, device, threads)
    call.options.update(exclusive=exclusive, reverse=reverse)
    call.choose_types(op, dtype, factors, init)
    given = [name for name, value in cuts.items() if value is not None]
    if not given:
        call.along(axis, keepdims)
        if needs_items and call.longest == 0:
            if op != "mean":
                raise ValueError(f"x is empty along the axes to reduce, and a zero-size array has no {op}")
            warnings.warn("Mean of empty slice", RuntimeWarning, stacklevel=4)
        return call.finish()

    name, *others = given + ["axis"] * (axis is not None) + ["keepdims"] * bool(keepdims)
    if others:
        raise ValueError(f"{name} and {others[0]} cannot be given together")
    marks = cuts[name] if name == "segment_length" else call.x.companion(cuts[name], name)
    call.cut(name, marks)
    if scan or name in ("segment_length", "offsets"):
        return call.finish()
    return call.finish_runs(marks if return_keys else None)
