"""Spring Boot's files: relaxed names, precedence, placeholders, profiles and the listener."""

import os
import unittest

from importing import ImportTest

LISTENER = "spring.kafka.listener."
RECORDS = "spring.kafka.consumer.max-poll-records"


class SpringTest(ImportTest):
    def spring(self, text, *flags, **options):
        return self.imported({"application.properties": text}, *flags, **options)

    def records(self, files, *flags):
        return self.imported(files, *flags).config.get("max.poll.records")


class Binding(SpringTest):
    def test_raw_keys_in_yaml_keep_even_default_values(self):
        config = {
            "session.timeout.ms": 10000,
            "heartbeat.interval.ms": 3000,
            "max.poll.interval.ms": 300000,
            "max.poll.records": 50,
        }
        text = "spring:\n  kafka:\n    consumer:\n      properties:\n"
        got = self.imported(
            {"application.yml": text + "".join(f"        {k}: {v}\n" for k, v in config.items())}
        )
        self.assertEqual((got.config, got.app["commit"], got.notes), (config, "sync", []))

    def test_a_usual_file(self):
        got = self.samples("application.yml")
        expected = {
            "group.id": "billing",
            "group.instance.id": "billing-{pod}-{thread}",
            "heartbeat.interval.ms": 2000,
            "max.poll.interval.ms": 120000,
            "max.poll.records": 100,
        }
        self.assertEqual((got.config, got.app["threads"]), (expected, 2))
        self.assertEqual(got.notes, [(13, "ignored-key"), (24, "inactive-profile")])
        self.assertIn("Spring binds spring.kafka.consumer.properties.session.timeout.ms", got.stderr)

    def test_typed_keys_are_relaxed_and_map_keys_are_not(self):
        for key in ["maxPollRecords", "max_poll_records", "MAX-POLL-RECORDS", "properties[max.poll.records]"]:
            self.assertEqual(self.spring(f"spring.kafka.consumer.{key}=7").config, {"max.poll.records": 7})
        for key in ["max.poll.records", "properties.max-poll-records"]:
            got = self.spring(f"spring.kafka.consumer.{key}=7")
            self.assertEqual((got.config, got.notes), ({}, [(1, "ignored-key"), (1, "no-settings")]))

    def test_conversions(self):
        for line, value in [
            ("max-poll-interval: 5m", 300000),
            ("max-poll-interval: PT1M30.5S", 90500),
            ("max-poll-interval: 60_000", 60000),
            ("fetch-min-size: 2KB", 2048),
            ("enable-auto-commit: off", False),
            ("max-poll-records: 010", 8),
            ("max-poll-records: '010'", 10),
            ("max-poll-records: 50.7", 50),
            ("max-poll-records: 1e3", 1000),
            ("enable-auto-commit: '1'", True),
        ]:
            got = self.imported({"a.yml": "spring.kafka.consumer." + line})
            self.assertEqual(list(got.config.values()), [value], line)

    def test_an_empty_typed_key_is_absent(self):
        text = (
            "spring.kafka.consumer:\n  max-poll-records:\n  enable-auto-commit: ${A:}\n  fetch-max-wait: ''"
        )
        self.assertEqual(self.imported({"a.yml": text}).config, {})

    def test_a_yaml_number_is_not_text(self):
        self.assertEqual(self.imported({"a.yml": "spring.kafka.listener.concurrency: 2.0"}).app["threads"], 2)
        for line in ["enable-auto-commit: 1", "max-poll-records: '50.0'", "heartbeat-interval: 1500.0"]:
            self.assertIn("[bad-value]", self.refused({"a.yml": "spring.kafka.consumer." + line}), line)

    def test_precedence(self):
        lines = [
            "spring.kafka.properties.max.poll.records=1",
            f"{RECORDS}=2",
            "spring.kafka.consumer.properties.max.poll.records=3",
        ]
        for count in (1, 2, 3):
            self.assertEqual(self.spring("\n".join(lines[:count][::-1])).config["max.poll.records"], count)
        for name in ["SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS", "SPRING_KAFKA_CONSUMER_MAXPOLLRECORDS"]:
            self.assertEqual(self.spring(lines[1], "--env", name + "=9").config["max.poll.records"], 9)
        self.assertEqual(self.spring(lines[2], "--env", name + "=9").config["max.poll.records"], 3)
        files = {"application.properties": f"{RECORDS}=1", "application.yml": f"{RECORDS}: 2"}
        self.assertEqual(self.records(files), 1)

    def test_variables_in_a_file_and_as_json(self):
        self.assertEqual(self.records({"a.env": 'export SPRING_KAFKA_CONSUMER_MAXPOLLRECORDS="4" # few'}), 4)
        json = 'SPRING_APPLICATION_JSON={"spring":{"kafka":{"consumer":{"maxPollRecords":6}}}}'
        self.assertEqual(self.records({"a.yml": f"{RECORDS}: 2"}, "--env", json), 6)

    def test_a_key_of_the_applications_own_is_reported_unless_a_placeholder_reads_it(self):
        own = "app.kafka.max-poll-records=5\n"
        self.assertEqual(self.spring(own + "spring.kafka.consumer.group-id=g").notes, [(1, "ignored-key")])
        self.assertEqual(self.spring(own + RECORDS + "=${app.kafka.max-poll-records}").notes, [])

    def test_yaml_that_does_not_say_what_it_seems_to(self):
        for text, cause in [
            ("consumer:\n  max-poll-records:50", "no space comes after its colon"),
            ("properties.partition.assignment.strategy:\n  - a.B", "a list is ignored"),
        ]:
            self.assertIn(
                cause,
                self.imported({"a.yml": "spring.kafka.consumer.group-id: g\nspring.kafka." + text}).stderr,
            )

    def test_broken_yaml_names_its_line_and_cause(self):
        for text, cause in [
            ("spring:\n\tkafka: 1", "a.yml:2: broken YAML.*not tabs"),
            ("spring:\n  a: {{ .Values.a }}", "a.yml:2: .*helm template"),
            ("spring:\n  a: 1\nspring:\n  b: 2", "a.yml:3: .*given twice"),
            ("spring:\n  a:1\n  b: 2", "a.yml:3: .*a space follows each key's colon"),
            ("server:\n  port: 1", "found no settings"),
        ]:
            self.assertRegex(self.refused({"a.yml": text}), cause)


class Boot(SpringTest):
    def test_max_poll_interval_is_bound_only_from_3_5(self):
        files = {"a.properties": "spring.kafka.consumer.max-poll-interval=1m"}
        block = "ConsumerConfig values:\n group.id = g\n session.timeout.ms = 45000\n"
        for log, interval, notes in [
            (None, 60000, [(1, "needs-newer-boot")]),
            (" :: Spring Boot ::   (v3.4.7)\n" + block, None, [(1, "needs-newer-boot")]),
            ("Running with Spring Boot v3.5.0, Spring v6.2.7\n" + block, 60000, []),
            (block + " max.poll.interval.ms = 300000\n", 300000, [(1, "files-disagree")]),
        ]:
            got = self.imported(files | ({"a.log": log} if log else {}))
            self.assertEqual((got.config.get("max.poll.interval.ms"), got.notes), (interval, notes))

    def test_spring_gives_up_on_its_listeners_after_the_shutdown_timeout(self):
        key = "spring.lifecycle.timeout-per-shutdown-phase"
        variable = ["--env", "SPRING_LIFECYCLE_TIMEOUT_PER_SHUTDOWN_PHASE=45000"]
        for line, flags, timeout in [("", [], "30s"), (f"{key}=PT100S", [], "100s"), ("", variable, "45s")]:
            got = self.spring(f"{RECORDS}=1\n{line}", *flags)
            self.assertEqual(got.app["shutdown_timeout"], timeout)
            self.assertNotIn("consumers/app/shutdown_timeout", got.assumed)
        self.assertIn(
            "a.properties:2: Spring refuses", self.refused({"a.properties": f"{RECORDS}=1\n{key}=x"})
        )
        self.assertNotIn("shutdown_timeout", self.imported({"c.properties": "group.id=g"}).app)


class Placeholders(SpringTest):
    def test_forms(self):
        for value, expected in [
            ("${A:${B:x}}", "x"),
            ("${A:${app.my-name:x}}", "own"),
            ("${app.${WHICH}}", "own"),
            ("g${A:}", "g"),
            ("${A:a:b}", "a:b"),
            ("${from.env}-${FROM_ENV}", "e-e"),
        ]:
            text = f"app.myName=own\nWHICH=my-name\nspring.kafka.consumer.group-id={value}"
            self.assertEqual(self.spring(text, "--env", "FROM_ENV=e").config["group.id"], expected, value)

    def test_our_own_environment_is_never_read(self):
        got = self.spring(RECORDS + "=${N}", env={**os.environ, "N": "5"})
        self.assertEqual((got.config, got.notes), ({}, [(1, "unresolved-placeholder")]))
        self.assertIn("--env N=VALUE", got.stderr)
        self.assertIn("consumers/app/config/max.poll.records", got.assumed)

    def test_a_static_member_stays_one_when_its_id_is_unknown(self):
        got = self.spring("spring.kafka.consumer.properties.group.instance.id=${ID}")
        self.assertEqual(got.assumed["consumers/app/config/group.instance.id"], "{name}")


class Profiles(SpringTest):
    def test_expressions(self):
        for condition, active, holds in [
            ("a", "a", True),
            ("a", "b", False),
            ("a, b", "b", True),
            ("!a", "b", True),
            ("a & b", "a", False),
            ("(a | b) & !c", "b", True),
            ("(a | b) & !c", "b,c", False),
        ]:
            text = f"{RECORDS}=1\n#---\nspring.config.activate.on-profile={condition}\n{RECORDS}=2"
            self.assertEqual(self.records({"a.properties": text}, "--profile", active), 1 + holds, condition)

    def test_files_follow_the_order_of_the_profiles(self):
        files = {
            "application-a.yml": f"{RECORDS}: 2",
            "application-b.yml": f"{RECORDS}: 3",
            "application.yml": f"{RECORDS}: 1\nspring.profiles.group.both: [b, a]",
        }
        for flags, records in [([], 1), (["--profile", "a,b"], 3), (["--profile", "both"], 2)]:
            self.assertEqual(self.records(files, *flags), records)
        self.assertEqual(self.records(files, "--env", "SPRING_PROFILES_ACTIVE=b"), 3)
        self.assertEqual(self.records({"application-a.yml": f"{RECORDS}: 2"}), 2)

    def test_the_old_spelling_and_a_profile_from_the_file(self):
        text = f"spring.profiles.active: ${{P:a}}\n{RECORDS}: 1\n---\nspring.profiles: a\n{RECORDS}: 2"
        self.assertEqual(self.records({"a.yml": text}), 2)
        got = self.imported({"a.yml": text}, "--profile", "typo")
        self.assertEqual(got.config["max.poll.records"], 1)
        self.assertIn((0, "unknown-profile"), got.notes)


class Listener(SpringTest):
    def test_ack_modes(self):
        for mode, commit, stated, notes in [
            ("RECORD", "record", None, []),
            ("batch", "sync", None, []),
            ("manual", None, "manual", [(1, "manual-ack")]),
            ("manual-immediate", None, "manual_immediate", [(1, "manual-ack")]),
            ("countTime", None, "count_time", []),
            ("TIME", None, "time", []),
        ]:
            got = self.spring(f"spring.kafka.listener.ack-mode={mode}")
            self.assertEqual(
                (
                    got.app["framework"],
                    got.app.get("commit"),
                    got.config.get(LISTENER + "ack-mode"),
                    got.notes,
                ),
                ("spring", commit, stated, notes),
            )

    def test_the_containers_settings_are_converted(self):
        lines = "ackMode=count_time ack-count=20 ack-time=2s type=BATCH poll-timeout=PT1S"
        lines += " idle-between-polls=30 immediate-stop=on"
        got = self.spring("".join(f"{LISTENER}{line}\n" for line in lines.split()))
        self.assertEqual(got.notes, [])
        self.assertEqual(
            {key.removeprefix(LISTENER): value for key, value in got.config.items()},
            {
                "ack-mode": "count_time",
                "ack-count": 20,
                "ack-time": 2000,
                "type": "batch",
                "poll-timeout": 1000,
                "idle-between-polls": 30,
                "immediate-stop": True,
            },
        )

    def test_retry_topics_leave_one_attempt(self):
        got = self.spring(f"{RECORDS}=5\nspring.kafka.retry.topic.enabled=true")
        self.assertEqual((got.app["retry"], got.notes), ({"attempts": 1}, [(2, "not-modelled")]))

    def test_a_log_shows_the_release(self):
        block = "ConsumerConfig values:\n group.id = g\n session.timeout.ms = 45000\n\n"
        container = "o.s.k.l.KafkaMessageListenerContainer : g: partitions assigned: []\n"
        for more, framework, client in [
            (container, "spring", "4.3.2"),
            (container + " :: Spring Boot ::  (v3.2.5)", "spring-3.1", "3.6.2"),
            (
                container + "Spring Boot v2.7.1, at a.B ~[spring-kafka-2.9.4.jar:2.9.4]",
                "spring-2.9.4",
                "3.2.3",
            ),
            (container + "Kafka version: 1.1.0", None, "1.1.0"),
            (" :: Spring Boot ::  (v3.2.5)", None, "4.3.2"),
        ]:
            got = self.imported({"a.log": block + more})
            self.assertEqual((got.app.get("framework"), got.app["client"]), (framework, client))

    def test_a_client_that_spring_cannot_have_gets_the_plain_loop(self):
        got = self.imported({"a.properties": LISTENER + "ack-mode=time"}, "--set", "client=librdkafka-2.6")
        self.assertEqual(
            (got.app.get("framework"), got.app["commit"], got.notes), (None, "sync", [(0, "not-modelled")])
        )

    def test_auto_commit_stays_on_if_it_is_set(self):
        got = self.spring("spring.kafka.consumer.enable-auto-commit=true")
        self.assertEqual((got.app.get("commit"), got.config), (None, {"enable.auto.commit": True}))

    def test_what_the_container_refuses(self):
        for lines in [
            "listener.ack-mode=manual\nconsumer.enable-auto-commit=true",
            "listener.ack-mode=record\nlistener.type=batch",
            "listener.ack-mode=each",
            "listener.concurrency=0",
            "listener.ack-time=soon",
        ]:
            text = "".join(f"spring.kafka.{line}\n" for line in lines.split())
            self.assertIn("a.properties:1: Spring refuses to start", self.refused({"a.properties": text}))

    def test_threads_of_one_pod_do_not_fence_each_other(self):
        self.samples("application.yml")
        summary = self.json("run", "application.yml")
        self.assertEqual([len(held) for held in summary["final_assignment"].values()], [2] * 6)


if __name__ == "__main__":
    unittest.main()
