"""Gives each test an empty working folder."""

import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
