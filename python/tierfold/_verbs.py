"""reduce and scan, which reach every operator and option of the C library."""

from typing import Any

from ._arguments import Array, Axis
from ._fold import fold
from ._shortcut import REDUCES, shortcut
from ._types import Operator, check_operator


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
    if return_keys and keys is None:
        raise ValueError("return_keys needs keys")
    if device is None and init is segment_length is offsets is heads is keys is factors is threads is None:
        return REDUCES[op](x, axis, dtype, out, keepdims)
    cuts: dict[str, Any] = {"segment_length": segment_length, "offsets": offsets, "heads": heads, "keys": keys}
    options: dict[str, Any] = {
        "init": init,
        "factors": factors,
        "return_keys": return_keys,
        "device": device,
        "threads": threads,
    }
    return fold(x, axis, dtype, out, keepdims, scan=False, op=op, **options, **cuts)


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
    cuts: dict[str, Any] = {"segment_length": segment_length, "offsets": offsets, "heads": heads, "keys": keys}
    options: dict[str, Any] = {"init": init, "factors": factors, "device": device, "threads": threads}
    return fold(x, axis, dtype, out, scan=True, op=op, exclusive=exclusive, reverse=reverse, **options, **cuts)
