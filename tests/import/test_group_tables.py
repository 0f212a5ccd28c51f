"""The tables of kafka-consumer-groups: the topics in use, each partition's lag, pods and threads."""

import unittest

from importing import ImportTest
from support import sets

HEADER = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n"
NOBODY = "- - -"


def member(host, thread, number=0):
    return f"c-{thread}-{host}{number}x /192.0.2.{host} c-{thread}"


def table(owners, lags=None, topic="orders", group="billing", end=1_000_000, header=HEADER):
    lags = lags or [0] * len(owners)
    return header + "".join(
        f"{group} {topic} {n} {end - lag} {end} {lag} {owner}\n"
        for n, (owner, lag) in enumerate(zip(owners, lags, strict=True))
    )


TWO_BY_TWO = [member(1, 1), member(1, 2), member(2, 1), member(2, 2)]
OLD = table([NOBODY] * 2, [900_000] * 2, topic="orders-old", header="")
HOT = table(TWO_BY_TWO, [4800, 10, 12, 8]) + OLD
DEPLOYMENT = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: kafka-app}\nspec: {replicas: 3}\n"


class Tables(ImportTest):
    def size(self, text, **others):
        app = self.imported({"a.txt": text} | others).app
        return app["count"], app.get("threads", 1)

    def test_one_hot_partition_and_an_abandoned_topic(self):
        got = self.imported({"a.txt": HOT})
        self.assertEqual(got.topics, {"orders": {"partitions": 4, "backlog": [4800, 10, 12, 8], "rate": 50}})
        self.assertEqual((got.app["count"], got.app["threads"]), (2, 2))
        self.assertEqual(got.notes, [(2, "pods-from-hosts"), (6, "abandoned-topic")])

    def test_one_consumer_has_to_drain_the_hot_partition(self):
        flags = sets("rate=0", "processing=10ms", "warmup=0", "duration=2m")
        for more, seconds in [([], 48), (sets("backlog=4830"), 12), (sets("partitions=9", "count=5"), 48)]:
            scenario = self.imported({"a.txt": HOT}, *flags, *more).scenario
            metrics = self.json("run", self.write(scenario))["metrics"]
            self.assertEqual((metrics["produced"], metrics["unprocessed"]), (4830, 0))
            self.assertTrue(seconds < metrics["latency_max_s"] < seconds + 10, metrics["latency_max_s"])
        self.assertIn("it lists 4 backlogs for 3", self.refused({"a.txt": HOT}, *sets("partitions=3")))

    def test_a_factor_scales_each_partitions_lag(self):
        got = self.imported({"a.txt": HOT}, *sets("backlog=*0.5"))
        self.assertEqual(got.topics["orders"]["backlog"], [2400, 5, 6, 4])

    def test_equal_lags_are_one_number(self):
        self.assertEqual(self.imported({"a.txt": table(TWO_BY_TWO, [5] * 4)}).topics["orders"]["backlog"], 20)

    def test_a_topic_is_kept_on_any_sign_of_use(self):
        moved = table([NOBODY] * 2, [7] * 2, topic="orders-old", header="")
        held = table([member(1, 1), NOBODY], topic="orders-old", header="")
        for later in (moved, held):
            got = self.imported({"a.txt": HOT, "b.txt": table(TWO_BY_TWO) + later}, "--interval", "1m")
            self.assertEqual(sorted(got.topics), ["orders", "orders-old"])

    def test_a_group_without_members_keeps_its_topics(self):
        got = self.imported(
            {"a.txt": "Consumer group 'billing' has no active members.\n" + table([NOBODY]) + OLD}
        )
        self.assertEqual((sorted(got.topics), got.notes), (["orders", "orders-old"], [(3, "no-members")]))
        self.assertIn("consumers/app/count", got.assumed)

    def test_a_rebalance_shows_no_topic_to_be_abandoned(self):
        warning = "Warning: Consumer group 'billing' is rebalancing.\n\n"
        state = "GROUP COORDINATOR (ID) ASSIGNMENT-STRATEGY STATE #MEMBERS\n"
        state += "billing b:9092 (1) uniform Reconciling 4\n"
        for text in (warning + HOT, HOT + warning, state + HOT, table([member(1, 1), NOBODY]) + OLD):
            got = self.imported({"a.txt": text})
            self.assertEqual(got.topics["orders-old"]["backlog"], 1_800_000)
            self.assertIn("unowned-topic", [name for _, name in got.notes])
        for text in (warning.replace("billing", "billing-2") + HOT, warning + HOT + HOT, HOT + warning + HOT):
            self.assertEqual(list(self.imported({"a.txt": text}).topics), ["orders"])
        self.assertEqual(self.size(HOT + warning + table([member(1, 1)] * 4, end=1_000_600)), (2, 2))

    def test_a_partition_without_an_offset_has_what_the_reset_would_read(self):
        text = table([member(1, 1)], [10]) + f"billing orders 1 - 900000 - {member(1, 1)}\n"
        for setting, backlog, words in [
            ("auto.offset.reset=earliest", [10, 900_000], "so they are backlog"),
            ("auto.offset.reset=latest", [10, 0], "skips them"),
            ("auto.offset.reset=none", [10, 0], "fails there"),
            ("group.id=billing", [10, 0], "no file gives auto.offset.reset"),
        ]:
            files = {"a.txt": text, "c.properties": setting}
            self.assertEqual(self.imported(files).topics["orders"]["backlog"], backlog)
            self.assertRegex(self.rebalsim("import", *files).stderr, f"up to 900,000 records: .*{words}")
        got = self.imported({"a.txt": text}, *sets("auto.offset.reset=earliest"))
        self.assertEqual(got.topics["orders"]["backlog"], [10, 900_000])
        later = table([member(1, 1)] * 2, [10, 7], end=900_000)
        files = {"a.txt": later + text, "c.properties": "auto.offset.reset=earliest"}
        self.assertEqual(self.imported(files).topics["orders"]["backlog"], [10, 7])

    def test_such_a_partition_follows_the_reset_that_the_scenario_will_have(self):
        files = {"a.txt": table([member(1, 1)], [10]) + f"billing orders 1 - 900 - {member(1, 1)}\n"}
        streams = {"s.properties": "application.id=billing\nnum.stream.threads=1"}
        earliest = {"c.properties": "auto.offset.reset=earliest"}
        for more, flags, backlog in [
            ({}, ["client=franz-go"], 900),
            ({}, ["client=kafka-go"], 900),
            ({}, ["client=kafka-go", "StartOffset=LastOffset"], 0),
            ({}, ["client=sarama"], 0),
            ({}, ["client=sarama", "Consumer.Offsets.Initial=OffsetOldest"], 900),
            ({}, ["client=kafkajs", "fromBeginning=true"], 900),
            ({}, ["client=aiokafka", "auto_offset_reset=earliest"], 900),
            ({}, ["framework=connect"], 900),
            (streams, [], 900),
            (earliest, ["auto.offset.reset=null"], 0),
        ]:
            with self.subTest(more=more, flags=flags):
                got = self.imported(files | more, *sets(*flags))
                self.assertEqual(got.topics["orders"]["backlog"], [10, backlog])
        note = self.rebalsim("import", "a.txt", *sets("client=kafka-go")).stderr
        self.assertIn("no file gives StartOffset, whose default reads them from the start", note)

    def test_a_partition_without_a_log_end_is_told_of(self):
        text = table([member(1, 1)], [10]) + f"billing orders 1 5 - - {member(1, 1)}\n"
        self.assertIn((2, "unknown-lag"), self.imported({"a.txt": text}).notes)

    def test_each_group_is_judged_by_its_own_rows(self):
        both = HOT + "\n" + table([member(3, 1)] * 2, [1, 2], topic="orders-old", group="audit")
        self.assertEqual(list(self.imported({"a.txt": both}).topics), ["orders"])
        audit = self.imported({"a.txt": both}, "--group", "audit")
        self.assertEqual((audit.topics["orders-old"]["backlog"], audit.app["count"]), ([1, 2], 1))

    def test_the_latest_snapshot_counts_in_whatever_order_they_come(self):
        later = table([member(1, 1)] * 4, [1, 2, 3, 4], end=1_000_600)
        for files in ({"a.txt": HOT, "b.txt": later}, {"b.txt": later, "a.txt": HOT}):
            got = self.imported(files, "--interval", "1m")
            self.assertEqual(got.topics, {"orders": {"partitions": 4, "backlog": [1, 2, 3, 4], "rate": 40}})
            self.assertEqual(got.app["count"], 1)
        self.assertEqual(self.size(HOT + table([NOBODY] * 4, end=1_000_600)), (2, 2))

    def test_pods_and_threads(self):
        behind_one_address = [member(1, thread, pod) for pod in range(3) for thread in (1, 2)]
        unnumbered = [f"rdkafka-{n}x /192.0.2.1 rdkafka" for n in range(3)]
        self.assertEqual(self.size(table(behind_one_address * 2)), (3, 2))
        self.assertEqual(self.size(table(unnumbered * 2)), (1, 3))
        self.assertEqual(self.size(table(unnumbered * 2), **{"d.yaml": DEPLOYMENT}), (3, 1))
        # A fourth member would have no partition here, and so no row.
        self.assertEqual(self.size(table(TWO_BY_TWO[:3])), (2, 2))
        self.assertEqual(self.size(table(TWO_BY_TWO[:3] * 2)), (3, 1))
        self.assertEqual(self.size(HOT, **{"a.properties": "group.instance.id=${HOSTNAME}"}), (4, 1))

    def test_the_table_of_members_has_the_idle_ones(self):
        header = "GROUP CONSUMER-ID HOST CLIENT-ID #PARTITIONS\n"
        members = header + "".join(f"billing {m} 1\n" for m in TWO_BY_TWO)
        members += f"billing {member(3, 1)} 0\nbilling {member(3, 2)} 0\n"
        self.assertEqual(self.size(members + "\n" + HOT), (3, 2))
        alone = self.imported({"a.txt": members})
        self.assertEqual((alone.app["count"], alone.topics["events"]["partitions"]), (3, 4))

    def test_a_verbose_table_of_members_has_the_topics(self):
        static = "GROUP CONSUMER-ID GROUP-INSTANCE-ID HOST CLIENT-ID #PARTITIONS ASSIGNMENT\n"
        static += (
            "g a-1x pod-0 /192.0.2.1 c-1 3 orders(0,2), refunds(0)\ng b-1x pod-1 /192.0.2.2 c-1 1 orders(1)\n"
        )
        epochs = (
            "GROUP CONSUMER-ID HOST CLIENT-ID #PARTITIONS CURRENT-EPOCH CURRENT-ASSIGNMENT TARGET-EPOCH\n"
        )
        epochs += "g a /192.0.2.1 c-1 3 5 orders:0,2;refunds:0 5\ng b /192.0.2.2 c-1 1 5 orders:1 5\n"
        for text, setting in [
            (static, {"group.instance.id": "{name}"}),
            (epochs, {"group.protocol": "consumer"}),
        ]:
            got = self.imported({"a.txt": text})
            partitions = {name: topic["partitions"] for name, topic in got.topics.items()}
            self.assertEqual((partitions, got.app["count"]), ({"orders": 3, "refunds": 1}, 2))
            self.assertEqual(got.config, {"group.id": "g"} | setting)


class AroundTheTable(ImportTest):
    HEADER = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\n"

    def test_the_zone_of_a_date_counts(self):
        """Each pair is 100 s apart, unless its two clocks cannot be compared."""
        for first, second, rate in [
            ("Sun Mar 29 01:59:00 CET 2026", "Sun Mar 29 03:00:40 CEST 2026", 7),
            ("Sun Nov  1 01:59:00 CDT 2026", "Sun Nov  1 01:00:40 CST 2026", 7),
            ("Sun Mar  1 14:00:00 +03 2026", "2026-03-01T11:01:40+00:00", 7),
            ("Sun Mar  1 02:00:00 PM EST 2026", "Sun 01 Mar 2026 07:01:40 PM UTC", 7),
            ("Sun, 01 Mar 2026 14:00:00 +0530", "2026-03-01 08:31:40Z", 7),
            ("Sun Mar  1 14:00:00 IST 2026", "Sun Mar  1 14:01:40 IST 2026", 7),
            ("Sun Mar  1 14:00:00 IST 2026", "Sun Mar  1 14:01:40 UTC 2026", None),
        ]:
            text = f"{first}\n{self.HEADER}g t 0 0 100 100\n{second}\n{self.HEADER}g t 0 0 800 800\n"
            got = self.imported({"d.txt": text})
            self.assertEqual(None if "topics/t/rate" in got.assumed else got.topics["t"]["rate"], rate, first)
            self.assertEqual("[no-interval]" in got.stderr, rate is None)

    def test_text_after_the_table_is_no_part_of_it(self):
        table = f"{self.HEADER}g t 0 1 2 1\ng t 1 1 2 1\n"
        for tail in [
            "the t topic has two partitions",
            "\nwe ran 3 pods, then 6 and at last 12",
            "Topic: t Partition: 0 Leader: 1 Replicas: 1,2 Isr: 1,2",
        ]:
            self.assertEqual(self.imported({"d.txt": table + tail}).topics["t"]["partitions"], 2)
        for damaged in ["g t 2", "\ng t 2 1", "g u 0 1 2.5 1"]:
            self.assertIn("does not fit the header", self.refused({"d.txt": table + damaged}))


if __name__ == "__main__":
    unittest.main()
