"""What the tests share."""

from pathlib import Path

ROOT = Path(__file__).parents[2]

HOMES = [
    {"subject": "Ines", "predicate": "lives_in", "object": "Oslo", "valid_from": "2020"},
    {"subject": "Ines", "predicate": "lives_in", "object": "Riga", "valid_from": "2024"},
]


def objects(world, **query):
    return sorted(fact["object"] for fact in world.get_facts(**query)["facts"])
