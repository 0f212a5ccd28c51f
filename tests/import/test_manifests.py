"""Kubernetes' and KEDA's objects."""

import json
import unittest

from importing import ImportTest, sample

BARE = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec:\n"


def fields(event, *names):
    return [event.get(name) for name in names]


class Manifests(ImportTest):
    def test_a_deployment_with_its_scaler_and_its_application(self):
        got = self.samples("application.yml deployment.yaml", "--profile", "prod")
        self.assertEqual(fields(got.app, "count", "threads", "commit"), [4, 2, "record"])
        self.assertEqual(got.config["max.poll.records"], 25)
        self.assertEqual(list(got.topics), ["orders"])
        deploy = fields(got.events[0], "strategy", "surge", "unavailable", "grace", "ready")
        self.assertEqual(deploy, ["rolling", 1, 0, "45s", "5s"])
        scaler = fields(
            got.app["autoscale"], "min", "max", "lag_threshold", "polling", "scale_down_window", "grace"
        )
        self.assertEqual(scaler, [2, 8, 500, "10s", "600s", "45s"])
        self.assertEqual(got.notes, [(13, "ignored-key")])

    def test_env_comes_before_the_manifest(self):
        got = self.samples("application.yml deployment.yaml", "--env", "POLL_RECORDS=3")
        self.assertEqual(got.config["max.poll.records"], 3)

    def test_kubernetes_defaults_are_not_assumptions(self):
        got = self.imported({"d.yaml": BARE + "  template: {}"})
        self.assertEqual(fields(got.events[0], "surge", "unavailable", "grace"), ["25%", "25%", "30s"])
        self.assertEqual(got.app["count"], 1)
        self.assertEqual(
            [place for place in got.assumed if "deploy" in place or "count" in place],
            ["events/deploy/startup"],
        )

    def test_a_workload_without_pods_is_assumed_to_have_one(self):
        self.assertEqual(self.imported({"d.yaml": BARE + "  replicas: 0"}).assumed["consumers/app/count"], 1)

    def test_json_and_recreate(self):
        spec = {"replicas": 5, "strategy": {"type": "Recreate"}}
        got = self.imported(
            {"d.json": json.dumps({"apiVersion": "apps/v1", "kind": "Deployment", "spec": spec}, indent=4)}
        )
        self.assertEqual((got.app["count"], got.events[0]["strategy"]), (5, "recreate"))

    def test_a_statefulset_in_a_list_with_its_file_in_a_config_map(self):
        got = self.samples("statefulset.yaml")
        expected = {
            "group.id": "ledger",
            "group.instance.id": "{pod}-{thread}",
            "heartbeat.interval.ms": 1500,
            "max.poll.records": 30,
        }
        self.assertEqual((got.config, got.events[0]["strategy"]), (expected, "statefulset"))
        self.assertIn((9, "several-workloads"), got.notes)
        self.assertEqual(self.samples("statefulset.yaml", "--workload", "web").app["count"], 9)

    def test_a_file_in_a_config_map_keeps_its_line_numbers(self):
        text = sample("statefulset.yaml").replace("PT1.5S", "soon")
        self.assertIn(f"s.yaml:{len(text.splitlines())}: ", self.refused({"s.yaml": text}))

    def test_a_pod_name_as_static_id_hurts_only_a_deployment(self):
        expiries = {}
        for kind in ("Deployment", "StatefulSet"):
            files = {
                "d.yaml": BARE.replace("Deployment", kind) + "  replicas: 3",
                "application.yml": sample("application.yml"),
            }
            metrics = self.json("run", self.write(self.imported(files).scenario))["metrics"]
            expiries[kind] = metrics["session_expiries"]
        self.assertEqual(expiries, {"Deployment": 6, "StatefulSet": 0})

    def test_the_run_outlasts_a_long_deploy(self):
        scenario = self.imported(
            {"d.yaml": BARE.replace("Deployment", "StatefulSet") + "  replicas: 20"}
        ).scenario
        self.assertAlmostEqual(
            self.json("run", self.write(scenario))["metrics"]["deploy_max_s"], 600, delta=80
        )

    def test_what_is_not_modelled_is_named(self):
        text = sample("deployment.yaml") + '        excludePersistentLag: "true"\n    - type: cpu\n'
        text = text.replace(
            "ScaledObject\nmetadata:",
            "ScaledObject\nmetadata:\n  annotations: {autoscaling.keda.sh/paused: 'true'}",
        )
        self.assertEqual([id for _, id in self.imported({"d.yaml": text}).notes], ["not-modelled"] * 3)

    def test_a_scaler_that_watches_another_group(self):
        got = self.imported({"d.yaml": sample("deployment.yaml"), "c.properties": "group.id=other"})
        self.assertEqual((got.config["group.id"], got.notes), ("other", [(57, "files-disagree")]))

    def test_a_comma_after_the_last_topic(self):
        text = sample("deployment.yaml").replace("topic: orders", "topic: orders,")
        self.assertEqual(list(self.imported({"d.yaml": text}).topics), ["orders"])

    def test_bad_fields_and_flags(self):
        self.assertIn("--set group.id", self.refused({"d.yaml": BARE}, "--group", "g"))
        self.assertIn("d.yaml:5: spec.replicas must be", self.refused({"d.yaml": BARE + "  replicas: many"}))
        self.assertIn("--workload b", self.refused({"d.yaml": BARE}, "--workload", "b"))


if __name__ == "__main__":
    unittest.main()
