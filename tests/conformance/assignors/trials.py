"""Cases with their real and simulated results, and the few that vectors.txt keeps for scripts/test."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from assignors.cases import IDS_PER_TOPIC, as_received, read_result

VECTORS = Path(__file__).resolve().with_name("vectors.txt")
SHORT, LONG = 300, 900  # characters in a case


@dataclass
class Trial:
    case: str
    real: str
    simulated: str

    def agrees(self) -> bool:
        if self.real in (self.simulated, "hangs"):
            return self.real != "hangs"
        return as_received(self.case, self.real) == as_received(self.case, self.simulated)

    def traits(self) -> list[str]:
        """What the case puts to the test; some of these are columns of the table."""
        _, _, topics, *members = self.case.split()
        sizes = [int(topic.split("=")[1]) for topic in topics.split(",")]
        fields = [member.split("/") for member in members]
        claims = [int(id) for member in fields for id in member[5].split(",") if id not in ("", "-")]
        given = [id for share in read_result(self.real) or [] for id in share]
        found = {
            "cases": True,
            "equal": self.agrees(),
            "unequal topics": len({member[2] for member in fields}) > 1,
            "double claim": len(set(claims)) < len(claims),
            "duplicates": len(set(given)) < len(given),
            "throws": self.real == "throws",
            "hangs": self.real == "hangs",
            "old metadata": any(id % IDS_PER_TOPIC >= sizes[id // IDS_PER_TOPIC] for id in claims),
        }
        return [trait for trait, holds in found.items() if holds]


def simulate(program: Path, played: list[tuple[str, str]]) -> list[Trial]:
    cases = "".join(f"{case}\n" for case, _ in played)
    ours = subprocess.run([program], input=cases, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [Trial(case, real, line) for (case, real), line in zip(played, ours.splitlines(), strict=True)]


def under_release(release: str, trial: Trial) -> tuple[str, str]:
    assignor, _, rest = trial.case.split(" ", 2)
    return f"{assignor} {release} {rest}", trial.real


def choose_vectors(program: Path, trials: list[Trial], neighbours: list[str]) -> list[Trial]:
    """Of one assignor and release: those that tell it from its neighbours, and one of each mix of traits."""
    usable = [trial for trial in trials if trial.real != "hangs" and len(trial.case) < LONG]
    chosen = []
    for release in neighbours:
        elsewhere = simulate(program, [under_release(release, trial) for trial in usable])
        telling = [trial for trial, other in zip(usable, elsewhere, strict=True) if not other.agrees()]
        chosen += sorted(telling, key=lambda trial: len(trial.case))[:3]
    assignor = trials[0].case.split()[0]
    if "sticky" in assignor:
        by_length = sorted(usable, key=lambda trial: min(len(trial.case), 2 * SHORT - len(trial.case)))
        chosen += {tuple(trial.traits()): trial for trial in by_length}.values()
    elif "uniform" in assignor:
        chosen += sorted(usable, key=lambda trial: len(trial.real) / len(trial.case) ** 0.5)[-60::10]
        chosen += [trial for trial in usable if "unequal topics" in trial.traits()][:60:6]
    else:
        chosen += [
            trial for trial in usable if "unequal topics" in trial.traits() and len(trial.case) < SHORT
        ][:1]
    return list({trial.case: trial for trial in chosen}.values())


def save_vectors(trials: list[Trial]) -> None:
    VECTORS.write_text("".join(f"{trial.case} => {trial.real}\n" for trial in trials))


def load_vectors() -> list[tuple[str, str]]:
    return [
        (case, real)
        for case, _, real in (line.partition(" => ") for line in VECTORS.read_text().splitlines())
    ]
