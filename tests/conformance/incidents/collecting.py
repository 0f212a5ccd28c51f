"""Takes from a real run's folder what its users would have: their own group's logs, at the default level."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from live.batch import is_starved
from live.scenario import Json, seconds

from .stamps import entries

SERVICES = ("billing", "shipping", "search-indexer", "mailer", "audit", "fraud.v2", "stock_sync")
ANY_RUN = re.compile(r"r\d+\.\d+[A-Za-z]{7}\.|rehearsal")
OFFSETS_PARTITION = re.compile(r"__consumer_offsets(?:-| partition=)(\d+)")
# The rest of a broker's log is about replicas and files, and would make the kept incidents much larger.
OF_GROUPS = re.compile(
    r"INFO \S*(?:coordinator\.(?:group|common)|BrokerServer|KafkaRaftServer|BrokerLifecycle)"
)
KEPT_EVENTS = ("assigned", "holds", "closed")


def seed_of(name: str) -> int:
    return int(re.sub(r"\D", "", name) or 0)


def between(path: Path, begin: float, end: float) -> Iterator[str]:
    """A Java process has had a rehearsal before, and librdkafka's debug lines are the harness's own."""
    for at, text in entries(path.read_text(errors="replace")):
        if begin <= at < end and not text.startswith("%7|"):
            yield text


def broker_logs(folder: Path, run: Json, end: float) -> dict[str, str]:
    """Other runs shared the cluster, and their groups are left out."""
    logs = {path.stem: list(between(path, run["zero"], end)) for path in sorted(folder.glob("node-?.log"))}
    own = [
        text for texts in logs.values() for text in texts if any(g in text for g in run["groups"].values())
    ]
    partitions = {number for text in own for number in OFFSETS_PARTITION.findall(text)}

    def is_kept(text: str) -> bool:
        if ANY_RUN.search(text):
            return set(ANY_RUN.findall(text)) == {run["prefix"]}
        return bool(OF_GROUPS.search(text)) and set(OFFSETS_PARTITION.findall(text)) <= partitions

    return {name: "".join(filter(is_kept, texts)) for name, texts in logs.items()}


def incident_of(path: Path, run: Json) -> Json:
    """The group gets a service's name, and the topics lose the prefix that kept runs apart."""
    scenario, zero = run["scenario"], run["zero"]
    end, group = zero + seconds(scenario["duration"]), SERVICES[seed_of(scenario["name"]) % len(SERVICES)]
    processes = [
        {key: each[key] for key in ("slot", "client", "started", "killed")}
        | {"events": [event for event in each["events"] if event[1] in KEPT_EVENTS]}
        | {"log": "".join(between(path.with_name(f"{each['file']}.log"), zero + each["started"] - 0.01, end))}
        for each in run["processes"]
    ]
    incident = {
        "name": scenario["name"],
        "group": group,
        "began": datetime.fromtimestamp(zero, UTC).isoformat(timespec="milliseconds"),
        "scenario": {"events": []} | scenario,
        "processes": processes,
        "brokers": broker_logs(path.parent, run, end),
    }
    (real_group,) = run["groups"].values()
    renamed: Json = json.loads(json.dumps(incident).replace(real_group, group).replace(run["prefix"], ""))
    return renamed


def incidents_in(folder: Path) -> Iterator[Json]:
    """Of every run of one group that `--logs` has kept there, unless the machine starved it."""
    for path in sorted(folder.glob("*/r*.json")):
        run = json.loads(path.read_text())
        if len(run["groups"]) == 1 and not is_starved(run["figures"]):
            yield incident_of(path, run)
