"""Python's values, rows and frames as the native module takes them."""

import datetime as dt
import decimal
import enum
import io
import json
import os
import sys
import uuid
from collections.abc import Iterable, Mapping
from typing import IO, Any, Protocol, TypeAlias, runtime_checkable

from lifeworld._errors import InputError


@runtime_checkable
class Frame(Protocol):
    """A table of pandas, Polars, PyArrow or any other library that exports an Arrow stream."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...  # noqa: ANN401


Path: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Path | Frame | IO[str] | IO[bytes] | Mapping[str, object]
Rows: TypeAlias = Source | Iterable[Source]


def to_json(value: object) -> str:
    """Write dates, paths and NumPy's numbers too."""
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from None


def _plain(value: object) -> object:  # noqa: PLR0911
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, decimal.Decimal | uuid.UUID):
        return str(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if hasattr(value, "dtype") and hasattr(value, "tolist"):
        # A time in nanoseconds would otherwise become a bare number.
        return (value.astype("M8[us]") if value.dtype.kind == "M" else value).tolist()  # type: ignore[attr-defined]
    message = f"a value of the type {type(value).__name__} cannot be stored: {value!r:.60}"
    raise TypeError(message)


def sources(given: object) -> list[object]:
    """List what to read: paths, Arrow streams, and the names and bytes of files."""
    found: list[object] = []
    rows = []
    is_one = isinstance(given, str | bytes | Frame | Mapping | io.IOBase) or _is_pandas(given)
    for item in given if isinstance(given, Iterable) and not is_one else [given]:
        if isinstance(item, Mapping) and not isinstance(item, Frame):
            rows.append(item)
        else:
            found.append(_source(item))
    return [*found, _file_of("the rows", rows)] if rows else found


def _source(item: object) -> object:
    if isinstance(item, str | os.PathLike):
        return item
    if isinstance(item, io.IOBase):
        content = item.read()
        name = str(getattr(item, "name", "the file"))
        return name, content.encode() if isinstance(content, str) else content
    if _is_pandas(item):
        return _of_pandas(item)
    if isinstance(item, Frame):
        return item.__arrow_c_stream__()
    if isinstance(item, getattr(sys.modules.get("polars"), "LazyFrame", ())):
        return _source(item.collect())  # type: ignore[attr-defined]
    message = f"expected a path, an open file, a frame or dictionaries, not {type(item).__name__}"
    raise InputError(message)


def _is_pandas(item: object) -> bool:
    return isinstance(item, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def _of_pandas(frame: Any) -> object:  # noqa: ANN401
    # An index is a column if it has a name of its own, and otherwise only numbers the rows.
    named = [it for it in frame.index.names if it is not None and it not in frame.columns]
    frame = (frame.reset_index(named) if named else frame).reset_index(drop=True)
    try:
        return frame.__arrow_c_stream__()
    except (AttributeError, ImportError, NotImplementedError, OverflowError, TypeError, ValueError):
        # pandas exports only through PyArrow, and no column that mixes text and numbers.
        if not frame.columns.is_unique:
            message = f"the frame has two columns {frame.columns[frame.columns.duplicated()][0]!r}"
            raise InputError(message) from None
        return _file_of("the frame", frame.to_dict("records"))


def _file_of(name: str, rows: Iterable[Mapping[str, object]]) -> tuple[str, bytes]:
    pandas = sys.modules.get("pandas")

    def is_empty(cell: object) -> bool:
        if isinstance(cell, float):
            return cell != cell  # noqa: PLR0124
        return pandas is not None and (cell is pandas.NA or cell is pandas.NaT)

    lines = []
    for number, row in enumerate(rows, 1):
        try:
            lines.append(to_json({key: None if is_empty(it) else it for key, it in row.items()}))
        except InputError as error:
            message = f"{name}:{number}: {error}"
            raise InputError(message) from None
    return name, "\n".join(lines).encode()
