"""The summaries of real runs that the repository keeps, each tied to the scenario that was played."""

import hashlib
import json
from pathlib import Path

from .scenario import Json, Refused

SCENARIOS = Path(__file__).resolve().parents[1] / "scenarios"
FOLDER = SCENARIOS.with_name("recordings")


def names() -> list[str]:
    return sorted(path.stem for path in SCENARIOS.glob("*.json"))


def scenario(name: str) -> Json:
    document: Json = json.loads((SCENARIOS / f"{name}.json").read_text())
    return document


def digest(name: str) -> str:
    played = {key: value for key, value in scenario(name).items() if key != "description"}
    return hashlib.sha256(json.dumps(played, sort_keys=True).encode()).hexdigest()[:16]


def save(name: str, runs: list[Json], rejected: int) -> None:
    lines = ",\n".join(f"  {json.dumps(run)}" for run in runs)
    draft = FOLDER / f"{name}.draft"
    draft.write_text(f'{{"scenario": "{digest(name)}", "starved_runs": {rejected}, "runs": [\n{lines}\n]}}\n')
    draft.replace(FOLDER / f"{name}.json")


def load(name: str) -> list[Json]:
    path = FOLDER / f"{name}.json"
    recording = json.loads(path.read_text()) if path.exists() else {}
    if recording.get("scenario") != digest(name):
        raise Refused(f"{name} is not recorded as it stands; run scripts/conformance --record {name}")
    runs: list[Json] = recording["runs"]
    return runs
