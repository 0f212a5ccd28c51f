"""Reads what the brokers and the consumers wrote, as events in seconds from time 0.

`rebalsim diagnose` reads the logs. It has no use for librdkafka's debug lines or for Connect's own, so those
are read here.
"""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from . import simulator
from .cluster import Cluster
from .host import Host
from .member import Member, has_callback

JAVA_LINE = re.compile(r"^(\d{4}-\S+) \[.*?\] [A-Z]+ \S+ - (.*)$", re.MULTILINE)
LIBRDKAFKA_LINE = re.compile(r"^%\d\|([\d.]+)\|(\w+)\|[^|]*\| (?:\[thrd:[^]]*\]: )?(.*)$", re.MULTILINE)
TASK_KILLED = "Task threw an uncaught and unrecoverable exception"  # Connect tells the task itself nothing


@dataclass
class Event:
    at: float
    kind: str
    words: list[str]
    thread: int | None = None  # of a container; None is the whole process


def java_lines(text: str, zero: float) -> Iterator[tuple[float, str]]:
    for stamp, message in JAVA_LINE.findall(text):
        yield datetime.strptime(stamp, "%Y-%m-%dT%H:%M:%S.%f%z").timestamp() - zero, message


def diagnosed(logs: list[Path], zero: float) -> list[Event]:
    """Rebalances, expiries, loads and poll timeouts. The one word of each is its group."""
    events = [
        Event(datetime.fromisoformat(event["time"]).timestamp() - zero, event["kind"], [group["group"]])
        for group in simulator.diagnose(logs)
        for event in group["events"]
    ]
    return sorted(events, key=lambda event: event.at)


def coordinator_events(cluster: Cluster, host: Host) -> list[Event]:
    """A broker hears of only some poll timeouts, so those are left to the members' logs."""
    logs = [host.folder / f"node-{n}.log" for n in range(cluster.size)]
    return [event for event in diagnosed(logs, host.zero) if event.kind != "poll_timeout"]


def poll_timeouts(log: Path, zero: float) -> list[Event]:
    return [
        Event(event.at, event.kind, []) for event in diagnosed([log], zero) if event.kind == "poll_timeout"
    ]


def librdkafka_holdings(log: str, zero: float) -> list[Event]:
    """It lists its whole assignment whenever that may have changed."""
    lists: list[Event] = []
    for at, facility, message in LIBRDKAFKA_LINE.findall(log):
        if facility == "DUMP_ALL" and message.startswith("List with"):
            lists.append(Event(float(at) - zero, "holds", []))
        elif facility == "DUMP_ALL" and (match := re.match(r"\s*(\S+) \[(\d+)\]", message)):
            lists[-1].words.append(f"{match[1]}-{match[2]}")
    return [next(same) for _, same in itertools.groupby(lists, key=lambda event: event.words)]


def reported(line: str, zero: float) -> Event:
    at, name, *words = line.split()
    kind, _, thread = name.partition("/")
    return Event(int(at) / 1e6 - zero, kind, words, int(thread) if thread else None)


@functools.cache
def member_events(member: Member) -> list[Event]:
    """Once the run is over."""
    host = member.host
    log = host.read(f"{member.file}.log")
    events = [reported(line, host.zero) for line in member.output().split("\n")[:-1]]
    events += poll_timeouts(host.folder / f"{member.file}.log", host.zero)
    events += (Event(at, "fatal", []) for at, message in java_lines(log, host.zero) if TASK_KILLED in message)
    if not has_callback(member.spec):
        events += librdkafka_holdings(log, host.zero)
    return sorted((event for event in events if event.at >= member.started), key=lambda event: event.at)
