import math
import re
import statistics
import unittest

from studies import StudyTest

T_975_WITH_9_DEGREES = 2.262157


class Compare(StudyTest):
    def test_differences_are_paired_by_seed(self):
        cases = ["--case", "six:", "--case", "four: count=4 max.poll.records=50"]
        found = self.json("compare", "group.json", *cases, "--runs", 10, "--seed", 5, "--out", "out")
        rows = self.rows("out/runs.csv")
        six, four = rows[:10], rows[10:]
        self.assertEqual([row["seed"] for row in four], [str(seed) for seed in range(5, 15)])
        self.assertEqual([row["produced"] for row in six], [row["produced"] for row in four])
        self.assertGreater(len({row["produced"] for row in six}), 1)

        pairs = [float(b["latency_p99_s"]) - float(a["latency_p99_s"]) for a, b in zip(six, four)]
        half = T_975_WITH_9_DEGREES * statistics.stdev(pairs) / math.sqrt(10)
        difference = found["cases"][1]["differences"]["latency_p99_s"]
        self.assertAlmostEqual(difference["low"], statistics.mean(pairs) - half, places=5)
        self.assertAlmostEqual(difference["high"], statistics.mean(pairs) + half, places=5)
        self.assertGreater(difference["low"], 0)
        self.assertEqual(found["cases"][1]["differences"]["produced"]["high"], 0)
        self.assertIn('"four" takes latency_p99_s from', found["verdict"])

    def test_one_case_is_set_against_the_scenario_as_written(self):
        found = self.json("compare", "sticky-duplicate", "--case", "fixed: client=2.3.0", "--runs", 3)
        doubled = {case["label"]: case["metrics"]["double_assigned"]["mean"] for case in found["cases"]}
        self.assertEqual(doubled, {"as written": 1, "fixed": 0})

    def test_the_same_case_twice_makes_no_difference(self):
        done = self.rebalsim("compare", "tiny.json", "--case", "a:", "--case", "b:")
        self.assertIn("no clear difference", done.stdout)

    def test_a_value_may_be_json_with_spaces(self):
        case = 'slow: processing={"distribution": "exponential", "mean": "20ms"} count=1'
        self.assertEqual(len(self.json("compare", "tiny.json", "--case", case)["cases"][1]["set"]), 2)

    def test_timelines_share_one_scale(self):
        cases = ["--case", "calm:", "--case", "long: duration=20s backlog=900"]
        self.rebalsim("compare", "tiny.json", *cases, "--runs", 2, "--out", "out")
        scripts = [(self.folder / f"out/timeline-{n}.gp").read_text() for n in (1, 2)]
        first, second = (re.findall(r"set [xy]range \[.*:([\d.]+)\]", script) for script in scripts)
        self.assertEqual(first, second)
        seconds, _pods, _latency, lag = map(float, first)
        self.assertEqual(seconds, 20)
        self.assertGreater(lag, 900)

    def test_no_interval_of_a_metric_runs_below_zero(self):
        command = ["compare", "tiny.json", "--case", "one: count=1", "--runs", 2, "--metric", "unprocessed"]
        command += ["--set", "processing=80ms"]
        means = self.rebalsim(*command).stdout.partition("Differences")[0]
        for case in self.json(*command)["cases"]:
            self.assertEqual(case["metrics"]["unprocessed"]["low"], 0)
        self.assertRegex(means, r"unprocessed( +[\d.]+ \(0 to [\d.]+\)){2}\n")
        for mean, half in re.findall(r"([\d.]+) ± ([\d.]+)", means):
            self.assertLessEqual(float(half), float(mean))

    def test_exits_1_when_no_case_meets_the_targets(self):
        command = ["compare", "tiny.json", "--case", "one: count=1", "--runs", 2, "--slo"]
        self.assertEqual(self.json(*command, "rebalances<=0", status=1)["cases"][1]["verdict"], "fails")
        self.assertEqual(self.json(*command, "rebalances<=5")["cases"][1]["verdict"], "passes")

    def test_bad_input(self):
        for words, flags in [
            ("needs a --case", []),
            ("LABEL: KEY=VALUE", ["--case", "count=3"]),
            ("the label is empty", ["--case", ": count=3"]),
            ("an earlier case has that label", ["--case", "a:", "--case", "a: count=1"]),
            ('the nearest is "count"', ["--case", "a: cuont=3"]),
            ("refuses to start", ["--case", "a: heartbeat.interval.ms=1m"]),
            ("share their seeds", ["--case", "a: seed=3"]),
            ("--runs 0", ["--case", "a:", "--runs", 0]),
        ]:
            with self.subTest(words):
                self.refused(words, "compare", "tiny.json", *flags, "--out", "out")
                self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
