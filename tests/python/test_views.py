"""Which folder `views.sql` reads, once a history has been copied or moved."""

import shutil
from pathlib import Path

import duckdb
import pytest
from command import lifeworld


def objects(history: Path, first: str = "") -> list[str]:
    connection = duckdb.connect()
    connection.execute(first + (history / "views.sql").read_text())
    return [it for (it,) in connection.sql("SELECT object FROM claims ORDER BY ALL").fetchall()]


def test_a_copy_never_shows_what_became_of_the_original(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    for liked in ["tea", "jam"]:
        lifeworld(tmp_path, f"assert Ada likes {liked}")
    lifeworld(tmp_path, "consolidate --snapshots history")
    copy = tmp_path / "june"
    shutil.copytree(tmp_path / "history", copy)
    lifeworld(tmp_path, "erase --entity jam --yes")

    for place in [tmp_path, copy]:
        monkeypatch.chdir(place)
        assert objects(copy) == ["jam", "tea"]
        assert objects(tmp_path / "history") == ["tea"]

    monkeypatch.chdir(copy / "manifests")
    with pytest.raises(duckdb.Error, match="SET VARIABLE history"):
        objects(copy)
    assert objects(copy, "SET VARIABLE history = '..';") == ["jam", "tea"]


def test_a_folder_above_the_history_gives_no_value(tmp_path: Path) -> None:
    lifeworld(tmp_path, "assert Ada likes tea")
    lifeworld(tmp_path, "consolidate --snapshots object=jam/history")
    assert objects(tmp_path / "object=jam/history") == ["tea"]
