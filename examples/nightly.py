"""Two nights of a batch over several people's worlds, and then questions to its history."""

import contextlib
from pathlib import Path

import duckdb
import polars as pl

import lifeworld

COLUMNS = ["world", "subject", "predicate", "object", "valid_from", "source"]
NIGHTS = {
    "2026-03-01": [
        ("ines", "Ines", "lives_in", "Porto", "2019", "profile"),
        ("ines", "Ines", "works_at", "Norvik", "2021", "payroll"),
        ("tomas", "Tomas", "lives_in", "Riga", "2015", "profile"),
    ],
    "2026-03-02": [
        ("ines", "Ines", "resides_in", "Faro", "2026-02", "profile"),
        ("ines", "Ines", "works_at", "Quill", "2026-01", "chat"),
    ],
}


def main() -> None:
    """Run each night, and ask where everyone lives and what is in dispute."""
    runner = lifeworld.World()
    for night, rows in NIGHTS.items():
        runner.set_now(night)
        frame = pl.DataFrame(rows, schema=COLUMNS, orient="row")
        report = runner.batch(frame, worlds="worlds", snapshots="history")
        print(night, {world["world"]: world["added"] for world in report["worlds"]})

    with contextlib.chdir("history"), duckdb.connect() as history:
        history.execute(Path("views.sql").read_text())
        current = "SELECT subject, object FROM latest_facts WHERE status = 'current' AND "
        print("Homes:", history.sql(current + "predicate = 'lives_in' ORDER BY ALL").fetchall())
        print("In dispute:", history.sql(current + "contested ORDER BY ALL").fetchall())

    homes = 'fact(predicate: "lives_in", object: home, valid_from: since)'
    print(pl.DataFrame(runner.query_worlds("worlds", homes)).sort("world", "since"))


if __name__ == "__main__":
    main()
