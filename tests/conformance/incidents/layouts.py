"""Lays an incident's logs out as a team might have them. Messages and times stay the programs' own."""

import csv
import gzip
import io
import json
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

from live.scenario import Json

from .stamps import entries

JAVA_ENTRY = re.compile(r"\S+ \[(.*?)\] ([A-Z]+) (\S+) - (.*)\n", re.DOTALL)
ZONES = (0, 0, 60, -300, 330)  # in minutes


@dataclass
class Entry:
    at: datetime
    thread: str
    level: str
    logger: str
    message: str

    def clock(self, pattern: str) -> str:
        return f"{self.at:{pattern}}{self.at.microsecond // 1000:03}"

    def iso(self) -> str:
        return self.at.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def short_logger(self, width: int) -> str:
        """As Logback shortens it: package by package from the left, until it fits."""
        parts = self.logger.split(".")
        for n in range(len(parts) - 1):
            if len(".".join(parts)) > width:
                parts[n] = parts[n][0]
        return ".".join(parts)


def boot_tail(e: Entry) -> str:
    return f"[{e.thread[-15:]:>15}] {e.short_logger(39)[-40:]:<40} : {e.message}"


def as_json(fields: Json) -> str:
    return json.dumps(fields, separators=(",", ":"))


def log4j(e: Entry) -> str:
    return f"[{e.clock('%F %T,')}] {e.level} {e.message} ({e.logger})"


JAVA_LAYOUTS: dict[str, Callable[[Entry], str]] = {
    "Spring Boot 2": lambda e: f"{e.clock('%F %T.')} {e.level:>5} 1 --- {boot_tail(e)}",
    "Spring Boot 3": lambda e: f"{e.iso()} {e.level:>5} 1 --- [app] {boot_tail(e)}",
    "Logback": lambda e: f"{e.clock('%T.')} [{e.thread}] {e.level:<5} {e.short_logger(36)} - {e.message}",
    "Log4j": log4j,
    "Logstash": lambda e: as_json(
        {"@timestamp": e.iso(), "@version": "1", "message": e.message, "logger_name": e.logger}
        | {"thread_name": e.thread, "level": e.level}
    ),
    "ECS": lambda e: as_json(
        {"@timestamp": e.iso(), "log.level": e.level, "message": e.message, "ecs.version": "1.2.0"}
        | {"process.thread.name": e.thread, "log.logger": e.logger}
    ),
}
Lines = list[tuple[datetime, str]]


def lines_of(log: str, layout: Callable[[Entry], str], zone: timezone) -> Lines:
    """Only Java's entries are laid out again."""
    lines = []
    for seconds, text in entries(log):
        at, java = datetime.fromtimestamp(seconds, UTC), JAVA_ENTRY.fullmatch(text)
        laid_out = layout(Entry(at.astimezone(zone), *java.groups())) if java else text
        lines += [(at, line) for line in laid_out.splitlines()]
    return lines


def nanos(at: datetime) -> str:
    return f"{at:%FT%T.%f}000Z"


def joined(lines: Iterator[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def each_pod(wrap: Callable[[datetime, str], str], suffix: str = "") -> Callable[[dict[str, Lines]], Json]:
    return lambda pods: {f"{pod}.log{suffix}": joined(wrap(*each) for each in pods[pod]) for pod in pods}


def kubectl(pods: dict[str, Lines]) -> Json:
    return {"pods.log": joined(f"[pod/{p}/app] {nanos(at)} {line}" for p in pods for at, line in pods[p])}


def export(pods: dict[str, Lines]) -> Json:
    rows = sorted(((at, pod, line) for pod in pods for at, line in pods[pod]), key=lambda row: row[0])
    text = io.StringIO()
    csv.writer(text).writerow(["@timestamp", "kubernetes.pod_name", "message"])
    csv.writer(text).writerows((f"{nanos(at)[:23]}Z", pod, line) for at, pod, line in reversed(rows))
    return {"pods.csv": text.getvalue()}


WRAPPERS: dict[str, Callable[[dict[str, Lines]], Json]] = {
    "files": each_pod(lambda _, line: line),
    "gzip": each_pod(lambda _, line: line, ".gz"),
    "containerd": each_pod(lambda at, line: f"{nanos(at)} stdout F {line}"),
    "Docker": each_pod(lambda at, line: as_json({"log": f"{line}\n", "stream": "stdout", "time": nanos(at)})),
    "kubectl": kubectl,
    "CSV": export,
}


def pod_names(incident: Json) -> list[str]:
    """One for each process. A StatefulSet's pod keeps its name, as does one whose container starts again."""
    dice, service = random.Random(incident["name"]), re.sub(r"\W|_", "-", incident["group"])
    strategies = {event.get("strategy") for event in incident["scenario"]["events"]}
    slots = list(dict.fromkeys(process["slot"] for process in incident["processes"]))
    is_replaced = bool(strategies & {"rolling", "recreate"})
    if "statefulset" in strategies or (not is_replaced and dice.random() < 0.3):
        return [f"{service}-{slots.index(process['slot'])}" for process in incident["processes"]]
    template = f"{dice.getrandbits(36):09x}"
    return [f"{service}-{template}-{dice.getrandbits(20):05x}" for _ in incident["processes"]]


def write(incident: Json, folder: Path) -> str:
    """Fills `consumers/` and `brokers/`, and says how. The incident's name decides that."""
    dice = random.Random(f"layout of {incident['name']}")
    layout, wrapper = dice.choice(list(JAVA_LAYOUTS)), dice.choice(list(WRAPPERS))
    zone = timezone(timedelta(minutes=dice.choice(ZONES)))
    pods: dict[str, Lines] = {}
    for pod, process in zip(pod_names(incident), incident["processes"], strict=True):
        pods.setdefault(pod, []).extend(lines_of(process["log"], JAVA_LAYOUTS[layout], zone))
    brokers = {
        f"{name.replace('node', 'kafka')}.log": joined(line for _, line in lines_of(log, log4j, UTC))
        for name, log in incident["brokers"].items()
    }
    for side, files in (("consumers", WRAPPERS[wrapper](pods)), ("brokers", brokers)):
        (folder / side).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            data = text.encode()
            (folder / side / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return f"{layout} in {zone}, {wrapper}"
