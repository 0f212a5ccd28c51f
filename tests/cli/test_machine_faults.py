"""Lost nodes and zones, spot notices, restarts of the brokers, canaries, and whom an event befalls."""

import re
import unittest

from support import ProgramTest, sets


def service(*events, brokers=1, **entry):
    entry = {"count": 6, "config": {"auto.offset.reset": "earliest"}, **entry}
    return {
        "duration": "8m",
        "cluster": {"brokers": brokers},
        "topics": {"orders": {"partitions": 6, "rate": 1}},
        "consumers": {"app": entry},
        "events": [{"at": "1m", **event} for event in events],
    }


class Faults(ProgramTest):
    def trace(self, scenario):
        """The story, and for each kind of event a list of its times with the rest of its line."""
        output = self.rebalsim("run", self.write(scenario), "--verbose").stdout
        self.lines = re.findall(r"^ *([\d.]+) +(\S+): (\w+)(.*)$", output, re.MULTILINE)
        return " ".join(output.split())

    def when(self, kind):
        return [(round(float(at)), who) for at, who, what, _ in self.lines if what == kind and float(at) > 9]

    def test_who_takes_lists_and_shares(self):
        for who, numbers in [
            (["app-1", "app-4", "app-1"], [1, 4]),
            ("34%", [0, 1, 2]),
            ("2 of app", [0, 1]),
            (["1 % of app", "app-5"], [0, 5]),
        ]:
            with self.subTest(who):
                self.trace(service({"do": "crash", "who": who}))
                self.assertEqual(self.when("crashed"), [(60, f"app-{number}") for number in numbers])

    def test_a_share_is_of_the_pods_that_there_are_by_then(self):
        shrink = {"at": "20s", "do": "scale", "who": "app", "count": 4}
        self.trace(service(shrink, {"do": "crash", "who": "50%"}, {"at": "3m", "do": "start", "who": "50%"}))
        self.assertEqual(self.when("crashed"), [(60, "app-0"), (60, "app-1")])
        self.assertEqual(self.when("started"), [(180, "app-0"), (180, "app-1")])

    def test_a_study_moves_the_names_in_a_list_to_pods_that_are_left(self):
        name = self.write(service({"do": "crash", "who": ["app-4", "app-5"]}))
        point = self.json("sweep", name, "--vary", "count=3", "--runs", 1)["points"][0]
        self.assertEqual(point["metrics"]["session_expiries"]["mean"], 2)
        self.assertEqual(self.json("run", name, *sets("count=5"))["metrics"]["session_expiries"], 1)

    def test_mistakes_are_named(self):
        for event, words in [
            ({"do": "crash", "who": []}, "events/0/who: a list has from 1"),
            ({"do": "crash", "who": ["app-1", "ap-2"]}, "events/0/who/1: unknown consumer"),
            ({"do": "crash", "who": "120%"}, "at most 100%"),
            ({"do": "crash", "who": "50% of app-1"}, "a share is of a whole entry"),
            ({"do": "deploy", "who": "50%"}, 'for a canary, give it "steps"'),
            ({"do": "deploy", "who": "app", "rollback": True}, 'it needs the "steps"'),
            ({"do": "zone_loss", "zone": 3}, "the highest is 2"),
        ]:
            with self.subTest(event):
                self.assertIn(words, self.rebalsim("run", self.write(service(event)), status=2).stderr)

    def test_the_pods_of_a_lost_node_are_replaced_when_kubernetes_gives_it_up(self):
        loss = {"do": "node_loss", "who": ["app-1", "app-2"], "startup": "20s"}
        for fields, started, words in [
            ({}, 60 + 350 + 20, "gives such pods up after 5 min 50 s"),
            ({"down": "100s"}, 60 + 100 + 20, "start again when it is back"),
            ({"statefulset": True}, None, "A StatefulSet waits"),
        ]:
            with self.subTest(fields):
                self.assertIn(words, self.trace(service(loss | fields)))
                self.assertEqual(self.when("crashed"), [(60, "app-1"), (60, "app-2")])
                self.assertEqual([at for at, _ in self.when("started")], [started] * 2 if started else [])

    def test_a_spot_node_is_drained_and_then_gone(self):
        notice = {"do": "spot_notice", "who": "app-1", "notice": "30s", "grace": "5m", "startup": "10s"}
        self.assertIn("30 s of notice", self.trace(service(notice)))
        self.assertEqual((self.when("closed"), self.when("started")), ([(60, "app-1")], [(70, "app-1.b")]))
        self.trace(service({"at": "40s", "do": "stall", "who": "app-1", "for": "3m"}, notice))
        self.assertEqual((self.when("crashed"), self.when("started")), ([(90, "app-1")], [(70, "app-1.b")]))

    def test_a_zone_takes_every_third_pod_and_broker(self):
        loss = {"do": "zone_loss", "zone": 1, "down": "2m", "startup": 0}
        self.assertIn("with 2 pods of app and 2 brokers", self.trace(service(loss, brokers=5)))
        self.assertEqual(self.when("crashed"), [(60, "app-1"), (60, "app-4")])
        self.assertEqual([at for at, _ in self.when("broker_started")], [180, 180])
        self.assertIn("with 2 pods of app and no broker", self.trace(service(loss)))

    def test_brokers_restart_one_at_a_time_without_a_rebalance(self):
        roll = {"do": "broker_roll", "restart": "40s", "gap": "10s"}
        self.assertIn("A rolling restart of 3 brokers", self.trace(service(roll, brokers=3)))
        self.assertEqual([at for at, _ in self.when("broker_stopped")], [60, 110, 160])
        self.assertEqual([at for at, _ in self.when("broker_started")], [100, 150, 200])
        self.assertTrue(self.when("group_loaded"))
        self.assertEqual(self.when("rebalance_began"), [])

    def test_a_canary_that_is_rolled_back_leaves_the_other_pods_and_the_settings_alone(self):
        deploy = {"do": "deploy", "who": "app", "startup": "10s", "unavailable": 0}
        canary = deploy | {"steps": [{"new": 1, "pause": "2m"}], "rollback": True, "set": {"client": "3.9"}}
        told = self.trace(service(canary, deploy | {"at": "6m"}))
        self.assertIn("halted for 120 s, with the new version on 1 pod of app", told)
        self.assertEqual(self.when("started")[:2], [(70, "app-0.b"), (200, "app-0")])
        self.assertEqual(self.when("stopping")[:3], [(70, "app-0"), (200, "app-0.b"), (370, "app-0")])
        self.assertEqual(sum(what == "started" and "3.9" in rest for _, _, what, rest in self.lines), 1)

    def test_a_canary_that_takes_over_from_another_rolls_back_past_it(self):
        canary = {"do": "deploy", "who": "app", "startup": "10s", "set": {"client": "3.9"}, "rollback": True}
        self.trace(service(canary | {"steps": [{"new": 1, "pause": "2m"}], "every": "1m", "times": 2}))
        starts = [rest for _, _, what, rest in self.lines if what == "started"]
        self.assertEqual(["3.9" in rest for rest in starts[6:]], [True, True, False])


if __name__ == "__main__":
    unittest.main()
