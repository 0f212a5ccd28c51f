"""Fast-forward agrees with --exact, which is the reference."""

import json
import os
import statistics
import unittest

from random_scenarios import framework_scenario, random_scenario, rdkafka_scenario, with_failures, with_tails
from support import ROOT, SANITIZED, ProgramTest
from tolerances import FEW, MANY, TOLERANCES, agrees

# Two runs in each mode that are within every tolerance settle a case, except in a long search.
FIRST = FEW if "SCENARIOS" in os.environ else 2
MOST_RECORDS = 2_000_000
RANDOM_SCENARIOS = int(os.environ.get("SCENARIOS", 24))


@unittest.skipIf(SANITIZED, "the property tests run both modes under the sanitizers")
class Agreement(ProgramTest):
    def run_seeds(self, name, seeds, *flags):
        return [self.json("run", name, "--seed", seed + 1, *flags) for seed in seeds]

    def check_agreement(self, scenario):
        """Returns the share of the records that were skipped."""
        name = self.write({key: value for key, value in scenario.items() if key != "expect"})
        fast, exact, doubtful = [], [], TOLERANCES
        # A few runs of a chaotic group can differ by chance. More runs narrow the interval.
        for runs in sorted({FIRST, FEW, MANY}):
            seeds = range(len(fast), runs)
            fast += self.run_seeds(name, seeds)
            self.assertLessEqual(fast[0]["metrics"]["produced"], MOST_RECORDS)
            exact += self.run_seeds(name, seeds, "--exact")
            asked = TOLERANCES if runs <= FEW else doubtful
            doubtful = [metric for metric in asked if not agrees(metric, fast, exact)]
            if not doubtful:
                break
        for metric in doubtful:
            seen = [sorted(run["metrics"][metric] or 0 for run in runs) for runs in (fast, exact)]
            self.assertTrue(agrees(metric, fast, exact), f"{metric}: fast {seen[0]}, exact {seen[1]}")
        return fast[0]["fast_forwarded_records"] / max(fast[0]["metrics"]["processed"], 1)

    def test_catalogue(self):
        for path in sorted((ROOT / "scenarios").glob("*.json")):
            scenario = json.loads(path.read_text())
            whole = self.json("run", path, "--set", "warmup=0")
            share = 0.99 * MOST_RECORDS / whole["metrics"]["produced"]
            scenario["duration"] = f"{int(whole['duration_s'] * min(share, 1))}s"
            with self.subTest(path.stem):
                self.check_agreement(scenario)

    def test_random_scenarios(self):
        skipped = []
        for seed in range(RANDOM_SCENARIOS):
            with self.subTest(seed=seed):
                scenario = random_scenario(seed, records=250_000, most_faults=4, curves=0)
                skipped.append(self.check_agreement(with_tails(seed, scenario)))
        self.assertGreater(
            statistics.median(skipped), 0.5, "the comparison means little unless records are skipped"
        )

    def test_random_librdkafka_scenarios(self):
        skipped = []
        for seed in range(RANDOM_SCENARIOS // 3):
            with self.subTest(seed=seed):
                scenario = rdkafka_scenario(seed, records=150_000, most_faults=4, curves=0)
                skipped.append(self.check_agreement(with_tails(seed, scenario)))
        self.assertGreater(statistics.mean(skipped), 0.3)

    def test_random_frameworks_and_failures(self):
        skipped = []
        for seed in range(RANDOM_SCENARIOS // 4):
            with self.subTest(seed=seed):
                make = random_scenario if seed % 6 == 5 else framework_scenario
                scenario = make(seed, records=100_000, most_faults=3, curves=0)
                skipped.append(self.check_agreement(with_failures(seed, scenario) if seed % 2 else scenario))
        self.assertGreater(statistics.mean(skipped), 0.3)

    def test_long_tails_in_undisturbed_running(self):
        """No fault hides the tail here. Each case has the figures that a sample alone would get wrong."""
        lognormal = {"distribution": "lognormal", "median": "5ms", "p99": "100ms"}
        percentiles = {
            "distribution": "percentiles",
            "p50": "10ms",
            "p99": "80ms",
            "p99.9": "300ms",
            "max": "700ms",
        }
        cases = {
            "batch cost": {"processing": "1ms", "batch_cost": lognormal},
            "batch cost and sync commits": {
                "processing": "0.1ms",
                "batch_cost": percentiles,
                "commit": "sync",
            },
            "queueing alone": {"processing": "1ms", "batch_cost": "10ms", "commit": "sync"},
            "slow records among gathered fetches": {
                "processing": "1.5ms",
                "slow_records": {"share": 1e-4, "takes": "500ms"},
                "config": {"fetch.min.bytes": 50000},
            },
        }
        for name, app in cases.items():
            scenario = {
                "duration": "10m",
                "warmup": "20s",
                "topics": {"t": {"partitions": 2, "rate": 500}},
                "consumers": {"app": {"count": 2} | app},
            }
            with self.subTest(name):
                self.assertGreater(self.check_agreement(scenario), 0.4)

    def test_ordinary_troubles_are_skipped_through(self):
        """No fault hides the latencies here, and each case would be played for the most part otherwise."""
        every = {"distribution": "exponential", "mean": "1s"}
        cases = {
            "short GC pauses": {"gc": {"every": every | {"mean": "3s"}, "pause": "150ms"}, "commit": "sync"},
            "GC pauses that vanish in the queue": {
                "processing": "2ms",
                "batch_cost": "20ms",
                "gc": {"every": every, "pause": "5ms"},
            },
            "infinite variance": {"processing": {"distribution": "pareto", "shape": 2, "mean": "2ms"}},
            "a short queue": {"processing": "10ms", "workers": {"size": 4, "queue": 80}},
            "asynchronous commits close together": {"commit": "async"},
        }
        for name, app in cases.items():
            duration, rate = ("3h", 20) if name == "short GC pauses" else ("10m", 220)
            scenario = {
                "duration": duration,
                "warmup": "20s",
                "cluster": {"version": "3.9", "brokers": 3, "latency": "2ms"},
                "topics": {"t": {"partitions": 2, "rate": rate}},
                "consumers": {"app": {"processing": "2ms"} | app},
            }
            with self.subTest(name):
                self.assertGreater(self.check_agreement(scenario), 0.5)

    def test_stored_offsets_are_committed_in_brief_skips(self):
        app = {
            "client": "librdkafka-2.6",
            "processing": "5ms",
            "slow_records": {"share": 0.003, "takes": "20ms"},
            "config": {"enable.auto.offset.store": False},
        }
        scenario = {
            "duration": "5m",
            "warmup": "20s",
            "topics": {"t": {"partitions": 1, "rate": 100}},
            "consumers": {"app": app},
        }
        self.assertGreater(self.check_agreement(scenario), 0.2)

    def test_a_commit_after_each_record(self):
        for client in ["4.3", "librdkafka-2.6"]:
            scenario = {
                "duration": "10m",
                "topics": {"t": {"partitions": 4, "rate": 150, "backlog": 20000}},
                "consumers": {"app": {"count": 2, "client": client, "processing": "4ms", "commit": "record"}},
                "events": [
                    {"at": "8m", "do": "crash", "who": "app-0"},
                    {"at": "490s", "do": "start", "who": "app-0"},
                ],
            }
            with self.subTest(client):
                self.assertGreater(self.check_agreement(scenario), 0.2)

    def test_a_sum_does_not_hold_up_a_fetch(self):
        """The idle partition's empty fetches decide when a drained one is fetched again."""
        rate = {"steps": [["0s", 1300], ["20s", 330]]}
        scenario = {
            "duration": "100s",
            "topics": {"t": {"partitions": 3, "rate": rate, "arrivals": "even", "weights": [1, 2, 0]}},
            "consumers": {"app": {"client": "3.9", "processing": "2.2ms", "config": {"max.poll.records": 1}}},
        }
        fast, exact = (self.json("run", self.write(scenario), *mode)["metrics"] for mode in ([], ["--exact"]))
        self.assertAlmostEqual(fast["latency_max_s"], exact["latency_max_s"], delta=0.05)

    def test_a_sum_does_not_hold_up_what_runs_between_records(self):
        """KafkaJS leaves only when its idle loop of fetches next wakes, which a blocking handler delays."""
        scenario = {
            "duration": "60s",
            "cluster": {"brokers": 3},
            "topics": {"t": {"partitions": 2, "rate": 600, "arrivals": "even"}},
            "consumers": {"app": {"client": "kafkajs-2.2", "processing": "2ms", "handler": "blocks"}},
            "events": [{"at": "47s", "do": "stop", "who": "app"}],
        }
        fast, exact = (self.json("run", self.write(scenario), *mode)["metrics"] for mode in ([], ["--exact"]))
        self.assertAlmostEqual(fast["unowned_partition_s"], exact["unowned_partition_s"], delta=0.1)

    def test_auto_commits_that_wait_for_a_poll_drift_in_a_skip(self):
        scenario = {
            "duration": "30m",
            "topics": {"t": {"partitions": 1, "rate": 13.1, "arrivals": "even"}},
            "consumers": {"app": {"client": "kafka-python-3.0", "processing": "1ms"}},
            "events": [
                {"at": "1700s", "do": "crash", "who": "app"},
                {"at": "1750s", "do": "start", "who": "app"},
            ],
        }
        self.assertGreater(self.check_agreement(scenario), 0.5)

    def test_random_curves_and_weights(self):
        skipped = []
        for seed in range(RANDOM_SCENARIOS // 4):
            with self.subTest(seed=seed):
                scenario = random_scenario(1000 + seed, records=200_000, most_faults=2, curves=1)
                skipped.append(self.check_agreement(scenario))
        self.assertGreater(max(skipped), 0.5)

    def test_a_cycle_that_crosses_full_load_and_falls_back(self):
        scenario = {
            "duration": "30m",
            "warmup": "10s",
            "topics": {"t": {"partitions": 4, "rate": {"daily": {"low": 0, "high": 420, "period": "20m"}}}},
            "consumers": {"app": {"count": 4, "processing": "10ms"}},
        }
        self.assertGreater(self.check_agreement(scenario), 0.1)

    def test_asynchronous_commits_that_queue_up_go_in_bulk(self):
        scenario = {
            "duration": "100s",
            "cluster": {"brokers": 3, "latency": "3ms"},
            "topics": {"t": {"partitions": 4, "rate": 230}},
            "consumers": {"app": {"commit": "async", "config": {"max.poll.records": 1}}},
        }
        self.assertGreater(self.check_agreement(scenario), 0.7)

    def test_slow_records_at_a_high_load_are_skipped(self):
        """A usual wait is 5 s. The sample falls in the warm-up, so the longest stall is an estimate."""
        scenario = {
            "duration": "8h",
            "warmup": "2h",
            "topics": {"t": {"partitions": 6, "rate": 9}},
            "consumers": {"app": {"count": 3, "processing": "250ms", "commit": "sync"}},
        }
        self.assertGreater(self.check_agreement(scenario), 0.8)

    def test_a_percentile_of_a_long_queue_is_doubted_further(self):
        scenario = {
            "duration": "700s",
            "warmup": "60s",
            "topics": {"t": {"partitions": 2, "rate": 800}},
            "consumers": {"app": {"processing": {"distribution": "exponential", "mean": "1ms"}}},
        }
        name = self.write(scenario)
        p99 = self.json("run", name)["metrics"]["latency_p99_s"]
        for factor, is_played in ((1.18, True), (1.35, False)):
            summary = self.json("run", name, "--slo", f"latency_p99_s<={factor * p99:.6f}", status=None)
            self.assertEqual(summary["exact"], is_played)

    def test_a_fault_between_two_windows_is_no_stall_of_the_skips(self):
        cuts = [{"at": f"{47 * n}s", "do": "network_cut", "who": "app", "for": "18s"} for n in range(1, 12)]
        scenario = {
            "duration": "30m",
            "warmup": "25m",
            "topics": {"t": {"partitions": 8, "rate": 4}},
            "consumers": {"app": {"count": 3, "processing": "1ms"}},
            "events": cuts,
        }
        self.assertLess(self.json("run", self.write(scenario))["metrics"]["commit_stall_max_s"], 5.1)

    def test_an_autoscaler_meets_the_swings_of_skipped_lag(self):
        """The mean lag asks for two pods, and only its swings ask for a third."""
        app = {
            "count": 2,
            "processing": {"distribution": "exponential", "mean": "20ms"},
            "commit": "sync",
            "autoscale": {"min": 2, "max": 3, "lag_threshold": 4, "scale_down_window": "1m"},
        }
        scenario = {
            "duration": "2h",
            "topics": {"t": {"partitions": 6, "rate": 55}},
            "consumers": {"app": app},
        }
        name = self.write(scenario)
        (fast,), (exact,) = self.run_seeds(name, [0]), self.run_seeds(name, [0], "--exact")
        self.assertGreater(fast["fast_forwarded_records"], 0.7 * fast["metrics"]["processed"])
        self.assertGreater(exact["metrics"]["rebalances"], 20)
        self.assertAlmostEqual(fast["metrics"]["rebalances"] / exact["metrics"]["rebalances"], 1, delta=0.4)

    def test_heartbeats_that_rest_count_little_towards_the_limit(self):
        scenario = {
            "duration": "366d",
            "topics": {"t": {"partitions": 1, "rate": 0}},
            "consumers": {"app": {"count": 400, "config": {"metadata.max.age.ms": 2_000_000_000}}},
        }
        name = self.write(scenario)
        self.assertEqual(self.json("run", name)["metrics"]["rebalances"], 1)
        self.assertIn("mostly heartbeats; the limit", self.rebalsim("run", name, "--exact", status=2).stderr)

    def test_queueing_shows_at_90_percent_load(self):
        scenario = {
            "duration": "1700s",
            "warmup": "100s",
            "topics": {"t": {"partitions": 4, "rate": 900}},
            "consumers": {"app": {"processing": {"distribution": "exponential", "mean": "1ms"}}},
        }
        self.assertGreater(self.check_agreement(scenario), 0.5)
        # M/M/1 alone has a p99 of ln(100) / (1000 - 900) seconds.
        self.assertGreater(self.json("run", self.write(scenario))["metrics"]["latency_p99_s"], 0.04)


if __name__ == "__main__":
    unittest.main()
