"""`diagnose --out` replays an incident, says how well that matches, and claims only cures that would work."""

import json
import unittest

from diagnosing import DiagnoseTest
from sample_logs import SECRET, Broker, Line, Story, deploy, files_of, freeze, member_id, silence, slow_batch
from support import NO_PICTURES, ROOT, sets

COUNTS = ("rebalances", "session_expiries", "poll_timeouts")


def since(logs, time):
    return {name: [line for line in lines if line.at >= time] for name, lines in logs.items()}


def broker_alone(story):
    return {"server": story.logs()["server"]}


def effects(group):
    """Of each cure, by reading."""
    return {
        cure["id"]: {each["reading"]: each["effect"] for each in cure["trials"]} for cure in group["cures"]
    }


class ReplayTest(DiagnoseTest):
    def groups(self, files, *flags):
        self.out = self.folder / f"out{len(list(self.folder.iterdir()))}"
        return self.json("diagnose", self.save(files), "--out", self.out, *flags, env=NO_PICTURES)["groups"]

    def replay(self, logs, *flags):
        (group,) = self.groups(files_of(logs), *flags)
        return group

    def scenario(self, name="scenario.json"):
        return json.loads((self.out / name).read_text())

    def counts(self, *flags, name="scenario.json"):
        metrics = self.json("run", self.out / name, *flags)["metrics"]
        return tuple(metrics[count] for count in COUNTS)

    def kinds(self):
        return [event["do"] for event in self.scenario()["events"]]


class Replays(ReplayTest):
    def test_each_cause_from_each_side(self):
        crash = Story().expire_b()
        crash.take_in(crash.b, starts=True)
        for name, story, counts, kinds in (
            ("freeze", freeze(), (3, 1, 0), ["pause"]),
            ("slow", slow_batch(), (3, 0, 1), ["stall"]),
            ("crash", crash, (3, 1, 0), ["crash", "start"]),
            ("deploy", deploy(), (3, 0, 0), ["stop", "start"]),
        ):
            logs = story.logs()
            clients = {pod: lines for pod, lines in logs.items() if pod != "server"}
            for view, chosen in (("both", logs), ("clients", clients), ("broker", broker_alone(story))):
                with self.subTest(name, view=view):
                    self.assertEqual(self.replay(chosen)["replay"]["match"], "close")
                    self.assertEqual(self.counts(), counts)
                    self.assertEqual(self.scenario()["consumers"]["app"]["count"], 2)
                    if view == "both":
                        self.assertEqual(self.kinds(), kinds)

    def test_logged_settings_are_kept_and_the_rest_is_assumed(self):
        self.replay(freeze().logs())
        scenario = self.scenario()
        (entry,) = scenario["consumers"].values()
        self.assertEqual(entry["client"], "3.9.1")
        self.assertEqual(entry["config"]["session.timeout.ms"], 10000)
        self.assertEqual(entry["config"]["max.poll.interval.ms"], 20000)
        self.assertEqual(scenario["topics"]["invoices"]["partitions"], 4)
        self.assertEqual(
            set(scenario["assumed"]), {"cluster/version", "topics/invoices/rate", "consumers/app/processing"}
        )

    def test_a_session_that_is_not_logged_is_no_longer_than_the_logs_allow(self):
        group = self.replay(broker_alone(freeze()))
        self.assertEqual(self.scenario()["assumed"]["consumers/app/config/session.timeout.ms"], 20000)
        longer = next(cure for cure in group["cures"] if cure["id"] == "longer-session")
        self.assertIn("assumes that you have session.timeout.ms=20000", longer["text"])

    def test_a_group_that_was_running_forms_in_a_warm_up(self):
        for logs, flags in (
            (since(freeze().logs(), 20), ()),
            (since(broker_alone(freeze()), 20), ()),
            (freeze().logs(), ("--from", "23:59:55")),
        ):
            with self.subTest(logs=list(logs), flags=flags):
                self.assertEqual(self.replay(logs, *flags)["replay"]["match"], "close")
                self.assertEqual(self.scenario()["consumers"]["app"]["count"], 2)
                self.assertEqual(self.counts(), (2, 1, 0))

    def test_a_member_that_only_the_size_shows(self):
        broker = Broker()
        broker.generation = 40
        broker.expire(10, member_id(1))
        broker.stabilize(12, 4)
        self.assertEqual(self.replay({"server": broker.lines})["replay"]["match"], "close")
        self.assertEqual(self.scenario()["consumers"]["app"]["count"], 5)

    def test_hours_of_restarts_are_one_entry(self):
        broker = Story().broker
        for number in range(2, 8):
            broker.let_go(3600 * number, member_id(number - 2), "the consumer is being closed")
            broker.stabilize(3600 * number + 2, 1)
            broker.admit(3600 * number + 20, member_id(number))
            broker.stabilize(3600 * number + 22, 2)
        self.assertEqual(self.replay({"server": broker.lines})["replay"]["match"], "close")
        self.assertEqual([entry["count"] for entry in self.scenario()["consumers"].values()], [2])

    def test_each_troubled_group_has_its_files(self):
        lines = freeze().logs()["server"]
        other = [Line(line.at, line.message.replace("billing", "audit")) for line in lines]
        groups = self.groups(files_of({"server": sorted(lines + other, key=lambda line: line.at)}))
        self.assertEqual(
            [group["replay"]["scenario"] for group in groups], ["scenario.json", "scenario-2.json"]
        )
        for group in groups:
            self.assertEqual(self.scenario(group["replay"]["scenario"])["name"], group["group"])

    def test_a_setting_that_is_not_modelled_and_secrets_stay_out(self):
        story = freeze()
        story.a.work(5, 50)
        line = f"\n\tpartition.assignment.strategy = [class com.acme.{SECRET}]\n\tsession"
        files = {
            name: text.replace("\n\tsession", line).replace("'range'", "'acme'")
            for name, text in files_of(story.logs()).items()
        }
        self.assertEqual(self.groups(files)[0]["replay"]["match"], "close")
        self.assertIn("consumers/app/config/partition.assignment.strategy", self.scenario()["assumed"])
        for path in self.out.iterdir():
            self.assertNotIn(SECRET, path.read_text(), path.name)

    def test_logs_that_tell_nothing_leave_no_scenario(self):
        self.assertEqual(self.groups({"app.log": "2026-03-01 10:00:00 started\n"}), [])
        self.assertFalse((self.out / "scenario.json").exists())
        self.assertIn("no group to replay", (self.out / "report.html").read_text())

    def test_the_report_draws_both_timelines(self):
        done = self.rebalsim("diagnose", ROOT / "docs" / "example" / "incident", "--out", "replay")
        self.assertIn("The replay matches the logs.", done.stdout)
        picture = (self.folder / "replay" / "replay.svg").read_text()
        for words in ("IN THE LOGS", "billing-1", "IN THE REPLAY", "app-1"):
            self.assertIn(words, picture)
        self.assertIn("data:image/", (self.folder / "replay" / "report.html").read_text())


class Cures(ReplayTest):
    def test_a_smaller_batch_helps_only_if_the_batch_was_slow(self):
        group = self.replay(slow_batch().logs())
        tried = effects(group)
        self.assertEqual(tried["smaller-batch"], {"long-record": "none", "slow-batch": "prevents"})
        self.assertEqual(set(tried["longer-poll-interval"].values()), {"prevents"})
        self.assertEqual(set(tried["longer-session"].values()), {"none"})
        smaller = next(cure for cure in group["cures"] if cure["id"] == "smaller-batch")
        self.assertEqual((smaller["effect"], smaller["lines"]), ("none", ["max.poll.records=100"]))
        self.assertEqual(self.counts(*sets(*smaller["set"]))[2], 1)
        self.assertEqual(self.counts(name="slow-batches.json")[2], 1)
        self.assertEqual(self.counts(*sets(*smaller["set"]), name="slow-batches.json")[2], 0)

    def test_a_longer_session_outlasts_a_freeze_and_a_longer_interval_does_not(self):
        group = self.replay(freeze().logs())
        self.assertEqual(effects(group)["longer-poll-interval"], {"freeze": "none"})
        best = group["cures"][0]
        self.assertEqual((best["id"], best["effect"]), ("longer-session", "prevents"))
        self.assertEqual(self.counts(*sets(*best["set"])), (1, 0, 0))

    def test_the_brokers_log_alone_leaves_a_crash_open(self):
        tried = effects(self.replay(broker_alone(silence(30.05))))["longer-session"]
        self.assertEqual((tried["freeze"], tried["crash"]), ("prevents", "worsens"))

    def test_lines_are_in_the_clients_own_spelling(self):
        logs = broker_alone(freeze())
        renamed = [
            Line(line.at, line.message.replace("consumer-billing-1", "kafkajs")) for line in logs["server"]
        ]
        longer = next(
            cure for cure in self.replay({"server": renamed})["cures"] if cure["id"] == "longer-session"
        )
        self.assertRegex(longer["lines"][0], r"^sessionTimeout=\d+$")

    def test_none_is_claimed_from_a_replay_that_does_not_match(self):
        group = self.replay({"pod-a": deploy().logs()["pod-a"]})
        self.assertEqual((group["replay"]["match"], group["cures"]), ("none", []))
        self.assertIn("2 rebalances are only in the logs", group["replay"]["text"])

    def test_nor_for_an_absence_of_unknown_length(self):
        group = self.replay(
            {name: [x for x in lines if x.at < 40] for name, lines in slow_batch().logs().items()}
        )
        self.assertEqual((group["replay"]["match"], group["cures"]), ("close", []))


if __name__ == "__main__":
    unittest.main()
