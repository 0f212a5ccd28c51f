"""The drills and margins of `check`, against the timers and against plain runs."""

import unittest

from checking import SERVICE, CheckTest
from support import sets


class Simulation(CheckTest):
    def test_the_drills_follow_the_timers(self):
        report = self.check(self.write(SERVICE), *sets("session.timeout.ms=20000"))
        drills = {drill["name"]: drill for drill in report["drills"]}
        self.assertEqual(
            list(drills),
            ["crash", "pause", "deploy", "backlog", "coordinator", "slow-dependency", "as-written"],
        )
        self.assertTrue(3 * 19 < drills["crash"]["metrics"]["unowned_partition_s"] < 3 * 26, drills["crash"])
        self.assertTrue(19 < drills["crash"]["recovery_s"] < 26, drills["crash"])
        self.assertEqual(drills["pause"]["metrics"]["session_expiries"], 1)
        self.assertEqual(drills["coordinator"]["metrics"]["rebalances"], 0)
        margins = report["margins"]
        self.assertTrue(16.5 < margins["longest_pause_s"] < 20, margins)
        self.assertTrue(292 < margins["slowest_record_s"] < 300, margins)
        self.assertTrue(0.585 < margins["slowest_batched_record_s"] < 0.6, margins)

    def test_a_rolling_deploy_is_played_for_no_longer_than_its_waves_take(self):
        """Half of 40 pods go at a time; one by one they would take over 20 minutes."""
        report = self.check(self.write(SERVICE), *sets("count=40", "partitions=40", "rate=1"))
        drill = report["drills"][2]
        self.assertLess(drill["metrics"]["consumer_hours"], 40 * 5 / 60)
        self.assertAlmostEqual(drill["recovery_s"], drill["metrics"]["deploy_max_s"], delta=3)

    def test_the_highest_rate_is_where_a_plain_run_falls_behind(self):
        service = [self.write(SERVICE), *sets("commit=record", "count=4", "duration=5m", "jitter=typical")]
        highest = self.check(*service)["margins"]["highest_rate"]
        lag = [
            self.json("run", *service, *sets(f"rate={highest * factor}"))["metrics"]["lag_end"]
            for factor in (0.9, 1.1)
        ]
        self.assertLess(lag[0], 200)
        self.assertGreater(lag[1], 2000)

    def test_quick_records_are_no_overload(self):
        report = self.check(self.write(SERVICE), *sets("processing=0"), "--fail-on=note")
        self.assertGreater(report["margins"]["highest_rate"], 100000)

    def test_workers_put_no_limit_on_a_record(self):
        margins = self.check(self.write(SERVICE), *sets("workers=4"))["margins"]
        self.assertIn("slowest_record_s", margins["at_least"])


if __name__ == "__main__":
    unittest.main()
