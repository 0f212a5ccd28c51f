"""Real runs against simulated ones. The tolerances were fixed before anything was recorded."""

import copy
import statistics
import time
from dataclasses import dataclass

from . import simulator
from .scenario import Json, events, is_random, partitions_at, seconds

SEEDS = 9
COUNTS = ("rebalances", "session_expiries", "poll_timeouts", "fatal_errors")
SHARES = "partitions per consumer"
MOMENT = 0.6  # seconds


@dataclass
class Row:
    figure: str
    real: str
    simulated: str
    agrees: bool


@dataclass
class Verdict:
    rows: list[Row]
    time_error: float  # the farthest that a rebalance lies outside the real runs' range
    simulation_time: float

    def differences(self) -> list[Row]:
        return [row for row in self.rows if not row.agrees]


def tolerance(figure: str, real: float, scenario: Json, records_a_second: float) -> float:
    if figure in COUNTS:
        return 0
    if figure.startswith("rebalance "):
        return MOMENT + 0.01 * real
    if figure in ("commit_failures", "given_up"):
        return max(1, 0.1 * real) if real else 0
    if figure in ("duplicates", "unprocessed"):
        return MOMENT * records_a_second + 0.1 * real
    if figure in ("unowned_partition_s", "overlap_s"):
        return MOMENT * sum(partitions_at(scenario, t, float("inf")) for t in scenario["topics"]) + 0.1 * real
    return (0.05 if figure == "latency_p50_s" else MOMENT) + 0.1 * real


def as_played(scenario: Json, real_runs: list[Json]) -> Json:
    """A real broker cannot be made to serve at a given moment, so the simulated one is as slow as it was."""
    played = copy.deepcopy(scenario)
    moments = zip(*(run["brokers_served_at_s"] for run in real_runs), strict=False)
    for event, served in zip(events(played, "broker_start"), moments, strict=False):
        event["at"] = f"{statistics.median(served):.1f}s"
    if loads := [run["coordinator_load_s"] for run in real_runs if "coordinator_load_s" in run]:
        played["cluster"]["coordinator_load"] = f"{statistics.median(loads):.2f}s"
    return played


def figures(metrics: Json, rebalances: list[float]) -> dict[str, float]:
    times = {f"rebalance {number} at_s": at for number, at in enumerate(rebalances, 1)}
    return {name: value for name, value in {**metrics, **times}.items() if value is not None}


def text(value: float) -> str:
    return f"{value:.{2 if value < 100 else 0}f}".removesuffix(".00")


def span(values: list[float]) -> str:
    return "..".join(dict.fromkeys((text(min(values)), text(max(values)))))


def shares_of(summary: Json) -> str:
    return "+".join(map(str, sorted(map(len, summary["final_assignment"].values()))))


def traffic_rate(scenario: Json, summary: Json) -> float:
    backlog = sum(topic.get("backlog", 0) for topic in scenario["topics"].values())
    counted = seconds(scenario["duration"]) - seconds(scenario.get("warmup", 0))
    return float(max(0, summary["metrics"]["produced"] - backlog) / counted)


def shares_row(real_runs: list[Json], summaries: list[Json]) -> Row:
    real = ["+".join(map(str, run["shares"])) for run in real_runs]
    simulated = statistics.mode(map(shares_of, summaries))
    return Row(SHARES, " or ".join(sorted(set(real))), simulated, simulated in real)


def judge(scenario: Json, real_runs: list[Json]) -> Verdict:
    """The median over seeds must lie in the range of the real runs, widened by the tolerance."""
    played, first_seed, began = as_played(scenario, real_runs), scenario.get("seed", 1), time.monotonic()
    summaries = [
        simulator.simulate(played, first_seed + n) for n in range(1 if is_random(scenario) else SEEDS)
    ]
    simulation_time = (time.monotonic() - began) / len(summaries)
    real = [figures(run["metrics"], run["rebalances_at_s"]) for run in real_runs]
    simulated = [figures(each["metrics"], [r["at_s"] for r in each["rebalances"]]) for each in summaries]
    rate = traffic_rate(scenario, summaries[0])
    rows, time_error = [], 0.0
    for name in (name for name in real[0] if all(name in each for each in real)):
        measured, values = [each[name] for each in real], [each[name] for each in simulated if name in each]
        if 2 * len(values) < len(simulated):
            rows.append(Row(name, span(measured), "none", False))
            continue
        value = statistics.median_low(values)
        nearest = min(max(value, min(measured)), max(measured))
        rows.append(
            Row(
                name,
                span(measured),
                text(value),
                abs(value - nearest) <= tolerance(name, nearest, scenario, rate),
            )
        )
        if name.startswith("rebalance "):
            time_error = max(time_error, abs(value - nearest))
    return Verdict([*rows, shares_row(real_runs, summaries)], time_error, simulation_time)
