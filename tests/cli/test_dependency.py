"""A dependency that consumers share queues as theory says, in every loop and in both modes."""

import math
import unittest

from support import ProgramTest, sets

LOOPS = {
    "plain": [],
    "librdkafka": ["client=librdkafka", "batch=10"],
    "spring": ["framework=spring"],
    "spring batches": ["framework=spring", "spring.kafka.listener.type=batch"],
    "connect": ["framework=connect"],
    "workers": ["workers=1"],
}

CATCHING_UP = {
    "duration": "3m",
    "dependencies": {"db": {"concurrency": 2, "takes": "100ms"}},
    "topics": {"t": {"partitions": 12, "rate": 5, "backlog": 1500}},
    "consumers": {
        "app": {
            "count": 2,
            "calls": "db",
            "commit": "sync",
            "config": {"max.poll.records": 50, "max.poll.interval.ms": 20000},
        }
    },
}


def exponential(mean):
    return {"distribution": "exponential", "mean": mean}


def backlogged(pods, dependency, duration="65s", **entry):
    """Each pod always has a record to work on. The first 5 s are left for the group to form."""
    config = {"auto.offset.reset": "earliest", "max.poll.interval.ms": 3600000}
    return {
        "duration": duration,
        "cluster": {"latency": 0, "config": {"group.initial.rebalance.delay.ms": 2500}},
        "dependencies": {"db": dependency},
        "topics": {"t": {"partitions": pods, "backlog": 100000 * pods}},
        "consumers": {"app": {"count": pods, "calls": "db", "config": config} | entry},
    }


class Queueing(ProgramTest):
    def metrics(self, scenario, *changes):
        return self.json("run", self.write(scenario), *sets(*changes))["metrics"]

    def test_throughput_grows_with_the_pods_until_the_dependency_is_full(self):
        for pods in (2, 4, 6, 12):
            scenario = backlogged(pods, {"concurrency": 2, "takes": "100ms"}, processing="200ms")
            expected = 60 * min(pods / 0.3, 2 / 0.1)
            self.assertAlmostEqual(self.metrics(scenario)["processed"], expected, delta=0.02 * expected)

    def test_every_loop_waits_for_it_and_both_modes_agree(self):
        scenario = self.write(backlogged(4, {"concurrency": 1, "takes": "20ms"}))
        for name, changes in LOOPS.items():
            with self.subTest(name):
                small = [] if name == "librdkafka" else ["max.poll.records=10"]
                arguments = ["run", scenario, *sets(*changes, *small)]
                fast, exact = self.json(*arguments), self.json(*arguments, "--exact")
                self.assertAlmostEqual(fast["metrics"]["processed"], 60 / 0.02, delta=90)
                self.assertEqual(fast["fingerprint"], exact["fingerprint"])

    def test_a_closed_system_has_the_throughput_of_the_machine_repair_model(self):
        pods, places, own_s, call_s = 6, 2, 0.1, 0.05
        weights = [1.0]
        for calls in range(pods):
            weights.append(weights[-1] * (pods - calls) / own_s * call_s / min(calls + 1, places))
        rate = sum(min(calls, places) / call_s * weight for calls, weight in enumerate(weights)) / sum(
            weights
        )
        dependency = {"concurrency": places, "takes": exponential("50ms")}
        scenario = backlogged(pods, dependency, "905s", processing=exponential("100ms"))
        self.assertAlmostEqual(self.metrics(scenario)["processed"] / 900, rate, delta=0.02 * rate)

    def test_an_open_system_has_the_latencies_of_erlangs_formula(self):
        places, call_s, rate = 3, 0.2, 9
        offered = rate * call_s
        queued = offered**places / math.factorial(places) / (1 - offered / places)
        waits = queued / (queued + sum(offered**n / math.factorial(n) for n in range(places)))
        gap = places - 1 - offered

        def share_over(time_s):
            calls = time_s / call_s
            return math.exp(-calls) * (1 + waits / gap * (1 - math.exp(-calls * gap)))

        scenario = backlogged(1, {"concurrency": places, "takes": exponential("200ms")}, "90m", workers=100)
        metrics = self.metrics(scenario, "backlog=0", f"rate={rate}", "warmup=10s")
        self.assertEqual(metrics["lost"], 0)
        self.assertAlmostEqual(share_over(metrics["latency_p50_s"]), 0.5, delta=0.02)
        self.assertAlmostEqual(share_over(metrics["latency_p99_s"]), 0.01, delta=0.004)

    def test_groups_share_it_in_proportion_to_their_threads(self):
        scenario = backlogged(3, {"concurrency": 1, "takes": "50ms"}, topics=["t"])
        scenario["topics"]["u"] = {"partitions": 1, "backlog": 300}
        config = {"group.id": "other", "auto.offset.reset": "earliest"}
        scenario["consumers"]["other"] = {"calls": "db", "topics": ["u"], "config": config, "start": "2500ms"}
        trace = self.rebalsim("run", self.write(scenario), *sets("duration=80s", "commit=sync"), "--verbose")
        # With one turn in four, 300 calls of 50 ms take a minute.
        self.assertRegex(trace.stdout, r"(?m)^ *6[45]\.\d+ coordinator of other: committed other u-0@300$")

    def test_a_call_that_times_out_fails_and_takes_no_place(self):
        scenario = backlogged(3, {"concurrency": 1, "takes": "1s", "timeout": "500ms"}, retry={"attempts": 1})
        metrics = self.metrics(scenario)
        self.assertAlmostEqual(metrics["processed"] - metrics["given_up"], 60, delta=1)
        self.assertGreater(metrics["given_up"], 120)

    def test_it_slows_and_fails_for_all_its_callers(self):
        scenario = backlogged(2, {"concurrency": 2, "takes": "100ms"}, retry={"attempts": 1})
        slow = {"at": "15s", "do": "slow", "who": "db", "factor": 4, "for": "20s"}
        fail = {"at": "40s", "do": "fail", "who": "db", "for": "10s"}
        metrics = self.metrics(scenario | {"events": [slow, fail, fail | {"at": "45s"}]})
        self.assertAlmostEqual(metrics["processed"], 40 * 20 + 20 * 5, delta=4)
        self.assertAlmostEqual(metrics["given_up"], 15 * 20, delta=2)


class Story(ProgramTest):
    def test_more_pods_turn_a_group_that_catches_up_into_a_livelock(self):
        name = self.write(CATCHING_UP)
        self.assertTrue(self.json("run", name)["keeps_up"])
        story = self.unwrapped("run", name, *sets("count=12"))
        self.assertRegex(story, r"^LIVELOCK: .* held up by db\. More pods cannot help")
        self.assertIn("(most of that time held up by db), passed max.poll.interval.ms (20 s)", story)

    def test_a_batch_that_is_slow_by_itself_is_not_put_down_to_the_dependency(self):
        story = self.unwrapped("run", self.write(CATCHING_UP), *sets("count=3", "processing=500ms"))
        self.assertIn("passed max.poll.interval.ms", story)
        self.assertNotIn("held up by db", story)

    def test_a_lag_that_grows_is_put_down_to_its_capacity(self):
        story = self.unwrapped("run", self.write(CATCHING_UP), *sets("count=4", "rate=30"))
        self.assertIn("need 150% of db (2 calls at once, 100 ms each, so at most 20.0 a second)", story)

    def test_a_delay_is_put_down_to_its_slowdown(self):
        events = [{"at": "20s", "do": "slow", "who": "db", "factor": 50, "for": "90s"}]
        scenario = self.write(CATCHING_UP | {"events": events})
        story = self.unwrapped("run", scenario, *sets("backlog=12", "max.poll.interval.ms=5m"))
        self.assertIn("It began after db was slowed from 20.0s for 90 s.", story)


if __name__ == "__main__":
    unittest.main()
