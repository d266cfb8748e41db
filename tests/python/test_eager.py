"""Calls on plain tensors stay in C. They must give what the general path gives, and leave all other tensors to it."""

import contextlib
import functools
import subprocess
import sys
import warnings

import numpy as np
import pytest
from model import assert_same, cuda_torch

import tierfold as tf

NAMES = ["sum", "mean", "max", "argmax", "var", "std", "norm", "any", "logsumexp", "cumsum", "cummax", "softmax"]
TORCH_NAMES = ["sum", "mean", "prod", "amax", "var", "vector_norm", "logsumexp", "cumsum", "logcumsumexp", "softmax"]

# The functions that read an array and allocate a result in Python.
SLOW = {"_opener", "readable", "empty", "forward"}


def functions_run_by(call):
    names = set()
    sys.setprofile(lambda frame, event, _: event == "call" and names.add(frame.f_code.co_name))
    try:
        call()
    finally:
        sys.setprofile(None)
    return names


def watching(torch, seen):
    class Watch(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), keywords=None):
            seen.append(function)
            return function(*arguments, **keywords or {})

    return Watch()


def outcome(call):
    try:
        y = call()
    except (TypeError, ValueError, IndexError, RuntimeError, Warning) as error:
        return type(error), str(error)
    return type(y), y.device, y.dtype, y.shape, y.is_contiguous(), y.requires_grad, repr(y.tolist())


def test_the_usual_calls_stay_in_c(torch, tt, tensor):
    if not hasattr(torch.Tensor, "__dlpack_c_exchange_api__"):
        pytest.skip("this PyTorch lacks DLPack's C exchange")
    x, out, weights = tensor(4, 6), tensor(4, 6), torch.nn.Parameter(tensor(4, 6))
    calls = [functools.partial(getattr(tf, name), x, axis=axis) for name in NAMES for axis in (None, 1)]
    calls += [functools.partial(getattr(tt, name), x, dim=-1) for name in TORCH_NAMES]
    calls += [
        lambda: tf.var(x.T, 0, ddof=1, keepdims=True),
        lambda: tf.sum(x, dtype=torch.float64, where=x > 0),
        lambda: tf.cumsum(x, 1, out=out),
        lambda: tf.vecdot(x, x),
        lambda: tf.linear_recurrence(x, x),
        lambda: tt.amax(x),
        lambda: tt.sum(x, [0, 1], True),
        torch.no_grad()(lambda: tt.sum(weights)),
        torch.inference_mode()(lambda: tf.sum(weights)),
    ]
    for call in calls:
        assert not functions_run_by(call) & SLOW
    assert functions_run_by(lambda: tf.sum(x, initial=1)) & SLOW


@pytest.mark.parametrize("name", NAMES)
def test_results_are_those_of_numpys_arrays(name, torch, tensor):
    function = getattr(tf, name)
    for dtype in "f2", "f4", "f8", "i4", "u1", "?":
        for x in tensor(3, 1, 5, dtype=dtype), tensor(5, 8, dtype=dtype).T[::2], tensor(9, dtype=dtype)[2:]:
            general = x.cpu().numpy().view(type("Subclass", (np.ndarray,), {}))
            for axis in None, 0, -1, tuple(range(x.ndim))[-2:]:
                result = function(x, axis=axis)
                assert_same(result, function(general, axis=axis))
                assert type(result) is torch.Tensor and result.device == x.device


@pytest.mark.parametrize("name", TORCH_NAMES)
def test_results_and_errors_are_those_of_the_operators(name, torch, tt, tensor):
    """Any mode sends a call through its operator."""
    inputs = [tensor(), tensor(1), tensor(0, 3), tensor(3, 1, 5), tensor(4, 5).T, tensor(4, 5).bfloat16()]
    inputs += [tensor(4, 5, dtype=dtype) for dtype in ("u1", "i4", "?")] + [tensor(4, 2) * 1j]
    for x in inputs:
        for dim in None, 0, -1, 3, (), [], (0,), [1, 0], (0, 0), True, 0.5:
            for options in {}, {"keepdim": True}, {"dtype": torch.float64}, {"dtype": torch.int64}:
                call = functools.partial(getattr(tt, name), x, dim=dim, **options)
                with watching(torch, []):
                    expected = outcome(call)
                assert outcome(call) == expected, (x, dim, options)


@pytest.mark.parametrize("name", [*TORCH_NAMES, "nansum", "nanmean", "amin", "std", "cumprod", "log_softmax"])
def test_positional_arguments_mean_what_they_do_to_the_operators(name, torch, tt, tensor):
    for x in tensor(), tensor(5), tensor(4, 5), tensor(4, 5).bfloat16(), tensor(4, 5, dtype="i4"):
        for rest in (), (0,), (1,), (2,), (None,), (False,), (1, True), (1, 1):
            for autocasts in False, True:
                call = functools.partial(getattr(tt, name), x, *rest)
                with torch.autocast(x.device.type, torch.bfloat16, autocasts), warnings.catch_warnings():
                    warnings.simplefilter("error")
                    with watching(torch, []):
                        expected = outcome(call)
                    assert outcome(call) == expected, (x, rest, autocasts)


def test_too_few_items_for_ddof_still_warn(tt, tensor):
    x = tensor(5, 2)
    assert_same(tf.var(x, 1, ddof=1.5), tf.var(x.cpu().numpy(), 1, ddof=np.float32(1.5)))
    for call in lambda: tf.var(x, 1, ddof=2), lambda: tf.std(x, ddof=10), lambda: tt.var(x, 1, correction=2):
        with pytest.warns(Warning, match="egrees of freedom"):
            call()


def test_a_second_array_is_checked_as_the_first_is(torch, tensor):
    x = tensor(4, 4)
    z = torch.complex(x, x.T)
    assert_same(tf.vecdot(z, z.conj()), tf.vecdot(z, z.conj().resolve_conj()))
    assert_same(tf.vecdot(x, z.conj().imag), tf.vecdot(x, -x.T))
    assert_same(tf.vecdot(x, x.int()), tf.vecdot(x.double(), x.int().double()))
    assert_same(tf.sum(x, where=x[0] > 0), tf.sum(x, where=(x[0] > 0).expand(4, 4)))
    assert_same(tf.sum(z.conj()), tf.sum(z.conj().resolve_conj()))
    for call, error, cause in [
        (lambda: tf.sum(x, where=x), TypeError, "where has dtype float32"),
        (lambda: tf.sum(x, where=x.flatten() > 0), ValueError, "where has shape"),
        (lambda: tf.vecdot(x, x.clone().requires_grad_()), ValueError, "b needs gradients"),
        (lambda: tf.vecdot(x, None), TypeError, "^b "),
        (lambda: tf.sum(x, 0, out=x[0, :1].clone().expand(4)), ValueError, "out"),
    ]:
        with pytest.raises(error, match=cause):
            call()


def test_modes_and_subclasses_see_what_they_saw(torch, tt, tensor):
    x, seen = tensor(4, 6), []
    with watching(torch, seen):
        tf.sum(x, 1)
    assert torch.Tensor.new_empty in seen
    kind = type("Subclass", (torch.Tensor,), {})
    for function in tf.sum, tf.cumsum, tf.softmax, tt.sum, tt.cumsum, tt.softmax:
        result = function(x.as_subclass(kind), 1)
        assert type(result) is kind
        assert_same(result.as_subclass(torch.Tensor), function(x, 1))
        with torch.device("meta"):
            assert function(x, 1).device == x.device


def test_a_result_is_an_ordinary_tensor(torch, tensor):
    x = tensor(4, 6)
    result = tf.sum(x, 1, keepdims=True)
    assert result.stride() == torch.empty(4, 1).stride() and not result.is_inference() and result._base is None
    assert result.resize_(1000).shape == (1000,)
    with torch.inference_mode():
        assert tf.sum(x).is_inference()


def test_the_allocator_waits_for_a_stream_that_a_result_is_recorded_on():
    torch = cuda_torch()
    x, other = torch.ones(3000, 2, device="cuda"), torch.cuda.Stream()
    for is_recorded in False, True:
        torch.cuda.synchronize()
        result = tf.sum(x, 1)
        address = result.data_ptr()
        with torch.cuda.stream(other):
            torch.cuda._sleep(100_000_000)
        if is_recorded:
            result.record_stream(other)
        del result
        assert (tf.sum(x, 1).data_ptr() == address) != is_recorded


def test_a_tensor_on_another_gpu_than_the_current(tt):
    torch = cuda_torch()
    if torch.cuda.device_count() < 2:
        pytest.skip("PyTorch sees only one GPU")
    x = torch.ones(5, device="cuda:1")
    for context in contextlib.nullcontext(), torch.cuda.device(1):
        with context:
            assert all(y.device == x.device and y.item() == 5 for y in (tf.sum(x), tt.sum(x)))


def test_plain_calls_can_be_captured(tt):
    torch = cuda_torch()

    def calls(x):
        return tf.sum(x), tf.argmax(x, 1), tt.var(x, 0), tt.cumsum(x, 1), tt.softmax(x, 1)

    x, graph = torch.zeros(8, 64, device="cuda"), torch.cuda.CUDAGraph()
    calls(x)
    with torch.cuda.graph(graph):
        results = calls(x)
    x.normal_()
    graph.replay()
    for result, expected in zip(results, calls(x.cpu()), strict=True):
        assert_same(result, expected)


@pytest.mark.parametrize(
    "start",
    [
        "vars(torch.Tensor).get('__dlpack_c_exchange_api__') and delattr(torch.Tensor, '__dlpack_c_exchange_api__')",
        "del torch._C._dynamo.guards._empty_strided_cpu",
        "tf.cumsum(x); calls = torch.compile(calls, backend='eager')",
    ],
    ids=["no exchange", "no allocator", "under the compiler"],
)
def test_the_first_calls_of_a_process(start, torch):
    code = f"""
import torch, tierfold as tf
x = torch.ones(2, 3)
def calls(x):
    return tf.sum(x, 1).tolist(), tf.vecdot(x, x).tolist(), tf.softmax(x, 0)[0].tolist()
{start}
assert calls(x) == calls(x) == ([3, 3], [3, 3], [0.5] * 3)
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", code], check=True)
