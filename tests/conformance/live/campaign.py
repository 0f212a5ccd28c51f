"""Plays scenarios until each has its runs, and plays again those that the machine starved."""

import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import maven
from toolchain import describe

from .batch import batches, is_starved, play_batch
from .host import Failed
from .scenario import Json, Refused, seconds

ATTEMPTS = 3


@dataclass
class Outcome:
    scenario: Json
    runs: list[Json] = field(default_factory=list)
    starved: int = 0


def note(message: str) -> None:
    print(f"conformance: {message}", file=sys.stderr)


def play_all(scenarios: list[Json], runs: int, keep: Path | None, timed: bool) -> Iterator[Outcome]:
    """Each outcome as soon as it is whole, and last those that never were."""
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
    outcomes = {id(scenario): Outcome(scenario) for scenario in scenarios}
    for _ in range(ATTEMPTS):
        missing = [each.scenario for each in outcomes.values() for _ in range(runs - len(each.runs))]
        for batch in batches(missing):
            length = max(seconds(scenario["duration"]) for scenario in batch)
            names = ", ".join(dict.fromkeys(scenario["name"] for scenario in batch))
            note(f"starting Kafka {batch[0]['cluster']['version']} for {length:g} s of {names}")
            for scenario, run in zip(batch, play_batch(batch, keep, timed), strict=True):
                outcome = outcomes[id(scenario)]
                if timed and is_starved(run):
                    outcome.starved += 1
                    delays = f"timers {run['timer_delay_max_s']} s late, writes {run['write_delay_p99_s']} s"
                    note(f"a run of {scenario['name']} is rejected, as the machine fell behind: {delays}")
                else:
                    outcome.runs.append(run)
                if len(outcome.runs) == runs:
                    yield outcomes.pop(id(scenario))
    yield from outcomes.values()


def exit_with(command: Callable[[], int]) -> None:
    """Runs a command that may play scenarios, and turns what can go wrong into a message and a status."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        sys.exit(command())
    except Refused as error:
        note(str(error))
        sys.exit(2)
    except (Failed, maven.Unavailable, subprocess.CalledProcessError, OSError) as error:
        note(describe(error))
        sys.exit(3)
    except KeyboardInterrupt:
        note("interrupted; all that was started has been ended and removed")
        sys.exit(130)
