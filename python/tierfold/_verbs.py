"""reduce and scan, which reach every operator and option of the C library."""

from typing import Any

from ._arguments import Array, Axis
from ._cuts import Partition
from ._dispatch import dispatched
from ._fold import fold
from ._shortcut import REDUCES, shortcut
from ._types import Operator, check_operator

_fold = dispatched(fold, "fold")


def _cuts(groups: Any, size: int | None, **cuts: Any) -> dict[str, Any]:
    """A partition is offsets and an order."""
    if not isinstance(groups, Partition):
        return cuts | {"groups": groups, "size": size}
    if cuts["offsets"] is not None:
        raise ValueError("offsets and groups cannot be given together")
    if size not in (None, groups.size):
        raise ValueError(f"size is {size}, but groups is a partition into {groups.size}")
    return cuts | {"offsets": groups.offsets, "order": groups.order}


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
    groups: Array | Partition | str | None = None,
    size: int | None = None,
    return_keys: bool = False,
    factors: Array | None = None,
    where: Array | None = None,
    ddof: float = 0,
    device: str | None = None,
    threads: int | None = None,
    dim: Any = None,
    skipna: bool | None = None,
) -> Any:
    """Combines the items of `x` with an operator, in the one order that gives the same bits on every device.

    `axis`, `dtype`, `out` and `keepdims` are NumPy's. No items give `init`, or else the operator's neutral value.
    One of these cuts the items along `axis`, or else all in row-major order, into segments with one result each:

        segment_length  segments of that length; the last may be shorter
        offsets         segment s is x[offsets[s]:offsets[s + 1]], as with the indptr of a sparse matrix
        heads           a flag for each item; the first item and each true flag start a segment
        keys            a key for each item; a segment is a run of equal keys. `return_keys` gives (keys, results).
        groups          an index in [0, size) for each item, in any order; or what partition() has made of those

    `init` starts every segment: a number, or an array with one for each line or for each result. `factors` multiplies
    x in "dot", "exact" and the averages, and is the `a` of "affine": h[i] = a[i] * h[i - 1] + x[i]. `where` is a mask
    of the items that count, and `ddof` is for variances.
    `device` runs host arrays elsewhere, such as on "cuda:0", and `threads` is the most that the CPU uses.
    `dim` and `skipna` are for the objects of xarray, where `groups` is whatever their groupby takes.
    """
    check_operator(op)
    if return_keys and keys is None:
        raise ValueError("return_keys needs keys")
    is_whole = segment_length is offsets is heads is keys is groups is size is None
    is_plain = is_whole and device is init is factors is threads is dim is skipna is None
    if is_plain and (result := REDUCES[op](x, axis, dtype, out, keepdims, ddof, where)) is not None:
        return result
    cuts = _cuts(groups, size, segment_length=segment_length, offsets=offsets, heads=heads, keys=keys)
    options: dict[str, Any] = {
        "init": init,
        "factors": factors,
        "where": where,
        "ddof": ddof,
        "return_keys": return_keys,
        "device": device,
        "threads": threads,
        "labels": {"dim": dim, "skipna": skipna},
    }
    return _fold(x, axis, dtype, out, keepdims, scan=False, op=op, **options, **cuts)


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
    groups: Array | Partition | str | None = None,
    size: int | None = None,
    factors: Array | None = None,
    device: str | None = None,
    threads: int | None = None,
    dim: Any = None,
    skipna: bool | None = None,
) -> Any:
    """The running result at each item of `x`. Each has the bits of a reduce of the items up to it.

    `exclusive` leaves each item out of its own result, and `reverse` counts from the last. Without `axis` the result
    is a vector, as with numpy.cumsum. Items outside `offsets` give 0, or leave `out` as it was. `out` may be `x`.
    `heads` may differ from line to line, if it broadcasts to x, or has the axes of x up to `axis`.
    The other arguments are those of reduce.
    """
    check_operator(op)
    is_whole = segment_length is offsets is heads is keys is groups is size is None
    if is_whole and device is init is factors is threads is dim is skipna is None:
        result = shortcut(True, op, bool(exclusive), bool(reverse))(x, axis, dtype, out, False)
        if result is not None:
            return result
    cuts = _cuts(groups, size, segment_length=segment_length, offsets=offsets, heads=heads, keys=keys)
    options: dict[str, Any] = {"init": init, "factors": factors, "device": device, "threads": threads}
    options["labels"] = {"dim": dim, "skipna": skipna}
    return _fold(x, axis, dtype, out, scan=True, op=op, exclusive=exclusive, reverse=reverse, **options, **cuts)
