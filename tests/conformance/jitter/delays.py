"""Reads each kind of delay, in seconds, from what a tap saw of one process."""

import itertools
from collections.abc import Iterator

from live.member import Member

from .tap import Call, Tap

FETCH, METADATA, COMMIT, OFFSET_FETCH, FIND_COORDINATOR = 1, 3, 8, 9, 10
JOIN, HEARTBEAT, LEAVE, SYNC, API_VERSIONS = 11, 12, 13, 14, 18
HEARTBEAT_INTERVAL = 0.5
FETCH_WAIT = 0.5
# Their heartbeats wait for a fetch, or for a thread to wake for something else, which the model plays itself.
WITHOUT_OWN_TIMER = ("librdkafka", "kafkajs", "sarama")


def is_calm(member: Member, calls: list[Call], since: float, until: float) -> bool:
    """Whether the process was neither frozen nor in a rebalance at any time in between."""
    joins = [(call.sent, call.answered + FETCH_WAIT) for call in calls if call.api in (JOIN, SYNC)]
    return not any(begin <= until and since <= end for begin, end in joins + member.pauses)


def service_times(tap: Tap, apis: tuple[int, ...]) -> Iterator[float]:
    """A request that is sent before the last was answered waits behind it, which the model plays itself."""
    for connection in tap.connections:
        for before, call in itertools.pairwise(connection.calls.values()):
            if call.api in apis and before.answered <= call.sent and call.answered < float("inf"):
                yield call.answered - call.sent


def routine_messages(member: Member, tap: Tap) -> Iterator[float]:
    yield from service_times(tap, (HEARTBEAT, COMMIT))
    calls = tap.calls()
    for before, call in itertools.pairwise(call for call in calls if call.api == FETCH):
        was_empty = before.answered - before.sent >= FETCH_WAIT and before.answered <= call.sent
        if was_empty and is_calm(member, calls, before.sent, call.sent):
            yield call.sent - before.answered


def other_messages(tap: Tap) -> Iterator[float]:
    yield from service_times(tap, (METADATA, FIND_COORDINATOR, OFFSET_FETCH, LEAVE))
    steps = [call for call in tap.calls() if call.api in (JOIN, SYNC, METADATA, OFFSET_FETCH)]
    for before, call in itertools.pairwise(steps):
        goes_on = before.api == JOIN or (before.api, call.api) == (SYNC, OFFSET_FETCH)
        if goes_on and before.answered <= call.sent:
            yield call.sent - before.answered


def connections(tap: Tap) -> Iterator[float]:
    """One that is opened ahead of its first use tells nothing, so this ends with the handshake's reply."""
    for connection in tap.connections:
        replies = [call.answered for call in connection.calls.values() if call.api == API_VERSIONS]
        if replies and replies[-1] < float("inf"):
            yield replies[-1] - connection.opened


def late_heartbeats(member: Member, tap: Tap) -> Iterator[float]:
    calls = [] if member.spec["client"].startswith(WITHOUT_OWN_TIMER) else tap.calls()
    for before, call in itertools.pairwise(call for call in calls if call.api == HEARTBEAT):
        if is_calm(member, calls, before.sent, call.sent):
            yield max(call.sent - before.sent - HEARTBEAT_INTERVAL, 0)


def wakings(member: Member, tap: Tap) -> Iterator[float]:
    for _, end in member.pauses:
        yield next(call.sent for call in tap.calls() if call.sent >= end) - end


def delays_of(member: Member, tap: Tap) -> dict[str, list[float]]:
    return {
        "routine message": list(routine_messages(member, tap)),
        "other message": list(other_messages(tap)),
        "connection": list(connections(tap)),
        "start": [tap.connections[0].opened - member.started],
        "waking": list(wakings(member, tap)),
        "client's timer": list(late_heartbeats(member, tap)),
    }
