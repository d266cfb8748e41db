""".npy files: types, layouts, axes, operators and damage."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from harness import array_from, assert_same_bits, lines, noise, ordered_scan, refusal, run, saved, written


def npy_bytes(dictionary, data=b""):
    return b"\x93NUMPY\x01\x00" + len(dictionary).to_bytes(2, "little") + dictionary.encode() + data


def with_shape(shape, data=b""):
    return npy_bytes(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}\n", data)


def as_bytes(array, **options):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, **options)
    return file.getvalue()


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"])
def test_types_and_byte_orders_follow_numpy(code, order):
    x = np.array([100, 0, 100, 101], order + code)
    assert_same_bits(array_from("scan", saved(x)), np.cumsum(x))
    assert_same_bits(array_from("reduce", "-", stdin=as_bytes(x)), np.sum(x))


@pytest.mark.parametrize("order", "CF")
def test_any_byte_but_zero_is_true(order):
    x = np.array([[255, 0], [2, 128]], np.uint8, order=order).view(bool)
    assert lines("reduce", saved(x)) == lines("reduce", "-", stdin=as_bytes(x)) == ["3"]
    assert lines("scan", "in.npy", "--axis", 0, "--reverse") == ["2,1", "1,1"]
    assert lines("reduce", "in.npy", "--axis", 1, "--op", "and") == ["0", "1"]


def test_a_second_array_in_the_file_gets_a_warning():
    content = as_bytes(np.ones(2)) * 2
    for source in written(content, "in.npy"), "-":
        assert lines("reduce", source, stdin=content, warning="more follows its array") == ["2"]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_versions(version):
    assert lines("reduce", written(as_bytes(np.arange(5.0), version=version), "in.npy")) == ["10"]


def test_python_2_shape_and_unaligned_data():
    content = with_shape("(2L,)", np.ones(2).tobytes())
    assert (len(content) - 16) % 8
    assert lines("reduce", written(content, "no-extension")) == ["2"]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(37,), (9, 1), (11, 7), (7, 40), (5, 6, 7)])
def test_every_axis_has_the_order_of_a_vector(shape, order):
    x = np.asarray(noise(shape), order=order)
    assert_same_bits(array_from("scan", saved(x)), ordered_scan(x.ravel()))
    for axis in range(x.ndim):
        expected = np.apply_along_axis(ordered_scan, axis, x)
        assert_same_bits(array_from("scan", "in.npy", "--axis", axis), expected)
        assert_same_bits(array_from("reduce", "-", "--axis", axis - x.ndim, stdin=as_bytes(x)), expected.take(-1, axis))
        backwards = np.flip(np.apply_along_axis(ordered_scan, axis, np.flip(x, axis)), axis)
        assert_same_bits(array_from("scan", "in.npy", "--axis", axis, "--reverse"), backwards)


@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (3, 0), (2, 0, 3)])
def test_scalar_and_empty_arrays(shape):
    x = np.full(shape, 7.0)
    saved(x)
    for axis in [None, *range(x.ndim)]:
        option = [] if axis is None else ["--axis", axis]
        assert_same_bits(array_from("reduce", "in.npy", *option), x.sum(axis))
        assert_same_bits(array_from("scan", "in.npy", *option), x.cumsum(axis))


def test_a_matrix_prints_as_rows():
    saved(np.arange(6).reshape(2, 3))
    assert lines("scan", "in.npy", "--axis", 1) == ["0,1,3", "3,7,12"]
    assert lines("reduce", "in.npy", "--axis", 0) == ["3", "5", "7"]


@pytest.mark.parametrize(
    "op, expected",
    {"prod": 6 * 200 * 7, "min": 6, "max": 200, "and": 0, "or": 207, "xor": 201, "nansum": 213}.items(),
)
def test_integer_operators(op, expected):
    assert lines("reduce", saved(np.array([6, 200, 7], "u1")), "--op", op) == [str(expected)]


@pytest.mark.parametrize(
    "values, options, expected",
    [
        ([1, np.nan, 3], "reduce --op max", "nan"),
        ([1, np.nan, 3], "reduce --op nanmax", "3"),
        ([1, np.nan, 3], "scan --op nanmin", "1 1 1"),
        ([1e16, 99, -5e15, -5e15], "reduce", "100"),
        ([1e16, 99, -5e15, -5e15], "reduce --op exact", "99"),
        ([-np.inf, 2.0], "scan --op logaddexp", "-inf 2"),
        ([1, 2], "reduce --op mean", "1.5"),
        ([3.0, 1, 2], "reduce --op argmin", "1"),
        ([1, 5, 2, 0], "scan --op argmax --reverse", "1 1 2 3"),
        ([1, 2, 3], "scan --exclusive --init 10", "10 11 13"),
        ([1, 2, 3], "scan --exclusive --reverse --init -1", "4 2 -1"),
        (np.array([100, 100], "i1"), "reduce --out-type i8", "-56"),
        (np.array([0.1], "f4"), "reduce --out-type f64", "0.10000000149011612"),
        ([[0.5, 1], [0.5, 1], [2, 3]], "scan --op affine --init 2", "2 2 7"),
        ([[0.5, 1], [0.5, 1], [2, 3]], "scan --op affine --reverse", "2.25 2.5 3"),
        (np.asfortranarray([[[0.5, 4], [0.5, 1]], [[2, 3], [2, 1]]]), "reduce --op affine --axis 1", "3 7"),
    ],
)
def test_operators_and_options(values, options, expected):
    assert lines(*options.split(), saved(values)) == expected.split()


@pytest.mark.parametrize(
    "content, cause",
    [
        (as_bytes(np.ones(4))[:-1], "truncated: its shape needs 32 bytes of data, but the file has 31"),
        (as_bytes(np.ones(4))[:40], "truncated inside its .npy header"),
        (with_shape("(1000000000000,)"), "truncated"),
        (with_shape("(4294967296, 4294967296)"), "overflows"),
        (with_shape("(99999999999999999999,)"), "overflows"),
        (with_shape("(-1,)"), "damaged"),
        (with_shape((1,) * 33), "more than 32 dimensions"),
        (npy_bytes("{'descr': '<f8', 'shape': ()}"), "no 'fortran_order'"),
        (b"\x93NUMPY\x04\x00\x00\x00", "version 4.0"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "damaged"),
        (as_bytes(np.array([1, None])), "pickled"),
        (as_bytes(np.ones(2, complex)), "complex"),
        (as_bytes(np.ones(2, "f4,i4")), "structured"),
        (as_bytes(np.array(["a"])), "strings"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(content, cause):
    message = refusal("reduce", written(content, "bad.npy"))
    assert "bad.npy" in message and cause in message
    assert cause in refusal("reduce", "-", stdin=content)


def test_other_files_named_npy():
    assert "pickle" in refusal("reduce", written(pickle.dumps([1.0]), "bad.npy"))
    assert "truncated" in refusal("reduce", written("", "bad.npy"))


def test_each_changed_header_byte_gives_a_result_or_a_message():
    whole = as_bytes(np.ones((2, 2)))
    for position in range(6, whole.index(b"}") + 1):
        Path("in.npy").write_bytes(whole[:position] + b"9" + whole[position + 1 :])
        result = run("reduce", "in.npy")
        assert (result.returncode, result.stdout, result.stderr.count(b"\n")) in [(0, b"4\n", 0), (1, b"", 1)], position


def test_requests_that_the_array_cannot_meet():
    saved(np.ones((2, 3)))
    assert "--axis 2 is out of range" in refusal("reduce", "in.npy", "--axis", 2)
    assert "--axis -3 is out of range" in refusal("reduce", "in.npy", "--axis", -3)
    assert "last axis of 2" in refusal("reduce", "in.npy", "--op", "affine")
    assert "--column needs a table" in refusal("reduce", "in.npy", "--column", "a", status=2)
    assert "--missing needs a table" in refusal("reduce", "in.npy", "--missing", 1, status=2)
    assert "holds f64" in refusal("reduce", "in.npy", "--type", "f32", status=2)
    assert "--op xor from f64" in refusal("reduce", "in.npy", "--op", "xor", status=2)
