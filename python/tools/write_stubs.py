"""Write the types of `World`'s methods from the installed package's table of operations.

`UPDATE_STUBS=1 cargo xtask wheel` runs this on a new build.
"""

import keyword
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

from lifeworld import _native
from lifeworld._table import TABLE, Operation

STUBS = Path(__file__).parents[1] / "lifeworld" / "_operations.pyi"

HEAD = """\
# Written by python/tools/write_stubs.py from the table of operations.
from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

from lifeworld import _answers, _native, _rows

# Times and paths are sent as text.
_Text: TypeAlias = str | date | PathLike[str]
_File: TypeAlias = str | PathLike[str] | Mapping[str, str]
"""
CALL = (
    "def _call(self, name: str, request: object, sources: Sequence[object]) -> _native.Reply: ..."
)
SCALARS = {"integer": "int", "number": "float", "boolean": "bool", "null": "None"}
FILES = {"map": "_File", "rules": "_File | Sequence[_File]"}


def choices(schema: Any, *, is_reply: bool) -> list[str]:  # noqa: ANN401, PLR0911
    """List the Python types that a JSON schema allows. An argument takes more than a reply has."""
    if not isinstance(schema, dict):
        return ["Any"]
    if "$ref" in schema:
        return [schema["$ref"].rpartition("/")[2] if is_reply else "Any"]
    if "const" in schema or "enum" in schema:
        words = schema.get("enum") or [schema["const"]]
        return ["None" if word is None else f"Literal[{word!r}]" for word in words]
    kind = schema.get("type")
    parts = [{**schema, "type": one} for one in kind] if isinstance(kind, list) else None
    if parts := parts or schema.get("anyOf") or schema.get("oneOf"):
        return [choice for part in parts for choice in choices(part, is_reply=is_reply)]
    if kind == "array":
        item = union(choices(schema.get("items"), is_reply=is_reply))
        return [f"{'list' if is_reply else 'Sequence'}[{item}]"]
    if kind == "object":
        value = union(choices(schema.get("additionalProperties"), is_reply=is_reply))
        return [f"{'dict' if is_reply else 'Mapping'}[str, {value}]"]
    return [{**SCALARS, "string": "str" if is_reply else "_Text"}.get(str(kind), "Any")]


def union(types: list[str]) -> str:
    """Join types, with each named once, one `Literal` for all the words, and `None` last."""
    types = list(dict.fromkeys(types))
    words = [it.removeprefix("Literal[")[:-1] for it in types if it.startswith("Literal[")]
    others = sorted((it for it in types if not it.startswith("Literal[")), key="None".__eq__)
    joined = " | ".join([f"Literal[{', '.join(words)}]", *others] if words else others)
    return "Any" if "Any" in types else joined


def declaration(name: str, schema: dict[str, Any]) -> str:
    """Declare the type of a reply, or of a part of one."""
    if not schema.get("properties"):
        return f"{name}: TypeAlias = {union(choices(schema, is_reply=True))}"
    types = {key: union(choices(it, is_reply=True)) for key, it in schema["properties"].items()}
    for key in types.keys() - set(schema.get("required", ())):
        types[key] = f"NotRequired[{types[key]}]"
    if all(key.isidentifier() and not keyword.iskeyword(key) for key in types):
        return f"class {name}(TypedDict):" + "".join(f"\n    {k}: {v}" for k, v in types.items())
    members = ", ".join(f"{key!r}: {value}" for key, value in types.items())
    return f"{name} = TypedDict({name!r}, {{{members}}})"


def parameter(operation: Operation, name: str) -> str:
    """Declare one argument."""
    if name == "rows" and operation.reads_rows:
        return "rows: _rows.Rows"
    types = choices(operation.fields[name], is_reply=False)
    types = [FILES[name]] if name in operation.files else types
    if name in operation.required:
        return f"{name}: {union(types)}"
    return f"{name}: {union([*types, 'None'])} = None"


def method(operation: Operation, reply: str) -> str:
    """Declare one method of `Operations`."""
    positional = [parameter(operation, name) for name in operation.positional]
    keywords = [
        parameter(operation, it) for it in operation.fields if it not in operation.positional
    ]
    parameters = ", ".join(["self", *positional, *(["*", *keywords] if keywords else [])])
    text = operation.docstring().replace("\\", "\\\\")
    body = textwrap.indent(f'"""{text}\n"""', "    ")
    return f"def {operation.name}({parameters}) -> {reply}:\n{body}"


def stubs() -> str:
    """Return the text of the stubs."""
    schemas = _native.replies()
    types, methods = schemas["$defs"], [CALL]
    for operation in TABLE:
        schema = schemas["properties"][operation.name]
        reply = operation.name.title().replace("_", "") + "Reply"
        if operation.is_query:
            reply = "_answers.Answers"
        elif "$ref" in schema:
            reply = union(choices(schema, is_reply=True))
        else:
            types[reply] = schema
        methods.append(method(operation, reply))
    declared = (declaration(name, schema) for name, schema in sorted(types.items()))
    members = textwrap.indent("\n".join(methods), "    ")
    text = "\n".join([HEAD, *declared, "class Operations:", members, ""])
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(STUBS)]
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return done.stdout


if __name__ == "__main__":
    STUBS.write_text(stubs(), encoding="utf-8")
