"""Seeded inputs, the order written plainly, and the array libraries that this machine has."""

import functools
import importlib.util
import os
import zlib

import numpy as np
import pytest

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
DTYPES = ["bool", *INTEGERS, *FLOATS]


def generator():
    """Each test has its own sequence. TIERFOLD_TEST_SEED picks others."""
    test = os.environ["PYTEST_CURRENT_TEST"].rpartition("::")[2]
    return np.random.default_rng([int(os.environ.get("TIERFOLD_TEST_SEED", 0)), zlib.crc32(test.encode())])


def cases(count):
    return range(max(1, count * int(os.environ.get("TIERFOLD_TEST_EFFORT", 100)) // 100))


def values(rng, shape, dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return np.array(rng.choice([-1, 1], shape) * np.exp(rng.uniform(-0.2, 0.2, shape)), dtype)
    if dtype.kind == "b":
        return np.array(rng.random(shape) < rng.choice([0.05, 0.5, 0.95]))
    return np.array(rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True))


def strided(rng, dtype, rank):
    """An array whose axes are permuted, stepped and reversed at random."""
    shape = rng.integers(1, [2, 300, 40, 12, 6][rank], rank)
    steps = rng.choice([1, 1, 1, 2, -1, -3], rank)
    whole = values(rng, tuple(shape * abs(steps)), dtype)
    return whole[(*(slice(None, None, step) for step in steps), ...)].transpose(rng.permutation(rank))


def ordered_scan(x, combine=np.add):
    """The inclusive scan of docs/order.md, along the first axis. An item takes the nearest block on its left first."""
    result, places = x.copy(), np.arange(len(x))
    for size in (1 << level for level in range(len(x).bit_length())):
        right = places[places & size != 0]
        result[right] = combine(result[(right & -size) - 1], result[right])
    return result


def to_host(x):
    if type(x).__module__.startswith("torch"):
        return x.detach().cpu().numpy()
    return x.get() if type(x).__module__.startswith("cupy") else np.asarray(x)


def assert_same(got, expected):
    """The same type, shape and bits."""
    got, expected = to_host(got), to_host(expected)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(got, expected)
    assert got.tobytes() == expected.tobytes()


def module(name):
    if not importlib.util.find_spec(name):
        pytest.skip(f"{name} is not installed; see scripts/python.sh")
    return importlib.import_module(name)


def cuda_torch():
    torch = module("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch sees no GPU")
    return torch


def mover(library):
    """A function that copies a NumPy array to one of `library`."""
    if library == "numpy":
        return np.array
    if library == "cupy":
        cupy = module("cupy")
        if not cupy.cuda.is_available():
            pytest.skip("CuPy sees no GPU")
        return cupy.array
    torch = cuda_torch() if library == "torch-cuda" else module("torch")
    make = functools.partial(torch.tensor, device=library.removeprefix("torch-"))
    return lambda x: make(np.array(x))
