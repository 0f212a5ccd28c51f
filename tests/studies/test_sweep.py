import contextlib
import math
import os
import pty
import statistics
import subprocess
import sys
import unittest

from studies import StudyTest
from support import PROGRAM, SANITIZED, sets

T_975_WITH_19_DEGREES = 2.093024


class Sweep(StudyTest):
    COSTLY = True

    def values(self, vary):
        points = self.json("sweep", "tiny.json", "--vary", vary)["points"]
        return [value for point in points for value in point["values"].values()]

    def test_lists_and_ranges(self):
        exponential = '{"distribution": "exponential", "mean": "5ms"}'
        for vary, values in {
            "count=1:3": ["1", "2", "3"],
            "count=1:10:4": ["1", "5", "9", "10"],
            "count=1:2,2:4:2,7": ["1", "2", "4", "7"],
            "rate=0.1:0.4:0.1": ["0.1", "0.2", "0.3", "0.4"],
            "rate=*1:*2:0.5": ["*1", "*1.5", "*2"],
            "max.poll.records=1:1000:x10": ["1", "10", "100", "1000"],
            "max.poll.records=1:4:x1.3": ["1", "2", "3", "4"],
            "session.timeout.ms=30s:1m:15s": ["30s", "45s", "60s"],
            "processing=250us:1ms:x2": ["250us", "500us", "1000us"],
            "client=0.10.2,2.3.0": ["0.10.2", "2.3.0"],
            f"processing=1ms,{exponential}": ["1ms", exponential],
        }.items():
            with self.subTest(vary):
                self.assertEqual(self.values(vary), values)

    def test_each_row_is_the_run_of_its_settings_and_seed(self):
        strategy = "partition.assignment.strategy"
        grid = ["--vary", "count=1,3", "--vary", f"{strategy}=RangeAssignor,StickyAssignor+RangeAssignor"]
        self.rebalsim(
            "sweep", "tiny.json", *grid, "--runs", 2, "--seed", 7, "--metric", "lost", "--out", "out"
        )
        rows = self.rows("out/runs.csv")
        self.assertEqual([row["seed"] for row in rows], ["7", "8"] * 4)
        self.assertEqual([row["count"] for row in rows], ["1"] * 4 + ["3"] * 4)
        for row in rows:
            changes = sets(f"count={row['count']}", f"{strategy}={row[strategy]}")
            metrics = self.json("run", "tiny.json", *changes, "--seed", row["seed"])["metrics"]
            self.assertEqual({name: float(row[name]) if row[name] else None for name in metrics}, metrics)

    def test_the_table_by_point_sums_up_the_runs(self):
        gc = 'gc={"every": {"distribution": "exponential", "mean": "4m"}, "pause": "12s"}'
        self.rebalsim("sweep", "group.json", *sets(gc, "rate=40"), "--runs", 20, "--out", "out")
        runs, (point,) = self.rows("out/runs.csv"), self.rows("out/points.csv")
        values = [float(run["produced"]) for run in runs]
        mean = statistics.mean(values)
        half = T_975_WITH_19_DEGREES * statistics.stdev(values) / math.sqrt(20)
        p5, *_, p95 = statistics.quantiles(values, n=20, method="inclusive")
        wanted = {"mean": mean, "low": mean - half, "high": mean + half, "p5": p5, "p95": p95}
        for figure, value in (wanted | {"p50": statistics.median(values), "max": max(values)}).items():
            self.assertAlmostEqual(float(point[f"produced_{figure}"]), value, places=3, msg=figure)
        rebalanced = sum(run["rebalances"] != "0" for run in runs)
        self.assertTrue(0 < rebalanced < 20)
        self.assertAlmostEqual(float(point["share_with_rebalance"]), rebalanced / 20)

    def test_durations_and_factors_are_also_numbers(self):
        grid = ["--vary", "session.timeout.ms=30s,1m,20000,null", "--vary", "rate=*1.5", "--vary", "count=2"]
        self.rebalsim("sweep", "tiny.json", *grid, "--runs", 1, "--out", "out")
        for table in "runs", "points":
            rows = self.rows(f"out/{table}.csv")
            self.assertEqual(
                [row["session.timeout.ms (ms)"] for row in rows], ["30000", "60000", "20000", ""]
            )
            self.assertEqual(list(rows[0].items())[-1], ("rate (factor)", "1.5"))
        find = ["--find", "session.timeout.ms=30s:40s:10s", "--slo", "lost<=0", "--runs", 1]
        self.rebalsim("plan", "tiny.json", *find, "--out", "plan")
        rows = self.rows("plan/values.csv")
        self.assertEqual([row["session.timeout.ms (ms)"] for row in rows[:2]], ["30000", "40000"])

    def test_a_refused_point_is_marked_and_the_rest_go_on(self):
        self.rebalsim("sweep", "tiny.json", "--vary", "heartbeat.interval.ms=45s,3s", "--out", "out")
        refused, played = self.rows("out/runs.csv")
        self.assertEqual((refused["status"], refused["produced"], played["status"]), ("refused", "", "ok"))
        self.assertIn("must be below session.timeout.ms", refused["refusal"])
        self.assertEqual([point["verdict"] for point in self.rows("out/points.csv")], ["refused", "passes"])

    def test_the_same_bytes_for_any_jobs(self):
        command = ["sweep", "tiny.json", "--vary", "rate=5000,1,50", "--runs", 60, "--metric", "lag_max"]
        for jobs in (1, 7):
            self.rebalsim(*command, "--jobs", jobs, "--out", jobs)
        self.assertEqual(self.files("1"), self.files("7"))
        self.assertEqual(self.json(*command), self.json(*command, "--out", "7"))

    def test_writes_nothing_without_out_and_exits_1_when_no_point_passes(self):
        found = self.json("sweep", "tiny.json", "--vary", "count=1,2", "--slo", "rebalances<=0", status=1)
        self.assertEqual(found["points_passing"], 0)
        self.assertEqual(sorted(os.listdir(self.folder)), ["group.json", "tiny.json"])

    def test_a_waiting_record_counts_against_a_latency_target(self):
        stuck = 'events=[{"at": "75s", "do": "crash", "who": "app-0"}]'
        command = ["sweep", "group.json", *sets(stuck), "--runs", 1, "--slo", "latency_max_s<=3"]
        (point,) = self.json(*command, "--out", "out", status=1)["points"]
        self.assertLess(point["metrics"]["latency_max_s"]["max"], 3)

    def test_shows_progress_on_a_terminal(self):
        ours, theirs = pty.openpty()
        command = [PROGRAM, "sweep", "tiny.json", "--runs", "10000000", "--jobs", "1"]
        shown = b""
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=theirs) as sweep:
            os.close(theirs)
            with contextlib.suppress(OSError):
                while b"left" not in shown:
                    shown += os.read(ours, 1000)
            sweep.kill()
        os.close(ours)
        self.assertRegex(shown.decode(), r"\] +\d+%, \d.* left")

    @unittest.skipIf(SANITIZED, "the sanitizer holds freed memory back")
    def test_memory_does_not_grow_with_the_runs(self):
        # A fresh parent, since a child starts with its parent's peak.
        measure = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=-3, check=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )

        def peak(runs):
            sweep = [PROGRAM, "sweep", "tiny.json", "--set", "duration=1ms", "--runs", runs, "--out", runs]
            return int(subprocess.check_output([sys.executable, "-c", measure, *sweep], cwd=self.folder))

        self.assertLess(peak("30000"), 1.1 * peak("10000"))

    def test_bad_input(self):
        for words, flags in [
            ("needs --vary or --runs", []),
            ("then = and its values", ["--vary", "count"]),
            ("a value is empty", ["--vary", "count=1,,2"]),
            ('the nearest is "count"', ["--vary", "cuont=1,2"]),
            ("runs backwards", ["--vary", "count=5:1:1"]),
            ("step must be above 0", ["--vary", "count=1:5:0"]),
            ("takes whole numbers", ["--vary", "count=1:5:0.5"]),
            ("starts above 0", ["--vary", "rate=0:8:x2"]),
            ("give the range a step", ["--vary", "processing=1s:9s"]),
            ("give the step a unit", ["--vary", "processing=1s:9s:2"]),
            ("varied twice", ["--vary", "count=1", "--vary", "count=2"]),
            ("same seeds", ["--vary", "seed=1,2"]),
            ("every point is refused", ["--vary", "count=-1,0"]),
            ("limit of 100,000 values", ["--vary", "rate=0:1e300:1"]),
            ("limit of 100,000,000 runs", ["--vary", "rate=1:2000", "--runs", 100000]),
            ("I from 0 to N-1", ["--runs", 2, "--shard", "2/2"]),
            ("--share 95", ["--runs", 2, "--share", 95]),
            ("unknown metric", ["--runs", 2, "--metric", "lag"]),
        ]:
            with self.subTest(words):
                self.refused(words, "sweep", "tiny.json", *flags, "--out", "out")
                self.assertFalse((self.folder / "out").exists())


class Cost(StudyTest):
    def test_a_run_is_priced_by_the_timers_that_are_in_force(self):
        large = sets("count=5000", "duration=1d", "rate=0")
        quick = '{"config": {"heartbeat.interval.ms": 1}}'
        deploy = f'events=[{{"at": 0, "do": "deploy", "who": "app", "set": {quick}}}]'
        for kind, changes in [
            ("heartbeats", ["group.protocol=consumer", "group.consumer.heartbeat.interval.ms=1"]),
            ("heartbeats", [deploy]),
            ("metadata refreshes", ["client=librdkafka-2.6", "topic.metadata.refresh.interval.ms=1"]),
        ]:
            with self.subTest(changes):
                self.refused(f"mostly {kind}", "run", "tiny.json", *large, *sets(*changes))
        no_timer = ["client=librdkafka-2.6", "auto.commit.interval.ms=0", "duration=366d", "count=40000"]
        self.refused("mostly heartbeats", "run", "tiny.json", *sets(*no_timer))


if __name__ == "__main__":
    unittest.main()
