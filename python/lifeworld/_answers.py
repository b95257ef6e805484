"""The reply to a query."""

from collections.abc import Iterator
from typing import Any

from lifeworld import _native


# It is no Mapping, since Polars would take its fields for columns.
class Answers:
    """The rows of a query, as an Arrow stream and as an iterable of dictionaries.

    The reply's fields, such as `rows`, `total` and `why_not`, are read by name.
    """

    def __init__(self, reply: _native.Reply) -> None:
        self._reply = reply
        self._read: dict[str, Any] = {}

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._reply.table().__arrow_c_stream__(requested_schema)

    def __getitem__(self, key: str) -> Any:  # noqa: ANN401
        if key not in self._read:
            self._read[key] = self._reply.field(key)
        return self._read[key]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        yield from self["rows"]

    def __len__(self) -> int:
        return self._reply.count("rows")

    def __repr__(self) -> str:
        columns = ", ".join(column["name"] for column in self["columns"])
        return f"<lifeworld.Answers of {len(self)} rows: {columns}>"
