"""Whether a real run lies in the range of the simulated ones, figure by figure."""

from dataclasses import dataclass

from live import simulator
from live.scenario import Json
from live.verdict import SHARES, as_played, shares_of, span, text, tolerance, traffic_rate

TIMES = "times of the rebalances"


@dataclass
class Fit:
    inside: bool
    width: float  # before it is widened
    slack: float  # on each side
    is_zero: bool  # on both sides, in every run
    shown: str


def simulate(scenario: Json, run: Json, seeds: int, jitter: str | int = "typical") -> list[Json]:
    played = as_played(scenario, [run])
    played["cluster"]["jitter"] = jitter
    return [simulator.simulate(played, seed) for seed in range(1, seeds + 1)]


def fit(real: float, values: list[float], slack: float) -> Fit:
    if not values:
        return Fit(False, 0, slack, False, f"real {text(real)}, simulated none")
    inside = min(values) - slack <= real <= max(values) + slack
    shown = f"real {text(real)}, simulated {span(values)}"
    return Fit(inside, max(values) - min(values), slack, not any([real, *values]), shown)


def fit_of_times(scenario: Json, run: Json, summaries: list[Json]) -> Fit:
    """Every real rebalance must fit those of the same number. The width is that of the widest."""
    simulated = [[each["at_s"] for each in summary["rebalances"]] for summary in summaries]
    each = [
        fit(at, [times[n] for times in simulated if n < len(times)], tolerance("rebalance ", at, scenario, 0))
        for n, at in enumerate(run["rebalances_at_s"])
    ]
    misses = [f"number {n}, {one.shown}" for n, one in enumerate(each, 1) if not one.inside]
    widest = max(each, key=lambda one: one.width, default=fit(0, [0], 0))
    return Fit(not misses, widest.width, widest.slack, False, "".join(misses[:1]))


def fit_of_shares(run: Json, summaries: list[Json]) -> Fit:
    """The width is the number of outcomes beyond the first."""
    real, simulated = "+".join(map(str, run["shares"])), sorted(set(map(shares_of, summaries)))
    return Fit(
        real in simulated, len(simulated) - 1, 0, False, f"real {real}, simulated {' or '.join(simulated)}"
    )


def fits(scenario: Json, run: Json, summaries: list[Json]) -> dict[str, Fit]:
    """For each figure that the real run has."""
    rate, found = traffic_rate(scenario, summaries[0]), {}
    for name, real in run["metrics"].items():
        values = [each["metrics"][name] for each in summaries if each["metrics"][name] is not None]
        found[name] = fit(real, values, tolerance(name, real, scenario, rate))
    return found | {TIMES: fit_of_times(scenario, run, summaries), SHARES: fit_of_shares(run, summaries)}
