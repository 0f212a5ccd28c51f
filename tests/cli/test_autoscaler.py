"""The autoscaler against the rules of KEDA's Kafka scaler and of the HorizontalPodAutoscaler."""

import unittest

import test_kubernetes
from test_kubernetes import deploy, service


class AutoscalerTest(test_kubernetes.PodTest):
    def stuck_service(self, backlog, count=1, partitions=50, **autoscale):
        """Its lag stays as it is, as no record is ever finished."""
        scenario = service(
            count=count, partitions=partitions, rate=0, topic={"backlog": backlog}, duration="6m"
        )
        scenario["consumers"]["app"].update(processing="1h", commit="sync", autoscale={"min": 1, **autoscale})
        return scenario

    def scaled(self, scenario):
        return self.sizes(self.json("run", self.write(scenario)))

    def stuck(self, backlog, **fields):
        return self.scaled(self.stuck_service(backlog, **fields))


class Hpa(AutoscalerTest):
    def test_without_a_behavior_it_doubles_or_goes_to_four_at_each_sync(self):
        self.assertEqual(self.stuck(2501, lag_threshold=100), [(15, 4), (30, 8), (45, 16), (60, 26)])
        self.assertEqual(self.stuck(1000, lag_threshold=100, period="5s"), [(5, 4), (10, 8), (15, 10)])

    def test_with_one_it_doubles_or_adds_four_in_15_s(self):
        sizes = self.stuck(2501, lag_threshold=100, behavior=True)
        self.assertEqual(sizes, [(15, 5), (30, 10), (45, 20), (60, 26)])
        sizes = self.stuck(1000, lag_threshold=100, period="5s", scale_down_window="5m")
        self.assertEqual(sizes, [(5, 5), (20, 10)])

    def test_only_without_a_behavior_does_one_spike_keep_it_growing(self):
        pause = {"at": "109s", "do": "pause", "who": "app-0", "for": "15s"}
        for behavior, expected in [(False, [4, 8, 16, 32, 40]), (True, [6])]:
            autoscale = {"min": 2, "max": 40, "behavior": behavior}
            scenario = service(pause, count=2, partitions=64, rate=100, commit="sync", autoscale=autoscale)
            self.assertEqual([pods for _, pods in self.scaled(scenario)], expected)

    def test_a_target_for_the_whole_lag_multiplies_the_ready_pods_at_each_sync(self):
        whole = {"count": 2, "max": 20, "lag_threshold": 100, "metric_type": "value"}
        self.assertEqual(self.stuck(150, **whole), [(15, 3), (30, 5), (45, 8), (60, 12), (75, 18), (90, 20)])
        self.assertEqual(self.stuck(150, **whole, startup="1h"), [(15, 3)])
        self.assertEqual(self.stuck(105, **whole), [])

    def test_bounds(self):
        self.assertEqual(self.stuck(9999, max=7)[-1][1], 7)
        self.assertEqual(self.stuck(1, min=3), [(15, 3)])

    def test_tolerance(self):
        self.assertEqual(self.stuck(2190, count=20, lag_threshold=100), [])
        self.assertEqual(self.stuck(2210, count=20, lag_threshold=100), [(15, 23)])
        self.assertEqual(self.stuck(2010, count=20, lag_threshold=100, tolerance=0), [(15, 21)])

    def test_within_its_tolerance_it_adopts_the_surge_of_a_deploy(self):
        scenario = self.stuck_service(2000, count=20, lag_threshold=100)
        scenario["events"] = [deploy(surge=1, unavailable=0, startup="1h")]
        self.assertEqual(self.scaled(scenario)[:2], [(30, 21), (45, 22)])

    def test_windows(self):
        self.assertEqual(self.stuck(200, count=9, lag_threshold=100), [(300, 2)])
        self.assertEqual(self.stuck(200, count=9, lag_threshold=100, scale_down_window="1m"), [(60, 2)])
        self.assertEqual(self.stuck(400, lag_threshold=100, scale_up_window="2m"), [(120, 4)])

    def test_policies(self):
        policies = [{"pods": 2, "period": "1m"}, {"percent": 50, "period": "1m"}]
        up = {"count": 5, "lag_threshold": 100, "scale_up_policies": policies}
        self.assertEqual(self.stuck(1500, **up), [(15, 8), (75, 12), (135, 15)])
        self.assertEqual(self.stuck(1000, **up, scale_up_select="min"), [(15, 7), (75, 9), (135, 10)])
        self.assertEqual(self.stuck(1000, **up, scale_up_select="disabled"), [])
        down = {"count": 9, "lag_threshold": 100, "scale_down_window": 0, "scale_down_policies": policies}
        self.assertEqual(self.stuck(100, **down), [(15, 4), (75, 2), (135, 1)])


class Keda(AutoscalerTest):
    def test_the_partitions_cap_the_pods_unless_the_lag_is_just_over(self):
        self.assertEqual(self.stuck(9999, partitions=8)[-1][1], 8)
        self.assertEqual(self.stuck(89, partitions=8)[-1][1], 9)
        self.assertEqual(self.stuck(9999, partitions=8, max=12, allow_idle=True)[-1][1], 12)

    def test_other_caps(self):
        self.assertEqual(self.stuck(45, partitions=12, even_distribution=True)[-1][1], 6)
        scenario = self.stuck_service(9999, partitions=6, limit_to_lagging=True)
        scenario["topics"]["t"]["backlog"] = [500, 0, 500, 0, 500, 0]
        self.assertEqual(self.scaled(scenario), [(15, 3)])

    def test_each_trigger_counts_its_own_topics_and_the_highest_decides(self):
        for autoscale, pods in [
            ({}, 9),
            ({"topics": ["t"]}, 3),
            ({"topics": ["t"], "more_triggers": [{"topics": ["u"], "lag_threshold": 12}]}, 5),
        ]:
            scenario = self.stuck_service(30, partitions=10, **autoscale)
            scenario["topics"]["u"] = {"partitions": 10, "rate": 0, "backlog": 60}
            self.assertEqual(self.scaled(scenario)[-1][1], pods)

    def test_a_partition_without_a_commit_counts_by_the_triggers_own_policy(self):
        for autoscale, lag in [
            ({}, 12),
            ({"offset_reset": "earliest"}, 300),
            ({"offset_reset": "earliest", "ignore_uncommitted": True}, 0),
        ]:
            scenario = self.stuck_service(0, partitions=12, min=2, **autoscale)
            scenario["topics"]["t"].update(rate=20, arrivals="even")
            first = next(each for each in self.play(scenario)["trace"] if each["event"] == "scaled")
            self.assertAlmostEqual(first["lag"], lag, delta=lag / 100)

    def test_it_sleeps_without_lag_and_wakes_at_a_poll(self):
        rate = {"steps": [["0s", 5], ["20s", 0], ["400s", 5]]}
        for pods, autoscale in [(1, {}), (2, {"min": 2, "idle_at_zero": True})]:
            scenario = service(count=pods, partitions=1, rate=rate, duration="500s", commit="sync")
            scenario["consumers"]["app"]["autoscale"] = {"max": pods, **autoscale}
            self.assertEqual(self.scaled(scenario), [(300, 0), (420, pods)])

    def test_it_waits_while_the_group_has_no_coordinator(self):
        outage = [{"at": "5s", "do": "broker_crash", "broker": 0}, {"at": "100s", "do": "broker_start"}]
        scenario = service(
            *outage, count=1, duration="110s", autoscale={"min": 1, "offset_reset": "earliest"}
        )
        self.assertEqual(self.scaled(scenario), [(105, 4)])


class Reasons(AutoscalerTest):
    def test_the_trace_says_why_a_size_is_kept(self):
        for backlog, fields, causes in [
            (9999, {"partitions": 8}, ["scaling_policy", "partition_cap"]),
            (9999, {"count": 19, "partitions": 20}, ["near_partition_cap"]),
            (9999, {"max": 3}, ["at_max"]),
            (205, {"count": 20}, ["tolerance"]),
            (20, {"count": 4}, ["scale_down_window", None]),
            (40, {"scale_up_window": "1m"}, ["scale_up_window", None]),
            (5, {"min": 0, "activation_lag": 5}, ["not_activated"]),
        ]:
            trace = self.play(self.stuck_service(backlog, **fields))["trace"]
            self.assertEqual(
                [each.get("cause") for each in trace if each["event"] == "autoscaler_held"], causes
            )

    def test_the_verdict_tells_flapping_from_calm(self):
        self.assertIn("FLAPPING", self.rebalsim("run", "autoscaler").stdout)
        self.assertRegex(self.rebalsim("run", "autoscaler-calm").stdout, "^HEALTHY")


if __name__ == "__main__":
    unittest.main()
