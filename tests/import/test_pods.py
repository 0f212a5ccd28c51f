"""What a pod's consumer is really given: its container, probes, variables, files and autoscaler."""

import json
import unittest

from importing import ImportTest

RECORDS = "spring.kafka.consumer.max-poll-records"
PROBE = {"httpGet": {"port": 8080}}
STATIC = "spring.kafka.consumer.properties.group.instance.id="


def variables(**values):
    return [{"name": name, "value": str(value)} for name, value in values.items()]


def container(name="billing", **fields):
    return {"name": name, "readinessProbe": PROBE, **fields}


def resource(kind, name="billing", **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}


def workload(*containers, kind="Deployment", pod=None, **spec):
    template = {"spec": {"containers": list(containers) or [container()], **(pod or {})}}
    return resource(kind, spec={"replicas": 8, "template": template, **spec})


def scaler(*triggers, **spec):
    listed = [{"type": "kafka", "metadata": {"consumerGroup": "g", **each}} for each in triggers]
    return resource("ScaledObject", spec={"scaleTargetRef": {"name": "billing"}, "triggers": listed, **spec})


def manifest(*objects):
    return {"m.yaml": "\n---\n".join(map(json.dumps, objects))}


def ids(got):
    return [id for _, id in got.notes]


class Probes(ImportTest):
    def test_only_the_consumers_own_readiness_or_startup_probe_holds_a_deploy_back(self):
        bare = {"name": "billing"}
        for containers, has_outage in [
            ([bare], True),
            ([bare | {"livenessProbe": PROBE}, container("envoy")], True),
            ([bare | {"startupProbe": PROBE}], False),
            ([container()], False),
        ]:
            got = self.imported(manifest(workload(*containers)))
            worst = self.json("run", self.write(got.scenario))["metrics"]["latency_max_s"]
            self.assertEqual((worst > 15, ids(got)), (has_outage, ["no-readiness-probe"] * has_outage))

    def test_the_longest_initial_delay_of_any_container_counts(self):
        late = {"initialDelaySeconds": 90}
        got = self.imported(manifest(workload(container(), container("envoy", startupProbe=late))))
        self.assertEqual(got.events[0]["earliest_ready"], "90s")


class Workloads(ImportTest):
    def deploy(self, *objects):
        got = self.imported(manifest(*objects))
        return got.app["count"], got.events[0]["surge"], got.events[0]["unavailable"], ids(got)

    def test_an_argo_rollout_and_a_deployment_config(self):
        for kind, strategy, expected in [
            ("Rollout", {}, ("25%", "25%", [])),
            ("Rollout", {"canary": {"maxSurge": 1, "steps": [{"pause": {}}]}}, (1, "25%", ["assumed-pause"])),
            ("Rollout", {"blueGreen": {"activeService": "s"}}, ("100%", 0, [])),
            ("DeploymentConfig", {"type": "Rolling", "rollingParams": {"maxSurge": 3}}, (3, "25%", [])),
        ]:
            self.assertEqual(self.deploy(workload(kind=kind, strategy=strategy)), (8, *expected))

    def test_a_rollout_may_borrow_a_deployments_template(self):
        lender = workload(container(env=variables(SPRING_KAFKA_CONSUMER_GROUP_ID="g")), replicas=0)
        rollout = resource("Rollout", spec={"replicas": 5, "workloadRef": {"name": "billing"}})
        got = self.imported(manifest(lender, rollout))
        self.assertEqual((got.app["count"], got.config, got.notes), (5, {"group.id": "g"}, []))
        self.assertIn("name its file too", self.refused(manifest(rollout)))

    def test_a_statefulset_that_manages_its_pods_in_parallel(self):
        got = self.imported(manifest(workload(kind="StatefulSet", podManagementPolicy="Parallel")))
        self.assertEqual(got.events[0]["pod_management"], "parallel")

    def test_the_consumers_container_need_not_be_the_first(self):
        def reading(name, records):
            return container(name, env=variables(SPRING_KAFKA_CONSUMER_MAXPOLLRECORDS=records))

        for containers, flags, expected in [
            ([reading("audit", 1), reading("billing", 2)], [], (2, [])),
            ([reading("kafka-exporter", 1), reading("worker", 2)], [], (2, [])),
            ([reading("log-shipper", 1), container("worker")], [], (None, [])),
            ([reading("a1", 1), reading("a2", 2)], [], (1, ["several-containers"])),
            ([reading("a1", 1), reading("a2", 2)], ["--workload", "billing/a2"], (2, [])),
        ]:
            got = self.imported(manifest(workload(*containers)), *flags)
            self.assertEqual((got.config.get("max.poll.records"), ids(got)), expected)
        self.assertIn("no container", self.refused(manifest(workload()), "--workload", "billing/x"))


class Variables(ImportTest):
    def test_a_static_id_is_the_pods_name_only_if_something_makes_it_so(self):
        own_name = [{"name": "POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]
        for text, objects, expected in [
            ("${POD_NAME:local}", [workload()], ("local", ["default-instance-id"])),
            ("${POD_NAME:local}", [workload(container(env=own_name))], ("{pod}", [])),
            ("${POD_NAME:local}", [workload(container(env=variables(POD_NAME="one")))], ("one", [])),
            ("${POD_NAME:local}", [], ("{pod}", ["default-instance-id"])),
            ("${HOSTNAME:local}", [workload()], ("{pod}", [])),
            ("${HOSTNAME}", [workload(pod={"hostname": "same"})], ("host", [])),
        ]:
            got = self.imported({"a.properties": STATIC + text} | (manifest(*objects) if objects else {}))
            self.assertEqual((got.config["group.instance.id"].removesuffix("-{thread}"), ids(got)), expected)

    def test_kubernetes_does_not_fill_in_the_host_name(self):
        env = variables(SPRING_KAFKA_CONSUMER_PROPERTIES_GROUP_INSTANCE_ID="$(HOSTNAME)")
        self.assertIn("same text in every pod", self.refused(manifest(workload(container(env=env)))))

    def test_system_properties_come_from_wherever_the_jvm_gets_them(self):
        options = resource("ConfigMap", data={"JAVA_TOOL_OPTIONS": f"-Xmx1g -D{RECORDS}=1"})
        all_of_it = {"envFrom": [{"configMapRef": {"name": "billing"}}]}
        reference = {"configMapKeyRef": {"name": "billing", "key": "JAVA_TOOL_OPTIONS"}}
        launcher = variables(JDK_JAVA_OPTIONS=f"-D{RECORDS}='2'", JAVA_TOOL_OPTIONS=f"-D{RECORDS}=9")
        for fields, records in [
            (all_of_it, 1),
            ({"env": [{"name": "JAVA_TOOL_OPTIONS", "valueFrom": reference}]}, 1),
            (all_of_it | {"env": variables(JAVA_TOOL_OPTIONS="-Xmx2g")}, None),
            ({"env": launcher}, 2),
            (all_of_it | {"command": ["java", f"-D{RECORDS}=3", "-jar", "a.jar"]}, 3),
            (all_of_it | {"command": ["java", "-jar", "a.jar"], "args": [f"-D{RECORDS}=3"]}, 1),
            (all_of_it | {"command": ["sh", "-c", f"java -jar a.jar -D{RECORDS}=3"]}, 1),
        ]:
            got = self.imported(manifest(options, workload(container(**fields))))
            self.assertEqual(got.config.get("max.poll.records"), records, fields)
        got = self.imported({"a.yml": f"{RECORDS}: 5"}, "--env", f"JAVA_TOOL_OPTIONS=-D{RECORDS}=4")
        self.assertEqual(got.config["max.poll.records"], 4)


class Files(ImportTest):
    def test_a_file_counts_only_if_the_consumers_container_mounts_it(self):
        files = resource("ConfigMap", data={"application.yml": f"{RECORDS}: 1", "other": f"{RECORDS}: 2"})
        whole = {"configMap": {"name": "billing"}}
        renamed = {"configMap": {"name": "billing", "items": [{"key": "other", "path": "application.yml"}]}}
        mount = {"name": "v", "mountPath": "/config"}
        one_file = {"name": "v", "mountPath": "/config/application.yml", "subPath": "other"}
        for volume, containers, records in [
            (None, [container()], None),
            (whole, [container(), container("envoy", volumeMounts=[mount])], None),
            (whole, [container(volumeMounts=[mount])], 1),
            ({"projected": {"sources": [whole]}}, [container(volumeMounts=[mount])], 1),
            (renamed, [container(volumeMounts=[mount])], 2),
            (whole, [container(volumeMounts=[one_file])], 2),
        ]:
            pod = volume and {"volumes": [{"name": "v", **volume}]}
            got = self.imported(manifest(files, workload(*containers, pod=pod)))
            self.assertEqual(got.config.get("max.poll.records"), records)
            self.assertEqual(ids(got), ["unmounted-file"] * (records != 1))
        self.assertEqual(self.imported(manifest(files)).config["max.poll.records"], 1)


class Scalers(ImportTest):
    def test_each_trigger_keeps_its_topic_and_its_settings(self):
        first = {"topic": "a", "lagThreshold": "50", "offsetResetPolicy": "earliest"}
        second = {"topic": "b", "limitToPartitionsWithLag": "true"}
        foreign = {"topic": "c", "consumerGroup": "other"}
        got = self.imported(manifest(workload(), scaler(first, second, foreign)))
        autoscale = got.app["autoscale"]
        self.assertEqual((list(got.topics), ids(got)), (["a", "b"], ["not-modelled"]))
        self.assertEqual((autoscale["topics"], autoscale["offset_reset"]), (["a"], "earliest"))
        self.assertEqual(
            autoscale["more_triggers"], [{"topics": ["b"], "lag_threshold": 10, "limit_to_lagging": True}]
        )
        self.assertNotIn("behavior", autoscale)
        self.assertIn("one of latest, earliest", self.refused(manifest(scaler({"offsetResetPolicy": "x"}))))

    def test_a_refusal_names_the_file_of_the_setting_that_it_clashes_with(self):
        files = manifest(workload(), scaler({})) | {"c.properties": "\ngroup.id=g-${HOSTNAME}\n"}
        self.assertIn("group.id has a placeholder\n  group.id is from c.properties:2", self.refused(files))

    def test_a_behavior_with_its_policies(self):
        policies = [{"type": "Pods", "value": 1, "periodSeconds": 60}]
        behavior = {"scaleDown": {"policies": policies, "selectPolicy": "Min"}}
        advanced = {"horizontalPodAutoscalerConfig": {"behavior": behavior}}
        got = self.imported(manifest(workload(), scaler({}, advanced=advanced)))
        autoscale = got.app["autoscale"]
        self.assertEqual(autoscale["scale_down_policies"], [{"pods": 1, "period": "60s"}])
        self.assertEqual(
            (autoscale["behavior"], autoscale["scale_down_select"], got.notes), (True, "min", [])
        )


if __name__ == "__main__":
    unittest.main()
