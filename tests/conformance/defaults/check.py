"""Asks real clients and brokers for their settings and defaults, and holds rebalsim's tables against them."""

import argparse
import subprocess
from pathlib import Path

from defaults import real, reported, table

BUILD = Path(__file__).resolve().parents[3] / "build"
PROGRAM = Path("tests/conformance/defaults/simulated-defaults")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/conformance --defaults",
        description=__doc__,
        epilog="example: scripts/conformance --defaults --record",
    )
    parser.add_argument("--record", action="store_true", help="also replace the copy that scripts/test reads")
    options = parser.parse_args(arguments)
    subprocess.run(["ninja", "-C", BUILD, PROGRAM], check=True, stdout=subprocess.DEVNULL)
    families = real.ask_all()
    if options.record:
        reported.save(families)
    found = table.differences(BUILD / PROGRAM, families)
    if families != reported.load():
        found.append(f"{reported.FILE.name} is not what the releases report now; run again with --record")
    for family, reports in families.items():
        print(f"{family}: {len(reports)} releases, {sum(map(len, reports.values()))} reported settings")
    print(*found, f"{len(found)} differences", sep="\n")
    return 1 if found else 0
