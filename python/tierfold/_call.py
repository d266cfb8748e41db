"""One call of the library, with its types, shapes, conversions and result."""

import copy
import math
import re
from typing import Any

from . import _core, _devices, _types
from ._arguments import Axis, axes_of, reduced_shape
from ._libraries.base import Shape
from ._operand import NUMBERS, Operand, number
from ._types import BOOL, COMPLEX, FLOAT, I64, OPERATORS, Plan, type_of

MOST_ITEMS = 1 << 61

# Every integer up to this is a float64.
MOST_EXACT = 1 << 53


def reworded(error: ValueError, name: str) -> ValueError:
    """The library's error, with the names that the arguments have in Python."""
    message = str(error).removeprefix("out is given, but ").replace("options.stream", "the stream")
    message = message.replace("options.inits", "init").replace("options.", "")
    return type(error)(re.sub(r"(^|of |but |overlaps )in\b", rf"\1{name}", message))


class Call:
    """One reduce or scan, which its methods fill in. `options` are the keywords of _core.run."""

    __slots__ = (
        "axes",
        "device",
        "longest",
        "offsets",
        "options",
        "out",
        "plan",
        "scan",
        "shape",
        "swap",
        "waits",
        "x",
    )

    plan: Plan
    shape: Shape | None  # of the result; None for that of x
    longest: int  # no segment has more items

    def __init__(self, scan: bool, x: Operand, out: Any, device: object = None, threads: object = None) -> None:
        self.scan = scan
        self.x = x
        self.axes = 0
        self.offsets: Operand | None = None  # if a scan may leave items out
        self.swap: tuple[int, int] | None = None  # axes that change places in the arrays that have the shape of x
        self.waits = False  # for a GPU, which finds bad offsets or groups only when it comes to the call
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
        """An array as `init` is left for start_from(), which needs the shapes."""
        item = _types.with_number(self.x.type, factors)
        if factors is not None and not isinstance(factors, NUMBERS):
            factors = self.x.companion(factors, "factors")
            item = _types.promoted(item, factors.type)
        wanted = None if dtype is None else type_of(dtype, "dtype is")
        self.follow(_types.plan(op, item, wanted, self.out.type if self.out else None), factors)
        if not isinstance(init, Operand):
            self.options["init"] = self.plan.start(None if init is None else number(init, "init"))

    def follow(self, plan: Plan, factors: Any) -> None:
        if plan.op == OPERATORS["exact"]:
            _check_exact(self.x)
            if factors is not None and not isinstance(factors, NUMBERS):
                _check_exact(factors := self.x.companion(factors, "factors"))
        self.plan = plan
        self.x = x = self.x.converted(plan.read)
        op = _types.NAMES[plan.op]
        if factors is None:
            if op in _types.NEED_FACTORS:
                raise ValueError(f"op {op} needs factors")
            return
        constant = plan.accumulator if plan.read.kind >= FLOAT else plan.read
        if isinstance(factors, NUMBERS):
            self.options["factors"] = x.constant(factors, constant, "factors")
        elif (factors := x.companion(factors, "factors")).array.ndim:
            self.options["factors"] = factors.converted(plan.read).broadcast(x.array.shape)
        else:
            self.options["factors"] = factors.converted(constant)

    def mask(self, where: Any) -> None:
        mask = self.x.companion(where, "where")
        if mask.type is not BOOL and math.prod(mask.array.shape):
            raise TypeError(f"where has dtype {mask.type.name}, but must be bool")
        self.options["where"] = mask.converted(BOOL).broadcast(self.x.array.shape)

    def start_from(self, init: Operand, shape: Shape) -> None:
        """Gives each line or segment its own initial value."""
        self.options["inits"] = inits_of(init, self.plan).broadcast(shape)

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

    def run(self, into: Operand | None) -> None:
        x, options = self.x, self.options
        if not x.library.has_memory:
            return
        if self.plan.op == OPERATORS["mean"] and x.type.kind == COMPLEX and "where" in options and into:
            self._mean_by_parts(into)
            return
        if swap := self.swap:
            x, into = x.swapped(*swap), into and into.swapped(*swap)
            shaped = [name for name in ("factors", "inits") if name in options and options[name].array.ndim]
            options = options | {name: options[name].swapped(*swap) for name in shaped}
        lent: dict[str, Any] = {k: v.lend() if type(v) is Operand else v for k, v in options.items()}
        wait = self.waits and x.gpu is not None
        out = (into.lend()[0], self.plan.written.code) if into else None
        try:
            _core.run(self.device, x.queue, self.scan, self.plan.op, x.lend(), out, self.axes, wait=wait, **lent)
        except ValueError as error:
            raise reworded(error, x.name) from None

    def _mean_by_parts(self, into: Operand) -> None:
        """The library counts the items of a masked mean only for real numbers."""
        part = copy.copy(self)
        for part.x, result in zip(self.x.parts(), into.parts(), strict=True):
            part.plan = _types.plan("mean", result.type, None, None)
            part.run(result)

    def _along_segments(self, place: slice) -> tuple[slice, ...]:
        """An index of the result, along the axis that has its segments."""
        return (slice(None),) * ((self.axes & -self.axes).bit_length() - bool(self.axes)) + (place,)

    def _written(self) -> Any:
        """The part of the output that the call has written."""
        if "out_count" in self.options:
            return self._along_segments(slice(int(self.options["out_count"].array)))
        if self.offsets and self.axes.bit_count() < 2:
            return self._along_segments(slice(int(self.offsets.array[0].item()), int(self.offsets.array[-1].item())))
        return ...

    def _run_into(self, out: Operand) -> None:
        if not out.library.has_memory or out.try_writing(self.run, self.plan.result):
            return
        # What offsets leave out of several axes is no slice.
        keeps_rest = self.offsets and self.axes.bit_count() > 1
        result = out.copy(self.plan.result) if keeps_rest else out.empty(None, self.plan.result)
        self.run(result)
        place = self._written()
        if not self.plan.can_index(out.type, self.longest - 1):
            self.plan.check_index(out.type, extreme(result.part(place), "max"))
        out.write_from(result, place)

    def filled(self) -> Operand:
        """Runs the call, into `out` or a new array."""
        if self.out is not None:
            needed, shape = self.x.array.shape if self.shape is None else self.shape, self.out.array.shape
            if shape != needed:
                raise ValueError(f"out has shape {tuple(shape)}, but the result has {tuple(needed)}")
            self._run_into(self.out)
            return self.out
        if self.offsets or (self.scan and "order" in self.options):  # which may leave results unwritten
            result = self.x.zeros(self.x.array.shape if self.shape is None else self.shape, self.plan.result)
        else:
            result = self.x.empty(self.shape, self.plan.result)
        self.run(result)
        return result

    def finish(self) -> Any:
        result = self.filled()
        return result.given if result is self.out else result.result()

    def finish_runs(self, keys: Operand | None) -> Any:
        """A reduce by heads or keys, whose number of results is known only afterwards. `keys` asks for each one's."""
        assert self.shape is not None
        axis = len(self._along_segments(slice(None))) - 1
        room = self.out or self.x.empty(self.shape, self.plan.result)
        shape = tuple(room.array.shape)
        if (
            len(shape) != len(self.shape)
            or shape[:axis] + shape[axis + 1 :] != self.shape[:axis] + self.shape[axis + 1 :]
        ):
            needed = f"{self.shape}, but for axis {axis}" if self.axes else "a vector's"
            raise ValueError(f"out has shape {shape}, but must have {needed}")
        self.options["out_count"] = count = self.x.empty((), I64)
        found_keys = keys and keys.empty((shape[axis],), keys.type)
        if found_keys:
            self.options["out_keys"] = found_keys.holding(found_keys.array, self.options["keys"].type)
        if self.out is None:
            self.run(room)
        else:
            self._run_into(self.out)
        found = count.library.count(count.array)
        results = _first(room, axis, found) if self.out is None else self.out.given[self._along_segments(slice(found))]
        return (_first(found_keys, 0, found), results) if found_keys else results


def _first(room: Operand, axis: int, count: int) -> Any:
    """A copy, since a slice would keep all the room alive."""
    result = room.empty((*room.array.shape[:axis], count, *room.array.shape[axis + 1 :]), room.type)
    if room.library.has_memory:
        result.fill_from(room.part((slice(None),) * axis + (slice(count),)))
    return result.result()


def inits_of(init: Operand, plan: Plan) -> Operand:
    """An array of initial values, as the library takes it."""
    if init.type.kind > max(plan.result.kind, _types.SIGNED):
        raise TypeError(f"init has dtype {init.type.name}, but the result has {plan.result.name}")
    if plan.result.kind < FLOAT and init.type is not plan.result and init.library.has_memory:
        for op in ("min", "max"):
            _types.encoded(extreme(init, op), plan.result, "init")
    if plan.result is BOOL:
        return init.holding(init.copy(BOOL).array, plan.written)
    return init if init.type is plan.result else init.converted(plan.accumulator)


def extreme(x: Operand, op: str) -> int:
    """The least or the greatest of some integers and 0."""
    call = Call(False, x, None)
    call.choose_types(op, None, init=0)
    call.along(None, False)
    return int(call.filled().array.item())


def _check_exact(x: Operand) -> None:
    """The library's exact sum is of floats, so 64-bit integers must survive becoming those."""
    for op in ("min", "max") if x.type.kind < FLOAT and x.type.size == 8 and x.library.has_memory else ():
        if abs(found := extreme(x, op)) > MOST_EXACT:
            raise ValueError(
                f"{x.name} has the integer {found}, but op exact takes those up to 2^53. Op sum adds integers exactly"
            )
