"""The libraries for Go, Node and Python: their own names, their refusals, and their stories."""

import unittest

from support import ProgramTest, sets


def scenario(client, entry=(), **config):
    return {
        "duration": "50s",
        "topics": {"t": {"partitions": 2, "backlog": 2}},
        "consumers": {"a": {"client": client, "config": config} | dict(entry)},
    }


def with_long_record(client, entry=(), **config):
    """A second member joins while the first is in a record that outlasts its session."""
    whole = scenario(client, {"processing": "20s"} | dict(entry), **config, **{"session.timeout.ms": 10000})
    whole["topics"]["t"] = {"partitions": 1, "backlog": 1}
    whole["consumers"]["b"] = {"client": client, "start": "8s"}
    return whole


SESSIONS = {
    "sarama": "Consumer.Group.Session.Timeout",
    "franz-go": "SessionTimeout",
    "kafka-go": "SessionTimeout",
    "kafkajs": "sessionTimeout",
    "aiokafka": "session_timeout_ms",
    "kafka-python": "session_timeout_ms",
}

REFUSALS = [
    ("Sarama cannot subscribe by pattern", scenario("sarama", {"pattern": "t"})),
    ("workers behind the handlers of Sarama", scenario("sarama", {"workers": 2})),
    ("Sarama has no event loop", scenario("sarama", {"handler": "blocks"})),
    ("use Consumer.Group.Rebalance.Timeout", scenario("sarama", **{"max.poll.interval.ms": 1000})),
    (
        "first release with it is sarama-1.61.0",
        scenario("sarama-1.45", **{"partition.assignment.strategy": "cooperative-sticky"}),
    ),
    (
        "must be less than Consumer.Group.Session.Timeout",
        scenario("sarama", **{"heartbeat.interval.ms": 10000}),
    ),
    ("needs client franz-go-1.22.0", scenario("franz-go-1.21", ServerSideBalancer=True)),
    ("exclude one another", scenario("franz-go", GreedyAutoCommit=True, DisableAutoCommit=True)),
    ("contradicts automatic commits", scenario("franz-go", {"commit": "auto"}, DisableAutoCommit=True)),
    ("kafka-go has no callback", scenario("kafka-go", {"on_revoked": "1s"})),
    ("keeps a record that has failed", scenario("kafka-go", {"retry": {"wait": "pause"}})),
    ("not kafka-go's", scenario("kafka-go", **{"group.instance.id": "x"})),
    ("contradicts autoCommit=false", scenario("kafkajs", {"commit": "auto"}, autoCommit=False)),
    ('a handler "awaits" or "blocks"', scenario("kafkajs", {"handler": "per_partition"})),
    ("waits for its commit", scenario("aiokafka", {"commit": "async"})),
    ("has no cooperative assignor", scenario("aiokafka", partition_assignment_strategy="cooperative-sticky")),
    ("it came with kafka-python-2.3.0", scenario("kafka-python-2.2", group_instance_id="x")),
    ('write "RoundRobinAssigner"', scenario("kafkajs", partitionAssigners="roundrobin")),
    (
        "no such setting; max_poll_interval_ms does its job",
        scenario("kafka-python", **{"rebalance.timeout.ms": 1000}),
    ),
]

STORIES = [
    ("KafkaJS has no timer for heartbeats", with_long_record("kafkajs")),
    ("Sarama gives a partition up only when its handler has returned", with_long_record("sarama")),
    ("kafka-python rejoins only inside poll", with_long_record("kafka-python")),
    ("a got its assignment while it was busy with a slow record", with_long_record("franz-go")),
    ("holds a rebalance back", with_long_record("franz-go", BlockRebalanceOnPoll=True)),
    ("kafka-go does not wait for that", with_long_record("kafka-go")),
    ("aiokafka does not wait for that", with_long_record("aiokafka")),
    ("Its handler blocks the event loop", with_long_record("aiokafka", {"handler": "blocks"})),
    ("passed max_poll_interval_ms (4 s)", with_long_record("aiokafka", max_poll_interval_ms=4000)),
]


class Libraries(ProgramTest):
    def expelled_at(self, client, *flags, **config):
        whole = scenario(client, **config) | {"events": [{"at": "4s", "do": "crash", "who": "a"}]}
        trace = self.rebalsim("run", self.write(whole), "--verbose", *flags).stdout
        return next(round(float(line.split()[0])) for line in trace.splitlines() if "member_removed" in line)

    def test_either_spelling_sets_an_option_and_overrides_the_other(self):
        for client, own in SESSIONS.items():
            with self.subTest(client):
                first = self.expelled_at(client, **{own: 7000})
                self.assertIn(first, (10, 11))
                self.assertEqual(
                    self.expelled_at(client, *sets("session.timeout.ms=*2"), **{own: 7000}), first + 7
                )
                self.assertEqual(
                    self.expelled_at(client, *sets(f"{own}=9s"), **{"session.timeout.ms": 7000}), first + 2
                )

    def test_the_default_session_follows_the_release_and_the_brokers(self):
        self.assertEqual(self.expelled_at("kafka-python-2.3"), 13)
        self.assertEqual(self.expelled_at("kafka-python"), 48)
        self.assertEqual(self.expelled_at("kafka-python", *sets("version=2.8")), 33)

    def test_what_a_library_lacks_is_refused_with_the_cause(self):
        for cause, whole in REFUSALS:
            with self.subTest(cause):
                self.assertIn(cause, self.rebalsim("run", self.write(whole), status=2).stderr)

    def test_an_option_that_is_not_played_gets_a_warning(self):
        for words, whole in [
            ("does not model rack-aware assignment", scenario("franz-go", BalanceRacks=True)),
            ("without WatchPartitionChanges", scenario("kafka-go", PartitionWatchInterval=1000)),
            ("one at a time", scenario("kafkajs", {"handler": "blocks"}, partitionsConsumedConcurrently=2)),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.rebalsim("run", self.write(whole)).stderr)

    def test_the_story_says_that_a_rebalance_waited_for_a_fetch(self):
        self.assertRegex(
            self.unwrapped("run", "kafka-go-stale-queue"),
            r"which waited 6\.0\d s for a fetch from a quiet partition \(MaxWait\)",
        )

    def test_kafka_go_reconnects_at_full_speed_once_a_slow_link_recovers(self):
        """It hears of the rebalance at 9.8 s, and its round trips to rejoin would take seconds more."""
        whole = scenario("kafka-go", MaxWait=100)
        whole["consumers"]["b"] = {"client": "kafka-go", "start": "7s"}
        whole["events"] = [{"at": "8s", "do": "network_slow", "who": "a", "for": "2.5s", "latency": 400}]
        self.assertAlmostEqual(self.json("run", self.write(whole))["rebalances"][1]["at_s"], 10.7, delta=0.3)

    def test_the_story_gives_each_librarys_own_reason(self):
        for words, whole in STORIES:
            with self.subTest(words):
                self.assertIn(words, self.unwrapped("run", self.write(whole)))

    def test_a_record_that_was_committed_before_its_work_is_lost_in_a_crash(self):
        events = [{"at": "10s", "do": "crash", "who": "a"}, {"at": "11s", "do": "start", "who": "a"}]
        for client, commit, lost in [
            ("kafka-go", "auto", 1),
            ("kafka-go", "sync", 0),
            ("aiokafka", "auto", 1),
            ("franz-go", "auto", 0),
        ]:
            whole = scenario(client, {"processing": "9s", "commit": commit}) | {
                "events": events,
                "duration": "90s",
            }
            with self.subTest(client=client, commit=commit):
                self.assertEqual(self.json("run", self.write(whole))["metrics"]["lost"], lost)

    def test_each_library_matches_a_pattern_in_its_own_way(self):
        topics = {name: {"partitions": 1} for name in ("eu", "eu-1", "x-eu")}
        for client, held in [
            ("franz-go", 3),
            ("kafkajs", 3),
            ("aiokafka", 2),
            ("kafka-python", 2),
            ("3.9", 1),
        ]:
            whole = scenario(client, {"pattern": "eu"}) | {"topics": topics}
            with self.subTest(client):
                self.assertEqual(len(self.json("run", self.write(whole))["final_assignment"]["a"]), held)

    def test_two_processes_that_keep_taking_one_static_id_are_double_owners(self):
        whole = scenario("aiokafka", group_instance_id="same") | {"topics": {"t": {"partitions": 2}}}
        whole["consumers"]["b"] = whole["consumers"]["a"] | {"start": "4.5s"}
        for warmup in ("0s", "20s"):
            story = self.rebalsim("run", self.write(whole | {"warmup": warmup})).stdout
            self.assertRegex(story, "^DOUBLE OWNERSHIP: . and . keep taking t-0 from each other")
        whole["events"] = [{"at": "4.6s", "do": "stop", "who": "a"}]
        self.assertNotIn("DOUBLE OWNERSHIP", self.rebalsim("run", self.write(whole)).stdout)

    def test_handlers_side_by_side_share_a_dependency(self):
        whole = scenario("sarama", {"calls": "db"})
        for places, latency in [(2, 7), (1, 11)]:
            whole["dependencies"] = {"db": {"concurrency": places, "takes": "4s"}}
            self.assertEqual(round(self.json("run", self.write(whole))["metrics"]["latency_max_s"]), latency)


if __name__ == "__main__":
    unittest.main()
