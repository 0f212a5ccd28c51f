"""What happened when in a real run: the place to start when the simulator disagrees."""

import itertools
from collections.abc import Iterator

from .logs import java_lines, member_events
from .member import Member
from .play import Play

RECORDS = ("processed", "given_up")


def member_lines(member: Member) -> Iterator[tuple[float, str]]:
    """A run of like events has one line."""
    yield member.started, f"starts; its logs are {member.file}.log and {member.file}.out"
    yield member.killed, "is killed"
    for since, until in member.pauses:
        yield from ((since, "is paused"), (until, "goes on"))
    events = member_events(member)
    for thread in {event.thread for event in events}:
        own = (event for event in events if event.thread == thread)
        who = f"thread {thread} " if thread is not None and member.spec.get("threads", 1) > 1 else ""
        for _, run in itertools.groupby(own, key=lambda e: (e.kind, e.kind in RECORDS or e.words)):
            first, *rest = run
            repeats = f" (and {len(rest)} more, until {rest[-1].at:.3f})" if rest else ""
            yield first.at, f"{who}{first.kind} {' '.join(first.words)}{repeats}"


def story(play: Play) -> str:
    host, groups = play.host, [play.real_group(group) for group in play.groups]
    lines = [
        (at, f"{m.name}: {text}") for m in play.members for at, text in member_lines(m) if at < host.now()
    ]
    for broker in range(play.cluster.size):
        for at, message in java_lines(host.read(f"node-{broker}.log"), host.zero):
            if any(group in message for group in groups):
                lines.append((at, f"broker {broker}: {message}"))
    return "".join(f"{at:8.3f} {text.replace(play.prefix, '')}\n" for at, text in sorted(lines))
