"""`protocols` plays each option in each drill, and says what the move takes."""

import csv
import json
import unittest

from support import ROOT, SANITIZED, ProgramTest, sets

SERVICE = {
    "duration": "2m",
    "topics": {"t": {"partitions": 12, "rate": 12}},
    "consumers": {
        "app": {
            "count": 4,
            "processing": "5ms",
            "config": {"auto.offset.reset": "earliest", "session.timeout.ms": 10000},
        }
    },
}


class Protocols(ProgramTest):
    COSTLY = True

    def protocols(self, *flags, scenario=SERVICE, runs=1, **options):
        found = self.json("protocols", self.write(scenario), "--runs", runs, *flags, **options)
        found["options"] = {option["name"]: option for option in found["options"]}
        found["winners"] = {drill["name"]: drill["winners"] for drill in found["drills"]}
        found["drills"] = {
            drill["name"]: {case["label"]: case for case in drill["cases"]} for drill in found["drills"]
        }
        return found

    def mean(self, found, drill, option, metric):
        return found["drills"][drill][option]["metrics"][metric]["mean"]

    def test_static_wins_no_rebalance_in_a_deploy_and_pays_in_the_other_drills(self):
        found = self.protocols()
        self.assertEqual(list(found["drills"]), ["deploy", "crash", "scale-down"])
        self.assertEqual(self.mean(found, "deploy", "static", "rebalances"), 0)
        self.assertGreater(self.mean(found, "deploy", "present", "rebalances"), 1)
        for drill in ["crash", "scale-down"]:
            idle = self.mean(found, drill, "static", "unowned_partition_s")
            self.assertGreater(idle, 2 * self.mean(found, drill, "present", "unowned_partition_s"))

    def test_kip_848_drops_the_session_and_notices_a_crash_later(self):
        found = self.protocols()
        option = found["options"]["KIP-848"]
        self.assertEqual(option["drops"], ["session.timeout.ms=10000"])
        self.assertRegex(" ".join(option["needs"]), "session of 45 s instead of your 10 s")
        self.assertAlmostEqual(self.mean(found, "crash", "present", "unowned_partition_s") / 3, 10, delta=3.1)
        self.assertAlmostEqual(self.mean(found, "crash", "KIP-848", "unowned_partition_s") / 3, 45, delta=5.1)

    def test_what_each_move_needs(self):
        for changes, option, need in [
            ([], "cooperative", "One rolling restart"),
            (["client=2.8.2"], "cooperative", "from 3.4.1.*Two rolling restarts"),
            (["client=librdkafka-2.6"], "cooperative", "A stop of the whole group"),
            (
                ["client=2.2.2", "version=2.2.2"],
                "static",
                "Newer brokers.*newer client than 2.2.2.*StatefulSet",
            ),
            (["group.instance.id={name}"], "cooperative", "partitions without an owner"),
            (["version=3.9"], "KIP-848", "Newer brokers"),
            (["client=librdkafka-2.6"], "KIP-848", "newer client than librdkafka-2.6"),
            (["group.consumer.migration.policy=disabled"], "KIP-848", "A stop of the whole group"),
            (["session.timeout.ms=null", "group.protocol=consumer"], "cooperative", "back to the classic"),
        ]:
            with self.subTest(changes):
                chosen = self.protocols(*sets(*changes, "count=2", "partitions=2"))["options"][option]
                self.assertRegex(" ".join(chosen["needs"]), need)
                self.rebalsim("run", "scenario.json", *sets(*changes, *chosen["set"]))

    def test_a_need_names_its_entries_unless_it_is_for_all(self):
        old = 'consumers/old={"client": "2.8.2", "config": {"auto.offset.reset": "earliest"}}'
        option = self.protocols(*sets(old, "version=3.9"))["options"]["KIP-848"]
        self.assertEqual(
            [need[:20] for need in option["needs"]],
            ["Newer brokers than 3", "One rolling restart;", "The brokers' session", "(old) A newer client"],
        )
        self.assertEqual(option["drops"], ["(app) session.timeout.ms=10000"])
        self.rebalsim("run", "scenario.json", *sets(old, *option["set"]))

    def test_only_a_clear_gain_is_named(self):
        self.assertRegex(self.protocols()["verdict"], "^One run cannot tell[^.]*.$")
        # Static members gain a few milliseconds in a crash with every seed, which is no chance and no gain.
        verdict = self.protocols(*sets("session.timeout.ms=45000"), runs=2)["verdict"]
        self.assertIn("In a crash: nothing clearly beats your", verdict)
        verdict = self.protocols(*sets("on_assigned=5s", "on_revoked=5s", "count=6"), runs=3)["verdict"]
        self.assertRegex(verdict, r"In a scale-down: (cooperative|KIP-848) \(")

    def test_no_option_wins_by_passing_once_more_than_settings_that_fail(self):
        """The target lies between the two worst runs of the present settings."""
        scenario = SERVICE | {"topics": {"t": {"partitions": 4, "rate": 4}}, "seed": 2}
        scenario["cluster"] = SERVICE.get("cluster", {}) | {"jitter": 0}
        worst = self.protocols(scenario=scenario, runs=2)["drills"]["crash"]["present"]["metrics"]
        found = self.protocols(
            "--slo",
            f"latency_max_s<={worst['latency_max_s']['max'] - 0.001}",
            scenario=scenario,
            runs=2,
            status=None,
        )
        self.assertEqual(found["drills"]["crash"]["present"]["share_passing"], 0.5)
        self.assertEqual(found["winners"]["crash"], [])
        self.assertIn("In a crash: your settings fail in 1 of 2 runs, but the options", found["verdict"])

    def test_an_option_wins_that_always_passes_where_the_settings_never_do(self):
        found = self.protocols(*sets("group.max.size=3", "rate=4"), runs=4)
        self.assertEqual(found["winners"]["crash"], ["KIP-848"])

    def test_a_peak_after_the_end_is_a_caveat(self):
        found = self.protocols(*sets('rate={"daily": {"low": 2, "high": 50}}'))
        self.assertIn("the run ends before the curve's peak", found["caveats"][0]["text"])

    def test_slow_timers_are_tuned_for_the_classic_options_and_played_alone(self):
        self.assertNotIn("tuned", self.protocols()["options"])
        slow = self.protocols(*sets("heartbeat.interval.ms=10000", "session.timeout.ms=120000"), runs=3)
        usual = self.protocols(*sets("session.timeout.ms=45000"), runs=3)
        self.assertEqual(
            slow["options"]["tuned"]["set"], ["heartbeat.interval.ms=3s", "session.timeout.ms=45s"]
        )
        for drill, cases in usual["drills"].items():
            for option, case in cases.items():
                same = slow["drills"][drill]["tuned" if option == "present" else option]
                self.assertEqual(same["metrics"], case["metrics"], (drill, option))
        self.assertIn("tuned", slow["winners"]["crash"])

    def test_the_moment_of_a_drill_is_chance_and_names_no_winner(self):
        """With even traffic, only the moment between two heartbeats differs from one run to the next."""
        found = self.protocols(*sets("session.timeout.ms=45000", "arrivals=even"), runs=4)
        idle = found["drills"]["crash"]["present"]["metrics"]["unowned_partition_s"]
        self.assertGreater(idle["max"] - idle["min"], 3)
        self.assertEqual(found["winners"]["crash"], [])

    def test_less_idle_time_at_the_price_of_duplicates_is_no_win(self):
        changes = sets("commit=sync", "rate=240", "count=6", "on_assigned=5s", "on_revoked=5s")
        found = self.protocols(*changes, runs=3)
        self.assertEqual(self.mean(found, "deploy", "present", "duplicates"), 0)
        self.assertGreater(self.mean(found, "deploy", "cooperative", "duplicates"), 1)
        self.assertNotIn("cooperative", found["winners"]["deploy"])
        self.assertRegex(
            found["verdict"], r"cooperative \([^)]* duplicates and [^)]* failed commits\) idles less, but"
        )

    def test_failed_commits_are_shown_with_the_release_that_ends_them(self):
        changes = ["client=4.1", "commit=sync", "rate=120", "latency=20ms"]
        old = self.protocols(*sets(*changes, "version=4.1"))
        ended_by = {
            each["option"]: each["ended_by"]
            for each in old["upgrades"]
            if each["metric"] == "commit_failures"
        }
        self.assertEqual(ended_by, {"cooperative": None, "KIP-848": "version=4.3.2"})
        said = self.unwrapped("protocols", "scenario.json", "--runs", 1, *sets(*changes))
        self.assertRegex(said, r"commit_failures 0 [1-9][\d,]* 0 0 ")
        self.assertIn("STALE_MEMBER_EPOCH, and 4.3 ends that", said)

    def test_an_option_that_loses_processes_fails(self):
        """The other three keep up without the one that is turned away."""
        full = sets("group.max.size=3")
        crash = self.protocols(*full)["drills"]["crash"]
        self.assertEqual(
            (crash["present"]["share_lag_grows"], crash["present"]["share_commits_stall"]), (0, 0)
        )
        self.assertEqual((crash["present"]["verdict"], crash["KIP-848"]["verdict"]), ("fails", "passes"))
        allowed = self.protocols(*full, "--slo", "fatal_errors<=99")
        self.assertEqual(allowed["drills"]["crash"]["present"]["verdict"], "passes")

    def test_the_scenarios_own_deploy_is_the_one_that_is_played(self):
        deploy = {"at": "1m", "do": "deploy", "who": "app", "strategy": "recreate", "startup": "100s"}
        found = self.protocols(scenario=SERVICE | {"events": [deploy | {"every": "20s"}]})
        self.assertAlmostEqual(self.mean(found, "deploy", "present", "deploy_max_s"), 103, delta=1)
        self.assertAlmostEqual(self.mean(found, "deploy", "static", "deploy_max_s"), 400, delta=2)

    def test_a_target_must_hold_in_every_drill(self):
        found = self.protocols("--slo", "latency_max_s<=20")
        self.assertEqual(
            [name for name, each in found["options"].items() if each["passes"]], ["present", "cooperative"]
        )
        self.assertIn("None meets", self.protocols("--slo", "latency_max_s<=1", status=1)["verdict"])

    def test_it_takes_scenarios_of_any_shape(self):
        names = ["sticky-duplicate", "old-client", "static-fencing", "topics-5", "pods-and-threads"]
        for name in names[:3] if SANITIZED else names:
            with self.subTest(name):
                scenario = json.loads((ROOT / "scenarios" / f"{name}.json").read_text())
                self.assertEqual(len(self.protocols(scenario=scenario)["drills"]["crash"]), 4)
        alone = self.protocols(*sets("count=1"))
        self.assertEqual(list(alone["drills"]), ["deploy", "crash"])
        never = self.rebalsim("protocols", self.write(SERVICE), *sets("start=never"), status=2)
        self.assertIn("no consumer starts by itself", never.stderr)

    def test_its_folder(self):
        self.protocols("--out", "out")
        with (self.folder / "out" / "cases.csv").open() as file:
            self.assertEqual(len(list(csv.DictReader(file))), 12)
        for name in [
            "report.html",
            "protocols.json",
            "deploy.png",
            "crash.png",
            "scale-down.png",
            "timeline-4.png",
        ]:
            self.assertGreater((self.folder / "out" / name).stat().st_size, 1000)


if __name__ == "__main__":
    unittest.main()
