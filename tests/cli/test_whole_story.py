"""A story names everything that was played, and accounts for the idle time that it reports.

REBALSIM_THOROUGH=1 plays every built-in scenario, and many more random ones."""

import json
import os
import re
import unittest

from random_scenarios import random_scenario, rdkafka_scenario
from support import ROOT, ProgramTest, sample, sets

THOROUGH = bool(os.environ.get("REBALSIM_THOROUGH"))
AMOUNT = r"(\d[\d,]*(?:\.\d)?)"


def amounts(pattern, text):
    return [float(found.replace(",", "")) for found in re.findall(pattern, text)]


def rounding(parts):
    return sum(0.5 if part >= 100 else 0.05 for part in parts)


class WholeStory(ProgramTest):
    def check_idle_time(self, story):
        told, totals = re.split(r"^Totals", story, flags=re.M)[:2]
        costs = amounts(AMOUNT + " partition-s idle", " ".join(told.split()))
        total = amounts(AMOUNT + " partition-s idle", " ".join(totals.split()))[0]
        line = re.search(r"^  idle time (.*(?:\n {14}.*)*)", totals, re.M)
        text = " ".join(line[1].split()) if line else ""
        others = amounts(AMOUNT + " (?!in the episodes above)", text)
        unprinted = 0.05 * (len(re.findall(r"^ *[\d:.]+s?  ", told, re.M)) + 4)
        self.assertAlmostEqual(
            sum(costs + others), total, delta=rounding([*costs, *others, total]) + unprinted
        )
        for above in amounts(AMOUNT + " in the episodes above", text):
            self.assertAlmostEqual(sum(costs), above, delta=rounding([*costs, above]) + unprinted)

    def check(self, scenario, *flags):
        """Returns the words for what was played."""
        name = self.write(scenario)
        done = self.rebalsim("run", name, *flags, status=None)
        skipped = {int(number) for number in re.findall(r"events/(\d+)\b.*skipped", done.stderr)}
        played = {event["do"] for i, event in enumerate(scenario.get("events", [])) if i not in skipped}
        for topic in scenario["topics"].values():
            bursts = topic["rate"].get("bursts", []) if isinstance(topic.get("rate"), dict) else []
            played |= {"burst"} if bursts and "bursts/" not in done.stderr and not flags else set()
        section = re.search(r"What was played\n(.*?)\n\n", done.stdout, re.S)
        named = set(re.findall(r"^ *[\d:.]+s?  ([a-z_]+)", section[1] if section else "", re.M))
        self.assertLessEqual(played, named, done.stdout)
        for entry in scenario["consumers"].values():
            played |= set(entry.get("faults", {})) | ({"gc", "autoscale"} & set(entry))
        follows = {
            "start",
            "broker_crash",
            "broker_stop",
            "broker_start",
            "canary",
            "rollback",
            "gc",
            "burst",
        }
        self.assertLessEqual(named, played | follows, done.stdout)
        self.check_idle_time(done.stdout)
        return named

    def test_the_catalogue(self):
        """Of the scenarios with the same kinds of event, the one with the fewest pods stands for all."""
        scenarios = [json.loads(path.read_text()) for path in sorted((ROOT / "scenarios").glob("*.json"))]
        scenarios.sort(key=lambda scenario: -sum(e.get("count", 1) for e in scenario["consumers"].values()))
        by_kinds = {frozenset(event["do"] for event in each.get("events", [])): each for each in scenarios}
        for scenario in scenarios if THOROUGH else sample(by_kinds.values()):
            with self.subTest(scenario["name"]):
                self.check(scenario, *([] if THOROUGH else sets("rate=1")))

    def test_random_scenarios_and_windows_of_them(self):
        for seed in sample(range(400 if THOROUGH else 16)):
            scenario = (rdkafka_scenario if seed % 4 == 3 else random_scenario)(seed, 300, 8)
            with self.subTest(seed=seed):
                self.check(scenario)
                window = ("--from", f"{5 + seed % 11}s", "--to", f"{25 + 7 * (seed % 13)}s")
                self.check_idle_time(self.rebalsim("run", "scenario.json", *window, status=None).stdout)

    def test_events_that_change_nothing_are_named_too(self):
        events = [
            {"at": "20s", "do": "elect_leaders"},
            {"at": "21s", "do": "slow", "who": "app", "factor": 1.5, "for": "1s"},
            {"at": "22s", "do": "network_slow", "who": "app", "latency": "2ms", "for": "1s"},
            {"at": "23s", "do": "fail", "who": "app", "for": "1s"},
            {"at": "24s", "do": "scale", "who": "app", "count": 2},
        ]
        topics = {
            "t": {"partitions": 2, "rate": {"base": 0, "bursts": [{"at": "5s", "for": "1s", "factor": 2}]}}
        }
        scenario = {"duration": "30s", "topics": topics, "consumers": {"app": {"count": 2}}, "events": events}
        self.assertEqual(self.check(scenario), {"burst"} | {event["do"] for event in events})


if __name__ == "__main__":
    unittest.main()
