"""Metrics against theory, and against cases small enough to work out by hand."""

import math
import subprocess
import unittest

from support import PROGRAM, SANITIZED, ProgramTest, sets


def scenario(topic, app, events=(), **fields):
    config = {"auto.offset.reset": "earliest", "session.timeout.ms": 10000} | app.pop("config", {})
    return {
        "duration": "60s",
        "cluster": {"latency": 0, "config": {"group.initial.rebalance.delay.ms": 0}},
        "topics": {"t": {"partitions": 1} | topic},
        "consumers": {"app": app | {"config": config}},
        "events": list(events),
    } | fields


class Metrics(ProgramTest):
    COSTLY = True

    def metrics(self, *parts, flags=(), **fields):
        return self.json("run", self.write(scenario(*parts, **fields)), *flags)["metrics"]

    def test_one_consumer_is_an_mm1_queue(self):
        app = {
            "processing": {"distribution": "exponential", "mean": "1ms"},
            "config": {"max.poll.records": 1},
        }
        for flags in (["--exact"], []):
            metrics = self.metrics({"rate": 700}, dict(app), duration="1430s", flags=flags)
            self.assertAlmostEqual(metrics["produced"], 1e6, delta=5000)
            for name, share in (("latency_p50_s", 0.5), ("latency_p99_s", 0.99)):
                theory = -math.log(1 - share) / (1000 - 700)
                self.assertAlmostEqual(metrics[name] / theory, 1, delta=0.05 if flags else 0.1)

    def test_a_backlog_drains_at_the_spare_capacity(self):
        metrics = self.metrics(
            {"rate": 50, "arrivals": "even", "backlog": 1000},
            {"processing": "10ms", "commit": "sync", "config": {"max.poll.records": 10}},
            flags=["--exact"],
        )
        self.assertAlmostEqual(metrics["drain_s"], 19, delta=0.3)  # until the wait is down to a second
        self.assertAlmostEqual(metrics["lag_max"], 1005, delta=6)
        self.assertAlmostEqual(metrics["latency_max_s"], 10, delta=0.1)

    def test_a_backlog_that_grows_has_no_drain_time(self):
        metrics = self.metrics({"rate": 20, "arrivals": "even"}, {"processing": "100ms"})
        self.assertIsNone(metrics["drain_s"])
        self.assertAlmostEqual(metrics["unprocessed"], 600, delta=1)
        self.assertAlmostEqual(metrics["oldest_unprocessed_s"], 30, delta=0.1)

    def test_a_crash_repeats_what_was_not_committed(self):
        events = [{"at": "23.05s", "do": "crash", "who": "app"}, {"at": "40s", "do": "start", "who": "app"}]
        metrics = self.metrics({"rate": 10, "arrivals": "even"}, {}, events)
        self.assertEqual(metrics["duplicates"], 30)
        self.assertAlmostEqual(metrics["unowned_partition_s"], 16.95, delta=0.01)
        self.assertAlmostEqual(metrics["commit_stall_max_s"], 24.9, delta=0.05)
        self.assertAlmostEqual(metrics["lag_max"], 250, delta=1)

    def test_auto_commit_loses_what_workers_have_not_finished(self):
        app = {"processing": "1s", "workers": 2}
        metrics = self.metrics({"backlog": 100}, dict(app), [{"at": "10.5s", "do": "crash", "who": "app"}])
        self.assertEqual((metrics["processed"], metrics["lost"]), (20, 80))
        metrics = self.metrics({"backlog": 100}, dict(app), duration="10.5s")
        self.assertEqual((metrics["unprocessed"], metrics["lost"]), (80, 0))
        metrics = self.metrics({"backlog": 100}, dict(app), [{"at": "10.5s", "do": "stop", "who": "app"}])
        self.assertEqual((metrics["unprocessed"], metrics["lost"]), (0, 0))

    def test_a_stopping_pool_commits_all_its_work(self):
        for stop in ("2.5s", "4.01s", "9s"):
            for commit in ("sync", "async"):
                app = {"processing": "1s", "workers": 2, "commit": commit}
                self.assertEqual(
                    self.metrics({"backlog": 8}, app, [{"at": stop, "do": "stop", "who": "app"}])["lag_end"],
                    0,
                )

    def test_back_pressure_bounds_the_queue(self):
        app = {"processing": "1s", "workers": {"size": 1, "queue": 10}, "config": {"max.poll.records": 5}}
        metrics = self.metrics({"backlog": 1000}, app, [{"at": "40.5s", "do": "crash", "who": "app"}])
        self.assertEqual(metrics["processed"], 40)
        self.assertIn(metrics["lost"], range(1, 16))

    def test_workers_finish_out_of_order(self):
        topic = {"backlog": 10, "poison": [{"offset": 2, "takes": "20s"}]}
        self.assertEqual(self.metrics(topic, {"processing": "1s", "workers": 2})["out_of_order"], 1)
        self.assertEqual(self.metrics(topic, {"processing": "1s"})["out_of_order"], 0)

    def test_slowness_stalls_pauses_and_batch_costs_add_up(self):
        app = {"processing": "1s", "batch_cost": "500ms", "config": {"max.poll.records": 5}}
        events = [
            {"at": "1s", "do": "stall", "who": "app", "for": "1s"},
            {"at": "1s", "do": "stall", "who": "app", "for": "2s"},
            {"at": "7s", "do": "pause", "who": "app", "for": "4s"},
            {"at": "13.2s", "do": "slow", "who": "app", "factor": 3, "for": "3s"},
        ]
        self.assertAlmostEqual(
            self.metrics({"backlog": 10}, app, events)["latency_max_s"], 10 + 1 + 3 + 4 + 2, delta=0.01
        )

    def test_gc_takes_its_share_of_the_time(self):
        metrics = self.metrics({}, {"gc": [{"every": "900ms", "pause": "100ms"}]}, duration="1000s")
        self.assertAlmostEqual(metrics["unowned_partition_s"], 100, delta=0.2)

    def test_the_warm_up_is_left_out(self):
        metrics = self.metrics(
            {"rate": 10, "arrivals": "even", "backlog": 50}, {"processing": "1ms"}, warmup="20s"
        )
        self.assertEqual([metrics[name] for name in ("rebalances", "produced", "processed")], [0, 400, 400])
        self.assertEqual(metrics["latency_max_s"], 0.001)

    def test_groups_are_summed(self):
        app = {"count": 3, "config": {"group.id": "{name}"}}
        summary = self.json("run", self.write(scenario({"rate": 10, "arrivals": "even"}, app)))
        self.assertEqual((summary["metrics"]["produced"], summary["metrics"]["duplicates"]), (1800, 0))
        self.assertEqual([each["group"] for each in summary["rebalances"]], ["app-0", "app-1", "app-2"])

    def test_a_stuck_partition_fails_a_latency_target(self):
        name = self.write(scenario({"rate": 10}, {}, [{"at": "30s", "do": "crash", "who": "app"}]))
        self.assertLess(self.json("run", name)["metrics"]["latency_p99_s"], 0.1)
        self.assertIn("FAILED slo", self.rebalsim("run", name, "--slo", "latency_p99_s<=2", status=1).stdout)
        nothing = self.json("run", name, *sets("start=never"), "--slo", "latency_p50_s<=1000", status=1)
        self.assertIsNone(nothing["metrics"]["latency_p50_s"])

    def test_time_advances_when_everything_is_zero(self):
        names = "retry.backoff.ms retry.backoff.max.ms reconnect.backoff.ms fetch.max.wait.ms fetch.min.bytes"
        zeros = dict.fromkeys([*names.split(), "auto.commit.interval.ms", "metadata.max.age.ms"], 0)
        events = [{"at": "2s", "do": "broker_crash", "broker": 0}, {"at": "4s", "do": "broker_start"}]
        name = self.write(scenario({"rate": 10}, {"count": 2, "config": zeros}, events, duration="10s"))
        self.assertEqual(self.json("run", name, "--exact", timeout=60)["metrics"]["unprocessed"], 0)

    @unittest.skipIf(SANITIZED, "the sanitizers hold on to freed memory")
    def test_memory_grows_with_neither_time_nor_rate(self):
        def kibibytes(*overrides):
            command = ["time", "-f", "%M", PROGRAM, "run", "gc-pauses", *sets(*overrides)]
            return int(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()[-1])

        usual = kibibytes("duration=1h")
        self.assertLess(kibibytes("duration=1d", "session.timeout.ms=45000"), usual + 1024)
        self.assertLess(kibibytes("rate=*1000", "processing=*0.001"), usual + 1024)


if __name__ == "__main__":
    unittest.main()
