"""A consumer whose `processing` differs by topic."""

import unittest

from support import ProgramTest, sets

SCENARIO = {
    "duration": "20m",
    "warmup": "1m",
    "topics": {"clicks": {"partitions": 2, "rate": 100}, "orders": {"partitions": 2, "rate": 4}},
    "consumers": {
        "app": {
            "count": 2,
            "processing": {"clicks": "2ms", "orders": {"distribution": "exponential", "mean": "100ms"}},
            "config": {"auto.offset.reset": "earliest"},
        }
    },
}


class ProcessingByTopic(ProgramTest):
    def summary(self, *flags):
        return self.json("run", self.write(SCENARIO), *flags)

    def test_both_modes_agree_and_the_load_is_the_sum_of_the_topics(self):
        fast, exact = self.summary(*sets("duration=2h")), self.summary(*sets("duration=2h"), "--exact")
        self.assertGreater(fast["fast_forwarded_records"], 0.5 * fast["metrics"]["produced"])
        self.assertAlmostEqual(exact["metrics"]["busy_max"], 50 * 0.002 + 2 * 0.1, delta=0.01)
        for metric in "busy_max", "latency_p50_s", "latency_p99_s":
            self.assertAlmostEqual(
                fast["metrics"][metric] / exact["metrics"][metric], 1, delta=0.1, msg=metric
            )

    def test_only_one_topic_need_have_a_long_tail(self):
        tail = '{"distribution": "lognormal", "mean": "20ms", "p99": "200ms"}'
        summary = self.summary(*sets(f"processing/orders={tail}"))
        self.assertGreater(summary["fast_forwarded_records"], 0)
        self.assertAlmostEqual(summary["metrics"]["busy_max"], 50 * 0.002 + 2 * 0.02, delta=0.01)

    def test_set_reaches_all_topics_or_one(self):
        for assignments, load in [
            (["processing=*2"], 0.6),
            (["processing/clicks=*3"], 0.5),
            (["consumers/app/processing/orders/mean=50ms"], 0.2),
            (["processing=4ms", "processing/orders=200ms"], 0.6),
            (["processing=4ms", "processing/orders=*25"], 0.4),
        ]:
            with self.subTest(assignments):
                busy = self.summary(*sets(*assignments))["metrics"]["busy_max"]
                self.assertAlmostEqual(busy, load, delta=0.06 * load)

    def test_the_holder_of_the_slow_topic_is_overloaded_though_the_mean_is_low(self):
        flags = sets("topics/orders/partitions=1", "processing/orders=240ms", "duration=3m")
        story = self.unwrapped("run", self.write(SCENARIO), *flags)
        self.assertIn("need 106% of its time", story)

    def test_check_times_a_batch_of_the_slowest_topic(self):
        flags = sets("processing/orders=700ms", "topics/orders/rate=0.1", "duration=3m")
        findings = self.json("check", self.write(SCENARIO), *flags, status=None)["findings"]
        self.assertIn("max.poll.records", [finding["setting"] for finding in findings])

    def test_mistakes_are_named(self):
        for value, words in [
            ('{"clicks": "1ms"}', 'no time for the topic "orders"'),
            ('{"click": "1ms", "*": "1ms"}', 'the nearest is "clicks"'),
            ('{"mean": "1ms"}', '"distribution" is missing'),
        ]:
            done = self.rebalsim("run", self.write(SCENARIO), *sets(f"processing={value}"), status=2)
            self.assertIn(words, done.stderr)


if __name__ == "__main__":
    unittest.main()
