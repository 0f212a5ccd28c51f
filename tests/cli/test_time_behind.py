"""Both modes agree on how long a partition is behind, also where steady records take over a second."""

import statistics
import unittest

from support import ProgramTest

EXPONENTIAL = {"distribution": "exponential", "mean": "100ms"}
BIG_FETCHES = {"fetch.min.bytes": 1_000_000, "fetch.max.wait.ms": 1500}


def steady(duration, rate, **entry):
    return {
        "duration": duration,
        "warmup": "1m",
        "topics": {"t": {"partitions": 6, "rate": rate}},
        "consumers": {"app": {"count": 2} | entry},
    }


class TimeBehind(ProgramTest):
    def both_modes(self, scenario, seeds):
        name = self.write(scenario)
        skipped, exact = (
            [self.json("run", name, "--seed", seed, *mode) for seed in range(1, seeds + 1)]
            for mode in ([], ["--exact"])
        )
        for run, reference in zip(skipped, exact, strict=True):
            self.assertGreater(run["fast_forwarded_records"], 0.8 * run["metrics"]["processed"])
            self.assertEqual(run["verdict_code"], reference["verdict_code"])
        return ([run["metrics"]["drain_s"] for run in runs] for runs in (skipped, exact))

    def test_a_group_whose_every_record_takes_over_a_second_is_behind_to_the_end(self):
        scenario = steady("1h", 40, processing="1ms", batch_cost="1100ms")
        self.assertEqual(list(self.both_modes(scenario, 1)), [[None], [None]])
        self.assertNotIn("behind for", self.unwrapped("run", self.write(scenario)))

    def test_a_queue_that_often_passes_a_second(self):
        skipped, exact = self.both_modes(steady("12h", 12, processing=EXPONENTIAL), 5)
        # The played records alone give half of the true figure.
        ratio = statistics.median(skipped) / statistics.median(exact)
        self.assertLess(max(ratio, 1 / ratio), 1.5)

    def test_lapses_that_the_clock_bounds_grow_little_with_the_run(self):
        skipped, exact = self.both_modes(steady("6h", 20, processing="1ms", config=BIG_FETCHES), 3)
        self.assertAlmostEqual(statistics.median(skipped) / statistics.median(exact), 1, delta=0.25)

    def test_a_target_near_the_estimate_is_judged_poll_by_poll(self):
        name = self.write(steady("6h", 12, processing=EXPONENTIAL))
        estimate = self.json("run", name)["metrics"]["drain_s"]
        for share, is_exact in ((0.8, True), (0.2, False)):
            run = self.json("run", name, "--slo", f"drain_s<={share * estimate:.1f}", status=None)
            self.assertEqual(run["exact"], is_exact)


if __name__ == "__main__":
    unittest.main()
