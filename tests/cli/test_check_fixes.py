"""Over random scenarios: each fix that `check` offers ends its finding and raises no other, and `check`
agrees with the verdict of `run`. SCENARIOS=200 in the environment tries more."""

import json
import os
import random
import subprocess
import unittest
from collections import Counter

from random_scenarios import random_scenario, rdkafka_scenario
from support import PROGRAM, SANITIZED, ProgramTest, sets

SCENARIOS = int(os.environ.get("SCENARIOS", 2 if SANITIZED else 5))
FIRST_SEED = int(os.environ.get("FIRST_SEED", 0))
SEVERITIES = ["note", "warning", "error"]
GRAVE = ["double_ownership", "lost", "livelock", "fatal_error", "shut_out", "nothing_processed", "stuck"]
GRAVE += ["unsettled", "behind", "stalled", "skipped"]


def troubled_scenario(seed):
    """Little traffic keeps it quick, and makes records slow enough to pass limits."""
    rng = random.Random(f"check {seed}")
    scenario = (rdkafka_scenario if seed % 2 else random_scenario)(seed, rng.choice([300, 1500]), 2)
    if rng.random() < 0.3:
        deploy = {"at": "70s", "do": "deploy", "who": "app", "startup": rng.choice(["3s", "25s"])}
        scenario["events"].append(deploy | rng.choice([{}, {"strategy": "statefulset"}, {"grace": "2s"}]))
    return scenario


class Fixes(ProgramTest):
    def check(self, *arguments):
        report = json.loads(self.run_anyhow("check", *arguments, "--json"))
        self.assertNotIn("not-simulated", [finding["id"] for finding in report["findings"]])
        return report

    def run_anyhow(self, *arguments):
        """The status says whether there are errors, which varies."""
        done = subprocess.run([PROGRAM, *arguments], cwd=self.folder, capture_output=True, text=True)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return done.stdout

    def assert_sound(self, file, before, finding):
        after = self.check(file, *sets(*finding["set"]))["findings"]
        counts = [Counter(each["id"] for each in findings)[finding["id"]] for findings in (after, before)]
        self.assertLess(*counts, finding)
        for other in after:
            # Whether a run with two fixes happens to end on a backlog or to meet a race is not foreseen,
            # as docs/check.md says.
            if other["id"] in ("catching-up", "close-race") and "shows once" in other["evidence"]:
                continue
            known = [SEVERITIES.index(each["severity"]) for each in before if each["id"] == other["id"]]
            self.assertGreaterEqual(
                max(known, default=-1), SEVERITIES.index(other["severity"]), (finding, other)
            )

    def assert_takeable(self, assignment):
        place, value = assignment.split("=", 1)
        self.assertNotRegex(place, r"/(rate|processing|batch_cost|for|at)$|^duration")
        if place.endswith(".ms") and value != "null":
            self.assertLessEqual(int(value), 3_605_000, assignment)

    def test_fixes_cure_and_verdicts_agree(self):
        offered = 0
        for seed in range(FIRST_SEED, FIRST_SEED + SCENARIOS):
            with self.subTest(seed=seed):
                file = self.write(troubled_scenario(seed))
                report = self.check(file)
                verdict = json.loads(self.run_anyhow("run", file, "--json"))["verdict_code"]
                self.assertEqual(report["verdict_code"], verdict)
                drains = "catching-up" in [finding["id"] for finding in report["findings"]]
                self.assertFalse(verdict in GRAVE and report["passes"] and not drains, verdict)
                for finding in report["findings"]:
                    for assignment in finding["set"]:
                        self.assert_takeable(assignment)
                    if finding["set"]:
                        offered += 1
                        self.assert_sound(file, report["findings"], finding)
        self.assertGreaterEqual(offered, SCENARIOS)


if __name__ == "__main__":
    unittest.main()
