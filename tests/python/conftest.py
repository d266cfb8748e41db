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
