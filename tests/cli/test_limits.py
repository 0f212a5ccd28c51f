"""Past each limit of the manual, the program refuses in little memory and names the limit.

`REPORT=1` in the environment also prints the processor time and the memory that each refusal took.
"""

import json
import os
import resource
import shutil
import subprocess
import unittest

from support import PROGRAM, ROOT, SANITIZED, ProgramTest

MEMORY = 200 << 20


def scenario(topic=(), entry=(), **top):
    plain = {"topics": {"t": {"partitions": 2} | dict(topic)}, "consumers": {"app": dict(entry)}}
    return json.dumps({"duration": "1m"} | plain | top, separators=(",", ":"))


def many(count, value):
    return {f"n{number}": value for number in range(count)}


def event(do, **fields):
    return {"at": 1, "do": do, **fields}


ONE = {"partitions": 1}
CRASH = event("crash", who="app")
OWN_GROUPS = {"config": {"group.id": "{name}"}}
GROWTHS = [event("add_partitions", topic="t", partitions=count) for count in range(3, 24)]
PERCENTILES = {"distribution": "percentiles"} | {f"p{share}": share for share in range(1, 100)}

# The limit as the manual gives it, the message, and a scenario, often one that is costly to refuse.
SCENARIOS = [
    ("4 MiB", "limit of 4 MiB", lambda: scenario(description="x" * (4 << 20))),
    ("64", "nested past the limit of 64", lambda: "[" * 5000),
    ("400,000", "limit of 400,000 JSON values", lambda: scenario(symptoms=[0] * 2_000_000)),
    ("249", "1 to 249 letters", lambda: scenario(topics={"x" * 250: ONE})),
    ("366 days", "duration: .*limit of 366d", lambda: scenario(duration="367d")),
    ("100", "brokers: .*limit of 100$", lambda: scenario(cluster={"brokers": 101})),
    ("1,000", "limit of 1000 groups", lambda: scenario((), {"count": 50_000} | OWN_GROUPS)),
    (
        "1,000",
        "limit of 1000 groups",
        lambda: scenario((), {"count": 1001} | OWN_GROUPS, topics=many(10_000, ONE)),
    ),
    ("10,000", "limit of 10000$", lambda: scenario(topics=many(150_000, ONE))),
    ("50,000", "count: .*limit of 50000$", lambda: scenario((), {"count": 1e18})),
    ("50,000", "limit of 50000 consumers", lambda: scenario((), {"count": 50_000, "threads": 1000})),
    (
        "50,000",
        "limit of 50000 consumers",
        lambda: scenario((), {"count": 25_001}, events=[event("deploy", who="app")]),
    ),
    ("10,000", "limit of 10000 entries", lambda: scenario(consumers=many(190_000, {}))),
    (
        "50,000",
        "limit of 50000 consumers",
        lambda: scenario(consumers=many(10_000, {"count": 6}), events=[CRASH] * 50_000),
    ),
    (
        "1,000,000",
        "limit of 1000000 subscriptions",
        lambda: scenario(topics=many(10_000, ONE), consumers=many(10_000, {})),
    ),
    (
        "1,000,000",
        "limit of 1000000 subscriptions",
        lambda: scenario(
            topics=many(10_000, ONE), events=[event("start", who="app", set={"batch_cost": 1})] * 50_000
        ),
    ),
    ("1,000", "threads: .*limit of 1000$", lambda: scenario((), {"threads": 1001})),
    ("10,000", "workers: .*limit of 10000$", lambda: scenario((), {"workers": 10_001})),
    (
        "1,000,000",
        "batch: .*limit of 1000000$",
        lambda: scenario((), {"client": "librdkafka", "batch": 1_000_001}),
    ),
    ("1,000,000", "partitions: .*limit of 1000000$", lambda: scenario({"partitions": 1_000_001})),
    (
        "1,000,000",
        "together .* limit of 1000000 partitions",
        lambda: scenario(topics=many(10_000, {"partitions": 1e6})),
    ),
    (
        "1,000,000",
        "groups together .* limit of 1000000 partitions",
        lambda: scenario({"partitions": 1e6, "weights": {"zipf": 1}}, {"count": 1000} | OWN_GROUPS),
    ),
    ("10¹³", r"limit of 1e\+13 records", lambda: scenario({"rate": 1e12})),
    ("50,000", "limit of 50000 events", lambda: scenario(events=[CRASH] * 50_001)),
    (
        "50,000",
        "repeats .* limit of 50000 events",
        lambda: scenario(duration="366d", events=[event("deploy", who="app", every="1s")]),
    ),
    ("20", "limit of 20 times", lambda: scenario(events=GROWTHS)),
    ("8", "limit of 8 kinds", lambda: scenario((), {"gc": [{"every": "1s", "pause": 1}] * 9})),
    ("14", "limit of 14 percentiles", lambda: scenario((), {"processing": PERCENTILES})),
    ("5,000", "limit of 5000 values", lambda: scenario(assumed=many(5001, 1))),
    ("10¹⁰", r"heartbeats; the limit is 1e\+10", lambda: scenario((), {"count": 50_000}, duration="366d")),
    (
        "10¹⁰",
        r"the limit is 1e\+10",
        lambda: scenario(
            duration="366d",
            consumers=many(10_000, {"count": 2}),
            topics=many(99, {"partitions": 100, "rate": 1}),
            events=[event("broker_stop", broker="coordinator", group="group")] * 50_000,
        ),
    ),
    (
        "100",
        "limit of 100 bursts",
        lambda: scenario({"rate": {"base": 1, "bursts": [{"at": 1, "for": 1, "add": 1}] * 101}}),
    ),
    (
        "1,000,000",
        "limit of 1,000,000 points",
        lambda: scenario({"rate": {"daily": {"low": 1, "high": 2, "period": "1s"}}}, duration="366d"),
    ),
]

KEYS = "count threads rate backlog partitions replicas brokers latency warmup start processing gc workers"
SWEEP = ["sweep", "crash"]
PLAN = ["plan", "crash", "--slo", "lost<=0"]
STUDIES = [
    ("12 keys", "limit of 12 keys", [*SWEEP, *(f"--vary={key}=1" for key in KEYS.split())]),
    ("100,000 values", "limit of 100,000 values", [*SWEEP, "--vary", "rate=1:1e15"]),
    ("100 million runs", "limit of 100,000,000", [*SWEEP, "--runs", "100000001"]),
    (
        "100 million runs",
        "limit of 100,000,000 runs",
        [*SWEEP, *(f"--vary={key}=1:99999:1" for key in KEYS.split()[:12])],
    ),
    ("1,000 shards", "limit of 1000$", [*SWEEP, "--runs", "2", "--shard", "0/1001"]),
    ("up to 16", "limit of 16 --slo", [*SWEEP, "--runs", "2", *["--slo=lost<=0"] * 17]),
    ("24 cases", "limit of 24 cases", ["compare", "crash", *(f"--case=c{n}: rate={n}" for n in range(25))]),
    ("10,000 runs of each", "limit of 10,000$", ["compare", "crash", "--case=a:", "--runs", "10001"]),
    ("up to 2,000", "limit of 2000 values", [*PLAN, "--find", "rate=1:99999:1"]),
    ("up to 10,000", "limit of 10,000$", [*PLAN, "--find", "rate=1:2", "--runs", "10001"]),
]


def limit_memory():
    if not SANITIZED:  # the sanitizers reserve terabytes
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def manual(*pages):
    return "".join((ROOT / "docs" / page).read_text().partition("\n## Limits\n")[2] for page in pages)


class Limits(ProgramTest):
    def check_refused(self, message, *arguments):
        command = [PROGRAM, *arguments, "--out", "out"]
        with subprocess.Popen(
            command, cwd=self.folder, stderr=subprocess.PIPE, text=True, preexec_fn=limit_memory
        ) as child:
            said = child.stderr.read()
            _, status, usage = os.wait4(child.pid, 0)
        if "REPORT" in os.environ:
            print(f"{usage.ru_utime + usage.ru_stime:5.2f} s {usage.ru_maxrss >> 10:4} MiB  {message}")
        self.assertEqual(os.waitstatus_to_exitcode(status), 2, said)
        self.assertRegex(said, message)
        self.assertFalse((self.folder / "out").exists())

    def test_scenarios(self):
        stated = manual("scenarios.md", "traffic.md")
        for figure, message, make in SCENARIOS:
            with self.subTest(message):
                text = make()
                if not SANITIZED or len(text) < 100_000:
                    self.check_refused(message, "run", self.write(text), "--set", "seed=2")
                self.assertRegex(stated, f"[|;,] {figure}[ ;,]")

    def test_an_endless_file(self):
        self.check_refused("limit of 4 MiB", "run", "/dev/zero")

    def test_a_value_of_a_flag_is_held_to_the_same_limits(self):
        self.check_refused("nested past the limit of 64", "run", "crash", "--set", "gc=" + "[" * 2000)

    def test_studies(self):
        pages = [ROOT / "docs" / name for name in ("studies.md", "sweep.md", "plan.md")]
        stated = " ".join(word for page in pages for word in page.read_text().split())
        for figure, message, arguments in STUDIES:
            with self.subTest(message):
                self.check_refused(message, *arguments)
                self.assertIn(figure, stated)

    def test_a_sweeps_folder(self):
        for name, text, message in [
            ("sweep.json", " " * (33 << 20), "limit of 32 MiB"),
            ("sweep.json", "[" + "0," * 1_000_000, "limit of 600,000 JSON values"),
            ("runs.csv", "x" * (5 << 20), "line 1: .*limit of 4 MiB"),
        ]:
            with self.subTest(message):
                shutil.copytree(ROOT / "tests/studies/release-1", self.folder / "old", dirs_exist_ok=True)
                self.write(text, f"old/0/{name}")
                self.check_refused(message, "merge", "old/0", "old/1")


if __name__ == "__main__":
    unittest.main()
