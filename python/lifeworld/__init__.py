"""An embedded world model. It stores dated claims from many sources, and works out what is true.

>>> import lifeworld
>>> world = lifeworld.World()
>>> _ = world.assert_fact("Ines", "lives_in", "Riga", valid_from="2024")
>>> world.get_facts()["facts"][0]["object"]
'Riga'
"""

from typing import TYPE_CHECKING

from lifeworld._answers import Answers
from lifeworld._errors import (
    DeniedError,
    Error,
    IncompleteError,
    InputError,
    InputWarning,
    ModelError,
    NotFoundError,
    RulesError,
    StorageError,
)
from lifeworld._loop import Loop
from lifeworld._native import VERSION, Table

if TYPE_CHECKING:
    from lifeworld._world import Tool, World

__version__ = VERSION

__all__ = [
    "Answers",
    "DeniedError",
    "Error",
    "IncompleteError",
    "InputError",
    "InputWarning",
    "Loop",
    "ModelError",
    "NotFoundError",
    "RulesError",
    "StorageError",
    "Table",
    "Tool",
    "World",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # The command imports this package too, and should not wait for the methods to be made.
        if name not in __all__:
            message = f"module 'lifeworld' has no attribute {name!r}"
            raise AttributeError(message)
        from lifeworld import _world  # noqa: PLC0415

        return getattr(_world, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
