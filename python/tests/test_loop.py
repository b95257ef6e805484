"""The live loop."""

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
