"""The outcome of a validation, as Markdown."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from live.verdict import text

from .ranges import Fit

TARGET = 0.95


@dataclass
class Trial:
    name: str
    family: str
    fits: dict[str, Fit]
    control: dict[str, Fit]  # of another scenario's real run, against the same ranges

    def misses(self) -> list[str]:
        return [f"{figure}: {fit.shown}" for figure, fit in self.fits.items() if not fit.inside]


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def head(*cells: str) -> str:
    return f"{row(*cells)}\n{row(*['---'] * len(cells))}"


def share(fits: list[Fit]) -> str:
    inside = sum(fit.inside for fit in fits)
    return f"{inside} of {len(fits)}" + (f" ({math.floor(100 * inside / len(fits))}%)" if fits else "")


def percentile(values: list[float], part: float) -> str:
    return text(sorted(values)[math.ceil(part * len(values)) - 1])


def by_figure(trials: list[Trial]) -> dict[str, list[Fit]]:
    fullest_first = sorted(trials, key=lambda trial: -len(trial.fits))
    figures = dict.fromkeys(figure for trial in fullest_first for figure in trial.fits)
    return {figure: [trial.fits[figure] for trial in trials if figure in trial.fits] for figure in figures}


def short_of_target(trials: list[Trial]) -> list[str]:
    chosen = by_figure(trials).items()
    return [figure for figure, fits in chosen if sum(fit.inside for fit in fits) < TARGET * len(fits)]


def figure_table(trials: list[Trial]) -> Iterator[str]:
    yield head("figure", "inside", "where not all 0", "width: median, p90", "median tolerance", "control")
    for figure, fits in by_figure(trials).items():
        widths = [fit.width for fit in fits]
        yield row(
            figure if " " in figure else f"`{figure}`",
            share(fits),
            share([fit for fit in fits if not fit.is_zero]),
            f"{percentile(widths, 0.5)}, {percentile(widths, 0.9)}",
            percentile([fit.slack for fit in fits], 0.5),
            share([trial.control[figure] for trial in trials if figure in trial.control]),
        )


def family_table(trials: list[Trial]) -> Iterator[str]:
    yield head("family", "scenarios", "with every figure inside", "figures inside")
    for family in [*dict.fromkeys(trial.family for trial in trials), "all"]:
        own = [trial for trial in trials if family in (trial.family, "all")]
        whole = sum(not trial.misses() for trial in own)
        yield row(family, str(len(own)), str(whole), share([f for trial in own for f in trial.fits.values()]))


def miss_list(trials: list[Trial]) -> Iterator[str]:
    for trial in trials:
        if trial.misses():
            yield f"- `{trial.name}` ({trial.family}). {'; '.join(trial.misses())}"
