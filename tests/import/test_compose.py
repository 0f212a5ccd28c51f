"""Compose files, by the rules of the Compose Specification."""

import json
import unittest

from importing import ImportTest, sample

GROUP = "SPRING_KAFKA_CONSUMER_GROUP_ID"
RECORDS = "SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS"
INSTANCE = "SPRING_KAFKA_CONSUMER_PROPERTIES_GROUP_INSTANCE_ID"


def compose(name="compose.yml", others=None, **service):
    app = {"image": "shop/app", "environment": {GROUP: "g"}, **service}
    return {name: json.dumps({"services": {**(others or {}), "app": app}}, indent=1)}


def ids(got):
    return [id for _, id in got.notes]


class ComposeTest(ImportTest):
    def records(self, files, *flags):
        return self.imported(files, *flags).config.get("max.poll.records")


class Variables(ComposeTest):
    def test_the_application_among_its_tools(self):
        got = self.samples("compose.yml")
        self.assertEqual((got.config, got.notes), ({"group.id": "invoices", "max.poll.records": 200}, []))
        self.assertEqual((got.app["count"], got.events[0]["grace"]), (3, "90s"))

    def test_every_way_to_write_a_setting(self):
        key = "spring.kafka.consumer.max-poll-records"
        self.save({"a.env": f"{RECORDS}=1\n", "b.env": f"N=2\n{RECORDS}=${{N}}\n", "a.yml": f"{key}: 7"})
        for service, records in [
            ({"environment": [f"{RECORDS}=5"]}, 5),
            ({"environment": {key: 6}}, 6),
            ({"env_file": "a.env"}, 1),
            ({"env_file": ["a.env", {"path": "./b.env"}, {"path": "none.env", "required": False}]}, 2),
            ({"env_file": "a.env", "environment": {RECORDS: 3}}, 3),
            ({"command": f"java -jar a.jar --{key}=4 --x=$UNSET", "environment": {RECORDS: 3}}, 4),
            ({"volumes": ["data:/data", "./a.yml:/config/application.yml:ro"]}, 7),
        ]:
            got = self.imported(compose(**service))
            self.assertEqual((got.config["max.poll.records"], got.notes), (records, []), service)

    def test_a_config_is_read_and_a_mounted_folder_is_named(self):
        (self.folder / "config").mkdir()
        self.save({"config/application.yml": "spring.kafka.consumer.max-poll-records: 7"})
        self.assertEqual(ids(self.imported(compose(volumes=["./config:/app/config"]))), ["unread-import"])
        project = json.loads(compose(configs=[{"source": "c", "target": "/application.yml"}])["compose.yml"])
        project["configs"] = {"c": {"file": "config/application.yml"}}
        self.assertEqual(self.records({"compose.yml": json.dumps(project)}), 7)

    def test_interpolation(self):
        self.save({".env": f"SET=1\nEMPTY=\n{RECORDS}=8\n"})
        for text, records in [
            ("$SET", 1),
            ("${SET:-2}0", 10),
            ("${EMPTY:-2}", 2),
            ("${EMPTY-2}3", 3),
            ("${UNSET:-${NOR_THIS:-4}}", 4),
            ("${SET:+5}", 5),
            ("${SET:?needed}", 1),
            ("$${IN_THE_APPLICATION:6}", 6),
            (None, 8),
            ("${UNSET}", None),
        ]:
            self.assertEqual(self.records(compose(environment={RECORDS: text})), records, text)
        files = compose(environment={RECORDS: "$SET"})
        self.assertEqual(self.records(files | {"prod.env": "SET=7"}), 7)
        self.assertEqual(self.records(files, "--env", "SET=9"), 9)

    def test_dot_env_does_not_reach_the_container_by_itself(self):
        got = self.imported(compose() | {".env": f"{RECORDS}=8"})
        self.assertEqual((got.config, ids(got)), ({"group.id": "g"}, ["ignored-key"]))

    def test_without_an_application_a_file_of_variables_is_still_the_consumers(self):
        files = {"compose.yml": "services: {k: {image: bitnami/kafka}}", ".env": f"{RECORDS}=8"}
        self.assertEqual(self.records(files), 8)

    def test_only_an_escaped_host_name_is_each_containers_own(self):
        self.save({"a.env": f"{INSTANCE}='${{HOSTNAME}}'"})
        for service, instance, notes in [
            ({"environment": {INSTANCE: "$${HOSTNAME}"}}, "{pod}", []),
            ({"env_file": "a.env"}, "{pod}", []),
            ({"environment": {INSTANCE: "${HOSTNAME}"}}, "host", ["default-instance-id"]),
            ({"environment": {INSTANCE: "a-{{.Task.Slot}}"}}, "a-{name}", []),
        ]:
            got = self.imported(compose(**service))
            self.assertEqual(
                (got.config["group.instance.id"].removesuffix("-{thread}"), ids(got)), (instance, notes)
            )


class Layers(ComposeTest):
    def test_a_service_of_an_inactive_profile_loses_to_its_equal(self):
        files = compose(others={"debug": {"build": ".", "profiles": ["x"], "environment": {GROUP: "d"}}})
        self.assertEqual(self.imported(files).config["group.id"], "g")
        for flags in [("--env", "COMPOSE_PROFILES=w,x"), ("--workload", "debug")]:
            self.assertEqual(self.imported(files, *flags).config["group.id"], "d")

    def test_a_later_file_adds_to_an_earlier_unless_a_tag_says_otherwise(self):
        base = compose(environment=[f"{GROUP}=g", f"{RECORDS}=1"], scale=2)
        for text, config, count in [
            (f"environment: {{{RECORDS}: 2}}", {"group.id": "g", "max.poll.records": 2}, 2),
            (f"environment: !override {{{RECORDS}: 2}}", {"max.poll.records": 2}, 2),
            (f"environment: {{{RECORDS}: !reset null}}\n    scale: !reset null", {"group.id": "g"}, 1),
        ]:
            got = self.imported({"compose.override.yml": f"services:\n  app:\n    {text}"} | base)
            self.assertEqual((got.config, got.app["count"]), (config, count))
        self.assertIn("also reads compose.override.yml", self.imported(base).stderr)

    def test_extends_takes_its_paths_from_its_own_file(self):
        (self.folder / "common").mkdir()
        self.save({"common/base.yml": "services: {base: {env_file: a.env}}", "common/a.env": f"{RECORDS}=4"})
        self.assertEqual(self.records(compose(extends={"file": "common/base.yml", "service": "base"})), 4)
        self.assertIn("circle", self.refused(compose(extends="app")))
        self.assertIn("names no service", self.refused(compose(extends="none")))

    def test_an_applications_own_key_services_is_not_compose(self):
        text = "services: {mail: {environment: test}}\nspring.kafka.consumer.group-id: g"
        self.assertEqual(self.imported({"application.yml": text}).events, [])


class Lifecycle(ComposeTest):
    def test_deploys(self):
        names = ("strategy", "surge", "unavailable", "grace")
        for service, expected in [
            ({}, ["recreate", None, None, "10s"]),
            ({"deploy": {"update_config": {"parallelism": 2}}}, ["rolling", 0, 2, "10s"]),
            ({"deploy": {"update_config": {"order": "start-first"}}}, ["rolling", 1, 0, "10s"]),
        ]:
            self.assertEqual(
                [self.imported(compose(**service)).events[0].get(name) for name in names], expected
            )

    def test_nothing_restarts_unless_it_is_told_to(self):
        for service, restarts in [({}, False), ({"restart": "no"}, False), ({"restart": "always"}, True)]:
            got = self.imported(compose(environment={"KAFKA_GROUP_ID": "g"}, **service))
            self.assertEqual("restart_after" in got.app, restarts)
        # Spring stops only its container after a fatal error, so Docker sees nothing to restart.
        self.assertNotIn("restart_after", self.imported(compose(restart="always")).app)

    def test_what_compose_refuses(self):
        for service, cause in [
            ({"scale": 2, "container_name": "one"}, "container_name"),
            ({"scale": 2, "deploy": {"replicas": 3}}, "differs"),
            ({"scale": "many"}, "scale must be a whole number"),
            ({"stop_grace_period": "30"}, "with its units"),
        ]:
            self.assertRegex(self.refused(compose(**service)), rf"compose.yml:\d+: .*{cause}")

    def test_fixes_are_in_the_files_own_form(self):
        text = sample("compose.yml").replace("200", "5000")
        listed = compose(environment=[f"{RECORDS}=5000"], scale=3)["compose.yml"]
        for content, fix in [(text, f':29: write `{RECORDS}: "'), (listed, f":6: write `- {RECORDS}=")]:
            self.save({"compose.yml": content})
            flags = ("--set", "processing=100ms", "--set", "rate=5", "--json")
            done = self.rebalsim("check", "compose.yml", *flags, status=1)
            self.assertIn(
                "compose.yml" + fix, " ".join(each["fix"] for each in json.loads(done.stdout)["findings"])
            )


class Guards(ComposeTest):
    def test_no_secret_is_shown(self):
        self.save({".env": "DB_PASSWORD=hunter2hunter2\nALIAS=${DB_PASSWORD}\n"})
        for text in ("${DB_PASSWORD}", "g-${ALIAS}", "hunter2hunter2", "${API_TOKEN:-hunter2hunter2}"):
            others = {"hunter2hunter2": {"build": ".", "environment": ["KAFKA_X=1"], "env_file": "$ALIAS"}}
            got = self.imported(compose(others=others, environment={GROUP: text, RECORDS: 5}))
            self.assertNotIn("hunter2", got.stderr + json.dumps(got.scenario))

    def test_limits(self):
        doubling = "A0=x\n" + "".join(f"A{i + 1}=$A{i}$A{i}\n" for i in range(60))
        self.assertIsNone(self.records(compose(environment={RECORDS: "$A60"}) | {".env": doubling}))
        many = {f"s{i}": {"image": "x"} for i in range(1000)}
        self.assertIn("limit of 1000", self.refused(compose(others=many)))
        references = {f"V{i}": "${X:-}" * 1000 for i in range(21)}
        self.assertIn("limit of 20000", self.refused(compose(environment=references)))

    def test_only_a_regular_file_is_opened(self):
        (self.folder / "folder.env").mkdir()
        self.assertEqual(
            ids(self.imported(compose(env_file=["folder.env", "none.env"]))), ["unread-import"] * 2
        )


if __name__ == "__main__":
    unittest.main()
