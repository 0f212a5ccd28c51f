"""`cluster.jitter`: what it varies, what it leaves alone, and who sets it."""

import re
import statistics
import unittest

from support import ROOT, ProgramTest, sets

JITTER = sets("jitter=typical")
SERVICE = {
    "duration": "5m",
    "warmup": "20s",
    "cluster": {"version": "3.9"},
    "topics": {"orders": {"partitions": 6, "rate": 60, "arrivals": "even"}},
    "consumers": {"app": {"count": 2, "client": "3.9", "processing": "5ms", "commit": "sync"}},
}


class Jitter(ProgramTest):
    def run_of(self, *arguments):
        return self.json("run", self.write(SERVICE), *arguments)

    def times_of(self, pattern, *arguments):
        trace = self.rebalsim("run", self.write(SERVICE), "--verbose", *arguments).stdout
        return [float(time) for time in re.findall(rf"^ *([\d.]+) {pattern}", trace, re.MULTILINE)]

    def test_0_is_the_same_as_no_key(self):
        self.assertEqual(self.run_of(*sets("jitter=0"))["fingerprint"], self.run_of()["fingerprint"])

    def test_the_seed_decides_it(self):
        def formed_at(seed):
            return self.run_of(*JITTER, *sets("duration=10s", "warmup=0"), "--seed", seed)["rebalances"][0]

        self.assertEqual(formed_at(1), formed_at(1))
        moments = {formed_at(seed)["at_s"] for seed in range(6)}
        self.assertEqual(len(moments), 6)
        self.assertTrue(all(6.005 < moment < 6.3 for moment in moments), moments)

    def test_each_client_has_its_own_start(self):
        def first_request(client, seed):
            arguments = sets("duration=1s", "warmup=0", f"client={client}", "commit=auto")
            return self.times_of("app-0: request", *JITTER, *arguments, "--seed", seed)[0]

        quick, slow = ([first_request(each, seed) for seed in range(5)] for each in ("franz-go", "kafkajs"))
        self.assertGreater(statistics.median(slow), statistics.median(quick) + 0.005)

    def test_other_values_are_refused(self):
        for value in ("5ms", "1", "high"):
            refusal = self.rebalsim("run", self.write(SERVICE), *sets(f"jitter={value}"), status=2).stderr
            self.assertRegex(refusal, "cluster/jitter.*write typical, or 0 for none")

    def test_another_setting_or_mode_meets_the_same_noise(self):
        """One mode leaves heartbeats out, and its last before a crash is as late as in the other."""
        idle = (*JITTER, *sets("duration=60s", "rate=0"))
        replies = "app-0: reply Heartbeat"
        times = self.times_of(replies, *idle, "--exact")
        self.assertGreater(len({round(b - a, 3) for a, b in zip(times, times[1:], strict=False)}), 3)
        self.assertEqual(self.times_of(replies, *idle, *sets("session.timeout.ms=20000"), "--exact"), times)
        crash = sets("duration=110s", 'events=[{"at": "59s", "do": "crash", "who": "app-0"}]')
        expiries = [self.times_of(".*member_removed", *idle, *crash, *mode) for mode in ([], ["--exact"])]
        self.assertEqual(len(expiries[0]), 1)
        self.assertEqual(*expiries)

    def test_librdkafka_keeps_its_heartbeat_interval(self):
        """Its thread looks only on ticks 0.5 s apart, and a late tick must not delay the next heartbeat."""
        idle = (*JITTER, *sets("duration=60s", "rate=0", "client=librdkafka-2.6"), "--exact")
        times = self.times_of("app-0: request Heartbeat", *idle)[2:]
        self.assertGreater(len(times), 12)
        self.assertEqual({round(b - a, 1) for a, b in zip(times, times[1:], strict=False)}, {3.0})

    def test_messages_keep_their_order(self):
        """Commits follow each other more closely than their delays differ, and never go back."""
        arguments = sets("commit=async", "rate=4000", "processing=0", "max.poll.records=1", "partitions=1")
        arguments += [*JITTER, *sets("duration=7s", "warmup=0"), "--exact", "--verbose"]
        trace = self.rebalsim("run", self.write(SERVICE), *arguments).stdout
        offsets = [int(offset) for offset in re.findall(r"committed app-\d orders-0@(\d+)", trace)]
        self.assertGreater(len(offsets), 500)
        self.assertEqual(offsets, sorted(offsets))

    def test_a_crashed_broker_is_fenced_around_its_session(self):
        crash = sets("brokers=3", 'events=[{"at": "10s", "do": "broker_crash", "broker": 1}]', "warmup=0")
        crash += [*JITTER, *sets("duration=25s", "rate=0")]
        for version, latest in (("3.9", 19), ("4.1", 20.125)):
            times = [
                self.times_of(".*leaders_moved", *crash, *sets(f"version={version}"), "--seed", seed)[0]
                for seed in range(8)
            ]
            self.assertTrue(17 <= min(times) < max(times) - 0.5 and max(times) <= latest, times)

    def test_the_two_modes_agree(self):
        for client in ("3.9", "librdkafka-2.6"):
            with self.subTest(client):
                arguments = (*JITTER, *sets(f"client={client}", "arrivals=poisson"))
                fast, exact = self.run_of(*arguments), self.run_of(*arguments, "--exact")
                self.assertGreater(fast["fast_forwarded_records"], fast["metrics"]["produced"] / 2)
                for metric in ("latency_p50_s", "latency_p99_s"):
                    self.assertAlmostEqual(fast["metrics"][metric] / exact["metrics"][metric], 1, delta=0.15)

    def test_the_two_modes_agree_on_a_backlog_whose_pace_the_commits_set(self):
        backlog = sets("rate=0", "backlog=120000", "processing=0", "max.poll.records=2", "warmup=0")
        runs = [
            self.run_of(*JITTER, *backlog, *sets("duration=60s"), *mode)["metrics"]["processed"]
            for mode in ((), ("--exact",))
        ]
        self.assertLess(max(runs) - min(runs), 0.03 * statistics.mean(runs))

    def test_import_sets_it_unless_told_otherwise(self):
        file = self.write("group.id=billing\nmax.poll.records=10\n", "consumer.properties")
        self.assertIn('"jitter": "typical"', self.rebalsim("import", file).stdout)
        self.assertNotIn("typical", self.rebalsim("import", file, *sets("jitter=0")).stdout)

    def test_drills_set_it_unless_the_scenario_states_a_value(self):
        def drills(*arguments):
            return self.json("protocols", self.write(SERVICE), "--runs", 1, *sets("rate=1"), *arguments)[
                "drills"
            ]

        unstated = drills()
        self.assertEqual(unstated, drills(*JITTER))
        self.assertNotEqual(unstated, drills(*sets("jitter=0")))

    def test_the_manual_gives_the_figures_that_are_played(self):
        def rows(path, pattern):
            found = re.findall(pattern, (ROOT / path).read_text(), re.MULTILINE)
            return [re.findall(r"\d+\.\d+", row) for row in found]

        played = rows("sim/model/jitter.c", r"\[JITTER_\w+\] = \{(.*)\}")
        self.assertEqual(len(played), 9)
        self.assertEqual(rows("docs/races.md", r"^\| [a-z' ]+ \| [\d,]+ \|(.*)"), played)


if __name__ == "__main__":
    unittest.main()
