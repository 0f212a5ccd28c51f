"""Has `rebalsim diagnose --out` replay an incident, and counts how well the replays match their logs."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from live import simulator

from .scoring import VIEWS

GRADES = ("close", "rough", "none", "unchecked")


def matches(folder: Path) -> Iterator[tuple[str, str]]:
    """Logs that show no group leave nothing to check."""
    for view, sides in VIEWS.items():
        out = folder / "-".join(("replay", *sides))
        command = [simulator.PROGRAM, "diagnose", "--json", "--out", out, *(folder / side for side in sides)]
        groups = json.loads(simulator.call(list(map(str, command))))["groups"]
        yield view, groups[0]["replay"]["match"] if groups else "unchecked"


def table(every: list[tuple[str, str]]) -> Iterator[str]:
    yield f"| logs | {' | '.join(GRADES)} |"
    yield "| --- " * (len(GRADES) + 1) + "|"
    for view in VIEWS:
        counts = Counter(grade for each, grade in every if each == view)
        shares = (f"{counts[grade]} ({counts[grade] / counts.total():.0%})" for grade in GRADES)
        yield f"| {view} | {' | '.join(shares)} |"
