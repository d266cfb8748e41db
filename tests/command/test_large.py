"""Inputs of several chunks give the bits of one call, and larger ones need no more memory."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest
from harness import SANITIZED, array_from, assert_same_bits, lines, noise, ordered_scan, refusal, saved, written

MEMORY_LIMIT = 128 << 20
limited = pytest.mark.skipif(SANITIZED, reason="AddressSanitizer cannot start under a limit on address space")


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))


@pytest.mark.parametrize("source", ["in.npy", "-"])
@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_a_long_vector(source, dtype):
    x = noise(2_500_001)
    content = Path(saved(x.astype(dtype))).read_bytes()
    expected = ordered_scan(x)
    assert_same_bits(array_from("scan", source, stdin=content), expected)
    assert_same_bits(array_from("reduce", source, stdin=content), expected[-1])
    assert_same_bits(array_from("scan", source, "--reverse", stdin=content), ordered_scan(x[::-1])[::-1])
    assert array_from("reduce", source, "--op", "argmax", stdin=content) == x.argmax()
    assert array_from("scan", source, "--op", "argmax", "--reverse", stdin=content)[0] == x.argmax()


def test_a_long_table():
    x = noise((140_001, 2))
    text = "a,b\r\n" + "".join(f"{a!r},{b!r}\r\n" for a, b in x.tolist())
    options = [written(text), "--type", "f32"]
    assert_same_bits(array_from("scan", *options), np.apply_along_axis(ordered_scan, 0, x))
    assert_same_bits(array_from("reduce", *options, "--axis", 1), x[:, 0] + x[:, 1])
    header, *backwards = lines("scan", *options, "--reverse")
    assert header == "a,b"
    assert_same_bits(np.loadtxt(backwards, "f4", delimiter=","), np.apply_along_axis(ordered_scan, 0, x[::-1])[::-1])
    assert "line 140003: 'oops'" in refusal("reduce", written(text + "1,oops\r\n"))


@pytest.mark.parametrize("delimiter", " ,")
def test_a_line_longer_than_any_buffer(delimiter):
    assert lines("reduce", "-", stdin=delimiter.join(["1.25"] * 2_000_000)) == ["2500000"]


def test_a_reverse_scan_of_text_says_where_it_lacks_room():
    environment = {**os.environ, "TMPDIR": "missing"}
    assert "temporary file in missing" in refusal("scan", "-", "--reverse", stdin="1\n" * 300_000, env=environment)


@limited
@pytest.mark.parametrize("arguments", ["reduce", "scan", "scan --reverse"])
def test_an_array_larger_than_memory(arguments):
    x = np.lib.format.open_memmap("in.npy", "w+", np.float64, (MEMORY_LIMIT // 8 + 1,))  # a sparse file
    x[0], x[-1] = 1, 2
    x.flush()
    lines(*arguments.split(), "in.npy", "--threads", 2, "-o", "out.npy", preexec_fn=limit_memory)
    result = np.load("out.npy", mmap_mode="r").ravel()
    assert (result[0], result[-1]) == {"reduce": (3, 3), "scan": (1, 3), "scan --reverse": (3, 2)}[arguments]
    os.remove("out.npy")


@limited
def test_a_column_larger_than_memory():
    count = MEMORY_LIMIT // 8
    assert lines("reduce", "-", "--threads", 2, stdin=b"1\n" * count, preexec_fn=limit_memory) == [str(count)]
