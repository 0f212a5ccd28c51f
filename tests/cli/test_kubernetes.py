"""Deploys, scaling and random faults follow their documented rules."""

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
    COSTLY = True

    def test_surge_rounds_up_and_unavailable_down(self):
        # Of 10 pods, 3 more may exist and 2 be missing: 5 new ones at a time.
        summary = self.play(service(deploy(ready="5s"), count=10))
        self.assertEqual(self.times(summary, "pod_created"), [20] * 5 + [35] * 5)
        self.assertEqual(self.times(summary, "pod_deleted"), [20] * 2 + [35] * 5 + [50] * 3)
        self.assertEqual(list(summary["final_assignment"]), [f"app-{n}" for n in range(10)])
        self.assertEqual(sum(map(len, summary["final_assignment"].values())), 12)

    def test_a_canary_halts_at_each_step_with_the_nearest_whole_pods(self):
        # One pod in five is nearer to 10% than one in four, so the first step keeps every old pod.
        steps = [{"new": "10%", "pause": "30s"}, {"new": "50%", "pause": "1m"}]
        summary = self.play(service(deploy(steps=steps, surge=1, unavailable=0)))
        self.assertEqual(self.times(summary, "pod_created"), [20, 60, 130, 140])
        self.assertEqual(self.times(summary, "pod_deleted"), [60, 70, 140, 150])

    def test_in_a_blue_green_deploy_all_old_pods_go_together_after_the_pause(self):
        steps = [{"new": "100%", "keep_old": True, "pause": "30s"}]
        summary = self.play(service(deploy(steps=steps)))
        self.assertEqual(self.times(summary, "pod_created"), [20] * 4)
        self.assertEqual(self.times(summary, "pod_deleted"), [60] * 4)
        self.assertEqual(max(each["members"] for each in summary["rebalances"]), 8)

    def test_a_deploy_with_steps_ends_whatever_else_happens(self):
        draw = random.Random(1)
        for _ in range(25):
            steps = [
                {
                    "new": draw.choice([0, 1, 9, "1%", "50%", "99%"]),
                    "keep_old": draw.random() < 0.3,
                    "pause": "9s",
                }
                for _ in range(draw.randint(1, 3))
            ]
            surge, unavailable = draw.choice([(0, 1), (1, 0), ("25%", "25%"), ("100%", "100%")])
            size = draw.randint(1, 6)
            events = [
                deploy(steps=steps, surge=surge, unavailable=unavailable, at=f"{at}s") for at in (20, 45)
            ]
            events += [{"at": f"{draw.randint(21, 80)}s", "do": "scale", "who": "app", "count": size}]
            summary = self.play(service(*events, count=draw.randint(1, 6), rate=0))
            self.assertIsNotNone(summary["deploys"][-1]["rolled_out_s"], events)
            self.assertEqual(len(summary["final_assignment"]), size, events)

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
        for event in [deploy(), {"at": "20s", "do": "scale", "who": "app", "count": 6, "startup": 0}]:
            summary = self.play(service(event, start="1m"))
            self.assertEqual(self.times(summary, "started"), [60] * 4)
            self.assertEqual(
                summary["warnings"], ["events/0: skipped: app-0 is without a started pod at 20s"]
            )

    def test_a_deploy_or_a_scale_starts_an_entry_that_waits_for_an_event(self):
        for event, pods in [(deploy(), 4), *((scale("20s", n), n) for n in (2, 4, 6))]:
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
            (service(autoscale={"topics": ["u"]}), "autoscale/topics/0: unknown topic"),
            (service(autoscale={"scale_up_policies": []}), "scale_up_policies: give from 1 to 20"),
            (service(autoscale={"scale_up_policies": [{"period": "1m"}]}), '"pods" or "percent"'),
            (service(autoscale={"behavior": False, "scale_up_window": "1m"}), '"behavior" is false'),
            (service(autoscale={"allow_idle": True, "limit_to_lagging": True}), "KEDA refuses"),
            (service(faults={"crash": {"every": "1h"}}), "faults/crash.*down"),
        ]:
            with self.subTest(message):
                self.assertRegex(self.rebalsim("run", self.write(scenario), status=2).stderr, message)


def scale(at, count, **fields):
    return {"at": at, "do": "scale", "who": "app", "count": count, "startup": "10s", **fields}


class Readiness(PodTest):
    COSTLY = True

    def test_without_a_probe_the_old_pods_are_gone_before_a_new_one_subscribes(self):
        summary = self.play(
            service(deploy(startup="30s", readiness_probe=False, earliest_ready="2s"), count=8)
        )
        self.assertEqual(self.times(summary, "pod_deleted"), [20] * 2 + [22] * 4 + [24] * 2)
        self.assertEqual(self.times(summary, "started")[8:], [50] * 4 + [52] * 4)
        self.assertGreater(summary["metrics"]["latency_max_s"], 26)

    def test_min_ready_counts_from_the_later_of_the_probe_and_its_delay(self):
        for fields, wave in [
            ({"earliest_ready": "4s"}, 15),
            ({"earliest_ready": "25s"}, 30),
            ({"earliest_ready": "2s", "readiness_probe": False}, 7),
        ]:
            summary = self.play(service(deploy(surge=1, unavailable=0, ready="5s", **fields), count=2))
            self.assertEqual(self.times(summary, "pod_deleted"), [20 + wave, 20 + 2 * wave], fields)

    def test_a_missing_startup_is_warned_of_wherever_pods_are_added(self):
        for scenario, places in [
            (service(deploy(startup=None)), ["events/0"]),
            (service(deploy(startup=0)), []),
            (service(scale("2m", 3, startup=None), scale("1m", 2, startup=None)), ["events/0"]),
            (service(autoscale={"min": 4, "max": 4}), ["consumers/app/autoscale"]),
        ]:
            warnings = self.json("run", self.write(scenario))["warnings"]
            self.assertEqual([each.split(":")[0] for each in warnings], places)
            for warning in warnings:
                self.assertRegex(warning, 'flatters .* "startup": {"distribution"')


class Shutdown(PodTest):
    def test_the_shorter_of_the_grace_and_the_applications_timeout_ends_a_pod(self):
        stall = {"at": "10s", "do": "stall", "who": "app-0", "for": "1m"}
        stop = {"at": "20s", "do": "stop", "who": "app-0"}
        for event, timeout, killed_at in [
            (deploy(strategy="recreate", grace="4m"), "30s", [50]),
            (deploy(strategy="recreate", grace="15s"), "30s", [35]),
            (deploy(strategy="recreate", grace="4m"), "2m", []),
            (stop, "30s", [50]),
            (stop, "never", []),
        ]:
            summary = self.play(service(stall, event, shutdown_timeout=timeout))
            self.assertEqual(self.times(summary, "crashed"), killed_at, (event, timeout))


class Scaling(PodTest):
    COSTLY = True

    def deleted(self, *events, **entry):
        trace = self.play(service(*events, **entry))["trace"]
        return [each["consumer"] for each in trace if each["event"] == "pod_deleted"]

    def test_a_replicaset_gives_up_pods_that_are_not_ready_first(self):
        spread = {"distribution": "uniform", "min": "1s", "max": "40s"}
        summary = self.play(service(scale("20s", 12, startup=spread), scale("40s", 10), count=2))
        started = {each["consumer"] for each in summary["trace"] if each["event"] == "started"}
        self.assertEqual((len(started), self.times(summary, "stopping")), (10, []))
        self.assertEqual(set(summary["final_assignment"]), started)
        crash = {"at": "20s", "do": "crash", "who": "app-1"}
        self.assertEqual(self.deleted(crash, scale("30s", 3)), ["app-1"])

    def test_of_ready_pods_the_youngest_goes_and_its_place_is_used_again(self):
        restart = [{"at": "2m", "do": "crash", "who": "app-0"}, {"at": "121s", "do": "start", "who": "app-0"}]
        self.assertEqual(self.deleted(*restart, scale("130s", 2)), ["app-0", "app-3"])
        summary = self.play(service(*restart, scale("130s", 2), scale("3m", 3), deploy(at="4m")))
        self.assertEqual(list(summary["final_assignment"]), ["app-0", "app-1", "app-2"])

    def test_a_statefulset_scales_by_number_and_one_pod_at_a_time(self):
        stall = {"at": "115s", "do": "stall", "who": "app-4", "for": "1m"}
        for way, created, deleted in [
            ("ordered", [60, 70, 80], [120, 150, 150]),
            ("parallel", [60] * 3, [120] * 3),
        ]:
            first = deploy(strategy="statefulset", pod_management=way)
            summary = self.play(service(first, scale("1m", 5), stall, scale("2m", 2), count=2, rate=100))
            self.assertEqual(self.times(summary, "pod_created")[2:], created)
            self.assertEqual(self.times(summary, "pod_deleted")[2:], deleted)
            self.assertEqual(list(summary["final_assignment"]), ["app-0", "app-1"])

    def test_an_ordered_statefulset_replaces_no_pod_while_another_is_down(self):
        down = [{"at": "10s", "do": "crash", "who": "app-0"}, {"at": "1m", "do": "start", "who": "app-0"}]
        summary = self.play(service(*down, deploy(strategy="statefulset")))
        self.assertEqual(self.times(summary, "pod_deleted")[0], 60)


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
        event["readiness_probe"] = rng.random() < 0.7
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
