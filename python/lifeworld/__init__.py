"""An embedded world model. It stores dated claims from many sources, and works out what is true.

>>> world = World()
>>> _ = world.assert_fact("Ines", "lives_in", "Riga", valid_from="2024")
>>> world.get_facts()["facts"][0]["object"]
'Riga'
"""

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
from lifeworld._native import VERSION, Table
from lifeworld._world import Tool, World

__version__ = VERSION

__all__ = [
    "Answers",
    "DeniedError",
    "Error",
    "IncompleteError",
    "InputError",
    "InputWarning",
    "ModelError",
    "NotFoundError",
    "RulesError",
    "StorageError",
    "Table",
    "Tool",
    "World",
]

# So that tracebacks and `help` show the names that users import.
for _name in __all__:
    if globals()[_name].__module__ != __name__:
        globals()[_name].__module__ = __name__
