"""One run of one scenario, on a cluster that it may share with others."""

import itertools
import re

from . import libraries, simulator
from .cluster import Cluster, java_hash
from .deploy import Deploy
from .member import Member, count_of, kind_of
from .scenario import (
    BROKER_EVENTS,
    Json,
    events,
    is_librdkafka,
    library_of,
    lives,
    partitions_at,
    seconds,
    slots,
    spec_for,
)

LONGEST_RUN = float("inf")


def neutral_prefix(number: int) -> str:
    """One whose Java hash is 0, so that a topic's hash stays the same, and with it the order of a batch."""
    for salt in itertools.count():
        head = f"r{number}.{salt}"
        missing = -java_hash(f"{head}AAAAAAA.") * pow(31, -1, 2**32) % 2**32
        letters = "".join(chr(ord("A") + missing // 31**place % 31) for place in reversed(range(7)))
        if letters.isalpha():
            break
    return f"{head}{letters}."


def expand(value: object, slot: str, pod: str) -> object:
    if not isinstance(value, str):
        return value
    return value.replace("{name}", slot).replace("{pod}", pod).replace("{thread}", "0")


def group_of(spec: Json, slot: str, pod: str) -> str:
    config = libraries.settings(spec) if library_of(spec) else spec.get("config", {})
    return str(expand(config.get("group.id", "group"), slot, pod))


def broker_events(scenario: Json) -> list[Json]:
    first_slot, entry = next(iter(slots(scenario).items()))
    return [{"group": group_of(entry, first_slot, first_slot), **e} for e in events(scenario, *BROKER_EVENTS)]


class Play:
    def __init__(self, cluster: Cluster, scenario: Json, number: int, lag: float) -> None:
        self.cluster, self.host, self.scenario = cluster, cluster.host.with_own_clock(), scenario
        self.lag = lag  # of its time 0 behind the cluster's
        self.number, self.prefix = number, neutral_prefix(number)
        self.records = simulator.records(scenario)
        self.spare = [
            Member(cluster, self.host, f"r{number}-{n}", spec) for n, spec in enumerate(lives(scenario))
        ]
        self.members: list[Member] = []
        self.failing_until: dict[str, float] = {}
        self.newest: dict[str, Member] = {}
        self.pods = {slot: slot for slot in slots(scenario)}
        self.groups: dict[str, set[str]] = {}
        for slot, entry in slots(scenario).items():
            self.groups.setdefault(group_of(entry, slot, slot), set()).update(self.topics_of(entry))
        self.real_groups = {group: self.name_for(group) for group in self.groups}
        disturbed = events(scenario, "network_cut", "network_slow")
        relayed = {slot for event in disturbed for slot in slots(scenario, event["who"])}
        self.relays = {slot: cluster.new_relay(self.host) for slot in sorted(relayed)}

    def topics_of(self, spec: Json) -> list[str]:
        if "pattern" in spec:
            is_classic = str(spec.get("config", {}).get("group.protocol")).lower() != "consumer"
            matches = re.match if is_librdkafka(spec) and is_classic else re.fullmatch
            return [topic for topic in self.scenario["topics"] if matches(spec["pattern"], topic)]
        return list(spec.get("topics", self.scenario["topics"]))

    def subscription(self, spec: Json) -> Json:
        """A pattern must match the topics of this run alone."""
        if "pattern" not in spec:
            return {"topics": ",".join(self.prefix + topic for topic in self.topics_of(spec))}
        pattern = f"^{re.escape(self.prefix)}({spec['pattern'].removeprefix('^')})"
        return {"topics" if is_librdkafka(spec) else "pattern": pattern}

    def real_group(self, group: str) -> str:
        return self.real_groups.get(group) or self.name_for(group)

    def name_for(self, group: str) -> str:
        """A name of this run's own that has the same coordinator."""
        names = (f"{self.prefix}{salt}.{group}" for salt in itertools.count())
        place = self.cluster.offsets_partition
        return next(name for name in names if place(name) == place(group))

    def placement(self, topic: str, first: int, end: int) -> str:
        earlier = [name for name in self.scenario["topics"] if name < topic]
        start = sum(partitions_at(self.scenario, name, LONGEST_RUN) for name in earlier)
        replicas = self.scenario["topics"][topic].get("replicas", 3)
        return self.cluster.placement(range(start + first, start + end), replicas)

    async def create_topic(self, name: str) -> None:
        size = self.scenario["topics"][name]["partitions"]
        await self.cluster.order("create", self.prefix + name, self.placement(name, 0, size))

    async def create_topics(self) -> None:
        later = {event["topic"] for event in self.scenario.get("events", []) if event["do"] == "create_topic"}
        for name, topic in self.scenario["topics"].items():
            if name in later:
                continue
            await self.create_topic(name)
            for group, topics in self.groups.items():
                if topic.get("backlog") and name in topics:
                    await self.cluster.order(
                        "rewind", self.real_group(group), self.prefix + name, topic["partitions"]
                    )

    def record_lines(self) -> list[tuple[int, str]]:
        sizes = {name: topic.get("record_bytes", 100) for name, topic in self.scenario["topics"].items()}
        lag = round(self.lag * 1e6)
        return [
            (
                r.due + lag if r.due > 0 else 0,
                f"{self.prefix}{r.topic} {r.partition} {(r.work + ' ').ljust(sizes[r.topic], '.')}",
            )
            for r in self.records
        ]

    def poison(self) -> Json:
        """How many attempts at each poison record fail. What it takes is in the record itself."""
        return {
            f"poison-{self.prefix}{name}-{each['partition']}-{each['offset']}": count_of(each["fails"])
            for name, topic in self.scenario["topics"].items()
            for each in topic.get("poison", [])
            if "fails" in each
        }

    def launch(self, slot: str, event: Json) -> Member:
        spec = spec_for(self.scenario, slot, event)
        member = next(each for each in self.spare if kind_of(each.spec) == kind_of(spec))
        self.spare.remove(member)
        if event.get("do") == "deploy" and event.get("strategy") != "statefulset":
            self.pods[slot] = f"{slot}-{len(self.members)}"
        pod = self.pods[slot]
        member.slot, member.name, member.spec, member.started = slot, pod, spec, self.host.now()
        member.group = group_of(spec, slot, pod)
        self.groups.setdefault(member.group, set()).update(self.topics_of(spec))
        named = libraries.settings(spec) if library_of(spec) else spec["config"]
        config = {key: expand(value, slot, pod) for key, value in named.items()}
        app = {
            **self.subscription(spec),
            "work_column": simulator.work_columns(self.scenario).index(simulator.work_column(spec)),
            **self.poison(),
        }
        part = {**spec, "config": {**config, "group.id": self.real_group(member.group)}}
        member.give_part(part, app, self.cluster.servers(self.relays.get(slot)))
        if slot in self.failing_until:
            member.fail_until(self.failing_until[slot])
        self.members.append(member)
        self.newest[slot] = member
        return member

    def running(self, slot: str) -> Member | None:
        member = self.newest.get(slot)
        return member if member and member.is_running() else None

    def fail(self, slot: str, until: float) -> None:
        """What fails is a dependency, so an old pod and one that starts later meet it too."""
        self.failing_until[slot] = max(until, self.failing_until.get(slot, 0))
        for member in self.members:
            if member.slot == slot:
                member.fail_until(until)

    def act_on(self, slot: str, event: Json) -> None:
        kind, member, length = event["do"], self.running(slot), seconds(event.get("for", 0))
        if kind == "fail":
            self.fail(slot, seconds(event["at"]) + length)
        elif member is None:
            if kind == "start":
                self.launch(slot, event)
        elif kind == "pause":
            self.host.background(member.pause(length))
        elif kind == "slow":
            self.host.background(member.slow(event["factor"], length))
        elif kind == "stall":
            member.stall(length)
        elif kind == "crash":
            member.crash()
        elif kind == "stop":
            member.stop()
        elif kind == "network_cut":
            self.relays[slot].cut_until = max(self.relays[slot].cut_until, self.host.now() + length)
        elif kind == "network_slow":
            self.relays[slot].slow_until = self.host.now() + length
            self.relays[slot].latency = seconds(event["latency"])

    async def grow(self, event: Json) -> None:
        topic, size = event["topic"], event["partitions"]
        before = partitions_at(self.scenario, topic, seconds(event["at"]) - 1e-6)
        await self.cluster.order("grow", self.prefix + topic, size, self.placement(topic, before, size))

    def act(self, event: Json) -> None:
        if event["do"] == "add_partitions":
            self.host.background(self.grow(event))
        elif event["do"] == "create_topic":
            self.host.background(self.create_topic(event["topic"]))
        elif event["do"] == "deploy":
            old = {slot: self.running(slot) for slot in slots(self.scenario, event["who"])}
            self.host.background(Deploy(self.host, event, old, lambda slot: self.launch(slot, event)).run())
        elif event["do"] not in BROKER_EVENTS:
            for slot in slots(self.scenario, event["who"]):
                self.act_on(slot, event)

    async def run(self) -> None:
        self.host.zero = self.cluster.host.zero + self.lag
        starts = [
            {"at": entry.get("start", 0), "do": "start", "who": name}
            for name, entry in self.scenario["consumers"].items()
            if entry.get("start") != "never"
        ]
        for event in events({**self.scenario, "events": starts + self.scenario.get("events", [])}):
            await self.host.until(seconds(event["at"]))
            self.act(event)
        await self.host.until(seconds(self.scenario["duration"]))
