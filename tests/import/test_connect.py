"""Kafka Connect: what a sink's consumers get from the worker and from the connector."""

import json
import unittest

from importing import ImportTest, sample

OWN = {"auto.offset.reset": "earliest", "enable.auto.commit": False}


def warnings(got):
    """The notes that are about one line."""
    return [note for note in got.notes if note[0] > 0]


def sink(name, more=None):
    return {"name": name, "config": {"connector.class": "FileStreamSink", "topics": "t", **(more or {})}}


class Connect(ImportTest):
    def test_the_ending_may_be_in_capitals(self):
        self.assertEqual(self.imported({"A.JSON": json.dumps(sink("a"))}).config["group.id"], "connect-a")

    def test_a_connector_with_default_settings_gets_no_warning_for_that(self):
        got = self.imported({"a.json": json.dumps(sink("a"))})
        self.assertNotIn("no-settings", [name for _, name in got.notes])

    def test_a_connector_overrides_its_worker_in_either_order(self):
        for names in ("worker.properties connector.json", "connector.json worker.properties"):
            got = self.samples(names)
            wanted = {"group.id": "connect-archive", "max.poll.records": 75, "max.poll.interval.ms": 120000}
            self.assertEqual(got.config, OWN | wanted)
            self.assertEqual((got.app["count"], list(got.topics)), (4, ["orders", "refunds"]))
            self.assertEqual(warnings(got), [])

    def test_a_workers_own_group_is_not_its_consumers(self):
        got = self.samples("worker.properties")
        self.assertEqual(got.config["max.poll.records"], 200)
        self.assertFalse({"session.timeout.ms", "heartbeat.interval.ms"} & set(got.config))
        self.assertIn("consumers/app/config/group.id", got.assumed)
        self.assertEqual(warnings(got), [(5, "unread-import")])

    def test_any_key_of_a_workers_own_shows_one(self):
        for key in ("plugin.path", "value.converter", "rest.advertised.host.name"):
            self.assertEqual(
                self.imported({"w.properties": f"group.id=w\n{key}=x"}).config,
                OWN | {"group.id": "connect-unnamed"},
            )

    def test_a_worker_in_variables(self):
        text = "CONNECT_GROUP_ID=w\nCONNECT_CONFIG_STORAGE_TOPIC=c\nCONNECT_CONSUMER_MAX_POLL_RECORDS=9\n"
        got = self.imported(
            {"w.env": text + "CONNECT_SESSION_TIMEOUT_MS=7000", "c.json": json.dumps(sink("a"))}
        )
        self.assertEqual(got.config, OWN | {"group.id": "connect-a", "max.poll.records": 9})

    def test_each_way_to_write_a_connector(self):
        flat = {"name": "a", "connector.class": "x.Y", "topics": "t", "consumer.override.max.poll.records": 5}
        nested = sink("a", {"consumer.override.max.poll.records": 5})
        for name, text in [
            ("c.json", json.dumps(flat)),
            ("c.json", json.dumps([nested])),
            ("c.json", json.dumps({"a": {"info": nested}})),
            ("c.properties", "\n".join(f"{key}={value}" for key, value in flat.items())),
            ("c.yaml", "name: a\nconfig:\n" + "".join(f"  {k}: {v}\n" for k, v in nested["config"].items())),
        ]:
            got = self.imported({name: text})
            self.assertEqual(got.config, OWN | {"group.id": "connect-a", "max.poll.records": 5}, text)
            self.assertEqual(got.app["count"], 1)

    def test_connectors_are_kept_apart(self):
        files = {
            "a.json": json.dumps(sink("a", {"consumer.override.max.poll.records": 5})),
            "b.json": json.dumps(sink("b", {"consumer.override.group.id": "own"})),
        }
        self.assertIn((1, "several-groups"), self.imported(files).notes)
        self.assertEqual(self.imported(files, "--group", "b").config, OWN | {"group.id": "own"})

    def test_the_workers_times_reach_the_loop(self):
        got = self.imported(
            {"w.properties": "offset.flush.interval.ms=10000\ntask.shutdown.graceful.timeout.ms=8000"}
        )
        self.assertEqual(
            (got.app["framework"], got.config["offset.flush.interval.ms"], got.app["shutdown_timeout"]),
            ("connect", 10000, "8s"),
        )

    def test_retries(self):
        inline = {"backoff": "300ms", "multiplier": 2, "max_backoff": "1m", "wait": "inline"}
        for more, retry in [
            ({"errors.tolerance": "all"}, None),
            # The waits are 0.3, 0.6, 1.2, 2.4 and 4.8 s, and one more would pass the time.
            ({"errors.retry.timeout": 10000}, inline | {"attempts": 6, "exhausted": "stop"}),
            # They are 0.3 and 0.6 s, and then nine of 1 s.
            (
                {"errors.retry.timeout": 10000, "errors.retry.delay.max.ms": 1000, "errors.tolerance": "all"},
                inline | {"attempts": 12, "max_backoff": "1s", "exhausted": "skip"},
            ),
            ({"errors.retry.timeout": -1}, inline | {"attempts": "unlimited"}),
            (
                {"connector.class": "io.confluent.connect.jdbc.JdbcSinkConnector", "max.retries": 4},
                {"attempts": 5, "backoff": "3s", "wait": "pause", "exhausted": "stop"},
            ),
        ]:
            self.assertEqual(self.imported({"c.json": json.dumps(sink("a", more))}).app.get("retry"), retry)

    def test_a_pattern(self):
        got = self.imported({"c.json": json.dumps(sink("a", {"topics": "", "topics.regex": "logs-.*"}))})
        self.assertEqual((got.app["pattern"], list(got.topics)), ("logs-.*", ["logs-1"]))

    def test_with_automatic_commits_it_has_the_plain_loop(self):
        got = self.imported({"c.json": json.dumps(sink("a", {"consumer.override.enable.auto.commit": True}))})
        self.assertNotIn("framework", got.app)
        self.assertIn("the loop of Kafka Connect with automatic commits", got.stderr)

    def test_a_source_is_refused(self):
        for name in ("io.debezium.connector.mysql.MySqlConnector", "MirrorSourceConnector"):
            text = json.dumps({"name": "a", "connector.class": name, "topics": ".*"})
            files = {"worker.properties": sample("worker.properties"), "c.json": text}
            self.assertIn("c.json:1: this is a source connector", self.refused(files))

    def test_the_policy_may_forbid_an_override(self):
        files = {"connector.json": sample("connector.json")}
        policy = "connector.client.config.override."
        for lines in ("policy=None", "policy=Principal", "policy=Allowlist"):
            files["w.properties"] = policy + lines
            self.assertIn("connector.json:8: Connect refuses this connector", self.refused(files))
        files["w.properties"] = f"{policy}policy=Allowlist\n{policy}allowlist=client.id, max.poll.records"
        self.assertEqual(self.imported(files).config["max.poll.records"], 75)

    def test_a_setting_without_its_prefix_is_ignored(self):
        got = self.imported(
            {
                "w.properties": "key.converter=a\nmax.poll.records=1\nconsumer.override.max.poll.records=2",
                "c.properties": "name=a\nconnector.class=ASink\n\n"
                "consumer.max.poll.records=3\nmax.poll.records=4",
            }
        )
        self.assertNotIn("max.poll.records", got.config)
        self.assertEqual([line for line, id in got.notes if id == "ignored-key"], [2, 3, 4, 5])

    def test_what_a_provider_gives_is_not_known(self):
        text = json.dumps(
            sink("a", {"consumer.override.max.poll.records": "${vault:a/b:77}", "tasks.max": "${env:TASKS}"})
        )
        got = self.imported({"c.json": text}, "--env", "TASKS=6")
        self.assertEqual((got.app["count"], warnings(got)), (6, [(1, "unresolved-placeholder")]))
        self.assertNotIn("max.poll.records", got.config)


if __name__ == "__main__":
    unittest.main()
