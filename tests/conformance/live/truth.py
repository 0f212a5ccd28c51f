"""What was done in a real run, to whom and when, in a form that outlasts the run."""

from .logs import member_events
from .member import Member
from .play import Play
from .scenario import Json, seconds


def life_of(member: Member, end: float) -> Json:
    return {
        "slot": member.slot,
        "client": member.spec["client"],
        "file": member.file,
        "started": member.started,
        "killed": member.killed if member.killed < end else None,
        "pauses": member.pauses,
        "events": [[round(e.at, 3), e.kind, *e.words] for e in member_events(member) if e.at < end],
    }


def truth(play: Play, figures: Json) -> Json:
    """`zero` is the wall time of time 0, and every other time is in seconds from it."""
    end = seconds(play.scenario["duration"])
    return {
        "scenario": play.scenario,
        "zero": play.host.zero,
        "prefix": play.prefix,
        "groups": {group: play.real_group(group) for group in play.groups},
        "figures": figures,
        "processes": [life_of(member, end) for member in play.members],
    }
