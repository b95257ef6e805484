"""The command, the stubs, the examples and the manual's Python, on the installed package."""

import doctest
import json
import os
import re
import runpy
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from common import ROOT

import lifeworld

COMMAND = Path(sys.executable).with_name("lifeworld")


def command(*arguments):
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, check=False)


def test_the_command_runs_the_main_job_on_the_library_s_worlds():
    assert command("ingest", ROOT / "datasets/maren.csv").returncode == 0
    assert command("consolidate", "--snapshots", "history").returncode == 0
    printed = json.loads(command("facts", "-w", "history", "--format", "json").stdout)
    facts = lifeworld.World("world.db").get_facts()["facts"]
    assert [it["id"] for it in printed] == [it["id"] for it in facts] != []
    assert [command("facts", "--at", "never").returncode, command("fcats").returncode] == [2, 2]
    assert command("--version").stdout.split() == ["lifeworld", lifeworld.__version__]


def test_ctrl_c_ends_the_command():
    os.mkfifo("claims.csv")
    # Opening the pipe returns once the command has opened it too, and so is inside its native code.
    with subprocess.Popen([COMMAND, "ingest", "claims.csv"]) as run, Path("claims.csv").open("w"):
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == -signal.SIGINT


def test_the_stubs_are_those_of_the_table():
    writer = runpy.run_path(str(ROOT / "python/tools/write_stubs.py"))
    stubs = writer["stubs"]()
    if os.environ.get("UPDATE_STUBS"):
        writer["STUBS"].write_text(stubs, encoding="utf-8")
    is_current = writer["STUBS"].read_text(encoding="utf-8") == stubs
    assert is_current, "run UPDATE_STUBS=1 cargo xtask wheel"


def test_a_type_checker_knows_the_arguments_and_the_replies():
    Path("use.py").write_text(
        "import lifeworld\n"
        "world = lifeworld.World()\n"
        "reveal_type(world.get_facts(at='2020')['facts'][0]['confidence'])\n"
        "world.recall('home', limit='ten')\n"
    )
    check = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "use.py"]
    revealed, error = subprocess.run(
        check, capture_output=True, text=True, check=False
    ).stdout.splitlines()
    assert revealed.endswith('float"')
    assert error.startswith('use.py:4: error: Argument "limit"')


def test_the_package_s_own_example_holds():
    assert doctest.testmod(lifeworld) == (0, 4)


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("assistant", ["The move is current", "live? Ines lives_in Riga", "bees"]),
        ("assistant_langgraph", ["Noted.", "Riga"]),
        ("assistant_pydantic_ai", ["Noted.", "Riga"]),
        ("nightly", ["[('Ines', 'Faro'), ('Tomas', 'Riga')]", "('Ines', 'Quill')]", "Porto"]),
    ],
)
def test_an_example_prints_what_it_should(example, expected, capsys):
    runpy.run_path(str(ROOT / f"examples/{example}.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert [text for text in expected if text not in printed] == [], printed


def programs():
    """Join the Python blocks of each page that uses the package."""
    for page in sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")]):
        text = page.read_text(encoding="utf-8")
        code = "\n".join(re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
        if re.search(r"^import .*\blifeworld\b", code, re.MULTILINE):
            yield pytest.param(code, id=page.name)


@pytest.mark.parametrize("code", list(programs()))
def test_the_manual_s_python_runs(code):
    shutil.copytree(ROOT / "datasets", "datasets")
    exec(code, {})  # noqa: S102
