"""Stream: chunks, merges and pickles give the bits of one call."""

import copy
import math
import pickle

import numpy as np
import pytest
from model import assert_same, to_host, values

import tierfold as tf


def chunks(rng, x):
    return np.split(x, np.sort(rng.integers(0, len(x), 6)))


@pytest.mark.parametrize(
    "op, dtype", [("sum", "f4"), ("sum", "u1"), ("prod", "f2"), ("argmax", "f8"), ("logaddexp", "i2"), ("min", "bool")]
)
@pytest.mark.parametrize("exclusive", [False, True])
def test_chunks_and_pickles_change_no_bit(op, dtype, exclusive, move, rng):
    x = values(rng, 3001, dtype)
    stream, parts = tf.Stream(op, dtype), []
    for chunk in chunks(rng, x):
        parts.append(to_host(stream.scan(move(chunk), exclusive=exclusive)))
        stream = pickle.loads(pickle.dumps(stream))
    assert_same(np.concatenate(parts), tf.scan(x, op, exclusive=exclusive))
    assert_same(stream.reduce(), tf.reduce(x, op))
    assert stream.position == len(x)


def test_reverse_init_factors_and_out(rng):
    a, b = values(rng, (2, 1000), "f4")
    stream, out = tf.Stream("affine", "f4", "f8", init=2, reverse=True), np.empty(1000)
    for part in slice(700, None), slice(1, 700), slice(1):
        stream.scan(b[part], out[part], factors=a[part])
    assert_same(out, tf.linear_recurrence(a, b, dtype="f8", init=2, reverse=True))
    stream = tf.Stream("affine")
    stream.add([1, 1], factors=0.5)
    assert stream.reduce() == 1.5


@pytest.mark.parametrize("op", ["sum", "mean", "exact"])
def test_parts_merge(op, move, rng):
    x = values(rng, 5000, "f8")
    streams, position = [], 0
    for chunk in chunks(rng, x):
        streams.append(tf.Stream(op, position=position))
        streams[-1].add(move(chunk))
        position += len(chunk)
    while len(streams) > 1:
        i = rng.integers(len(streams) - 1)
        streams[i].merge(streams.pop(i + 1))
    assert_same(streams[0].reduce(), math.fsum(x) if op == "exact" else tf.reduce(x, op))


def test_a_copy_goes_its_own_way():
    stream = tf.Stream("sum", "i1")
    assert stream.reduce([1, 2]) == 3
    assert [each.reduce([4]) for each in (copy.copy(stream), copy.deepcopy(stream), stream)] == [7, 7, 7]


def test_a_pickle_of_the_first_release_loads():
    saved = (
        "8004955f000000000000008c0874696572666f6c64948c0653747265616d949394298194288c0373756d948c07666c6f6174333294"
        "6805432c74696572666f6c640100010b0b00040000000000000000000300000000000000000040400000404084bb4b0e947494622e"
    )
    stream = pickle.loads(bytes.fromhex(saved))
    assert (stream.position, stream.reduce([4])) == (3, np.float32(10))


def test_a_refusal_changes_nothing():
    stream, later = tf.Stream("sum", "i2"), tf.Stream("sum", "i2", position=5)
    stream.add([1, 2])
    for call, error, cause in [
        (lambda: stream.add(np.ones(2, "i4")), TypeError, "chunk has dtype int32, but the stream takes int16"),
        (lambda: stream.add([0.5]), TypeError, "chunk has dtype float64"),
        (lambda: stream.add([40000]), TypeError, "chunk has dtype int64"),
        (lambda: stream.scan([1], np.zeros(2, int)), ValueError, "out has shape"),
        (lambda: stream.scan([1], np.zeros(1, bool)), TypeError, "out has dtype bool"),
        (lambda: stream.merge(later), ValueError, "not neighbours"),
        (lambda: stream.merge(stream), ValueError, "other is this"),
        (lambda: stream.merge(tf.Stream("max", "i2", position=2)), ValueError, "other is <Stream max"),
        (lambda: stream.merge(3), TypeError, "other must be"),
        (lambda: later.reduce([1]), ValueError, "^the stream starts at position 5"),
        (lambda: tf.Stream(position=-1), ValueError, "position is -1"),
        (lambda: tf.Stream(position=1, init=1), ValueError, "^init is only"),
        (lambda: tf.Stream("xor"), TypeError, "op xor needs integers"),
        (lambda: pickle.loads(pickle.dumps(stream).replace(b"\2\0\0\0\0", b"\3\0\0\0\0")), ValueError, "damaged"),
    ]:
        with pytest.raises(error, match=cause):
            call()
    assert (stream.position, stream.reduce(), later.position) == (2, 3, 5)
