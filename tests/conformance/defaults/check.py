"""Asks real clients and brokers for their settings and defaults, and holds rebalsim's tables against them."""

import argparse

from toolchain import built_program

from defaults import real, reported, table


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/conformance --defaults",
        description=__doc__,
        epilog="example: scripts/conformance --defaults --record",
    )
    parser.add_argument("--record", action="store_true", help="also replace the copy that scripts/test reads")
    options = parser.parse_args(arguments)
    program = built_program("tests/conformance/defaults/simulated-defaults")
    families = real.ask_all()
    if options.record:
        reported.save(families)
    found = table.differences(program, families)
    if families != reported.load():
        found.append(f"{reported.FILE.name} is not what the releases report now; run again with --record")
    for family, reports in families.items():
        print(f"{family}: {len(reports)} releases, {sum(map(len, reports.values()))} reported settings")
    print(*found, f"{len(found)} differences", sep="\n")
    return 1 if found else 0
