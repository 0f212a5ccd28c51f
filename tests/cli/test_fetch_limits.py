"""max.partition.fetch.bytes and fetch.max.bytes bind as a broker applies them."""

import re
import unittest

from support import ProgramTest, sets

MIB = 1 << 20


def backlog(partitions, record_bytes, config):
    return {
        "duration": "20s",
        "cluster": {"latency": "50ms"},
        "topics": {"t": {"partitions": partitions, "backlog": 1_000_000, "record_bytes": record_bytes}},
        "consumers": {"app": {"config": config}},
    }


class FetchLimits(ProgramTest):
    def records_in_a_fetch(self, *arguments):
        log = self.rebalsim("run", self.write(backlog(*arguments)), "--verbose", "--json").stderr
        counts = set(re.findall(r"reply Fetch .*records=(\d+)", log))
        self.assertEqual(len(counts), 1, counts)
        return int(counts.pop())

    def test_each_partition_gives_what_fits_its_limit(self):
        self.assertEqual(self.records_in_a_fetch(4, 100_000, {}), 4 * 10)
        self.assertEqual(self.records_in_a_fetch(4, 100_000, {"max.partition.fetch.bytes": 250_000}), 4 * 2)

    def test_the_whole_fetch_has_a_limit_too(self):
        self.assertEqual(self.records_in_a_fetch(4, MIB // 8, {"fetch.max.bytes": 5 * MIB // 2}), 20)

    def test_a_record_that_is_cut_off_uses_up_room(self):
        self.assertEqual(self.records_in_a_fetch(100, 600_000, {}), 50)

    def test_a_record_larger_than_either_limit_comes_alone(self):
        self.assertEqual(self.records_in_a_fetch(4, 2 * MIB, {}), 1)
        self.assertEqual(self.records_in_a_fetch(4, 100_000, {"fetch.max.bytes": 1000}), 1)

    def test_no_partition_starves(self):
        for record_bytes, config in ((2 * MIB, {}), (MIB // 2, {"fetch.max.bytes": 3 * MIB // 2})):
            scenario = backlog(5, record_bytes, config) | {"warmup": "5s"}
            scenario["consumers"]["app"]["commit"] = "async"
            self.assertLess(self.json("run", self.write(scenario))["metrics"]["commit_stall_max_s"], 1)

    def test_round_trips_bound_the_throughput(self):
        name = self.write(backlog(4, 100_000, {}))
        for mode in ([], ["--exact"]):
            first, second = (
                self.json("run", name, *sets(f"duration={duration}"), *mode)["metrics"]["processed"]
                for duration in ("10s", "20s")
            )
            self.assertEqual(second - first, 100 * 40)

    def test_before_kip_74_a_larger_record_cannot_be_read(self):
        name = self.write(backlog(1, MIB + 1, {}))
        for releases in (["client=0.10.0.1"], ["client=2.2.2", "version=0.10.0.1"]):
            done = self.rebalsim("run", name, *sets(*releases), status=2)
            self.assertIn("RecordTooLargeException", done.stderr)
            self.rebalsim("run", name, *sets(*releases, f"record_bytes={MIB}"))
        self.rebalsim("run", name, *sets("client=0.10.1.0"))


if __name__ == "__main__":
    unittest.main()
