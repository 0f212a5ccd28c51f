"""librdkafka as users meet it: its settings, what it refuses, and its words in the story."""

import unittest

from support import ProgramTest, sets


def scenario(client="librdkafka-2.6", config=None, **entry):
    app = {"client": client, "config": config or {}} | entry
    return {"duration": "20s", "topics": {"t": {"partitions": 2, "rate": 10}}, "consumers": {"app": app}}


class Settings(ProgramTest):
    def settings(self, document, *flags):
        return self.json("run", self.write(document), *flags)["settings"]["consumers"]

    def test_defaults_follow_the_release(self):
        for release, name, value in [
            ("1.6", "session.timeout.ms", "10000"),
            ("1.7", "session.timeout.ms", "45000"),
            ("1.4", "fetch.wait.max.ms", "100"),
            ("1.5", "fetch.wait.max.ms", "500"),
            ("2.6", "partition.assignment.strategy", "range,roundrobin"),
            ("2.6", "reconnect.backoff.max.ms", "10000"),
            ("2.6", "max.poll.records", None),
            ("2.1", "fetch.queue.backoff.ms", None),
        ]:
            with self.subTest(f"{release} {name}"):
                self.assertEqual(self.settings(scenario(f"librdkafka-{release}"))["app"].get(name), value)

    def test_aliases_and_synonyms(self):
        config = {
            "max.partition.fetch.bytes": 5000,
            "auto.offset.reset": "beginning",
            "enable.auto.offset.store": 0,
        }
        settings = self.settings(scenario(config=config | {"queued.max.messages.kbytes": 2000}))["app"]
        self.assertEqual(settings["fetch.message.max.bytes"], "5000")
        self.assertEqual(settings["auto.offset.reset"], "earliest")
        self.assertEqual(settings["enable.auto.offset.store"], "false")
        self.assertEqual(settings["fetch.max.bytes"], str(2000 * 1024))

    def test_what_the_real_client_refuses_is_refused(self):
        strategy = "partition.assignment.strategy"
        kip848 = {"group.protocol": "consumer"}
        for document, message in [
            (scenario(config={"max.poll.records": 5}), 'use the entry\'s "batch"'),
            (scenario(config={"fetch.max.wait.ms": 5}), "use fetch.wait.max.ms"),
            (scenario(config={"key.deserializer": "x"}), "the Java client's setting"),
            (scenario(config={"queued.min.mesages": 5}), "queued.min.messages"),
            (scenario(config={"max.poll.interval.ms": 30000}), "must be at least session.timeout.ms (45s)"),
            (scenario(config={"session.timeout.ms": "2h"}), "1 to 3600000"),
            (scenario(config={"reconnect.backoff.ms": 20000}), "at least reconnect.backoff.ms"),
            (scenario(config={"fetch.max.bytes": 1000}), "at least message.max.bytes"),
            (scenario(config={"auto.offset.reset": "none"}), "unknown value"),
            (scenario(config={strategy: "range,cooperative-sticky"}), "must stop as a whole"),
            (scenario(config={strategy: "RangeAssignor"}), 'as "range"'),
            (scenario(config={strategy: "sticky"}), "no eager sticky"),
            (scenario("librdkafka-1.5", {strategy: "cooperative-sticky"}), "librdkafka-1.6.0"),
            (scenario("librdkafka-1.2", {"group.instance.id": "a"}), "came with librdkafka-1.3.0"),
            (scenario(config=kip848), "needs client librdkafka-2.12.0"),
            (scenario("librdkafka-2.12", kip848 | {"session.timeout.ms": 9000}), "cannot be set"),
            (scenario("librdkafka-0.11"), 'the nearest is "librdkafka-1.0.1"'),
            (scenario("librdkafka-2.9"), 'the nearest is "librdkafka-2.8.0"'),
            (scenario("confluent-kafka-go-0.11"), 'the nearest is "confluent-kafka-go-1.0.1"'),
            (scenario("confluent-kafka-go-2.6", kip848), "needs client confluent-kafka-go-2.12.0"),
            (scenario("librdkafka2"), "is not a release"),
            (scenario("librdkafka-1.6") | {"cluster": {"version": "4.0"}}, "from librdkafka-1.8.2 on"),
            (scenario() | {"cluster": {"version": "librdkafka-2.6"}}, "is a client"),
            (scenario(rebalance_callback=False, on_revoked="1s"), "rebalance_callback is false"),
            (scenario(batch=0), "batch"),
            (scenario(commit="record", workers=2), "with workers"),
            (scenario("3.9", batch=5), "has max.poll.records"),
            (scenario("3.9", {"fetch.wait.max.ms": 5}), "use fetch.max.wait.ms"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.rebalsim("run", self.write(document), status=2).stderr)

    def test_what_is_not_modelled_is_warned_of(self):
        config = {
            "socket.max.fails": 0,
            "group.remote.assignor": "range",
            "ssl.ca.location": "/ca",
            "acks": 1,
        }
        warnings = self.rebalsim("run", self.write(scenario("librdkafka-2.40", config))).stderr.splitlines()
        self.assertEqual(len(warnings), 3)
        for word in ["behaves here as librdkafka-2.15.0", "socket.max.fails", "group.remote.assignor"]:
            self.assertIn(word, "".join(warnings))

    def test_from_2_15_max_poll_records_is_accepted_and_does_nothing(self):
        plain = self.json("run", self.write(scenario("librdkafka-2.15")))
        name = self.write(scenario("librdkafka-2.15", {"max.poll.records": 500}))
        self.assertIn("only share groups read it", self.rebalsim("run", name).stderr)
        self.assertEqual(self.json("run", name)["fingerprint"], plain["fingerprint"])
        self.assertIn(
            "outside what", self.rebalsim("run", name, *sets("max.poll.records=0"), status=2).stderr
        )
        older = self.rebalsim("run", name, *sets("client=librdkafka-2.14"), status=2)
        self.assertIn("refuses to start", older.stderr)

    def test_a_binding_has_the_settings_of_its_librdkafka(self):
        for binding, library in [("go-1.6.1", "1.6"), ("dotnet-1.9.3", "1.9"), ("python-2.9.0", "2.8")]:
            with self.subTest(binding):
                self.assertEqual(
                    self.settings(scenario(f"confluent-kafka-{binding}")),
                    self.settings(scenario(f"librdkafka-{library}")),
                )

    def test_a_binding_that_always_has_a_callback_cannot_do_without(self):
        name = self.write(scenario("confluent-kafka-python-2.6", rebalance_callback=False))
        self.assertIn("registers a rebalance callback even if", self.rebalsim("run", name).stderr)

    def test_the_faulty_roundrobin_of_old_releases_is_warned_of(self):
        document = scenario(config={"partition.assignment.strategy": "roundrobin"}, topics=["a"])
        name = self.write(document | {"topics": {"a": {"partitions": 1}, "b": {"partitions": 1}}})
        for release, is_warned in [("1.5.2", True), ("1.5.3", False)]:
            said = self.rebalsim("run", name, *sets(f"client=librdkafka-{release}")).stderr
            self.assertEqual("crashes or hangs" in said, is_warned, release)

    def test_neither_family_passes_for_a_share_consumer(self):
        for client in ["4.3", "librdkafka-2.15"]:
            with self.subTest(client):
                name = self.write(scenario(client, {"share.acknowledgement.mode": "explicit"}))
                self.assertIn("does not model share groups", self.rebalsim("run", name).stderr)
                said = self.rebalsim("run", name, *sets("group.protocol=streams"), status=2).stderr
                self.assertIn("share groups or Kafka Streams", said)

    def test_a_bare_key_goes_to_the_family_that_has_it(self):
        mixed = scenario()
        mixed["consumers"]["java"] = {}
        changes = sets("max.poll.records=7", "batch=3", "queued.min.messages=*2", "session.timeout.ms=9s")
        settings = self.settings(mixed, *changes)
        self.assertEqual(settings["java"]["max.poll.records"], "7")
        self.assertEqual(settings["app"]["queued.min.messages"], "200000")
        self.assertEqual({each["session.timeout.ms"] for each in settings.values()}, {"9000"})
        self.rebalsim("run", self.write(scenario()), *sets("max.poll.records=7"), status=2)


class Story(ProgramTest):
    def story(self, name):
        return self.unwrapped("run", name)

    def test_it_speaks_in_librdkafkas_words(self):
        for name, phrase in [
            ("outage", "SESSTMOUT"),
            ("outage", "waiting for the old member id of"),
            ("outage-static", "failed with FENCED_INSTANCE_ID"),
            ("auto-commit", "enable.auto.offset.store=false"),
            ("cooperative-roll", "SHUT OUT"),
            ("busy", "spent 40 s on a slow record"),
        ]:
            story = self.story(f"librdkafka-{name}")
            self.assertIn(phrase, story)
            self.assertNotRegex(story, r"Exception|max\.poll\.records|\(null\)")

    def test_a_member_without_a_callback_is_not_waited_for_while_it_works(self):
        self.assertNotRegex(self.story("librdkafka-busy-no-callback"), "slow record|and poll")

    def test_each_family_of_a_mixed_group_has_its_own_names(self):
        self.assertRegex(self.story("librdkafka-mixed-group"), "DisconnectException.*_TRANSPORT")


class FastForward(ProgramTest):
    def test_a_clean_stop_just_after_an_automatic_commit_repeats_nothing(self):
        entry = {"count": 3, "client": "librdkafka-2.15", "processing": "5ms"}
        entry["config"] = {"auto.offset.reset": "earliest", "group.instance.id": "{name}"}
        for second in range(65, 95, 5):
            deploy = {
                "at": f"{second}s",
                "do": "deploy",
                "who": "app",
                "strategy": "statefulset",
                "startup": "5s",
            }
            document = {"duration": "2m", "topics": {"t": {"partitions": 6, "rate": 60}}, "seed": second - 60}
            with self.subTest(second):
                name = self.write(document | {"consumers": {"app": entry}, "events": [deploy]})
                self.assertEqual(self.json("run", name)["metrics"]["duplicates"], 0)

    def test_a_one_record_poll_is_fast_forwarded(self):
        for commit in ["auto", "sync", "async", "record"]:
            document = scenario(processing="2ms", commit=commit) | {"duration": "1h"}
            document["topics"]["t"]["rate"] = 100
            summary = self.json("run", self.write(document))
            self.assertGreater(
                summary["fast_forwarded_records"], 0.9 * summary["metrics"]["processed"], commit
            )


if __name__ == "__main__":
    unittest.main()
