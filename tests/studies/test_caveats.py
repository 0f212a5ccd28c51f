"""A pass means that the test was made: a study meets the scenario's faults at every size, or says so."""

import json
import unittest

from studies import StudyTest
from support import NO_PICTURES, sets

# A crash leaves partitions unread for the 10 s of a session.
QUICK = ["--slo", "latency_max_s<=5", "--runs", 1, *sets("rate=24")]


def events(*listed):
    return sets("events=" + json.dumps([dict(zip(["at", "do", "who", "for"], event)) for event in listed]))


def script(event):
    return "events=" + json.dumps([event])


def poison(offset, takes="1s"):
    return "topics/orders/poison=" + json.dumps([{"partition": 1, "offset": offset, "takes": takes}])


def told(found):
    return {caveat["text"]: caveat["where"] for caveat in found["caveats"]}


class Caveats(StudyTest):
    COSTLY = True

    def studies(self, *flags):
        """The same two sizes in each command."""
        return [
            ["plan", "group.json", "--find", "count=2:3", *flags],
            ["sweep", "group.json", "--vary", "count=2,3", *flags],
            ["compare", "group.json", "--case", "two: count=2", "--case", "three: count=3", *flags],
        ]

    def test_every_size_meets_the_crash_of_the_last_pod(self):
        for command in self.studies(*QUICK, *events(("45s", "crash", "app-5"))):
            with self.subTest(command[0]):
                found = self.json(*command, status=1)
                sizes = found.get("values") or found.get("points") or found["cases"]
                self.assertEqual([size["metrics"]["session_expiries"]["min"] for size in sizes], [1, 1])
                self.assertIn(
                    "events/0: this size has no app-5, so the crash hits the last pod that is left",
                    told(found),
                )
                self.assertIn(
                    "Caveat: events/0: this size has no app-5", self.rebalsim(*command, status=1).stdout
                )

    def test_a_moved_fault_is_that_of_the_last_pod_and_two_pods_stay_two(self):
        script = [("41s", "crash", "app-5"), ("42s", "crash", "app-4"), ("60s", "start", "app-5")]
        by_hand = [("41s", "crash", "app-2"), ("42s", "crash", "app-1"), ("60s", "start", "app-2")]
        moved = self.json("sweep", "group.json", "--vary", "count=3", "--set", "rate=24", *events(*script))
        run = self.json("run", "group.json", *sets("count=3", "rate=24"), *events(*by_hand))
        self.assertEqual(run["metrics"]["session_expiries"], 2)
        for name, value in run["metrics"].items():
            self.assertAlmostEqual(moved["points"][0]["metrics"][name]["mean"], value, msg=name)

    def test_a_fault_of_a_removed_thread_moves_too(self):
        scenario = json.loads((self.folder / "group.json").read_text())
        scenario["consumers"]["app"] |= {"count": 2, "threads": 3}
        scenario["events"] = [{"at": "45s", "do": "stall", "who": "app-1-t2", "for": "8s"}]
        for key in ["threads=1,2", "count=1"]:
            found = self.json("sweep", self.write(scenario), "--vary", key, *QUICK, status=1)
            self.assertRegex(" ".join(told(found)), "no app-1-t2, so the stall hits the last")

    def test_whatever_else_is_not_tested_is_told(self):
        for flags, words in [
            (events(("2m", "crash", "app-0")), "events/0: skipped: the run ends at 80s"),
            (events(("41s", "stop", "app-0"), ("50s", "pause", "app-0", "20s")), "app-0 is not running"),
            (events(("45s", "start", "app-0")), "app-0 is running"),
            (events(("79s", "crash", "app-0")), "the run ends before the session"),
            (events(("20s", "pause", "app-0", "8s")), "the pause falls in the warm-up"),
            (
                [*events(("45s", "crash", "app-1")), *sets("partitions=1", "client.id={name}")],
                "had no partition",
            ),
            (sets('faults={"crash": {"every": "300d", "down": "1s"}}'), "no random crash came"),
        ]:
            for command in self.studies(*QUICK, *flags):
                with self.subTest(words, command=command[0]):
                    self.assertIn(words, " ".join(told(self.json(*command))))

    def test_a_pass_tells_of_each_trouble_that_it_did_not_meet(self):
        gc = 'gc=[{"every": "1s", "pause": "10ms"}, {"every": "1h", "pause": "15s"}]'
        late = {"at": "15s", "who": "app", "startup": "1m"}
        troubles = [
            (['rate={"daily": {"low": 2, "high": 50}}'], "ends before the curve's peak"),
            (['rate={"steps": [["0s", 2], ["1h", 50]]}'], "ends before the curve's peak"),
            ([script(late | {"do": "deploy", "unavailable": 0})], "before the deploy at 15 s has replaced"),
            (
                [
                    script({"at": "1s", "do": "deploy", "who": "app", "startup": "0s"}),
                    "warmup=30s",
                    "duration=40s",
                ],
                "falls in the warm-up",
            ),
            ([script(late | {"do": "scale", "count": 3})], "before the added pods have started"),
            ([gc], "consumers/app/gc/1: no GC pause of its usual length, 15 s"),
            (['slow_records={"share": 1e-9, "takes": "6m"}'], "no slow record was played"),
            ([poison(90000)], "offset 90,000 of partition 1 was not played"),
            ([poison(0), "warmup=8s"], "offset 0 of partition 1 was not played"),
            ([poison(3), "auto.offset.reset=latest"], "offset 3 of partition 1 was not played"),
            (
                [script({"at": "53s", "do": "crash", "who": "app-0"}), "duration=1m"],
                "no running owner",
            ),
        ]
        for number, (changes, words) in enumerate(troubles):
            with self.subTest(changes):
                flags = ["tiny.json", *sets("duration=20s", *changes), "--slo", "poll_timeouts<=0"]
                study = [["plan", "--find", "partitions=2:2"], ["sweep"], ["compare", "--case", "same:"]][
                    number % 3
                ]
                found = self.json(*study, *flags, "--runs", 1)
                self.assertIn(words, " ".join(told(found)))
                self.assertEqual("NOT TESTED" in found["verdict"], study[0] == "plan")
                warnings = self.json("run", *flags)["warnings"]
                self.assertEqual(sum(words in text for text in warnings), 1)
                self.assertNotIn("gc/0", " ".join(warnings))

    def test_a_run_has_caveats_only_where_it_meets_a_target(self):
        run = ["run", "tiny.json", *sets(poison(90000))]
        self.assertIn("caveat topics/orders/poison", self.unwrapped(*run, "--slo", "lost<=0"))
        self.rebalsim(*run, "--slo", "lost<=0", "--out", "out", env=NO_PICTURES)
        self.assertIn("Caveat: topics/orders/poison", (self.folder / "out/report.html").read_text())
        self.assertNotIn("poison", self.unwrapped(*run))
        self.assertNotIn("poison", self.unwrapped(*run, "--slo", "produced<=1", status=1))

    def test_slow_and_poison_records_are_missed_in_just_the_runs_that_do_not_show_them(self):
        """The traffic ends early, so that each record that comes is finished. Only such a one takes 8 s."""
        quiet = ['rate={"steps": [["0s", 4], ["10s", 0]]}', "duration=1m"]
        for change in ['slow_records={"share": 0.02, "takes": "8s"}', poison(20, "8s")]:
            flags = [*sets(*quiet, change), "--runs", 20, "--out", change[0]]
            self.rebalsim("sweep", "tiny.json", *flags, env=NO_PICTURES)
            rows = self.rows(f"{change[0]}/runs.csv")
            seen = {(float(row["latency_max_s"]) >= 8, "was " in row["caveats"]) for row in rows}
            self.assertEqual(seen, {(True, False), (False, True)})

    def test_the_headline_names_only_what_fresh_runs_missed_too(self):
        flags = ["tiny.json", *sets('slow_records={"share": 0.004, "takes": "1ms"}'), "--slo", "lost<=0"]
        self.rebalsim("sweep", *flags, "--runs", 12, "--out", "out", env=NO_PICTURES)
        missed = [row["caveats"] != "" for row in self.rows("out/runs.csv")]
        seed = 1 + next(n for n in range(9) if missed[n] and not all(missed[n : n + 4]))
        found = self.json("plan", *flags, "--find", "partitions=2:2", "--runs", 1, "--seed", seed)
        self.assertIn("At that value not every fault was met as written", found["verdict"])

    def test_a_set_count_skips_the_event_as_a_run_does_and_says_so(self):
        flags = [*QUICK, *sets("count=3"), *events(("45s", "crash", "app-5"))]
        found = self.json("plan", "group.json", "--find", "partitions=12:12", *flags)
        self.assertEqual(told(found), {"events/0: skipped: an override removed app-5": ["partitions=12"]})
        self.assertIn("NOT TESTED AS WRITTEN in any run at that value: events/0: skipped", found["verdict"])

    def test_faults_that_are_met_bring_no_caveat(self):
        random = sets('faults={"pause": {"every": "5s", "for": "100ms"}}')
        random += sets(
            'gc={"every": "9s", "pause": "50ms"}', poison(60), 'rate={"points": [["0s", 2], ["1m", 24]]}'
        )
        for command in self.studies(*QUICK, *random, *events(("45s", "pause", "app-0", "1s"))):
            self.assertEqual(self.json(*command)["caveats"], [])

    def test_merged_shards_tell_what_the_whole_sweep_does(self):
        script = events(("41s", "stop", "app-5"), ("50s", "crash", "app-5"))
        sweep = ["sweep", "group.json", "--vary", "count=2,3", *QUICK, *script]
        for shard in range(2):
            self.rebalsim(*sweep, "--shard", f"{shard}/2", "--out", shard)
        whole = told(self.json(*sweep))
        self.assertIn("events/1: skipped: app-2 is not running at 50s", whole)
        self.assertEqual(told(self.json("merge", 0, 1, "--out", "merged")), whole)


if __name__ == "__main__":
    unittest.main()
