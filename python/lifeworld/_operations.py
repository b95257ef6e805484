"""A method for each row of the table of operations. `write_stubs.py` writes their types."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from lifeworld import _native, _rows
from lifeworld._answers import Answers
from lifeworld._errors import Error, IncompleteError, InputWarning
from lifeworld._table import TABLE, Operation

_PROBLEMS_SHOWN = 5


class Operations:
    """Every operation. A reply is a dictionary, the same that a server would send."""

    def _call(self, name: str, request: object, sources: Sequence[object]) -> _native.Reply:
        raise NotImplementedError


def _method(operation: Operation) -> Callable[..., object]:
    def method(self: Operations, /, *values: object, **keywords: object) -> object:
        arguments = operation.bind(values, keywords)
        sources = _rows.sources(arguments.pop("rows", None)) if operation.reads_rows else []
        try:
            native = self._call(operation.name, operation.request(arguments), sources)
        except Error as error:
            error.args = (operation.reword(str(error)),)
            raise
        reply = Answers(native) if operation.is_query else native.value()
        for warning in _items(native, "warnings"):
            warnings.warn(operation.reword(str(warning)), InputWarning, stacklevel=2)
        # The command would exit with 2. No script should take a part of the work for the whole.
        if undone := _left_undone(native):
            incomplete = IncompleteError(operation.reword(undone))
            incomplete.reply = reply
            raise incomplete
        return reply

    vars(method)["__signature__"] = operation.signature()
    method.__name__, method.__qualname__ = operation.name, f"World.{operation.name}"
    method.__doc__ = operation.docstring()
    return method


def _items(reply: _native.Reply, key: str) -> list[Any]:
    return list(reply.field(key)) if reply.count(key) else []


def _left_undone(reply: _native.Reply) -> str:
    problems = [
        f"world {world['world']!r}: {world['error']}" if world["world"] else world["error"]
        for world in [*_items(reply, "worlds"), *_items(reply, "failed")]
        if isinstance(world, dict) and world.get("error")
    ] + [
        f"erased content may remain in {place['path']}: {place['reason']}"
        for place in _items(reply, "unreached")
    ]
    shown, rest = problems[:_PROBLEMS_SHOWN], problems[_PROBLEMS_SHOWN:]
    return "\n".join([*shown, f"and {len(rest)} more"] if rest else shown)


for _operation in TABLE:
    setattr(Operations, _operation.name, _method(_operation))
