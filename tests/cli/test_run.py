"""The run command: overrides, exit status and files."""

import csv
import json
import unittest
import xml.etree.ElementTree as ElementTree

from support import NO_PICTURES, ProgramTest, sets

SMALL = {
    "duration": "30s",
    "topics": {"orders": {"partitions": 4, "rate": 20}},
    "consumers": {"app": {"count": 3, "processing": {"distribution": "exponential", "mean": "5ms"}}},
    "events": [{"id": "gc", "at": "10s", "do": "pause", "who": "app-2", "for": "2s"}],
    "expect": {"rebalances": 1},
}


class Run(ProgramTest):
    def resolved(self, *assignments):
        self.rebalsim("run", self.write(SMALL), *sets(*assignments), "--out", "o", env=NO_PICTURES)
        return json.loads((self.folder / "o" / "scenario.json").read_text())

    def test_a_seed_gives_the_same_bytes_and_another_other_traffic(self):
        for folder, seed in (("a", 1), ("b", 1), ("c", 2)):
            self.rebalsim("run", "sticky-duplicate", "--seed", seed, "--out", folder)
        self.assertEqual(self.files("a"), self.files("b"))
        produced = [json.loads(self.files(folder)["summary.json"])["metrics"]["produced"] for folder in "ac"]
        self.assertNotEqual(*produced)

    def test_a_setting_leaves_the_traffic_as_it_was(self):
        changed = self.json("run", "sticky-duplicate", *sets("session.timeout.ms=30s", "max.poll.records=3"))
        self.assertEqual(
            changed["metrics"]["produced"], self.json("run", "sticky-duplicate")["metrics"]["produced"]
        )

    def test_out_holds_the_results_and_nothing_is_written_without_it(self):
        printed = self.rebalsim("run", "sticky-duplicate", "--json").stdout
        self.assertEqual(list(self.folder.iterdir()), [])
        self.rebalsim("run", "sticky-duplicate", "--out", "new/folder")
        files = self.files("new/folder")
        self.assertEqual(files["summary.json"].decode(), printed)
        self.assertEqual(self.json("run", "new/folder/scenario.json"), json.loads(printed))
        self.assertIn(
            "member_removed", [json.loads(line)["event"] for line in files["trace.jsonl"].splitlines()]
        )
        series = list(csv.DictReader(files["series.csv"].decode().splitlines()))
        self.assertEqual((series[-1]["time_s"], series[-1]["overlapping_partitions"]), ("60", "1"))
        self.assertTrue(files["timeline.png"].startswith(b"\x89PNG"))
        self.assertIn("two owners", "".join(ElementTree.fromstring(files["timeline.svg"]).itertext()))

    def test_a_crowded_picture_does_not_swell_the_page(self):
        self.rebalsim("run", "deploy", *sets("duration=100s", "rate=10"), "--out", "o")
        files = self.files("o")
        self.assertIn(b"data:image/png", files["report.html"])
        self.assertNotIn(b'<img alt="timeline" src="data:image/svg', files["report.html"])

    def test_without_gnuplot_the_rest_is_written(self):
        self.rebalsim("run", "sticky-duplicate", "--out", "o")
        done = self.rebalsim("run", "sticky-duplicate", "--out", "o", env=NO_PICTURES)
        self.assertIn("apt install gnuplot", done.stderr)
        self.assertIn("timeline.gp", self.files("o"))
        self.assertNotIn("timeline.png", self.files("o"))

    def test_users_text_stays_text_in_the_picture(self):
        text = "`touch hit` '; system('touch hit') \"\n<b>_{x}% @x \\"
        self.rebalsim(
            "run",
            self.write(SMALL | {"name": text}),
            *sets(f"consumers/b={json.dumps({'config': {'group.id': text}})}"),
            "--out",
            "o",
        )
        self.assertEqual(list(self.folder.rglob("hit")), [])
        self.assertIn(
            "`touch hit` '; system('touch hit')",
            "".join(ElementTree.fromstring(self.files("o")["timeline.svg"]).itertext()),
        )

    def test_an_unwritable_folder_is_not_bad_input(self):
        (self.folder / "file").touch()
        self.assertIn("file/o", self.rebalsim("run", "sticky-duplicate", "--out", "file/o", status=3).stderr)

    def test_a_failed_expectation_exits_1_and_still_prints(self):
        name = self.write(SMALL | {"expect": {"rebalances": {"min": 2}}})
        self.assertFalse(self.json("run", name, status=1)["checks"][0]["holds"])
        self.assertIn("switches", self.rebalsim("run", name, *sets("rate=5")).stderr)

    def test_a_strict_target_leaves_its_limit_out(self):
        for relation, told in [("<1", "below 1"), (">1", "above 1"), ("<0", "below 0")]:
            done = self.rebalsim(
                "run", self.write(SMALL), *sets("rate=5"), "--slo", f"rebalances{relation}", status=1
            )
            self.assertRegex(done.stdout, rf"{told}(?![.\d]\d)")
        self.rebalsim("run", self.write(SMALL), "--slo", "rebalances>0", "--slo", "rebalances<2")

    def test_overrides_by_path_and_by_bare_key(self):
        scenario = self.resolved(
            "consumers/app/client=0.10.2", "max.poll.records=7", "version=3.9",
            "group.initial.rebalance.delay.ms=0",
            "topics/orders/rate=*3", "processing=*2", "events/gc/for=3s", "events/0/at=*0.5", "duration=*2",
            "group.id=007", "client.id={name}", "session.timeout.ms=*2", "arrivals=even", "arrivals=null",
        )  # fmt: skip
        app = scenario["consumers"]["app"]
        self.assertEqual(
            (app["client"], app["processing"]["mean"], scenario["duration"]), ("0.10.2.2", "10ms", "1m")
        )
        self.assertEqual(
            app["config"],
            {"max.poll.records": 7, "group.id": "007", "client.id": "{name}", "session.timeout.ms": 20000},
        )
        self.assertEqual(scenario["cluster"]["config"], {"group.initial.rebalance.delay.ms": 0})
        self.assertEqual(
            (scenario["topics"]["orders"]["rate"], scenario["topics"]["orders"]["arrivals"]), (60, "poisson")
        )
        self.assertEqual((scenario["events"][0]["at"], scenario["events"][0]["for"]), ("5s", "3s"))

    def test_a_default_can_be_scaled(self):
        cluster = self.resolved("latency=*3", "brokers=*2")["cluster"]
        self.assertEqual((cluster["latency"], cluster["brokers"]), ("3ms", 2))

    def test_the_resolved_scenario_replays_after_an_override_removed_a_consumer(self):
        self.resolved("count=2")
        saved = json.loads(self.files("o")["summary.json"])
        self.assertEqual(self.json("run", "o/scenario.json")["fingerprint"], saved["fingerprint"])

    def test_what_is_skipped_or_ignored_is_named(self):
        for assignment, warning in [
            ("count=2", "events/0: skipped: an override removed app-2"),
            ("duration=10s", "events/0: skipped: the run ends at 10s"),
            ("start=never", "events/0: skipped: app-2 is not running"),
            ('events=[{"at": 5, "do": "start", "who": "app-0"}]', "app-0 is running"),
            ("client.rack=a", "does not model rack-aware assignment"),
            (
                'consumers/app={"count": 3, "client": "2.2", "config": {"group.instance.id": "x"}}',
                "came with 2.3.0",
            ),
            ("client=4.9", "newer than any modelled release"),
        ]:
            self.assertIn(warning, self.rebalsim("run", self.write(SMALL), *sets(assignment)).stderr)

    def test_a_file_as_windows_saves_it_and_standard_input(self):
        text = json.dumps(SMALL | {"name": "same"}, indent="\t")
        (self.folder / "saved.json").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
        self.assertEqual(self.json("run", "saved.json"), self.json("run", "-", input=text))

    def test_the_order_of_keys_changes_nothing(self):
        text = self.rebalsim("show", "sticky-duplicate").stdout.replace('"7.5s"', "0")
        backwards = json.dumps(json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs))))
        runs = [self.json("run", "-", *sets("seed=1"), input=each) for each in (text, backwards)]
        self.assertEqual(*runs)

    def test_help_and_version(self):
        self.assertRegex(self.rebalsim("--version").stdout, r"^rebalsim \d+\.\d+")
        self.assertIn("Example:", self.rebalsim("--help").stdout)


if __name__ == "__main__":
    unittest.main()
