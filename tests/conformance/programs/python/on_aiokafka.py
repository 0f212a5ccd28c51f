"""aiokafka's usual loop: one record at a time."""

import asyncio
import importlib
import logging
import os
import traceback
from collections.abc import Iterable
from typing import Any

from part import Part, block, report

aiokafka: Any = importlib.import_module("aiokafka")  # it is installed only for a run

ASSIGNORS = {
    name: getattr(importlib.import_module(f"aiokafka.coordinator.assignors.{module}"), member)
    for name, module, member in (
        ("range", "range", "RangePartitionAssignor"),
        ("roundrobin", "roundrobin", "RoundRobinPartitionAssignor"),
        ("sticky", "sticky.sticky_assignor", "StickyPartitionAssignor"),
    )
}


async def spend(part: Part, lengths: Iterable[float]) -> None:
    if part.app["handler"] == "blocks":
        block(lengths)
        return
    for length in lengths:
        await asyncio.sleep(length)


class Listener(aiokafka.ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, part: Part) -> None:
        self.part = part

    async def on_partitions_assigned(self, assigned: list[Any]) -> None:
        await spend(self.part, self.part.callback("assigned", assigned, "on_assigned"))

    async def on_partitions_revoked(self, revoked: list[Any]) -> None:
        await spend(self.part, self.part.callback("revoked", revoked, "on_revoked"))


async def consume(part: Part, consumer: Any) -> None:
    """It awaits getone itself, since a task would give the heartbeats a turn between buffered records."""
    own, is_reading = asyncio.current_task(), False
    assert own
    stopped = asyncio.ensure_future(asyncio.to_thread(part.stop_order.wait))
    stopped.add_done_callback(lambda _: is_reading and own.cancel())
    await consumer.start()
    while not part.stop_order.is_set():
        is_reading = True
        try:
            record = await consumer.getone()
        except asyncio.CancelledError:
            return
        is_reading = False
        await spend(part, part.process(record))
        if part.app["commit"] != "auto":
            try:
                await consumer.commit()
            except aiokafka.errors.KafkaError as error:
                report("commit_failed", type(error).__name__)


async def main() -> None:
    part = Part()
    consumer = aiokafka.AIOKafkaConsumer(**part.options(ASSIGNORS))
    consumer.subscribe(part.app["topics"].split(","), listener=Listener(part))
    try:
        await consume(part, consumer)
    except Exception as error:
        traceback.print_exc()
        report("fatal", type(error).__name__)
    try:
        await consumer.stop()
    except aiokafka.errors.KafkaError:
        logging.exception("stop failed")
    report("closed")
    os._exit(0)  # the thread that reads orders holds standard input's lock


if __name__ == "__main__":
    asyncio.run(main())
