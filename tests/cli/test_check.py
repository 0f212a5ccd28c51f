"""`check` as a pipeline runs it: each finding, its fix, and the margins against plain runs."""

import json
import re
import shutil
import unittest

from support import ROOT, SANITIZED, ProgramTest, sets

SPRING = """\
spring:
  kafka:
    consumer:
      properties:
        session.timeout.ms: 10000
        heartbeat.interval.ms: 3000
        max.poll.interval.ms: 300000
        max.poll.records: 50
"""
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: billing}
spec:
  replicas: 3
  template: {spec: {containers: [{name: app, image: app}]}}
"""
SERVICE = {
    "duration": "2m",
    "warmup": "20s",
    "topics": {"orders": {"partitions": 6, "rate": 1}},
    "consumers": {
        "app": {
            "count": 2,
            "processing": "5ms",
            "commit": "sync",
            "config": {"auto.offset.reset": "earliest"},
        }
    },
}
STRATEGY = "partition.assignment.strategy"
RDKAFKA = "client=librdkafka-2.12"
# A check's work goes by the number of records.
QUIET = sets("rate=0.5")


def events(*items):
    return "events=" + json.dumps(items)


def deploy(**fields):
    return events({"at": "30s", "do": "deploy", "who": "app", "startup": "5s", **fields})


CRASH = events({"at": "30s", "do": "crash", "who": "app-0"})

# The id, its severity, and what brings it about in SERVICE.
TROUBLES = [
    ("client-refuses", "error", "heartbeat.interval.ms=45000"),
    ("client-refuses", "error", "group.protocol=consumer", "session.timeout.ms=30000"),
    ("client-refuses", "error", RDKAFKA, "max.poll.interval.ms=20000"),
    ("client-refuses", "error", RDKAFKA, f"{STRATEGY}=range+cooperative-sticky"),
    ("client-refuses", "error", "client=1.1", "request.timeout.ms=5000"),
    ("broker-refuses", "error", "session.timeout.ms=5000"),
    ("broker-refuses", "error", "group.protocol=consumer", "version=3.9"),
    ("broker-refuses", "error", "group.max.size=1"),
    ("heartbeat-too-slow", "warning", "heartbeat.interval.ms=30000"),
    ("heartbeat-too-slow", "error", RDKAFKA, "heartbeat.interval.ms=50000"),
    ("short-session", "note", "session.timeout.ms=10000"),
    ("long-session", "warning", "session.timeout.ms=240000"),
    ("pause-outlasts-session", "warning", 'gc={"every": "1h", "pause": "50s"}'),
    ("batch-outlasts-poll", "error", "processing=700ms", "rate=1"),
    ("batch-outlasts-poll", "error", "processing=700ms", "rate=1", "group.protocol=consumer"),
    ("batch-outlasts-poll", "error", RDKAFKA, "processing=700ms", "rate=1", "batch=500"),
    ("batch-near-limit", "warning", "processing=400ms", "rate=1"),
    ("record-outlasts-poll", "warning", 'slow_records={"share": 1e-7, "takes": "10m"}'),
    ("over-capacity", "error", "record_bytes=1500000", "latency=350ms", "rate=6"),
    ("over-capacity", "error", "processing=1s", "rate=3", "max.poll.records=10"),
    ("little-headroom", "warning", "processing=1s", "rate=1.8", "max.poll.records=10"),
    ("idle-consumers", "warning", "threads=5"),
    ("ownership-bug", "error", "client=2.2.2", f"{STRATEGY}=StickyAssignor"),
    ("ownership-bug", "warning", "client=3.3", f"{STRATEGY}=CooperativeStickyAssignor"),
    ("client-bug", "warning", "client=2.7.0"),
    ("no-heartbeat-thread", "warning", "client=0.10.0.1", "max.poll.records=100"),
    ("eager-not-cooperative", "warning", f"{STRATEGY}=CooperativeStickyAssignor+RangeAssignor"),
    ("auto-commit-with-workers", "error", "commit=null", "workers=4"),
    ("offset-stored-early", "note", RDKAFKA, "commit=null"),
    ("latest-skips-records", "note", "auto.offset.reset=latest"),
    ("no-offset", "error", "auto.offset.reset=none", "warmup=0"),
    ("static-id-changes", "error", "group.instance.id={pod}", deploy()),
    ("static-id-shared", "error", "group.instance.id=billing"),
    (
        "restart-outlasts-session",
        "warning",
        "group.instance.id={pod}",
        deploy(strategy="statefulset", startup="48s"),
        "duration=5m",
    ),
    ("deploy-kills-consumers", "warning", deploy(shutdown="kill"), "duration=4m"),
    ("no-readiness-probe", "warning", deploy(startup="20s", readiness_probe=False)),
    ("slow-dependency-expels", "warning", "processing=100ms", "rate=10"),
    ("callback-outlasts-poll", "error", "on_revoked=90s", "max.poll.interval.ms=60000"),
    ("eager-not-cooperative", "note", RDKAFKA, "commit=null", "on_revoked=2s", "count=3", "partitions=24"),
    ("client-bug", "warning", "client=librdkafka-1.6.1", f"{STRATEGY}=cooperative-sticky"),
    ("new-partitions-unread", "note", RDKAFKA, "topic.metadata.refresh.interval.ms=-1"),
    ("static-restart-refused", "error", "group.protocol=consumer", "group.instance.id={name}"),
    ("outage", "warning", deploy(strategy="recreate", startup="20s")),
    ("outage", "warning", deploy(unavailable="100%", startup="20s")),
    ("outage", "warning", deploy(strategy="statefulset", startup="20s"), "count=1"),
    ("outage", "warning", CRASH, "session.timeout.ms=100000", "duration=4m"),
    ("fenced-after-failover", "error", "version=2.5", "client=2.5", "group.instance.id={name}"),
]
IN_CATALOGUE = [
    ("no-common-assignor", "migration-skipped-roll"),
    ("shared-group", "topics-5", "rate=5"),
    ("uneven-assignment", "assignors", "rate=1"),
    ("fenced-after-outage", "librdkafka-outage-static"),
    (
        "autoscaler-flaps",
        "autoscaler",
        "partitions=16",
        "rate=6",
        "processing=400ms",
        "count=4",
        "max.poll.records=50",
        "consumers/app/autoscale/lag_threshold=5",
    ),
    ("latest-skips-records", "add-partitions", "rate=5"),
    ("record-outlasts-poll", "poison-record"),
    ("static-id-changes", "restart-static-new-id"),
    ("static-with-cooperative", "static-cooperative-orphan"),
    ("fenced-after-failover", "static-fenced-by-failover"),
]
TABLES = ["test_each_trouble_is_found_and_its_fix_ends_it", "test_what_only_a_scenarios_own_events_show"]


def is_test(name):
    return name.startswith("test_")


class CheckTest(ProgramTest):
    def setUp(self):
        """Under the sanitizers every third test runs. A table's test thins out its own rows."""
        name = self._testMethodName
        if SANITIZED and name not in TABLES and sorted(filter(is_test, dir(self))).index(name) % 3:
            self.skipTest("the optimised build runs it")
        super().setUp()

    def ids(self, report):
        return [finding["id"] for finding in report["findings"]]

    def check(self, *arguments, **options):
        return self.json("check", *arguments, **options)

    def finding(self, report, name):
        found = [finding for finding in report["findings"] if finding["id"] == name]
        self.assertEqual(len(found), 1, report["findings"])
        return found[0]

    def assert_cured(self, name, arguments, finding):
        self.assertTrue(finding["set"] and finding["tried"], finding)
        after = self.check(*arguments, *sets(*finding["set"]))
        self.assertNotIn(name, [other["id"] for other in after["findings"]])


class Findings(CheckTest):
    def test_each_trouble_is_found_and_its_fix_ends_it(self):
        for name, severity, *assignments in TROUBLES[:: 3 if SANITIZED else 1]:
            with self.subTest(name, assignments=assignments):
                arguments = [self.write(SERVICE), *sets(*assignments)]
                finding = self.finding(self.check(*arguments, status=int(severity == "error")), name)
                self.assertEqual(finding["severity"], severity)
                self.assert_cured(name, arguments, finding)

    def test_what_only_a_scenarios_own_events_show(self):
        for name, scenario, *cheaper in IN_CATALOGUE[:: 3 if SANITIZED else 1]:
            with self.subTest(scenario):
                arguments = [scenario, *sets(*cheaper)]
                finding = self.finding(self.check(*arguments, "--fail-on", "note", status=1), name)
                self.assert_cured(name, arguments, finding)

    def test_a_fix_that_does_not_hold_up_is_not_offered(self):
        finding = self.finding(self.check("hot-partition", *sets("duration=3m"), status=1), "over-capacity")
        self.assertEqual((finding["set"], finding["tried"]), ([], None))
        self.assertTrue(finding["fix"])

    def test_static_and_cooperative_is_a_note_until_it_strikes(self):
        both = sets("group.instance.id={name}", f"{STRATEGY}=CooperativeStickyAssignor")
        finding = self.finding(self.check(self.write(SERVICE), *both), "static-with-cooperative")
        self.assertEqual(finding["severity"], "note")
        found = self.check("static-cooperative-orphan", status=1)["findings"]
        self.assertEqual([finding["id"] for finding in found], ["static-with-cooperative"])

    def test_one_entrys_trouble_is_not_laid_on_another(self):
        def second(config, **fields):
            config |= {"auto.offset.reset": "earliest"}
            return "consumers/web=" + json.dumps({"commit": "sync", "config": config, **fields})

        static = second(
            {"group.id": "web", "group.instance.id": "{name}", "session.timeout.ms": 10000}, count=2
        )
        found = self.check(self.write(SERVICE), *sets(static))["findings"]
        self.assertEqual([finding["id"] for finding in found], ["restart-outlasts-session"])
        refused = second({STRATEGY: "roundrobin"}, client="librdkafka-2.12", start="10s")
        report = self.check(self.write(SERVICE), *sets(refused), status=1)
        self.assertRegex(self.finding(report, "no-common-assignor")["set"][0], "^consumers/app/.*RoundRobin")

    def test_sound_settings_raise_no_warning(self):
        for name, text in {
            "kafka.properties": "group.id=billing\n",
            "kip-848.properties": "group.id=billing\ngroup.protocol=consumer\n",
            "rdkafka.conf": "group.id=billing\nqueued.min.messages=100000\n",
            "defaults.yml": "spring.kafka.consumer.group-id: billing\n",
            "application.yml": SPRING,
        }.items():
            with self.subTest(name):
                self.assertTrue(self.check(self.write(text, name), *QUIET, "--fail-on", "warning")["passes"])

    def test_a_guess_is_never_an_error(self):
        file = self.write("max.poll.records=5000\nmax.poll.interval.ms=10000\n", "a.properties")
        finding = self.finding(self.check(file, *QUIET), "batch-outlasts-poll")
        self.assertEqual((finding["severity"], finding["assumed"]), ("warning", ["processing=5ms"]))
        finding = self.finding(
            self.check(file, *sets("processing=5ms"), *QUIET, status=1), "batch-outlasts-poll"
        )
        self.assertEqual((finding["severity"], finding["assumed"]), ("error", []))


class Causes(CheckTest):
    def found(self, name, *assignments, status=0):
        return self.finding(self.check(self.write(SERVICE), *sets(*assignments), status=status), name)

    def test_a_callback_is_no_load(self):
        report = self.check(self.write(SERVICE), *sets("on_assigned=30s"))
        self.assertAlmostEqual(report["margins"]["highest_rate"], 400, delta=20)
        self.assertAlmostEqual(report["margins"]["busiest_load"], 0.5 * 0.005, delta=0.0002)
        self.assertIn(
            "busiest consumer is 5% busy", self.unwrapped("check", "scenario.json", *sets("processing=100ms"))
        )

    def test_a_smaller_batch_comes_before_a_longer_interval(self):
        slow = ["processing=2m", "rate=0.002", "duration=1h"]
        finding = self.found("batch-outlasts-poll", *slow, status=1)
        self.assertEqual(finding["set"], ["consumers/app/config/max.poll.records=1"])

    def test_a_hung_record_is_named(self):
        hang = events({"at": "30s", "do": "stall", "who": "app-0", "for": "1d"})
        finding = self.found("record-outlasts-poll", hang, "duration=20m", status=1)
        self.assertIn("app-0 hangs on one record", finding["evidence"])
        self.assertEqual((finding["severity"], finding["set"]), ("error", []))

    def test_a_rebalance_that_still_waits_at_the_end_is_named(self):
        story = events(
            {"at": "30s", "do": "stall", "who": "app-0", "for": "2h"},
            {"at": "40s", "do": "stop", "who": "app-1"},
        )
        long = ["max.poll.interval.ms=86400000", "duration=1h"]
        finding = self.found("slow-member-stalls-group", story, *long, status=1)
        self.assertRegex(finding["evidence"], "waits 59 min .* for app-0")

    def test_librdkafka_is_offered_cooperative_sticky_against_a_slow_member(self):
        story = events(
            {"at": "30s", "do": "stall", "who": "app-0", "for": "4m"},
            {"at": "40s", "do": "scale", "who": "app", "count": 3},
        )
        finding = self.found("eager-not-cooperative", RDKAFKA, "commit=null", story, "duration=8m")
        self.assertEqual(finding["set"], [f"consumers/app/config/{STRATEGY}=cooperative-sticky"])

    def test_pods_that_a_waiting_rebalance_gets_killed_are_counted(self):
        stall = {"at": "25s", "do": "stall", "who": "app-0", "for": "4m"}
        story = events(stall, {"at": "30s", "do": "deploy", "who": "app", "startup": "5s"})
        self.assertIn("as written", self.found("deploy-kills-consumers", story, "duration=6m")["evidence"])

    def test_a_sticky_assignment_over_unequal_topics_is_named(self):
        topics = {"busy": {"partitions": 2, "rate": 16}, "quiet": {"partitions": 2, "rate": 0.1}}
        story = events({"at": "30s", "do": "start", "who": "late"})
        late = SERVICE["consumers"]["app"] | {"count": 1, "start": "never"}
        assignments = ["consumers/late=" + json.dumps(late), story, "count=1", "client=3.6"]
        assignments += ["processing=50ms", f"{STRATEGY}=CooperativeStickyAssignor"]
        report = self.check(self.write(SERVICE | {"topics": topics}), *sets(*assignments))
        self.assertIn("RoundRobin", self.finding(report, "uneven-load")["set"][0])

    def test_commits_that_outrun_the_coordinator_are_an_error(self):
        flood = [RDKAFKA, "commit=async", "processing=20ms", "brokers=3", "latency=50ms", "rate=15"]
        flood += ["count=1", "partitions=1"]
        flood.append(f"{STRATEGY}=cooperative-sticky")
        report = self.check(self.write(SERVICE), *sets(*flood), status=1)
        self.assertIn("consumers/app/commit=auto", self.finding(report, "commits-pile-up")["set"])
        self.assertNotIn("no-recovery", self.ids(report))

    def test_a_broker_upgrade_ends_the_lost_static_id(self):
        old = ["version=2.5", "client=2.5", "group.instance.id={name}"]
        finding = self.found("fenced-after-failover", *old, status=1)
        self.assertIn("KAFKA-10284, fixed in 2.6.1", finding["evidence"])
        self.assertRegex(finding["set"][0], "^cluster/version=")

    def test_every_fixed_line_is_named(self):
        finding = self.found("ownership-bug", "client=2.4", f"{STRATEGY}=CooperativeStickyAssignor")
        self.assertIn("KAFKA-12983, fixed in 2.7.2, 2.8.1 and 3.0.0", finding["evidence"])

    def test_spring_gives_up_before_the_grace_ends(self):
        files = [
            self.write("spring.kafka.consumer.group-id: billing\n", "a.yml"),
            self.write(DEPLOYMENT, "d.yaml"),
        ]
        report = self.check(*files, *sets("rate=1", "processing=100ms", "batch_cost=50s"))
        fix = self.finding(report, "deploy-kills-consumers")["fix"]
        self.assertIn("terminationGracePeriodSeconds", fix)
        self.assertIn("timeout-per-shutdown-phase", fix)

    def test_files_and_their_import_have_the_same_findings(self):
        log = "ConsumerConfig values:\n\tgroup.id = billing\n\tsession.timeout.ms = 10000\n"
        names = (
            f"class org.apache.kafka.clients.consumer.{name}Assignor"
            for name in ("Range", "CooperativeSticky")
        )
        files = [
            self.write(log + f"\t{STRATEGY} = [{', '.join(names)}]\n", "app.log"),
            self.write(DEPLOYMENT, "d.yaml"),
        ]
        imported = self.write(self.rebalsim("import", *files).stdout)
        direct, again = (
            [
                (each["id"], each["severity"], each["set"])
                for each in self.check(*operands, *QUIET)["findings"]
            ]
            for operands in (files, [imported])
        )
        self.assertEqual(direct, again)
        self.assertTrue(direct)

    def test_a_grave_verdict_is_an_error_whatever_its_cause(self):
        gone = events({"at": "30s", "do": "stop", "who": "app"})
        report = self.check(self.write(SERVICE), *sets(gone, "duration=10m"), status=1)
        self.assertEqual(
            report["verdict_code"],
            self.json("run", "scenario.json", *sets(gone, "duration=10m"))["verdict_code"],
        )
        self.assertEqual(self.finding(report, "no-recovery")["severity"], "error")

    def test_what_the_work_does_not_cover_is_told(self):
        said = self.unwrapped("check", self.write(SERVICE), *sets("partitions=200000"))
        self.assertIn("not checked in full", said)
        self.assertRegex(said, "did not cover: the crash drill; .*the run as written")


class Verdicts(CheckTest):
    def service(self, *assignments, **options):
        return self.check(self.write(SERVICE), *sets(*assignments), **options)

    def test_a_manifest_that_recreates_is_offered_a_rolling_deploy(self):
        manifest = self.write(DEPLOYMENT + "  strategy:\n    type: Recreate\n", "d.yaml")
        finding = self.finding(
            self.check(self.write("group.id=a\n", "a.properties"), manifest, *QUIET), "outage"
        )
        self.assertEqual((finding["setting"], finding["set"][0]), ("strategy", "events/0/strategy=rolling"))
        self.assertIn("d.yaml:8: remove `type: Recreate`", finding["fix"])

    def test_a_scripted_stop_is_no_finding(self):
        story = events({"at": "30s", "do": "stop", "who": "app"}, {"at": "1m", "do": "start", "who": "app"})
        report = self.service(story)
        self.assertEqual((report["verdict_code"], self.ids(report)), ("outage", []))

    def test_a_fix_does_not_make_the_group_wait_for_longer(self):
        joins = events({"at": "30s", "do": "scale", "who": "app", "count": 2})
        slow = [joins, "max.poll.interval.ms=20000", "count=1", "duration=6m", "partitions=3"]
        slow.append(f"{STRATEGY}=CooperativeStickyAssignor")
        # A longer limit spares the first its repeated expulsions, and would give the second an outage.
        for callback, fix in ("50s", "config/max.poll.interval.ms=120000"), ("150s", "on_revoked=2s"):
            report = self.service(*slow, f"on_revoked={callback}", status=1)
            self.assertEqual(self.finding(report, "callback-outlasts-poll")["set"], [f"consumers/app/{fix}"])

    def test_a_draining_backlog_is_told_with_its_end(self):
        """Two consumers do 20 records a second, and so 19 of the backlog."""
        report = self.service("backlog=5400", "processing=100ms", "max.poll.records=10")
        self.assertEqual((report["verdict_code"], self.ids(report)), ("behind", ["catching-up"]))
        self.assertRegex(report["findings"][0]["evidence"], r"catches up about (4 min 50 s|5 min) after")

    def test_an_autoscaler_that_waits_for_a_great_lag_is_named(self):
        scaler = 'consumers/app/autoscale={"min": 1, "max": 6, "lag_threshold": 5000}'
        slow = [scaler, "count=1", "processing=1s", "rate=2", "max.poll.records=10", "duration=10m"]
        report = self.service(*slow, status=1)
        self.assertNotIn("no-recovery", self.ids(report))
        self.assertIn("consumers/app/autoscale/min=3", self.finding(report, "autoscaler-lags")["set"])

    def test_a_hidden_finding_is_told_from_the_start(self):
        arguments = ["processing=700ms", "max.poll.interval.ms=30000", "session.timeout.ms=10000", "rate=4"]
        arguments += ["partitions=4", deploy(startup="20s", readiness_probe=False)]
        before = self.service(*arguments, status=1)
        self.assertIn("shows once", self.finding(before, "short-session")["evidence"])
        self.finding(before, "no-readiness-probe")
        for name in "batch-outlasts-poll", "over-capacity":
            fix = self.finding(before, name)["set"]
            self.assertEqual(len(fix), 1, fix)
            self.assertLessEqual(
                set(self.ids(self.service(*arguments, *fix, status=1))), set(self.ids(before)) - {name}
            )

    def test_one_seeds_luck_is_no_gain(self):
        for seed in range(1, 5):
            self.assertEqual(self.ids(self.service("count=3", "partitions=12", f"seed={seed}")), [])

    def test_an_old_librdkafka_is_offered_cooperative_sticky_with_an_upgrade(self):
        report = self.service(
            "client=librdkafka-2.1",
            "on_assigned=10s",
            "count=6",
            "partitions=12",
            "duration=4m",
            deploy(surge=1, unavailable=0, startup="20s"),
        )
        fix = self.finding(report, "eager-not-cooperative")["set"]
        self.assertEqual(fix[0], f"consumers/app/config/{STRATEGY}=cooperative-sticky")
        self.assertRegex(fix[1], r"client=librdkafka-2\.1\d")


class Capacity(CheckTest):
    SLOW = ("processing=1s", "max.poll.records=10")

    def overloads(self, *assignments, status=1, **parts):
        report = self.check(self.write(SERVICE | parts), *sets(*assignments), status=status)
        return [finding for finding in report["findings"] if finding["id"] == "over-capacity"]

    def test_a_cost_for_each_batch_calls_for_a_larger_one(self):
        (finding,) = self.overloads("batch_cost=2s", "max.poll.records=2", "rate=4")
        self.assertIn("batch_cost for every 2 records takes 200%", finding["evidence"])
        self.assertEqual(finding["set"], ["consumers/app/config/max.poll.records=10"])

    def test_a_peak_is_met_with_pods_on_the_present_partitions(self):
        burst = {"base": 0.2, "bursts": [{"at": "1m", "for": "5m", "add": 5}]}
        topics = {"orders": {"partitions": 6, "rate": burst}}
        (finding,) = self.overloads(*self.SLOW, topics=topics, duration="20m", status=0)
        self.assertEqual(finding["set"], ["consumers/app/count=6"])

    def test_a_group_that_keeps_expelling_is_sized_by_even_shares(self):
        (finding,) = self.overloads("processing=1s", "rate=4", "max.poll.interval.ms=10000")
        self.assertIn("with 3 of the partitions, needs 200%", finding["evidence"])
        self.assertEqual(finding["set"], ["consumers/app/count=6"])

    def test_only_the_topic_that_needs_it_grows(self):
        topics = {"orders": {"partitions": 2, "rate": 2.4}, "refunds": {"partitions": 8, "rate": 0.02}}
        (finding,) = self.overloads(*self.SLOW, topics=topics)
        self.assertEqual(finding["set"], ["consumers/app/count=4", "topics/orders/partitions=4"])
        self.assertIn('"partitions": 4` under topics/orders', finding["fix"])

    def test_each_group_has_its_own_finding(self):
        app = SERVICE["consumers"]["app"] | {"count": 1}
        topics = {"a": {"partitions": 2, "rate": 1.5}, "b": {"partitions": 4, "rate": 3}}
        consumers = {
            name: app | {"topics": [name], "config": app["config"] | {"group.id": name}} for name in topics
        }
        first, second = self.overloads(*self.SLOW, topics=topics, consumers=consumers)
        self.assertIn("rate of 1.5 a second the busiest consumer of a,", first["evidence"])
        self.assertEqual((first["set"], second["set"]), (["consumers/a/count=2"], ["consumers/b/count=4"]))


class Places(CheckTest):
    def test_a_fix_can_be_copied_into_the_users_file(self):
        text = SPRING.replace("heartbeat.interval.ms: 3000", "heartbeat.interval.ms: 10000")
        finding = self.finding(self.check(self.write(text, "a.yml"), *QUIET, status=1), "client-refuses")
        self.assertEqual(
            (finding["setting"], finding["file"], finding["line"]), ("heartbeat.interval.ms", "a.yml", 6)
        )
        written = re.fullmatch("a.yml:6: write `(.*)`", finding["fix"])[1]
        self.check(
            self.write(text.replace("heartbeat.interval.ms: 10000", written), "a.yml"),
            *QUIET,
            "--fail-on=warning",
        )

    def test_a_scenario_has_lines_too(self):
        scenario = json.loads(json.dumps(SERVICE)) | {"description": 'not "consumers": {"app": ['}
        scenario = dict(sorted(scenario.items(), reverse=True))
        scenario["consumers"]["app"]["config"]["heartbeat.interval.ms"] = 30000
        text = json.dumps(scenario, indent=1)
        line = text[: text.index("heartbeat.interval.ms")].count("\n") + 1
        finding = self.finding(
            self.check("-", input="\ufeff" + text.replace("\n", "\r\n")), "heartbeat-too-slow"
        )
        self.assertEqual(finding["line"], line)
        self.assertEqual(finding["fix"], f'standard input:{line}: write `"heartbeat.interval.ms": 3000`')

    def test_a_manifest_settles_whether_an_id_changes(self):
        file = self.write("spring.kafka.consumer.properties.group.instance.id=${HOSTNAME}\n", "a.properties")
        self.assertEqual(self.finding(self.check(file, *QUIET), "static-id-changes")["severity"], "warning")
        self.finding(
            self.check(file, self.write(DEPLOYMENT, "d.yaml"), *QUIET, status=1), "static-id-changes"
        )
        self.check(
            file,
            self.write(DEPLOYMENT.replace("Deployment", "StatefulSet"), "d.yaml"),
            *QUIET,
            "--fail-on=warning",
        )

    def test_every_refusal_is_told_at_once(self):
        text = "session.timeout.ms=4000\nmax.poll.records=0\nheartbeat.interval.ms=5000\n"
        report = self.check(self.write(text, "a.properties"), *QUIET, status=1)
        errors = {(item["id"], item["line"]) for item in report["findings"] if item["severity"] == "error"}
        self.assertEqual(errors, {("broker-refuses", 1), ("bad-value", 2), ("client-refuses", 3)})
        self.assertEqual(len(report["drills"]), 7)

    def test_secrets_stay_in_the_files(self):
        text = "bootstrap.servers=hunter2\nsasl.jaas.config=x password=hunter2;\nmax.poll.records=hunter2\n"
        scenario = json.loads(json.dumps(SERVICE))
        scenario["consumers"]["app"]["config"] |= {"ssl.key.password": "hunter2", "session.timeout.ms": 1}
        for file in self.write(text, "a.properties"), self.write(scenario):
            done = self.rebalsim("check", file, *QUIET, "--out", "out", status=1)
            saved = [
                (self.folder / "out" / name).read_text()
                for name in ("check.json", "check.txt", "report.html")
            ]
            self.assertEqual(saved[1], done.stdout)
            self.assertNotIn("hunter2", "".join(saved) + done.stderr)


class Simulation(CheckTest):
    def test_the_drills_follow_the_timers(self):
        report = self.check(self.write(SERVICE), *sets("session.timeout.ms=20000"))
        drills = {drill["name"]: drill for drill in report["drills"]}
        self.assertEqual(
            list(drills),
            ["crash", "pause", "deploy", "backlog", "coordinator", "slow-dependency", "as-written"],
        )
        self.assertTrue(3 * 19 < drills["crash"]["metrics"]["unowned_partition_s"] < 3 * 26, drills["crash"])
        self.assertTrue(19 < drills["crash"]["recovery_s"] < 26, drills["crash"])
        self.assertEqual(drills["pause"]["metrics"]["session_expiries"], 1)
        self.assertEqual(drills["coordinator"]["metrics"]["rebalances"], 0)
        margins = report["margins"]
        self.assertTrue(16.5 < margins["longest_pause_s"] < 20, margins)
        self.assertTrue(292 < margins["slowest_record_s"] < 300, margins)
        self.assertTrue(0.585 < margins["slowest_batched_record_s"] < 0.6, margins)

    def test_a_rolling_deploy_is_played_for_no_longer_than_its_waves_take(self):
        """Half of 40 pods go at a time; one by one they would take over 20 minutes."""
        report = self.check(self.write(SERVICE), *sets("count=40", "partitions=40", "rate=1"))
        drill = report["drills"][2]
        self.assertLess(drill["metrics"]["consumer_hours"], 40 * 5 / 60)
        self.assertAlmostEqual(drill["recovery_s"], drill["metrics"]["deploy_max_s"], delta=3)

    def test_the_highest_rate_is_where_a_plain_run_falls_behind(self):
        service = [self.write(SERVICE), *sets("commit=record", "count=4", "duration=5m")]
        highest = self.check(*service)["margins"]["highest_rate"]
        lag = [
            self.json("run", *service, *sets(f"rate={highest * factor}"))["metrics"]["lag_end"]
            for factor in (0.9, 1.1)
        ]
        self.assertLess(lag[0], 200)
        self.assertGreater(lag[1], 2000)

    def test_quick_records_are_no_overload(self):
        report = self.check(self.write(SERVICE), *sets("processing=0"), "--fail-on=note")
        self.assertGreater(report["margins"]["highest_rate"], 100000)

    def test_workers_put_no_limit_on_a_record(self):
        margins = self.check(self.write(SERVICE), *sets("workers=4"))["margins"]
        self.assertIn("slowest_record_s", margins["at_least"])


class Pipeline(CheckTest):
    def test_fail_on_and_ignore(self):
        service = [self.write(SERVICE), *sets("heartbeat.interval.ms=30000"), "--fail-on", "warning"]
        self.assertFalse(self.check(*service, status=1)["passes"])
        self.assertEqual(self.check(*service, "--ignore", "ignored-key,heartbeat-too-slow")["ignored"], 1)
        self.assertIn(
            '"short-session"', self.rebalsim("check", *service, "--ignore=short-sesion", status=2).stderr
        )
        self.rebalsim("check", service[0], "--fail-on=all", status=2)

    def test_a_target_fails_even_on_guesses_and_has_a_fix(self):
        arguments = [
            self.write("group.id=billing\n", "a.properties"),
            *sets("rate=5"),
            "--slo",
            "latency_max_s<=28",
        ]
        finding = self.finding(self.check(*arguments, status=1), "slo-missed")
        self.assertEqual(finding["severity"], "warning")
        self.assert_cured("slo-missed", arguments, finding)

    def test_a_malformed_scenario_is_bad_input(self):
        for assignment in "count=0", "enable.auto.commit=true", f"{STRATEGY}=com.example.Mine":
            self.assertEqual(
                self.rebalsim("check", self.write(SERVICE), *sets(assignment), status=2).stdout, ""
            )

    def test_the_samples_fit_a_screen_or_little_more(self):
        shutil.copytree(ROOT / "tests/import/samples", self.folder, dirs_exist_ok=True)
        lines = self.rebalsim(
            "check", "application.yml", "deployment.yaml", *QUIET, status=1
        ).stdout.splitlines()
        self.assertLess(len(lines), 60)

    def test_every_id_is_in_the_manual(self):
        table = (ROOT / "sim/study/check/finding_kinds.c").read_text()
        own, imported = (
            set(re.findall(r'^    \{"([a-z-]+)",', part, re.M)) for part in table.split("/* The rest are")
        )
        page = (ROOT / "docs/check.md").read_text()
        self.assertEqual(set(re.findall(r"^\| `([a-z-]+)` \| (?:error|warning|note) \|", page, re.M)), own)
        source = "".join(path.read_text() for path in (ROOT / "sim/import").glob("*.c"))
        self.assertLessEqual(
            set(re.findall(r'(?:WARNING\(|REMARK\(|REFUSAL\(|ImportNote\)\{)\s*"([a-z-]+)"', source)),
            imported,
        )
        for name in imported:
            self.assertIn(f"`{name}`", (ROOT / "docs/import.md").read_text())


if __name__ == "__main__":
    unittest.main()
