"""What only a local owner may do."""

from pathlib import Path

import duckdb
import pytest
from common import HOMES, objects

import lifeworld

PEOPLE = [{**row, "user": user} for user in ("ana", "bo") for row in HOMES]


def test_rules_are_tried_installed_and_removed():
    Path("near.dl").write_text(
        '.decl near(who: symbol)\n.output near\nnear(x) :- holds(x, "lives_in", "Riga").'
    )
    world = lifeworld.World()
    world.ingest(HOMES)
    assert world.query("near(who)", rules=["near.dl"])["rows"] == [{"who": "Ines"}]
    assert "Ines" in str(world.diff_rules(rules=Path("near.dl")))
    assert world.install_rules([Path("near.dl")])["installed"] == ["near.dl"]
    assert world.get_rule_files()["files"][-1]["name"] == "near.dl"
    assert len(world.table("rule_near")) == 1
    world.remove_rules("near.dl")
    with pytest.raises(lifeworld.RulesError):
        world.query("near(who)")


def test_history_is_listed_compared_read_pruned_and_restored():
    world = lifeworld.World("world.db")
    for row in HOMES:
        world.ingest(row)
        world.consolidate(snapshots="history")
    assert [it["number"] for it in world.list_snapshots("history")["snapshots"]] == [1, 2]
    changed = world.diff_snapshots("history", 1, 2)["facts"]
    assert sorted(it["object"] for it in changed) == ["Oslo", "Riga"]
    assert objects(lifeworld.World.from_snapshot("history", 1)) == ["Oslo"]
    assert world.prune_history("history", keep=1)["pruned"] == [1]
    restored = lifeworld.World("restored.db")
    assert restored.restore("history")["claims"] == 2
    assert restored.adopt_history("history")["world"] == "world"
    assert (objects(restored), restored.doctor()["findings"]) == (["Riga"], [])


def test_erasure_reaches_history_and_names_the_backup_that_it_leaves():
    world = lifeworld.World("world.db")
    world.ingest([*HOMES, {"subject": "Ines", "predicate": "knows", "object": "Bo"}])
    world.consolidate(snapshots="history")
    world.backup("copy.db")
    assert world.preview_erasure(entity="Bo")["claims"] == 1
    assert "copy.db" in str(world.erase(entity="Bo"))
    assert objects(world) == objects(lifeworld.World.from_snapshot("history")) == ["Riga"]
    assert objects(lifeworld.World("copy.db")) == ["Bo", "Riga"]


def test_an_erasure_that_misses_a_folder_raises_until_it_is_finished():
    world = lifeworld.World("world.db")
    world.ingest(HOMES)
    world.consolidate(snapshots="history")
    Path("history").rename("moved")
    with pytest.raises(lifeworld.IncompleteError, match="may remain"):
        world.erase(entity="Riga")
    assert world.resume_erasure(snapshots=["moved"], forget=["history"])["unreached"] == []
    assert objects(lifeworld.World.from_snapshot("moved")) == ["Oslo"]


def test_a_batch_is_run_queried_and_erased_from():
    runner = lifeworld.World(now="2022")
    report = runner.batch(PEOPLE, "worlds", "history", world_key="user")
    assert [(it["world"], it["added"]) for it in report["worlds"]] == [("ana", 2), ("bo", 2)]
    assert report["snapshot"]["snapshot_at"].startswith("2022")
    assert runner.erase_worlds(["ana"], "worlds", "history")["snapshots"] == 1
    homes = runner.query_worlds("worlds", 'holds(_, "lives_in", home)')
    assert homes["rows"] == [{"world": "bo", "home": "Oslo"}]
    assert runner.readmit("ana", "worlds")["world"]
    runner.derive(PEOPLE, "tables", world_key="user")
    assert duckdb.sql("select count(*) from 'tables/facts/*.parquet'").fetchall() == [(4,)]


def test_a_world_that_fails_raises_after_the_others_are_done():
    rows = [*PEOPLE, {**PEOPLE[0], "valid_from": "2024-02-30"}]
    with pytest.raises(lifeworld.IncompleteError, match=r"(?s)world 'ana'.*2024-02-30") as caught:
        lifeworld.World().batch(rows, "worlds", "history", world_key="user")
    assert [it["ok"] for it in caught.value.reply["worlds"]] == [False, True]
    assert objects(lifeworld.World.from_snapshot("history", world="bo")) == ["Riga"]


OWNER_S = {
    "init": [],
    "install_rules": [["near.dl"]],
    "erase": [],
    "backup": ["copy.db"],
    "list_snapshots": ["history"],
    "batch": [HOMES, "worlds", "history"],
    "erase_worlds": [["ana"], "worlds", "history"],
}


@pytest.mark.parametrize(("name", "arguments"), OWNER_S.items())
def test_another_role_is_refused(name, arguments):
    with pytest.raises(lifeworld.DeniedError, match="only the owner"):
        getattr(lifeworld.World(role="agent"), name)(*arguments)
    assert list(Path().iterdir()) == []


def test_an_erasure_reaches_the_history_after_a_change_of_folder(monkeypatch):
    world = lifeworld.World("world.db")
    world.ingest(HOMES)
    world.consolidate(snapshots="history")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    world.erase(entity="Ines")
    assert objects(lifeworld.World.from_snapshot("../history")) == []
