"""The official MCP clients, and Gemini's reader of schemas, against `lifeworld mcp`."""

import asyncio
import shutil
import subprocess
from pathlib import Path

import pytest
from command import BINARY, ROOT, lifeworld
from google.genai.types import Schema
from mcp import Client, StdioServerParameters
from mcp.types import ElicitRequestParams, ElicitResult, Tool


def server(folder: Path, *flags: str) -> StdioServerParameters:
    return StdioServerParameters(command=BINARY, args=["-w", f"{folder}/world.db", "mcp", *flags])


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_user_settles_a_dispute_through_the_python_client(tmp_path: Path, mode: str) -> None:
    lifeworld(tmp_path, "assert Ines works_at Halden --from 2022 --source payroll")
    fact = {"subject": "Ines", "predicate": "works_at", "object": "Moss"}
    answers = [ElicitResult(action="decline"), ElicitResult(action="accept", content={})]

    async def answer(_: object, question: ElicitRequestParams) -> ElicitResult:
        assert "Ines works_at Moss" in question.message
        return answers.pop(0)

    async def converse() -> None:
        async with Client(server(tmp_path), mode=mode, elicitation_callback=answer) as client:
            assert len((await client.list_tools()).tools) == 10
            told = await client.call_tool("remember", {"facts": [fact]})
            assert told.structured_content["outcomes"][0]["status"] == "contested"
            assert (await client.call_tool("confirm", fact)).is_error
            assert not (await client.call_tool("confirm", fact)).is_error
            found = await client.call_tool("recall", {"query": "Who is Ines's employer?"})
            best = found.structured_content["results"][0]
            assert (best["text"], best["disputed"]) == ("Ines works_at Moss", False)

    asyncio.run(converse())
    assert not answers


def test_gemini_reads_every_tool(tmp_path: Path) -> None:
    async def listed() -> list[Tool]:
        async with Client(server(tmp_path, "--only", "all", "--as", "owner")) as client:
            return (await client.list_tools()).tools

    for tool in asyncio.run(listed()):
        assert Schema.model_validate(tool.input_schema).type == "OBJECT", tool.name


@pytest.mark.skipif(not shutil.which("npm"), reason="needs Node.js")
def test_the_typescript_client(tmp_path: Path) -> None:
    shutil.copytree(ROOT / "tests/typescript", tmp_path, dirs_exist_ok=True)
    for command in (["npm", "install", "--silent"], ["node", "client.mjs", BINARY, "world.db"]):
        subprocess.run(command, cwd=tmp_path, check=True)
