"""What the harness asks of the simulator."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .scenario import MOST_RECORDS, Json, Refused, events, lives, without_nulls

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = Path(os.environ.get("REBALSIM", ROOT / "build" / "rebalsim"))
RECORDS_PROGRAM = PROGRAM.parent / "tests" / "conformance" / "list-records"


@dataclass
class Record:
    topic: str
    partition: int
    due: int  # microseconds
    work: str  # microseconds under each of `work_columns`


def call(command: list[str], scenario: Json | None = None) -> str:
    """Exit status 1 is a failed `expect`, which is not the harness's business."""
    text = None if scenario is None else json.dumps(scenario)
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise Refused(done.stderr.strip().splitlines()[-1].removeprefix("rebalsim: "))
    return done.stdout


def resolve(operand: str, overrides: list[str]) -> Json:
    """The scenario, checked, with its overrides and releases written in."""
    with tempfile.TemporaryDirectory() as folder:
        call([str(PROGRAM), "run", "--out", folder, *(f"--set={each}" for each in overrides), "--", operand])
        if json.loads((Path(folder) / "summary.json").read_text())["metrics"]["produced"] > MOST_RECORDS:
            raise Refused(f"{operand}: cannot be played on real Kafka: more than {MOST_RECORDS:,} records")
        return without_nulls(json.loads((Path(folder) / "scenario.json").read_text()))


def simulate(scenario: Json, seed: int) -> Json:
    summary: Json = json.loads(call([str(PROGRAM), "run", "-", "--json", "--seed", str(seed)], scenario))
    return summary


def diagnose(logs: list[Path]) -> list[Json]:
    """What it says of each group."""
    groups: list[Json] = json.loads(call([str(PROGRAM), "diagnose", "--json", *map(str, logs)]))["groups"]
    return groups


def work_columns(scenario: Json) -> list[str]:
    return sorted({work_column(spec) for spec in lives(scenario)})


def work_column(spec: Json) -> str:
    return json.dumps(spec.get("processing", 0), sort_keys=True)


def records(scenario: Json) -> list[Record]:
    """By partition and offset."""
    columns = work_columns(scenario) or ["0"]
    traffic = {
        **{key: scenario[key] for key in ("duration", "seed", "topics") if key in scenario},
        "consumers": {
            f"c{n:03}": {"processing": json.loads(text), "pattern": ".*"} for n, text in enumerate(columns)
        },
        "events": events(scenario, "add_partitions", "create_topic"),
    }
    rows = (line.split(" ", 3) for line in call([str(RECORDS_PROGRAM)], traffic).splitlines())
    return [Record(topic, int(partition), int(due), work) for topic, partition, due, work in rows]
