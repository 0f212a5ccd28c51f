"""Draws random scenarios over all client families, and prints their paths.

usage: draw.py FOLDER FIRST_SEED COUNT

Every scenario that is drawn is kept. Neither the simulator nor real Kafka has a say in the choice.
"""

import json
import random
import sys
from dataclasses import dataclass
from pathlib import Path

from live.scenario import Json, is_java, is_librdkafka, library_of

NAMES = ["a", "b", "c"]
ASSIGNORS = "partition.assignment.strategy"
POLL, REBALANCE = "max.poll.interval.ms", "rebalance.timeout.ms"
JAVA_NAMES = {
    "range": "RangeAssignor",
    "roundrobin": "RoundRobinAssignor",
    "sticky": "StickyAssignor",
    "cooperative-sticky": "CooperativeStickyAssignor",
}
CLUSTER = {
    "version": "4.3.2",
    "latency": "250us",
    "config": {"group.consumer.session.timeout.ms": 11300, "group.consumer.min.session.timeout.ms": 6000},
}


@dataclass(frozen=True)
class Client:
    """What can be drawn for one release. Among its assignors, `848` stands for the consumer protocol."""

    release: str
    assignors: str
    commits: str = "auto auto sync async"
    timeouts: tuple[str, ...] = (POLL,)
    can_be_static: bool = True


EAGER = "range roundrobin sticky"
ALL = f"{EAGER} cooperative-sticky"
LIBRDKAFKA = "range roundrobin cooperative-sticky"
FAMILIES = {
    "Java, eager": [
        Client("2.2.2", EAGER, can_be_static=False),
        *(Client(release, EAGER) for release in ("3.1.2", "3.6.2", "3.9.2", "4.3.2")),
    ],
    "Java, cooperative": [
        Client(each, "cooperative-sticky") for each in ("2.8.2", "3.3.2", "3.7.2", "4.3.2")
    ],
    "Java, KIP-848": [Client(release, "848") for release in ("4.0.1", "4.1.2", "4.3.2")],
    "librdkafka": [Client("librdkafka-2.0.2", LIBRDKAFKA), Client("librdkafka-2.12.1", f"{LIBRDKAFKA} 848")],
    "Sarama": [
        Client("sarama-1.45.2", EAGER, "auto", (REBALANCE,)),
        Client("sarama-1.62.0", f"{ALL} cooperative-sticky", "auto", (REBALANCE,)),
    ],
    "franz-go": [Client("franz-go-1.22.4", f"{ALL} cooperative-sticky 848", "auto sync", (REBALANCE,))],
    "kafka-go": [Client("kafka-go-0.4.51", "range roundrobin", "auto sync sync", (REBALANCE,), False)],
    "KafkaJS": [Client("kafkajs-2.2.4", "default", "auto", (REBALANCE,), False)],
    "aiokafka": [Client("aiokafka-0.15.0", EAGER, "auto sync", (POLL, REBALANCE))],
    "kafka-python": [
        Client("kafka-python-2.2.15", EAGER, can_be_static=False),
        Client("kafka-python-3.0.13", ALL),
    ],
}
MIXED = "mixed"
TURNS = [*FAMILIES, MIXED, MIXED]


def family_of(seed: int) -> str:
    return TURNS[seed % len(TURNS)]


def draw_settings(dice: random.Random, client: Client, assignor: str) -> Json:
    config: Json = {"client.id": "{name}", "auto.offset.reset": "earliest"}
    for timeout in client.timeouts:
        if timeout == POLL or dice.random() < 0.5:
            config[timeout] = dice.choice([12000, 15000, 20000])
    if client.can_be_static and dice.random() < 0.25:
        config["group.instance.id"] = "{name}"
    if assignor == "848":
        if not client.release.startswith("franz-go"):  # which names the one that matches its balancer
            config["group.remote.assignor"] = dice.choice(["uniform", "range"])
        return config | {"group.protocol": "consumer"}
    if assignor != "default":
        config[ASSIGNORS] = JAVA_NAMES[assignor] if is_java({"client": client.release}) else assignor
    return config | {
        "session.timeout.ms": dice.choice([6000, 7500, 10000]),
        "heartbeat.interval.ms": dice.choice([1000, 2000, 3000]),
    }


def draw_consumer(dice: random.Random, client: Client, assignor: str) -> Json:
    consumer: Json = {
        "client": client.release,
        "processing": dice.choice(["5ms", "15ms", "40ms"]),
        "commit": dice.choice(client.commits.split()),
        "config": draw_settings(dice, client, assignor),
    }
    if is_java(consumer) or library_of(consumer) == "kafka-python":
        consumer["config"]["max.poll.records"] = dice.choice([20, 100, 500])
    if library_of(consumer) in (None, "aiokafka", "kafka-python") and dice.random() < 0.25:
        consumer["on_revoked"] = 1700
    return consumer


def draw_group(dice: random.Random, family: str) -> list[Json]:
    """A mixed group has three families. It names one assignor, or now and then leaves each its default."""
    if family != MIXED:
        client = dice.choice(FAMILIES[family])
        consumer = draw_consumer(dice, client, dice.choice(client.assignors.split()))
        return [json.loads(json.dumps(consumer)) for _ in NAMES]
    assignor = dice.choice(["range", "roundrobin", "cooperative-sticky", "default"])
    able = [
        [client for client in clients if assignor in (*client.assignors.split(), "default")]
        for clients in FAMILIES.values()
    ]
    chosen = dice.sample([clients for clients in able if clients], len(NAMES))
    return [draw_consumer(dice, dice.choice(clients), assignor) for clients in chosen]


def draw_fault(dice: random.Random, who: str, at: int, records_can_fail: bool) -> list[Json]:
    length = dice.randrange(3000, 25000)
    event = {"at": at, "who": who}
    restart = {"at": at + length, "do": "start", "who": who}
    strategy = dice.choice(["rolling", "statefulset"])
    faults: list[list[Json]] = [
        [event | {"do": "pause", "for": length}],
        [event | {"do": "stall", "for": length}],
        [event | {"do": "slow", "for": length, "factor": 40}],
        [event | {"do": "network_cut", "for": length}],
        [event | {"do": "network_slow", "for": length, "latency": 400}],
        [event | {"do": "crash"}, restart],
        [event | {"do": "stop"}, restart],
        [event | {"do": "deploy", "strategy": strategy, "startup": 4300, "ready": 3400}],
    ]
    return dice.choice(faults + [[event | {"do": "fail", "for": length}]] * records_can_fail)


def watch_partitions(consumer: Json) -> None:
    if library_of(consumer) == "kafka-go":
        consumer["config"]["WatchPartitionChanges"] = True
    else:
        key = "topic.metadata.refresh.interval.ms" if is_librdkafka(consumer) else "metadata.max.age.ms"
        consumer["config"][key] = 7000


def add_twist(dice: random.Random, scenario: Json, group: list[Json]) -> None:
    """About half of the scenarios get none."""
    twist = dice.randrange(12)
    if twist == 0:
        scenario["topics"]["orders"]["backlog"] = 600
    elif twist == 1:
        scenario["topics"]["refunds"] = {"partitions": 2, "rate": 2, "arrivals": "even"}
    elif twist == 2:
        for consumer in filter(is_java, group):
            consumer |= {"workers": 2, "processing": "150ms"}
    elif twist == 3:
        for consumer in group:
            watch_partitions(consumer)
        at = dice.randrange(15000, 40000)
        scenario["events"].append({"at": at, "do": "add_partitions", "topic": "orders", "partitions": 9})
    elif twist == 4 and all("group.protocol" not in consumer["config"] for consumer in group):
        scenario["cluster"] = {"version": "3.9.2", "latency": "250us"}
    elif twist == 5:
        scenario["cluster"] = CLUSTER | {"brokers": 3}
        scenario["events"].append({"at": 27000, "do": "broker_stop", "broker": "coordinator"})
    for consumer in group:
        if twist in (6, 7) and library_of(consumer) in ("kafkajs", "aiokafka"):
            consumer["handler"] = "blocks"
        elif twist == 2 and library_of(consumer) == "kafkajs":
            consumer["config"]["partitionsConsumedConcurrently"] = 2


def draw(seed: int) -> Json:
    dice = random.Random(seed)
    group = draw_group(dice, family_of(seed))
    topic = {"partitions": 6, "rate": dice.choice([3, 12, 18]), "arrivals": "even"}
    scenario: Json = {"name": f"drawn-{seed}", "duration": "75s", "cluster": CLUSTER}
    scenario |= {"topics": {"orders": topic}, "events": []}
    add_twist(dice, scenario, group)
    scenario["consumers"] = {
        name: consumer | {"start": dice.randrange(2500)} for name, consumer in zip(NAMES, group, strict=True)
    }
    records_can_fail = not any(is_librdkafka(consumer) or "workers" in consumer for consumer in group)
    at = dice.randrange(12000, 18000)
    for who in dice.sample(NAMES, 2):
        fault = draw_fault(dice, who, at, records_can_fail)
        if fault[0]["do"] == "fail":
            scenario["consumers"][who]["retry"] = {"attempts": 3, "backoff": dice.randrange(200, 9000)}
        scenario["events"] += fault
        at += dice.randrange(1000, 20000)
    return scenario


def main() -> None:
    folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    for scenario in map(draw, range(first, first + count)):
        path = folder / f"{scenario['name']}.json"
        path.write_text(json.dumps(scenario, indent=2) + "\n")
        print(path)


if __name__ == "__main__":
    main()
