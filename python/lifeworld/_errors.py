"""Why a call failed."""

from collections.abc import Mapping
from typing import Any


class Error(Exception):
    """The base of every failure. Its message names the place and the cause."""

    question: str | None = None
    """What the user must be asked before the call can go on, if that is why it failed."""


class InputError(Error, ValueError):
    """An argument, a row or a file is wrong."""


class NotFoundError(Error, LookupError):
    """There is no such world, or no such thing in it that the role may see."""


class DeniedError(Error):
    """The role may not do this."""


class RulesError(Error):
    """Rules have a mistake, or ran past a limit."""


class StorageError(Error):
    """The world file or a snapshot could not be read or written."""


class ModelError(Error):
    """A language model gave no answer, or one that does not fit its schema."""


class IncompleteError(Error):
    """Some worlds of a batch failed, or an erasure could not reach a folder. The rest was done."""

    reply: Any
    """The whole reply, which says what was done and what was not."""


class InputWarning(UserWarning):
    """The call succeeded, but something in its input is probably a mistake."""


# Tracebacks should show the names that users import.
for _class in (Error, *Error.__subclasses__(), InputWarning):
    _class.__module__ = "lifeworld"

_KINDS: Mapping[str, type[Error]] = {
    "input": InputError,
    "not_found": NotFoundError,
    "denied": DeniedError,
    "rules": RulesError,
    "storage": StorageError,
    "model": ModelError,
}


def from_failure(failure: Mapping[str, str]) -> Error:
    """Make the error for a failure of the native module."""
    error = _KINDS.get(failure["kind"], Error)(failure["message"])
    error.question = failure.get("question")
    return error
