"""The fixtures: a seeded generator, and each array library in turn."""

import pytest

pytest.register_assert_rewrite("model")

import model  # noqa: E402


@pytest.fixture
def rng():
    return model.generator()


@pytest.fixture(params=["numpy", "torch-cpu", "torch-cuda", "cupy"])
def move(request):
    return model.mover(request.param)


@pytest.fixture
def torch():
    return model.module("torch")


@pytest.fixture
def tt(torch):
    return model.module("tierfold.torch")


@pytest.fixture(params=["cpu", "cuda"])
def tensor(request, torch, rng):
    if request.param == "cuda":
        model.cuda_torch()
    return lambda *shape, dtype="f4": torch.tensor(model.values(rng, shape, dtype), device=request.param)
