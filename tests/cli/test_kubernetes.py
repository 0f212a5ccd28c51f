"""Deploys, scaling, the autoscaler and random faults follow their documented rules."""

import itertools
import json
import os
import random
import statistics
import unittest

from random_scenarios import random_scenario
from support import NO_PICTURES, ProgramTest, sets


def service(*events, count=4, partitions=12, rate=20, duration="5m", topic=None, **entry):
    config = {"auto.offset.reset": "earliest", **entry.pop("config", {})}
    return {
        "duration": duration,
        "topics": {"t": {"partitions": partitions, "rate": rate, **(topic or {})}},
        "consumers": {"app": {"count": count, "processing": "1ms", "config": config, **entry}},
        "events": list(events),
    }


def deploy(**fields):
    return {"at": "20s", "do": "deploy", "who": "app", "startup": "10s", **fields}


class PodTest(ProgramTest):
    def play(self, scenario, *flags):
        """The summary, and the trace in its "trace"."""
        done = self.rebalsim("run", self.write(scenario), "--out", "out", "--json", *flags, env=NO_PICTURES)
        trace = (self.folder / "out" / "trace.jsonl").read_text().splitlines()
        return {**json.loads(done.stdout), "trace": list(map(json.loads, trace))}

    def times(self, summary, event):
        return [round(each["at_s"]) for each in summary["trace"] if each["event"] == event]

    def sizes(self, summary):
        return [(each["at_s"], each["pods"]) for each in summary["scalings"]]


class Deploys(PodTest):
    def test_surge_rounds_up_and_unavailable_down(self):
        # Of 10 pods, 3 more may exist and 2 be missing: 5 new ones at a time.
        summary = self.play(service(deploy(ready="5s"), count=10))
        self.assertEqual(self.times(summary, "pod_created"), [20] * 5 + [35] * 5)
        self.assertEqual(self.times(summary, "pod_deleted"), [20] * 2 + [35] * 5 + [50] * 3)
        self.assertEqual(list(summary["final_assignment"]), [f"app-{n}" for n in range(10)])
        self.assertEqual(sum(map(len, summary["final_assignment"].values())), 12)

    def test_shares_that_both_round_to_nothing_allow_one_pod_down(self):
        summary = self.play(service(deploy(surge=0, unavailable="10%")))
        self.assertEqual(self.times(summary, "pod_deleted"), [20, 30, 40, 50])

    def test_a_statefulset_goes_from_the_top_and_waits_for_each_pod_to_end(self):
        stall = {"at": "18s", "do": "stall", "who": "app-3", "for": "1m"}
        config = {"session.timeout.ms": 6000}
        summary = self.play(service(stall, deploy(strategy="statefulset", grace="7s"), config=config))
        created = [each for each in summary["trace"] if each["event"] == "pod_created"]
        self.assertEqual([each["consumer"] for each in created], ["app-3", "app-2", "app-1", "app-0"])
        self.assertEqual(self.times(summary, "crashed"), [27])
        self.assertEqual(self.times(summary, "pod_created"), [27, 37, 47, 57])
        self.assertEqual(summary["deploys"][0]["killed"], 1)

    def test_recreate_starts_nothing_until_all_have_ended(self):
        stall = {"at": "18s", "do": "stall", "who": "app-0", "for": "1m"}
        summary = self.play(service(stall, deploy(strategy="recreate")))
        self.assertEqual(self.times(summary, "pod_deleted"), [20] * 4)
        self.assertEqual(self.times(summary, "pod_created"), [50] * 4)

    def test_what_a_deploy_sets_stays_and_it_repeats(self):
        first = deploy(set={"client": "3.9"})
        later = deploy(at="1m", every="1m", times=2, set={"processing": "2ms"})
        restart = [{"at": "4m", "do": "crash", "who": "app-1"}, {"at": "245s", "do": "start", "who": "app-1"}]
        summary = self.play(service(first, later, *restart))
        self.assertEqual([each["at_s"] for each in summary["deploys"]], [20, 60, 120])
        started = [each for each in summary["trace"] if each["event"] == "started" and each["at_s"] > 0]
        self.assertEqual([each["client"][:3] for each in started], ["3.9"] * 13)
        self.assertEqual(summary["warnings"], [])

    def test_a_static_id_stays_or_changes_with_the_pod(self):
        for instance_id, strategy, expiries in [
            ("{name}", "statefulset", 0),
            ("{pod}", "statefulset", 0),
            ("{name}", "recreate", 0),
            ("{pod}", "recreate", 4),
            ("{pod}", "rolling", 4),
        ]:
            with self.subTest(instance_id=instance_id, strategy=strategy):
                scenario = service(deploy(strategy=strategy), config={"group.instance.id": instance_id})
                metrics = self.json("run", self.write(scenario))["metrics"]
                self.assertEqual(metrics["session_expiries"], expiries)
                self.assertEqual(metrics["rebalances"] == 1, expiries == 0)

    def test_pods_that_fail_hold_the_deploy_up(self):
        change = {"config": {"partition.assignment.strategy": "StickyAssignor"}}
        name = self.write(service(deploy(ready="5s", set=change)))
        summary = self.json("run", name)
        self.assertIsNone(summary["deploys"][0]["rolled_out_s"])
        self.assertEqual(len(summary["final_assignment"]), 3)
        self.assertEqual(summary["metrics"]["deploy_max_s"], 280)
        self.assertIn("not finished", self.unwrapped("run", name))

    def test_a_deploy_is_one_episode_with_the_whole_cost(self):
        for name in ["deploy", "deploy-killed", "deploy-pod-name-id"]:
            for change in [
                [],
                ["group.protocol=consumer"],
                ["partition.assignment.strategy=CooperativeStickyAssignor"],
            ]:
                with self.subTest(name, change=change):
                    flags = sets("count=8", "partitions=24", "rate=50", *change)
                    summary = self.json("run", name, *flags)
                    [told], metrics = summary["deploys"], summary["metrics"]
                    self.assertEqual(told["rebalances"], metrics["rebalances"])
                    self.assertEqual(told["repeats"], metrics["duplicates"])
                    self.assertAlmostEqual(told["unowned_partition_s"], metrics["unowned_partition_s"], 3)
                    self.assertNotRegex(self.rebalsim("run", name, *flags).stdout, r"Generation|Epoch")

    def test_pods_cost_from_their_creation_and_threads_cost_nothing(self):
        grow = {"at": "30m", "do": "scale", "who": "app", "count": 6, "startup": "10m"}
        shrink = {"at": "45m", "do": "scale", "who": "app", "count": 2}
        summary = self.json("run", self.write(service(grow, shrink, duration="1h", threads=2)))
        self.assertAlmostEqual(summary["metrics"]["consumer_hours"], 4 / 2 + 6 / 4 + 2 / 4, 3)
        self.assertEqual(list(summary["final_assignment"]), ["app-0-t0", "app-0-t1", "app-1-t0", "app-1-t1"])

    def test_nothing_acts_on_an_entry_before_its_start(self):
        for event in [deploy(), {"at": "20s", "do": "scale", "who": "app", "count": 6}]:
            summary = self.play(service(event, start="1m"))
            self.assertEqual(self.times(summary, "started"), [60] * 4)
            self.assertEqual(
                summary["warnings"], ["events/0: skipped: app-0 is without a started pod at 20s"]
            )

    def test_a_deploy_or_a_scale_starts_an_entry_that_waits_for_an_event(self):
        scale = {"at": "20s", "do": "scale", "who": "app", "startup": "10s"}
        for event, pods in [(deploy(), 4), *(({**scale, "count": n}, n) for n in (2, 4, 6))]:
            summary = self.play(service(event, start="never"))
            self.assertEqual(self.times(summary, "started"), [30] * pods)
            self.assertEqual(self.times(summary, "pod_deleted"), [])
            self.assertAlmostEqual(summary["metrics"]["consumer_hours"], pods * 280 / 3600, 3)

    def test_bad_input(self):
        for scenario, message in [
            (service(deploy(surge=0, unavailable="0%")), "events/0: .*cannot both be 0"),
            (service(deploy(surge="a quarter")), "events/0/surge: give a whole number"),
            (service(deploy(who="app-1")), 'events/0/who: .*whole entry, here "app"'),
            (service(deploy(times=3)), "events/0.*every"),
            (service(deploy(every="1s"), duration="1d"), "limit of 50000 events"),
            (service(deploy(set={"count": 2})), 'events/0/set/count: .*"scale" event'),
            (service(deploy(), count=30000), "a rolling deploy counts each twice"),
            (service(deploy(), config={"group.id": "{pod}"}), "a new group for each new pod"),
            (service(autoscale={"min": 5, "max": 2}), r'autoscale: "min" \(5\) is above'),
            (service(autoscale={"period": 15}), "autoscale/period: .*a bare number is milliseconds"),
            (service(faults={"crash": {"every": "1h"}}), "faults/crash.*down"),
        ]:
            with self.subTest(message):
                self.assertRegex(self.rebalsim("run", self.write(scenario), status=2).stderr, message)


class Autoscaler(PodTest):
    def stuck(self, backlog, count=1, partitions=50, **autoscale):
        """Its lag stays as it is, as no record is ever finished."""
        scenario = service(
            count=count, partitions=partitions, rate=0, topic={"backlog": backlog}, duration="6m"
        )
        scenario["consumers"]["app"].update(processing="1h", commit="sync", autoscale={"min": 1, **autoscale})
        return self.sizes(self.json("run", self.write(scenario)))

    def test_it_wants_lag_over_threshold_and_at_most_doubles_or_adds_four(self):
        self.assertEqual(self.stuck(2501, lag_threshold=100), [(15, 5), (30, 10), (45, 20), (60, 26)])
        self.assertEqual(self.stuck(1000, lag_threshold=100, period="5s"), [(5, 5), (20, 10)])

    def test_bounds_and_the_cap_at_the_partitions(self):
        self.assertEqual(self.stuck(9999, max=7)[-1][1], 7)
        self.assertEqual(self.stuck(9999, partitions=8)[-1][1], 8)
        self.assertEqual(self.stuck(9999, partitions=8, max=12, allow_idle=True)[-1][1], 12)
        self.assertEqual(self.stuck(1, min=3), [(15, 3)])

    def test_tolerance(self):
        self.assertEqual(self.stuck(2190, count=20, lag_threshold=100), [])
        self.assertEqual(self.stuck(2210, count=20, lag_threshold=100), [(15, 23)])
        self.assertEqual(self.stuck(2010, count=20, lag_threshold=100, tolerance=0), [(15, 21)])

    def test_windows(self):
        self.assertEqual(self.stuck(200, count=9, lag_threshold=100), [(300, 2)])
        self.assertEqual(self.stuck(200, count=9, lag_threshold=100, scale_down_window="1m"), [(60, 2)])
        self.assertEqual(self.stuck(400, lag_threshold=100, scale_up_window="2m"), [(120, 4)])

    def test_it_sleeps_without_lag_and_wakes_at_a_poll(self):
        rate = {"steps": [["0s", 5], ["20s", 0], ["400s", 5]]}
        scenario = service(count=1, partitions=1, rate=rate, duration="500s", autoscale={})
        self.assertEqual(self.sizes(self.json("run", self.write(scenario))), [(300, 0), (420, 1)])

    def test_it_waits_while_the_group_has_no_coordinator(self):
        outage = [{"at": "5s", "do": "broker_crash", "broker": 0}, {"at": "100s", "do": "broker_start"}]
        scenario = service(*outage, count=1, duration="110s", autoscale={"min": 1})
        self.assertEqual(self.sizes(self.json("run", self.write(scenario))), [(105, 5)])

    def test_the_verdict_tells_flapping_from_calm(self):
        self.assertIn("FLAPPING", self.rebalsim("run", "autoscaler").stdout)
        self.assertRegex(self.rebalsim("run", "autoscaler-calm").stdout, "^HEALTHY")


class RandomFaults(PodTest):
    def test_they_come_at_their_rate_whatever_the_settings(self):
        faults = {"crash": {"every": "20m", "down": "5s"}, "pause": {"every": "5m", "for": "1s"}}
        scenario = service(count=10, rate=1, duration="2h", faults=faults)
        summary = self.play(scenario)
        self.assertAlmostEqual(len(self.times(summary, "crashed")), 60, delta=3 * 60**0.5)
        pauses = self.times(summary, "paused")
        self.assertAlmostEqual(len(pauses), 240, delta=3 * 240**0.5)
        gaps = [later - earlier for earlier, later in itertools.pairwise(pauses)]
        self.assertAlmostEqual(statistics.stdev(gaps) / statistics.mean(gaps), 1, delta=0.3)
        other = self.play(scenario, *sets("session.timeout.ms=10s", "faults/pause=null", "rate=2"))
        self.assertEqual(self.times(other, "crashed"), self.times(summary, "crashed"))
        restarts = [at for at in self.times(summary, "started") if at > 0]
        self.assertEqual(restarts, [at + 5 for at in self.times(summary, "crashed")][: len(restarts)])


class Properties(PodTest):
    def pod_event(self, rng, seconds):
        event = {
            "at": f"{rng.uniform(1, seconds):.3f}s",
            "who": "app",
            "grace": rng.choice(["0s", "2s", "30s"]),
        }
        event["startup"] = rng.choice(["0s", "7s", {"distribution": "uniform", "min": "1s", "max": "20s"}])
        if rng.random() < 0.3:
            return event | {"do": "scale", "count": rng.randint(0, 7)}
        rolling = {"surge": rng.choice([1, "25%", "100%"]), "unavailable": rng.choice([0, 1, "50%"])}
        way = rng.choice([rolling, rolling, {"strategy": "statefulset"}, {"strategy": "recreate"}])
        return event | way | {"do": "deploy", "ready": rng.choice(["0s", "4s"])}

    def test_after_any_mix_of_changes_and_faults_a_last_deploy_leaves_a_whole_group(self):
        for seed in range(int(os.environ.get("SCENARIOS", 30))):
            rng = random.Random(seed)
            scenario = random_scenario(seed, records=3000, most_faults=6)
            seconds, entry = int(scenario["duration"][:-1]), scenario["consumers"]["app"]
            entry |= {"processing": "1ms", "restart_after": "5s"}
            entry["client"] = entry["client"].replace("3.2.0", "3.2.3")  # KAFKA-14024 keeps it from settling
            if seed % 3 == 0:
                entry["autoscale"] = {"min": 1, "max": 6, "allow_idle": True, "scale_down_window": "30s"}
            scenario["events"] += [self.pod_event(rng, seconds) for _ in range(4)] + [
                {"at": f"{seconds + 50}s", "do": "scale", "who": "app", "count": 3},
                {"at": f"{seconds + 60}s", "do": "deploy", "who": "app", "strategy": "recreate"},
            ]
            scenario["duration"] = f"{seconds + 600}s"
            with self.subTest(seed=seed):
                summary = self.json("run", self.write(scenario), *(["--exact"] * (seed % 2)))
                self.assertIsNotNone(summary["deploys"][-1]["rolled_out_s"])
                if "autoscale" not in entry:
                    self.assertEqual(len(summary["final_assignment"]), 3 * entry.get("threads", 1))
                    held = [name for names in summary["final_assignment"].values() for name in names]
                    self.assertEqual(len(held), len(set(held)))
                    self.assertLess(summary["metrics"]["oldest_unprocessed_s"] or 0, 10)


if __name__ == "__main__":
    unittest.main()
