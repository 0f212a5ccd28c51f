"""Cases with their real and simulated results, and the few that vectors.txt keeps for scripts/test."""

import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from assignors.cases import IDS_PER_TOPIC, NO_RESULT, as_received, is_of_kafka, read_result

VECTORS = Path(__file__).resolve().with_name("vectors.txt")
OR = " | "  # between the real results of one vector
SHORT, LONG = 300, 900  # characters in a case


class Figures(NamedTuple):
    """What a result comes to, whichever partitions each member has."""

    counts: tuple[int, ...]
    kept: int  # partitions that stay with a member that claims them
    given: int  # a cooperative round holds back the rest
    unevenness: int  # the sum of the squares of the counts, in a round that holds nothing back


def claims_in(case: str) -> list[list[int]]:
    lists = (member.rpartition("/")[2].split(",") for member in case.split()[3:])
    return [[int(id) for id in ids if id.isdecimal()] for ids in lists]


def figures_of(case: str, result: str) -> Figures:
    shares, claims = read_result(result) or [], claims_in(case)
    counts = tuple(map(len, shares))
    kept = sum(len({*share} & {*claimed}) for share, claimed in zip(shares, claims, strict=False))
    holds_back = case.startswith("cooperative") and kept < len({id for claimed in claims for id in claimed})
    if case.startswith("cooperative-sticky franz-go"):
        # It ignores a claim without a generation, so only chance decides whether that one is held back.
        is_heard = [member.split("/")[3] != "-1" for member in case.split()[3:]]
        if any(claimed and not heard for claimed, heard in zip(claims, is_heard, strict=True)):
            heard_shares = zip(shares, claims, is_heard, strict=False)
            return Figures(counts, sum(len({*a} & {*b}) for a, b, heard in heard_shares if heard), 0, 0)
    return Figures(counts, kept, sum(counts), 0 if holds_back else sum(count**2 for count in counts))


@dataclass
class Trial:
    case: str
    real: str
    simulated: str
    reruns: list[str] = field(default_factory=list)  # other real results, if the assignor varies

    def runs(self) -> list[str]:
        return [run for run in dict.fromkeys([self.real, *self.reruns]) if run not in NO_RESULT]

    def has_unequal_topics(self) -> bool:
        return len({member.split("/")[2] for member in self.case.split()[3:]}) > 1

    def likeness(self) -> str:
        """How the simulated result matches the real ones. It must match whatever those all have in common.

        There is one exception. With unequal topics, franz-go's sticky assignor picks one of the best
        assignments, and rebalsim may pick another."""
        runs = self.runs()
        if as_received(self.case, self.simulated) in (as_received(self.case, run) for run in runs):
            return "equal"
        assignor, release = self.case.split()[:2]
        may_tie = "sticky" in assignor and release.startswith("franz-go") and self.has_unequal_topics()
        if not runs or (len(runs) == 1 and not may_tie):
            return "differs"
        ours, theirs = figures_of(self.case, self.simulated), {figures_of(self.case, run) for run in runs}
        if ours in theirs:
            return "same figures"
        totals = zip(ours[1:], zip(*(figures[1:] for figures in theirs), strict=True), strict=True)
        is_within = all(min(reals) <= total <= max(reals) for total, reals in totals)
        return "within range" if is_within and (len(theirs) > 1 or may_tie) else "differs"

    def agrees(self) -> bool:
        return self.likeness() != "differs"

    def traits(self) -> list[str]:
        """What the case puts to the test; some of these are columns of the table."""
        sizes = [int(topic.split("=")[1]) for topic in self.case.split()[2].split(",")]
        claims = [id for claimed in claims_in(self.case) for id in claimed]
        given = [id for share in read_result(self.real) or [] for id in share]
        found = {
            "cases": True,
            self.likeness(): self.real not in NO_RESULT,
            "unequal topics": self.has_unequal_topics(),
            "double claim": len(set(claims)) < len(claims),
            "duplicates": len(set(given)) < len(given),
            "throws": self.real == "throws",
            "hangs": self.real == "hangs",
            "crashes": self.real == "crashes",
            "old metadata": any(id % IDS_PER_TOPIC >= sizes[id // IDS_PER_TOPIC] for id in claims),
        }
        return [trait for trait, holds in found.items() if holds]


def simulate(program: Path, played: list[tuple[str, str]]) -> list[Trial]:
    cases = "".join(f"{case}\n" for case, _ in played)
    ours = subprocess.run([program], input=cases, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [
        Trial(case, reals.split(OR)[0], line, reals.split(OR)[1:])
        for (case, reals), line in zip(played, ours.splitlines(), strict=True)
    ]


def under_release(release: str, trial: Trial) -> tuple[str, str]:
    assignor, _, rest = trial.case.split(" ", 2)
    return f"{assignor} {release} {rest}", OR.join(trial.runs())


def with_fewest_runs(trial: Trial) -> Trial:
    """Drops each rerun without which the trial's likeness is the same."""
    likeness, trial = trial.likeness(), replace(trial, reruns=trial.runs()[1:])
    for rerun in trial.reruns:
        fewer = replace(trial, reruns=[other for other in trial.reruns if other != rerun])
        trial = fewer if fewer.likeness() == likeness else trial
    return trial


def choose_vectors(program: Path, trials: list[Trial], neighbours: list[str]) -> list[Trial]:
    """Of one assignor and release: those that tell it from its neighbours, and one of each mix of traits."""
    usable = [
        trial for trial in trials if trial.real not in NO_RESULT and trial.agrees() and len(trial.case) < LONG
    ]
    chosen = []
    for release in neighbours:
        elsewhere = simulate(program, [under_release(release, trial) for trial in usable])
        telling = [trial for trial, other in zip(usable, elsewhere, strict=True) if not other.agrees()]
        chosen += sorted(telling, key=lambda trial: len(trial.case))[:3]
    assignor, release = trials[0].case.split()[:2]
    if "sticky" in assignor:
        by_length = sorted(usable, key=lambda trial: min(len(trial.case), 2 * SHORT - len(trial.case)))
        chosen += {tuple(trial.traits()): trial for trial in by_length}.values()
    elif "uniform" in assignor:
        chosen += sorted(usable, key=lambda trial: len(trial.real) / len(trial.case) ** 0.5)[-60::10]
        chosen += [trial for trial in usable if "unequal topics" in trial.traits()][:60:6]
    elif not is_of_kafka(release):
        by_length = sorted(usable, key=lambda trial: abs(len(trial.case) + len(trial.real) - LONG // 2))
        chosen += by_length[:3] + [trial for trial in by_length if trial.has_unequal_topics()][:3]
    else:
        chosen += [
            trial for trial in usable if "unequal topics" in trial.traits() and len(trial.case) < SHORT
        ][:1]
    return list({trial.case: with_fewest_runs(trial) for trial in chosen}.values())


def save_vectors(trials: list[Trial]) -> None:
    """They replace the vectors of their own releases."""
    renewed = {trial.case.split()[1] for trial in trials}
    vectors = [vector for vector in load_vectors() if vector[0].split()[1] not in renewed]
    vectors += [(trial.case, OR.join(trial.runs())) for trial in trials]
    VECTORS.write_text("".join(f"{case} => {reals}\n" for case, reals in vectors))


def load_vectors() -> list[tuple[str, str]]:
    return [
        (case, real)
        for case, _, real in (line.partition(" => ") for line in VECTORS.read_text().splitlines())
    ]
