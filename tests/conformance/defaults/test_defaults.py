"""The tables against what real releases reported, which `scripts/conformance --defaults --record` kept."""

import sys
import unittest
from pathlib import Path

from defaults import reported, table

PROGRAM = Path(sys.argv.pop()).resolve()


class Defaults(unittest.TestCase):
    def test_tables_say_what_releases_reported(self) -> None:
        families = reported.load()
        self.assertEqual(set(families), {"client", "broker", "librdkafka"})
        self.assertEqual(table.differences(PROGRAM, families), [])

    def test_each_kind_of_difference_is_seen(self) -> None:
        report = reported.load()["client"]["2.2.2"]
        report |= {"session.timeout.ms": "9", "group.instance.id": "", "new.setting": "1"}
        del report["fetch.min.bytes"]
        self.assertCountEqual(
            table.differences(PROGRAM, {"client": {"2.2.2": report, "2.9.0": report}}),
            [
                "client: session.timeout.ms is '9', not '10000' in 2.2.2",
                "client: fetch.min.bytes does not exist in 2.2.2",
                "client: group.instance.id exists in 2.2.2",
                "client: new.setting is unknown to rebalsim in 2.2.2",
                "client: rebalsim refuses this release in 2.9.0",
            ],
        )


if __name__ == "__main__":
    unittest.main()
