import itertools
import unittest

from studies import StudyTest
from support import NO_PICTURES, sets

P99 = ["--slo", "latency_p99_s<=2"]

# Near full load, it takes this long to work off what arrived while the group formed.
LONG = "duration=6m"

# 50 records a batch, and a backlog that keeps batches full.
BATCHES = {
    "duration": "10m",
    "topics": {"orders": {"partitions": 1, "rate": 1, "backlog": 1000}},
    "consumers": {
        "app": {
            "processing": "100ms",
            "commit": "sync",
            "config": {
                "auto.offset.reset": "earliest",
                "max.poll.interval.ms": 20000,
                "max.poll.records": 50,
            },
        }
    },
}


def ranges(passes_by_value):
    runs = [list(run) for passes, run in itertools.groupby(passes_by_value, passes_by_value.get) if passes]
    return [[run[0], run[-1]] for run in runs]


class Plan(StudyTest):
    COSTLY = True

    def plan(self, find, *flags, scenario="group.json", runs=3, status=0):
        return self.json("plan", scenario, "--find", find, "--runs", runs, *flags, status=status)

    def test_agrees_with_a_brute_force_sweep(self):
        """The target lies within the spread of the runs at 4 consumers, so the share decides."""
        slower = ["--exact", *sets("rate=45", "processing=*8")]
        self.rebalsim(
            "sweep",
            "group.json",
            "--vary",
            "count=1:8",
            "--runs",
            10,
            *slower,
            "--out",
            "out",
            env=NO_PICTURES,
        )
        rows = [row for row in self.rows("out/runs.csv") if row["status"] == "ok"]
        limit = sorted(float(row["judged_latency_p99_s"]) for row in rows if row["count"] == "4")[6] + 1e-9
        answers = []
        for needed in (7, 8):
            met = [int(row["count"]) for row in rows if float(row["judged_latency_p99_s"]) <= limit]
            found = self.plan(
                "count=1:8", "--slo", f"latency_p99_s<={limit}", "--share", needed / 10, *slower, runs=10
            )
            self.assertEqual(found["feasible"], ranges({n: met.count(n) >= needed for n in range(1, 9)}))
            answers.append(found["feasible"])
        self.assertNotEqual(*answers)

    def test_count_undisturbed_and_with_one_down(self):
        found = self.plan("count=1:8", *P99, runs=1)
        self.assertEqual((found["feasible"], found["feasible_one_down"]), ([[4, 8]], [[5, 8]]))
        self.assertEqual(found["recommended"], 5)
        below = {"value": 3, "fails": ["lag_grows", "latency_p99_s<=2"]}
        self.assertEqual(found["binding"], [{"below": below, "above": None}])
        self.assertAlmostEqual(found["rule_of_thumb"]["limit"], 3.2)
        self.assertEqual(found["crash"]["metrics"]["session_expiries"]["min"], 1)
        self.assertEqual(self.plan("count=4:6", *P99, runs=1)["feasible_one_down"], [[5, 6]])

    def test_one_down_is_one_process_of_several_entries(self):
        second = 'consumers/more={"processing": "8ms", "config": {"auto.offset.reset": "earliest"}}'
        found = self.plan("count=1:4", *P99, *sets(second, "rate=250"), runs=1)
        self.assertEqual((found["feasible"], found["feasible_one_down"]), ([[2, 4]], [[2, 4]]))

    def test_a_count_that_the_run_overrides_is_refused_or_warned_of(self):
        scale = sets('events=[{"at": "2s", "do": "scale", "who": "app", "count": 3}]')
        target = ["--slo", "lost<=0", "--runs", 1]
        for key in "count", "consumers/app/count":
            self.refused("events/0/count", "plan", "tiny.json", *scale, "--find", f"{key}=1:4", *target)
        for study in ["sweep", "--vary", "count=1:2"], ["compare", "--case", "one: count=1"]:
            said = self.rebalsim(*study, "tiny.json", *scale, *target).stderr
            self.assertEqual(said.count("only the size at the start"), 1)
        self.plan("count=1:2", *scale, *sets("events/0/at=10s"), *target[:2], scenario="tiny.json", runs=1)
        found = self.plan("events/0/count=1:3", *scale, *target[:2], scenario="tiny.json", runs=1)
        self.assertNotIn("feasible_one_down", found)

    def test_a_size_at_which_processes_die_does_not_pass(self):
        found = self.plan("count=4:6", *P99, *sets("group.max.size=5"), runs=1)
        self.assertEqual(found["binding"][0]["above"], {"value": 6, "fails": ["fatal_error"]})

    def test_a_range_of_percentages(self):
        """Four pods that take 5 s to start are replaced in two waves once two may be added, from 26% on."""
        deploy = '{"at": "10s", "do": "deploy", "who": "app", "startup": "5s", "unavailable": 0}'
        flags = [*sets(f"events=[{deploy}]", "count=4", "duration=1m", "rate=1"), "--slo", "deploy_max_s<=18"]
        found = self.plan("events/0/surge=1%:100%", *flags, scenario="tiny.json", runs=1)
        self.assertEqual((found["unit"], found["feasible"]), ("%", [[26, 100]]))
        swept = self.json("sweep", "tiny.json", "--vary", "events/0/surge=25%:75%:25%", *flags)
        self.assertEqual([point["verdict"] for point in swept["points"]], ["fails", "passes", "passes"])
        self.refused(
            "both ends as percentages", "plan", "tiny.json", "--find", "events/0/surge=1:50%", *flags
        )

    def test_a_bare_number_is_milliseconds_for_any_duration(self):
        found = self.plan("coordinator_load=1:9:4", "--slo", "lost<=0", scenario="tiny.json", runs=1)
        self.assertEqual(found["unit"], "ms")

    def test_partitions_are_a_staircase(self):
        """Four consumers keep up where the busiest holds under 1/3.2 of the partitions."""
        found = self.plan(
            "partitions=1:13",
            "--slo",
            "rebalances<=0",
            *sets("count=4", "rate=100", "processing=*4", LONG),
            runs=1,
        )
        self.assertEqual(found["feasible"], ranges({n: -(-n // 4) * 3.2 < n for n in range(1, 14)}))
        self.assertGreater(len(found["feasible"]), 1)

    def test_a_timeout_can_be_too_short_and_too_long(self):
        events = (
            'events=[{"at": "45s", "do": "pause", "who": "app-0", "for": "12s"},'
            '{"at": "90s", "do": "crash", "who": "app-1"}]'
        )
        flags = [
            *sets(events, "duration=4m", "rate=20"),
            "--slo",
            "session_expiries<=1",
            "--slo",
            "latency_max_s<=30",
        ]
        found = self.plan("session.timeout.ms=1s:2m", *flags, runs=2)
        ((least, greatest),), (binding,) = found["feasible"], found["binding"]
        self.assertTrue(12000 <= least <= 15100 and 24000 <= greatest <= 33000, found["feasible"])
        self.assertEqual(binding["below"]["fails"], ["session_expiries<=1"])
        self.assertEqual(binding["above"]["fails"], ["latency_max_s<=30"])
        self.assertLess(least / binding["below"]["value"], 1.02)
        self.assertTrue(1.15 * least < found["recommended"] < greatest / 1.15)
        self.assertEqual(found["values"][0]["verdict"], "refused")
        self.rebalsim("run", "group.json", *flags, *sets(f"session.timeout.ms={found['recommended']}"))

    def test_finds_a_range_narrower_than_its_grid(self):
        flags = ["--slo", "produced>=5120", "--slo", "produced<=5150", *sets("arrivals=even", "processing=0")]
        ((least, greatest),) = self.plan("rate=100:1000", *flags, scenario="tiny.json", runs=1)["feasible"]
        self.assertEqual((least, greatest), (512, 515))

    def test_growing_lag_never_passes(self):
        ((_, greatest),) = self.plan(
            "rate=25:250", "--slo", "rebalances<=0", *sets(LONG, "processing=*4"), runs=1
        )["feasible"]
        self.assertTrue(700 <= 4 * greatest < 750, greatest)

    def test_lag_that_grows_by_a_cost_for_each_batch_never_passes(self):
        flags = ["--slo", "rebalances<=0", *sets("batch_cost=40ms")]
        found = self.plan("max.poll.records=2:32:x4", *flags, runs=1)
        self.assertEqual(found["feasible"], [[8, 32]])
        self.assertEqual(found["binding"][0]["below"]["fails"], ["lag_grows"])

    def test_stalled_commits_never_pass_and_the_rule_of_thumb_is_beside_the_answer(self):
        scenario = self.write(BATCHES)
        for find, limit, end in [
            ("max.poll.records=1:900", 200, 1),
            ("max.poll.interval.ms=1s:1m", 5000, 0),
            ("processing=10ms:600ms", 400, 1),
        ]:
            with self.subTest(find):
                flags = sets("duration=20m") if find.startswith("processing") else []
                found = self.plan(find, "--slo", "lost<=0", *flags, scenario=scenario, runs=1)
                self.assertAlmostEqual(found["rule_of_thumb"]["limit"], limit)
                self.assertAlmostEqual(found["feasible"][0][end] / limit, 1, delta=0.05)
                self.assertEqual(found["binding"][0][("below", "above")[end]]["fails"], ["commits_stall"])

    def test_says_why_nothing_passes(self):
        command = ["plan", "group.json", "--find", "count=1:4", *P99, *sets("partitions=3"), "--runs", 1]
        found = self.json(*command, "--out", "out", status=1)
        self.assertEqual((found["feasible"], found["recommended"]), ([], None))
        self.assertIn("lag_grows", found["nearest_miss"]["fails"])
        self.assertIn("There are 3 partitions", self.rebalsim(*command, status=1).stdout)
        self.assertTrue((self.folder / "out/plan.png").exists())

    def test_says_which_targets_conflict(self):
        flags = ["--slo", "produced<=150", "--slo", "produced>=250", *sets("arrivals=even")]
        said = self.rebalsim("plan", "tiny.json", "--find", "rate=10:30:5", *flags, status=1).stdout
        self.assertIn("produced<=150 was met as low as 10 and as high as 15", said)
        self.assertIn("produced>=250 was met as low as 25 and as high as 30", said)

    def test_the_same_bytes_for_any_jobs(self):
        for jobs in (1, 5):
            self.plan("count=1:3", "--slo", "lost<=0", "--jobs", jobs, "--out", jobs, scenario="tiny.json")
        self.assertEqual(self.files("1"), self.files("5"))

    def test_bad_input(self):
        for words, flags in [
            ("at least one --slo", ["--find", "count=1:4"]),
            ("one --find", P99),
            ("a range is FROM:TO", ["--find", "count=4", *P99]),
            ("runs backwards", ["--find", "count=4:1", *P99]),
            ('the nearest is "count"', ["--find", "cuont=1:4", *P99]),
            ("every value is refused", ["--find", "heartbeat.interval.ms=1m:2m", *P99]),
            ("unknown metric", ["--find", "count=1:4", "--slo", "p99<=2"]),
        ]:
            with self.subTest(words):
                self.refused(words, "plan", "tiny.json", *flags, "--out", "out")
                self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
