"""hunt: what it finds, how small it makes it, and what it says when it finds nothing."""

import json
import unittest

from studies import StudyTest
from support import SANITIZED, sets

RUNS = 30 if SANITIZED else 120
STICKY = sets("client=2.2.2", "partition.assignment.strategy=StickyAssignor")
COOPERATIVE = "partition.assignment.strategy=CooperativeStickyAssignor"
STATIC = "group.instance.id={name}"


def group(**entries):
    """Light traffic and short timeouts make a schedule cheap."""
    for entry in entries.values():
        config = {"auto.offset.reset": "earliest", "max.poll.interval.ms": 20000}
        entry |= {"processing": "5ms"} | entry | {"config": config | entry.get("config", {})}
    topics = {"orders": {"partitions": 4, "rate": 2}}
    return {"duration": "1m", "cluster": {"brokers": 3}, "topics": topics, "consumers": entries}


class HuntTest(StudyTest):
    COSTLY = True

    def setUp(self):
        super().setUp()
        self.write(group(app={"count": 3}), "small.json")

    def find(self, *arguments, guarantee, by_design=None):
        """Also checks that a plain run of the find shows the same breach."""
        report = self.json("hunt", *arguments, status=1)
        violation = report["violation"]
        self.assertEqual((violation["guarantee"], violation["by_design"]), (guarantee, by_design))
        replay = self.json("run", self.write(report["found"], "replay.json"))
        self.assertEqual(replay["warnings"], [])
        self.assertEqual(replay["verdict"], violation["story"])
        self.assertEqual([check["metric"] for check in replay["checks"]], [violation["metric"]])
        self.assertGreater(replay["metrics"][violation["metric"]], violation["max"])
        return report


class Finds(HuntTest):
    def test_kafka_7026_is_found_and_shrunk(self):
        report = self.find("sound-group", *STICKY, *sets("partitions=12"), guarantee="single_assignment")
        found = report["found"]
        self.assertLessEqual(len(found["events"]), 3)
        self.assertLessEqual(report["violation"]["size"]["consumers"], 2)
        self.assertLessEqual(found["topics"]["orders"]["partitions"], 2)
        self.assertLessEqual(report["violation"]["size"]["duration_s"], 90)
        self.assertTrue(all(event["at"][:-1].isdigit() for event in found["events"]), found["events"])
        self.assertIn("KAFKA-7026", self.rebalsim("run", "replay.json").stdout)
        fixed = self.json("run", "replay.json", *sets("client=2.3.0"))
        self.assertEqual(fixed["metrics"]["double_assigned"], 0)

    def test_the_cooperative_double_ownership_is_found(self):
        self.find("small.json", *sets("client=2.8.0", COOPERATIVE), guarantee="single_assignment")
        fixed = self.json("run", "replay.json", *sets("client=2.8.2"))
        self.assertEqual(fixed["metrics"]["double_assigned"], 0)

    def test_a_partition_left_with_nobody_is_found(self):
        changes = sets(COOPERATIVE, STATIC, "count=1", "on_revoked=5s", "rate=0.2")
        self.find("small.json", *changes, "--faults", "join,crash", guarantee="one_owner")
        self.assertRegex(self.rebalsim("run", "replay.json").stdout, "^STUCK: a partition has had no owner")

    def test_a_livelock_that_only_a_backlog_sets_off_is_found(self):
        changes = sets("count=1", "partitions=1", "processing=250ms", "commit=sync")
        report = self.find("small.json", *changes, guarantee="commits_advance", by_design="long_batch")
        self.assertEqual(report["violation"]["size"]["faults"], 1)

    def test_a_missed_target_keeps_the_group_as_it_is(self):
        report = self.find("small.json", "--slo", "latency_max_s<=20", "--faults", "pause", guarantee="slo")
        self.assertEqual(report["found"]["consumers"]["app"]["count"], 3)
        (event,) = report["found"]["events"]
        self.assertIn(event["for"], [f"{seconds}s" for seconds in range(14, 25)])
        self.rebalsim("hunt", "small.json", "--slo", "latency_max_s<=20", "--runs", 10, "--most-faults", 1,
                      "--faults", "pause", "--longest-fault", "10s")  # fmt: skip

    def test_the_folder_holds_the_find_until_a_hunt_is_clean(self):
        self.rebalsim("hunt", "small.json", *STICKY, "--out", "out", status=1)
        files = self.files("out")
        self.assertLessEqual({"hunt.json", "report.html", "story.txt", "timeline.svg"}, set(files))
        self.assertEqual(json.loads(files["found.json"]), json.loads(files["hunt.json"])["found"])
        self.assertEqual(self.rebalsim("run", "out/found.json").stdout, files["story.txt"].decode())
        self.refused("would replace it", "hunt", "out/found.json", "--out", "./out")
        self.rebalsim("hunt", "small.json", "--runs", 2, "--out", "out")
        self.assertEqual(
            {path.name for path in (self.folder / "out").iterdir()},
            {".rebalsim-files", "hunt.json", "report.html"},
        )

    def test_jobs_change_nothing(self):
        for arguments, status in [(STICKY, 1), (["--runs", 23], 0)]:
            one, many = (
                self.json("hunt", "small.json", *arguments, "--jobs", n, status=status) for n in (1, 3)
            )
            self.assertEqual(one, many)
        self.assertNotEqual(one, self.json("hunt", "small.json", "--runs", 23, "--seed", 2) | {"seed": 1})


class ByDesign(HuntTest):
    def test_auto_commit_with_workers_loses_records(self):
        changes = [*sets("workers=2", "processing=1s", "count=1", "rate=1"), "--faults", "crash"]
        self.find("small.json", *changes, guarantee="no_loss", by_design="early_commit")
        report = self.json("hunt", "small.json", *changes, "--waive", "no_loss", "--runs", 20)
        self.assertNotIn("no_loss", report["guarantees"])

    def test_librdkafka_stores_offsets_before_the_work_is_done(self):
        changes = [
            *sets(
                "client=librdkafka-2.6", "session.timeout.ms=10000", "processing=900ms", "count=1", "rate=1"
            ),
            "--faults",
            "crash",
        ]
        self.find("small.json", *changes, guarantee="no_loss", by_design="early_commit")
        self.rebalsim("hunt", "small.json", *changes, *sets("enable.auto.offset.store=false"), "--runs", 40)

    def test_a_committed_record_that_is_still_being_processed_is_not_lost(self):
        scenario = group(app={"client": "librdkafka-2.6", "config": {"max.poll.interval.ms": 300000}})
        scenario["events"] = [{"at": "30s", "do": "stall", "who": "app", "for": "1m"}]
        self.assertEqual(self.json("run", self.write(scenario))["metrics"]["lost"], 0)
        scenario["events"].append({"at": "50s", "do": "crash", "who": "app"})
        self.assertEqual(self.json("run", self.write(scenario))["metrics"]["lost"], 1)

    def test_latest_is_a_note_and_hides_no_other_find(self):
        latest = sets("auto.offset.reset=latest")
        self.assertIn(
            "auto.offset.reset=latest", self.json("hunt", "small.json", *latest, "--runs", 20)["notes"][0]
        )
        self.find("small.json", *latest, *STICKY, guarantee="single_assignment")

    def test_an_overload_is_named(self):
        slow = sets("processing=2s", "max.poll.records=1", "count=1")
        report = self.json("hunt", "small.json", *slow, *sets("partitions=1"), "--runs", 5)
        self.assertIn("falls behind even without faults", report["notes"][0])
        self.find("small.json", *slow, *sets("rate=200"), guarantee="commits_advance", by_design="overload")

    def test_fatal_errors_need_no_fault(self):
        changes = sets("auto.offset.reset=none")
        report = self.find("small.json", *changes, guarantee="one_owner", by_design="fatal_error")
        self.assertIn("without any fault", report["verdict"])
        self.find("static-fencing", guarantee="settles", by_design="fatal_error")
        self.assertIn("\nUNSETTLED: ", self.rebalsim("run", "replay.json").stdout)

    def test_a_refused_librdkafka_member_is_named(self):
        changes = sets("client=librdkafka-2.6", "session.timeout.ms=4000")
        self.find("small.json", *changes, guarantee="one_owner", by_design="join_refused")

    def test_own_faults_are_left_out(self):
        scenario = group(app={"count": 2, "faults": {"crash": {"every": "5s", "down": "1h"}}})
        scenario["events"] = [{"at": "10s", "do": "crash", "who": "app"}]
        report = self.json("hunt", self.write(scenario), "--runs", 5)
        self.assertEqual([note[:8] for note in report["notes"]], ["Left out"] * 2)

    def test_a_deploy_and_its_settings_are_said_to_be_left_out(self):
        scenario = group(app={"count": 2})
        scenario["events"] = [{"at": "10s", "do": "deploy", "who": "app", "set": {"client": "3.9"}}]
        notes = " ".join(self.json("hunt", self.write(scenario), "--runs", 1)["notes"])
        self.assertRegex(notes, "No fault was aimed at a deploy.* were not hunted")


class Clean(HuntTest):
    def test_current_releases_hold(self):
        kip848 = {"group.protocol": "consumer"}
        groups = {
            "eager": group(app={"count": 3}),
            "cooperative": group(app={"count": 3, "config": dict([COOPERATIVE.split("=")])}),
            "static": group(
                app={"count": 2, "threads": 2, "commit": "sync", "config": dict([STATIC.split("=")])}
            ),
            "consumer": group(app={"count": 3, "commit": "async", "config": dict(kip848)}),
            "mixed": group(old={"count": 2}, new={"count": 2, "config": dict(kip848)}),
        }
        for name, scenario in groups.items():
            with self.subTest(name):
                report = self.json("hunt", self.write(scenario), "--runs", RUNS)
                self.assertEqual((report["schedules"], report["found"]), (RUNS, None))
                self.assertIn("no proof", report["verdict"])

    def test_faults_reach_the_few_milliseconds_between_join_and_sync(self):
        report = self.json("hunt", "small.json", "--runs", 100, "--faults", "pause,restart")
        faults = report["coverage"]["faults"]
        self.assertEqual(list(faults), ["pause", "restart"])
        total = {key: sum(row[key] for row in faults.values()) for key in faults["pause"]}
        self.assertEqual(total["steady"] + total["join"] + total["sync"], 100)
        self.assertGreaterEqual(min(total["join"], total["sync"], total["near_timeout"]), 3)

    def test_a_client_without_a_poll_interval_is_not_waited_for_by_one(self):
        """The longest timeout of 0.10.0 is its request timeout of 40 s."""
        old = sets("max.poll.interval.ms=null", "client=0.10.0.1")
        self.assertEqual(
            self.json("hunt", "small.json", *old, "--runs", 1)["coverage"]["longest_fault_s"], 80
        )

    def test_time_ends_the_search_and_says_how_to_repeat_it(self):
        report = self.json("hunt", "small.json", "--time", "1ms")
        self.assertIn(f"--runs {report['schedules']} ", report["notes"][-1])
        again = self.json("hunt", "small.json", "--runs", report["schedules"])
        self.assertEqual(again["coverage"], report["coverage"])

    def test_bad_flags_are_refused(self):
        everything = "single_assignment,no_loss,one_owner,commits_advance,settles"
        for words, arguments in [
            ("is not one of pause", ["--faults", "pause,flood"]),
            ("is not one of single_assignment", ["--waive", ""]),
            ("leaves no guarantee", ["--waive", everything]),
            ("limit of 30", ["--most-faults", 31]),
            ("with a unit", ["--time", 30]),
            ("with a unit", ["--longest-fault", "-1s"]),
            ("--runs 0", ["--runs", 0]),
            ("unknown metric", ["--slo", "lag<=1"]),
            ("none of --faults", ["--faults", "stall", *sets("rate=0")]),
        ]:
            with self.subTest(words):
                self.refused(words, "hunt", "small.json", *arguments)


if __name__ == "__main__":
    unittest.main()
