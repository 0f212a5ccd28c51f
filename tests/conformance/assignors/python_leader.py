"""Runs the assignors of aiokafka or kafka-python: a case on each line of standard input, its result on a
line of standard output. The library must be on the path."""

import importlib
import logging
import signal
import sys
from types import SimpleNamespace
from typing import Any

from toolchain import numbers_of

from assignors.group import Group, Joiner

PATIENCE_S = 3  # of CPU time
CLASSES = {
    "range": "range.RangePartitionAssignor",
    "roundrobin": "roundrobin.RoundRobinPartitionAssignor",
    "sticky": "sticky.sticky_assignor.StickyPartitionAssignor",
    "cooperative-sticky": "cooperative_sticky.CooperativeStickyAssignor",
}


class Leader:
    def __init__(self, group: Group) -> None:
        self.group = group
        library, _, release = group.release.rpartition("-")
        self.package = library.removesuffix("-python")
        self.kafka_python = numbers_of(release) if library == "kafka-python" else ()

    def find(self, path: str) -> Any:
        module, _, name = path.rpartition(".")
        return getattr(importlib.import_module(f"{self.package}.{module}"), name)

    def new_assignor(self) -> Any:
        """Before kafka-python 3, the class itself is the assignor, and keeps the member's memory."""
        found = self.find(f"coordinator.assignors.{CLASSES[self.group.assignor]}")
        return found() if self.kafka_python >= (3,) else found

    def subscription(self, member: Joiner) -> Any:
        """As the member's own assignor makes it, and as the leader decodes it."""
        assignor, partition = self.new_assignor(), self.find("structs.TopicPartition")
        assignor.member_assignment = member.claims and [partition(*claim) for claim in member.claims]
        assignor.generation = member.data_generation
        sent = assignor.metadata(member.topics)
        received = type(sent).decode(sent.encode())
        if self.group.assignor == "cooperative-sticky":
            received.generation_id = member.generation  # which only another library's member states
        return received

    def roster(self) -> Any:
        members = [(member, self.subscription(member)) for member in self.group.members]
        if self.kafka_python >= (3,):
            return [
                SimpleNamespace(member_id=member.id, group_instance_id=member.instance_id, metadata=sent)
                for member, sent in members
            ]
        if self.kafka_python >= (2, 3):
            wrap = self.find("coordinator.subscription.Subscription")
            return {member.id: wrap(sent, member.instance_id) for member, sent in members}
        return {member.id: sent for member, sent in members}

    def play(self) -> str:
        cluster = SimpleNamespace(
            topics=lambda: {topic for member in self.group.members for topic in member.topics},
            partitions_for_topic=lambda topic: set(range(self.group.sizes[topic])),
        )
        assignor, roster = self.new_assignor(), self.roster()
        signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE_S)
        try:
            plan = assignor.assign(cluster, roster)
        except KeyboardInterrupt:
            return "hangs"
        except (AssertionError, LookupError, ValueError):
            return "throws"
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return self.group.result({id: share.partitions() for id, share in plan.items()})


if __name__ == "__main__":
    logging.disable()
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    for line in sys.stdin:
        print(Leader(Group(line)).play())
