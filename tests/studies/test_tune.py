"""`tune`: its advice, what it leaves alone, and the promises about its figures."""

import copy
import json
import os
import signal
import subprocess
import time
import unittest

from studies import StudyTest
from support import NO_PICTURES, PROGRAM, ROOT, sets

# A crash leaves a third of the partitions unread for a session.
CRASH = {
    "duration": "130s",
    "warmup": "20s",
    "deadline": "12s",
    "cluster": {"jitter": 0},
    "topics": {"orders": {"partitions": 3, "rate": 3}},
    "consumers": {"app": {"count": 3, "processing": "50ms", "config": {"auto.offset.reset": "earliest"}}},
    "events": [{"at": "30s", "do": "crash", "who": "app-1"}],
}
OTHERS = ["protocol", "assignor", "static", "max.poll.interval.ms", "batch", "commit"]
ONLY_TIMERS = [word for key in OTHERS for word in ("--pin", key)]


def crash_with(**fields):
    scenario = copy.deepcopy(CRASH)
    scenario["consumers"]["app"] |= fields
    return scenario


class Tune(StudyTest):
    COSTLY = True

    def tune(self, scenario, *flags, **options):
        return self.json("tune", self.write(scenario), "--runs", 5, *flags, **options)

    def test_the_advice_is_few_changes_and_gives_its_figures_again(self):
        flags = ["--slo", "100% within 12s", "--exact", *ONLY_TIMERS[:6]]
        answer = self.tune(CRASH, *flags, "--jobs", 1)
        self.assertEqual(answer, self.tune(CRASH, *flags, "--jobs", 3, "--out", "out", env=NO_PICTURES))
        self.assertEqual(answer["set"], ["session.timeout.ms=10000"])
        self.assertGreater(answer["gain"]["low"], 0)
        self.assertGreater(answer["search"]["seed"], answer["seed"] + answer["runs"])
        self.assertIn("max.poll.interval.ms", answer["no_effect"])
        self.assertIn("So short a session is safe only if", " ".join(answer["costs"]))
        self.assertIn("The pause drill has 1 expulsion instead of 0", " ".join(answer["costs"]))
        for key, words in [
            ("before", ["scenario.json"]),
            ("after", ["scenario.json", *sets(*answer["set"])]),
        ]:
            for scenario in (words, [f"out/{key}.json"]):
                point = self.json("sweep", *scenario, *flags[:3], "--runs", answer["runs"], status=None)[
                    "points"
                ][0]
                self.assertEqual({name: each["mean"] for name, each in point["metrics"].items()}, answer[key])

    def test_settings_that_nothing_beats_are_kept(self):
        answer = self.tune(CRASH | {"deadline": "1m"}, *ONLY_TIMERS)
        self.assertEqual((answer["advice"], answer["set"], answer["after"]), ("keep", [], answer["before"]))

    def test_limits_hold_under_the_librarys_own_names(self):
        scenario = crash_with(client="kafkajs-2.2.4", config={})
        answer = self.tune(scenario, "--bound", "sessionTimeout=17s:", "--pin", "heartbeat.interval.ms=1s")
        self.assertEqual(answer["set"], ["sessionTimeout=17000", "heartbeatInterval=1000"])
        self.assertIn("KafkaJS has no static membership.", answer["not_offered"])

    def test_the_session_outlasts_the_gc_pauses(self):
        answer = self.tune(crash_with(gc={"every": "1000h", "pause": "12s"}), *ONLY_TIMERS)
        self.assertIn("session.timeout.ms=15000", answer["set"])

    def test_commits_that_would_lose_records_are_not_advised(self):
        scenario = crash_with(client="librdkafka-2.6", commit="sync") | {"deadline": "1m"}
        others = [word for key in OTHERS[:4] for word in ("--pin", key)]
        answer = self.tune(scenario, *others, "--bound", "commit=auto,sync")
        self.assertNotIn("commit", answer["no_effect"] + answer["best_as_is"])  # it was never played
        self.assertEqual(answer["set"], [])

    def test_a_new_error_of_check_is_a_veto(self):
        """A short poll interval would free a hung member's partitions, but no full batch fits into it."""
        scenario = crash_with(processing="150ms", config={"auto.offset.reset": "earliest"})
        scenario |= {
            "duration": "5m",
            "events": [{"at": "30s", "do": "stall", "who": "app-1", "for": "200s"}],
        }
        pins = [word for key in [*OTHERS[:3], *OTHERS[4:], "session", "heartbeat"] for word in ("--pin", key)]
        answer = self.tune(scenario, *pins, "--bound", "max.poll.interval.ms=1m,5m")
        self.assertEqual(answer["set"], [])
        self.assertEqual([each["set"] for each in answer["turned_down"]], [["max.poll.interval.ms=60000"]])

    def test_an_error_is_mended_in_the_users_own_files(self):
        files = [ROOT / "docs" / "example" / name for name in ("application.yml", "deployment.yaml")]
        small = sets("rate=2", "partitions=8", "duration=5m")
        pins = [
            word
            for key in ["protocol", "assignor", "batch", "surge", "unavailable", "session", "heartbeat"]
            for word in ("--pin", key)
        ]
        answer = self.json("tune", *files, *small, *pins, "--slo", "90% within 20s", "--runs", 3)
        (change,) = answer["changes"]
        self.assertEqual((change["cures"], answer["errors_left"]), ("static-id-changes", []))
        self.assertEqual(change["lines"], [f"{files[0]}:10: remove `group.instance.id`"])

    def test_without_events_it_plays_the_drills(self):
        quiet = {key: value for key, value in CRASH.items() if key not in ("events", "deadline")}
        answer = self.tune(quiet, "--slo", "latency_max_s<=25", *ONLY_TIMERS, "--pin", "heartbeat")
        self.assertEqual((answer["played"], answer["metric"]), ("drills", "latency_max_s"))
        self.assertEqual((answer["passed_before"], answer["passed_after"]), (0, 5))

    def test_a_manifest_is_tuned_for_a_crash_as_well_as_for_its_deploy(self):
        files = [ROOT / "docs" / "example" / name for name in ("consumer.properties", "deployment.yaml")]
        flags = [*sets("rate=4", "partitions=4", "processing=10ms"), *ONLY_TIMERS, "--pin", "unavailable=0"]
        flags += ["--pin", "heartbeat", "--pin", "grace", "--pin", "surge", "--bound", "session=20s,45s"]
        self.json(
            "tune", *files, *flags, "--slo", "99% within 25s", "--runs", 3, "--out", "out", env=NO_PICTURES
        )
        after = json.loads((self.folder / "out" / "after.json").read_text())
        self.assertEqual(int(after["consumers"]["app"]["config"]["session.timeout.ms"]), 20000)
        self.assertCountEqual(
            [event["do"] for event in after["events"]], ["crash", "start", "pause", "deploy"]
        )
        self.assertEqual([event["unavailable"] for event in after["events"] if event["do"] == "deploy"], [0])

    def test_the_drills_may_spend_what_a_long_window_leaves(self):
        """They make about 70 records late. An hour has 10,800, and a day 259,200."""
        quiet = {key: value for key, value in CRASH.items() if key not in ("events", "deadline")}
        pins = [*ONLY_TIMERS, "--pin", "heartbeat", "--pin", "session"]
        self.assertFalse(self.tune(quiet, *pins, "--slo", "99.9% within 5s per 1h", status=1)["passes"])
        self.assertEqual(self.tune(quiet, *pins, "--slo", "99.9% within 5s per 1d")["passed_before"], 5)
        # One record in 200 is late by its own work, which no longer window makes up for.
        slow = ["--set", 'slow_records={"share": 0.005, "takes": "5.1s"}']
        self.assertFalse(
            self.tune(quiet, *pins, *slow, "--slo", "99.9% within 5s per 30d", status=1)["passes"]
        )

    def test_an_autoscaler_is_not_made_to_hold_its_pods_until_the_run_ends(self):
        """It would go down to one pod, which cannot keep up."""
        scaler = {"min": 1, "max": 3, "lag_threshold": 1000, "startup": "5s"}
        scenario = crash_with(processing="1.2s", autoscale=scaler) | {"events": []}
        fixed = ["session", "heartbeat", "lag_threshold", "scale_up_window", "grace"]
        flags = [*sets("rate=1", "max.poll.records=10"), *ONLY_TIMERS, "--runs", 3]
        flags += [word for key in fixed for word in ("--pin", key)]
        answer = self.tune(scenario, *flags, status=None)
        self.assertEqual(answer["set"], ["autoscale/scale_down_window=10m"])
        self.assertGreater(answer["after"]["late"], 500)
        answer = self.tune(scenario | {"duration": "10m", "events": CRASH["events"]}, *flags, status=None)
        self.assertIn("may flatter the gain", json.dumps(answer))

    def test_bad_flags_are_refused(self):
        self.write(CRASH)
        for words, flags in [
            ('does not search "count"', ["--pin", "count=3"]),
            ("ends below its start", ["--bound", "session.timeout.ms=30s:10s"]),
            ("The brokers take sessions from 6 s", ["--pin", "session.timeout.ms=1s"]),
            ("needs newer brokers", ["--set", "version=3.9", "--pin", "group.protocol=consumer"]),
            ("no order", ["--bound", "commit=auto:sync"]),
            ("no such setting", ["--pin", "surge=50%"]),
            ("at least 2", ["--runs", "1"]),
        ]:
            self.refused(words, "tune", "scenario.json", *flags)
        self.refused("needs a target", "tune", "tiny.json")

    def test_ctrl_c_prints_the_best_so_far(self):
        with subprocess.Popen(
            [PROGRAM, "tune", self.write(CRASH), "--effort", "1000", "--jobs", "4"],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as tune:
            # Its four workers show that runs are being played.
            while tune.poll() is None and len(os.listdir(f"/proc/{tune.pid}/task")) < 5:
                time.sleep(0.01)
            tune.send_signal(signal.SIGINT)
            self.assertIn("INTERRUPTED", tune.stdout.read())
        self.assertEqual(tune.returncode, -signal.SIGINT)


if __name__ == "__main__":
    unittest.main()
