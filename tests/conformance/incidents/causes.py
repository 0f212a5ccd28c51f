"""Works out an incident's true causes from what was done to the group, and from what then befell it.

It finds removals and poll timeouts in the logs itself, so as not to rely on the reader that it judges.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from live.scenario import BROKER_EVENTS, Json, events, seconds, slots

from .layouts import pod_names
from .stamps import entries

SLOW, EXPIRY = "slow-processing", "session-expiry"
CAUSES = {
    "pause": "pause",
    "crash": "crash",
    "stall": SLOW,
    "slow": SLOW,
    "fail": SLOW,
    "network_cut": EXPIRY,
    "network_slow": EXPIRY,
}
REMOVALS = {
    "expired": r"Member (.+?) (?:in group \S+ has failed|fenced .* the member session expired)",
    "late": r"(?:removed (?:dynamic )?members who haven't [^:]*: (?:\w*Set)?.([^])]*)|Member (\S+) fenced )",
    "left": r"Member (?:MemberMetadata\(memberId=)?([^,]+?)(?:,.*)? (?:has left group|left the consumer)",
}
POLL_TIMEOUT = r"poll timeout has expired|Heartbeat poll expired|\|MAXPOLL\|"
LONGEST_WAIT = 21.0  # from the end of a fault to a removal for it: the longest timeout that is drawn


@dataclass
class Removal:
    at: float
    kind: str  # one of REMOVALS, or poll_timeout
    member: str
    slots: set[str]  # that it may have been


@dataclass
class Truth:
    harms: dict[str, set[str]] = field(default_factory=dict)  # each cause that had an effect, and its slots
    harmless: set[str] = field(default_factory=set)  # what was done to no effect
    removals: list[Removal] = field(default_factory=list)

    def add(self, cause: str, *culprits: str) -> None:
        self.harms.setdefault(cause, set()).update(culprits)


def slots_of(incident: Json, member: str, is_classic: bool) -> set[str]:
    """A classic member's id begins with its client's or its static id. Any other is in its own log alone."""
    every = {process["slot"] for process in incident["processes"]}
    if is_classic:
        return {slot for slot in every if member.startswith(f"{slot}-")} or every
    return {process["slot"] for process in incident["processes"] if member in process["log"]} or every


def removals(incident: Json) -> Iterator[Removal]:
    zero = datetime.fromisoformat(incident["began"]).timestamp()
    for at, text in (entry for log in incident["brokers"].values() for entry in entries(log)):
        for kind, pattern in REMOVALS.items():
            if found := re.search(pattern, text):
                for member in found[found.lastindex or 0].split(", "):
                    yield Removal(
                        at - zero, kind, member, slots_of(incident, member, "[GroupId " not in text)
                    )
                break
    for process in incident["processes"]:
        for at, text in entries(process["log"]):
            if re.search(POLL_TIMEOUT, text):
                yield Removal(at - zero, "poll_timeout", "", {process["slot"]})


def end_of(process: Json) -> float:
    ends = [at for at, kind, *_ in process["events"] if kind == "closed"]
    return float(min([*ends, process["killed"] or float("inf")]))


def is_goodbye(incident: Json, removal: Removal) -> bool:
    """A process that is told to stop leaves, unless it is static: its session then runs out."""
    ends = (end_of(p) for p in incident["processes"] if p["slot"] in removal.slots and p["killed"] is None)
    deployed = any(e["who"] in (*removal.slots, "app") for e in events(incident["scenario"], "deploy"))
    if removal.kind == "left":
        killed = (p["killed"] or -9 for p in incident["processes"] if deployed and p["slot"] in removal.slots)
        return any(-3 < end - removal.at < 3 for end in (*ends, *killed))
    return removal.kind != "poll_timeout" and any(0 < removal.at - end < LONGEST_WAIT for end in ends)


def blame(incident: Json, removal: Removal, truth: Truth) -> None:
    faults = [
        event
        for event in events(incident["scenario"], *CAUSES)
        if event["who"] in removal.slots
        and 0 <= removal.at - seconds(event["at"]) < seconds(event.get("for", 0)) + LONGEST_WAIT
        and (event["do"] != "crash" or removal.kind in ("expired", "late"))
    ]
    if removal.kind == "left" and is_goodbye(incident, removal):
        return
    for fault in faults:
        truth.add(CAUSES[fault["do"]], fault["who"])
    if not faults and is_goodbye(incident, removal):
        truth.harmless.add(EXPIRY)
    elif not faults and removal.kind != "left":
        truth.add(EXPIRY if removal.kind == "expired" else SLOW, *removal.slots)


def shared_ids(incident: Json) -> Iterator[str]:
    """The slots of processes that ran side by side under one static id."""

    def static_id(process: Json) -> str:
        config = slots(incident["scenario"])[process["slot"]]["config"]
        return str(config.get("group.instance.id", "")).replace("{name}", process["slot"])

    for old, new in itertools.combinations(incident["processes"], 2):
        if static_id(old) and static_id(old) == static_id(new) and new["started"] < end_of(old):
            yield from (old["slot"], new["slot"])


def double_owners(incident: Json) -> Iterator[str]:
    """The slots of processes that were given one partition in the same moment."""
    grants = [
        (at, process["slot"], set(words))
        for process in incident["processes"]
        for at, kind, *words in process["events"]
        if kind == "assigned"
    ]
    for (at, slot, given), (other_at, other, too) in itertools.combinations(grants, 2):
        is_old_sticky = slots(incident["scenario"])[slot]["client"] == "2.2.2"
        if slot != other and abs(at - other_at) < 0.1 and given & too and is_old_sticky:
            yield from (slot, other)


def saw_growth(incident: Json) -> bool:
    topics = incident["scenario"]["topics"]
    new = {
        f"{e['topic']}-{topics[e['topic']]['partitions']}"
        for e in events(incident["scenario"], "add_partitions")
    }
    return any(new & set(event[2:]) for process in incident["processes"] for event in process["events"])


def truth_of(incident: Json) -> Truth:
    scenario, truth = incident["scenario"], Truth(removals=list(removals(incident)))
    for removal in truth.removals:
        blame(incident, removal, truth)
    for cause, culprits in (("fenced", shared_ids), ("double-ownership", double_owners)):
        if found := set(culprits(incident)):
            truth.add(cause, *found)
    if events(scenario, *BROKER_EVENTS):
        truth.add("coordinator")
    if saw_growth(incident):
        truth.add("topic-change")
    truth.harmless |= {CAUSES[event["do"]] for event in events(scenario, *CAUSES)}
    return truth


def names_of(incident: Json, truth: Truth, cause: str) -> set[str]:
    """Each name under which a culprit of that cause may be given. A dead pod's successor is not one."""
    culprits = truth.harms.get(cause, set())
    pods = zip(pod_names(incident), incident["processes"], strict=True)
    members = {each.member for each in truth.removals if each.member and each.slots & culprits}
    if cause == "fenced":
        logs = "".join(p["log"] for p in incident["processes"] if p["slot"] in culprits)
        members |= {
            *culprits,
            *re.findall(r"Member (\S+) with epoch", logs),
        }  # a static id is its slot's name
    guilty = (pod for pod, p in pods if p["slot"] in culprits and (cause != "crash" or p["killed"]))
    return {*guilty, *members}
