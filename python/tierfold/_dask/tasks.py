"""What the workers run. No task changes its inputs, which other tasks share, and which a scheduler may use again.

A task sees its chunk with the reduced axes merged into one, `job.axis`. A segment that lies in one chunk is a call in
memory. One that spans several has a stream in each, and those are merged.
"""

import math
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from .._call import Call
from .._cuts import partition
from .._fold import fold
from .._libraries.base import Shape
from .._masked import NEVER_MASKED, is_masked, passed_over, unmasked
from .._operand import operand
from .._stream import Stream
from .._types import F32, FLOAT, TYPES, Operator, promoted

# Some items of a chunk, along the axis.
Place: TypeAlias = Any

EVERY, BACKWARDS = slice(None), slice(None, None, -1)

EXACT_BYTES = 552  # in the state of one exact sum


@dataclass(frozen=True)
class Job:
    scan: bool
    op: Operator
    axis: int
    dtype: Any  # as the caller gave it
    read: str  # the types of the streams
    result: str
    exclusive: bool
    reverse: bool
    ddof: float

    @property
    def divides(self) -> bool:
        """A stream of means takes no mask, which any chunk may bring. So a real mean is a sum, over a count."""
        return self.op == "mean" and TYPES[self.result].kind == FLOAT

    def index(self, place: Place) -> tuple[Any, ...]:
        return (*[EVERY] * self.axis, place)

    def stream(self, shape: Shape, position: int, init: Any = None) -> Stream:
        options: dict[str, Any] = {"position": position, "init": None if position else init, "ddof": self.ddof}
        if self.divides:
            return Stream(
                "sum", self.read, promoted(TYPES[self.result], F32).name, axis=self.axis, shape=shape, **options
            )
        return Stream(self.op, self.read, self.result, axis=self.axis, shape=shape, **options)

    def starts(self, init: Any, segments: int | slice) -> Any:
        """The part of `init` for some segments. An array has one value for each of those, or one for all."""
        if not np.ndim(init):
            return init
        if init.shape[self.axis] == 1:
            segments = EVERY if isinstance(segments, slice) else 0
        return init[self.index(segments)]


@dataclass(frozen=True)
class Chunk:
    """Each array has the shape of x, or no dimensions."""

    x: Any
    factors: Any = None
    where: Any = None
    heads: Any = None  # where they differ from line to line

    def part(self, job: Job, place: Place) -> "Chunk":
        return Chunk(*[each[job.index(place)] if np.ndim(each) else each for each in vars(self).values()])

    def width(self, job: Job) -> Shape:
        return (*self.x.shape[: job.axis], *self.x.shape[job.axis + 1 :])


@dataclass
class Parts:
    """For each segment that a chunk has items of: those items, and the position of the first in its segment."""

    places: dict[int, tuple[Place, int]]
    ends: dict[int, int] = field(default_factory=dict)  # the items of each group so far


@dataclass
class Tally:
    """The streams of some neighbouring chunks, by segment."""

    op: Operator
    width: Shape
    is_masked: bool = False
    streams: dict[int, Stream] = field(default_factory=dict)
    counts: dict[int, Any] = field(default_factory=dict)  # of the items that no mask leaves out, in each line or in all

    def __sizeof__(self) -> int:
        """A guess, by which a scheduler moves and spills it."""
        sizes = [
            EXACT_BYTES if self.op == "exact" else 8 * each.position.bit_length() for each in self.streams.values()
        ]
        return math.prod(self.width) * sum(sizes) + 1024 * len(sizes)


def _broadcast(x: Any, shape: Shape) -> Any:
    if is_masked(x) and x.shape != shape:
        return np.ma.masked_array(np.broadcast_to(x.data, shape), np.broadcast_to(np.ma.getmaskarray(x), shape))
    return x if np.shape(x) == shape else np.broadcast_to(x, shape)


def read(order: Shape, shape: Shape, merged: Shape, x: Any, factors: Any, where: Any, heads: Any) -> Chunk:
    """Broadcasts blocks to `shape`, puts their axes in `order`, and merges the reduced ones."""

    def lay_out(block: Any) -> Any:
        return None if block is None else np.asanyarray(_broadcast(block, shape)).transpose(order).reshape(merged)

    return Chunk(lay_out(x), lay_out(factors) if np.ndim(factors) else factors, lay_out(where), lay_out(heads))


def restore(order: Shape, shape: Shape, block: Any) -> Any:
    """Undoes read() for the result of a scan."""
    return block.reshape([shape[d] for d in order]).transpose(np.argsort(order))


def join_blocks(axis: int, *blocks: Any) -> Any:
    return (np.ma if any(map(is_masked, blocks)) else np).concatenate(blocks, axis)


def split(size: int | None, ends: dict[int, int], groups: Any) -> Parts:
    """The parts of a chunk by group. `ends` has the items of each before it, and is moved on."""
    found = partition(np.ravel(groups), size)
    places: dict[int, tuple[Place, int]] = {}
    for group in np.flatnonzero(np.diff(found.offsets)).tolist():
        items = found.order[found.offsets[group] : found.offsets[group + 1]]
        first, last, position = int(items[0]), int(items[-1]), ends.get(group, 0)
        places[group] = slice(first, last + 1) if last - first < len(items) else items, position
        ends[group] = position + len(items)
    return Parts(places)


def split_after(size: int | None, before: Parts, groups: Any) -> Parts:
    ends = dict(before.ends)
    return Parts(split(size, ends, groups).places, ends)


def in_memory(job: Job, segments: slice, cuts: dict[str, Any], chunk: Chunk, init: Any, groups: Any = None) -> Any:
    """Whole segments, or with no `cuts`, one."""
    if groups is not None:
        cuts = cuts | {"groups": np.ravel(groups)}
    if chunk.heads is not None:
        cuts = {"heads": chunk.heads}
    options: dict[str, Any] = {"exclusive": job.exclusive, "reverse": job.reverse, "ddof": job.ddof, **cuts}
    options |= {"init": job.starts(init, segments), "factors": chunk.factors, "where": chunk.where}
    return fold(chunk.x, job.axis, job.dtype, None, not (cuts or job.scan), scan=job.scan, op=job.op, **options)


def _streamed(job: Job, chunk: Chunk, place: Place) -> Chunk:
    """Some items as a stream takes them: in its type and direction, and with no masked array."""
    chunk = chunk.part(job, place)
    if job.reverse:
        chunk = chunk.part(job, BACKWARDS)
    x, factors, where = chunk.x, chunk.factors, chunk.where
    if not job.scan:
        x, factors, where = unmasked(x, factors, where)
    elif is_masked(x):
        x = passed_over(fold, x, job.op, job.dtype) if x.mask.any() else x.data
    call = Call(job.scan, operand(x, "x"), None)
    call.choose_types(job.op, job.dtype, factors)
    return Chunk(call.x.array, call.options["factors"].array if np.ndim(factors) else factors, where)


def summarise(job: Job, parts: Parts, chunk: Chunk, init: Any) -> Tally:
    tally = Tally(job.op, chunk.width(job), is_masked(chunk.x) or is_masked(chunk.factors))
    for segment, (place, position) in parts.places.items():
        items = _streamed(job, chunk, place)
        tally.streams[segment] = stream = job.stream(tally.width, position, job.starts(init, segment))
        stream.add(items.x, factors=items.factors, where=items.where)
        tally.counts[segment] = items.x.shape[job.axis]
        if items.where is not None:
            tally.counts[segment] = fold(items.where, job.axis, scan=False, op="count_nonzero")
    return tally


def _copy(job: Job, width: Shape, stream: Stream) -> Stream:
    """Far quicker than a pickle."""
    copy = job.stream(width, stream.position)
    copy.merge(stream)
    return copy


def merge(job: Job, *tallies: Tally) -> Tally:
    total = Tally(job.op, tallies[0].width, any(each.is_masked for each in tallies))
    own = set()
    for tally in tallies:
        for segment, stream in tally.streams.items():
            total.counts[segment] = total.counts.get(segment, 0) + tally.counts[segment]
            if (before := total.streams.setdefault(segment, stream)) is stream:
                continue
            if segment not in own:
                own.add(segment)
                total.streams[segment] = _copy(job, total.width, before)
            total.streams[segment].merge(stream)
    return total


def _mean(job: Job, total: Any, count: Any) -> Any:
    """As docs/order.md defines it."""
    with np.errstate(all="ignore"):
        mean = np.divide(total, count, dtype=np.float64).astype(total.dtype)
    return operand(np.where(np.isnan(mean), mean.dtype.type("nan"), mean), "mean").converted(TYPES[job.result]).array


def finish(job: Job, segments: range | None, tally: Tally, init: Any) -> Any:
    """The results of a reduce for some segments, or for all up to the last that has items."""
    segments = range(max(tally.streams, default=-1) + 1) if segments is None else segments
    shape = (*tally.width[: job.axis], len(segments), *tally.width[job.axis :])
    results, mask = np.empty(shape, job.result), np.empty(shape, bool)
    for place, segment in enumerate(segments):
        stream = tally.streams.get(segment) or job.stream(tally.width, 0, job.starts(init, segment))
        count = tally.counts.get(segment, 0)
        results[job.index(place)] = _mean(job, stream.reduce(), count) if job.divides else stream.reduce()
        mask[job.index(place)] = count == 0
    has_mask = tally.is_masked and init is None and job.op not in NEVER_MASKED
    return np.ma.masked_array(results, mask) if has_mask else results


def scan(job: Job, parts: Parts, chunk: Chunk, init: Any, before: Tally | None) -> Any:
    """A chunk's part of a scan, given the tally of all that come before it."""
    width = chunk.width(job)
    result = np.empty(chunk.x.shape, job.result)
    for segment, (place, position) in parts.places.items():
        items = _streamed(job, chunk, place)
        if before and position:
            stream = _copy(job, width, before.streams[segment])
        else:
            stream = job.stream(width, 0, job.starts(init, segment))
        out = result[job.index(place)]
        ordered = out[job.index(BACKWARDS)] if job.reverse else out
        stream.scan(items.x, ordered, exclusive=job.exclusive, factors=items.factors)
        if not isinstance(place, slice):
            result[job.index(place)] = out
    return np.ma.masked_array(result, np.ma.getmaskarray(chunk.x).copy()) if is_masked(chunk.x) else result
