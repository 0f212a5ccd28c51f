"""A scenario that the simulator has accepted: its processes, their fields, and its events."""

import re
from typing import Any

Json = dict[str, Any]

UNITS = {"us": 1e-6, "ms": 1e-3, "s": 1.0, "m": 60.0, "h": 3600.0, "d": 86400.0}
BROKER_EVENTS = ("broker_crash", "broker_stop", "broker_start", "elect_leaders")
MOST_RECORDS = 1_000_000
LISTENER = "spring.kafka.listener."


class Refused(Exception):
    """Bad input, or a scenario that the harness cannot play."""


def seconds(duration: str | float) -> float:
    match = re.fullmatch(r"\s*(.*?)\s*(us|ms|s|m|h|d)?\s*", str(duration))
    assert match
    return float(match[1]) * UNITS[match[2] or "ms"]


def seconds_or_never(duration: str | float) -> float:
    """For `never`, a time that outlasts any run."""
    return seconds("366d" if duration == "never" else duration)


def property_text(key: str, value: object) -> str:
    """A scenario may give a time with a unit, and Kafka takes plain numbers."""
    if key.endswith(".ms"):
        return str(round(seconds(str(value)) * 1000))
    return str(value).lower() if isinstance(value, bool) else str(value)


def is_librdkafka(spec: Json) -> bool:
    return str(spec["client"]).startswith("librdkafka")


def library_of(spec: Json) -> str | None:
    """The name of its Go, Node or Python library."""
    match = re.match(r"(sarama|franz-go|kafka-go|kafkajs|aiokafka|kafka-python)-\d", str(spec["client"]))
    return match[1] if match else None


def is_java(spec: Json) -> bool:
    return str(spec["client"])[0].isdigit()


def is_spring(spec: Json) -> bool:
    return str(spec.get("framework")).startswith("spring")


def is_connect(spec: Json) -> bool:
    return str(spec.get("framework")).startswith("connect")


def merged(entry: Json, event: Json) -> Json:
    changes = event.get("set", {})
    spec = {**entry, **changes, "config": {**entry.get("config", {}), **changes.get("config", {})}}
    if changes.get("retry"):
        spec["retry"] = {**entry.get("retry", {}), **changes["retry"]}
    return without_nulls(spec)


def without_nulls(document: Json) -> Json:
    return {
        key: without_nulls(value) if isinstance(value, dict) else value
        for key, value in document.items()
        if value is not None
    }


def commit_mode(spec: Json) -> str:
    by_default = "framework" not in spec and library_of(spec) != "kafka-go"
    automatic = str(spec.get("config", {}).get("enable.auto.commit", by_default)).lower() == "true"
    return str(spec.get("commit", "auto" if automatic else "sync"))


def slots(scenario: Json, who: str | None = None) -> dict[str, Json]:
    """The entry of each process, or of those that `who` names."""
    return {
        name: entry
        for key, entry in scenario["consumers"].items()
        for name in ([f"{key}-{n}" for n in range(entry["count"])] if "count" in entry else [key])
        if who in (None, key, name)
    }


def events(scenario: Json, *kinds: str) -> list[Json]:
    chosen = [event for event in scenario.get("events", []) if not kinds or event["do"] in kinds]
    in_time = [event for event in chosen if seconds(event["at"]) < seconds(scenario["duration"])]
    return sorted(in_time, key=lambda event: seconds(event["at"]))


def spec_for(scenario: Json, slot: str, event: Json) -> Json:
    """The consumer fields of the process that an event starts. What a deploy sets stays."""
    spec = slots(scenario)[slot]
    for deploy in events(scenario, "deploy"):
        if seconds(deploy["at"]) < seconds(event["at"]) and slot in slots(scenario, deploy["who"]):
            spec = merged(spec, deploy)
    return merged(spec, event)


def lives(scenario: Json) -> list[Json]:
    """The consumer fields of every process that may be started."""
    specs = [merged(entry, {}) for entry in slots(scenario).values() if entry.get("start") != "never"]
    for event in events(scenario, "start", "deploy"):
        specs += [spec_for(scenario, slot, event) for slot in slots(scenario, event["who"])]
    return specs


def partitions_at(scenario: Json, topic: str, time: float) -> int:
    if any(e["topic"] == topic and seconds(e["at"]) > time for e in events(scenario, "create_topic")):
        return 0
    growths = [e for e in events(scenario, "add_partitions") if e["topic"] == topic]
    sizes = [event["partitions"] for event in growths if seconds(event["at"]) <= time]
    return int(max([scenario["topics"][topic]["partitions"], *sizes]))


def is_random(scenario: Json) -> bool:
    """Whether the seed decides the records."""
    poisson = any(topic.get("arrivals") != "even" for topic in scenario["topics"].values())
    return poisson or any(isinstance(spec.get("processing"), dict) for spec in lives(scenario))
