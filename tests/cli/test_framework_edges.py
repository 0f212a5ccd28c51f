"""Frameworks where two troubles meet, such as a blocked commit and a poll interval."""

import json
import unittest

from support import ProgramTest

LISTENER = "spring.kafka.listener."
SHORT = {"session.timeout.ms": 6000, "heartbeat.interval.ms": 1000, "max.poll.interval.ms": 8000}


def scenario(app, events, duration="60s", **topic):
    config = {"auto.offset.reset": "earliest"} | app.get("config", {})
    return {
        "duration": duration,
        "topics": {"t": {"partitions": 1, "rate": 4, "arrivals": "even"} | topic},
        "consumers": {"app": {"processing": "100ms"} | app | {"config": config}},
        "events": [{"who": "app"} | event for event in events],
    }


class Edges(ProgramTest):
    def metrics(self, run, *flags):
        return self.json("run", self.write(run), *flags)["metrics"]

    def trace(self, run, kind):
        lines = self.rebalsim("run", self.write(run), "--verbose", "--exact").stdout.splitlines()
        return [float(line.split()[0]) for line in lines if f" app: {kind}" in line]

    def test_a_commit_that_seeks_its_coordinator_past_the_poll_interval_ends_in_a_poll_timeout(self):
        """The cut begins while a record is processed, so the commit after it is blocked."""
        for app in [{"commit": "sync"}, {"framework": "spring"}]:
            for length, timeouts in [("7s", 0), ("15s", 1)]:
                run = scenario(
                    app | {"config": SHORT}, [{"at": "10.05s", "do": "network_cut", "for": length}]
                )
                with self.subTest(app=app, length=length):
                    self.assertEqual(self.metrics(run)["poll_timeouts"], timeouts)

    def test_ack_time_counts_from_before_a_blocked_commit(self):
        config = {LISTENER + "ack-mode": "time", LISTENER + "ack-time": 5100}
        cut = {"at": "10s", "do": "network_cut", "for": "10s"}
        run = scenario({"framework": "spring", "config": config}, [cut], "24s", backlog=500)
        commits = self.trace(run, "request OffsetCommit")
        self.assertAlmostEqual(commits[1], 10.3, delta=0.2)
        self.assertAlmostEqual(commits[2], 20.1, delta=0.05)

    def test_ack_count_keeps_its_beat_through_summed_polls(self):
        config = {LISTENER + "ack-mode": "count", LISTENER + "ack-count": 100, "max.poll.records": 5}
        app = {"framework": "spring", "processing": "13ms", "config": config}
        events = [{"at": "90s", "do": "crash"}, {"at": "91s", "do": "start"}]
        run = scenario(app, events, "150s", backlog=1000)
        # 1,360 records have come by the crash, and the last commit was after 1,300.
        for mode in [[], ["--exact"]]:
            with self.subTest(mode=mode):
                self.assertEqual(self.metrics(run, *mode)["duplicates"], 60)

    def test_a_failed_commit_starts_the_count_of_a_records_attempts_again(self):
        """The first attempt fails. The second succeeds after a poll timeout, so its commit fails."""
        app = {"commit": "record", "retry": {"attempts": 2, "backoff": "2s"}, "config": SHORT}
        events = [{"at": "10.05s", "do": "fail", "for": "100ms"}, {"at": "11s", "do": "stall", "for": "10s"}]
        for release, given_up in [("spring-2.8", 1), ("spring-2.9", 0)]:
            with self.subTest(release):
                metrics = self.metrics(scenario(app | {"framework": release}, events))
                self.assertEqual((metrics["poll_timeouts"], metrics["given_up"]), (1, given_up))

    def test_a_process_has_the_shutdown_timeout_of_its_own_framework(self):
        """The stop comes 5 s into a batch of 50 s. Spring gives up on it after 30 s."""
        for first, then, stated, is_killed in [
            (None, "spring", None, True),
            ("spring", None, None, False),
            (None, "spring", "2m", False),
            ("spring", None, "30s", True),
        ]:
            app = {"framework": first, "shutdown_timeout": stated, "commit": "sync", "start": "never"}
            events = [{"at": "1s", "do": "start", "set": {"framework": then}}, {"at": "9s", "do": "stop"}]
            with self.subTest(first=first, then=then, stated=stated):
                metrics = self.metrics(scenario(app, events, "100s", backlog=500))
                self.assertEqual(metrics["processed"], 349 if is_killed else 500)

    def test_the_story_says_how_long_a_sink_task_really_pauses(self):
        for backoff, wait in [(0, "49.9 s"), ("5m", "49.9 s"), ("3s", "3 s")]:
            app = {"framework": "connect", "retry": {"backoff": backoff}}
            run = scenario(app, [{"at": "10.05s", "do": "fail", "for": "1s"}], "90s")
            with self.subTest(backoff):
                story = self.unwrapped("run", self.write(run))
                self.assertIn(f"One back-off of {wait} followed", story)

    def test_the_story_says_when_a_back_off_is_cut_short(self):
        """The back-off of 30 s begins at 10.1 s. At about 20 s the pod stops, or hears of another."""
        fail = {"at": "10.05s", "do": "fail", "for": "1s", "who": "app-0"}
        stop = {"at": "20s", "do": "stop"}
        batches = {"config": {LISTENER + "type": "batch"}}
        for app, event, is_cut in [
            ({"framework": "spring"}, stop, True),
            ({"framework": "spring"} | batches, stop, True),
            ({"framework": "spring-2.6"}, stop, False),
            ({"framework": "connect"}, stop, True),
            ({"framework": "connect"}, {"at": "19.5s", "do": "scale", "count": 2, "startup": 1}, True),
        ]:
            run = scenario(app | {"count": 1, "retry": {"backoff": "30s"}}, [fail, event])
            with self.subTest(app=app, event=event):
                story = self.unwrapped("run", self.write(run))
                self.assertRegex(
                    story,
                    "followed. A stop, a crash or a rebalance cut that short by (19|20)"
                    if is_cut
                    else r"followed\. \d",
                )

    def test_a_crash_cuts_a_back_off_short(self):
        events = [{"at": "10s", "do": "fail", "for": "5s"}, {"at": "20s", "do": "crash"}]
        run = scenario({"count": 1, "retry": {"backoff": "30s"}}, events)
        self.assertRegex(
            self.unwrapped("run", self.write(run)), "a crash or a rebalance cut that short by 20"
        )

    def test_a_sink_task_ignores_a_commit_mode_that_only_turns_automatic_commits_off(self):
        run = scenario({"framework": "connect"}, [{"at": "30s", "do": "stop"}])
        done = self.rebalsim("run", self.write(run), "--set", "commit=sync", "--json")
        self.assertIn("ignored, as a sink task commits by itself", done.stderr)
        self.assertEqual(json.loads(done.stdout)["metrics"], self.metrics(run))


if __name__ == "__main__":
    unittest.main()
