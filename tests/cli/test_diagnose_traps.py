"""Logs that could mislead `diagnose`, and lines that could mislead `list`."""

import csv
import io
import json
import unittest
from dataclasses import replace

from diagnosing import DiagnoseTest
from sample_logs import (
    SECRET,
    Broker,
    Line,
    Story,
    boot_3,
    deploy,
    files_of,
    freeze,
    log4j,
    member_id,
    slow_batch,
)

LOGS = freeze().logs()
SERVER = {"server.log": files_of(LOGS)["server.log"]}
ROWS = sorted(((pod, line) for pod in ("pod-a", "pod-b") for line in LOGS[pod]), key=lambda row: row[1].at)
COUNTS = {"rebalances": 3, "session_expiries": 1, "poll_timeouts": 0}


def prefixed(prefix):
    return "".join(
        f"{prefix.format(pod=pod, time=line.iso(), second=line.iso()[:19])}{text}\n"
        for pod, line in ROWS
        for text in boot_3(line).split("\n")
    )


def table(header, row):
    text = io.StringIO()
    csv.writer(text).writerows([header, *(row(pod, boot_3(line)) for pod, line in ROWS)])
    return text.getvalue()


def objects(make):
    return [make(pod, f"{line.iso()}Z", line.message) for pod, line in ROWS]


class Forms(DiagnoseTest):
    def assert_freeze(self, files, culprit="pod-b"):
        group = self.group(files | SERVER)
        self.assertEqual((group["cause"], group["culprits"], group["metrics"]), ("pause", [culprit], COUNTS))
        self.assertIn("frozen for about 24.8 s", group["findings"][0]["text"])

    def test_prefixes_keep_the_pods_apart(self):
        for prefix, culprit in (
            ("shop {pod}-5d8f7c9b4-x2k4p app ", "pod-b-5d8f7c9b4-x2k4p"),
            ("Mar  1 23:59:30 vm1 {pod}[7]: ", "vm1/pod-b"),
            ("{second}+0000 {pod} java[7]: ", "pod-b/java"),
            ("<14>1 {time}Z {pod} java 7 - - ", "pod-b/java"),
            ("{time}000+00:00 ecs/{pod} ", "ecs/pod-b"),
            ('{second}Z {{app="shop", pod="{pod}"}} ', "pod-b"),
            ("{pod}.log:", "pod-b"),
        ):
            with self.subTest(prefix):
                self.assert_freeze({"all.txt": prefixed(prefix)}, culprit)

    def test_exports(self):
        datadog = objects(
            lambda p, t, m: {"attributes": {"message": m, "time": t, "tags": [f"pod_name:{p}"]}}
        )
        elastic = objects(lambda p, t, m: {"fields": {"message": [m], "@timestamp": [t], "pod.name": [p]}})
        for name, text in {
            "CloudWatch": table(["@message", "@logStream", "@log"], lambda p, m: [m, p, "1:/ecs/shop"]),
            "Grafana": "sep=,\n" + table(["labels", "Line"], lambda p, m: [json.dumps({"pod": p}), m]),
            "Splunk": table(["_raw", "source"], lambda p, m: [m, f"/var/log/containers/{p}_shop_app-1.log"]),
            "Datadog's CSV": table(["Host", "Content"], lambda p, m: [f'"{p}"', m]),
            "Datadog": json.dumps({"data": datadog}, separators=(",", ":")),
            "Elasticsearch": json.dumps({"hits": elastic}),
            "jq": "\n".join(json.dumps(each, indent=2) for each in elastic),
        }.items():
            with self.subTest(name):
                self.assert_freeze({"export": text})

    def test_an_export_of_unknown_shape_is_not_taken_for_one_message(self):
        rows = {"rows": [[boot_3(line)] for _, line in ROWS]}
        loki = {"status": "success", "data": {"resultType": "streams", "result": rows}}
        for export, note in ((rows, "no field is known as the message"), (loki, "Loki's API")):
            answer = self.json("diagnose", self.save({"export": json.dumps(export, separators=(",", ":"))}))
            self.assertEqual(answer["groups"], [])
            self.assertIn(note, answer["notes"][0])

    def test_stamps_without_colons_and_words_after_the_message(self):
        for between in ("", "T"):
            self.assert_freeze(
                files_of(
                    LOGS,
                    lambda line, t=between: f"{line.time():%Y%m%d}{t}{line.time():%H%M%S},{line.iso()[20:]} "
                    f"INFO {line.message} {SECRET}",
                )
            )

    def test_librdkafka_with_debug(self):
        lines = (
            'Group "billing" changed state init -> query-coord (join-state init)',
            'Joining group "billing" with 1 subscribed topic(s) and member id ""',
            "JoinGroup response: GenerationId 7, Protocol range, LeaderId m (me), my MemberId m, member",
        )
        log = "".join(
            f"%7|{1772409570 + i}.100|CGRP|rdkafka#consumer-1| [thrd:main]: {line}\n"
            for i, line in enumerate(lines)
        )
        self.assertEqual(self.group({"pod.log": log})["cause"], "routine")


class Quotes(DiagnoseTest):
    def test_an_applications_line_in_kafkas_words_changes_nothing(self):
        story = deploy()
        story.a.lines += [
            Line(20, words)
            for words in (
                "A customer writes: consumer poll timeout has expired. This means what?",
                "Job 7 has been fenced by another instance",
                "Application maximum poll interval (300000ms) exceeded by 12ms",
                f"Member {SECRET} in group {SECRET} has failed",
                f"Successfully joined group {SECRET} with generation 3",
            )
        ]
        files = {
            name: text.replace("o.a.k.c.Class", "shop.Till") for name, text in files_of(story.logs()).items()
        }
        files["other.log"] = "00:00:01 Job 7 has been fenced by another instance\n"
        self.assertEqual(self.gist(files), self.gist(files_of(deploy().logs())))
        answer = self.json("diagnose", self.save(files))
        self.assertNotIn(SECRET, json.dumps(answer))
        self.assertIn("taken for the application's own", answer["notes"][0])


class Clocks(DiagnoseTest):
    def test_a_12_hour_clock_without_am_or_pm(self):
        for hours in (0, 1, 13):
            files = files_of(
                LOGS,
                lambda line, h=hours: f"{line.time(h):%Y-%m-%d %I:%M:%S}.{line.iso()[20:]} {line.message}",
            )
            self.assertEqual(self.gist(files), ("billing", "pause", ["pod-b"], COUNTS))

    def test_a_clock_that_is_set_back_is_named(self):
        files = files_of(LOGS, lambda line: log4j(line, 3 if line.at < 30 else 2))
        self.assertIn(
            "time goes back at pod-a.log", " ".join(self.json("diagnose", self.save(files))["notes"])
        )

    def test_a_pod_that_died_early_is_not_brought_back_by_anothers_wrong_clock(self):
        story = Story().expire_b()
        logs = story.take_in(story.c, starts=True).logs()
        logs["pod-a"] = [replace(line, at=line.at - 40) for line in logs["pod-a"]]
        self.assertEqual(self.gist(files_of(logs))[1:3], ("crash", ["pod-b"]))

    def test_a_poll_timeout_without_a_time_is_not_counted_twice(self):
        group = self.group(files_of(slow_batch().logs(), lambda line: f"INFO {line.message}"))
        self.assertIn(group["metrics"]["poll_timeouts"], (1, None))

    def test_a_storm_is_narrowed_to_the_stretch_as_it_is_read(self):
        members = ", ".join(f"m{number}" for number in range(250))
        storm = Broker()
        for second in range(2100):
            storm.say(7200 + second, f"Group other removed dynamic members who haven't joined: [{members}]")
        folder = self.save(files_of(LOGS | {"server": LOGS["server"] + storm.lines}))
        self.assertIn("both --from and --to", self.rebalsim("diagnose", folder, status=2).stderr)
        stretch = ("--from", "23:59", "--to", "00:05")
        for flags in (stretch, ("--group", "billing")):
            (group,) = self.json("diagnose", folder, *flags)["groups"]
            self.assertEqual((group["cause"], group["metrics"]), ("pause", COUNTS))
        elsewhere = Broker()
        elsewhere.generation = 500
        elsewhere.admit(100, member_id(9))
        elsewhere.stabilize(101, 1)
        folder = self.save(files_of(LOGS | {"server": elsewhere.lines + storm.lines[:210]}))
        self.assertIn("in another zone", self.rebalsim("diagnose", folder, *stretch, status=2).stderr)


class PastedLines(DiagnoseTest):
    def test_a_line_that_looks_like_a_secret_and_phrases_that_diagnose_has_no_use_for(self):
        for line, meaning in (
            ("Discovered group coordinator Coordinator(key='a', nodeId=1, host='b')", "which broker"),
            ("level=error msg=group manage loop errored group=a", "lost its partitions"),
        ):
            self.assertIn(meaning, self.json("list", line)["meaning"])


if __name__ == "__main__":
    unittest.main()
