"""Score `rebalsim diagnose` on the logs of random incidents on real Kafka, whose causes are known."""

import argparse
import json
import re
import tempfile
from pathlib import Path

from live.campaign import exit_with
from live.scenario import Json, Refused

from . import kept, layouts, replays, scoring
from .causes import names_of, truth_of

EPILOG = """\
Exit status: 0 no cause is wrong; 1 one is; 2 bad input; 3 anything else.

Examples:
  scripts/conformance --incidents                        # the kept ones; starts no Kafka
  scripts/conformance --incidents --only 'incident-99.' --out logs
  scripts/conformance --incidents --file mine.xz --record 500 18"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/conformance --incidents",
        description=__doc__,
        epilog=EPILOG,
        formatter_class=argparse.RawTextHelpFormatter,
    )
    add = parser.add_argument
    add("--file", type=Path, default=kept.FILE, help="of the incidents")
    add(
        "--record",
        type=int,
        nargs=2,
        metavar=("SEED", "N"),
        help="first play N from that seed on, and add them",
    )
    add("--add", type=Path, metavar="DIR", help="first add the runs that --logs has kept there")
    add("--only", type=re.compile, default=".*", metavar="REGEX", help="score those whose whole name matches")
    add("--out", type=Path, metavar="DIR", help="keep each one's logs and truth in a folder here")
    add("--replays", action="store_true", help="also count how often the replay matches the logs")
    options = parser.parse_args()
    for folder in (options.file.parent, options.add):
        if folder and not folder.is_dir():
            parser.error(f"there is no folder {folder}")
    return options


def lay_out(incident: Json, folder: Path) -> None:
    layout, truth = layouts.write(incident, folder), truth_of(incident)
    told = {key: incident[key] for key in ("group", "began")} | {
        "layout": layout,
        "harms": {cause: sorted(names_of(incident, truth, cause)) for cause in truth.harms},
        "pods": dict(
            zip(layouts.pod_names(incident), (p["slot"] for p in incident["processes"]), strict=True)
        ),
        "scenario": incident["scenario"],
    }
    (folder / "truth.json").write_text(json.dumps(told, indent=1) + "\n")


def main() -> int:
    options = parse_arguments()
    if options.record:
        kept.record(options.file, range(options.record[0], sum(options.record)))
    if options.add:
        kept.add(options.file, options.add)
    chosen = [each for name, each in kept.load(options.file).items() if options.only.fullmatch(name)]
    if not chosen:
        raise Refused(f"{options.file} has no such incident")
    marks: list[scoring.Mark] = []
    matches: list[tuple[str, str]] = []
    with tempfile.TemporaryDirectory(prefix="incidents-") as scratch:
        for incident in chosen:
            folder = (options.out or Path(scratch)) / incident["name"]
            lay_out(incident, folder)
            marks += scoring.marks(incident, folder)
            matches += replays.matches(folder) if options.replays else []
    print(*scoring.report(marks), sep="\n")
    if matches:
        print("", *replays.table(matches), sep="\n")
    return int(any(mark.grade == "wrong" for mark in marks))


if __name__ == "__main__":
    exit_with(main)
