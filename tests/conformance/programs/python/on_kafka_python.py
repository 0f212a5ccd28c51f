"""kafka-python's usual loop: poll for 100 ms, then every record."""

import contextlib
import importlib
import os
import traceback
from typing import Any

from part import Part, block, report

kafka: Any = importlib.import_module("kafka")  # it is installed only for a run, and has no types

POLL_MS = 100
ASSIGNORS = {
    "range": ("range", "RangePartitionAssignor"),
    "roundrobin": ("roundrobin", "RoundRobinPartitionAssignor"),
    "sticky": ("sticky.sticky_assignor", "StickyPartitionAssignor"),
    "cooperative-sticky": ("cooperative_sticky", "CooperativeStickyAssignor"),
}


def assignors() -> dict[str, object]:
    """Those that this release has."""
    found = {}
    for name, (module, member) in ASSIGNORS.items():
        with contextlib.suppress(ModuleNotFoundError):
            found[name] = getattr(importlib.import_module(f"kafka.coordinator.assignors.{module}"), member)
    return found


class Listener(kafka.ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, part: Part) -> None:
        self.part = part

    def on_partitions_assigned(self, assigned: list[Any]) -> None:
        block(self.part.callback("assigned", assigned, "on_assigned"))

    def on_partitions_revoked(self, revoked: list[Any]) -> None:
        block(self.part.callback("revoked", revoked, "on_revoked"))


def report_commit(_: object, outcome: object) -> None:
    if isinstance(outcome, Exception):
        report("commit_failed", type(outcome).__name__)


def commit(consumer: Any, how: str) -> None:
    try:
        if how == "sync":
            consumer.commit()
        elif how == "async":
            consumer.commit_async(callback=report_commit)
    except kafka.errors.KafkaError as error:
        report_commit(None, error)


def main() -> None:
    known, consumer = assignors(), None
    part = Part()
    try:
        consumer = kafka.KafkaConsumer(**part.options(known))
        consumer.subscribe(part.app["topics"].split(","), listener=Listener(part))
        while not part.stop_order.is_set():
            if batch := [record for each in consumer.poll(POLL_MS).values() for record in each]:
                for record in batch:
                    block(part.process(record))
                commit(consumer, part.app["commit"])
    except Exception as error:
        traceback.print_exc()
        report("fatal", type(error).__name__)
    if consumer:
        consumer.close()
    report("closed")
    os._exit(0)  # the thread that reads orders holds standard input's lock


if __name__ == "__main__":
    main()
