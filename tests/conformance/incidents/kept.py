"""The incidents that are kept, in a compressed file with a line for each."""

import json
import lzma
import tempfile
from pathlib import Path

from live.campaign import ATTEMPTS, note, play_all
from live.scenario import Json, Refused

from .collecting import incidents_in
from .drawing import draw_incident

FILE = Path(__file__).with_name("kept.jsonl.xz")


def load(file: Path) -> dict[str, Json]:
    try:
        lines = lzma.decompress(file.read_bytes()).splitlines() if file.exists() else []
        return {incident["name"]: incident for incident in map(json.loads, lines)}
    except (lzma.LZMAError, ValueError, KeyError, TypeError) as error:
        raise Refused(f"{file} is not a file of incidents: {error}") from None


def add(file: Path, logs: Path) -> None:
    """An incident that is kept is never replaced."""
    kept = {incident["name"]: incident for incident in incidents_in(logs)} | load(file)
    text = "".join(f"{json.dumps(kept[name])}\n" for name in sorted(kept))
    draft = file.with_suffix(".draft")
    draft.write_bytes(lzma.compress(text.encode(), preset=9 | lzma.PRESET_EXTREME))
    draft.replace(file)


def record(file: Path, seeds: range) -> None:
    """Plays those that the file lacks, and keeps what is done even if it is interrupted."""
    kept = load(file)
    scenarios = [scenario for scenario in map(draw_incident, seeds) if scenario["name"] not in kept]
    with tempfile.TemporaryDirectory(prefix="incidents-") as logs:
        try:
            for outcome in play_all(scenarios, 1, Path(logs), timed=True):
                if not outcome.runs:
                    note(f"{outcome.scenario['name']}: the machine fell behind {ATTEMPTS} times")
        finally:
            add(file, Path(logs))
