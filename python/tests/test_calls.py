"""Methods, their arguments and their failures."""

import inspect
import pickle
from pathlib import Path

import pytest
from common import HOMES, ROOT, objects

import lifeworld


def test_a_list_comes_whole_unless_it_is_limited():
    world = lifeworld.World()
    world.ingest({"subject": "Ines", "predicate": "owns", "object": f"b{n}"} for n in range(150))
    assert (len(objects(world)), len(objects(world, limit=7))) == (150, 7)
    assert len(world.query("holds(s, p, o)")["rows"]) == 150


FAILURES = [
    (lambda it: it.assert_fact("a", "likes", "b", valid_from="2024-02-30"), "Input", "2024-02-30"),
    (lambda it: it.assert_fact("a", "likes"), "Input", "object is missing"),
    (lambda it: it.assert_fact("a", "likes", object()), "Input", "type object"),
    (lambda it: it.ingest(HOMES, skip_invalids=True), "Input", 'mean "skip_invalid"'),
    (lambda it: it.ingest(7), "Input", "not int"),
    (lambda it: it.ingest("absent.csv"), "Input", r"absent\.csv"),
    (lambda it: it.batch(HOMES, "worlds", "history", now="2020"), "Input", 'no argument "now"'),
    (lambda it: it.narrate(question="Why?"), "Input", "set_language_model"),
    (lambda it: it.table("fact"), "Input", "facts"),
    (lambda it: it.query("hold(s, p, o)"), "Rules", "holds"),
    (lambda it: it.tools("backup"), "NotFound", "no tool 'backup'"),
    (lambda _: lifeworld.World("absent.db", create=False), "NotFound", r"absent\.db"),
    (lambda _: lifeworld.World("absent.db", now="soon"), "Input", "soon"),
]


@pytest.mark.parametrize(("call", "kind", "message"), FAILURES)
def test_a_failure_has_its_class_and_leaves_no_file(call, kind, message):
    with pytest.raises(getattr(lifeworld, f"{kind}Error"), match=message) as caught:
        call(lifeworld.World(":memory:"))
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), lifeworld.Error)  # noqa: S301
    assert list(Path().iterdir()) == []


def test_a_closed_world_says_so():
    with lifeworld.World("world.db") as world:
        world.ingest(HOMES)
    assert list(Path().glob("world.db*")) == [Path("world.db")]
    world.close()
    with pytest.raises(lifeworld.Error, match="closed"):
        world.get_facts()


def test_the_file_alone_holds_every_write():
    world = lifeworld.World("world.db")
    world.ingest(HOMES)
    Path("copy.db").write_bytes(Path("world.db").read_bytes())
    assert objects(lifeworld.World("copy.db")) == ["Riga"]


def test_a_role_is_masked_everywhere():
    owner = lifeworld.World("world.db")
    owner.assert_fact("Ines", "allergic_to", "bees")
    owner.consolidate(snapshots="history")
    shopper = lifeworld.World("world.db", role="shopper")
    past = lifeworld.World.from_snapshot("history", role="shopper")
    for masked in (shopper, past):
        assert (objects(masked), masked.query("holds(s, p, o)")["total"]) == ([], 0)
        assert [len(masked.table(name)) for name in ("facts", "claims")] == [0, 0]
    assert shopper.query_worlds(".", "holds(s, p, o)")["total"] == 0


def test_a_state_holds_for_one_call():
    world = lifeworld.World()
    world.load_workspace(ROOT / "datasets/greenhouse")
    assert world.get_goals(state={"domains": {"beds": {"data": {"moisture": 50}}}})["goals"]
    with pytest.warns(lifeworld.InputWarning, match="matches nothing"):
        world.get_goals()


@pytest.mark.parametrize(("agrees", "expected"), [(True, ["Quill"]), ("no", ["Norvik", "Quill"])])
def test_only_the_user_can_confirm(agrees, expected):
    job = {"subject": "Ines", "predicate": "works_at"}
    lifeworld.World("world.db").assert_fact(**job, object="Norvik", valid_from="2020", source="hr")
    asked = []
    agent = lifeworld.World("world.db", "agent", ask_user=lambda it: asked.append(it) or agrees)
    remember, _, _, confirm = (tool.function for tool in agent.tools())
    remember(facts=[{**job, "object": "Quill", "valid_from": "2020"}])
    confirm(**job, object="Quill")
    assert (objects(agent), ["Quill" in question for question in asked]) == (expected, [True])


def test_a_tool_is_the_server_s_and_so_takes_no_path_and_returns_a_page():
    world = lifeworld.World()
    world.ingest({"subject": "Ines", "predicate": "owns", "object": f"b{n}"} for n in range(150))
    facts, consolidate = (tool.function for tool in world.tools("get_facts", "consolidate"))
    assert "offset" in facts()["more"]
    assert "snapshots" in consolidate(snapshots="history")["error"]
    assert not Path("history").exists()


def test_a_method_describes_itself():
    parameters = inspect.signature(lifeworld.World.assert_fact).parameters
    assert list(parameters)[1:4] == ["subject", "predicate", "object"]
    assert "valid_from: When it became true" in lifeworld.World.assert_fact.__doc__
    assert "from_" in inspect.signature(lifeworld.World.retract_fact).parameters
    with pytest.raises(TypeError, match="at most 3"):
        lifeworld.World().assert_fact("Ines", "likes", "tea", "2020")
