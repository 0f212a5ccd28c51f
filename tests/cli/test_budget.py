"""Error budgets: which records are late, what they are put down to, and the targets that speak of them."""

import csv
import unittest

from support import ProgramTest, sample, sets

STARTUP = {"distribution": "uniform", "min": "5s", "max": "10s"}
CRASH = [{"at": "30s", "do": "crash", "who": "app-1"}, {"at": "90s", "do": "start", "who": "app-1"}]


def service(events=(), topic=None, config=None, **entry):
    entry = {"count": 4, "processing": "50ms", **entry}
    entry["config"] = {"auto.offset.reset": "earliest", **(config or {})}
    return {
        "duration": "4m",
        "warmup": "20s",
        "deadline": "2s",
        "topics": {"orders": {"partitions": 8, "rate": 40, **(topic or {})}},
        "consumers": {"app": entry},
        "events": list(events),
    }


def metronome(events, **top):
    """A record comes every 100 ms and takes no time, so every count can be worked out on paper."""
    topic = {"partitions": 1, "rate": 10, "arrivals": "even"}
    return service(events, topic, count=1, processing=0) | {"duration": "100s", "deadline": "5050ms"} | top


def event(at, do, **fields):
    return {"at": at, "do": do, **{key.rstrip("_"): value for key, value in fields.items()}}


class Counting(ProgramTest):
    def metrics(self, scenario, *flags):
        return self.json("run", self.write(scenario), *flags, status=None)["metrics"]

    def test_a_pause_makes_late_what_waits_for_longer_than_the_deadline(self):
        for mode in [], ["--exact"]:
            metrics = self.metrics(metronome([event("30s", "pause", who="app", for_="20s")]), *mode)
            self.assertEqual((metrics["late"], metrics["late_share"]), (150, 150 / 800))

    def test_a_run_that_is_too_long_to_play_exactly_is_counted_fast_forwarded(self):
        month = metronome([event("30s", "pause", who="app", for_="20s")], duration="30d")
        summary = self.json("run", self.write(month))
        self.assertEqual((summary["exact"], summary["metrics"]["late"]), (False, 150))

    def test_a_run_that_is_far_from_its_deadline_is_not_played_again(self):
        summary = self.json("run", self.write(metronome([])))
        self.assertEqual((summary["exact"], summary["metrics"]["late"]), (False, 0))

    def test_a_seed_gives_the_exact_count_where_fast_forward_would_take_another_path(self):
        deploy = [event("30s", "deploy", who="app", startup=STARTUP)]
        busy = service(deploy, processing={"distribution": "exponential", "mean": "75ms"}, commit="sync")
        path = self.write(busy | {"cluster": {"jitter": "typical"}})
        exact = self.json("run", path, "--exact")["metrics"]["late"]
        self.assertGreater(exact, 100)
        self.assertEqual(self.json("run", path)["metrics"]["late"], exact)
        for command, *flags in ["sweep"], ["compare", "--case", "a: count=4", "--case", "b: count=5"]:
            self.rebalsim(command, path, *flags, "--runs", 1, "--out", command)
            with open(self.folder / command / "runs.csv") as rows:
                self.assertEqual(float(next(csv.DictReader(rows))["late"]), exact)

    def test_a_record_that_still_waits_is_late_once_it_is_old_enough(self):
        self.assertEqual(self.metrics(metronome([event("79.95s", "crash", who="app")]))["late"], 150)

    def test_records_of_the_warm_up_do_not_count(self):
        self.assertEqual(self.metrics(metronome([event("10s", "pause", who="app", for_="20s")]))["late"], 50)

    def test_each_group_counts_its_own(self):
        scenario = metronome([event("30s", "pause", who="app", for_="20s")])
        scenario["consumers"]["other"] = {"config": {"group.id": "other", "auto.offset.reset": "earliest"}}
        metrics = self.metrics(scenario)
        self.assertEqual((metrics["late"], metrics["late_share"]), (150, 150 / 1600))

    def test_a_repeat_is_not_late(self):
        scenario = metronome([event("79.95s", "crash", who="app"), event("80s", "start", who="app")])
        config = {"auto.commit.interval.ms": 600000, "group.instance.id": "one"}
        scenario["consumers"]["app"]["config"] |= config
        metrics = self.metrics(scenario)
        self.assertEqual((metrics["duplicates"], metrics["late"]), (800, 0))

    def test_records_that_are_given_up_or_lost_are_late_however_soon(self):
        failing = metronome([event("30.05s", "fail", who="app", for_="3s")])
        failing["consumers"]["app"]["retry"] = {"attempts": 1}
        metrics = self.metrics(failing)
        self.assertEqual((metrics["given_up"], metrics["late"]), (30, 30))
        growth = event("30s", "add_partitions", topic="orders", partitions=2)
        losing = metronome([growth], deadline="1h")
        metrics = self.metrics(losing, *sets("auto.offset.reset=latest", "metadata.max.age.ms=20000"))
        self.assertGreater(metrics["lost"], 10)
        self.assertEqual(metrics["late"], metrics["lost"])

    def test_windows_go_by_arrival_from_the_end_of_the_warm_up(self):
        paused = metronome([event("40s", "pause", who="app", for_="20s")], budget_window="30s")
        worst = self.json("run", self.write(paused))["worst_window"]
        self.assertEqual(worst, {"from_s": 20, "until_s": 50, "late": 100, "records": 300})
        stopped = metronome([event("84.95s", "crash", who="app")], budget_window="30s")
        self.assertEqual(self.metrics(stopped)["late_share_max"], 100 / 200)

    def test_without_a_deadline_there_is_no_value(self):
        summary = self.json("run", self.write(metronome([], deadline=None)))
        self.assertEqual(
            [summary["budget"], *map(summary["metrics"].get, ("late", "late_share"))], [None] * 3
        )

    def test_a_noisy_sample_does_not_decide_the_count(self):
        queue = service(processing={"distribution": "exponential", "mean": "50ms"}, count=4)
        queue |= {"duration": "30m", "deadline": "600ms"}
        exact = self.metrics(queue, "--exact")["late"]
        # A search keeps to fast-forward where `run` would play so short a run exactly.
        search = ["--find", "count=4:4", "--slo", "90% within 600ms", "--runs", 1]
        fast = self.json("plan", self.write(queue), *search)["present"]["metrics"]["late"]["mean"]
        self.assertGreater(exact, 50)
        self.assertAlmostEqual(fast, exact, delta=0.05 * exact)

    def test_busy_max_is_the_load_of_the_busiest(self):
        for entry, load in [
            ({"count": 3}, 15 * 0.05),
            ({"workers": 2}, 10 * 0.05 / 2),
            ({"client": "sarama-1.62.0"}, 5 * 0.05),
        ]:
            with self.subTest(entry):
                scenario = service(topic={"arrivals": "even"}, **entry)
                self.assertAlmostEqual(self.metrics(scenario)["busy_max"], load, delta=0.01)


class Causes(ProgramTest):
    def spent(self, scenario):
        summary = self.json("run", self.write(scenario))
        self.assertEqual(sum(part["late"] for part in summary["budget"]), summary["metrics"]["late"])
        return {part["cause"]: part["late"] for part in summary["budget"]}

    def test_one_cause_gets_all_its_late_records_with_the_catching_up(self):
        burst = {"rate": {"base": 40, "bursts": [{"at": "1m", "for": "20s", "factor": 4}]}}
        step = {"rate": {"steps": [["0s", 20], ["40s", 90]]}}
        autoscale = {"min": 2, "max": 8, "lag_threshold": 200, "startup": "10s"}
        canary = {"steps": [{"new": 1, "pause": "1m"}], "rollback": True, "set": {"processing": "200ms"}}
        cooperative = {"partition.assignment.strategy": "CooperativeStickyAssignor"}
        cases = [
            ("crash", service(CRASH)),
            ("crash", service(CRASH, config=cooperative)),
            ("crash", service(CRASH[:1], config={"group.protocol": "consumer"}, processing="70ms")),
            ("deploy", service([event("30s", "deploy", who="app", startup=STARTUP, shutdown="kill")])),
            ("deploy", service([event("30s", "deploy", who="app", startup=STARTUP, **canary)])),
            ("pause", service([event("30s", "pause", who="app-1", for_="60s")])),
            ("pause", service(gc={"every": "60s", "pause": "4s"}, start="5s")),
            ("slow", service([event("30s", "stall", who="app-1", for_="20s")])),
            ("slow", service([event("30s", "slow", who="app-1", factor=4, for_="30s")])),
            ("network", service([event("30s", "network_cut", who="app-1", for_="60s")])),
            ("broker", service([event("30s", "broker_roll")])),
            ("failure", service([event("30s", "fail", who="app-1", for_="9s")], retry={"backoff": "1s"})),
            ("traffic", service(topic=burst)),
            ("autoscaler", service(topic=step, count=2, autoscale=autoscale)),
            ("overload", service(processing="200ms")),
            ("startup", service(topic={"backlog": 3000})),
            ("stop", service([event("30s", "stop", who="app"), event("50s", "start", who="app")])),
            ("scaling", service([event("30s", "scale", who="app", count=1)])),
            ("node_loss", service([event("30s", "node_loss", who="25%", startup=0)])),
            ("zone_loss", service([event("30s", "zone_loss", zones=4, startup=0)])),
            ("spot_notice", service([event("30s", "spot_notice", who="app", startup=STARTUP)])),
            ("queueing", service() | {"warmup": "1m", "deadline": "150ms"}),
        ]
        for number, (cause, scenario) in sample(enumerate(cases)):
            with self.subTest(number=number, cause=cause):
                spent = self.spent(scenario)
                self.assertGreater(spent.get(cause, 0), 0.95 * sum(spent.values()), spent)

    def test_events_that_lie_apart_cost_what_each_costs_alone(self):
        pause = [event("4m", "pause", who="app-2", for_="20s")]
        both, crash, paused = (
            self.spent(service(events) | {"duration": "6m"}) for events in (CRASH + pause, CRASH, pause)
        )
        self.assertEqual(both.keys(), {"crash", "pause"})
        self.assertAlmostEqual(both["crash"], crash["crash"], delta=0.02 * crash["crash"])
        self.assertAlmostEqual(both["pause"], paused["pause"], delta=0.15 * paused["pause"])


class Promises(ProgramTest):
    def setUp(self):
        super().setUp()
        self.paused = self.write(metronome([event("30s", "pause", who="app", for_="20s")], deadline=None))

    def test_the_bound_is_inclusive_however_it_is_typed(self):
        for text in (
            "81.25% within 5050ms",
            " 81,25 %\u00a0WITHIN 5.05 s ",
            "81.25% of records within 5.05 seconds",
        ):
            self.rebalsim("run", self.paused, "--slo", text)
        self.rebalsim("run", self.paused, "--slo", "81.26% within 5050ms", status=1)

    def test_a_window_is_stricter_than_the_run(self):
        self.rebalsim("run", self.paused, "--slo", "75% within 5050ms per minute")
        told = self.unwrapped("run", self.paused, "--slo", "80% within 5050ms per 1 min", status=1)
        self.assertIn("150 of 600 records (25%) came too late", told)
        self.assertIn("allows 120, so 125% of the budget was spent. spent on pauses: 150 (100%)", told)

    def test_mistakes_are_named(self):
        for flags, words in [
            (["--slo", "99.9% within 5"], "with its unit"),
            (["--slo", "99.9% within 5s per"], "with its unit"),
            (["--slo", "0.999 within 5s"], "write it as '99.9% within 5s'"),
            (["--slo", "101% within 5s"], "at most 100%"),
            (["--slo", "99% within 0s"], "above 0"),
            (["--slo", "99% within 1s", "--slo", "99.9% within 5s"], "a run has only one"),
            (["--slo", "99% within 1s per 1m", "--slo", "90% within 1s per 1h"], "a run has only one"),
            (["--slo", "99% within 1s", "--set", "deadline=2s"], "--slo has set it to 1s"),
            (["--slo", "99% within 1s per 100us"], "limit of 100,000 windows"),
        ]:
            with self.subTest(flags):
                self.assertIn(words, self.rebalsim("run", self.paused, *flags, status=2).stderr)

    def test_a_saved_sweep_is_judged_afresh_only_with_its_own_deadline(self):
        sweep = ["sweep", self.paused, "--vary", "events/0/for=4s,20s", "--runs", 1, "--out", "out"]
        self.rebalsim(*sweep, "--slo", "99% within 5050ms")
        with open(self.folder / "out/runs.csv") as rows:
            self.assertEqual([row["late"] for row in csv.DictReader(rows)], ["0", "150"])
        self.assertIn("2 of 2 points pass", self.unwrapped("merge", "out", "--slo", "50% within 5050ms"))
        refusal = self.rebalsim("merge", "out", "--slo", "99% within 1s", status=2).stderr
        self.assertIn("did not count late records with a deadline of 1s", refusal)

    def test_the_picture_ends_at_what_is_left(self):
        self.rebalsim("run", self.paused, "--slo", "75% within 5050ms", "--out", "out")
        rows = [line.split() for line in (self.folder / "out/budget.dat").read_text().splitlines()]
        self.assertEqual([row for row in rows if row][-1], ["100", "100", "25"])
        self.assertIn("budget as it burns down", (self.folder / "out/report.html").read_text())


if __name__ == "__main__":
    unittest.main()
