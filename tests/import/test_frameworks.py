"""Spring Cloud Stream, Quarkus and Micronaut: each one's own precedence and defaults."""

import unittest

from importing import ImportTest

STREAM = "spring.cloud.stream."
BINDING = f"{STREAM}bindings.bake-in-0.destination=dough\n{STREAM}bindings.bake-in-0.group=bakers\n"
BINDER = f"{STREAM}kafka.binder.brokers=b:1\n"
CHANNEL = "mp.messaging.incoming.dough."
QUARKUS = f"quarkus.application.name=bakery\n{CHANNEL}connector=smallrye-kafka\n"


class FrameworkTest(ImportTest):
    def of(self, text, *flags):
        return self.imported({"application.properties": text}, *flags)

    def assert_each_hides_the_next(self, base, keys):
        for first in range(len(keys)):
            text = base + "".join(f"{key}={10 + i}\n" for i, key in enumerate(keys) if i >= first)
            self.assertEqual(self.of(text).config["max.poll.records"], 10 + first, keys[first])

    def ids(self, got):
        return [id for _, id in got.notes]


class CloudStream(FrameworkTest):
    def test_levels(self):
        own = f"{STREAM}binders.east.environment."
        keys = [
            f"{STREAM}kafka.bindings.bake-in-0.consumer.configuration.max.poll.records",
            f"{STREAM}kafka.default.consumer.configuration[max.poll.records]",
            f"{STREAM}kafka.binder.consumerProperties.max.poll.records",
            f"{own}{STREAM}kafka.binder.configuration.max.poll.records",
            f"{STREAM}kafka.binder.configuration.max.poll.records",
            "spring.kafka.consumer.properties.max.poll.records",
            "spring.kafka.consumer.maxPollRecords",
            "spring.kafka.properties.max.poll.records",
        ]
        self.assert_each_hides_the_next(f"{BINDING}{STREAM}binders.east.type=kafka\n", keys)

    def test_the_binder_has_its_own_defaults_and_drops_two_of_boots_keys(self):
        boot = "group-id=other", "enable-auto-commit=true", "heartbeat-interval=2s"
        got = self.of(BINDING + "".join(f"spring.kafka.consumer.{line}\n" for line in boot))
        self.assertEqual(
            got.config,
            {
                "group.id": "bakers",
                "auto.offset.reset": "earliest",
                "enable.auto.commit": False,
                "auto.commit.interval.ms": 100,
                "heartbeat.interval.ms": 2000,
            },
        )
        self.assertEqual(
            (list(got.topics), got.notes), (["dough"], [(3, "overridden-key"), (4, "overridden-key")])
        )

    def test_a_listener_beside_the_bindings_is_chosen_by_its_group(self):
        text = f"{BINDING}{STREAM}kafka.binder.configuration.max.poll.records=5\n"
        got = self.of(text + "spring.kafka.consumer.group-id=own", "--group", "own")
        self.assertEqual((got.config, got.notes), ({"group.id": "own"}, []))

    def test_a_start_offset_wins(self):
        own = f"{STREAM}kafka.bindings.bake-in-0.consumer."
        got = self.of(f"{BINDING}{own}startOffset=LATEST\n{own}configuration.auto.offset.reset=earliest")
        self.assertEqual(got.config["auto.offset.reset"], "latest")

    def test_without_a_group_each_pod_has_its_own(self):
        got = self.of(f"{BINDER}{STREAM}bindings.input.destination=dough")
        self.assertEqual(
            (got.config["group.id"], got.config["auto.offset.reset"]), ("anonymous.{name}", "latest")
        )
        self.assertEqual(got.notes, [(2, "anonymous-group"), (2, "no-settings")])

    def test_defaults_for_all_bindings(self):
        defaults = f"{BINDER}{STREAM}default.group=all\n{STREAM}default.consumer.concurrency=2\n"
        for more, topic in [
            ("spring.cloud.function.definition=bake", "bake-in-0"),
            (f"{STREAM}bindings.bake-in-0.destination=dough", "dough"),
            (f"{STREAM}function.bindings.bake-in-0=tins", "tins"),
        ]:
            got = self.of(defaults + more)
            self.assertEqual(
                (got.config["group.id"], got.app["threads"], list(got.topics)), ("all", 2, [topic])
            )

    def test_only_inputs_that_are_started_on_kafka_are_consumers(self):
        text = f"""spring.cloud.function.definition=knead|prove;cool
{STREAM}function.bindings.cool-in-0=racks
{STREAM}default-binder=kafka
{STREAM}bindings.kneadprove-out-0.group=no
{STREAM}bindings.unused-in-0.group=no
{STREAM}bindings.bells.group=no
{STREAM}bindings.bells.binder=rabbit
{STREAM}bindings.kneadprove-in-0.group=kneaders
{STREAM}bindings.racks.destination=loaves
"""
        got = self.of(text)
        self.assertEqual(got.notes, [(5, "passed-over"), (6, "passed-over"), (8, "several-groups")])
        self.assertIn("among kneadprove-in-0 (group kneaders), racks [", got.stderr)
        self.assertEqual(list(self.of(text, "--group", "racks").topics), ["loaves"])
        self.assertIn("names no binding", self.refused({"application.properties": text}, "--group", "no"))

    def test_a_guess_at_the_binder_is_a_warning(self):
        for more in ["", "spring.rabbitmq.host=h\nspring.kafka.producer.acks=all"]:
            self.assertRegex(self.of(BINDING + more).stderr, "warning: .*taken to be Kafka's")
        self.assertNotIn("taken to be Kafka's", self.of(BINDING + BINDER + "spring.rabbitmq.host=h").stderr)

    def test_a_binding_that_does_not_start_by_itself_comes_last(self):
        more = f"{STREAM}bindings.bake-in-0.consumer.auto-startup=false\n{STREAM}bindings.b-in-0.group=b\n"
        self.assertEqual(self.of(BINDING + BINDER + more).config["group.id"], "b")

    def test_bindings_that_join_no_group(self):
        for line, cause in [
            ("spring.rabbitmq.host=h", "binder is not Kafka's"),
            (f"{STREAM}default-binder=reactorKafka", "reactive Kafka binder"),
            (f"{STREAM}kafka.bindings.bake-in-0.consumer.autoRebalanceEnabled=false", "joins no group"),
            (f"{STREAM}kafka.streams.binder.application-id=a", "Kafka Streams"),
        ]:
            self.assertIn(cause, self.refused({"application.properties": BINDING + line}))

    def test_a_key_in_the_wrong_place_is_named_with_the_right_one(self):
        for key, right in [
            ("bindings.bake-in-0.consumer.max-poll-records", "consumer.configuration.max.poll.records"),
            ("kafka.binder.configuration.max-poll-records", "consumer.configuration.max.poll.records"),
            (
                "kafka.bindings.bake-in-0.consumer.concurrency",
                "stream.bindings.bake-in-0.consumer.concurrency",
            ),
        ]:
            got = self.of(f"{BINDING}{BINDER}{STREAM}{key}=7")
            self.assertEqual(got.notes, [(4, "ignored-key")])
            self.assertIn(right + " [", got.stderr)
            self.assertNotIn(7, [got.config.get("max.poll.records"), got.app.get("threads")])

    def test_retries(self):
        usual = {"attempts": 3, "backoff": "1s", "multiplier": 2, "max_backoff": "10s", "wait": "inline"}
        own, dead_letters = (
            f"{STREAM}bindings.bake-in-0.consumer.",
            f"{STREAM}kafka.default.consumer.enableDlq=true",
        )
        for lines, retry in [
            ("", usual | {"exhausted": "rethrow"}),
            (
                f"{own}maxAttempts=5\n{STREAM}default.consumer.back-off-multiplier=1.5\n{dead_letters}",
                usual | {"attempts": 5, "multiplier": 1.5},
            ),
            (f"{own}max-attempts=1", None),
            (f"{own}batch-mode=true", None),
            (f"{own}max-attempts=1\n{dead_letters}", {"attempts": 1, "wait": "inline"}),
        ]:
            got = self.of(BINDING + BINDER + lines)
            self.assertEqual((got.app["framework"], got.app.get("retry"), got.notes), ("spring", retry, []))
        self.assertIn(
            "s:3: Spring refuses", self.refused({"a.properties": f"{BINDING}{own}backOffMaxInterval=10s"})
        )

    def test_ack_modes(self):
        own, batches = (
            f"{STREAM}kafka.bindings.bake-in-0.consumer.",
            f"{STREAM}default.consumer.batch-mode=true",
        )
        for lines, commit, mode, notes in [
            (f"{own}ackMode=RECORD\nspring.kafka.listener.ack-mode=time", "record", None, []),
            (f"{own}ackMode=RECORD\n{batches}", "sync", None, []),
            (f"{own}ackEachRecord=true", "record", None, []),
            (f"{own}autoCommitOffset=false", None, "manual", ["manual-ack"]),
            (f"{BINDER}spring.kafka.listener.ack-mode=time", None, "time", ["needs-newer-boot"]),
        ]:
            got = self.of(BINDING + lines)
            self.assertEqual(
                (got.app.get("commit"), got.config.get("spring.kafka.listener.ack-mode"), self.ids(got)),
                (commit, mode, notes),
            )

    def test_a_pattern_gets_a_topic_that_it_matches(self):
        base = f"{BINDING}{STREAM}kafka.default.consumer.destination-is-pattern=true\n"
        key = f"{STREAM}bindings.bake-in-0.destination"
        for pattern, topic in [
            ("dough-.*", "dough-1"),
            (r"^(eu|us)\.[a-z]+\.v\d{1,2}$", "eu.a.v1"),
            ("a|b", "a"),
            ("a{7}", None),
        ]:
            got = self.imported({"a.properties": base, "b.yml": f"{key}: '{pattern}'"})
            self.assertEqual(
                (got.app.get("pattern"), list(got.topics)),
                (pattern, [topic]) if topic else (None, ["events"]),
            )
        self.assertIn("not a regular expression", self.refused({"a.properties": f"{base}{key}=*.dough"}))

    def test_variables_override_the_file(self):
        got = self.of(
            BINDING + BINDER, "--env", "SPRING_CLOUD_STREAM_BINDINGS_BAKE_IN_0_CONSUMER_CONCURRENCY=4"
        )
        self.assertEqual((got.app["threads"], got.notes), (4, []))


class Quarkus(FrameworkTest):
    def test_a_group_that_is_new_at_each_start(self):
        got = self.of(QUARKUS + CHANNEL + "group.id=${quarkus.uuid}")
        self.assertEqual(got.config["group.id"], "{pod}")
        self.assertIn("random-name", self.ids(got))

    def test_levels(self):
        keys = [
            f"%prod.{CHANNEL}max.poll.records",
            f"%qa,prod.{CHANNEL}max.poll.records",
            f"{CHANNEL}max_poll_records",
            "mp.messaging.connector.smallrye-kafka.max.poll.records",
            "kafka.max-poll-records",
        ]
        self.assert_each_hides_the_next(QUARKUS, keys)

    def test_it_polls_on_while_records_wait(self):
        got = self.of(f"{QUARKUS}{CHANNEL}max.poll.records=30")
        self.assertEqual((got.config["group.id"], list(got.topics)), ("bakery", ["dough"]))
        self.assertEqual((got.app["workers"], got.app["commit"]), ({"size": 1, "queue": 60}, "async"))
        self.assertNotIn("workers", self.of(f"{QUARKUS}{CHANNEL}pause-if-no-requests=false").app)
        self.assertNotIn("commit", self.of(f"{QUARKUS}{CHANNEL}enable.auto.commit=true").app)

    def test_profiles(self):
        text = f"{QUARKUS}{CHANNEL}group.id=plain\n%dev.{CHANNEL}group.id=dev\n%prod.{CHANNEL}group.id=prod\n"
        for flags, group in [
            ([], "prod"),
            (["--profile", "dev"], "dev"),
            (["--profile", "prod,dev"], "dev"),
            (["--env", "QUARKUS_PROFILE=other"], "plain"),
            (["--env", "MP_MESSAGING_INCOMING_DOUGH_GROUP_ID=variable"], "variable"),
            (["--env", "_DEV_MP_MESSAGING_INCOMING_DOUGH_GROUP_ID=variable"], "prod"),
        ]:
            got = self.of(text, *flags)
            self.assertEqual(got.config["group.id"], group)
            self.assertNotIn("unknown-profile", self.ids(got))
        self.assertIn((4, "inactive-profile"), self.of(text).notes)

    def test_yaml_with_a_profile_a_list_and_a_quoted_name(self):
        text = (
            '"%prod":\n  mp.messaging.incoming:\n    \'"a.b"\':\n      topics: [x, y]\n      group: {id: g}\n'
        )
        got = self.imported({"application.yaml": text})
        self.assertEqual((got.config["group.id"], list(got.topics)), ("g", ["x", "y"]))

    def test_a_variable_finds_a_channel_with_dashes(self):
        variables = "MP_MESSAGING_INCOMING_USER_GROUP_INVITES_TOPIC=t\nKAFKA_SESSION_TIMEOUT_MS=9000\n"
        got = self.imported(
            {"a.properties": "mp.messaging.incoming.user-group-invites.group.id=g", "a.env": variables}
        )
        self.assertEqual((list(got.topics), got.config["session.timeout.ms"]), (["t"], 9000))
        self.assertNotIn("several-groups", self.ids(got))

    def test_a_pattern_takes_the_topics_that_the_files_create(self):
        topic = "kind: KafkaTopic\nmetadata: {{name: {}}}\nspec: {{partitions: 2}}\n"
        files = {
            "a.properties": f"{QUARKUS}{CHANNEL}pattern=true\n{CHANNEL}topic=t.+",
            "t.yaml": "---\n".join(topic.format(name) for name in ("tb", "other", "ta")),
        }
        got = self.imported(files)
        self.assertEqual({name: it["partitions"] for name, it in got.topics.items()}, {"ta": 2, "tb": 2})

    def test_channels_share_the_applications_group(self):
        self.assertIn(
            "tins is in the same group", self.of(QUARKUS + "mp.messaging.incoming.tins.topic=t").stderr
        )

    def test_channels_that_join_no_group(self):
        for line, cause in [
            ("connector=smallrye-amqp", "not smallrye-kafka"),
            ("connector=liberty-kafka", "reads Kafka through a connector other than"),
            ('connector="smallrye-kafka"', "quotes and comments"),
            ("enabled=false", "not enabled"),
            ("assign-seek=0", "joins no group"),
            ("share-group.enabled=true", "share consumer"),
        ]:
            self.assertIn(cause, self.refused({"application.properties": QUARKUS + CHANNEL + line}))


class Micronaut(FrameworkTest):
    NAME = "micronaut.application.name=bakery\n"

    def test_levels(self):
        self.assert_each_hides_the_next(
            self.NAME, ["kafka.consumers.default.max.poll.records", "kafka.max.poll.records"]
        )

    def test_a_groups_block_replaces_the_default_one(self):
        text = (
            self.NAME
            + "kafka.consumers.default.max.poll.records=5\nkafka.consumers.ovens.session.timeout.ms=9000"
        )
        got = self.of(text)
        self.assertEqual(got.config, {"group.id": "ovens", "session.timeout.ms": 9000})
        self.assertIn((2, "overridden-key"), got.notes)
        self.assertEqual(
            self.of(text, "--group", "bakery").config, {"group.id": "bakery", "max.poll.records": 5}
        )

    def test_the_listener_decides_the_group(self):
        got = self.of(self.NAME + "kafka.consumers.default.group.id=other")
        self.assertEqual(got.config["group.id"], "bakery")
        self.assertIn((2, "overridden-key"), got.notes)

    def test_environments(self):
        files = {
            "application.yml": "micronaut.application.name: a\nkafka.max.poll.records: 1",
            "application-eu.yml": "kafka.max.poll.records: ${RECORDS:`2`}",
            "application-us.yml": "kafka.max.poll.records: 3",
        }
        self.assertEqual(
            self.imported(files, "--env", "MICRONAUT_ENVIRONMENTS=eu").config["max.poll.records"], 2
        )


class Guards(FrameworkTest):
    def test_a_secret_in_a_name_or_a_value_is_withheld(self):
        for text in [
            f"{STREAM}bindings.hunter2hunter2-in-0.group=${{db.password}}\n{STREAM}bindings.b-in-0.group=g",
            f"{STREAM}bindings.hunter2hunter2-in-0.consumer.max-poll-records=hunter2hunter2",
            "mp.messaging.incoming.hunter2hunter2.commit-strategy=hunter2hunter2\n%hunter2hunter2.kafka.group.id=g",
            "kafka.consumers.hunter2hunter2.max.poll.records=1",
            "hunter2hunter2.kafka.group-id=hunter2hunter2\nhunter2hunter2.kafka.max-poll-records=hunter2hunter2",
        ]:
            self.save({"application.properties": "db.password=hunter2hunter2\n" + text})
            done = self.rebalsim("import", "application.properties")
            self.assertNotIn("hunter2", done.stdout + done.stderr)

    def test_the_number_of_consumers_is_limited(self):
        text = "".join(f"mp.messaging.incoming.c{i}.topic=t\n" for i in range(201))
        self.assertIn(
            "s:201: there are more consumers than the limit of 200", self.refused({"a.properties": text})
        )


if __name__ == "__main__":
    unittest.main()
