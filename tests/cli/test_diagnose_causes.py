"""`diagnose` names a cause only where the logs show it, and otherwise says what they leave open."""

import json
import unittest

from diagnosing import DiagnoseTest
from sample_logs import Broker, Line, Story, deploy, files_of, freeze, member_id, silence, slow_batch


def without(logs, *names):
    return {name: lines for name, lines in logs.items() if name not in names}


def lines_of(*pairs):
    return [Line(at, message) for at, message in pairs]


class CauseTest(DiagnoseTest):
    def check(self, logs, cause, culprits=(), files=None):
        group = self.group(files_of(logs) | (files or {}))
        self.assertEqual((group["cause"], group["culprits"]), (cause, list(culprits)), group["findings"])
        return group

    def check_views(self, story, both, clients, broker):
        logs = story.logs()
        views = (logs, without(logs, "server"), {"server": logs["server"]})
        self.assertEqual([self.group(files_of(view))["cause"] for view in views], [both, clients, broker])


class Java(CauseTest):
    def test_a_deploy_is_routine(self):
        self.check_views(deploy(), "routine", "routine", "routine")

    def test_one_pods_log_does_not_explain_the_others_restarts(self):
        group = self.check({"pod-a": deploy().logs()["pod-a"]}, "unknown")
        self.assertEqual(group["metrics"], {"rebalances": 3, "session_expiries": None, "poll_timeouts": 0})

    def test_a_slow_batch(self):
        self.check_views(slow_batch(), "slow-processing", "slow-processing", "slow-processing")
        group = self.check(slow_batch().logs(), "slow-processing", ["pod-b"])
        self.assertEqual(group["metrics"]["poll_timeouts"], 1)
        self.assertIn(
            "for about 35 s, which is longer than max.poll.interval.ms (20 s)", group["findings"][0]["text"]
        )

    def test_a_lapse_that_is_logged_late_shows_a_freeze(self):
        self.check_views(freeze(), "pause", "pause", "session-expiry")

    def test_a_lapse_that_is_logged_on_time_does_not(self):
        self.check_views(silence(30.05), "session-expiry", "session-expiry", "session-expiry")

    def test_nor_does_a_silence_in_which_the_application_logs(self):
        story = freeze()
        story.b.work(5, 44)
        self.assertIn(
            "not frozen", self.check(story.logs(), "session-expiry", ["pod-b"])["findings"][0]["text"]
        )

    def test_a_poll_timeout_on_waking_is_part_of_the_freeze(self):
        story = freeze()
        story.b.say(44.85, "consumer poll timeout has expired. This means the time between subsequent calls")
        self.check_views(story, "pause", "pause", "session-expiry")

    def test_a_restart_without_a_close_is_a_crash(self):
        story = Story().expire_b()
        self.check_views(story.take_in(story.b, starts=True), "crash", "crash", "session-expiry")

    def test_a_log_that_ends_is_a_crash_only_once_the_pod_is_replaced(self):
        story = Story().expire_b()
        group = self.check(story.logs(), "session-expiry", ["pod-b"])
        self.assertIn("cannot tell a crash from a freeze", group["left_open"][0])
        self.check_views(story.take_in(story.c, starts=True), "crash", "unknown", "session-expiry")

    def test_a_runtime_that_dies_says_so(self):
        story = Story().expire_b()
        story.b.lines.append(Line(21, "Terminating due to java.lang.OutOfMemoryError: Java heap space"))
        self.assertFalse(self.check(story.logs(), "crash", ["pod-b"])["findings"][0]["inferred"])

    def test_a_pod_with_only_its_applications_lines_is_found_by_its_silence(self):
        story = Story().expire_b()
        story.b.lines = []
        story.b.work(-200, 21)
        story.c.work(-200, 60)
        self.assertTrue(self.check(story.logs(), "session-expiry", ["pod-b"])["findings"][0]["inferred"])
        self.check(story.take_in(story.b, starts=True).logs(), "crash", ["pod-b"])

    def test_one_generation_gives_a_partition_to_two(self):
        group = self.check(silence(44.8, partitions=(1, 2, 3)).logs(), "double-ownership", ["pod-b", "pod-a"])
        self.assertIn("invoices-1", group["headline"])

    def test_a_static_id_that_is_used_twice_and_one_that_is_handed_over(self):
        for is_fenced in (True, False):
            story = Story()
            story.c.start(20, member_id(2))
            story.c.join(20.2, 1, 2, 3)
            if is_fenced:
                story.b.say(21, "Caught fenced group.instance.id Optional[b] error in heartbeat thread")
            else:
                story.b.lines.append(Line(18, "App info kafka.consumer for consumer-billing-1 unregistered"))
            for line in story.b.lines + story.c.lines:
                line.message = line.message.replace("[Consumer ", "[Consumer instanceId=b, ")
            self.check(story.logs(), *(("fenced", ["pod-b", "pod-c"]) if is_fenced else ("routine",)))

    def test_a_coordinator_that_moves(self):
        story = Story()
        story.a.say(21, "Discovered group coordinator kafka-2:9092 (id: 2147483645 rack: null)")
        story.broker.say(20, "Loading group metadata for billing with generation 1")
        self.check_views(story, "coordinator", "coordinator", "coordinator")

    def test_a_lost_connection_is_the_coordinators_fault_only_if_all_lose_it(self):
        story = Story()
        for pod, cause in ((story.a, "routine"), (story.b, "coordinator")):
            pod.say(
                20, "Group coordinator k:1 is unavailable or invalid due to cause: x. isDisconnected: true."
            )
            self.check(without(story.logs(), "server"), cause)

    def test_new_partitions(self):
        story, reason = Story(), "cached metadata has changed"
        story.a.say(19.99, f"Request joining group due to: {reason} from (version1: {{invoices=4}})")
        story.broker.prepare(
            20, f"Leader {story.a.member} re-joining group during Stable; client reason: {reason}"
        )
        story.b.hear(21)
        story.broker.stabilize(21.01, 2)
        story.a.join(21.01, 2, 0, 1, 2)
        story.b.join(21.01, 2, 3, 4, 5)
        self.check_views(story, "topic-change", "topic-change", "topic-change")

    def test_an_old_client_is_matched_to_its_ids_by_time(self):
        story = freeze()
        for pod in (story.a, story.b):
            pod.lines = [line for line in pod.lines if "member-id" not in line.message]
            for line in pod.lines:
                if "Successfully joined" in line.message:
                    line.message = line.message.replace("Generation{generationId=", "").split(", memberId")[0]
                elif "UNKNOWN_MEMBER_ID" in line.message:
                    line.message = (
                        "Offset commit failed on partition t-2: The coordinator is not aware of this member."
                    )
        self.check(story.logs(), "pause", ["pod-b"])

    def test_springs_lines_stand_in_for_a_client_that_logs_only_warnings(self):
        logs = slow_batch().logs()
        logs["pod-b"] = lines_of(
            (4.01, "billing: partitions assigned: [invoices-2, invoices-3]"),
            (15, "Record in retry and not yet recovered"),
            (30, next(line.message for line in logs["pod-b"] if "This means" in line.message)),
        )
        self.assertIn("retrying", self.check(logs, "slow-processing", ["pod-b"])["findings"][0]["text"])


class GcLogs(CauseTest):
    """The silence alone may be a freeze or a network fault."""

    def setUp(self):
        super().setUp()
        story = silence(30.05)
        story.b.lines = [line for line in story.b.lines if "session timed out" not in line.message]
        self.logs = without(story.logs(), "server", "pod-a")

    def test_a_pause_that_ends_as_the_member_wakes_confirms_it(self):
        self.check(self.logs, "session-expiry", ["pod-b"])
        for name, line in (
            (
                "gc.log",
                "[2026-03-02T01:00:14.880+0100] GC(9) Pause Full (G1 Compaction Pause) 9G->8G(9G) 24500.1ms",
            ),
            (
                "pod-b-gc.log",
                "[49.880s][info][gc] GC(9) Pause Full (G1 Compaction Pause) 9G->8G(9G) 24500.1ms",
            ),
            ("gc.log", "2026-03-01T23:59:50.380+0000: 25.3: [Full GC (Ergonomics) 9G->8G(9G), 24.5001 secs]"),
        ):
            (finding,) = self.check(self.logs, "pause", ["pod-b"], {name: line + "\n"})["findings"]
            self.assertIn("garbage collector had stopped it for 24.5 s", finding["text"])
            self.assertIn(name, [place["file"] for place in finding["evidence"]])

    def test_a_pause_at_another_time_or_of_another_process_does_not(self):
        line = "[2026-03-02T00:{}+0000] GC(9) Pause Full (G1 Compaction Pause) 9G->8G(9G) 24500.1ms\n"
        other = {
            "pod-a": lines_of(
                (1, "Kafka version: 3.9.1"), (2, "[Consumer clientId=c, groupId=billing] (Re-)joining group")
            )
        }
        for name, end in (
            ("gc.log", "05:14.880"),
            ("pod-a-gc.log", "00:14.880"),
            ("kafkaServer-gc.log", "00:14.880"),
        ):
            self.check(self.logs | other, "session-expiry", ["pod-b"], {name: line.format(end)})


class Brokers(CauseTest):
    def check_lines(self, cause, culprits, *pairs):
        return self.check({"server": lines_of(*pairs)}, cause, culprits)

    def test_before_reasons_were_logged(self):
        group = self.check_lines(
            "session-expiry",
            ["m-1"],
            (1, "Member m-1 in group g has failed, removing it from the group"),
            (1, "Preparing to rebalance group g with old generation 4 (__consumer_offsets-3)"),
            (3, "Stabilized group g generation 5 (__consumer_offsets-3)"),
        )
        self.assertEqual(
            [(each["set_off_by"], each["members"]) for each in group["rebalances"]], [("m-1", None)]
        )
        self.check_lines(
            "unknown",
            [],
            (1, "Preparing to restabilize group g with old generation 4"),
            (3, "Stabilized group g generation 5"),
        )

    def test_a_member_is_busy_if_its_session_outlasts_the_wait_for_it(self):
        for wait, cause in ((300, "slow-processing"), (10, "unknown")):
            self.check_lines(
                cause,
                ["m-1"],
                (
                    0,
                    "Preparing to rebalance group g in state PreparingRebalance with old generation 4 "
                    "(reason: Adding new member m-2 with x).",
                ),
                (wait, "Group g removed dynamic members who haven't joined: [m-1]"),
                (wait, "Stabilized group g generation 5 with 1 members."),
            )

    def test_a_leave_without_a_reason_is_routine_only_as_far_as_can_be_seen(self):
        broker = Broker()
        broker.let_go(1, member_id(1))
        broker.stabilize(2, 1)
        group = self.check({"server": broker.lines}, "routine")
        self.assertIn("as far as the coordinator's log shows", group["headline"])
        self.assertIsNone(group["metrics"]["poll_timeouts"])

    def test_a_fenced_request_names_no_group_and_is_placed_by_its_member(self):
        replaced = (
            "Static member with groupInstanceId=s and unknown member id joins group g in Stable "
            "state. Replacing previously mapped member s-1 with this groupInstanceId."
        )
        fenced = "Request memberId={} for static member with groupInstanceId=s is fenced by {} memberId=s-2"
        self.check_lines("routine", [], (1, replaced), (2, fenced.format("another-groups", "current")))
        for word in ("current", "existing"):
            self.check_lines("fenced", ["s-1"], (1, replaced), (2, fenced.format("s-1", word)))

    def test_the_consumer_protocol(self):
        member = "Y18Cbeov_TIBNLoaLSv4hA=="
        start = (
            (0, f"[GroupId g] Member {member} joins the consumer group using the consumer protocol."),
            (0, "[GroupId g] Bumped group epoch to 1 with metadata hash 11."),
        )
        bump = "[GroupId g] Bumped group epoch to 2 with metadata hash {}."
        fenced = f"[GroupId g] Member {member} fenced from the group because "
        group = self.check_lines(
            "session-expiry",
            [member],
            *start,
            (60, fenced + "the member session expired."),
            (60, bump.format(11)),
        )
        self.assertEqual(group["metrics"], {"rebalances": None, "session_expiries": 1, "poll_timeouts": None})
        self.check_lines(
            "slow-processing",
            [member],
            *start,
            (60, fenced + "it failed to transition from epoch 1 within 9ms."),
        )
        self.check_lines("topic-change", [], *start, (60, bump.format(12)))


# For each library: how it starts, joins and finds itself expelled, and what a freeze then comes to.
LIBRARIES = {
    "franz-go": (
        "[INFO] beginning to manage the group lifecycle; group: billing",
        "level=INFO msg=joined group=billing member_id={member} instance_id=<nil> generation={generation}\n"
        "[INFO] synced; group: billing, assigned: invoices[{first} {second}]",
        "[INFO] heartbeat errored; group: billing, err: UNKNOWN_MEMBER_ID: The coordinator is not aware "
        "of this member.",
        "session-expiry",
    ),
    "kafka-go": (
        "entering loop for consumer group, billing",
        "Joined group billing as member {member} in generation {generation}\nsubscribed to topics and "
        "partitions: "
        "map[{{topic:invoices partition:{first}}}:-2 {{topic:invoices partition:{second}}}:7]",
        "Failed to join group billing: [25] Unknown Member ID: the member id is not in the current "
        "generation",
        "session-expiry",
    ),
    "KafkaJS": (
        '[Consumer] Starting {"groupId":"billing"}',
        '[ConsumerGroup] Consumer has joined the group {{"groupId":"billing","memberId":"{member}",'
        '"memberAssignment":{{"invoices":[{first},{second}]}}}}',
        '[Runner] The coordinator is not aware of this member, re-joining the group {"groupId":"billing"}',
        "session-expiry",
    ),
    "aiokafka": (
        "aiokafka.consumer.subscription_state Updating subscribed topics to: frozenset({'invoices'})",
        "Joined group 'billing' (generation {generation}) with member_id {member}\nSetting newly "
        "assigned partitions "
        "{{TopicPartition(topic='invoices', partition={first}), TopicPartition(topic='invoices', "
        "partition={second})}}",
        "Heartbeat failed: local member_id was not recognized; resetting and re-joining group",
        "session-expiry",
    ),
    "kafka-python": (
        "kafka.consumer.subscription_state Updating subscribed topics to: ('invoices',)",
        "Successfully joined group billing <Generation {generation} (member_id: {member}, protocol: "
        "range)>\nUpdated "
        "partition assignment: [TopicPartition(topic='invoices', partition={first}), "
        "TopicPartition(topic='invoices', partition={second})]",
        "Heartbeat session expired, marking coordinator dead\nHeartbeat: local member_id was not recognized",
        "pause",
    ),
}


def plain(line):
    return "\n".join(f"{line.iso()}Z {text}" for text in line.message.split("\n"))


class Libraries(CauseTest):
    def logs_of(self, library, last_partitions):
        start, join, expelled, _ = LIBRARIES[library]

        def joins(at, generation, number, first, second):
            return at, join.format(
                generation=generation, member=member_id(number), first=first, second=second
            )

        return {
            "pod-a": lines_of(
                (0, start), joins(4.01, 1, 0, 0, 1), joins(31.02, 2, 0, 0, 1), joins(47.02, 3, 0, 0, 1)
            ),
            "pod-b": lines_of(
                (0.5, start), joins(4.01, 1, 1, 2, 3), (44.9, expelled), joins(47.02, 3, 2, *last_partitions)
            ),
            "server": freeze().logs()["server"],
        }

    def test_a_freeze_shows_only_in_a_client_that_watches_its_session_on_a_thread(self):
        for library, (*_, cause) in LIBRARIES.items():
            with self.subTest(library):
                self.assertEqual(
                    self.gist(files_of(self.logs_of(library, (2, 3)), plain))[1:3], (cause, ["pod-b"])
                )

    def test_their_assignments_are_read(self):
        for library in LIBRARIES:
            with self.subTest(library):
                self.assertIn(
                    "given invoices-1", self.group(files_of(self.logs_of(library, (3, 1)), plain))["headline"]
                )

    def test_franz_go_through_a_json_logger(self):
        fields = {
            "time": "2026-03-01T10:00:00Z",
            "group": "g",
            "err": "FENCED_INSTANCE_ID: The broker rejected this static consumer",
        }
        self.assertEqual(
            self.gist({"p.log": json.dumps(fields | {"msg": "heartbeat errored"})})[:3],
            ("g", "fenced", ["p"]),
        )

    def test_aiokafka_leaves_for_a_poll_timeout_as_it_does_to_close(self):
        start, join, *_ = LIBRARIES["aiokafka"]
        first, second = (join.format(generation=n, member=member_id(n), first=0, second=1) for n in (1, 3))
        for between, cause in (("", "slow-processing"), (start, "routine")):
            lines = lines_of(
                (0, start), (4, first), (30, "LeaveGroup request succeeded"), (40, between), (44, second)
            )
            self.assertEqual(self.group(files_of({"pod": lines}, plain))["cause"], cause)

    def test_librdkafka_names_no_group_and_is_late_only_if_frozen(self):
        story = Story()
        story.broker.let_go(30.001, story.b.member)
        server = {
            "server.log": files_of(story.go_on_without_b(30).logs())["server.log"]
            .replace(" 23:", " 20:")
            .replace("02 00:", "01 21:")
        }
        for excess, cause in ((340, "slow-processing"), (9000, "pause")):
            line = (
                f"%4|{Line(30, '').time().timestamp():.3f}|MAXPOLL|rdkafka#consumer-1| [thrd:main]: "
                f"Application maximum poll interval (12000ms) exceeded by {excess}ms: leaving group\n"
            )
            files = {"pod-a.log": "", "pod-b.log": line}
            self.assertEqual(self.gist(files)[:3], (None, cause, ["pod-b"]))
            group = self.group(files | server)
            self.assertEqual((group["group"], group["rebalances"][1]["set_off_by"]), ("billing", "pod-b"))

    def test_choosing_a_group_does_not_bring_in_the_lines_of_another(self):
        other = Broker("audit")
        other.let_go(40.001, member_id(9, "rdkafka"))
        logs = deploy().logs()
        logs["server"] = sorted(logs["server"] + other.lines, key=lambda line: line.at)
        logs["pod-x"] = lines_of((40, "Application maximum poll interval (12000ms) exceeded by 340ms"))
        self.assertEqual(self.gist(files_of(logs, plain), "--group", "billing")[1:3], ("routine", []))
        self.assertEqual(
            self.gist(files_of(logs, plain), "--group", "audit")[1:3], ("slow-processing", ["pod-x"])
        )

    def test_sarama_logs_no_joins_so_only_the_broker_shows_a_crash(self):
        def pod(at):
            return lines_of(
                (at, "Initializing new client"),
                (at + 0.09, "client/coordinator coordinator for billing is #1 (kafka-1:9092)"),
                (at + 4.5, "consumer/broker/1 added subscription to invoices/2"),
            )

        story = Story().expire_b()
        logs = {
            "pod-a": pod(0),
            "pod-b": pod(0.5),
            "pod-c": pod(44.9),
            "server": story.take_in(story.c).logs()["server"],
        }
        self.assertEqual(self.gist(files_of(logs, plain))[1:3], ("crash", ["pod-b"]))
        self.assertEqual(self.group(files_of(without(logs, "server"), plain))["cause"], "unknown")


if __name__ == "__main__":
    unittest.main()
