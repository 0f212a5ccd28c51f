"""Frameworks and failing records, where a figure is the point. Their rules are in tests/protocol."""

import unittest

from support import ProgramTest

LISTENER = "spring.kafka.listener."
LOOPS = {
    "plain": {"commit": "sync"},
    "workers": {"commit": "sync", "workers": 2},
    "spring": {"framework": "spring"},
    "spring, batch listener": {"framework": "spring", "config": {LISTENER + "type": "batch"}},
    "connect": {"framework": "connect"},
}


def scenario(app, duration, **topic):
    config = {"auto.offset.reset": "earliest"} | app.get("config", {})
    return {
        "duration": duration,
        "topics": {"t": {"partitions": 1} | topic},
        "consumers": {"app": {"processing": "1ms"} | app | {"config": config}},
    }


class Failures(ProgramTest):
    def test_each_attempt_fails_by_its_own_chance(self):
        for name, app in LOOPS.items():
            config = app.get("config", {}) | {"max.poll.records": 1, "fetch.max.wait.ms": 1}
            retry = {"attempts": 2, "backoff": "1ms"}
            app = app | {"failure_share": 0.3, "retry": retry, "config": config}
            with self.subTest(name):
                metrics = self.json("run", self.write(scenario(app, "60s", backlog=4000)))["metrics"]
                self.assertEqual((metrics["processed"], metrics["duplicates"]), (4000, 0))
                # The standard deviation of this binomial count is 18.
                self.assertAlmostEqual(metrics["given_up"], 4000 * 0.3**2, delta=60)

    def test_a_record_that_always_fails_is_never_finished(self):
        """Attempts here end on whole milliseconds, and so at times just as the run's progress is read."""
        poison = [{"offset": 0, "fails": "always"}]
        for name, app in LOOPS.items():
            app = app | {"retry": {"attempts": "unlimited", "backoff": "20ms"}}
            run = scenario(app, "60s", backlog=1, poison=poison) | {"cluster": {"latency": 0}}
            with self.subTest(name):
                self.assertEqual(self.json("run", self.write(run))["metrics"]["processed"], 0)


class Skips(ProgramTest):
    def test_every_ack_mode_skips_while_nothing_fails(self):
        modes = ["batch", "record", "time", "count", "count_time", "manual", "manual_immediate"]
        apps = {
            mode: {"framework": "spring", "config": {LISTENER + "ack-mode": mode, LISTENER + "ack-count": 50}}
            for mode in modes
        }
        for name, app in (apps | LOOPS).items():
            with self.subTest(name):
                summary = self.json("run", self.write(scenario(app, "1h", rate=100)))
                self.assertGreater(summary["fast_forwarded_records"], 0.95 * summary["metrics"]["processed"])

    def test_a_crash_repeats_what_came_since_the_last_commit(self):
        """Commits come every 70 s, or every 7,000 records. The crash comes 40 s after the fifth."""
        apps = {
            "time": {
                "framework": "spring",
                "config": {LISTENER + "ack-mode": "time", LISTENER + "ack-time": 70000},
            },
            "count": {
                "framework": "spring",
                "config": {LISTENER + "ack-mode": "count", LISTENER + "ack-count": 7000},
            },
            "connect": {"framework": "connect", "config": {"offset.flush.interval.ms": 70000}},
        }
        events = [{"at": "390s", "do": "crash", "who": "app"}, {"at": "391s", "do": "start", "who": "app"}]
        for name, app in apps.items():
            run = self.write(scenario(app, "500s", rate=100, arrivals="even") | {"events": events})
            for mode in [[], ["--exact"]]:
                with self.subTest(name, mode=mode):
                    self.assertAlmostEqual(
                        self.json("run", run, *mode)["metrics"]["duplicates"], 4000, delta=10
                    )


if __name__ == "__main__":
    unittest.main()
