"""What the tests of `check` share: a small, sound service to make trouble in."""

import json

from support import ProgramTest, sample, sets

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


class CheckTest(ProgramTest):
    COSTLY = True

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

    def assert_each_is_found_and_cured(self, service, troubles):
        """A trouble is the id of a finding, its severity, and the changes to the service that bring it."""
        for name, severity, *assignments in sample(troubles):
            with self.subTest(name, assignments=assignments):
                arguments = [self.write(service), *sets(*assignments)]
                finding = self.finding(self.check(*arguments, status=int(severity == "error")), name)
                self.assertEqual(finding["severity"], severity)
                self.assert_cured(name, arguments, finding)
