"""Verdicts as text."""

import statistics

from .scenario import Json
from .verdict import Verdict

TABLE_FIGURES = {
    "rebalances": "rebalances",
    "session_expiries": "expiries",
    "duplicates": "duplicates",
    "unowned_partition_s": "unowned partition-s",
    "latency_p99_s": "p99 latency, s",
}
TABLE_COLUMNS = ["scenario", *TABLE_FIGURES.values(), "rebalance times off by, s", "took", "agrees"]
TABLE_HEAD = f"| {' | '.join(TABLE_COLUMNS)} |\n|{' --- |' * len(TABLE_COLUMNS)}"


def took(runs: list[Json], verdict: Verdict) -> tuple[str, str]:
    real = statistics.median(run["took_s"] for run in runs)
    return f"{real:.0f} s", f"{verdict.simulation_time * 1000:.0f} ms"


def side_by_side(name: str, runs: list[Json], verdict: Verdict) -> str:
    rows = [("", f"real ({len(runs)} run{'s' * (len(runs) > 1)})", "simulated", "")]
    rows += [(row.figure, row.real, row.simulated, "" if row.agrees else "DIFFERS") for row in verdict.rows]
    rows += [("a run took", *took(runs, verdict), "")]
    width = max(len(row[1]) for row in rows)
    lines = [
        f"  {figure:24}  {real:>{width}}  {ours:>10}  {mark}".rstrip() for figure, real, ours, mark in rows
    ]
    return "\n".join([name, *lines, ""])


def table_row(name: str, runs: list[Json], verdict: Verdict) -> str:
    pairs = {row.figure: f"{row.real} / {row.simulated}" for row in verdict.rows}
    cells = [
        f"`{name}`",
        *(pairs.get(figure, "") for figure in TABLE_FIGURES),
        f"{verdict.time_error:.2f}",
        " / ".join(took(runs, verdict)),
        "**no**" if verdict.differences() else "yes",
    ]
    return f"| {' | '.join(cells)} |"
