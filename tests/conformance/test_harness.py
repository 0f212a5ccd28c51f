"""The parts of the harness that need no Kafka: what it refuses, how it judges, and its own controllers."""

import asyncio
import copy
import json
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from types import SimpleNamespace

from live import libraries, recordings, simulator
from live.batch import MOST_RUNS, batches, is_starved
from live.cluster import java_hash
from live.deploy import Deploy
from live.host import LOOPBACK, Host
from live.logs import poll_timeouts
from live.member import app_config, kafka_config
from live.play import neutral_prefix
from live.playable import unplayable
from live.relay import Relay
from live.scenario import merged
from live.verdict import judge


class Refusals(unittest.TestCase):
    def refusal(self, *arguments):
        command = [sys.executable, "-B", "-m", "live", *arguments]
        done = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        return done.stderr

    def test_bad_input_starts_nothing(self):
        self.assertIn("threads without a framework", self.refusal("sticky-duplicate", "--set", "threads=2"))
        self.assertIn("no-such.json", self.refusal("no-such.json"))
        self.assertIn("--runs", self.refusal("--record", "classic-eager", "--runs", "1"))
        self.assertIn("--set", self.refusal("--record", "classic-eager", "--set", "rate=1"))

    def test_each_feature_is_named(self):
        scenario = recordings.scenario("classic-eager")
        scenario["cluster"] |= {"latency": "5ms", "version": "2.8.2"}
        scenario["consumers"]["app"] |= {"gc": {}, "count": 60}
        scenario["events"] = [
            {"at": "1s", "do": "scale", "who": "app", "count": 2},
            {"at": "1s", "do": "pause", "who": "app", "for": {"distribution": "exponential", "mean": "1s"}},
            {"at": "1s", "do": "start", "who": "late", "set": {"slow_records": {}}},
        ]
        expected = [
            "cluster/latency above 1ms",
            "cluster/version before 3.9",
            "consumers/app/gc",
            "events/0: scale",
            "events/1/for as a distribution",
            "events/2/set/slow_records",
            "more than 27 consumer processes, restarts included",
        ]
        self.assertEqual(list(unplayable(scenario)), expected)

    def test_lost_machines_and_several_pods_at_once_are_named(self):
        scenario = recordings.scenario("classic-eager")
        scenario["consumers"]["app"]["processing"] = {"*": "1ms"}
        kinds = ["node_loss", "spot_notice", "zone_loss", "broker_roll"]
        scenario["events"] = [{"at": "1s", "do": kind} for kind in kinds]
        scenario["events"] += [{"at": "1s", "do": "start", "who": who} for who in (["app-0"], "50%")]
        expected = ["consumers/app/processing by topic"]
        expected += [f"events/{number}: {kind}" for number, kind in enumerate(kinds)]
        expected += [f"events/{number}/who as a list or a share" for number in (4, 5)]
        self.assertEqual(list(unplayable(scenario)), expected)

    def test_what_a_framework_cannot_play_is_named(self):
        scenario = recordings.scenario("spring-pausing-back-off")
        self.assertEqual(list(unplayable(scenario)), [])
        entry = scenario["consumers"]["a"]
        entry |= {"framework": "spring-2.7", "batch_cost": "5ms", "failure_share": 0.1, "calls": "db"}
        entry["retry"] |= {"wait": "another"}
        entry["config"] |= {"spring.kafka.listener.async-acks": True}
        scenario["consumers"]["b"] = {"client": "librdkafka-2.0.2"}
        scenario["consumers"]["c"] = {"client": "3.6.2", "framework": "connect"}
        scenario["events"] = [{"at": "1s", "do": "stall", "who": "a-t1", "for": "1s"}]
        expected = [
            "consumers/a/failure_share",
            "consumers/a/calls",
            "consumers/a/retry/wait: another",
            "consumers/a/config/spring.kafka.listener.async-acks",
            "events/0/who, which is neither an entry nor a process",
            "framework spring-2.7",
            "batch_cost in a record listener",
            "failing records on librdkafka or with workers",
            "Connect before 3.9",
        ]
        self.assertEqual(list(unplayable(scenario)), expected)


class Parts(unittest.TestCase):
    def test_a_prefix_leaves_a_topics_hash_alone(self):
        prefixes = [neutral_prefix(number) for number in range(MOST_RUNS)]
        self.assertEqual(len(set(prefixes)), MOST_RUNS)
        self.assertEqual({java_hash(prefix + "orders") for prefix in prefixes}, {-1008770331})

    def test_the_containers_settings_do_not_reach_the_client(self):
        config = {"spring.kafka.listener.ack-mode": "count-time", "spring.kafka.listener.ack-time": "2s"}
        entry = {"client": "3.9.2", "framework": "spring", "config": config, "retry": {"attempts": 3}}
        spec = merged(entry, {"set": {"retry": {"backoff": "1.5s"}}})
        self.assertEqual(kafka_config(spec), {"enable.auto.commit": "false"})
        expected = {"ack-mode": "COUNT_TIME", "ack-time": 2000, "attempts": 3, "backoff": 1500}
        self.assertEqual({key: app_config(spec)[key] for key in expected}, expected)

    def test_two_threads_that_time_out_together_count_twice(self):
        line = (
            "2020-01-01T00:00:00.000+0000 [main] WARN C - [Consumer clientId=c-{}, groupId=g] consumer poll "
            "timeout has expired. This means the time between subsequent calls to poll() was longer\n"
        )
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder) / "member.log"
            log.write_text("".join(map(line.format, (0, 0, 1))))
            self.assertEqual([event.at for event in poll_timeouts(log, 1577836790)], [10, 10])

    def test_a_library_refuses_what_its_program_cannot_play(self):
        scenario = recordings.scenario("classic-eager") | {"events": []}
        for client, fields, expected in (
            ("sarama-1.62.0", {"workers": 2}, "workers on sarama"),
            ("sarama-1.38.0", {}, "a release before 1.40.1 on sarama"),
            ("franz-go-1.22.4", {"on_revoked": "1s"}, "on_revoked on franz-go"),
            ("franz-go-1.22.4", {"handler": "per_partition"}, "handler per_partition on franz-go"),
            ("kafka-go-0.4.51", {"config": {"QueueCapacity": 1}}, "config/QueueCapacity on kafka-go"),
            ("kafkajs-2.2.4", {"commit": "sync"}, "commit sync on kafkajs"),
            ("aiokafka-0.15.0", {"retry": {"wait": "pause"}}, "retry/wait: pause on aiokafka"),
            ("kafka-python-3.0.13", {"pattern": "o.*"}, "pattern on kafka-python"),
            ("4.3.2", {"handler": "blocks"}, "handler on 4.3.2"),
        ):
            scenario["consumers"] = {"app": {"client": client, **fields}}
            self.assertEqual(list(unplayable(scenario)), [expected])

    def test_a_program_gets_a_setting_in_one_spelling(self):
        config = {"Net.ReadTimeout": "1m", "partition.assignment.strategy": "RangeAssignor, sticky"}
        config["Consumer.Offsets.Initial"] = "OffsetOldest"
        self.assertEqual(
            libraries.settings({"client": "sarama-1.62.0", "config": config}),
            {
                "request.timeout.ms": "60000",
                "partition.assignment.strategy": "range,sticky",
                "auto.offset.reset": "earliest",
            },
        )


class Judging(unittest.TestCase):
    def test_each_kind_of_figure_can_differ(self):
        runs = copy.deepcopy(recordings.load("classic-eager"))
        for run in runs:
            run["rebalances_at_s"][1] += 1.2
            run["shares"] = [2, 4]
            for name, change in (("session_expiries", 1), ("commit_failures", 3), ("duplicates", 10)):
                run["metrics"][name] += change
        found = [row.figure for row in judge(recordings.scenario("classic-eager"), runs).differences()]
        expected = ["session_expiries", "commit_failures", "duplicates", "rebalance 2 at_s"]
        self.assertEqual(found, [*expected, "partitions per consumer"])

    def test_either_delay_starves_a_run(self):
        for timers, writes, starved in ((0.3, 0.3, False), (0.31, 0, True), (0, 0.31, True)):
            self.assertEqual(is_starved({"timer_delay_max_s": timers, "write_delay_p99_s": writes}), starved)

    def test_runs_share_a_cluster_only_if_they_disturb_it_alike(self):
        names = ["classic-eager", "failover-classic", "cut-classic", "failover-handover"]
        shared = [
            [each["name"] for each in batch] for batch in batches(list(map(recordings.scenario, names)))
        ]
        self.assertEqual(
            shared, [["classic-eager", "cut-classic"], ["failover-classic"], ["failover-handover"]]
        )

    def test_real_kafka_gets_the_records_that_the_simulator_draws(self):
        """One consumer of one partition is a plain queue, whose longest wait the records alone decide."""
        processing = {"distribution": "exponential", "mean": "100ms"}
        scenario = {
            "duration": "200s",
            "seed": 5,
            "cluster": {"latency": 0, "config": {"group.initial.rebalance.delay.ms": 0}},
            "topics": {"t": {"partitions": 1, "rate": 9}},
            "consumers": {"c": {"processing": processing, "config": {"auto.offset.reset": "earliest"}}},
        }
        records, end, longest = simulator.records(scenario), 0, 0
        for record in records:
            end = max(end, record.due) + int(record.work)
            longest = max(longest, end - record.due) if end < 200e6 else longest
        command = [str(simulator.PROGRAM), "run", "-", "--json", "--exact"]
        metrics = json.loads(simulator.call(command, scenario))["metrics"]
        self.assertEqual(metrics["produced"], len(records))
        self.assertAlmostEqual(metrics["latency_max_s"], longest / 1e6, delta=0.02)


class Controllers(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.host = Host(Path(folder.name))
        self.addCleanup(self.host.release)

    async def steps(self, pods_fail=False, **event):
        steps = []

        def launch(slot):
            steps.append(f"+{slot}")
            return SimpleNamespace(is_running=lambda: not pods_fail)

        old = {slot: SimpleNamespace(crash=lambda slot=slot: steps.append(f"-{slot}")) for slot in "abc"}
        event |= {"shutdown": "kill", "startup": "1ms"}
        await Deploy(self.host, event, old, launch).run()
        await asyncio.gather(*self.host.tasks)
        return " ".join(steps)

    async def test_deploys_keep_kubernetes_order(self):
        self.assertEqual(await self.steps(), "+a -a +b -b +c -c")
        self.assertEqual(await self.steps(surge=0, unavailable=1), "-a +a -b +b -c +c")
        self.assertEqual(await self.steps(strategy="statefulset"), "-c +c -b +b -a +a")
        self.assertEqual(await self.steps(strategy="recreate"), "-a -b -c +a +b +c")

    async def test_a_pod_that_fails_holds_the_deploy_up(self):
        with self.assertRaises(asyncio.TimeoutError):
            await asyncio.wait_for(self.steps(pods_fail=True), 0.2)

    async def test_a_cut_holds_data_up_and_loses_none(self):
        async def echo(reader, writer):
            writer.write(await reader.readexactly(4))
            writer.close()

        relay = Relay(self.host, 1)
        async with await asyncio.start_server(echo, LOOPBACK, relay.broker_ports[0]):
            await relay.listen(0)
            reader, writer = await asyncio.open_connection(LOOPBACK, relay.front_ports[0])
            relay.cut_until = time.time() + 0.2
            writer.write(b"ping")
            self.assertEqual(await reader.read(), b"ping")
            self.assertGreaterEqual(time.time(), relay.cut_until)
            writer.close()

    async def test_a_slow_link_delays_a_connections_opening_too(self):
        async def greet(reader, writer):
            writer.write(await reader.readexactly(2))
            writer.close()

        relay = Relay(self.host, 1)
        relay.slow_until, relay.latency = float("inf"), 0.05
        async with await asyncio.start_server(greet, LOOPBACK, relay.broker_ports[0]):
            await relay.listen(0)
            began = time.time()
            reader, writer = await asyncio.open_connection(LOOPBACK, relay.front_ports[0])
            writer.write(b"hi")
            self.assertEqual(await reader.readexactly(2), b"hi")
            self.assertGreaterEqual(time.time() - began, 4 * relay.latency)
            writer.close()

    def test_release_ends_a_frozen_process(self):
        process = self.host.spawn("frozen", ["sh", "-c", "kill -STOP $$"])
        self.host.release()
        self.assertEqual(process.returncode, -9)


if __name__ == "__main__":
    unittest.main()
