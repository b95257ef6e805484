"""Holds docs/history.md against a real snapshot."""

import re
from pathlib import Path

import pyarrow.parquet as pq
from command import ROOT, lifeworld

ROW = re.compile(r"^\| `(\w+)` \|[^|]+\|(?: `(\w+)`)? \| (.+) \|$", re.MULTILINE)
COLUMN = re.compile(r"`(\w+)`(?: \((\w+)\))?")
TYPES = {
    "": "string",
    "JSON": "string",
    "time": "timestamp[us, tz=UTC]",
    "float": "double",
    "int": "int64",
    "bool": "bool",
}


def test_a_snapshot_has_the_documented_tables_columns_and_order(tmp_path: Path) -> None:
    walks = [
        f"{person},walk,2026-01-{day:02}T07:00"
        for day in range(1, 29)
        for person in ["Maren", "Jonas"]
    ]
    (tmp_path / "walks.csv").write_text("\n".join(["person,activity,start", *walks]))
    (tmp_path / "prices.csv").write_text("entity,value,timestamp\ntin,3,2025\ngold,9,2026\n")
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    for line in [
        "ingest datasets/maren.csv datasets/household/claims.csv walks.csv prices.csv",
        "consolidate --snapshots history --workspace datasets/household/workspace",
    ]:
        lifeworld(tmp_path, f"--now 2026-02-01 {line}")
    files = {file.parts[-3]: file for file in tmp_path.glob("history/*/snapshot=1/*.parquet")}

    documented = ROW.findall((ROOT / "docs/history.md").read_text())
    assert sorted(files) == sorted(name for name, _, _ in documented)
    for name, order, columns in documented:
        table = pq.ParquetFile(files[name]).read()
        expected = [("world", ""), ("snapshot_at", "time"), *COLUMN.findall(columns)]
        assert [(it.name, str(it.type)) for it in table.schema] == [
            (column, TYPES[kind]) for column, kind in expected
        ], name
        if order:
            assert table[order].to_pylist() == sorted(table[order].to_pylist()), name
