"""The live loop."""

import gc
import json
import os
import shutil
from pathlib import Path

import pytest
from common import ROOT

import lifeworld

GREENHOUSE = ROOT / "datasets/greenhouse"


def test_a_host_hears_a_request_and_answers_it():
    world = lifeworld.World("world.db")
    with world.start_loop(GREENHOUSE) as loop:
        events = loop.events(seconds=120)
        request = next(it for it in events if it["topic"] == "agent.skill.request")
        number = request["payload"]["correlationId"]
        world.reply_to_request(number, success=True)
        assert any(it["topic"] == f"agent.skill.response.{number}" for it in events)
        assert world.get_live_status()["state"]["domains"]["beds"]["data"]["moisture"] == 12
        with pytest.raises(lifeworld.NotFoundError):
            world.reply_to_request(number, success=True)
        with pytest.raises(lifeworld.Error, match="loop"):
            world.start_loop(GREENHOUSE)
    assert all("topic" in it for it in loop)
    with pytest.raises(lifeworld.InputError, match="start_loop"):
        world.get_live_status()
    world.start_loop(GREENHOUSE)
    world.close()


def test_a_loop_needs_a_file_and_its_methods_need_a_loop():
    with pytest.raises(lifeworld.InputError, match="world file"):
        lifeworld.World().start_loop(GREENHOUSE)
    with pytest.raises(lifeworld.InputError, match="start_loop"):
        lifeworld.World().get_live_status()


def test_the_world_is_judged_on_the_loops_state_from_any_folder(monkeypatch):
    shutil.copytree(GREENHOUSE, "beds")
    sensors, world = Path("beds/sensors.json").resolve(), lifeworld.World("world.db")
    Path("elsewhere").mkdir()
    with world.start_loop("beds") as loop:
        events = loop.events(seconds=120)
        assert any(it["topic"] == "world.goal.violated" for it in events)
        monkeypatch.chdir("elsewhere")
        sensors.write_text(json.dumps({"moisture": 99, "tankLitres": 50}))
        assert any(it["topic"] == "world.goal.recovered" for it in events)
        # The status follows the events of a turn.
        while world.get_live_status()["goals"][0]["violated"]:
            pass
        assert not world.get_goals()["goals"][0]["violated"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_loop_ends_with_its_last_reference_and_is_left_alone_by_a_child():
    loop = lifeworld.World("world.db").start_loop(GREENHOUSE)
    if (child := os.fork()) == 0:
        loop.stop()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
    del loop
    gc.collect()
    lifeworld.World("world.db").start_loop(GREENHOUSE).stop()
