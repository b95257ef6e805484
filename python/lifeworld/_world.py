"""An open world."""

import datetime as dt
import os
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from lifeworld import _native
from lifeworld._errors import Error, InputError, InputWarning, NotFoundError
from lifeworld._loop import Loop
from lifeworld._operations import Operations
from lifeworld._rows import Path, to_json

_MEMORY_TOOLS = ("remember", "recall", "forget", "confirm")


@dataclass(frozen=True)
class Tool:
    """An operation in the form that agent frameworks ask for."""

    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON schema of its arguments."""
    function: Callable[..., dict[str, Any]]
    """It returns a failure as `{"error": message}`, so that a model can read it and try again."""


class World(Operations):
    """A ledger of claims, and the facts that rules derive from it, in one file.

    Threads may share one, and their calls take turns. A call releases the GIL, and Ctrl-C stops it.
    """

    # What a live loop needs to open the world for itself.
    _file: str | None = None
    _role = "owner"
    _now: str | None = None
    _model: tuple[str, str, str | None] | None = None
    _loop: tuple[Loop, _native.Loop] | None = None

    def __init__(
        self,
        path: Path | None = None,
        role: str = "owner",
        *,
        now: str | dt.date | None = None,
        create: bool = True,
        ask_user: Callable[[str], bool] | None = None,
    ) -> None:
        """Open a world.

        Args:
            path: The world file. With none, or ":memory:", the world is kept in memory.
            role: Only the owner sees sensitive data without consent.
            now: Act as if it were this time.
            create: Whether to create the file if there is none.
            ask_user: Puts a yes-or-no question to the user, for `confirm` and `forget`.

        """
        file = None if path == ":memory:" else path
        if file is not None and not create and not os.path.exists(file):  # noqa: PTH110
            message = f"there is no world at {os.fspath(file)}; leave out create=False to start one"
            raise NotFoundError(message)
        session = _native.Session.open(file, role, _as_text(now), create)
        self._attach(session, f"World({path!r}, role={role!r})", ask_user)
        self._file = None if file is None else os.path.realpath(file)
        self._role, self._now = role, _as_text(now)

    @classmethod
    def from_snapshot(
        cls,
        folder: Path,
        snapshot: int | None = None,
        *,
        world: str | None = None,
        role: str = "owner",
    ) -> Self:
        """Open a world as it was at a snapshot. It answers any question, and takes no writes.

        Args:
            folder: The folder of history.
            snapshot: Its number. The default is the newest.
            world: Which world, in a history of many.
            role: Only the owner sees sensitive data without consent.

        """
        opened = cls.__new__(cls)
        session = _native.Session.of_snapshot(folder, role, snapshot, world)
        text = f"World.from_snapshot({folder!r}, {snapshot!r}, world={world!r}, role={role!r})"
        opened._attach(session, text, None)  # noqa: SLF001
        return opened

    def _attach(
        self, session: _native.Session, text: str, ask_user: Callable[[str], bool] | None
    ) -> None:
        self._session, self._text, self._ask_user = session, text, ask_user
        # Threads wait here, where Ctrl-C reaches them and they occupy no worker.
        self._turn = threading.RLock()

    def _call(
        self,
        name: str,
        request: object,
        sources: Sequence[object],
        tools: Sequence[str] | None = None,
    ) -> _native.Reply:
        arguments, answer = to_json(request), None
        while True:
            try:
                with self._turn:
                    return self._session.call(
                        {
                            "name": name,
                            "arguments": arguments,
                            "sources": sources,
                            "tools": tools,
                            "can_ask": self._ask_user is not None,
                            "answer": answer,
                            "live": self._loop[1] if self._loop else None,
                        }
                    )
            except Error as error:
                if error.question is None or self._ask_user is None:
                    raise
                question = error.question
            # Only True agrees: the "no" that `input` returns is truthy too.
            answer = question, self._ask_user(question) is True

    def table(self, name: str) -> _native.Table:
        """Return a table as a snapshot would hold it now, for pandas, Polars, PyArrow or DuckDB."""
        with self._turn:
            return self._session.table(name)

    def tools(self, *names: str) -> list[Tool]:
        """Describe operations for a model to call, as the MCP server offers them.

        Args:
            names: Any of the servers' operations. By default remember, recall, forget and confirm.

        """
        names, served = names or _MEMORY_TOOLS, _native.tools()
        if unknown := [name for name in names if name not in list(served)]:
            message = f"there is no tool {unknown[0]!r}; there are {', '.join(served)}"
            raise NotFoundError(message)

        def tool(name: str) -> Tool:
            def function(**arguments: object) -> dict[str, Any]:
                try:
                    return self._call(name, arguments, [], names).value()
                except Error as error:
                    return {"error": str(error)}

            function.__name__ = name
            return Tool(name, served[name]["description"], served[name]["arguments"], function)

        return [tool(name) for name in names]

    def set_now(self, now: str | dt.date | None) -> None:
        """Stop the clock at `now`, or with `None` follow the system's again."""
        with self._turn:
            self._session.set_now(_as_text(now))
            self._now = _as_text(now)

    def load_workspace(self, folder: Path) -> None:
        """Read the goals and actions in `folder`, for the operations that plan."""
        with self._turn:
            for warning in self._session.load_workspace(folder):
                warnings.warn(warning, InputWarning, stacklevel=2)

    def set_language_model(self, name: str, url: str, key: str | None = None) -> None:
        """Let `narrate` and `propose_claims` use a model behind an OpenAI-compatible API."""
        with self._turn:
            self._session.set_language_model(name, url, key)
            self._model = name, url, key

    def start_loop(self, workspace: Path) -> Loop:
        """Start the live loop, which polls data, watches goals and requests actions.

        It acts as this world's role. `get_live_status` and `reply_to_request` then reach it.
        """
        if self._file is None:
            message = "a live loop needs a world file, where it keeps its state"
            raise InputError(message)
        with self._turn:
            own = _native.Session.open(self._file, self._role, self._now, create=False)
            own.load_workspace(workspace)
            if self._model:
                own.set_language_model(*self._model)
            native = own.start_loop()
            self._loop = Loop(native), native
            self.load_workspace(workspace)
            return self._loop[0]

    def close(self) -> None:
        """Wait for a running call, stop the live loop if there is one, and close the file."""
        with self._turn:
            if self._loop:
                self._loop[0].stop()
            self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return self._text


def _as_text(time: str | dt.date | None) -> str | None:
    return time.isoformat() if isinstance(time, dt.date) else time
