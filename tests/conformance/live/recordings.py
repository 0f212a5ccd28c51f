"""The summaries of real runs that are kept, each tied to the scenario that was played.

A `home` is a folder that holds `scenarios/` and `recordings/`.
"""

import hashlib
import json
from pathlib import Path

from .scenario import Json, Refused

HOME = Path(__file__).resolve().parents[1]


def names(home: Path = HOME) -> list[str]:
    return sorted(path.stem for path in home.glob("scenarios/*.json"))


def scenario_path(name: str, home: Path = HOME) -> Path:
    return home / "scenarios" / f"{name}.json"


def scenario(name: str, home: Path = HOME) -> Json:
    document: Json = json.loads(scenario_path(name, home).read_text())
    return document


def digest_of(document: Json) -> str:
    played = {key: value for key, value in document.items() if key != "description"}
    return hashlib.sha256(json.dumps(played, sort_keys=True).encode()).hexdigest()[:16]


def digest(name: str, home: Path) -> str:
    return digest_of(scenario(name, home))


def save(name: str, runs: list[Json], rejected: int, home: Path = HOME) -> None:
    lines = ",\n".join(f"  {json.dumps(run)}" for run in runs)
    draft = home / "recordings" / f"{name}.draft"
    draft.parent.mkdir(exist_ok=True)
    draft.write_text(
        f'{{"scenario": "{digest(name, home)}", "starved_runs": {rejected}, "runs": [\n{lines}\n]}}\n'
    )
    draft.replace(draft.with_suffix(".json"))


def load(name: str, home: Path = HOME) -> list[Json]:
    path = home / "recordings" / f"{name}.json"
    recording = json.loads(path.read_text()) if path.exists() else {}
    if recording.get("scenario") != digest(name, home):
        raise Refused(f"{name} is not recorded as it stands; run scripts/conformance --record {name}")
    runs: list[Json] = recording["runs"]
    return runs
