"""A share consumer, or Kafka Streams without its main consumer, is never judged as a plain consumer."""

import unittest

from importing import ImportTest


class OtherGroups(ImportTest):
    def test_their_settings_are_refused(self):
        streams_log = "ConsumerConfig values:\n group.id = a\n client.id = a-1-StreamThread-1-consumer\n"
        for name, text, kind in [
            ("c.properties", "group.id=a\ngroup.protocol=streams", "2: .*Kafka Streams"),
            ("c.properties", "group.id=a\nshare.acknowledgement.mode=explicit", "2: .*share consumer"),
            ("a.yml", "spring.cloud.stream.kafka.streams.binder.applicationId: a", "1: .*Kafka Streams"),
            ("a.yml", "spring.kafka.properties.share.acquire.mode: record_limit", "1: .*share consumer"),
            ("a.log", streams_log, "2: .*Kafka Streams"),
            ("a.log", "ShareConsumerConfig values:\n group.id = a\n", " .*share consumer"),
        ]:
            self.assertRegex(self.refused({name: text}), f"{name}:{kind}, which is not modelled")
        self.rebalsim("check", "c.properties", status=2)

    def test_a_plain_consumer_beside_them_is_imported(self):
        got = self.imported({"a.yml": "spring.kafka:\n  streams.application-id: a\n  consumer.group-id: g"})
        self.assertEqual((got.config, got.notes), ({"group.id": "g"}, [(2, "other-kind-of-group")]))
        self.assertEqual(
            self.imported({"c.properties": "application.id=a\ngroup.id=g"}).config["group.id"], "g"
        )
        log = "ConsumerConfig values:\n group.id = g\n share.acknowledgement.mode = implicit\n"
        self.assertEqual(self.imported({"a.log": log}).notes, [])


if __name__ == "__main__":
    unittest.main()
