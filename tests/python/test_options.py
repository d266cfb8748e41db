"""Every operator and option of reduce and scan, and linear_recurrence."""

import math
from fractions import Fraction

import numpy as np
import pytest
from model import assert_same, cases, ordered_scan, to_host, values

import tierfold as tf

INF, NAN = math.inf, math.nan


@pytest.mark.parametrize(
    "op, x, expected, absent",
    [
        ("sum", [3, 5, 6], [3, 8, 14], 0),
        ("prod", [3, 5, 6], [3, 15, 90], 1),
        ("min", [5.0, 3, NAN], [5.0, 3, NAN], INF),
        ("max", [3.0, 5, NAN], [3.0, 5, NAN], -INF),
        ("and", [3, 5, 6], [3, 1, 0], -1),
        ("or", [3, 5, 8], [3, 7, 15], 0),
        ("xor", [3, 5, 6], [3, 6, 0], 0),
        ("nansum", [3, NAN, 6], [3.0, 3, 9], 0),
        ("nanmin", [5, NAN, 3], [5.0, 5, 3], NAN),
        ("nanmax", [3, NAN, 6], [3.0, 3, 6], NAN),
        ("argmin", [5.0, 3, 3], [0, 1, 1], -1),
        ("argmax", [3, 5, 6], [0, 1, 2], -1),
        ("logaddexp", [-INF, 2, -INF], [-INF, 2, 2], -INF),
        ("min", [True, False, True], [True, False, False], True),
        ("max", [False, True, False], [False, True, True], False),
        ("and", [True, False, True], [True, False, False], True),
        ("xor", [True, True, True], [True, False, True], False),
    ],
)
def test_operators(op, x, expected, absent, move):
    x, expected = move(np.array(x)), np.array(expected)
    assert_same(tf.scan(x, op), expected)
    assert_same(tf.reduce(x, op), expected[-1])
    assert_same(tf.scan(x, op, exclusive=True), np.array([absent, *expected[:-1]], expected.dtype))
    assert_same(tf.reduce(x[:0], op), np.array(absent, expected.dtype))


def test_mean_and_exact(move, rng):
    assert_same(tf.reduce(move(np.array([1, 2], "i1")), "mean"), 1.5)
    assert_same(tf.reduce(move(np.array([1e16, 99, -5e15, -5e15])), "exact"), 99.0)
    assert_same(tf.reduce(move(np.ones(3001, "f2")), "exact"), np.float32(3001))
    x = np.ldexp(values(rng, (3, 500), "f8"), rng.integers(-60, 60, (3, 500)))
    assert_same(tf.reduce(move(x), "exact", axis=1), [math.fsum(row) for row in x])


def test_segments_are_folded_each_alone(move, rng):
    for _ in cases(20):
        lengths = rng.integers(1, 40, rng.integers(1, 30))
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        x = values(rng, offsets[-1], "f4")
        keys = np.repeat(np.arange(len(lengths)) % 2 + 0.5, lengths)
        heads = np.isin(np.arange(len(x)), offsets)
        pieces = np.split(x, offsets[1:-1])
        for name, marks in ("offsets", offsets), ("heads", heads), ("keys", keys):
            cut = {name: move(marks) if rng.integers(2) else marks.tolist()}
            assert_same(tf.reduce(move(x), **cut), [ordered_scan(piece)[-1] for piece in pieces])
            assert_same(tf.scan(move(x), **cut), np.concatenate([ordered_scan(piece) for piece in pieces]))
            backwards = [ordered_scan(piece[::-1])[::-1] for piece in pieces]
            assert_same(tf.scan(move(x), reverse=True, **cut), np.concatenate(backwards))


def test_segment_length(move):
    x = move(np.arange(6).reshape(2, 3))
    assert_same(tf.reduce(x, segment_length=4), [6, 9])
    assert_same(tf.scan(x, segment_length=np.int8(4), init=10), [10, 11, 13, 16, 14, 19])
    assert_same(tf.reduce(x[:0], segment_length=4), np.zeros(0, int))


def test_offsets_may_be_narrow_strided_and_partial(move):
    x = move(np.array([1.0, 2, 3, 4]))
    assert_same(tf.reduce(x, offsets=move(np.array([0, 1, 1, 3], "u1"))), [1.0, 0, 5])
    assert_same(tf.reduce(x, "max", offsets=move(np.array([0, 9, 0, 9, 4], "i4"))[::2]), [-INF, 4])
    assert_same(tf.reduce(x, offsets=[2]), np.zeros(0))
    assert_same(tf.scan(x, offsets=[1, 3]), [0.0, 2, 5, 0])
    for dtype in "f8", "f4":
        assert_same(tf.scan(x, offsets=[1, 3], out=move(np.full(4, 7, dtype))), np.array([7, 2, 5, 7], dtype))


def test_runs_give_their_keys_and_fill_the_start_of_out(move):
    x, keys = move(np.array([1.0, 2, 3, 4])), move(np.array([5, 5, 8, 5], "i2"))
    found, sums = tf.reduce(x, keys=keys, return_keys=True)
    assert_same(found, np.array([5, 8, 5], "i2"))
    assert_same(sums, [3.0, 3, 4])
    for dtype in "f8", "f4":
        out = move(np.full(5, 7, dtype))
        assert len(tf.reduce(x, keys=keys, out=out)) == 3
        assert_same(out, np.array([3, 3, 4, 7, 7], dtype))
    assert_same(tf.reduce(x[:0], heads=[]), np.zeros(0))


def test_scan_along_several_axes_or_none(move, rng):
    x = values(rng, (3, 4, 5), "f4")
    expected = ordered_scan(x.transpose(0, 2, 1).reshape(15, 4)).reshape(3, 5, 4).transpose(0, 2, 1)
    assert_same(tf.scan(move(x), axis=(2, 0)), expected)
    assert_same(tf.scan(move(x), axis=()), x)


def test_init(move):
    x = move(np.array([[1, 2], [3, 4]], "i1"))
    assert_same(tf.scan(x, axis=1, init=10, exclusive=True), [[10, 11], [10, 13]])
    assert_same(tf.reduce(x, init=2**62 + 1), 2**62 + 11)
    assert_same(tf.reduce(x, "min", init=move(np.array(-128))), np.int8(-128))
    assert_same(tf.reduce(move(np.zeros(0, "f2")), "max", init=0.1), np.float16(0.1))
    assert_same(tf.reduce(move(np.zeros(0, "u8")), init=2**64 - 1), np.uint64(2**64 - 1))


def test_threads_and_devices_change_no_bit(rng):
    x = values(rng, 1 << 19, "f4")
    for threads in 1, 2, 5:
        assert_same(tf.scan(x, threads=threads), ordered_scan(x))
    for device in "lockstep", "lockstep:64":
        assert_same(tf.scan(x[:3000], device=device), ordered_scan(x[:3000]))
        assert "64" in tf.describe(device) or device == "lockstep"
    assert tf.describe() != tf.describe("lockstep")


def test_the_last_route_has_a_name():
    tf.sum(np.ones(1 << 16))
    on_cpu = tf.last_route()
    tf.scan(np.ones((40, 40)), axis=0, device="lockstep")
    assert on_cpu and tf.last_route() not in ("", on_cpu)


def affine(left, right):
    return np.stack([right[:, 0] * left[:, 0], right[:, 0] * left[:, 1] + right[:, 1]], 1)


def test_linear_recurrence_follows_the_order(move, rng):
    a, b = values(rng, (2, 3, 301), "f4")
    expected = np.stack([ordered_scan(np.stack(pair, 1), affine)[:, 1] for pair in zip(a, b, strict=True)])
    assert_same(tf.linear_recurrence(move(a), move(b)), expected)
    assert_same(tf.linear_recurrence(move(a).T, move(b).T, axis=0), expected.T)
    assert_same(tf.linear_recurrence(move(a[:, ::-1]), move(b[:, ::-1]), reverse=True), expected[:, ::-1])
    assert_same(tf.scan(move(b), "affine", axis=1, factors=move(a)), expected)
    assert_same(tf.reduce(move(b), "affine", axis=1, factors=move(a)), expected[:, -1])

    h = Fraction(3)
    for factor, term in zip(a[0], b[0], strict=True):
        h = Fraction(float(factor)) * h + Fraction(float(term))
    assert to_host(tf.linear_recurrence(move(a[0]), move(b[0]), dtype="f8", init=3))[-1] == pytest.approx(h, rel=1e-10)


def test_linear_recurrence_broadcasts_and_promotes(move):
    ones = move(np.ones(3, "f4"))
    assert_same(tf.linear_recurrence(0.5, ones), np.array([1, 1.5, 1.75], "f4"))
    assert_same(tf.scan(ones, "affine", factors=0.5), np.array([1, 1.5, 1.75], "f4"))
    assert_same(tf.linear_recurrence(ones, 2), np.array([2, 4, 6], "f4"))
    assert_same(tf.linear_recurrence([2, 2, 2], ones), [1.0, 3, 7])
    assert_same(tf.linear_recurrence(move(np.array([[0.0], [2.0]])), ones), [[1.0, 1, 1], [1, 3, 7]])
    assert_same(tf.linear_recurrence(move(np.array([True, False, True])), ones), np.array([1, 1, 2], "f4"))
    assert_same(tf.linear_recurrence(0.5, move(np.array([4, 0]))), [4.0, 2])
    assert_same(tf.linear_recurrence([2, 2], 1), [1.0, 3])
