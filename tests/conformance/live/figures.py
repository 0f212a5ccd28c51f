"""The figures of a real run, as docs/results.md defines them."""

import itertools
import math
from collections import Counter, defaultdict

from toolchain import numbers_of

from .libraries import library
from .logs import Event, coordinator_events, member_events
from .member import Member
from .play import Play, broker_events
from .scenario import Json, commit_mode, is_connect, is_java, library_of, lives, partitions_at, seconds

Holdings = list[tuple[float, frozenset[str]]]
Consumer = tuple[Member, int]  # a process and one of its threads
ENDS = ("closed", "exited")
LONGEST_LOAD = 10  # a later one follows some other event


def consumers(events: dict[Member, list[Event]]) -> dict[Consumer, list[Event]]:
    return {
        (member, thread): [event for event in each if event.thread in (None, thread)]
        for member, each in events.items()
        for thread in range(member.spec.get("threads", 1))
    }


def holdings(member: Member, events: list[Event]) -> Holdings:
    """What it holds from each moment on. The last is empty if the process has ended."""
    held: Holdings = [(0.0, frozenset())]
    for event in events:
        before, named = held[-1][1], frozenset(event.words)
        after = {
            "assigned": before | named,
            "revoked": before - named,
            "lost": before - named,
            "holds": named,
        }
        if event.kind in (*after, *ENDS):
            held.append((event.at, after.get(event.kind, frozenset())))
    return [*held, (member.killed, frozenset())]


def held_at(held: Holdings, time: float) -> frozenset[str]:
    return [partitions for at, partitions in held if at <= time][-1]


def ownership(play: Play, held: dict[Consumer, Holdings], begin: float, end: float) -> Json:
    moments = {at for each in held.values() for at, _ in each}
    moments |= {edge for member, _ in held for pause in member.pauses for edge in pause}
    moments |= {seconds(event["at"]) for event in play.scenario.get("events", [])}
    unowned = overlap = 0.0
    for first, last in itertools.pairwise(sorted({begin, end} | {at for at in moments if begin < at < end})):
        middle = (first + last) / 2
        awake = [c for c in held if not any(since <= middle < until for since, until in c[0].pauses)]
        owners = Counter((c[0].group, partition) for c in awake for partition in held_at(held[c], middle))
        partitions = sum(
            partitions_at(play.scenario, t, middle) for topics in play.groups.values() for t in topics
        )
        unowned += (last - first) * (partitions - len(owners))
        overlap += (last - first) * sum(count > 1 for count in owners.values())
    return {"unowned_partition_s": unowned, "overlap_s": overlap}


def records(play: Play, events: dict[Member, list[Event]], begin: float) -> Json:
    dues = defaultdict(list)
    for record in play.records:
        dues[play.prefix + record.topic, record.partition].append(max(record.due, 0) / 1e6)
    ends = defaultdict(list)
    for member, each in events.items():
        for event in each:
            if event.kind in ("processed", "given_up"):
                ends[member.group, event.words[0], int(event.words[1]), int(event.words[2])].append(event.at)
    firsts = [(dues[topic, partition][n], min(times)) for (_, topic, partition, n), times in ends.items()]
    latencies = sorted(end - due for due, end in firsts if due >= begin)
    counted = [record for record in play.records if max(record.due, 0) >= begin * 1e6]
    produced = sum(record.topic in topics for topics in play.groups.values() for record in counted)
    shares = {"latency_p50_s": 0.5, "latency_p99_s": 0.99, "latency_max_s": 1} if latencies else {}
    return {
        "duplicates": sum(at >= begin for times in ends.values() for at in sorted(times)[1:]),
        "unprocessed": produced - len(latencies),
        **{name: latencies[math.ceil(share * len(latencies)) - 1] for name, share in shares.items()},
    }


def unmeasurable(scenario: Json) -> set[str]:
    specs, names = lives(scenario), set()
    if any(commit_mode(spec) == "auto" or is_connect(spec) for spec in specs):
        names.add("commit_failures")  # no client reports those of auto-commit, and Connect tells no task
    if any(is_java(spec) and numbers_of(spec["client"]) < (2, 1) for spec in specs):
        names.add("poll_timeouts")  # not logged
    names.update(*(library(spec).unmeasured for spec in specs if library_of(spec)))
    if broker_events(scenario):
        names |= {"latency_p50_s", "latency_p99_s", "latency_max_s"}  # the producer's retries are in them
    return names


def restarts(play: Play, coordinator: list[Event]) -> Json:
    """When brokers served again, and how long one that then had the group took to load it."""
    served = play.cluster.served_at
    loads = [event.at - at for at in served for event in coordinator if event.kind == "loaded"]
    prompt = [max(load, 0) for load in loads if -1 < load < LONGEST_LOAD]
    return {
        "brokers_served_at_s": served,
        **({"coordinator_load_s": round(min(prompt), 2)} if prompt else {}),
    }


def summary(play: Play) -> Json:
    begin, end = seconds(play.scenario.get("warmup", 0)), seconds(play.scenario["duration"])
    groups = {play.real_group(group) for group in play.groups}
    events = {member: [e for e in member_events(member) if e.at < end] for member in play.members}
    coordinator = coordinator_events(play.cluster, play.host)
    ours = [event for event in coordinator if event.words[0] in groups and begin <= event.at < end]
    counts = Counter(event.kind for event in itertools.chain(ours, *events.values()) if event.at >= begin)
    threads = consumers(events)
    held = {consumer: holdings(consumer[0], each) for consumer, each in threads.items()}
    metrics = {
        "rebalances": counts["rebalance"],
        "session_expiries": counts["session_expiry"],
        "poll_timeouts": counts["poll_timeout"],
        "fatal_errors": sum(
            any(e.kind == "fatal" and e.at >= begin for e in each) for each in events.values()
        ),
        "commit_failures": counts["commit_failed"],
        "given_up": counts["given_up"],
        **ownership(play, held, begin, end),
        **records(play, events, begin),
    }
    left_out = unmeasurable(play.scenario)
    running = [
        c for c, each in threads.items() if c[0].killed >= end and all(e.kind not in ENDS for e in each)
    ]
    return {
        "metrics": {name: round(value, 3) for name, value in metrics.items() if name not in left_out},
        "rebalances_at_s": [round(event.at, 2) for event in ours if event.kind == "rebalance"],
        "shares": sorted(len(held_at(held[consumer], end)) for consumer in running),
        **restarts(play, ours),
    }
