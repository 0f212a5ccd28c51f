"""Which features of a scenario real Kafka can be made to play. Any other is refused, and never ignored."""

import re
from collections.abc import Iterator

from toolchain import numbers_of

from . import libraries, spring
from .scenario import (
    LISTENER,
    Json,
    Refused,
    events,
    is_connect,
    is_librdkafka,
    is_spring,
    library_of,
    lives,
    seconds,
    slots,
    without_nulls,
)

MOST_PROCESSES = 27  # two cores carry about so many Java ones
MOST_BROKERS = 5

TOP_FIELDS = (
    "format name description symptoms seed duration warmup cluster topics consumers events expect assumed"
)
TOPIC_FIELDS = "partitions rate arrivals weights backlog record_bytes replicas poison"
POISON_FIELDS = "partition offset takes fails"
CONSUMER_FIELDS = (
    "count client config topics start commit processing batch_cost on_assigned on_revoked workers batch "
    "rebalance_callback framework retry pattern threads shutdown_timeout on_commit handler"
)
RETRY_FIELDS = "attempts backoff multiplier max_backoff wait exhausted"
RETRY_CHOICES = {"wait": ("sleep", "pause", "inline"), "exhausted": ("skip", "stop", "rethrow")}
EVENT_FIELDS = {
    "pause": "who for",
    "stall": "who for",
    "slow": "who for factor",
    "fail": "who for",
    "crash": "who",
    "stop": "who",
    "start": "who set",
    "network_cut": "who for",
    "network_slow": "who for latency",
    "deploy": "who strategy surge unavailable startup ready grace shutdown set",
    "add_partitions": "topic partitions",
    "create_topic": "topic",
    "broker_crash": "broker group",
    "broker_stop": "broker group",
    "broker_start": "broker",
    "elect_leaders": "",
}
FIXED_LENGTHS = (
    "for",
    "batch_cost",
    "on_assigned",
    "on_revoked",
    "startup",
    "ready",
    "grace",
    "backoff",
    "on_commit",
)


def unknown_fields(place: str, fields: Json, known: str) -> Iterator[str]:
    for key, value in without_nulls(fields).items():
        if key not in known.split():
            yield f"{place}{key}"
        elif key in FIXED_LENGTHS and isinstance(value, dict):
            yield f"{place}{key} as a distribution"


def of_cluster(cluster: Json) -> Iterator[str]:
    yield from unknown_fields("cluster/", cluster, "brokers version latency jitter config")
    if seconds(cluster.get("latency", 1)) > 0.001:
        yield "cluster/latency above 1ms"
    if numbers_of(cluster["version"]) < (3, 9):
        yield "cluster/version before 3.9"
    if cluster.get("brokers", 1) > MOST_BROKERS:
        yield f"more than {MOST_BROKERS} brokers"


def of_entry(place: str, fields: Json) -> Iterator[str]:
    """Of an entry or a `set`. Which loop takes which key is judged for each process, below."""
    if re.search(r"[^[]\^", fields.get("pattern") or ""):
        yield f"{place}pattern with ^ past its start"  # the run's prefix comes before it
    if isinstance(fields.get("processing"), dict) and "distribution" not in fields["processing"]:
        yield f"{place}processing by topic"
    yield from unknown_fields(place, fields, CONSUMER_FIELDS)
    yield from unknown_fields(f"{place}retry/", fields.get("retry") or {}, RETRY_FIELDS)
    for key, value in (fields.get("retry") or {}).items():
        if key in RETRY_CHOICES and value not in (None, *RETRY_CHOICES[key]):
            yield f"{place}retry/{key}: {value}"
    for key in fields.get("config", {}):
        if key.startswith("spring.") and key.removeprefix(LISTENER) not in spring.SETTINGS:
            yield f"{place}config/{key}"


def has_plain_who(event: Json) -> bool:
    who = event.get("who", "")
    return isinstance(who, str) and "%" not in who and " of " not in who


def of_events(scenario: Json) -> Iterator[str]:
    for number, event in enumerate(scenario.get("events", [])):
        if event["do"] not in EVENT_FIELDS:
            yield f"events/{number}: {event['do']}"
            continue
        yield from unknown_fields(f"events/{number}/", event, "at do id " + EVENT_FIELDS[event["do"]])
        yield from of_entry(f"events/{number}/set/", event.get("set", {}))
        if not has_plain_who(event):
            yield f"events/{number}/who as a list or a share"
        elif "who" in event and not slots(scenario, event["who"]):
            yield f"events/{number}/who, which is neither an entry nor a process"


def of_container(spec: Json) -> Iterator[str]:
    if not spring.is_playable(spring.release_of(spec)):
        yield f"framework {spec['framework']}"
    if "on_commit" in spec:
        yield "on_commit under Spring"
    if seconds(spec.get("batch_cost", 0)) and not spring.is_batch_listener(spec):
        yield "batch_cost in a record listener"
    if spec.get("threads", 1) > 1 and any(
        "{thread}" in str(each) for each in spec.get("config", {}).values()
    ):
        yield "{thread} under Spring"


def of_sink_task(spec: Json) -> Iterator[str]:
    if numbers_of(spec["client"]) < (3, 9):
        yield "Connect before 3.9"
    if spec.get("threads", 1) > 1:
        yield "threads under Connect"


def of_own_loop(spec: Json, records_fail: bool) -> Iterator[str]:
    yield from (
        f"{key} without a framework" for key in ("threads", "shutdown_timeout", "on_commit") if key in spec
    )
    if is_librdkafka(spec) and spec.get("workers"):
        yield "workers on librdkafka"
    if is_librdkafka(spec) and "," in spec.get("pattern", ""):
        yield "a pattern with a comma, on librdkafka"
    if records_fail and (is_librdkafka(spec) or spec.get("workers")):
        yield "failing records on librdkafka or with workers"
    if not is_librdkafka(spec) and not numbers_of(spec["client"][:1]):
        yield f"client {spec['client']}"


def of_process(spec: Json, records_fail: bool) -> Iterator[str]:
    if library_of(spec):
        return libraries.unplayable(spec)
    if "handler" in spec:
        return iter([f"handler on {spec['client']}"])
    if is_spring(spec):
        return of_container(spec)
    return of_sink_task(spec) if is_connect(spec) else of_own_loop(spec, records_fail)


def unplayable(scenario: Json) -> Iterator[str]:
    yield from unknown_fields("", scenario, TOP_FIELDS)
    yield from of_cluster(scenario["cluster"])
    records_fail = bool(events(scenario, "fail"))
    for name, topic in scenario["topics"].items():
        yield from unknown_fields(f"topics/{name}/", topic, TOPIC_FIELDS)
        for number, poison in enumerate(topic.get("poison", [])):
            yield from unknown_fields(f"topics/{name}/poison/{number}/", poison, POISON_FIELDS)
            records_fail |= "fails" in poison
    for name, entry in scenario["consumers"].items():
        yield from of_entry(f"consumers/{name}/", entry)
    yield from of_events(scenario)
    if not all(map(has_plain_who, scenario.get("events", []))):
        return
    specs = lives(scenario)
    yield from dict.fromkeys(feature for spec in specs for feature in of_process(spec, records_fail))
    if len(specs) > MOST_PROCESSES:
        yield f"more than {MOST_PROCESSES} consumer processes, restarts included"


def refuse_unplayable(scenario: Json) -> None:
    if features := list(unplayable(scenario)):
        raise Refused(f"{scenario['name']}: cannot be played on real Kafka: {'; '.join(features)}")
