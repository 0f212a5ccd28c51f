"""Timings that people who run Kafka have published, and that the model was not built from."""

import statistics
import unittest

from support import ProgramTest, sets

PROTOCOLS = {
    "eager": {},
    "cooperative": {"partition.assignment.strategy": "CooperativeStickyAssignor"},
    "KIP-848": {"group.protocol": "consumer"},
}


class Replacement(ProgramTest):
    """Java 4.2 with default timers, two consumers and six partitions. One stops, and another starts."""

    COSTLY = True

    def seconds(self, protocol, instance_id=None):
        """From the stop until the newcomer has its partitions, over the phases of the heartbeats."""
        config = {"auto.offset.reset": "earliest", "group.instance.id": instance_id, **PROTOCOLS[protocol]}
        found = []
        for stop in [30.2 + 1.1 * step for step in range(5)]:
            replace = {"do": "deploy", "who": "b", "strategy": "recreate", "startup": "400ms"}
            entry = {"client": "4.2", "processing": "1ms", "config": config}
            scenario = {
                "duration": "120s",
                "cluster": {"version": "4.2"},
                "topics": {"t": {"partitions": 6, "rate": 30}},
                "consumers": {"a": entry, "b": entry},
                "events": [replace | {"at": f"{stop:.1f}s"}],
            }
            lines = self.rebalsim("run", self.write(scenario), "--verbose").stdout.splitlines()
            found.append(max(float(line.split()[0]) for line in lines if " b: assigned t-" in line) - stop)
        return found

    def test_a_dynamic_member_takes_about_3_s_under_the_classic_protocol(self):
        # Up to one heartbeat interval, which is the whole wait of a replacement just after a rebalance.
        self.assertAlmostEqual(max(self.seconds("eager")), 3, delta=0.6)

    def test_and_from_0_6_to_5_7_s_under_kip_848(self):
        seconds = self.seconds("KIP-848")
        self.assertLess(min(seconds), 1.7)
        self.assertTrue(0.4 < statistics.median(seconds) < 5.7, seconds)
        self.assertLess(max(seconds), 5.7)

    def test_the_same_static_id_takes_about_half_a_second(self):
        for protocol in PROTOCOLS:
            for seconds in self.seconds(protocol, "{name}"):
                self.assertAlmostEqual(seconds, 0.5, delta=0.2, msg=protocol)

    def test_a_new_static_id_takes_about_45_s_under_every_protocol(self):
        for protocol in PROTOCOLS:
            self.assertAlmostEqual(
                statistics.median(self.seconds(protocol, "{pod}")), 45, delta=3, msg=protocol
            )


class FortyPods(ProgramTest):
    COSTLY = True

    def metrics(self, name, *changes):
        one_by_one = ["events/deploy/surge=1", "events/deploy/unavailable=0", "duration=1h", "rate=100"]
        return self.json("run", name, *sets(*one_by_one, *changes))["metrics"]

    def test_an_eager_group_rebalances_for_about_two_minutes_a_roll(self):
        total_s = self.metrics("deploy", "events/deploy/ready=10s")["rebalance_total_s"]
        self.assertTrue(90 < total_s < 150, total_s)

    def test_a_pod_name_as_static_id_idles_the_group_for_about_41_s_a_pod(self):
        changes = ["events/deploy/surge=0", "events/deploy/unavailable=1", "events/deploy/startup=1s"]
        metrics = self.metrics("deploy-pod-name-id", *changes, "events/deploy/ready=60s")
        self.assertAlmostEqual(metrics["unowned_partition_s"] / 200 / 40, 41, delta=3)


if __name__ == "__main__":
    unittest.main()
