"""Rows and frames in, and Arrow streams out."""

import datetime as dt
import io
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from common import HOMES, objects

import lifeworld


def as_file(rows):
    pd.DataFrame(rows).to_csv("homes.csv", index=False)
    return Path("homes.csv")


KINDS = {
    "list": list,
    "iterator": iter,
    "path": as_file,
    "open file": lambda rows: io.StringIO(as_file(rows).read_text()),
    "pandas": pd.DataFrame,
    "pandas with categories": lambda rows: pd.DataFrame(rows, dtype="category"),
    "pandas with an index": lambda rows: pd.DataFrame(rows).set_index(["subject", "valid_from"]),
    "polars": pl.DataFrame,
    "lazy polars": pl.LazyFrame,
    "polars with categories": lambda rows: pl.DataFrame(rows).cast(pl.Categorical),
    "arrow": pa.Table.from_pylist,
    "duckdb": lambda rows: duckdb.from_arrow(pa.Table.from_pylist(rows)),
    "several": lambda rows: [pl.DataFrame(rows[:1]), rows[1]],
}


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_every_kind_of_input_gives_the_same_claims(make):
    world = lifeworld.World()
    assert world.ingest(make(HOMES))["added"] == 2
    assert world.ingest(HOMES)["added"] == 0
    assert (objects(world), objects(world, at=dt.date(2021, 1, 1))) == (["Riga"], ["Oslo"])


@pytest.mark.parametrize("make", [lambda it: it, lambda it: it.to_dict("records"), pl.from_pandas])
def test_a_filtered_frame_with_dates_and_gaps_is_read_as_it_means(make):
    frame = pd.DataFrame([*HOMES, *HOMES]).iloc[[0, 1, 3]]
    frame["valid_from"] = pd.to_datetime(frame["valid_from"])
    frame["valid_to"] = pd.NaT
    frame["confidence"] = [0.9, float("nan"), float("nan")]
    world = lifeworld.World()
    world.init(timezone="Europe/Riga")
    assert world.ingest(make(frame))["added"] == 2
    [fact] = world.get_facts()["facts"]
    assert (fact["object"], fact["valid_from"]) == ("Riga", "2023-12-31T22:00:00Z")


def test_a_pandas_column_may_mix_text_and_numbers():
    world = lifeworld.World()
    world.ingest(pd.DataFrame({"subject": "Ines", "predicate": "likes", "object": ["tea", 42]}))
    assert objects(world) == ["42", "tea"]


def test_pandas_needs_no_pyarrow(monkeypatch):
    frame = pd.DataFrame(HOMES, dtype=object)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert lifeworld.World().ingest(frame)["added"] == 2


def test_numpy_values_keep_their_meaning():
    world = lifeworld.World()
    since = np.datetime64("2024-03-01T10:00:00", "ns")
    world.assert_fact("Ines", "likes", np.int64(7), valid_from=since, confidence=np.float32(0.5))
    [fact] = world.get_facts()["facts"]
    assert (fact["object"], fact["valid_from"]) == ("7", "2024-03-01T10:00:00Z")


def test_a_bad_row_is_named_and_refuses_all_unless_it_is_skipped():
    rows = [*HOMES, {**HOMES[0], "valid_from": "2024-02-30"}]
    world = lifeworld.World()
    for given in (rows, pl.DataFrame(rows)):
        with pytest.raises(lifeworld.InputError, match=r"(?s)3.*2024-02-30.* with skip_invalid"):
            world.ingest(given)
    assert objects(world) == []
    reply = world.ingest(rows, skip_invalid=True)
    assert (reply["added"], [row["line"] for row in reply["skipped"]]) == (2, [3])


def test_a_likely_mistake_is_a_warning():
    with pytest.warns(lifeworld.InputWarning, match="shoe_size") as caught:
        lifeworld.World().ingest([{**HOMES[0], "shoe_size": 39}])
    assert caught[0].filename == __file__


def test_a_map_is_given_by_its_path():
    Path("map.yaml").write_text(
        "rows: [{kind: claims, subject: '{Who}', predicate: likes, object: '{What}'}]"
    )
    world = lifeworld.World()
    world.ingest(pl.DataFrame({"Who": ["Ines"], "What": ["tea"]}), map="map.yaml")
    assert objects(world) == ["tea"]


def test_a_table_is_an_arrow_stream_that_can_be_read_again():
    world = lifeworld.World()
    world.ingest(HOMES)
    facts = world.table("facts")
    assert pa.types.is_timestamp(pa.table(facts).schema.field("valid_from").type)
    assert duckdb.sql("select count(*) from facts").fetchall() == [(len(facts),)] == [(2,)]
    assert sorted(pd.DataFrame.from_arrow(facts)["object"]) == ["Oslo", "Riga"]
    assert pl.DataFrame(world.table("conflicts")).columns == world.table("conflicts").columns


def test_answers_are_typed_columns_and_dictionaries():
    world = lifeworld.World()
    world.ingest(HOMES)
    answers = world.query("fact(object: home, valid_to: until), n = strlen(home), half = 0.5")
    until = dt.datetime(2024, 1, 1, tzinfo=dt.UTC)
    assert pl.DataFrame(answers).rows() == [("Oslo", until, 4, 0.5), ("Riga", None, 4, 0.5)]
    assert answers["rows"][1] == {"home": "Riga", "until": None, "n": 4, "half": 0.5}
    assert (list(answers), len(answers)) == (answers["rows"], 2)
    assert duckdb.sql("select min(home) from answers").fetchall() == [("Oslo",)]
    assert list(pd.DataFrame.from_arrow(answers)["n"]) == list(pd.DataFrame(answers)["n"]) == [4, 4]
    nobody = world.query('holds(who, "lives_in", "Faro")')
    assert (pa.table(nobody).schema.types, nobody["total"]) == ([pa.string()], 0)
