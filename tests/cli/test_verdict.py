"""One judge: the gravest thing comes first, harm that has passed is told, and every command says the same."""

import csv
import unittest

from support import NO_PICTURES, SANITIZED, ProgramTest, sets

GROUP = {
    "duration": "20m",
    "warmup": "1m",
    "topics": {"orders": {"partitions": 4, "rate": 20}},
    "consumers": {"app": {"count": 2, "processing": "20ms", "config": {"auto.offset.reset": "earliest"}}},
}
WORKERS = ['workers={"size": 4, "queue": 300}', "processing=200ms", "backlog=6000"]


def event(at, do, who="app", **more):
    return {"at": at, "do": do, "who": who} | more


class Judging(ProgramTest):
    COSTLY = True

    def scenario(self, events):
        return self.write(GROUP | {"events": events})

    def summary(self, events, *overrides):
        return self.json("run", self.scenario(events), *sets(*overrides))

    def code(self, events, *overrides):
        return self.summary(events, *overrides)["verdict_code"]

    def story(self, events, *overrides):
        return self.unwrapped("run", self.scenario(events), *sets(*overrides))


class WarmUp(Judging):
    def test_a_loss_counts_whenever_its_records_arrived_or_were_lost(self):
        for at in ("30s", "90s"):
            crash = [event(at, "crash", "app-1")]
            whole, warmed = (self.summary(crash, *WORKERS, f"warmup={time}") for time in (0, "1m"))
            self.assertGreater(whole["metrics"]["lost"], 100)
            for metric in ("lost", "unprocessed"):
                self.assertEqual(warmed["metrics"][metric], whole["metrics"][metric])
            self.assertEqual(warmed["verdict_code"], "lost")
            self.rebalsim("run", "scenario.json", *sets(*WORKERS), "--slo", "lost<=0", status=1)

    def test_a_backlog_that_is_left_counts_and_fails_a_latency_target(self):
        idle = sets("rate=0", "backlog=200000", "duration=10m")
        summary = self.json("run", self.scenario([]), *idle, "--slo", "latency_max_s<=300", status=1)
        self.assertAlmostEqual(summary["metrics"]["unprocessed"], 200000 - 2 * 597 * 50, delta=1000)
        self.assertEqual(summary["verdict_codes"], ["behind"])

    def test_the_worst_latency_takes_a_backlog_that_is_finished_after_it(self):
        metrics = self.summary([], "rate=0.01", "backlog=30000")["metrics"]
        self.assertAlmostEqual(metrics["latency_max_s"], 6 + 30000 * 0.02 / 2, delta=4)

    def test_it_hides_what_a_forming_group_passes_over_but_not_new_partitions(self):
        latest = ["auto.offset.reset=latest", "metadata.max.age.ms=20000"]
        formed = self.summary([], *latest)
        self.assertEqual((formed["verdict_code"], formed["metrics"]["lost"]), ("healthy", 0))
        growth = {"at": "25s", "do": "add_partitions", "topic": "orders", "partitions": 8}
        self.assertEqual(self.code([growth], *latest), "skipped")

    def test_other_harm_that_it_hides_is_named(self):
        story = self.story([event("10s", "pause", "app-1", **{"for": "20s"})], "session.timeout.ms=6000")
        self.assertRegex(story, "left out 1 event, 1 expulsion.* fell in the warm-up")


class PassingHarm(Judging):
    def test_an_outage_is_the_headline_however_long_ago_it_ended(self):
        story = self.story([event("10m", "stop"), event("20m", "start")], "duration=1d")
        self.assertRegex(
            story, "^OUTAGE: every partition had no running consumer for 10 min 3 s, from 0:10:00"
        )
        self.assertIn("2 consumers were stopped at 0:10:00", story)
        self.assertRegex(story, r"had caught up at 0:22:\d\d")

    def test_a_frozen_group_is_an_outage_too_but_one_that_nothing_waits_for_is_not(self):
        self.assertEqual(self.code([event("5m", "pause", **{"for": "3m"})]), "outage")
        night = 'rate={"steps": [["0s", 20], ["4m", 0], ["12m", 20]]}'
        self.assertEqual(self.code([event("5m", "stop"), event("10m", "start")], night), "healthy")

    def test_a_group_without_any_process_is_out_after_ten_seconds(self):
        deploy = event("5m", "deploy", startup="25s")
        self.assertEqual(self.code([deploy]), "healthy")
        self.assertEqual(self.code([deploy | {"strategy": "recreate", "startup": "5s"}]), "healthy")
        story = self.story([deploy | {"readiness_probe": False}])
        self.assertRegex(
            story, r"^OUTAGE: every partition had no running consumer for 2\d.* Without a readiness probe"
        )

    def test_a_recovery_says_from_what_and_when(self):
        slow = [event("2m", "slow", factor=10, **{"for": "5m"})]
        story = self.story(slow)
        self.assertRegex(
            story, r"^RECOVERED: records took up to [2-3] min.* from 2:0\d.\d on.* caught up at 7:[34]"
        )
        self.assertIn("2 consumers took 10 times as long over each record from 2:00.0 for 5 min", story)
        self.assertEqual(self.code(slow, "duration=7m"), "behind")

    def test_each_cause_of_a_delay_is_named(self):
        brokers = [{"at": "5m", "do": "broker_crash", "broker": 0}, {"at": "8m", "do": "broker_start"}]
        self.assertRegex(
            self.story(brokers), "^OUTAGE: every partition went unread.* broker 0 crashed at 5:00.0"
        )
        self.assertRegex(self.story([], "backlog=20000"), "^RECOVERED.* a backlog of 20,000 records")
        burst = 'rate={"base": 20, "bursts": [{"at": "5m", "for": "2m", "factor": 10}]}'
        self.assertRegex(
            self.story([], burst), r"^RECOVERED.* Traffic rose to 200 records a second, against 2"
        )

    def test_a_crash_that_the_group_gets_over_in_time_is_no_outage(self):
        self.assertEqual(self.code([event("5m", "crash", "app-1")], "processing=1ms"), "no_lasting_harm")

    def test_records_that_are_slow_by_nature_are_no_harm(self):
        for seed in range(5):
            slow = ["processing=90s", "rate=0.005", "max.poll.records=1", "duration=10h", f"seed={seed}"]
            self.assertEqual(self.code([], *slow), "healthy")

    def test_slow_records_excuse_no_fault_and_no_other_group(self):
        slow = ["processing=30s", "rate=0.02", "max.poll.records=1", "duration=3h"]
        self.assertEqual(
            self.code([event("1h", "stall", "app-1", **{"for": "15m"})], *slow, "max.poll.interval.ms=1h"),
            "recovered",
        )
        self.assertEqual(
            self.code([event("160m", "stall", "app-1", **{"for": "1h"})], *slow, "max.poll.interval.ms=2h"),
            "behind",
        )
        reports = {"processing": "2m", "topics": ["reports"], "config": {"group.id": "reports"}}
        two = {
            "topics": GROUP["topics"] | {"reports": {"partitions": 1}},
            "consumers": {"app": GROUP["consumers"]["app"] | {"topics": ["orders"]}, "reports": reports},
            "events": [event("2m", "slow", factor=10, **{"for": "5m"})],
        }
        self.assertEqual(self.json("run", self.write(GROUP | two))["verdict_code"], "recovered")

    def test_slow_records_excuse_no_backlog_and_no_lost_cluster(self):
        slow = ["processing=3m", "rate=0.01", "max.poll.records=1", "duration=1h"]
        self.assertEqual(self.code([], *slow, "backlog=20"), "behind")
        brokers = [{"at": "10m", "do": "broker_crash", "broker": 0}, {"at": "40m", "do": "broker_start"}]
        story = self.story(brokers, *slow, "processing=30s")
        self.assertRegex(story, "^OUTAGE: every partition went unread.* broker 0 crashed at 10:00")

    def test_long_batches_in_steady_running_are_no_recovery(self):
        self.assertEqual(
            self.code([], "batch_cost=25s", "processing=120ms", "rate=10", "duration=2h"), "healthy"
        )

    def test_a_group_that_is_scaled_to_zero_at_night_is_healthy(self):
        day = 'rate={"steps": [["0s", 0], ["2h", 5], ["3h", 0]]}'
        self.assertEqual(
            self.code(
                [],
                day,
                "duration=5h",
                'autoscale={"min": 0, "max": 2, "lag_threshold": 500, "startup": "10s"}',
            ),
            "healthy",
        )

    def test_a_warm_up_hides_no_outage(self):
        self.assertEqual(self.code([event("2m", "stop"), event("8m", "start")], "warmup=15m"), "outage")

    def test_a_far_longer_delay_comes_before_a_brief_outage(self):
        events = [
            event("5m", "stop"),
            event("6m", "start"),
            event("20m", "slow", factor=20, **{"for": "20m"}),
        ]
        self.assertEqual(self.summary(events, "duration=1h")["verdict_codes"], ["recovered", "outage"])


class Order(Judging):
    def test_a_run_that_ends_in_the_middle_of_a_fault_says_so(self):
        whole = self.summary([event("3575s", "crash")], "duration=1h")
        self.assertEqual((whole["verdict_code"], whole["keeps_up"]), ("behind", False))
        story = self.story([event("3575s", "crash", "app-1")], "duration=1h")
        self.assertRegex(story, "^UNFINISHED: .* 2 partitions .* app-1 crashed at 59:35.0")

    def test_an_overload_of_the_last_minutes_is_one(self):
        ramp = 'rate={"points": [["0s", 20], ["55m", 20], ["1h", 140]]}'
        self.assertRegex(self.story([], ramp, "duration=1h"), "^BEHIND.* lag keeps growing")

    def test_a_skip_at_the_first_start_comes_after_any_other_trouble(self):
        start = ["warmup=0", "auto.offset.reset=latest"]
        self.assertEqual(self.summary([], *start)["verdict_codes"], ["skipped_at_start"])
        self.assertEqual(self.code([], *start, "processing=200ms"), "behind")
        self.assertEqual(
            self.code([event("5m", "crash", "app-1")], *start, "processing=1ms"), "no_lasting_harm"
        )

    def test_a_long_rolling_restart_is_not_unsettled(self):
        pods = ["count=20", "partitions=20", "duration=10m"]
        deploy = [event("2m", "deploy", strategy="statefulset", startup="22s")]
        self.assertEqual(self.code(deploy, *pods, "group.instance.id={name}"), "healthy")
        self.assertEqual(self.code(deploy, *pods), "healthy")
        by_hand = [event(f"{120 + 24 * n}s", "stop", f"app-{n}") for n in range(20)]
        by_hand += [event(f"{130 + 24 * n}s", "start", f"app-{n}") for n in range(20)]
        self.assertEqual(self.code(by_hand, *pods), "healthy")
        self.assertEqual(self.code(by_hand, *pods, "group.instance.id={name}"), "healthy")

    def test_rebalances_that_nobody_asked_for_are(self):
        gc = ['gc={"every": "25s", "pause": "8s"}', "session.timeout.ms=6000", "heartbeat.interval.ms=1000"]
        self.assertEqual(self.code([], *gc), "unsettled")

    def test_a_slight_overload_is_behind_and_says_so(self):
        story = self.story([], "processing=102ms", "duration=2m")
        self.assertRegex(story, "^BEHIND.* app-. need 102% of its time")

    def test_a_hung_consumer_is_named(self):
        story = self.story([event("2m", "stall", "app-1", **{"for": "1h"})])
        self.assertRegex(story, r"app-1 was busy with a slow record from 2:00.\d, and has not come back")

    @unittest.skipIf(SANITIZED, "it takes over 10,000 rebalances")
    def test_an_autoscaler_flaps_however_long_the_run(self):
        restless = (
            'autoscale={"min": 1, "max": 4, "lag_threshold": 2, "period": "5s", "scale_down_window": 0, '
            '"startup": "1s"}'
        )
        slow = ["commit=sync", "rate=1.2", "processing=1s", restless]
        hours = 48
        summary = self.summary([], *slow, f"duration={hours}h")
        self.assertGreater(summary["rebalances_omitted"], 0)
        turns = [
            int(each["verdict"].split()[9].replace(",", ""))
            for each in (summary, self.summary([], *slow, "duration=4h"))
        ]
        self.assertAlmostEqual(turns[0] / hours, turns[1] / 4, delta=turns[1] / 4 * 0.15)


class Ending(Judging):
    def test_members_without_partitions_are_explained(self):
        pods = {"threads": 4, "config": {"auto.offset.reset": "earliest", "client.id": "{name}"}}
        name = self.write(GROUP | {"consumers": {"blue": pods, "green": pods | {"start": "2m"}}})
        story = self.unwrapped("run", name)
        self.assertIn("4 of blue hold 1 partition each; 4 of green hold none.", story)
        self.assertRegex(
            story, "8 members share 4 partitions. RangeAssignor serves members in the order of their ids"
        )

    def test_the_surplus_of_many_topics_is_explained(self):
        topics = {f"t{n}": {"partitions": 3, "rate": 1} for n in range(3)}
        story = self.unwrapped("run", self.write(GROUP | {"topics": topics}))
        self.assertRegex(
            story, "holds [36] partitions; app-. holds [36] partitions. RangeAssignor shares out each topic"
        )
        self.assertNotIn("At the end", self.story([]))

    def test_an_autoscaler_that_stops_short_says_why(self):
        hot = ["partitions=64", "count=63", 'weights={"hot": 1}', "rate=75", "backlog=450000", "duration=5m"]
        story = self.story(
            [], *hot, 'autoscale={"min": 1, "max": 64, "lag_threshold": 3000, "startup": "5s"}'
        )
        self.assertIn("The records of orders-0 alone need 150% of a consumer's time", story)
        self.assertRegex(
            story, r"kept at 63 pods .* partitions \(64\), and the HPA ignores a change of under 10%"
        )


class Series(Judging):
    def rows(self, events, *overrides, flags=()):
        self.rebalsim(
            "run", self.scenario(events), *sets(*overrides), *flags, "--out", "out", env=NO_PICTURES
        )
        with (self.folder / "out" / "series.csv").open() as file:
            return [
                {key: float(value) for key, value in row.items() if value} for row in csv.DictReader(file)
            ]

    def test_a_step_holds_every_rise_and_fall_in_it(self):
        """Each step of 12 minutes has two stops of a minute, which a sample would mostly miss."""
        events = []
        for minute in range(3, 48 * 60, 6):
            events += [
                event(f"{minute}m", "scale", count=0),
                event(f"{minute + 1}m", "scale", count=2, startup=0),
            ]
        rows = self.rows(events, "duration=48h", "commit=sync", "rate=2", "arrivals=even")
        for row in rows[1:]:
            self.assertEqual((row["pods_min"], row["pods_max"], row["unowned_partitions_max"]), (0, 2, 4))
            self.assertLessEqual(row["lag_min"], 2)
            self.assertAlmostEqual(row["lag_max"], 2 * 63, delta=10)

    def test_the_sawtooth_of_auto_commit_is_whole_in_both_modes(self):
        for flags in ([], ["--exact"]):
            for row in self.rows([], "duration=2h", "arrivals=even", "rate=40", "count=1", flags=flags)[3:]:
                self.assertLessEqual(row["lag_min"], 20)
                self.assertAlmostEqual(row["lag_max"], 5 * 40, delta=20)

    def test_a_brief_outage_and_a_brief_burst_show_in_the_picture_of_a_long_run(self):
        burst = 'rate={"base": 1, "bursts": [{"at": "50h", "for": "10s", "factor": 50}]}'
        self.rows([event("20h", "stop"), event("72040s", "start")], "duration=5d", burst)
        _, partitions, rates, _ = (self.folder / "out" / "timeline.dat").read_text().strip().split("\n\n\n")
        gaps = [line.split() for line in partitions.splitlines() if line.endswith("0x333333")]
        self.assertEqual([round(float(gap[0]) / 3600) for gap in gaps], [20] * 4)
        self.assertEqual(max(float(line.split()[2]) for line in rates.splitlines()[2:]), 50)


if __name__ == "__main__":
    unittest.main()
