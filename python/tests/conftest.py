"""These tests run on the installed package, each in an empty folder."""

import signal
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


@pytest.fixture(autouse=True)
def interruptible():
    # A job in a shell's background inherits an ignored SIGINT, and so would never stop.
    signal.signal(signal.SIGINT, signal.default_int_handler)
