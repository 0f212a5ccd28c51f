"""Plays groups of real consumers against a real broker, and prints the quantiles of each kind of delay."""

import argparse
import asyncio
import contextlib
import signal
import struct
import tempfile
import time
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
GROUPS, MEMBERS, PARTITIONS = 10, 3, 6
STAGGER, LENGTH = 4.3, 66.0
PAUSES, PAUSE = 3, 0.8
RECORD_GAP = 0.31
INITIAL_DELAY = 0.3
PERCENTILES = (0, 10, 25, 50, 75, 90, 95, 99)
BROKER = {
    "group.initial.rebalance.delay.ms": round(INITIAL_DELAY * 1000),
    "group.coordinator.append.linger.ms": 0,  # the model plays that wait itself
    "offsets.topic.num.partitions": 5,
}


def spec_of(group: int) -> Json:
    spec = {"client": f"librdkafka-{releases.system_librdkafka()}" if group % 2 else KAFKA, "commit": "sync"}
    config = {
        "group.id": f"group-{group}",
        "heartbeat.interval.ms": round(HEARTBEAT_INTERVAL * 1000),
        "fetch.wait.max.ms" if is_librdkafka(spec) else "fetch.max.wait.ms": round(FETCH_WAIT * 1000),
    }
    return {**spec, "config": config}


async def live(cluster: Cluster, number: int, member: Member, tap: Tap) -> None:
    """A group's members start together, are frozen in turn, and leave one by one."""
    host, (group, place) = cluster.host, divmod(number, MEMBERS)
    await host.until(group * STAGGER)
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


async def late_joins(cluster: Cluster) -> list[float]:
    """The first member of a new group is answered when the initial delay ends."""
    host, delays = cluster.host, list[float]()
    await host.until(0)
    reader, writer = await asyncio.open_connection(LOOPBACK, cluster.ports[0])
    with contextlib.closing(writer):
        while (sent := host.now()) < LENGTH:
            writer.write(join_request(f"probe-{len(delays)}"))
            reply = await reader.readexactly(int.from_bytes(await reader.readexactly(4), "big"))
            assert reply[8:10] == b"\0\0", "the broker refused a join"
            delays.append(max(host.now() - sent - INITIAL_DELAY, 0))
    return delays


def processor_ticks() -> tuple[int, int]:
    """Those of the whole machine: the idle ones, and all."""
    ticks = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
    return ticks[3] + ticks[4], sum(ticks)


async def prepare(cluster: Cluster, members: list[Member]) -> None:
    await cluster.start()
    await cluster.order("create", REHEARSAL_TOPIC, "0")
    await cluster.order("create", "records", cluster.placement(range(PARTITIONS), 1))
    (cluster.host.folder / "early").write_text(f"0 {REHEARSAL_TOPIC} 0 0\n" * REHEARSAL_RECORDS)
    await cluster.order("write", "early")
    await asyncio.gather(warm_up(cluster), *(member.prepare() for member in members))
    dues = enumerate(range(0, round(LENGTH * 1e6), round(RECORD_GAP * 1e6)))
    (cluster.host.folder / "timed").write_text("".join(f"{t} records {n % PARTITIONS} 0\n" for n, t in dues))


async def measure(host: Host, waits: bool) -> dict[str, list[float]]:
    cluster = Cluster(host, {"version": KAFKA, "config": BROKER}, disturbed=False)
    members = [Member(cluster, host, f"member-{n}", spec_of(n // MEMBERS)) for n in range(GROUPS * MEMBERS)]
    taps = [Tap(host) for _ in members]
    cluster.relays += taps
    await prepare(cluster, members)
    if waits:
        input(f"Ready. Press Enter to measure for {LENGTH:.0f} s.\n")
    host.put_first()
    host.zero = time.time() + 1
    await cluster.order("play", "timed", round(host.zero * 1e6))
    before = processor_ticks()
    lives = asyncio.gather(*(live(cluster, n, members[n], tap) for n, tap in enumerate(taps)))
    broker_timers, _ = await asyncio.gather(late_joins(cluster), lives)
    idle, ticks = (now - then for now, then in zip(processor_ticks(), before, strict=True))
    print(f"Kafka {KAFKA}, {spec_of(1)['client']}. The processors were {1 - idle / ticks:.0%} busy.\n")
    found = [delays_of(member, tap) for member, tap in zip(members, taps, strict=True)]
    pooled = {kind: [delay for each in found for delay in each[kind]] for kind in found[0]}
    return {**pooled, "broker's timer": broker_timers}


async def measure_and_release(host: Host, waits: bool) -> dict[str, list[float]]:
    try:
        return await measure(host, waits)
    finally:
        host.release()


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="scripts/measure-jitter", description=__doc__)
    parser.add_argument("--wait", action="store_true", help="wait for Enter once all processes are ready")
    waits = parser.parse_args(arguments).wait
    with tempfile.TemporaryDirectory(prefix="jitter-") as folder:
        kinds = asyncio.run(measure_and_release(Host(Path(folder)), waits))
    print("| delay, ms | samples | least |", " | ".join(f"{share}%" for share in PERCENTILES[1:]), "|")
    print("| --- " * (len(PERCENTILES) + 2) + "|")
    for kind, delays in kinds.items():
        quantiles = (sorted(delays)[len(delays) * share // 100] * 1000 for share in PERCENTILES)
        print(f"| {kind} | {len(delays):,} |", " | ".join(f"{each:.2f}" for each in quantiles), "|")
    return 0


exit_with(main)
