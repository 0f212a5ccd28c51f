"""Reads what the brokers and the consumers wrote, as events in seconds from time 0."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from .cluster import Cluster
from .host import Host
from .member import Member, has_callback

JAVA_LINE = re.compile(r"^(\d{4}-\S+) \[.*?\] [A-Z]+ \S+ - (.*)$", re.MULTILINE)
LIBRDKAFKA_LINE = re.compile(r"^%\d\|([\d.]+)\|(\w+)\|[^|]*\| (?:\[thrd:[^]]*\]: )?(.*)$", re.MULTILINE)
PYTHON_POLL_TIMEOUT = re.compile(
    r"^(\S+ [\d:,]+) .*(?:poll timeout has|Heartbeat poll) expired", re.MULTILINE
)
COORDINATOR_EVENTS = [
    ("rebalance", re.compile(r"Stabilized group (\S+) generation")),
    ("rebalance", re.compile(r"\[GroupId (\S+)\] Computed a new target assignment")),
    ("loaded", re.compile(r"(?:Loaded \w+ group|Loading group metadata for) (\S+) with")),
    ("session_expiry", re.compile(r"Member \S+ in group (\S+) has failed")),
    ("session_expiry", re.compile(r"\[GroupId (\S+)\] Member \S+ fenced .* the member session expired")),
]
TASK_KILLED = "Task threw an uncaught and unrecoverable exception"  # Connect tells the task itself nothing
SAME_TIMEOUT = 1.0  # some releases log one poll timeout twice


@dataclass
class Event:
    at: float
    kind: str
    words: list[str]
    thread: int | None = None  # of a container; None is the whole process


def java_lines(text: str, zero: float) -> Iterator[tuple[float, str]]:
    for stamp, message in JAVA_LINE.findall(text):
        yield datetime.strptime(stamp, "%Y-%m-%dT%H:%M:%S.%f%z").timestamp() - zero, message


def coordinator_events(cluster: Cluster, host: Host) -> list[Event]:
    """The one word of each is its group."""
    lines = [line for n in range(cluster.size) for line in java_lines(host.read(f"node-{n}.log"), host.zero)]
    return [
        Event(at, kind, [match[1]])
        for at, message in sorted(lines)
        for kind, pattern in COORDINATOR_EVENTS
        if (match := pattern.search(message))
    ]


def poll_timeouts(log: str, zero: float) -> Iterator[Event]:
    """Each consumer of a process begins its lines with its own ids."""
    lines = [line for line in java_lines(log, zero) if "poll timeout has expired" in line[1]]
    lines += [
        (float(at) - zero, "") for at, facility, _ in LIBRDKAFKA_LINE.findall(log) if facility == "MAXPOLL"
    ]
    lines += [
        (datetime.fromisoformat(f"{at}Z").timestamp() - zero, "") for at in PYTHON_POLL_TIMEOUT.findall(log)
    ]
    latest: dict[str, float] = {}
    for at, message in lines:
        consumer = message.partition("]")[0]
        if at - latest.get(consumer, float("-inf")) > SAME_TIMEOUT:
            yield Event(at, "poll_timeout", [])
        latest[consumer] = at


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


def member_events(member: Member) -> list[Event]:
    host = member.host
    log = host.read(f"{member.file}.log")
    events = [reported(line, host.zero) for line in member.output().split("\n")[:-1]]
    events += poll_timeouts(log, host.zero)
    events += (Event(at, "fatal", []) for at, message in java_lines(log, host.zero) if TASK_KILLED in message)
    if not has_callback(member.spec):
        events += librdkafka_holdings(log, host.zero)
    return sorted((event for event in events if event.at >= member.started), key=lambda event: event.at)
