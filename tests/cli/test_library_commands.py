"""The commands work for the Go, Node and Python libraries, and speak of what each of them has."""

import json
import unittest

from checking import QUIET, SERVICE, CheckTest, events
from support import sample, sets

SARAMA, FRANZ, KAFKA_GO = "client=sarama-1.62", "client=franz-go-1.22", "client=kafka-go-0.4.51"
KAFKAJS, AIOKAFKA, PYTHON = "client=kafkajs-2.2", "client=aiokafka-0.15", "client=kafka-python-3.0"
SLOW_RECORD = 'slow_records={"share": 1e-7, "takes": "100s"}'
GROWTH = events({"at": "30s", "do": "add_partitions", "topic": "orders", "partitions": 8})

# The id, the setting that its fix begins with, and what brings it about in SERVICE.
TRAPS = [
    ("join-times-out", "Net.ReadTimeout=65000", SARAMA),
    ("work-outlasts-rebalance", "Consumer.Group.Rebalance.Timeout=180000", SARAMA, SLOW_RECORD),
    ("work-outlasts-rebalance", "PollRecords=20", FRANZ, "BlockRebalanceOnPoll=true", "PollRecords=200",
     "processing=500ms"),
    ("abandoned-subscription", "Consumer.MaxProcessingTime=600", SARAMA, "processing=300ms"),
    ("broker-crash-stalls", "SessionTimeout=45000", FRANZ, "SessionTimeout=6000"),
    ("offset-stored-early", "AutoCommitMarks=true", FRANZ, "commit=null", "GreedyAutoCommit=true"),
    ("offset-stored-early", "enable.auto.commit=false", KAFKA_GO, "commit=auto"),
    ("new-partitions-unread", "WatchPartitionChanges=true", KAFKA_GO, GROWTH),
    ("latest-skips-records", "fromBeginning=true", KAFKAJS, "auto.offset.reset=null"),
    ("record-outlasts-poll", "sessionTimeout=180000", KAFKAJS, SLOW_RECORD),
    ("record-outlasts-poll", "handler=awaits", AIOKAFKA, "handler=blocks", SLOW_RECORD),
    ("batch-outlasts-poll", "max_poll_records=2", PYTHON, "processing=700ms", "max_poll_interval_ms=30000",
     "max_poll_records=50"),
]  # fmt: skip


class Check(CheckTest):
    COSTLY = False  # its tables take their own samples

    def test_each_trap_is_found_and_its_fix_has_the_librarys_names(self):
        for name, fix, *assignments in sample(TRAPS):
            with self.subTest(name, assignments=assignments):
                report = self.check(self.write(SERVICE), *sets(*assignments), "--fail-on", "note", status=1)
                finding = self.finding(report, name)
                self.assertEqual(finding["set"][0].split("/")[-1], fix)
                self.assertTrue(finding["tried"])

    def test_defaults_raise_no_warning(self):
        file = self.write("group.id=billing\n", "kafka.properties")
        for client in sample([SARAMA, FRANZ, KAFKA_GO, KAFKAJS, AIOKAFKA, PYTHON]):
            with self.subTest(client):
                report = self.check(file, *sets(client, "partitions=3"), *QUIET, "--fail-on", "warning")
                self.assertNotIn("max.poll", json.dumps(report["findings"]))
                self.assertEqual("offset-stored-early" in self.ids(report), client == AIOKAFKA)

    def test_the_cost_of_a_broker_crash_is_told(self):
        for name, words, client in sample(
            [
                ("client-restarts", "KafkaJSNumberOfRetriesExceeded", KAFKAJS),
                ("broker-crash-stalls", "forgets its member id", KAFKA_GO),
            ]
        ):
            with self.subTest(client):
                report = self.check(self.write(SERVICE), *sets(client))
                self.assertRegex(self.finding(report, name)["evidence"], f"{words}.* can idle [1-9]")

    def test_the_margin_of_a_handler_is_the_rebalance_timeout(self):
        report = self.check(self.write(SERVICE), *sets(SARAMA, SLOW_RECORD))
        self.assertAlmostEqual(report["margins"]["slowest_record_s"], 60, delta=3)
        self.assertIn("0 instead of 2", self.finding(report, "work-outlasts-rebalance")["tried"])

    def test_a_commit_behind_a_background_join_is_told(self):
        # The rebalance waits for the dead member, and the other's record ends meanwhile.
        crossing = events(
            {"at": "30s", "do": "crash", "who": "app-1"},
            {"at": "31s", "do": "scale", "who": "app", "count": 3, "startup": "0s"},
        )
        report = self.check(self.write(SERVICE), *sets(AIOKAFKA, "processing=1s", "backlog=60", crossing))
        self.assertIn("CommitFailedError", self.finding(report, "rebalance-fails-commits")["fix"])

    def test_a_group_that_reads_only_its_leaders_topics_is_an_error(self):
        two = {
            "duration": "2m",
            "topics": {name: {"partitions": 2, "rate": 1} for name in "xy"},
            "consumers": {name: {"topics": [name]} for name in "xy"},
        }
        report = self.check(self.write(two), *sets(KAFKAJS, "fromBeginning=true"), status=1)
        errors = [finding["id"] for finding in report["findings"] if finding["severity"] == "error"]
        self.assertEqual(errors, ["shared-group"])

    def test_a_rare_long_back_off_counts_at_its_mean(self):
        rare = sets(KAFKA_GO, 'retry={"attempts": 5, "backoff": "100s"}', "failure_share=0.001")
        report = self.check(self.write(SERVICE), *rare)
        self.assertAlmostEqual(report["margins"]["busiest_load"], 0.5 * 0.105, delta=0.005)

    def test_a_handler_for_each_partition_shares_the_load(self):
        busy = sets(SARAMA, "count=1", "processing=1s", "rate=3", "arrivals=even")
        report = self.check(self.write(SERVICE), *busy)
        self.assertAlmostEqual(report["margins"]["busiest_load"], 0.5, delta=0.05)
        self.assertRegex(self.rebalsim("run", self.write(SERVICE), *busy).stdout, "^HEALTHY")


class Protocols(CheckTest):
    def test_only_what_the_library_has_is_offered(self):
        for client, offered in [
            (KAFKAJS, []),
            (AIOKAFKA, ["static"]),
            (SARAMA, ["cooperative", "static"]),
            (FRANZ, ["cooperative", "static", "KIP-848"]),
        ]:
            with self.subTest(client):
                report = self.json("protocols", self.write(SERVICE), *sets(client), *QUIET, "--runs", 1)
                self.assertEqual([option["name"] for option in report["options"]], ["present", *offered])
                self.assertEqual(len(report["not_offered"]), 3 - len(offered))
        self.assertIn("ServerSideBalancer=true", report["options"][3]["set"])


class Import(CheckTest):
    def config(self, text, name, client):
        scenario = json.loads(self.rebalsim("import", self.write(text, name), *sets(client)).stdout)
        return scenario["consumers"]["app"]["config"]

    def test_either_spelling_becomes_the_librarys_own(self):
        text = "group.id=billing\nsession.timeout.ms=20000\nauto.offset.reset=earliest\nQueueCapacity=5\n"
        self.assertEqual(
            self.config(text, "kafka.properties", KAFKA_GO),
            {"GroupID": "billing", "SessionTimeout": 20000, "StartOffset": "FirstOffset", "QueueCapacity": 5},
        )
        text = "KAFKA_GROUP_ID=billing\nKAFKA_REBALANCE_TIMEOUT=90s\nKAFKA_MAX_BYTES_PER_PARTITION=5000\n"
        self.assertEqual(
            self.config(text, ".env", KAFKAJS),
            {"groupId": "billing", "rebalanceTimeout": 90000, "maxBytesPerPartition": 5000},
        )


class List(CheckTest):
    def test_a_librarys_message_finds_its_failure(self):
        for message, name in [
            ("The provided member is not known", "sarama-slow-handler"),
            ("waiting for user revoke to finish", "franz-go-blocked-rebalance"),
            ("[27] Rebalance In Progress", "kafka-go-stale-queue"),
            ("The coordinator is not aware of this member", "kafkajs-long-record"),
            ("local member_id was not recognized", "aiokafka-blocked-loop"),
            ("Heartbeat poll expired", "kafka-python-full-batch"),
        ]:
            self.assertIn(name, [item["name"] for item in self.json("list", message)["scenarios"]])


if __name__ == "__main__":
    unittest.main()
