"""`check` on a folder: the search, the pairing, the team's file and SARIF.

Most cases are about which files make a service. Those give `--set duration=0`, which every service refuses
once it has been found and read, so nothing is simulated. With SARIF_SCHEMA set to the path of OASIS's schema,
and jsonschema installed, every SARIF document is also validated against it.
"""

import json
import os
import unittest
from pathlib import Path

from support import ROOT, ProgramTest, sets

MAIN = "src/main/resources"
QUICK = sets("count=1", "partitions=1", "rate=1", "processing=1ms")


def plain(group="g", more=""):
    return f"group.id={group}\nauto.offset.reset=earliest\n{more}"


def spring(group="g", more=""):
    return f"spring:\n  kafka:\n    consumer:\n      group-id: {group}\n{more}"


def workload(name, image=None, container="", replicas=2):
    return (
        f"apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {name}\nspec:\n  replicas: {replicas}\n"
        f"  template:\n    spec:\n      containers:\n        - name: main\n"
        f"          image: {image or name}:1\n{container}"
    )


def variables(**values):
    return "          env:\n" + "".join(
        f"            - name: {k}\n              value: '{v}'\n" for k, v in values.items()
    )


def config_map(name, key="A", value="b"):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  {key}: '{value}'\n"


def env_from(name):
    return f"          envFrom:\n            - configMapRef: {{name: {name}}}\n"


class FolderTest(ProgramTest):
    def tree(self, files):
        for name, text in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def found(self, files, folder="."):
        """The files of each service by its name. `self.skipped` gets the reasons for the rest."""
        self.tree(files)
        report = self.json("check", folder, *sets("duration=0"), status=2)
        self.skipped = {item["path"]: item["reason"] for item in report["skipped"]}
        self.errors = {service["name"]: service["error"] for service in report["services"]}
        return {service["name"]: service["files"] for service in report["services"]}


class Search(FolderTest):
    def test_the_build_file_names_the_broker_that_no_key_names(self):
        files = {}
        for broker in ["rabbit", "kafka"]:
            files[f"{broker}/pom.xml"] = f"<artifactId>spring-cloud-stream-binder-{broker}</artifactId>"
            files[f"{broker}/{MAIN}/application.properties"] = "spring.cloud.stream.bindings.input.group=g"
        self.assertEqual(list(self.found(files)), ["kafka"])
        self.assertEqual(list(self.skipped), [f"rabbit/{MAIN}/application.properties"])

    def test_a_stray_manifest_among_loose_services_is_named_once(self):
        self.tree({"a/one.properties": plain(), "a/two.properties": plain(), "a/web.yaml": workload("web")})
        report = self.json("check", ".", "--service", "one", *QUICK)
        self.assertNotIn("unpaired-manifest", [each["id"] for each in report["findings"]])
        self.found({})
        self.assertIn("named after none of the services", self.skipped["a/web.yaml"])

    def test_a_maven_monorepo_with_its_manifests_apart(self):
        orders, billing = f"orders-service/{MAIN}/application.yml", f"billing/{MAIN}/application.properties"
        found = self.found(
            {
                "pom.xml": "",
                "orders-service/pom.xml": "",
                orders: spring(),
                "orders-service/target/classes/application.yml": spring(),
                "orders-service/src/test/resources/application.yml": spring(),
                "billing/pom.xml": "",
                billing: "spring.application.name=invoices\nspring.kafka.consumer.group-id=b\n",
                f"web/{MAIN}/application.yml": "server:\n  port: 80\n",
                "tools/producer.properties": "bootstrap.servers=k:9092\nacks=all\n",
                "node_modules/x/consumer.properties": plain(),
                "k8s/a.yaml": workload("orders", container=env_from("shared")),
                "k8s/b.yaml": workload("back-office", image="registry.example/team/invoices"),
                "k8s/web.yaml": workload("web"),
                "k8s/shared.yaml": config_map("shared"),
                "k8s/kafka.yaml": workload("kafka", image="apache/kafka"),
            }
        )
        self.assertEqual(
            found,
            {"billing": [billing, "k8s/b.yaml"], "orders-service": [orders, "k8s/a.yaml", "k8s/shared.yaml"]},
        )
        self.assertEqual(self.skipped["orders-service/target/"], "build output")
        self.assertEqual(self.skipped["node_modules/"], "vendored code")
        self.assertEqual(self.skipped["orders-service/src/test/resources/application.yml"], "for tests")
        self.assertLessEqual(
            {"tools/producer.properties", "k8s/web.yaml", "k8s/kafka.yaml"}, set(self.skipped)
        )

    def test_copies_of_one_project_keep_their_own_files(self):
        names = ["application.yml", "k8s/deployment.yaml", "k8s/map.yaml"]
        texts = [spring(), workload("b", container=env_from("map")), config_map("map")]
        found = self.found({f"{home}/{name}": text for home in "abc" for name, text in zip(names, texts)})
        self.assertEqual(found, {home: [f"{home}/{name}" for name in names] for home in "abc"})

    def test_each_environment_and_each_idle_profile_is_a_service(self):
        found = self.found(
            {
                "orders/application.yml": spring(),
                **{f"orders/application-{name}.yml": spring(name) for name in ["dev", "prod", "eu"]},
                "deploy/prod/orders.yaml": workload(
                    "orders", container=variables(SPRING_PROFILES_ACTIVE="prod")
                ),
                "deploy/staging/orders.yaml": workload("orders"),
            }
        )
        base = "orders/application.yml"
        self.assertEqual(
            found.pop("orders@prod"), [base, "orders/application-prod.yml", "deploy/prod/orders.yaml"]
        )
        self.assertEqual(found.pop("orders@staging"), [base, "deploy/staging/orders.yaml"])
        self.assertEqual(
            {name: files[1] for name, files in found.items()}, {"orders@prod@eu": "orders/application-eu.yml"}
        )
        self.assertEqual(self.skipped["orders/application-dev.yml"], "its profile is not active")

    def test_a_compose_service_is_paired_by_its_build_or_stands_alone(self):
        compose = (
            "services:\n  one:\n    build: ./orders\n  two:\n    image: acme/two\n    env_file: two.env\n"
            "  broker:\n    image: apache/kafka\n"
        )
        found = self.found(
            {
                "orders/application.yml": spring(),
                "compose.yml": compose,
                "two.env": "SPRING_KAFKA_CONSUMER_GROUP_ID=t\n",
            }
        )
        self.assertEqual(
            found, {"orders": ["orders/application.yml", "compose.yml"], "two": ["compose.yml", "two.env"]}
        )

    def test_files_that_spring_reads_together_stay_together(self):
        found = self.found(
            {
                f"a/{MAIN}/application.yml": "spring.config.import: classpath:kafka.yml\n",
                f"a/{MAIN}/kafka.yml": spring(),
                "config-repo/application.yml": spring(),
                "config-repo/b.yml": spring("b"),
                "config-repo/b-prod.yml": spring("p"),
            }
        )
        shared = ["config-repo/application.yml", "config-repo/b.yml"]
        self.assertEqual(found.pop("a"), [f"a/{MAIN}/application.yml", f"a/{MAIN}/kafka.yml"])
        self.assertEqual(found, {"b": shared, "b@prod": [*shared, "config-repo/b-prod.yml"]})

    def test_a_topic_comes_without_another_workload(self):
        topic = "apiVersion: kafka.strimzi.io/v1\n"
        topic += "kind: KafkaTopic\nmetadata: {name: %s}\nspec: {partitions: 4}\n"
        found = self.found(
            {
                "a/application.yml": spring() + "topics: [paid, sent]\n",
                "k8s/paid.yaml": topic % "paid",
                "k8s/other.yaml": topic % "other",
                "k8s/web.yaml": topic % "sent" + "---\n" + workload("web"),
            }
        )
        self.assertEqual(found, {"a": ["a/application.yml", "k8s/paid.yaml"]})

    def test_a_project_may_have_a_name_that_says_nothing(self):
        one = {"one/app/application.yml": spring(), "one/k8s/shop.yaml": workload("shop")}
        self.assertEqual(self.found(one, "one"), {"app": ["app/application.yml", "k8s/shop.yaml"]})
        homes = {"consumer": "x", "billing": "y"}
        self.tree({f"two/{home}/application.yml": spring() for home in homes})
        found = self.found({f"two/{home}/d.yaml": workload(name) for home, name in homes.items()}, "two")
        self.assertEqual(found, {home: [f"{home}/application.yml", f"{home}/d.yaml"] for home in homes})

    def test_a_workload_that_suits_two_services_is_given_to_neither(self):
        files = {f"{home}/orders/consumer.properties": plain() for home in "ab"}
        found = self.found(files | {"k8s/orders.yaml": workload("orders")})
        self.assertEqual([len(files) for files in found.values()], [1, 1])

    def test_a_connector_gets_its_workers_settings(self):
        files = ["worker.properties", "connector.json"]
        samples = ROOT / "tests" / "import" / "samples"
        found = self.found({f"sink/{name}": (samples / name).read_text() for name in files})
        self.assertEqual(found, {"sink": [f"sink/{name}" for name in files]})

    def test_equal_names_are_told_apart(self):
        found = self.found({"a/orders/consumer.properties": plain(), "b/orders/consumer.properties": plain()})
        self.assertEqual(set(found), {"orders@a/orders", "orders@b/orders"})

    def test_no_link_is_followed_out_and_no_pipe_is_opened(self):
        self.tree({"outside/consumer.properties": plain(), "in/a/consumer.properties": plain()})
        inside = self.folder / "in"
        (inside / "folder").symlink_to("../outside")
        (inside / "file.properties").symlink_to("../outside/consumer.properties")
        (inside / "loop").symlink_to(".")
        os.mkfifo(inside / "pipe.yml")
        compose = "services:\n  b:\n    image: b\n    env_file: ../outside/b.env\n"
        found = self.found(
            {"in/compose.yml": compose, "outside/b.env": "SPRING_KAFKA_CONSUMER_GROUP_ID=b\n"}, "in"
        )
        self.assertEqual(list(found), ["a"])
        self.assertEqual(self.skipped["folder/"], "a link out of the checked folder")
        self.assertEqual(self.skipped["file.properties"], "a link out of the checked folder")
        self.assertEqual(self.skipped["pipe.yml"], "not a regular file")

    def test_a_folder_without_a_consumer_is_refused(self):
        self.tree({"k8s/web.yaml": workload("web")})
        self.assertIn("found no settings of a Kafka consumer", self.rebalsim("check", ".", status=2).stderr)
        self.rebalsim("check", "k8s/web.yaml", status=2)


class Kustomize(FolderTest):
    def test_a_fix_to_a_generated_variable_is_in_the_generators_syntax(self):
        line = "KAFKA_SESSION_TIMEOUT_MS="
        self.tree({"d.yaml": workload("a", container=env_from("c")), "a.env": line + "200000"})
        for source, fix in [
            (f"literals: [{line}200000]", f"kustomization.yaml:2: write `- {line}45000`"),
            ("envs: [a.env]", f"a.env:1: write `{line}45000`"),
        ]:
            self.tree(
                {"kustomization.yaml": f"resources: [d.yaml]\nconfigMapGenerator: [{{name: c, {source}}}]"}
            )
            findings = self.json("check", "kustomization.yaml", *QUICK)["findings"]
            self.assertIn(fix, [each["fix"] for each in findings])

    RECORDS = "SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS"

    def setUp(self):
        super().setUp()
        container = env_from("map") + variables(SPRING_KAFKA_CONSUMER_GROUP_ID="g", **{self.RECORDS: 100})
        self.tree(
            {
                "k8s/base/deployment.yaml": workload("orders", container=container),
                "k8s/base/kustomization.yaml": "namePrefix: a-\nresources: [deployment.yaml]\n"
                "configMapGenerator:\n  - name: map\n    literals: [SPRING_KAFKA_LISTENER_CONCURRENCY=2]\n",
            }
        )

    def overlay(self, text, name="prod"):
        self.tree({f"k8s/overlays/{name}/kustomization.yaml": "resources: [../../base]\n" + text})
        return f"k8s/overlays/{name}/kustomization.yaml"

    def test_each_overlay_is_a_service_and_its_base_is_none(self):
        self.overlay("")
        self.overlay("", "eu")
        found = self.found({})
        self.assertEqual(set(found), {"orders@eu", "orders@prod"})
        self.assertIn("k8s/base/deployment.yaml", found["orders@eu"])

    def test_patches_generators_and_replicas_are_applied(self):
        self.tree(
            {
                "k8s/overlays/prod/patch.yaml": workload(
                    "orders", container=variables(**{self.RECORDS: 7}), replicas=5
                ),
                "k8s/overlays/prod/more.env": "# threads\nSPRING_KAFKA_LISTENER_CONCURRENCY=4\n",
                "k8s/part/kustomization.yaml": "kind: Component\nreplicas: [{name: orders, count: 8}]\n",
            }
        )
        target = "patches:\n  - target: {kind: Deployment, name: 'a-ord.*'}\n    patch: |\n"
        for text, wanted in {
            "": (2, 2, 100),
            "replicas: [{name: a-orders, count: 6}]\n": (6, 2, 100),
            "patchesStrategicMerge: [patch.yaml]\n": (5, 2, 7),
            "patches: [{path: patch.yaml}]\nreplicas: [{name: orders, count: 3}]\n": (3, 2, 7),
            "components: [../../part]\n": (8, 2, 100),
            "configMapGenerator: [{name: map, behavior: merge, envs: [more.env]}]\n": (2, 4, 100),
            target
            + "      - {op: replace, path: /spec/template/spec/containers/0/env/1/value, value: '9'}\n": (
                2,
                2,
                9,
            ),
            target + "      - {op: remove, path: /spec/template/spec/containers/0/env/1}\n": (2, 2, None),
            target + "      kind: Deployment\n      metadata: {name: any}\n"
            "      spec: {template: {spec: {containers: [{name: main, env: "
            f"[{{name: {self.RECORDS}, $patch: delete}}]" + "}]}}}\n": (2, 2, None),
        }.items():
            with self.subTest(text):
                done = self.rebalsim("import", self.overlay(text))
                app = json.loads(done.stdout)["consumers"]["app"]
                self.assertEqual(
                    (app["count"], app["threads"], app["config"].get("max.poll.records")), wanted
                )
                self.assertNotIn("unapplied-kustomize", done.stderr)

    def test_what_is_not_applied_is_named_and_a_cycle_is_refused(self):
        for text in ["components: ['https://u:hunter2@example.org/x']\n", "replacements: [{path: r.yaml}]\n"]:
            warnings = self.rebalsim("import", self.overlay(text)).stderr
            self.assertRegex(warnings, r"kustomization.yaml:2: .*\[unapplied-kustomize\]")
            self.assertNotIn("hunter2", warnings)
        self.assertIn(
            "include each other", self.rebalsim("import", self.overlay("bases: [.]\n"), status=2).stderr
        )


class Reports(FolderTest):
    def setUp(self):
        super().setUp()
        (self.folder / ".git").mkdir()
        self.tree(
            {
                "apps/a/consumer.properties": plain(more="sasl.jaas.config=hunter2\n"),
                "apps/b c/consumer.properties": plain(
                    more="session.timeout.ms=9000\nheartbeat.interval.ms=9000\n"
                ),
            }
        )

    def sarif(self, *arguments, status):
        document = json.loads(
            self.rebalsim("check", *arguments, *QUICK, "--format", "sarif", status=status).stdout
        )
        if "SARIF_SCHEMA" in os.environ:
            import jsonschema

            jsonschema.validate(document, json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text()))
        self.assertEqual(document["version"], "2.1.0")
        (self.run_,) = document["runs"]
        results = {}
        for result in self.run_["results"]:
            self.assertEqual(
                self.run_["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], result["ruleId"]
            )
            place = result["locations"][0]["physicalLocation"]
            results[result["ruleId"]] = (
                result["level"],
                place["artifactLocation"]["uri"],
                place["region"]["startLine"],
            )
        return results

    def test_the_worst_comes_first_and_an_unreadable_service_stops_no_other(self):
        self.tree({"apps/z/application.yml": "spring:\n  kafka: [\n"})
        one, four = (
            self.rebalsim("check", ".", *QUICK, "--jobs", n, "--out", f"out/{n}", status=2) for n in (1, 4)
        )
        self.assertEqual(one.stderr, four.stderr)
        self.assertEqual(one.stdout.split("== Skipped")[0], four.stdout.split("== Skipped")[0])
        self.assertIn("3/3", one.stderr)
        self.assertRegex(one.stdout, r"z +NOT CHECKED\s+b c +1 error.*\n *a +no errors")
        report = json.loads((self.folder / "out/1/check.json").read_text())
        self.assertEqual(
            [(s["name"], s["passes"]) for s in report["services"]],
            [("z", False), ("b c", False), ("a", True)],
        )
        self.assertFalse(report["passes"])
        self.assertNotIn(b"hunter2", b"".join(self.files("out/1").values()))

    def test_sarif_has_the_line_to_change_from_the_root(self):
        wanted = ("error", "apps/b%20c/consumer.properties", 4)
        self.assertEqual(
            self.sarif(self.folder / "apps/b c/consumer.properties", status=1)["client-refuses"], wanted
        )
        self.tree({"apps/z/application.yml": "a: b\nspring: kafka: c\n"})
        results = self.sarif("apps", status=2)
        self.assertEqual(results["client-refuses"], wanted)
        self.assertEqual(results["not-checked"], ("error", "apps/z/application.yml", 2))
        self.assertFalse(self.run_["invocations"][0]["executionSuccessful"])

    def test_an_accepted_finding_fails_nothing_and_a_stale_entry_is_reported(self):
        self.tree(
            {
                ".rebalsim.yml": "\ufeffaccept:\r\n"
                "  - {finding: client-refuses, service: b c, reason: known}\r\n"
                "  - {finding: long-session, reason: old}\r\n"
            }
        )
        results = self.sarif(".", status=0)
        self.assertEqual(results["stale-entry"], ("warning", ".rebalsim.yml", 3))
        suppressed = [
            (r["ruleId"], r["suppressions"][0]["justification"])
            for r in self.run_["results"]
            if "suppressions" in r
        ]
        self.assertEqual(suppressed, [("client-refuses", "known")])

    def test_the_teams_traffic_is_played_and_a_mistyped_name_fails(self):
        self.tree(
            {
                ".rebalsim.yml": "exclude: [apps/b*]\nservices:\n  a: {set: {rate: 2}}\n"
                "  '*': {set: {rate: 1, count: 1, partitions: 1, processing: 100ms}}\n"
                "  aa: {set: {rate: 3}}\n"
            }
        )
        report = self.json("check", ".", status=1)
        (service,) = report["services"]
        self.assertTrue(service["passes"])
        self.assertAlmostEqual(service["margins"]["busiest_load"], 0.2, delta=0.02)
        stale = report["findings"][-1]
        self.assertEqual((stale["id"], stale["severity"], stale["line"]), ("stale-entry", "error", 5))

    def test_a_chart_is_named_and_not_read(self):
        self.tree(
            {"charts/a/Chart.yaml": "name: a\n", "charts/a/templates/d.yaml": workload("{{ .Values.name }}")}
        )
        report = self.json("check", ".", "--service", "a", *QUICK)
        self.assertIn(
            ("unpaired-manifest", "charts/a/Chart.yaml"), [(f["id"], f["file"]) for f in report["findings"]]
        )


class TeamFile(FolderTest):
    def test_a_mistake_is_refused_with_its_line(self):
        self.tree({"a/consumer.properties": plain()})
        for text, message in {
            "acept: []\n": ':1: unknown key "acept"',
            "services:\n  a:\n    rate: 5\n": "traffic goes under set",
            "services:\n  a:\n    set: {rat: 5}\n": ".rebalsim.yml:3: ",
            "services:\n  a:\n    set:\n      rate: fast\n": ".rebalsim.yml:4: ",
            "services:\n  a: {}\n  a: {}\n": ":3: the key on this line is given twice",
            "services:\n  a: {files: [../x.yml]}\n": ":2: files takes paths inside the repository",
            "services:\n  a: {files: [a/consumer.properties, x.yml]}\n": ":2: the repository has no",
            "services:\n  a: {set: {rate: {csv: ../r.csv}}}\n": ":2: a CSV of rates must be",
            "accept:\n  - finding: long-session\n": ":2: an accepted finding needs a reason",
            "accept:\n  - {finding: long-sesion, reason: r}\n": ':2: unknown id "long-sesion"',
        }.items():
            with self.subTest(text):
                self.tree({".rebalsim.yml": text})
                self.assertIn(message, self.rebalsim("check", ".", status=2).stderr)

    def test_a_csv_of_rates_lies_beside_the_teams_file(self):
        team = "services:\n  a: {set: {rate: {csv: r.csv}, processing: 100ms, count: 1, partitions: 1}}\n"
        self.tree({"in/.rebalsim.yml": team, "in/r.csv": "time,rate\n00:00,3\n00:10,3\n"})
        self.tree({"in/a/consumer.properties": plain()})
        (service,) = self.json("check", "in/a")["services"]
        self.assertAlmostEqual(service["margins"]["busiest_load"], 0.3, delta=0.03)

    def test_listed_files_make_a_service_and_no_other(self):
        found = self.found(
            {
                ".rebalsim.yml": "include: [build]\nservices:\n"
                "  mine: {files: [a/application.yml, all.yaml], workload: y}\n",
                "a/application.yml": spring(),
                "build/b.properties": plain(),
                "all.yaml": workload("x") + "---\n" + workload("y"),
            }
        )
        self.assertEqual(found, {"b": ["build/b.properties"], "mine": ["a/application.yml", "all.yaml"]})


if __name__ == "__main__":
    unittest.main()
