"""Compare one real run of each random scenario with the range of its simulated runs under jitter."""

import argparse
from pathlib import Path

from draw import TURNS, draw, family_of
from live.campaign import exit_with

from . import kept, ranges, tables

SIMULATED_SEEDS = 50
EPILOG = """\
Exit status: 0 each figure is inside in 95% of the scenarios; 1 one is not; 2 bad input; 3 anything else.

Examples:
  scripts/conformance --validate                                  # the kept runs; starts no Kafka
  scripts/conformance --validate --record --file mine.jsonl --first 500 --count 24"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/conformance --validate",
        description=__doc__,
        epilog=EPILOG,
        formatter_class=argparse.RawTextHelpFormatter,
    )
    add = parser.add_argument
    add("--file", type=Path, default=kept.FILE, help="of the real runs")
    add("--first", type=int, default=kept.SEEDS.start, metavar="SEED", help="that draws the first scenario")
    add("--count", type=int, default=len(kept.SEEDS), metavar="N", help="of scenarios (%(default)s)")
    add("--seeds", type=int, default=SIMULATED_SEEDS, metavar="N", help="simulated for each (%(default)s)")
    add("--no-jitter", action="store_true", help="simulate without it, to see what it adds")
    add("--record", action="store_true", help="first play on real Kafka those that the file lacks")
    add("--logs", type=Path, metavar="DIR", help="with --record, keep all logs here")
    options = parser.parse_args()
    if options.count < 1 or options.seeds < 1:
        parser.error("--count and --seeds take a positive number")
    if options.logs and not options.record:
        parser.error("--logs needs --record")
    if not options.file.parent.is_dir():
        parser.error(f"there is no folder {options.file.parent}")
    return options


def main() -> int:
    options = parse_arguments()
    seeds = range(options.first, options.first + options.count)
    if options.record:
        kept.record(options.file, seeds, options.logs)
    lines, trials = kept.load(options.file, seeds), []
    for place, seed in enumerate(seeds):
        scenario, run = draw(seed), lines[place]["runs"][0]
        summaries = ranges.simulate(scenario, run, options.seeds, 0 if options.no_jitter else "typical")
        next_of_family = lines[(place + len(TURNS)) % len(lines)]["runs"][0]
        fits, control = (ranges.fits(scenario, each, summaries) for each in (run, next_of_family))
        trials.append(tables.Trial(scenario["name"], family_of(seed), fits, control))
    for part in (tables.figure_table, tables.family_table, tables.miss_list):
        print(*part(trials), sep="\n", end="\n\n")
    print(
        f"Runs that were repeated, as the machine fell behind: {sum(each['starved_runs'] for each in lines)}."
    )
    short = tables.short_of_target(trials)
    print(f"Figures that are inside in under {tables.TARGET:.0%}: {', '.join(short) or 'none'}.")
    return int(bool(short))


if __name__ == "__main__":
    exit_with(main)
