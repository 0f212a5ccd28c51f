"""What the tests of `check` share: a small, sound service to make trouble in."""

import json

from support import SANITIZED, ProgramTest, sets

SPRING = """\
spring:
  kafka:
    consumer:
      properties:
        session.timeout.ms: 10000
        heartbeat.interval.ms: 3000
        max.poll.interval.ms: 300000
        max.poll.records: 50
"""
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: billing}
spec:
  replicas: 3
  template: {spec: {containers: [{name: app, image: app}]}}
"""
SERVICE = {
    "duration": "2m",
    "warmup": "20s",
    "topics": {"orders": {"partitions": 6, "rate": 1}},
    "consumers": {
        "app": {
            "count": 2,
            "processing": "5ms",
            "commit": "sync",
            "config": {"auto.offset.reset": "earliest"},
        }
    },
}
STRATEGY = "partition.assignment.strategy"
RDKAFKA = "client=librdkafka-2.12"
# A check's work goes by the number of records.
QUIET = sets("rate=0.1")


def events(*items):
    return "events=" + json.dumps(items)


def deploy(**fields):
    return events({"at": "30s", "do": "deploy", "who": "app", "startup": "5s", **fields})


def is_test(name):
    return name.startswith("test_")


class CheckTest(ProgramTest):
    TABLES = ()

    def setUp(self):
        """Under the sanitizers every third test runs. A test of TABLES thins out its own rows."""
        name = self._testMethodName
        if SANITIZED and name not in self.TABLES and sorted(filter(is_test, dir(self))).index(name) % 3:
            self.skipTest("the optimised build runs it")
        super().setUp()

    def ids(self, report):
        return [finding["id"] for finding in report["findings"]]

    def check(self, *arguments, **options):
        return self.json("check", *arguments, **options)

    def finding(self, report, name):
        found = [finding for finding in report["findings"] if finding["id"] == name]
        self.assertEqual(len(found), 1, report["findings"])
        return found[0]

    def assert_cured(self, name, arguments, finding):
        self.assertTrue(finding["set"] and finding["tried"], finding)
        after = self.check(*arguments, *sets(*finding["set"]))
        self.assertNotIn(name, [other["id"] for other in after["findings"]])
