"""One real consumer process, which is started ahead of time and waits for its part.

It reads `app KEY VALUE` and `kafka KEY VALUE` lines, then `go`; after that `stall MICROSECONDS`,
`slow FACTOR`, `fail UNTIL` and `stop`. A Java program first takes one such part as a rehearsal, to load its
classes. It writes `MICROSECONDS EVENT ...` lines: assigned, revoked, lost, processed, failed, given_up,
commit_failed, error, fatal, closed and exited. Under Spring, EVENT ends with `/` and its thread's number.
A library's program writes `ready` once it is loaded, and may write `holds` with its whole assignment.
"""

import asyncio
import re
import signal

from . import libraries, releases, spring
from .cluster import Cluster
from .host import Host, tell
from .scenario import (
    LISTENER,
    Json,
    commit_mode,
    is_connect,
    is_librdkafka,
    is_spring,
    library_of,
    property_text,
    seconds,
    seconds_or_never,
)

REHEARSAL_TOPIC = "rehearsal"
REHEARSAL_RECORDS = 40
ASSIGNOR_PACKAGE = "org.apache.kafka.clients.consumer."
ASSIGNORS = "partition.assignment.strategy"
FOR_EVER = 2**62
RETRY_DEFAULTS = {"attempts": 10, "backoff": 0, "multiplier": 1, "max_backoff": "never"}
CONNECT_RETRY_DEFAULTS = {"attempts": "unlimited", "wait": "pause"}


def kind_of(spec: Json) -> tuple[str, ...]:
    """Processes of one kind can take each other's parts."""
    protocol = str(spec["config"].get("group.protocol", "classic")).lower()
    return spec["client"], spec.get("framework", ""), protocol


def kafka_config(spec: Json) -> dict[str, str]:
    if library_of(spec):
        return libraries.settings(spec)
    config = {
        key: property_text(key, value)
        for key, value in spec["config"].items()
        if not key.startswith(LISTENER)
    }
    config["enable.auto.commit"] = str(commit_mode(spec) == "auto").lower()
    if is_librdkafka(spec):
        config["debug"] = "cgrp"  # the only passive way to see its assignment without a callback
    elif ASSIGNORS in config:
        names = [name.strip() for name in config[ASSIGNORS].split(",")]
        config[ASSIGNORS] = ",".join(name if "." in name else ASSIGNOR_PACKAGE + name for name in names)
    return config


def count_of(times: int | str) -> int:
    return FOR_EVER if times in ("always", "unlimited") else int(times)


def retry_config(spec: Json) -> Json:
    """Without `retry`, Spring gets its own default error handler."""
    retry = RETRY_DEFAULTS | (CONNECT_RETRY_DEFAULTS if is_connect(spec) else {}) | spec.get("retry", {})
    lengths = {key: round(seconds_or_never(retry[key]) * 1000) for key in ("backoff", "max_backoff")}
    lengths["backoff"] = min(lengths.values())
    return {**retry, **lengths, "retry": int("retry" in spec), "attempts": count_of(retry["attempts"])}


def app_config(spec: Json) -> Json:
    workers = spec.get("workers", 0)
    pool = workers if isinstance(workers, dict) else {"size": workers}
    costs = ("batch_cost", "on_assigned", "on_revoked", "on_commit")
    patience = spec.get("shutdown_timeout", spring.SHUTDOWN_PHASE if is_spring(spec) else None)
    return {
        "commit": commit_mode(spec),
        "workers": pool["size"],
        "queue": pool.get("queue", 1000),
        "threads": spec.get("threads", 1),
        "handler": spec.get("handler", "awaits"),
        "batch": spec.get("batch", 1),
        "rebalance_callback": int(has_callback(spec)),
        **{cost: round(seconds(spec.get(cost, 0)) * 1e6) for cost in costs},
        **({} if patience is None else {"shutdown_timeout": round(seconds_or_never(patience) * 1e6)}),
        **retry_config(spec),
        **(spring.container_config(spec) if is_spring(spec) else {}),
    }


def has_callback(spec: Json) -> bool:
    return bool(spec.get("rebalance_callback", True))


class Member:
    def __init__(self, cluster: Cluster, host: Host, file: str, spec: Json) -> None:
        self.cluster, self.host, self.file, self.spec = cluster, host, file, spec
        self.slot = self.name = self.group = ""
        self.started = self.killed = float("inf")
        self.pauses: list[tuple[float, float]] = []
        self.slow_until = 0.0

    async def prepare(self, records: int = REHEARSAL_RECORDS) -> None:
        self.process = self.host.spawn(self.file, releases.member_command(self.spec, self.cluster.release))
        if library_of(self.spec):
            await self.host.wait_for(self.file, self.process, lambda: " ready" in self.output())
        elif not is_librdkafka(self.spec):
            await self.rehearse(records)

    async def rehearse(self, records: int) -> None:
        kept = {
            key: self.spec["config"][key]
            for key in ("group.protocol", ASSIGNORS, f"{LISTENER}type")
            if key in self.spec["config"]
        }
        config = {
            **kept,
            "group.id": f"rehearsal-{self.file}",
            "auto.offset.reset": "earliest",
            "max.poll.records": 2,
        }
        spec = {key: self.spec[key] for key in ("client", "framework") if key in self.spec}
        spec |= {"commit": "sync", "config": config, "retry": {"attempts": 2, "backoff": 10}}
        app = {"topics": REHEARSAL_TOPIC, "work_column": 0, "records": records}
        self.give_part(spec, app | {f"poison-{REHEARSAL_TOPIC}-0-2": FOR_EVER}, self.cluster.servers())
        await self.host.wait_for(self.file, self.process, lambda: " closed" in self.output())
        if " fatal" in self.output():
            raise self.host.failure(self.file, "failed its rehearsal")

    def output(self) -> str:
        return self.host.read(f"{self.file}.out")

    def give_part(self, spec: Json, app: Json, servers: str) -> None:
        kafka = {**kafka_config(spec), "bootstrap.servers": servers}
        tell(
            self.process,
            *(f"app {key} {value}" for key, value in {**app_config(spec), **app}.items()),
            *(f"kafka {key} {value}" for key, value in kafka.items()),
            "go",
        )

    def is_running(self) -> bool:
        return self.killed > self.host.now() and self.process.poll() is None

    def has_closed(self) -> bool:
        """A JVM takes another 0.3 s to exit, for the sake of the harness's thread that reads orders."""
        moments = re.findall(r"^(\d+) closed$", self.output(), re.MULTILINE)
        return any(int(at) / 1e6 - self.host.zero >= self.started for at in moments)

    def check_alive(self) -> None:
        """One that is not killed either runs or has closed; otherwise its figures would mislead."""
        if self.process.poll() and self.killed > self.host.now():
            raise self.host.failure(self.file, "died")

    def crash(self) -> None:
        if self.is_running():
            self.killed = self.host.now()
            self.process.kill()

    def stop(self) -> None:
        tell(self.process, "stop")

    def stall(self, length: float) -> None:
        tell(self.process, f"stall {round(length * 1e6)}")

    def fail_until(self, moment: float) -> None:
        tell(self.process, f"fail {round((self.host.zero + moment) * 1e6)}")

    async def pause(self, length: float) -> None:
        end = self.host.now() + length
        self.pauses.append((self.host.now(), end))
        self.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(length)
        if end == max(until for _, until in self.pauses):
            self.process.send_signal(signal.SIGCONT)

    async def slow(self, factor: float, length: float) -> None:
        end = self.slow_until = self.host.now() + length
        tell(self.process, f"slow {factor}")
        await asyncio.sleep(length)
        if end == self.slow_until:
            tell(self.process, "slow 1")
