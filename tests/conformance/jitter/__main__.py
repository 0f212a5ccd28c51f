"""Plays groups of real consumers against a real broker, and prints the quantiles of each kind of delay."""

import argparse
import asyncio
import contextlib
import signal
import struct
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from live import releases
from live.batch import warm_up
from live.cluster import Cluster
from live.host import LOOPBACK, Host
from live.member import REHEARSAL_RECORDS, REHEARSAL_TOPIC, Member
from live.scenario import Json, is_librdkafka
from toolchain import exit_with

from .delays import FETCH_WAIT, HEARTBEAT_INTERVAL, JOIN, delays_of
from .tap import Tap

KAFKA = "4.3.2"
LIBRARIES = (
    "sarama-1.62.0",
    "franz-go-1.22.4",
    "kafka-go-0.4.51",
    "kafkajs-2.2.4",
    "aiokafka-0.15.0",
    "kafka-python-3.0.13",
)
STARTS = {
    "quick start": ("sarama", "franz-go", "kafka-go", "aiokafka"),
    "slow start": ("kafkajs", "kafka-python"),
}
MEMBERS, PARTITIONS = 3, 6
LIFE = 27.3  # of a group
PAUSES, PAUSE = 3, 0.8
RECORD_GAP = 0.31
INITIAL_DELAY = 0.3
PERCENTILES = (0, 10, 25, 50, 75, 90, 95, 99)
BROKER = {
    "group.initial.rebalance.delay.ms": round(INITIAL_DELAY * 1000),
    "group.coordinator.append.linger.ms": 0,  # the model plays that wait itself
    "offsets.topic.num.partitions": 5,
}


Delays = dict[str, dict[str, list[float]]]  # by kind and client


@dataclass
class Schedule:
    groups: int
    stagger: float

    def length(self) -> float:
        return (self.groups - 1) * self.stagger + LIFE


def schedule_for(clients: list[str]) -> Schedule:
    """The libraries' processes are lighter than a JVM, so more of them can run at once."""
    return Schedule(4 * len(clients), 2.3) if LIBRARIES[0] in clients else Schedule(10, 4.3)


def spec_of(group: int, clients: list[str]) -> Json:
    client = clients[group % len(clients)]
    spec = {"client": client, "commit": "auto" if client.startswith("kafkajs") else "sync"}
    config = {
        "group.id": f"group-{group}",
        "heartbeat.interval.ms": round(HEARTBEAT_INTERVAL * 1000),
        "fetch.wait.max.ms" if is_librdkafka(spec) else "fetch.max.wait.ms": round(FETCH_WAIT * 1000),
    }
    return {**spec, "config": config}


async def live(cluster: Cluster, number: int, member: Member, tap: Tap, stagger: float) -> None:
    """A group's members start together, are frozen in turn, and leave one by one."""
    host, (group, place) = cluster.host, divmod(number, MEMBERS)
    await host.until(group * stagger)
    member.started = host.now()
    member.give_part(member.spec, {"topics": "records", "work_column": 0}, cluster.servers(tap))
    for pause in range(PAUSES):
        await host.until(member.started + 8 + pause * MEMBERS + place)
        began = host.now()
        member.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(PAUSE)
        member.pauses.append((began, host.now()))
        member.process.send_signal(signal.SIGCONT)
    await host.until(member.started + 20 + 3 * place)
    member.stop()


def join_request(group: str) -> bytes:
    """Version 2, which needs no member id."""

    def text(value: str) -> bytes:
        return struct.pack(">h", len(value)) + value.encode()

    header = struct.pack(">hhi", JOIN, 2, 0) + text("probe")
    body = text(group) + struct.pack(">ii", 6000, 6000) + text("") + text("probe")
    request = header + body + struct.pack(">i", 1) + text("probe") + struct.pack(">i", 0)
    return struct.pack(">i", len(request)) + request


async def late_joins(cluster: Cluster, length: float) -> list[float]:
    """The first member of a new group is answered when the initial delay ends."""
    host, delays = cluster.host, list[float]()
    await host.until(0)
    reader, writer = await asyncio.open_connection(LOOPBACK, cluster.ports[0])
    with contextlib.closing(writer):
        while (sent := host.now()) < length:
            writer.write(join_request(f"probe-{len(delays)}"))
            reply = await reader.readexactly(int.from_bytes(await reader.readexactly(4), "big"))
            assert reply[8:10] == b"\0\0", "the broker refused a join"
            delays.append(max(host.now() - sent - INITIAL_DELAY, 0))
    return delays


def processor_ticks() -> tuple[int, int]:
    """Those of the whole machine: the idle ones, and all."""
    ticks = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
    return ticks[3] + ticks[4], sum(ticks)


async def prepare(cluster: Cluster, members: list[Member], length: float) -> None:
    await cluster.start()
    await cluster.order("create", REHEARSAL_TOPIC, "0")
    await cluster.order("create", "records", cluster.placement(range(PARTITIONS), 1))
    (cluster.host.folder / "early").write_text(f"0 {REHEARSAL_TOPIC} 0 0\n" * REHEARSAL_RECORDS)
    await cluster.order("write", "early")
    await asyncio.gather(warm_up(cluster), *(member.prepare() for member in members))
    dues = enumerate(range(0, round(length * 1e6), round(RECORD_GAP * 1e6)))
    (cluster.host.folder / "timed").write_text("".join(f"{t} records {n % PARTITIONS} 0\n" for n, t in dues))


async def measure(host: Host, clients: list[str], waits: bool) -> Delays:
    schedule = schedule_for(clients)
    cluster = Cluster(host, {"version": KAFKA, "config": BROKER}, disturbed=False)
    specs = [spec_of(group, clients) for group in range(schedule.groups) for _ in range(MEMBERS)]
    members = [Member(cluster, host, f"member-{n}", spec) for n, spec in enumerate(specs)]
    taps = [Tap(host) for _ in members]
    cluster.relays += taps
    await prepare(cluster, members, schedule.length())
    if waits:
        input(f"Ready. Press Enter to measure for {schedule.length():.0f} s.\n")
    host.put_first()
    host.zero = time.time() + 1
    await cluster.order("play", "timed", round(host.zero * 1e6))
    before = processor_ticks()
    lives = asyncio.gather(
        *(live(cluster, n, members[n], tap, schedule.stagger) for n, tap in enumerate(taps))
    )
    broker_timers, _ = await asyncio.gather(late_joins(cluster, schedule.length()), lives)
    idle, ticks = (now - then for now, then in zip(processor_ticks(), before, strict=True))
    print(f"Kafka {KAFKA}, {clients[1]}. The processors were {1 - idle / ticks:.0%} busy.\n")
    found: Delays = {}
    for member, tap in zip(members, taps, strict=True):
        for kind, delays in delays_of(member, tap).items():
            found.setdefault(kind, {}).setdefault(member.spec["client"], []).extend(delays)
    return found | {"broker's timer": {KAFKA: broker_timers}}


async def measure_and_release(host: Host, clients: list[str], waits: bool) -> Delays:
    try:
        return await measure(host, clients, waits)
    finally:
        host.release()


def row(name: str, delays: list[float]) -> str:
    quantiles = (sorted(delays)[len(delays) * share // 100] * 1000 for share in PERCENTILES)
    return " | ".join([f"| {name}", f"{len(delays):,}", *(f"{each:.2f}" for each in quantiles)]) + " |"


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="scripts/measure-jitter", description=__doc__)
    parser.add_argument("--wait", action="store_true", help="wait for Enter once all processes are ready")
    parser.add_argument("--libraries", action="store_true", help="add the Go, Node and Python libraries")
    options = parser.parse_args(arguments)
    clients = [KAFKA, f"librdkafka-{releases.system_librdkafka()}", *LIBRARIES * options.libraries]
    for client in clients:
        releases.member_command({"client": client}, KAFKA)
    with tempfile.TemporaryDirectory(prefix="jitter-") as folder:
        found = asyncio.run(measure_and_release(Host(Path(folder)), clients, options.wait))
    print("| delay, ms | samples | least |", " | ".join(f"{share}%" for share in PERCENTILES[1:]), "|")
    print("| --- " * (len(PERCENTILES) + 2) + "|")
    for kind, by_client in found.items():
        if not options.libraries or kind == "start":
            for name, pool in (STARTS if options.libraries else {kind: ("",)}).items():
                print(row(name, [x for c, each in by_client.items() if c.startswith(pool) for x in each]))
        if options.libraries:
            print(*(row(f"{kind}, {client}", each) for client, each in by_client.items() if each), sep="\n")
    return 0


exit_with(main)
