"""Groups whose entries are alike share fast-forward's samples, and groups that differ do not."""

import unittest

from support import ProgramTest


def groups(processing):
    """A group and a topic for each of those processing times."""
    entry = {"count": 1, "config": {"auto.offset.reset": "earliest"}}
    return {
        "duration": "80s",
        "warmup": "15s",
        "topics": {f"t{n}": {"partitions": 2, "rate": 200} for n in range(len(processing))},
        "consumers": {
            f"g{n}x": entry
            | {"topics": [f"t{n}"], "processing": time, "config": entry["config"] | {"group.id": f"g{n}"}}
            for n, time in enumerate(processing)
        },
    }


class ManyGroups(ProgramTest):
    def check_latency(self, scenario):
        """Returns the share of the records that were played."""
        name = self.write(scenario)
        fast, exact = self.json("run", name), self.json("run", name, "--exact")
        for metric in ("latency_p50_s", "latency_p99_s"):
            self.assertAlmostEqual(fast["metrics"][metric] / exact["metrics"][metric], 1, delta=0.1)
        return 1 - fast["fast_forwarded_records"] / (80 * 200 * len(scenario["topics"]))

    def test_like_groups_play_one_sample_between_them(self):
        alike = self.check_latency(groups(["1ms"] * 8))
        apart = self.check_latency(groups([f"{1000 + n}us" for n in range(8)]))
        self.assertLess(alike, apart / 2)

    def test_groups_with_the_same_load_and_another_spread_keep_their_own_tail(self):
        self.check_latency(groups(["1ms"] * 2 + [{"distribution": "exponential", "mean": "1ms"}] * 2))


if __name__ == "__main__":
    unittest.main()
