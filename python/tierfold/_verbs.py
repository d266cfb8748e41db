"""reduce and scan, which reach every operator and option of the C library."""

from typing import Any

from ._arguments import Array, Axis
from ._devices import device_for
from ._fold import Call
from ._operand import Operand
from ._shortcut import REDUCES, shortcut
from ._types import Operator, check_operator


def _prepare(call: Call, op: str, axis: Axis, dtype: Any, keepdims: bool, init: Any, factors: Any, **cuts: Any) -> None:
    call.choose_types(op, dtype, factors)
    if init is not None:
        call.start_from(init)
    given = [name for name, value in cuts.items() if value is not None]
    if not given:
        call.along(axis, keepdims)
    elif others := given[1:] + ["axis"] * (axis is not None) + ["keepdims"] * bool(keepdims):
        raise ValueError(f"{given[0]} and {others[0]} cannot be given together")
    else:
        call.cut(given[0], cuts[given[0]])


def reduce(
    x: Array,
    op: Operator = "sum",
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    init: Array | None = None,
    segment_length: int | None = None,
    offsets: Array | None = None,
    heads: Array | None = None,
    keys: Array | None = None,
    return_keys: bool = False,
    factors: Array | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """Combines the items of `x` with an operator, in the one order that gives the same bits on every device.

    `axis`, `dtype`, `out` and `keepdims` are NumPy's. No items give `init`, or else the operator's neutral value.
    In place of `axis`, one of these cuts the items, in row-major order, into segments with one result each:

        segment_length  segments of that length; the last may be shorter
        offsets         segment s is x[offsets[s]:offsets[s + 1]], as with the indptr of a sparse matrix
        heads           a flag for each item; the first item and each true flag start a segment
        keys            a key for each item; a segment is a run of equal keys. `return_keys` gives (keys, results).

    `init` is a number that starts every segment. `factors` is the `a` of "affine": h[i] = a[i] * h[i - 1] + x[i].
    `device` runs host arrays elsewhere, such as on "cuda:0", and `threads` is the most that the CPU uses.
    """
    check_operator(op)
    plain = device is None and init is segment_length is offsets is heads is keys is factors is threads is None
    if plain and not return_keys:
        return REDUCES[op](x, axis, dtype, out, keepdims)
    if return_keys and keys is None:
        raise ValueError("return_keys needs keys")
    call = Call(False, Operand(x, "x"), out)
    marks = None if keys is None else call.x.companion(keys, "keys")
    cuts = {"segment_length": segment_length, "offsets": offsets, "heads": heads, "keys": marks}
    _prepare(call, op, axis, dtype, keepdims, init, factors, **cuts)
    where = device_for(call.x, device, threads)
    if heads is keys is None:
        return call.finish(where)
    return call.finish_runs(where, marks if return_keys else None)


def scan(
    x: Array,
    op: Operator = "sum",
    axis: Axis = None,
    dtype: object = None,
    out: Array | None = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    init: Array | None = None,
    segment_length: int | None = None,
    offsets: Array | None = None,
    heads: Array | None = None,
    keys: Array | None = None,
    factors: Array | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The running result at each item of `x`. Each has the bits of a reduce of the items up to it.

    `exclusive` leaves each item out of its own result, and `reverse` counts from the last. Without `axis` the result
    is a vector, as with numpy.cumsum. Items outside `offsets` give 0, or leave `out` as it was. `out` may be `x`.
    The other arguments are those of reduce.
    """
    check_operator(op)
    if device is None and init is segment_length is offsets is heads is keys is factors is threads is None:
        return shortcut(True, op, bool(exclusive), bool(reverse))(x, axis, dtype, out, False)
    call = Call(True, Operand(x, "x"), out)
    call.options.update(exclusive=exclusive, reverse=reverse)
    cuts = {"segment_length": segment_length, "offsets": offsets, "heads": heads, "keys": keys}
    _prepare(call, op, axis, dtype, False, init, factors, **cuts)
    return call.finish(device_for(call.x, device, threads))
