"""Draws a scenario with one trouble in it, or with a routine change. The kinds and the clients take turns."""

import random

from draw import CLUSTER, FAMILIES, POLL, REBALANCE, Client, draw_consumer, watch_partitions
from live.scenario import Json, is_librdkafka, library_of

SPRING = "Spring"
CLIENTS = FAMILIES | {
    SPRING: [Client(each, "range cooperative-sticky", "sync") for each in ("3.7.2", "3.9.2")]
}
OLD_STICKY = Client("2.2.2", "sticky", can_be_static=False)
KINDS = ("routine", "slow", "pause", "crash", "cut", "coordinator", "topic", "fenced", "double")
INSTANCE = "group.instance.id"
LIMIT = 12000  # on the time between polls, and on a rebalance


def draw_client(dice: random.Random, seed: int, kind: str) -> tuple[str, Client]:
    """Only some clients have static ids, and only an old sticky assignor gives a partition twice."""
    if kind == "double":
        return "Java, eager", OLD_STICKY
    family = list(CLIENTS)[seed % len(CLIENTS)]
    while not (able := [each for each in CLIENTS[family] if each.can_be_static or kind != "fenced"]):
        family = dice.choice(list(CLIENTS))
    return family, dice.choice(able)


def draw_entry(dice: random.Random, seed: int, kind: str) -> Json:
    """As in most deployments, every pod has the client's default id."""
    family, client = draw_client(dice, seed, kind)
    entry = draw_consumer(dice, client, dice.choice(client.assignors.split()))
    del entry["config"]["client.id"]
    entry["config"] |= {timeout: LIMIT for timeout in (POLL, REBALANCE) if timeout in client.timeouts}
    if family == SPRING:
        entry["framework"] = "spring"
    if kind == "fenced":
        entry["config"][INSTANCE] = "{name}"
    if kind == "topic":
        watch_partitions(entry)
    if kind == "slow" and library_of(entry) == "aiokafka":
        entry["handler"] = dice.choice(["awaits", "blocks"])
    return entry


def routine(dice: random.Random, event: Json) -> list[Json]:
    stop = event | {"do": "stop"}
    deploy = event | {"do": "deploy", "who": "app", "startup": 1900, "ready": 4100}
    return dice.choice(
        [
            [],
            [stop],
            [stop, event | {"do": "start", "at": event["at"] + dice.randrange(2500, 5000)}],
            [deploy | {"strategy": "statefulset"}],
            [deploy | {"strategy": "rolling"}],
            [deploy | {"strategy": "recreate"}],
        ]
    )


def draw_events(dice: random.Random, kind: str, entry: Json, who: str) -> list[Json]:
    """A fault outlasts every timeout that is drawn, so that most do harm."""
    at, length = dice.randrange(14000, 20000), dice.randrange(14000, 22000)
    event = {"at": at, "who": who}
    lasting = event | {"for": length}
    slow = [lasting | {"do": "stall"}] + [lasting | {"do": "fail"}] * (not is_librdkafka(entry))
    choices: dict[str, list[list[Json]]] = {
        "routine": [routine(dice, event)],
        "slow": [[each] for each in slow],
        "pause": [[lasting | {"do": "pause"}]],
        "double": [[lasting | {"do": "pause"}]],
        "crash": [
            [event | {"do": "crash"}, event | {"do": "start", "at": at + length}][:n] for n in (1, 2, 2)
        ],
        "cut": [[lasting | {"do": "network_cut"}]],
        "coordinator": [[{"at": 19000, "do": "broker_crash", "broker": "coordinator"}]],
        "topic": [[{"at": at, "do": "add_partitions", "topic": "orders", "partitions": 9}]],
        "fenced": [[{"at": at, "do": "start", "who": "twin"}]],
    }
    return dice.choice(choices[kind])


def draw_incident(seed: int) -> Json:
    dice, kind = random.Random(seed), KINDS[seed % len(KINDS)]
    entry, count = draw_entry(dice, seed, kind), dice.choice([2, 3, 3, 4])
    who = f"app-{dice.randrange(count)}"
    events = draw_events(dice, kind, entry, who)
    if any(event["do"] == "fail" for event in events):
        entry["retry"] = {"attempts": 2, "backoff": dice.randrange(13000, 18000)}
    consumers = {"app": entry | {"count": count}}
    if kind == "fenced":
        consumers["twin"] = entry | {"start": "never", "config": entry["config"] | {INSTANCE: who}}
    return {
        "name": f"incident-{seed}",
        "duration": "60s",
        "cluster": CLUSTER | {"brokers": 3} if kind == "coordinator" else CLUSTER,
        "topics": {"orders": {"partitions": 6, "rate": dice.choice([3, 6, 12]), "arrivals": "even"}},
        "consumers": consumers,
        "events": events,
    }
