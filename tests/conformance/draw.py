"""Draws random scenarios for scripts/conformance, and prints their paths.

usage: draw.py FOLDER FIRST_SEED COUNT

One real run cannot judge a race, so a scenario is kept only if its simulated outcome stays the same when
every start and event moves a little. Real Kafka has no say in the choice.
"""

import copy
import itertools
import json
import random
import sys
from pathlib import Path

from live.scenario import Json
from toolchain import BUILD, output_of

NAMES = ["a", "b", "c"]
NUDGE_MS = 250
NUDGES = 12
EAGER = ["RangeAssignor", "RoundRobinAssignor", "StickyAssignor"]
LIBRDKAFKA = ["librdkafka-2.0.2", "librdkafka-2.6", "librdkafka-2.12"]
# Clients, and their assignors; none for the consumer protocol.
FAMILIES: list[tuple[list[str], list[str]]] = [
    (["2.2.2", "2.3.1", "2.6.3", "3.1.2", "3.6.2", "3.9", "4.1.1", "4.3"], EAGER),
    (["2.4.1", "2.8.2", "3.3.2", "3.7.2", "4.3"], ["CooperativeStickyAssignor"]),
    (["4.0", "4.1", "4.3", "librdkafka-2.12"], []),
    (LIBRDKAFKA, ["range", "roundrobin", "cooperative-sticky"]),
]
CLUSTER = {
    "version": "4.3.2",
    "latency": "250us",
    "config": {"group.consumer.session.timeout.ms": 11300, "group.consumer.min.session.timeout.ms": 6000},
}


def draw_consumer(dice: random.Random) -> Json:
    clients, assignors = dice.choice(FAMILIES)
    client = dice.choice(clients)
    config: Json = {
        "client.id": "{name}",
        "auto.offset.reset": "earliest",
        "max.poll.interval.ms": dice.choice([12000, 15000, 20000]),
    }
    if assignors:
        config["partition.assignment.strategy"] = dice.choice(assignors)
        config["session.timeout.ms"] = dice.choice([7500, 10500])
        config["heartbeat.interval.ms"] = dice.choice([2000, 3000])
    else:
        config["group.protocol"] = "consumer"
        config["group.remote.assignor"] = dice.choice(["uniform", "range"])
    if client not in LIBRDKAFKA:
        config["max.poll.records"] = dice.choice([20, 100, 500])
    if client != "2.2.2" and dice.random() < 0.3:
        config["group.instance.id"] = "{name}"
    return {
        "client": client,
        "processing": dice.choice(["5ms", "15ms"]),
        "commit": dice.choice(["auto", "auto", "sync", "async"]),
        "on_revoked": dice.choice([0, 0, 0, 1700]),
        "config": config,
    }


def draw_fault(dice: random.Random, who: str, at: int) -> list[Json]:
    length = dice.choice([4000, 9000, 14000, 24000]) + dice.randrange(1000)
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
    return dice.choice(faults)


def add_twist(dice: random.Random, scenario: Json, consumer: Json) -> None:
    """Most scenarios get none."""
    twist, config = dice.randrange(12), consumer["config"]
    is_java, is_classic = consumer["client"] not in LIBRDKAFKA, "group.protocol" not in config
    if twist == 0:
        scenario["topics"]["orders"]["backlog"] = 1500
    elif twist == 1:
        scenario["topics"]["refunds"] = {"partitions": 2, "rate": 4, "arrivals": "even"}
    elif twist == 2 and is_java:
        consumer |= {"workers": 2, "processing": "150ms"}
    elif twist == 3:
        config["metadata.max.age.ms" if is_java else "topic.metadata.refresh.interval.ms"] = 7000
        scenario["events"].append({"at": 23000, "do": "add_partitions", "topic": "orders", "partitions": 9})
    elif twist == 4 and is_classic:
        scenario["cluster"] = {"version": "3.9", "latency": "250us"}
    elif twist == 5:
        scenario["cluster"] = CLUSTER | {"brokers": 3}
        scenario["events"].append({"at": 27000, "do": "broker_stop", "broker": "coordinator"})


def draw(seed: int) -> Json:
    dice = random.Random(seed)
    consumer = draw_consumer(dice)
    topic = {"partitions": 6, "rate": dice.choice([12, 24]), "arrivals": "even"}
    scenario: Json = {"name": f"drawn-{seed}", "duration": "85s", "cluster": CLUSTER}
    scenario |= {"topics": {"orders": topic}, "events": []}
    at = dice.randrange(14000, 19000)
    for who in dice.sample(NAMES, 2):
        scenario["events"] += draw_fault(dice, who, at)
        at += dice.choice([2000, 8000, 21000]) + dice.randrange(1000)
    add_twist(dice, scenario, consumer)
    apart = 1600 if "group.protocol" in consumer["config"] else 700
    starts = {name: consumer | {"start": place * apart} for place, name in enumerate(NAMES)}
    return scenario | {"consumers": starts}


def outcome(scenario: Json) -> tuple[list[float], float]:
    summary = json.loads(output_of(BUILD / "rebalsim", "run", "-", "--json", given=json.dumps(scenario)))
    return [each["at_s"] for each in summary["rebalances"]], summary["metrics"]["unowned_partition_s"]


def is_clear_of_races(scenario: Json) -> bool:
    times, idle = outcome(scenario)
    for seed in range(1, NUDGES + 1):
        dice = random.Random(seed)
        nudged = copy.deepcopy(scenario) | {"seed": seed}
        for event in nudged["events"]:
            event["at"] += dice.randint(-NUDGE_MS, NUDGE_MS)
        for entry in nudged["consumers"].values():
            entry["start"] += dice.randint(0, NUDGE_MS)
        other_times, other_idle = outcome(nudged)
        moved = (abs(one - other) for one, other in zip(times, other_times, strict=False))
        if len(times) != len(other_times) or max(moved) > 0.8 or abs(idle - other_idle) > 3.6 + idle / 10:
            return False
    return True


def main() -> None:
    folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    for scenario in itertools.islice(filter(is_clear_of_races, map(draw, itertools.count(first))), count):
        path = folder / f"{scenario['name']}.json"
        path.write_text(json.dumps(scenario, indent=2) + "\n")
        print(path)


if __name__ == "__main__":
    main()
