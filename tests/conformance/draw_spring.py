"""Draws random scenarios of Spring's listener container for scripts/conformance, and prints their paths.

usage: draw_spring.py FOLDER FIRST_SEED COUNT

Every scenario that is drawn is kept. Neither the simulator nor real Kafka has a say in the choice.
"""

import json
import random
import sys
from pathlib import Path

from draw import CLUSTER
from live.scenario import LISTENER, Json

# Each with the client that it is built against, or that Spring Boot pairs it with.
RELEASES = [
    ("2.8.11", "3.1.2"),
    ("2.9.13", "3.2.3"),
    ("3.0.17", "3.4.1"),
    ("3.1.10", "3.6.2"),
    ("3.2.10", "3.7.2"),
    *[("3.3.16", "3.9.2")] * 3,
    *[("4.0.9", "4.1.2")] * 2,
]
ACK_MODES = ["batch", "record", "time", "count", "count_time", "manual", "manual_immediate"]


def draw_group_settings(dice: random.Random, client: str) -> Json:
    config: Json = {
        "client.id": "{name}",
        "auto.offset.reset": dice.choice(["earliest", "earliest", "latest"]),
        "max.poll.interval.ms": dice.choice([8000, 12000, 20000]),
        "max.poll.records": dice.choice([10, 50, 500]),
    }
    if client.startswith("4") and dice.random() < 0.5:
        config["group.protocol"] = "consumer"
    else:
        assignors = ["RangeAssignor", "RoundRobinAssignor", *["CooperativeStickyAssignor"] * 2]
        config["partition.assignment.strategy"] = dice.choice(assignors)
        config["session.timeout.ms"] = dice.choice([7500, 10500])
        config["heartbeat.interval.ms"] = dice.choice([2000, 3000])
    if dice.random() < 0.2:
        config["group.instance.id"] = "{name}"
    return config


def draw_listener(dice: random.Random) -> Json:
    """Its fields. Spring has no ack mode RECORD for a batch listener."""
    kind = dice.choice(["single", "single", "batch"])
    modes = [mode for mode in ACK_MODES if (kind, mode) != ("batch", "record")]
    mode = dice.choice([*modes, "auto", "async"])
    settings: Json = {"type": kind}
    if mode in modes:
        settings["ack-mode"] = mode
    if "count" in mode:
        settings["ack-count"] = dice.choice([5, 40])
    if "time" in mode:
        settings["ack-time"] = dice.choice([2000, 5000])
    if dice.random() < 0.4:
        settings["immediate-stop"] = True
    if dice.random() < 0.2:
        settings["poll-timeout"] = 1000
    if dice.random() < 0.15:
        settings["idle-between-polls"] = dice.choice([500, 4000])
    fields: Json = {} if mode in modes else {"commit": mode}
    return fields | {"config": {LISTENER + key: value for key, value in settings.items()}}


def draw_retry(dice: random.Random, release: str) -> Json:
    if dice.random() < 0.15:
        return {}
    retry: Json = {"attempts": dice.choice([1, 2, 3, 5, "unlimited"])}
    if dice.random() < 0.4:
        retry |= {"backoff": dice.choice([400, 1100]), "multiplier": dice.choice([2, 3])}
        retry["max_backoff"] = dice.choice([5000, 14000])
    else:
        retry["backoff"] = dice.choice([300, 1300, 4700, 13000])
    if not release.startswith("2.8") and dice.random() < 0.35:
        retry["wait"] = "pause"
    return {"retry": retry}


def draw_consumer(dice: random.Random) -> Json:
    release, client = dice.choice(RELEASES)
    consumer = {"framework": f"spring-{release}", "client": client, **draw_listener(dice)}
    consumer["config"] |= draw_group_settings(dice, client)
    consumer |= {"processing": dice.choice(["10ms", "35ms", "70ms"]), **draw_retry(dice, release)}
    if dice.random() < 0.3:
        consumer["threads"] = 2
    if dice.random() < 0.25:
        consumer["shutdown_timeout"] = "3s"
    return consumer


def add_failure(dice: random.Random, scenario: Json, at: int) -> None:
    """One pod's dependency fails, or both pods', or a record that arrives at about that time does."""
    topic, length = scenario["topics"]["orders"], dice.randrange(2000, 16000)
    if failing := dice.choice([["a"], ["b"], ["a", "b"], []]):
        scenario["events"] += [{"at": at, "do": "fail", "who": who, "for": length} for who in failing]
    else:
        offset = (topic.get("backlog", 0) + at * topic["rate"] // 1000) // topic["partitions"]
        poison = {"partition": dice.randrange(topic["partitions"]), "offset": offset, "takes": "50ms"}
        topic["poison"] = [poison | {"fails": dice.choice([2, "always", "always"])}]


def add_disturbance(dice: random.Random, scenario: Json, at: int) -> None:
    length, event = dice.randrange(3000, 17000), {"at": at, "who": "a"}
    restart = {"at": at + length, "do": "start", "who": "a"}
    strategy = dice.choice(["rolling", "statefulset"])
    disturbances: list[list[Json]] = [
        [],
        [event | {"do": "stop"}],
        [event | {"do": "stop"}, restart],
        [event | {"do": "crash"}, restart],
        [event | {"do": "stall", "for": length + 6000}],
        [event | {"do": "slow", "for": length, "factor": 20}],
        [event | {"do": "pause", "for": length}],
        [event | {"do": "network_cut", "for": length}],
        [event | {"do": "deploy", "strategy": strategy, "startup": 2300, "ready": 1400}],
    ]
    if chosen := dice.choice(disturbances):
        scenario["events"] += chosen
    else:
        scenario["consumers"]["c"] = scenario["consumers"]["a"] | {"start": at}


def draw(seed: int) -> Json:
    dice = random.Random(seed)
    consumer = draw_consumer(dice)
    topic = {"partitions": dice.choice([4, 6]), "rate": dice.choice([5, 8, 12]), "arrivals": "even"}
    if dice.random() < 0.25:
        topic["backlog"] = 600
    scenario: Json = {"name": f"spring-{seed}", "duration": "70s", "cluster": CLUSTER}
    scenario |= {"topics": {"orders": topic}, "events": []}
    scenario["consumers"] = {"a": consumer, "b": consumer | {"start": dice.randrange(700, 1700)}}
    at = dice.randrange(13000, 19000)
    add_failure(dice, scenario, at)
    add_disturbance(dice, scenario, at + dice.randrange(-2000, 12000))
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
