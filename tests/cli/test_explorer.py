"""What report.html holds for its script, and the way from a study to its runs."""

import base64
import bisect
import csv
import hashlib
import html
import json
import re
import shlex
import unittest
import zlib
from itertools import accumulate

from sample_logs import files_of, freeze
from support import NO_PICTURES, ProgramTest, sets

SMALL = {
    "format": 1,
    "duration": "30s",
    "topics": {"t": {"partitions": 2, "rate": 20}},
    "consumers": {"app": {"count": 2, "processing": "5ms", "config": {"auto.offset.reset": "earliest"}}},
}


def value_at(row, time_ms):
    place = bisect.bisect_right(list(accumulate(row["from"])), time_ms) - 1
    return row["value"][place] if place >= 0 else 0


def holders_at(run, partition, time_ms):
    value, count = value_at(run["holders"][run["partitions"].index(partition)], time_ms), len(run["members"])
    numbers = [value - 1] if value <= count + 1 else divmod((value - count - 2) // 2, count)
    return {run["members"][number] for number in numbers if 0 <= number < count}


class Explorer(ProgramTest):
    def page(self, *arguments):
        self.rebalsim(*arguments, "--out", "out", env=NO_PICTURES, status=None)
        return (self.folder / "out/report.html").read_text()

    def runs_in(self, page):
        return [
            json.loads(zlib.decompress(base64.b64decode(packed)))
            for packed in re.findall('data-run="(.*?)"', page)
        ]

    def replay(self, command):
        words = shlex.split(command)[1:]
        words = words[: words.index("--out")] if "--out" in words else words
        return self.json(words[0], f"out/{words[1]}", *words[2:], status=None)["metrics"]

    def test_the_duplicate_is_there_moment_by_moment(self):
        (run,) = self.runs_in(self.page("run", "sticky-duplicate"))
        expected = {1: set(), 10: {"C1"}, 25: set(), 33: {"C2"}, 50: {"C1", "C2"}}
        self.assertEqual({time: holders_at(run, "test-0", 1000 * time) for time in expected}, expected)
        states = [run["stateNames"][value_at(row, 25000)] for row in run["states"]]
        self.assertEqual(states, ["paused", "no partitions"])
        self.assertEqual([episode["grave"] for episode in run["episodes"]], [False, False, True, True])
        last, messages = run["episodes"][-1], run["messages"]
        times = zip(accumulate(messages["at"]), messages["text"])
        during = [messages["texts"][text] for at, text in times if last["from"] <= at <= last["to"]]
        self.assertTrue(any("gives test-0 to BOTH C1 and C2" in text for text in during), during)
        self.assertEqual(messages["gaps"], [])

    def test_a_rebalance_that_ends_with_an_expulsion_is_not_routine(self):
        events = 'events=[{"at":"60s","do":"crash","who":"app-1"},{"at":"61s","do":"start","who":"app-1"}]'
        (run,) = self.runs_in(self.page("run", "crash", *sets(events, "duration=80s")))
        self.assertEqual([(one["grave"], one["caused"]) for one in run["episodes"]], [(True, 60000)])

    def test_the_holders_are_those_of_the_trace(self):
        (run,) = self.runs_in(
            self.page("run", "deploy", *sets("count=4", "partitions=6", "rate=5", "duration=4m"))
        )
        events = [json.loads(line) for line in (self.folder / "out/trace.jsonl").read_text().splitlines()]
        assigned = [event for event in events if event.get("event") == "assigned"]
        self.assertGreater(len(assigned), 15)
        for event in assigned:
            for partition in event["partitions"]:
                self.assertIn(
                    event["consumer"], holders_at(run, partition, round(event["at_s"] * 1e6) // 1000)
                )

    def test_a_narrowed_run_holds_only_its_window(self):
        (run,) = self.runs_in(self.page("run", "sticky-duplicate", "--from", "32s", "--to", "45s"))
        self.assertEqual((run["from"], run["to"], run["at"][0], sum(run["at"])), (32000, 45000, 32000, 45000))
        self.assertEqual(holders_at(run, "test-0", 32000), {"C2"})
        self.assertEqual(run["episodes"][-1]["title"], "double assignment")

    def test_the_curves_are_those_of_the_series(self):
        rate = {"daily": {"low": 20, "high": 40}}
        topics = {"t": {"partitions": 2, "rate": rate}, "u": {"partitions": 1, "rate": 5}}
        scenario = self.write(SMALL | {"topics": topics})
        (run,) = self.runs_in(self.page("run", scenario, "--step", "5ms", "--slo", "latency_p99_s<=9"))
        rows = list(csv.DictReader((self.folder / "out/series.csv").read_text().splitlines()))
        lines = {line["name"]: line["most"] for curve in run["curves"] for line in curve["lines"]}
        self.assertEqual((len(rows), len(run["at"]), sum(run["at"])), (6001, 3001, 30000))
        self.assertAlmostEqual(sum(lines["written a second"]) / 100, int(rows[-1]["produced"]))
        slowest = max(float(row["latency_max_s"] or 0) for row in rows)
        self.assertAlmostEqual(max(filter(None, lines["slowest record"])) / 1000, slowest, 3)
        self.assertGreater(max(lines["t"]), max(lines["u"]))
        targets = [target for curve in run["curves"] for target in curve["targets"]]
        self.assertEqual(targets, [{"name": "target for p99", "value": 9000}])

    def test_logs_have_lanes_but_no_curves(self):
        (self.folder / "logs").mkdir()
        for name, text in files_of(freeze().logs()).items():
            (self.folder / "logs" / name).write_text(text)
        logged, replayed = self.runs_in(self.page("diagnose", "logs"))
        self.assertEqual((logged["members"], logged["curves"]), (["pod-a", "pod-b"], []))
        self.assertEqual(holders_at(logged, "invoices-2", 10000), {"pod-b"})
        self.assertIn("Lag", [curve["title"] for curve in replayed["curves"]])

    def test_users_text_cannot_reach_the_script(self):
        odd = "</script><!--\"'&é"
        entries = {
            "app": SMALL["consumers"]["app"],
            "other": {"processing": "1ms", "config": {"group.id": odd}},
        }
        page = self.page("run", self.write(SMALL | {"name": odd, "consumers": entries}))
        self.assertIn(f"{odd}: t-0", self.runs_in(page)[0]["partitions"])
        (script,) = re.findall('<script type="module">(.*?)</script>', page, re.DOTALL)
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        self.assertIn(f"script-src 'sha256-{digest}'", page)
        self.assertIn("Permission is hereby granted", script)
        self.assertEqual((page.count("</script"), page.count("<!--")), (1, 0))

    def test_each_case_links_to_its_run_whatever_the_jobs(self):
        study = ["compare", self.write(SMALL), "--case", "one: count=1", "--runs", 2, "--seed", 7]
        page = self.page(*study, "--jobs", 1)
        self.assertEqual(page, self.page(*study, "--jobs", 3))
        self.assertEqual(re.findall('href="#(.*?)"', page), ["case-1", "case-2"])
        self.assertEqual(re.findall('<div id="(.*?)"', page), ["case-1", "case-2"])
        self.assertEqual([len(run["members"]) for run in self.runs_in(page)], [2, 1])
        first = list(csv.DictReader((self.folder / "out/runs.csv").read_text().splitlines()))[2]
        metrics = self.replay(self.runs_in(page)[1]["command"])
        self.assertAlmostEqual(metrics["latency_p99_s"], float(first["latency_p99_s"]), 4)

    def commands_in(self, *arguments):
        return [html.unescape(text) for text in re.findall('"command">(.*?)<', self.page(*arguments))]

    def test_a_points_command_plays_its_first_run(self):
        commands = self.commands_in(
            "sweep", self.write(SMALL), "--vary", "rate=*2,*3", "--seed", 7, "--runs", 1
        )
        rows = list(csv.DictReader((self.folder / "out/runs.csv").read_text().splitlines()))
        self.assertEqual(
            [self.replay(command)["produced"] for command in commands], [int(row["produced"]) for row in rows]
        )

    def test_searches_give_commands_that_run(self):
        for study in (["plan", "--find", "count=1:2"], ["capacity"]):
            commands = self.commands_in(*study, self.write(SMALL), "--runs", 1, "--slo", "latency_p99_s<=60")
            self.assertGreater(len(commands), 1)
            self.assertGreater(self.replay(commands[-1])["produced"], 0)


if __name__ == "__main__":
    unittest.main()
