"""`diagnose` reads one incident the same way in every layout, wrapper and form of file."""

import gzip
import json
import random
import unittest

from diagnosing import DiagnoseTest
from sample_logs import LAYOUTS, SECRET, WRAPPERS, Broker, Line, deploy, files_of, freeze, log4j, member_id

LOGS = freeze().logs()
SERVER = {"server.log": files_of(LOGS)["server.log"]}
FREEZE = ("billing", "pause", ["pod-b"], {"rebalances": 3, "session_expiries": 1, "poll_timeouts": 0})


class Forms(DiagnoseTest):
    def test_every_layout(self):
        for name, layout in LAYOUTS.items():
            with self.subTest(name):
                group = self.group(files_of(LOGS, layout))
                self.assertEqual(
                    (group["group"], group["cause"], group["culprits"], group["metrics"]), FREEZE
                )
                self.assertIn("frozen for about 24.8 s", group["findings"][0]["text"])

    def test_every_wrapper(self):
        for name, wrap in WRAPPERS.items():
            with self.subTest(name):
                group = self.group(wrap(LOGS) | SERVER)
                self.assertEqual(
                    (group["group"], group["cause"], group["culprits"], group["metrics"]), FREEZE
                )
                self.assertIn("frozen for about 24.8 s", group["findings"][0]["text"])

    def test_gzip_a_byte_order_mark_and_crlf(self):
        for files in (files_of(LOGS), WRAPPERS["CSV"](LOGS) | SERVER):
            saved = {
                f"{name}.gz": gzip.compress(
                    ("\ufeff" + text.replace("\r", "").replace("\n", "\r\n")).encode()
                )
                for name, text in files.items()
            }
            self.assertEqual(self.gist(saved), FREEZE)

    def test_lines_in_any_order(self):
        shuffled = {name: random.Random(1).sample(lines, len(lines)) for name, lines in LOGS.items()}
        self.assertEqual(self.gist(files_of(shuffled)), FREEZE)

    def test_rotated_files_that_overlap_and_copies(self):
        early = files_of({name: lines[:-4] for name, lines in LOGS.items()})
        late = files_of({name: lines[-7:] for name, lines in LOGS.items()})
        copies = {f"zz-{name}": text for name, text in early.items()}
        self.assertEqual(
            self.gist({f"{name}.2026-03-01": text for name, text in early.items()} | late | copies), FREEZE
        )

    def test_files_of_one_name_are_told_apart_by_their_folders(self):
        files = {name.replace(".log", "/app.log"): text for name, text in files_of(LOGS).items()}
        self.assertEqual(self.group(files)["culprits"], ["pod-b/app"])

    def test_files_joined_end_to_end_on_standard_input(self):
        files = files_of(LOGS)
        (group,) = self.json("diagnose", "-", input="".join(files.values()))["groups"]
        first_line = files["pod-a.log"].count("\n") + 1
        self.assertEqual(
            (group["cause"], group["culprits"]), ("pause", [f"standard input from line {first_line}"])
        )

    def test_pods_that_cannot_be_told_apart_are_not_blamed_for_each_others_lines(self):
        logs = deploy().logs()
        mixed = sorted(logs["pod-a"] + logs["pod-b"] + logs["pod-c"], key=lambda line: line.at)
        group = self.group(files_of({"all": mixed, "server": logs["server"]}))
        self.assertEqual((group["cause"], group["metrics"]["rebalances"]), ("routine", 3))
        self.assertIn("kubectl logs --prefix", " ".join(group["left_open"]))

    def test_a_line_that_the_runtime_has_split(self):
        files = WRAPPERS["containerd"](LOGS)
        stamp = "2026-03-02T00:00:14.800000000Z"
        split = {
            name: text.replace(" is unavailable", f" is un\n{stamp} stdout F available")
            for name, text in files.items()
        }
        split = {
            name: text.replace(f"{stamp} stdout F 01", f"{stamp} stdout P 01") for name, text in split.items()
        }
        self.assertNotEqual(split, files)
        self.assertEqual(self.gist(split | SERVER), FREEZE)

    def test_lines_without_a_time_show_no_freeze(self):
        group = self.group(files_of(LOGS, lambda line: f"INFO {line.message}"))
        self.assertEqual((group["cause"], group["culprits"]), ("session-expiry", ["pod-b"]))
        self.assertIn("--timestamps", " ".join(group["left_open"]))


class Clocks(DiagnoseTest):
    def test_a_broker_in_another_zone_or_with_a_wrong_clock(self):
        for hours, told in ((-8, "8 h behind"), (5.75, "5 h 45 min ahead"), (20 / 3600, "20 s ahead")):
            server = {"server.log": "".join(log4j(line, hours) + "\n" for line in LOGS["server"])}
            answer = self.json("diagnose", self.save(files_of(LOGS) | server))
            self.assertIn("frozen for about 24.8 s", answer["groups"][0]["findings"][0]["text"])
            self.assertRegex(answer["notes"][0], f"server.log is taken to be {told}, by events")

    def test_a_stretch_of_time(self):
        files = files_of(LOGS)
        before = self.group(files, "--to", "23:59:50")
        self.assertEqual((before["cause"], before["metrics"]["rebalances"]), ("routine", 1))
        after = self.group(files, "--from", "2026-03-02T05:29:55+05:30")
        self.assertEqual((after["cause"], after["metrics"]["rebalances"]), ("pause", 2))
        self.assertEqual(after["start"], "2026-03-01T23:59:55.000Z")
        told = self.unwrapped("diagnose", self.save(files), "--from", "2026-04-01")
        self.assertIn("nothing of any consumer group in that stretch of time", told)
        self.assertIn("run from 2026-03-01T23:59:30.000Z", told)


class Report(DiagnoseTest):
    def test_the_first_line_has_the_cause_and_the_pod_and_each_claim_its_line(self):
        files = files_of(LOGS)
        folder = self.save(files)
        text = self.rebalsim("diagnose", folder).stdout
        self.assertRegex(text.splitlines()[0], r"^PAUSE in billing: pod-b froze .*\(inferred\)\.$")
        self.assertIn(
            "Generation 2 (1 member) took 1.01 s, waiting for pod-a to hear of it", " ".join(text.split())
        )
        (group,) = self.json("diagnose", folder)["groups"]
        cited = [
            files[place["file"]].split("\n")[place["line"] - 1] for place in group["findings"][0]["evidence"]
        ]
        for line, words in zip(cited, ("has failed", "session timed out", "UNKNOWN_MEMBER_ID")):
            self.assertIn(words, line)
        self.assertEqual(
            [(each["set_off_by"], each["waited_for"], each["took_s"]) for each in group["rebalances"]],
            [("pod-a", None, 3.902), ("pod-b", "pod-a", 1.014), ("pod-b", "pod-a", 2.012)],
        )
        self.assertEqual([event["kind"] for event in group["events"]].count("rebalance"), 3)

    def test_nothing_of_the_applications_is_told_however_much_it_logs(self):
        story = freeze()
        noise = [
            Line(5 + n / 3000, f'Order {n} of "{SECRET}"\n\tat shop.Till(Till.java:7)') for n in range(12000)
        ]
        story.b.lines += [*noise, Line(10, "x" * 1_500_000), Line(11, "\0\xff")]
        story.b.say(12, f"Offset commit failed on partition invoices-2 at offset 5: {SECRET}")
        folder = self.save(files_of(story.logs()))
        answer = self.rebalsim("diagnose", folder, "--json").stdout
        self.assertNotIn(SECRET, answer + self.rebalsim("diagnose", folder).stdout)
        (finding,) = json.loads(answer)["groups"][0]["findings"]
        lines = (folder / "pod-b.log").read_text().split("\n")
        self.assertIn("session timed out", lines[finding["evidence"][1]["line"] - 1])

    def test_several_groups_come_worst_first_and_one_can_be_chosen(self):
        other = Broker("audit")
        other.admit(1, member_id(9))
        other.stabilize(4, 1)
        folder = self.save(
            files_of(LOGS | {"server": sorted(LOGS["server"] + other.lines, key=lambda line: line.at)})
        )
        groups = self.json("diagnose", folder)["groups"]
        self.assertEqual(
            [(each["group"], each["cause"]) for each in groups], [("billing", "pause"), ("audit", "routine")]
        )
        self.assertEqual(
            [each["group"] for each in self.json("diagnose", folder, "--group", "audit")["groups"]], ["audit"]
        )

    def test_logs_that_tell_nothing_say_which_would(self):
        folder = self.save({"app.log": "2026-03-01 10:00:00 Started\n", "empty.log": ""})
        self.assertEqual(self.json("diagnose", folder)["groups"], [])
        self.assertRegex(self.unwrapped("diagnose", folder), "^UNKNOWN: the logs tell nothing .* debug=cgrp")

    def test_what_cannot_be_read_is_named(self):
        packed = gzip.compress(SERVER["server.log"].encode())
        folder = self.save(
            {"wide.log": "hello".encode("utf-16"), "logs.zip": b"PK\3\4...", "server.log.gz": packed[:-20]}
        )
        notes = " ".join(self.json("diagnose", folder)["notes"])
        self.assertRegex(
            notes, "logs.zip: it is a zip archive.*server.log.gz: its gzip data is cut off.*wide.log"
        )
        for arguments, message in (
            ([folder / "wide.log"], "wide.log: it is in UTF-16"),
            (["missing.log"], "missing.log: No such file"),
            ([folder, "--from", "noon"], "--from noon: give a time"),
            ([folder, "--from", "00:01", "--to", "00:00"], "is later than --to"),
            ([], "diagnose takes logs"),
        ):
            self.assertIn(message, self.rebalsim("diagnose", *arguments, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
