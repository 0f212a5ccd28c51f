"""A member that rests from its heartbeats and auto-commits meets a disturbance as --exact has it."""

import statistics
import unittest

from support import ProgramTest

CLIENTS = {
    "classic": {"client": "3.9"},
    "without a heartbeat thread": {"client": "0.10.0.1"},
    "kip848": {"client": "4.3", "config": {"group.protocol": "consumer"}},
    "librdkafka": {"client": "librdkafka-2.15"},
    "librdkafka kip848": {"client": "librdkafka-2.15", "config": {"group.protocol": "consumer"}},
    "sarama": {"client": "sarama-1.62"},
    "aiokafka": {"client": "aiokafka-0.15"},
    "franz-go": {"client": "franz-go-1.22.4", "commit": "sync"},
}
SKIPPING_ONLY = {"kafka-go": {"client": "kafka-go-0.4.51", "config": {"CommitInterval": 1000}}}
# Its next heartbeat counts from the answer, so it rests only if no auto-commit can hold that up.
IDLE_ONLY = {"franz-go with auto-commit": {"client": "franz-go-1.22.4"}}
TURNS = ("member_removed", "rebalance_began", "generation", "joining", "client_error", "commit_failed")


def group(entry, events, rate=0, duration="200s", **cluster):
    """The members start apart, so that no two do anything in the same microsecond."""
    entry = {"count": 1, "processing": "1ms"} | entry
    version = "3.9" if entry["client"].startswith("0.") else "4.1"
    return {
        "duration": duration,
        "cluster": {"version": version, "latency": "40ms"} | cluster,
        "topics": {"t": {"partitions": 4, "rate": rate, "backlog": 20}},
        "consumers": {"a": entry, "b": entry | {"start": "10.0137s"}},
        "events": events,
    }


class Rests(ProgramTest):
    COSTLY = True

    def trace(self, scenario, *arguments):
        return self.rebalsim("run", self.write(scenario), "--verbose", *arguments).stdout.split("\n\n")[0]

    def turns(self, scenario, *arguments):
        lines = self.trace(scenario, *arguments).splitlines()
        return [line for line in lines if line.split()[2] in TURNS]

    def heartbeats(self, scenario, *arguments):
        return self.trace(scenario, *arguments).count("Heartbeat generation")

    def test_an_idle_group_sends_few_heartbeats(self):
        for name, entry in (CLIENTS | IDLE_ONLY).items():
            with self.subTest(name):
                scenario = group(entry, [], duration="280s")
                self.assertLess(4 * self.heartbeats(scenario), self.heartbeats(scenario, "--exact"))

    def test_so_does_a_group_that_skips(self):
        for name, entry in (CLIENTS | SKIPPING_ONLY).items():
            with self.subTest(name):
                scenario = group(entry, [], rate=40, duration="20m", latency="1ms")
                self.assertLess(self.heartbeats(scenario), 2 * 1200 / 5 / 3)

    def test_a_disturbance_finds_each_request_where_it_would_be(self):
        """The moments fall before a request, on its way out, in its write and on its way back."""
        faults = [
            {"do": "crash", "who": "a-0"},
            {"do": "stop", "who": "b-0"},
            {"do": "pause", "who": "a-0", "for": "50s"},
            {"do": "network_cut", "who": "a-0", "for": "50s"},
            {"do": "broker_crash", "broker": "coordinator"},
        ]
        for name, entry in (CLIENTS | IDLE_ONLY).items():
            sent = {}
            for line in self.trace(group(entry, [], duration="100s"), "--exact").splitlines():
                at, who, kind, *words = line.split()
                if (who, kind) == ("a-0:", "request") and words[0].endswith(("Heartbeat", "Commit")):
                    sent[words[0]] = float(at)
            moments = [at + after for at in sent.values() for after in (-0.02, 0.02, 0.06, 0.1)]
            for number, moment in enumerate(moments * 2):
                fault = faults[number % len(faults)] | {"at": f"{moment + 0.0003:.4f}s"}
                with self.subTest(name, fault=fault):
                    scenario = group(entry, [fault], duration="170s")
                    self.assertEqual(self.turns(scenario), self.turns(scenario, "--exact"))

    def test_records_and_new_partitions_end_an_idle_rest(self):
        rate = {"steps": [["0s", 0], ["100s", 3], ["104s", 0]]}
        grow = {"at": "150.0071s", "do": "add_partitions", "topic": "t", "partitions": 6}
        for name, entry in (CLIENTS | IDLE_ONLY).items():
            with self.subTest(name):
                path = self.write(group(entry, [grow], rate=rate, duration="700s"))
                fast, exact = (self.json("run", path, *mode) for mode in ([], ["--exact"]))
                self.assertGreater(exact["metrics"]["processed"], 20)
                self.assertEqual(fast["metrics"], exact["metrics"])
                self.assertEqual(fast["rebalances"], exact["rebalances"])

    def test_a_crash_after_a_long_rest_repeats_what_was_not_committed(self):
        crash = [{"at": "304s", "do": "crash", "who": "a-0"}]
        for name, entry in (CLIENTS | SKIPPING_ONLY).items():
            with self.subTest(name):
                path = self.write(group(entry, crash, rate=60, duration="360s", latency="1ms"))
                fast, exact = (self.json("run", path, *mode)["metrics"] for mode in ([], ["--exact"]))
                self.assertEqual(fast["session_expiries"], 1)
                self.assertAlmostEqual(
                    fast["duplicates"], exact["duplicates"], delta=3 + exact["duplicates"] / 10
                )

    def test_brief_gc_pauses_put_off_the_heartbeats_that_they_meet(self):
        """Most of the pauses meet none, and the rest goes on through those."""
        gc = {"every": {"distribution": "exponential", "mean": "2s"}, "pause": "15ms"}
        crash = [{"at": "1500s", "do": "crash", "who": "a-0"}]
        entry = CLIENTS["classic"] | {"gc": gc, "processing": "0ms"}
        scenario = group(entry, crash, rate=12, duration="1560s")
        self.assertGreater(self.json("run", self.write(scenario))["fast_forwarded_records"], 10_000)
        self.assertEqual(self.turns(scenario), self.turns(scenario, "--exact"))

    def test_under_jitter_heartbeats_drift_as_far_as_when_they_are_played(self):
        """Each is a little late, which adds up to over a second. The run is so long that its settles are far
        apart, and whole rows of heartbeats are passed with one draw. A session ends 45 s after the last."""
        crash = [{"at": "1h", "do": "crash", "who": "a-0"}]
        config = {"fetch.max.wait.ms": 25000, "metadata.max.age.ms": 10**9}
        entry = {"client": "3.9", "commit": "sync", "config": config}

        def expiry(seed, duration, *mode):
            scenario = group(entry, crash, duration=duration, latency="1ms", jitter="typical")
            rebalances = self.json("run", self.write(scenario), "--seed", seed, *mode)["rebalances"]
            return rebalances[-1]["began_s"]

        gaps = [(expiry(seed, "20d") - expiry(seed, "61m", "--exact") + 1.5) % 3 - 1.5 for seed in range(12)]
        self.assertLess(abs(statistics.mean(gaps)), 0.05)
        self.assertTrue(0.01 < statistics.stdev(gaps) < 0.12, gaps)


if __name__ == "__main__":
    unittest.main()
