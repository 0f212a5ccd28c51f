"""Kafka Streams, Alpakka, .NET, Logstash and Vector: each one's precedence and defaults."""

import json
import unittest

from importing import ImportTest, sample

OWN = {"auto.offset.reset": "earliest", "enable.auto.commit": False}


def warnings(got):
    """The notes that are about one line."""
    return [note for note in got.notes if note[0] > 0]


class Streams(ImportTest):
    def test_the_main_consumer(self):
        got = self.samples("streams.properties")
        wanted = {
            "group.id": "totals",
            "session.timeout.ms": 20000,
            "max.poll.interval.ms": 60000,
            "max.poll.records": 1000,
            "partition.assignment.strategy": "CooperativeStickyAssignor",
        }
        self.assertEqual(got.config, OWN | wanted)
        self.assertEqual((got.app["threads"], got.app["leave_on_close"]), (2, False))
        self.assertIn("tasks and state are not modelled", got.stderr)

    def test_what_streams_sets_itself(self):
        more = "group.id=g\nconsumer.enable.auto.commit=true\ngroup.instance.id=${HOSTNAME}\n"
        got = self.imported({"s.properties": more + sample("streams.properties")})
        self.assertEqual(warnings(got), [(1, "overridden-key"), (2, "overridden-key")])
        self.assertEqual(
            [got.config[key] for key in ("group.id", "enable.auto.commit", "group.instance.id")],
            ["totals", False, "{pod}-{thread}"],
        )

    def test_in_spring_quarkus_and_a_log(self):
        for name, text in [
            (
                "application.yml",
                "spring.application.name: a\nspring.kafka:\n  properties.consumer.max.poll.records: 5\n"
                "  streams.properties.max.poll.records: 6",
            ),
            (
                "application.properties",
                "quarkus.kafka-streams.application-id=a\nkafka-streams.consumer.max.poll.records=5",
            ),
            (
                "a.log",
                "ConsumerConfig values:\n client.id = a-StreamThread-1-restore-consumer\n group.id = null\n"
                "ConsumerConfig values:\n group.id = a\n max.poll.records = 5\n"
                " partition.assignment.strategy = "
                "[org.apache.kafka.streams.processor.internals.StreamsPartitionAssignor]\n",
            ),
        ]:
            got = self.imported({name: text})
            self.assertEqual((got.config["group.id"], got.config["max.poll.records"]), ("a", 5), name)
            self.assertIn((0, "other-kind-of-group"), got.notes)

    def test_its_log_beside_springs_settings(self):
        log = (
            "ConsumerConfig values:\n group.id = a\n partition.assignment.strategy = StreamsPartitionAssignor"
        )
        got = self.imported({"a.log": log, "a.yml": "spring.kafka.consumer.max-poll-records: 5"})
        self.assertEqual((got.app.get("framework"), got.app["workers"]["size"]), (None, 1))


class Alpakka(ImportTest):
    def test_a_section_inherits_from_the_standard_one(self):
        got = self.samples("application.conf")
        wanted = {"group.id": "readings", "max.poll.records": 80, "session.timeout.ms": 20000}
        self.assertEqual(got.config, OWN | wanted)
        self.assertEqual(
            (got.app["workers"], warnings(got)), ({"size": 1, "queue": 80}, [(2, "unread-import")])
        )
        got = self.samples("application.conf", "--env", "SESSION_MS=9000")
        self.assertEqual(got.config["session.timeout.ms"], 9000)

    def test_a_section_that_does_not_inherit(self):
        text = "pekko.kafka.consumer.kafka-clients.max.poll.records = 5\nown.kafka-clients.group.id = g"
        self.assertEqual(
            self.imported({"a.conf": text}).config, {"group.id": "g", "enable.auto.commit": False}
        )

    def test_what_is_missing_is_said(self):
        got = self.imported(
            {"a.conf": "own = ${base} {\n kafka-clients.group.id = g\n max.poll.records = 5 }"}
        )
        self.assertEqual(warnings(got), [(1, "unread-import"), (3, "ignored-key")])
        text = "akka.kafka.consumer.kafka-clients.bootstrap.servers = a"
        self.assertIn("a.conf:1: these kafka-clients have no setting", self.refused({"a.conf": text}))
        self.refused({"a.conf": "akka.kafka.producer.kafka-clients.request.timeout.ms = 5"})


class Dotnet(ImportTest):
    def test_the_section_with_the_consumer(self):
        got = self.samples("appsettings.json")
        wanted = {
            "group.id": "invoices",
            "session.timeout.ms": 20000,
            "partition.assignment.strategy": "cooperative-sticky",
        }
        self.assertEqual((got.config, list(got.topics), got.notes), (OWN | wanted, ["orders", "refunds"], []))
        self.assertTrue(got.app["client"].startswith("librdkafka"))

    def test_environments_and_variables(self):
        files = {
            "appsettings.Production.json": '{"kafka:consumer": {"sessionTimeoutMs": "7000",'
            ' "EnableAutoCommit": null}}',
            "appsettings.Staging.json": '{"Kafka": {"Consumer": {"SessionTimeoutMs": 8000}}}',
            "appsettings.json": sample("appsettings.json"),
        }
        got = self.imported(files)
        self.assertEqual((got.config["session.timeout.ms"], got.notes), (7000, [(0, "inactive-profile")]))
        self.assertNotIn("enable.auto.commit", got.config)
        for flags, session in [
            (["--profile", "staging"], 8000),
            (["--env", "ASPNETCORE_ENVIRONMENT=Staging"], 8000),
            (["--env", "Kafka__Consumer__SessionTimeoutMs=9000"], 9000),
        ]:
            got = self.imported(files, *flags)
            self.assertEqual(got.config["session.timeout.ms"], session)
            self.assertEqual(got.notes, [(0, "inactive-profile")])

    def test_other_spellings(self):
        for name, text in [
            ("appsettings.json", '{"Kafka": {"group.id": "g", "auto.offset.reset": "earliest"}}'),
            ("appsettings.json", '{"GroupId": "g", "AutoOffsetReset": 1}'),
            (
                "bus.json",
                '{"Consumers": [{"ConsumerGroup": "g", "AutoOffsetReset": "1", "BootstrapServers": "a"}]}',
            ),
            ("a.env", "Kafka__GroupId=g\nKafka__AutoOffsetReset=EARLIEST"),
        ]:
            got = self.imported({name: text})
            self.assertEqual(got.config, {"group.id": "g", "auto.offset.reset": "earliest"}, text)
            self.assertTrue(got.app["client"].startswith("librdkafka"))

    def test_what_dotnet_refuses_and_what_is_no_consumer(self):
        for text, cause in [
            ('{"Kafka": {"GroupId": "a",\n"groupid": "b"}}', ":2: .NET refuses this file"),
            ('{"Kafka": {"GroupId": "a",\n"SessionTimeoutMs": "10s"}}', ":2: the client refuses to start"),
            ('{"Directory": {"GroupId": "staff"}}', "no "),
            (
                '{"Kafka": {"BootstrapServers": "a", "Acks": "All"}}',
                "of a producer, and none is a consumer's\n",
            ),
        ]:
            self.assertIn(cause, self.refused({"appsettings.json": text}))

    def test_a_setting_in_another_section_is_ignored(self):
        text = (
            '{"Kafka": {"GroupId": "g",\n"SessionTimeout": 9000,\n"Consumer": {"MaxPollIntervalMs": 60000}}}'
        )
        got = self.imported({"appsettings.json": text})
        self.assertEqual(
            (got.config, got.notes), ({"group.id": "g"}, [(2, "ignored-key"), (3, "ignored-key")])
        )

    def test_sections_are_kept_apart(self):
        text = '{"Kafka": {"A": {"GroupId": "a"},\n"B": {"GroupId": "b", "MaxPollIntervalMs": 60000},\n'
        got = self.imported({"appsettings.json": text + '"SessionTimeoutMs": 9000}}'}, "--group", "a")
        self.assertEqual((got.config, got.notes), ({"group.id": "a"}, [(3, "ignored-key")]))


class Logstash(ImportTest):
    def test_an_input_and_the_plugins_defaults(self):
        got = self.samples("logstash.conf")
        wanted = {
            "group.id": "indexers",
            "client.id": "logstash-{thread}",
            "enable.auto.commit": True,
            "max.poll.records": 90,
            "partition.assignment.strategy": "RoundRobinAssignor",
            "request.timeout.ms": 40000,
            "session.timeout.ms": 10000,
        }
        self.assertEqual((got.config, got.app["threads"], list(got.topics)), (wanted, 2, ["access", "audit"]))

    def test_several_inputs(self):
        text = 'input { kafka {}\nkafka { id => "new" group_protocol => "consumer" } }'
        got = self.imported({"a.conf": text})
        self.assertEqual((got.config["group.id"], list(got.topics)), ("logstash", ["logstash"]))
        self.assertEqual(warnings(got), [(1, "several-groups"), (1, "no-settings"), (2, "not-modelled")])
        self.assertNotIn("session.timeout.ms", self.imported({"a.conf": text}, "--group", "new").config)

    def test_a_pattern_wins_over_topics(self):
        got = self.imported({"a.conf": r'input { kafka { topics => ["a"] topics_pattern => "logs\..*" } }'})
        self.assertEqual((got.app["pattern"], list(got.topics)), (r"logs\..*", ["logs.1"]))

    def test_no_consumer_of_ours(self):
        self.assertIn("no kafka input", self.refused({"a.conf": "input { stdin {} } output { kafka {} }"}))
        self.assertIn("ZooKeeper", self.refused({"a.conf": 'input { kafka { zk_connect => "a" } }'}))


class Vector(ImportTest):
    def test_a_source_and_vectors_defaults(self):
        got = self.samples("vector.toml")
        wanted = {
            "group.id": "shippers",
            "client.id": "vector",
            "auto.commit.interval.ms": 2000,
            "auto.offset.reset": "largest",
            "enable.auto.commit": True,
            "enable.auto.offset.store": False,
            "fetch.wait.max.ms": 100,
            "max.poll.interval.ms": 60000,
            "session.timeout.ms": 20000,
        }
        self.assertEqual((got.config, list(got.topics), warnings(got)), (wanted, ["access", "audit"], []))

    def test_librdkafkas_options_win_in_each_syntax(self):
        source = {"type": "kafka", "group_id": "$GROUP", "topics": ["a", "b"], "session_timeout_ms": 7000}
        source["librdkafka_options"] = {"session.timeout.ms": "${SESSION-8000}"}
        for name, text in [
            ("v.json", json.dumps({"sources": {"in": source}})),
            ("v.yaml", f"sources:\n  in: {json.dumps(source)}"),
            ("values.yaml", f"customConfig:\n  sources:\n    in: {json.dumps(source)}"),
        ]:
            got = self.imported({name: text}, "--env", "GROUP=g")
            self.assertEqual((got.config["group.id"], got.config["session.timeout.ms"]), ("g", 8000), name)
            self.assertEqual(list(got.topics), ["a", "b"])

    def test_a_topic_may_be_a_pattern(self):
        source = "sources.a: {type: kafka, group_id: g, topics: [%s]}"
        self.assertEqual(self.imported({"v.yaml": source % "^logs-"}).app["pattern"], "^logs-.*")
        self.assertIn("a pattern beside other topics", self.imported({"v.yaml": source % "a, ^b"}).stderr)

    def test_a_sink_is_no_consumer(self):
        text = '[sinks.out]\ntype = "kafka"\nbootstrap_servers = "a"'
        self.assertIn("v.toml:2: Vector only writes to Kafka", self.refused({"v.toml": text}))


class EveryPlatform(ImportTest):
    def test_a_password_reaches_no_name(self):
        for name, group in [
            ("application.conf", '"readings"'),
            ("appsettings.json", '"invoices"'),
            ("connector.json", '"archive"'),
            ("logstash.conf", '"${GROUP:indexers}"'),
            ("vector.toml", '"shippers"'),
        ]:
            got = self.imported({name: sample(name).replace(group, '"hunter2-hunter2"')})
            self.assertNotRegex(got.stderr + json.dumps(got.scenario), "hunter2|internal")
            self.assertIn("withheld", [id for _, id in got.notes])
        text = "a.secret = pin\nkafka-clients.group.id = x-${a.secret}"
        self.assertNotIn("group.id", self.imported({"a.conf": text}).config)


if __name__ == "__main__":
    unittest.main()
