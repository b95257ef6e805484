"""These tests run on the installed package, each in an empty folder."""

import warnings

import pytest

import lifeworld


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LIFEWORLD_WORLD", raising=False)
    with warnings.catch_warnings():
        warnings.simplefilter("error", lifeworld.InputWarning)
        yield
