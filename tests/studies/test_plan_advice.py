"""What `plan` advises rests on the scenario, on a live pod and on fresh seeds, and it says how sure it is."""

import json
import math
import unittest

from studies import StudyTest
from support import SANITIZED, sets

EARLIEST = {"auto.offset.reset": "earliest", "session.timeout.ms": 10000}

# Each pod can take 10 records a second. When zone a is lost, b and c must take 48 on 36 partitions.
ZONE = {
    "count": 3,
    "processing": "100ms",
    "config": EARLIEST | {"partition.assignment.strategy": "RoundRobinAssignor"},
}
ZONES = {
    "duration": "5m",
    "warmup": "30s",
    "topics": {"t": {"partitions": 36, "rate": 48, "arrivals": "even"}},
    "consumers": {"a": ZONE, "b": ZONE, "c": ZONE},
    "events": [{"at": "40s", "do": "crash", "who": "a"}],
}

# The longest of about 60 records decides, so that every run has its own worst latency.
NOISY = {
    "duration": "20s",
    "warmup": "8s",
    "topics": {"t": {"partitions": 1, "rate": 5}},
    "consumers": {
        "app": {"count": 1, "processing": {"distribution": "exponential", "mean": "50ms"}, "config": EARLIEST}
    },
}

# The load of group.json, in a quarter of the records.
SLOWER = sets("rate=100", "processing=*4")

PAUSE = 'events=[{"at": "45s", "do": "pause", "who": "app-0", "for": "12s"}]'


def some(cases):
    """Each run is slow to set up under the sanitizers, which need only one case to look at."""
    return cases[:1] if SANITIZED else cases


def chance_of_at_least(successes, runs, share):
    return sum(math.comb(runs, n) * share**n * (1 - share) ** (runs - n) for n in range(successes, runs + 1))


class Advice(StudyTest):
    COSTLY = True

    def plan(self, find, *flags, scenario="group.json", runs=1, status=0):
        return self.json("plan", scenario, "--find", find, "--runs", runs, *flags, status=status)

    def test_a_value_that_passes_is_kept_wherever_the_range_ends(self):
        for find, present in some(
            [
                ("partitions=6:48:6", 12),
                ("partitions=18:96:26", 12),
                ("max.poll.records=100:4000:x4", 500),
                ("session.timeout.ms=6s:1m:18s", 10000),
                ("consumers/app/max.poll.interval.ms=1m:2m:1m", 300000),
                ("rate=*0.5:*1.1:0.3", 1),
            ]
        ):
            with self.subTest(find):
                found = self.plan(find, "--slo", "latency_p99_s<=2", *sets("rate=40"))
                self.assertEqual((found["advice"], found["recommended"]), ("keep", present))
                self.assertEqual(found["present"]["verdict_code"], "healthy")

    def test_a_value_that_fails_moves_just_past_the_edge_wherever_the_range_ends(self):
        flags = ["--slo", "session_expiries<=0", *sets(PAUSE, "rate=6")]
        answers = [
            self.plan(f"session.timeout.ms={ends}", *flags) for ends in some(["6s:30s", "1s:4m", "9s:20m"])
        ]
        self.assertEqual(len({found["recommended"] for found in answers}), 1)
        for found in answers:
            self.assertAlmostEqual(found["recommended"] / found["feasible"][0][0], 1.25, delta=0.05)
            self.assertFalse(found["cut_by_range"])

    def test_an_end_that_gets_in_the_way_is_told(self):
        for find, flags, words in [
            (
                "session.timeout.ms=6s:16s:2s",
                ["--slo", "session_expiries<=0", *sets(PAUSE, "rate=6")],
                "ends at 16s",
            ),
            ("count=3:4", ["--slo", "latency_p99_s<=2", *SLOWER], "ends at 4"),
            ("count=6:7", ["--slo", "latency_p99_s<=2", *SLOWER], "starts at 6"),
        ]:
            with self.subTest(find):
                found = self.plan(find, *flags)
                self.assertTrue(found["cut_by_range"])
                self.assertIn(f"The range {words}", found["verdict"])

    def test_partitions_are_never_taken_away(self):
        """Five partitions overload one of four consumers; four and seven do not."""
        found = self.plan("partitions=4:8", "--slo", "lost<=0", *sets("count=4", "partitions=5", "rate=330"))
        self.assertEqual((found["feasible"], found["recommended"]), ([[4, 4], [6, 8]], 7))

    def test_a_range_without_a_limit_gives_no_value_and_a_flattened_tail_is_told(self):
        found = self.plan("processing=1ms:3ms:1ms", "--slo", "latency_p99_s<=2", *sets("rate=24"))
        self.assertEqual((found["advice"], found["recommended"], found["feasible"]), ("any", None, [[1, 3]]))
        self.assertIn("processing=*0.5:*2", found["caveats"][0]["text"])

    def test_values_that_pass_only_while_batches_stay_small_are_told(self):
        """A batch of 4,000 would take 32 s of the 30 s allowed."""
        flags = ["--slo", "poll_timeouts<=0", *sets("max.poll.interval.ms=30s", "rate=40")]
        found = self.plan("max.poll.records=250:4000:x16", *flags)
        self.assertEqual(found["feasible"], [[250, 4000]])
        self.assertIn("No batch filled, and a full one is a danger, as at 4000", found["verdict"])
        self.assertIn("--set backlog=", found["caveats"][0]["text"])

    def test_the_pod_that_is_taken_away_is_a_live_one_and_the_total_is_told(self):
        scenario = self.write(ZONES)
        found = self.plan("count=2:5", "--slo", "latency_max_s<=20", scenario=scenario)
        self.assertEqual((found["feasible"], found["feasible_one_down"]), ([[3, 5]], [[4, 5]]))
        self.assertEqual((found["recommended"], found["total_pods"]), (4, 12))
        self.assertIn("in each of 3 consumer entries, which makes 12 pods in all", found["verdict"])
        self.assertEqual(found["crash"]["metrics"]["session_expiries"]["min"], 4 + 1)
        of_dead_zone = self.plan("consumers/a/count=2:3", "--slo", "latency_max_s<=20", scenario=scenario)
        self.assertEqual((of_dead_zone["feasible"], of_dead_zone["feasible_one_down"]), ([[2, 3]], []))

    def test_the_pod_that_is_killed_is_running_and_not_one_that_a_deploy_is_starting(self):
        """A quarter of the way through is at 20 s."""
        flags = ["tiny.json", "--find", "count=2:2", "--slo", "lost<=0", "--runs", 1]
        flags += sets("duration=80s", "rate=4", "session.timeout.ms=6s")
        deploy = (
            'events=[{"at": "%s", "do": "deploy", "who": "app", "strategy": "recreate", "startup": "%s"}]'
        )
        done = self.rebalsim("plan", *flags, *sets(deploy % ("15s", "10s")), "--json")
        self.assertEqual(json.loads(done.stdout)["crash"]["metrics"]["session_expiries"]["min"], 1)
        self.assertNotIn("skipped", done.stdout + done.stderr)
        said = self.unwrapped("plan", *flags, *sets(deploy % ("5s", "58s")))
        self.assertIn("The crash itself was not tested", said)
        self.assertNotIn("still met", said)

    def test_a_value_that_passed_by_luck_is_not_recommended(self):
        flags = ["--slo", "latency_max_s<=0.35", "--seed", 1]
        self.rebalsim("sweep", self.write(NOISY), "--runs", 40, "--out", "out")
        passed = [float(row["judged_latency_max_s"]) <= 0.35 for row in self.rows("out/runs.csv")]
        flags[-1] = 1 + next(n for n in range(32) if all(passed[n : n + 2]) and not all(passed[n : n + 8]))
        found = self.plan("max.poll.interval.ms=5m:5m", *flags, scenario="scenario.json", runs=2, status=1)
        self.assertEqual((found["advice"], found["recommended"]), ("unconfirmed", None))
        self.assertFalse(found["values"][0]["fresh"]["holds"])

    def test_few_runs_promise_little(self):
        few = self.plan("partitions=2:2", "--slo", "lost<=0", scenario="tiny.json", runs=2)
        self.assertAlmostEqual(few["share_at_least"], 0.025 ** (1 / 8), places=6)
        self.assertIn("show only that at least 63% of runs pass", few["verdict"])
        usual = self.json("plan", "tiny.json", "--find", "partitions=2:2", "--slo", "lost<=0")
        self.assertGreater(usual["share_at_least"], 0.95)
        self.assertNotIn("show only", usual["verdict"])

    def test_the_bound_on_the_share_is_clopper_and_pearsons_for_any_count(self):
        """GSL's inverse of the beta distribution does not converge for some of these."""
        runs = 80 if SANITIZED else 500
        for limit in some([0.25, 0.35, 0.471, 0.6]):
            flags = ["--slo", f"latency_max_s<={limit}", "--share", "1%"]
            found = self.plan("count=1:1", *flags, scenario=self.write(NOISY), runs=runs)
            passed = round(runs * found["values"][0]["share_passing"])
            self.assertAlmostEqual(chance_of_at_least(passed, runs, found["share_at_least"]), 0.025, places=5)

    def test_the_verdict_of_the_runs_is_shown_beside_a_pass(self):
        outage = (
            'events=[{"at": "50s", "do": "stop", "who": "app"}, {"at": "5m", "do": "start", "who": "app"}]'
        )
        flags = sets(outage, "rate=6", "duration=8m")
        found = self.plan("partitions=12:12", "--slo", "lost<=0", *flags)
        self.assertEqual(found["verdict_code"], "outage")
        self.assertEqual(found["verdict_code"], self.json("run", "group.json", *flags)["verdict_code"])
        self.assertIn("the verdict is OUTAGE in 1 of 1 runs", found["verdict"])


if __name__ == "__main__":
    unittest.main()
