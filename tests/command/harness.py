"""Runs the command named by $TIERFOLD, and restates the order of a sum to check it against."""

import os
import subprocess
from pathlib import Path

import numpy as np

TIERFOLD = os.environ["TIERFOLD"]
SANITIZED = os.environ.get("TIERFOLD_SANITIZED") == "1"


def run(*arguments, stdin=b"", **options):
    data = stdin.encode() if isinstance(stdin, str) else stdin
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run([TIERFOLD, *map(str, arguments)], input=data, stderr=subprocess.PIPE, timeout=120, **options)


def lines(*arguments, warning=None, **options):
    """The output of a run that must succeed, with nothing but the given warning on standard error."""
    result = run(*arguments, **options)
    errors = result.stderr.decode()
    assert result.returncode == 0, errors
    assert warning in errors if warning else errors == ""
    return result.stdout.decode().splitlines()


def refusal(*arguments, status=1, **options):
    """The one-line message of a run that must fail."""
    result = run(*arguments, **options)
    message = result.stderr.decode()
    assert result.returncode == status, message
    assert not result.stdout
    assert message.startswith("tierfold: ") and message.count("\n") == 1 + message.count("warning:"), message
    return message


def array_from(*arguments, **options):
    assert lines(*arguments, "-o", "out.npy", **options) == []
    return np.load("out.npy")


def saved(array, name="in.npy"):
    np.save(name, array)
    return name


def written(content, name="in.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def ordered_scan(x):
    """The inclusive sum scan of a vector in the order of docs/order.md."""
    levels = (len(x) - 1).bit_length()
    result = np.zeros(1 << levels, x.dtype)
    result[: len(x)] = x
    for level in range(levels):  # the right half of each aligned block takes the total of its left half
        halves = result.reshape(-1, 2, 1 << level)
        halves[:, 1] += halves[:, 0, -1:]
    return result[: len(x)]


def noise(shape, dtype=np.float32):
    """Values whose sum depends on the order. The seed is fixed, so a failure repeats."""
    return np.random.default_rng(1).standard_normal(shape).astype(dtype)


def assert_same_bits(actual, expected):
    expected = np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert np.array_equal(np.frombuffer(actual.tobytes(), np.uint8), np.frombuffer(expected.tobytes(), np.uint8))
