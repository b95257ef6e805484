"""Follows docs/trackers.md from its files to its queries. Each must give the table below it."""

import re
from pathlib import Path

import duckdb
import pytest
from command import ROOT, lifeworld

PAGE = (ROOT / "docs/trackers.md").read_text()


def test_the_queries_give_their_tables(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for name, content in re.findall(r"```\w+ file=(\S+)\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).write_text(content)
    for line in re.findall(r"^(?:\$ )?lifeworld (.*)", PAGE, re.MULTILINE):
        lifeworld(tmp_path, line)
    monkeypatch.chdir(tmp_path)
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'UTC'")
    connection.execute(Path("history/views.sql").read_text())

    recipes = re.findall(r"```sql\n(.*?)```\n\n((?:\|[^\n]*\n)+)", PAGE, re.DOTALL)
    assert recipes
    for query, table in recipes:
        result = connection.sql(query)
        rows = [[str(cell) for cell in row] for row in [result.columns, *result.fetchall()]]
        lines = [line for line in table.splitlines() if line.startswith("| ")]
        assert rows == [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
