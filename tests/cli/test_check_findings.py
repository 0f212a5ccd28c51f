"""Each finding of `check` is raised by its trouble and ended by its fix, and sound settings raise none."""

import json
import unittest

from checking import QUIET, RDKAFKA, SERVICE, SPRING, STRATEGY, CheckTest, deploy, events
from support import sample, sets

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
    ("over-capacity", "error", "record_bytes=1500000", "latency=350ms", "rate=2", "count=1", "partitions=1"),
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
    ("slow-dependency-expels", "warning", "processing=100ms", "rate=5", "count=1", "partitions=1"),
    ("callback-outlasts-poll", "error", "on_revoked=90s", "max.poll.interval.ms=60000"),
    ("eager-not-cooperative", "note", RDKAFKA, "commit=null", "on_revoked=2s", "count=3", "partitions=24"),
    ("client-bug", "warning", "client=librdkafka-1.6.1", f"{STRATEGY}=cooperative-sticky"),
    ("new-partitions-unread", "note", RDKAFKA, "topic.metadata.refresh.interval.ms=-1"),
    ("static-restart-refused", "error", "group.protocol=consumer", "group.instance.id={name}"),
    ("outage", "warning", deploy(strategy="recreate", startup="20s")),
    ("outage", "warning", deploy(unavailable="100%", startup="20s")),
    ("outage", "warning", deploy(strategy="statefulset", startup="20s"), "count=1"),
    ("outage", "warning", CRASH, "session.timeout.ms=100000", "duration=4m"),
]
IN_CATALOGUE = [
    ("no-common-assignor", "migration-skipped-roll", "rate=1"),
    ("shared-group", "topics-5", "rate=0.5"),
    ("uneven-assignment", "assignors", "rate=0.2"),
    ("fenced-after-outage", "librdkafka-outage-static", "rate=1"),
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
    ("record-outlasts-poll", "poison-record", "rate=5"),
    ("static-id-changes", "restart-static-new-id", "rate=1"),
    ("fenced-after-failover", "static-fenced-by-failover", "rate=1"),
]


class Findings(CheckTest):
    COSTLY = False  # its tables take their own samples

    def test_each_trouble_is_found_and_its_fix_ends_it(self):
        self.assert_each_is_found_and_cured(SERVICE, TROUBLES)

    def test_what_only_a_scenarios_own_events_show(self):
        for name, scenario, *cheaper in sample(IN_CATALOGUE):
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
        struck = ["static-cooperative-orphan", *sets("rate=1")]
        report = self.check(*struck, status=1)
        self.assertEqual(self.ids(report), ["static-with-cooperative"])
        self.assert_cured("static-with-cooperative", struck, report["findings"][0])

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


if __name__ == "__main__":
    unittest.main()
