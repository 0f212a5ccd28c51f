"""A story speaks of a library in that library's own words, and says only what is true of it."""

import unittest

from support import ProgramTest, sets


def scenario(client, entry=(), topics=None, **config):
    return {
        "duration": "20s",
        "topics": topics or {"t": {"partitions": 2, "rate": 5}},
        "consumers": {"a": {"client": client, "config": config} | dict(entry)},
    }


class OwnWords(ProgramTest):
    def story(self, whole, *flags):
        return self.unwrapped("run", self.write(whole), *flags)

    def test_skipped_records_name_the_librarys_setting(self):
        for client, setting in [
            ("sarama", "Consumer.Offsets.Initial=OffsetNewest"),
            ("kafka-go", "StartOffset=LastOffset"),
            ("kafkajs", "fromBeginning=false"),
            ("aiokafka", "auto_offset_reset=latest"),
            ("3.9", "auto.offset.reset=latest"),
        ]:
            self.assertIn(
                f"{setting} passes over", self.story(scenario(client, **{"auto.offset.reset": "latest"}))
            )

    def test_several_libraries_are_told_in_kafkas_names(self):
        whole = scenario("sarama")
        whole["consumers"]["b"] = {"client": "kafka-python"}
        self.assertIn("auto.offset.reset=latest passes over", self.story(whole))

    def test_an_uneven_group_gets_no_cure_that_its_library_lacks(self):
        topics = {name: {"partitions": 1} for name in "tuv"}
        for balancer in ("RangeGroupBalancer", "RoundRobinGroupBalancer"):
            story = self.story(scenario("kafka-go", {"count": 2}, topics, GroupBalancers=balancer))
            self.assertIn(f"{balancer} shares out each topic by itself", story)
            self.assertNotIn("would spread it", story)
        self.assertIn("would spread it", self.story(scenario("sarama", {"count": 2}, topics)))

    def test_spare_members_are_explained_by_the_ids_that_the_library_has(self):
        self.assertIn("which begin with clientId.", self.story(scenario("kafkajs", {"count": 3})))
        self.assertIn("group_instance_id or else client_id.", self.story(scenario("aiokafka", {"count": 3})))

    def test_only_what_a_library_logs_is_listed(self):
        for client in ("sarama", "kafkajs", "aiokafka"):
            self.assertNotIn("first step", self.story(scenario(client)))
        self.assertIn("join returned MemberIDRequired", self.story(scenario("franz-go")))
        self.assertIn("Received member id", self.story(scenario("kafka-python")))

    def test_a_leader_that_cannot_read_a_subscription(self):
        whole = scenario("kafka-go")
        whole["consumers"]["b"] = {"client": "3.9", "start": "1s"}
        story = self.story(whole)
        self.assertIn("a led the group, could not read another library's subscription, and left.", story)
        self.assertIn("a joined again, after failing as leader.", story)
        self.assertIn("unable to read metadata for member", story)
        self.assertIn("As leader it could not read the subscription", story)

    def test_a_scaling_that_waits_for_a_handler_says_why(self):
        self.assertIn("only when its handler has returned", self.unwrapped("run", "sarama-slow-handler"))

    def test_the_picture_names_no_poll_where_there_is_none(self):
        self.rebalsim("run", "kafkajs-long-record", "--out", "out")
        script = self.files("out")["timeline.gp"]
        self.assertIn(b"long in its handler", script)
        self.assertNotIn(b"away from poll", script)

    def test_a_frameworks_name_for_threads_points_to_threads(self):
        for key in ("spring.kafka.listener.concurrency", "concurrency"):
            for whole, flags in [
                (scenario("3.9", {key: 3}), []),
                (scenario("3.9", **{key: 3}), []),
                (scenario("3.9"), sets(f"{key}=3")),
            ]:
                self.assertIn('"threads"', self.rebalsim("run", self.write(whole), *flags, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
