"""Random histories of a group, as cases for an assignor.

A case is a line: `ASSIGNOR RELEASE name=partitions,... MEMBER...`, with the topics in order of name. A member
is `id/instance id/topic numbers/generation in the subscription/generation in the user data/claims`, where `-`
and -1 stand for none. Partition 1002 is number 2 of topic 1. A result is a list for each member, `[0,1] []`,
or `throws`, or else `hangs` or `crashes`, which rebalsim does not model. The first member is the leader.
"""

import json
import random
import uuid
from collections.abc import Callable
from dataclasses import dataclass

from toolchain import numbers_of

IDS_PER_TOPIC = 1000
NO_GENERATION = -1
NO_RESULT = ("hangs", "crashes")
ROUNDS = 8
WORDS = ["audit", "clicks", "events", "logs", "orders", "payments", "stock", "users"]

Shares = list[list[int]]


def read_result(text: str) -> Shares | None:
    return None if text in ("throws", *NO_RESULT) else json.loads(f"[{text.replace(' ', ',')}]")


def is_of_kafka(release: str) -> bool:
    return release[0].isdecimal()


def as_received(case: str, result: str) -> Shares | None:
    """What is compared of a result. Only Kafka's own clients go by the order within a topic."""
    shares = read_result(result)
    step = IDS_PER_TOPIC if is_of_kafka(case.split()[1]) and not case.startswith("server-") else 1
    return None if shares is None else [sorted(share, key=lambda id: id // step) for share in shares]


def joined(numbers: list[int]) -> str:
    return ",".join(map(str, numbers))


@dataclass
class Member:
    id: str
    instance_id: str
    topics: list[int]
    release: tuple[int, ...]
    claims: list[int] | None = None
    generation: int = NO_GENERATION
    expelled: bool = False

    def text(self, assignor: str) -> str:
        first_with_data = {"sticky": (2, 3), "cooperative-sticky": (2, 8, 1)}.get(assignor)
        in_data = self.generation if first_with_data and self.release >= first_with_data else NO_GENERATION
        in_subscription = self.generation if self.release >= (3, 4) and not self.expelled else NO_GENERATION
        return self.text_with(in_subscription, in_data)

    def text_with(self, in_subscription: int, in_data: int) -> str:
        claims = "-" if self.claims is None else joined(self.claims)
        return f"{self.id}/{self.instance_id}/{joined(self.topics)}/{in_subscription}/{in_data}/{claims}"


class History:
    """A group whose members come, go and fall behind. Each round starts from the real result of the last."""

    LIMITS: tuple[tuple[int, int, int], ...] = ((3, 2, 4), (6, 3, 8), (6, 4, 8), (30, 8, 50))

    def __init__(self, assignor: str, release: str, seed: int) -> None:
        self.assignor, self.release = assignor, release
        self.on_broker = assignor.startswith("server-")
        self.random = draw = random.Random(f"{assignor} {release} {seed}")
        self.most_members, most_topics, most_partitions = draw.choice(self.LIMITS)
        names = self.draw_names(draw.randint(1, most_topics))
        self.names = sorted(names)
        self.sizes = [draw.randint(1, most_partitions) for _ in names]
        self.first_sizes = list(self.sizes)
        self.share_of_topics = draw.choice([1, 1, 0.8, 0.5])
        self.share_of_static = draw.choice([0, 0, 0.5, 1])
        self.releases = [numbers_of(release.rpartition("-")[2])]
        if draw.random() < 0.25:
            self.releases += [(2, 4, 0), (3, 0, 0), (4, 0, 0)] + [(2, 2, 2)] * (assignor == "sticky")
        self.members = [self.newcomer() for _ in range(draw.randint(1, self.most_members))]
        self.absent: list[Member] = []

    def draw_names(self, count: int) -> list[str]:
        return [f"{word}-{self.random.randrange(100)}" for word in self.random.sample(WORDS, count)]

    def text_of(self, member: Member) -> str:
        return member.text(self.assignor)

    def new_id(self) -> str:
        suffix = str(uuid.UUID(int=self.random.getrandbits(128)))[:8]
        return f"c{self.random.randint(1, 12)}-{suffix}"

    def some_topics(self) -> list[int]:
        every = range(len(self.names))
        chosen = [topic for topic in every if self.random.random() < self.share_of_topics]
        return chosen or [self.random.choice(every)]

    def newcomer(self) -> Member:
        instance_id = f"pod-{self.new_id()}" if self.random.random() < self.share_of_static else "-"
        return Member(self.new_id(), instance_id, self.some_topics(), self.random.choice(self.releases))

    def join(self) -> None:
        self.members += [self.newcomer() for _ in range(self.random.randint(1, self.most_members // 3))]

    def leave(self) -> None:
        for _ in range(min(len(self.members) - 1, self.random.randint(1, self.most_members // 3))):
            self.absent.append(self.members.pop(self.random.randrange(len(self.members))))

    def come_back(self) -> None:
        """With its old claims. It may have been told that it was expelled, and then has a new id."""
        while self.absent and self.random.random() < 0.7:
            member = self.absent.pop(self.random.randrange(len(self.absent)))
            if self.random.random() < 0.6:
                member.id, member.expelled = self.new_id(), True
            if self.on_broker:
                member.claims = None
            self.members.append(member)

    def restart(self) -> None:
        """Perhaps with other topics. Only the coordinator remembers what the member had."""
        member = self.random.choice(self.members)
        member.id, member.topics = self.new_id(), self.some_topics()
        if not self.on_broker:
            member.claims, member.generation = None, NO_GENERATION

    def grow(self) -> None:
        self.sizes[self.random.randrange(len(self.sizes))] += self.random.randint(1, 4)

    def claim_twice(self) -> None:
        """As after an assignment by a leader that gave a partition to two members."""
        thief, victim = self.random.choice(self.members), self.random.choice(self.members)
        if not self.on_broker and thief is not victim and thief.claims is not None and victim.claims:
            wanted = [
                id for id in victim.claims if id // IDS_PER_TOPIC in thief.topics and id not in thief.claims
            ]
            self.remember(thief, thief.claims + wanted[: self.random.randint(1, 3)])

    def remember(self, member: Member, share: list[int]) -> None:
        """Claims travel by topic, with the topics in hash order; only Sticky remembers a repeat."""
        if self.on_broker:
            member.claims = sorted(share)
            return
        order = self.random.sample(range(len(self.names)), len(self.names))
        share = share if self.assignor == "sticky" else list(dict.fromkeys(share))
        member.claims = sorted(share, key=lambda id: order[id // IDS_PER_TOPIC])

    def next_case(self) -> str:
        self.random.shuffle(self.members)
        has_old_metadata = not self.on_broker and self.random.random() < 0.1
        sizes = self.first_sizes if has_old_metadata else self.sizes
        topics = ",".join(f"{name}={size}" for name, size in zip(self.names, sizes, strict=True))
        members = " ".join(map(self.text_of, self.members))
        return f"{self.assignor} {self.release} {topics} {members}"

    def go_on(self, generation: int, result: str) -> None:
        for member, share in zip(self.members, read_result(result) or [], strict=False):
            misses_sync = not self.on_broker and self.random.random() < 0.05
            if not misses_sync:
                self.remember(member, share)
                member.generation, member.expelled = generation, False
        changes = [self.join, self.leave, self.come_back] * 3 + [self.restart, self.grow, self.claim_twice]
        for change in self.random.choices(changes, k=self.random.randint(0, 3)):
            change()


class LibraryHistory(History):
    """A group that another library leads. It is smaller, because some of their assignors are slow."""

    LIMITS = ((3, 2, 4), (6, 1, 14), (6, 3, 12), (16, 4, 24))

    def draw_names(self, count: int) -> list[str]:
        """One name may begin with another, which matters to an assignor that sorts partitions as text."""
        names = super().draw_names(count)
        return [*names[:-1], f"{names[0]}-1"] if count > 1 and self.random.random() < 0.3 else names

    def text_of(self, member: Member) -> str:
        """A member whose release is one of Kafka's stands for a Java client among the library's own."""
        if member.release != self.releases[0]:
            return member.text(self.assignor)
        is_python = self.release.startswith(("aiokafka", "kafka-python"))
        in_subscription = NO_GENERATION if is_python or member.expelled else member.generation
        in_data = NO_GENERATION if self.release.startswith("aiokafka") else member.generation
        return member.text_with(in_subscription, in_data)

    def remember(self, member: Member, share: list[int]) -> None:
        member.claims = sorted(set(share))


def play_histories(
    histories: list[History], assign: Callable[[list[str]], list[str]]
) -> list[tuple[str, str]]:
    """Every case with its result. The histories go in step, so that `assign` gets many cases at a time."""
    played = []
    for generation in range(1, ROUNDS + 1):
        cases = [history.next_case() for history in histories]
        for history, case, result in zip(histories, cases, assign(cases), strict=True):
            played.append((case, result))
            history.go_on(generation, result)
    return played
