"""compare and sweep show the judge's verdicts, and say where a pass did not make the test."""

import json
import unittest

from studies import TINY, StudyTest
from support import NO_PICTURES

FLAPS = {
    "duration": "30m",
    "warmup": "2m",
    "topics": {"orders": {"partitions": 8, "rate": 40}},
    "consumers": {
        "app": {
            "count": 8,
            "processing": "60ms",
            "commit": "sync",
            "config": {"auto.offset.reset": "earliest"},
            "autoscale": {"min": 1, "max": 8, "lag_threshold": 100, "startup": "30s"},
        }
    },
}
# A full batch of 1,000 takes 100 s, and the traffic fills none.
QUIET = {
    "duration": "4m",
    "topics": {"orders": {"partitions": 2, "rate": 2}},
    "consumers": {
        "app": {
            "count": 2,
            "processing": "100ms",
            "commit": "sync",
            "config": {
                "auto.offset.reset": "earliest",
                "max.poll.interval.ms": 60000,
                "max.poll.records": 1000,
            },
        }
    },
}
NO_TIMEOUTS = ("--slo", "poll_timeouts<=0")


class Verdicts(StudyTest):
    def test_each_case_has_the_verdict_of_run(self):
        self.write(FLAPS, "flaps.json")
        settings = {"flaps": "autoscale/min=1", "calm": "autoscale/min=8", "slow": "processing=250ms"}
        cases = [word for label, setting in settings.items() for word in ("--case", f"{label}: {setting}")]
        found = self.json("compare", "flaps.json", *cases, "--runs", 1, "--out", "out", env=NO_PICTURES)
        runs = [self.json("run", "flaps.json", "--set", setting) for setting in settings.values()]
        codes = [run["verdict_code"] for run in runs]
        self.assertEqual(codes, ["flapping", "healthy", "behind"])
        self.assertEqual([case["verdict_code"] for case in found["cases"]], codes)
        self.assertEqual(
            [case["share_passing"] for case in found["cases"]], [run["keeps_up"] for run in runs]
        )
        for table in ("runs", "cases"):
            self.assertEqual([row["verdict_code"] for row in self.rows(f"out/{table}.csv")], codes)
        self.assertIn('BEHIND: "slow". FLAPPING: "flaps".', found["verdict"])
        self.assertIn("<td>FLAPPING</td><td>HEALTHY</td>", (self.folder / "out/report.html").read_text())

    def test_each_point_has_it_also_after_a_merge(self):
        self.write(FLAPS, "flaps.json")
        sweep = ["sweep", "flaps.json", "--vary", "autoscale/min=1,8", "--out", "out"]
        self.assertIn("The worst run is FLAPPING at 1 point", self.unwrapped(*sweep, env=NO_PICTURES))
        self.assertEqual(self.rows("out/runs.csv")[0]["verdict_code"], "flapping")
        self.assertEqual(
            [point["verdict_code"] for point in self.json("merge", "out")["points"]], ["flapping", "healthy"]
        )

    def test_metric_adds_to_the_usual_ones(self):
        for command in (
            ["compare", "tiny.json", "--case", "a: count=1"],
            ["sweep", "tiny.json", "--vary", "count=1,2"],
            ["sweep", "tiny.json", "--vary", "count=1,2", "--slo", "lost<=0"],
        ):
            metrics = set(self.json("run", "tiny.json")["metrics"])
            usual = metrics & set(self.unwrapped(*command, "--runs", 1).split())
            shown = metrics & set(self.unwrapped(*command, "--runs", 1, "--metric", "consumer_hours").split())
            self.assertTrue(usual)
            self.assertLessEqual(usual | {"consumer_hours"}, shown, command)


class UnfilledBatches(StudyTest):
    def setUp(self):
        super().setUp()
        self.write(QUIET, "quiet.json")

    def test_a_sweep_says_so_and_its_advice_makes_the_test(self):
        sweep = ["sweep", "quiet.json", "--vary", "max.poll.records=50,1000", *NO_TIMEOUTS]
        for found in (self.json(*sweep, "--out", "out", env=NO_PICTURES), self.json("merge", "out")):
            self.assertEqual(
                [(point["verdict"], point["untested"]) for point in found["points"]],
                [("passes", False), ("passes", True)],
            )
            self.assertIn("no batch filled", found["verdict"])
        [caveat] = found["caveats"]
        self.assertEqual(caveat["where"], ["max.poll.records=1000"])
        fullest = int(self.rows("out/runs.csv")[1]["fullest_batch"])
        self.assertTrue(0 < fullest < 50, fullest)
        self.assertIn(f"held {fullest} of 1,000 records", caveat["text"])
        advice = caveat["text"].partition("To test it, use ")[2].rstrip(".").split()
        tested = self.json(*sweep, *advice)
        self.assertEqual([point["verdict"] for point in tested["points"]], ["passes", "fails"])
        self.assertEqual(tested["caveats"], [])

    def test_a_safe_batch_is_mentioned_if_the_question_is_about_batches(self):
        safe = ["sweep", "quiet.json", "--set", "max.poll.records=200", "--vary"]
        self.assertIn("No batch filled at 2 points", self.unwrapped(*safe, "max.poll.interval.ms=1m,2m"))
        self.assertNotIn("batch", self.unwrapped(*safe, "count=1,2"))

    def test_so_do_compare_and_run(self):
        found = self.json("compare", "quiet.json", "--case", "small: max.poll.records=20", "--runs", 2)
        self.assertEqual([caveat["where"] for caveat in found["caveats"]], [["as written"]])
        self.assertIn("No batch filled", self.unwrapped("run", "quiet.json", *NO_TIMEOUTS))
        self.assertIn("No batch filled", " ".join(self.json("run", "quiet.json", *NO_TIMEOUTS)["warnings"]))
        self.assertNotIn(
            "No batch", self.unwrapped("run", "quiet.json", "--set", "processing=1ms", *NO_TIMEOUTS)
        )


class NewTargets(StudyTest):
    def test_saved_runs_too_close_to_one_are_played_again_or_named(self):
        self.write(TINY | {"duration": "10m", "warmup": "30s"}, "long.json")
        sweep = ["sweep", "long.json", "--runs", 4]
        self.rebalsim(*sweep, "--out", "out", env=NO_PICTURES)
        saved = self.rows("out/runs.csv")
        target = ["--slo", f"latency_p99_s<={saved[1]['latency_p99_s']}", "--share", "1%"]
        fresh = self.json(*sweep, *target)
        self.assertNotEqual(fresh["points"], self.json("merge", "out", *target)["points"])
        self.assertEqual(self.json(*sweep, *target, "--out", "out", env=NO_PICTURES), fresh)
        self.assertEqual(self.rows("out/runs.csv"), saved)
        self.assertIn("too close to latency_p99_s", json.dumps(self.json("merge", "out")["caveats"]))


if __name__ == "__main__":
    unittest.main()
