"""What `check` makes of a run's verdict: outages, backlogs, and a group that is over capacity."""

import unittest

from checking import DEPLOYMENT, QUIET, SERVICE, STRATEGY, CheckTest, deploy, events
from support import sets


class Verdicts(CheckTest):
    def service(self, *assignments, **options):
        return self.check(self.write(SERVICE), *sets(*assignments), **options)

    def test_a_manifest_that_recreates_is_offered_a_rolling_deploy(self):
        manifest = self.write(DEPLOYMENT + "  strategy:\n    type: Recreate\n", "d.yaml")
        finding = self.finding(
            self.check(self.write("group.id=a\n", "a.properties"), manifest, *QUIET), "outage"
        )
        self.assertEqual((finding["setting"], finding["set"][0]), ("strategy", "events/0/strategy=rolling"))
        self.assertIn("d.yaml:8: remove `type: Recreate`", finding["fix"])

    def test_a_scripted_stop_is_no_finding(self):
        story = events({"at": "30s", "do": "stop", "who": "app"}, {"at": "1m", "do": "start", "who": "app"})
        report = self.service(story)
        self.assertEqual((report["verdict_code"], self.ids(report)), ("outage", []))

    def test_a_fix_does_not_make_the_group_wait_for_longer(self):
        joins = events({"at": "30s", "do": "scale", "who": "app", "count": 2})
        slow = [joins, "max.poll.interval.ms=20000", "count=1", "duration=6m", "partitions=3"]
        slow.append(f"{STRATEGY}=CooperativeStickyAssignor")
        # A longer limit spares the first its repeated expulsions, and would give the second an outage.
        for callback, fix in ("50s", "config/max.poll.interval.ms=120000"), ("150s", "on_revoked=2s"):
            report = self.service(*slow, f"on_revoked={callback}", status=1)
            self.assertEqual(self.finding(report, "callback-outlasts-poll")["set"], [f"consumers/app/{fix}"])

    def test_a_draining_backlog_is_told_with_its_end(self):
        """Two consumers do 20 records a second, and so 19 of the backlog."""
        report = self.service("backlog=5400", "processing=100ms", "max.poll.records=10")
        self.assertEqual((report["verdict_code"], self.ids(report)), ("behind", ["catching-up"]))
        self.assertRegex(report["findings"][0]["evidence"], r"catches up about (4 min 50 s|5 min) after")

    def test_an_autoscaler_that_waits_for_a_great_lag_is_named(self):
        scaler = 'consumers/app/autoscale={"min": 1, "max": 6, "lag_threshold": 5000}'
        slow = [scaler, "count=1", "processing=1s", "rate=2", "max.poll.records=10", "duration=10m"]
        report = self.service(*slow, status=1)
        self.assertNotIn("no-recovery", self.ids(report))
        self.assertIn("consumers/app/autoscale/min=3", self.finding(report, "autoscaler-lags")["set"])

    def test_a_hidden_finding_is_told_from_the_start(self):
        arguments = ["processing=700ms", "max.poll.interval.ms=30000", "session.timeout.ms=10000", "rate=4"]
        arguments += ["partitions=4", deploy(startup="20s", readiness_probe=False)]
        before = self.service(*arguments, status=1)
        self.assertIn("shows once", self.finding(before, "short-session")["evidence"])
        self.finding(before, "no-readiness-probe")
        for name in "batch-outlasts-poll", "over-capacity":
            fix = self.finding(before, name)["set"]
            self.assertEqual(len(fix), 1, fix)
            self.assertLessEqual(
                set(self.ids(self.service(*arguments, *fix, status=1))), set(self.ids(before)) - {name}
            )

    def test_one_seeds_luck_is_no_gain(self):
        for seed in range(1, 5):
            self.assertEqual(self.ids(self.service("count=3", "partitions=12", f"seed={seed}")), [])

    def test_an_old_librdkafka_is_offered_cooperative_sticky_with_an_upgrade(self):
        report = self.service(
            "client=librdkafka-2.1",
            "on_assigned=10s",
            "count=6",
            "partitions=12",
            "duration=4m",
            deploy(surge=1, unavailable=0, startup="20s"),
        )
        fix = self.finding(report, "eager-not-cooperative")["set"]
        self.assertEqual(fix[0], f"consumers/app/config/{STRATEGY}=cooperative-sticky")
        self.assertRegex(fix[1], r"client=librdkafka-2\.1\d")


class Capacity(CheckTest):
    SLOW = ("processing=1s", "max.poll.records=10")

    def overloads(self, *assignments, status=1, **parts):
        report = self.check(self.write(SERVICE | parts), *sets(*assignments), status=status)
        return [finding for finding in report["findings"] if finding["id"] == "over-capacity"]

    def test_a_cost_for_each_batch_calls_for_a_larger_one(self):
        (finding,) = self.overloads("batch_cost=2s", "max.poll.records=2", "rate=4")
        self.assertIn("batch_cost for every 2 records takes 200%", finding["evidence"])
        self.assertEqual(finding["set"], ["consumers/app/config/max.poll.records=10"])

    def test_a_peak_is_met_with_pods_on_the_present_partitions(self):
        burst = {"base": 0.2, "bursts": [{"at": "1m", "for": "5m", "add": 5}]}
        topics = {"orders": {"partitions": 6, "rate": burst}}
        (finding,) = self.overloads(*self.SLOW, topics=topics, duration="20m", status=0)
        self.assertEqual(finding["set"], ["consumers/app/count=6"])

    def test_a_group_that_keeps_expelling_is_sized_by_even_shares(self):
        (finding,) = self.overloads("processing=1s", "rate=4", "max.poll.interval.ms=10000")
        self.assertIn("with 3 of the partitions, needs 200%", finding["evidence"])
        self.assertEqual(finding["set"], ["consumers/app/count=6"])

    def test_only_the_topic_that_needs_it_grows(self):
        topics = {"orders": {"partitions": 2, "rate": 2.4}, "refunds": {"partitions": 8, "rate": 0.02}}
        (finding,) = self.overloads(*self.SLOW, topics=topics)
        self.assertEqual(finding["set"], ["consumers/app/count=4", "topics/orders/partitions=4"])
        self.assertIn('"partitions": 4` under topics/orders', finding["fix"])

    def test_pods_and_partitions_go_by_each_topics_work(self):
        """A partition of orders takes 30% of a consumer, so two are the most. The clicks cost nothing."""
        topics = {"clicks": {"partitions": 3, "rate": 30}, "orders": {"partitions": 12, "rate": 6}}
        work = 'processing={"clicks": "1ms", "orders": "600ms"}'
        (finding,) = self.overloads(work, "max.poll.records=10", topics=topics)
        self.assertEqual(finding["set"], ["consumers/app/count=6"])

    def test_each_group_has_its_own_finding(self):
        app = SERVICE["consumers"]["app"] | {"count": 1}
        topics = {"a": {"partitions": 2, "rate": 1.5}, "b": {"partitions": 4, "rate": 3}}
        consumers = {
            name: app | {"topics": [name], "config": app["config"] | {"group.id": name}} for name in topics
        }
        first, second = self.overloads(*self.SLOW, topics=topics, consumers=consumers)
        self.assertIn("rate of 1.5 a second the busiest consumer of a,", first["evidence"])
        self.assertEqual((first["set"], second["set"]), (["consumers/a/count=2"], ["consumers/b/count=4"]))


if __name__ == "__main__":
    unittest.main()
