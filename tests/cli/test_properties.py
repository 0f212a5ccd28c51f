"""The accounts hold in seeded random scenarios, whatever is done to the group."""

import json
import os
import subprocess
import unittest
from pathlib import Path

from random_scenarios import (
    framework_scenario,
    library_scenario,
    random_scenario,
    rdkafka_scenario,
    with_failures,
)
from support import PROGRAM, SANITIZED, ProgramTest

SCENARIOS = int(os.environ.get("SCENARIOS", 24 if SANITIZED else 120))

# The sanitized build always has it. For a long search: meson compile -C build count-records
COUNTER = Path(PROGRAM).parent / "tests" / "count-records"
HAS_COUNTER = SANITIZED or COUNTER.exists()


class Accounts(ProgramTest):
    def check_accounts(self, metrics):
        self.assertLessEqual(metrics["lost"], metrics["unprocessed"])
        self.assertLessEqual(metrics["double_owner_duplicates"], metrics["duplicates"])
        self.assertLessEqual(metrics["lag_end"], metrics["lag_max"])
        for name, value in metrics.items():
            self.assertGreaterEqual(value or 0, 0, name)
        if metrics["latency_p50_s"] is not None:
            self.assertLessEqual(metrics["latency_p50_s"], metrics["latency_p99_s"])
            self.assertLessEqual(metrics["latency_p99_s"], metrics["latency_max_s"])

    def check_against_a_counter_for_each_record(self, scenario, metrics):
        """The counter knows no warm-up, which under `earliest` must hide no lost or waiting record."""
        name = self.write(scenario | {"warmup": 0})
        counted = json.loads(subprocess.check_output([COUNTER, self.folder / name]))
        is_earliest = scenario["consumers"]["app"]["config"]["auto.offset.reset"] == "earliest"
        if scenario["warmup"] and is_earliest:
            counted = {key: counted[key] for key in ("lost", "unprocessed", "lag_end")}
        elif scenario["warmup"]:
            counted = {"lag_end": counted["lag_end"]}
        self.assertEqual({key: metrics[key] or 0 for key in counted}, counted)

    def test_every_record_is_processed_waiting_or_lost(self):
        for seed in range(SCENARIOS):
            scenario = random_scenario(seed, records=30000, most_faults=14)
            entry = scenario["consumers"]["app"]
            with self.subTest(seed=seed):
                summary = self.json("run", self.write(scenario), *(["--exact"] * (seed % 2)))
                metrics = summary["metrics"]
                self.check_accounts(metrics)
                if seed % 2 and HAS_COUNTER:
                    self.check_against_a_counter_for_each_record(scenario, metrics)
                self.assertEqual(len(summary["rebalances"]), metrics["rebalances"])
                commits_unfinished_work = "workers" in entry and entry["commit"] == "auto"
                if entry["config"]["auto.offset.reset"] == "earliest" and not commits_unfinished_work:
                    self.assertEqual(metrics["lost"], 0)
                if entry["client"] in ("3.9", "4.3") or "Sticky" not in entry["config"].get(
                    "partition.assignment.strategy", ""
                ):
                    self.assertEqual(metrics["double_assigned"], 0)

    def test_librdkafka_loses_only_what_it_stored_before_it_was_finished(self):
        for seed in range(SCENARIOS // 2):
            scenario = rdkafka_scenario(seed, records=30000, most_faults=14)
            entry = scenario["consumers"]["app"]
            config = entry["config"]
            with self.subTest(seed=seed):
                metrics = self.json("run", self.write(scenario), *(["--exact"] * (seed % 2)))["metrics"]
                self.check_accounts(metrics)
                if seed % 2 and HAS_COUNTER:
                    self.check_against_a_counter_for_each_record(scenario, metrics)
                self.assertEqual(metrics["double_assigned"], 0)
                stores_early = (
                    config["enable.auto.offset.store"]
                    or "workers" in entry
                    and any(event.get("set", {}).get("client") for event in scenario["events"])
                )
                if config["auto.offset.reset"] == "earliest" and not (
                    stores_early and entry["commit"] == "auto"
                ):
                    self.assertEqual(metrics["lost"], 0)

    def test_the_other_libraries_lose_only_what_they_commit_before_it_is_finished(self):
        for seed in range(SCENARIOS // 2):
            scenario = library_scenario(seed, records=4000, most_faults=12)
            scenario = with_failures(seed, scenario) if seed % 5 == 0 else scenario
            entry = scenario["consumers"]["app"]
            config = entry["config"]
            with self.subTest(seed=seed):
                metrics = self.json("run", self.write(scenario), *(["--exact"] * (seed % 7 < 3)))["metrics"]
                self.check_accounts(metrics)
                if seed % 7 < 3 and HAS_COUNTER:
                    self.check_against_a_counter_for_each_record(scenario, metrics)
                commits_early = entry["commit"] == "auto" and (
                    entry["client"].startswith(("kafka-go", "aiokafka"))
                    or config.get("GreedyAutoCommit")
                    or "workers" in entry
                    or "retry" in entry
                    and entry["client"].startswith("kafka-python")
                )
                if config["auto.offset.reset"] == "earliest" and not commits_early:
                    self.assertEqual(metrics["lost"], 0)

    def test_frameworks_and_failing_records_lose_nothing_that_was_not_committed_early(self):
        makers = [
            framework_scenario,
            framework_scenario,
            random_scenario,
            framework_scenario,
            rdkafka_scenario,
        ]
        given_up = 0
        for seed in range(SCENARIOS // 3):
            scenario = with_failures(seed, makers[seed % 5](seed, records=10000, most_faults=10))
            entry = scenario["consumers"]["app"]
            with self.subTest(seed=seed):
                metrics = self.json("run", self.write(scenario), *(["--exact"] * (seed % 3 == 0)))["metrics"]
                self.check_accounts(metrics)
                if seed % 3 == 0 and HAS_COUNTER:
                    self.check_against_a_counter_for_each_record(scenario, metrics)
                self.assertLessEqual(metrics["given_up"], metrics["processed"])
                if entry["retry"]["exhausted"] == "stop":
                    self.assertEqual(metrics["given_up"], 0)
                given_up += metrics["given_up"]
                # A commit that times out makes some releases of Spring pass over records.
                may_pass_over = entry.get("framework", "").startswith("spring") and metrics["commit_failures"]
                if entry["config"]["auto.offset.reset"] == "earliest" and entry.get("commit") != "auto":
                    self.assertTrue(metrics["lost"] == 0 or may_pass_over)
        self.assertGreater(given_up, 0)

    def test_a_group_settles_once_the_faults_are_over(self):
        makers = [random_scenario] * (SCENARIOS // 2) + [rdkafka_scenario] * (SCENARIOS // 4)
        for seed, make in enumerate(makers + [library_scenario] * (SCENARIOS // 4)):
            scenario = make(seed, records=3000, most_faults=14)
            entry = scenario["consumers"]["app"]
            entry |= {"processing": "1ms", "restart_after": "5s"}
            if make is random_scenario:
                entry["client"] = "4.3" if seed % 2 or "group.protocol" in entry["config"] else "3.9"
            healed = int(scenario["duration"][:-1]) + 100
            scenario["events"] += [{"at": f"{healed}s", "do": "start", "who": "app"}]
            scenario |= {"duration": f"{healed + 500}s", "warmup": f"{healed + 400}s"}
            with self.subTest(seed=seed):
                summary = self.json("run", self.write(scenario))
                held = [name for names in summary["final_assignment"].values() for name in names]
                sizes = {name: topic["partitions"] for name, topic in scenario["topics"].items()}
                sizes |= {
                    event["topic"]: event["partitions"] for event in scenario["events"] if "topic" in event
                }
                self.assertCountEqual(
                    held, [f"{name}-{n}" for name, size in sizes.items() for n in range(size)]
                )
                self.assertEqual(summary["metrics"]["rebalances"], 0)
                self.assertLess(summary["metrics"]["commit_stall_max_s"], 10)

    def test_no_time_runs_backwards(self):
        for seed in range(SCENARIOS // 10):
            with self.subTest(seed=seed):
                make = rdkafka_scenario if seed % 3 == 0 else random_scenario
                name = self.write(make(seed, records=1500, most_faults=8))
                done = self.rebalsim("run", name, "--verbose", "--json")
                times = [float(line.split()[0]) for line in done.stderr.splitlines() if line[:1].isdigit()]
                self.assertGreater(len(times), 100)
                self.assertEqual(times, sorted(times))
                self.assertEqual(json.loads(done.stdout), self.json("run", name), "watching changed the run")


if __name__ == "__main__":
    unittest.main()
