"""Properties that go straight to the Java client or to librdkafka."""

import unittest

from importing import ASSIGNORS, ImportTest


class Java(ImportTest):
    def java(self, text, *flags):
        return self.imported({"c.properties": text}, *flags)

    def test_a_usual_file(self):
        got = self.samples("consumer.properties")
        expected = {
            "group.id": "billing",
            "session.timeout.ms": 20000,
            "heartbeat.interval.ms": 3000,
            "max.poll.records": 200,
            "enable.auto.commit": False,
            "auto.offset.reset": "earliest",
            "partition.assignment.strategy": "CooperativeStickyAssignor,RangeAssignor",
        }
        self.assertEqual(got.config, expected)
        self.assertEqual(got.notes, [(16, "broker-key")])

    def test_the_syntax_of_java_util_properties(self):
        for text in [
            "max.poll.records   :   42  ",
            "\t max.poll.records\t42",
            "max.poll.\\\n    records=4\\\n  2",
            "max\\.poll.records=\\u00342",
            "# a comment does not go on \\\nmax.poll.records=42",
            "! max.poll.records=1\nmax.poll.records=42\\",
            "path=C:\\\\\nmax.poll.records=42",
            "max.poll.records=42\nother=a\\\nmax.poll.records=1",
            "a=b\rmax.poll.records=42\r",
            b"# f\xfcr alle\nmax.poll.records=42",
        ]:
            self.assertEqual(self.java(text).config, {"max.poll.records": 42}, text)

    def test_the_later_of_two_lines_counts(self):
        got = self.java("max.poll.records=1\nmax.poll.records=2")
        self.assertEqual((got.config, got.notes), ({"max.poll.records": 2}, [(1, "overridden-key")]))

    def test_what_the_client_refuses_is_refused_with_its_line(self):
        for line, cause in [
            ("session.timeout.ms=10000 # ten seconds", "[trailing-comment]"),
            ("session.timeout.ms=10s", "write 10000"),
            ("max.poll.records=", "is empty"),
            ("max.poll.records=0", "from 1 to"),
            ("max.poll.records=1e3", "digits alone"),
            ('auto.offset.reset="earliest"', "write earliest"),
            ("auto.offset.reset=EARLIEST", "write earliest"),
            ("enable.auto.commit=no", "true or false"),
            ("group.instance.id=", "leave it out"),
            (f"partition.assignment.strategy={ASSIGNORS}RangAssignor", "assignor classes"),
            ("path=C:\\users", "four hex digits"),
        ]:
            message = self.refused({"c.properties": "group.id=g\n" + line})
            self.assertIn("c.properties:2: ", message)
            self.assertIn(cause, message)

    def test_an_empty_setting_of_the_other_protocol_does_no_harm(self):
        self.assertEqual(self.java("group.remote.assignor=").notes, [])

    def test_a_set_replaces_a_refused_value(self):
        got = self.java("session.timeout.ms=10s", "--set", "session.timeout.ms=20000")
        self.assertEqual(got.config, {"session.timeout.ms": 20000})

    def test_values_that_clash_are_traced_to_their_lines(self):
        message = self.refused({"c.properties": "session.timeout.ms=6000\nheartbeat.interval.ms=9000"})
        self.assertIn("session.timeout.ms is from c.properties:1", message)
        self.assertIn("heartbeat.interval.ms is from c.properties:2", message)

    def test_nothing_that_matters_is_dropped_in_silence(self):
        for line, note in [
            ("sesion.timeout.ms=6000", "ignored-key"),
            ("session_timeout_ms=6000", "ignored-key"),
            ("isolation.level=read_committed", "not-modelled"),
            ("partition.assignment.strategy=com.acme.Zones", "not-modelled"),
            (f"partition.assignment.strategy=com.acme.Zones,{ASSIGNORS}RangeAssignor", "not-modelled"),
            ("auto.offset.reset=by_duration:PT1H", "not-modelled"),
            ("partition.assignment.strategy=RangeAssignor", "short-class-name"),
            ("fetch.wait.max.ms=100", "other-client-key"),
            ("group.id=g # ours", "trailing-comment"),
            ("max.poll.records=${N}", "unresolved-placeholder"),
        ]:
            self.assertEqual(
                self.java("sasl.jaas.config=x\n" + line + "\nmax.poll.interval.ms=300000").notes,
                [(2, note)],
                line,
            )

    def test_placeholders_of_a_shell_and_of_kafka(self):
        text = "max.poll.records=${N:-7}\ngroup.id=${env:GROUP}\ngroup.instance.id=${HOSTNAME}"
        expected = {"max.poll.records": 7, "group.id": "g", "group.instance.id": "{pod}"}
        self.assertEqual(self.java(text, "--env", "GROUP=g").config, expected)

    def test_a_literal_static_id_is_that_of_one_process(self):
        self.assertEqual(self.java("group.instance.id=a").app["count"], 1)


class Librdkafka(ImportTest):
    def test_a_file_shared_with_a_producer(self):
        got = self.samples("rdkafka.conf")
        expected = {
            "group.id": "billing",
            "auto.offset.reset": "smallest",
            "partition.assignment.strategy": "cooperative-sticky",
            "enable.auto.offset.store": False,
            "fetch.message.max.bytes": 65536,
            "session.timeout.ms": 30000,
        }
        self.assertEqual((got.config, got.notes), (expected, []))
        self.assertRegex(got.assumed["consumers/app/client"], "^librdkafka-")

    def test_the_client_settles_whose_file_it_is(self):
        files = {"c.properties": "session.timeout.ms=10000 # ten\nmax.poll.records=5\nretry.backoff.ms=1s"}
        got = self.imported(files, "--set", "client=librdkafka-2.6")
        self.assertEqual(got.config, {"session.timeout.ms": 10000, "retry.backoff.ms": 1})
        self.assertEqual(got.notes, [(2, "other-client-key"), (3, "cut-number")])


if __name__ == "__main__":
    unittest.main()
