"""A case as the leaders in Python read it, and a result as they write it. cases.py describes both."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from assignors.cases import IDS_PER_TOPIC, joined

Partition = tuple[str, int]


class Joiner(NamedTuple):
    id: str
    instance_id: str | None
    topics: list[str]
    generation: int
    data_generation: int
    claims: list[Partition] | None


class Group:
    def __init__(self, case: str) -> None:
        self.assignor, self.release, topics, *members = case.split()
        self.sizes = {name: int(size) for name, size in (topic.split("=") for topic in topics.split(","))}
        self.names = list(self.sizes)
        self.members = [self.read_member(*text.split("/")) for text in members]

    def read_member(
        self, id: str, instance: str, topics: str, stated: str, in_data: str, claims: str
    ) -> Joiner:
        ids = [divmod(int(id), IDS_PER_TOPIC) for id in claims.split(",") if id.isdecimal()]
        return Joiner(
            id,
            None if instance == "-" else instance,
            [self.names[int(topic)] for topic in topics.split(",")],
            int(stated),
            int(in_data),
            None if claims == "-" else [(self.names[topic], number) for topic, number in ids],
        )

    def result(self, plan: Mapping[str, Iterable[Partition]]) -> str:
        shares = (
            sorted(self.names.index(topic) * IDS_PER_TOPIC + number for topic, number in plan[member.id])
            for member in self.members
        )
        return " ".join(f"[{joined(share)}]" for share in shares)
