"""The Go, Node and Python libraries: what each one's member program can play, and how it is built."""

import functools
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from toolchain import numbers_of, output_of

from .programs import PROGRAMS, built
from .scenario import Json, commit_mode, library_of, property_text

ASSIGNORS = "partition.assignment.strategy"
RESET = "auto.offset.reset"
ALWAYS = ("group.id", "client.id", RESET, ASSIGNORS)
EARLIEST = ("earliest", "offsetoldest", "atstart", "firstoffset", "true")
LATEST = ("latest", "offsetnewest", "atend", "lastoffset", "false")
WIRE_NAMES = ("cooperative-sticky", "sticky", "roundrobin", "range")


@dataclass(frozen=True)
class Library:
    package: str
    oldest: tuple[int, ...]  # against which its program builds
    commits: str
    assignors: str
    settings: dict[str, str]  # Kafka's name, under which the program takes it, and the library's own
    keys: str = ""  # of an entry, beyond those that every program plays
    handlers: str = ""
    whole_from: tuple[int, ...] = ()  # an earlier release of a Go module is built with the tag `older`
    unmeasured: tuple[str, ...] = ()


def with_underscores(names: str) -> dict[str, str]:
    return {name: name.replace(".", "_") for name in (*ALWAYS, *names.split())}


PYTHON_SETTINGS = (
    "group.instance.id session.timeout.ms heartbeat.interval.ms max.poll.interval.ms "
    "auto.commit.interval.ms fetch.max.wait.ms metadata.max.age.ms request.timeout.ms retry.backoff.ms"
)
LIBRARIES = {
    "sarama": Library(
        "github.com/IBM/sarama",
        oldest=(1, 40, 1),
        whole_from=(1, 61),
        commits="auto sync record",
        assignors="range roundrobin sticky cooperative-sticky",
        keys="on_assigned on_revoked",
        handlers="per_partition",
        unmeasured=("commit_failures",),
        settings={
            RESET: "Consumer.Offsets.Initial",
            ASSIGNORS: "Consumer.Group.Rebalance.GroupStrategies",
            "client.id": "ClientID",
            "group.instance.id": "Consumer.Group.InstanceId",
            "session.timeout.ms": "Consumer.Group.Session.Timeout",
            "heartbeat.interval.ms": "Consumer.Group.Heartbeat.Interval",
            "rebalance.timeout.ms": "Consumer.Group.Rebalance.Timeout",
            "auto.commit.interval.ms": "Consumer.Offsets.AutoCommit.Interval",
            "fetch.max.wait.ms": "Consumer.MaxWaitTime",
            "metadata.max.age.ms": "Metadata.RefreshFrequency",
            "request.timeout.ms": "Net.ReadTimeout",
        },
    ),
    "franz-go": Library(
        "github.com/twmb/franz-go",
        oldest=(1, 15),
        whole_from=(1, 22),
        commits="auto sync",
        assignors="range roundrobin sticky cooperative-sticky",
        settings={
            RESET: "ConsumeStartOffset",
            ASSIGNORS: "Balancers",
            "client.id": "ClientID",
            "group.id": "ConsumerGroup",
            "group.instance.id": "InstanceID",
            "group.protocol": "ServerSideBalancer",
            "session.timeout.ms": "SessionTimeout",
            "heartbeat.interval.ms": "HeartbeatInterval",
            "rebalance.timeout.ms": "RebalanceTimeout",
            "auto.commit.interval.ms": "AutoCommitInterval",
            "fetch.max.wait.ms": "FetchMaxWait",
            "metadata.max.age.ms": "MetadataMaxAge",
            "max.poll.records": "PollRecords",
            "BlockRebalanceOnPoll": "BlockRebalanceOnPoll",
        },
    ),
    "kafka-go": Library(
        "github.com/segmentio/kafka-go",
        oldest=(0, 4, 51),
        commits="auto sync record",
        assignors="range roundrobin",
        settings={
            RESET: "StartOffset",
            ASSIGNORS: "GroupBalancers",
            "client.id": "Dialer.ClientID",
            "group.id": "GroupID",
            "session.timeout.ms": "SessionTimeout",
            "heartbeat.interval.ms": "HeartbeatInterval",
            "rebalance.timeout.ms": "RebalanceTimeout",
            "auto.commit.interval.ms": "CommitInterval",
            "fetch.max.wait.ms": "MaxWait",
            "metadata.max.age.ms": "PartitionWatchInterval",
            "WatchPartitionChanges": "WatchPartitionChanges",
        },
    ),
    "kafkajs": Library(
        "kafkajs",
        oldest=(2, 0),
        commits="auto",
        assignors="roundrobin",
        handlers="awaits blocks",
        settings={
            RESET: "fromBeginning",
            ASSIGNORS: "partitionAssigners",
            "client.id": "clientId",
            "group.id": "groupId",
            "session.timeout.ms": "sessionTimeout",
            "heartbeat.interval.ms": "heartbeatInterval",
            "rebalance.timeout.ms": "rebalanceTimeout",
            "auto.commit.interval.ms": "autoCommitInterval",
            "fetch.max.wait.ms": "maxWaitTimeInMs",
            "metadata.max.age.ms": "metadataMaxAge",
            "request.timeout.ms": "requestTimeout",
            "eachBatch": "eachBatch",
            "partitionsConsumedConcurrently": "partitionsConsumedConcurrently",
        },
    ),
    "aiokafka": Library(
        "aiokafka",
        oldest=(0, 10),
        commits="auto sync record",
        assignors="range roundrobin sticky",
        keys="on_assigned on_revoked",
        handlers="awaits blocks",
        unmeasured=("poll_timeouts",),
        settings=with_underscores(f"{PYTHON_SETTINGS} rebalance.timeout.ms"),
    ),
    "kafka-python": Library(
        "kafka-python",
        oldest=(2, 0),
        commits="auto sync async",
        assignors="range roundrobin sticky cooperative-sticky",
        keys="on_assigned on_revoked",
        settings=with_underscores(f"{PYTHON_SETTINGS} max.poll.records"),
    ),
}
COMMON_KEYS = "count client config topics start commit processing retry handler"


def library(spec: Json) -> Library:
    return LIBRARIES[str(library_of(spec))]


def release_of(client: str) -> str:
    return client.rpartition("-")[2]


def wire_name(assignor: str) -> str:
    """Every library's name for an assignor holds it, as `NewBalanceStrategyRange` does."""
    letters = assignor.lower().replace("-", "")
    return next((name for name in WIRE_NAMES if name.replace("-", "") in letters), assignor)


def settings(spec: Json) -> dict[str, str]:
    """Under Kafka's names. The program takes auto-commit from `commit`, and classic is every default."""
    kafka_names = {own: name for name, own in library(spec).settings.items()}
    given = {kafka_names.get(key, key): value for key, value in spec.get("config", {}).items()}
    config = {key: property_text(key, value) for key, value in given.items() if key != "enable.auto.commit"}
    if ASSIGNORS in config:
        config[ASSIGNORS] = ",".join(map(wire_name, config[ASSIGNORS].split(",")))
    if (start := config.get(RESET, "").lower()) in EARLIEST + LATEST:
        config[RESET] = "earliest" if start in EARLIEST else "latest"
    if config.get("group.protocol", "").lower() in ("classic", "false"):
        del config["group.protocol"]
    return config


def unplayable(spec: Json) -> Iterator[str]:
    known, config, retry = library(spec), settings(spec), spec.get("retry", {})
    features = [key for key in spec if key not in f"{COMMON_KEYS} {known.keys}".split()]
    features += (f"config/{key}" for key in config if key not in (*ALWAYS, *known.settings))
    if numbers_of(release_of(spec["client"])) < known.oldest:
        features.append(f"a release before {'.'.join(map(str, known.oldest))}")
    if commit_mode(spec) not in known.commits.split():
        features.append(f"commit {commit_mode(spec)}")
    assignors = filter(None, config.get(ASSIGNORS, "").split(","))
    features += (f"assignor {name}" for name in assignors if name not in known.assignors.split())
    if config.get(RESET) not in (None, "earliest", "latest"):
        features.append(f"{RESET}={config[RESET]}")
    if "handler" in spec and spec["handler"] not in known.handlers.split():
        features.append(f"handler {spec['handler']}")
    if retry.get("wait") == "pause":
        features.append("retry/wait: pause")
    if retry.get("exhausted") == "stop" and known.package == "kafkajs":
        features.append("retry/exhausted: stop")
    return (f"{feature} on {library_of(spec)}" for feature in features)


def sources_in(folder: str) -> list[Path]:
    return sorted(path for path in (PROGRAMS / folder).rglob("*") if path.is_file() and path.suffix != ".pyc")


def go_command(name: str, release: str) -> list[str]:
    known = LIBRARIES[name]

    def build(folder: Path) -> None:
        module, tags = folder / "module", "older" * (numbers_of(release) < known.whole_from)
        shutil.copytree(PROGRAMS / "go", module)
        output_of("go", "-C", module, "get", f"{known.package}@v{release}")
        options = ["-mod=mod", f"-tags={tags}", "-o", str(folder / "member")]
        output_of("go", "-C", module, "build", *options, f"./{name}", CGO_ENABLED="0")

    return [str(built(f"{name}-{release}", sources_in("go"), build) / "member")]


def node_command(release: str) -> list[str]:
    def build(folder: Path) -> None:
        output_of(
            "npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", f"kafkajs@{release}"
        )

    modules = built(f"kafkajs-{release}", [], build) / "node_modules"
    return ["env", f"NODE_PATH={modules}", "node", str(PROGRAMS / "node" / "member.js")]


def python_command(name: str, release: str) -> list[str]:
    def build(folder: Path) -> None:
        output_of(sys.executable, "-m", "pip", "install", "--target", folder, f"{name}=={release}")

    packages = built(f"{name}-{release}-{sys.implementation.cache_tag}", [], build)
    program = PROGRAMS / "python" / f"on_{name.replace('-', '_')}.py"
    return ["env", f"PYTHONPATH={packages}", sys.executable, "-B", str(program)]


@functools.cache
def command(client: str) -> list[str]:
    name, release = str(library_of({"client": client})), release_of(client)
    if "/" in LIBRARIES[name].package:
        return go_command(name, release)
    return node_command(release) if name == "kafkajs" else python_command(name, release)
