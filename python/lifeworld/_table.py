"""How a row of the table of operations looks as a method."""

import inspect
import keyword
import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lifeworld import _native

# These take what to read as their first argument, `rows`.
_READERS = {"ingest", "preview_ingest", "batch", "derive"}
_ROWS = "A path, rows as dictionaries, a pandas, Polars or Arrow frame, or a list of those."
_QUERIES = {"query", "query_worlds"}
# The required arguments may be given by position, and so may these.
_STATEMENT = ["subject", "predicate", "object"]
_POSITIONAL = {
    "remember": ["text"],
    "forget": ["id"],
    "erase_worlds": ["snapshots"],
    "retract_fact": _STATEMENT,
    "get_fact_explanation": _STATEMENT,
}
# What the command's messages advise, as one does it in Python.
_ADVICE = {
    "--llm and --llm-url": "set_language_model",
    "--map FILE --dry-run": "preview_ingest(rows, map=FILE)",
    "`--rules FILE`": "rules=FILE",
    "`rules list`": "get_relations()",
    "Correct the file,": "Correct the rows,",
    "no workspace is loaded": "no workspace is loaded; call load_workspace first",
}
# A server returns a page unless it is asked for more. A program wants the whole list.
_NO_LIMIT = 2**31 - 1


@dataclass(frozen=True)
class Operation:
    """One row."""

    name: str
    description: str
    arguments: Mapping[str, Any]
    """Their JSON schema."""
    is_paged: bool

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The schema of each argument by its name in Python, where `from` is `from_`."""
        rows = {"rows": {"description": _ROWS}} if self.name in _READERS else {}
        return rows | {_in_python(name): it for name, it in self.arguments["properties"].items()}

    @cached_property
    def required(self) -> list[str]:
        """The arguments that have no default."""
        rows = ["rows"] if self.name in _READERS else []
        return rows + [_in_python(name) for name in self.arguments.get("required", ())]

    @cached_property
    def positional(self) -> list[str]:
        """The arguments that need no keyword, in order."""
        return list(dict.fromkeys([*self.required, *_POSITIONAL.get(self.name, ())]))

    @property
    def reads_rows(self) -> bool:
        """Whether its argument `rows` is handed over beside the request."""
        return self.name in _READERS

    @property
    def is_query(self) -> bool:
        """Whether its reply is an `Answers`."""
        return self.name in _QUERIES

    @cached_property
    def files(self) -> set[str]:
        """The arguments that hold files' names and texts, for which a path may be given."""
        rules = self.fields.get("rules", {}).get("items", {}).get("properties", {})
        return ({"rules"} if "text" in rules else set()) | ({"map"} if self.reads_rows else set())

    def signature(self) -> inspect.Signature:
        """Describe the method for `help` and for editors that read no stubs."""
        kind = inspect.Parameter
        parameters = [
            kind(
                name,
                kind.POSITIONAL_OR_KEYWORD if name in self.positional else kind.KEYWORD_ONLY,
                default=kind.empty if name in self.required else None,
            )
            for name in dict.fromkeys([*self.positional, *self.fields])
        ]
        return inspect.Signature([kind("self", kind.POSITIONAL_ONLY), *parameters])

    def docstring(self) -> str:
        """Describe the operation and each of its arguments."""
        described = [
            textwrap.fill(
                f"{name}: {field['description']}",
                88,
                initial_indent="    ",
                subsequent_indent="        ",
            )
            for name, field in self.fields.items()
            if "description" in field
        ]
        summary = textwrap.fill(self.description, 88)
        return "\n".join([summary, "", "Args:", *described]) if described else summary

    def bind(self, values: Sequence[object], keywords: dict[str, object]) -> dict[str, object]:
        """Name every argument. The table checks the names, and suggests one for a slip."""
        named = dict(zip(self.positional, values, strict=False))
        if len(values) > len(named):
            message = f"{self.name}() takes at most {len(named)} positional arguments"
            raise TypeError(message)
        if twice := named.keys() & keywords:
            message = f"{self.name}() got multiple values for argument {min(twice)!r}"
            raise TypeError(message)
        return named | keywords

    def request(self, arguments: Mapping[str, object]) -> dict[str, object]:
        """Give the arguments the names and the forms that the table takes."""
        request = {
            name.removesuffix("_"): _read(name, value) if name in self.files else value
            for name, value in arguments.items()
            if value is not None
        }
        return {"limit": _NO_LIMIT} | request if self.is_paged else request

    def reword(self, message: str) -> str:
        """Name this method's arguments where a message names the command's flags."""

        def argument(flag: re.Match[str]) -> str:
            name = _in_python(flag[1].replace("-", "_"))
            return name if name in self.fields else flag[0]

        for advice, ours in _ADVICE.items():
            message = message.replace(advice, ours)
        return re.sub(r"(?<=[ `])--([a-z-]+)", argument, message)


def _in_python(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _read(name: str, value: object) -> object:
    if name == "map":
        return _native.read_map(value) if isinstance(value, str | os.PathLike) else value
    return [
        file
        for it in (value if isinstance(value, list | tuple) else [value])
        for file in (_native.read_rules(it) if isinstance(it, str | os.PathLike) else [it])
    ]


TABLE = [Operation(name, **row) for name, row in _native.operations().items()]
