"""Plays several runs at once on one new cluster, and notes whether the machine kept up."""

import asyncio
import contextlib
import json
import re
import shutil
import signal
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from toolchain import numbers_of

from . import releases
from .cluster import Cluster
from .figures import summary
from .host import Failed, Host
from .lag import lag_table
from .member import REHEARSAL_RECORDS, REHEARSAL_TOPIC, Member
from .play import Play, broker_events
from .playable import MOST_PROCESSES
from .scenario import Json, is_java, lives, seconds
from .story import story
from .truth import truth

MOST_RUNS = 15
REHEARSALS_AT_ONCE = 8
WARM_UP_RECORDS = 1500
INTERRUPTIONS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
STAGGER = 1.13  # between the runs of a batch, or all would start and heartbeat at once
WATCH_ORDER = 0.3  # ample time to have the operator watch one run's groups
TICK = 0.02
STARVED = 0.3  # half the tolerance on the time of a rebalance


def batches(scenarios: list[Json]) -> Iterator[list[Json]]:
    """Runs may share a cluster if they set it up and disturb it alike."""
    alike: dict[str, list[Json]] = {}
    for scenario in scenarios:
        cluster = {"brokers": 1, **scenario["cluster"], "latency": None, "jitter": None}
        alike.setdefault(json.dumps([cluster, broker_events(scenario)], sort_keys=True), []).append(scenario)
    for waiting in alike.values():
        batch: list[Json] = []
        for scenario in waiting:
            machines = sum(is_java(spec) for each in [*batch, scenario] for spec in lives(each))
            if machines > MOST_PROCESSES or len(batch) == MOST_RUNS:
                yield batch
                batch = []
            batch.append(scenario)
        yield batch


def is_starved(run: Json) -> bool:
    return bool(max(run["timer_delay_max_s"], run["write_delay_p99_s"]) > STARVED)


async def watch_timers(host: Host, delays: list[tuple[float, float]]) -> None:
    while True:
        due = host.now() + TICK
        await asyncio.sleep(TICK)
        delays.append((due, host.now() - due))


def write_delay(host: Host, end: float) -> float:
    """The 99th percentile of the time from a record's being due to its acknowledgement."""
    rows = re.findall(r"^(written|unwritten) (\d+) (\d+)$", host.read("operator.log"), re.MULTILINE)
    if any(outcome == "unwritten" for outcome, _, _ in rows):
        raise Failed("the producer gave up on a record")
    delays = sorted(int(delay) / 1e6 for _, due, delay in rows if 0 <= int(due) / 1e6 - host.zero < end)
    return delays[len(delays) * 99 // 100] if delays else 0.0


async def warm_up(cluster: Cluster) -> None:
    """A broker's first requests of each kind are slow, as it loads and compiles their code."""
    lines = (f"{n * 2000} {REHEARSAL_TOPIC} 0 0\n" for n in range(WARM_UP_RECORDS))
    (cluster.host.folder / "warm-up").write_text("".join(lines))
    await cluster.order("play", "warm-up", round(time.time() * 1e6))
    protocols = ["classic", "consumer"] if numbers_of(cluster.release) >= (4,) else ["classic"]
    specs = [{"client": cluster.release, "config": {"group.protocol": each}} for each in protocols]
    members = [Member(cluster, cluster.host, f"warm-up-{n}", spec) for n, spec in enumerate(specs)]
    await asyncio.gather(*(member.prepare(WARM_UP_RECORDS) for member in members))
    for member in members:
        member.crash()


async def prepare(cluster: Cluster, plays: list[Play], timed: bool) -> None:
    await cluster.start()
    await cluster.order("create", REHEARSAL_TOPIC, "0")
    for play in plays:
        await play.create_topics()
    lines = sorted((line for play in plays for line in play.record_lines()), key=lambda line: line[0])
    early = [(0, f"{REHEARSAL_TOPIC} 0 0")] * REHEARSAL_RECORDS + [line for line in lines if line[0] <= 0]
    for name, chosen in (("early", early), ("timed", [line for line in lines if line[0] > 0])):
        (cluster.host.folder / name).write_text("".join(f"{due} {text}\n" for due, text in chosen))
    await cluster.order("write", "early")
    places = asyncio.Semaphore(REHEARSALS_AT_ONCE)

    async def rehearse(member: Member) -> None:
        async with places:
            await member.prepare()

    rehearsals = [rehearse(member) for play in plays for member in play.spare]
    await asyncio.gather(*([warm_up(cluster)] if timed else []), *rehearsals)


async def perform(host: Host, scenarios: list[Json], timed: bool) -> list[Json]:
    began, disturbances = time.monotonic(), broker_events(scenarios[0])
    cluster = Cluster(host, scenarios[0]["cluster"], disturbed=bool(disturbances))
    stagger = 0 if disturbances else STAGGER
    plays = [Play(cluster, scenario, number, number * stagger) for number, scenario in enumerate(scenarios)]
    await prepare(cluster, plays, timed)
    host.put_first()
    host.zero = time.time() + 1 + len(plays) * WATCH_ORDER
    for play in plays:
        for group in play.real_groups.values():
            await cluster.order("watch", group, round((host.zero + play.lag) * 1e6))
    await cluster.order("play", "timed", round(host.zero * 1e6))
    setup = time.monotonic() - began - host.now()
    delays: list[tuple[float, float]] = []
    host.background(watch_timers(host, delays))
    host.background(cluster.play(disturbances))
    await asyncio.gather(*(play.run() for play in plays))
    host.raise_background_errors()
    cluster.check_alive()
    for member in (member for play in plays for member in play.members):
        member.check_alive()
    host.release()
    runs = []
    for play in plays:
        end = seconds(play.scenario["duration"])
        calm_until = min([end, *(seconds(event["at"]) - 1 for event in disturbances)])
        runs.append(
            {
                **summary(play),
                "timer_delay_max_s": round(
                    max([0, *(delay for at, delay in delays if 0 <= at - play.lag < end)]), 3
                ),
                "write_delay_p99_s": round(write_delay(play.host, calm_until), 3),
                "took_s": round(setup + end),
            }
        )
        stem = f"r{play.number}.{play.scenario['name'].replace('/', '_')}"
        (host.folder / f"{stem}.txt").write_text(story(play))
        (host.folder / f"{stem}.json").write_text(json.dumps(truth(play, runs[-1])))
        (host.folder / f"{stem}.csv").write_text(lag_table(play))
    return runs


async def perform_and_release(host: Host, scenarios: list[Json], timed: bool) -> list[Json]:
    task = asyncio.current_task()
    assert task
    loop = asyncio.get_running_loop()
    for number in INTERRUPTIONS:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
    try:
        return await perform(host, scenarios, timed)
    finally:
        for number in INTERRUPTIONS:
            signal.signal(number, signal.SIG_IGN)  # a second Ctrl-C must not cut the clean-up short
        host.release()


def play_batch(scenarios: list[Json], keep: Path | None, timed: bool) -> list[Json]:
    """A summary for each. `keep` gets the logs. Unless the runs are `timed`, the broker starts cold."""
    for scenario in scenarios:
        broker = scenario["cluster"]["version"]
        releases.broker_command(broker)
        for spec in lives(scenario):
            releases.member_command(spec, broker)
    with contextlib.ExitStack() as at_last:
        for number in INTERRUPTIONS:
            at_last.callback(signal.signal, number, signal.getsignal(number))
        folder = at_last.enter_context(tempfile.TemporaryDirectory(prefix="conformance-"))
        try:
            return asyncio.run(perform_and_release(Host(Path(folder)), scenarios, timed))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            if keep:
                shutil.copytree(folder, keep / Path(folder).name, ignore=shutil.ignore_patterns("*-data"))
