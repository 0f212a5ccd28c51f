"""Gives an incident's logs to `rebalsim diagnose`, and grades its answer."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from live import simulator
from live.scenario import Json

from .causes import EXPIRY, Truth, names_of, truth_of

VIEWS = {"both": ("consumers", "brokers"), "consumers'": ("consumers",), "broker's": ("brokers",)}
GRADES = ("right", "partly", "unknown", "missed", "wrong")
GRAVEST = ("double-ownership", "fenced")


@dataclass
class Mark:
    name: str
    view: str
    true_causes: list[str]
    cause: str
    grade: str
    culprits: list[str]
    blames_rightly: bool | None  # None unless it names culprits for a cause that is right or partly so


def grade_of(cause: str, truth: Truth) -> str:
    """With two harms either is right, unless one of them is of the gravest."""
    worst = set(truth.harms) & set(GRAVEST) or set(truth.harms) or {"routine", *truth.harmless}
    if cause in worst:
        return "right"
    if cause in truth.harms or (cause == EXPIRY and any(each.kind == "expired" for each in truth.removals)):
        return "partly"
    return {"unknown": "unknown", "routine": "missed"}.get(cause, "wrong")


def diagnosis(paths: list[Path]) -> Json:
    """Logs that show no group tell nothing, and of several groups the first is the one that a user reads."""
    return next(iter(simulator.diagnose(paths)), {"cause": "unknown", "culprits": []})


def marks(incident: Json, folder: Path) -> Iterator[Mark]:
    truth = truth_of(incident)
    for view, sides in VIEWS.items():
        found = diagnosis([folder / side for side in sides])
        cause, culprits = found["cause"], found["culprits"]
        grade, blames_rightly = grade_of(cause, truth), None
        if culprits and truth.harms and grade in ("right", "partly"):
            causes = [cause] if grade == "right" and cause != EXPIRY else list(truth.harms)
            names = {name for each in causes for name in names_of(incident, truth, each)}
            blames_rightly = all(
                any(f"{each}-".startswith(f"{name}-") for name in names) for each in culprits
            )
        yield Mark(
            incident["name"], view, sorted(truth.harms) or ["routine"], cause, grade, culprits, blames_rightly
        )


def row(label: str, chosen: list[Mark]) -> str:
    counts = Counter(mark.grade for mark in chosen)
    blames = [mark.blames_rightly for mark in chosen if mark.blames_rightly is not None]
    shares = (f"{counts[grade]} ({counts[grade] / len(chosen):.0%})" for grade in GRADES)
    return f"| {label} | {len(chosen)} | {' | '.join(shares)} | {sum(blames)} of {len(blames)} |"


def table(heading: str, rows: dict[str, list[Mark]]) -> Iterator[str]:
    yield f"| {heading} | incidents | {' | '.join(GRADES)} | right culprits |"
    yield "| --- " * (len(GRADES) + 3) + "|"
    yield from (row(label, chosen) for label, chosen in rows.items() if chosen)


def report(every: list[Mark]) -> Iterator[str]:
    yield from table("logs", {view: [mark for mark in every if mark.view == view] for view in VIEWS})
    by_cause: dict[str, list[Mark]] = {}
    for mark in every:
        if mark.view == "both":
            by_cause.setdefault(
                mark.true_causes[0] if len(mark.true_causes) == 1 else "two harms", []
            ).append(mark)
    yield ""
    yield from table("true cause, with both logs", dict(sorted(by_cause.items())))
    yield ""
    for mark in every:
        if mark.grade in ("missed", "wrong"):
            yield f"{mark.name}, {mark.view} logs: {mark.cause}, and not {' or '.join(mark.true_causes)}"
        elif mark.blames_rightly is False:
            yield f"{mark.name}, {mark.view} logs: {mark.cause}, but not by {', '.join(mark.culprits)}"
