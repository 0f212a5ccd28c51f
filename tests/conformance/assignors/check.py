"""Feeds seeded random groups to the real assignors of Kafka and of other libraries, and to rebalsim's."""

import argparse
import contextlib
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import maven
from toolchain import BUILD, QUIET_JAVA, built_program, compile_java, numbers_of

from assignors import libraries
from assignors.cases import NO_RESULT, ROUNDS, History, LibraryHistory, is_of_kafka, play_histories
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
COLUMNS = "cases,equal,same figures,within range,differs,unequal topics,double claim".split(",")
COLUMNS += ["duplicates", "throws", "hangs", "crashes"]
RERUNS = 200  # at most, of a case whose real result varies and has not yet been matched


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
        for release in filter(is_of_kafka, options.releases or releases):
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
    for release, listed in libraries.RELEASES.items():
        assignors = [name for name in listed if options.only in name]
        if assignors and (
            not options.releases or {release, release.rpartition("-")[0]} & {*options.releases}
        ):
            yield release, assignors


def row_of(options: argparse.Namespace, trials: list[Trial]) -> Row:
    assignor, release = trials[0].case.split()[:2]
    counts = Counter(trait for trial in trials for trait in trial.traits())
    differences = [trial for trial in trials if not trial.agrees() and trial.real not in NO_RESULT]
    vectors = choose_vectors(BUILD / PROGRAM, trials, neighbours(assignor, release)) if options.record else []
    return Row(f"{assignor:20}{release:20}", counts, differences, vectors)


def rerun_until_matched(command: list[str], trials: list[Trial]) -> None:
    for run in range(1, RERUNS + 1):
        trials = [trial for trial in trials if trial.real not in NO_RESULT and not trial.agrees()]
        if not trials:
            return
        results = libraries.assign(command, [trial.case for trial in trials], run)
        for trial, result in zip(trials, results, strict=True):
            trial.reruns.append(result)


def play(options: argparse.Namespace, job: tuple[str, list[str], list[str]]) -> list[Row]:
    """`job` ends with the command that runs a library's assignors, which is empty for Kafka."""
    release, assignors, command = job
    rows = []
    with contextlib.ExitStack() as stack:
        assign: Callable[[list[str]], list[str]] = partial(libraries.assign, command)
        if is_of_kafka(release):
            java = Java(jars_of(release, assignors[0].startswith("server-")))
            assign = stack.enter_context(contextlib.closing(java)).assign
        for assignor in assignors:
            kind = History if is_of_kafka(release) else LibraryHistory
            histories = [kind(assignor, release, seed) for seed in range(-(-options.cases // ROUNDS))]
            trials = simulate(BUILD / PROGRAM, play_histories(histories, assign))
            if command and libraries.varies(assignor, release):
                rerun_until_matched(command, trials)
            rows.append(row_of(options, trials))
    return rows


def neighbours(assignor: str, release: str) -> list[str]:
    releases = BROKERS if assignor.startswith("server-") else CLIENTS
    if not is_of_kafka(release):
        library = release.rpartition("-")[0]
        releases = [
            name for name, has in libraries.RELEASES.items() if name.startswith(library) and assignor in has
        ]
    if release not in releases:
        return []
    place = releases.index(release)
    return releases[max(place - 1, 0) : place] + releases[place + 1 : place + 2]


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/conformance --assignors",
        description=__doc__,
        epilog="example: scripts/conformance --assignors --only sticky --cases 20000 2.8.0 3.9.2",
    )
    add = parser.add_argument
    add(
        "releases",
        nargs="*",
        metavar="RELEASE",
        help="exact ones of Kafka, or libraries such as sarama (default: both sides of every change)",
    )
    add("--cases", type=int, default=1000, metavar="N", help="for each assignor and release (default: 1000)")
    add(
        "--only",
        default="",
        metavar="TEXT",
        help=f"those with this in their name: {', '.join(FIRST_RELEASE)}",
    )
    add(
        "--record", action="store_true", help="also replace these releases' vectors, which scripts/test reads"
    )
    options = parser.parse_args(arguments)
    if options.record and options.only:
        parser.error("the vectors cover every assignor of a release: drop --only")
    if options.cases < 1:
        parser.error("--cases takes a number from 1")
    names = list(dict.fromkeys(release.rpartition("-")[0] for release in libraries.RELEASES))
    for release in options.releases:
        is_exact = release.count(".") >= 2 and all(part.isdecimal() for part in release.split("."))
        if not is_exact and release not in (*names, *libraries.RELEASES):
            parser.error(
                f"{release} is neither an exact release, such as 3.9.2, nor one of {', '.join(names)}"
            )
    return options


def main(arguments: list[str]) -> int:
    options = parse_arguments(arguments)
    built_program(PROGRAM)
    jobs = [
        (release, assignors, [] if is_of_kafka(release) else libraries.command_of(release))
        for release, assignors in plan(options)
    ]
    if any(is_of_kafka(release) for release, _, _ in jobs):
        compile_java(HERE.glob("*.java"), CLASSES, "-Xlint:all", "-Werror")
    print(
        f"{'assignor':20}{'release':20}", *(f"{column:>{len(column) + 1}}" for column in COLUMNS), flush=True
    )
    totals: Counter[str] = Counter()
    differences: list[Trial] = []
    vectors: list[Trial] = []
    with ProcessPoolExecutor() as pool:
        for row in (row for rows in pool.map(partial(play, options), jobs) for row in rows):
            print(row.title, *(f"{row.counts[column]:{len(column) + 1}}" for column in COLUMNS), flush=True)
            totals += row.counts
            differences += row.differences
            vectors += row.vectors
    if options.record:
        save_vectors(vectors)
    for trial in sorted(differences, key=lambda trial: len(trial.case))[:10]:
        print(f"\n{trial.case}\n  real:      {trial.real}\n  simulated: {trial.simulated}")
    failures = totals["hangs"] + totals["crashes"]
    print(
        f"\n{totals['cases']} cases: {len(differences)} differ; the real one hangs or crashes in {failures}"
    )
    return 1 if differences or not totals else 0
