"""`capacity` against sizes that can be worked out by hand, and against `run` of the size that it names."""

import copy
import json
import signal
import subprocess
import unittest

from support import NO_PICTURES, PROGRAM, ROOT, ProgramTest, sets

# Each partition gets a record a second, which keeps a consumer 23% busy. So a consumer can hold four.
SERVICE = {
    "name": "service",
    "duration": "3m",
    "warmup": "1m",
    "topics": {"orders": {"partitions": 12, "rate": 12, "arrivals": "even"}},
    "consumers": {
        "app": {
            "count": 4,
            "processing": "230ms",
            "config": {"auto.offset.reset": "earliest", "session.timeout.ms": 10000, "max.poll.records": 20},
        }
    },
}
WITHIN_5S = "latency_max_s<=5"


class CapacityTest(ProgramTest):
    COSTLY = True

    def setUp(self):
        super().setUp()
        self.write(SERVICE, "service.json")

    def review(self, *arguments, scenario="service.json", status=0):
        return self.json("capacity", scenario, "--runs", 1, *arguments, status=status, env=NO_PICTURES)


class Sizes(CapacityTest):
    def test_a_limit_that_an_event_sets_is_not_laid_at_the_partitions(self):
        """A partition is full at 10 times the traffic, and a crash spends the budget long before."""
        small = sets("partitions=4", "rate=4", "processing=100ms", "duration=10m")
        flags = [*small, "--slo", "99% within 5s"]
        limit = self.review(*flags, "--out", "out")["limit"]
        self.assertEqual(limit["binding"], "crash")
        self.assertLess(limit["factor"], 7)
        self.assertIn("Beyond that, a crash misses", (self.folder / "out" / "report.html").read_text())

    def test_every_condition_by_hand(self):
        flags = ["--zones", 3, "--outage", "1m", "--drain", "3m", "--max-busy", "50%", "--out", "out"]
        review = self.review(*flags)
        # Draining needs a load under 3/4, which is three partitions, and 50% busy allows two.
        needs = {"steady": 3, "one_down": 4, "deploy": 3, "zone_down": 5, "drain": 4, "busy": 6}
        self.assertEqual({name: review["needs"][name] for name in needs}, needs)
        self.assertEqual(review["needs"].keys(), {*needs, "crash"})
        self.assertEqual((review["count"], review["binding"], review["confirmed"]), (6, ["busy"], True))
        self.assertAlmostEqual(review["headroom"], 0.5 / 0.46, delta=0.03)
        self.assertAlmostEqual(review["limit"]["factor"], 0.5 / 0.23, delta=0.12)
        self.assertEqual(review["limit"]["cause"], "partitions")
        self.assertIn({"factor": 0.5, "steady": 2, "count": 3}, review["growth"])
        self.assertIn("No target was given", (self.folder / "out" / "report.html").read_text())
        for name in review["conditions"]:
            self.assertTrue(self.json("run", f"out/condition-{name}.json")["keeps_up"], name)

    def test_the_same_for_any_jobs(self):
        changes = sets("partitions=3", "rate=3", "arrivals=poisson")
        for jobs in (1, 3):
            self.review(*changes, "--runs", 2, "--jobs", jobs, "--out", jobs)
        self.assertEqual(self.files("1"), self.files("3"))

    def test_pods_have_threads_and_the_peak_may_come_after_the_end(self):
        curve = 'rate={"daily": {"low": 2, "high": 12}}'
        review = self.review(*sets("threads=2", curve), "--slo", "latency_max_s<=30")
        self.assertAlmostEqual(review["peak_rate"], 12, delta=0.01)
        self.assertEqual((review["needs"]["steady"], review["count"]), (2, 3))

    def test_a_larger_group_can_fail_where_a_smaller_one_passes(self):
        """Round robin gives both heavy partitions to one consumer of three, but not of two or four."""
        changes = sets(
            *("partitions=6", "weights=[14, 1, 1, 14, 1, 1]", "rate=6", "processing=220ms"),
            "partition.assignment.strategy=RoundRobinAssignor",
        )
        review = self.review(*changes)
        self.assertEqual((review["needs"]["steady"], review["needs"]["one_down"]), (2, 3))
        self.assertEqual(review["count"], 5)
        self.assertEqual(review["limit"]["cause"], "hot_partition")

    def test_several_entries(self):
        scenario = copy.deepcopy(SERVICE)
        scenario["consumers"]["audit"] = copy.deepcopy(SERVICE["consumers"]["app"]) | {"processing": "70ms"}
        scenario["consumers"]["audit"]["config"]["group.id"] = "audit"
        scenario["topics"]["orders"] |= {"partitions": 6, "rate": 6}
        name = self.write(scenario)
        both = self.review(scenario=name)
        self.assertEqual((both["needs"]["one_down"], both["total_pods"]), (3, 2 * both["count"]))
        audit = self.review("--entry", "audit", scenario=name)
        self.assertEqual((audit["needs"]["steady"], audit["needs"]["one_down"]), (1, 2))

    def test_entries_of_one_group_stand_in_for_each_other(self):
        name = self.write(SERVICE | {"consumers": dict.fromkeys("abcd", SERVICE["consumers"]["app"])})
        review = self.review(*sets("processing=100ms"), scenario=name)
        self.assertEqual((review["count"], review["total_pods"]), (1, 4))

    def test_a_burst_that_is_shorter_than_the_peak_and_the_autoscaler(self):
        burst = 'rate={"base": 6, "bursts": [{"at": "5m", "for": "10s", "factor": 12}]}'
        changes = [*sets(burst, "duration=20m"), "--slo", "latency_max_s<=19"]
        review = self.review(*changes, *sets('autoscale={"min": 2, "max": 3}'))
        count = review["count"]
        self.assertEqual((review["binding"], review["needs"]["scenario"]), (["scenario"], count))
        self.rebalsim("run", "service.json", *changes, *sets(f"count={count}"))
        self.rebalsim("run", "service.json", *changes, *sets(f"count={count - 1}"), status=1)
        cost = review["cost"]
        self.assertAlmostEqual(cost["fixed"]["pod_hours"], count * 19 / 60, places=2)
        self.assertLessEqual(cost["autoscaler"]["pod_hours"], 3 * 19 / 60 + 0.01)
        self.assertEqual(cost["autoscaler"]["passed"], 0)


class Budgets(CapacityTest):
    def test_a_crash_spends_the_budget_of_the_whole_scenario(self):
        changes = [*sets("duration=61m", "partitions=6", "rate=6"), "--slo", "99.8% within 5s"]
        review = self.review(*changes, "--out", "out")
        self.assertEqual(review["budget_period_s"], 3600)
        crash = json.loads((self.folder / "out" / "condition-crash.json").read_text())
        replay = self.json("run", self.write(crash), *changes)
        self.assertAlmostEqual(
            replay["metrics"]["late_share"] / 0.002, review["conditions"]["crash"]["budget_spent"], delta=0.25
        )
        in_two_minutes = self.review(*changes, *sets("duration=3m"), status=1)
        self.assertIn("as with 'per ", in_two_minutes["obstacles"]["crash"]["cure"])


class Obstacles(CapacityTest):
    def test_the_session_timeout_and_the_deploy(self):
        deploy = (
            'events=[{"at": "1m", "do": "deploy", "who": "app", "strategy": "recreate", "startup": "20s"}]'
        )
        review = self.review(*sets(deploy, "partitions=4", "rate=4"), "--slo", WITHIN_5S, status=1)
        causes = {name: obstacle["cause"] for name, obstacle in review["obstacles"].items()}
        self.assertEqual(causes, {"deploy": "deploy", "crash": "session_timeout", "scenario": "scenario"})
        self.assertEqual([review["needs"][name] for name in causes], [None] * 3)
        self.assertEqual((review["count"], review["headroom"], review["count_otherwise"]), (None, None, 2))

    def test_what_no_size_can_carry(self):
        cases = {
            "partitions": ["partitions=2"],
            "hot_partition": ['weights={"hot": 0.5}'],
            "dependency": ['dependencies={"db": {"concurrency": 1, "takes": "100ms"}}', "calls=db"],
            "work": ["batch_cost=6s", "partitions=2", "rate=2"],
        }
        for cause, changes in cases.items():
            with self.subTest(cause):
                review = self.review(*sets(*changes), "--slo", WITHIN_5S, status=1)
                self.assertEqual(set(review["needs"].values()), {None})
                self.assertEqual(review["obstacles"]["steady"]["cause"], cause)
                self.assertIsNone(review["count_otherwise"])


class Usage(CapacityTest):
    def test_guesses_in_the_users_own_files_are_marked(self):
        files = [ROOT / "docs" / "example" / name for name in ("application.yml", "deployment.yaml")]
        review = self.review(files[1], *sets("rate=4", "partitions=4"), scenario=files[0], status=None)
        guessed = {row["what"] for row in review["assumptions"] if row["guessed"]}
        self.assertEqual(guessed, {"app: time for a record", "app: client", "app: deploy"})
        self.assertIn("GUESS of the time for a record", review["verdict"])

    def test_ctrl_c_prints_the_best_so_far_and_saves_nothing(self):
        command = [
            PROGRAM,
            "capacity",
            "service.json",
            "--runs",
            "2500",
            "--jobs",
            "1",
            "--json",
            "--out",
            "out",
        ]
        with subprocess.Popen(
            command,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            self.assertRegex(process.stderr.readline(), r"rebalsim: \d+%, the fewest pods for")
            process.send_signal(signal.SIGINT)
            review = json.loads(process.communicate()[0])
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual((review["interrupted"], review["confirmed"]), (True, False))
        self.assertNotIn(None, review["needs"].values())
        self.assertFalse((self.folder / "out").exists())

    def test_bad_input(self):
        cases = {
            "--zones 1": "from 2 to 100",
            "--outage 30m": "go together",
            "--outage 30 --drain 30m": "with its unit",
            "--max-busy 80": "at most 100%",
            "--entry ap": 'the nearest is "app"',
            "--set rate=0": "no topic has any traffic",
            "--set start=never": "nothing to size",
        }
        for flags, message in cases.items():
            with self.subTest(flags):
                self.assertIn(
                    message, self.rebalsim("capacity", "service.json", *flags.split(), status=2).stderr
                )


if __name__ == "__main__":
    unittest.main()
