"""Which workload is the application, and the resources of Strimzi, Argo and the HPA."""

import json
import unittest

from importing import ImportTest, sample
from test_pods import container, ids, manifest, resource, scaler, variables, workload

CONSUMER = variables(SPRING_KAFKA_CONSUMER_GROUP_ID="g")


def named(name, *containers, **fields):
    return workload(*containers, **fields) | {"metadata": {"name": name}}


class Choice(ImportTest):
    def test_a_tool_is_never_the_application(self):
        settings = resource("ConfigMap", "bus", data={"KAFKA_CFG_PROCESS_ROLES": "broker"})
        for containers, what in [
            ([container(env=variables(KAFKA_LISTENERS="x", KAFKA_GROUP_CONSUMER_MAX_SIZE=9))], "broker"),
            ([container(envFrom=[{"configMapRef": {"name": "bus"}}])], "broker"),
            ([container("kafka-jmx"), container(command=["bin/kafka-server-start.sh"])], "broker"),
            ([container(image="mirror.invalid:5000/confluentinc/cp-zookeeper:7.4.0")], "ZooKeeper"),
            ([container(image="provectuslabs/kafka-ui@sha256:00")], "user interface"),
            ([container("db", image="postgres:16"), container("backup")], "database"),
            ([container(image="debezium/connect", env=variables(GROUP_ID=1))], "Connect worker"),
        ]:
            tool = named("bus", *containers, replicas=1)
            got = self.imported(manifest(settings, tool, workload()))
            self.assertEqual(got.app["count"], 8, what)
            self.assertNotIn("several-workloads", ids(got))
            self.assertRegex(self.refused(manifest(settings, tool)), f"this is .*{what}")
        broker = named("bus", container(env=variables(KAFKA_PROCESS_ROLES="broker")))
        self.assertIn("not a consumer", self.refused(manifest(broker), "--workload", "bus"))

    def test_an_application_may_have_a_tool_beside_it_or_a_likeness_to_one(self):
        for containers in [
            [container("cache", image="redis"), container()],
            [container("bus", image="apache/kafka", env=variables(KAFKA_NODE_ID=1)), container(env=CONSUMER)],
            [container(image="shop/kafka-consumer")],
            [container(image="shop/tempo", env=CONSUMER)],
        ]:
            self.assertEqual(self.imported(manifest(workload(*containers))).app["count"], 8)

    def test_the_settings_name_their_workload(self):
        objects = manifest(named("other", container(env=CONSUMER), replicas=2), workload())
        settings = {"a.properties": "spring.application.name=billing\nspring.kafka.consumer.group-id=b"}
        got = self.imported(objects | settings)
        self.assertEqual((got.app["count"], got.config["group.id"]), (8, "b"))
        self.assertIn("chooses another: other", got.stderr)

    def test_a_brokers_settings_for_groups_are_named(self):
        broker = named("bus", container(env=variables(KAFKA_NODE_ID=1, KAFKA_GROUP_MAX_SIZE=2)))
        strimzi = resource("Kafka", spec={"kafka": {"config": {"group.max.size": 2}}})
        for each in (broker, strimzi):
            self.assertEqual(ids(self.imported(manifest(each, workload()))), ["unread-broker"])

    def test_a_workload_or_an_autoscaler_that_is_left_out_is_named(self):
        for kind, what in [("DaemonSet", "a DaemonSet"), ("deployment", "this kind of workload")]:
            self.assertIn(f"does not model {what}", self.refused(manifest(workload(kind=kind))))
        got = self.imported({"r.yaml": sample("rollout.yaml").replace("name: parcels}", "name: other}")})
        self.assertIn("HorizontalPodAutoscaler is ignored", got.stderr)

    def test_a_template_is_refused_even_if_it_is_valid_yaml(self):
        for line in ('"{{ .Values.image }}"', "{{ .Values.image }}", "{{ image }}"):
            text = sample("rollout.yaml").replace("example.invalid/parcels:3", line)
            self.assertRegex(self.refused({"t.yaml": text}), "t.yaml:19: .*helm template")
        self.imported({"t.yaml": "# from {{ .Values.image }}\n" + sample("rollout.yaml")})


class Strimzi(ImportTest):
    def partitions(self, *objects):
        got = self.imported(manifest(workload(), *objects))
        return {name: topic["partitions"] for name, topic in got.topics.items()}, ids(got)

    def test_a_topic_counts_if_the_consumer_reads_it_or_if_it_is_the_only_one(self):
        first = resource("KafkaTopic", "a", spec={"partitions": 3})
        second = resource("KafkaTopic", "other", spec={"partitions": 5, "topicName": "b_1"})
        self.assertEqual(self.partitions(first, second, scaler({"topic": "b_1"})), ({"b_1": 5}, []))
        self.assertEqual(self.partitions(first), ({"a": 3}, ["unread-topics"]))
        self.assertEqual(self.partitions(first, second), ({"events": 16}, ["unread-topics"]))
        self.assertIn(
            "spec.partitions must", self.refused(manifest(resource("KafkaTopic", spec={"partitions": 0})))
        )

    def test_a_connector_with_its_cluster(self):
        cluster = resource(
            "KafkaConnect", spec={"config": {"group.id": "w", "consumer.session.timeout.ms": 20000}}
        )
        source = resource(
            "KafkaConnector", "in", spec={"class": "FileStreamSource", "config": {"topic": "t"}}
        )
        config = {"topics": "a,b", "consumer.override.max.poll.records": 7}
        sink = resource(
            "KafkaConnector", "out", spec={"class": "FileStreamSink", "tasksMax": 4, "config": config}
        )
        got = self.imported(manifest(cluster, source, sink))
        names = ("group.id", "session.timeout.ms", "max.poll.records")
        self.assertEqual([got.config[name] for name in names], ["connect-out", 20000, 7])
        self.assertEqual((list(got.topics), got.app["count"] * got.app.get("threads", 1)), (["a", "b"], 4))
        self.assertIn("unread-import", ids(self.imported(manifest(sink))))
        self.save(manifest(cluster, sink))
        load = ("--set", "rate=30", "--set", "processing=100ms")
        self.assertRegex(self.rebalsim("check", "m.yaml", *load).stdout, "m.yaml:3: write `tasksMax: ")
        self.assertIn("it is a source", self.refused(manifest(cluster, source)))


class Argo(ImportTest):
    def steps(self, **strategy):
        got = self.imported(manifest(workload(kind="Rollout", strategy=strategy)))
        return [tuple(step.values()) for step in got.events[0].get("steps", [])]

    def test_a_canarys_steps(self):
        steps = [
            {"setWeight": 20},
            {"pause": {"duration": "1m30s"}},
            {"pause": {"duration": 10}},
            {"setWeight": 60},
        ]
        self.assertEqual(self.steps(canary={"steps": steps}), [("20%", "100s"), ("60%",)])
        scaled = [
            {"setCanaryScale": {"replicas": 1}},
            steps[0],
            {"setCanaryScale": {"matchTrafficWeight": True}},
        ]
        self.assertEqual(
            self.steps(canary={"steps": scaled, "trafficRouting": {"istio": {}}}),
            [(1, True), ("20%", True), ("100%", True, "30s")],
        )
        for step, cause in [
            ({"setWeight": 101}, "from 0 to 100"),
            ({"pause": {"duration": "1d"}}, "duration"),
        ]:
            self.assertIn(
                cause,
                self.refused(manifest(workload(kind="Rollout", strategy={"canary": {"steps": [step]}}))),
            )

    def test_blue_green(self):
        self.assertEqual(self.steps(blueGreen={"activeService": "s"}), [("100%", True, "30s")])
        preview = {"previewReplicaCount": 2, "autoPromotionSeconds": 45, "scaleDownDelaySeconds": 5}
        self.assertEqual(self.steps(blueGreen=preview), [(2, True, "45s"), ("100%", True, "5s")])

    def test_a_wait_for_a_person_is_an_assumption_that_can_be_replaced(self):
        files = manifest(
            workload(kind="Rollout", strategy={"canary": {"steps": [{"setWeight": 50}, {"pause": {}}]}})
        )
        key = "events/deploy/steps/0/pause"
        self.assertEqual(self.imported(files).assumed[key], "5m")
        got = self.imported(files, "--set", f"{key}=20s")
        self.assertEqual((got.events[0]["steps"][0]["pause"], key in got.assumed), ("20s", False))


class Hpa(ImportTest):
    def hpa(self, *metrics, **spec):
        spec = {"scaleTargetRef": {"name": "billing"}, "maxReplicas": 20, "metrics": list(metrics), **spec}
        return self.imported(manifest(workload(), resource("HorizontalPodAutoscaler", spec=spec)))

    def test_the_autoscaler_plays_its_policy(self):
        got = self.samples("rollout.yaml", "--set", "rate=2000", "--set", "processing=5ms")
        self.assertEqual(
            (got.topics["parcel.events"]["partitions"], got.app["autoscale"]["lag_threshold"]), (8, 1000)
        )
        scalings = self.json("run", self.write(got.scenario), "--set", "duration=4m", "--set", "warmup=0")[
            "scalings"
        ]
        self.assertEqual(
            [(each["at_s"], each["pods"]) for each in scalings], [(15, 5), (75, 6), (135, 7), (195, 8)]
        )

    def test_each_form_of_target(self):
        lag = {"name": "kafka_consumer_lag"}
        for kind, source, expected in [
            ("External", {"metric": lag, "target": {"type": "Value", "value": "1500000m"}}, (1500, "value")),
            ("External", {"metricName": "kafka.consumer_lag", "targetAverageValue": 40}, (40, None)),
            ("Pods", {"metric": lag, "target": {"averageValue": "1Ki"}}, (1024, None)),
        ]:
            autoscale = self.hpa({"type": kind, kind.lower(): source}).app["autoscale"]
            self.assertEqual((autoscale["lag_threshold"], autoscale.get("metric_type")), expected)
            self.assertEqual((autoscale["min"], autoscale["allow_idle"]), (1, True))

    def test_another_metric_is_named_and_only_the_bounds_hold(self):
        seconds = {
            "type": "External",
            "external": {"metric": {"name": "kafka_consumergroup_group_lag_seconds"}},
        }
        for metric, least, count in [({"type": "Resource"}, 10, 10), (seconds, 2, 8)]:
            got = self.hpa(metric, minReplicas=least)
            self.assertEqual((got.app["count"], "autoscale" in got.app), (count, False))
            self.assertIn("without a metric of lag", got.stderr)
        self.assertEqual(self.hpa({"type": "Resource"}, minReplicas=2, maxReplicas=5).app["count"], 5)

    def test_fixes_name_the_fields_of_these_resources(self):
        self.save({"r.yaml": sample("rollout.yaml").replace("partitions: 8", "partitions: 2")})
        flags = ("--set", "rate=30", "--set", "processing=100ms", "--json")
        findings = json.loads(self.rebalsim("check", "r.yaml", *flags, status=1).stdout)["findings"]
        self.assertIn("r.yaml:52: write `partitions: ", " ".join(each["fix"] for each in findings))


if __name__ == "__main__":
    unittest.main()
