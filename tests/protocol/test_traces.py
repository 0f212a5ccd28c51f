"""Each case in a *.trace file is a rule of Kafka, a scenario, and the trace that the rule demands.

    == the rule
    { scenario JSON }
    show PATTERN
        3.0 a line of `run --verbose` that matches the pattern, its time to a tenth of a second

Unless it says otherwise, a scenario runs for 60 s on an idle topic "t" of 2 partitions, with clients 3.9
that use their names as client ids and read from the earliest offset. Under "all" go the fields of every
consumer. Lines whose times round alike may come in any order.
"""

import json
import re
import unittest
from pathlib import Path

from support import ProgramTest


def complete(scenario):
    common = scenario.pop("all", {})
    for name, entry in scenario["consumers"].items():
        config = {"client.id": "{name}", "auto.offset.reset": "earliest"}
        config |= common.get("config", {}) | entry.get("config", {})
        scenario["consumers"][name] = {"client": "3.9"} | common | entry | {"config": config}
    cluster = {"version": "3.9", "latency": "500us"} | scenario.get("cluster", {})
    return {"duration": "60s", "topics": {"t": {"partitions": 2}}} | scenario | {"cluster": cluster}


def in_order(lines):
    moments = [line.strip().split(" ", 1) for line in lines]
    return [
        f"{time:.1f} {text}" for time, text in sorted((round(float(time), 1), text) for time, text in moments)
    ]


class Traces(ProgramTest):
    maxDiff = None

    def test_traces(self):
        cases = [
            case
            for path in sorted(Path(__file__).parent.glob("*.trace"))
            for case in path.read_text().split("== ")[1:]
        ]
        self.assertGreater(len(cases), 30)
        for case in cases:
            rule, scenario, pattern, expected = re.fullmatch(
                r"(.*?)\n(\{.*\})\nshow (.*?)\n(.*)", case, re.S
            ).groups()
            with self.subTest(rule.splitlines()[0]):
                name = self.write(complete(json.loads(scenario)))
                trace = self.rebalsim("run", name, "--exact", "--verbose").stdout.split("\n\n")[0]
                shown = [line for line in trace.splitlines() if re.search(pattern, line)]
                shown = [re.sub(r" (leader=\S+|broker=\d+$)", "", line) for line in shown]
                self.assertEqual(
                    "\n".join(in_order(shown)), "\n".join(in_order(expected.strip().splitlines()))
                )


if __name__ == "__main__":
    unittest.main()
