"""Matrix products: NumPy's rules for shapes and types, around one call of the library."""

from functools import partial
from typing import Any

import numpy as np

from . import _core, _devices
from ._arguments import common_shape
from ._dispatch import dispatched
from ._libraries.base import Shape
from ._operand import Operand, operands
from ._tracers import is_compiling, traceable
from ._types import F32, F64, FLOAT, TYPES, Type, promoted, type_of

_NUMPY_FLOATS = {np.dtype(name): TYPES[name].code for name in ("float16", "float32", "float64")}

_INTEGER_ADVICE = "Integer products are exact, so the @ operator gives the same bits anywhere; or pass dtype='float64'"
_COMPLEX_ADVICE = "Multiply the parts: matmul(a.real, b.real) - matmul(a.imag, b.imag) is the real one"


def product_shape(a: Shape, b: Shape) -> Shape:
    a, b = tuple(a), tuple(b)
    if not a or not b:
        raise ValueError(f"{'b' if a else 'a'} has no dimensions, but matmul needs at least one. Use * to scale")
    if a[-1] != b[-min(len(b), 2)]:
        raise ValueError(f"a has shape {a} and b has {b}, whose inner lengths differ")
    left, right = a[:-2], b[:-2]
    if left and right:
        try:
            left = common_shape(left, right)
        except ValueError:
            raise ValueError(f"a has shape {a} and b has {b}, whose leading axes do not broadcast together") from None
    return (left or right) + a[-2:-1] + (b[-1:] if len(b) > 1 else ())


def _types(a: Type, b: Type, dtype: Any) -> tuple[Type, Type]:
    """The type in which the library reads both factors, and that of the result."""
    read = promoted(a, b)
    if "complex" in read.name:
        raise TypeError(f"matmul takes real floats, but the factors are {read.name}. {_COMPLEX_ADVICE}")
    result = read if dtype is None else type_of(dtype, "dtype is")
    if result.kind != FLOAT:
        found = f"a and b have dtype {result.name}" if dtype is None else f"dtype is {result.name}"
        raise TypeError(f"matmul takes floats, but {found}. {_INTEGER_ADVICE}")
    widens = read.kind == FLOAT and result in (F32, F64) and read.size < result.size
    return read if widens else result, result


def _multiply(a: Operand, b: Operand, out: Operand) -> None:
    if a.library.has_memory:
        _core.matmul(a.device, a.queue, a.lend()[0], b.lend()[0], out.lend()[0], None, a.type.code, out.type.code)


@traceable
def matrix_product(a: Any, b: Any, out: Any, dtype: Any) -> Any:
    left, right = operands(a, b)
    read, result = _types(left.type, right.type, dtype)
    shape = product_shape(left.array.shape, right.array.shape)
    if out is None:
        fresh = left.empty(shape, result)
        _multiply(left.converted(read), right.converted(read), fresh)
        return fresh.result()

    target = left.output(out)
    if target.array.shape != shape:
        raise ValueError(f"out has shape {tuple(target.array.shape)}, but the result has {shape}")
    if target.type.kind != FLOAT:
        raise TypeError(f"out has dtype {target.type.name}, but the result is {result.name}")
    multiply = partial(_multiply, left.converted(read), right.converted(read))
    if target.library.has_memory and not target.try_writing(multiply, result):
        multiply(fresh := target.empty(None, result))
        target.write_from(fresh)
    return target.given


_product = dispatched(matrix_product, "matrix_product")


def _shortcut(a: Any, b: Any, out: Any) -> Any:
    """For NumPy arrays of one float type. It gives None at anything else, right or wrong, having written nothing."""
    code = _NUMPY_FLOATS.get(a.dtype)
    if not code or b.dtype is not a.dtype or a.ndim == b.ndim == 1:
        return None
    if out is not None and (type(out) is not np.ndarray or out.dtype is not a.dtype):
        return None
    try:
        result = np.empty(product_shape(a.shape, b.shape), a.dtype) if out is None else out
        _core.matmul(_devices.CPU, None, a, b, result, None, code, code)
    except ValueError:
        return None
    return result


def matmul(a: Any, b: Any, out: Any = None, *, dtype: Any = None) -> Any:
    """The matrix product, as numpy.matmul, of floats. Each output has the bits of vecdot of its row and column.

    `dtype` is the type of the result, to which the factors are converted first; by default their promoted type.
    16-bit floats are multiplied and summed in float32, and round once for each output.
    """
    is_plain = dtype is None and type(a) is type(b) is np.ndarray and not is_compiling()
    if is_plain and (result := _shortcut(a, b, out)) is not None:
        return result
    try:
        return _product(a, b, out, dtype)
    except TypeError:
        for name, dtype_given in ("a", getattr(a, "dtype", "")), ("b", getattr(b, "dtype", "")), ("dtype", dtype):
            if "complex" in str(dtype_given):
                raise TypeError(f"matmul takes real floats, but {name} is {dtype_given}. {_COMPLEX_ADVICE}") from None
        raise
