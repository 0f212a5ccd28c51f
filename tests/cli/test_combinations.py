"""Studies and overrides on scenarios whose size, traffic or settings are not plain."""

import unittest

from support import NO_PICTURES, ProgramTest, sets

AUTOSCALE = {"min": 1, "max": 50, "lag_threshold": 100}
SCALE = {"at": "10s", "do": "scale", "who": "app", "count": 4}
GROW = {"at": "10s", "do": "add_partitions", "topic": "t", "partitions": 4}
DEPLOY = {"at": "20s", "do": "deploy", "who": "app", "startup": "10s"}


def service(*events, topic=None, **entry):
    """One pod cannot keep up with it, and four can."""
    config = {"auto.offset.reset": "earliest", **entry.pop("config", {})}
    return {
        "duration": "2m",
        "topics": {"t": {"partitions": 4, "rate": 4, **(topic or {})}},
        "consumers": {"app": {"count": 4, "processing": "400ms", "config": config, **entry}},
        "events": list(events),
    }


class LargestSize(ProgramTest):
    """Each comes to four pods on four partitions, so a study finds what it finds for those."""

    COSTLY = True

    GROWING = (
        service(count=1, autoscale=AUTOSCALE),
        service(SCALE, count=1),
        service(GROW, topic={"partitions": 2, "weights": [1, 1, 1, 1]}),
        service(GROW, count=1, autoscale=AUTOSCALE, topic={"partitions": 2}),
    )

    def drills(self, scenario):
        drills = self.json("protocols", self.write(scenario), "--runs", 1)["drills"]
        return [[case["metrics"]["unowned_partition_s"] for case in drill["cases"]] for drill in drills]

    def test_protocols(self):
        for scenario in self.GROWING[:3]:
            plain = service(topic={**scenario["topics"]["t"], "partitions": 4})
            self.assertEqual(self.drills(scenario), self.drills(plain))

    def test_protocols_plays_the_peak_of_a_curve(self):
        curve = {**service(topic={"rate": {"steps": [["0s", 0], ["1h", 4]]}}), "duration": "2h"}
        said = self.rebalsim("protocols", self.write(curve), "--runs", 1).stdout
        self.assertIn("  Traffic stays at its busiest five minutes.\n", said)
        plain = self.rebalsim("protocols", self.write(service()), "--runs", 1).stdout
        self.assertEqual(said[said.index("A deploy") :], plain[plain.index("A deploy") :])

    def test_check(self):
        """All but the second are still behind when their two minutes end."""
        for scenario in self.GROWING:
            result = self.json("check", self.write(scenario), status=int(scenario is not self.GROWING[1]))
            self.assertAlmostEqual(result["margins"]["highest_rate"], 10, delta=0.2)
            self.assertNotIn("idle-consumers", [finding["id"] for finding in result["findings"]])

    def test_hunt(self):
        for scenario in self.GROWING:
            said = self.rebalsim("hunt", self.write(scenario), "--runs", 2).stdout
            self.assertIn("as many as the scenario can come to", said)
            self.assertNotIn("falls behind", said)

    def test_plan_does_not_size_what_an_autoscaler_sizes(self):
        plan = ["plan", self.write(self.GROWING[0]), "--slo", "duplicates<=0", "--runs", 1, "--find"]
        for key in ("count", "consumers/app/count"):
            self.assertIn("--set autoscale=null", self.rebalsim(*plan, f"{key}=1:4", status=2).stderr)
        self.assertEqual(self.json(*plan, "count=1:4", *sets("autoscale=null"))["feasible"], [[2, 4]])

    def test_check_gives_the_same_for_any_jobs(self):
        name = self.write(service(DEPLOY))
        self.assertEqual(self.json("check", name, "--jobs", 1), self.json("check", name, "--jobs", 8))


class Advice(ProgramTest):
    COSTLY = True

    def test_static_ids_in_a_rolling_deploy_are_not_what_static_means(self):
        name = self.write(service(DEPLOY, config={"group.instance.id": "{name}"}))
        result = self.json("protocols", name, "--runs", 1)
        needs = {option["name"]: " ".join(option["needs"]) for option in result["options"]}
        self.assertIn("StatefulSet", needs["static"])
        self.assertIn("UnreleasedInstanceIdException", needs["KIP-848"])
        cases = {case["label"]: case["metrics"] for case in result["drills"][0]["cases"]}
        self.assertEqual(cases["static"]["fatal_errors"]["mean"], 0)
        self.assertGreater(cases["KIP-848"]["fatal_errors"]["mean"], 0)

    def test_a_deploy_that_never_ends_has_no_recovery_time(self):
        config = {"group.instance.id": "{name}", "group.protocol": "consumer"}
        scenario = service(DEPLOY, config=config, processing="1ms")
        drills = self.json("check", self.write(scenario), status=1)["drills"]
        self.assertIsNone({drill["name"]: drill["recovery_s"] for drill in drills}["deploy"])

    def test_drills_with_two_services(self):
        scenario = service(DEPLOY)
        scenario["consumers"]["py"] = {"count": 2, "client": "librdkafka-2.6", "config": {"group.id": "py"}}
        scenario["consumers"]["app"]["count"] = 2
        tried = {each["id"]: each["tried"] for each in self.json("check", self.write(scenario))["findings"]}
        self.assertEqual(
            tried["offset-stored-early"], "records lost in the busy-crash drill: 0 instead of 1."
        )
        said = self.rebalsim("protocols", "scenario.json", "--runs", 1).stdout
        self.assertIn("as in its entry's first deploy, or else by", said)

    def test_a_run_that_misses_the_days_peak(self):
        name = self.write(service(topic={"rate": {"daily": {"low": 1, "high": 4}}}))
        self.assertIn("the run ends before the curve's peak, at 12 h", self.rebalsim("run", name).stderr)
        for meant in ("rate/from=0", "rate/daily/period=4m", "rate/daily/peak_at=1m"):
            self.assertEqual(self.rebalsim("run", name, *sets(meant)).stderr, "")


class Overrides(ProgramTest):
    def fingerprint(self, scenario, *assignments):
        return self.json("run", self.write(scenario), *sets(*assignments))["fingerprint"]

    def test_unsetting_a_field_switches_nothing_on(self):
        for key in ("autoscale/min", "consumers/app/autoscale/max", "faults/crash/every", "workers/queue"):
            self.assertEqual(self.fingerprint(service(), f"{key}=null"), self.fingerprint(service()), key)

    def test_an_autoscalers_field_reaches_only_entries_with_one(self):
        scenario = service(autoscale=AUTOSCALE)
        scenario["consumers"]["other"] = {"config": {"group.id": "other"}}
        meant = self.fingerprint(scenario, "consumers/app/autoscale/lag_threshold=1")
        for value in ("1", "*0.01"):
            self.assertEqual(self.fingerprint(scenario, f"autoscale/lag_threshold={value}"), meant)

    def test_defaults_of_autoscalers_and_events_scale(self):
        scenario = service(DEPLOY, autoscale={"min": 1})
        for key, factor, value in (("autoscale/scale_down_window", 0.1, "30s"), ("events/0/grace", 0, "0s")):
            scaled = self.fingerprint(scenario, f"{key}=*{factor}")
            self.assertEqual(scaled, self.fingerprint(scenario, f"{key}={value}"))
            self.assertNotEqual(scaled, self.fingerprint(scenario))

    def test_scaling_follows_the_keys_own_type_and_default(self):
        scenario = service(autoscale={"max": 5}, workers={"size": 2}, batch_cost=None)
        for before, key, factor, value in [
            ("seed=1", "autoscale/max", 1.5, "8"),
            ("seed=1", "workers/queue", 0.002, "2"),
            ("seed=1", "batch_cost", 2, "0"),
            ('rate={"base": 10}', "rate/scale", 1.5, "1.5"),
            (
                'processing={"distribution": "percentiles", "p50": 1, "p99.9": 3}',
                "processing/p99.9",
                1.5,
                "4.5",
            ),
        ]:
            scaled = self.fingerprint(scenario, before, f"{key}=*{factor}")
            self.assertEqual(scaled, self.fingerprint(scenario, before, f"{key}={value}"), key)

    def test_blanks_and_nulls_change_nothing(self):
        processing = {"distribution": "percentiles", "p50": 1, "p99": 3}
        self.assertEqual(
            self.fingerprint(service(DEPLOY | {"do": "deploy "}, processing=processing | {"max": None})),
            self.fingerprint(service(DEPLOY, processing=processing)),
        )

    def test_a_nested_key_is_shown_its_path(self):
        for path in ("autoscale/lag_threshold", "events/0/startup"):
            done = self.rebalsim("run", self.write(service()), *sets(path.split("/")[-1] + "=1"), status=2)
            self.assertIn(path, done.stderr)


class Slips(ProgramTest):
    def warnings(self, scenario):
        return self.rebalsim("run", self.write(scenario)).stderr

    def test_seconds_copied_from_kubernetes(self):
        said = self.warnings(service({**DEPLOY, "grace": 30}, autoscale={"cooldown": 300}))
        self.assertIn('events/0/grace: a bare number is milliseconds; for seconds write "30s"', said)
        self.assertIn("autoscale/cooldown: a bare number", said)
        self.assertEqual(self.warnings(service({**DEPLOY, "grace": 30000, "ready": 0})), "")

    def test_placeholders_that_are_not_filled_in(self):
        for text in ("${HOSTNAME}", "$(POD_NAME)", "a-{Pod}", "{name}-{host}"):
            self.assertIn("only {name}", self.warnings(service(config={"group.instance.id": text})), text)
        self.assertEqual(self.warnings(service(config={"group.instance.id": "{pod}-{thread}"})), "")

    def test_a_start_below_the_autoscalers_least(self):
        self.assertIn("starts short of pods", self.warnings(service(count=1, autoscale={"min": 4})))

    def test_an_event_for_an_entry_without_pods(self):
        crash = {"at": "25s", "do": "crash", "who": "app"}
        said = self.warnings(service({**DEPLOY, "strategy": "recreate"}, crash))
        self.assertIn("events/1: skipped: app-0 is without a started pod at 25s", said)

    def test_no_output_repeats_a_pasted_password_or_host(self):
        pasted = {"bootstrap.servers": "hush.example:9092", "sasl.jaas.config": 'password="hush"'}
        later = {**DEPLOY, "set": {"config": {"ssl.keystore.key": "hush"}}}
        name = self.write(service(later, config=pasted))
        for command in (["run"], ["sweep", "--vary", "count=4"], ["hunt", "--runs", 1]):
            whole = 'events/0/set={"config": {"ssl.keystore.key": "hush"}}'
            flags = ["--out", command[0], *sets("ssl.key.password=hush", whole)]
            done = self.rebalsim(*command, name, *flags, env=NO_PICTURES)
            self.assertNotIn("hush", done.stdout + done.stderr)
            for file in (self.folder / command[0]).rglob("*.*"):
                self.assertNotIn(b"hush", file.read_bytes(), file)
        replay = self.json("run", "run/scenario.json")
        self.assertEqual(replay["fingerprint"], self.json("run", name)["fingerprint"])


if __name__ == "__main__":
    unittest.main()
