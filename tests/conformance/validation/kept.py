"""The real runs of drawn scenarios, in a file with a line for each seed."""

import json
from pathlib import Path

from draw import draw
from live.campaign import play_all
from live.playable import refuse_unplayable
from live.recordings import digest_of
from live.scenario import Json, Refused

FILE = Path(__file__).with_name("runs.jsonl")
SEEDS = range(15000, 15120)  # those in FILE


def lines(file: Path) -> dict[int, Json]:
    """Only those whose seed still draws the scenario that was played."""
    try:
        kept = [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []
        return {each["seed"]: each for each in kept if each["scenario"] == digest_of(draw(each["seed"]))}
    except (ValueError, KeyError, TypeError) as error:
        raise Refused(f"{file} is not a file of real runs: {error}") from None


def load(file: Path, seeds: range) -> list[Json]:
    """It refuses a gap, since that would be a screen."""
    kept = lines(file)
    if missing := [seed for seed in seeds if not kept.get(seed, {}).get("runs")]:
        raise Refused(f"{file} has no run of {len(missing)} scenarios, from seed {missing[0]}; add --record")
    return [kept[seed] for seed in seeds]


def record(file: Path, seeds: range, logs: Path | None) -> None:
    """Plays what the file lacks. A run that is kept is never played again."""
    kept = lines(file)
    scenarios = {seed: draw(seed) for seed in seeds if not kept.get(seed, {}).get("runs")}
    for scenario in scenarios.values():
        refuse_unplayable(scenario)
    for outcome in play_all(list(scenarios.values()), 1, logs, timed=True):
        seed = next(seed for seed, scenario in scenarios.items() if scenario is outcome.scenario)
        starved = outcome.starved + kept.get(seed, {}).get("starved_runs", 0)
        digest = digest_of(outcome.scenario)
        kept[seed] = {"seed": seed, "scenario": digest, "starved_runs": starved, "runs": outcome.runs}
        draft = file.with_suffix(".draft")
        draft.write_text("".join(f"{json.dumps(kept[each])}\n" for each in sorted(kept)))
        draft.replace(file)
