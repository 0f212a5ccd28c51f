"""`check` on frameworks, records that fail, shared dependencies and patterns."""

import json
import unittest

from checking import DEPLOYMENT, QUIET, SERVICE, CheckTest, events
from support import sets

BOOT = "spring.kafka.consumer:\n  group-id: billing\n  auto-offset-reset: earliest\n"
BINDING = "spring.cloud.stream.bindings.orders-in-0."
ACK_MODE = "spring.kafka.listener.ack-mode"
SPRING = "framework=spring"
CONNECT = ("framework=connect", "commit=null")
OUTAGE = events({"at": "30s", "do": "fail", "who": "app", "for": "20s"})
POISON = 'topics/orders/poison=[{"partition": 0, "offset": 5, "fails": "always"}]'
DATABASE = ('dependencies={"db": {"concurrency": 1, "takes": "1s"}}', "calls=db", "max.poll.records=2")

# The id, its severity, and what brings it about in SERVICE.
TROUBLES = [
    ("backoff-outlasts-poll", "error", SPRING, "retry/backoff=40s", "max.poll.interval.ms=30000"),
    ("backoff-outlasts-poll", "error", *CONNECT, 'retry={"backoff": "1s", "wait": "sleep"}'),
    ("backoff-outlasts-poll", "warning", "retry/backoff=1s", "max.poll.interval.ms=30000"),
    ("backoff-outlasts-poll", "warning", SPRING, "retry/backoff=55s", "processing=500ms"),
    ("backoff-holds-up-join", "warning", SPRING, "retry/backoff=100s"),
    ("flush-outlasts-poll", "error", *CONNECT, "on_commit=40s", "max.poll.interval.ms=30000"),
    ("record-blocks-partition", "error", SPRING, POISON, 'retry={"attempts": "unlimited", "backoff": "1s"}'),
    (
        "commits-too-rare",
        "error",
        "framework=spring-2.9",
        f"{ACK_MODE}=count",
        "spring.kafka.listener.ack-count=9999",
        "duration=10m",
    ),
    ("records-given-up", "error", SPRING, OUTAGE),
    (
        "failure-stops-consumer",
        "error",
        *CONNECT,
        OUTAGE,
        'retry={"attempts": 3, "backoff": "1s", "exhausted": "stop"}',
    ),
    ("dependency-over-capacity", "error", *DATABASE, "rate=1.5", "count=3"),
]


def drills(report):
    return {drill["name"]: drill["metrics"] for drill in report["drills"]}


class Findings(CheckTest):
    COSTLY = False  # its table takes its own sample

    def test_each_trouble_is_found_and_its_fix_ends_it(self):
        self.assert_each_is_found_and_cured(SERVICE, TROUBLES)


class Retries(CheckTest):
    def service(self, *assignments, status=0):
        return self.check(self.write(SERVICE), *sets(*assignments), status=status)

    def fix(self, name, *arguments, status=0):
        return self.finding(self.check(*arguments, status=status), name)["fix"]

    def test_retries_that_poll_or_are_short_raise_nothing(self):
        for sound in [
            [SPRING],
            CONNECT,
            [SPRING, 'retry={"backoff": "10m", "wait": "pause"}'],
            [SPRING, "retry/backoff=10m", "spring.kafka.listener.type=batch"],
            [SPRING, 'retry={"attempts": 100, "backoff": "20s"}'],
        ]:
            with self.subTest(sound):
                report = self.service(*sound)
                self.assertEqual(self.ids(report), [])
                self.assertEqual(drills(report)["failing-dependency"]["poll_timeouts"], 0)

    def test_a_consumer_of_unknown_retries_is_not_drilled(self):
        self.assertNotIn("failing-dependency", drills(self.service()))

    def test_the_assumed_error_handler_is_told(self):
        arguments = ["check", self.write(BOOT, "application.yml"), "--set", "rate=1"]
        self.assertRegex(
            self.unwrapped(*arguments), r"gives up \d+ records. Spring's default error handler is assumed"
        )
        self.assertIn("Spring's default error handler is assumed", self.json(*arguments)["retries"])
        self.assertNotIn("handler is assumed", self.unwrapped(*arguments, "--set", "retry/backoff=1s"))

    def test_fixes_are_in_springs_keys_or_else_in_its_api(self):
        boot = [self.write(BOOT, "application.yml"), *QUIET, *sets("retry/backoff=400s")]
        report = self.check(*boot, status=1)
        self.assertRegex(
            self.finding(report, "backoff-outlasts-poll")["fix"],
            "add `max.poll.interval.ms: 660000` under spring.kafka.consumer.properties",
        )
        self.assertIn("ContainerPausingBackOffHandler", self.finding(report, "backoff-holds-up-join")["fix"])
        old = self.fix("backoff-holds-up-join", *boot, *sets("framework=spring-2.8", "retry/backoff=100s"))
        self.assertIn("new FixedBackOff(20000L, 45L)", old)
        stream = self.write(f"{BINDING}group=billing\n{BINDING}consumer.max-attempts=50\n", "a.properties")
        self.assertRegex(self.fix("backoff-outlasts-poll", stream, *QUIET, status=1), r"max-attempts=\d`")

    def test_retries_inside_a_listener_get_room_one_record_at_a_time(self):
        retry = 'retry={"attempts": 5, "backoff": "10s", "wait": "inline"}'
        report = self.service(
            SPRING, retry, "max.poll.interval.ms=30000", "rate=10", "processing=20ms", status=1
        )
        self.assertEqual(
            [each.rpartition("/")[2] for each in self.finding(report, "backoff-outlasts-poll")["set"]],
            ["max.poll.records=1", "max.poll.interval.ms=120000"],
        )

    def test_fixes_are_in_connects_keys(self):
        config = {"connector.class": "S3SinkConnector", "topics": "orders", "errors.retry.timeout": "600000"}
        file = self.write(json.dumps({"name": "archive", "config": config}), "connector.json")
        report = self.check(file, *sets("rate=1", "on_commit=8s"), status=1)
        self.assertIn('"errors.retry.timeout": "', self.finding(report, "backoff-outlasts-poll")["fix"])
        self.assertEqual(
            self.finding(report, "deploy-kills-consumers")["fix"],
            "in the worker's settings, write `task.shutdown.graceful.timeout.ms=20000`",
        )

    def test_a_container_that_is_killed_is_stopped_at_once(self):
        self.assertEqual(
            self.finding(self.check("spring-stop"), "deploy-kills-consumers")["set"],
            ["consumers/app/config/spring.kafka.listener.immediate-stop=true"],
        )

    def test_cloud_stream_is_not_given_the_keys_of_boots_listener(self):
        stream = self.write(f"{BINDING}group=billing\n{BINDING}consumer.max-attempts=1\n", "a.properties")
        slow = sets("processing=200ms", "rate=1", "backlog=12000", "warmup=0")
        fix = self.fix("deploy-kills-consumers", stream, self.write(DEPLOYMENT, "app.yaml"), *slow)
        self.assertNotIn("immediate-stop", fix)

    def test_advice_on_commits_is_in_ack_modes(self):
        for mode, cure in [("record", "batch"), ("manual_immediate", "manual")]:
            report = self.service(SPRING, f"{ACK_MODE}={mode}", "latency=100ms", "rate=12", status=1)
            self.assertEqual(
                self.finding(report, "over-capacity")["set"], [f"consumers/app/config/{ACK_MODE}={cure}"]
            )

    def test_an_upgrade_takes_the_framework_along(self):
        finding = self.finding(self.check("spring-commit-in-rebalance", *sets("rate=1")), "ownership-bug")
        self.assertRegex(finding["set"][1], "framework=spring-3.3")

    def test_a_poison_record_that_is_given_up_is_no_error(self):
        self.assertEqual(self.ids(self.service(SPRING, POISON)), ["poison-given-up"])

    def test_a_dependency_bounds_the_rate_and_lengthens_batches(self):
        self.assertAlmostEqual(self.service(*DATABASE, "rate=0.5")["margins"]["highest_rate"], 1)
        finding = self.finding(self.check("shared-database", status=1), "batch-outlasts-poll")
        self.assertRegex(finding["evidence"], "takes 160 s.*queue for database.*would take 40 s")

    def test_a_new_topic_is_laid_at_the_pattern(self):
        report = self.check("new-topic", status=1)
        self.assertEqual(self.ids(report), ["latest-skips-records", "new-partitions-unread"])
        self.assertIn("a topic that matches is created", report["findings"][0]["evidence"])


if __name__ == "__main__":
    unittest.main()
