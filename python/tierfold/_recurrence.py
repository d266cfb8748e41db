"""The general path of linear_recurrence, whose two arguments may each be an array, a list or a number."""

from typing import Any

from . import _types
from ._arguments import Axis
from ._fold import Call
from ._libraries.base import Shape
from ._operand import NUMBERS, PLAIN, Operand, operand
from ._tracers import traceable
from ._types import type_of


def _common_shape(a: Shape, b: Shape) -> Shape:
    """numpy.broadcast_shapes would turn a tracer's symbolic sizes into constants."""
    if a == b:
        return a
    pairs = list(zip((1,) * (len(b) - len(a)) + tuple(a), (1,) * (len(a) - len(b)) + tuple(b), strict=True))
    if any(m != 1 and n != 1 and m != n for m, n in pairs):
        raise ValueError(f"a has shape {tuple(a)} and b has {tuple(b)}, which do not broadcast together")
    return tuple([n if m == 1 else m for m, n in pairs])


@traceable
def recurrence(a: Any, b: Any, axis: Axis, dtype: Any, out: Any, init: Any, reverse: bool) -> Any:
    """The result is in the library of b, or of a if only that is an array."""
    factors: Operand | float
    narrower = None
    if isinstance(b, NUMBERS):
        # So that b keeps its value, the whole call is made in the accumulator's type.
        factors = operand(a, "a")
        wanted = None if dtype is None else type_of(dtype, "dtype is")
        plan = _types.plan("affine", factors.type, wanted, None if out is None else factors.output(out).type)
        terms = factors.constant(b, plan.accumulator, "b")
        dtype, narrower = plan.accumulator.name, plan.result
    elif isinstance(b, PLAIN) and not isinstance(a, PLAIN):
        factors = operand(a, "a")
        terms = factors.companion(b, "b")
    else:
        terms = operand(b, "b")
        factors = a if isinstance(a, NUMBERS) else terms.companion(a, "a")
    if isinstance(factors, Operand):
        terms = terms.broadcast(_common_shape(factors.array.shape, terms.array.shape))

    call = Call(True, terms, out)
    call.options["reverse"] = reverse
    call.choose_types("affine", dtype, factors, init)
    call.along(axis, False)
    return call.filled().converted(narrower).result() if narrower and out is None else call.finish()
