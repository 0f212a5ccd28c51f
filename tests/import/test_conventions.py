"""Keys that only the application's own code reads, and files that hold no consumer."""

import unittest

from importing import ImportTest

WANTED = {"group.id": "g", "max.poll.records": 7, "session.timeout.ms": 20000}


class OwnPrefix(ImportTest):
    def test_the_usual_layouts(self):
        for name, text in [
            ("a.yml", "oven:\n  groupId: g\n  maxPollRecords: 7\n  sessionTimeoutMs: 20000"),
            ("a.yml", "group_id: g\nmax_poll_records: 7\nsession_timeout: 20s"),
            (
                "a.yml",
                "a.kafka:\n group: g\n consumer.properties: {max.poll.records: 7, session.timeout.ms: 20000}",
            ),
            ("a.yml", "kafka:\n  max-poll-records: 7\n  consumers.x: {group-id: g, session-timeout: 20000}"),
            (
                "a.properties",
                "consumer.group.id=g\nconsumer.max.poll.records=7\nconsumer.session.timeout.ms=20000",
            ),
            (
                "a.env",
                "KAFKA_CONSUMER_GROUP=g\nKAFKA_MAX_POLL_RECORDS=7\nKAFKA_CONSUMER_SESSION_TIMEOUT_MS=20000",
            ),
            ("a.yml", "kafka: {groupId: g, maxPollRecords: 7, sessionTimeout: PT20S}"),
            ("a.conf", "kafka { group-id = g, max-poll-records = 7, session-timeout = 20 seconds }"),
            ("a.conf", "kafka { group-id = g, max-poll-records = 7, session-timeout = 20000 millis }"),
            (
                "a.properties",
                "application.id=crm\nkafka.group-id=g\nkafka.max-poll-records=7\nkafka.session-timeout=20s",
            ),
            ("a.env", "KAFKA_USER=u\nKAFKA_GROUP=g\nKAFKA_MAX_POLL_RECORDS=7\nKAFKA_SESSION_TIMEOUT=20s"),
            ("a.env", "GROUP_ID=g\nMAX_POLL_RECORDS=7\nSESSION_TIMEOUT_MS=${UNSET:-20000}"),
        ]:
            got = self.imported({name: text})
            self.assertEqual((got.config, [id for _, id in got.notes]), (WANTED, ["convention"]), text)

    def test_it_says_what_was_taken(self):
        got = self.imported(
            {"a.env": "KAFKA_GROUP_ID=g\nKAFKA_TOPICS=a,b\nKAFKA_CONCURRENCY=2\nKAFKA_ACKS=1"}
        )
        self.assertIn(
            "KAFKA_GROUP_ID as group.id, KAFKA_CONCURRENCY as threads, KAFKA_TOPICS as topics [", got.stderr
        )
        self.assertEqual((got.app["threads"], list(got.topics)), (2, ["a", "b"]))

    def test_an_unclear_value_is_no_fault_of_the_application(self):
        got = self.imported({"a.yml": "kafka:\n  session-timeout: 30\n  offset-reset: oldest"})
        self.assertEqual(
            (got.config, got.notes), ({}, [(2, "convention"), (2, "convention"), (3, "convention")])
        )
        self.assertIn("consumers/app/config/session.timeout.ms", got.assumed)

    def test_a_key_that_is_not_understood_is_named(self):
        got = self.imported({"a.env": "KAFKA_GROUP_ID=g\nKAFKA_SESSION_TIMEOUT_SECONDS=9"})
        self.assertIn("a.env:2: which setting KAFKA_SESSION_TIMEOUT_SECONDS stands for", got.stderr)

    def test_the_keys_may_show_librdkafka(self):
        for line in [
            "KAFKA_ENABLE_AUTO_OFFSET_STORE=false",
            "KAFKA_PARTITION_ASSIGNMENT_STRATEGY=cooperative-sticky",
        ]:
            self.assertIn("librdkafka", self.imported({"a.env": "KAFKA_GROUP_ID=g\n" + line}).app["client"])

    def test_a_variable_that_fills_a_placeholder_is_no_second_consumer(self):
        got = self.imported({"a.yml": "app.kafka.group-id: ${KAFKA_GROUP:x}", "a.env": "KAFKA_GROUP=g"})
        self.assertEqual((got.config, got.notes), ({"group.id": "g"}, [(1, "convention")]))

    def test_a_spring_application_has_springs_container(self):
        self.assertNotIn("framework", self.imported({"a.yml": "kafka.group-id: g"}).app)
        self.assertEqual(
            self.imported({"a.yml": "kafka.group-id: g\nspring.application.name: a"}).app["framework"],
            "spring",
        )

    def test_each_prefix_is_a_consumer(self):
        files = {"a.yml": "kafka:\n  a: {group-id: g, topic: x}\n  b: {group-id: h, topic: y}"}
        self.assertIn((2, "several-groups"), self.imported(files).notes)
        self.assertEqual(list(self.imported(files, "--group", "h").topics), ["y"])


class NoConsumer(ImportTest):
    def test_each_is_refused_with_its_cause(self):
        for name, text, cause in [
            ("p.properties", "client.id=a\nrequest.timeout.ms=100\nacks=all", "3: .* of a producer"),
            ("a.yml", "spring.kafka:\n  client-id: a\n  producer.retries: 3", "3: .* of a producer"),
            ("a.env", "KAFKA_PRODUCER_CLIENT_ID=a\nKAFKA_LINGER_MS=5", "1: .* of a producer"),
            ("a.yml", "spring.kafka.bootstrap-servers: b:1", "1: .*how to reach Kafka"),
            ("s.properties", "fetch.max.bytes=1000\nprocess.roles=broker", "2: .* of a broker"),
            ("a.env", "KAFKA_BROKER_ID=1\nKAFKA_GROUP_MIN_SESSION_TIMEOUT_MS=1", "1: .* of a broker"),
            ("z.properties", "dataDir=/d\nclientPort=2181", "2: .* of ZooKeeper"),
            ("c.properties", "zookeeper.connect=z:1\ngroup.id=g", "1: .* old Scala consumer"),
            ("m.properties", "clusters=a,b\na.consumer.max.poll.records=5", "1: .*MirrorMaker"),
            ("a.properties", "mp.messaging.outgoing.a.topic=t", "1: .*only outgoing"),
            ("a.yml", "spring.cloud.stream.bindings.a-out-0.destination: t", "1: .*no input binding"),
            ("a.yml", "".join(f"user{i}.group: a\n" for i in range(300)), " found no settings"),
            (
                "main.yml",
                "kafka_home: /opt/kafka\nkafka_user: kafka\nkafka_group: kafka",
                " found no settings",
            ),
            (
                "a.yml",
                "asyncapi: 2.6.0\nchannels.a.subscribe.bindings.kafka.groupId: g",
                "1: .*describes an API",
            ),
            ("a.yml", "receivers:\n  kafka/logs: {group_id: g}", "2: .*OpenTelemetry"),
            ("a.yml", "filebeat.inputs:\n- {type: kafka, group_id: g}", "2: .*Filebeat"),
            ("a.yml", "flink.kafka.group.id: g", "1: .*Flink"),
            (
                "a.yml",
                "micronaut.a: b\nkafka: {enabled: false, consumers.default.max.poll.records: 4}",
                "2: .*starts no listener",
            ),
            ("gradle.properties", "group=org.a\nversion=1", " found no settings"),
            ("a.yml", "server.servlet.session.timeout: 30m\nmaven.group-id: org.a", " found no settings"),
            ("a.yml", "rocketmq.consumer: {group: g, topic: t}", " found no settings"),
            (
                "a.yml",
                "spring.config.activate.on-profile: eu\nspring.kafka.consumer.group-id: g",
                "2: .*--profile eu",
            ),
        ]:
            self.assertRegex(self.refused({name: text}), f"{name}:{cause}")

    def test_a_brokers_file_adds_nothing_to_a_consumers(self):
        got = self.imported({"c.properties": "group.id=g", "s.properties": "broker.id=1\nfetch.max.bytes=9"})
        self.assertEqual((got.config, got.notes), ({"group.id": "g"}, [(1, "passed-over")]))

    def test_a_consumer_with_only_defaults_is_said_to_have_them(self):
        got = self.imported({"a.yml": "spring.kafka.consumer.value-deserializer: a.B"})
        self.assertEqual(got.notes, [(1, "no-settings")])


if __name__ == "__main__":
    unittest.main()
