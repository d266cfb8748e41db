"""Every change of type is tierfold's own, comes as late as it can, and touches only what the call writes."""

import contextlib
import ctypes
import math
import platform

import numpy as np
import pytest
from model import DTYPES, FLOATS, INTEGERS, assert_same, module, to_host

import tierfold as tf

BYTES = np.uint8([255, 0, 2, 128, 1, 0, 0, 254])


def odd_bools(move):
    """As a 1-bit image loads."""
    moved = move(BYTES)
    return moved.view(move(np.zeros(1, bool)).dtype)


@pytest.mark.parametrize("op", ["sum", "prod", "min", "max", "argmin", "argmax", "and", "or", "xor", "logaddexp"])
def test_any_byte_but_zero_is_true(op, move):
    x, plain = odd_bools(move), BYTES != 0
    for part in slice(None), slice(2, 5):
        assert_same(tf.scan(x[part], op), tf.scan(plain[part], op))
        assert_same(tf.reduce(x[part], op), tf.reduce(plain[part], op))
        assert_same(tf.Stream(op, bool).scan(x[part]), tf.scan(plain[part], op))


def test_true_is_one_in_every_role(move):
    x, ones = odd_bools(move), move(np.ones(8))
    assert tf.sum(x) == 5 and tf.mean(x) == 5 / 8 and tf.reduce(x, "exact", dtype="f8") == 5
    for dtype in DTYPES:
        assert_same(tf.cumsum(x, dtype=dtype), np.cumsum(BYTES != 0, dtype=dtype))
    assert_same(tf.reduce(ones, heads=x), [2.0, 1, 1, 3, 1])
    assert_same(tf.reduce(ones, keys=x), [1.0, 1, 3, 2, 1])
    assert_same(tf.reduce(ones, keys=x, return_keys=True)[0], [True, False, True, False, True])
    assert_same(tf.linear_recurrence(x, ones), [1.0, 1, 2, 3, 4, 1, 1, 2])
    assert tf.reduce(ones, init=x[0]) == 9


def test_a_python_number_keeps_its_value_up_to_the_accumulator(move):
    ones, wide = move(np.ones(4000, "f2")), np.ones(4000, "f4")
    expected = tf.linear_recurrence(0.9999, wide)
    assert expected[-1] == pytest.approx((1 - 0.9999**4000) / 0.0001, rel=1e-4)
    assert_same(tf.linear_recurrence(0.9999, ones), expected.astype("f2"))
    assert_same(tf.linear_recurrence(0.9999, ones, dtype="f4"), expected)
    assert_same(tf.scan(ones, "affine", factors=0.9999), expected.astype("f2"))
    assert_same(tf.reduce(ones, "affine", factors=0.9999), expected[-1].astype("f2"))
    assert_same(tf.Stream("affine", "f2").scan(ones, factors=0.9999), expected.astype("f2"))
    assert_same(tf.Stream("affine", "f2").scan(ones, factors=np.float32(0.9999)), expected.astype("f2"))
    assert_same(tf.linear_recurrence(0.9999, move(wide), dtype="f8"), tf.linear_recurrence(0.9999, wide.astype("f8")))
    assert_same(tf.linear_recurrence(0.9999, ones, out=move(np.empty(4000, "f4"))), expected)

    expected = tf.linear_recurrence(wide, 1.0004)
    assert_same(tf.linear_recurrence(ones, 1.0004), expected.astype("f2"))
    assert_same(tf.linear_recurrence(ones, 1.0004, out=move(np.empty(4000, "f2"))), expected.astype("f2"))
    assert_same(tf.linear_recurrence(ones[:3], 0.1, dtype="f8"), tf.cumsum([0.1] * 3))


def test_a_slow_decay_of_bfloat16(torch):
    assert tf.linear_recurrence(0.999, torch.ones(4000, dtype=torch.bfloat16))[-1] == 980


def test_init_keeps_its_value_up_to_the_accumulator(move):
    x = move(np.float16([-2048]))
    assert tf.reduce(x, init=2049) == tf.Stream("sum", "f2", init=2049).reduce(x) == 1
    assert tf.reduce(move(np.float16([2**-10])), "prod", init=2**20) == 1024
    assert tf.linear_recurrence(2**-10, x * 0, init=2**20)[0] == 1024
    assert tf.reduce(move(np.float32([-1])), "exact", init=1 + 2**-40) == 2**-40
    assert tf.reduce(move(np.zeros(0, "f4")), init=2**60 + 2**36 + 1) == 2**60 + 2**37


def test_the_init_of_a_maximum_is_rounded_once(torch):
    nothing = torch.zeros(0, dtype=torch.bfloat16)
    for init, expected in (1 + 2**-8, 1), (1 + 2**-8 + 2**-40, 1 + 2**-7), (-1e300, -math.inf), (3 * 2**-134, 2**-132):
        assert tf.reduce(nothing, "max", init=init).item() == expected


def test_a_stream_does_not_round_its_factors():
    stream, ones = tf.Stream("affine", "f2"), np.ones(2, "f2")
    for factors in [0.9999] * 2, np.full(2, 0.9999, "f4"):
        with pytest.raises(TypeError, match="^factors .* Use a stream and chunks of float32"):
            stream.add(ones, factors=factors)
    assert stream.reduce(ones, factors=[0.5, 0.5]) == 1.5


def test_a_narrower_type_is_one_rounding_away(move):
    x = move(np.array([1 + 2**-11 + 2**-30]))
    assert_same(tf.sum(x, dtype="f2"), np.float16(1 + 2**-10))
    assert_same(tf.cumsum(x, out=move(np.zeros(1, "f2"))), np.float16([1 + 2**-10]))
    assert_same(tf.sum(move(np.array([2**60 + 2**36 + 1])), dtype="f4"), np.float32(2**60 + 2**37))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_floats_saturate_as_integers(dtype, move):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    x = move(np.array([math.nan, math.inf, -1e30, 2.9]))
    assert_same(tf.sum(x, (), dtype), np.array([0, most, least, 2], dtype))


@contextlib.contextmanager
def flushing():
    torch = module("torch")
    assert torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@contextlib.contextmanager
def rounding_towards_zero():
    libm = ctypes.CDLL("libm.so.6")
    assert libm.fesetround({"x86_64": 0xC00, "aarch64": 0xC00000}[platform.machine()]) == 0
    try:
        yield
    finally:
        libm.fesetround(0)


@pytest.mark.parametrize("mode, value", [(flushing, 1e-40), (rounding_towards_zero, 0.1)])
def test_the_threads_float_mode_changes_no_bit(mode, value, move):
    expected = np.float32([value])
    narrow, wide, zero, pulse = map(move, (expected, np.array([value]), np.zeros(1, "f4"), np.float32([1, 0])))
    with mode():
        results = [
            tf.scan(zero, init=value),
            tf.scan(zero, init=narrow[0]),
            tf.cumsum(wide, dtype="f4"),
            tf.cumsum(wide, out=move(np.zeros(1, "f4"))),
            tf.cumsum(tf.cumsum(narrow, dtype=bool), dtype="f4"),
            tf.linear_recurrence(value, pulse)[1:],
            tf.linear_recurrence(zero, value),
            tf.Stream("sum", "f4").scan([value]),
            tf.Stream("sum", "f4", init=value).scan(zero),
        ]
    assert_same(results.pop(4), np.float32([1]))
    for result in results:
        assert_same(result, expected)


def test_outputs_that_are_not_written_are_not_converted(move):
    x = move(np.int8([1, 2, 3, 4]))
    for dtype, old in ("i8", 1000), ("f8", 0.1), ("f4", math.nan):
        out = move(np.full(4, old, dtype))
        assert_same(tf.scan(x, dtype="i1", offsets=[1, 3], out=out), np.array([old, 2, 5, old], dtype))
        out = move(np.full(4, old, dtype))
        tf.reduce(x, dtype="i1", keys=[1, 1, 2, 2], out=out)
        assert_same(out, np.array([3, 7, old, old], dtype))


def test_nor_are_those_of_an_out_that_is_swapped_or_overlaps():
    out = np.full(4, 1000, ">i8")
    assert tf.scan(np.int8([1, 2, 3, 4]), dtype="i1", offsets=[1, 3], out=out).tolist() == [1000, 2, 5, 1000]
    x = np.arange(5)
    assert tf.scan(x[:4], offsets=[1, 3], out=x[1:]).tolist() == [1, 1, 3, 4]
    offsets = np.array([0, 1, 2])
    assert tf.scan([7, 8, 9], offsets=offsets, out=offsets).tolist() == [7, 8, 2]


def test_an_index_must_fit_out(move):
    x = move(np.arange(300.0).reshape(3, 100))
    assert_same(tf.argmax(x, 1, out=move(np.zeros(3, "i1"))), np.int8([99] * 3))
    assert_same(tf.reduce(x, "argmax", offsets=[0, 128], out=move(np.zeros(1, "i1"))), np.int8([127]))
    stream, out = tf.Stream("argmax"), move(np.zeros((3, 100), "i1"))
    for call in lambda: tf.scan(x, "argmax", (0, 1), out=out), lambda: stream.scan(x, out.reshape(-1)):
        with pytest.raises(TypeError, match="^out has dtype int8, which cannot hold every index up to 299"):
            call()
    assert stream.position == 0 and not out.any()


def test_exact_rounds_once_and_last(move):
    x = move(np.array([1e16 + 2, -1e16]))
    assert_same(tf.reduce(x, "exact", dtype="f4"), np.float32(2))
    assert_same(tf.Stream("exact", "f8", "f4").reduce(x), np.float32(2))
    assert_same(tf.reduce(move(np.int32([2**24 + 1, -(2**24)])), "exact", dtype="f4"), np.float32(1))
    assert_same(tf.reduce(move(np.array([2**53, 1, 1])), "exact", dtype="f8"), 2.0**53 + 2)
    x = move(np.array([1, 2**-24, 2**-80]))
    assert_same(tf.reduce(x, "exact", out=move(np.zeros((), "f4"))), np.float32(1 + 2**-23))
    with pytest.raises(ValueError, match="^x has the integer -9007199254740993"):
        tf.reduce(move(np.array([2**53, -(2**53) - 1])), "exact", dtype="f8")


@pytest.mark.parametrize("dtype", FLOATS)
def test_float_keys_compare_by_value(dtype, move):
    keys, ones = move(np.array([-0.0, 0.0, math.nan, -math.nan, 1], dtype)), move(np.ones(5, int))
    assert_same(tf.scan(ones, keys=keys), [1, 2, 1, 2, 1])
    found, counts = tf.reduce(ones, keys=keys, return_keys=True)
    assert_same(counts, [2, 2, 1])
    np.testing.assert_array_equal(to_host(found), [0, math.nan, 1])
