"""Odd shapes, types and options give what PyTorch gives, and bad ones raise what it raises."""

import math
import warnings

import pytest
import torch
from calls import PYTORCH, assert_same

import tierfold as tf
import tierfold.torch as tt

X = (torch.arange(24.0).reshape(2, 3, 4) * 7 % 11 - 5) / 4
M, V, NAN, INF = X[0], X[0, 0], math.nan, math.inf


def index(*values):
    return torch.tensor(values, dtype=torch.int64)


def outcome(function, module, x):
    """The error, or the result with the gradient of x if it can have one."""
    x = x.clone().requires_grad_(x.is_floating_point())
    try:
        with warnings.catch_warnings(action="ignore"):
            y = function(module, x)
    except (TypeError, ValueError, IndexError, RuntimeError, AssertionError) as error:
        return error
    return [y, *torch.autograd.grad(y, x, torch.ones_like(y))] if y.requires_grad else [y]


def assert_like_pytorch(function, x):
    ours, theirs = outcome(function, tt, x), outcome(function, PYTORCH, x)
    if isinstance(theirs, Exception):
        kind = RuntimeError if isinstance(theirs, NotImplementedError | AssertionError) else type(theirs)
        assert isinstance(ours, kind), (ours, theirs)
    elif isinstance(ours, Exception):
        raise ours
    else:
        tolerance = 0.02 if x.element_size() == 2 else 1e-5
        torch.testing.assert_close(ours, theirs, equal_nan=True, rtol=tolerance, atol=tolerance)


REDUCTIONS = ["nansum", "mean", "nanmean", "prod", "amax", "amin", "var", "std", "logsumexp", "vector_norm"]


@pytest.mark.parametrize("name", [*REDUCTIONS, "cumprod", "softmax", "log_softmax"])
def test_dimensions_and_types(name):
    inputs = [X, X.permute(2, 0, 1), X[0, 0, 0], X[:, :0], X.bfloat16(), (X * 4).int(), X > 0, (X + 2).to(torch.uint8)]
    for x in inputs:
        for dim in 0, -1, 1, 3, *([(0, 2), [1], (1, -2)] if name in REDUCTIONS else []):
            for options in [{}, {"keepdim": True}] if name in REDUCTIONS else [{}]:
                assert_like_pytorch(lambda m, x, d=dim, k=options: getattr(m, name)(x, dim=d, **k), x)


ODD = [
    (lambda m, x: m.mean(x), X),
    (lambda m, x: m.mean(x, axis=0, keepdims=True, dtype=torch.float64), X),
    (lambda m, x: m.mean(x, dtype=torch.float32), X.int()),
    (lambda m, x: m.mean(x.detach(), 0, out=torch.empty(0)), X),
    (lambda m, x: m.prod(x, dtype=torch.float64), X + 0.1),
    (lambda m, x: m.cumprod(x, 1, dtype=torch.float64), X + 0.1),
    (lambda m, x: m.amax(x), X[:0]),
    (lambda m, x: m.var(x, False), X),
    (lambda m, x: m.var(x, 1, False, True), X),
    (lambda m, x: m.var(x, 1, correction=3), X),
    (lambda m, x: m.std(x, 0), torch.ones(3)),
    (lambda m, x: m.norm(x, "fro", (0, 1), True), X),
    (lambda m, x: m.norm(x, 0, 1).detach(), X),
    (lambda m, x: m.norm(x, 3), torch.zeros(3)),
    (lambda m, x: m.norm(x, 2), torch.zeros(3)),
    (lambda m, x: m.norm(x, 0.5), X),
    (lambda m, x: m.norm(x, INF), X[:0]),
    (lambda m, x: m.vector_norm(x, dtype=torch.float64), X),
    (lambda m, x: m.vector_norm(x, dtype=torch.float16), X),
    (lambda m, x: m.vector_norm(x * 1j, INF), X),
    (lambda m, x: m.softmax(x, 1, torch.float32), X.half()),
    (lambda m, x: m.softmax(x, 1, torch.float64), X.int()),
    (lambda m, x: m.log_softmax(x, 0), torch.tensor([1e9, -INF, 1e9])),
    (lambda m, x: m.rms_norm(x, [4]), X.bfloat16() / 100),
    (lambda m, x: m.rms_norm(x, [4], V.double()), X),
    (lambda m, x: m.rms_norm(x, [3]), X),
    (lambda m, x: m.rms_norm(X[:0], [4], x), V),
    (lambda m, x: m.layer_norm(x, [4], V, V), X.bfloat16()),
    (lambda m, x: m.layer_norm(x, [4], V.double()), X),
    (lambda m, x: m.layer_norm(x, [4], V[:3]), X),
    (lambda m, x: m.layer_norm(x, []), X),
    (lambda m, x: m.layer_norm(x, [4]), X.int()),
    (lambda m, x: m.layer_norm(V, [4], x, x), V),
    (lambda m, x: m.layer_norm(x, [0]), X[..., :0]),
    (lambda m, x: m.cross_entropy(x, index(-100, -100, -100)), M),
    (lambda m, x: m.cross_entropy(x, index()), M[:0]),
    (lambda m, x: m.cross_entropy(x, index(0, 4, 1)), M),
    (lambda m, x: m.cross_entropy(x, index(0, 4, 1), V), M),
    (lambda m, x: m.cross_entropy(x, index(0, 1)), M),
    (lambda m, x: m.cross_entropy(x, index(0, 1, 2).int()), M),
    (lambda m, x: m.cross_entropy(x, index(0, 1, 2).byte(), size_average=False), M),
    (lambda m, x: m.cross_entropy(x, index(0, 1, 2), V[:3]), M),
    (lambda m, x: m.cross_entropy(x, index(0, 1, 2), reduction="max"), M),
    (lambda m, x: m.cross_entropy(x, index(0, 1, 2), label_smoothing=2.0), M),
    (lambda m, x: m.cross_entropy(x, index(0, -100, 2), reduction="none", label_smoothing=0.5), M),
    (lambda m, x: m.cross_entropy(x, index(-100, -100, -100), V), M),
    (lambda m, x: m.cross_entropy(x, index(1)).detach(), V),
    (lambda m, x: m.cross_entropy(x, index(0, 1)), torch.tensor([[1e9, 1e9], [-1e9, -1e9]])),
    (lambda m, x: m.cross_entropy(x, index(0)), torch.tensor([[1, -INF, 2]])),
    (lambda m, x: m.cross_entropy(x, index(0, 1)), torch.tensor([[1e9, 1e9], [-1e30, -1e30]])),
    (lambda m, x: m.cross_entropy(x, V.abs().double(), reduction="none"), V),
    (lambda m, x: m.cross_entropy(x, M, ignore_index=1), M),
    (lambda m, x: m.vecdot(x, V[:1]), X),
    (lambda m, x: m.vecdot(x, V.double()), X),
    (lambda m, x: m.vecdot(x, V[:3]), X),
    (lambda m, x: m.vecdot(x, x), X[..., :0]),
    (lambda m, x: m.matmul(x, x), V),
    (lambda m, x: m.matmul(x, x.mT), X.long()),
    (lambda m, x: m.matmul(x, x.mT), X[..., :0]),
    (lambda m, x: m.matmul(x, M.T), X[:0]),
    (lambda m, x: m.matmul(x, x), X),
    (lambda m, x: m.matmul(x, V[0]), X),
    (lambda m, x: m.linear(x, V), X),
    (lambda m, x: m.linear(V, M, x), V[:3]),
    (lambda m, x: m.linear(x, M, V), X),
    (lambda m, x: m.linear(x, M.half()), X),
    (lambda m, x: m.index_add(x, 0, index(), x[:0]), M),
    (lambda m, x: m.index_add(x, 0, index(0), x), V[0]),
    (lambda m, x: m.index_add(x, -1, index(1, 1, 0, 1).int(), x, alpha=-3), (M * 4).int()),
    (lambda m, x: m.index_add(x, 0, index(1, 1, 0), x), M > 0),
    (lambda m, x: m.index_add(x, 0, index(1, 1, 0), x, alpha=1j), M * (1 + 2j)),
    (lambda m, x: m.index_add(x, 0, index(1, 3, 0), x), M),
    (lambda m, x: m.index_add(x, 0, index(1, -1, 0), x), M),
    (lambda m, x: m.index_add(x, 0, index(1, 0), x), M),
    (lambda m, x: m.index_add(x, 0, V[:3], x), M),
    (lambda m, x: m.index_add(x, 0, index(1, 1, 0), x.double()), M),
    (lambda m, x: m.scatter_add(x, 1, index(3, 3)[:, None], M), M),
    (lambda m, x: m.scatter_add(x, 1, index(3, 4, 0)[:, None], M), M),
    (lambda m, x: m.scatter_add(x, 1, index(0, 0, 0, 0)[:, None], M), M),
    (lambda m, x: m.scatter_add(x, 1, index(0), M), M),
    (lambda m, x: m.scatter_add(x, 1, index(), M), M),
    (lambda m, x: m.index_select(x, 1, index()), X),
    (lambda m, x: m.index_select(x, 1, index(2)[0]), X),
    (lambda m, x: m.index_select(x, 0, index(0)), V[0]),
    (lambda m, x: m.index_select(x, 1, index(3)), X),
    (lambda m, x: m.index_select(x, 0, index(-1)), X),
    (lambda m, x: m.embedding(index(2, 0, 2, 1).int(), x, padding_idx=-2, scale_grad_by_freq=True), M),
    (lambda m, x: m.embedding(index(2, 0, 2), x, max_norm=1.5), M),
    (lambda m, x: m.embedding(index(2)[0], x), M),
    (lambda m, x: m.embedding(index(3), x), M),
    (lambda m, x: m.embedding(index(1), x, padding_idx=3), M),
    *[
        (lambda m, x, op=op, start=start: m.segment_reduce(x, op, lengths=index(2, 0, 1), initial=start), M + 0.1)
        for op in ("sum", "mean", "prod", "max", "min")
        for start in (None, 0.5)
    ],
    (lambda m, x: m.segment_reduce(x, "max", lengths=index(3, 1).int()), torch.ones(4).bfloat16()),
    (lambda m, x: m.segment_reduce(x, "min", lengths=index(3, 1), initial=0.1).detach(), V.bfloat16()),
    (lambda m, x: m.segment_reduce(x, "sum", offsets=index(1, 3)).detach(), V),
    (lambda m, x: m.segment_reduce(x, "sum", lengths=index(1, 1)), V),
    (lambda m, x: m.segment_reduce(x, "sum", lengths=index(5, -1)), V),
    (lambda m, x: m.segment_reduce(x, "sum", lengths=index(3), axis=1), X),
    (lambda m, x: m.segment_reduce(x, "median", lengths=index(4)), V),
    (lambda m, x: m.segment_reduce(x, "sum"), V),
]


@pytest.mark.parametrize("place", range(len(ODD)))
def test_odd_and_bad_calls(place):
    assert_like_pytorch(*ODD[place])


def test_results_have_the_bits_of_tierfolds_functions():
    torch.manual_seed(0)
    x, groups = torch.randn(300, 70), torch.randint(9, (300,))
    for name in "nansum", "mean", "nanmean", "prod", "logsumexp", "cumprod", "softmax", "log_softmax":
        assert_same(getattr(tt, name)(x, 1), getattr(tf, name)(x, 1))
    assert_same(tt.std(x, 0), tf.std(x, 0, ddof=1))
    assert_same(tt.norm(torch.complex(x, x.flip(0))), tf.norm(torch.complex(x, x.flip(0))))
    assert_same(tt.linear(x, x[:5]), tt.vecdot(x[:, None], x[:5]))
    totals = x[:9] + tf.reduce(x, "sum", 0, groups=groups, size=9)
    assert_same(tt.index_add(x[:9], 0, groups, x), totals)
    assert_same(tt.index_add(x[:9], 0, tf.partition(groups), x), totals)
    assert_same(tt.scatter_add(x[:9], 0, groups[:, None].repeat(1, 70), x), totals)


def test_items_outside_the_offsets_have_no_gradient():
    for op, expected in ("sum", [0, 1, 1, 0]), ("max", [0, 0, 1, 0]), ("prod", [0, 3, 2, 0]):
        x = torch.tensor([NAN, 2, 3, 0], requires_grad=True)
        tt.segment_reduce(x, op, offsets=index(1, 3)).backward()
        assert x.grad.tolist() == expected


def test_tensors_whose_memory_is_not_their_value():
    negative = (M * 1j).conj().imag
    assert_same(tt.softmax(negative, 0), tt.softmax(negative.resolve_neg(), 0))
    assert_same(tt.linear(negative, M), tt.linear(negative.resolve_neg(), M))
    assert tt.layer_norm(X.to("meta"), [4]).shape == X.shape
    with pytest.raises(TypeError, match="sparse"):
        tt.softmax(M.to_sparse(), 0)


def test_tensors_on_two_devices_are_refused(cuda):
    for function in [
        lambda a, b: tt.linear(a, b),
        lambda a, b: tt.linear_recurrence(a, b),
        lambda a, b: tt.rms_norm(a, [4], b[0]),
        lambda a, b: tt.cross_entropy(a, b[:, 0].long().abs()),
        lambda a, b: tt.index_add(a, 0, b[:, 0].long().abs(), a),
    ]:
        for pair in (M, M.to(cuda)), (M.to(cuda), M):
            with pytest.raises(RuntimeError, match="device|is on"):
                function(*pair)


def test_an_extreme_of_unsigned_integers_stays_unsigned():
    x = torch.tensor([2**63 + 1, 5], dtype=torch.uint64)
    assert tt.amax(x, 0).item() == 2**63 + 1
    assert tt.amin(x, 0).dtype is torch.uint64
    assert tt.sum(x, 0).dtype is torch.int64
