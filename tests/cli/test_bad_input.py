"""Bad input exits 2 with the file, the place and the cause, and writes nothing."""

import json
import unittest

from support import ProgramTest

GOOD = json.dumps(
    {
        "duration": "30s",
        "topics": {"orders": {"partitions": 2}},
        "consumers": {"app": {"count": 2, "client": "3.9", "config": {"session.timeout.ms": 10000}}},
        "events": [{"at": "5s", "do": "pause", "who": "app-1", "for": "1s"}],
    }
)
SETTING = '"session.timeout.ms": 10000'

# What is replaced, by what, and the message.
FILES = [
    ('"1s"}', '"1s",}', "line 1, column .*a comma before a closing bracket"),
    ('"30s",', '"30s"', "a comma or a colon is missing"),
    ('"30s"', "30s", "goes in double quotes"),
    ('"30s"', "'30s'", "straight double quotes"),
    ('"30s"', "\u201c30s\u201d", "straight double quotes"),
    ('"topics"', '\n// note\n"topics"', "line 2, .*comments"),
    ("]}", "]", "ends too early"),
    ("]}", "],\n}\n", "a comma before a closing bracket"),
    (GOOD, f"```json\n{GOOD}\n```", "Markdown fence"),
    ('"count": 2', '"count": None', "true, false and null"),
    ("]}", "]} x", "more follows its last closing bracket"),
    ('"topics"', '\n\xa0\xa0"topics"', "line 2, column 1: .*no-break space"),
    ('"topics"', "topics", "keys and text go in double quotes"),
    ('"pause"', "pause", "keys and text go in double quotes"),
    ('"pause"', '"C:\\data"', "a backslash"),
    (GOOD, "duration: 30s", "does not begin with a brace"),
    (GOOD, "\ufeff\r\n", "it is empty"),
    (GOOD, "", "it is empty"),
    (GOOD, "[]", "a JSON object"),
    (GOOD, "[" * 5000, "nested past the limit of 64"),
    ('"count": 2', '"count": 2, "count": 3', "consumers/app/count: the key is given twice"),
    ('"duration"', '"Duration"', 'Duration: unknown key "Duration"; the nearest is "duration"'),
    ('"duration": "30s",', "", '"duration" is missing'),
    ('"duration"', '"format": 2, "duration"', "format: .*newer"),
    ('"30s"', '"30sec"', 'duration: unknown unit "sec"; the nearest is "30s"'),
    ('"30s"', '"0s"', "duration: it must be above 0"),
    ('"30s"', '"400d"', "duration: .*limit of 366d"),
    ('"5s"', '"-5s"', "events/0/at: .*negative"),
    ('"app-1"', '"ap-1"', 'events/0/who: unknown consumer "ap-1"; the nearest is "app-1"'),
    ('"pause"', '"puase"', 'events/0/do: .*the nearest is "pause"'),
    (', "for": "1s"', "", 'events/0: "for" is missing'),
    ('"partitions": 2', '"partitions": 1.5', "topics/orders/partitions: .*whole number"),
    ('"partitions": 2', '"partitions": 1e9', "topics/orders/partitions: .*limit"),
    ('"orders"', '"my orders"', "topics/my orders: a name is"),
    ('"count": 2', '"count": 2, "topics": ["order"]', 'consumers/app/topics/0: .*nearest is "orders"'),
    ('"count": 2', '"count": 2, "max.poll.records": 5', 'goes under "config"'),
    ('"consumers": {', '"consumers": {"app-1": {}, ', '"app-1" stands for two consumers'),
    ('"3.9"', '"2.9"', 'consumers/app/client: .*nearest is "2.8.2"'),
    ('"3.9"', "0.10", "in double quotes"),
    (
        '"count": 2',
        '"processing": {"distribution": "lognormal", "mean": 1, "p99": 99}',
        "processing/p99: .*median",
    ),
    ('"count": 2', '"processing": {"distribution": "percentiles", "p50": 9, "p99": 1}', "must rise"),
    (SETTING, '"sesion.timeout.ms": 1', 'config/sesion.timeout.ms: .*nearest is "session.timeout.ms"'),
    (SETTING, '"session.timeout.ms": 3000', "config: .*heartbeat.interval.ms .3s. must be below"),
    (SETTING, '"group.protocol": "consumer"', "needs client 4.0.0"),
    (
        '"3.9", "config": {',
        '"4.1", "config": {"group.protocol": "consumer", ',
        "session.timeout.ms: .*cannot be set",
    ),
    (SETTING, '"max.poll.records": 0', "config/max.poll.records: .*outside what Kafka accepts"),
    (SETTING, '"partition.assignment.strategy": "Sticky"', 'nearest is "StickyAssignor"'),
    (SETTING, '"group.max.size": 5', "a broker's setting"),
    (SETTING + "}", '"enable.auto.commit": true}, "commit": "sync"', "commit: .*contradicts"),
    (
        '"3.9", "config": {' + SETTING,
        '"0.10.0", "config": {"session.timeout.ms": 60000',
        "below request.timeout.ms",
    ),
    ('"events"', '"expect": {"duplicate": 0}, "events"', 'expect/duplicate: .*nearest is "duplicates"'),
    (
        '"events": [',
        '"events": [{"at": 1, "do": "broker_stop", "broker": 1}, ',
        "events/0/broker: there is no broker 1",
    ),
    (
        '"events": [',
        '"events": [{"at": 1, "do": "add_partitions", "topic": "orders", "partitions": 1}, ',
        "only grow",
    ),
]

FLAGS = [
    (["--set", "max.pol.records=1"], 'nearest is "max.poll.records"'),
    (["--set", "consumers/ap/client=3.9"], 'nearest is "app"'),
    (["--set", "consumers/app/clint=null"], 'nearest is "client"'),
    (["--set", "events/3/for=1s"], "unknown event"),
    (["--set", "rate"], "KEY=VALUE"),
    (
        ["--set", 'client="2.2.2 "', "--set", "session.timeout.ms=null", "--set", "session.timeout.ms=*0.2"],
        r"below session.timeout.ms \(2s\)",
    ),
    (["--set", "client=*2"], "can be scaled"),
    (["--set", "client=2.0", "--set", "version=4.1"], "serves clients from 2.1.0"),
    (["--set", "duration=366d", "--set", "count=40000"], "mostly heartbeats; the limit is"),
    (["--set", "duration=1d", "--set", "rate=1e8", "--exact"], "one by one; the limit is"),
    (["--slo", "latency<=1"], "unknown metric"),
    (["--seed", "-1"], "whole number"),
    (["--exat"], 'nearest is "--exact"'),
]


class BadInput(ProgramTest):
    def check_refused(self, pattern, *arguments):
        done = self.rebalsim("run", *arguments, "--out", "out", status=2)
        self.assertRegex(done.stderr, pattern)
        self.assertEqual(done.stdout, "")
        self.assertFalse((self.folder / "out").exists())

    def test_the_file_is_good_until_it_is_changed(self):
        self.rebalsim("run", self.write(GOOD))

    def test_files(self):
        for old, new, message in FILES:
            with self.subTest(message):
                self.check_refused(
                    "^rebalsim: mine.json: .*" + message, self.write(GOOD.replace(old, new), "mine.json")
                )

    def test_flags(self):
        for flags, message in FLAGS:
            with self.subTest(message):
                self.check_refused(message, self.write(GOOD), *flags)

    def test_operands(self):
        (self.folder / "wide.json").write_text(GOOD, encoding="utf-16")
        self.check_refused("wide.json: .*UTF-8", "wide.json")
        self.check_refused("missing.json: No such file", "missing.json")
        self.check_refused('nearest is "sticky-duplicate"', "sticky-duplicat")
        self.check_refused("limit of 4 MiB", self.write(" " * (5 << 20)))
        self.assertIn('nearest is "run"', self.rebalsim("rum", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
