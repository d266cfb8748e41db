"""The named functions agree with NumPy: integers exactly, floats within the error bound of the order."""

import math
import warnings

import numpy as np
import pytest
from model import DTYPES, FLOATS, assert_same, cases, strided, to_host, values

import tierfold as tf

REDUCES = ["sum", "prod", "mean", "min", "max", "argmin", "argmax"]
SCANS = ["cumsum", "cumprod"]


def random_axis(rng, name, rank):
    if not rank or rng.random() < 0.25:
        return None
    if name in REDUCES[:5] and rng.random() < 0.4:
        return tuple(int(d) - rank * int(rng.integers(2)) for d in rng.permutation(rank)[: rng.integers(rank + 1)])
    return int(rng.integers(-rank, rank))


def assert_close(name, got, x, arguments):
    """Each addition or product errs by half a unit. A sum is log2(n) of them deep, and a product has n."""
    peer = getattr(np, name)
    wide = x.astype(np.longdouble)
    exact = peer(wide, **arguments)
    unit, last_unit = np.finfo(np.promote_types(got.dtype, np.float32)).eps, np.finfo(got.dtype).eps
    steps = x.size if "prod" in name else math.log2(x.size) + 2
    bound = steps * unit * peer(abs(wide), **arguments) + last_unit * abs(exact) + np.finfo(got.dtype).tiny
    assert np.all((abs(got - exact) <= bound) | (abs(exact) > np.finfo(got.dtype).max))


@pytest.mark.parametrize("name", REDUCES + SCANS)
def test_results_have_numpys_types_shapes_and_values(name, rng):
    for case in cases(480):
        x = strided(rng, DTYPES[case % len(DTYPES)], int(rng.integers(5)))
        arguments = {"axis": random_axis(rng, name, x.ndim)}
        if name in REDUCES:
            arguments["keepdims"] = bool(rng.integers(2))
        with np.errstate(all="ignore"):
            expected = getattr(np, name)(x, **arguments)
        got = getattr(tf, name)(x, **arguments)
        assert (type(got), got.dtype, got.shape) == (type(expected), expected.dtype, expected.shape)
        if got.dtype.kind == "f" and name not in ("min", "max"):
            assert_close(name, got, x, arguments)
        else:
            assert_same(got, expected)


@pytest.mark.parametrize("name", REDUCES + SCANS + ["cummin", "cummax", "logcumsumexp"])
def test_every_library_gives_the_same_bytes(name, move, rng):
    """Subclasses of ndarray take the general path, so for NumPy this holds the shortcut to it."""
    for case in cases(60):
        x = strided(rng, DTYPES[case % len(DTYPES)], int(rng.integers(4)))
        axis = random_axis(rng, name, x.ndim)
        moved = move(x)
        got = getattr(tf, name)(moved.view(np.recarray) if move is np.array else moved, axis)
        assert_same(got, getattr(tf, name)(x, axis))
        if move is not np.array:
            assert type(got) is type(moved) and got.device == moved.device


@pytest.mark.parametrize("name", ["sum", "prod", "cumsum", "cumprod"])
def test_dtype_converts_the_input_first(name, move, rng):
    for given in DTYPES:
        x = rng.integers(0, 3, (2, 5)).astype(given)
        for dtype in DTYPES:
            assert_same(getattr(tf, name)(move(x), 1, dtype), getattr(np, name)(x, 1, dtype))


def test_dtype_has_numpys_spellings():
    for dtype in float, int, bool, "f4", "<i2", np.float16, np.longlong, np.dtype("uint8"):
        assert_same(tf.sum([1, 2], dtype=dtype), np.sum([1, 2], dtype=dtype))
    assert_same(tf.mean(np.arange(4, dtype="i2"), dtype="f4"), np.float32(1.5))


@pytest.mark.parametrize("name", REDUCES + SCANS)
def test_out_is_filled_and_returned(name, move, rng):
    x = rng.integers(1, 4, (4, 4)).astype("f4")
    expected = getattr(np, name)(x, axis=1)
    for dtype in ["int64", "int32"] if "arg" in name else FLOATS:
        whole = move(np.full((*expected.shape, 2), 7, dtype))
        out = whole[..., 0]
        assert getattr(tf, name)(move(x), axis=1, out=out) is out
        assert_same(out, expected.astype(dtype))
        assert np.all(to_host(whole)[..., 1] == 7)
    out = move(np.zeros((), "i8" if "arg" in name else "f4"))
    if name in REDUCES:
        assert getattr(tf, name)(move(x), out=out) is out
        assert_same(out, getattr(np, name)(x))


def test_a_wider_out_is_the_accumulator(move):
    x = move(np.array([2**24, 1], "f4"))
    assert tf.sum(x, out=move(np.zeros((), "f8"))) == 2**24 + 1
    assert tf.sum(x, dtype="f4", out=move(np.zeros((), "f8"))) == 2**24


def test_out_may_be_the_input_or_overlap_it(move):
    x = move(np.arange(10.0))
    tf.cumsum(x, out=x)
    assert_same(x, np.cumsum(np.arange(10.0)))
    x = move(np.arange(10.0))
    tf.cumsum(x[:-1], out=x[1:])
    assert_same(x[1:], np.cumsum(np.arange(9.0)))
    x = move(np.ones((3, 3)))
    tf.sum(x, axis=0, out=x[0])
    assert_same(x[0], np.full(3, 3.0))


def outcome(function, x, axis):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = to_host(function(x, axis=axis))
        except (ValueError, TypeError) as error:
            return type(error)
    return result.dtype, result.shape, str(result), any("empty slice" in str(each.message) for each in caught)


@pytest.mark.parametrize("name", REDUCES + SCANS)
@pytest.mark.parametrize("dtype", ["bool", "int8", "float32"])
def test_empty_input_and_bad_axes_act_as_in_numpy(name, dtype, move):
    for shape in (0,), (0, 3), (3, 0), (0, 0), (2, 0, 3), (2, 2):
        x = np.zeros(shape, dtype)
        for axis in [None, 0, 1, -1, 3, -4, 0.5, *([(), (0, 1), (0, 0)] if name in REDUCES[:5] else [])]:
            expected = outcome(getattr(np, name), x, axis)
            assert outcome(getattr(tf, name), move(x), axis) == expected, (shape, axis)


def test_scalars():
    assert_same(tf.sum(3), np.int64(3))
    assert_same(tf.sum(np.float32(3), axis=0), np.float32(3))
    assert_same(tf.cumsum(np.array(2.5), axis=-1), [2.5])
    assert_same(tf.argmax(True), np.int64(0))


def test_running_extremes_and_logarithms(rng):
    x = values(rng, (5, 70), "f8") * 800
    x[2, 30] = np.nan
    assert_same(tf.cummin(x, 1), np.minimum.accumulate(x, 1))
    assert_same(tf.cummax(x, 0), np.maximum.accumulate(x, 0))
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(tf.logcumsumexp(x, 1), np.logaddexp.accumulate(x, 1), rtol=1e-14)
    np.testing.assert_allclose(tf.logcumsumexp([0, 0]), [0, math.log(2)], rtol=1e-15)
