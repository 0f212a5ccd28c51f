"""Client logs, kafka-consumer-groups --describe, and GC logs."""

import json
import re
import unittest

from importing import ImportTest, sample

LOG = sample("client.log")
TABLE = sample("describe.txt")
LATER = TABLE.replace(" 1000 ", " 1600 ").replace(" 2000 ", " 2300 ").replace(" 900 ", " 1200 ")


class ClientLog(ImportTest):
    def test_the_first_group_among_producers_and_other_groups(self):
        got = self.samples("client.log")
        expected = {
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
            "group.id": "billing",
            "group.protocol": "classic",
            "heartbeat.interval.ms": 3000,
            "max.poll.records": 500,
            "partition.assignment.strategy": "RangeAssignor,CooperativeStickyAssignor",
            "request.timeout.ms": 30000,
            "session.timeout.ms": 45000,
        }
        self.assertEqual(
            (got.config, got.app["client"], list(got.topics)), (expected, "3.7.1", ["orders", "refunds"])
        )
        self.assertEqual(got.notes, [(8, "several-groups")])
        self.assertEqual(self.samples("client.log", "--group", "audit").config["max.poll.records"], 7)

    def test_as_collectors_keep_it(self):
        messages = re.split(r"\n(?=2026)", LOG)
        for text in [
            re.sub(r"(?m)^", "billing-1  | ", LOG),
            "\n".join(json.dumps({"message": message}) for message in messages),
            "\n".join(message.replace("\n", "#012").replace("\t", "#011") for message in messages),
            LOG.replace("\n", "\n\n"),
        ]:
            self.assertEqual(
                self.imported({"a.log": text}).scenario, self.samples("client.log").scenario, text
            )

    def test_a_block_goes_on_after_lines_of_other_kinds(self):
        clean = self.samples("client.log")
        for gap in [
            "\t# max.poll.records = 1 was the old value",
            "\t...",
            "2026-03-01 10:00:00 INFO [pool-1] Warmed up\n\tat a.B.c(B.java:1)\n\tcache.size = 5",
            "2026-03-01 10:00:00 INFO Kafka version: 3.7.1",
        ]:
            got = self.imported({"a.log": LOG.replace("\tgroup.id =", f"{gap}\n\tgroup.id =")})
            self.assertEqual(got.scenario, clean.scenario, gap)

    def test_a_block_that_is_cut_off_is_said_to_be(self):
        got = self.imported({"a.log": "ConsumerConfig values:\n group.id = g\nStarted\n fetch.min.bytes = 9"})
        self.assertEqual((got.config, got.notes), ({"group.id": "g"}, [(2, "cut-block")]))

    def test_classic_timers_are_dropped_under_the_consumer_protocol(self):
        config = self.imported({"a.log": LOG.replace("classic", "consumer").replace("3.7.1", "4.1.0")}).config
        self.assertEqual(config["group.protocol"], "consumer")
        self.assertFalse(
            {"session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy"} & set(config)
        )

    def test_vendors_versions(self):
        for printed, release in [
            ("7.5.3-ccs", "3.5.2"),
            ("6.2.1-ce", "2.8.2"),
            ("3.4.0.redhat-00006", "3.4.0"),
            ("2.2.1-cdh6.3.2", "2.2.1"),
        ]:
            text = re.sub(
                r"\tgroup\.(protocol|remote).*\n|, class \S+Sticky\w+", "", LOG.replace("3.7.1", printed)
            )
            self.assertEqual(self.imported({"a.log": text}).app["client"], release)
        self.assertIn(
            "consumers/app/client", self.imported({"a.log": LOG.replace("3.7.1", "unknown")}).assumed
        )

    def test_the_log_beats_the_file_that_it_contradicts(self):
        got = self.samples("client.log application.properties")
        self.assertEqual((got.config["max.poll.records"], got.app["commit"]), (500, "record"))
        self.assertIn((3, "files-disagree"), got.notes)

    def test_auto_commit_in_the_log_beats_the_containers_commits(self):
        log = LOG.replace("enable.auto.commit = false", "enable.auto.commit = true")
        got = self.imported({"a.log": log, "a.properties": "spring.kafka.consumer.group-id=billing"})
        self.assertEqual((got.app.get("commit"), got.config["enable.auto.commit"]), (None, True))
        self.assertEqual(got.notes, [(12, "files-disagree")])

    def test_a_withheld_topic_is_one_topic_however_often_it_is_named(self):
        got = self.imported({"a.log": 2 * LOG.replace("refunds", "v1.2.3.4")})
        self.assertEqual(list(got.topics), ["orders", "topic-2"])

    def test_one_consumers_static_id_stands_for_its_kind(self):
        for logged, kind in [("billing-0", "{name}"), ("billing-7d9f8b6c54-x2k9p-0", "{pod}-{thread}")]:
            got = self.imported({"a.log": LOG.replace("instance.id = null", f"instance.id = {logged}")})
            self.assertEqual(got.assumed["consumers/app/config/group.instance.id"], kind)


class Describe(ImportTest):
    def test_one_snapshot(self):
        got = self.samples("describe.txt")
        self.assertEqual(got.topics["orders"], {"partitions": 3, "backlog": [10, 0, 20], "rate": 25})
        self.assertEqual((got.app["count"], got.config), (2, {"group.id": "billing"}))
        self.assertIn("topics/orders/rate", got.assumed)

    def test_two_snapshots_give_each_partitions_rate(self):
        for files, flags in [
            ({"a.txt": TABLE, "b.txt": LATER}, ["--interval", "30s"]),
            ({"b.txt": LATER, "a.txt": TABLE}, ["--interval", "30s"]),
            ({"a.txt": f"2026-03-01T10:00:00+01:00\n{TABLE}2026-03-01T10:00:30+01:00\n{LATER}"}, []),
            (
                {
                    "a.txt": f"Sun Mar  1 12:59:45 PM UTC 2026\n{TABLE}"
                    f"Sun Mar  1 01:00:15 PM UTC 2026\n{LATER}"
                },
                [],
            ),
        ]:
            got = self.imported(files, *flags)
            self.assertEqual(
                got.topics["orders"],
                {"partitions": 3, "backlog": [10, 0, 20], "rate": 40, "weights": [20, 10, 10]},
            )
            self.assertEqual((got.topics["refunds"]["rate"], got.app["count"]), (0, 2))
            self.assertNotIn("topics/orders/rate", got.assumed)

    def test_without_the_interval_the_rate_stays_assumed(self):
        got = self.imported({"a.txt": TABLE, "b.txt": LATER})
        self.assertEqual(got.notes, [(4, "no-interval"), (6, "no-committed-offset")])
        self.assertIn("topics/orders/rate", got.assumed)

    def test_the_columns_of_other_releases(self):
        for text in [
            "GROUP, TOPIC, PARTITION, CURRENT OFFSET, LOG END OFFSET, LAG, OWNER\n"
            "g, t, 0, 1, 6, 5, a_/h\ng, t, 1, unknown, 0, unknown, b_/h",
            "TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n"
            "t 0 1 6 5 a /h c\nt 1 0 0 0 a /h c\n- - - - - b /i c",
            "GROUP TOPIC PARTITION LEADER-EPOCH CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID\n"
            "g t 0 9 1 6 5 a\ng t 1 - 0 0 0 b",
        ]:
            got = self.imported({"a.txt": text})
            self.assertEqual(
                (got.topics, got.app["count"]), ({"t": {"partitions": 2, "backlog": [5, 0], "rate": 50}}, 2)
            )

    def test_a_name_may_hold_a_word_of_the_header(self):
        table = TABLE.replace("orders", "KSTREAM-REPARTITION-03").replace("billing", "MY_COORDINATOR")
        self.assertEqual(self.imported({"a.txt": table}).topics["KSTREAM-REPARTITION-03"]["partitions"], 3)

    def test_a_client_id_may_hold_spaces(self):
        rows = "".join(f"t {n} 0 0 0 my app-{n} /192.0.2.{n} my app\n" for n in range(2))
        header = "TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n"
        self.assertEqual(self.imported({"a.txt": header + rows}).app["count"], 2)

    def test_members_are_threads_where_spring_says_so(self):
        files = {"a.txt": TABLE.replace("192.0.2.11", "192.0.2.10"), "a.yml": sample("application.yml")}
        self.assertEqual(self.imported(files).app["count"], 1)

    def test_a_row_that_does_not_fit(self):
        self.assertIn("a.txt:5: ", self.refused({"a.txt": TABLE.replace(" 1000 ", " 1,000 ")}))
        self.assertIn("a.txt:5: ", self.refused({"a.txt": TABLE[: TABLE.index(" 1000 ")]}))


class GcLog(ImportTest):
    def replayed(self, text):
        return [
            (event["at"], event["for"]) for event in self.imported({"gc.log": text}, "--gc", "replay").events
        ]

    def test_unified_lines_are_stamped_when_the_pause_ends(self):
        expected = [("70s", "20ms"), ("90s", "40ms"), ("2m", "50s")]
        self.assertEqual(self.replayed(sample("gc-unified.log")), expected)
        self.assertEqual(self.replayed(re.sub(r"(\d)\.(\d)", r"\1,\2", sample("gc-unified.log"))), expected)

    def test_jdk_8_lines_are_stamped_when_it_begins(self):
        self.assertEqual(self.replayed(sample("gc-jdk8.log")), [("1m", "30ms"), ("80s", "12s")])

    def test_a_safepoint_replaces_the_collections_inside_it(self):
        text = (
            "[2026-03-01T10:00:00.000+0000][info][gc] Using G1\n"
            "[2026-03-01T10:00:09.900+0000][info][gc] GC(0) Pause Young (Normal) 9M->1M(9M) 100.000ms\n"
            '[2026-03-01T10:00:10.000+0000][info][safepoint] Safepoint "G1", '
            "Reaching safepoint: 1 ns, Total: 3000000000 ns\n"
        )
        self.assertEqual(self.replayed(text), [("67s", "3s")])

    def test_a_distribution_keeps_the_rare_long_pause(self):
        short, long = self.samples("gc-unified.log").app["gc"]
        self.assertEqual(
            (short["pause"]["min"], short["pause"]["max"], short["every"]["mean"]), ("20ms", "40ms", "74.97s")
        )
        self.assertEqual((long["pause"], long["every"]["mean"]), ("50s", "149.94s"))

    def test_a_post_mortem(self):
        scenario = self.samples("consumer.properties gc-unified.log", "--gc", "replay").scenario
        self.assertEqual(self.json("run", self.write(scenario))["metrics"]["session_expiries"], 1)

    def test_each_replayed_log_gets_a_process(self):
        got = self.imported({f"{n}.log": sample("gc-unified.log") for n in range(4)}, "--gc", "replay")
        self.assertEqual((got.app["count"], len({event["who"] for event in got.events})), (4, 4))

    def test_logs_that_do_not_say_enough(self):
        self.assertIn(
            "no pauses", self.refused({"gc.log": "[0.004s][info][gc] Using The Z Garbage Collector\n"})
        )
        self.assertIn(
            "no time stamps", self.refused({"gc.log": "[GC (Allocation Failure) 1K->1K(2K), 0.01 secs]\n"})
        )


if __name__ == "__main__":
    unittest.main()
