"""The forms that an array may take, and that none is copied without need."""

import array
import collections
import ctypes
import itertools
import tracemalloc
import types

import numpy as np
import pytest
from model import assert_same, module, ordered_scan, values

import tierfold as tf
from tierfold import _core, _devices


def test_python_sequences():
    for x in [1, 2, 3], (1, 2, 3), range(1, 4), [[1], [2], [3]], array.array("h", [1, 2, 3]), [True, 2, np.int8(3)]:
        assert_same(tf.cumsum(x), [1, 3, 6])
    assert_same(tf.sum([]), 0.0)


def test_lists_of_large_integers_keep_every_digit():
    assert_same(tf.sum([1, 2**63]), np.uint64(2**63 + 1))
    assert_same(tf.sum([[np.uint64(2**60)], np.array([-1])]), np.int64(2**60 - 1))
    assert_same(tf.reduce([1, 1, 1], keys=(5, 2**63, 2**63 + 1)), [1, 1, 1])
    assert tf.Stream("sum", "u8").reduce([1, 2**63]) == 2**63 + 1
    with pytest.raises(TypeError, match="fit neither int64 nor uint64"):
        tf.sum([-1, 2**63])


class Variable:
    """As netCDF4's."""

    def __init__(self, x):
        self.x = x

    def __array__(self, dtype=None, copy=None):
        return self.x


class Indexed:
    """As a variable of several netCDF files."""

    def __init__(self, x):
        self.x = x

    def __len__(self):
        return len(self.x)

    def __getitem__(self, index):
        return self.x[index]


def in_netcdf(x):
    dataset = module("netCDF4").Dataset(f"{id(x)}{x.count()}.nc", "w", diskless=True)
    variable = dataset.createVariable("x", x.dtype, [dataset.createDimension("t", len(x))])
    variable[:] = x
    return variable


def in_dask(x):
    module("dask")
    return module("dask.array").from_array(x, chunks=2)


HOLDERS = {
    "itself": lambda x: x,
    "variable": Variable,
    "indexed": Indexed,
    "netcdf": in_netcdf,
    "dask": in_dask,
    "list": lambda x: [x, x],
    "items": list,
    "deep": lambda x: ([Variable(x)], collections.deque([x])),
}


@pytest.mark.filterwarnings("ignore:numpy.ndarray size changed")  # netCDF4's import
@pytest.mark.parametrize("holder", HOLDERS)
def test_a_mask_is_never_dropped(holder):
    hold = HOLDERS[holder]
    assert tf.mean(hold(np.ma.masked_array([1.0, 2, 6], False))) == 3
    x = hold(np.ma.masked_array([1.0, 2, 6], [0, 0, 1]))
    readers = [tf.mean, tf.cumsum, tf.Stream().add, lambda x: tf.linear_recurrence(x, 1), lambda x: tf.scan(1, keys=x)]
    if holder == "itself":
        assert (tf.mean(x), tf.cumsum(x).tolist(), tf.Stream().reduce(x)) == (1.5, [1, 3, None], 3)
        readers = readers[3:]
    if holder == "dask":
        assert (tf.mean(x).compute(), tf.cumsum(x).compute().tolist()) == (1.5, [1, 3, None])
        readers = [tf.Stream().add, lambda x: tf.linear_recurrence(x, 1).compute()]
    for call in readers:
        with pytest.raises(TypeError, match="has masked items"):
            call(x)


def test_a_scan_passes_over_masked_integers():
    x = np.ma.masked_array([1, 2, 3], [0, 1, 0])
    assert tf.logcumsumexp(x).compressed().tolist() == tf.logcumsumexp([1, 3]).tolist()


def test_read_only_and_broadcast(rng):
    x = values(rng, 100, "f4")
    assert_same(tf.cumsum(np.frombuffer(x.tobytes(), "f4")), ordered_scan(x))
    assert_same(tf.cumsum(np.broadcast_to(x, (3, 100)), axis=1), [ordered_scan(x)] * 3)


def test_byte_swapped_and_unaligned(rng):
    x = values(rng, 100, "f8")
    packed = np.zeros(100, [("flag", "u1"), ("x", "f8")])["x"]
    shifted = np.zeros(801, "u1")[1:].view("f8")
    for odd in np.zeros(100, ">f8"), packed, shifted:
        odd[:] = x
        assert_same(tf.cumsum(odd), ordered_scan(x))
        assert tf.cumsum(x, out=odd) is odd
        assert_same(odd.astype("f8"), ordered_scan(x))


def test_options_reach_the_general_path():
    assert_same(tf.scan(np.array([1, 2, 3], ">i8"), exclusive=True, reverse=True), [5, 3, 0])


def test_mapped_files(tmp_path):
    out = np.memmap(tmp_path / "sums", "f4", "w+", shape=5)
    assert tf.cumsum(np.ones(5, "f4"), out=out) is out
    result = tf.cummax(np.memmap(tmp_path / "sums", "f4", "r"), axis=0)
    assert type(result) is np.ndarray and result.tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "float32"])
def test_nothing_is_copied(dtype):
    x = np.ones((1000, 1000), dtype)[::-1, ::2].T
    x.flags.writeable = False
    out = np.empty(x.shape, tf.sum(x[:1]).dtype)
    tracemalloc.start()
    tf.sum(x, axis=0), tf.max(x, axis=(0, 1)), tf.mean(x), tf.scan(x, axis=1, reverse=True, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.size // 4


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_a_plain_reduce_lays_its_result_out_as_numpy_does(order):
    x = np.arange(120.0).reshape(2, 3, 4, 5).transpose(order)[:, ::-1]
    for axis, keepdims in itertools.product([0, 2, (1, 3)], [False, True]):
        result, expected = tf.sum(x, axis, keepdims=keepdims), np.sum(x, axis, keepdims=keepdims)
        assert_same(result, expected)
        assert result.squeeze().strides == expected.squeeze().strides and result.flags.owndata


def test_a_broadcast_array_gives_a_row_major_result():
    assert tf.sum(np.broadcast_to(np.ones((2, 4)), (3, 2, 4)), 1).flags.c_contiguous


def test_a_scan_keeps_the_layout_of_its_input():
    assert tf.cumsum(np.ones((3, 4), order="F"), axis=0).flags.f_contiguous


def test_narrow_floats_accumulate_in_f32(move):
    assert_same(tf.cumsum(move(np.ones(3000, "f2")))[-1], np.float16(3000))


def test_bfloat16_in_numpy(rng):
    bfloat16 = module("ml_dtypes").bfloat16
    x = values(rng, 1000, "f4").astype(bfloat16)
    assert_same(tf.cumsum(x), ordered_scan(x.astype("f4")).astype(bfloat16))
    assert_same(tf.scan(x[::-1], reverse=True, dtype="f4")[::-1], ordered_scan(x.astype("f4")))


def test_bfloat16_in_pytorch(torch, rng):
    x = torch.tensor(values(rng, 1000, "f4")).bfloat16()
    expected = torch.tensor(ordered_scan(x.float().numpy()))
    assert torch.equal(tf.cumsum(x), expected.bfloat16())
    assert torch.equal(tf.cumsum(x, dtype=torch.float32), expected)


def test_lazily_negated_tensors(torch):
    assert tf.sum(torch.tensor([1 + 2j, 3j]).conj().imag) == -5


def test_tensors_that_need_no_gradient_here(torch):
    weights = torch.nn.Parameter(torch.ones(3))
    with torch.no_grad():
        assert tf.sum(weights) == 3
    with torch.inference_mode():
        assert tf.cumsum(weights, out=torch.empty(3)).tolist() == [1, 2, 3]


def test_autograd_notices_a_write_to_out(torch):
    saved = torch.ones(3)
    product = saved * torch.ones(3, requires_grad=True)
    tf.cumsum(saved, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.sum().backward()


def test_host_libraries_mix(torch):
    result = tf.reduce(torch.ones(4), offsets=np.array([0, 1, 4]))
    assert isinstance(result, torch.Tensor) and result.tolist() == [1, 3]
    assert tf.cumsum(torch.ones(2), out=np.empty(2, "f8")).tolist() == [1, 2]
    assert tf.cumsum(np.ones(2), out=torch.empty(2)).tolist() == [1, 2]


class OnlyDLPack:
    def __init__(self, x):
        self.x = x

    def __dlpack__(self, **options):
        return self.x.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.x.__dlpack_device__()


class WithNamespace(OnlyDLPack):
    def __array_namespace__(self):
        return types.SimpleNamespace(from_dlpack=lambda x: WithNamespace(np.from_dlpack(x)))


def test_other_libraries_come_through_dlpack():
    x = np.arange(4.0)[::-1]
    assert_same(tf.cumsum(OnlyDLPack(x)), [3.0, 5, 6, 6])
    assert_same(tf.cumsum(WithNamespace(x)).x, [3.0, 5, 6, 6])


class Narrowing(OnlyDLPack):
    """As JAX by default."""

    dtype = np.dtype("i4")

    def __array_namespace__(self):
        return types.SimpleNamespace(from_dlpack=lambda x: Narrowing(x.astype("i4")), int32=np.int32, int64=np.int64)


def test_a_result_stays_numpys_rather_than_be_narrowed():
    x = Narrowing(np.full(4, 2**30, "i4"))
    assert_same(tf.sum(x), np.int64(2**32))
    assert_same(tf.max(x).x, np.int32(2**30))


def test_jax():
    jax = module("jax")
    arrays = np.full(4, 2**30, "int32"), np.ones(512, "bfloat16")
    integers, halves = jax.device_put(arrays, jax.devices("cpu")[0])
    assert_same(tf.sum(integers), np.int64(2**32))
    assert_same(tf.mean(integers - 1), np.float64(2**30 - 1))
    for x, result, expected in (integers, tf.max(integers), 2**30), (halves, tf.sum(halves), 512):
        assert (type(result), result.dtype, result.device, result.item()) == (type(x), x.dtype, x.device, expected)


def test_advice_about_gpus_is_only_for_arrays_on_one():
    class OnGpu(OnlyDLPack):
        def __dlpack_device__(self):
            return 2, 0

    with pytest.raises(TypeError, match="pass it through torch.from_dlpack"):
        tf.sum(OnGpu(np.ones(2)))
    with pytest.raises(TypeError, match="^x cannot be read through DLPack(?!.*from_dlpack)"):
        tf.sum(OnlyDLPack(np.ones(2, ">f4")))


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy has versioned capsules from 2.1")
def test_versioned_capsules_as_cupy_gives_them():
    def scan(x, out):
        lent = [(each.__dlpack__(max_version=(1, 0)), 12) for each in (x, out)]
        _core.run(_devices.CPU, None, True, 1, *lent, 0)

    x, out = np.arange(6.0).reshape(2, 3)[::-1], np.zeros(6)
    x.flags.writeable = False
    scan(x, out)
    assert_same(out, np.cumsum(x))
    with pytest.raises(ValueError, match="out is read-only"):
        scan(out, x)


def test_negative_strides_that_lost_their_sign_as_in_cupy():
    x, out = np.arange(3.0)[::-1], np.zeros(3)
    capsule = x.__dlpack__()
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    tensor = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
    ctypes.POINTER(ctypes.c_int64).from_address(tensor + 32)[0] = (2**64 - 8) // 8
    _core.run(_devices.CPU, None, True, 1, (capsule, 12), (out, 12), 0)
    assert_same(out, [2.0, 3, 3])
