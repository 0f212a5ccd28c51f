"""Writes the logs of small made-up incidents, in the words of real clients and brokers.

Run as a script, it saves some of them in the present folder, as seeds for the fuzzer.
"""

import csv
import io
import json
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

ZERO = datetime(2026, 3, 1, 23, 59, 30, tzinfo=timezone.utc)  # so that every incident passes midnight
GROUP = "billing"
CLIENT = "consumer-billing-1"
SECRET = "hunter2-do-not-tell"


@dataclass
class Line:
    at: float
    message: str

    def time(self, hours=0.0):
        return ZERO + timedelta(seconds=self.at, hours=hours)

    def iso(self, hours=0.0):
        return self.time(hours).strftime("%Y-%m-%dT%H:%M:%S.%f")[:-3]


def member_id(number, client=CLIENT):
    return f"{client}-{number:08x}-1111-4222-8333-444444444444"


class Broker:
    """A coordinator of 3.9."""

    def __init__(self, group=GROUP):
        self.lines, self.group, self.generation = [], group, 0

    def say(self, at, message):
        self.lines.append(Line(at, f"[GroupCoordinator 1]: {message}"))

    def prepare(self, at, reason):
        self.say(
            at,
            f"Preparing to rebalance group {self.group} in state PreparingRebalance with old generation "
            f"{self.generation} (__consumer_offsets-7) (reason: {reason})",
        )

    def admit(self, at, member, prepares=True):
        self.say(
            at,
            f"Dynamic member with unknown member id joins group {self.group} in Stable state. Created a new "
            f"member id {member} and request the member to rejoin with this id.",
        )
        if prepares:
            self.prepare(at + 0.002, f"Adding new member {member} with group instance id None")

    def expire(self, at, member):
        self.say(at, f"Member {member} in group {self.group} has failed, removing it from the group")
        self.prepare(at, f"removing member {member} on heartbeat expiration")

    def let_go(self, at, member, reason="not provided"):
        self.prepare(at, f"Removing member {member} on LeaveGroup; client reason: {reason}")

    def stabilize(self, at, members):
        self.generation += 1
        where = f"group {self.group} generation {self.generation} (__consumer_offsets-7)"
        self.say(at, f"Stabilized {where} with {members} members")
        self.say(
            at + 0.004,
            f"Assignment received from leader for group {self.group} for generation {self.generation}",
        )


class JavaPod:
    """A Java consumer of 3.9."""

    def __init__(self):
        self.lines, self.member, self.held = [], None, ""

    def say(self, at, message):
        self.lines.append(Line(at, f"[Consumer clientId={CLIENT}, groupId={GROUP}] {message}"))

    def start(self, at, member):
        settings = {
            "client.id": CLIENT,
            "group.id": GROUP,
            "group.instance.id": "null",
            "max.poll.interval.ms": 20000,
            "sasl.jaas.config": SECRET,
            "session.timeout.ms": 10000,
        }
        block = "".join(f"\n\t{name} = {value}" for name, value in settings.items())
        self.lines += [Line(at, f"ConsumerConfig values: {block}\n"), Line(at + 0.01, "Kafka version: 3.9.1")]
        self.say(at + 0.02, "Subscribed to topic(s): invoices")
        self.say(at + 0.05, "Discovered group coordinator kafka-1:9092 (id: 2147483646 rack: null)")
        self.ask(at + 0.1, member)

    def ask(self, at, member):
        self.member = member
        self.say(at - 0.002, "(Re-)joining group")
        self.say(
            at + 0.001, f"Request joining group due to: need to re-join with the given member-id: {member}"
        )

    def hear(self, at):
        self.say(at, "Request joining group due to: group is already rebalancing")
        self.say(at + 0.001, f"Revoke previously assigned partitions {self.held}")
        self.say(at + 0.002, "(Re-)joining group")

    def generation(self, number):
        return f"Generation{{generationId={number}, memberId='{self.member}', protocol='range'}}"

    def join(self, at, generation, *partitions):
        self.held = ", ".join(f"invoices-{number}" for number in partitions)
        self.say(at + 0.002, f"Successfully joined group with generation {self.generation(generation)}")
        self.say(at + 0.008, f"Adding newly assigned partitions: {self.held}")

    def lapse(self, at):
        self.say(
            at,
            "Group coordinator kafka-1:9092 (id: 2147483646 rack: null) is unavailable or invalid due to "
            "cause: "
            "session timed out without receiving a heartbeat response. isDisconnected: false.",
        )

    def find_expelled(self, at):
        self.say(
            at,
            f"Attempt to heartbeat with {self.generation(1)} and group instance id Optional.empty failed "
            "due to "
            "UNKNOWN_MEMBER_ID, resetting generation",
        )
        self.say(at + 0.001, f"Lost previously assigned partitions {self.held}")

    def leave(self, at, reason):
        self.say(
            at, f"Member {self.member} sending LeaveGroup request to coordinator kafka-1:9092 due to {reason}"
        )

    def work(self, since, until):
        self.lines += [Line(at, f"Charged card {SECRET}") for at in range(since, until)]


class Story:
    """Two pods form a group at 4 s. What befalls `b` is up to the caller."""

    def __init__(self):
        self.broker, self.a, self.b, self.c = Broker(), JavaPod(), JavaPod(), JavaPod()
        for number, pod in enumerate((self.a, self.b)):
            pod.start(0.5 * number, member_id(number))
            self.broker.admit(0.5 * number + 0.1, member_id(number), prepares=number == 0)
        self.broker.stabilize(4, 2)
        self.a.join(4, 1, 0, 1)
        self.b.join(4.003, 1, 2, 3)

    def go_on_without_b(self, at):
        self.a.hear(at + 1)
        self.broker.stabilize(at + 1.01, 1)
        self.a.join(at + 1.01, 2, 0, 1, 2, 3)
        return self

    def expire_b(self, at=30):
        self.broker.expire(at, self.b.member)
        return self.go_on_without_b(at)

    def take_in(self, pod, at=45, partitions=(2, 3), *, starts=False):
        if starts:
            pod.start(at - 0.1, member_id(2))
        else:
            pod.ask(at, member_id(2))
        self.broker.admit(at, pod.member)
        self.a.hear(at + 2)
        self.broker.stabilize(at + 2.01, 2)
        self.a.join(at + 2.01, 3, 0, 1)
        pod.join(at + 2.013, 3, *partitions)
        return self

    def logs(self):
        """The lines of each pod, and of the broker as "server"."""
        named = {"pod-a": self.a, "pod-b": self.b, "pod-c": self.c, "server": self.broker}
        return {
            name: sorted(each.lines, key=lambda line: line.at) for name, each in named.items() if each.lines
        }


def silence(lapse_at, partitions=(2, 3)):
    """A running client notices its lapse at 30 s, when its session expires."""
    story = Story().expire_b()
    story.b.lapse(lapse_at)
    story.b.find_expelled(44.9)
    return story.take_in(story.b, partitions=partitions)


def freeze():
    return silence(44.8)


def slow_batch():
    story, reason = Story(), "consumer poll timeout has expired."
    story.b.say(29.999, f"{reason} This means the time between subsequent calls to poll() was longer")
    story.b.leave(30, reason)
    story.broker.let_go(30.001, story.b.member, reason)
    return story.go_on_without_b(30).take_in(story.b)


def deploy():
    story, reason = Story(), "the consumer is being closed"
    story.b.leave(30, reason)
    story.broker.let_go(30.001, story.b.member, reason)
    return story.go_on_without_b(30).take_in(story.c, starts=True)


def log4j(line, hours=0.0):
    return f"[{line.iso(hours).replace('T', ' ').replace('.', ',')}] INFO {line.message} (some.Class)"


def boot_3(line):
    return f"{line.iso(5.5)}+05:30  INFO 1 --- [app] [ntainer#0-0-C-1] o.a.k.c.Class : {line.message}"


LAYOUTS = {
    "Spring Boot 2": lambda line: (
        f"{line.iso(-8).replace('T', ' ')}  INFO 1 --- [main] o.a.k.Class : " f"{line.message}"
    ),
    "Spring Boot 3": boot_3,
    "with colours": lambda line: f"\x1b[2m{line.iso()}Z\x1b[0;39m \x1b[32mINFO\x1b[0;39m {line.message}",
    "Logback": lambda line: f"{line.iso(1)[11:]} [main] INFO  o.a.k.Class - {line.message}",
    "Log4j": log4j,
    "with a month's name": lambda line: f"{line.time():%d %b %Y} {line.iso()[11:]} INFO {line.message}",
    "Logstash": lambda line: json.dumps(
        {"@timestamp": f"{line.iso()}Z", "message": line.message, "user": SECRET}
    ),
    "ECS": lambda line: json.dumps(
        {"@timestamp": f"{line.iso()}Z", "log": {"level": "INFO"}, "message": line.message}
    ),
    "Log4j's JSON": lambda line: json.dumps(
        {
            "instant": {
                "epochSecond": int(line.time().timestamp()),
                "nanoOfSecond": line.time().microsecond * 1000,
            },
            "message": line.message,
        }
    ).replace("=", "\\u003d"),
}


def files_of(logs, layout=boot_3):
    return {
        f"{name}.log": "".join((log4j if name == "server" else layout)(line) + "\n" for line in lines)
        for name, lines in logs.items()
    }


def collected(logs):
    """Each line that a collector gets, one pod after another. The layout has no date and is not in UTC."""
    for pod, lines in logs.items():
        for line in lines if pod != "server" else []:
            for text in LAYOUTS["Logback"](line).split("\n"):
                yield pod, f"{line.iso()}000000Z", text


def by_pod(logs, path, wrap):
    files = {}
    for pod, stamp, text in collected(logs):
        files[path.format(pod)] = files.get(path.format(pod), "") + wrap(stamp, text) + "\n"
    return files


def export(logs, separator=","):
    """It has the newest line first, and keeps each message in one cell."""
    rows = [(f"{line.iso()}Z", boot_3(line), pod) for pod in logs if pod != "server" for line in logs[pod]]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [("Time", "@message", "kubernetes.pod_name"), *sorted(rows)[::-1]]
    )
    return {"export.csv": text.getvalue()}


WRAPPERS = {
    "kubectl": lambda logs: {"all.txt": "".join(f"[pod/{p}/app] {s} {t}\n" for p, s, t in collected(logs))},
    "compose": lambda logs: {"all.txt": "".join(f"{p}  | {t}\n" for p, _, t in collected(logs))},
    "containerd": lambda logs: by_pod(
        logs, "shop_{}_0b9f6d3c-1111-4222-8333-444444444444/app/0.log", lambda s, t: f"{s} stdout F {t}"
    ),
    "Docker": lambda logs: by_pod(logs, "{}.log", lambda s, t: json.dumps({"log": t + "\n", "time": s})),
    "CSV": export,
    "CSV with semicolons": lambda logs: export(logs, ";"),
    "a JSON array": lambda logs: {
        "export.json": json.dumps(
            [{"textPayload": t, "labels": {"pod_name": p}, "timestamp": s} for p, s, t in collected(logs)],
            indent=1,
        )
    },
}


if __name__ == "__main__":
    for number, story in enumerate([freeze(), slow_batch(), deploy()]):
        server = files_of(story.logs())["server.log"]
        forms = [files_of(story.logs(), layout) for layout in list(LAYOUTS.values())[number::3]]
        forms += [wrap(story.logs()) | {"server.log": server} for wrap in list(WRAPPERS.values())[number::3]]
        for form, files in enumerate(forms):
            Path(f"sample-{number}-{form}").write_text("\n=== ".join(files.values()))
