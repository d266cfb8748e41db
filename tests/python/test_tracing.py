"""PyTorch's tracers, compiler and transforms see each call, and give the bits of an eager one."""

import io
import itertools

import numpy as np
import pytest
from model import assert_same, module

import tierfold as tf

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")  # of torch.jit


def as_module(torch, function):
    return type("Model", (torch.nn.Module,), {"forward": lambda self, x: function(x)})()


@pytest.fixture(params=["make_fx", "symbolic", "pre_dispatch", "jit", "export"])
def trace(request, torch):
    make_fx = module("torch.fx.experimental.proxy_tensor").make_fx
    return {
        "make_fx": lambda function, x: make_fx(function)(x),
        "symbolic": lambda function, x: make_fx(function, tracing_mode="symbolic")(x),
        "pre_dispatch": lambda function, x: make_fx(function, pre_dispatch=True)(x),
        "jit": torch.jit.trace,
        "export": lambda function, x: torch.export.export(as_module(torch, function), (x,)).module(),
    }[request.param]


def plain_calls(x):
    return (
        tf.cumsum(x),
        tf.cummax(x.T, axis=0),
        tf.argmax(x, axis=-1, keepdims=True),
        tf.sum(x, axis=(0, 1), dtype=np.float16),
        tf.reduce(x, "max", segment_length=4, init=-np.inf),
        tf.scan(x, heads=x > 0, exclusive=True, init=x[0, 0]),
        tf.scan(x, offsets=[1, 4], out=x.flatten().double()),
        tf.linear_recurrence(0.999, x, reverse=True),
        tf.linear_recurrence(x.half(), 0.1),
        tf.linear_recurrence(x[:, :1], x[0]),
        *tf.reduce(x, keys=x > 0, return_keys=True),
    )


def layer(tt, x):
    gates = tt.sum(x, [1], True) / 8
    return tt.sum(tt.logcumsumexp(tt.cumsum(tt.linear_recurrence(gates, x, init=0.5), 0), 1, reverse=True), 0)


def assert_all_same(got, expected):
    for one, other in zip(got, expected, strict=True):
        assert_same(one, other)


@pytest.mark.filterwarnings("ignore:torch.tensor results are registered as constants")
def test_a_trace_replays_the_calls(trace, tensor):
    traced, x = trace(plain_calls, tensor(3, 5)), tensor(3, 5)
    assert_all_same(traced(x), plain_calls(x))


def value_and_gradient(function, x):
    x = x.clone().requires_grad_()
    y = function(x)
    y.backward(y.detach())
    return y, x.grad


def test_a_trace_has_gradients(trace, tt, tensor):
    traced, x = trace(lambda x: layer(tt, x), tensor(3, 5)), tensor(3, 5)
    assert_all_same(value_and_gradient(traced, x), value_and_gradient(lambda x: layer(tt, x), x))


def test_a_saved_program_takes_other_sizes(tt, torch, tensor):
    def function(x):
        return tf.cumsum(layer(tt, x))

    sizes = {"x": {0: torch.export.Dim("rows", min=2), 1: torch.export.Dim("columns", min=2)}}
    file, x = io.BytesIO(), tensor(7, 40)
    torch.export.save(torch.export.export(as_module(torch, function), (tensor(3, 5),), dynamic_shapes=sizes), file)
    file.seek(0)
    assert_same(torch.export.load(file).module()(x), function(x))
    assert_same(torch.jit.trace(function, tensor(3, 5))(x), function(x))


def test_what_cannot_be_recorded_is_refused(trace, tensor):
    for call, error, cause in [
        (lambda x: tf.Stream("sum", "f4").scan(x), TypeError, "chunk is a tensor under a tracer"),
        (lambda x: tf.scan(np.ones(3), heads=x > 0), TypeError, "heads is a tensor under a tracer"),
        (lambda x: tf.sum([x, x]), TypeError, "must be joined by torch.stack"),
        (lambda x: tf.cumsum(x, out=np.ones(3)), TypeError, "out must be a tensor"),
        (lambda x: tf.cumsum(x.clone().requires_grad_()), ValueError, "x needs gradients"),
        (lambda x: tf.cumsum(x, 1), ValueError, "axis 1 is out of bounds"),
    ]:
        with pytest.raises((error, RuntimeError), match=cause):
            trace(call, tensor(3))


@pytest.mark.filterwarnings("ignore:Dynamo ")  # of the breaks in its graph at the plain calls
def test_compile(tt, torch, tensor):
    """Inductor needs half a minute to compile for a CPU."""
    x = tensor(30, 50)
    backend = "inductor" if x.is_cuda else "aot_eager"
    torch.compiler.reset()
    compiled = torch.compile(lambda x: layer(tt, x), fullgraph=True, backend=backend)
    assert_all_same(value_and_gradient(compiled, x), value_and_gradient(lambda x: layer(tt, x), x))
    assert_all_same(torch.compile(plain_calls, backend=backend)(x), plain_calls(x))


def test_vmap(tt, torch, tensor):
    x = tensor(3, 4, 5)
    for function in lambda x: layer(tt, x), lambda x: tt.linear_recurrence(x[0], x.new_ones(2, 1)), tf.cumsum, tf.max:
        assert_same(torch.vmap(function, 1)(x), torch.stack([function(row) for row in x.unbind(1)]))


def test_the_transforms_of_torch_func(tt, torch, tensor):
    def loss(x):
        return tt.sum(layer(tt, x))

    x = tensor(4, 2, 3)
    expected = torch.stack([torch.autograd.grad(loss(row.requires_grad_()), row)[0] for row in x.unbind()])
    assert_same(torch.func.grad(loss)(x[0]), expected[0])
    assert_same(torch.vmap(torch.func.grad(loss))(x), expected)
    torch.testing.assert_close(torch.func.jacfwd(loss)(x[0]), expected[0])
    hessian = torch.autograd.functional.hessian(loss, x[0])
    assert_same(torch.autograd.functional.hessian(loss, x[0], vectorize=True), hessian)
    for outer, inner in itertools.product([torch.func.jacfwd, torch.func.jacrev], repeat=2):
        torch.testing.assert_close(outer(inner(loss))(x[0]), hessian)
    for transform in torch.func.grad, torch.func.jacfwd, lambda f: torch.func.jacfwd(torch.vmap(f)):
        with pytest.raises(ValueError, match="^x needs gradients"):
            transform(tf.sum)(x)


def test_transforms_can_be_compiled(tt, torch, tensor):
    def function(x):
        gradients = torch.vmap(torch.func.grad(lambda x: tt.sum(layer(tt, x))))(x)
        return gradients, *torch.func.jvp(lambda x: layer(tt, x), (x[0],), (x[1],))

    x = tensor(4, 2, 3)
    assert_all_same(torch.compile(function, fullgraph=True, backend="aot_eager")(x), function(x))


def test_opcheck(tt, torch, tensor):
    ops, x = torch.ops.tierfold, tensor(3, 5).T.requires_grad_()
    for op, arguments in [
        (ops.sum, (x, [0], False, torch.float64)),
        (ops.cumsum, (x, [1], True, None)),
        (ops.logcumsumexp, (x, [0], False)),
        (ops.linear_recurrence, (tensor(5, 1).requires_grad_(), 0.0, x, [1], 2, False)),
        (ops.call, ("fold", [x.detach()], '{"x": {"tensor": 0}, "axis": 0, "scan": true, "op": "sum"}')),
    ]:
        torch.library.opcheck(op, arguments)
