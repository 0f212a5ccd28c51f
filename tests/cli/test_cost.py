"""A run that would take far too long is refused before it starts, whatever makes it slow."""

import itertools
import unittest

from support import ProgramTest

RDKAFKA = {"client": "librdkafka-2.6"}
PLAYED = "records, which cannot be fast-forwarded here"

ENDLESS_POOL = {"processing": "1s", "workers": {"size": 1, "queue": 2e9}, "config": {"max.poll.records": 1}}


def scenario(entry=(), topic=(), **top):
    """As it stands it has 2.6e10 records, and a few million steps."""
    return {
        "duration": "30d",
        "cluster": {"brokers": 3},
        "topics": {"t": {"partitions": 4, "rate": 10_000} | dict(topic)},
        "consumers": {"app": {"count": 4, "processing": "100us"} | dict(entry)},
    } | top


def for_good(do, **fields):
    return [{"at": "1m", "do": do, "who": "app", "for": "30d", **fields}]


SLOW_MODES = {
    "commits that queue": (PLAYED, scenario({"commit": "async"})),
    "the same on librdkafka": (PLAYED, scenario(RDKAFKA | {"commit": "async"})),
    "the same at a curve's peaks": (
        PLAYED,
        scenario({"commit": "async"}, {"rate": {"daily": {"low": 100, "high": 20_000}}}),
    ),
    "the same on a hot partition": (
        PLAYED,
        scenario({"commit": "async", "count": 200}, {"partitions": 200, "weights": {"hot": 0.8}}),
    ),
    "the same where a few consumers have all the partitions": (
        PLAYED,
        scenario({"commit": "async", "count": 200}),
    ),
    "the same in a backlog": (
        "the records of the backlog",
        scenario({"commit": "async", "config": {"max.poll.records": 1}}, {"rate": 0, "backlog": 1e11}),
    ),
    "nearly full load": (PLAYED, scenario({"processing": "395us"})),
    "a tail without a variance": (
        PLAYED,
        scenario({"batch_cost": {"distribution": "pareto", "shape": 2, "mean": "100us"}}),
    ),
    "a tail that makes up much of the work": (
        "the records behind long ones",
        scenario({"processing": {"distribution": "pareto", "shape": 1.5, "mean": "20us"}}, {"rate": 100_000}),
    ),
    "a short queue of the workers": (PLAYED, scenario({"workers": {"size": 4, "queue": 10}})),
    "an endless queue of slow workers": (PLAYED, scenario(ENDLESS_POOL)),
    "a backlog that fits their queues": (
        "polls that fill the workers' queue",
        scenario(ENDLESS_POOL, {"rate": 0, "backlog": 1e10}, duration="1h"),
    ),
    "a short queue of librdkafka": (PLAYED, scenario(RDKAFKA | {"config": {"queued.min.messages": 10}})),
    "handlers that commit each record": (
        PLAYED,
        scenario({"client": "sarama", "commit": "sync", "processing": 0}, duration="360d"),
    ),
    "a backlog of handlers": (
        "the records of the backlog",
        scenario({"client": "sarama"}, {"rate": 0, "backlog": 1e11}),
    ),
    "a partition that is too hot for its handler": (
        PLAYED,
        scenario(
            {"client": "sarama", "count": 1, "processing": "500us"},
            {"partitions": 40, "weights": {"hot": 0.5}},
        ),
    ),
    "workers without partitions": ("empty polls", scenario({"workers": 4, "count": 400}, {"rate": 100})),
    "frequent pauses": ("GC pauses", scenario({"gc": {"every": "100ms", "pause": "1ms"}})),
    "a slow network": ("is slow", scenario(events=for_good("network_slow", latency="3ms"))),
    "a slowed consumer": ("is slow", scenario(events=for_good("slow", factor=3.95))),
    "a partition without a leader": (
        "brokers are down",
        scenario((), {"replicas": 1}, events=[{"at": "1m", "do": "broker_crash", "broker": 1}]),
    ),
    "a crash loop": (
        "restarts after a refused join",
        scenario({"restart_after": 0, "config": {"session.timeout.ms": 5000}}),
    ),
}


class Estimate(ProgramTest):
    def test_each_slow_mode_is_seen_and_named(self):
        for name, (kind, document) in SLOW_MODES.items():
            with self.subTest(name):
                said = self.rebalsim("run", self.write(document), status=2).stderr
                self.assertRegex(said, f"would take about .* steps, mostly .*{kind}")

    def test_the_estimate_is_a_number_at_the_edges_of_what_is_legal(self):
        """Another group makes each run too long, so that the sum is printed."""
        rates = [
            0,
            5e-324,
            1e-300,
            {"steps": [["0s", 5e-324], ["29d", 0]]},
            {"steps": [["0s", 0], ["1d", 1e6]]},
        ]
        weights = [{"hot": 1}, {"hot": 5e-324}, {"zipf": 10}, [5e-324, 0, 0, 0], [0, 1e12, 0, 0]]
        entries = [{"processing": 0}, RDKAFKA | {"count": 9}, ENDLESS_POOL, {"workers": 2, "processing": 0}]
        for n, (rate, weight) in enumerate(itertools.product(rates, weights)):
            document = scenario({"commit": "async", "topics": ["t"]})
            for i, entry in enumerate(entries):
                document["topics"][f"e{i}"] = {"partitions": 4, "rate": rate, "weights": weight, "backlog": n}
                config = entry.get("config", {}) | {"group.id": f"g{i}"}
                document["consumers"][f"e{i}"] = entry | {"topics": [f"e{i}"], "config": config}
            for flags in ([], ["--exact"]):
                said = self.rebalsim("run", self.write(document), *flags, status=2).stderr
                self.assertRegex(said, r"about [0-9.]+e\+1[0-3] steps", (rate, weight))

    def test_records_that_are_skipped_or_summed_are_not_counted(self):
        topic = {"rate": 2e7, "record_bytes": 1}
        many = {"processing": 0, "config": {"max.poll.records": 1e8, "max.partition.fetch.bytes": 5e7}}
        for name, document in [
            ("skipped", scenario(many, topic | {"rate": 1e6}, duration="6h")),
            ("summed", scenario(many | {"batch_cost": "1s"}, topic, duration="10m")),
        ]:
            with self.subTest(name):
                self.assertGreater(self.json("run", self.write(document))["metrics"]["processed"], 1e10)
                self.assertIn("one by one", self.rebalsim("run", "scenario.json", "--exact", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
