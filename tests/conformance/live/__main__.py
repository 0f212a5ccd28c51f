"""Play scenarios on a real Kafka broker with real clients, and print real beside simulated."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from . import recordings, releases, report, simulator
from .campaign import ATTEMPTS, Outcome, exit_with, note, play_all
from .playable import refuse_unplayable
from .scenario import Json, Refused
from .verdict import COUNTS, SHARES, judge

RECORDED_RUNS = 3
MOST_RUNS = 100
EPILOG = """\
Exit status: 0 they agree; 1 they differ; 2 bad input, or a feature that cannot be played; 3 anything else.

Examples:
  scripts/conformance sticky-duplicate
  scripts/conformance mine.json --set session.timeout.ms=20s --runs 3 --logs logs
  scripts/conformance --recorded --table

scripts/conformance --validate judges random scenarios, and --incidents scores `rebalsim diagnose`.
--assignors and --defaults check those against Kafka's own. Each has its --help."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/conformance",
        description=__doc__,
        epilog=EPILOG,
        formatter_class=argparse.RawTextHelpFormatter,
    )
    add = parser.add_argument
    add(
        "scenarios",
        nargs="*",
        metavar="SCENARIO",
        help="a file or a built-in name; with --record[ed], the name of a kept scenario",
    )
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="as for rebalsim; may be repeated")
    add("--runs", type=int, metavar="N", help=f"real runs of each (1, or {RECORDED_RUNS} with --record)")
    add("--logs", type=Path, metavar="DIR", help="keep all logs here, with a story of each run")
    add("--counts", action="store_true", help="judge only counts, for a machine too busy to keep time")
    add("--table", action="store_true", help="print one row of a Markdown table for each")
    add(
        "--folder",
        type=Path,
        default=recordings.HOME,
        metavar="DIR",
        help="with --record[ed], use DIR/scenarios and DIR/recordings; one run is then enough",
    )
    kept = parser.add_mutually_exclusive_group().add_argument
    kept("--record", action="store_true", help="replace the recordings of these scenarios, or of all")
    kept("--recorded", action="store_true", help="start no Kafka: use the recordings of these, or of all")
    options = parser.parse_args()
    if options.record or options.recorded:
        if options.set or options.counts:
            parser.error(
                "a recording is of the scenario as it stands, and keeps time: drop --set and --counts"
            )
        if unknown := set(options.scenarios) - set(recordings.names(options.folder)):
            parser.error(f"no scenario of this name is in {options.folder / 'scenarios'}: {min(unknown)}")
        options.scenarios = options.scenarios or recordings.names(options.folder)
        if not options.scenarios:
            parser.error(f"there is no scenario in {options.folder / 'scenarios'}")
    elif options.folder != recordings.HOME:
        parser.error("--folder needs --record or --recorded")
    if not options.scenarios:
        parser.error("name a scenario")
    if options.recorded and (options.runs or options.logs):
        parser.error("--recorded plays nothing: drop --runs and --logs")
    if options.runs is None:
        options.runs = RECORDED_RUNS if options.record else 1
    fewest = RECORDED_RUNS if options.record and options.folder == recordings.HOME else 1
    if not fewest <= options.runs <= MOST_RUNS:
        parser.error(f"--runs takes a number from {fewest} to {MOST_RUNS}")
    return options


def load(operand: str, options: argparse.Namespace) -> Json:
    if options.record:
        operand = str(recordings.scenario_path(operand, options.folder))
    scenario = simulator.resolve(operand, options.set)
    if options.record:
        scenario["name"] = Path(operand).stem  # its recording is found by this
    refuse_unplayable(scenario)
    return scenario


def outcomes(options: argparse.Namespace) -> Iterator[Outcome]:
    if options.recorded:
        for name in options.scenarios:
            yield Outcome(recordings.scenario(name, options.folder), recordings.load(name, options.folder))
        return
    scenarios = [load(operand, options) for operand in options.scenarios]
    for scenario in scenarios:
        if releases.substitute(scenario) and options.record:
            raise Refused(f"{scenario['name']}: to record it, name releases that can be had")
    yield from play_all(scenarios, options.runs, options.logs, timed=not options.counts)


def compare(options: argparse.Namespace) -> int:
    agreeing = unfinished = 0
    if options.table:
        print(report.TABLE_HEAD)
    for outcome in outcomes(options):
        name = outcome.scenario["name"]
        if len(outcome.runs) < options.runs:
            note(f"{name}: the machine fell behind {ATTEMPTS} times; try a quieter one, or --counts")
            unfinished += 1
            continue
        if options.record:
            recordings.save(name, outcome.runs, outcome.starved, options.folder)
        verdict = judge(outcome.scenario, outcome.runs)
        if options.counts:
            verdict.rows = [row for row in verdict.rows if row.figure in (*COUNTS, SHARES)]
        agreeing += not verdict.differences()
        print(
            (report.table_row if options.table else report.side_by_side)(name, outcome.runs, verdict),
            flush=True,
        )
    print("\n" * options.table + f"Real and simulated agree in {agreeing} of {len(options.scenarios)}.")
    return 3 if unfinished else int(agreeing < len(options.scenarios))


exit_with(lambda: compare(parse_arguments()))
