"""Threads, forks and Ctrl-C."""

import multiprocessing
import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest
from common import HOMES, objects

import lifeworld

ENDLESS = {"name": "n.dl", "text": ".decl n(x: number)\n.output n\nn(0).\nn(x + 1) :- n(x)."}


def interrupt(call):
    # The timer can run only because the call has released the GIL.
    timer = threading.Timer(1, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()


def test_threads_share_a_world():
    world = lifeworld.World("world.db")

    def write(n):
        return world.assert_fact("Ines", "owns", f"b{n}")["added"]

    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(write, range(40))) == len(objects(world)) == 40


def test_ctrl_c_stops_a_call_that_would_never_end():
    world = lifeworld.World()
    interrupt(lambda: world.query("n(x)", rules=[ENDLESS]))
    assert world.ingest(HOMES)["added"] == 2


def test_ctrl_c_does_not_wait_for_a_model_that_never_answers():
    world = lifeworld.World()
    world.ingest(HOMES)
    with socket.create_server(("127.0.0.1", 0)) as server:
        world.set_language_model("mute", f"http://127.0.0.1:{server.getsockname()[1]}/v1")
        interrupt(lambda: world.propose_claims("Ines moved to Faro."))
        assert objects(world) == ["Riga"]
        # The request is still open, so that call did not wait for it to time out.
        with server.accept()[0] as request, pytest.raises(BlockingIOError):  # noqa: PT012
            request.setblocking(False)  # noqa: FBT003
            while request.recv(1 << 16):
                pass


def test_an_interrupted_ingest_stores_nothing():
    world, has_returned = lifeworld.World("world.db"), threading.Event()
    os.mkfifo("pipe.csv")

    def feed():
        # The pipe opens once the call is reading it, and the call goes on once it is closed.
        with Path("pipe.csv").open("w") as pipe:
            signal.raise_signal(signal.SIGINT)
            has_returned.wait(60)
            pipe.write("subject,predicate,object\nInes,likes,tea\n")

    threading.Thread(target=feed, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        world.ingest([pa.Table.from_pylist(HOMES), "pipe.csv"])
    has_returned.set()
    assert (objects(world), world.doctor()["claims"]) == ([], 0)
    assert world.ingest(HOMES)["added"] == 2


def test_an_interrupted_batch_publishes_no_snapshot():
    runner, rows = lifeworld.World(), [{**row, "world": "ana"} for row in HOMES]
    interrupt(lambda: runner.batch(rows, "worlds", "history", rules=[ENDLESS]))
    assert runner.batch(rows, "worlds", "history")["snapshot"]["number"] == 1


def in_a_child(inherited):
    with pytest.raises(lifeworld.Error, match="fork"):
        inherited.get_facts()
    with lifeworld.World("child.db") as own:
        own.ingest(HOMES)
        Path("answer").write_text(str(objects(own)))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_opens_worlds_of_its_own():
    world = lifeworld.World()
    world.ingest(HOMES)
    child = multiprocessing.get_context("fork").Process(
        target=in_a_child, args=[world], daemon=True
    )
    child.start()
    child.join(120)
    assert (child.exitcode, Path("answer").read_text()) == (0, "['Riga']")
