"""Feeds seeded random groups to the assignor classes of real releases and to rebalsim's."""

import argparse
import contextlib
import subprocess
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import maven
from toolchain import BUILD, QUIET_JAVA, built_program, compile_java, numbers_of

from assignors.cases import ROUNDS, History, play_histories
from assignors.trials import Trial, choose_vectors, save_vectors, simulate

HERE = Path(__file__).resolve().parent
CLASSES = maven.CACHE / "assignors"
PROGRAM = "tests/conformance/assignors/simulated-assignors"

# Both sides of every change that sim/kafka/behaviour.c names for the assignors, and the newest releases.
CLIENTS = """0.10.0.1 0.11.0.0 2.2.2 2.3.0 2.3.1 2.4.0 2.5.0 2.5.1 2.8.0 2.8.1 2.8.2 3.0.0 3.3.2 3.4.0 3.4.1
    3.5.1 3.5.2 3.7.0 3.7.1 3.9.2 4.3.2 4.4.0""".split()
BROKERS = "4.0.0 4.0.1 4.1.0 4.2.2 4.3.2 4.4.0".split()
FOR_POSITIONAL = "0.10.0.1 2.3.1 2.4.0 3.5.1 4.0.0 4.4.0".split()  # Range and RoundRobin have changed less
FIRST_RELEASE = {
    "range": (0, 10),
    "roundrobin": (0, 10),
    "sticky": (0, 11),
    "cooperative-sticky": (2, 4),
    "server-range": (4, 0),
    "server-uniform": (4, 0),
}
COLUMNS = ["cases", "equal", "unequal topics", "double claim", "duplicates", "throws", "hangs"]


class Row(NamedTuple):
    title: str
    counts: Counter[str]
    differences: list[Trial]
    vectors: list[Trial]


class Java:
    """The real assignors. The process ends after a case that hangs, and the next case starts another."""

    def __init__(self, jars: str) -> None:
        self.command = [*QUIET_JAVA, "-cp", f"{CLASSES}:{jars}", "RealAssignors"]
        self.process: subprocess.Popen[str] | None = None

    def assign(self, cases: list[str]) -> list[str]:
        results: list[str] = []
        while len(results) < len(cases):
            pipe = subprocess.PIPE
            self.process = self.process or subprocess.Popen(self.command, stdin=pipe, stdout=pipe, text=True)
            assert self.process.stdin and self.process.stdout
            print(*cases[len(results) :], "", sep="\n", file=self.process.stdin, flush=True)
            for case in cases[len(results) :]:
                results.append(self.process.stdout.readline().strip())
                if not results[-1]:
                    raise OSError(f"Java ended at this case: {case}")
                if results[-1] == "hangs":
                    self.close()
                    break
        return results

    def close(self) -> None:
        if self.process:
            self.process.communicate()
        self.process = None


def jars_of(release: str, on_broker: bool) -> str:
    if not on_broker:
        return maven.client_jars(release)
    return maven.classpath(f"org.apache.kafka:kafka-group-coordinator:{release}", maven.LOGGER)


def plan(options: argparse.Namespace) -> Iterator[tuple[str, list[str]]]:
    """Each release, with those of its assignors that are to be tried."""
    for on_broker, releases in ((False, CLIENTS), (True, BROKERS)):
        for release in options.releases or releases:
            assignors = [
                name
                for name, first in FIRST_RELEASE.items()
                if name.startswith("server-") == on_broker
                and numbers_of(release) >= first
                and options.only in name
                if options.releases or release in FOR_POSITIONAL or not name.endswith(("range", "roundrobin"))
            ]
            if assignors:
                yield release, assignors


def play(options: argparse.Namespace, job: tuple[str, list[str]]) -> list[Row]:
    release, assignors = job
    rows = []
    with contextlib.closing(Java(jars_of(release, assignors[0].startswith("server-")))) as java:
        for assignor in assignors:
            histories = [History(assignor, release, seed) for seed in range(-(-options.cases // ROUNDS))]
            trials = simulate(BUILD / PROGRAM, play_histories(histories, java.assign))
            counts = Counter(trait for trial in trials for trait in trial.traits())
            differences = [trial for trial in trials if not trial.agrees() and trial.real != "hangs"]
            vectors = (
                choose_vectors(BUILD / PROGRAM, trials, neighbours(assignor, release))
                if options.record
                else []
            )
            rows.append(Row(f"{assignor:20}{release:10}", counts, differences, vectors))
    return rows


def neighbours(assignor: str, release: str) -> list[str]:
    releases = BROKERS if assignor.startswith("server-") else CLIENTS
    place = releases.index(release)
    return releases[max(place - 1, 0) : place] + releases[place + 1 : place + 2]


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/conformance --assignors",
        description=__doc__,
        epilog="example: scripts/conformance --assignors --only sticky --cases 20000 2.8.0 3.9.2",
    )
    add = parser.add_argument
    add("releases", nargs="*", metavar="RELEASE", help="exact ones (default: both sides of every change)")
    add("--cases", type=int, default=1000, metavar="N", help="for each assignor and release (default: 1000)")
    add(
        "--only",
        default="",
        metavar="TEXT",
        help=f"those with this in their name: {', '.join(FIRST_RELEASE)}",
    )
    add("--record", action="store_true", help="also replace the vectors that scripts/test reads")
    options = parser.parse_args(arguments)
    if options.record and (options.releases or options.only):
        parser.error("the vectors cover every assignor and release: drop --only and the releases")
    if options.cases < 1:
        parser.error("--cases takes a number from 1")
    for release in options.releases:
        if release.count(".") < 2 or not all(part.isdecimal() for part in release.split(".")):
            parser.error(f"{release} is not an exact release, such as 3.9.2")
    return options


def main(arguments: list[str]) -> int:
    options = parse_arguments(arguments)
    built_program(PROGRAM)
    compile_java(HERE.glob("*.java"), CLASSES, "-Xlint:all", "-Werror")
    print(f"{'assignor':20}{'release':10}", *(f"{column:>14}" for column in COLUMNS), flush=True)
    totals: Counter[str] = Counter()
    differences: list[Trial] = []
    vectors: list[Trial] = []
    with ProcessPoolExecutor() as pool:
        for row in (row for rows in pool.map(partial(play, options), plan(options)) for row in rows):
            print(row.title, *(f"{row.counts[column]:14}" for column in COLUMNS), flush=True)
            totals += row.counts
            differences += row.differences
            vectors += row.vectors
    if options.record:
        save_vectors(vectors)
    for trial in sorted(differences, key=lambda trial: len(trial.case))[:10]:
        print(f"\n{trial.case}\n  real:      {trial.real}\n  simulated: {trial.simulated}")
    print(f"\n{totals['cases']} cases: {len(differences)} differ, and Kafka never finishes {totals['hangs']}")
    return 1 if differences or not totals else 0
