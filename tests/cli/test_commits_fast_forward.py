"""Fast-forward agrees with --exact where commits queue up or are refused, and in librdkafka's backlogs."""

import random
import statistics
import unittest

import test_fast_forward as reference
from random_scenarios import duration_like, faults
from support import SANITIZED, ProgramTest

WRITES_A_SECOND = 200  # of one connection, at a coordinator of Kafka 4
ONE_AT_A_TIME = {"max.poll.records": 1}
FLOODERS = [
    {"client": "librdkafka-2.6", "config": {"partition.assignment.strategy": "cooperative-sticky"}},
    {"client": "3.9", "config": {"partition.assignment.strategy": "CooperativeStickyAssignor"}},
    {"client": "librdkafka-2.14", "rebalance_callback": False},
    {"client": "4.1", "config": ONE_AT_A_TIME},
    {"client": "3.9", "framework": "spring", "config": {"spring.kafka.listener.ack-mode": "record"}},
    {"client": "4.1", "config": ONE_AT_A_TIME | {"group.protocol": "consumer"}},
    {"client": "3.9", "workers": {"size": 4, "queue": 2000}},
    {"client": "franz-go-1.22"},
    {"client": "kafka-python-3.0", "config": {"max_poll_records": 1}},
]


def flood(seed):
    """Each consumer gets from a little less to much more than the coordinator can write commits for."""
    rng = random.Random(f"flood {seed}")
    entry = FLOODERS[seed % len(FLOODERS)]
    rate = WRITES_A_SECOND * rng.choice([0.9, 1.15, 1.4, 2])
    app = {"count": 2, "commit": "async", "processing": duration_like(rng, 1)} | entry
    app["config"] = {"auto.offset.reset": "earliest"} | entry.get("config", {})
    return {
        "duration": "200s",
        "cluster": {"brokers": 3, "version": "4.1", "jitter": rng.choice([0, "typical"])},
        "topics": {"t": {"partitions": 4, "rate": 2 * rate, "backlog": rng.choice([0, 0, 20_000])}},
        "consumers": {"app": app},
        "events": faults(rng, 2, 200, 3, rng.randint(0, 2)),
    }


def long_join(**app):
    """A frozen member keeps the others' JoinGroup waiting for most of a minute."""
    config = {"partition.assignment.strategy": "CooperativeStickyAssignor"} | app.pop("config", {})
    return {
        "duration": "150s",
        "warmup": "20s",
        "cluster": {"brokers": 3, "version": "3.9"},
        "topics": {"t": {"partitions": 12, "rate": 600}},
        "consumers": {"app": {"count": 4, "client": "3.9", "processing": "1ms", "config": config} | app},
        "events": [
            {"at": "1s", "do": "crash", "who": "app-3"},
            {"at": "70s", "do": "pause", "who": "app-0", "for": "40s"},
            {"at": "71s", "do": "start", "who": "app-3"},
        ],
    }


@unittest.skipIf(SANITIZED, "the property tests run both modes under the sanitizers")
class Commits(ProgramTest):
    run_seeds = reference.Agreement.run_seeds
    check_agreement = reference.Agreement.check_agreement

    def both_modes(self, scenario):
        return [self.json("run", self.write(scenario), *mode) for mode in ([], ["--exact"])]

    def test_random_floods_of_commits(self):
        skipped = []
        for seed in range(reference.RANDOM_SCENARIOS // 8):
            with self.subTest(seed=seed):
                skipped.append(self.check_agreement(flood(seed)))
        self.assertGreater(statistics.mean(skipped), 0.2)

    def test_a_member_that_has_joined_skips_and_counts_its_failed_commits(self):
        for app in [{"commit": "sync"}, {"commit": "async"}, {"commit": "sync", "framework": "spring"}]:
            with self.subTest(app):
                scenario = long_join(**app)
                fast, exact = self.both_modes(scenario)
                self.assertGreater(fast["fast_forwarded_records"], 0.5 * fast["metrics"]["processed"])
                self.assertGreater(exact["metrics"]["commit_failures"], 10_000)
                for metric in ("commit_failures", "commit_stall_max_s", "latency_p50_s", "lag_max"):
                    value = exact["metrics"][metric]
                    self.assertAlmostEqual(fast["metrics"][metric], value, delta=0.1 * value, msg=metric)

    def test_a_batch_in_hand_at_the_end_of_a_join_is_committed(self):
        """Only a member that is waiting in poll then revokes without a commit, which is half the time."""
        name = self.write(long_join(commit="sync", processing="2.5ms"))
        fast, exact = (
            statistics.mean(run["metrics"]["duplicates"] for run in self.run_seeds(name, range(8), *mode))
            for mode in ([], ["--exact"])
        )
        # Each of the two that wait would repeat 39 s of one partition.
        self.assertAlmostEqual(fast, exact, delta=39 * 50 * 2 / 3)

    def test_a_commit_does_not_overtake_the_queue_that_a_crash_drops(self):
        app = {"client": "librdkafka-2.6", "processing": "1ms", "commit": "async"}
        scenario = {
            "duration": "130s",
            "cluster": {"brokers": 3, "version": "3.9", "jitter": "typical"},
            "topics": {"t": {"partitions": 6, "rate": 10, "backlog": 40_000}},
            "consumers": {"app": app | {"config": {"auto.offset.reset": "earliest"}}},
            "events": [
                {"at": "30s", "do": "crash", "who": "app"},
                {"at": "34s", "do": "start", "who": "app"},
            ],
        }
        fast, exact = (run["metrics"]["duplicates"] for run in self.both_modes(scenario))
        # Of each second's 1,000 commits, half were still queued.
        self.assertGreater(exact, 12_000)
        self.assertAlmostEqual(fast, exact, delta=0.05 * exact)

    def test_a_backlog_of_librdkafka(self):
        scenario = {
            "duration": "150s",
            "topics": {"t": {"partitions": 6, "rate": 600}},
            "consumers": {"app": {"client": "librdkafka-2.6", "processing": "1ms"}},
            "events": [{"at": "30s", "do": "stall", "who": "app", "for": "40s"}],
        }
        self.assertGreater(self.check_agreement(scenario), 0.05)
        # Holding the fetches changes the order of the records, and not their mean wait.
        fast, exact = (run["metrics"]["latency_p50_s"] for run in self.both_modes(scenario))
        self.assertAlmostEqual(fast, exact, delta=0.02 * exact)


if __name__ == "__main__":
    unittest.main()
