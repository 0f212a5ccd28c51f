"""The studies on frameworks, records that fail, shared dependencies and patterns."""

import json
import unittest

from studies import StudyTest
from support import sets


class FailingRecords(StudyTest):
    def caveats(self, scenario, *assignments):
        found = self.json("sweep", scenario, *sets(*assignments), "--runs", 1)
        return " ".join(caveat["text"] for caveat in found["caveats"] if "No batch" not in caveat["text"])

    def test_failures_that_never_come_are_caveats(self):
        self.assertEqual(self.caveats("spring-backoff"), "")
        self.assertIn("no record was attempted", self.caveats("spring-backoff", "rate=0"))
        self.assertIn("failure_share: no record failed", self.caveats("spring-stop", "failure_share=1e-9"))
        self.assertIn("finds the new topic", self.caveats("new-topic", "duration=2m"))

    def test_a_record_that_blocks_its_partition_has_been_met(self):
        self.assertEqual(self.caveats("spring-endless-retry", "warmup=1m"), "")

    def test_a_fault_of_a_dependency_names_no_pod(self):
        slow = {"at": "1m", "do": "slow", "who": "database", "factor": 2, "for": "10s"}
        arguments = ["shared-database-small-batch", "events=" + json.dumps([slow])]
        self.assertEqual(self.caveats(*arguments), "")
        self.assertIn("the slow falls in the warm-up", self.caveats(*arguments, "warmup=2m"))

    def test_an_old_clients_poison_record_is_met_at_its_session_timeout(self):
        hang = ["events=null", "duration=2m", "topics/orders/poison/0/takes=10m", "max.poll.interval.ms=null"]
        self.assertIn("was not played", self.caveats("poison-record", *hang))
        self.assertEqual(self.caveats("poison-record", *hang, "client=0.10.0.1"), "")

    def test_hunt_fails_records_only_where_there_is_a_back_off(self):
        self.assertIn("fail", self.json("hunt", "spring-backoff", "--runs", 5)["coverage"]["faults"])
        self.assertNotIn("fail", self.json("hunt", "new-topic-earliest", "--runs", 1)["coverage"]["faults"])

    def test_hunt_does_not_take_a_blocked_partition_for_a_defect_of_kafka(self):
        story = self.unwrapped("hunt", "spring-endless-retry", status=1)
        self.assertIn("A record keeps failing", story)
        self.assertNotIn("defect", story)

    def test_protocols_upgrades_the_framework_with_its_client(self):
        story = self.unwrapped(
            "protocols", "connect-worker-restart", *sets("framework=connect-3.9"), "--runs", 1
        )
        self.assertIn("A newer Kafka Connect to go with that client", story)
        self.assertIn("they would fence each other", story)


if __name__ == "__main__":
    unittest.main()
