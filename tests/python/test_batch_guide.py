"""Follows docs/guide-batch.md in order. Each query must give the table below it."""

import re
from pathlib import Path

import duckdb
import pytest
from command import ROOT, lifeworld

PAGE = (ROOT / "docs/guide-batch.md").read_text()
BLOCK = re.compile(r"```(\w+)(?: file=(\S+))?\n(.*?)```\n\n((?:\|[^\n]*\n)*)", re.DOTALL)


def answer(query: str) -> list[list[str]]:
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'UTC'")
    connection.execute(Path("history/views.sql").read_text())
    result = connection.sql(query)
    return [[str(cell) for cell in row] for row in [result.columns, *result.fetchall()]]


def test_the_queries_give_their_tables(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    queries = 0
    for language, name, code, table in BLOCK.findall(PAGE):
        if name:
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(code)
        elif language == "console":
            for line in re.findall(r"^\$ lifeworld (.*)", code, re.MULTILINE):
                lifeworld(tmp_path, line)
        elif language == "sql":
            lines = [line for line in table.splitlines() if line.startswith("| ")]
            rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
            assert answer(code) == rows
            queries += 1
    assert queries == PAGE.count("```sql") > 0
