"""What the harness asks of one Python process, whichever library it runs: settings, orders, and work.

live/member.py describes its input and output. Work is a generator of lengths to sleep, so that a loop
may either block or await.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from typing import Any

SLICE = 0.02
FROZEN = 0.25
NUMBERS = (".ms", ".records")


class Exhausted(Exception):
    """A record has had its last attempt, and the application stops."""


def report(*words: object) -> None:
    os.write(1, f"{time.time_ns() // 1000} {' '.join(map(str, words))}\n".encode())


def work(left: float) -> Generator[float, None, float]:
    """It sleeps in slices, so that time under SIGSTOP is not work, and returns how long it overslept."""
    while left > 0:
        before, length = time.monotonic(), min(left, SLICE)
        yield length
        slept = time.monotonic() - before
        left -= slept if slept < FROZEN else length
    return -left


def block(lengths: Iterable[float]) -> None:
    for length in lengths:
        time.sleep(length)


class Part:
    def __init__(self) -> None:
        """Waits until the harness has given the whole part."""
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s %(message)s")
        report("ready")
        self.app: dict[str, str] = {}
        self.kafka: dict[str, str] = {}
        for line in iter(input, "go"):
            side, key, value = line.split(" ", 2)
            (self.app if side == "app" else self.kafka)[key] = value
        self.stalls: list[float] = []
        self.slow_factor, self.failing_until, self.overslept = 1.0, 0.0, 0.0
        self.stop_order = threading.Event()
        threading.Thread(target=self.obey, daemon=True).start()

    def obey(self) -> None:
        """The process ends with the harness."""
        for order, *words in map(str.split, sys.stdin):
            if order == "stall":
                self.stalls.append(float(words[0]) / 1e6)
            elif order == "slow":
                self.slow_factor = float(words[0])
            elif order == "fail":
                self.failing_until = max(self.failing_until, float(words[0]) / 1e6)
            else:
                self.stop_order.set()
        os._exit(1)

    def options(self, assignors: Mapping[str, object]) -> dict[str, object]:
        """Both libraries spell Kafka's names with underscores."""
        options: dict[str, object] = {"enable_auto_commit": self.app["commit"] == "auto"}
        for key, value in self.kafka.items():
            options[key.replace(".", "_")] = int(value) if key.endswith(NUMBERS) else value
        if names := self.kafka.get("partition.assignment.strategy"):
            options["partition_assignment_strategy"] = [assignors[name] for name in names.split(",")]
        return options | {"bootstrap_servers": self.kafka["bootstrap.servers"].split(",")}

    def callback(self, event: str, partitions: Iterable[Any], cost: str) -> Iterator[float]:
        if names := [f"{each.topic}-{each.partition}" for each in partitions]:
            report(event, *names)
            yield from work(float(self.app[cost]) / 1e6)

    def is_poison(self, key: str) -> bool:
        """Counts one attempt. All processes share the count, which is the length of a file."""
        if key not in self.app:
            return False
        with open(f"{key}-{self.kafka['group.id']}", "ab", buffering=0) as attempts:
            attempts.write(b".")
            return attempts.tell() <= int(self.app[key])

    def attempt(self, record: Any) -> Generator[float, None, bool]:
        """Each record makes up for what the one before it overslept."""
        length = float(record.value.split()[int(self.app["work_column"])]) / 1e6 * self.slow_factor
        while self.stalls:
            length += self.stalls.pop()
        self.overslept = yield from work(length - self.overslept)
        poisoned = self.is_poison(f"poison-{record.topic}-{record.partition}-{record.offset}")
        return not poisoned and time.time() >= self.failing_until

    def process(self, record: Any) -> Iterator[float]:
        """Retries in place."""
        place, attempts = (record.topic, record.partition, record.offset), 0
        backoff = float(self.app["backoff"])
        while not (yield from self.attempt(record)):
            report("failed", *place)
            attempts += 1
            if attempts >= int(self.app["attempts"]):
                if self.app.get("exhausted") == "stop":
                    raise Exhausted
                report("given_up", *place)
                return
            yield from work(backoff / 1000)
            backoff = min(backoff * float(self.app["multiplier"]), float(self.app["max_backoff"]))
        report("processed", *place)
