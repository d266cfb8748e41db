"""Operators and item types, and the types in which an operator reads and writes. The rules are NumPy's."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from . import _core

# In the order of tier_op, which counts from 1.
Operator: TypeAlias = Literal[
    "sum", "prod", "min", "max", "and", "or", "xor", "nansum", "nanmin", "nanmax",
    "argmin", "argmax", "mean", "affine", "logaddexp", "exact",
]  # fmt: skip
OPERATORS: dict[str, int] = {name: code for code, name in enumerate(get_args(Operator), 1)}

# A value of one kind can be stored as any later kind.
BOOLEAN, UNSIGNED, SIGNED, FLOAT = range(4)


@dataclass(frozen=True, eq=False, slots=True)
class Type:
    name: str
    code: int  # its tier_type
    kind: int
    size: int


TYPES = {
    item.name: item
    for item in [
        Type("bool", 14, BOOLEAN, 1),
        *(Type(f"int{8 << i}", 1 + i, SIGNED, 1 << i) for i in range(4)),
        *(Type(f"uint{8 << i}", 5 + i, UNSIGNED, 1 << i) for i in range(4)),
        Type("float16", 9, FLOAT, 2),
        Type("bfloat16", 10, FLOAT, 2),
        Type("float32", 11, FLOAT, 4),
        Type("float64", 12, FLOAT, 8),
    ]
}
BOOL, I8, U8, I64, U64 = (TYPES[name] for name in ("bool", "int8", "uint8", "int64", "uint64"))
BF16, F32, F64 = TYPES["bfloat16"], TYPES["float32"], TYPES["float64"]

_seen: dict[object, Type] = {}


def type_of(dtype: Any, subject: str) -> Type:
    """Takes a dtype of PyTorch, or whatever names one of NumPy. `subject` starts the message of a refusal."""
    try:
        return _seen[dtype]
    except (KeyError, TypeError):
        pass
    name = str(dtype).removeprefix("torch.")
    try:
        name = name if name in TYPES else np.dtype(dtype).name
    except (TypeError, ValueError, SyntaxError):
        name = repr(dtype)
    if name not in TYPES:
        raise TypeError(f"{subject} {name}, but tierfold takes bool, integers, and floats of 16 to 64 bits")
    _seen[dtype] = TYPES[name]
    return TYPES[name]


def promoted(a: Type, b: Type) -> Type:
    if a is b:
        return a
    return TYPES[np.promote_types(*(F32.name if each is BF16 else each.name for each in (a, b))).name]


@dataclass(frozen=True, slots=True)
class Plan:
    op: int
    read: Type  # an input of another type is first converted to this
    result: Type
    written: Type  # what the library takes the result for
    accumulator: Type  # a Python number is rounded to this, and no further
    init: bool | None = None  # where none is given

    def can_index(self, out: Type, index: int) -> bool:
        """Whether `out` holds the results of argmin or argmax up to this one. Other operators give no indices."""
        digits = {"float16": 11, "bfloat16": 8, "float32": 24, "float64": 53}.get(out.name, 8 * out.size - 1)
        return self.op not in (OPERATORS["argmin"], OPERATORS["argmax"]) or index < 1 << digits

    def check_index(self, out: Type, index: int) -> None:
        if not self.can_index(out, index):
            raise TypeError(f"out has dtype {out.name}, which cannot hold every index up to {index}")

    def start(self, init: float | None) -> tuple[bytes, int] | None:
        """The initial value as the library takes it."""
        value = self.init if init is None else init
        if value is None:
            return None
        return encoded(value, self.accumulator, "init"), (
            self.written if self.result is BOOL else self.accumulator
        ).code


def _default_result(op: str, x: Type) -> Type:
    if op in ("argmin", "argmax"):
        return I64
    if x.kind == FLOAT:
        return F32 if op == "exact" and x.size < 4 else x
    if op in ("sum", "nansum", "prod"):
        return U64 if x.kind == UNSIGNED else I64
    return F64 if op in ("mean", "affine", "logaddexp") else x


def _objection(op: str, result: Type) -> str | None:
    """What the operator needs, if it cannot give this type."""
    if op in ("argmin", "argmax"):
        return None if result is I64 else "int64"
    if op == "exact":
        return None if result in (F32, F64) else "float32 or float64"
    if op in ("and", "or", "xor"):
        return "integers or bool" if result.kind == FLOAT else None
    return "floats" if op in ("mean", "affine", "logaddexp") and result.kind != FLOAT else None


def _reads_directly(op: str, x: Type, result: Type) -> bool:
    if x is result or op in ("argmin", "argmax") or (op == "mean" and result is F64):
        return True
    return result.kind == (SIGNED if x is BOOL else x.kind) and result.size >= max(x.size, 4)


def _accumulator(op: str, result: Type) -> Type:
    if op == "exact":
        return F64
    computes = op in ("sum", "nansum", "prod", "mean", "affine", "logaddexp")
    return F32 if computes and result.kind == FLOAT and result.size < 4 else result


def check_operator(op: object) -> None:
    if not isinstance(op, str):
        raise TypeError(f"op must be the name of an operator, not {type(op).__name__}")
    if op not in OPERATORS:
        raise ValueError(f"op is {op!r:.60}, which is not one of {', '.join(OPERATORS)}")


def check_holds(out: Type, result: Type) -> None:
    if out.kind < result.kind:
        raise TypeError(f"out has dtype {out.name}, which cannot hold a result of {result.name}")


@cache
def plan(op: str, x: Type, dtype: Type | None, out: Type | None) -> Plan:
    """Without a dtype, the type of `out` is the one to compute in, if it holds every value of the input."""
    result = dtype or _default_result(op, x)
    if needed := _objection(op, result):
        raise TypeError(f"op {op} needs {needed}, but {'dtype is' if dtype else 'x has dtype'} {result.name}")
    # An exact sum is rounded once, to whichever type it ends in.
    if out and not dtype and (op == "exact" or promoted(x, out) is out) and not _objection(op, out):
        result = out
    if out:
        check_holds(out, result)

    if op == "exact":
        return Plan(OPERATORS[op], x if x.kind == FLOAT else F64, result, result, F64)
    read = x if _reads_directly(op, x, result) else result
    if result is not BOOL:
        return Plan(OPERATORS[op], read, result, result, _accumulator(op, result))
    # The library writes bytes, and its results for no items would be neither 0 nor 1.
    if op in ("prod", "and", "min", "nanmin"):
        return Plan(OPERATORS["and"], read, result, U8, result, True)
    return Plan(OPERATORS["xor" if op == "xor" else "or"], read, result, U8, result, False)


def encoded(value: float, item: Type, name: str) -> bytes:
    """A number as one item. A float is rounded once, and an integer must fit."""
    try:
        if item.kind == FLOAT:
            return _core.encode(value, item.code)
        if value == int(value) and (item is not BOOL or value in (0, 1)):
            return int(value).to_bytes(item.size, "little", signed=item.kind == SIGNED)
    except (OverflowError, ValueError):
        pass
    raise ValueError(f"{name} does not fit the dtype {item.name}")
