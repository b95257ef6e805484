"""Runs `lifeworld derive` on a Spark cluster.

Spark never parses the input. Its first tasks hand whole files to `derive --split`, which deals
their rows into shares by world. Each later task derives one share, and Spark writes what comes
back: the tables of a single process, and `outcomes`. With `--timezone-key`, a pass before those
lists each world's zone, since the file that names it may go to another task than the world's rows.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial, reduce
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import SparkFiles, StorageLevel, TaskContext
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema

COUNTS = ["added", "duplicates", "skipped", "facts", "conflicts"]
OUTCOMES = pa.schema(
    [("world", pa.string()), ("ok", pa.bool_())]
    + [(count, pa.int64()) for count in COUNTS]
    + [("error", pa.string())]
)
FAILURES_SHOWN = 20
SHARE = ".lifeworld-share"
# A share travels in pieces. `part` numbers the task that wrote it, in the order of the input.
PIECES = pa.schema(
    [("share", pa.int32()), ("part", pa.int32()), ("offset", pa.int64()), ("bytes", pa.binary())]
)
PIECE_BYTES = 1 << 20
ZONES = "zones.lifeworld-zones"
ZONE_LINES = pa.schema([("line", pa.string())])
# These go to `derive` as they are.
PASSED_ON = [
    "--world-key",
    "--timezone",
    "--subject",
    "--observed-at",
    "--kind",
    "--encoding",
    "--separator",
    "--date-order",
    "--date-numbers",
    "--century-from",
    "--decimal-mark",
]


@dataclass(frozen=True)
class Derive:
    """How every task runs the command."""

    binary: Path
    options: Sequence[str]
    files: Sequence[tuple[str, Path]]
    """Options that name a file, which Spark copies to the executors as it does the binary."""
    reading: Sequence[str]
    """Options for the passes that read the input, and not the shares."""

    def ship(self, spark: SparkSession) -> None:
        """Send the binary and the files to the executors."""
        for path in [self.binary, *(path for _, path in self.files)]:
            spark.sparkContext.addFile(str(path.resolve()))

    def run(self, folder: Path, *more: str) -> list[dict[str, Any]]:
        """Make `folder/out` from `folder/in`, and return each world's outcome."""
        task = TaskContext.get()
        command = [SparkFiles.get(self.binary.name), "derive", "in", "--out", "out", *more]
        command += ["--format=json", f"--jobs={max(1, int(task.cpus())) if task else 1}"]
        command += [f"{option}={SparkFiles.get(path.name)}" for option, path in self.files]
        done = subprocess.run(
            [*command, *self.options], cwd=folder, capture_output=True, text=True, check=False
        )
        # A bad world also makes the status 2, but then there is a reply.
        if done.returncode not in {0, 2} or not done.stdout:
            raise DeriveError(done.stderr.strip() or f"derive ended with {done.returncode}")
        sys.stderr.write(done.stderr)
        return [{**it, "skipped": len(it["skipped"])} for it in json.loads(done.stdout)]


class DeriveError(Exception):
    """The command failed as a whole, and not for one world."""


def derive(files: DataFrame, command: Derive, tasks: int) -> dict[str, DataFrame]:
    """Return every table by name. The worlds are derived once, however many tables are used."""
    command.ship(files.sparkSession)
    # A task carries one schema, so every table travels as a struct column of its own that is null
    # in the others' rows.
    tables = table_schemas(command)
    files = files.repartitionByRange(tasks, "input", sql.split("path", "/"))
    zones = ""
    if command.reading:
        lines = files.mapInArrow(partial(list_zones, command), from_arrow_schema(ZONE_LINES))
        zones = "".join(sorted(row.line for row in lines.distinct().collect()))
    pieces = files.mapInArrow(
        partial(split, command, tasks, zones), from_arrow_schema(PIECES)
    ).persist(StorageLevel.DISK_ONLY)
    # Rows that name no world are one world only if no row of any share names one.
    has_key = any(option.startswith("--world-key=") for option in command.options)
    if not has_key and not pieces.where(pieces["share"] < tasks).isEmpty():
        command = replace(command, options=[*command.options, "--world-key=world"])
    derived = (
        pieces.repartitionById(tasks, "share")
        .mapInArrow(partial(derive_share, command, tables), from_arrow_schema(tables))
        .persist(StorageLevel.DISK_ONLY)
    )
    return {
        name: derived.where(derived[name].isNotNull()).select(f"`{name}`.*")
        for name in tables.names
    }


def read_files(spark: SparkSession, inputs: Sequence[str]) -> DataFrame:
    """Return each file below the inputs, whole, with its path and the number of its input."""
    reader = spark.read.format("binaryFile").option("recursiveFileLookup", "true")
    each = [
        reader.load(path).select(sql.lit(number).alias("input"), "path", "content")
        for number, path in enumerate(inputs)
    ]
    # Spark leaves out most hidden files by itself, but not Parquet's summaries.
    return reduce(DataFrame.union, each).where("not path rlike '/_(common_)?metadata$'")


def unpack(batches: Iterable[pa.RecordBatch], folder: Path) -> bool:
    """Write one task's files to `folder/in`, and return whether there are any."""
    for file in (row for batch in batches for row in batch.to_pylist()):
        # The path is kept, since a folder in it may name the world. None of it may be hidden.
        steps = PurePosixPath(file["path"]).parts[1:]
        steps = tuple(f"%{step}" if step.startswith((".", "_")) else step for step in steps)
        copy = folder.joinpath("in", f"{file['input']:04}", *steps)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file["content"])
    return (folder / "in").exists()


def list_zones(command: Derive, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Give a line for each world whose zone one task's files name."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if unpack(batches, folder):
            command.run(folder, "--list-zones", *command.reading)
            with (folder / "out" / ZONES).open(encoding="utf-8") as lines:
                yield pa.RecordBatch.from_pydict({"line": list(lines)}, ZONE_LINES)


def split(
    command: Derive, shares: int, zones: str, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """Deal the rows of one task's files into shares."""
    task = TaskContext.get()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if not unpack(batches, folder):
            return
        (folder / "in" / ZONES).write_text(zones, encoding="utf-8")
        command.run(folder, f"--split={shares}", *command.reading)
        for share in (folder / "out").iterdir():
            label = {"share": int(share.stem), "part": task.partitionId() if task else 0}
            with share.open("rb") as opened:
                for offset in range(0, share.stat().st_size, PIECE_BYTES):
                    piece = {**label, "offset": offset, "bytes": opened.read(PIECE_BYTES)}
                    yield pa.RecordBatch.from_pylist([piece], PIECES)


def table_schemas(command: Derive) -> pa.Schema:
    """Ask the command, on no input. That also finds a mistake in the rules before any task runs."""
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "in").mkdir()
        command.run(Path(scratch))
        schemas = {file.parent.name: pq.read_schema(file) for file in table_files(Path(scratch))}
    schemas["outcomes"] = OUTCOMES
    return pa.schema(
        (name, pa.struct([(column.name, column.type) for column in schema]))
        for name, schema in schemas.items()
    )


def table_files(folder: Path) -> list[Path]:
    """List what `Derive.run` wrote."""
    return sorted(folder.glob("out/*/*.parquet"))


def derive_share(
    command: Derive, tables: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """Derive one task's worlds. Rows pass through the disk, so none has to fit in memory here."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        assemble(batches, folder / "in")
        outcomes = command.run(folder)
        yield pack(pa.RecordBatch.from_pylist(outcomes, OUTCOMES), "outcomes", tables)
        for file in table_files(folder):
            for batch in pq.ParquetFile(file).iter_batches(batch_size=8192):
                yield pack(batch, file.parent.name, tables)


def assemble(batches: Iterable[pa.RecordBatch], folder: Path) -> None:
    """Put the pieces of shares together again, whatever order they come in."""
    folder.mkdir()
    for piece in (row for batch in batches for row in batch.to_pylist()):
        share = folder / f"{piece['part']:09}-{piece['share']}{SHARE}"
        share.touch()
        with share.open("r+b") as opened:
            opened.seek(piece["offset"])
            opened.write(piece["bytes"])


def pack(rows: pa.RecordBatch, table: str, tables: pa.Schema) -> pa.RecordBatch:
    """Put rows into their table's column."""
    columns = [
        pa.StructArray.from_arrays(rows.columns, fields=list(column.type))
        if column.name == table
        else pa.nulls(rows.num_rows, column.type)
        for column in tables
    ]
    return pa.RecordBatch.from_arrays(columns, schema=tables)


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("inputs", nargs="+", metavar="INPUT", help="files and folders, as for derive")
    option("--out", required=True, help="gets a folder for each table, in place of any before")
    option("--binary", default="lifeworld", help="the command, built for the executors")
    option("--tasks", type=int, default=200, help="how many shares the worlds are dealt into")
    option("--table", action="append", help="write only this table; may be repeated")
    option("--ontology", type=Path, help="the ontology of every world")
    option("--rules", type=Path, action="append", default=[], help="may be repeated")
    option("--map", type=Path, help="turns the files' own columns into rows")
    for name in PASSED_ON:
        option(name, dest=name, metavar="VALUE", help="as for derive")
    option("--timezone-key", metavar="COLUMN", help="as for derive")
    option("--skip-invalid", action="store_true", help="load the good rows of a bad world")
    # Read once, since each task's own clock would give its worlds another present.
    option("--now", default=datetime.now(UTC).isoformat(), help="the time of the run")
    return parser.parse_args()


def is_within(path: str, folder: str) -> bool:
    """Compare as they are spelled, which is all that can be known of another file system."""
    inner, outer = (Path(it) if "://" in it else Path(it).resolve() for it in (path, folder))
    return inner.is_relative_to(outer)


def command_for(arguments: argparse.Namespace) -> Derive:
    """Check what can be checked without Spark."""
    # Writing the table `claims` would begin by deleting an input of that name.
    for path in arguments.inputs:
        if is_within(path, arguments.out):
            message = f"the input {path} is within --out; give the tables a folder of their own"
            raise DeriveError(message)
    binary = shutil.which(arguments.binary)
    if binary is None:
        message = f"there is no command {arguments.binary}; name it with --binary"
        raise DeriveError(message)
    files = [("--rules", path) for path in arguments.rules]
    files += [("--ontology", arguments.ontology)] if arguments.ontology else []
    files += [("--map", arguments.map)] if arguments.map else []
    given = {name: vars(arguments)[name] for name in PASSED_ON} | {"--now": arguments.now}
    files = [(option, path.resolve(strict=True)) for option, path in files]
    options = [f"{name}={value}" for name, value in given.items() if value is not None]
    options += ["--skip-invalid"] if arguments.skip_invalid else []
    reading = [f"--timezone-key={arguments.timezone_key}"] if arguments.timezone_key else []
    return Derive(Path(binary).resolve(), options, files, reading)


def main(arguments: argparse.Namespace) -> int:
    """Run the job, and return 2 if any world failed."""
    command = command_for(arguments)
    with (
        SparkSession.builder.appName("lifeworld derive")
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
        .config("spark.sql.parquet.compression.codec", "zstd")
        # The rows that reach Python are whole files, or pieces of a mebibyte.
        .config("spark.sql.execution.arrow.maxRecordsPerBatch", "16")
        .getOrCreate()
    ) as spark:
        tables = derive(read_files(spark, arguments.inputs), command, arguments.tasks)
        wanted = {"outcomes", *(arguments.table or tables)}
        if unknown := wanted - tables.keys():
            message = f"there is no table {min(unknown)}; there are {', '.join(tables)}"
            raise DeriveError(message)
        for name in sorted(wanted):
            tables[name].write.mode("overwrite").parquet(f"{arguments.out}/{name}")

        failed = tables["outcomes"].where("not ok")
        for outcome in failed.take(FAILURES_SHOWN):
            print(f"error: world {outcome.world!r}: {outcome.error}", file=sys.stderr)
        failures = failed.count()
        print(f"{tables['outcomes'].count() - failures} worlds done, {failures} failed.")
    return 2 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main(parse_arguments()))
    except (DeriveError, OSError, PySparkException) as error:
        print(f"error: {str(error).removeprefix('error: ')}", file=sys.stderr)
        sys.exit(2)
