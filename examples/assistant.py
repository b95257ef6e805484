"""An assistant's loop with no framework: remember what the user says, and recall it when asked."""

import lifeworld


def main() -> None:
    """Hold a short conversation."""
    memory = lifeworld.World("assistant.db", role="agent")
    memory.remember(
        "I've lived in Porto since 2019, and I'm allergic to bees.",
        facts=[
            {"subject": "Ines", "predicate": "lives_in", "object": "Porto", "valid_from": "2019"},
            {"subject": "Ines", "predicate": "allergic_to", "object": "bees"},
        ],
    )
    moved = {"subject": "Ines", "predicate": "moved_to", "object": "Riga"}
    told = memory.remember(
        "We moved to Riga last week.", facts=[{**moved, "valid_from": "7 days ago"}]
    )
    print("The move is", told["outcomes"][0]["status"])
    for question in ("Where does Ines live?", "What is Ines allergic to?"):
        print(question, memory.recall(question, limit=1)["results"][0]["text"])


if __name__ == "__main__":
    main()
