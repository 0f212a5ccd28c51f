"""`check` names the real cause of a trouble, and offers the fix that an operator would take."""

import json
import unittest

from checking import DEPLOYMENT, QUIET, RDKAFKA, SERVICE, STRATEGY, CheckTest, events
from support import sets


class Causes(CheckTest):
    def found(self, name, *assignments, status=0):
        return self.finding(self.check(self.write(SERVICE), *sets(*assignments), status=status), name)

    def test_a_callback_is_no_load(self):
        report = self.check(self.write(SERVICE), *sets("on_assigned=30s"))
        self.assertAlmostEqual(report["margins"]["highest_rate"], 400, delta=20)
        self.assertAlmostEqual(report["margins"]["busiest_load"], 0.5 * 0.005, delta=0.0002)
        self.assertIn(
            "busiest consumer is 5% busy", self.unwrapped("check", "scenario.json", *sets("processing=100ms"))
        )

    def test_a_smaller_batch_comes_before_a_longer_interval(self):
        slow = ["processing=2m", "rate=0.002", "duration=1h"]
        finding = self.found("batch-outlasts-poll", *slow, status=1)
        self.assertEqual(finding["set"], ["consumers/app/config/max.poll.records=1"])

    def test_a_hung_record_is_named(self):
        hang = events({"at": "30s", "do": "stall", "who": "app-0", "for": "1d"})
        finding = self.found("record-outlasts-poll", hang, "duration=20m", status=1)
        self.assertIn("app-0 hangs on one record", finding["evidence"])
        self.assertEqual((finding["severity"], finding["set"]), ("error", []))

    def test_a_rebalance_that_still_waits_at_the_end_is_named(self):
        story = events(
            {"at": "30s", "do": "stall", "who": "app-0", "for": "2h"},
            {"at": "40s", "do": "stop", "who": "app-1"},
        )
        long = ["max.poll.interval.ms=86400000", "duration=1h"]
        finding = self.found("slow-member-stalls-group", story, *long, status=1)
        self.assertRegex(finding["evidence"], "waits 59 min .* for app-0")

    def test_librdkafka_is_offered_cooperative_sticky_against_a_slow_member(self):
        story = events(
            {"at": "30s", "do": "stall", "who": "app-0", "for": "4m"},
            {"at": "40s", "do": "scale", "who": "app", "count": 3},
        )
        finding = self.found("eager-not-cooperative", RDKAFKA, "commit=null", story, "duration=8m")
        self.assertEqual(finding["set"], [f"consumers/app/config/{STRATEGY}=cooperative-sticky"])

    def test_pods_that_a_waiting_rebalance_gets_killed_are_counted(self):
        stall = {"at": "25s", "do": "stall", "who": "app-0", "for": "4m"}
        story = events(stall, {"at": "30s", "do": "deploy", "who": "app", "startup": "5s"})
        self.assertIn("as written", self.found("deploy-kills-consumers", story, "duration=6m")["evidence"])

    def test_a_sticky_assignment_over_unequal_topics_is_named(self):
        topics = {"busy": {"partitions": 2, "rate": 16}, "quiet": {"partitions": 2, "rate": 0.1}}
        story = events({"at": "30s", "do": "start", "who": "late"})
        late = SERVICE["consumers"]["app"] | {"count": 1, "start": "never"}
        assignments = ["consumers/late=" + json.dumps(late), story, "count=1", "client=3.6"]
        assignments += ["processing=50ms", f"{STRATEGY}=CooperativeStickyAssignor"]
        report = self.check(self.write(SERVICE | {"topics": topics}), *sets(*assignments))
        self.assertIn("RoundRobin", self.finding(report, "uneven-load")["set"][0])

    def test_commits_that_outrun_the_coordinator_are_an_error(self):
        flood = [RDKAFKA, "commit=async", "processing=20ms", "brokers=3", "latency=50ms", "rate=15"]
        flood += ["count=1", "partitions=1"]
        flood.append(f"{STRATEGY}=cooperative-sticky")
        report = self.check(self.write(SERVICE), *sets(*flood), status=1)
        self.assertIn("consumers/app/commit=auto", self.finding(report, "commits-pile-up")["set"])
        self.assertNotIn("no-recovery", self.ids(report))

    def test_a_broker_upgrade_ends_the_lost_static_id(self):
        old = ["version=2.5", "client=2.5", "group.instance.id={name}"]
        finding = self.found("fenced-after-failover", *old, status=1)
        self.assertIn("KAFKA-10284, fixed in 2.6.1", finding["evidence"])
        self.assertRegex(finding["set"][0], "^cluster/version=")
        self.assertEqual(finding["severity"], "error")
        self.assert_cured("fenced-after-failover", ["scenario.json", *sets(*old)], finding)

    def test_a_bug_is_named_with_every_release_that_fixes_it(self):
        cooperative = f"{STRATEGY}=CooperativeStickyAssignor"
        for name, words, *assignments in [
            ("ownership-bug", "KAFKA-12983, fixed in 2.7.2, 2.8.1 and 3.0.0", "client=2.4", cooperative),
            ("client-bug", "KAFKA-14024, fixed in 3.2.1", "client=3.2.0", "commit=null"),
            ("client-bug", "KAFKA-14196, fixed in 3.2.3", "client=3.2.1", "commit=null"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.found(name, *assignments)["evidence"])

    def test_spring_gives_up_before_the_grace_ends(self):
        files = [
            self.write("spring.kafka.consumer.group-id: billing\n", "a.yml"),
            self.write(DEPLOYMENT, "d.yaml"),
        ]
        report = self.check(*files, *QUIET, *sets("processing=100ms", "batch_cost=50s", "partitions=3"))
        fix = self.finding(report, "deploy-kills-consumers")["fix"]
        self.assertIn("terminationGracePeriodSeconds", fix)
        self.assertIn("timeout-per-shutdown-phase", fix)

    def test_files_and_their_import_have_the_same_findings(self):
        log = "ConsumerConfig values:\n\tgroup.id = billing\n\tsession.timeout.ms = 10000\n"
        names = (
            f"class org.apache.kafka.clients.consumer.{name}Assignor"
            for name in ("Range", "CooperativeSticky")
        )
        files = [
            self.write(log + f"\t{STRATEGY} = [{', '.join(names)}]\n", "app.log"),
            self.write(DEPLOYMENT, "d.yaml"),
        ]
        imported = self.write(self.rebalsim("import", *files).stdout)
        direct, again = (
            [
                (each["id"], each["severity"], each["set"])
                for each in self.check(*operands, *QUIET)["findings"]
            ]
            for operands in (files, [imported])
        )
        self.assertEqual(direct, again)
        self.assertTrue(direct)

    def test_a_grave_verdict_is_an_error_whatever_its_cause(self):
        gone = events({"at": "30s", "do": "stop", "who": "app"})
        report = self.check(self.write(SERVICE), *sets(gone, "duration=10m"), status=1)
        self.assertEqual(
            report["verdict_code"],
            self.json("run", "scenario.json", *sets(gone, "duration=10m"))["verdict_code"],
        )
        self.assertEqual(self.finding(report, "no-recovery")["severity"], "error")

    def test_what_the_work_does_not_cover_is_told(self):
        said = self.unwrapped("check", self.write(SERVICE), *sets("partitions=200000"))
        self.assertIn("not checked in full", said)
        self.assertRegex(said, "did not cover: the crash drill; .*the run as written")


if __name__ == "__main__":
    unittest.main()
