"""The keys for frameworks, retries, dependencies and patterns: defaults, overrides and refusals."""

import csv
import json
import unittest

from support import NO_PICTURES, ProgramTest, sets

SMALL = {
    "duration": "20s",
    "topics": {"t": {"partitions": 2, "rate": 5}},
    "consumers": {"app": {"count": 2, "config": {"auto.offset.reset": "earliest"}}},
}
ACK_MODE = "spring.kafka.listener.ack-mode"
DB = 'dependencies={"db":{"concurrency":1,"takes":"1ms"}}'
LATE = 'topics/late={"partitions":1}'


def events(*listed):
    return "events=" + json.dumps(listed)


CREATE = {"at": "5s", "do": "create_topic", "topic": "late"}

# What is set, and a part of the refusal.
REFUSALS = [
    (["framework=sprng"], '"spring"'),
    (["framework=streams"], "does not model Kafka Streams"),
    (["framework=spring-3.5"], 'not of Spring Boot, and the nearest is "spring-3.3.16"'),
    (["framework=spring-1.3"], "not a modelled release"),
    (["framework=spring-"], "is not a release"),
    (["framework=connect-librdkafka"], "is not a release"),
    (["client=librdkafka", "framework=spring"], "Spring runs on the Java client, and not on librdkafka"),
    (["client=1.1", "framework=connect"], "clients from 2.0"),
    (["client=3.9", "framework=connect-3.7"], "runs its own release of the client"),
    (["framework=spring", "workers=4"], "processes records on the thread that polls"),
    ([f"{ACK_MODE}=time"], 'needs "framework": "spring"'),
    (["framework=spring", "offset.flush.interval.ms=1s"], 'needs "framework": "connect"'),
    (["on_commit=1s"], 'needs "framework": "connect"'),
    (["framework=spring", f"{ACK_MODE}=sometimes"], "unknown value"),
    (["framework=spring", f"{ACK_MODE}=time", "commit=record"], "contradicts ack-mode time"),
    (["framework=spring", f"{ACK_MODE}=manual", "commit=auto"], "Spring refuses to start"),
    (["framework=spring", "spring.kafka.listener.type=batch", "commit=record"], "Spring refuses to start"),
    (["framework=connect", "commit=record"], "commits by itself"),
    (["framework=connect", "enable.auto.commit=true"], "also commits by itself"),
    (["framework=spring-2.8", "retry/wait=pause"], "pausing came with spring-2.9"),
    (["retry/exhausted=rethrow"], '"wait": "inline"'),
    (["retry/attempts=0"], "the least is 1"),
    (["retry/attempts=many"], '"unlimited"'),
    (["backoff=1s"], "as in retry/backoff"),
    (['poison=[{"offset":1}]'], 'give "takes", "fails" or both'),
    (["calls=db"], 'the scenario has no "dependencies"'),
    ([DB, "calls=bd"], "unknown dependency"),
    ([DB, "dependencies/bd/takes=1s"], "unknown dependency"),
    ([DB.replace("db", "app-1")], "a consumer has this name too"),
    ([DB, events({"at": 1, "do": "crash", "who": "db"})], 'can only "fail" or be "slow"'),
    (
        [
            "pattern=t(",
        ],
        "is not a regular expression",
    ),
    (["pattern=a)|(t"], "is not a regular expression"),
    (["pattern=u*"], "matches no topic"),
    (["pattern=(a*)*[bc]", f'topics/{"a" * 40}={{"partitions":1}}'], "too many steps"),
    (["pattern=t", 'topics=["t"]'], "and not both"),
    (["pattern=t", "pattern_matched_by=broker"], "only under group.protocol=consumer"),
    (
        ["pattern=t", "client=librdkafka", "group.protocol=consumer", "pattern_matched_by=client"],
        "always leaves",
    ),
    (["pattern_matched_by=client"], '"pattern" is missing'),
    ([LATE, events(CREATE)], 'subscribes by name to "late", which is created only at 5s'),
    ([LATE, "pattern=.*", events(CREATE, CREATE)], "an earlier event creates"),
    ([LATE, "pattern=.*", events(CREATE | {"at": 0})], "it must be above 0"),
    ([LATE, "pattern=.*", "backlog=5", events(CREATE)], "has no records at time 0"),
    (
        [LATE, "pattern=.*", events(CREATE, CREATE | {"do": "add_partitions", "partitions": 2})],
        "only after that",
    ),
    (["failure_share=1", "retry/attempts=unlimited", "duration=30d"], "mostly attempts at records that fail"),
    (
        ['poison=[{"offset":1,"fails":"always"}]', "retry/attempts=unlimited", "duration=30d"],
        "records that fail",
    ),
    (
        [
            "retry/attempts=unlimited",
            "duration=30d",
            events({"at": 1, "do": "fail", "who": "app", "for": "30d"}),
        ],
        "records that fail",
    ),
    ([DB, "calls=db", "rate=900", "duration=300d"], "cannot be fast-forwarded"),
]

WARNINGS = [
    (["framework=spring-2.6.4", "spring.kafka.listener.immediate-stop=true"], "before 2.5.11 and 2.6.5"),
    (
        ["framework=spring", "spring.kafka.listener.type=batch", "spring.kafka.listener.immediate-stop=true"],
        "ignores it for a batch listener",
    ),
    (["framework=spring", "spring.kafka.listener.type=batch", "retry/wait=pause"], "a back-off of its own"),
    (["framework=spring-4.9"], "newer than any modelled release"),
    (["framework=spring", "spring.kafka.listener.ack-count=5"], "unless ack-mode is count"),
    (["framework=spring", "spring.kafka.listener.async-acks=true"], "does not model"),
    (["framework=connect", "scheduled.rebalance.max.delay.ms=0"], "the workers' own protocol"),
    (["retry/multiplier=2"], '"backoff" is 0'),
    ([DB], "no consumer calls it"),
]


class Keys(ProgramTest):
    def run_with(self, *changes, scenario=SMALL):
        return self.json("run", self.write(scenario), *sets(*changes))

    def settings(self, *changes):
        return self.run_with(*changes)["settings"]["consumers"]["app"]

    def test_what_makes_no_sense_is_refused_with_its_cause(self):
        name = self.write(SMALL)
        for changes, cause in REFUSALS:
            with self.subTest(changes):
                self.assertIn(cause, self.rebalsim("run", name, *sets(*changes), status=2).stderr)

    def test_what_has_no_effect_draws_a_warning(self):
        for changes, cause in WARNINGS:
            with self.subTest(changes):
                self.assertIn(cause, " ".join(self.run_with(*changes)["warnings"]))

    def test_a_framework_gives_its_defaults(self):
        spring = self.settings("framework=spring", "client.id=x", "group.instance.id={pod}-{thread}")
        self.assertEqual(spring["enable.auto.commit"], "false")
        self.assertEqual((spring["client.id"], spring["group.instance.id"]), ("x-{thread}", "{pod}-{thread}"))
        self.assertEqual(self.settings("framework=spring", "commit=record")[ACK_MODE], "record")
        self.assertEqual(self.settings("framework=spring", f"{ACK_MODE}=COUNT-TIME")[ACK_MODE], "count_time")
        connect = self.settings("framework=connect", "auto.offset.reset=null")
        self.assertEqual(
            (connect["auto.offset.reset"], connect["offset.flush.interval.ms"]), ("earliest", "60000")
        )

    def test_a_stated_release_gives_its_client_and_so_the_defaults_that_are_scaled(self):
        self.assertEqual(
            self.settings("framework=spring-2.7", "session.timeout.ms=*2")["session.timeout.ms"], "20000"
        )
        self.assertEqual(self.settings("framework=connect-2.8")["session.timeout.ms"], "10000")
        timeout = "spring.kafka.listener.poll-timeout"
        self.assertEqual(self.settings("framework=spring", f"{timeout}=*2")[timeout], "10000")

    def test_a_bare_key_goes_to_the_entries_that_can_have_it(self):
        mixed = SMALL | {
            "consumers": {"java": {}, "native": {"client": "librdkafka", "config": {"group.id": "b"}}}
        }
        settings = self.run_with("framework=spring", f"{ACK_MODE}=time", scenario=mixed)["settings"][
            "consumers"
        ]
        self.assertEqual([entry.get(ACK_MODE) for entry in settings.values()], ["time", None])

    def test_the_backoff_grows_up_to_its_most_and_a_start_merges_its_retry(self):
        retry = {"attempts": 5, "backoff": "100ms", "multiplier": 3, "max_backoff": "2s"}
        restart = [{"at": "12s", "do": "crash", "who": "app"}, {"at": "13s", "do": "start", "who": "app"}]
        restart[1]["set"] = {"retry": {"attempts": 3}}
        poison = [{"offset": 0, "fails": "always"}, {"offset": 50, "fails": "always"}]
        changes = sets("count=1", "duration=40s", "session.timeout.ms=6000", "commit=sync", events(*restart))
        changes += sets(f"retry={json.dumps(retry)}", f"poison={json.dumps(poison)}")
        self.rebalsim("run", self.write(SMALL), *changes, "--out", "out", env=NO_PICTURES)
        trace = map(json.loads, (self.folder / "out/trace.jsonl").read_text().splitlines())
        backoffs = [event.get("backoff_s", 0) for event in trace if event["event"] == "attempt_failed"]
        self.assertEqual(backoffs, [0.1, 0.3, 0.9, 2, 0, 0.1, 0.3, 0])

    def test_a_sweep_varies_them_and_counts_what_is_given_up(self):
        base = sets("framework=spring", f"{ACK_MODE}=time", 'poison=[{"offset":1,"fails":3}]', DB, "calls=db")
        varied = ["retry/attempts=3,unlimited", "spring.kafka.listener.ack-time=1s:2s:1s"]
        varied.append("dependencies/db/concurrency=1:2:1")
        flags = [word for key in varied for word in ("--vary", key)]
        self.rebalsim("sweep", self.write(SMALL), *base, *flags, "--runs", 1, "--out", "out", env=NO_PICTURES)
        rows = list(csv.DictReader((self.folder / "out/runs.csv").read_text().splitlines()))
        self.assertEqual(len(rows), 8)
        self.assertEqual(
            {(row["retry/attempts"], row["given_up"]) for row in rows}, {("3", "1"), ("unlimited", "0")}
        )

    def test_a_topic_has_no_records_before_it_is_created_and_the_saved_scenario_keeps_that(self):
        late = 'topics/late={"partitions":3,"rate":10,"arrivals":"even"}'
        for at, produced in [("5s", 150), ("25s", 0)]:
            changes = sets("rate=0", late, "pattern=.*", events(CREATE | {"at": at}))
            played = self.json("run", self.write(SMALL), *changes, "--out", "out", env=NO_PICTURES)
            self.assertEqual(played["metrics"]["produced"], produced)
            self.assertEqual(self.json("run", "out/scenario.json")["fingerprint"], played["fingerprint"])


if __name__ == "__main__":
    unittest.main()
