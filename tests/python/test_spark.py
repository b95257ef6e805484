"""The Spark job on two executor processes, against one `derive`."""

import json
import os
import random
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
from command import BINARY, ROOT, lifeworld

OPTIONS = (
    "claims activities --world-key user --now 2026-03-01T00:00Z --timezone Europe/Oslo "
    "--timezone-key tz --rules residents.dl --ontology ontology.yaml"
)
# The last three are spellings of one name.
USERS = [f"user{number}" for number in range(30)] + ["Zo\u00eb", "Zoe\u0308", " Zo\u00eb "]
START = datetime(2026, 1, 1, 7, 0, 0, 123456, UTC)


def write_inputs(folder: Path) -> None:
    draw = random.Random(1)  # noqa: S311
    claims = [
        {
            "user": draw.choice(USERS),
            "subject": draw.choice(["me", "partner"]),
            "predicate": draw.choice(["lives_in", "works_at", "likes", "drives"]),
            "object": f"thing{draw.randrange(5)}",
            "valid_from": draw.choice([None, "1500-03-01", f"{draw.randrange(2000, 2026)}-06"]),
            "confidence": draw.randrange(4, 10) / 10,
        }
        for _ in range(900)
    ]
    claims.append({**claims[0], "user": "broken", "confidence": 7.5})
    walks = [
        {"user": user, "person": "me", "activity": "walk", "start": START + timedelta(days=day)}
        for day in range(40)
        for user in USERS[::4]
    ]
    for name, rows in [("claims", claims), ("activities", walks)]:
        (folder / name).mkdir()
        # Every world is scattered over the files, so only a shuffle can bring it together.
        for part in range(3):
            pq.write_table(pa.Table.from_pylist(rows[part::3]), folder / name / f"{part}.parquet")
    # Files differ in their columns, types and formats, and lie at any depth.
    later = folder / "claims/2026/02"
    later.mkdir(parents=True)
    denial = {"user": ["user1"], "subject": ["me"], "predicate": ["likes"], "object": ["jam"]}
    nanoseconds = pa.array([START], pa.timestamp("ns", "UTC"))
    pq.write_table(pa.table({**denial, "negated": [True], "valid_from": nanoseconds}), later / "a")
    # This zone holds for that world's rows in every other file too.
    (later / "b.csv").write_text(
        "User,subject,predicate,object,tz\nuser2,me,likes,tea,Asia/Seoul\n"
    )
    (later / "user=user3").mkdir()
    (later / "user=user3/c.jsonl").write_text('{"subject":"me","predicate":"owns","object":"cat"}')
    (later / "_SUCCESS").write_text("not input")
    (folder / "ontology.yaml").write_text("predicates:\n  drives: {cardinality: one}\n")
    (folder / "residents.dl").write_text(
        ".decl resident(who: symbol, town: symbol)\n.output resident\n"
        'resident(who, town) :- holds(who, "lives_in", town).\n'
    )


def submit(folder: Path, master: str, options: str) -> subprocess.CompletedProcess[str]:
    (folder / "events").mkdir()
    settings = {
        "spark.executor.memory": "1g",
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
        "spark.cores.max": 2,
        "spark.ui.enabled": "false",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": folder / "events",
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
        # A run this short never earns back what the optimising compiler costs.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    }
    home = Path(pyspark.__file__).parent
    command = [str(home / "bin/spark-submit"), "--master", master]
    command += [f"--conf={name}={value}" for name, value in settings.items()]
    command += [str(ROOT / "spark/derive_job.py"), "--binary", BINARY]
    environment = {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    return subprocess.run(
        [*command, "--out", "cluster", *options.split()],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
        timeout=900,
    )


def executors_that_derived(folder: Path) -> set[str]:
    [log] = (folder / "events").glob("app*")
    events = [json.loads(line) for line in log.read_text().splitlines()]
    stages = [it["Stage Info"] for it in events if it["Event"] == "SparkListenerStageCompleted"]
    # Deriving is the last step in Python. Later stages name it too, but read what the first kept.
    steps = [(rdd, it["Stage ID"]) for it in stages for rdd in it["RDD Info"]]
    _, deriving = min((-rdd["RDD ID"], stage) for rdd, stage in steps if "MapInArrow" in str(rdd))
    tasks = [it for it in events if it["Event"] == "SparkListenerTaskEnd"]
    return {it["Task Info"]["Executor ID"] for it in tasks if it["Stage ID"] == deriving}


def rows(table: pa.Table) -> Counter[tuple[object, ...]]:
    return Counter(tuple(row.items()) for row in table.to_pylist())


def test_two_executors_give_the_tables_of_one_process(tmp_path: Path) -> None:
    write_inputs(tmp_path)
    reply = json.loads(lifeworld(tmp_path, f"derive {OPTIONS} --out single --format json", 2))
    job = submit(tmp_path, "local-cluster[2,1,1024]", f"{OPTIONS} --tasks 4")
    assert "31 worlds done, 1 failed." in job.stdout, job.stdout + job.stderr[-6000:]
    assert job.returncode == 2
    assert executors_that_derived(tmp_path) == {"0", "1"}

    outcomes = pq.read_table(tmp_path / "cluster/outcomes").sort_by("world").to_pylist()
    assert [(it["world"], it["ok"], it["facts"]) for it in outcomes] == [
        (it["world"], it["ok"], it["facts"]) for it in reply
    ]
    error = next(it["error"] for it in outcomes if it["world"] == "broken")
    assert 'claims/0.parquet, line 301: confidence "7.5"' in error

    single = {it.name: pq.read_table(it) for it in (tmp_path / "single").glob("[!.]*")}
    assert {it.name for it in (tmp_path / "cluster").iterdir()} == {*single, "outcomes"}
    assert all(single[name] for name in ["facts", "conflicts", "wm_routines", "rule_resident"])
    for name, expected in single.items():
        table = pq.read_table(tmp_path / "cluster" / name)
        assert table.schema.types == expected.schema.types, name
        assert rows(table) == rows(expected), name


def test_a_map_reaches_the_tasks(tmp_path: Path) -> None:
    (tmp_path / "export.csv").write_text(
        "Account,Day,Paces\nana,2026-02-13,9100\nbo,2026-02-13,7000\nbo,2026-02-14,\n"
    )
    (tmp_path / "map.yaml").write_text(
        'rows: [{kind: observations, observation_type: steps, value: "{Paces}", date: "{Day}"}]'
    )
    options = "export.csv --world-key Account --map map.yaml --subject me --tasks 1"
    job = submit(tmp_path, "local[1]", f"{options} --table world_timeline")
    assert job.returncode == 0, job.stdout + job.stderr[-6000:]
    read = pq.read_table(tmp_path / "cluster/world_timeline").sort_by("world").to_pylist()
    assert [(it["world"], it["entity"], it["measure"], it["number"]) for it in read] == [
        ("ana", "me", "steps", 9100),
        ("bo", "me", "steps", 7000),
    ]


def test_the_output_never_replaces_an_input(tmp_path: Path) -> None:
    job = [sys.executable, str(ROOT / "spark/derive_job.py"), "lake/claims", "--out", "./lake/"]
    done = subprocess.run(job, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "lake/claims is within --out" in done.stderr
