"""Fast-forward flatters no target: it keeps a figure, or the run is played exactly."""

import unittest

from support import NO_PICTURES, SANITIZED, ProgramTest

LONG_TAIL = {"distribution": "lognormal", "median": "2ms", "p99": "40ms"}


def service(duration="3m", rate=200, **app):
    return {
        "duration": duration,
        "warmup": "20s",
        "topics": {"t": {"partitions": 4, "rate": rate}},
        "consumers": {"app": {"count": 2, "processing": "1ms"} | app},
    }


class KeptFigures(ProgramTest):
    COSTLY = True

    def both_modes(self, scenario, seed):
        name = self.write(scenario)
        fast, exact = (self.json("run", name, "--seed", seed, *flags) for flags in ([], ["--exact"]))
        return fast["metrics"], exact["metrics"], fast["fast_forwarded_records"] / fast["metrics"]["produced"]

    def test_the_worst_record_is_the_one_that_exact_meets(self):
        for app in [{}, {"workers": 4}]:
            for seed in range(1, 2 if SANITIZED else 4):
                with self.subTest(app=app, seed=seed):
                    scenario = service("20m", 80, processing=LONG_TAIL, **app)
                    fast, exact, skipped = self.both_modes(scenario, seed)
                    self.assertGreater(skipped, 0.5)
                    self.assertAlmostEqual(fast["latency_max_s"] / exact["latency_max_s"], 1, delta=0.25)

    def test_a_pool_does_not_skip_past_a_slow_record_in_hand(self):
        scenario = service(workers=4, slow_records={"share": 1e-3, "takes": "2s"})
        fast, exact, skipped = self.both_modes(scenario, 1)
        self.assertGreater(skipped, 0.3)
        self.assertAlmostEqual(fast["out_of_order"] / exact["out_of_order"], 1, delta=0.25)
        self.assertAlmostEqual(fast["latency_max_s"], exact["latency_max_s"], delta=0.01)

    def test_merged_commits_do_not_swell_a_short_backlog(self):
        scenario = service("1m", 400, client="librdkafka-2.6", commit="record", processing="100us")
        scenario["cluster"] = {"latency": "250us"}
        scenario["events"] = [{"at": "40s", "do": "pause", "who": "app", "for": "1s"}]
        fast, exact, _ = self.both_modes(scenario, 1)
        self.assertAlmostEqual(fast["lag_max"] / exact["lag_max"], 1, delta=0.1)


class Targets(ProgramTest):
    COSTLY = True

    def setUp(self):
        super().setUp()
        self.name = self.write(service(commit="sync"))
        self.fast = self.json("run", self.name)["metrics"]

    def test_a_close_target_is_judged_on_the_exact_run(self):
        exact = self.json("run", self.name, "--exact")
        for metric in ["latency_max_s", "latency_p99_s", "lag_max"]:
            with self.subTest(metric):
                bound = self.fast[metric] * 1.001
                status = int(exact["metrics"][metric] > bound)
                judged = self.json("run", self.name, "--slo", f"{metric}<={bound}", status=status)
                self.assertTrue(judged["exact"])
                self.assertEqual(judged["fingerprint"], exact["fingerprint"])

    def test_a_distant_target_is_judged_on_the_fast_run(self):
        for factor, status in [(2, 0), (0.5, 1)]:
            slo = f"latency_max_s<={self.fast['latency_max_s'] * factor}"
            judged = self.json("run", self.name, "--slo", slo, status=status)
            self.assertEqual((judged["exact"], judged["metrics"]), (False, self.fast))

    def test_a_worst_latency_that_a_fault_caused_needs_no_second_run(self):
        name = self.write(service() | {"events": [{"at": "1m", "do": "pause", "who": "app-0", "for": "4s"}]})
        self.assertFalse(self.json("run", name, "--slo", "latency_max_s<=4.5")["exact"])

    def test_an_expect_is_a_target_and_the_trace_is_of_one_run(self):
        expect = {"latency_p50_s": {"max": self.fast["latency_p50_s"] * 1.1}}
        name = self.write(service(commit="sync") | {"expect": expect})
        self.assertTrue(self.json("run", name, "--out", "judged", env=NO_PICTURES)["exact"])
        self.rebalsim("run", name, "--exact", "--out", "exact", env=NO_PICTURES)
        self.assertEqual(self.files("judged")["trace.jsonl"], self.files("exact")["trace.jsonl"])

    def test_a_sweep_says_so_and_is_the_same_on_any_number_of_threads(self):
        slo = f"latency_p50_s<={self.fast['latency_p50_s'] * 1.1}"
        sweep = ["sweep", self.name, "--vary", "count=2", "--runs", 2, "--slo", slo]
        for folder, flags in {"one": ["--jobs", 1], "two": ["--jobs", 2]}.items():
            done = self.rebalsim(*sweep, *flags, "--out", folder, env=NO_PICTURES)
            self.assertEqual(done.stderr.count("played exactly"), 1, done.stderr)
        self.rebalsim(*sweep, "--exact", "--out", "exact", env=NO_PICTURES)
        for folder in ["one", "two"]:
            self.assertEqual(self.files(folder)["runs.csv"], self.files("exact")["runs.csv"])

    @unittest.skipIf(SANITIZED, "its sample is large")
    def test_a_close_target_is_missed_where_exact_would_take_hours(self):
        scenario = service("1d", 100_000, processing="1us")
        name = self.write(scenario)
        self.assertIn("the limit", self.rebalsim("run", name, "--exact", status=2).stderr)
        worst = self.json("run", name)["metrics"]["latency_max_s"]
        done = self.rebalsim("run", name, "--slo", f"latency_max_s<={worst * 1.1}", status=1)
        self.assertIn("counts as missed", done.stderr)
        self.rebalsim("run", name, "--slo", f"latency_max_s<={worst * 2}")


if __name__ == "__main__":
    unittest.main()
